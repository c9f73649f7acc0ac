"""Every figure of money in a report: its kind, its basis, and whether it is one of the report's main results."""

from collections.abc import Sequence

from tieout.contracts.register import Document, Statement, Sum, words
from tieout.domain.folder import Domain
from tieout.register.amount_rules import cues, read_sums
from tieout.register.amount_weights import weigh
from tieout.text.figures import money_in


def read_amounts(document: Document, statements: Sequence[Statement], domain: Domain) -> list[Sum]:
    found = []
    for place, statement in enumerate(statements):
        text = words(document, statement)
        for each in read_sums(text, domain) if money_in(text) else ():
            figure = each.figure
            asked = cues(domain)["repay_before"].search(text[: figure.start])
            found.append(
                Sum(
                    statement=place,
                    start=figure.start,
                    end=figure.end,
                    value=figure.value,
                    currency=figure.currency or "USD",
                    kind=weigh(text, each, domain),
                    basis=each.basis,
                    hedge=figure.hedge,
                    share_of=each.share_of.value if each.share_of else None,
                    refund=bool(asked) and statement.element == "recommendation",
                )
            )
    for kind in ("confirmed", "estimated", "set_aside", "savings"):
        if own := [place for place, each in enumerate(found) if each.kind == kind]:
            first = max(own, key=lambda place: found[place].value)
            for place in (first, *(n for n in own if n == first + 1 and found[n].share_of)):
                found[place] = found[place].model_copy(update={"headline": True})
    return found
