"""Which report in the corpus a follow-up is about. Where two would fit alike, it is linked to neither."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from tieout.corpus.numbers import number_of
from tieout.corpus.quoting import literal
from tieout.corpus.reader import Corpus
from tieout.domain.names import states_in
from tieout.register.follow_ups import patterns
from tieout.register.rows import Row
from tieout.text.stems import stems

_CANDIDATES = 25
_ALIKE = 0.7
"""The share of two titles' words that they must have in common."""
_DETAILS = "SELECT id, external_id, title, auditor, auditee, published FROM reports"


def linked(follow_ups: list[Row], corpus: Corpus) -> list[Row]:
    reports = {row["id"]: row for row in corpus.records(_DETAILS, {row["report_id"] for row in follow_ups})}

    @cache
    def earlier(report_id: int, name: str | None, repeated: bool) -> int | None:
        report = reports[report_id]
        if repeated:
            return _by_finding(report, name, corpus) if name else None
        return _by_number(report, name, corpus) if name else _by_title(report, corpus)

    return [
        row | {"earlier_report_id": earlier(row["report_id"], row["earlier"], row["status"] == "repeated")}
        for row in follow_ups
    ]


def _by_number(report: Row, number: str, corpus: Corpus) -> int | None:
    """A publisher cites its own report 2018-40, which the corpus may hold as OR-SOS-2018-40."""
    found = _before(report, corpus.records(f"{_DETAILS} WHERE contains(external_id, {literal(number)})"))
    same = [one for one in found if number_of(one["external_id"]) == number]
    ending = [one for one in found if number_of(one["external_id"]).endswith(f"-{number}")]
    return _only(one for one in (*same, *ending) if one["auditor"] == report["auditor"]) or _only(same)


def _by_finding(report: Row, ref: str, corpus: Corpus) -> int | None:
    auditee = f"lower(trim(auditee)) = {literal((report['auditee'] or '').strip().lower())}"
    having = f"id IN (SELECT report_id FROM findings WHERE ref = {literal(ref)})"
    return (
        _only(_before(report, corpus.records(f"{_DETAILS} WHERE {auditee} AND {having}")))
        if report["auditee"]
        else None
    )


def _by_title(report: Row, corpus: Corpus) -> int | None:
    titles = patterns(corpus.domain)["titles"]
    if not titles.search(report["title"] or ""):
        return None
    title = titles.sub(" ", report["title"])
    own, states = set(stems(title)), states_in(title, corpus.domain)
    if not own:
        return None
    hits = [hit.report_id for hit in corpus.index.search(title, limit=_CANDIDATES)]
    likeness = {}
    for other in _before(report, corpus.records(_DETAILS, hits)):
        theirs = set(stems(other["title"] or ""))
        same_place = other["auditor"] == report["auditor"] and states_in(other["title"] or "", corpus.domain) == states
        # The earlier title often adds the agency's name, which within one state is no sign of another audit.
        if same_place and len(own & theirs) >= _ALIKE * (len(own) if states else len(own | theirs)):
            likeness[other["id"]] = len(own & theirs) / len(own | theirs)
    return _only({"id": number} for number, alike in likeness.items() if alike == max(likeness.values()))


def _before(report: Row, others: list[Row]) -> list[Row]:
    return [
        one for one in others if one["id"] != report["id"] and (one["published"] or "") <= (report["published"] or "9")
    ]


def _only(reports: Iterable[dict[str, Any]]) -> int | None:
    found = [report["id"] for report in reports]
    return found[0] if len(found) == 1 else None
