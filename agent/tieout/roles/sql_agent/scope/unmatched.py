"""When nothing is in scope: which part of the question matched nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tieout.contracts.question import Frame, Question
from tieout.corpus.search.concepts import Concept
from tieout.corpus.search.index import Index, Sieve
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.roles.sql_agent.scope.candidates import Candidate
from tieout.roles.sql_agent.scope.wording import described, listed, terms
from tieout.text.stems import tokens
from tieout.text.words import words_of


def unknown_name(question: Question, index: Index, domain: Domain) -> str | None:
    """A proper name that no report has, though many may have its words: the Provider Relief Fund."""
    if sum(word.islower() for word in words_of(question.text) if len(word) > 3) < 1:
        return None  # capitals say nothing where every word has one
    known = thesaurus(domain)
    for name in re.findall(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+\b", question.frame.topic):
        words = words_of(name)
        if name not in question.text or any(n in known.terms.subjects for _, _, n in known.find(words, asked=True)):
            continue
        # "Emergency Assistance Program" is written without its last word too.
        forms = [words, words[:-1]] if len(words) > 2 and words[-1].startswith("Program") else [words]
        if not index.count([[tuple(tokens(" ".join(form))) for form in forms]], Sieve()):
            return str(name)
    return None


def unmatched(frame: Frame, concepts: Sequence[Concept], candidates: Sequence[Candidate], index: Index) -> str:
    if not index.size:
        return "The corpus has no visible reports."
    needed = [one for one in concepts if one.needed]
    if absent := [f"“{one.asked}”" for one in needed if not index.count([one.wordings], Sieve())]:
        return f"No report in the corpus mentions {listed(absent, 'or')}."
    on_topic = [one.card.report_id for one in candidates if one.fits]
    if concepts and not on_topic:
        if len(needed) > 1:
            parts = listed([f"“{one.asked}”" for one in needed])
            return (
                f"No report in the corpus is about {frame.topic}: {parts} occur, but not as the subject of one report."
            )
        return f"No report in the corpus is about {frame.topic}: it is only mentioned in passing."

    sieve = Sieve(within=on_topic if concepts else None)
    met = Frame(topic=frame.topic)
    for part, words in terms(frame).items():
        fields = ("since", "until") if part == "period" else (part,)
        change = {field: getattr(frame, field) for field in fields}
        if not index.count([], replace(sieve, **change)):
            held = (
                f"The corpus has reports {described(met)}, but none" if described(met) else "The corpus has no report"
            )
            years = index.years([], sieve) if part == "period" and not concepts else None
            return f"{held} {words}." + (f" They run from {years[0]} to {years[1]}." if years else "")
        sieve, met = replace(sieve, **change), met.model_copy(update=change)
    if frame.exclusions:
        kind = f"report {described(met)}".strip()
        return f"Every {kind} is one that the question leaves out: {listed(frame.exclusions)}."
    return f"No report in the corpus was found to be {described(frame)}."
