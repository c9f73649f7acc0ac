"""A topic, cut into the concepts that a report must be about, each with every wording that will do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise

from tieout.corpus.search.index import Index, Sieve
from tieout.corpus.search.terms import Stems, Thesaurus, in_capitals, is_acronym, thesaurus
from tieout.corpus.search.writer import SHORT_FIELDS
from tieout.domain.folder import Domain
from tieout.text.stems import STOP_WORDS, inflections, stop_stems, tokens
from tieout.text.words import word_spans, words_of

GENERIC = 0.1
"""The weight of a word that fits any audit."""
NEEDED = 0.5
"""A report must have every concept of at least this weight."""

_COMMON = 0.2
"""A word in more than this share of reports does not set any of them apart."""
_UNCOMMON = 0.01
"""A word in fewer than this share was asked for on purpose."""
_MANY = 20
"""In a small corpus, a share says little below this many reports."""
_BOUND = 0.7
"""Of the titles that have two words, the share that must have them side by side to make them one term."""
_SAMPLE = 1_000
_SPECIFIC = 0.06
"""A subject in fewer than this share of reports can stand for a question by itself."""
_IMPLIED = 0.75
"""One subject implies another when this share of the reports on it have both, as DSH does hospitals."""
_SETS_APART = 0.4
"""Among the reports on a subject that use a word, the share that must have it in the title for it to be a subtopic."""
_TITLED = 0.15
"""A word that reaches the title in this share of the reports that use it is a subject, not a turn of phrase."""
_RARE = 3
"""With fewer reports than this, nothing can be told from where a word stands in them."""


@dataclass(frozen=True)
class Concept:
    asked: str
    """In the question's words."""
    phrases: dict[Stems, str]
    """Every wording by its stems, the question's own first."""
    weight: float
    """From GENERIC to 1: how much it says about a report."""
    titled: float = 1.0
    """Of the reports that mention it, the share that have it in their title: how much a mention means."""
    reports: int = 0
    """How many mention it."""
    is_subject: bool = False
    """The vocabulary knows it as one."""
    is_ordinary: bool = False
    """Plain English, which names no thing."""
    corrected: str | None = None
    """The word that was searched for, where the question's seems misspelt."""
    namesakes: tuple[str, ...] = ()
    """Other names that have the stems of one of the phrases: "license" beside "licensing"."""

    @property
    def wordings(self) -> list[Stems]:
        return list(self.phrases)

    @cached_property
    def padded(self) -> list[tuple[str, str]]:
        """Each wording as it stands among stems that are joined by spaces, with its phrase. Longest first."""
        longest = sorted(self.phrases, key=lambda wording: -len(wording))
        return [(f" {' '.join(wording)} ", self.phrases[wording]) for wording in longest]

    @cached_property
    def forms(self) -> dict[str, frozenset[str]]:
        """For a one-word name of a subject, or a name with a word in capitals, the spellings that count as it."""
        forms = {}
        for wording, phrase in self.phrases.items():
            if len(wording) > 1:
                forms[phrase] = in_capitals(phrase)
            elif self.is_subject:
                others = (inflections(other) for other in self.namesakes if tuple(tokens(other)) == wording)
                forms[phrase] = inflections(phrase).union(*others)
        return {phrase: own for phrase, own in forms.items() if own}

    @property
    def needed(self) -> bool:
        return self.weight >= NEEDED


def concept(asked: str, phrases: Sequence[str], weight: float = 1.0) -> Concept:
    """An acronym that spells a common word (IT, AIDS) is left out: the index has no capitals."""
    found: dict[Stems, str] = {}
    for phrase in phrases:
        key = tuple(tokens(phrase))
        if not set(key) <= stop_stems() and not (is_acronym(phrase) and key != (phrase.lower(),) and phrase != asked):
            found.setdefault(key, phrase)
    return Concept(asked, found, weight, namesakes=tuple(p for p in phrases if p not in found.values()))


