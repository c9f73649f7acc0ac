"""The analyst's part of the vocabulary: kinds of deficiency, and kinds of recommendation."""

from functools import cache

from tieout.contracts.base import Record
from tieout.contracts.vocabulary import Vocabulary
from tieout.corpus.search import stems
from tieout.evidence.cues import Cues
from tieout.evidence.elements import Elements, compile_cues


class Deficiency(Record):
    heading: str
    """Nouns in braces give way to a topic that ends in one of them. "[ for {topic}]" is kept where it fits."""
    requirement: str
    cues: list[str]
    unless: list[str] = []
    """Wording near a cue that makes it something else."""
    needs: list[str] = []
    """Wording of which the sentence or the report's title must have some."""
    broad: bool = False
    """True of so many audits that a more telling theme goes first."""
    cause: bool = False
    """It explains other findings, however the auditors word it."""


class Deficiencies(Record):
    """deficiencies.toml."""

    general: list[str] = []
    """Words of any audit, which alone make no theme."""
    supposed: list[str] = []
    """Wording after which a deficiency is only feared or guarded against."""
    actors: dict[str, list[str]] = {}
    same_verbs: list[list[str]] = []
    words: dict[str, list[str]] = {}
    kinds: dict[str, Deficiency] = {}


class Remedy(Record):
    heading: str
    cues: list[str]
    answers: list[str] = []
    """The kinds of deficiency that it mends."""


class Remedies(Record):
    """recommendations.toml."""

    words: dict[str, list[str]] = {}
    kinds: dict[str, Remedy] = {}


SUPPOSED = "?"
UNLESS = "!"
NEEDS = "+"


def deficiencies(vocabulary: Vocabulary) -> Deficiencies:
    return vocabulary.load("deficiencies", Deficiencies)


def remedies(vocabulary: Vocabulary) -> Remedies:
    return vocabulary.load("recommendations", Remedies)


@cache
def deficiency_cues(vocabulary: Vocabulary) -> Cues:
    known = deficiencies(vocabulary)
    patterns = {name: kind.cues for name, kind in known.kinds.items()}
    patterns |= {UNLESS + name: kind.unless for name, kind in known.kinds.items()}
    patterns |= {NEEDS + name: kind.needs for name, kind in known.kinds.items()}
    return compile_cues("deficiencies", patterns | {SUPPOSED: known.supposed}, known.words, vocabulary)


@cache
def remedy_cues(vocabulary: Vocabulary) -> Cues:
    known = remedies(vocabulary)
    patterns = {name: kind.cues for name, kind in known.kinds.items()}
    return compile_cues("recommendations", patterns, known.words, vocabulary)


@cache
def general_stems(vocabulary: Vocabulary) -> frozenset[str]:
    programmes = [programme.name for programme in vocabulary.names.programmes if " " not in programme.name]
    return frozenset(stems(" ".join([*deficiencies(vocabulary).general, *programmes])))


def lead_ins(vocabulary: Vocabulary) -> list[str]:
    return vocabulary.load("elements", Elements).lead_ins
