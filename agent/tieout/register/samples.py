"""How many of a sample failed, where a sentence says so beyond doubt."""

import re
from collections.abc import Sequence

from tieout.contracts.register import Document, Sample, Statement, words
from tieout.domain.folder import Domain

_N = r"(?<![$\d.,-])(\d{1,3}(?:,\d{3})*)(?![\d-]|[.,]\d| ?(?:percent|%|million|billion))"
_WORD = r"(?: (?!(?:and|but|that|which|while|whereas|although|or|were|complied|met|had)\b)[a-z-]+)"
_FAILED = (
    r" (?:did not(?: fully)?(?: comply| meet| qualify|(?=[.,;]|$))|were not(?=[.,;]|$| allowable| in compliance)"
    r"|were (?:unallowable|improper|incorrect|erroneous|noncompliant|in error)"
    r"|had (?:one or more )?(?:errors|deficiencies))"
)
_SAMPLED = re.compile(r"\b(?:sampled|in (?:our|the|a) (?:[a-z]+ ){0,2}sample|\d sample)\b")
_OF_THE = re.compile(rf"^(?:\w+, )?[Oo]f (?:the )?{_N}")
_FAILURES = re.compile(rf"{_N}{_WORD}{{0,4}}?{_FAILED}")
_SOME_OF = re.compile(rf"{_N} of (?:the )?{_N}{_WORD}{{0,7}}?{_FAILED}")


def failures(sentence: str) -> tuple[str, str] | None:
    """The number that failed and the size of the sample, as written."""
    sentence = " ".join(sentence.split())
    if not _SAMPLED.search(sentence):
        return None
    pairs = _SOME_OF.findall(sentence)
    if not pairs and (size := _OF_THE.match(sentence)):
        pairs = [(failed, size[1]) for failed in _FAILURES.findall(sentence, size.end())]
    if len(pairs) != 1:
        return None
    failed, size_text = pairs[0]
    return (failed, size_text) if int(failed.replace(",", "")) <= int(size_text.replace(",", "")) else None


def read_samples(document: Document, statements: Sequence[Statement], domain: Domain) -> list[Sample]:
    found: list[Sample] = []
    for place, statement in enumerate(statements):
        if "sample" in (text := words(document, statement)) and (counts := failures(text)):
            failed, size = (int(count.replace(",", "")) for count in counts)
            found.append(Sample(statement=place, size=size, failed=failed, main=not found))
    return found
