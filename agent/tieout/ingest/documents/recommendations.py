"""Recommendations, cut out by the document's structure."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from tieout.contracts.corpus import Recommendation
from tieout.ingest.documents.blocks import MARKER, is_closed, sentences
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.sections import Paragraph, Section, units, unmarked
from tieout.text.sentences import split_sentences
from tieout.text.words import words_of

_IN_ALL = frozenset(["should", "recommend", "recommends", "that", "with"])
_MOST_UNMARKED = 20
"""So far from its heading, a paragraph that is no item of a list is more likely in a section that was missed."""
_GOVERNS = re.compile(r"\b(?:ensure|require|verify)s?(?: that:?|:)$")
"""After such words an item alone would read as a fact, so it keeps them."""


def recommendations(paragraphs: list[Paragraph], cues: Cues) -> list[Recommendation]:
    if not (made := listed(paragraphs, cues)):
        return _by_wording(paragraphs, cues)
    answered = {item.finding_ref for item in made}
    unanswered = [
        item for item in paragraphs if (finding := item.section.within("numbered")) and finding.number not in answered
    ]
    return distinct(made + _by_wording(unanswered, cues), 0) if unanswered else made


def listed(paragraphs: list[Paragraph], cues: Cues) -> list[Recommendation]:
    """Those under a heading or a label of recommendations."""
    sections: dict[Section, list[Paragraph]] = defaultdict(list)
    early: set[Section] = set()
    detailed = False
    for item in paragraphs:
        section = item.section
        detailed = detailed or (section.role in ("findings", "topic", "numbered") and not section.within("summary"))
        if section.role == "recommendations" and not (section.parent and section.parent.within("response")):
            sections[section].append(item)
            if not detailed:
                early.add(section)
    found = [(section, list(_in_section(section, items, cues))) for section, items in sections.items()]
    brief = sum(len(made) for section, made in found if section in early and (detailed or section.within("summary")))
    return distinct([item for _, made in found for item in made], brief)


def _in_section(section: Section, items: list[Paragraph], cues: Cues) -> Iterator[Recommendation]:
    has_list = any(MARKER.match(item.text) for item in items)
    lead: Paragraph | None = None
    count = 0
    for position, unit in enumerate(units(items)):
        text = unit[0].text
        at = next((at for at, item in enumerate(unit) if at and not item.block.continues), None)
        if (
            (section.number and position and not cues.recommends.search(text) and not cues.advises.search(text))
            or (len(text) < 40 and cues.label(text))
            or (position > _MOST_UNMARKED and not MARKER.match(text))
        ):
            continue
        unmarked_item = lead and not has_list and at is None and len(text) < 600 and not cues.advises.search(text)
        lead = lead if has_list or unmarked_item else None
        if MARKER.match(text) or unmarked_item:
            yield from _item(unit, lead, count)
            count += 1
        elif at and not section.number:
            lead = unit[at - 1]
            for sentence in sentences(text)[: -1 if at == 1 else None]:
                if cues.recommends.search(sentence) and not cues.announces.search(sentence):
                    yield _made(sentence, unit[0])
            for count, entry in enumerate(units(unit[at:]), 1):
                yield from _item(entry, lead, count - 1)
        elif (
            cues.no_recommendation.search(text)
            or (text.endswith(":") and not at)
            or (cues.announces.search(text) and not cues.advises.search(text))
        ):
            continue
        elif (
            cues.recommends.search(text)
            or (cues.advises.search(text) and not has_list)
            or (position == 0 and _is_single(section, text, has_list))
        ):
            yield from _whole(unit, cues)


def _is_single(section: Section, text: str, has_list: bool) -> bool:
    """A label or a singular heading is followed by the recommendation itself, even as a bare imperative."""
    if section.heading is None:
        return len(text) > 20
    singular = section.heading.text.rstrip(": ").lower().endswith("ion") and not has_list
    return bool(section.number or singular) and is_closed(text) and len(text) > 20


def _whole(unit: list[Paragraph], cues: Cues) -> Iterator[Recommendation]:
    for _, grouped in groupby(unit, key=lambda item: item.page):
        items = list(grouped)
        text = "\n\n".join(item.text for item in items)
        answers = (start for start, end in split_sentences(text)[1:] if cues.responds.search(text[start:end]))
        if items[0] is unit[0] or not items[0].block.continues or cues.advises.search(text):
            yield _made(text[: next(answers, None)].rstrip(), items[0])


def _item(unit: list[Paragraph], lead: Paragraph | None, earlier: int) -> Iterator[Recommendation]:
    """An item of a list, with its sub-items. Those on a later page are a recommendation of their own."""
    for part, (_, grouped) in enumerate(groupby(unit, key=lambda item: item.page)):
        group = [item for item in grouped if not (part and item.block.continues)]
        if not group:
            continue
        text = "\n\n".join([unmarked(group[0].text), *(item.text for item in group[1:])])
        if lead and not part and _GOVERNS.search(lead.text[-30:]):
            text = f"{sentences(lead.text)[-1]} {'… ' * bool(earlier)}{text}"
        if len(text) > 15:
            yield _made(text, group[0])


def _by_wording(paragraphs: list[Paragraph], cues: Cues) -> list[Recommendation]:
    found: list[Recommendation] = []
    for unit in units([item for item in paragraphs if item.section.role != "response"]):
        text = unit[0].text
        lists = len(unit) > 1 and text.endswith("should:") and unit[0].section.role != "other"
        if (not lists and not cues.recommends.search(text)) or len(text) < 25:
            continue
        for sentence in sentences(text):
            last = len(unit) > 1 and text.endswith(sentence) and not unit[1].block.continues
            if not (cues.recommends.search(sentence) or (lists and last)):
                continue
            if (
                cues.no_recommendation.search(sentence)
                or cues.responds.search(sentence)
                or len(sentence) < 25 * (not last)
            ):
                continue
            if last:
                found += [made for count, entry in enumerate(units(unit[1:])) for made in _item(entry, unit[0], count)]
            else:
                found.append(_made(sentence, unit[0]))
    return distinct(found, sum(item.finding_ref is None for item in found))


def _made(text: str, item: Paragraph) -> Recommendation:
    finding = item.section.within("numbered")
    outlined = re.match(r"(\d+)\.\d", item.section.number or item.text)  # 3.1 answers finding 3
    ref = finding.number if finding else outlined[1] if outlined else None
    return Recommendation(text=text, page=item.page, finding_ref=ref)


def distinct(made: list[Recommendation], brief: int) -> list[Recommendation]:
    """The first `brief` are from a summary, which repeats later ones in other words. The fuller wording is kept."""
    words = [
        {word for word in words_of(item.text.lower().rpartition("that: ")[2]) if len(word) > 3} - _IN_ALL
        for item in made
    ]
    dropped: set[int] = set()
    for early, one in enumerate(made[: min(brief, 100)]):
        alike = [
            (len(words[early] & words[late]) / max(min(len(words[early]), len(words[late])), 4), late)
            for late in range(early + 1, min(len(made), 400))
            if late not in dropped and (late >= brief or one.page != made[late].page)
        ]
        likeness, late = max(alike, default=(0, 0))
        if likeness >= 0.7 and not one.finding_ref:
            fuller = len(words[early]) > 1.3 * len(words[late])
            dropped |= {late, *(part for share, part in alike if share >= 0.9)} if fuller else {early}
    # An auditee's letter restates each recommendation.
    for late in range(1, min(len(made), 200)):
        for early in range(late):
            same = len(words[early] & words[late]) >= 0.85 * max(len(words[early]), len(words[late]), 4)
            if same and early not in dropped and made[late].finding_ref in (None, made[early].finding_ref):
                dropped.add(late)
    kept: dict[tuple[str, str | None], Recommendation] = {}
    for position, item in enumerate(made):
        if position not in dropped:
            kept.setdefault(("".join(words_of(item.text.lower())), item.finding_ref), item)
    return list(kept.values())
