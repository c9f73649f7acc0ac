"""The analyst: what the evidence comes to. Either engine groups it; code quotes and counts."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tieout.contracts.analysis import Analysis, Subject, Theme
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.contracts.outline import Outline
from tieout.contracts.question import Frame, Question
from tieout.contracts.scope import Sources
from tieout.corpus.search.topic import topic_of
from tieout.domain.report import report_wording
from tieout.roles.analyst.audits import audits_of
from tieout.roles.analyst.counts import counted
from tieout.roles.analyst.doubts import mark_doubts
from tieout.roles.analyst.grouping import Grouper, Study, known_themes
from tieout.roles.analyst.narrowing import narrowed
from tieout.roles.analyst.overlaps import find_overlaps, mark_retold
from tieout.roles.analyst.quotations import advice, background, follow_ups, relevant
from tieout.roles.analyst.statements import StudiedReport, read_register
from tieout.roles.analyst.themes import recommendation_groups, themes_of
from tieout.roles.desk import Desk
from tieout.roles.subjects import by_subject
from tieout.text.templates import listed, some

_THEMES_OF_A_SUBJECT = 2


def analyze(
    question: Question,
    outline: Outline,
    scope: Sources,
    evidence: Sequence[Evidence],
    desk: Desk,
    grouper: Grouper,
) -> Analysis:
    sources = {source.report_id: source for source in scope.sources}
    subjects = _subjects(outline, sources, desk)
    reports = read_register(evidence, sources, scope.on_topic, desk, everything=not subjects)
    overlaps = [] if subjects else find_overlaps(reports, desk.domain)
    repeated = {overlap.report_id for overlap in overlaps}
    partly: list[str] = []
    if not subjects:
        reports, partly = _on_the_topic(reports, scope, question.frame, desk)
    study = Study(question, outline.topic, [one for one in reports if one.id not in repeated], desk.domain)
    if subjects:
        themes, groups = [theme for subject in subjects for theme in _leading_themes(subject, study)], []
        limits = [report_wording(desk.domain)("overview")]
    else:
        grouping = grouper.group(study)
        corrected = {one.id: one for one in grouping.reports}
        reports = [corrected.get(one.id, one) for one in reports]
        study = study._replace(reports=grouping.reports)
        themes, limits = themes_of(grouping.themes, study), grouping.limits
        groups = recommendation_groups(grouping.recommendations, themes, study)
    analysis = Analysis(
        readings=mark_retold(audits_of(reports, desk.domain), sources, repeated),
        themes=themes,
        subjects=subjects,
        background=background(reports, question.frame, desk),
        follow_ups=follow_ups(study.reports, desk.domain),
        relevant=relevant(outline, reports, desk),
        amounts=[amount for one in reports for statement in one.statements for amount in statement.amounts],
        overlaps=overlaps,
        recommendations=groups,
        advice=[] if subjects else advice(study.reports, desk.domain),
        limits=[*limits, *partly, *_readers(reports, desk)],
    )
    return counted(analysis, sources, desk)


def _leading_themes(subject: Subject, study: Study) -> list[Theme]:
    members = set(subject.report_ids)
    within = study._replace(topic="", reports=[one for one in study.reports if one.id in members])
    recurring = [group for group in known_themes(within) if len(group.reports) > 1 and not group.cause]
    return themes_of(recurring[:_THEMES_OF_A_SUBJECT], within, subject.id)


def _on_the_topic(
    reports: Sequence[StudiedReport], scope: Sources, frame: Frame, desk: Desk
) -> tuple[list[StudiedReport], list[str]]:
    """With a note on those that count only in part."""
    topic = topic_of(frame.topic, desk.corpus.index, desk.domain)
    whole = (one for one in reports if one.id not in scope.on_topic)
    parts = {one.id: part for one in whole if (part := narrowed(one, topic.covers, desk.domain))}
    kept = [parts.get(one.id, one) for one in reports]
    mark_doubts(kept, scope, frame, topic, desk.domain)
    names = [one.source.external_id for one in parts.values()]
    return kept, [report_wording(desk.domain)("note_some_results", reports=some(names))] if names else []


def _readers(reports: Sequence[StudiedReport], desk: Desk) -> list[str]:
    say = report_wording(desk.domain)
    readers = Counter(say("builtin_reader") if one.reader == "builtin" else one.reader for one in reports if one.reader)
    names = [name if len(readers) == 1 else f"{name} ({count:,})" for name, count in readers.most_common()]
    return (
        [say("note_readers", readers=listed(names), corrected=sum(one.corrected for one in reports))] if names else []
    )


def _subjects(outline: Outline, sources: Mapping[int, Source], desk: Desk) -> list[Subject]:
    parts = [part for chapter in outline.chapters if chapter.part == "subjects" for part in chapter.subsections]
    known = by_subject(sources.values(), desk.domain) if parts else {}
    return [
        Subject(id=f"s{number}", name=part.title, report_ids=sorted(reports))
        for number, part in enumerate(parts, 1)
        if (reports := {report for name in part.look_for for report in known.get(name, [])})
    ]
