"""A report on several subjects is studied only for those of its findings and statements that are on the topic."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple, Protocol

from tieout.contracts.question import Frame, Question
from tieout.contracts.register import Document, Outcome, Reading, Response, Statement, words
from tieout.contracts.scope import OnTopic
from tieout.corpus.search.index import Card
from tieout.corpus.search.topic import Topic, topic_of
from tieout.domain.folder import Domain
from tieout.domain.names import programmes_in
from tieout.register.responses import position_in
from tieout.register.rows import statement_id
from tieout.register.wording import wording_of
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope.shortlist import Candidate, Shortlist

_FAULTS = ("condition", "cause", "effect")
_RESULTS = (*_FAULTS, "clean", "recommendation", "follow_up")
_SHORT = 80
"""Statements. A report of one finding that is no longer is on one subject."""
_LEAST = 0.4
"""The share of the topic's weight that a text must have to speak of it at all."""
_NEARLY = 0.85
"""And to name it: this much of what the report has of it anywhere."""
_OFTEN = 0.3
"""The share of its results that speak of the topic, in a finding or a report that is about it."""
_FIELDS, _OPENING = 8, 3
"""Statements at the head of a finding, and conditions."""
_LIST = re.compile(r"(?:\w+(?: \w+)?, )+(?:\w+(?: \w+)? )?and \w+")


class PartChooser(Protocol):
    def __call__(self, question: Question, report_ids: Collection[int], desk: Desk) -> dict[int, OnTopic]:
        """For each of the reports that is not on the topic as a whole."""


def narrowed(shortlist: Shortlist, desk: Desk) -> list[Candidate]:
    chosen = [one.entry.report_id for one in shortlist.candidates if one.chosen]
    parts = _by_words(shortlist.frame, chosen, desk)
    return [_narrowed(one, parts.get(one.entry.report_id)) for one in shortlist.candidates]


def parts_on(question: Question, report_ids: Collection[int], desk: Desk) -> dict[int, OnTopic]:
    return _by_words(question.frame, report_ids, desk)


def mixed_readings(frame: Frame, report_ids: Collection[int], desk: Desk) -> dict[int, tuple[Document, Reading]]:
    """Of the reports that may have other subjects too."""
    topic = _topic(frame, desk)
    cards = desk.corpus.index.cards_of(report_ids) if topic and desk.domain.manifest.reader == "findings" else []
    mixed = [card.report_id for card in cards if _may_be_mixed(card, topic)]
    return desk.register.readings(mixed) if mixed else {}


def of_findings(findings: list[int], document: Document, reading: Reading, domain: Domain) -> OnTopic:
    results = [
        place for place, one in enumerate(reading.statements) if one.finding in findings and one.speaker == "auditor"
    ]
    return _summed_up(findings, results, document, reading, domain)


def _topic(frame: Frame, desk: Desk) -> Topic:
    return topic_of(frame.topic.strip() or " or ".join(frame.programmes), desk.corpus.index, desk.domain)


def _by_words(frame: Frame, report_ids: Collection[int], desk: Desk) -> dict[int, OnTopic]:
    topic, readings = _topic(frame, desk), mixed_readings(frame, report_ids, desk)
    # Common words count for more within a report: "monitoring" tells one finding on subrecipients from another.
    even = replace(topic, terms=tuple(replace(term, need=term.need**0.5, rarity=1.0) for term in topic.terms))
    heads = (head for _, reading in readings.values() for head in reading.findings)
    phrase = _heading_phrase(topic, [f"{head.subject} | {head.programme or ''}" for head in heads])
    parts = {number: _part_on(even, phrase, frame, *read, desk.domain) for number, read in readings.items()}
    return {number: part for number, part in parts.items() if part}


def _heading_phrase(topic: Topic, headings: Collection[str]) -> Topic:
    """The pairs of words in the topic that head several findings. They are the auditors' name for the subject, and
    tell "provider eligibility" from "client eligibility". Empty if there are none."""
    pairs = [Topic((replace(term, parts=(), link="", need=1.0, rarity=1.0),)) for term in topic.terms if term.parts]
    on_it = [heading for heading in headings if pairs and topic.share(heading) >= _NEARLY]
    return Topic(tuple(pair.terms[0] for pair in pairs if sum(map(pair.covers, on_it)) > 1))


