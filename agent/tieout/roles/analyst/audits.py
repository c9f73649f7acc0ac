"""The evidence, sorted by report and read sentence by sentence."""

from collections import defaultdict
from typing import NamedTuple

from tieout.contracts.analysis import Element
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.contracts.report import Amount
from tieout.domain.folder import Domain
from tieout.evidence.amounts import amounts_in
from tieout.register.deficiencies import stated_kinds
from tieout.register.wording import ADVERSE, Parsed, is_past, parse

LOSSES = ("estimated", "confirmed", "set_aside", "savings")
_FIXED: dict[str, Element] = {
    "recommendations": "recommendation",
    "objectives": "objective",
    "auditee_response": "response",
}


class Statement(NamedTuple):
    """One piece of evidence, read."""

    evidence: Evidence
    parsed: Parsed
    element: Element
    amounts: list[Amount]
    before: str
    """The text that leads up to it in its source."""

    @property
    def text(self) -> str:
        return self.evidence.quote

    @property
    def adverse(self) -> bool:
        return self.element in ADVERSE

    @property
    def in_full_text(self) -> bool:
        """Findings and summaries hold results. Full text also holds history, examples and other people's audits."""
        return self.evidence.table == "passages"

    def comes_after(self, other: "Statement") -> bool:
        """Whether it is the next sentence. Evidence is kept once, so neighbours may come from different tables."""
        return self.before.rstrip().endswith(other.text[-40:].rstrip())


class Audit(NamedTuple):
    """One report in scope."""

    source: Source
    statements: list[Statement]
    relevant: list[Statement]
    """Those that bear on the question."""

    @property
    def id(self) -> int:
        return self.source.report_id


def read_audits(sources: list[Source], evidence: list[Evidence], domain: Domain) -> list[Audit]:
    by_report: dict[int, list[Statement]] = defaultdict(list)
    for piece in sorted(evidence, key=_place):
        before = piece.context[: max(piece.context.find(piece.quote), 0)]
        parsed = parse(piece.quote, domain, before)
        element = _FIXED.get(piece.table) or _FIXED.get(piece.column) or parsed.element
        amounts = amounts_in(piece, domain) if "$" in piece.quote else []
        by_report[piece.report_id].append(Statement(piece, parsed, element, amounts, before))
    audits = []
    for source in sources:
        alone = by_report[source.report_id]
        statements = [one._replace(element=_in_company(one, alone, source.title, domain)) for one in alone]
        audits.append(Audit(source, statements, statements))
    return audits


def _in_company(statement: Statement, others: list[Statement], title: str, domain: Domain) -> Element:
    """A failure can be told with no word of blame: "the manager kept the difference". Its place then shows it."""
    parsed, piece = statement.parsed, statement.evidence
    if (
        statement.element != "background"
        or parsed.has("method")
        or (parsed.has("earlier_work") and not parsed.has("roll_up"))
    ):
        return statement.element
    lost = {amount.kind for amount in statement.amounts if amount.kind in LOSSES}
    # A saving that was missed is a result, though no word in its sentence blames anyone.
    missed = "savings" in lost and not {"could", "would"}.isdisjoint(parsed.words.words) and not statement.in_full_text
    if missed or (lost and parsed.has("finding", "effect")):
        return "effect"
    if parsed.has("exception") and any(o.element == "clean" and statement.comes_after(o) for o in others):
        return "condition"
    if piece.table != "findings" or parsed.has("describes") or not _told_as_past(parsed):
        return "background"
    if any(other.adverse for other in others) and ("confirmed" in lost or stated_kinds(parsed, title, domain)):
        return "condition"
    return "background"


def _told_as_past(parsed: Parsed) -> bool:
    return is_past(parsed.words) and {"is", "are"}.isdisjoint(parsed.words.words)


def _place(piece: Evidence) -> tuple[bool, bool, str, int, str, int]:
    return piece.table == "passages", piece.table != "findings", piece.table, piece.row_id, piece.column, piece.start
