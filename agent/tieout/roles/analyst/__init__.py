"""The analyst: what the evidence comes to. Either engine judges; code quotes and counts."""

from collections.abc import Collection

from tieout.contracts.analysis import Analysis, RecommendationGroup, Theme
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.contracts.outline import Outline
from tieout.contracts.question import Question
from tieout.roles.analyst.audits import Audit, read_audits
from tieout.roles.analyst.counts import Ledger
from tieout.roles.analyst.judgment import judge_by_rules
from tieout.roles.analyst.overlaps import find_overlaps, without_reprints
from tieout.roles.analyst.readings import background
from tieout.roles.analyst.relevance import Subject, narrow
from tieout.roles.analyst.remedies import Grouped, group_recommendations
from tieout.roles.analyst.subtotals import add_up, list_amounts
from tieout.roles.analyst.tables import amounts_by_kind, reports_by_year, themes_by_state
from tieout.roles.analyst.themes import Drafted, draft
from tieout.roles.desk import Desk

_FLOORS = (
    "Only the leading themes are given, and the count for each is a minimum: a report counts only where its own text"
    " names that deficiency."
)


def analyse(
    question: Question, outline: Outline, sources: list[Source], evidence: list[Evidence], desk: Desk
) -> Analysis:
    domain = desk.domain
    subject = Subject(question, domain)
    audits, reprints = without_reprints(narrow(read_audits(sources, evidence, domain), subject))
    overlaps = find_overlaps(audits, domain)
    repeated = {overlap.report_id for overlap in overlaps}
    if desk.model is None:
        judgment = judge_by_rules(question, audits, repeated, domain)
    else:
        from tieout.roles.analyst.by_model import judge_by_model

        judgment = judge_by_model(question, audits, repeated, domain, desk.model)

    counted = {audit.id: audit for audit in audits if audit.id not in repeated}
    readings = [reading for reading in judgment.readings if reading.report_id in counted]
    drafted = draft(judgment.themes, counted, domain)
    grouped = group_recommendations(counted, drafted, domain)

    ledger = Ledger(desk, {piece.id: piece for piece in evidence})
    by_id = {source.report_id: source for source in sources}
    totals = ledger.totals(by_id.keys(), readings, {e.report_id for theme in drafted for e in theme.excerpts})
    themes, recommendations = _count(drafted, grouped, counted.values(), ledger)
    listed, unlisted = list_amounts(readings)
    subtotals = add_up(listed, ledger)
    years = reports_by_year(by_id, ledger)
    states = themes_by_state(themes, by_id, ledger)
    statements = [statement for audit in audits for statement in audit.statements]
    floors = [_FLOORS] if themes and ledger.metrics[totals.unthemed].value else []
    return Analysis(
        elements={statement.evidence.id: statement.element for statement in statements},
        readings=judgment.readings,
        themes=themes,
        background=background(audits, subject, domain),
        amounts=[amount for statement in statements for amount in statement.amounts],
        subtotals=subtotals,
        overlaps=overlaps,
        recommendations=recommendations,
        totals=totals,
        metrics=list(ledger.metrics.values()),
        tables=years + states + amounts_by_kind(listed, subtotals, by_id),
        limits=judgment.limits + reprints + floors + unlisted,
    )


def _count(
    drafted: list[Drafted], grouped: list[Grouped], audits: Collection[Audit], ledger: Ledger
) -> tuple[list[Theme], list[RecommendationGroup]]:
    groups = {theme.id: theme.excerpts for theme in drafted} | {group.id: group.excerpts for group in grouped}
    if not groups:
        return [], []
    query, rows = ledger.grouped(groups)
    stateless = {audit.id for audit in audits if not audit.source.states}
    themes = []
    for theme in drafted:
        strength = ledger.strength(query, rows[theme.id], theme.candidate.heading, theme.excerpts)
        if "single_state" in strength.labels and any(excerpt.report_id in stateless for excerpt in theme.excerpts):
            # A report that names no state may be about any, or all.
            labels = [label for label in strength.labels if label != "single_state"]
            strength = strength.model_copy(update={"labels": labels, "states": None})
        themes.append(
            Theme(
                id=theme.id,
                heading=theme.candidate.heading,
                nature=theme.nature,
                deficiency=theme.candidate.deficiency,
                requirement=theme.candidate.requirement,
                excerpts=theme.excerpts,
                strength=strength,
                causes=theme.causes,
            )
        )
    recommendations = []
    for group in grouped:
        quoted = [excerpt.evidence for excerpt in group.excerpts]
        count = ledger.metric(query, rows[group.id], "reports", f"Recommended: {group.heading}", "reports", quoted)
        recommendations.append(
            RecommendationGroup(
                id=group.id, heading=group.heading, excerpts=group.excerpts, reports=count.id, themes=group.themes
            )
        )
    return themes, recommendations
