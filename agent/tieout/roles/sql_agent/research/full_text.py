"""Choosing, from a long full text, the few sentences that state its results on the question."""

import math
import re
from collections.abc import Iterator, Sequence

from tieout.roles.sql_agent.research.extract import Haul, Sentence, sentences_of
from tieout.roles.sql_agent.research.needs import ADVERSE, MONEY, Brief, element
from tieout.roles.sql_agent.research.phrases import boilerplate_pattern, cue_pattern, stemmed
from tieout.roles.sql_agent.research.texts import Row

_PASSAGES_PER_SENTENCE = 2
_HIGHLIGHTS = 4
"""Reports put their highlights within about this many passages."""
_RESULTS = ("findings", "causes", "financial")
_HEADING = 90
_SHORTEST, _LONGEST = 6, 90
"""Words in a sentence."""

_LAYOUT = re.compile(
    r"\.{4,}|(?:\. ){4,}|_{4,}|\||https?://|www\.|@|^(?:Figure|Table|Source|Note|Appendix|Exhibit|See)\b"
)
_FINISHED = re.compile(r"[.;][”\"’')\]]*\d{0,3}(?:\s*\(p\w*\.? ?\d+\)?)?$")
_NEEDS_CONTEXT = re.compile(r"(?:This|These|That|Those|It|They|Such|He|She|Both|Others?|The (?:former|latter|other))\b")
_LIST_ITEM = re.compile(r"(?<!\S)(?:\d{1,2}[.)]|[a-z][.)]|[•●▪◦■\uf0b7\uf0a7*–-])\s*$")


def choose(haul: Haul, passages: Sequence[Row], brief: Brief, *, wholly_on_topic: bool, wanted_only: bool) -> None:
    """Take the best sentences from the passages of one report, up to the chapter's cap."""
    report_id, cap = passages[0].report_id, brief.need.cap
    # What a second search looks for was not among the first choice, so it gets some room of its own.
    room = cap // 2 + 1 if wanted_only else cap - haul.from_full_text[report_id]
    ranked = _ranked(_auditors_own(passages, brief), brief, wholly_on_topic, wanted_only)
    scored: list[tuple[float, Sentence]] = []
    if brief.need.name == "findings" and wholly_on_topic and not wanted_only:
        scored += [(math.inf, sentence) for sentence in _highlighted(passages, brief)]
    for bearing, row in ranked[: cap * _PASSAGES_PER_SENTENCE]:
        scored += [(bearing + score, sentence) for score, sentence in _candidates(row, brief, wanted_only)]
    for _, sentence in sorted(scored, key=lambda pair: (-pair[0], pair[1].row.row_id, pair[1].start)):
        if sentence in haul:
            continue
        if room <= 0:
            haul.capped.add(report_id)
            break
        haul.add(sentence)
        room -= 1


def _auditors_own(passages: Sequence[Row], brief: Brief) -> Sequence[Row]:
    """Reprints are other audits' results. Notes to financial statements are the auditee's, and full of negatives."""
    own = list(_outside("reprints", passages, brief))
    return list(_outside("notes", own, brief)) if brief.need.name in _RESULTS else own


def _outside(part: str, passages: Sequence[Row], brief: Brief) -> Iterator[Row]:
    opens, closes = (cue_pattern(brief.domain, name) for name in (part, f"after_{part}"))
    if not (opens and closes):
        yield from passages
        return
    inside = False
    for row in sorted(passages, key=lambda row: row.position):
        began = inside or bool(opens.match(row.text[:_HEADING].lower().lstrip()))
        for line in (line.lower().strip() for line in row.text.splitlines() if len(line) < _HEADING):
            inside = bool(opens.match(line)) or (inside and not closes.match(line))
        if not (began and inside):
            yield row


def _highlighted(passages: Sequence[Row], brief: Brief) -> Iterator[Sentence]:
    """What stands under "What we found" on the opening pages is a result, however gently it is put."""
    opens, closes = (cue_pattern(brief.domain, name) for name in ("highlights", "after_highlights"))
    inside = False
    for row in sorted((row for row in passages if row.position < _HIGHLIGHTS), key=lambda row: row.position):
        for sentence in sentences_of(row) if opens and closes else ():
            opening = " ".join(sentence.text.lower().lstrip(") ").split()[:6])
            if opens and opens.match(opening):
                inside = True
            elif closes and closes.match(opening):
                inside = False
            elif inside and _is_prose(sentence.text) and _FINISHED.search(sentence.text):
                yield sentence


