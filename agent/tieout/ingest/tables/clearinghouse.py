"""The Federal Audit Clearinghouse's tables, joined into one report for each single audit."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tieout.contracts.base import Record
from tieout.contracts.errors import TieoutError
from tieout.domain.folder import Domain
from tieout.domain.names import state_name
from tieout.ingest.reading import COMPOSED, File, Hints, Layout, Part, Rejected, Superseded, Warned
from tieout.ingest.tables.columns import has_all, key
from tieout.ingest.tables.grids import Grid
from tieout.ingest.tables.table import Cells, Rows, Table
from tieout.text.dates import order_of, read_date

_GENERAL = {
    "auditee_name": "auditee",
    "auditor_firm_name": "organization",
    "auditee_state": "state",
    "fac_accepted_date": "published",
}
_KEYS = ("report_id", "dbkey", "audit_year", "version")
_OF_FINDINGS = ("type_requirement", "prior_finding_ref_numbers")


class Layouts(Record):
    """clearinghouse.toml."""

    signs: list[list[str]] = []
    blanks: frozenset[str] = frozenset({"GSA_MIGRATION"})
    columns: dict[str, list[str]] = {}
    marks: dict[str, str] = {}
    requirements: dict[str, str] = {}
    recommendation_headings: list[str] = []
    later_headings: list[str] = []

    @cached_property
    def names(self) -> Mapping[str, str]:
        ours = {key(name): name for name in (*_KEYS, *self.columns)}
        return ours | {key(other): name for name, others in self.columns.items() for other in others}

    def required(self, finding: Mapping[str, Any]) -> list[str]:
        letters = sorted(set(finding.get("type_requirement", "")))
        return [self.requirements[letter] for letter in letters if letter in self.requirements]

    def marked(self, finding: Mapping[str, Any]) -> list[str]:
        return [words for mark, words in self.marks.items() if finding.get(mark)]

    def worded(self, finding: Mapping[str, Any]) -> dict[str, Any]:
        """The text of a finding that has none."""
        facts = {
            "marked as": self.marked(finding),
            "compliance requirement": self.required(finding),
            "programme": finding.get("programmes"),
        }
        listed = "; ".join(f"{what}: {', '.join(items)}" for what, items in facts.items() if items)
        return {"text": f"Finding {finding.get('ref')}, {listed}." if listed else "", COMPOSED: True}

    @cached_property
    def recommendation(self) -> re.Pattern[str] | None:
        if not self.recommendation_headings:
            return None

        def headings(names: list[str]) -> str:
            words = "|".join(re.escape(name).replace("'", "['’?]?").replace(r"\ ", r"\s+") for name in names)
            return f"(?=[A-Z])(?i:{words or '$^'})"

        # A heading stands on a line of its own, or is followed by a colon or a dash.
        start, later = headings(self.recommendation_headings), headings(self.later_headings)
        return re.compile(
            rf"(?:{start}(?:\(s\))?\s*[:–—?-]|(?m:^)[ \t]*{start}[ \t]*\n"
            rf"|(?<=[.:\n])\s*{start}\s*(?=We |The |Management ))\s*(.+?)\s*"
            rf"(?=(?<=[.?)\n])\s*(?:[A-Z][\w’'?]* ){{0,6}}{later}"
            rf"(?:[\w’'?/ ]{{0,60}}(?::|\s[–—?-]|[–—]|\n)|(?<=[Rr]esponsible))|\Z)",
            re.DOTALL,
        )


@dataclass
class _Audit:
    file: File
    where: str
    year: str | None
    general: Cells = field(default_factory=dict)
    findings: dict[str, Cells] = field(default_factory=lambda: defaultdict(dict))
    awards: dict[str, Cells] = field(default_factory=dict)


class Clearinghouse:
    def __init__(self, hints: Hints, domain: Domain) -> None:
        self._hints = hints
        self._domain = domain
        self._layouts = domain.load("clearinghouse", Layouts)
        self._audits: dict[str, _Audit] = {}
        self._links: list[Superseded] = []

    def knows(self, heading: str) -> bool:
        return key(heading) in self._layouts.names

    def owns(self, table: Table) -> bool:
        return any(has_all(table.headings, sign) for sign in self._layouts.signs)

    def add(self, table: Table, grids: Sequence[Grid]) -> list[Layout | Rejected | Warned]:
        names = {heading: self._layouts.names.get(key(heading)) or heading.lower() for heading in table.headings}
        if "text" in names.values():
            names = {heading: _text_column(table) if name == "text" else name for heading, name in names.items()}
        blanks = self._layouts.blanks
        rows = [
            (where, {names[heading]: str(cell) for heading, cell in cells.items() if str(cell) not in blanks})
            for where, cells in table.rows
        ]
        self._links += (link for where, row in rows for link in _resubmissions(where, row))
        kind = _kind(set(names.values()))
        if kind is None and not {"previous_report_id", "next_report_id"}.isdisjoint(names.values()):
            return [Layout(table.where, f"the Federal Audit Clearinghouse's resubmissions; {len(rows):,} rows", {})]
        if kind is None:
            return [
                Warned(table.where, "this Clearinghouse table holds no audits, findings or awards, and is left out")
            ]
        if not table.rows:
            return [Warned(table.where, "it has headings and no rows")]
        form_id = None if {"dbkey", "report_id"} & set(names.values()) else _form_id(table, grids, rows)
        audits = [form_id or _identify(row, census="dbkey" in names.values()) for _, row in rows]
        description = f"the Federal Audit Clearinghouse's {kind}; {table.form}; {len(rows):,} rows"
        return [Layout(table.where, description, {}), *self._take_rows(table.file, kind, rows, audits)]

    def _take_rows(
        self, file: File, kind: str, rows: Rows, audits: Sequence[tuple[str | None, str | None]]
    ) -> Iterator[Rejected | Warned]:
        """`audits` has the id and year of each row's audit."""
        # The Clearinghouse writes the month first, unless the file shows that it was saved again elsewhere.
        order = self._hints.dates or order_of(row.get("fac_accepted_date", "") for _, row in rows) or "mdy"
        latest: dict[str | None, int] = defaultdict(int)
        for (_, row), (name, _) in zip(rows, audits, strict=True):
            latest[name] = max(latest[name], _submission(row))
        for (where, row), (name, year) in zip(rows, audits, strict=True):
            if accepted := row.get("fac_accepted_date"):
                row["fac_accepted_date"] = read_date(accepted, order) or accepted
            if not name or (kind == "findings" and "reference_number" not in row):
                yield Rejected(where, "it does not say which audit and finding it belongs to")
            elif _submission(row) < latest[name]:
                yield Warned(where, f"a later submission of {name} takes the place of this one")
            else:
                self._take(self._audits.setdefault(name, _Audit(file, where, year)), kind, row)

    def _take(self, audit: _Audit, kind: str, row: Cells) -> None:
        if kind == "audits":
            audit.general |= {name: value for name, value in row.items() if name not in _KEYS}
            return
        for name in ("auditee_uei", *_GENERAL):
            if name in row:
                audit.general.setdefault(name, row[name])
        if "federal_program_name" in row:
            audit.awards.setdefault(row.get("award_reference") or row["federal_program_name"], {}).update(row)
        if kind != "findings":
            return
        finding = audit.findings[row["reference_number"]]
        for name in ("finding_text", "planned_action"):
            if name in row and row[name] not in finding.get(name, ""):
                finding[name] = f"{finding[name]}\n\n{row[name]}" if name in finding else row[name]
        for name in self._layouts.marks.keys() & row.keys():
            finding[name] = finding.get(name, False) or row[name][0] in "YyTt1"
        for name in (*_OF_FINDINGS, "award_reference"):
            if name in row:
                finding.setdefault(name, set()).add(row[name])

    def parts(self) -> Iterator[Part | Superseded | Warned]:
        yield from self._links
        parts = [self._part(name, audit) for name, audit in self._audits.items()]
        yield from parts
        if untold := [part for part in parts if any(COMPOSED in found for found in part.values.get("findings", ()))]:
            yield Warned(
                untold[0].file.name,
                f"{len(untold):,} single audits have findings with no text here, which are worded from how they are "
                "marked. ELECFINDINGSTEXT or findings_text has the text",
            )
        if undated := [part for part in parts if "published" not in part.values]:
            yield Warned(
                undated[0].file.name,
                f"{len(undated):,} single audits have no auditor or date here, so the audit year stands for the date. "
                "ELECAUDITHEADER or general has them",
            )

    def _part(self, name: str, audit: _Audit) -> Part:
        values: dict[str, Any] = {_GENERAL.get(column, column): value for column, value in audit.general.items()}
        values |= {"external_id": name, "report_type": "single audit"}
        if audit.year:
            values["audit_year"] = audit.year
        if "state" in values:
            values["jurisdiction"] = values["state"]
            values["state"] = state_name(values["state"], self._domain) or values["state"]
        label = f"Single Audit {audit.year or ''}".strip()
        if "auditee" in values:
            values["title"] = f"{values['auditee']}: {label}"
        findings, steps, keywords = [], [], []
        for ref in sorted(audit.findings):
            finding = self._finding(audit, ref)
            if not finding["text"]:
                finding |= self._layouts.worded(finding)
            elif pattern := self._layouts.recommendation:
                steps += [
                    {"text": text, "finding_ref": ref} for text in pattern.findall(finding["text"]) if len(text) > 20
                ]
            findings.append(finding)
            keywords += finding.get("programmes", []) + self._layouts.required(finding) + self._layouts.marked(finding)
        major = (award for award in audit.awards.values() if award.get("is_major", "N")[0] in "YyTt1")
        keywords += [award["federal_program_name"] for award in major]
        plans = "\n\n".join(_unique(filter(None, (finding.get("corrective_action_plan") for finding in findings))))
        more = {
            "findings": findings,
            "recommendations": steps,
            "keywords": _unique(keywords),
            "auditee_response": plans,
        }
        values |= {column: value for column, value in more.items() if value}
        return Part(values, {"title": f"{label} ({name})", "published": audit.year}, audit.file, audit.where, adds=True)

    def _finding(self, audit: _Audit, ref: str) -> dict[str, Any]:
        found = audit.findings[ref]
        awards = [audit.awards[award] for award in sorted(found.get("award_reference", ())) if award in audit.awards]
        finding: dict[str, Any] = {"ref": ref, "text": found.get("finding_text")}
        finding |= {mark: found[mark] for mark in self._layouts.marks if mark in found}
        finding |= {column: ", ".join(sorted(found[column])) for column in _OF_FINDINGS if column in found}
        if awards:
            finding["programmes"] = _unique(award["federal_program_name"] for award in awards)
        if plan := found.get("planned_action"):
            finding["corrective_action_plan"] = plan
        return finding


