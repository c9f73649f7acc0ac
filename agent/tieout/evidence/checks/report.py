"""Checking a whole report: each statement, then what only shows across them."""

from collections import Counter
from collections.abc import Iterator, Mapping

from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import Fault, Registered, Verdict
from tieout.contracts.evidence import Evidence
from tieout.contracts.report import Report
from tieout.domain.folder import Domain
from tieout.evidence.checks.claim import check_claim, local_states
from tieout.evidence.checks.totals import totals
from tieout.evidence.citations import cited, uncited
from tieout.evidence.grounds import Place
from tieout.evidence.quotations import comparable, quotations_in
from tieout.text.figures import money_in

SUMMARY_WORDS = 250


def check_report(
    report: Report,
    evidence: Mapping[str, Evidence],
    sources: Mapping[int, Source],
    domain: Domain,
    registered: Mapping[str, Registered] | None = None,
) -> tuple[list[Fault], list[Verdict]]:
    """`sources` are all the reports in scope. There is a verdict for each statement without a fault."""
    metrics = {metric.id: metric for metric in report.metrics}
    states, places, plain = local_states(sources.values(), domain), places_in(report), Place(report.question)
    faults: list[Fault] = []
    verdicts = []
    for claim in report.statements():
        place = places.get(claim.id, plain)
        found, passed = check_claim(
            claim, evidence, metrics, sources, domain, place=place, states=states, registered=registered
        )
        faults += found
        verdicts.append(Verdict(claim_id=claim.id, checks=passed))
    uses = Counter(verdict.claim_id for verdict in verdicts)
    faults += [_fault(name, "citations", f"{n} statements have the id {name}.") for name, n in uses.items() if n > 1]
    faults += _source_list(report, sources)
    faults += _amounts(report, evidence)
    faults += totals(report, evidence)
    faults += _summary(report)
    faults += _repeats(report)
    at_fault = {fault.claim_id for fault in faults}
    return faults, [verdict for verdict in verdicts if verdict.claim_id not in at_fault]


def _fault(claim_id: str | None, check: str, message: str) -> Fault:
    return Fault(claim_id=claim_id, check=check, message=message)


def places_in(report: Report) -> dict[str, Place]:
    places = {section.id: Place(report.question, heading=True) for section in report.sections if section.evidence}
    for table in report.tables:
        for row in table.rows:
            for column, cell in enumerate(row):
                if cell.id is not None:
                    others = [*table.columns[column : column + 1], *(other.text for other in row if other is not cell)]
                    places[cell.id] = Place(report.question, row=" ; ".join(others))
    return places


def _source_list(report: Report, sources: Mapping[int, Source]) -> Iterator[Fault]:
    """The list of sources is exactly the reports that the body cites, as the corpus has them."""
    labels = [cell.text for table in report.tables for row in table.rows for cell in row if cell.id is None]
    labels += [text for section in report.sections for text in (*section.notes, section.title)]
    unchecked = {report_id for text in labels for report_id in cited(text)}
    body = {report_id for claim in report.statements() for report_id in cited(claim.text)} | unchecked
    listed = Counter(source.report_id for source in report.sources)
    for report_id in sorted(unchecked - sources.keys()):
        yield _fault(None, "citations", f"A note or label cites [Report {report_id}], which was not studied.")
    # A citation of a report out of scope is its claim's fault, and mending the claim mends it.
    for report_id in sorted(body & sources.keys() - listed.keys()):
        yield _fault(None, "sources", f"[Report {report_id}] is cited, but is not in the list of sources.")
    for source in report.sources:
        name = f"[Report {source.report_id}]"
        if source.report_id not in body:
            yield _fault(None, "sources", f"{name} is in the list of sources, but nothing cites it.")
        elif source != sources.get(source.report_id):
            yield _fault(None, "sources", f"The entry for {name} in the list of sources is not the corpus's.")
        elif listed[source.report_id] > 1:
            yield _fault(None, "sources", f"{name} is in the list of sources more than once.")


def _amounts(report: Report, evidence: Mapping[str, Evidence]) -> Iterator[Fault]:
    """Each amount is a figure of its evidence. Its kind and basis are the register's to say."""
    for amount in report.amounts:
        item = evidence.get(amount.evidence)
        given = money_in(item.quote) if item and item.report_id == amount.report_id else []
        if (amount.start, amount.text, amount.value) not in {(each.start, each.text, each.value) for each in given}:
            yield _fault(None, "amounts", f"The amount {amount.text} is not as its evidence {amount.evidence} has it.")


def _summary(report: Report) -> Iterator[Fault]:
    words = 0
    for claim in (claim for section in report.sections if section.part == "summary" for claim in section.claims):
        length = sum(any(c.isalnum() for c in word) for word in uncited(claim.text).split())
        if words + length > SUMMARY_WORDS:
            room = SUMMARY_WORDS - words
            mend = f"Cut it to {room} words, or withdraw it." if room >= 10 else "Withdraw it."
            yield _fault(claim.id, "length", f"This takes the summary past {SUMMARY_WORDS} words. {mend}")
        else:
            words += length


def _repeats(report: Report) -> Iterator[Fault]:
    used: dict[tuple[str, frozenset[int]], dict[str, str]] = {}
    titles = [comparable(source.title).lower() for source in report.sources]
    for section in report.sections:
        for claim in section.claims:
            for quotation in quotations_in(claim.text, list):
                # The words that introduce a list go with each of its items.
                if len(quotation.text.split()) < 8 or claim.text[quotation.end :].lstrip("” ").startswith("…"):
                    continue
                key = comparable(quotation.text).lower().rstrip("."), frozenset(cited(claim.text))
                if any(key[0].rstrip(" …") in title for title in titles):
                    continue
                earlier = used.setdefault(key, {})
                if len(earlier) >= 2 and section.id not in earlier:
                    where = " and ".join(f"“{title}”" for title in earlier.values())
                    yield _fault(
                        claim.id,
                        "repetition",
                        f"Its quotation is already used under {where}. Use another, or withdraw it.",
                    )
                else:
                    earlier[section.id] = section.title
