"""Every count, subtotal and ranking, worked out from the quotations that an analysis still holds.

Each number is a cell of a recorded query. Its id says what it counts, and stays the same when it is counted again.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from tieout.contracts.analysis import Analysis, Audit, Excerpt, Strength, Subtotal, Theme, Totals
from tieout.contracts.corpus import Source
from tieout.contracts.errors import TieoutError
from tieout.contracts.query import Metric, Query
from tieout.contracts.report import Amount
from tieout.corpus.quoting import literal
from tieout.domain.report import report_wording
from tieout.roles.analyst.priorities import priorities
from tieout.roles.desk import Desk
from tieout.text.figures import figures, write_money

_OLD_AFTER_YEARS = 10
_THEMES_BY_STATE = 6
_ADDED = ("confirmed", "estimated", "set_aside")
_NEARLY_ALL = 0.95
_STATES = "report_tags AS t ON t.report_id = r.id AND t.kind = 'state'"
_SPREAD = (
    "COUNT(DISTINCT r.id) AS reports, COUNT(DISTINCT t.value) AS states, MIN(r.year) AS first, MAX(r.year) AS last"
)


class _Set(NamedTuple):
    """Reports to be counted."""

    label: str
    reports: Collection[int]
    evidence: Sequence[str] = ()

    @classmethod
    def of(cls, label: str, excerpts: Sequence[Excerpt]) -> "_Set":
        return cls(label, [one.report_id for one in excerpts], [one.evidence for one in excerpts])


def counted(analysis: Analysis, sources: Mapping[int, Source], desk: Desk) -> Analysis:
    repeated = {overlap.report_id for overlap in analysis.overlaps}
    audits = [audit for audit in analysis.readings if audit.report_id not in repeated]
    themes = sorted(analysis.themes, key=lambda theme: -len(theme.excerpts))
    counter = _Counter(desk)
    studied = counter.studied()
    strengths = counter.sets(_sets(analysis, audits, desk))
    subtotals = [] if analysis.subjects else counter.subtotals(audits, analysis.withdrawn)
    if len({source.year for source in sources.values()} - {None}) > 1:
        counter.by_year()
    counter.by_state([one for one in themes if not one.subject and len(one.excerpts) > 2][:_THEMES_BY_STATE], sources)
    outcomes = {name: strengths[name].reports for name in ("adverse", "clean", "unthemed") if name in strengths}
    return analysis.model_copy(
        update={
            "themes": [one.model_copy(update={"strength": strengths[one.id]}) for one in themes],
            "priorities": priorities(themes, audits, sources),
            "subjects": [one.model_copy(update={"strength": strengths[one.id]}) for one in analysis.subjects],
            "recommendations": [
                one.model_copy(update={"reports": strengths[one.id].reports})
                for one in sorted(analysis.recommendations, key=lambda group: -len(group.excerpts))
            ],
            "subtotals": subtotals,
            "totals": Totals(studied=studied, **outcomes),
            "metrics": list(counter.metrics.values()),
            "tables": [],
        }
    )


def _sets(analysis: Analysis, audits: Sequence[Audit], desk: Desk) -> dict[str, _Set]:
    say = report_wording(desk.domain)
    sets = {one.id: _Set.of(one.heading, one.excerpts) for one in analysis.themes}
    sets |= {
        one.id: _Set.of(say("count_recommended", heading=one.heading), one.excerpts) for one in analysis.recommendations
    }
    sets |= {one.id: _Set(one.name, one.report_ids) for one in analysis.subjects}
    if not analysis.subjects:
        themed = {one.report_id for theme in analysis.themes for one in theme.excerpts}
        sure = [one for one in audits if not one.doubtful]
        results = {
            name: [one.headline for one in among if one.outcome == name and one.headline]
            for name, among in (("adverse", audits), ("clean", sure))
        }
        results["unthemed"] = [one for one in results["adverse"] if one.report_id not in themed]
        sets |= {name: _Set.of(say(f"count_{name}"), found) for name, found in results.items()}
        for response in ("agreed", "partly agreed", "disagreed"):
            said, name = _responses(response, sure), response.replace(" ", "_")
            sets[name] = _Set(say(f"count_{name}"), said.keys(), list(said.values()))
    return {name: one for name, one in sets.items() if one.reports}


def _responses(response: str, audits: Sequence[Audit]) -> dict[int, str]:
    return {
        one.report_id: one.response_evidence for one in audits if one.response == response and one.response_evidence
    }


class _Counter:
    def __init__(self, desk: Desk) -> None:
        self.metrics: dict[str, Metric] = {}
        self._desk, self._say = desk, report_wording(desk.domain)

    def _query(self, sql: str, purpose: str) -> Query:
        query = self._desk.query(sql, purpose)
        if query.truncated:
            raise TieoutError(f"The row limit cut short the query to {purpose.lower()}. Raise max_rows.")
        return query

    def _metric(
        self, name: str, cell: tuple[Query, int, str], label: str, unit: str, evidence: Sequence[str] = ()
    ) -> str:
        query, row, column = cell
        value = query.rows[row][query.columns.index(column)]
        self.metrics[name] = Metric(
            id=name,
            label=label,
            value=value,
            unit=unit,
            query_id=query.id,
            row=row,
            column=column,
            evidence=list(evidence),
        )
        return name

    def _strength(self, name: str, query: Query, row: int, label: str, evidence: Sequence[str] = ()) -> Strength:
        found = query.records()[row]
        fields: dict[str, object] = {
            "reports": self._metric(f"{name}_reports", (query, row, "reports"), label, "reports", evidence)
        }
        if found["states"]:
            fields["states"] = self._metric(f"{name}_states", (query, row, "states"), f"{label}: states", "states")
        for end in ("first", "last") if found["last"] else ():
            fields[f"{end}_year"] = self._metric(f"{name}_{end}", (query, row, end), f"{label}: {end} year", "year")
        labels = {
            "single_report": found["reports"] == 1,
            "single_state": found["reports"] != 1 and found["states"] == 1,
            "old": isinstance(found["last"], int) and self._desk.today.year - found["last"] > _OLD_AFTER_YEARS,
        }
        return Strength.model_validate(fields | {"labels": [name for name, holds in labels.items() if holds]})

    def studied(self) -> Strength:
        query = self._query(f"SELECT {_SPREAD}\nFROM reports AS r LEFT JOIN {_STATES}", "Count the reports studied")
        return self._strength("studied", query, 0, self._say("count_studied"))

    def sets(self, sets: Mapping[str, _Set]) -> dict[str, Strength]:
        if not sets:
            return {}
        query = self._query(
            f"SELECT v.item, {_SPREAD}\nFROM {_members({name: one.reports for name, one in sets.items()})}"
            f" LEFT JOIN {_STATES}\nGROUP BY v.item ORDER BY v.item",
            "Count the reports behind each theme, outcome and recommendation",
        )
        rows = {row[0]: place for place, row in enumerate(query.rows)}
        if not sets.keys() <= rows.keys():
            raise TieoutError("The corpus no longer holds reports that this run quotes. Ask the question again.")
        return {name: self._strength(name, query, rows[name], one.label, one.evidence) for name, one in sets.items()}

    def by_year(self) -> None:
        sql = "SELECT year, COUNT(*) AS reports FROM reports WHERE year IS NOT NULL GROUP BY year ORDER BY year"
        query = self._query(sql, "Count the reports studied, by year of publication")
        for row, (year, _) in enumerate(query.rows):
            self._metric(f"year_{year}", (query, row, "year"), "Year of publication", "year")
            self._metric(f"year_{year}_reports", (query, row, "reports"), self._say("count_year", year=year), "reports")

    def by_state(self, themes: Sequence[Theme], sources: Mapping[int, Source]) -> None:
        states = {state for theme in themes for one in theme.excerpts for state in sources[one.report_id].states}
        if len(states) < 2 or len(themes) < 2:
            return
        members = _members({theme.id: [one.report_id for one in theme.excerpts] for theme in themes})
        query = self._query(
            f"SELECT t.value AS state, v.item, COUNT(DISTINCT r.id) AS reports\nFROM {members} JOIN {_STATES}\n"
            "GROUP BY t.value, v.item ORDER BY t.value, v.item",
            "Count the reports behind each theme, by state",
        )
        by_id = {theme.id: theme for theme in themes}
        for row, (state, item, _) in enumerate(query.rows):
            theme = by_id[str(item)]
            there = [one.evidence for one in theme.excerpts if state in sources[one.report_id].states]
            self._metric(f"state_{state}", (query, row, "state"), "State", "name")
            self._metric(f"{item}_in_{state}", (query, row, "reports"), f"{theme.heading}: {state}", "reports", there)

    def subtotals(self, audits: Sequence[Audit], withdrawn: Collection[str]) -> list[Subtotal]:
        alike: dict[str, list[Amount]] = defaultdict(list)
        for amount in (amount for audit in audits for amount in audit.amounts if not amount.doubt):
            alike[f"sum_{amount.kind}_{amount.basis}_{amount.currency}"].append(amount)
        alike = {name: terms for name, terms in alike.items() if _add_up(terms) and name not in withdrawn}
        if not alike:
            return []
        values = ",\n  ".join(
            f"({literal(name)}, {term.report_id}, {round(term.value * 100)})"
            for name, terms in alike.items()
            for term in terms
        )
        query = self._query(
            f"SELECT v.item, CAST(SUM(v.cents) AS DOUBLE) / 100 AS total\nFROM (VALUES\n  {values}\n)"
            " AS v(item, report_id, cents) JOIN reports AS r ON r.id = v.report_id\nGROUP BY v.item ORDER BY v.item",
            "Add up the amounts of each kind, basis and currency",
        )
        subtotals = []
        for row, (name, total) in enumerate(query.rows):
            terms = sorted(alike[str(name)], key=lambda term: -term.value)
            kind, basis = terms[0].kind, terms[0].basis
            label = f"{self._say(f'kind_{kind}')}, {self._say(f'basis_{basis}')}"
            metric = self._metric(str(name), (query, row, "total"), label, "dollars", [term.evidence for term in terms])
            subtotals.append(
                Subtotal(kind=kind, basis=basis, terms=terms, metric=metric, text=rounded(Decimal(str(total)), terms))
            )
        return sorted(subtotals, key=lambda one: -sum(term.value for term in one.terms))


def _add_up(terms: Sequence[Amount]) -> bool:
    """What might be saved or lost is reckoned over any span, and often twice. A term that is nearly the whole sum is
    as a rule a nationwide figure, which holds the others."""
    values = [term.value for term in terms]
    return terms[0].kind in _ADDED and max(values) < _NEARLY_ALL * sum(values)


def _members(sets: Mapping[str, Collection[int]]) -> str:
    pairs = ",\n  ".join(", ".join(f"('{name}', {key})" for key in sorted(keys)) for name, keys in sets.items())
    return f"(VALUES\n  {pairs}\n) AS v(item, report_id) JOIN reports AS r ON r.id = v.report_id"


def rounded(total: Decimal, terms: Sequence[Amount]) -> str:
    """About $170,000, $5,170 and about $397,000 come to about $570,000."""
    step = Decimal(str(max((figure.step for term in terms for figure in figures(term.text)), default=1)))
    if step <= 1 and not any(term.hedge or term.kind != "confirmed" for term in terms):
        return write_money(float(total), terms[0].currency)
    # However precisely estimates are written, their sum is not known to more than a few digits.
    step = max(step, Decimal(10) ** (total.adjusted() - 2), Decimal(1))
    value = (total / step).quantize(Decimal(1), ROUND_HALF_UP) * step
    if abs(value - total) > total / 10:  # $3 million and $560,000 are not "about $4 million"
        value = (total * 10 / step).quantize(Decimal(1), ROUND_HALF_UP) * step / 10
    for size, name in ((10**9, " billion"), (10**6, " million"), (1, "")):
        if value >= size:
            return f"about {write_money(0, terms[0].currency)[:-1]}{(value / size).normalize():,f}{name}"
    return write_money(float(total), terms[0].currency)