def _turned(phrases: Sequence[str]) -> list[str]:
    """ "Terminated providers" are also "providers terminated" for cause."""
    pairs = (words for phrase in phrases if len(words := phrase.split()) == 2)
    return [f"{noun} {participle}" for participle, noun in pairs if participle.endswith("ed")]


def concepts_of(topic: str, index: Index, domain: Domain) -> list[Concept]:
    """In the order asked. Those joined by "and" or "or" become one: a report on either is wanted."""
    known = thesaurus(domain)
    topic = _in_reports_order(topic, index, known)
    spans = word_spans(topic)
    typed = words_of(topic)
    words = [_respelt(word, index, known) for word in typed]
    found: list[tuple[int, int, Concept]] = []
    named = {start: (end, name) for start, end, name in known.find(words, asked=True)}
    for start, (end, _) in list(named.items()):  # "excluded or terminated providers"
        if start > 1 and end - start > 1 and words[start - 1].lower() in ("and", "or") and start - 2 not in named:
            for first, last, name in known.find([words[start - 2], words[end - 1]], asked=True):
                if last - first == 2:
                    named[start - 2], words[start - 2] = (start - 1, name), f"{words[start - 2]} {words[end - 1]}"
                    typed[start - 2] = words[start - 2]
    subjects = {
        p for start, (end, name) in named.items() if name not in known.terms.synonyms for p in range(start, end)
    }
    place = 0
    while place < len(words):
        end, name = named.get(place, (place + 1, ""))
        if place not in subjects and (longer := _collocation(words, place, subjects, index, known)) > end:
            end, name = longer, ""
        while not name and end < len(words) and end not in named and topic[spans[end - 1][1] : spans[end][0]] == "-":
            end += 1
        said = " ".join(words[place:end])
        if name or said.lower() not in STOP_WORDS:
            shorter = [" ".join(words[place:last]) for last in range(place + 2, end) if "-" not in topic]
            others = [*known.same(name), *known.narrower(name)] if name else shorter
            new = concept(topic[spans[place][0] : spans[end - 1][1]], [said, *others, *_turned(others)])
            if new.phrases:
                corrected = said if words[place:end] != typed[place:end] else None
                new = replace(new, is_subject=place in subjects, corrected=corrected)
                found.append((place, end, _weighed(new, index, known)))
        place = end

    for number in reversed(range(len(found) - 1)):  # "property tax" is not any tax
        (start, end, one), (follows, _, head) = found[number : number + 2]
        is_telling = not (one.is_ordinary or one.asked.endswith(("ed", "ly")) or _is_common(one.reports, index))
        if end == follows and head.needed and not head.is_subject and is_telling:
            found[number] = (start, end, replace(one, weight=max(one.weight, NEEDED)))

    merged: list[Concept] = []
    for number, (start, _, new) in enumerate(found):
        between = topic[spans[found[number - 1][1] - 1][1] : spans[start][0]] if number else ""
        if re.search(r"\b(?:and|or)\b|[,/&(]", between, re.IGNORECASE) and (rival := _rival(merged, new)) is not None:
            old = merged[rival]
            merged[rival] = Concept(
                f"{old.asked} or {new.asked}",
                old.phrases | new.phrases,
                max(old.weight, new.weight),
                max(old.titled, new.titled),
                old.reports + new.reports,
                old.is_subject or new.is_subject,
                old.is_ordinary and new.is_ordinary,
                old.corrected or new.corrected,
                old.namesakes + new.namesakes,
            )
        elif all(set(new.phrases) != set(old.phrases) for old in merged):
            merged.append(new)
    incidental = {tuple(tokens(name)) for name in known.terms.incidental}
    beside = [one for one in merged if not incidental & set(one.phrases)]
    if any(one.is_subject or (one.needed and one.titled >= _TITLED) for one in beside):
        # Above GENERIC, the titles on a subject can still show that it sets some of them apart.
        weight = GENERIC * (2 if any(one.is_subject for one in beside) else 1)
        merged = [replace(one, weight=weight) if incidental & set(one.phrases) else one for one in merged]
    if any(one.is_subject and one.needed for one in merged) or sum(one.needed for one in merged) > 2:
        merged = [replace(one, weight=NEEDED / 2) if _is_verb(one, index) else one for one in merged]
    # "Child welfare" adds nothing beside "foster care", which is a part of it.
    merged = [one for one in merged if not any(o.is_subject and set(o.phrases) < set(one.phrases) for o in merged)]
    if merged and not any(one.needed for one in merged):
        telling = [one for one in merged if one.weight > GENERIC and not _is_common(one.reports, index)]
        most = max(one.weight for one in telling or merged)
        merged = [replace(one, weight=1.0) if one.weight == most else one for one in merged]
    return _narrowed(merged, index)


