"""All that the writer of a direct answer is given."""

from dataclasses import dataclass
from functools import cached_property

from tieout.contracts.answers import Answers, PartAnswer
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.contracts.outline import Outline
from tieout.contracts.query import Metric
from tieout.contracts.question import Question, QuestionPart
from tieout.contracts.report import Claim
from tieout.contracts.run import Run
from tieout.contracts.scope import Scope
from tieout.domain.folder import Domain
from tieout.evidence.checks import check_claim
from tieout.evidence.checks.claim import local_states
from tieout.evidence.grounds import Place


@dataclass(frozen=True)
class AnswerMaterial:
    run: Run
    question: Question
    scope: Scope
    outline: Outline
    sources: dict[int, Source]
    evidence: dict[str, Evidence]
    answers: Answers
    domain: Domain

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return {metric.id: metric for metric in self.answers.metrics}

    @cached_property
    def _states(self) -> frozenset[str]:
        return local_states(self.sources.values(), self.domain)

    def part(self, answer: PartAnswer) -> QuestionPart:
        parts = {f"part-{number}": part for number, part in enumerate(self.question.parts, 1)}
        return parts.get(answer.chapter) or QuestionPart(kind=answer.kind, text=answer.text)

    def problems(self, claim: Claim, row: str | None = None) -> list[str]:
        """What the evaluator's exact checks would find."""
        place = Place(self.run.question, row=row)
        faults, _ = check_claim(
            claim,
            self.evidence,
            self.metrics,
            self.sources,
            self.domain,
            place=place,
            states=self._states,
            registered=self.answers.registered,
        )
        return [fault.message for fault in faults]
