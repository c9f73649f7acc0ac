"""Finding the candidates for a topic, scoring them, and choosing where the scope ends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from zlib import crc32

from tieout.contracts.question import Frame
from tieout.contracts.scope import Search
from tieout.corpus.search.concepts import Concept
from tieout.corpus.search.index import Card, Index, Sieve
from tieout.domain.folder import Domain
from tieout.domain.names import mentions
from tieout.roles.sql_agent.scope.candidates import STATED, Candidate, read_cards
from tieout.roles.sql_agent.scope.feedback import Profile
from tieout.roles.sql_agent.scope.filters import Gate
from tieout.roles.sql_agent.scope.wording import listed
from tieout.text.stems import tokens
from tieout.text.words import words_of

MOST = 2_000
"""Candidates that are read for one topic."""
_BEYOND = 150
"""Candidates that are read beyond those which state the topic in their title or objective."""
_YARDSTICK = 80
_SEEDS = 60
_SEED = 0.85
"""A report within this share of the best match shows what the topic looks like."""
_FLOOR = 0.2
"""Below this, a report only mentions the words, however little else there is."""
_LIKENESS = 0.4
"""The share of a score that comes from feedback."""
_CUT = (0.68, 0.80)
"""The scope ends at the widest gap between scores within this range."""
_NEARLY_ALL = 0.75
_SELDOM_TITLED = 0.04
"""What reports mention and hardly ever put in a title is a kind of finding, and a finding on it is enough."""


@dataclass
class Ranking:
    candidates: list[Candidate]
    """Best first, those that fail a filter among them."""
    searches: list[Search]
    limits: list[str]


def rank(concepts: Sequence[Concept], gate: Gate, index: Index, domain: Domain) -> Ranking:
    """The topic is judged against the whole corpus and then filtered.

    So the best report of one state or year is not taken for a good one when the corpus has far better elsewhere.
    """
    every = [one.wordings for one in concepts if one.needed]
    some = [one.wordings for one in concepts if not one.needed]
    sieve = replace(Sieve.of(gate.frame), or_no_programme=bool(gate.frame.programmes))
    stated = index.count(every, sieve, ["title", "aim", "keywords"])
    found = index.cards(every, some, sieve, min(MOST, stated + _BEYOND))
    searches = [
        Search(text=_spelt_out(one), hits=index.count([one.wordings], Sieve())) for one in concepts if one.needed
    ]
    if len(every) > 1 or sieve != Sieve():
        searches.append(
            Search(text="all of that together, within the filters", hits=index.count(every, Sieve.of(gate.frame)))
        )
    for wider in dict.fromkeys([Sieve(programmes=sieve.programmes), Sieve()]):
        found += index.cards(every, some, wider, _YARDSTICK) if wider != Sieve.of(gate.frame) else []
    # This finds a phrase whose words stand apart, and the reports that have only a part of the topic.
    words = [[(stem,)] for one in concepts if one.needed for stem in one.wordings[0] if len(stem) > 2]
    found += index.cards([], [*every, *words], sieve, _YARDSTICK)
    candidates = read_cards(_once(found), concepts, index)

    whole = [one for one in candidates if all(sign.strength for sign in one.needed(concepts))]
    cored = [one for one in candidates if one.lacks_only_setting(concepts)]
    if not whole:
        whole = [one for one in (candidates if len(every) > 3 else cored) if one.match]
    wanted = set(gate.frame.programmes)
    best = _yardstick(whole)
    theirs = [one for one in whole if wanted & set(one.card.programmes)]
    # Another programme has whole audits on the subject, and this one only findings: those are then the best there is.
    only_findings = [one for one in theirs if one.has_finding_on(concepts)]
    if any(one.match > best * STATED for one in theirs):
        only_findings = []
    best = _yardstick(only_findings) or best
    strong = sorted((one for one in whole if one.match >= max(_FLOOR, best * _SEED)), key=_by_match)
    own = [one for one in strong if not (gate.other_programme(one.card) or gate.subject_left_out(one.card.report_id))]
    named = [one for one in own if not wanted or wanted & set(one.card.programmes)]
    seeds = named
    if len(seeds) < 3:  # the programme's own reports may word the subject less plainly than the best do
        theirs = [one for one in theirs if one.match >= best * STATED]
        seeds = sorted(theirs, key=_by_match) if len(theirs) > 2 else strong
    profile = Profile(seeds[:_SEEDS], index)
    if terms := profile.terms():
        seen = {one.card.report_id for one in candidates}
        alike = index.cards([], [[(term,)] for term in terms], sieve, _YARDSTICK)
        candidates += read_cards([card for card in alike if card.report_id not in seen], concepts, index)
        searches.append(Search(text=f"words that the best reports share: {', '.join(terms)}", hits=len(alike)))

    for one in candidates:
        match = min(1.0, one.match / best) if best else 0.0
        likeness = profile.likeness(one)
        one.likeness = likeness or 0.0
        one.score = match if likeness is None else (1 - _LIKENESS) * match + _LIKENESS * min(likeness, 1.2)
        one.barred = gate.bars(one.card)
        if not one.barred and _is_anothers(one, concepts, gate.frame, domain):
            one.barred = f"its title gives the subject to another programme than {listed(gate.frame.programmes, 'or')}"
        if wanted and not one.card.programmes and not one.barred and len(named) < _NEARLY_ALL * len(strong):
            is_theirs = one.match >= _FLOOR and profile.in_series_with(one, named[:_SEEDS])
            one.barred = None if is_theirs else f"it does not name {listed(gate.frame.programmes, 'or')}"
    is_kind_of_finding = any(one.needed and one.titled < _SELDOM_TITLED for one in concepts)
    cut = _cut([one.score for one in candidates])
    for one in candidates:
        is_titled = one.match > max(STATED, best * 0.92)
        one.fits = bool(strong) and one.match >= _FLOOR and (is_titled or one.score >= cut)
        has_aspect = len(every) > 1 and any(sign.place == "title" for sign in one.needed(concepts))
        if not one.fits and one.match and (is_kind_of_finding or has_aspect or one.card.text_length):
            one.fits = one.has_finding_on(concepts)
    titled = [one for one in strong if one.fits][:_SEEDS]
    doubtful = sorted((one for one in whole if not one.fits and one.match >= _FLOOR), key=lambda one: -one.score)
    for one in [*doubtful[:_BEYOND], *(one for one in cored if not one.fits)]:
        one.fits = one.in_series = profile.in_series_with(one, titled)
    _bar_unnamed([one for one in candidates if one.fits], gate, profile)
    candidates.sort(key=lambda one: (-round(one.score, 6), one.card.report_id))
    return Ranking(candidates, searches, _limits(candidates, concepts, stated))


def _bar_unnamed(fitting: list[Candidate], gate: Gate, profile: Profile) -> None:
    """A report that names no programme is left out with the series that it belongs to."""
    left_out = [one for one in fitting if gate.programme_left_out(one.card)]
    kept = [one for one in fitting if one.card.programmes and not one.barred]
    for one in fitting if left_out else ():
        if not (one.barred or one.card.programmes or profile.in_series_with(one, kept[:_SEEDS])):
            twin = next((other for other in left_out[:_BEYOND] if profile.in_series_with(one, [other])), None)
            if twin:
                programme = gate.programme_left_out(twin.card)
                one.barred = f"it is one of a series of reports on {programme}, which the question leaves out"


def _is_anothers(one: Candidate, concepts: Sequence[Concept], frame: Frame, domain: Domain) -> bool:
    """Whether the title gives the subject to another programme, as "Medicaid Members in Medicare Hospices" does."""
    if not frame.programmes or len(one.card.programmes) < 2:
        return False
    words = words_of(one.card.title)
    owners = {
        found.name
        for found in mentions(words, domain)
        for concept in concepts
        if found.kind == "programme" and concept.needed
        if f" {' '.join(tokens(' '.join(words[found.end :])))} ".startswith(tuple(p for p, _ in concept.padded))
        and not (found.start > 1 and words[found.start - 1].lower() in ("and", "or"))
    }
    return bool(owners) and not owners & set(frame.programmes)


def _yardstick(candidates: list[Candidate]) -> float:
    """What a good match is in this corpus: the fifth best, since one title may echo the question by chance."""
    matches = sorted((one.match for one in candidates), reverse=True)
    return max(matches[:5][-1], matches[0] * _SEED) if matches else 0.0


def _cut(scores: list[float]) -> float:
    low, high = _CUT
    edges = sorted({low, high, *(score for score in scores if low < score < high)})
    return sum(max(pairwise(edges), key=lambda gap: gap[1] - gap[0])) / 2


def _limits(candidates: list[Candidate], concepts: Sequence[Concept], stated: int) -> list[str]:
    limits = [f"No report has “{c.asked}”, so it was read as “{c.corrected}”." for c in concepts if c.corrected]
    if stated > MOST:
        limits.append(f"{stated:,} reports name the subject, and only the {MOST:,} that rank highest were considered.")
    chosen = [one for one in candidates if one.fits and not one.barred]
    if chosen and not any(sign.place in ("title", "aim") for one in chosen for sign in one.needed(concepts)):
        limits.append(
            "No report has the subject in its title or objective: those studied take it up among other things."
        )
    return limits


def _spelt_out(concept: Concept) -> str:
    phrases = [f"“{phrase}”" for phrase in concept.phrases.values()]
    return listed(phrases[:8] + ([f"{len(phrases) - 8} more"] if phrases[9:] else phrases[8:]), "or")


def _once(cards: list[Card]) -> list[Card]:
    return list({card.report_id: card for card in cards}.values())


def _by_match(one: Candidate) -> tuple[float, int]:
    """Ties are shuffled by a fixed rule, so that a sample of them is not just the oldest reports."""
    return -round(one.match, 1), crc32(one.card.external_id.encode("utf-8", "replace"))
