"""Words as the index holds them, and the vocabulary's other names for a subject."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from tieout.contracts.base import Record
from tieout.domain.folder import Domain
from tieout.text.stems import STOP_WORDS, inflections, stem, stems, tokens
from tieout.text.words import words_of

Stems = tuple[str, ...]

_PREFIXES = ("mis", "over", "under", "un")
_ORDINARY = 0.3


class Terms(Record):
    """terms.toml."""

    generic: list[str] = []
    incidental: list[str] = []
    spellings: dict[str, str] = {}
    abbreviations: dict[str, str] = {}
    subjects: dict[str, list[str]] = {}
    synonyms: dict[str, list[str]] = {}
    narrower: dict[str, list[str]] = {}
    lay: dict[str, list[str]] = {}


class Paraphrases(Record):
    """paraphrases.toml."""

    everyday: list[str] = []
    """Words to take as plain English, whatever the fitted lexicon says."""
    described: dict[str, list[str]] = {}


class Lexicon(Record):
    """weights/scope_words.json, which benchmarks/fit_words.py writes."""

    tenths: list[list[str]]
    """Lines of stems, by the tenth in which falls the probability that the word names a thing."""


@lru_cache(maxsize=10_000)
def _key(phrase: str) -> Stems:
    return tuple(tokens(phrase))


def is_acronym(phrase: str) -> bool:
    return phrase.isupper() and phrase.isalpha()


def in_capitals(phrase: str) -> frozenset[str]:
    """Its words that a stem would make ordinary: the CARES Act is not the Affordable Care Act."""
    if phrase.islower():
        return frozenset()
    return frozenset(word.lower() for word in words_of(phrase) if is_acronym(word) and stem(word) != word.lower())


class Thesaurus:
    """terms.toml, and the aliases of programmes, by their stems."""

    def __init__(self, domain: Domain) -> None:
        self.terms = terms = domain.load("terms", Terms)
        self.generic = frozenset(tokens(" ".join(terms.generic)))
        self._domain = domain
        programmes = {programme.name: programme.aliases for programme in domain.names.programmes}
        self._groups = {**programmes, **terms.synonyms, **terms.subjects}
        named = {_key(p) for name, aliases in self._groups.items() for p in (name, *aliases)}
        others = [name for broader, names in terms.narrower.items() for name in (broader, *names)]
        self._groups |= {name: [] for name in others if _key(name) not in named}
        self._names: dict[Stems, str] = {}
        self._acronyms: dict[str, str] = {}
        # A subject's own name comes before another's alias, and subjects before ordinary words.
        order = [*terms.subjects, *programmes, *self._groups]
        aliases = [(name, alias) for name in order for alias in self._groups[name]]
        lay = [(name, phrase) for name, phrases in terms.lay.items() for phrase in phrases]
        self._forms: dict[Stems, set[str]] = {}
        self._capitals: dict[Stems, frozenset[str]] = {}
        self._lay = {_key(phrase) for _, phrase in lay} - {_key(phrase) for _, phrase in aliases}
        for name, phrase in [(name, name) for name in order] + aliases + lay:
            if is_acronym(phrase):
                for form in (phrase, f"{phrase}s", f"{phrase}S"):
                    self._acronyms.setdefault(form, name)
            else:
                key = _key(phrase)
                if self._names.setdefault(key, name) == name and len(key) == 1:
                    self._forms.setdefault(key, set()).update(inflections(phrase))
                elif self._names[key] == name:
                    self._capitals[key] = self._capitals.get(key, in_capitals(phrase)) & in_capitals(phrase)
        self._pairs = {key[:2] for key in self._names}
        self._longest: dict[str, int] = {}
        for key in filter(None, self._names):
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))

    @cached_property
    def paraphrases(self) -> Paraphrases:
        return self._domain.load("paraphrases", Paraphrases)

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word of every subject, programme and state, in lower case."""
        names = [phrase for name in self._groups for phrase in self.same(name)]
        return frozenset(words_of(" ".join([*names, *(state.name for state in self._domain.names.states)]).lower()))

    @cached_property
    def _lexicon(self) -> dict[str, float]:
        tenths = self._domain.weights("scope_words", Lexicon).tenths
        return {one: (tenth + 0.5) / 10 for tenth, lines in enumerate(tenths) for one in " ".join(lines).split()}

    @cached_property
    def _plain(self) -> dict[str, list[str]]:
        plain: dict[str, list[str]] = {}
        for word in (*self.terms.generic, *self.paraphrases.everyday):
            plain.setdefault(stem(word), []).append(word)
        return plain

    def is_generic(self, word: str) -> bool:
        """By its inflections, since a stem would make severance of severe."""
        return len(word) < 2 + word.islower() or any(
            word.lower() in inflections(one) for one in self._plain.get(stem(word), ())
        )

    def concreteness(self, word: str) -> float | None:
        """How likely it is to name a thing, and not to be plain English. None if it is no known word."""
        forms = (word, *(word.lower().removeprefix(p) for p in _PREFIXES if len(word) - len(p) > 2))
        return 0.0 if any(map(self.is_generic, forms)) else self._lexicon.get(stem(word))

    def is_known(self, word: str) -> bool:
        return word.lower() in self.words or self.concreteness(word) is not None

    def is_ordinary(self, phrase: str) -> bool:
        """Whether it is plain English that names no thing, or made of such: "mischarge", "state-run"."""
        chances = (self.concreteness(word) for word in words_of(phrase.lower()) if word not in STOP_WORDS)
        return all(chance is not None and chance < _ORDINARY for chance in chances)

    def find(self, words: Sequence[str], *, asked: bool = False) -> Iterator[tuple[int, int, str]]:
        """The longest known phrase at each place, with its name. `asked` allows lay words, and acronyms in any case."""
        stemmed = list(map(stem, words))
        done = 0
        for start, word in enumerate(words):
            longest = self._longest.get(stemmed[start])
            if start < done or not (longest or asked or word in self._acronyms):
                continue
            if longest and tuple(stemmed[start : start + 2]) not in self._pairs:
                longest = 1  # most first words are followed by nothing that makes a phrase of them
            for end in range(min(len(words), start + longest), start, -1) if longest else ():
                key = tuple(stemmed[start:end])
                name = self._names.get(key)
                capitals = name and self._capitals.get(key)
                if capitals and not capitals <= set(map(str.lower, words[start:end])):
                    continue
                if name and (asked or key not in self._lay) and (end - start > 1 or word.lower() in self._forms[key]):
                    done = end
                    yield start, end, name
                    break
            else:
                if asked and len(word) > 2 and word not in STOP_WORDS:
                    word = word.upper()
                if word in self._acronyms:
                    yield start, start + 1, self._acronyms[word]

    def subjects_in(self, words: Sequence[str]) -> list[str]:
        return [name for _, _, name in self.find(words) if name in self.terms.subjects]

    def tells(self, phrase: str) -> bool:
        """Whether the phrase has a word that is more than generic."""
        return any(stem not in self.generic for stem in stems(phrase)) or bool(self.subjects_in(words_of(phrase)))

    def same(self, name: str) -> list[str]:
        return [name, *self._groups.get(name, [])]

    def narrower(self, name: str) -> list[str]:
        """Every name of every subject below this one."""
        below = list(self.terms.narrower.get(name, []))
        for subject in below:  # grows as it is read
            below += [lower for lower in self.terms.narrower.get(subject, []) if lower not in below]
        return [phrase for subject in below if subject != name for phrase in self.same(subject)]


@cache
def thesaurus(domain: Domain) -> Thesaurus:
    return Thesaurus(domain)


def variants(phrase: str, domain: Domain) -> list[str]:
    """The phrase, then the phrase with each term that the vocabulary knows put in other words."""
    known, words = thesaurus(domain), words_of(phrase)
    found = {tuple(tokens(phrase)): phrase}
    for start, end, name in known.find(words, asked=True):
        for other in known.same(name):
            variant = " ".join([*words[:start], other, *words[end:]])
            found.setdefault(tuple(tokens(variant)), variant)
    return list(found.values())
