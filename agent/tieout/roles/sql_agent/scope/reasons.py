"""Why a ranked report is in or out, in words for the reader."""

from collections.abc import Collection

from tieout.contracts.question import Frame
from tieout.corpus.search.terms import thesaurus
from tieout.corpus.search.topic import Term, Topic
from tieout.domain.folder import Domain
from tieout.roles.sql_agent.scope.candidates import Candidates
from tieout.roles.sql_agent.scope.card_words import PLACES
from tieout.roles.sql_agent.scope.wording import listed, sentence

_MANY = 10
_HAS = {
    "title": "its title has",
    "aim": "its objective or opening has",
    "keywords": "its keywords have",
    "body": "its summary or findings have",
    "text": "its text has",
}


def reason(found: Candidates, row: int, topic: Topic, frame: Frame, *, fits: bool, bar: str | None) -> str:
    places = {term.asked: _place(found, row, topic.terms.index(term)) for term in topic.subject}
    if bar and (fits or set(places.values()) == {"title"}):
        return sentence(f"on the subject, but {bar}")
    signs = _signs(found, row, topic)
    if not fits:
        lacking = [f"“{asked}”" for asked, place in places.items() if not place]
        why = bar or (
            f"it does not mention {listed(lacking, 'or')}" if lacking else "it seems to be mainly about something else"
        )
        return sentence(f"{signs or 'it is somewhat like the best matches'}, but {why}")
    if not signs:
        signs = "it puts the subject in other words, and reads like the other reports on it"
    if frame.programmes and not found.cards[row].programmes and not found.programme[row]:
        signs += f"; it names no program, and was taken to be on {listed(frame.programmes, 'or')}"
    return sentence(signs)


def limits(found: Candidates, topic: Topic, chosen: Collection[int], domain: Domain) -> list[str]:
    """What the reports that were chosen lack."""
    rows = [row for row, card in enumerate(found.cards) if card.report_id in chosen]
    places = {term.asked: {_place(found, row, topic.terms.index(term)) for row in rows} for term in topic.words}
    said = []
    things = [
        term
        for term in topic.words
        if term in topic.subject or not (term.reports or thesaurus(domain).is_ordinary(term.asked))
    ]
    lacking = [f"“{term.asked}”" for term in things if places[term.asked] == {""}]
    if lacking:
        said.append(
            f"No report studied mentions {listed(lacking, 'or')}: each was chosen for the rest of the question."
        )
    if rows and not any(places[term.asked] & {"title", "aim"} for term in topic.subject):
        said.append("No report has the subject in its title or objective: those studied take it up among other things.")
    return said


def _place(found: Candidates, row: int, column: int) -> str:
    return next((place for place in PLACES if found.counts[place][row, column]), "")


def _signs(found: Candidates, row: int, topic: Topic) -> str:
    """Where it has the terms that name the subject. Two that it has as a phrase are given as one."""
    subject = {topic.terms.index(term) for term in topic.subject}
    pairs = [n for n, term in enumerate(topic.terms) if term.parts and {*term.parts} == subject]
    whole = [n for n in pairs if all(_place(found, row, n) == _place(found, row, part) for part in subject)]
    phrases: dict[str, list[str]] = {place: [] for place in PLACES}
    for column in whole or sorted(subject):
        if place := _place(found, row, column):
            phrases[place].append(_mention(found, row, column, topic.terms[column], place))
    has = _HAS | ({"body": "its opening has"} if found.cards[row].text_length and not found.cards[row].aim else {})
    return ", and ".join(f"{has[place]} {listed(own)}" for place, own in phrases.items() if own)


def _mention(found: Candidates, row: int, column: int, term: Term, place: str) -> str:
    said = found.said[column].get(row)
    phrase = f"“{said}”" if said else f"“{term.asked}”{' or another name for it' if term.wordings[1:] else ''}"
    return f"{phrase} many times" if place == "text" and found.counts[place][row, column] > _MANY else phrase
