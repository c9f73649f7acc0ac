"""What kind of sum each dollar figure is. When unsure it is "unclassified": a false loss is the worst error."""

from functools import lru_cache

from tieout.contracts.evidence import Evidence
from tieout.contracts.report import Amount
from tieout.domain.folder import Domain
from tieout.register.amount_rules import Sum, read_sums
from tieout.register.amount_weights import weigh


def amounts_in(evidence: Evidence, domain: Domain) -> list[Amount]:
    """Each dollar figure in the quotation, read with the text around it."""
    return [
        Amount(
            evidence=evidence.id,
            report_id=evidence.report_id,
            text=evidence.quote[found.figure.start : found.figure.end],
            start=found.figure.start,
            value=found.figure.value,
            kind=found.kind,
            basis=found.basis,
            hedge=found.figure.hedge,
            federal_share_of=found.share_of.text if found.share_of else None,
        )
        for found in sums_in(evidence.quote, domain, evidence.context)
    ]


@lru_cache(maxsize=8192)
def sums_in(text: str, domain: Domain, context: str = "") -> tuple[Sum, ...]:
    if "$" not in text and "dollars" not in text:
        return ()
    offset = context.find(text)
    whole, offset = (context, offset) if offset >= 0 else (text, 0)
    return tuple(
        found._replace(
            figure=figure._replace(start=figure.start - offset, end=figure.end - offset),
            kind=weigh(whole, found, domain),
        )
        for found in read_sums(whole, domain)
        if offset <= (figure := found.figure).start and figure.end <= offset + len(text)
    )
