"""A text as words: what each means, which clause it is in, and whether it is denied."""

import re
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

from tieout.contracts.base import Record
from tieout.domain.folder import Domain
from tieout.text.phrases import any_of, flat
from tieout.text.sentences import split_sentences
from tieout.text.stems import stem

Tone = Literal["adverse", "clean"]
SOUND, UNSOUND = "(sound)", "(unsound)"
"""The one sense of all words for "in order", and of all words for "at fault"."""


class Wording(Record):
    """wording.toml."""

    minor: str = ""
    negators: str = ""
    half_negators: str = ""
    transparent: str = ""
    unrealised: str = ""
    synonyms: list[str] = []
    sound: str = ""
    unsound: str = ""
    common_names: str = ""
    acts: str = ""
    units: list[str] = []
    durations: str = ""
    doubts: list[str] = []
    cautions: list[str] = []
    limits: list[str] = []
    absolutes: list[str] = []
    universal: list[str] = []
    exceptions: list[str] = []
    recommending: list[str] = []
    repayment_due: list[str] = []
    position_on_the_whole: list[str] = []
    undetermined: list[str] = []
    remedies: list[str] = []
    remedies_made: list[str] = []
    supposing_before: list[str] = []
    federal_before: list[str] = []
    federal_after: list[str] = []
    state_share: list[str] = []
    afterwards: list[str] = []
    done_statuses: list[str] = []
    widespread: list[str] = []
    sweeping: list[str] = []
    wholly: list[str] = []
    habitual: list[str] = []
    many_states: list[str] = []
    because: list[str] = []
    explains: list[str] = []
    auditees: list[str] = []
    commonplace: list[str] = []
    therefore: list[str] = []
    causes: list[str] = []
    accusations: list[str] = []
    yearly: list[str] = []
    monthly: list[str] = []
    period_before: list[str] = []
    reporting: list[str] = []
    whole_before: list[str] = []
    label_before: list[str] = []
    attribution: list[str] = []
    steps: list[str] = []
    about_the_draft: list[str] = []
    telling: list[str] = []
    machinery: list[str] = []
    contrasts: list[list[str]] = []
    opposites: list[list[str]] = []


class Word(NamedTuple):
    text: str
    start: int
    end: int
    sense: str | None
    """Shared by a word's forms and synonyms. None: it carries no fact."""
    clause: int
    negator: bool
    denied: bool
    """It is the very thing that a negator denies: "monitor" in "did not adequately monitor"."""
    unrealised: bool
    """It follows "ensure", "should" or "if", so it says what ought to be."""
    tone: Tone | None


_WORD = re.compile(r"n't\b|[^\W\d_]+?(?=n't\b)|[^\W\d_]+")
_NO_NEGATION = re.compile(r"no\.? ?\d|not? (?:only|less|more|later|fewer)\b", re.I)
# A run of spaces is where a citation or a quotation was blanked.
CLAUSE_BREAK = re.compile(
    r"[;:]| {9},|\b(?:but|however|whereas|while|although|though|because|yet(?! to| been| \w+ed))\b|"
    r"\b(?:so that|due to|as a result)\b|, (?:and|which|so|resulting|these|this|it|they|we)\b|"
    r"\band (?=(?:the|it|they|we|did|had|has|was|were|that)\b|\d)",
    re.I,
)


class Lexicon:
    """The vocabulary's wording, compiled as it is first needed."""

    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self._cues: dict[str, re.Pattern[str]] = {}
        self.minor = set(wording.minor.split()) | _stems(wording.minor)
        self.negators = _stems(wording.negators) | ({"n't"} if wording.negators else set())
        self.unrealised = _stems(wording.unrealised)
        self.half_negators = set(wording.half_negators.split())
        self.transparent = set(wording.transparent.split())
        self._entries: dict[str, tuple[str | None, bool, bool]] = {}
        self.sound = set(wording.sound.split())
        self.unsound = _stems(wording.unsound)
        self.senses = _meanings(wording.synonyms)
        self.units = _meanings(wording.units)
        self.durations = _stems(wording.durations)
        self.common_names = _stems(wording.common_names)

    def entry(self, word: str) -> tuple[str | None, bool, bool]:
        """A word's sense, whether it denies, and whether it supposes."""
        if word not in self._entries:
            root = stem(word)
            negator = root in self.negators or word in self.negators
            if negator or word in self.minor or root in self.minor:
                sense = None
            elif root in self.unsound or (self.unsound and re.fullmatch(r"mis(?!s[ei])\w{3,}ed", word)):
                sense = UNSOUND
            else:
                sense = SOUND if word in self.sound else self.senses.get(root, root)
            self._entries[word] = sense, negator, root in self.unrealised
        return self._entries[word]

    def is_transparent(self, word: str) -> bool:
        """Whether a negation reaches across it."""
        return word in self.transparent or word.endswith("ly")

    def cue(self, name: str) -> re.Pattern[str]:
        """The phrases of one list as a pattern. A list named *_before matches at the end of a text."""
        if name not in self._cues:
            after = r"\s*$" if name.endswith("_before") else r"(?!\w)"
            self._cues[name] = any_of(getattr(self.wording, name), after=after)
        return self._cues[name]

    @cached_property
    def remedies(self) -> list[re.Pattern[str]]:
        return [any_of([line]) for line in self.wording.remedies]

    @cached_property
    def causes(self) -> list[re.Pattern[str]]:
        return [any_of([line]) for line in self.wording.causes]

    @cached_property
    def accusations(self) -> list[re.Pattern[str]]:
        return [any_of([line]) for line in self.wording.accusations]

    @cached_property
    def contrasts(self) -> list[list[re.Pattern[str]]]:
        return [[any_of([entry]) for entry in entries] for entries in self.wording.contrasts]

    @cached_property
    def opposites(self) -> list[list[re.Pattern[str]]]:
        return [[any_of([entry]) for entry in entries] for entries in self.wording.opposites]


