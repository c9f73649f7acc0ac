"""A claim about the auditee's response, against the register's reading of it."""

import re
from collections.abc import Iterator

from tieout.contracts.register import Response
from tieout.evidence.grounds import Grounds
from tieout.register.responses import position_in
from tieout.register.wording import wording_of
from tieout.text.stems import stems

_TOLD: dict[Response, str] = {
    "agreed": "The auditee agreed",
    "partly_agreed": "The auditee agreed only in part",
    "disagreed": "The auditee disagreed",
    "none_recorded": "The report records no agreement or disagreement by the auditee",
}


def response(grounds: Grounds) -> Iterator[str]:
    """Only a position on the audit as a whole. One on a single point may differ from that, and has other checks."""
    if not (stated := grounds.lexicon.cue("position_on_the_whole").search(grounds.own)):
        return
    position = position_in(wording_of(grounds.own, grounds.domain))
    evidence = grounds.evidence_at(stated.start())
    if position is None or len({item.report_id for item in grounds.evidence}) > len({i.report_id for i in evidence}):
        return
    for item in evidence:
        known = grounds.registered.get(item.id)
        if not known or position in (known.response, known.finding_response):
            continue
        opposed = {known.response, position} == {"agreed", "disagreed"}
        if opposed or not _in_so_many_words(grounds, stated, position):
            yield _TOLD[known.response] + (f": “{known.response_words}”" if known.response_words else ".")
            return


def _in_so_many_words(grounds: Grounds, stated: re.Match[str], position: Response) -> bool:
    """An auditee that "agreed with the recommendations but not the findings" did agree with the recommendations."""
    return any(
        position_in(wording_of(other[0], grounds.domain)) == position and stems(other[0])[-1] == stems(stated[0])[-1]
        for other in grounds.lexicon.cue("position_on_the_whole").finditer(grounds.quoted)
    )
