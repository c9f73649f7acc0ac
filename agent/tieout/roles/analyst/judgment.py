"""The analyst's judgments, and how the built-in engine makes them."""

from collections.abc import Collection
from typing import NamedTuple

from tieout.contracts.analysis import Reading
from tieout.contracts.question import Question
from tieout.domain.folder import Domain
from tieout.roles.analyst.areas import costly_areas
from tieout.roles.analyst.audits import Audit
from tieout.roles.analyst.candidates import Candidate, known_kinds
from tieout.roles.analyst.readings import read
from tieout.roles.analyst.recurring import recurring_failures
from tieout.roles.analyst.themes import choose


class Judgment(NamedTuple):
    readings: list[Reading]
    themes: list[Candidate]
    limits: list[str]


def judge_by_rules(question: Question, audits: list[Audit], repeated: Collection[int], domain: Domain) -> Judgment:
    readings = [read(audit, domain) for audit in audits]
    losses = {
        reading.report_id: reading.amounts[0].value if reading.amounts else 0.0
        for reading in readings
        if reading.outcome == "adverse" and reading.report_id not in repeated
    }
    adverse = [audit for audit in audits if audit.id in losses]
    topic = question.frame.topic
    wide = {audit.id for audit in adverse if len(audit.source.states) != 1 and not audit.source.auditee}
    known, recurring = known_kinds(adverse, topic, domain), recurring_failures(adverse, topic, domain)
    themes = choose(known, recurring, losses, wide)
    if question.frame.states and not topic:
        themes = costly_areas(adverse, readings, domain) + themes
    return Judgment(readings, themes, [])
