"""What each sentence of a study is. A section's label says, and where there is none a fitted model does."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tieout.contracts.register import Document, Statement, StudyElement
from tieout.domain.folder import Domain
from tieout.domain.studies import signs, study_words
from tieout.domain.weights import Classifier
from tieout.text.cues import words_of
from tieout.text.sentences import split_sentences
from tieout.text.statistics import statistics

_LABEL = re.compile(
    r"(?m)^[ \t]*([A-Z][A-Za-z ,/&-]{2,50})(?::\s*|[ \t]*\n)|(?<=\. )([A-Z][A-Z ,/&-]{3,40}|[A-Z][a-z]{3,12}):\s*"
    r"|(?<=[a-z)] )[A-Z][a-z]{6,12}:\s(?=[A-Z])"
)
_REFERENCE = re.compile(r"(?:[a-z%)”\"]|\b\d{4}) ?[(\[]\d{1,2}(?: ?(?:,|--?|–) ?\d{1,2})*[)\]](?:[.;,]|\W*$)")
_SURE = 0.55
"""A sentence that is less likely than this to be a result is not quoted as one."""


class Sentence(NamedTuple):
    source: int
    start: int
    end: int
    text: str
    labeled: tuple[StudyElement, ...]
    """What its section's label allows it to be. Empty: anything."""
    opens_paragraph: bool


def read_sentences(document: Document, domain: Domain) -> list[Statement]:
    statements: list[Statement] = []
    among_limitations = False
    cites = any(_REFERENCE.search(cell.text) for cell in document.texts)
    for sentence in sentences_of(document, domain):
        said = signs(sentence.text, domain)
        among_limitations = "announces" in said or (among_limitations and not sentence.opens_paragraph)
        element, confidence = ("limitation", 1.0) if among_limitations else _element(sentence, said, cites, domain)
        place = {"source": sentence.source, "start": sentence.start, "end": sentence.end, "finding": 0}
        read = {"speaker": "author", "element": element, "confidence": confidence}
        statements.append(Statement.model_validate(place | read))
    return statements


def sentences_of(document: Document, domain: Domain) -> Iterator[Sentence]:
    """Without the labels, and without what a full text repeats of its abstract."""
    seen: set[str] = set()
    labeled: tuple[StudyElement, ...] = ()
    for source, cell in enumerate(document.texts):
        text = cell.text
        if cell.table != "passages" or document.texts[source - 1].table != "passages":
            labeled = ("recommendation",) if cell.table == "recommendations" else ()
        labels = [(*one.span(), named) for one in _LABEL.finditer(text) if (named := _named(one[0], domain))]
        for (_, start, named), (end, _, _) in pairwise([(0, 0, labeled), *labels, (len(text), 0, ())]):
            labeled = named
            for first, last in split_sentences(text[start:end]):
                said = text[start + first : start + last]
                if said not in seen:
                    seen.add(said)
                    opens = not first or text[start + first - 1] == "\n"
                    yield Sentence(source, start + first, start + last, said, labeled, opens)


def features(text: str, domain: Domain) -> set[str]:
    words = words_of(text).words
    found = {*words, *map(" ".join, pairwise(words[:4]))}
    found |= {f"has {one.kind}" for one in statistics(text)} | {f"sign {name}" for name in signs(text, domain)}
    return found | {f"percentages {min(text.count('%'), 3)}"}


def _named(label: str, domain: Domain) -> tuple[StudyElement, ...]:
    words = re.findall(r"[a-z]+", label.lower())
    if len(words) > 5 or not (label.isupper() or label.strip().endswith(":") or len(words) < 3):
        return ()
    return tuple(element for element, names in study_words(domain).sections.items() if set(names) & set(words))


def _element(sentence: Sentence, said: set[str], cites: bool, domain: Domain) -> tuple[StudyElement, float]:
    """`cites`: the study marks what it takes from others, so a past figure with no such mark is its own."""
    allowed = sentence.labeled
    if "limitation" in said and allowed != ("background",):
        return "limitation", 1.0
    if len(allowed) == 1:
        return allowed[0], 1.0
    if not allowed and "sums_up" in said:
        return "conclusion", 1.0
    if not allowed and (_REFERENCE.search(sentence.text) or "retells" in said):
        return "background", 1.0
    if not allowed and "recommends" in said:
        return "recommendation", 1.0
    if not allowed and "past" in said and ((cites and "%" in sentence.text) or statistics(sentence.text)):
        allowed = ("method", "result")
    likely = domain.weights("study_sentences", Classifier).probabilities(features(sentence.text, domain))
    choices: tuple[StudyElement, ...] = allowed or ("background", "method", "result", "conclusion")
    best = max(choices, key=lambda element: likely.get(element, 0))
    chance = likely.get(best, 0) / (sum(likely.get(element, 0) for element in choices) or 1)
    return "background" if best in ("result", "conclusion") and chance < _SURE and not allowed else best, chance