def _ranked(passages: Sequence[Row], brief: Brief, wholly_on_topic: bool, wanted_only: bool) -> list[tuple[float, Row]]:
    """The passages worth reading, best first, each with what its place and subject add to its sentences."""
    cues = cue_pattern(brief.domain, brief.need.name)
    ranked = []
    for row in passages:
        if brief.need.name == "financial" and not wanted_only and not MONEY.search(row.text):
            continue
        stems = stemmed(row.text)
        wanted = sum(one.is_in(stems) for one in brief.wanted)
        cued = len(set(cues.findall(row.text.lower()))) if cues else int(brief.need.name != "custom")
        if not wanted and (wanted_only or not cued):
            continue
        share = brief.bearing(stems)
        if not wholly_on_topic and share <= 0.5:
            continue
        # The auditee's own letter and the appendices come last, and their words are not the auditor's results.
        bearing = 2 * share + 2 / (1 + max(row.position - _HIGHLIGHTS, 0) / 10)
        bearing += any(one.is_in(stems) for one in brief.programmes)
        ranked.append((bearing + min(cued, 6) / 2 + 2 * min(wanted, 2), bearing, row))
    return [(bearing, row) for _, bearing, row in sorted(ranked, key=lambda three: (-three[0], three[2].row_id))]


def _candidates(row: Row, brief: Brief, wanted_only: bool) -> Iterator[tuple[float, Sentence]]:
    boilerplate, cues = boilerplate_pattern(brief.domain), cue_pattern(brief.domain, brief.need.name)
    verdicts, doubts = cue_pattern(brief.domain, "verdicts"), cue_pattern(brief.domain, "not_results")
    listing = False
    for sentence in sentences_of(row):
        text = sentence.text
        lowered = text.lower()
        item = listing and bool(_LIST_ITEM.search(row.text, max(sentence.start - 6, 0), sentence.start))
        if brief.need.name == "recommendations" and not wanted_only:
            if text.endswith(":"):
                listing = bool(cues and cues.search(lowered))
                continue
            if item and len(text.split()) >= _SHORTEST:
                yield 2, sentence
                continue
        if not _is_prose(text) or (boilerplate and boilerplate.search(lowered)):
            continue
        if brief.need.name in _RESULTS and doubts and doubts.search(lowered):
            continue
        wanted = brief.is_wanted(text)
        cued = len(set(cues.findall(lowered))) if cues else 1
        if not wanted and (wanted_only or not cued or not _states_it(text, brief)):
            continue
        kind = element(text, brief.domain)
        verdict, share = verdicts is None or bool(verdicts.search(lowered)), brief.topic.share(stemmed(text))
        # With no full stop it is a heading or a scrap of a table, and only a heading that states a failure is of use.
        if not _FINISHED.search(text) and not (kind in ADVERSE and verdict and text[-1].isalpha()):
            continue
        if brief.need.name in _RESULTS and not (wanted or verdict or share > 0.5 or row.position < _HIGHLIGHTS):
            continue
        score = 2 * (share + wanted + verdict) + min(cued, 2) / 2 + bool(MONEY.search(text)) / 2
        yield score + (kind in ADVERSE) - 2 * bool(_NEEDS_CONTEXT.match(text)), sentence


def _states_it(text: str, brief: Brief) -> bool:
    """A full text is mostly explanation, so more is asked of its sentences than of a summary's."""
    must_be_adverse = brief.need.name in ("causes", "financial")
    return brief.meets_need(text) and (not must_be_adverse or element(text, brief.domain) in ADVERSE)


def _is_prose(text: str) -> bool:
    words = text.split()
    if (
        not _SHORTEST <= len(words) <= _LONGEST
        or not (text[0].isupper() or text[0] in '0123456789$“"')
        or _LAYOUT.search(text)
    ):
        return False
    return sum(word[0].isalpha() for word in words) >= 0.7 * len(words)
