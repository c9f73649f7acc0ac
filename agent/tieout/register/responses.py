"""Whether the auditee agreed."""

from tieout.contracts.register import Response
from tieout.domain.folder import Domain
from tieout.register.elements import EARLIER
from tieout.register.outline import OWN_VOICE
from tieout.register.sections import sections_of
from tieout.register.statements import Said
from tieout.register.wording import Wording


def read_response(said: list[Said], domain: Domain) -> tuple[Response, Said | None]:
    """And the statement that shows it best."""
    # What is reported in an appendix or of an earlier audit is the response to another report.
    replies = [
        each
        for each in said
        if each.statement.speaker == "auditee" and each.section != EARLIER
        if each.sentence.chapter != "closing" or each.sentence.section in OWN_VOICE
    ]
    own = _without_overseers(replies)
    reported = [each for each in own if each.sentence.section not in OWN_VOICE]
    summed_up = [each for each in reported if "comments" in (each.sentence.section, each.sentence.chapter)]
    verdicts = [each for each in own if sections_of(domain).verdict.fullmatch(each.text)]
    for voice in (summed_up, reported, verdicts, own, replies):
        if taken := _together(voice):
            return taken
    # An auditee that objects says so. One that only tells what it will mend has accepted the finding.
    mending = next((each for each in replies if each.wording.has("will_mend")), None)
    if mending and not any(each.wording.has("no_position") for each in replies):
        return "agreed", mending
    return "none_recorded", None


def _without_overseers(replies: list[Said]) -> list[Said]:
    """The agency that oversees the auditee comments too. It is the auditee only where nobody else is."""
    own, overseer = [], False
    for each in replies:
        overseer = each.wording.has("overseer") or (overseer and each.wording.has("pronoun"))
        if not overseer:
            own.append(each)
    return own


def _together(replies: list[Said]) -> tuple[Response, Said] | None:
    taken: dict[Response, Said] = {}
    for each in replies:
        if position := position_in(each.wording):
            # Granting a point does not make agreement of a general dispute.
            if (
                not taken
                and each.wording.has("mostly_disagreed")
                and (position == "disagreed" or each.wording.has("concession"))
            ):
                return "disagreed", each
            taken.setdefault(position, each)
    if len(taken) > 1:
        return "partly_agreed", taken.get("partly_agreed") or taken["disagreed"]
    return next(iter(taken.items()), None)


def position_in(wording: Wording) -> Response | None:
    """The position that one sentence takes or reports."""
    withheld = [cue for cue in wording.cues if cue.name == "no_position"]
    cues = [cue for cue in wording.cues if not any(map(cue.overlaps, withheld))]
    unopposed = [cue for cue in cues if cue.name == "no_objection"]
    against = [cue for cue in cues if cue.name == "disagreed" and not any(map(cue.overlaps, unopposed))]
    agreed = bool(unopposed) or any(cue.name == "agreed" and not any(map(cue.overlaps, against)) for cue in cues)
    if any(cue.name == "partly_agreed" for cue in cues) or (agreed and against):
        return "partly_agreed"
    return "agreed" if agreed else "disagreed" if against else None
