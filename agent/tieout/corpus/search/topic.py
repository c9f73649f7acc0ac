"""A topic as weighted terms: what a report, a finding or a sentence must speak of to be on it.

No term is required. A fitted model says how far each one names the subject, from how the corpus uses it.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from tieout.corpus.search.acronyms import acronyms_in, long_form
from tieout.corpus.search.index import Index, SearchFilter
from tieout.corpus.search.paraphrases import described
from tieout.corpus.search.spelling import respelt
from tieout.corpus.search.terms import Stems, Thesaurus, in_capitals, is_acronym, thesaurus
from tieout.corpus.search.writer import SHORT_FIELDS
from tieout.domain.folder import Domain
from tieout.text.stems import STOP_WORDS, inflections, stop_stems, tokens
from tieout.text.words import word_spans, words_of

_MOST_TERMS = 24
_BEST = 12
"""Reports that match the words best, among which each term is looked for."""
_COMMON = 0.02
"""A generic word in more than this share of reports is not worth the time to look for them by."""
_HALF = 0.5
_IMAGINED = 100
_ASIDE = 0.35
"""The most that a plain word is needed beside a known subject."""
_EITHER = re.compile(r"\b(?:and|or)\b|[/&,]", re.IGNORECASE)


class Phrase(NamedTuple):
    """One way to say a term."""

    text: str
    stems: Stems
    forms: frozenset[str] = frozenset()
    """If any: one of its words must be one of these, since the stem says too little. Capital is not capitation."""


@dataclass(frozen=True)
class Term:
    asked: str
    """In the question's words."""
    phrases: tuple[Phrase, ...]
    """The question's own first, then the vocabulary's other names and narrower subjects."""
    name: str = ""
    """The vocabulary's, if it has one."""
    is_subject: bool = False
    """The vocabulary knows it as a subject, and not just as a word that has synonyms."""
    is_plain: bool = False
    """Plain English, which names no thing."""
    parts: tuple[int, ...] = ()
    """For two neighboring terms taken as a phrase: their places in `Topic.terms`."""
    link: str = ""
    """The words between it and the term before."""
    paraphrase: int = 0
    """1 for a subject that the question only describes, and -1 for a word of that description."""
    reports: int = 0
    """About how many mention it."""
    rarity: float = 1.0
    need: float = 1.0
    """How far it names the subject, from 0 to 1: a report on the topic must have it, or one that has it is on it."""

    @property
    def weight(self) -> float:
        return self.need**2 * self.rarity

    @property
    def is_alternative(self) -> bool:
        """To the term before it: "dental and orthodontic"."""
        return bool(_EITHER.search(self.link))

    @cached_property
    def wordings(self) -> list[Stems]:
        """What the index is asked for. It has only stems, in which the CARES Act is any Care Act, so such names go."""
        own, *others = self.phrases
        return [own.stems, *(one.stems for one in others if not (one.forms and len(one.stems) > 1))]

    @cached_property
    def sure_wordings(self) -> list[Stems]:
        """Those that can be counted by their stems alone: not capitation, whose stem is capital's."""
        own, *others = (one for one in self.phrases if one.stems in self.wordings)
        return [
            own.stems,
            *(one.stems for one in others if not one.forms or len(one.text.removesuffix("s")) - len(one.stems[0]) <= 2),
        ]


@dataclass(frozen=True)
class Topic:
    terms: tuple[Term, ...]
    """Words and known phrases in the order asked, and then the pairs of them."""
    corrections: dict[str, str] = field(default_factory=dict)
    """Words that no report has, and what each was read as."""

    def __bool__(self) -> bool:
        return bool(self.terms)

    @cached_property
    def words(self) -> list[Term]:
        """The terms, less the pairs."""
        return [term for term in self.terms if not term.parts]

    @cached_property
    def subject(self) -> list[Term]:
        """The terms that name the subject, weightiest first."""
        most = max((term.need for term in self.words), default=0.0)
        return sorted((term for term in self.words if term.need >= most * 0.7), key=lambda term: -term.weight)

    @cached_property
    def choices(self) -> list[list[int]]:
        """The places of `words`, with alternatives together."""
        groups: list[list[int]] = []
        for place, term in enumerate(self.words):
            if groups and term.is_alternative:
                groups[-1].append(place)
            else:
                groups.append([place])
        return groups

    def share(self, text: str) -> float:
        """How much of the topic's weight the text has, from 0 to 1."""
        stemmed, words = f" {' '.join(tokens(text))} ", set(words_of(text.lower()))

        def has(term: Term) -> bool:
            found = (one for one in term.phrases if f" {' '.join(one.stems)} " in stemmed)
            return any(not one.forms or one.forms & words for one in found)

        groups = [[self.words[place] for place in group] for group in self.choices]
        whole = sum(max(term.weight for term in group) for group in groups)
        held = sum(max(term.weight * has(term) for term in group) for group in groups)
        return held / whole if whole else 0.0

    def covers(self, text: str) -> bool:
        """Whether the text is on the topic. Every text is, where there is no topic."""
        return not self or self.share(text) > _HALF