@cache
def lexicon(domain: Domain) -> Lexicon:
    own, shipped = domain.load("wording", Wording), Domain().load("wording", Wording)
    # A format 1 file lacks these keys, and its claims must meet their checks all the same.
    newer = {"repayment_due", "position_on_the_whole", "undetermined"} - own.model_fields_set
    return Lexicon(own.model_copy(update=shipped.model_dump(include=newer)))


@lru_cache(maxsize=8192)
def words_in(text: str, lexicon: Lexicon) -> tuple[Word, ...]:
    text = flat(text)
    ends = _clause_ends(text)
    words: list[Word] = []
    clause = 0
    pending = negated = unrealised = False
    for found in _WORD.finditer(text):
        start, end = found.span()
        while clause < len(ends) and ends[clause] <= start:
            clause += 1
            pending = negated = unrealised = False
        lower = found[0].lower()
        sense, negator, supposes = lexicon.entry(lower)
        negator = (negator and not _NO_NEGATION.match(text, start)) or text.startswith("yet to ", start)
        supposes = supposes and not _names_a_rule(found)
        pending = pending and text[start - 2 : start] != ", "
        tone: Tone | None = None
        if sense == UNSOUND and not unrealised:
            # "no errors" is clean, but "did not report overpayments" is not.
            tone = "clean" if negated and _only_looked(words, pending=pending) else "adverse"
        elif sense == SOUND:
            tone = _tone_of_sound(found, words, negated=negated, unrealised=unrealised)
        words.append(Word(found[0], start, end, sense, clause, negator, pending and bool(sense), unrealised, tone))
        unrealised, negated = unrealised or supposes, negated or negator
        across = lexicon.is_transparent(lower) or text.startswith("in place", start)
        pending = negator or (pending and (across or sense == SOUND))
    return tuple(words)


def senses(words: tuple[Word, ...] | list[Word]) -> set[str]:
    return {word.sense for word in words if word.sense}


def tones(words: tuple[Word, ...] | list[Word]) -> set[Tone]:
    """A bare negation ("did not monitor") is adverse, unless what it denies is a fault ("no errors")."""
    found = {word.tone for word in words if word.tone}
    cleared = {word.clause for word in words if word.tone == "clean" and word.sense == UNSOUND}
    if any(word.negator and not word.unrealised and word.clause not in cleared for word in words):
        found.add("adverse")
    return found


def _names_a_rule(word: re.Match[str]) -> bool:
    """As "contrary to requirements" does, where "required that" supposes."""
    is_of_rules = word[0].lower().startswith(("requirement", "required"))
    return is_of_rules and not word.string.startswith((" that", " to"), word.end())


def _only_looked(words: list[Word], *, pending: bool) -> bool:
    """Whether a negation is of the fault itself: "no errors", "no evidence of", "we did not identify any"."""
    since = next(place for place in range(len(words) - 1, -1, -1) if words[place].negator)
    between = [word.text.lower() for word in words[since:]]
    if between[0] not in ("no", "not", "n't", "none", "without", "never"):
        return False
    ours = any(word.text.lower() == "we" for word in words[max(since - 2, 0) : since])
    pending = pending or between[1:] in (["represent"], ["constitute"], ["contain"], ["result", "in"])
    return pending or (len(between) <= 5 and (between[0] == "no" or "any" in between or (ours and len(between) <= 2)))


def _clause_ends(text: str) -> list[int]:
    sentence_ends = {end for _, end in split_sentences(text)} if ". " in text else set()
    return sorted(sentence_ends | {found.start() for found in CLAUSE_BREAK.finditer(text)})


def _tone_of_sound(word: re.Match[str], before: list[Word], *, negated: bool, unrealised: bool) -> Tone | None:
    """A word for "in order" has no tone where it only names a matter: "the correct rate", "compliance controls"."""
    if negated or word.string.endswith(("than ", "than was ", "than were "), 0, word.start()):
        return "adverse"
    last = before[-1].text.lower() if before else ""
    names_a_matter = last in ("the", "to", "a", "for", "of") or (word[0].lower() == "compliance" and last != "in")
    return None if unrealised or names_a_matter else "clean"


def _stems(words: str) -> set[str]:
    return {stem(word) for word in words.split()}


def _meanings(lines: list[str]) -> dict[str, str]:
    return {stem(word): stem(line.split()[0]) for line in lines for word in line.split()}
