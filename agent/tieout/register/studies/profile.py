"""A study's design, and who took part."""

import re
from collections.abc import Iterator, Sequence

from tieout.contracts.register import Statement, Study
from tieout.domain.folder import Domain
from tieout.domain.studies import signs, study_cues, study_words
from tieout.text.cues import words_of
from tieout.text.figures import figures

_ENDS = re.compile(
    r"\s(?:were|was|are|is|will|who|whom|that|which|had|have|to|into|took|using|and (?:were|random\w+)"
    r"|(?!aged|based|advanced|infected|treated|related)(?<![\w-]\sof\s)(?<!with\s)[a-z]{4,}ed)\b|\s?[(\[;:]|[,.](?!\d)"
)
_LOOSE_END = re.compile(r"(?:\s(?:and|or|of|in|with|at|from|for|the|an?|on|by|\w+ly))+$")
_PART_OF_THE_STUDY = re.compile(r"(?:\beach\b|\bper\b|\bgroups? of\b|\bonly\b|\babout\b|\bapproximately\b)", re.I)
_MILLION = 10**6
"""A count as large as this is of a whole population, and seldom of those studied."""
_LONGEST = 16
"""Words of a population."""


def read_study(title: str, statements: Sequence[Statement], texts: Sequence[str], domain: Domain) -> Study:
    own = [text for one, text in zip(statements, texts, strict=True) if one.element == "method"]
    aims = [text for text in texts if "own_study" in signs(text, domain)]
    designs = {cue.name for text in (title, *own, *aims) for cue in study_cues(text, domain, "designs")}
    design = next((name for name in study_words(domain).designs if name in designs), None)
    found = [
        (-weight, place, size, population)
        for place, (one, text) in enumerate(zip(statements, texts, strict=True))
        if one.element in ("method", "result") or text in aims
        for weight, size, population in _participants(text, domain)
    ]
    if not found:
        return Study(design=design)
    _, place, size, population = min(found)
    return Study(design=design, statement=place, size=size, population=population)


def _participants(text: str, domain: Domain) -> Iterator[tuple[int, int, str]]:
    """Each count of people who took part: how surely it is the whole study, the count, and the words for them."""
    cues, sentence = study_cues(text, domain), words_of(text)
    said = {cue.name for cue in cues}
    weight = 2 * ("allocated" in said) + ("took_part" in said)
    people = [sentence.ends[cue.end - 1] for cue in cues if cue.name == "people"]
    counts = [one for one in figures(text) if one.kind == "count" and one.value >= 5]
    named = []
    for figure in counts if weight else ():
        noun = next((end for end in people if end > figure.end), None)
        between = text[figure.end : noun]
        if noun and re.fullmatch(r"(?: (?!of |in |and |to |for )[A-Za-z][\w-]*,?){1,4}", between):
            stop = _ENDS.search(text, noun)
            words = text[figure.start : stop.start() if stop else None]
            is_cut = bool(stop and stop[0] == "," and re.search(r"\b(?:an?|the) [\w-]+$", words))
            words = words if len(words.split()) <= _LONGEST and not is_cut else text[figure.start : noun]
            is_part = _PART_OF_THE_STUDY.search(text, max(0, figure.start - 16), noun + 9)
            if not re.match(r" (?:year|month|week|day|hour)s?\b", between):
                is_whole = not (is_part or figure.hedge) and figure.value < _MILLION
                named.append((int(figure.value) if is_whole else 0, _LOOSE_END.sub("", words)))
    if len(named) == 1 and named[0][0] and "screened" not in said:  # several counts are arms, or stages of enrollment
        yield weight, *named[0]
