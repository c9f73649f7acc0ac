"""analysis.toml: the wording by which the analyst tells a good quotation, a reissue and a roll-up."""

import re
from functools import cache, lru_cache

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.domain.folder import Domain
from tieout.text.cues import Cues, words_of
from tieout.text.stems import stem, stems

_OPENING = 14


class AnalysisFile(Record):
    connectives: list[str] = []
    explains: re.Pattern[str] = re.compile("(?!)")
    general: list[str] = []
    words: dict[str, list[str]] = {}
    cues: dict[str, list[str]] = {}


class Remedy(Record):
    heading: str
    cues: list[str]
    answers: list[str] = []
    """The kinds of deficiency that it mends."""


class Remedies(Record):
    """recommendations.toml."""

    words: dict[str, list[str]] = {}
    kinds: dict[str, Remedy] = {}


@cache
def opening(domain: Domain) -> re.Pattern[str]:
    """The words that join a sentence to the one before."""
    known = domain.load("analysis", AnalysisFile)
    choices = "|".join(map(re.escape, known.connectives)) or "(?!)"
    return re.compile(rf"^(?:(?:{choices}),\s+)*(?:(?:{known.explains.pattern})\s+(?=\w))?", re.IGNORECASE)


def remedies(domain: Domain) -> dict[str, Remedy]:
    return domain.load("recommendations", Remedies).kinds


@lru_cache(maxsize=20_000)
def signs(text: str, domain: Domain) -> set[str]:
    """The names of the cues of analysis.toml that the text has."""
    return {cue.name for cue in _cues(domain, "analysis").find(words_of(text))}


@lru_cache(maxsize=20_000)
def leans(text: str, domain: Domain) -> bool:
    """It makes sense only after the sentence before: it opens so, or points at something that it has not named."""
    read = words_of(text)
    cues, words = _cues(domain, "analysis").find(read), list(map(stem, read.words))
    harmless = [cue for cue in cues if cue.name == "points_nowhere"]
    pointers = (
        cue
        for cue in cues
        if cue.name == "points"
        and cue.start <= 2 * _OPENING
        and set(words[cue.end : cue.end + 1]).isdisjoint(words[: cue.start])
    )
    return "leans" in signs(text, domain) or any(not any(map(cue.overlaps, harmless)) for cue in pointers)


def from_sign(name: str, text: str, domain: Domain) -> str:
    """The text from the first cue of this name on. Empty if it has none."""
    words = words_of(text)
    starts = [words.starts[cue.start] for cue in _cues(domain, "analysis").find(words) if cue.name == name]
    return text[min(starts) :] if starts else ""


def remedies_in(text: str, domain: Domain) -> set[str]:
    """By its opening, which has the main verb."""
    return {cue.name for cue in _cues(domain, "recommendations").find(words_of(text)) if cue.start <= _OPENING}


@lru_cache(maxsize=20_000)
def telling(text: str, domain: Domain) -> set[str]:
    """Its stems, less those that any report has."""
    return {stem for stem in stems(text) if stem.isalpha()} - _general(domain)


@cache
def _general(domain: Domain) -> frozenset[str]:
    programs = [program.name for program in domain.names.programmes if " " not in program.name]
    return frozenset(stems(" ".join([*domain.load("analysis", AnalysisFile).general, *programs])))


@cache
def _cues(domain: Domain, name: str) -> Cues:
    try:
        if name == "analysis":
            known = domain.load(name, AnalysisFile)
            return Cues(known.cues, known.words)
        return Cues({key: kind.cues for key, kind in remedies(domain).items()}, domain.load(name, Remedies).words)
    except ValueError as error:
        raise UsageError(f"{domain.path(name)}: {error}") from None
