"""What in a report bears on the question, where its subject is one finding among several."""

import re

from tieout.contracts.question import Question
from tieout.corpus.search.index import stems, variants
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.register.deficiencies import general_stems
from tieout.roles.analyst.audits import Audit, Statement
from tieout.text.words import words_of

_CARRIES_ON = re.compile(r"(?:This|These|Those|Such|Specifically|As a result|Consequently|Of th[eo]se|For th[eo]se)\b")
_LIST = re.compile(r"\(2\)|;|•")


class Subject:
    """The topic of a question: each of its words in every way that it can be said."""

    def __init__(self, question: Question, domain: Domain) -> None:
        general = general_stems(domain)
        self.own = set(stems(question.frame.topic)) - thesaurus(domain).generic
        self._parts = []
        # A report on either part of "dental and orthodontic claims" is about the topic.
        for part in re.split(r",|\b(?:and|or)\b", question.frame.topic):
            if words := [word for word in re.findall(r"\w+", part) if set(stems(word)) - general]:
                whole = [wording - general or wording for wording in _wordings(part.strip(), domain)]
                self._parts.append((whole, [_wordings(word, domain) for word in words]))

    def __bool__(self) -> bool:
        return bool(self._parts)

    def share(self, text: str) -> float:
        """How much of the topic the text names, from 0 to 1."""
        found = set(stems(text))

        def named(wordings: list[frozenset[str]]) -> bool:
            return any(wording <= found for wording in wordings)

        shares = (1.0 if named(whole) else sum(map(named, words)) / len(words) for whole, words in self._parts)
        return max(shares, default=0.0)


def _wordings(phrase: str, domain: Domain) -> list[frozenset[str]]:
    known, words = thesaurus(domain), words_of(phrase)
    narrower = [
        " ".join([*words[:start], other, *words[end:]])
        for start, end, name in known.find(words, asked=True)
        for part in known.terms.narrower.get(name, ())
        for other in (part, *known.same(part))
    ]
    return [frozenset(found) for wording in [phrase, *variants(phrase, domain), *narrower] if (found := stems(wording))]


def narrow(audits: list[Audit], subject: Subject) -> list[Audit]:
    """Keep the whole of a report that is about the subject, and otherwise only the sentences that are."""
    if not subject:
        return audits
    titles = [set(stems(audit.source.title)) for audit in audits]
    # A long topic is never a title word for word. What most titles in scope take from it marks a report as about it.
    core = {stem for stem in subject.own if sum(stem in title for title in titles) > max(len(titles) / 2, 2)}
    typical = [bool(core) and core <= title for title in titles]
    return [audit if whole else _narrowed(audit, subject) for audit, whole in zip(audits, typical, strict=True)]


def _narrowed(audit: Audit, subject: Subject) -> Audit:
    aims = [statement.text for statement in audit.statements if statement.element == "objective"]
    purpose = max(subject.share(text) for text in [audit.source.title, *aims])
    results = [statement for statement in audit.statements if statement.adverse or statement.element == "clean"]
    results = [statement for statement in results if not statement.in_full_text] or results
    # The first result says what a report is about, unless it is a list.
    first = next((statement.text for statement in results), "")
    if purpose > 0.5 or (purpose > 0 and subject.share(first) > 0.5 and not _LIST.search(first)):
        return audit
    # Where no result names more of the subject than the title does, the scope saw something that words do not show.
    best = max((subject.share(statement.text) for statement in results), default=0.0)
    if best < 0.5 or best <= purpose:
        return audit
    kept = [statement for statement in audit.statements if subject.share(statement.text) >= min(best, 0.6)]
    ids = {statement.evidence.id for statement in kept}
    for statement in audit.statements:
        if statement.element == "response" or _carries_on(statement, kept):
            ids.add(statement.evidence.id)
            kept.append(statement)
    return audit._replace(relevant=[statement for statement in audit.statements if statement.evidence.id in ids])


def _carries_on(statement: Statement, kept: list[Statement]) -> bool:
    """After a list of findings, "as a result" sums up all of them and not only the one that matters here."""
    return bool(_CARRIES_ON.match(statement.text)) and any(
        statement.comes_after(other) and not _LIST.search(other.text) for other in kept
    )
