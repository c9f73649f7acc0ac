"""The built-in reader: a report's structure first, then small fitted models."""

from tieout.contracts.register import Document, Element, FindingHead, Reading, Response, Statement, words
from tieout.domain.folder import Domain
from tieout.register.amounts import read_amounts
from tieout.register.deficiencies import stated_kinds
from tieout.register.samples import read_samples
from tieout.register.wording import ADVERSE, parse
from tieout.text.sentences import split_sentences


def read(document: Document, domain: Domain) -> Reading:
    statements = read_statements(document, domain)
    elements = {statement.element for statement in statements}
    response, place = _response(document, statements, domain)
    return Reading(
        outcome="adverse" if elements & ADVERSE else "clean" if "clean" in elements else "unclear",
        response=response,
        response_statement=place,
        findings=[FindingHead(subject=document.title, response=response)],
        statements=statements,
        amounts=read_amounts(document, statements, domain),
        samples=read_samples(document, statements, domain),
    )


def read_statements(document: Document, domain: Domain) -> list[Statement]:
    found: dict[str, Statement] = {}
    for source, text in enumerate(document.texts):
        for start, end in split_sentences(text.text):
            sentence = text.text[start:end]
            key = " ".join(sentence.split())
            if key in found and text.table == "passages":
                continue
            parsed = parse(sentence, domain, text.text[max(0, start - 1500) : start])
            element: Element = "method" if parsed.element == "objective" else parsed.element
            if text.table == "recommendations" and element != "response":
                element = "recommendation"
            kinds = stated_kinds(parsed, document.title, domain) if element in ADVERSE else []
            names = list(dict.fromkeys(cue.name for cue in kinds))
            found[key] = Statement(source=source, start=start, end=end, element=element, finding=0, deficiencies=names)
    return list(found.values())


def _response(document: Document, statements: list[Statement], domain: Domain) -> tuple[Response, int | None]:
    positions: tuple[Response, ...] = ("partly_agreed", "disagreed", "agreed")
    for position in positions:
        for place, statement in enumerate(statements):
            if statement.element == "response" and parse(words(document, statement), domain).has(position):
                return position, place
    return "none_recorded", None