def _in_reports_order(topic: str, index: Index, known: Thesaurus) -> str:
    """Makes "uncollected debts" of "debts that were never collected", and "drug pricing" of "pricing of drugs"."""

    def prefixed(match: re.Match[str]) -> str:
        return f"un{match[1]}" if any(index.frequency(stem, "title") for stem in tokens(f"un{match[1]}")) else match[0]

    topic = re.sub(r"\b(?:not|never)\s+(\w+ed)\b", prefixed, topic)
    words, spans = words_of(topic), word_spans(topic)
    held = {place for start, end, _ in known.find(words, asked=True) if end - start > 1 for place in range(start, end)}
    content = [place for place, word in enumerate(words) if word.lower() not in STOP_WORDS]
    for first, second in pairwise(content):
        link = {word.lower() for word in words[first + 1 : second]}
        if link & {"of", "that", "which"} and not held & {first, second}:
            turned = [words[second], words[first]]
            if any(end - start == 2 for start, end, _ in known.find(turned, asked=True)):
                return f"{topic[: spans[first][0]]}{' '.join(turned)}{topic[spans[second][1] :]}"
    return topic


def _is_verb(one: Concept, index: Index) -> bool:
    """Whether reports mostly have the word as "-ed" or "-ing". They say what was done in many ways, and not just so."""
    word = one.asked.lower()
    if one.is_subject or not one.needed or len(one.phrases) > 1 or not word.isalpha() or word.endswith(("ed", "ing")):
        return False
    texts = (f"{card.title} {card.gist}".lower() for card in index.cards([one.wordings], [], Sieve(), 12))
    forms = [form for text in texts for form in words_of(text) if form in inflections(word)]
    return sum(form.endswith(("ed", "ing")) for form in forms) > len(forms) / 2


def _narrowed(concepts: list[Concept], index: Index) -> list[Concept]:
    """Each other word is weighed again among the reports whose titles have the most specific subject."""
    needed = [one for one in concepts if one.needed]
    subjects = [one for one in needed if one.is_subject] or sorted(needed, key=lambda one: one.titled)[-1:]
    if not subjects or len(concepts) == 1:
        return concepts
    anchor = min(subjects, key=lambda one: one.reports)
    titled = index.ids([anchor.wordings], Sieve(), ["title"], _SAMPLE)
    if len(titled) < _RARE:
        return concepts
    among, is_specific = Sieve(within=titled), anchor.reports < max(_SPECIFIC * index.size, _MANY)

    def weight(one: Concept) -> float:
        if one is anchor or one.weight <= GENERIC:
            return one.weight
        using, titles = (index.count([one.wordings], among, fields) for fields in (SHORT_FIELDS, ["title"]))
        if using > len(titled) * (_IMPLIED if one.is_subject else 0.5):
            # Most reports on the subject have it anyway, so it describes the subject, and does not narrow it.
            return GENERIC if one.reports > anchor.reports or not one.is_subject else one.weight
        if not one.needed and titles >= _RARE and titles >= using * _SETS_APART:
            return NEEDED
        is_phrasing = not one.is_subject and one.reports >= _MANY / 2 and one.titled < _TITLED
        if one.needed and is_specific and is_phrasing and using < 2:
            return NEEDED / 2  # reports use the word freely, never as a subject, and not of this one
        return one.weight

    return [replace(one, weight=weight(one)) for one in concepts]


