"""Findings, cut out by the document's structure."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from tieout.contracts.corpus import Finding
from tieout.ingest.documents.blocks import MARKER, is_closed, pieces, sentences
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.sections import Paragraph, Section, is_statement, leading, units
from tieout.text.sentences import split_sentences

_LENGTH = 1500
"""A finding takes no more paragraphs after this many characters..."""
_RESULTS = 5
"""...but for this many that say "we found", or give an amount that was wrong."""
_FEW = 8
"""In a section with more paragraphs than this, only those that sound like results are findings."""


def findings(paragraphs: list[Paragraph], cues: Cues) -> list[Finding]:
    """Numbered findings are the auditor's own list. Otherwise, those told in brief and then those told in full."""
    prose = [item for item in paragraphs if not item.block.column]
    if found := numbered(prose, cues):
        return found
    found = list(_by_section(prose, cues))
    if not any(item.section.role in ("findings", "topic") for item in prose):
        found += _advised_on(prose, cues)
    return [*found, *_tabled(paragraphs, found)] or _body(prose, cues) or _by_wording(prose, cues)


def _sections(paragraphs: list[Paragraph]) -> Iterator[tuple[Section, list[Paragraph], list[Paragraph]]]:
    """Each section with its paragraphs, and those of the next."""
    groups = [list(grouped) for _, grouped in groupby(paragraphs, key=lambda item: item.section)]
    return ((items[0].section, items, after) for items, after in pairwise([*groups, []]))


def _advised_on(paragraphs: list[Paragraph], cues: Cues) -> Iterator[Finding]:
    """Whatever its chapter is called, a section that leads to a recommendation of its own is a finding."""
    for section, items, after in _sections(paragraphs):
        if section.role == "" and section.heading and _is_advised(items, after, cues):
            yield from _headed(section, items, cues)


def _body(paragraphs: list[Paragraph], cues: Cues) -> list[Finding]:
    """The headed sections between the background and the recommendations, taken as findings."""
    roles = [item.section.role for item in paragraphs]
    start = next((at for at, role in enumerate(roles) if role in ("other", "objectives")), len(roles))
    end = max((at for at, role in enumerate(roles) if role == "recommendations"), default=0)
    return [
        finding
        for section, items, _ in _sections(paragraphs[start:end])
        if section.role == "" and section.heading
        for finding in _headed(section, items, cues)
    ]


def _is_advised(items: list[Paragraph], after: list[Paragraph], cues: Cues) -> bool:
    if after and after[0].section.role == "recommendations" and after[0].section.rank <= items[0].section.rank:
        return True
    return len(items) > 1 and (
        any(cues.recommends.match(item.text) for item in items[1:]) or bool(cues.urges.match(items[-1].text))
    )


def _tabled(paragraphs: list[Paragraph], told: list[Finding]) -> Iterator[Finding]:
    """The cells of a table of findings, less those that only list what the text tells."""
    known = " ".join(finding.text for finding in told).lower()
    cells = (item for item in paragraphs if item.block.column and item.section.role == "findings")
    for (_, page), grouped in groupby(cells, lambda item: (item.section, item.page)):
        items = list(grouped)
        text = "\n\n".join(item.text for item in items)
        if len(text) > 20 and not items[0].section.within("response") and text.lower().strip("*.") not in known:
            yield from (Finding(text=piece, page=page, ref=items[0].block.row) for piece in pieces(text))


def numbered(paragraphs: list[Paragraph], cues: Cues) -> list[Finding]:
    parts: dict[Section, list[Paragraph]] = defaultdict(list)
    for item in paragraphs:
        finding = item.section.within("numbered")
        if finding:
            parts[finding] += [item] if item.section.role in ("numbered", "elements", "findings") else []
    # A response, or a note on earlier audits, names findings too; but it does not set out their condition and cause.
    parts = {
        section: items
        for section, items in parts.items()
        if not (section.parent and section.parent.role in ("response", "other"))
        or any(item.section.role == "elements" for item in items)
    }
    # A summary may list the findings by number before the report tells each in full.
    sizes = {section: sum(len(item.text) for item in items) for section, items in parts.items()}
    names = {section: _name(section, items, cues) for section, items in parts.items()}
    fullest = {names[section]: section for section in sorted(parts, key=sizes.__getitem__)}
    kept = [section for section in parts if fullest[names[section]] is section or len(parts[section]) > 2]
    return [finding for section in kept for finding in _headed(section, parts[section], cues)]


