"""A long report is in scope for those of its findings that are on the topic."""

from collections import defaultdict
from dataclasses import replace

from tieout.contracts.register import Document, Reading, words
from tieout.corpus.search.index import Card
from tieout.corpus.search.topic import Topic
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope.shortlist import Candidate, Shortlist

_MOST_OF = 0.75
"""A report with more than this share of its findings on the topic is on it as a whole."""
_SHORT = 60
"""Statements. A longer finding has run on into other sections, and has many subjects in passing."""


def narrowed(shortlist: Shortlist, desk: Desk) -> list[Candidate]:
    topic = shortlist.topic
    chosen = [one.entry.report_id for one in shortlist.candidates if one.chosen] if topic else []
    mixed = [card.report_id for card in desk.corpus.index.cards_of(chosen) if _may_be_mixed(card, topic)]
    readings = desk.register.readings(mixed) if mixed else {}
    candidates = [
        _narrowed(one, topic, *readings[one.entry.report_id]) if one.entry.report_id in readings else one
        for one in shortlist.candidates
    ]
    return candidates if any(one.chosen for one in candidates) else shortlist.candidates


def findings_on(topic: Topic, document: Document, reading: Reading) -> list[int]:
    """Those whose subject or own result is on the topic. Failing any, the short ones that have it anywhere."""
    results, rest = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
    for statement in reading.statements:
        if statement.finding is not None:
            is_result = statement.element in ("condition", "clean", "recommendation")
            (results if is_result else rest)[statement.finding].append(words(document, statement))
    heads = [f"{head.subject} | {head.programme or ''}" for head in reading.findings]
    own = [n for n, head in enumerate(heads) if any(topic.covers(f"{head} | {text}") for text in ["", *results[n]])]
    short = [n for n in range(len(heads)) if len(results[n]) + len(rest[n]) <= _SHORT]
    return own or [n for n in short if topic.covers(" | ".join([heads[n], *results[n], *rest[n]]))]


def _may_be_mixed(card: Card, topic: Topic) -> bool:
    """It is long, or is findings with no summary, and its title does not give the topic as its subject."""
    is_long = card.text_length or card.body_length > 3 * len(card.gist) or not card.aim
    return bool(is_long and card.gist) and not topic.covers(f"{card.title} | {card.auditee or ''}")


def _narrowed(one: Candidate, topic: Topic, document: Document, reading: Reading) -> Candidate:
    found, whole = findings_on(topic, document, reading), len(reading.findings)
    if not found and whole > 1 and any(topic.covers(words(document, each)) for each in reading.statements):
        reason = f"It mentions the topic, but none of its {whole} findings is on it."
        return replace(one, entry=one.entry.model_copy(update={"reason": reason}), chosen=False)
    if not found or len(found) > _MOST_OF * whole:
        return one
    counted = f"{len(found)} of its {whole} findings {'is' if len(found) == 1 else 'are'} on the topic"
    reason = f"{one.entry.reason} {counted}, and the others are not studied."
    return replace(one, entry=one.entry.model_copy(update={"findings": found, "reason": reason}))
