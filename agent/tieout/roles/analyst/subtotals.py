"""Sums within one kind and one basis, rounded to their roughest term."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal

from tieout.contracts.analysis import Reading, Subtotal
from tieout.contracts.report import Amount, AmountKind, Basis
from tieout.roles.analyst.counts import Ledger
from tieout.text.figures import figures

KINDS: dict[AmountKind, str] = {
    "confirmed": "Confirmed",
    "estimated": "Estimated",
    "set_aside": "Set aside",
    "savings": "Possible savings",
}
BASES: dict[Basis, str] = {"total": "Total", "federal_share": "Federal share"}
MOST_LISTED = 60

Listed = dict[tuple[AmountKind, Basis], list[Amount]]


def list_amounts(counted: Sequence[Reading]) -> tuple[Listed, list[str]]:
    """The amounts that a table has room for, largest first within each kind and basis, and what was left out."""
    amounts = [amount for reading in counted for amount in reading.amounts]
    amounts.sort(key=lambda amount: (-amount.value, amount.report_id))
    listed = {
        (kind, basis): terms
        for kind in KINDS
        for basis in BASES
        if (terms := [amount for amount in amounts[:MOST_LISTED] if (amount.kind, amount.basis) == (kind, basis)])
    }
    if len(amounts) <= MOST_LISTED:
        return listed, []
    return listed, [
        f"The table of amounts and its subtotals hold the {MOST_LISTED} largest of {len(amounts):,} main amounts. "
        "The run's analysis.json lists them all."
    ]


def add_up(listed: Listed, ledger: Ledger) -> list[Subtotal]:
    summed = {key: terms for key, terms in listed.items() if len(terms) > 1}
    if not summed:
        return []
    values = ",\n  ".join(
        f"('{kind}', '{basis}', {term.report_id}, {round(term.value * 100)})"
        for (kind, basis), terms in summed.items()
        for term in terms
    )
    query = ledger.query(
        "SELECT v.kind, v.basis, CAST(SUM(v.cents) AS DOUBLE) / 100 AS dollars\n"
        f"FROM (VALUES\n  {values}\n) AS v(kind, basis, report_id, cents) JOIN reports AS r ON r.id = v.report_id\n"
        "GROUP BY v.kind, v.basis ORDER BY v.kind, v.basis",
        "Add up the amounts of each kind and basis",
    )
    rows = {(row[0], row[1]): place for place, row in enumerate(query.rows)}
    subtotals = []
    for (kind, basis), terms in summed.items():
        label = f"{KINDS[kind]} amounts, {BASES[basis].replace('Total', 'total')}"
        metric = ledger.metric(query, rows[kind, basis], "dollars", label, "dollars", [t.evidence for t in terms])
        text = rounded(Decimal(str(metric.value)), terms)
        subtotals.append(Subtotal(kind=kind, basis=basis, terms=terms, metric=metric.id, text=text))
    return subtotals


def rounded(total: Decimal, terms: Sequence[Amount]) -> str:
    """About $170,000, $5,170 and about $397,000 come to about $570,000."""
    step = Decimal(str(max((figure.step for term in terms for figure in figures(term.text)), default=1)))
    rough = step > 1 or any(term.hedge or term.kind in ("estimated", "savings") for term in terms)
    if not rough:
        return f"${total:,.2f}".removesuffix(".00")
    # However precisely estimates are written, their sum is not known to more than a few digits.
    step = max(step, Decimal(10) ** (total.adjusted() - 3), Decimal(1))
    value = (total / step).quantize(Decimal(1), ROUND_HALF_UP) * step
    if abs(value - total) > total / 10:  # $3 million and $560,000 are not "about $4 million"
        value = (total * 10 / step).quantize(Decimal(1), ROUND_HALF_UP) * step / 10
    for size, name in ((10**9, "billion"), (10**6, "million")):
        if value >= size:
            return f"about ${(value / size).normalize():,f} {name}"
    return f"about ${value:,.0f}"