def _name(section: Section, items: list[Paragraph], cues: Cues) -> tuple[str, str | None]:
    """A numbered finding's kind and number: Observation 1 is not Finding 1. The usual kind is empty."""
    opening = section.heading.text if section.heading else items[0].label if items else ""
    named = cues.numbered.match(cues.bare(opening))
    return "" if not named or cues.usual_numbered.search(named[0]) else named[0].split()[0].lower(), section.number


def _by_section(paragraphs: list[Paragraph], cues: Cues) -> Iterator[Finding]:
    divided = {item.section.parent for item in paragraphs if item.section.role == "topic"}
    for section, items, after in _sections(paragraphs):
        if section.within("response", "recommendations") or _is_checked_off(items, after, cues):
            continue
        if section.role in ("results", "findings", "summary"):
            yield from _by_paragraph(section, items, cues, divided=section in divided)
        elif section.role in ("topic", "elements") and any(_is_prose(item.text) for item in items):
            heading = section.heading.text if section.heading else ""
            chief = section.parent is not None and section.parent.role == "findings"
            stated = section.role == "elements" or chief or heading.count(" ") > 7 or is_statement(heading, cues)
            found = _headed(section, items, cues)
            if stated or _is_advised(items, after, cues) or any(_reports(finding.text, cues) for finding in found):
                yield from found


def _by_paragraph(section: Section, items: list[Paragraph], cues: Cues, *, divided: bool) -> Iterator[Finding]:
    """Each paragraph of a short section of results is a finding. Where subsections follow, only the first is sure."""
    told = [
        unit
        for unit in units(items)
        if _is_prose(unit[-1].text) or len(unit) > 1 or unit[0].label or MARKER.match(unit[0].text)
    ]
    short = section.role != "summary" and len(told) <= _FEW
    for count, unit in enumerate(told[: 5 * _FEW]):
        found = list(_told(unit, cues))
        if (short and (count == 0 or not divided)) or any(_reports(finding.text, cues) for finding in found):
            yield from found


def _is_checked_off(items: list[Paragraph], after: list[Paragraph], cues: Cues) -> bool:
    """A compliance review says of each area "Finding: none", or counts the deficiencies that it then describes."""
    if len(items) > 1 or not items[0].label or len(split_sentences(items[0].text)) > 1:
        return False
    described = after and after[0].section.role == "elements" and cues.tallies.search(items[0].text)
    return bool(described or cues.nothing_found.search(items[0].text))


def _by_wording(paragraphs: list[Paragraph], cues: Cues) -> list[Finding]:
    """With no heading to go by, the auditor must say "we found", unless the whole is as short as a summary."""
    loose = [item for item in paragraphs if item.section.role in ("", "other", "objectives", "summary")]
    brief = len(loose) < 25
    return [
        finding
        for unit in units(loose)
        if cues.found.search(unit[0].text)
        or (brief and not unit[0].section.within("other") and _reports(unit[0].text, cues))
        for finding in _told(unit, cues)
    ]


def _reports(text: str, cues: Cues) -> bool:
    """Whether it says what was found, and not only what a rule requires."""
    if cues.found.search(text):
        return True
    for sentence in sentences(text) if cues.fault.search(text) else ():
        fault = cues.fault.search(sentence)
        if fault and (not cues.rule.search(sentence, 0, fault.start()) or cues.contrast.search(sentence)):
            return True
    return False


def _gives_result(text: str, cues: Cues) -> bool:
    return (" found " in text and cues.found.search(text) is not None) or ("$" in text and _reports(text, cues))


def _is_prose(text: str) -> bool:
    """Whether it is a paragraph and not a stray cell or caption. A paragraph may lack its full stop."""
    return is_closed(text) or sum(word.islower() and len(word) > 2 for word in text.split()) > 7


