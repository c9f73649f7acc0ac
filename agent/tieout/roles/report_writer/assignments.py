"""The report's sections, each with examples that no other has used."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from tieout.contracts.analysis import Audit, Excerpt, Subject, Theme
from tieout.contracts.outline import Chapter, Part
from tieout.contracts.report import Amount, Section
from tieout.register.groups import LOSSES
from tieout.roles.report_writer.author import Assignment
from tieout.roles.report_writer.composer import Composer
from tieout.text.figures import figures, money_in
from tieout.text.stems import stems
from tieout.text.templates import capitalized

_EXAMPLES = {"full": 4, "programme": 2, "brief": 1}
_PROCEDURES = {"full": 4, "programme": 8, "brief": 3}
_BRIEF_THEMES = _THIN_PROCEDURES = 3
_WIDE = 6
"""A theme gets one more example for each this many reports, up to twice the usual number."""
_SERIAL, _RETOLD = 0.9, 0.6
"""The share of their words at which two quotations say the same: of serial audits, and within one report."""
_SOME = 6
_LARGEST = 10
_RATES = 4
"""The highest error rates that are quoted, after the first, which the summary has."""
_FULL_REPORT = 10
"""With fewer examples than this in all, each report's further results are quoted."""


def assign(composer: Composer) -> list[Assignment]:
    assigner, chapters = _Assigner(composer), composer.material.outline.chapters
    # Themes choose their examples first, wherever the outline puts them.
    order = sorted(chapters, key=lambda chapter: {"findings": 0, "causes": 1, "list": 3}.get(chapter.part, 2))
    sections = {chapter.id: list(assigner.chapter(chapter)) for chapter in order}
    return [assignment for chapter in chapters for assignment in sections[chapter.id]]


