"""What the evaluator concluded, and exactly what that proves, in the words that every format uses."""

from typing import NamedTuple

from tieout.contracts.dossier import Dossier
from tieout.contracts.evaluation import Verdict
from tieout.render.layout import without_citations
from tieout.render.text import counted, sentence_case
from tieout.text.dates import long_date

TITLE = "How this report was checked"
REMOVED_TITLE = "Claims taken out"
REMOVED_NOTE = "These still failed a check after the last repair cycle. They are no part of the report."
MEANINGS = {
    "Tied": "The quotations are verbatim and the figures agree with the cited evidence or query.",
    "Judged": "A model also read the claim against its evidence.",
}
CAVEAT = "Neither means that the source was right."

CHECKS = {
    "citations": "its citations and its evidence agree",
    "quotations": "quoted words are verbatim",
    "figures": "each figure is in the evidence or a query's result",
    "metrics": "a count that rests on quotations has one from each report",
    "roles": "no figure was found in another role than its source gives it",
    "hedges": "no dropped hedge was found",
    "names": "no state, program or name was found that the sources lack",
    "periods": "no altered period was found",
    "reach": "it was not found to stretch a few reports into a general rule",
    "outcome": "no reversed result was found",
    "recommendation": "no recommendation was found told as done",
    "support": "the evidence speaks of what it says",
    "wording": "it holds no word of the machinery",
}
"""What passing each check shows. Those that go by cue words can miss a fault, and claim no more than that."""


class Assurance(NamedTuple):
    summary: str
    scores: list[tuple[str, str, str]]
    """Criterion, score and reason."""
    faults: list[str]
    """Those of the report as a whole, which taking out a claim could not cure."""
    verdicts: dict[str, Verdict]
    """Of the statements that are tied."""


def assurance(dossier: Dossier) -> Assurance:
    if not dossier.evaluations:
        return Assurance("This draft has not been evaluated.", [], [], {})
    last = dossier.evaluations[-1]
    statements = {claim.id for claim in dossier.report.statements()}
    sound = statements - {fault.claim_id for fault in last.faults}
    verdicts = {verdict.claim_id: verdict for verdict in last.verdicts if verdict.claim_id in sound}
    judged = sum(verdict.judged for verdict in verdicts.values())
    outcome = "failed" if dossier.report.status == "failed" or not last.passed else "passed"
    summary = (
        f"The report {outcome} its evaluation after {counted(len(dossier.evaluations), 'cycle')}. "
        f"Statements tied (sentences, headings and table cells): {len(verdicts):,} of {len(statements):,}. "
        + (f"Also judged by a model: {judged:,}." if judged else "None was judged by a model.")
    )
    scores = [
        (
            sentence_case(score.criterion),
            "Not assessed" if score.score is None else f"{score.score} of 5",
            without_citations(score.reason),
        )
        for score in last.scores
        if dossier.report.style != "brief"  # one page has no room for them
    ]
    faults = [without_citations(fault.message) for fault in last.faults if fault.claim_id is None]
    return Assurance(summary, scores, faults, verdicts)


def standing(verdict: Verdict | None) -> str:
    if verdict is None:
        return "Not tied"
    return "Tied and judged" if verdict.judged else "Tied"


def particulars(dossier: Dossier) -> list[tuple[str, str]]:
    """The facts of the run that stand under the title."""
    report = dossier.report
    cited = f", {len(report.sources):,} cited" if report.sources else ""
    return [
        ("Date", long_date(report.date)),
        ("Scope", counted(len(dossier.scope.included), "report") + cited),
        ("Engine", "Built-in, no model" if report.engine == "built-in" else report.engine),
        ("Evaluation", sentence_case(report.status)),
        *([("Answered", sentence_case(report.answered))] if report.answered else []),
    ]