def _headed(section: Section, items: list[Paragraph], cues: Cues) -> list[Finding]:
    """A heading and the paragraphs that open its section. A cause, an effect or a result is kept however late."""
    opening, later = _excerpt(items, cues)
    texts = [
        (item.label * (item.section.role == "elements") + item.text, item.page)
        for item in opening + later
        if not _is_off_the_finding(item.text, cues)
    ]
    if section.heading and not (texts and section.role == "elements" and cues.label(section.heading.text)):
        heading = "" if section.heading.text.endswith(":") else cues.unnumbered(cues.bare(section.heading.text))
        if heading and (not texts or texts[0][1] == section.heading.page):
            texts.insert(0, (heading, section.heading.page))
    labeled = any(item.section is not section for item in opening + later)
    wanted = {item.page for item in (opening + later if labeled else later)}
    ref = section.number if section.role == "numbered" else None
    return [Finding(text=text, page=page, ref=ref) for page, text in _by_page(texts, wanted)]


def _excerpt(items: list[Paragraph], cues: Cues) -> tuple[list[Paragraph], list[Paragraph]]:
    """The opening paragraphs, and the later ones that give a result or open a part of the finding."""
    prose = [
        item for item in items if _is_prose(item.text) or len(item.text) > 100 or item.label or MARKER.match(item.text)
    ]
    opening = leading(prose, _LENGTH)
    later, results = [], 0
    for before, item in pairwise(prose[max(len(opening) - 1, 0) :]):
        result = results < _RESULTS and _gives_result(item.text, cues)
        if result or item.section is not before.section:
            later.append(item)
            results += result
    return opening, later


def _is_off_the_finding(text: str, cues: Cues) -> bool:
    boilerplate = len(text) <= 400 and cues.boilerplate.search(text)
    return bool(
        boilerplate or cues.recommends.match(text) or cues.responds.match(text) or cues.replies.search(text[:200])
    )


def _by_page(texts: list[tuple[str, int | None]], wanted: set[int | None]) -> Iterator[tuple[int | None, str]]:
    """A finding has one page. What is on a later one is kept if it is wanted, or if the first says too little."""
    pages = [(page, "\n\n".join(text for text, _ in group)) for page, group in groupby(texts, lambda text: text[1])]
    for count, (page, text) in enumerate(pages):
        if count == 0 or page in wanted or (count == 1 and len(pages[0][1]) < _LENGTH / 3):
            yield from ((page, piece) for piece in pieces(text) if len(piece) > 30 or len(pages) == 1)


def _told(unit: list[Paragraph], cues: Cues) -> Iterator[Finding]:
    """A paragraph of results, less what it says of objectives, recommendations and the response."""
    first = unit[0].text
    spans = split_sentences(first)
    listed = MARKER.match(first) or first.endswith("should:") or "ecommend" in first
    if spans and listed and cues.advises.search(first[slice(*spans[0])]) and not _reports(first, cues):
        return
    kept, preamble = _results_in(first, spans, cues)
    if not kept or first[0].islower():
        return
    if preamble and len(unit) == 1 and not _reports(first[kept[0][0] : kept[-1][1]], cues):
        return
    texts = [(first[kept[0][0] : kept[-1][1]], unit[0].page)]
    if kept[-1] == spans[-1]:
        texts += [(item.text, item.page) for item in unit[1:]]
    for page, group in groupby(texts, key=lambda text: text[1]):
        for text in pieces("\n\n".join(text for text, _ in group)):
            if len(text) > 40:
                yield Finding(text=text, page=page)


def _results_in(text: str, spans: list[tuple[int, int]], cues: Cues) -> tuple[list[tuple[int, int]], bool]:
    """The run of sentences that may be results, and whether objectives or methods come before it."""
    kept: list[tuple[int, int]] = []
    preamble = False
    for start, end in spans:
        sentence = text[start:end]
        if cues.not_finding.search(sentence):
            if not cues.objective.search(sentence) or (kept and _reports(text[kept[0][0] : kept[-1][1]], cues)):
                break
            kept, preamble = [], True
        elif not kept and cues.method.match(sentence) and not cues.found.search(sentence):
            preamble = True
        else:
            kept.append((start, end))
    return kept, preamble
