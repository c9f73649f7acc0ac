"""Objectives, findings, recommendations and the response, cut out by the document's structure."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from tieout.contracts.corpus import Finding, Recommendation
from tieout.contracts.names import words_of
from tieout.evidence.sentences import split_sentences
from tieout.ingest.documents.blocks import MARKER, is_closed, pieces, sentences
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.sections import Paragraph, Section

_FINDING = 1500
"""A finding takes no more paragraphs after this many characters. The rest is in the passages."""
_SUMMARY = 1500
_OPENING = 60
"""What has no heading is sought among this many opening paragraphs."""


@dataclass
class Contents:
    summary: str | None = None
    objectives: list[tuple[str, int | None]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    recommendations: list[Recommendation] = field(default_factory=list)
    response: str | None = None


def cut_out(paragraphs: list[Paragraph], cues: Cues) -> Contents:
    # An appendix reprints letters and older findings; but some reports keep their findings in one.
    main = [item for item in paragraphs if not item.section.within("appendix")]
    findings = _findings(main, cues) or _numbered(paragraphs, cues)
    return Contents(
        _summary(main, cues),
        _objectives(main, cues) or _objectives([item for item in paragraphs if item.section.role != "response"], cues),
        findings,
        _recommendations(main, cues) or _listed(paragraphs, cues),
        _response(main, cues),
    )


def _summary(paragraphs: list[Paragraph], cues: Cues) -> str | None:
    for roles in (("summary",), ("results",)):
        chosen = [item for item in paragraphs if item.section.role in roles and len(item.text) > 60]
        if chosen:
            return "\n\n".join(
                item.text for item in _leading([p for p in chosen if p.section is chosen[0].section], _SUMMARY)
            )
    return None


def _leading(paragraphs: list[Paragraph], most: int) -> list[Paragraph]:
    """The first few, never stopping between a list and the words that introduce it."""
    size = 0
    for count, item in enumerate(paragraphs):
        if size > most and (not MARKER.match(item.text) or size > 3 * most):
            return paragraphs[:count]
        size += len(item.text)
    return paragraphs


def _objectives(paragraphs: list[Paragraph], cues: Cues) -> list[tuple[str, int | None]]:
    headed = [position for position, item in enumerate(paragraphs) if item.section.role == "objectives"]
    opening = [
        at for at, item in enumerate(paragraphs[:_OPENING]) if item.section.role not in ("recommendations", "response")
    ]
    for position in (*headed[:20], *opening):
        item = paragraphs[position]
        if not cues.objective.search(item.text):
            continue
        stated = [
            text for text in sentences(item.text) if cues.objective.search(text) and not cues.recommends.search(text)
        ]
        if stated and stated[-1].endswith(":") and (items := _items_after(paragraphs, position)):
            return [(_unmarked(entry.text), entry.block.page) for entry in items]
        if stated:
            return [(text, item.block.page) for text in stated]
    for position in headed[:1]:
        item = paragraphs[position]
        if items := _items_after(paragraphs, position - bool(MARKER.match(item.text))):
            return [(_unmarked(entry.text), entry.block.page) for entry in items]
        if re.match(r"To |(?:Determine|Assess|Evaluate) ", item.text) or len(item.text) < 400:
            return [(item.text, item.block.page)]
    return []


def _items_after(paragraphs: list[Paragraph], position: int) -> list[Paragraph]:
    items = []
    for item in paragraphs[position + 1 : position + 40]:
        if not MARKER.match(item.text):
            break
        items.append(item)
    return items


def _unmarked(text: str) -> str:
    marker = MARKER.match(text)
    return text[marker.end() :] if marker else text


def _findings(paragraphs: list[Paragraph], cues: Cues) -> list[Finding]:
    """Numbered findings are the auditor's own list. Otherwise, those told in brief and then those told in full."""
    if numbered := _numbered(paragraphs, cues):
        return numbered
    found: list[Finding] = []
    topics = {item.section.parent for item in paragraphs if item.section.role == "topic"}
    for section, grouped in groupby(paragraphs, key=lambda item: item.section):
        items = list(grouped)
        if section.within("response", "recommendations"):
            continue
        if section.role in ("topic", "elements"):
            found += _headed(section, items, cues)[:1]
        elif section.role in ("results", "findings"):
            units = [
                unit for unit in _units(items) if is_closed(unit[-1].text) or len(unit[0].text) > 80 or len(unit) > 1
            ]
            if section.role == "findings" and (len(units) > 8 or section in topics):
                units = units[:1] + [unit for unit in units[1:] if _reports(unit[0].text, cues)][:12]
            found += [finding for unit in units for finding in _told(unit, cues)]
        elif section.role == "summary":
            found += [
                finding for unit in _units(items) for finding in _told(unit, cues) if _reports(finding.text, cues)
            ]
    if found:
        return found
    loose = [item for item in paragraphs if item.section.role in ("", "other", "objectives", "summary")]
    brief = len(loose) < 15
    return [
        finding
        for unit in _units(loose)
        if cues.found.search(unit[0].text)
        or (brief and not unit[0].section.within("other") and cues.fault.search(unit[0].text))
        for finding in _told(unit, cues)
    ]


