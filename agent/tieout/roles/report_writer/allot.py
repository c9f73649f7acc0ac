"""The report's sections, and the evidence allotted to each before any is written, so that none repeats another."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tieout.contracts.analysis import Excerpt, RecommendationGroup, Theme
from tieout.contracts.outline import Chapter, Part, Subsection
from tieout.contracts.report import Section
from tieout.contracts.settings import Style
from tieout.corpus.search.index import stems, variants
from tieout.domain.folder import Domain
from tieout.roles.report_writer.material import Material

_EXAMPLES: dict[Style, int] = {"full": 4, "programme": 2, "brief": 1}
_PROCEDURES: dict[Style, int] = {"full": 4, "programme": 8, "brief": 3}
_BRIEF_THEMES = 3
_SUMMARY_THEMES = 4
_SUMMARY_QUOTE_WORDS = 48
_LEANS = re.compile(
    r"(?:this|these|it|they|of (?:this|that|these|those)|the remaining|.*\bsuch(?! as))\b", re.IGNORECASE
)
_WIDE = 15
"""A theme of this many reports gets one more example."""
_ALL_EXAMPLES = 36
"""A theme that has most of the reports gets its share of this many, so that few themes do not make a thin report."""
_GROUPS = 6
_QUESTIONS = 6
_CUSTOM_EXAMPLES = 6
_OTHERS = 6
_FURTHER = 12
_OTHERS_COVER = "Results that fit no theme, the largest first: a bullet for each."
_TABLES: dict[Part, str] = {"findings": "themes-by-state", "financial": "amounts-by-kind", "reading": "reports-by-year"}


@dataclass
class Assignment:
    """A section that is still to be written."""

    section: Section
    job: str
    """A part of the outline, or "theme", "procedure" or "heading" (which has no text of its own)."""
    covers: str = ""
    excerpts: list[Excerpt] = field(default_factory=list)
    themes: list[Theme] = field(default_factory=list)
    groups: list[tuple[RecommendationGroup, list[Excerpt]]] = field(default_factory=list)
    """Each with its examples."""
    detailed: set[int] = field(default_factory=set)
    """The reports whose sample result and amount are stated here, and nowhere else in the prose."""


def allot(material: Material, domain: Domain) -> list[Assignment]:
    allotter = _Allotter(material, domain)
    chapters = material.outline.chapters
    # The summary chooses first and the themes next, wherever the outline puts them.
    order = sorted(chapters, key=lambda chapter: {"summary": 0, "findings": 1, "causes": 2}.get(chapter.part, 3))
    sections = {chapter.id: allotter.chapter(chapter) for chapter in order}
    return [assignment for chapter in chapters for assignment in sections[chapter.id]]


class _Allotter:
    def __init__(self, material: Material, domain: Domain) -> None:
        self.material, self.domain = material, domain
        self.quoted: dict[int, list[str]] = defaultdict(list)
        self.detailed: set[int] = set()
        themes = material.analysis.themes
        apart = any(chapter.part == "causes" for chapter in material.outline.chapters)
        self.conditions = [theme for theme in themes if theme.nature == "condition"] or themes
        self.causes = [theme for theme in themes if theme not in self.conditions]
        self.findings = self.conditions if apart else self.conditions + self.causes

    def chapter(self, chapter: Chapter) -> list[Assignment]:
        material, analysis, part = self.material, self.material.analysis, chapter.part
        tables = [table.id for table in found.tables] if (found := material.research.get(chapter.id)) else []
        numbers_only = "findings" not in {other.part for other in material.outline.chapters}
        if (
            _TABLES.get(part) in material.tables
            and material.style != "brief"
            and not (numbers_only and part == "reading")
        ):
            tables.append(_TABLES[part])
        head = Assignment(Section(id=chapter.id, title=chapter.title, part=part, tables=tables), part, chapter.covers)
        below: list[Assignment] = []
        if part == "summary":
            # In a brief, the themes themselves follow at once.
            whole = self._leading() + [cause for cause in self.causes[:1] if len(cause.excerpts) > 1]
            head.themes = whole[:1] if material.style == "brief" else whole
            head.excerpts = self._headlines()
        elif part == "findings":
            head.job = "heading"
            shown = self.findings[:_BRIEF_THEMES] if material.style == "brief" else self.findings
            below = [self._theme(theme, part) for theme in shown]
            if not shown:
                head.job, head.excerpts = "custom", self._take(self._results("adverse"), 2 * _CUSTOM_EXAMPLES)
                head.excerpts += self._further(_FURTHER - len(head.excerpts))
            elif material.style == "full" and (others := self._others()):
                section = Section(id=f"{chapter.id}.other", title="Other findings", part=part, level=2)
                below.append(
                    Assignment(
                        section,
                        "custom",
                        _OTHERS_COVER,
                        others,
                        detailed={one.report_id for one in others} - self.detailed,
                    )
                )
            if len(material.question.frame.states) == 1:
                head.section = head.section.model_copy(update={"tables": [t for t in tables if t != _TABLES[part]]})
            elif shown and tables:
                spread = Section(id=f"{chapter.id}.states", title="Themes by state", part=part, level=2, tables=tables)
                head.section = head.section.model_copy(update={"tables": []})
                below.append(Assignment(spread, "heading"))
        elif part == "causes":
            below = [self._theme(theme, part) for theme in self.causes]
            themed = {excerpt.evidence for theme in self.causes for excerpt in theme.excerpts}
            stated = [cause for theme in self.conditions for cause in theme.causes if cause.evidence not in themed]
            head.excerpts = self._take(stated, 2 if below else 5)
            if below:
                other = head.section.model_copy(
                    update={"id": f"{chapter.id}.other", "title": "Other causes", "level": 2}
                )
                below.append(Assignment(other, part, chapter.covers, head.excerpts))
                head.job, head.excerpts = "heading", []
        elif part == "background":
            head.excerpts = self._take(analysis.background, 3)
        elif part == "financial":
            head.excerpts = self._largest_of_each_kind()
        elif part == "recommendations":
            head.groups = [(group, self._take(group.excerpts, 1)) for group in analysis.recommendations[:_GROUPS]]
            head.excerpts = [excerpt for _, examples in head.groups for excerpt in examples]
        elif part == "procedures":
            head.job = "heading"
            main = self.conditions[: _PROCEDURES[material.style]]
            main += self._costliest(main) * (material.style != "brief") + self.causes[:1]
            below = [self._procedure(theme, chapter) for theme in main]
        elif part == "questions":
            head.themes = (self.conditions[: _QUESTIONS - 1] + self.causes)[:_QUESTIONS]
        elif part == "reading" and material.style != "brief":
            head.excerpts = self._take(self._results("clean"), 3)
        elif part == "custom":
            head.excerpts = self._about(chapter, chapter) if chapter.look_for or not chapter.subsections else []
        for number, subsection in enumerate(chapter.subsections, 1):
            section = Section(id=f"{chapter.id}.{number}", title=subsection.title, part="custom", level=2)
            below.append(Assignment(section, "custom", subsection.covers, self._about(subsection, chapter)))
        return [head, *below]

    def _take(self, excerpts: Iterable[Excerpt], most: int) -> list[Excerpt]:
        """The first that are not quoted elsewhere, one to a report."""
        taken: dict[int, Excerpt] = {}
        for excerpt in excerpts:
            if len(taken) < most and excerpt.report_id not in taken and not self._used(excerpt):
                if any(_alike(excerpt, other) for other in taken.values()):
                    continue
                taken[excerpt.report_id] = excerpt
                self.quoted[excerpt.report_id].append(_words(excerpt))
        return list(taken.values())

    def _used(self, excerpt: Excerpt) -> int:
        """How often. A long report has one sentence in several places, so the words count and not their place."""
        words = _words(excerpt)
        return sum(quote in words or words in quote for quote in self.quoted[excerpt.report_id])

    def _results(self, outcome: str) -> list[Excerpt]:
        """Each report's main result, with the most at stake first."""
        material = self.material
        found = [one.headline for one in material.analysis.readings if one.outcome == outcome and one.headline]
        return sorted(found, key=lambda excerpt: -material.at_stake(excerpt.report_id))

    def _leading(self) -> list[Theme]:
        """The most widespread, each from other reports than the last, and the one with the most at stake."""
        distinct: dict[frozenset[int], Theme] = {}
        for theme in self.conditions:
            distinct.setdefault(frozenset(excerpt.report_id for excerpt in theme.excerpts), theme)
        themes = list(distinct.values()) if len(distinct) > 2 else self.conditions
        costliest = self._costliest(themes[: _SUMMARY_THEMES - 1])
        return themes[: _SUMMARY_THEMES - len(costliest)] + costliest

    def _further(self, most: int) -> list[Excerpt]:
        """Where a few long reports are all there is, each has more to say than its main result."""
        readings = [one for one in self.material.analysis.readings if one.report_id not in self.material.repeats]
        taken: list[Excerpt] = []
        for _ in range(_OTHERS if len(readings) <= _FURTHER else 0):
            taken += self._take((other for one in readings for other in one.others), most - len(taken))
        return sorted(taken, key=lambda excerpt: excerpt.report_id)

    def _others(self) -> list[Excerpt]:
        material = self.material
        themed = {excerpt.report_id for theme in material.analysis.themes for excerpt in theme.excerpts}
        unthemed = [one for one in self._results("adverse") if one.report_id not in themed | material.repeats]
        taken = self._take(unthemed, _OTHERS)
        return taken + self._further(_FURTHER - len(taken) - len(material.analysis.themes))

    def _headlines(self) -> list[Excerpt]:
        """The widest result, if an audit sums up others, and the largest."""
        material = self.material
        reissued = {overlap.report_id for overlap in material.analysis.overlaps if overlap.kind == "reissue"}
        results = [
            excerpt
            for excerpt in map(_shortened, self._results("adverse") or self._results("clean"))
            if excerpt.report_id not in reissued and len(excerpt.quote.split()) <= _SUMMARY_QUOTE_WORDS
        ]
        # Money lost comes before money that might be saved.
        results.sort(key=lambda one: bool((amount := material.main_amount(one.report_id)) and amount.kind == "savings"))
        results.sort(key=lambda one: bool(_LEANS.match(one.quote)))
        widest = [
            excerpt for excerpt in results if excerpt.report_id in material.repeats and not _LEANS.match(excerpt.quote)
        ]
        taken = self._take([*results[:1], *widest[:1], *results], 2)
        self.detailed |= {excerpt.report_id for excerpt in taken}
        return taken

    def _theme(self, theme: Theme, part: Part) -> Assignment:
        """The example that states it best, those with the most at stake that are not yet stated, then the next best."""
        material = self.material
        fresh = [excerpt for excerpt in theme.excerpts if not self._used(excerpt)]
        costly = [one for one in fresh if one.report_id not in self.detailed and material.size(one)]
        costly = [one for one in costly if not _LEANS.match(_words(one))]
        costly.sort(key=material.size, reverse=True)
        most = _EXAMPLES[material.style]
        if len(theme.excerpts) < 2 * most and most > 2:
            most -= 1
        elif most > 2:
            share = _ALL_EXAMPLES * len(theme.excerpts) // sum(len(one.excerpts) for one in material.analysis.themes)
            most = max(most + (len(theme.excerpts) >= _WIDE), min(share, len(theme.excerpts) // 2, 2 * most))
        excerpts = self._take([*fresh[:1], *costly[: max(most - 1, 2)], *fresh], most)
        if not excerpts and (again := min(theme.excerpts, key=self._used, default=None)):
            # A theme with no example is worse than a quotation used twice, but never a third time.
            excerpts = [again] if self._used(again) < 2 else []
            self.quoted[again.report_id].append(_words(again))
        detailed = {excerpt.report_id for excerpt in excerpts} - self.detailed
        self.detailed |= detailed
        section = Section(
            id=f"theme.{theme.id}",
            title=theme.heading,
            part=part,
            level=2,
            theme=theme.id,
            evidence=[excerpt.evidence for excerpt in theme.excerpts],
        )
        return Assignment(section, "theme", excerpts=excerpts, themes=[theme], detailed=detailed)

    def _costliest(self, chosen: list[Theme]) -> list[Theme]:
        """The theme behind the largest amount, if that is none of those chosen."""
        largest = next(iter(self.material.largest_amounts().values()), None)
        if largest is None:
            return []
        words = set(stems(self.material.evidence[largest.evidence].quote))
        priced = [
            theme
            for theme in self.conditions
            for one in theme.excerpts
            if one.report_id == largest.report_id and len(words & set(stems(one.quote))) >= len(words) / 5
        ]
        return [] if any(theme in chosen for theme in priced) else priced[:1]

    def _procedure(self, theme: Theme, chapter: Chapter) -> Assignment:
        counted = {excerpt.report_id for excerpt in theme.excerpts}
        linked = [group for group in self.material.analysis.recommendations if theme.id in group.themes]
        wanted = set(stems(f"{theme.heading} {theme.requirement}")) - set(stems(self.material.question.frame.subject))
        advice = [excerpt for group in linked for excerpt in group.excerpts if excerpt.report_id in counted]
        shared = {excerpt.evidence: len(wanted & set(stems(excerpt.quote))) for excerpt in advice}
        advice = sorted((one for one in advice if shared[one.evidence] > 1), key=lambda one: -shared[one.evidence])
        title = theme.requirement[:1].upper() + theme.requirement[1:]
        section = Section(id=f"{chapter.id}.{theme.id}", title=title, part="procedures", level=2)
        return Assignment(section, "procedure", excerpts=self._take(advice, 1), themes=[theme])

    def _largest_of_each_kind(self) -> list[Excerpt]:
        material = self.material
        largest = material.largest_amounts().values()
        if material.run.settings.get("model"):
            # Prose that ranks amounts needs the largest, even if the summary has one of them too.
            return [material.whole(amount.evidence) for amount in largest]
        trimmed = {one.headline.evidence: one.headline for one in material.analysis.readings if one.headline}
        quoted = (
            one
            if (one := trimmed.get(amount.evidence)) and amount.text in one.quote
            else material.whole(amount.evidence)
            for amount in largest
        )
        return self._take(quoted, len(largest))

    def _about(self, wanted: Chapter | Subsection, chapter: Chapter) -> list[Excerpt]:
        found = self.material.research.get(chapter.id)
        pool = found.evidence if found and chapter.part == "custom" else list(self.material.evidence)
        ranked = bearing_on(wanted.look_for or [wanted.title], pool, self.material, self.domain)
        if not ranked and wanted is chapter:
            ranked = [self.material.whole(name) for name in pool if found and name in self.material.evidence]
        return self._take(ranked, _CUSTOM_EXAMPLES) or ranked[:1]


def _words(excerpt: Excerpt) -> str:
    return " ".join((excerpt.item or excerpt.quote).split()).rstrip(".")


def _shortened(excerpt: Excerpt) -> Excerpt:
    """A long result without the breakdown that follows its amount."""
    head = re.split(r", (?:including|consisting of|which included)\b|; ", excerpt.quote)[0]
    is_long = len(excerpt.quote.split()) > _SUMMARY_QUOTE_WORDS
    return excerpt.model_copy(update={"quote": head}) if is_long and "$" in head else excerpt


def _alike(one: Excerpt, other: Excerpt) -> bool:
    """Serial audits repeat a sentence word for word."""
    mine, theirs = (set(stems(excerpt.item or excerpt.quote)) for excerpt in (one, other))
    return len(mine & theirs) >= 0.9 * len(mine | theirs)


def bearing_on(phrases: Sequence[str], pool: Iterable[str], material: Material, domain: Domain) -> list[Excerpt]:
    """The evidence that holds any of the phrases or their synonyms: findings first, then by how many it holds."""
    wanted = [[set(stems(one)) for one in (phrase, *variants(phrase, domain))] for phrase in phrases]
    ranked = []
    for piece in (material.evidence[name] for name in pool if name in material.evidence):
        words = set(stems(piece.quote))
        if held := sum(any(form and form <= words for form in forms) for forms in wanted):
            finding = material.analysis.elements.get(piece.id) in ("condition", "cause", "effect")
            ranked.append(((not finding, -held), piece.id))
    return [material.whole(name) for _, name in sorted(ranked, key=lambda pair: pair[0])]
