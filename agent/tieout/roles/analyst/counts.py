"""Every count, as a cell of a recorded query over the rows that the quotations came from."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from tieout.contracts.analysis import Excerpt, Reading, Strength, Totals
from tieout.contracts.base import Value
from tieout.contracts.errors import TieoutError
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Metric, Query
from tieout.corpus.quoting import literal
from tieout.roles.desk import Desk

OLD_AFTER_YEARS = 10
_STATES = "report_tags AS t ON t.report_id = r.id AND t.kind = 'state'"
_YEARS = "MIN(r.year) AS first_year, MAX(r.year) AS last_year"

Groups = Mapping[str, Sequence[Excerpt]]
"""Quotations, by the id of the theme or the recommendation that they are counted under."""


class Ledger:
    """Runs the counting queries, and numbers the metrics read from them."""

    def __init__(self, desk: Desk, evidence: Mapping[str, Evidence]) -> None:
        self.metrics: dict[str, Metric] = {}
        self._desk = desk
        self._evidence = evidence

    def query(self, sql: str, purpose: str) -> Query:
        query = self._desk.query(sql, purpose)
        if query.truncated:
            raise TieoutError(f"The row limit cut short the query to {purpose.lower()}. Raise max_rows.")
        return query

    def metric(
        self, query: Query, row: int, column: str, label: str, unit: str, evidence: Sequence[str] = ()
    ) -> Metric:
        metric = Metric(
            id=f"m{len(self.metrics) + 1}",
            label=label,
            value=query.rows[row][query.columns.index(column)],
            unit=unit,
            query_id=query.id,
            row=row,
            column=column,
            evidence=list(evidence),
        )
        self.metrics[metric.id] = metric
        return metric

    def totals(self, studied: Collection[int], counted: Sequence[Reading], themed: Collection[int]) -> Totals:
        adverse = [reading for reading in counted if reading.outcome == "adverse"]
        parts = {
            "adverse": ("Reports with adverse findings", adverse),
            "clean": ("Clean reports", [reading for reading in counted if reading.outcome == "clean"]),
            "unthemed": ("Adverse reports that fit no theme", [r for r in adverse if r.report_id not in themed]),
        }
        tallies = "".join(
            f",\n  COUNT(CASE WHEN {among('r.id', [r.report_id for r in readings])} THEN 1 END) AS {name}"
            for name, (_, readings) in parts.items()
        )
        states = f"SELECT COUNT(DISTINCT value) FROM report_tags WHERE kind = 'state' AND {among('report_id', studied)}"
        query = self.query(
            f"SELECT COUNT(*) AS reports, ({states}) AS states, {_YEARS}{tallies}\n"
            f"FROM reports AS r\nWHERE {among('r.id', studied)}",
            "Count the reports studied, by outcome",
        )
        strength = self.strength(query, 0, "Reports studied")
        ids = {
            name: self.metric(query, 0, name, label, "reports", [r.headline.evidence for r in found if r.headline]).id
            for name, (label, found) in parts.items()
        }
        return Totals(studied=strength, **ids)

    def grouped(self, groups: Groups) -> tuple[Query, dict[Value, int]]:
        """One row for each group, and where each is."""
        query = self.query(
            f"{self._quoted(groups)}\nSELECT q.item, COUNT(DISTINCT r.id) AS reports, "
            f"COUNT(DISTINCT t.value) AS states, {_YEARS}\n"
            f"FROM quoted AS q JOIN reports AS r ON r.id = q.report_id LEFT JOIN {_STATES}\n"
            "GROUP BY q.item ORDER BY q.item",
            "Count the reports behind each theme and each recommendation",
        )
        rows = {row[0]: place for place, row in enumerate(query.rows)}
        if not groups.keys() <= rows.keys():
            raise TieoutError("The corpus no longer holds rows that this run quotes. Ask the question again.")
        return query, rows

    def by_state(self, groups: Groups) -> Query:
        return self.query(
            f"{self._quoted(groups)}\nSELECT t.value AS state, q.item, COUNT(DISTINCT r.id) AS reports\n"
            f"FROM quoted AS q JOIN reports AS r ON r.id = q.report_id JOIN {_STATES}\n"
            "GROUP BY t.value, q.item ORDER BY t.value, q.item",
            "Count the reports behind each theme, by state",
        )

    def by_year(self, studied: Collection[int]) -> Query:
        return self.query(
            f"SELECT year, COUNT(*) AS reports FROM reports\nWHERE year IS NOT NULL AND {among('id', studied)}\n"
            "GROUP BY year ORDER BY year",
            "Count the reports studied, by year of publication",
        )

    def strength(self, query: Query, row: int, label: str, excerpts: Sequence[Excerpt] = ()) -> Strength:
        found = dict(zip(query.columns, query.rows[row], strict=True))
        fields: dict[str, object] = {
            "reports": self.metric(query, row, "reports", label, "reports", [e.evidence for e in excerpts]).id
        }
        if found["states"]:
            fields["states"] = self.metric(query, row, "states", f"{label}: states", "states").id
        last = found["last_year"]
        if last is not None:
            fields["first_year"] = self.metric(query, row, "first_year", f"{label}: first year", "year").id
            fields["last_year"] = self.metric(query, row, "last_year", f"{label}: last year", "year").id
        labels = {
            "single_report": found["reports"] == 1,
            "single_state": found["reports"] != 1 and found["states"] == 1,
            "old": isinstance(last, int) and self._desk.today.year - last > OLD_AFTER_YEARS,
        }
        return Strength.model_validate(fields | {"labels": [name for name, holds in labels.items() if holds]})

    def _quoted(self, groups: Groups) -> str:
        rows: dict[str, list[str]] = defaultdict(list)
        for item, excerpts in groups.items():
            for piece in sorted((self._evidence[e.evidence] for e in excerpts), key=lambda piece: piece.row_id):
                rows[piece.table].append(f"({literal(item)}, {piece.row_id})")
        branches = [
            f"  SELECT v.item, x.{'id' if table == 'reports' else 'report_id'} AS report_id\n"
            f"  FROM (VALUES {', '.join(pairs)}) AS v(item, row_id)\n  JOIN {table} AS x ON x.id = v.row_id"
            for table, pairs in sorted(rows.items())
        ]
        return "WITH quoted AS (\n" + "\n  UNION ALL\n".join(branches) + "\n)"


def among(column: str, ids: Collection[int]) -> str:
    return f"{column} IN ({', '.join(map(str, sorted(ids)))})" if ids else "1 = 0"