class _Assigner:
    def __init__(self, composer: Composer) -> None:
        self.material, self.say = composer.material, composer.say
        self.used: Counter[str] = Counter()
        self.quoted: dict[int, list[Excerpt]] = defaultdict(list)
        self.detailed: set[int] = set()
        self.sure = [audit for audit in self.material.counted if not audit.doubtful]
        themes = [theme for theme in self.material.analysis.themes if not theme.subject]
        apart = any(chapter.part == "causes" for chapter in self.material.outline.chapters)
        self.findings = [theme for theme in themes if theme.nature == "condition" or not apart] or themes
        self.causes = [theme for theme in themes if theme not in self.findings]
        self.tested_causes = [theme for theme in self.causes if theme.excerpts[1:] and self.material.sure(theme)]

    def chapter(self, chapter: Chapter) -> Iterator[Assignment]:
        analysis, part = self.material.analysis, chapter.part
        head = Assignment(Section(id=chapter.id, title=chapter.title, part=part), part, chapter.covers)
        below: list[Assignment] = []
        if part == "findings":
            below = self._findings(head)
        elif part == "causes":
            below = self._causes(head)
        elif part == "subjects":
            head.job, below = "heading", [self._subject(subject, chapter) for subject in analysis.subjects]
        elif part == "procedures":
            head.job, below = "heading", [self._procedure(theme, chapter) for theme in self._to_test()]
        else:
            self._fill(head)
        yield head
        yield from below
        for number, subsection in enumerate(chapter.subsections if part != "subjects" else [], 1):
            section = Section(id=f"{chapter.id}.{number}", title=subsection.title, part="custom", level=2)
            yield Assignment(section, "custom", subsection.covers, self._relevant(section.id))

    def _fill(self, head: Assignment) -> None:
        """A chapter that has no sections of its own."""
        material, analysis, part = self.material, self.material.analysis, head.section.part
        if part == "recommendations":
            head.groups, head.excerpts = analysis.recommendations, self._advice()
        elif part == "questions":
            asked = {one.id: one for one in (*material.priorities[: _SOME - 1], *self.tested_causes)}
            head.themes = list(asked.values())[: _THIN_PROCEDURES if material.is_thin else _SOME]
        elif part == "list":
            rates = (audit.sample for audit in material.sampled[1:] if audit.sample)
            head.excerpts = self._leading_results() + self._take(rates, _RATES) + self._related()
        elif part == "background":
            head.excerpts = self._take(analysis.background, 3)
        elif part == "financial":
            head.amounts = self._largest()
            head.excerpts = [one for amount in head.amounts for one in self._take([material.priced(amount)], 1)]
        elif part == "reading" and material.style != "brief" and self._results("adverse"):
            head.excerpts = self._take(self._results("clean"), 3)
        elif part == "custom":
            head.excerpts = self._relevant(head.section.id)

    def _to_test(self) -> list[Theme]:
        material = self.material
        main = [*material.priorities[: _PROCEDURES[material.style]], *self.tested_causes[:1]]
        main = main[: _THIN_PROCEDURES if material.is_thin and material.style == "full" else None]
        return list({one.id: one for one in main}.values())

    def _advice(self) -> list[Excerpt]:
        """One example of each group, and then recommendations that are in none."""
        analysis = self.material.analysis
        taken = [one for group in analysis.recommendations for one in self._take(group.excerpts, 1)]
        grouped = {one.evidence for group in analysis.recommendations for one in group.excerpts}
        for _ in range(3):
            taken += self._take((one for one in analysis.advice if one.evidence not in grouped), _SOME - len(taken))
        return taken

    def _take(self, excerpts: Iterable[Excerpt], most: int) -> list[Excerpt]:
        """The first that are fit to quote and not quoted elsewhere, one to a report."""
        taken: dict[int, Excerpt] = {}
        for excerpt in excerpts:
            is_new = excerpt.report_id not in taken and not self.used[excerpt.evidence]
            is_new = is_new and not any(_alike(excerpt, one, _RETOLD) for one in self.quoted[excerpt.report_id])
            if (
                len(taken) < most
                and is_new
                and not excerpt.awkward
                and not any(_alike(excerpt, one, _SERIAL) for one in taken.values())
            ):
                taken[excerpt.report_id] = excerpt
                self.used[excerpt.evidence] += 1
                self.quoted[excerpt.report_id].append(excerpt)
        return list(taken.values())

    def _relevant(self, section_id: str) -> list[Excerpt]:
        found = self.material.analysis.relevant.get(section_id, [])
        return self._take(found, _SOME) or found[:1]

    def _results(self, outcome: str) -> list[Excerpt]:
        """Each report's main result, with the most at stake first."""
        found = [one.headline for one in self.sure if one.outcome == outcome and one.headline]
        return sorted(found, key=lambda excerpt: -self.material.at_stake(excerpt.report_id))

    def _leading_results(self) -> list[Excerpt]:
        """What no other section has told: roll-ups, large sums, then main results, of the widest audits first."""
        material = self.material
        roll_ups = [material.audits[one.report_id] for one in material.analysis.overlaps if one.kind == "roll_up"]
        adverse = [audit for audit in self.sure if audit.outcome == "adverse"]
        told = self._take((one for audit in roll_ups for one in (*audit.priced[:1], audit.headline) if one), _SOME)
        told += self._take(self._larger_sums([*roll_ups, *adverse]), _SOME // 2)
        stated = {one.report_id for one in material.amounts if not one.doubt} & self.detailed
        untold = sorted((audit for audit in adverse if audit.report_id not in stated), key=self._need_of_telling)
        room = 2 * _SOME + len(adverse) // _WIDE
        told += self._take((audit.headline for audit in untold if audit.headline), room - len(told))
        return told + self._take(self._figures(adverse, [*roll_ups, *untold]), min(_SOME, room - len(told)))

    def _larger_sums(self, audits: Iterable[Audit]) -> list[Excerpt]:
        """Results with more money in them than their audit's main amount, the largest first."""
        sums = [
            (largest, one)
            for audit in audits
            for one in audit.others
            if (largest := max((sum_.value for sum_ in money_in(one.quote)), default=0))
            > self.material.at_stake(audit.report_id)
        ]
        return [one for _, one in sorted(sums, key=lambda pair: -pair[0])]

    def _figures(self, adverse: Iterable[Audit], untold: Iterable[Audit]) -> list[Excerpt]:
        """The lesser amounts of audits that have several, and then results that give a count or a rate."""
        largest = {one.evidence for one in self._largest()}
        lesser = [one for audit in adverse if audit.amounts[1:] for one in audit.priced if one.evidence not in largest]
        return lesser + [one for audit in untold for one in audit.others if figures(one.quote)]

    def _need_of_telling(self, audit: Audit) -> tuple[bool, bool, bool]:
        """An amount that only the source's words may give, then the widest audits, then those not yet quoted."""
        is_local = len(self.material.sources[audit.report_id].states) == 1
        return not any(one.doubt == "unsure" for one in audit.amounts), is_local, bool(self.quoted[audit.report_id])

    def _related(self) -> list[Excerpt]:
        """The main result of each report that may be off the topic, the largest amounts first."""
        doubtful = [audit for audit in self.material.audits.values() if audit.doubtful and audit.outcome == "adverse"]
        doubtful.sort(key=lambda audit: -max((one.value for one in audit.amounts), default=0))
        return self._take((one for audit in doubtful for one in (*audit.priced[:1], audit.headline) if one), _SOME)

    def _findings(self, head: Assignment) -> list[Assignment]:
        material = self.material
        shown = self.findings[:_BRIEF_THEMES] if material.style == "brief" else self.findings
        below = [self._theme(theme, "findings") for theme in shown]
        if below and material.style != "full":
            head.job = "heading"
            return below
        others = self._other_results()
        other = Assignment(head.section, "others", self.say("others_cover"), others, detailed=self._detail(others))
        if not below:
            head.job, head.excerpts, head.detailed = other.job, others, other.detailed
            return []
        head.job = "heading"
        other.section = Section(
            id=f"{head.section.id}.other", title=self.say("other_findings"), part="findings", level=2
        )
        spread = Section(id=f"{head.section.id}.states", title=self.say("by_state"), part="findings", level=2)
        return [*below, other, Assignment(spread, "states")]

    def _other_results(self) -> list[Excerpt]:
        """Of the reports under no theme, and of any while the report is short."""
        material = self.material
        themed = {one.report_id for theme in material.analysis.themes for one in theme.excerpts}
        kept = {theme.excerpts[0].evidence for theme in self.causes} | {one.evidence for one in self._largest()}
        others = self._take((one for one in self._results("adverse") if one.report_id not in themed), 2 * _SOME)
        for _ in range(_SOME):
            room = (_BRIEF_THEMES if material.style == "brief" else _FULL_REPORT) - self.used.total()
            adverse = (audit for audit in self.sure if audit.outcome == "adverse")
            results = (one for audit in adverse for one in (audit.headline, *audit.others) if one)
            others += self._take((one for one in results if one.evidence not in kept), room)
        return others

    def _causes(self, head: Assignment) -> list[Assignment]:
        below = [self._theme(theme, "causes") for theme in self.causes]
        stated = self._take((cause for theme in self.findings for cause in theme.causes), 3 if below else _SOME)
        if not below:
            head.excerpts = stated
            return []
        other = Section(id=f"{head.section.id}.other", title=self.say("other_causes"), part="causes", level=2)
        head.job = "heading"
        return [*below, Assignment(other, "causes", head.covers, stated)]

    def _theme(self, theme: Theme, part: Part) -> Assignment:
        """The example that states it best, then those with the most at stake that are not yet stated, then the rest."""
        material, usual = self.material, _EXAMPLES[self.material.style]
        most = min(usual + len(theme.excerpts) // _WIDE, 2 * usual) if material.style == "full" else usual
        costly = [
            one for one in theme.excerpts if one.report_id not in self.detailed and material.at_stake(one.report_id)
        ]
        costly.sort(key=lambda one: -material.at_stake(one.report_id))
        excerpts = self._take([*theme.excerpts[:1], *costly, *theme.excerpts], most)
        if not excerpts:
            # A theme with no example is worse than an awkward one, or one used twice. But none is used a third time.
            excerpts = [
                one for one in sorted(theme.excerpts, key=lambda one: one.awkward) if self.used[one.evidence] < 2
            ][:1]
            self.used.update(one.evidence for one in excerpts)
        evidence = [one.evidence for excerpt in theme.excerpts for one in (excerpt, excerpt.lead_in) if one]
        section = Section(
            id=f"theme.{theme.id}",
            title=theme.heading,
            part=part,
            level=2,
            theme=theme.id,
            evidence=list(dict.fromkeys(evidence)),
        )
        return Assignment(section, "theme", excerpts=excerpts, themes=[theme], detailed=self._detail(excerpts))

    def _detail(self, excerpts: Iterable[Excerpt]) -> set[int]:
        new = {excerpt.report_id for excerpt in excerpts if self.material.style != "brief"} - self.detailed
        self.detailed |= new
        return new

    def _subject(self, subject: Subject, chapter: Chapter) -> Assignment:
        themes = [theme for theme in self.material.analysis.themes if theme.subject == subject.id]
        section = Section(id=f"{chapter.id}.{subject.id}", title=subject.name, part="subjects", level=2)
        largest = (
            one
            for one in self.material.amounts
            if one.report_id in subject.report_ids and one.kind in LOSSES and not one.doubt
        )
        amounts = list(islice(largest, 1))
        excerpts = self._take(map(self.material.priced, amounts), 1)
        excerpts += [one for theme in themes for one in self._take(theme.excerpts, 1)]
        return Assignment(section, "subject", excerpts=excerpts, amounts=amounts, themes=themes, subject=subject)

    def _procedure(self, theme: Theme, chapter: Chapter) -> Assignment:
        counted = {excerpt.report_id for excerpt in theme.excerpts}
        wanted = set(stems(f"{theme.heading} {theme.requirement}")) - set(stems(self.material.question.frame.subject))
        linked = [group for group in self.material.analysis.recommendations if theme.id in group.themes]
        advice = [one for group in linked for one in group.excerpts if one.report_id in counted]
        shared = {one.evidence: len(wanted & set(stems(one.quote))) for one in advice}
        advice = sorted((one for one in advice if shared[one.evidence] > 1), key=lambda one: -shared[one.evidence])
        section = Section(
            id=f"{chapter.id}.{theme.id}", title=capitalized(theme.requirement), part="procedures", level=2
        )
        return Assignment(section, "procedure", excerpts=self._take(advice, 1), themes=[theme])

    def _is_quotable(self, amount: Amount) -> bool:
        """An amount that may have been misread is given only in the source's words."""
        said = self.material.priced(amount)
        return amount.doubt == "unsure" and not said.awkward and not self.used[said.evidence]

    def _largest(self) -> list[Amount]:
        """The largest of all, and the largest of each kind."""
        amounts = [one for one in self.material.amounts if not one.doubt or self._is_quotable(one)]
        leaders = {one.kind: one for one in reversed(amounts)}.values()
        named = [one for place, one in enumerate(amounts) if place < _LARGEST or one in leaders]
        return list({one.evidence: one for one in reversed(named)}.values())[::-1]


def _alike(one: Excerpt, other: Excerpt, share: float) -> bool:
    mine, theirs = set(stems(one.quote)), set(stems(other.quote))
    return len(mine & theirs) >= share * len(mine | theirs)
