"""The parts of a report, cut out by the document's structure."""

from dataclasses import dataclass, field
from itertools import groupby, takewhile

from tieout.contracts.corpus import Finding, Recommendation
from tieout.ingest.documents.blocks import MARKER, is_closed, sentences
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.findings import findings, numbered
from tieout.ingest.documents.recommendations import listed, recommendations
from tieout.ingest.documents.sections import Paragraph, leading, unmarked
from tieout.text.sentences import split_sentences

_SUMMARY = 1200
_OPENING = 60
"""What has no heading is sought among this many opening paragraphs."""

Objective = tuple[str, int | None]


@dataclass
class Contents:
    summary: str | None = None
    objectives: list[Objective] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    recommendations: list[Recommendation] = field(default_factory=list)
    response: str | None = None


def cut_out(paragraphs: list[Paragraph], cues: Cues) -> Contents:
    # An appendix reprints letters and older findings; but some reports keep their findings in one.
    main = [item for item in paragraphs if not item.section.within("appendix")]
    appended = [item for item in paragraphs if item.section.within("appendix")]
    found = findings(main, cues) or numbered(appended, cues)
    refs = {finding.ref for finding in found}
    advised = recommendations(main, cues) or listed(appended, cues)
    return Contents(
        _summary(main),
        _objectives(main, cues) or _objectives([item for item in appended if item.section.role == "objectives"], cues),
        found,
        [item if item.finding_ref in refs else item.model_copy(update={"finding_ref": None}) for item in advised],
        _response(main, cues),
    )


def _summary(paragraphs: list[Paragraph]) -> str | None:
    for role in ("summary", "results"):
        chosen = [item for item in paragraphs if item.section.role == role and len(item.text) > 60]
        if chosen := [item for item in chosen if item.section is chosen[0].section and is_closed(item.text)]:
            return "\n\n".join(item.text for item in leading(chosen, _SUMMARY))
    return None


def _objectives(paragraphs: list[Paragraph], cues: Cues) -> list[Objective]:
    headed = [at for at, item in enumerate(paragraphs) if item.section.role == "objectives"]
    opening = [at for at, item in enumerate(paragraphs[:_OPENING]) if item.section.role in ("", "summary", "other")]
    for position in (*headed[:20], *opening):
        item = paragraphs[position]
        if cues.objective.search(item.text):
            stated = [text for text in sentences(item.text) if cues.objective.search(text)]
            if stated and stated[-1].endswith(":") and (items := _items(paragraphs, position + 1)):
                return items
            if stated := [text for text in stated if not cues.recommends.search(text)]:
                return [(text, item.page) for text in stated]
    for position in headed[:1]:
        item = paragraphs[position]
        if items := _items(paragraphs, position + item.text.endswith(":")):
            return items
        if len(item.text) < 400:
            return [(item.text, item.page)]
    return []


def _items(paragraphs: list[Paragraph], start: int) -> list[Objective]:
    items = takewhile(lambda item: MARKER.match(item.text), paragraphs[start : start + 40])
    return [(unmarked(item.text), item.page) for item in items]


def _response(paragraphs: list[Paragraph], cues: Cues) -> str | None:
    """From each response, the paragraph that takes a position. Failing that, the auditor's account of it."""
    taken, others = [], []
    for _, grouped in groupby(
        (item for item in paragraphs if item.section.role == "response"), lambda item: item.section
    ):
        items = list(grouped)
        if position := next(filter(None, (_from_position(item.text, cues) for item in items[:6])), None):
            taken.append(position)
        elif is_closed(items[0].text):
            others.append(items[0].text)
    if not taken:
        told = (item.text for item in paragraphs[: 2 * _OPENING])
        taken = [text] if (text := next(filter(None, (_from_position(text, cues) for text in told)), None)) else others
    return "\n\n".join(list(dict.fromkeys(taken))[:12]) or None


def _from_position(text: str, cues: Cues) -> str | None:
    if not cues.responds.search(text):
        return None
    return next((text[start:] for start, end in split_sentences(text) if cues.responds.search(text[start:end])), None)
