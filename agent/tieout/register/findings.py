"""The findings of a report, and what each is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from tieout.contracts.register import Document, FindingHead, Statement
from tieout.domain.folder import Domain
from tieout.domain.names import programmes_in
from tieout.register.outline import Opening
from tieout.register.responses import read_response
from tieout.register.sections import Sections, sections_of
from tieout.register.statements import Said

_FEWEST_FAULTS = 2
"""Under a heading that has no number."""
_OFTEN = 0.08
"""The share of a finding's statements that must name a programme for it to be the finding's own."""
_SHARED, _OPENING = 3, 30
_HEAD = ("", "findings", "field")
_HEAD_LINES = 12
_LONGEST_SUBJECT = 220
_EDGES = ' \t\r\n-–—:;,/#*"?'
_DENIED = re.compile(r"\b(?:not|no|non|nor)\b[^.;:]{0,40}$", re.IGNORECASE)


def group_findings(said: list[Said]) -> dict[Opening | None, list[Said]]:
    """Numbered findings if there are any, or else those that headings open, or else the whole report as one."""
    groups: dict[Opening, list[Said]] = defaultdict(list)
    for each in said:
        if each.sentence.finding is not None:
            groups[each.sentence.finding].append(each)

    def faults(opening: Opening) -> int:
        return sum(each.is_fault for each in groups[opening])

    def is_row(opening: Opening) -> bool:
        return not opening.heading and any(each.sentence.cell == "findings" for each in groups[opening])

    stated = [opening for opening in groups if is_row(opening) or (opening.ref and faults(opening))]
    headed = [opening for opening in groups if faults(opening) >= _FEWEST_FAULTS]
    chosen = stated or [opening for opening in headed if opening.chapter == "findings"] or headed
    return {opening: groups[opening] for opening in chosen} if stated or len(chosen) > 1 else {None: said}


def in_findings(said: list[Said], groups: dict[Opening | None, list[Said]]) -> list[Statement]:
    places = {each: place for place, group in enumerate(groups.values()) for each in group}
    return [each.statement.model_copy(update={"finding": places.get(each)}) for each in said]


def read_heads(groups: dict[Opening | None, list[Said]], document: Document, domain: Domain) -> list[FindingHead]:
    """A line that heads several findings, such as an agency's name, is the subject of none."""
    sections = sections_of(domain)
    lines = Counter(line for said in groups.values() for line in set(_lines(_head(said, sections), sections)))
    shared = {line for line, times in lines.items() if times >= _SHARED}
    return [_read_head(opening, said, shared, document, domain) for opening, said in groups.items()]


def _read_head(
    opening: Opening | None, said: list[Said], shared: set[str], document: Document, domain: Domain
) -> FindingHead:
    """With no opening, the finding is the whole report."""
    sections = sections_of(domain)
    own = [each for each in said if each.statement.speaker == "auditor"]
    head = _head(own, sections) if opening else []
    lines = (
        [_trimmed(opening.heading, sections), *sorted(_lines(head, sections), key=shared.__contains__)]
        if opening
        else []
    )
    faults = (" ".join(each.text.split()) for each in own if opening and each.is_fault)
    subject = next(filter(None, chain(lines, faults)), document.title)
    rated = own if opening else [each for each in own if each.is_fault]
    return FindingHead(
        subject=subject,
        programme=_programme(subject, head, own, document.title, domain),
        ref=opening.ref if opening else None,
        response=read_response(said, domain)[0],
        severity=next((name for name, named in sections.severity.items() if _affirmed(named, rated)), None),
        repeat=_repeat(own, sections),
    )


def _head(own: list[Said], sections: Sections) -> list[Said]:
    """The lines that open the finding itself. Its number may also stand in a summary or a table."""
    starts = [0, *(place for place, each in enumerate(own) if sections.number(each.text)), len(own)]
    start, end = max(pairwise(starts), key=lambda span: span[1] - span[0])
    return [each for each in own[start:end][:_HEAD_LINES] if each.sentence.section in _HEAD]


def _trimmed(line: str, sections: Sections) -> str:
    return sections.not_subject.sub("", line.strip(_EDGES)).strip(_EDGES)


def _lines(head: list[Said], sections: Sections) -> Iterator[str]:
    """That could be the subject: the words after the finding's number, and the headings that follow."""
    for each in head:
        number = sections.number(each.text)
        if each.sentence.section != "field" and (number or each.sentence.heading):
            for line in each.text[number.end() if number else 0 :].splitlines():
                subject = _trimmed(line, sections)
                if sum(map(str.isalpha, subject)) > len(subject) / 2 and len(subject) <= _LONGEST_SUBJECT:
                    yield subject


def _programme(subject: str, head: list[Said], own: list[Said], title: str, domain: Domain) -> str | None:
    lines = "\n".join(each.text for each in head)
    if known := programmes_in(f"{subject}\n{lines}", domain):
        return known[0]
    for pattern in sections_of(domain).programme:
        if found := pattern.search(lines):
            return found["name"].strip(_EDGES)
    named = Counter(name for each in own for name in programmes_in(each.text, domain))
    often = [name for name, times in named.most_common(1) if times >= _OFTEN * len(own)]
    return next(iter(often or programmes_in(title, domain)), None)


def _affirmed(pattern: re.Pattern[str], said: list[Said]) -> bool:
    return any(_mentions(pattern, said))


def _mentions(pattern: re.Pattern[str], said: list[Said]) -> list[bool]:
    """For each mention outside the criteria, whether it is affirmed."""
    return [
        not _DENIED.search(each.text, max(found.start() - 50, 0), found.start())
        for each in said
        if each.statement.element != "criteria"
        for found in pattern.finditer(each.text)
    ]


def _repeat(own: list[Said], sections: Sections) -> bool | None:
    for each in own:
        if each.sentence.section == "repeat":
            label = sections.label.match(each.text)
            value = each.text[label.end() if label else 0 :]
            return not (
                sections.nothing.match(value)
                or _DENIED.search(value[:_OPENING])
                or False in _mentions(sections.repeated, [each])
            )
    mentions = _mentions(sections.repeated, own)
    return any(mentions) if mentions else None