def _reports(text: str, cues: Cues) -> bool:
    return bool(cues.found.search(text) or cues.fault.search(text))


def _numbered(paragraphs: list[Paragraph], cues: Cues) -> list[Finding]:
    parts: dict[Section, list[Paragraph]] = defaultdict(list)
    for item in paragraphs:
        finding = item.section.within("numbered")
        if finding and not (finding.parent and finding.parent.within("response")):
            parts[finding] += [item] if item.section.role in ("numbered", "elements", "findings") else []
    # A summary may list the findings by number before the report tells each in full.
    fullest: dict[str | None, Section] = {}
    for section, items in parts.items():
        rival = fullest.get(section.number)
        if not rival or sum(len(item.text) for item in items) > sum(len(item.text) for item in parts[rival]):
            fullest[section.number] = section
    kept = [section for section in parts if fullest[section.number] is section or len(parts[section]) > 2]
    return [finding for section in kept for finding in _headed(section, parts[section], cues)]


def _headed(section: Section, items: list[Paragraph], cues: Cues) -> list[Finding]:
    """A heading and the paragraphs that open its section. A labelled cause or effect is kept however late it comes."""
    items = [item for item in items if not cues.boilerplate.search(item.text)]
    opening = _leading(items, _FINDING)
    later = [
        list(group)[0]
        for part, group in groupby(items[len(opening) :], lambda item: item.section)
        if part is not section
    ]
    texts = [(item.label * (item.section is not section) + item.text, item.block.page) for item in opening + later]
    if section.heading and (section.role != "elements" or not texts):
        numbered = cues.numbered.match(heading := cues.bare(section.heading.text))
        if (heading := heading[numbered.end() :] if numbered else heading) and (
            not texts or texts[0][1] == section.heading.page
        ):
            texts.insert(0, (heading, section.heading.page))
    if section.role != "numbered" and not any(is_closed(item.text) for item in items):
        return []
    ref = section.number if section.role == "numbered" else None
    pages = [(page, [text for text, _ in group]) for page, group in groupby(texts, key=lambda text: text[1])]
    return [
        Finding(text="\n\n".join(group), page=page, ref=ref)
        for count, (page, group) in enumerate(pages)
        if count == 0 or later or len(pages[0][1]) < 3
    ]


def _units(paragraphs: list[Paragraph]) -> Iterator[list[Paragraph]]:
    """Each paragraph with the list that it introduces, and each item of a free-standing list with its sub-items."""
    unit: list[Paragraph] = []
    for item in paragraphs:
        if unit and not (item.section is unit[0].section and (item.block.continues or _belongs(item, unit))):
            yield unit
            unit = []
        unit.append(item)
    if unit:
        yield unit


def _belongs(item: Paragraph, unit: list[Paragraph]) -> bool:
    marker, head = MARKER.match(item.text), MARKER.match(unit[0].text)
    if not marker:
        return False
    if not head:
        return unit[0].text.endswith(":") or not is_closed(unit[0].text) or unit[-1].text.endswith(":") or len(unit) > 1
    return _style(marker) != _style(head) or (
        item.block.indent > unit[0].block.indent + 8 and not _style(marker) == "number"
    )


def _style(marker: re.Match[str]) -> str:
    return marker.lastgroup or "bullet"


def _told(unit: list[Paragraph], cues: Cues) -> Iterator[Finding]:
    """A paragraph of results, less what it says of objectives, recommendations and the response."""
    first = unit[0].text
    spans = split_sentences(first)
    kept: list[tuple[int, int]] = []
    for start, end in spans:
        sentence = first[start:end]
        if cues.recommends.search(sentence) or cues.responds.search(sentence) or cues.announces.search(sentence):
            if kept:
                break
            return
        if cues.objective.search(sentence) or cues.boilerplate.search(sentence):
            if not any(_reports(first[a:b], cues) for a, b in kept):
                kept = []
                continue
        kept.append((start, end))
    if not kept:
        return
    texts = [(first[kept[0][0] : kept[-1][1]], unit[0].block.page)]
    if kept[-1] == spans[-1]:
        texts += [(item.text, item.block.page) for item in unit[1:]]
    for page, group in groupby(texts, key=lambda text: text[1]):
        for text in pieces("\n\n".join(text for text, _ in group)):
            if len(text) > 40:
                yield Finding(text=text, page=page)


def _recommendations(paragraphs: list[Paragraph], cues: Cues) -> list[Recommendation]:
    if listed := _listed(paragraphs, cues):
        return listed
    found: list[Recommendation] = []
    for unit in _units([item for item in paragraphs if item.section.role != "response"]):
        lead = unit[0].text
        if "ecommend" not in lead and "suggest" not in lead and not (len(unit) > 1 and lead.endswith("should:")):
            continue
        for sentence in sentences(lead):
            advises = cues.recommends.search(sentence) or (
                sentence.endswith("should:") and unit[0].section.role in ("summary", "results")
            )
            if advises and not cues.no_recommendation.search(sentence) and not cues.responds.search(sentence):
                if len(unit) > 1 and lead.endswith(sentence):
                    found += _itemised(sentence, unit[1:], unit[0].block.page)
                else:
                    found.append(_recommendation(sentence, unit[0]))
    return distinct(found)


