"""Recommendations, cut out by the document's structure."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from tieout.contracts.corpus import Recommendation
from tieout.ingest.documents.blocks import MARKER, is_closed, sentences
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.sections import Paragraph, Section, is_lead, units, unmarked
from tieout.text.sentences import split_sentences
from tieout.text.words import words_of

_IN_ALL = frozenset(["should", "recommend", "recommends", "that", "with"])
_MOST_UNMARKED = 20
"""So far from its heading, a paragraph that is no item of a list is more likely in a section that was missed."""
_PAST = re.compile(r"\b(?:recommended|suggested)\b")
_GOVERNS = re.compile(r"\b(?:ensure|require|verify)s?(?: that:?|:)$|\bby:$")
"""After such words an item alone would read as a fact, so it keeps them."""


def recommendations(paragraphs: list[Paragraph], cues: Cues) -> list[Recommendation]:
    """Those under a heading or a label, and any others that the findings give in passing."""
    if not (made := listed(paragraphs, cues)):
        said = _by_wording(paragraphs, cues) or _by_shape(paragraphs, cues)
        return sorted(said + _closing(paragraphs, said, cues), key=lambda item: item.page or 0)
    answered = {item.finding_ref for item in made}
    unanswered = [
        item
        for item in paragraphs
        if not item.section.within("recommendations", "response", "other", "summary")
        and (part := item.section.within("numbered") or item.section.within("topic", "findings"))
        and (part.role != "numbered" or part.number not in answered)
    ]
    more = [
        item
        for item in _by_wording(unanswered, cues)
        if item.finding_ref or not (_PAST.search(item.text) or _repeats(item, made))
    ]
    more += _closing(
        [item for item in unanswered if item.section.within("numbered") or _is_counted(item)], made + more, cues
    )
    return sorted(distinct(made + more, 0), key=lambda item: (item.page or 0, item in made)) if more else made


def listed(paragraphs: list[Paragraph], cues: Cues) -> list[Recommendation]:
    """Those under a heading or a label of recommendations."""
    sections, summaries = _sections(paragraphs)
    found = [(section, list(_in_section(section, items, cues))) for section, items in sections.items()]
    tables = [(section, made) for section, made in found if sections[section][0].block.column]
    found = [(section, made) for section, made in found if not sections[section][0].block.column]
    brief = sum(len(made) for section, made in found if section in summaries)
    told = distinct([item for _, made in found for item in made], brief)
    # Beside the report's own, a table in its background is of earlier recommendations.
    tabled = [item for section, made in tables if not (told and section.within("other")) for item in made]
    return told + distinct([item for item in tabled if not _repeats(item, told)], 0)


def _sections(paragraphs: list[Paragraph]) -> tuple[dict[Section, list[Paragraph]], set[Section]]:
    """The sections of recommendations with their paragraphs, and those that only summarize, before the findings."""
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
    return sections, {section for section in early if detailed or section.within("summary")}


def _repeats(item: Recommendation, others: list[Recommendation]) -> bool:
    words = _words(item)
    return any(_likeness(words, _words(other)) >= 0.6 for other in others[:200])


def _words(item: Recommendation) -> set[str]:
    return {word for word in words_of(item.text.lower().rpartition("that: ")[2]) if len(word) > 3} - _IN_ALL


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(min(len(one), len(other)), 4)


def _in_section(section: Section, items: list[Paragraph], cues: Cues) -> Iterator[Recommendation]:
    if headings := _as_headings(items, cues):
        yield from (_made(unmarked(item.text), item) for item in headings)
        return
    has_list = any(MARKER.match(item.text) for item in items)
    lead: Paragraph | None = None
    count = 0
    for position, unit in enumerate(units(items)):
        text = unit[0].text
        if _is_stray(section, position, text, cues):
            continue
        list_at = next((at for at, item in enumerate(unit) if at and not item.block.continues), 0)
        if not has_list and (list_at or len(text) >= 600 or cues.advises.search(text)):
            lead = None  # Where no item is marked, a list ends at the first paragraph that cannot be one.
        if MARKER.match(text) or (lead and not has_list):
            yield from _item(unit, lead, count)
            count += 1
        elif list_at and not section.number and not _is_one(unit[list_at - 1].text, unit[list_at].text, cues):
            lead, entries = unit[list_at - 1], list(units(unit[list_at:]))
            yield from _before_list(unit[0], cues, leads=list_at == 1)
            yield from _items(entries, lead)
            count = len(entries)
        elif _is_advice(section, text, cues, first=position == 0, leads=bool(list_at), has_list=has_list):
            yield from _whole(unit, cues)


def _as_headings(items: list[Paragraph], cues: Cues) -> list[Paragraph]:
    """Recommendations set as headings, which the paragraphs explain. Not so where only the paragraphs are numbered."""
    leads = {id(item) for item, after in pairwise(items) if unmarked(after.text)[:1].islower()}
    headings = [item for item in items if item.block.kind == "heading" and id(item) not in leads]
    headings = [item for item in headings if not is_lead(item.text, cues)]
    counted = any(item.block.kind == "body" and item.text[0].isdigit() and MARKER.match(item.text) for item in items)
    return headings if headings and (not counted or MARKER.match(headings[0].text)) else []


def _is_stray(section: Section, position: int, text: str, cues: Cues) -> bool:
    if section.number and position and not cues.recommends.search(text) and not cues.advises.search(text):
        return True
    return bool(len(text) < 40 and cues.label(text)) or (position > _MOST_UNMARKED and not MARKER.match(text))


def _before_list(item: Paragraph, cues: Cues, *, leads: bool) -> Iterator[Recommendation]:
    """Those in the paragraph above a list. If it `leads` into the list, its last sentence belongs to the items."""
    for sentence in sentences(item.text)[: -1 if leads else None]:
        if cues.recommends.search(sentence) and not cues.announces.search(sentence):
            yield _made(sentence, item)


def _is_advice(section: Section, text: str, cues: Cues, *, first: bool, leads: bool, has_list: bool) -> bool:
    """Whether a paragraph that is no item of a list is a recommendation, with any list that it `leads`."""
    advises = cues.advises.search(text)
    if cues.no_recommendation.search(text) or (text.endswith(":") and not leads):
        return False
    if cues.announces.search(text) and not advises:
        return False
    worded = cues.recommends.search(text) or (advises and (leads or not has_list))
    return bool(worded) or (first and _is_single(section, text, has_list))


def _items(entries: Iterable[list[Paragraph]], lead: Paragraph) -> list[Recommendation]:
    return [made for count, entry in enumerate(entries) for made in _item(entry, lead, count)]


def _is_one(lead: str, first: str, cues: Cues) -> bool:
    """ "…should write procedures that include:" is one recommendation, and the list after it is its parts."""
    if first[0].isdigit():  # the auditor counts them
        return False
    last = lead[-400:].rpartition(". ")[2]
    advises = cues.advises.search(last) or cues.recommends.search(last)
    return bool(advises and cues.subordinate.search(last[-60:]) and not cues.announces.search(last))


def _is_single(section: Section, text: str, has_list: bool) -> bool:
    """A label or a singular heading is followed by the recommendation itself, even as a bare imperative."""
    if section.heading is None:
        return len(text) > 20
    singular = section.heading.text.lower().endswith(("ion", ":", "recommend")) and not has_list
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
    told = units([item for item in paragraphs if item.section.role not in ("response", "criteria")])
    found = [made for unit in told for made in _worded(unit, cues)]
    return distinct(found, sum(item.finding_ref is None for item in found))


def _worded(unit: list[Paragraph], cues: Cues) -> Iterator[Recommendation]:
    """The sentences of a paragraph that recommend something, and the list that its last one leads into."""
    first, *rest = unit
    lists = rest and _leads_own_list(first, cues)
    if not lists and (len(first.text) < 25 or not cues.recommends.search(first.text)):
        return
    for sentence in sentences(first.text):
        leads = rest and first.text.endswith(sentence) and not rest[0].block.continues
        advises = cues.recommends.search(sentence) or (lists and leads)
        if not advises or cues.no_recommendation.search(sentence) or cues.responds.search(sentence):
            continue
        if leads and _is_one(sentence, rest[0].text, cues):
            yield _made("\n\n".join([sentence, *(item.text for item in rest if item.page == first.page)]), first)
        elif leads:
            yield from _items(units(rest), first)
        elif len(sentence) >= 25:
            yield _made(sentence, first)


def _leads_own_list(item: Paragraph, cues: Cues) -> bool:
    """A list in the background or in the auditee's reply is not of the auditor's recommendations."""
    return is_lead(item.text, cues) and item.section.role != "other" and not item.section.within("response")


def _is_counted(item: Paragraph) -> bool:
    return bool(MARKER.match(item.text)) and item.text.lstrip("(")[0].isdigit()


def _closing(paragraphs: list[Paragraph], made: list[Recommendation], cues: Cues) -> list[Recommendation]:
    """Many offices end a finding with "Management should…", under no heading, and have no other recommendations."""
    told: dict[Section, list[Paragraph]] = defaultdict(list)
    for item in paragraphs:
        if item.section.role in ("numbered", "topic", "findings", "elements") and not item.section.within("summary"):
            told[item.section.within("numbered") or item.section].append(item)
    found = []
    for items in told.values():
        if any(cues.recommends.search(item.text) for item in items):
            continue
        for item in items[-2:] if len(items) > 2 else items[-1:]:
            said = unmarked(item.text)
            urged = [text for text in sentences(said) if cues.urges.match(text) and not cues.rule.search(text)]
            if urged and (said.startswith(urged[0]) or said.endswith(urged[-1])):
                found += [_made(text, item) for text in urged]
    return [item for item in found if not _repeats(item, made)]


def _by_shape(paragraphs: list[Paragraph], cues: Cues) -> list[Recommendation]:
    """With nothing else to go by, a heading or a numbered paragraph that opens "The Board should" is one."""
    found: list[Recommendation] = []
    last: Section | None = None
    for item in paragraphs:
        section = item.section
        if section.within("response", "other", "criteria"):
            continue
        texts = [section.heading.text] if section.heading and section is not last else []
        texts += [item.text] if item.text[0].isdigit() and MARKER.match(item.text) else []
        for text in texts:
            bare = cues.unnumbered(unmarked(cues.bare(text)))
            if (advice := cues.advises.search(bare[:80])) and "," not in bare[: advice.start()] and len(bare) > 25:
                page = section.heading.page if section.heading and text is section.heading.text else item.page
                found.append(_made(bare, item).model_copy(update={"page": page}))
        last = section
    return distinct(found, 0)


def _made(text: str, item: Paragraph) -> Recommendation:
    finding = item.section.within("numbered")
    outlined = re.match(r"(\d+)\.\d", item.section.number or item.text)  # 3.1 answers finding 3
    ref = finding.number if finding else outlined[1] if outlined else item.block.row
    return Recommendation(text=text, page=item.page, finding_ref=ref)


def distinct(made: list[Recommendation], brief: int) -> list[Recommendation]:
    """The first `brief` are from a summary, which repeats later ones in other words. The fuller wording is kept."""
    words = list(map(_words, made))
    dropped: set[int] = set()
    for early, one in enumerate(made[: min(brief, 100)]):
        alike = [
            (_likeness(words[early], words[late]), late)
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
