"""Recommendations, cut out by the document's structure."""

import re
from collections import defaultdict
from collections.abc import Iterator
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
    tables = [(section, made) for section, made in found if sections[section][0].block.column]
    found = [(section, made) for section, made in found if not sections[section][0].block.column]
    brief = sum(len(made) for section, made in found if section in early and (detailed or section.within("summary")))
    told = distinct([item for _, made in found for item in made], brief)
    # Beside the report's own, a table in its background is of earlier recommendations.
    tabled = [item for section, made in tables if not (told and section.within("other")) for item in made]
    return told + distinct([item for item in tabled if not _repeats(item, told)], 0)


def _repeats(item: Recommendation, others: list[Recommendation]) -> bool:
    words = _words(item)
    return any(_likeness(words, _words(other)) >= 0.6 for other in others[:200])


def _words(item: Recommendation) -> set[str]:
    return {word for word in words_of(item.text.lower().rpartition("that: ")[2]) if len(word) > 3} - _IN_ALL


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(min(len(one), len(other)), 4)


def _in_section(section: Section, items: list[Paragraph], cues: Cues) -> Iterator[Recommendation]:
    leads = {id(item) for item, after in pairwise(items) if unmarked(after.text)[:1].islower()}
    headings = [item for item in items if item.block.kind == "heading" and id(item) not in leads]
    if headings := [item for item in headings if not is_lead(item.text, cues)]:
        # The paragraphs under such headings explain them, but a numbered one is a recommendation too.
        counted = [
            item for item in items if item.block.kind == "body" and item.text[0].isdigit() and MARKER.match(item.text)
        ]
        if not counted or MARKER.match(headings[0].text):
            yield from (_made(unmarked(item.text), item) for item in headings)
            return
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
        elif at and not section.number and not _is_one(unit[at - 1].text, unit[at].text, cues):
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
            or (cues.advises.search(text) and (at or not has_list))
            or (position == 0 and _is_single(section, text, has_list))
        ):
            yield from _whole(unit, cues)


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
    found: list[Recommendation] = []
    for unit in units([item for item in paragraphs if item.section.role not in ("response", "criteria")]):
        text = unit[0].text
        lists = (
            len(unit) > 1
            and is_lead(text, cues)
            and unit[0].section.role not in ("other", "criteria")
            and not unit[0].section.within("response")
        )
        if not lists and (len(text) < 25 or not cues.recommends.search(text)):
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
            if last and _is_one(sentence, unit[1].text, cues):
                found.append(
                    _made(
                        "\n\n".join([sentence, *(item.text for item in unit[1:] if item.page == unit[0].page)]), unit[0]
                    )
                )
            elif last:
                found += [made for count, entry in enumerate(units(unit[1:])) for made in _item(entry, unit[0], count)]
            else:
                found.append(_made(sentence, unit[0]))
    return distinct(found, sum(item.finding_ref is None for item in found))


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
            bare = unmarked(cues.bare(text))
            bare = bare[number.end() :] if (number := cues.numbered.match(bare)) else bare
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
