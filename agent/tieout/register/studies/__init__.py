"""The built-in reader of studies: each one's design and participants, and its results with their directions."""

from tieout.contracts.register import Document, FindingHead, Reading, words
from tieout.domain.folder import Domain
from tieout.domain.studies import signs, study_words
from tieout.register.amounts import read_amounts
from tieout.register.studies.main_result import sort_results
from tieout.register.studies.profile import read_study
from tieout.register.studies.results import read_results
from tieout.register.studies.sentences import read_sentences
from tieout.text.abbreviations import abbreviations


def read(document: Document, domain: Domain) -> Reading:
    statements = read_sentences(document, domain)
    texts = [words(document, statement) for statement in statements]
    study = read_study(document.title, statements, texts, domain)
    if study.design in study_words(domain).without_results:
        planned = {"element": "background"}
        statements = [
            one.model_copy(update=planned) if one.element in ("result", "conclusion") else one for one in statements
        ]
    # An arm may be named for an outcome ("pain education (PE)"), so only what a study says that it measured counts.
    short = abbreviations(text for text in texts if "measures" in signs(text, domain))
    main, others = sort_results(document.title, statements, texts, domain)
    for place in others:
        if statements[place].confidence < 1:  # no label of a section calls it a result
            statements[place] = statements[place].model_copy(update={"element": "method"})
    return Reading(
        findings=[FindingHead(subject=document.title)],
        statements=statements,
        amounts=read_amounts(document, statements, domain),
        study=study,
        results=[
            result.model_copy(update={"main": place == main})
            for place, (statement, text) in enumerate(zip(statements, texts, strict=True))
            if statement.element in ("result", "conclusion") and place not in others
            for result in read_results(place, text, short, domain)
        ],
    )