@lru_cache(maxsize=16)
def topic_of(text: str, index: Index, domain: Domain) -> Topic:
    """The words may be a noun phrase or a whole careless question."""
    topic = unweighed(text, index, domain)
    if not topic:
        return topic
    import numpy as np

    from tieout.domain.trees import Trees

    rows = term_features(topic, index, domain)
    columns = {name: np.array([row[name] for row in rows], dtype=float) for name in rows[0]}
    return weighed(topic, domain.weights("scope_terms", Trees).probabilities(columns).tolist())


def weighed(topic: Topic, needs: Sequence[float]) -> Topic:
    """Beside a known subject, a plain word never counts for much, though a small corpus may make it look telling."""
    has_subject = any(term.is_subject and term.reports for term in topic.words)
    terms = (
        replace(term, need=min(need, _ASIDE) if has_subject and term.is_plain else need)
        for term, need in zip(topic.terms, needs, strict=True)
    )
    return replace(topic, terms=tuple(terms))


def unweighed(text: str, index: Index, domain: Domain) -> Topic:
    text, corrections = respelt(text, index, domain)
    words = list({term.phrases[0].stems: term for term in _words(text, thesaurus(domain))}.values())[:_MOST_TERMS]
    words = _with_acronyms(words, text, index, thesaurus(domain))
    pairs, terms = list(_pairs(words)), []
    for term in (*_with_described(words, text, thesaurus(domain)), *pairs):
        reports = max(_frequency(term, where, index) for where in ("title", "keywords", "body", "text"))
        reports = reports or index.count([term.wordings], SearchFilter())
        using = max(_frequency(term, where, index) for where in ("title", "body")) or reports
        terms.append(replace(term, reports=reports, rarity=rarity_of(term, using, index.size)))
    return Topic(tuple(terms), corrections)


