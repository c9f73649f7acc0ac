"""What a report says became of earlier recommendations and findings."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from tieout.contracts.base import Record
from tieout.contracts.register import Document, FindingHead, FollowUp, FollowUpStatus, Statement, words
from tieout.domain.folder import Domain
from tieout.text.figures import figures
from tieout.text.phrases import any_of, flat

_CLAUSE = re.compile(r"[;:]|,? (?:(?<!all )but|however|although|while|and)\b|,(?!\d)")
_DEFINITION = re.compile(r"[\w/ ]{1,24}: The ")
"""Of a status, in a report's key to them."""
_UNDONE = re.compile(r"\b(?:to|is|are|be|being)(?: \w+ly)? $", re.I)
_TALLY = re.compile(r"(?:of|out of|was|were|ha(?:s|ve|d)|remains?)\b")
_WHOLE = re.compile(r"\b(?:of|on) (?:the|our|its|these|those) (?:\w+ )?$")
_FINDING_NUMBER = re.compile(r"\b(?:19|20)\d\d-\d{1,3}\b")
_LONGEST = 1_200
"""Characters. What is longer is a flattened table."""
_LABEL_WORDS = 3
"""A statement as short as "Partially implemented" marks one recommendation."""


class FollowUpWords(Record):
    """follow_ups.toml."""

    titles: list[str] = []
    earlier: list[str] = []
    matters: list[str] = []
    mending: list[str] = []
    still_open: list[str] = []
    not_done: list[str] = []
    partly_done: list[str] = []
    in_part: list[str] = []
    supposed: list[str] = []
    persisting: list[str] = []
    repeats: list[str] = []
    numbers: list[str] = []


@cache
def patterns(domain: Domain) -> dict[str, re.Pattern[str]]:
    return {name: any_of(phrases) for name, phrases in domain.load("follow_ups", FollowUpWords)}


def read_follow_ups(
    document: Document, statements: Sequence[Statement], findings: Sequence[FindingHead], domain: Domain
) -> list[FollowUp]:
    texts = [flat(words(document, statement))[:_LONGEST] for statement in statements]
    known = patterns(domain)
    return [*_results(document, statements, texts, known), *_repeats(statements, texts, findings, known)]


def _results(
    document: Document, statements: Sequence[Statement], texts: list[str], known: dict[str, re.Pattern[str]]
) -> list[FollowUp]:
    follows = bool(known["titles"].search(document.title))
    told: list[tuple[int, FollowUpStatus, int | None]] = []
    for place, (statement, text) in enumerate(zip(statements, texts, strict=True)):
        if not (follows or statement.element == "follow_up") or not _is_reported(document, statement):
            continue
        if statement.lead_in is not None and known["supposed"].search(texts[statement.lead_in]):
            continue
        label = len(text.split()) <= _LABEL_WORDS
        if label or known["earlier"].search(text) or (follows and known["matters"].search(text)):
            told += [(place, status, count) for status, count in _statuses(text, known)]
    if follows and not told:
        conditions = (place for place, one in enumerate(statements) if one.element in ("condition", "follow_up"))
        for place in [place for place in conditions if known["persisting"].search(texts[place])][:1]:
            told.append((place, "repeated", None))
    if not told:
        return []
    earlier = _earlier_number(document, texts, known)
    # A report gives its tally more than once, and a sum over the rows must not.
    counted: set[FollowUpStatus] = set()
    found = []
    for place, status, count in dict.fromkeys(told):
        how_many = None if status in counted else count
        counted |= {status} if count else set()
        found.append(FollowUp(statement=place, status=status, how_many=how_many, earlier=earlier))
    return found


def _is_reported(document: Document, statement: Statement) -> bool:
    """By the auditors. A summary is all theirs. A full text also holds letters, and the recommendations again."""
    if document.texts[statement.source].table != "passages":
        return True
    return statement.speaker == "auditor" and statement.element != "recommendation"


def _statuses(text: str, known: dict[str, re.Pattern[str]]) -> Iterator[tuple[FollowUpStatus, int | None]]:
    if known["supposed"].search(text) or _DEFINITION.match(text):
        return
    for clause in _CLAUSE.split(text):
        if verb := known["still_open"].search(clause):
            yield "open", _count(clause, known)
        elif verb := known["mending"].search(clause):
            status = _status(clause[: verb.start()], verb[0], clause[verb.end() :].lstrip(), known)
            if status:
                yield status, _count(clause, known)


def _status(before: str, verb: str, after: str, known: dict[str, re.Pattern[str]]) -> FollowUpStatus | None:
    denied = known["not_done"].search(f"{before}{verb}") or known["not_done"].match(after)
    if known["partly_done"].search(f"{before}{verb}") or (denied and after.startswith("all ")):
        return "partly_implemented"
    if denied:
        return "open"
    if _UNDONE.search(before) or not (verb.lower().endswith("ed") or _is_done(before, verb)):
        return None
    return "partly_implemented" if known["in_part"].match(after) else "implemented"


def _is_done(before: str, verb: str) -> bool:
    """ "Did implement", "fully implementing" and "took action", but not "is implementing"."""
    return before.lower().endswith(("did ", "fully ")) or " " in verb


def _count(clause: str, known: dict[str, re.Pattern[str]]) -> int | None:
    """The two in "two of the four", and nothing in "some of the four"."""
    for figure in figures(clause):
        before = clause[: figure.start]
        numbered = before.rstrip().lower().endswith(("#", "no.", "recommendation", "finding", "pg."))
        after = clause[figure.end :].strip(" .")
        tallies = not after or _TALLY.match(after) or known["matters"].search(" ".join(after.split()[:3]))
        if figure.kind == "count" and tallies and not numbered and not before.endswith("all but "):
            whole = _WHOLE.search(before.lower()) and not re.search(r"\ball\b", before)
            return None if whole else int(figure.value)
    return None


def _earlier_number(document: Document, texts: list[str], known: dict[str, re.Pattern[str]]) -> str | None:
    found = (
        match.group(match.lastindex or 0)
        for text in (document.title, *texts)
        for match in known["numbers"].finditer(text)
    )
    return next((number for number in found if not document.external_id.endswith(number)), None)


def _repeats(
    statements: Sequence[Statement],
    texts: list[str],
    findings: Sequence[FindingHead],
    known: dict[str, re.Pattern[str]],
) -> Iterator[FollowUp]:
    for number, finding in enumerate(findings):
        own = [place for place, one in enumerate(statements) if one.finding == number] if finding.repeat else []
        told = [place for place in own if known["repeats"].search(texts[place])]
        named = [
            (place, ref)
            for start in told
            for place in (start, start + 1)
            if place in own
            for ref in _FINDING_NUMBER.findall(texts[place])
            if ref[:4] != (finding.ref or "")[:4]
        ]
        if own:
            place, earlier = max(named, key=lambda pair: pair[1]) if named else ((told or own)[0], None)
            yield FollowUp(statement=place, status="repeated", how_many=1, earlier=earlier)