def without_blanks(stored: dict[str, Any], domain: Domain) -> dict[str, Any]:
    """Format 1 took the word for an empty cell as its text, and the word's letters as compliance requirements."""
    layouts = domain.load("clearinghouse", Layouts)

    def filled(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: one for name, one in values.items() if not (isinstance(one, str) and one in layouts.blanks)}

    findings, invented = [], set[str]()
    for old in stored.get("findings", ()):
        new = filled(old)
        findings.append(new | layouts.worded(new) if new != old and (old.get(COMPOSED) or "text" not in new) else new)
        invented.update(layouts.required(old))
    invented -= {name for finding in findings for name in layouts.required(finding)}
    keywords = [name for name in stored.get("keywords", ()) if name not in invented | layouts.blanks]
    return filled(stored) | {
        name: kept for name, kept in (("findings", findings), ("keywords", keywords)) if name in stored
    }


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _submission(row: Cells) -> int:
    """An audit that was filed again has rows of each version in the Census tables."""
    return int(row["version"]) if row.get("version", "").isdecimal() else 0


def _resubmissions(where: str, row: Cells) -> Iterator[Superseded]:
    before, this, after = (
        _identify({"report_id": row[column]}, census=False)[0] if column in row else None
        for column in ("previous_report_id", "report_id", "next_report_id")
    )
    if before and this and before != this:
        yield Superseded(where, before, this)
    withdrawn = "deprecated" in f"{row.get('status')} {row.get('resubmission_status')}".lower()
    if this and this != after and (after or withdrawn):
        yield Superseded(where, this, after)


