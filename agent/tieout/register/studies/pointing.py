"""A model's reply about a study's statements, and the reading that code makes of such replies."""

import re
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from tieout.contracts.register import Direction, Document, Reading, Study, StudyElement, StudyResult, words
from tieout.domain.folder import Domain
from tieout.domain.studies import study_words
from tieout.register.pointing import Part
from tieout.register.studies.results import measured
from tieout.text.figures import figures


class MarkedSentences(BaseModel):
    first: int
    last: int
    element: StudyElement


class MarkedResult(BaseModel):
    at: int
    words: str = ""
    outcome: str
    direction: Direction | None = None
    significant: bool | None = None
    versus: str | None = None
    main: bool = False


class MarkedStudy(BaseModel):
    part: int
    design: str | None = None
    population_at: int | None = None
    population: str | None = None
    size: int | None = None
    spans: list[MarkedSentences] = []
    results: list[MarkedResult] = []


class MarkedStudies(BaseModel):
    parts: list[MarkedStudy]


class StudyMarking:
    """How a model marks up studies."""

    prompt, reply, marked = "register/study", MarkedStudies, MarkedStudy

    def __init__(self, domain: Domain) -> None:
        known = study_words(domain)
        self.lists = {"designs": list(known.designs), "outcomes": list(known.outcomes)}

    def faults(self, part: Part, marked: MarkedStudy) -> Iterator[str]:
        lines = dict(part.lines)
        named = {marked.population_at, *(one.at for one in marked.results)}
        named |= {number for span in marked.spans for number in (span.first, span.last)}
        if unknown := sorted(number for number in named if number is not None and number not in lines):
            yield f"it has no statement {unknown[0]}"
            return
        if marked.design and marked.design not in self.lists["designs"]:
            yield f"{marked.design} is not one of the designs"
        stated = "" if marked.population_at is None else lines[marked.population_at]
        if marked.population and _place(marked.population, stated) is None:
            yield f"the population is not word for word in statement {marked.population_at}"
        if marked.size and marked.size not in {figure.value for figure in figures(stated)}:
            yield f"statement {marked.population_at} does not give the size {marked.size}"
        for result in marked.results:
            if any(copied and _place(copied, lines[result.at]) is None for copied in (result.words, result.versus)):
                yield f"the words of a result, or its versus, are not word for word in statement {result.at}"

    def reading(self, document: Document, cut: Reading, parts: Sequence[MarkedStudy], reader: str) -> Reading:
        """`cut` is the built-in reading, whose statements were the ones shown. Code copies every figure."""
        texts = [words(document, statement) for statement in cut.statements]
        elements = {n: span.element for part in parts for span in part.spans for n in range(span.first, span.last + 1)}
        results = [_result(one, texts[one.at]) for part in parts for one in part.results]
        for result in results:
            elements.setdefault(result.statement, "result")
        who = next((part for part in parts if part.population_at is not None), None)
        study = Study(design=next((part.design for part in parts if part.design), None))
        if who and who.population_at is not None:
            text = texts[who.population_at]
            population = text[slice(*span)] if who.population and (span := _place(who.population, text)) else None
            study = Study(design=study.design, statement=who.population_at, population=population, size=who.size)
        statements = [
            one.model_copy(update={"element": elements.get(place, "background"), "confidence": 1.0})
            for place, one in enumerate(cut.statements)
        ]
        return cut.model_copy(update={"reader": reader, "statements": statements, "study": study, "results": results})


def _result(marked: MarkedResult, text: str) -> StudyResult:
    start, end = (marked.words and _place(marked.words, text)) or (0, len(text))
    judged = marked.model_dump(include={"direction", "significant", "versus", "main"})
    judged["outcome"] = " ".join(marked.outcome.split()) or None
    return measured(text[start:end]).model_copy(update=judged | {"statement": marked.at, "start": start, "end": end})


def _place(copied: str, text: str) -> tuple[int, int] | None:
    """The model was shown the text on one line, with plain spaces."""
    found = re.search(r"\s+".join(map(re.escape, copied.split())), text)
    return found.span() if found else None
