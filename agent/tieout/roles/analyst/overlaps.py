"""Reports that repeat others: a reissue, a roll-up beside the audits that it sums, or a reprint of some findings."""

import re
from collections import defaultdict

from tieout.contracts.analysis import Overlap
from tieout.corpus.search.index import stems
from tieout.domain.folder import Domain
from tieout.evidence.titles import auditee
from tieout.register.deficiencies import general_stems
from tieout.register.wording import parse
from tieout.roles.analyst.audits import Audit, Statement
from tieout.text.figures import figures

_YEARS_BACK = 7
_TELLING = 8
"""A sentence of more words than this does not recur by chance."""


def find_overlaps(audits: list[Audit], domain: Domain) -> list[Overlap]:
    reissues = _reissues(audits, domain)
    repeated = {overlap.report_id for overlap in reissues}
    others = [audit for audit in audits if audit.id not in repeated]
    summing = {audit.id: said for audit in others if (said := _says(audit, "roll_up"))}
    singles = [audit for audit in others if audit.id not in summing]
    roll_ups = [
        Overlap(report_id=audit.id, kind="roll_up", repeats=summed, evidence=[summing[audit.id].evidence.id])
        for audit in others
        if audit.id in summing and (summed := _summed(audit, summing[audit.id], singles, domain))
    ]
    return sorted(reissues + roll_ups, key=lambda overlap: overlap.report_id)


def without_reprints(audits: list[Audit]) -> tuple[list[Audit], list[str]]:
    """A report on many agencies may print an earlier audit's findings again. They count under that audit alone."""
    first: dict[tuple[str | None, str], Audit] = {}
    for audit in (audit for audit in audits if _has_one_auditee(audit)):
        first |= {(audit.source.auditor, _letters(s)): audit for s in audit.statements if _is_whole_result(s)}
    kept, limits = [], []
    for audit in audits:
        reprinted = [
            (statement, other)
            for statement in (audit.statements if first and not _has_one_auditee(audit) else ())
            if (other := first.get((audit.source.auditor, _letters(statement))))
            and (other.source.published or "") <= (audit.source.published or "")
        ]
        rows = {(statement.evidence.table, statement.evidence.row_id) for statement, _ in reprinted}
        own = [s for s in audit.relevant if (s.evidence.table, s.evidence.row_id) not in rows]
        kept.append(audit._replace(relevant=own))
        if reprinted:
            names = " and ".join(dict.fromkeys(other.source.external_id for _, other in reprinted))
            limits.append(f"{audit.source.external_id} repeats findings of {names}, and they are counted only there.")
    return kept, limits


def _has_one_auditee(audit: Audit) -> bool:
    return bool(audit.source.auditee and auditee(audit.source))


def _is_whole_result(statement: Statement) -> bool:
    return statement.adverse and len(statement.parsed.words.words) > _TELLING


def _letters(statement: Statement) -> str:
    """Without what a second printing changes: line breaks, hyphens and page notes."""
    return "".join(filter(str.isalpha, statement.parsed.words.words))


def _says(audit: Audit, cue: str) -> Statement | None:
    return next((s for s in audit.statements if not s.in_full_text and s.parsed.has(cue)), None)


def _reissues(audits: list[Audit], domain: Domain) -> list[Overlap]:
    """Of two issues of one audit the later stands, since it may correct the earlier."""
    by_auditee: dict[tuple[object, ...], list[Audit]] = defaultdict(list)
    for audit in sorted(audits, key=lambda audit: (audit.source.published or "", audit.id)):
        by_auditee[audit.source.auditor, audit.source.auditee, *sorted(audit.source.states)].append(audit)
    found: dict[int, Overlap] = {}
    for group in (group for group in by_auditee.values() if len(group) > 1):
        titles = [frozenset(re.findall(r"\w+", audit.source.title.lower())) for audit in group]
        results = [frozenset(" ".join(s.text.split()) for s in audit.statements if s.adverse) for audit in group]
        for later in reversed(range(len(group))):
            audit = group[later]
            if audit.id in found:
                continue
            notice = _says(audit, "reissue")
            announced = bool(notice) or parse(re.sub(r"[()]", " ", audit.source.title), domain).has("reissued_title")
            for earlier in range(later):
                other = group[earlier]
                same_title = titles[earlier] <= titles[later] or titles[later] <= titles[earlier]
                common = results[earlier] & results[later]
                # Serial audits share their wording, but not their figures.
                same_results = len(common) >= 0.7 * max(len(results[earlier]), len(results[later]), 1) and (
                    any(_has_amount(text) for text in common) or (same_title and _same_year(audit, other))
                )
                same_results = same_results and _dollars(audit) == _dollars(other)
                named = notice is not None and _names(notice.text, other)
                if other.id not in found and (named or same_results or (announced and same_title)):
                    cited = [notice.evidence.id] if notice else []
                    found[other.id] = Overlap(report_id=other.id, kind="reissue", repeats=[audit.id], evidence=cited)
    return list(found.values())


def _names(text: str, audit: Audit) -> bool:
    number = audit.source.external_id
    return len(number) > 5 and number in text and bool(re.search(rf"(?<![\w-]){re.escape(number)}(?![\w-])", text))


def _has_amount(text: str) -> bool:
    return bool(re.search(r"\$\d", text))


def _dollars(audit: Audit) -> set[float]:
    return {amount.value for statement in audit.statements if statement.adverse for amount in statement.amounts}


def _same_year(one: Audit, other: Audit) -> bool:
    return one.source.year == other.source.year and one.source.title == other.source.title


def _summed(roll_up: Audit, said: Statement, singles: list[Audit], domain: Domain) -> list[int]:
    """The audits that it names, or else earlier ones by the same auditor, each of one auditee, on its subject."""
    text = " ".join(statement.text for statement in roll_up.statements)
    if named := [audit.id for audit in singles if _names(text, audit)]:
        return sorted(named)
    source, general = roll_up.source, general_stems(domain)
    title = {stem for stem in stems(source.title) if not stem.isdigit()} - general
    told = set(stems(text)) | title
    likeness = {}
    for audit in singles:
        other = audit.source
        earlier = other.year and source.year and source.year - _YEARS_BACK <= other.year <= source.year
        if not earlier or (other.published or "") > (source.published or "") or other.auditor != source.auditor:
            continue
        if len(other.states) > 1 or (len(source.states) > 1 and not set(other.states) & set(source.states)):
            continue
        if len(source.states) == 1 and other.states != source.states:
            continue
        theirs = set(stems(other.title)) - general
        if not title & theirs:
            continue
        results = {stem for s in audit.statements if s.adverse for stem in stems(s.text) if stem.isalpha()} | theirs
        retold = len((results - general) & told) >= max(0.55 * len(results - general), 6)
        if retold or len(title & theirs) >= max(0.6 * len(title), min(len(title), 2)):
            likeness[audit.id] = len(title & theirs) / len(title) + len(results & told) / len(results)
    return sorted(sorted(likeness, key=lambda report: (-likeness[report], report))[: _how_many(said)])


def _how_many(said: Statement) -> int | None:
    counts = (figure.value for figure in figures(said.text) if "$" not in figure.text)
    return next((int(count) for count in counts if 2 <= count <= 60 and count == int(count)), None)
