"""What in a report bears on the question, where its subject is one finding among several."""

import re
from dataclasses import replace

from tieout.contracts.question import Question
from tieout.contracts.vocabulary import Vocabulary
from tieout.corpus.search import stems, variants
from tieout.roles.analyst.audits import Audit, Statement
from tieout.roles.analyst.knowledge import general_stems

_CARRIES_ON = re.compile(r"(?:This|These|Those|Such|Specifically|As a result|Consequently|Of th[eo]se|For th[eo]se)\b")


class Subject:
    """The topic of a question: each of its words in every way that it can be said."""

    def __init__(self, question: Question, vocabulary: Vocabulary) -> None:
        topic = question.frame.topic
        general = general_stems(vocabulary)
        words = [word for word in re.findall(r"\w+", topic) if set(stems(word)) - general]
        self._words = [_wordings(word, vocabulary) for word in words]
        self._whole = _wordings(topic, vocabulary) if words else []

    def __bool__(self) -> bool:
        return bool(self._words)

    def share(self, text: str) -> float:
        """How much of the topic the text names, from 0 to 1."""
        found = set(stems(text))
        if any(wording <= found for wording in self._whole):
            return 1.0
        return sum(any(wording <= found for wording in word) for word in self._words) / max(len(self._words), 1)


def _wordings(phrase: str, vocabulary: Vocabulary) -> list[frozenset[str]]:
    return [frozenset(found) for wording in [phrase, *variants(phrase, vocabulary)] if (found := stems(wording))]


def narrow(audit: Audit, subject: Subject) -> Audit:
    """Keep the whole of a report that is about the subject, and otherwise only the sentences that are."""
    if not subject:
        return audit
    aims = [statement.text for statement in audit.statements if statement.element == "objective"]
    purpose = max(subject.share(text) for text in [audit.source.title, *aims])
    if purpose > 0.5:
        return audit
    shares = [subject.share(statement.text) for statement in audit.statements]
    results = [
        share
        for statement, share in zip(audit.statements, shares, strict=True)
        if statement.adverse or statement.element == "clean"
    ]
    # Where no result names more of the subject than the title does, the scope saw something that words do not show.
    best = max(results, default=0.0)
    if best < 0.5 or best <= purpose:
        return audit
    kept = [statement for statement, share in zip(audit.statements, shares, strict=True) if share >= min(best, 0.6)]
    ids = {statement.evidence.id for statement in kept}
    for statement in audit.statements:
        if statement.element == "response" or _carries_on(statement, kept):
            ids.add(statement.evidence.id)
            kept.append(statement)
    return replace(audit, relevant=[statement for statement in audit.statements if statement.evidence.id in ids])


def _carries_on(statement: Statement, kept: list[Statement]) -> bool:
    """After a list of findings, "as a result" sums up all of them and not only the one that matters here."""
    return bool(_CARRIES_ON.match(statement.text)) and any(
        statement.comes_after(other) and "(2)" not in other.text and ";" not in other.text for other in kept
    )
