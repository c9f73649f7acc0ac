"""How many of a sample failed, where a sentence says so beyond doubt."""

import re

_N = r"(?<![$\d.,-])(\d{1,3}(?:,\d{3})*)(?![\d-]|[.,]\d| ?(?:percent|%|million|billion))"
_NOUN = r"(?: (?!and\b|but\b|that\b|which\b)[a-z-]+){0,4}?"
_FAILED = (
    r" (?:did not(?: fully)?(?: comply| meet| qualify|(?=[.,;]|$))|were not(?=[.,;]|$| allowable| in compliance)"
    r"|were (?:unallowable|improper|incorrect|erroneous|noncompliant|in error)"
    r"|had (?:one or more )?(?:errors|deficiencies))"
)
_OF_THE = re.compile(rf"^(?:\w+, )?[Oo]f (?:the )?{_N}")
_FAILURES = re.compile(_N + _NOUN + _FAILED)
_SOME_OF = re.compile(rf"{_N} of (?:the )?{_N}(?: [a-z-]+){{0,7}}?{_FAILED}")


def failures(sentence: str) -> tuple[str, str] | None:
    """The number that failed and the size of the sample, as written."""
    sentence = " ".join(sentence.split())
    if "sampl" not in sentence:
        return None
    pairs = _SOME_OF.findall(sentence)
    if not pairs and (size := _OF_THE.match(sentence)):
        pairs = [(failed, size[1]) for failed in _FAILURES.findall(sentence, size.end())]
    if len(pairs) != 1:
        return None
    failed, size_text = pairs[0]
    return (failed, size_text) if int(failed.replace(",", "")) <= int(size_text.replace(",", "")) else None
