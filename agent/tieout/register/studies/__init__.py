"""The built-in reader of studies: each one's design and participants, and its results with their directions."""

from tieout.contracts.register import Document, FindingHead, Reading, words
from tieout.domain.folder import Domain
from tieout.domain.studies import study_words
from tieout.register.amounts import read_amounts
from tieout.register.studies.profile import read_study
from tieout.register.studies.results import read_results
from tieout.register.studies.sentences import read_sentences


def read(document: Document, domain: Domain) -> Reading:
    statements = read_sentences(document, domain)
    texts = [words(document, statement) for statement in statements]
    study = read_study(document.title, statements, texts, domain)
    if study.design in study_words(domain).without_results:
        planned = {"element": "background"}
        statements = [
            one.model_copy(update=planned) if one.element in ("result", "conclusion") else one for one in statements
        ]
    return Reading(
        findings=[FindingHead(subject=document.title)],
        statements=statements,
        amounts=read_amounts(document, statements, domain),
        study=study,
        results=[
            result
            for place, (statement, text) in enumerate(zip(statements, texts, strict=True))
            if statement.element in ("result", "conclusion")
            for result in read_results(place, text, domain)
        ],
    )
