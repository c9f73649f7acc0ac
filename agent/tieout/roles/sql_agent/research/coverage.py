"""Whether a chapter's evidence covers what it should, and what the reader is told where it does not."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from tieout.contracts.corpus import Source
from tieout.roles.sql_agent.research.extract import Haul
from tieout.roles.sql_agent.research.needs import RESULTS, Brief, Sought, element
from tieout.roles.sql_agent.research.phrases import Wording, stemmed

_NAMED = 5
_ENOUGH_RESULTS = 3


class Coverage(NamedTuple):
    sentences: int
    reports: int
    silent: list[Source]
    """Reports that gave nothing, where every report should give something."""
    unfound: list[Sought]
    newest: int | None
    """The year of the newest report that gave evidence."""
    stale: bool
    lags: bool
    """The scope has newer reports, which gave nothing."""

    @property
    def holds(self) -> bool:
        """Age is left out of this: no further query can make the evidence newer."""
        return bool(self.sentences) and not self.silent and not self.unfound

    def __str__(self) -> str:
        parts = [f"{counted(self.sentences, 'sentence')} from {counted(self.reports, 'report')}"]
        if self.silent:
            parts.append(f"nothing from {counted(len(self.silent), 'report')}")
        if self.unfound:
            parts.append(f"not found: {', '.join(thing.title for thing in self.unfound)}")
        if self.newest:
            parts.append(f"the newest is from {self.newest}{', which is old' if self.stale else ''}")
        return "; ".join(parts) + "."


def evaluate(haul: Haul, brief: Brief, sources: Sequence[Source], today: date) -> Coverage:
    heard = haul.reports()
    unfound = list(brief.sought)
    for sentence in haul:
        if not unfound:
            break
        stems = stemmed(sentence.text)
        unfound = [thing for thing in unfound if not (thing.hint or thing.is_in(stems))]
    years = [source.year for source in sources if source.report_id in heard and source.year]
    newest = max((year for year in years if year <= today.year), default=None)
    stale = newest is not None and today.year - newest > brief.domain.load("research", Wording).stale_after_years
    lags = any((newest or 0) < (source.year or 0) <= today.year for source in sources)
    silent = [source for source in sources if source.report_id not in heard] if brief.need.name == "findings" else []
    return Coverage(len(haul), len(heard), silent, unfound, newest, stale, lags)


def answered(haul: Haul, brief: Brief, sources: Sequence[Source]) -> set[int]:
    """Those of the reports whose full text a chapter can do without."""
    if brief.need.name == "custom":
        return set()
    if brief.need.name != "findings":
        return {sentence.row.report_id for sentence in haul if sentence.row.kind != "auditee_response"}
    among = {source.report_id for source in sources}
    titled = {source.report_id for source in sources if brief.on_topic(source.title)}
    results: Counter[int] = Counter()
    for sentence in haul:
        row = sentence.row
        if row.report_id not in among or row.kind == "passages":
            continue
        if row.report_id in titled or brief.on_topic(sentence.text):
            results[row.report_id] += element(sentence.text, brief.domain) in RESULTS
    return {report_id for report_id, count in results.items() if count >= _ENOUGH_RESULTS}


def limits(coverage: Coverage, brief: Brief, haul: Haul, title: str, today: date) -> list[str]:
    said = []
    # Results and an auditor's own subject are always a choice from a full text. The rest is, only past the cap.
    chosen = set(haul.from_full_text) if brief.need.name in ("findings", "custom") else haul.capped
    if chosen and brief.need.name != "background":
        cap = max(brief.need.cap, *haul.from_full_text.values())
        said.append(
            f"For “{title}”, at most {cap} sentences were chosen from the full text of "
            f"{'one report' if len(chosen) == 1 else f'each of {len(chosen):,} reports'}, which may say more."
        )
    if coverage.silent:
        said.append(
            f"No statement of results on the question was found in {counted(len(coverage.silent), 'report')} in scope "
            f"({named(coverage.silent)}), so only the title could be used."
        )
    if missing := [f"“{thing.title}”" for thing in coverage.unfound if not thing.hint]:
        said.append(f"Nothing on {' or '.join(missing)} was found in the reports studied.")
    # The findings speak for the whole scope, so another chapter says this only where its own evidence is older still.
    own = brief.need.name == "custom" and coverage.lags
    if coverage.stale and coverage.newest and (own or brief.need.name == "findings"):
        subject = "The newest evidence" + (f" on “{title}”" if own else "")
        said.append(
            f"{subject} was published in {coverage.newest}, {today.year - coverage.newest} years ago; "
            "rules and practice may have changed since."
        )
    return said


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def named(sources: Sequence[Source]) -> str:
    more = f" and {len(sources) - _NAMED:,} more" if len(sources) > _NAMED else ""
    return ", ".join(source.external_id for source in sources[:_NAMED]) + more
