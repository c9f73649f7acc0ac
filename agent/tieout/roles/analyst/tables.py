"""The three computed tables."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tieout.contracts.analysis import Subtotal, Theme
from tieout.contracts.corpus import Source
from tieout.contracts.report import Amount, Cell, Table
from tieout.evidence.citations import cite
from tieout.evidence.titles import auditee, short_title
from tieout.roles.analyst.counts import Ledger
from tieout.roles.analyst.subtotals import BASES, KINDS, Listed

_MOST_STATES = 20
_MOST_THEMES = 6


def reports_by_year(sources: Mapping[int, Source], ledger: Ledger) -> list[Table]:
    if len({source.year for source in sources.values()} - {None}) < 2:
        return []
    query = ledger.by_year(sources.keys())
    rows = []
    for row, (year, reports) in enumerate(query.rows):
        when = ledger.metric(query, row, "year", "Year of publication", "year")
        count = ledger.metric(query, row, "reports", f"Reports published in {year}", "reports")
        rows.append([Cell(text=str(year), metrics=[when.id]), Cell(text=f"{reports:,}", metrics=[count.id])])
    undated = sum(source.year is None for source in sources.values())
    title = "Reports studied, by year of publication" + (f" (without {undated} undated)" if undated else "")
    return [_table("reports-by-year", title, ["Year", "Reports"], rows).model_copy(update={"chart": "columns"})]


def themes_by_state(themes: Sequence[Theme], sources: Mapping[int, Source], ledger: Ledger) -> list[Table]:
    shown = [theme for theme in themes if theme.strength.states][:_MOST_THEMES]
    weight = Counter(state for theme in shown for e in theme.excerpts for state in sources[e.report_id].states)
    if len(weight) < 2 or len(shown) < 2:
        return []
    query = ledger.by_state({theme.id: theme.excerpts for theme in shown})
    places = {(row[0], row[1]): place for place, row in enumerate(query.rows)}
    rows = []
    for state in sorted(weight, key=lambda state: (-weight[state], state))[:_MOST_STATES]:
        cells = []
        for theme in shown:
            if (row := places.get((state, theme.id))) is None:
                cells.append(Cell(text=""))
                continue
            evidence = [e.evidence for e in theme.excerpts if state in sources[e.report_id].states]
            count = ledger.metric(query, row, "reports", f"{theme.heading}: {state}", "reports", evidence)
            cells.append(Cell(text=f"{count.value:,}", metrics=[count.id]))
        first = next(place for (name, _), place in places.items() if name == state)
        rows.append([Cell(text=state, metrics=[ledger.metric(query, first, "state", "State", "name").id]), *cells])
    columns = ["State", *(theme.heading for theme in shown)]
    cuts = [f"{len(shown)} of {len(themes)} themes"] if len(themes) > len(shown) else []
    cuts += [f"the leading {_MOST_STATES} of {len(weight)} states"] if len(weight) > _MOST_STATES else []
    title = "Reports under each main theme, by state" + (f" ({'; '.join(cuts)})" if cuts else "")
    return [_table("themes-by-state", title, columns, rows).model_copy(update={"chart": "grid"})]


def amounts_by_kind(listed: Listed, subtotals: Sequence[Subtotal], sources: Mapping[int, Source]) -> list[Table]:
    rows = [_amount_row(amount, sources[amount.report_id]) for terms in listed.values() for amount in terms]
    for subtotal in subtotals:
        rows.append(
            [
                Cell(text="Subtotal"),
                Cell(text=""),
                Cell(text=subtotal.text, metrics=[subtotal.metric]),
                Cell(text=KINDS[subtotal.kind]),
                Cell(text=BASES[subtotal.basis]),
                Cell(
                    text=cite(sorted(term.report_id for term in subtotal.terms)),
                    evidence=[term.evidence for term in subtotal.terms],
                ),
            ]
        )
    columns = ["Auditee or state", "Year", "Amount", "Kind", "Basis", "Source"]
    return [_table("amounts-by-kind", "Main amounts, by report and kind", columns, rows)] if rows else []


def _amount_row(amount: Amount, source: Source) -> list[Cell]:
    texts = [
        auditee(source) or short_title(source.title) or source.external_id,
        str(source.year or ""),
        _hedged(amount),
        KINDS[amount.kind],
        BASES[amount.basis],
        cite([amount.report_id]),
    ]
    evidence = [amount.evidence, *amount.settled_by]
    return [Cell(text=text, evidence=evidence if text else []) for text in texts]


def _hedged(amount: Amount) -> str:
    if amount.hedge and amount.hedge.startswith("or "):
        return f"{amount.text} {amount.hedge}"
    return f"{amount.hedge} {amount.text}" if amount.hedge else amount.text


def _table(name: str, title: str, columns: list[str], rows: list[list[Cell]]) -> Table:
    """Whatever rests on something gets an id, and is checked."""
    numbered = [
        [
            cell.model_copy(update={"id": f"{name}.{row}.{column}"}) if cell.evidence or cell.metrics else cell
            for column, cell in enumerate(cells, 1)
        ]
        for row, cells in enumerate(rows, 1)
    ]
    return Table(id=name, title=title, columns=columns, rows=numbered)
