"""Whether two records with one number are one report: by who published them and what they say.

In doubt they are two, because two can be made one with `corpus hide`, and an overwritten report is gone.
"""

import os
import re
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from enum import IntEnum
from functools import cached_property
from typing import Any

from tieout.domain.folder import Domain
from tieout.domain.names import state_name
from tieout.text.sentences import split_sentences
from tieout.text.words import words_of

CONTENT = ("findings", "recommendations", "passages", "text", "summary", "objectives")
"""The fields that hold a report's own words, the most telling first."""
PUBLISHER = ("organization", "jurisdiction", "state")

_PLACES = ("jurisdiction", "state")
_SLIGHT = frozenset({"the", "of", "for", "and", "s", "u", "us", "office"})
_SHORTEST_SENTENCE = 6
"""Words. A shorter line of a full text is a heading, which many reports have."""


class Nearness(IntEnum):
    """Of the files that two records came from. A file's base name says nothing."""

    APART = 0
    FOLDER = 1
    FILE = 2


class Sketch:
    """A record, as far as it tells one report from another."""

    def __init__(self, values: Mapping[str, Any], paths: Collection[str], domain: Domain) -> None:
        self.values = values
        self.paths = paths
        """None are known of a report that format 1 stored."""
        self._domain = domain

    @cached_property
    def title(self) -> str:
        """Empty where there is none, or the number stands for it."""
        title = plain(self.values.get("title") or "")
        return "" if plain(self.values["external_id"]).startswith(title) else title

    def name(self, field: str) -> str:
        given = str(self.values.get(field) or "")
        return (field in _PLACES and state_name(given, self._domain)) or given

    def texts(self, field: str) -> list[str]:
        items = self.values.get(field) or []
        return [items] if isinstance(items, str) else [one if isinstance(one, str) else one["text"] for one in items]

    def sentences(self, field: str) -> set[str]:
        spans = (
            words_of(line[start:end].lower())
            for text in self.texts(field)
            for line in text.split("\n\n")
            for start, end in split_sentences(line)
        )
        fewest = _SHORTEST_SENTENCE if field in ("passages", "text") else 1
        return {" ".join(words) for words in spans if len(words) >= fewest}


def plain(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.lower())


def nearness(one: Collection[str], other: Collection[str]) -> Nearness:
    if not one or not other:
        return Nearness.FOLDER
    if not set(one).isdisjoint(other):
        return Nearness.FILE
    folders = ({os.path.dirname(path) for path in paths} for paths in (one, other))  # noqa: PTH120
    return Nearness.FOLDER if set.intersection(*folders) else Nearness.APART


def is_same_report(new: Sketch, old: Sketch, *, together: bool = False) -> bool:
    """`together` says that they come in one ingest, where one cannot be a correction of the other."""
    near, kept = nearness(new.paths, old.paths), share_kept(new, old)
    titled = not new.title or not old.title or new.title == old.title
    if differ_in(new, old, PUBLISHER):
        return not together and near is Nearness.FILE and titled and (kept is None or kept > 0.5)
    if kept is None:
        return titled or (not together and (near is Nearness.FILE or _has_one_auditor(new, old)))
    if kept > (0.5 if titled else 0.8):
        return True
    return _is_rewritten(new, old, near, titled=titled, together=together)


def _is_rewritten(new: Sketch, old: Sketch, near: Nearness, *, titled: bool, together: bool) -> bool:
    """Whether records that share few sentences are still one report. `titled` says that their titles do not differ."""
    if near is Nearness.FILE:
        return titled or (not together and (_has_one_auditor(new, old) or _is_reworded(new, old)))
    if old.title and not new.title:  # a table that only adds to reports
        return near is Nearness.FOLDER or not together
    has_findings = bool(new.texts("findings") and old.texts("findings"))
    beside = near is Nearness.FOLDER and (not has_findings or _is_reworded(new, old))
    return titled and (_has_one_auditor(new, old) or beside)


def is_edition(new: Sketch, old: Sketch) -> bool:
    """For documents. Their numbers are read off a page, and an office uses one title and much wording every year."""
    if differ_in(new, old, PUBLISHER) and (nearness(new.paths, old.paths) < Nearness.FILE or new.title != old.title):
        return False
    return is_same_report(new, old) and (not _years_differ(new, old) or (share_kept(new, old) or 0) > 0.8)


def share_kept(new: Sketch, old: Sketch) -> float | None:
    """How many of the shorter one's sentences the other has. None if they have no part in common to compare."""
    for field in sorted(CONTENT, key=lambda field: field != "passages"):
        if new.texts(field) and old.texts(field) and (one := new.sentences(field)) and (other := old.sentences(field)):
            return len(one & other) / min(len(one), len(other))
    return None


def differ_in(one: Sketch, other: Sketch, fields: Collection[str]) -> bool:
    for field in fields:
        first, second = one.name(field), other.name(field)
        if first and second and first.lower() != second.lower() and (field in _PLACES or names_differ(first, second)):
            return True
    return False


def names_differ(one: str | None, other: str | None) -> bool:
    """Whether they differ by more than a slip, a word left out or an abbreviation. False if either is empty."""
    if not one or not other or one == other:
        return False
    shorter, longer = sorted(
        ([w for w in words_of(name.lower()) if w not in _SLIGHT] for name in (one, other)), key=len
    )
    initials = "".join(word[0] for word in words_of(max(one, other, key=len).lower()) if word not in ("of", "the"))
    return not all(
        (len(word) > 2 and word in initials) or any(SequenceMatcher(None, word, its).ratio() > 0.85 for its in longer)
        for word in shorter
    )


def _has_one_auditor(new: Sketch, old: Sketch) -> bool:
    named = bool(new.name("organization") and old.name("organization"))
    return named and not differ_in(new, old, ("auditee",)) and not _years_differ(new, old)


def _years_differ(new: Sketch, old: Sketch) -> bool:
    return len({sketch.name("published")[:4] for sketch in (new, old)} - {""}) > 1


def _is_reworded(new: Sketch, old: Sketch) -> bool:
    field = next(field for field in CONTENT if new.texts(field) and old.texts(field))
    one, other = (set(words_of(" ".join(sketch.texts(field)).lower())) for sketch in (new, old))
    return 2 * len(one & other) >= len(one | other)