def _kind(names: set[str]) -> str | None:
    if "reference_number" in names and (
        names & {"finding_text", "planned_action", "is_repeat_finding", "is_questioned_costs"}
        or "amount_expended" not in names
    ):
        return "findings"
    if "federal_program_name" in names:
        return "awards"
    return "audits" if "auditee_name" in names else None


def _text_column(table: Table) -> str:
    """The Census tables of findings and of plans have the same columns."""
    name = key(table.where.rpartition("/")[2])
    if "captext" in name or "corrective" in name or name.startswith("cap"):
        return "planned_action"
    if "finding" in name:
        return "finding_text"
    raise TieoutError(
        "the Clearinghouse's tables of findings and of corrective action plans have the same columns, and this file's "
        "name does not say which it is. Call it ELECFINDINGSTEXT or ELECCAPTEXT"
    )


def external_id_of(report_id: str, year: object) -> str:
    return (
        _identify({"report_id": report_id} | ({"audit_year": str(year)} if year else {}), census=False)[0] or report_id
    )


def _identify(row: Cells, *, census: bool) -> tuple[str | None, str | None]:
    """The report's external id and its audit year."""
    year = row.get("audit_year")
    if census:
        return (f"FAC-{year}-{row['dbkey']}" if year and "dbkey" in row else None), year
    # An audit that was moved over from the Census tables keeps the id that they give it.
    if moved := re.fullmatch(r"(\d{4})-\d\d-CENSUS-0*(\d+)", row.get("report_id", "")):
        return f"FAC-{year or moved[1]}-{moved[2]}", year or moved[1]
    dated = re.match(r"\d{4}(?=-)", row.get("report_id", ""))
    return row.get("report_id"), year or (dated[0] if dated else None)


def _form_id(table: Table, grids: Sequence[Grid], rows: Rows) -> tuple[str, str | None]:
    """A workbook for filing is of one audit. Its cover names the auditee, and its findings are numbered by year."""
    cells = [str(cell).strip() for grid in grids for row in grid.rows[:20] for cell in row.cells if cell]
    uei = next((after for label, after in zip(cells, cells[1:], strict=False) if key(label) == "auditeeuei"), None)  # noqa: RUF007
    year = max((row.get("reference_number", "")[:4] for _, row in rows), default="")
    year = year if len(year) == 4 and year.isdecimal() else ""
    return "-".join(filter(None, ("FAC", year, uei or table.file.base.rpartition(".")[0]))), year or None