def _part_on(
    topic: Topic, phrase: Topic, frame: Frame, document: Document, reading: Reading, domain: Domain
) -> OnTopic | None:
    """None where the whole report is on it."""
    statements, count = reading.statements, len(reading.findings)
    if count <= 1 and len(statements) <= _SHORT:
        return None
    texts = [words(document, one) for one in statements]
    barred = _on_other_programmes(frame.programmes, texts, reading, domain)
    shares = {place: topic.share(text) for place, text in _results(texts, reading, barred)}
    matches = [_match(n, topic, shares, texts, reading) for n in range(count) if count > 1 and n not in barred]
    full = max(_LEAST, _NEARLY * max([0, *shares.values(), *(match.head for match in matches)]))
    findings = _with_phrase(_about(matches, full), phrase, texts, reading)
    if len(findings) == count or (not _is_numbered(reading) and _is_often(shares.values(), full)):
        return None
    naming = {place for place, share in shares.items() if share >= full and phrase.covers(texts[place])}
    results = [place for place in shares if place in naming or statements[place].finding in findings]
    return _summed_up(findings, results, document, reading, domain)


def _with_phrase(findings: list[int], phrase: Topic, texts: list[str], reading: Reading) -> list[int]:
    def all_of(finding: int) -> str:
        own = (text for text, one in zip(texts, reading.statements, strict=True) if one.finding == finding)
        return " | ".join([reading.findings[finding].subject, *own])

    return [finding for finding in findings if not phrase or phrase.covers(all_of(finding))]


def _is_numbered(reading: Reading) -> bool:
    return len(reading.findings) > 1 and all(head.ref for head in reading.findings)


def _results(texts: list[str], reading: Reading, barred: Collection[int]) -> Iterator[tuple[int, str]]:
    """The place of each, and its words after any lead-in."""
    # Outside its numbered findings, a report retells them, or those of other years and other audits.
    outside = ("clean",) if _is_numbered(reading) else _RESULTS
    for place, one in enumerate(reading.statements):
        elements = outside if one.finding is None else _RESULTS
        if one.speaker == "auditor" and one.element in elements and one.finding not in barred:
            yield place, texts[place] if one.lead_in is None else f"{texts[one.lead_in]} | {texts[place]}"


def _summed_up(
    findings: list[int], results: list[int], document: Document, reading: Reading, domain: Domain
) -> OnTopic:
    elsewhere = {place: one for place in results if (one := reading.statements[place]).finding not in findings}
    lead_ins = {one.lead_in for one in elsewhere.values() if one.lead_in is not None}
    touched = sorted({*findings, *(one.finding for one in elsewhere.values() if one.finding is not None)})
    outcome = _outcome(reading.statements[place] for place in results)
    response, said = _response(touched, document, reading, domain) if outcome == "adverse" else ("none_recorded", None)
    return OnTopic(
        findings=findings,
        statements=[statement_id(document.report_id, place) for place in sorted({*elsewhere, *lead_ins})],
        touched=touched,
        outcome=outcome,
        response=response,
        response_statement=None if said is None else statement_id(document.report_id, said),
    )


class _Match(NamedTuple):
    """How much of the topic one finding has."""

    finding: int
    head: float
    results: list[float]
    opening: float
    """In the first conditions and recommendation of a numbered finding, which say what it is about."""

    def is_about(self, full: float, in_head: float) -> bool:
        dwells = _is_often(self.results, full) and sum(share >= full for share in self.results) > 1
        is_central = self.head >= in_head or self.opening >= full or dwells
        return is_central and max([self.head, *self.results]) >= full


def _about(matches: list[_Match], full: float) -> list[int]:
    """Where one heading names the whole topic, another that has a part of it is on another subject."""
    in_head = full if any(match.head >= _NEARLY for match in matches) else _LEAST
    return [match.finding for match in matches if match.is_about(full, in_head)]