def rarity_of(term: Term, using: int, size: int) -> float:
    """In a few reports any word is rare, so imagined ones are added, in which plain words are common."""
    size, using = size + _IMAGINED, using + (_IMAGINED // 4 if term.is_plain else 1)
    return max(math.log(size / using) / math.log(size), 0.01)


def _words(text: str, known: Thesaurus) -> Iterator[Term]:
    spans, words = word_spans(text), words_of(text)
    named = {start: (end, name) for start, end, name in known.find(words, asked=True)}
    place = after = 0
    while place < len(words):
        end, name = named.get(place, (place + 1, ""))
        asked = text[spans[place][0] : spans[end - 1][1]]
        others = [*known.same(name), *known.narrower(name)] if name else []
        is_subject = name in known.terms.subjects
        if phrases := _phrases(asked, others, is_strict=is_subject):
            yield Term(
                asked,
                phrases,
                name,
                is_subject,
                not is_subject and known.is_ordinary(asked),
                link=text[after : spans[place][0]],
            )
            after = spans[end - 1][1]
        place = end


def _with_acronyms(words: list[Term], text: str, index: Index, known: Thesaurus) -> list[Term]:
    """An acronym stands for each of the words that it shortens, and they for it."""
    short = list(acronyms_in(text, index, known))

    def widened(term: Term) -> Term:
        others = [acronym for acronym, stems in short if set(term.phrases[0].stems) <= set(stems)]
        others += filter(None, [None if term.name else long_form(term.asked, index, known)])
        new = (one for one in _phrases(term.asked, others, is_strict=False)[1:] if one not in term.phrases)
        return replace(term, phrases=(*term.phrases, *new))

    return list(map(widened, words))


def _with_described(words: list[Term], text: str, known: Thesaurus) -> list[Term]:
    if not (words and (found := described(text, known))):
        return words
    name, used = found
    phrases = _phrases(name, [*known.same(name), *known.narrower(name)], is_strict=True)
    marked = [replace(term, paraphrase=-bool(used & set(term.phrases[0].stems))) for term in words]
    return [*marked, Term(name, phrases, name, is_subject=True, paraphrase=1)] if phrases else words


def _phrases(asked: str, others: Sequence[str], *, is_strict: bool) -> tuple[Phrase, ...]:
    """An acronym that spells a common word (IT, AIDS) is left out. Excluded providers are also providers excluded."""
    found: dict[Stems, Phrase] = {}
    pairs = (words for text in others if len(words := text.split()) == 2 and words[0].endswith("ed"))
    for text in (asked, *others, *(f"{noun} {participle}" for participle, noun in pairs)):
        stems = tuple(tokens(text))
        is_word = is_acronym(text) and stems != (text.lower(),) and text != asked
        if is_word or set(stems) <= stop_stems() or text.lower() in STOP_WORDS:
            continue
        forms = in_capitals(text) if len(stems) > 1 else inflections(text) if is_strict else frozenset()
        first = found.setdefault(stems, Phrase(text, stems, forms))
        found[stems] = first._replace(forms=first.forms | forms)
    return tuple(found.values())


def _pairs(words: Sequence[Term]) -> Iterator[Term]:
    """Each two neighbors, as asked and turned about: "monitoring of subrecipients", "subrecipient monitoring"."""
    for place, (first, second) in enumerate(pairwise(words)):
        one, other = first.phrases[0].text, second.phrases[0].text
        asked = f"{one}{second.link}{other}"
        texts = {tuple(tokens(text)): text for text in (f"{other} {one}", f"{one} {other}", asked)}
        if not second.is_alternative:
            phrases = tuple(Phrase(text, stems) for stems, text in reversed(texts.items()))
            phrases += tuple(
                acronym for acronym in first.phrases[1:] if acronym in second.phrases[1:] and is_acronym(acronym.text)
            )
            yield Term(asked, phrases, parts=(place, place + 1), link=second.link)


def _frequency(term: Term, where: str, index: Index) -> int:
    """A word's is stored. A phrase's has to be counted, which is slow for a common one in a large corpus."""
    stored = max((index.frequency(one[0], where) for one in term.sure_wordings if len(one) == 1), default=0)
    phrases = [one for one in term.sure_wordings if len(one) > 1]
    return max(stored, index.phrase_frequency(tuple(phrases), where) if phrases else 0)


def term_features(topic: Topic, index: Index, domain: Domain) -> list[dict[str, float]]:
    """For each term: how the corpus uses it, what the domain knows of it, and how it stands among the others."""
    known = thesaurus(domain)
    rows = [_usage(term, index) | _knowledge(term, known) | _form(term, topic) for term in topic.terms]
    telling = [
        (term.wordings, 0.2 + row["titled"] + row["concrete"])
        for term, row in zip(topic.terms, rows, strict=True)
        if not (row["generic"] and row["share"] > _COMMON)
    ]
    best = index.best(telling, SearchFilter(), _BEST)
    for term, row in zip(topic.terms, rows, strict=True):
        for name, fields in (("in_best_titles", ["title"]), ("in_best", SHORT_FIELDS)):
            row[name] = index.count([term.wordings], SearchFilter(within=best), fields) / max(
                min(len(best), term.reports), 1
            )
    words = rows[: len(topic.words)]
    for term, row in zip(topic.terms, rows, strict=True):
        own = [rows[place] for place in term.parts] or [row]
        others = [other for other in words if all(other is not one for one in own)]
        row["others_concrete_count"] = sum(not other["plain"] for other in others)
        row["together"] = term.reports / max(1, min(topic.terms[n].reports for n in term.parts)) if term.parts else -1
        row["with_other"] = _with_other(term, topic, rows, index)
        for name in ("titled", "subject", "in_best_titles", "concrete"):
            row[f"others_{name}"] = max((other[name] for other in others), default=-1.0)
            row[f"least_{name}"] = min(one[name] for one in own)
    return rows


def _with_other(term: Term, topic: Topic, rows: Sequence[dict[str, float]], index: Index) -> float:
    """Of the reports that have the rarer of it and the likeliest other subject, the share that have both."""
    others = [
        (row["concrete"] + row["titled"], place)
        for place, row in enumerate(rows[: len(topic.words)])
        if not row["plain"] and topic.terms[place].reports and topic.terms[place] is not term
    ]
    if term.parts or not (others and term.reports):
        return -1.0
    other = topic.terms[max(others)[1]]
    return min(1.0, index.count([term.wordings, other.wordings], SearchFilter()) / min(term.reports, other.reports))


def _usage(term: Term, index: Index) -> dict[str, float]:
    titles, bodies, texts = (_frequency(term, where, index) for where in ("title", "body", "text"))
    return {
        "unknown": not term.reports,
        "share": max(titles, bodies) / max(index.size, 1),
        "text_share": texts / index.texts if index.texts else -1.0,
        "titles": min(titles, 5),
        "titled": titles / (max(titles, bodies) + 1),
    }


def _knowledge(term: Term, known: Thesaurus) -> dict[str, float]:
    words = [word for word in words_of(term.asked) if word.lower() not in STOP_WORDS]
    chances = [known.concreteness(word) for word in words]
    return {
        "subject": term.is_subject,
        "named": bool(term.name),
        "paraphrase": term.paraphrase,
        "plain": not term.is_subject and known.is_ordinary(term.asked),
        "generic": not term.is_subject and all(map(known.is_generic, words)),
        "concrete": 1.0
        if term.is_subject
        else max((0.5 if chance is None else chance for chance in chances), default=0.0),
        "english": None not in chances,
    }


def _form(term: Term, topic: Topic) -> dict[str, float]:
    word = term.asked
    return {
        "pair": bool(term.parts),
        "length": len(term.phrases[0].stems),
        "short": len(word) < 4,
        "capitals": any(part.isupper() for part in words_of(word)),
        "proper": word.istitle(),
        "inflected": word.endswith(("ed", "ly")) - word.endswith("ing"),
        "link": len(words_of(term.link)),
        "alternative": term.is_alternative,
        "place": (term.parts[0] if term.parts else topic.terms.index(term)) / len(topic.words),
        "last": term is topic.words[-1],
        "compound": sum(one.link == " " for one in topic.words) / max(len(topic.words) - 1, 1),
        "terms": len(topic.words),
    }
