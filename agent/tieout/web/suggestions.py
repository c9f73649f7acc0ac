"""Questions to offer: some to begin with, and wider ones when a question has no answer."""

from collections.abc import Iterator
from datetime import date
from itertools import cycle, islice
from string import Formatter

from tieout.contracts.question import Frame
from tieout.corpus.reader import Corpus
from tieout.corpus.search.index import SearchFilter
from tieout.corpus.search.topic import topic_of
from tieout.domain.folder import Domain
from tieout.domain.suggestions import suggestions
from tieout.text.stems import tokens
from tieout.text.templates import fill, listed

_MOST = 3
_TOPICS = 40
_STATE_SQL = """
SELECT t.value FROM report_tags t JOIN findings f ON f.report_id = t.report_id
WHERE t.kind = 'state' AND f.amount > 0 GROUP BY t.value ORDER BY count(*) DESC, t.value LIMIT 1
"""
_NUMBER_SQL = """
SELECT external_id FROM reports WHERE id IN (SELECT report_id FROM findings) AND published <= '{today}'
ORDER BY published DESC, id LIMIT 20
"""


def survey_of(subject: str, domain: Domain) -> str:
    return fill(suggestions(domain).survey, subject=subject)


def first_questions(corpus: Corpus) -> list[str]:
    offered, topics = suggestions(corpus.domain), cycle(_topics(corpus) or [""])
    numbers = (str(name) for (name,) in corpus.query(_NUMBER_SQL.format(today=date.today())).rows if name)
    number = next((name for name in numbers if "-" in name and " " not in name and len(name) < 30), "")
    state = next((str(name) for (name,) in corpus.query(_STATE_SQL).rows), "")
    questions = []
    for template in (*offered.examples, *(offered.with_amounts if state else [])):
        slots = {"topic": next(topics), "state": state, "number": number}
        if all(slots.get(name) for _, name, _, _ in Formatter().parse(template) if name):
            questions.append(fill(template, **slots))
    return questions


def wider_questions(frame: Frame, corpus: Corpus) -> list[str]:
    """Each drops some of the question's conditions, and has words that the corpus has."""
    return [survey_of(subject, corpus.domain) for subject in islice(dict.fromkeys(_wider(frame, corpus)), _MOST)]


def _topics(corpus: Corpus) -> list[str]:
    """Those that most titles name, since a tag may mark a passing mention. A plain phrase reads best."""
    tagged = islice(corpus.index.labels("topic"), _TOPICS)
    counts = {name: corpus.index.count([[tuple(tokens(name))]], SearchFilter(), ["title"]) for name in tagged}
    return sorted(counts, key=lambda name: (not (counts[name] and " " in name and name.islower()), -counts[name]))


def _wider(frame: Frame, corpus: Corpus) -> Iterator[str]:
    index = corpus.index
    terms = topic_of(frame.topic, index, corpus.domain).subject if frame.topic else []
    is_narrowed = SearchFilter.of(frame) != SearchFilter.of(Frame())
    if terms and is_narrowed and index.count([term.wordings for term in terms], SearchFilter()):
        yield frame.topic
    if terms[1:]:
        yield from (term.asked for term in terms if index.count([term.wordings], SearchFilter(), ["title"]))
    if (frame.states or frame.programmes) and index.count([], SearchFilter(frame.states, frame.programmes)):
        yield " in ".join(filter(None, [listed(frame.programmes), listed(frame.states)]))