def _match(finding: int, topic: Topic, shares: Mapping[int, float], texts: list[str], reading: Reading) -> _Match:
    head, statements = reading.findings[finding], reading.statements
    own = [place for place, one in enumerate(statements) if one.finding == finding]
    results = [place for place in own if place in shares]
    lines = [head.subject]
    if head.ref:  # its fields name its program. With no result marked, all its words speak for it
        fields = takewhile(lambda place: statements[place].element == "background" or not results, own[:_FIELDS])
        lines += [head.programme or "", *(texts[place] for place in fields)]
    conditions = [shares[place] for place in results if head.ref and statements[place].element == "condition"]
    advice = [shares[place] for place in results if head.ref and statements[place].element == "recommendation"]
    return _Match(
        finding,
        topic.share(" | ".join(lines)),
        [shares[place] for place in results],
        max([*conditions[:_OPENING], *advice[:1]], default=0.0),
    )


def _is_often(shares: Collection[float], least: float) -> bool:
    return sum(share >= least for share in shares) >= max(1, _OFTEN * len(shares))


def _on_other_programmes(wanted: Collection[str], texts: list[str], reading: Reading, domain: Domain) -> set[int]:
    """The numbered findings that name a program of their own, and never one of those wanted."""
    others = {
        n for n, head in enumerate(reading.findings) if wanted and head.ref and head.programme not in (None, *wanted)
    }
    for one, text in zip(reading.statements, texts, strict=True):
        if one.finding in others and one.speaker == "auditor" and set(programmes_in(text, domain)) & set(wanted):
            others.remove(one.finding)
    return others


def _outcome(results: Iterable[Statement]) -> Outcome:
    elements = {one.element for one in results}
    return "adverse" if elements.intersection(_FAULTS) else "clean" if "clean" in elements else "unclear"


def _response(findings: list[int], document: Document, reading: Reading, domain: Domain) -> tuple[Response, int | None]:
    """The auditee's to these findings. Failing that, its response to the whole report, but not to another finding."""
    answered = {n: said for n in findings if (said := reading.findings[n].response) != "none_recorded"}
    if len(reading.findings) > 1 and answered:
        response = next(iter(answered.values())) if len(set(answered.values())) == 1 else "partly_agreed"
        replies = [
            n for n, one in enumerate(reading.statements) if one.speaker == "auditee" and one.finding in answered
        ]
        positions = {
            place: position_in(wording_of(words(document, reading.statements[place]), domain)) for place in replies
        }
        best = min(
            replies, key=lambda n: (positions[n] != response, not positions[n], positions[n] == "agreed"), default=None
        )
        return response, best
    place = reading.response_statement
    if place is None or (len(reading.findings) > 1 and reading.statements[place].finding is not None):
        return "none_recorded", None
    return reading.response, place


def _may_be_mixed(card: Card, topic: Topic) -> bool:
    """It is long, or is findings with no summary, and its title has the topic at most as one item of a list."""
    is_long = card.text_length or card.body_length > 3 * len(card.gist) or not card.aim
    title = _LIST.sub("", card.title) if card.text_length else card.title
    return bool(is_long and card.gist) and not topic.covers(f"{title} | {card.auditee or ''}")


def _narrowed(one: Candidate, part: OnTopic | None) -> Candidate:
    if part is None:
        return one
    if one.entry.screened:  # a model has read it, and will choose among its findings
        return replace(one, entry=one.entry.model_copy(update={"findings": part.touched or None}))
    if not (part.findings or part.statements):
        reason = "It mentions the topic, but none of its findings is on it."
        return replace(one, entry=one.entry.model_copy(update={"reason": reason}), chosen=False)
    count = len(part.findings)
    counted = f"{count} of its findings {'is' if count == 1 else 'are'}" if count else "Some of its statements are"
    reason = f"{one.entry.reason} {counted} on the topic, and the rest is not studied."
    return replace(one, entry=one.entry.model_copy(update={"findings": part.touched, "reason": reason}))
