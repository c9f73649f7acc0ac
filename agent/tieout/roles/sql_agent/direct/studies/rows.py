"""The studies in a survey's scope, with their results ranked and grouped by outcome."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from tieout.contracts.query import Metric
from tieout.contracts.register import BUILTIN
from tieout.corpus.quoting import among
from tieout.domain.studies import signs, study_cues, study_words
from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.roles.sql_agent.direct.studies.interventions import by_intervention, is_tested
from tieout.roles.sql_agent.direct.terms import share, terms_of
from tieout.text.statistics import statistics

_SUBTITLE = re.compile(r"(?<=.{30})[:.] (?:an? |results (?:of|from) an? )?(?:[\w,-]+ ){1,7}(?:trial|study)\.?$", re.I)
"""One that only names the design."""
_ON_TOPIC = 0.75
"""The share of the topic's words that a title must have, alone or with the result."""
_NEAR = 0.35
"""The same for a trial, which has only one subject."""


class Result(NamedTuple):
    statement: Row
    clause: Row
    merit: float

    @property
    def report_id(self) -> int:
        return int(self.statement["report_id"])


class Studies:
    """The register's rows for the reports in scope, and the choices that every chapter must make alike."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.domain = sheet, sheet.desk.domain
        self.statements = {row["id"]: row for row in sheet.statements(sheet.reports)}
        self.profiles = {row["report_id"]: row for row in sheet.peek("SELECT * FROM register_studies", sheet.reports)}
        self.titled = {
            number: {cue.name for cue in study_cues(source.title, self.domain, "outcomes")}
            for number, source in sheet.sources.items()
        }
        """The outcomes that each title names."""
        self.readers = {
            row["report_id"]: row["reader"]
            for row in sheet.peek("SELECT report_id, reader FROM register_reports", sheet.reports)
        }
        self.places: dict[int, int] = {}
        """Of each result and conclusion, among those of its study."""
        seen: Counter[int] = Counter()
        for number, row in self.statements.items():
            self.places[number] = seen[row["report_id"]]
            seen[row["report_id"]] += row["element"] in ("result", "conclusion")
        self.terms = terms_of(sheet.frame.topic, sheet.desk.corpus.index, self.domain)
        asked = f"{sheet.frame.topic} {sheet.frame.purpose or ''}"
        self.asked = {cue.name for cue in study_cues(asked, self.domain, "outcomes")}

    @cached_property
    def results(self) -> list[Result]:
        """The best to quote first. Of a study whose title is on another subject, only those on the topic."""
        clauses = self.sheet.peek("SELECT * FROM register_results ORDER BY statement_id, text", self.sheet.reports)
        found = [self._result(clause) for clause in clauses]
        titled = {number: share(self.terms, source.title) for number, source in self.sheet.sources.items()}
        kept = [
            one
            for one in found
            if one.merit > 0
            and (
                not self.terms
                or titled[one.report_id] >= (_NEAR if self.is_experiment(one.report_id) else _ON_TOPIC)
                or one.clause["outcome"] in self.asked
                or share(self.terms, f"{self.sheet.sources[one.report_id].title} . {one.statement['text']}")
                >= _ON_TOPIC
            )
        ]
        return sorted(kept, key=lambda one: (-one.merit, one.statement["id"]))

    @cached_property
    def main(self) -> dict[int, Result]:
        """Each study's main result, in the order of the scope. Where the reader was unsure of it, the conclusion."""
        best = {one.report_id: one for one in reversed(self.results) if self._is_finding(one) and self._leads(one)}
        sure = {one.report_id for one in self.results if one.clause["main"] and not self._is_within_arms(one)}
        for number, one in self.conclusions.items():
            if number not in sure and (number not in best or best[number].clause["outcome"] not in self.asked):
                best[number] = one
        return {number: best[number] for number in self.sheet.reports if number in best}

    @cached_property
    def conclusions(self) -> dict[int, Result]:
        """The authors' own summing up, where it stands alone and does not merely open the paper."""
        found: dict[int, Result] = {}
        for one in sorted(self.results, key=lambda one: one.statement["id"]):
            row, said = one.statement, signs(one.statement["text"], self.domain)
            follows = self.places[row["id"]] or "sums_up" in said
            if row["element"] == "conclusion" and follows and not said & {"leans", "recommends", "self_regard"}:
                found.setdefault(one.report_id, one)
        return found

    @cached_property
    def by_outcome(self) -> dict[str, list[Result]]:
        """One result for each study, newest first. The outcomes that are asked about lead, then the most studied."""
        found: dict[str, dict[int, Result]] = defaultdict(dict)
        quoted: set[int] = set()
        for number, one in self.main.items():
            if outcome := one.clause["outcome"]:
                found[outcome][number] = one
                quoted.add(one.statement["id"])
        for one in self.results:
            outcome = one.clause["outcome"]
            if (
                outcome
                and self._is_finding(one)
                and one.report_id in self.main
                and self._was_studied(one)
                and one.report_id not in found[outcome]
                and one.statement["id"] not in quoted
            ):
                found[outcome][one.report_id] = one
                quoted.add(one.statement["id"])
        order = sorted(filter(found.get, found), key=lambda name: (name not in self.asked, -len(found[name]), name))
        return {name: sorted(found[name].values(), key=lambda one: -self.year(one.report_id)) for name in order}

    def year(self, report_id: int) -> int:
        return self.sheet.sources[report_id].year or 0

    def design(self, report_id: int) -> str | None:
        return str(design) if (design := self.profiles[report_id]["design"]) else None

    def quote(self, sentence: str, row: Row, heading: str | None = None, label: str | None = None) -> None:
        name = _SUBTITLE.sub("", self.sheet.sources[row["report_id"]].title).rstrip(".")
        slots = {"heading": heading, "label": label, "name": name, "design": self.design(row["report_id"])}
        self.sheet.say(sentence, "bullet", [row], **slots)

    def count(self, label: str, reports: Collection[int], table: str = "register_results", also: str = "") -> Metric:
        sql = f"SELECT count(DISTINCT report_id) AS studies FROM {table} WHERE {among('report_id', reports)}{also}"
        return self.sheet.metric(self.sheet.desk.query(sql, label), "studies", label, "reports")

    def count_of(self, label: str, results: Sequence[Result]) -> Metric:
        rows = f" AND {among('statement_id', {one.statement['id'] for one in results})}"
        count = self.count(label, {one.report_id for one in results}, also=rows)
        return self.sheet.resting_on(count, [one.statement for one in results])

    @cached_property
    def is_on_an_intervention(self) -> bool:
        """Whether the topic is what most of the trials test, and not a condition or an outcome."""
        trials = [self.sheet.sources[number].title for number in self.sheet.reports if self.is_experiment(number)]
        tested = sum(is_tested(self.terms, title, self.domain) for title in trials)
        return not self.asked and 2 * tested > len(trials)

    def like_trials(self, outcome: str) -> dict[str, list[Result]]:
        """The results of trials that test the same intervention, by its name. The survey's own topic needs none."""
        results = {one.report_id: one for one in self.by_outcome[outcome] if self.is_experiment(one.report_id)}
        titles = {number: self.sheet.sources[number].title for number in results}
        if self.is_on_an_intervention:
            return {"": [results[n] for n, title in titles.items() if is_tested(self.terms, title, self.domain)]}
        groups = by_intervention(titles, self.terms, self.domain)
        return {name: [results[number] for number in numbers] for name, numbers in groups.items()}

    def is_experiment(self, report_id: int) -> bool:
        return self.design(report_id) in study_words(self.domain).experiments

    def _was_studied(self, one: Result) -> bool:
        """A study gives figures on much that is not one of its outcomes. A trial names those outside its results."""
        number = one.report_id
        if self.readers[number] != BUILTIN or one.clause["main"]:
            return True
        own = {*self.titled[number], *self.asked}
        if self.is_experiment(number):
            own |= {*self._named[number], *study_words(self.domain).always_measured}
        return one.clause["outcome"] in own

    @cached_property
    def _named(self) -> dict[int, set[str]]:
        named: dict[int, set[str]] = defaultdict(set)
        for row in self.statements.values():
            if row["element"] in ("method", "conclusion") or "aim" in signs(row["text"], self.domain):
                named[row["report_id"]].update(cue.name for cue in study_cues(row["text"], self.domain, "outcomes"))
        return named

    def _is_finding(self, one: Result) -> bool:
        """A trial's result compares its arms, and any other study's has a figure or a direction."""
        clause, said = one.clause, signs(one.statement["text"], self.domain)
        if self.readers[one.report_id] != BUILTIN or "baseline" in said:
            return bool(self.readers[one.report_id] != BUILTIN)
        has_test = clause["significant"] is not None or clause["effect"] is not None
        is_measured = "%" in clause["text"] or bool(statistics(clause["text"]))
        if "leans" in said and not is_measured:
            return False
        if clause["main"]:
            return not self._is_within_arms(one)
        if "subgroup" in said and "subgroup" not in signs(self.sheet.sources[one.report_id].title, self.domain):
            return False
        if self.is_experiment(one.report_id):
            own = signs(clause["text"], self.domain)
            if clause["significant"] and not clause["versus"] and own & {"within", "prognostic"}:
                return False
            return has_test or (is_measured and bool(clause["versus"] or said & {"control", "treated"}))
        return has_test or is_measured or bool(clause["direction"]) or self._is_in_words(one)

    def _leads(self, one: Result) -> bool:
        """Any other than the main result stands for a study only if it is on the topic, or on its title's outcome."""
        is_sought = one.clause["outcome"] in self.asked | self.titled[one.report_id]
        return bool(one.clause["main"] or is_sought or self.readers[one.report_id] != BUILTIN or self._is_named(one))

    def _is_named(self, one: Result) -> bool:
        return bool(self.terms) and share(self.terms, one.statement["text"]) >= _ON_TOPIC

    def _is_within_arms(self, one: Result) -> bool:
        """Whether a trial's result is a change within its arms, which says nothing of the difference between them."""
        said = signs(one.statement["text"], self.domain)
        return self.is_experiment(one.report_id) and "within" in said and not said & {"between", "versus"}

    def _is_in_words(self, one: Result) -> bool:
        """A study that gives no figure at all, as a qualitative one does, states its results in words."""
        if one.statement["element"] != "result" and not signs(one.statement["text"], self.domain) & {"sums_up"}:
            return False
        return not any("%" in other.clause["text"] for other in self.results if other.report_id == one.report_id)

    def _result(self, clause: Row) -> Result:
        statement = self.statements[clause["statement_id"]]
        text, said = statement["text"], signs(statement["text"], self.domain)
        has_figure = "%" in text or bool(statistics(text))
        sought = self.asked | self.titled[statement["report_id"]]
        is_beside = bool(sought and clause["outcome"]) and clause["outcome"] not in sought
        merit = (
            (0.5 if is_beside else 1.5) * clause["main"]
            + share(self.terms, text)
            + 0.7 * (clause["outcome"] in self.asked)
        )
        merit += 0.3 * bool(clause["outcome"]) + 0.2 * bool(clause["direction"])
        merit += 0.6 * (clause["outcome"] in self.titled[statement["report_id"]]) + 0.3 * ("CI" in text)
        if self.is_experiment(statement["report_id"]):
            merit += 0.5 * (clause["significant"] is not None) + 0.3 * bool(clause["versus"] or "control" in said)
            merit -= 0.5 * ("prognostic" in said)
        merit += 0.8 / (1 + self.places[statement["id"]] / 2)  # the overall result comes first, and then subgroups
        merit += 0.4 * has_figure + 0.3 * bool(clause["effect"]) + 0.4 * (statement["element"] == "result")
        merit += 0.3 * ("primary" in said) - 0.8 * ("secondary" in said) - ("leans" in said)
        merit -= 1.5 * ("baseline" in said and not clause["main"]) + max(0, len(text.split()) - 45) / 60
        return Result(statement, clause, round(merit - 0.5 * (len(text.split()) < 8), 3))