def _is_common(reports: int, index: Index) -> bool:
    return reports > max(_COMMON * index.size, _MANY)


def _rival(merged: list[Concept], new: Concept) -> int | None:
    """What `new` is an alternative to: in "dental claims and orthodontics", dental."""
    alike = [number for number, old in enumerate(merged) if (old.weight > GENERIC) == (new.weight > GENERIC)]
    return alike[-1] if alike else None


def _weighed(new: Concept, index: Index, known: Thesaurus) -> Concept:
    own = new.wordings[0]
    if not new.is_subject and set(own) <= known.generic and len(own) == 1:
        return replace(new, weight=GENERIC, is_ordinary=True)
    using = index.count([new.wordings], Sieve(), SHORT_FIELDS)  # a full text has every word somewhere
    titles = index.count([new.wordings], Sieve(), ["title"])
    new = replace(new, reports=using, titled=titles / using if using >= _RARE else 1.0)
    is_term = len(own) > 1 and titles > 1
    if not (new.is_subject or is_term) and known.is_ordinary(new.asked):
        return replace(new, weight=GENERIC * (2 + min(new.titled, 1.0) if titles else 1.5), is_ordinary=True)
    if new.is_subject or len(own) > 1:
        return new
    weight = max(2 * GENERIC, min(1.0, NEEDED * new.titled / _TITLED))
    if _is_common(index.frequency(own[0]), index):
        weight = NEEDED * 0.9 if new.asked.istitle() else min(weight, NEEDED / 2)
    elif new.asked.lower().endswith(("ed", "ly")):  # it says what was done, or how, unless titles show otherwise
        weight = weight if titles >= _RARE else 2 * GENERIC
    elif using < max(_UNCOMMON * index.size, _MANY):
        weight = max(weight, NEEDED)
    return replace(new, weight=weight)


def _collocation(words: list[str], start: int, taken: set[int], index: Index, known: Thesaurus) -> int:
    """The end of the run of words from `start` that reports write as one term: most that have them have it."""
    end = start + 1
    is_common = any(_is_common(index.frequency(stem), index) for stem in tokens(words[start]))
    if words[start].lower() in STOP_WORDS or (is_common and words[start].istitle()):
        return end
    while end < len(words) and end not in taken and words[end].lower() not in STOP_WORDS:
        head, last = tuple(tokens(" ".join(words[start:end]))), tuple(tokens(words[end]))
        if not (head and last) or set(last) <= known.generic:
            break
        if index.size > _MANY / _UNCOMMON and index.frequency(last[0]) < _UNCOMMON * index.size:
            break  # so rare a word stands for the term alone
        together = index.count([[head + last]], Sieve(), ["title"])
        if together < 2 or together < _BOUND * index.count([[head], [last]], Sieve(), ["title"]):
            break
        if index.count([[last]], Sieve(), ["title"]) > _COMMON * index.size / 2 and end - start > 1:
            break
        end += 1
    return end


def _respelt(word: str, index: Index, known: Thesaurus) -> str:
    """A word that no report has may be a British spelling of one that they do, or a slip for a known subject."""

    def is_used(spelling: str) -> bool:
        return any(index.frequency(stem, field) for stem in tokens(spelling) for field in ("title", "body", "text"))

    lower = word.lower()
    if not lower.isalpha() or word.isupper() or lower in STOP_WORDS or is_used(lower):
        return word
    for british, american in known.terms.spellings.items():
        if british in lower and len(lower) > 4 and is_used(lower.replace(british, american)):
            return lower.replace(british, american)
    if len(lower) >= 6 and not any(known.find([lower], asked=True)) and not set(tokens(lower)) & known.generic:
        for near in get_close_matches(lower, known.spellings(), 1, 1 - 1.1 / len(lower)):
            return near
    return word
