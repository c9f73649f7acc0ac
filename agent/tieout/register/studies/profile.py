"""A study's design, and who took part."""

import re
from collections.abc import Iterator, Sequence

from tieout.contracts.register import Statement, Study
from tieout.domain.folder import Domain
from tieout.domain.studies import signs, study_cues, study_words
from tieout.text.cues import words_of
from tieout.text.figures import figures

_ENDS = re.compile(
    r"\s(?:were|was|are|is|will|who|whom|that|which|had|have|to|into|took|underwent|using|and (?:were|random\w+)"
    r"|(?!aged|based|advanced|infected|treated|related)(?<![\w-]\sof\s)(?<!with\s)[a-z]{4,}ed)\b|\s?[(\[;:]|[,.](?!\d)"
)
_LOOSE_END = re.compile(r"(?:\s(?:and|or|of|in|with|at|from|for|the|an?|on|by|\w+ly))+$")
_PART_OF_THE_STUDY = re.compile(
    r"(?:\beach\b|\bgrades?\b|\bper\b|\bgroups? of\b|\bonly\b|\babout\b|\bapproximately\b)", re.I
)
_ARM = re.compile(r"(?: \([^()]*\))? (?:in|to) (?:the )?(?:[\w-]+ ){0,3}(?:group|arm)\b")
_MILLION = 10**6
"""A count as large as this is of a whole population, and seldom of those studied."""
_LONGEST = 16
"""Words of a population."""


def read_study(title: str, statements: Sequence[Statement], texts: Sequence[str], domain: Domain) -> Study:
    own = [
        (place, one, text)
        for place, (one, text) in enumerate(zip(statements, texts, strict=True))
        if one.element in ("method", "result") or "own_study" in signs(text, domain)
    ]
    has_arms = any("arms" in signs(text, domain) for _, one, text in own if one.element == "result")
    told = [text for _, one, text in own if one.element != "result" or _allocates(text, domain)]
    design = _design(title, told, domain, has_arms=has_arms)
    found = [(-sure, place, size, who) for place, _, text in own for sure, size, who in _participants(text, domain)]
    if not found:
        return Study(design=design)
    _, place, size, population = min(found)
    counted = (size for _, _, text in own if "screened" not in signs(text, domain) for size, _ in _people(text, domain))
    if max(counted, default=0) > size:  # so this is an arm, or one site
        return Study(design=design)
    return Study(design=design, statement=place, size=size, population=population)


def _design(title: str, texts: Sequence[str], domain: Domain, *, has_arms: bool) -> str | None:
    """The title knows best. The text may describe a trial or a survey that the study only draws on."""
    known = study_words(domain)

    def named(*some: str) -> list[str]:
        found = {cue.name for text in some for cue in study_cues(text, domain, "designs")}
        return [name for name in known.designs if name in found]

    titled, told = named(title), named(*texts)
    borrows = any("borrows" in signs(text, domain) for text in texts)
    if not titled:
        is_own = has_arms and not borrows and any(_allocates(text, domain) for text in texts)
        unsure = {*known.experiments, *known.loosely_named} if told[1:] else set(known.experiments)
        told = [name for name in told if name not in unsure or (is_own and name in known.experiments)]
    elif titled[0] in known.experiments:
        told = [name for name in told if name in (*known.experiments, *known.without_results)]
    else:
        told = [name for name in told if name in known.without_results]
    first = next((name for name in known.designs if name in (*titled, *told)), None)
    return None if first in known.experiments and "borrows" in signs(title, domain) else first


def _allocates(text: str, domain: Domain) -> bool:
    return "allocates" in signs(text, domain)


def _participants(text: str, domain: Domain) -> Iterator[tuple[int, int, str]]:
    """The count of those who took part, after how surely it is the whole study, and the words for them."""
    said, named = signs(text, domain), list(_people(text, domain))
    weight = 2 * ("allocated" in said) + ("took_part" in said)
    if weight and len(named) == 1 and named[0][0] and "screened" not in said:  # several are arms, or stages
        yield weight, *named[0]


def _people(text: str, domain: Domain) -> Iterator[tuple[int, str]]:
    """Each count of people, or 0 where it cannot be a whole study's, and the words for them."""
    sentence = words_of(text)
    people = [sentence.ends[cue.end - 1] for cue in study_cues(text, domain) if cue.name == "people"]
    for figure in (one for one in figures(text) if one.kind == "count" and one.value >= 5) if people else ():
        noun = next((end for end in people if end > figure.end), None)
        between = text[figure.end : noun]
        if noun and re.fullmatch(r"(?: (?!of |in |and |to |for )[A-Za-z][\w-]*,?){1,4}", between):
            stop = _ENDS.search(text, noun)
            words = text[figure.start : stop.start() if stop else None]
            is_cut = bool(stop and stop[0] == "," and re.search(r"\b(?:an?|the) [\w-]+$", words))
            words = words if len(words.split()) <= _LONGEST and not is_cut else text[figure.start : noun]
            is_part = _PART_OF_THE_STUDY.search(text, max(0, figure.start - 24), noun + 9) or _ARM.match(text, noun)
            if not re.match(r" (?:year|month|week|day|hour)s?\b", between):
                is_whole = not (is_part or figure.hedge) and figure.value < _MILLION
                yield int(figure.value) if is_whole else 0, _LOOSE_END.sub("", words)