def _listed(paragraphs: list[Paragraph], cues: Cues) -> list[Recommendation]:
    """Those under a heading of recommendations."""
    found: list[Recommendation] = []
    for _, grouped in groupby(paragraphs, key=lambda item: item.section):
        items = list(grouped)
        section = items[0].section
        if section.role != "recommendations" or (section.parent and section.parent.within("response")):
            continue
        units = list(_units(items))
        has_list = any(MARKER.match(item.text) for item in items)
        for count, unit in enumerate(units):
            lead = unit[0].text
            if MARKER.match(lead):
                found += _itemised("", unit, None)
            elif len(unit) > 1 and MARKER.match(unit[-1].text) and not section.number:
                at = next(at for at, item in enumerate(unit) if MARKER.match(item.text))
                found += _itemised((sentences(unit[at - 1].text) or [""])[-1], unit[at:], unit[at - 1].block.page)
            elif cues.no_recommendation.search(lead) or (cues.announces.search(lead) and not cues.advises.search(lead)):
                continue
            elif (
                cues.recommends.search(lead)
                or (cues.advises.search(lead) and not has_list)
                or (count == 0 and _is_single(section, lead, has_list))
            ):
                if not lead.endswith(":") or len(unit) > 1:
                    found += _whole(unit, cues)
    return distinct(found)


def _is_single(section: Section, lead: str, has_list: bool) -> bool:
    """A label or a singular heading is followed by the recommendation itself, even as a bare imperative."""
    singular = section.heading is None or section.heading.text.rstrip(": ").lower().endswith("ion")
    return bool(section.number) or (singular and not has_list and len(lead) > 20)


def _whole(unit: list[Paragraph], cues: Cues) -> Iterator[Recommendation]:
    for _, grouped in groupby(unit, key=lambda item: item.block.page):
        items = list(grouped)
        text = "\n\n".join(item.text for item in items)
        answer = next(
            (start for start, end in split_sentences(text) if start and cues.responds.search(text[start:end])), None
        )
        yield _recommendation(text[:answer].rstrip(), items[0])


def _itemised(lead: str, items: list[Paragraph], page: int | None) -> Iterator[Recommendation]:
    """After "should ensure that:", an item alone would read as a fact, so it keeps those words."""
    for count, unit in enumerate(_units(items)):
        for part, (_, grouped) in enumerate(groupby(unit, key=lambda item: item.block.page)):
            group = list(grouped)
            if part and group[0].block.continues and not MARKER.match(group[-1].text):
                continue
            text = "\n\n".join([_unmarked(group[0].text), *(item.text for item in group[1:])])
            if not part and re.search(r"\b(?:ensure|require)s? that:?$", lead) and page == group[0].block.page:
                text = f"{lead} {'… ' * bool(count)}{text}"
            if len(text) > 15:
                yield _recommendation(text, group[0])


def _recommendation(text: str, item: Paragraph) -> Recommendation:
    finding = item.section.within("numbered")
    return Recommendation(text=text, page=item.block.page, finding_ref=finding.number if finding else None)


def distinct(recommendations: list[Recommendation]) -> list[Recommendation]:
    """A summary repeats the recommendations, often shortened. The fuller or later wording is kept."""
    words = [
        {word for word in words_of(item.text.lower().rpartition("that: ")[2]) if len(word) > 3}
        for item in recommendations
    ]
    dropped: set[int] = set()
    for early, one in enumerate(recommendations[:200]):
        for late in range(early + 1, len(recommendations)):
            other = recommendations[late]
            shared, fewer = len(words[early] & words[late]), min(len(words[early]), len(words[late]))
            apart = one.page != other.page or one.page is None
            if (
                late not in dropped
                and not one.finding_ref
                and (one.text == other.text or (apart and fewer > 2 and shared >= 0.8 * fewer))
            ):
                dropped.add(late if len(words[early]) > 1.3 * len(words[late]) else early)
                break
    return [item for position, item in enumerate(recommendations) if position not in dropped]


def _response(paragraphs: list[Paragraph], cues: Cues) -> str | None:
    """The first paragraph that takes a position, from each response."""
    said: list[str] = []
    for _, grouped in groupby(
        (item for item in paragraphs if item.section.role == "response"), lambda item: item.section
    ):
        items = list(grouped)
        taken = next((item for item in items[:6] if cues.responds.search(item.text)), None)
        if taken or not (items[0].section.heading and "discussion" in items[0].section.heading.text.lower()):
            said.append((taken or items[0]).text)
    if not any(map(cues.responds.search, said)):
        for item in paragraphs[: _OPENING * 2]:
            if ("agree" in item.text or "concur" in item.text or "comments" in item.text) and cues.responds.search(
                item.text
            ):
                start = next(
                    (start for start, end in split_sentences(item.text) if cues.responds.search(item.text[start:end])),
                    0,
                )
                said.insert(0, item.text[start:])
                break
    return "\n\n".join(list(dict.fromkeys(said))[:12]) or None
