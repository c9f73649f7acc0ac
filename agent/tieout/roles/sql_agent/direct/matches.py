"""What the fitted ranker sees of a statement: how it meets the question's words, and what the register marks in it."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.roles.sql_agent.direct.terms import Term, Text, pair_share, prepared, weight_of
from tieout.text.figures import Figure, figures
from tieout.text.stems import STOP_WORDS, stem, stems, stop_stems, tokens

Features = dict[str, float]

_FIGURES = {
    "duration": {"duration"},
    "percent": {"percent", "fraction"},
    "count": {"count", "percent", "fraction"},
    "money": {"money"},
    "year": {"year", "day"},
}
"""By qualifier, the figures that can answer."""
_MEASURES = ("money", "percent", "count", "fraction")
_POINTER = re.compile(r"\b(?:figure|table|exhibit|appendix|page|pg\.|recommendation|finding|chapter) \d+", re.I)
_TIME = re.compile(r"[ -](?:\w+ )?(?:minute|hour|day|week|month|year|time)s?\b")
_SHORT_FORM = re.compile(r"\(([A-Z]{3,6})s?\)")
_BESIDE = 45
"""Characters on either side of a figure within which stands what it measures."""
_RUN = 10
_WEIGHED = 70
"""The most statements of one report that are ranked."""
_HELD = 0.8
_TELLING, _TELLING_SUBJECT = 0.45, 0.3
_LEAST_TELLING = 0.6
"""Words that together tell less than this say little, even in a statement that has them all."""


class Matches:
    """Where the question's words, and words like them, stand in one report."""

    def __init__(self, sheet: Sheet, report_id: int, rows: Sequence[Row], marks: Mapping[int, set[str]]) -> None:
        self._sheet, self._rows, self._marks = sheet, rows, marks
        self._places = {row["id"]: place for place, row in enumerate(rows)}
        self._stems = [tokens(row["text"]) for row in rows]
        lines = [f" {' '.join(one)} \n" for one in self._stems]
        text, ends = "".join(lines), list(accumulate(map(len, lines)))
        source, self._terms = sheet.sources[report_id], sheet.terms
        head = prepared(" . ".join([source.title, source.auditee or "", *source.programmes, *source.states]))
        short = _short_forms(rows)
        self._held = [_where(_with_short_forms(term, short), text, ends) for term in self._terms]
        self._title = set(stems(source.title))
        self._text = text
        self.is_follow_up = " follow up " in head.stems or " followup " in head.stems
        self.is_follow_up |= sheet.kind.lookup == "follow_up" and any(
            " " in hint and hint in source.title.lower() for hint in sheet.kind.hints
        )
        self._titled = [term.likeness(head) for term in self._terms]
        self._telling = [self._how_telling(at) for at in range(len(self._terms))]
        self._asked = next((kinds for name, kinds in _FIGURES.items() if sheet.has(name)), set())
        self._own_figures = {one.value for one in figures(sheet.part.text)}
        self._kin: dict[object, list[int]] = defaultdict(list)
        for place, row in enumerate(rows):
            self._kin[row["element"]].append(place)
        self._focus, whole = [0.0] * len(rows), max(sum(self._telling), _LEAST_TELLING)
        for telling, held in zip(self._telling, self._held, strict=True):
            for place, sureness in held.items():
                self._focus[place] += telling * sureness / whole
        self._best = max(self._focus, default=0.0)
        self._findings = [self._by_finding(held) for held in self._held]

    def _how_telling(self, at: int) -> float:
        """A word of the title found the report, and one that most statements have does little to pick one of them."""
        having = sum(sureness >= _HELD for sureness in self._held[at].values())
        rarity = math.log((len(self._rows) + 2) / (having + 1)) / math.log(len(self._rows) + 2)
        return math.sqrt(self._terms[at].weight) * rarity * (0.3 if self._titled[at] >= _HELD else 1.0)

    def _by_finding(self, held: Mapping[int, float]) -> dict[int | None, float]:
        found: dict[int | None, float] = {}
        for place, sureness in held.items():
            finding = self._rows[place]["finding"]
            found[finding] = max(sureness, found.get(finding, 0.0))
        return found

    def _sureness(self, place: int) -> list[float]:
        return [held.get(place, 0.0) for held in self._held]

    def _told(self, sureness: Sequence[float]) -> float:
        return sum(map(math.prod, zip(self._telling, sureness, strict=True))) / max(sum(self._telling), _LEAST_TELLING)

    def _covered(self, sureness: Sequence[float]) -> float:
        pairs = zip(self._terms, sureness, strict=True)
        return sum(term.weight * one for term, one in pairs) / (weight_of(self._terms) or 1.0)

    def has_focus(self, row: Row) -> bool:
        """Whether it has words of the question's subject beyond those that found the report."""
        subject, own = self._sheet.part.subject.split(), self._sureness(self._places[row["id"]])
        return self._told([one * (term.word in subject) for term, one in zip(self._terms, own, strict=True)]) > 0.3

    def _is_hinted(self, place: int) -> bool:
        text = self._rows[place]["text"].lower()
        return any(hint in text for hint in self._sheet.kind.hints)

    def _may_answer(self, place: int) -> bool:
        """An objective repeats the question, and a recommendation does not say what became of it."""
        row, lookup = self._rows[place], self._sheet.kind.lookup
        is_aside = lookup in ("whether", "digest") or (lookup == "statements" and not self._is_hinted(place))
        is_aside &= "method" not in self._sheet.kind.elements
        if row["text"].endswith("?") or (row["element"] == "method" and is_aside):
            return False
        if place and self._title.issuperset(set(self._stems[place]) - stop_stems()) and row["text"][-1:].isalpha():
            return False  # the title again, on a cover or at the head of a page
        if lookup != "follow_up" or self.is_follow_up:
            return True
        is_marked = any(mark.endswith("status") for mark in self._marks.get(row["id"], ()))
        is_told = self._is_hinted(place) and row["element"] not in ("recommendation", "criteria", "method")
        return is_marked or is_told or row["element"] == "follow_up"

    def promising(self) -> list[Row]:
        """Those that are worth ranking. Words pick half of them, and the element and an early place the rest."""
        wanted = self._sheet.kind.elements
        places = list(filter(self._may_answer, range(len(self._rows))))
        if len(places) <= _WEIGHED:
            return [self._rows[at] for at in places]
        has_digits = [bool(self._asked) and bool(re.search(r"\d", row["text"])) for row in self._rows]
        words = [
            self._focus[at] / (self._best or 1) + 0.3 * has_digits[at] + 0.3 / (1 + at / 40)
            for at in range(len(self._rows))
        ]
        forms = [
            0.7 * words[at]
            + 0.4 * (row["id"] in self._marks)
            + 1 / (1 + at / 25)
            + (row["element"] in wanted or self._is_hinted(at))
            for at, row in enumerate(self._rows)
        ]
        kept = {at for some in (words, forms) for at in sorted(places, key=lambda at: -some[at])[: _WEIGHED // 2]}
        return [self._rows[at] for at in sorted(kept)]

    def features(self, row: Row, kind: str) -> Features:
        place, text = self._places[row["id"]], " ".join(row["text"].split())
        stated = self._figures(text)
        marks = {row["element"], f"by {row['speaker']}", *self._marks.get(row["id"], ()), *(name for name, _ in stated)}
        words = self._words(row, place, text) | self._beside(text, [one for name, one in stated if name in self._asked])
        form = self._form(row, place, text) | self._salience([one for _, one in stated])
        found = words | form | self._of_report | dict.fromkeys(marks, 1.0)
        found |= {f"{kind}: {name}": value for name, value in (words | form).items()}
        found |= {f"{sign}: {mark}": 1.0 for sign in (kind, *self._signs) for mark in marks}
        found |= {f"{kind}: ~{one}": 0.5 for one in self._stems[place][:60] if one.isalpha()}
        return found | {f"^{one}": 1.0 for one in self._stems[place][:1]}

    @cached_property
    def _signs(self) -> list[str]:
        part = self._sheet.part
        return [*(f"@{one}" for one in part.signs), *(f"+{one}" for one in part.qualifiers)]

    def _words(self, row: Row, place: int, text: str) -> Features:
        own, focus = self._sureness(place), self._focus[place]

        def adds(others: Sequence[float]) -> float:
            return self._told([max(other - one, 0.0) for one, other in zip(own, others, strict=True)])

        most = max(range(len(own)), key=self._telling.__getitem__, default=None)
        rare = (told * one for told, one in zip(self._telling, own, strict=True) if one >= _HELD)
        has_findings = row["finding"] is not None
        return {
            "focus": focus,
            "focus exact": self._told([one >= _HELD for one in own]),
            "focus of best": focus / max(self._best, 0.2),
            "focus squared": focus**2,
            "rare word": max(rare, default=0.0),
            "focus is best": 0 < self._best <= focus,
            "most telling": 0.0 if most is None else own[most],
            "untitled words": math.log1p(sum(one for one, head in zip(own, self._titled, strict=True) if head < _HELD)),
            "covered": self._covered(own),
            "covered with title": self._covered(list(map(max, own, self._titled))),
            "pairs": pair_share(self._terms, text),
            "together": self._together(place) if focus else 0.0,
            "like the title": len(self._title.intersection(self._stems[place])) / (len(self._title) + 2),
            "no focus": focus < 0.1 < self._best,
            "before adds": adds(self._sureness(place - 1)),
            "after adds": adds(self._sureness(place + 1)),
            "lead-in adds": adds(self._sureness(self._places.get(row["lead_in_id"], -1))),
            "finding adds": adds([one.get(row["finding"], 0.0) for one in self._findings]) if has_findings else 0.0,
            "finding in scope": row["finding"] in self._sheet.findings.get(row["report_id"], ()),
            "year asked": any(str(year) in text for year in self._sheet.part.years),
        }

    def _together(self, place: int) -> float:
        """The most of the question that a few neighboring words have."""
        words, held = self._stems[place], self._sureness(place)
        runs = (Text(f" {' '.join(words[at : at + _RUN])} ", "") for at in range(0, len(words), _RUN // 2))
        pairs = list(zip(self._terms, held, strict=True))
        return max(self._covered([one and term.likeness(run) for term, one in pairs]) for run in runs)

    def _figures(self, text: str) -> list[tuple[str, Figure]]:
        """With their kinds. One that the question gives is no answer to it."""
        found = figures(_POINTER.sub(lambda pointer: " " * len(pointer[0]), text))
        return [
            ("duration" if one.kind == "count" and _TIME.match(text, one.end) else one.kind, one)
            for one in found
            if one.value not in self._own_figures
        ]

    def _beside(self, text: str, asked: Sequence[Figure]) -> Features:
        after = [prepared(text[one.end : one.end + _BESIDE // 2]) for one in asked]
        return {
            "figure asked": bool(asked),
            "figure lacking": bool(self._asked) and not asked,
            "figure beside": max((self.beside(text, one.start, one.end) for one in asked), default=0.0),
            "figure counts": max((term.likeness(one) for one in after for term in self._terms[:2]), default=0.0),
        }

    def _salience(self, stated: Sequence[Figure]) -> Features:
        """A report tells its main figures more than once."""
        exact = [f" {' '.join(tokens(one.text))} " for one in stated if one.kind in _MEASURES and len(one.text) > 2]
        return {
            "figure retold": math.log(max(map(self._text.count, exact), default=1) or 1),
            "other figure": bool(self._asked) and any(one.kind in _MEASURES for one in stated),
        }

    def beside(self, text: str, start: int, end: int) -> float:
        """How much of the question stands around these characters of a statement."""
        around = prepared(text[max(0, start - _BESIDE) : end + _BESIDE])
        return self._told([term.likeness(around) for term in self._terms])

    def _form(self, row: Row, place: int, text: str) -> Features:
        length, kin = len(text.split()), self._kin[row["element"]]
        return {
            "of the kind": row["element"] in self._sheet.kind.elements,
            "hinted": self._is_hinted(place),
            "place": math.log1p(place) / 2,
            "place in element": math.log(bisect_right(kin, place)) / 2,
            "opens": place == 0,
            "length": math.log1p(min(length, 60)) / 2,
            "short": length < 7 and row["lead_in_id"] is None,
            "long": length > 80,
            "digits": sum(map(str.isdigit, text)) > len(text) / 5,
            "unfinished": not text.endswith((".", ":", "”", ")", ";")) and row["lead_in_id"] is None,
            "item": row["lead_in_id"] is not None,
            "confidence": row["confidence"],
        }

    @cached_property
    def _of_report(self) -> Features:
        """Alike for all its statements, and for its silence: they choose among reports."""
        size = math.log1p(len(self._rows)) / 2
        return {"report best": self._best, "report lacks": self._lacks(), "report size": size} | {
            "lacks most": max(self._lacking, default=0.0)
        }

    @cached_property
    def _lacking(self) -> list[float]:
        """Of each word of the question, the weight that the report has nowhere."""
        anywhere = (max([titled, *held.values()]) for held, titled in zip(self._held, self._titled, strict=True))
        return [term.weight * (1 - one) for term, one in zip(self._terms, anywhere, strict=True)]

    @cached_property
    def unmentioned(self) -> list[Term]:
        """The telling words of the question's subject that it has nowhere, nor any like them. Names found it."""
        subject = self._sheet.part.subject.split()
        return [
            term
            for term, lacking in zip(self._terms, self._lacking, strict=True)
            if lacking == term.weight >= (_TELLING_SUBJECT if term.is_subject else _TELLING)
            and term.word in subject
            and term.word.islower()
        ]

    def _lacks(self) -> float:
        return sum(self._lacking) / (weight_of(self._terms) or 1.0)

    def silence(self, kind: str, marks: Collection[str]) -> Features:
        """Of the choice that no statement answers. `marks` are all that the report has."""
        wanted = self._sheet.kind.elements
        own = {
            "": 1.0,
            "lacks": self._lacks(),
            "best": self._best,
            "unhinted": bool(self._sheet.kind.hints) and not any(map(self._is_hinted, range(len(self._rows)))),
            "lacks most": max(self._lacking, default=0.0),
            "size": math.log1p(len(self._rows)) / 2,
            "none of the kind": bool(wanted) and not any(name in self._kin for name in wanted),
        }
        found = {f"silent {name}": value for name, value in own.items()}
        found |= {f"{kind}: silent {name}": value for name, value in own.items()}
        found |= {f"{kind}: silent with {mark}": 1.0 for mark in marks}
        return found | {f"{sign}: silent": 1.0 for sign in self._signs} | self._of_report


def _short_forms(rows: Sequence[Row]) -> dict[str, Text]:
    """A report that has once said "field training officers (FTO)" then says only "FTOs"."""
    found: dict[str, Text] = {}
    for row in rows:
        for one in _SHORT_FORM.finditer(row["text"]):
            words = [word for word in row["text"][: one.start()].split() if word not in STOP_WORDS]
            found.setdefault(f" {stem(one[1])} ", prepared(" ".join(words[-len(one[1]) :])))
    return found


def _with_short_forms(term: Term, short: Mapping[str, Text]) -> Term:
    own = [(sign, sureness) for sign, long in short.items() if (sureness := min(term.likeness(long), _HELD)) >= 0.7]
    return term._replace(signs=tuple(sorted([*term.signs, *own], key=lambda sign: -sign[1])))


def _where(term: Term, text: str, ends: Sequence[int]) -> dict[int, float]:
    """How surely each line of the stems has it."""
    found: dict[int, float] = {}
    for sign, sureness in term.signs:
        at = text.find(sign)
        while at >= 0:
            line = bisect_right(ends, at)
            found.setdefault(line, sureness)
            at = text.find(sign, ends[line])
    return found
