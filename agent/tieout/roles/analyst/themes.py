"""From groups of statements to themes: the quotation through which each report counts, its causes and its criteria."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tieout.contracts.analysis import Excerpt, RecommendationGroup, Theme
from tieout.domain.folder import Domain
from tieout.roles.analyst.grouping import PLAIN, Group, Study, shows
from tieout.roles.analyst.quotations import AWKWARD, awkwardness, best, excerpt, says_so
from tieout.roles.analyst.statements import Statement, StudiedReport
from tieout.roles.analyst.wording import remedies, telling

_SHARED_WORDS = 2
_NEAR = _LATE = 3
_MOST_CRITERIA = 4


def themes_of(groups: Sequence[Group], study: Study, subject: str | None = None) -> list[Theme]:
    reports, domain = {one.id: one for one in study.reports}, study.domain
    themes = []
    for number, group in enumerate(sorted(groups, key=lambda one: -len(one.reports)), 1):
        quoted = _one_from_each(group, study)
        explains = group.cause or (
            not group.ordered and sum(one.element == "cause" for one in quoted) > max(2 * len(quoted) / 3, 1)
        )
        themes.append(
            Theme(
                id=f"{subject or ''}t{number}",
                heading=group.heading,
                nature="cause" if explains and not subject else "condition",
                deficiency=group.kind,
                requirement=group.requirement,
                excerpts=[_example(one, group, domain) for one in quoted],
                causes=[] if explains else _causes(quoted, reports, domain),
                criteria=_criteria(group, reports, domain) if group.requirement and not group.cause else [],
                subject=subject,
            )
        )
    return themes


def _causes(quoted: Sequence[Statement], reports: Mapping[int, StudiedReport], domain: Domain) -> list[Excerpt]:
    beside = (one for said in quoted for one in _beside(said, reports[said.report_id], domain))
    causes = [one for one in beside if one.element == "cause" and (one.kinds or says_so(one, domain)) and not one.aside]
    return [excerpt(one, domain) for one in best(dict.fromkeys(causes), domain)]


def _example(statement: Statement, group: Group, domain: Domain) -> Excerpt:
    found = excerpt(statement, domain)
    return (
        found if shows(statement, group, domain) and not statement.aside else found.model_copy(update={"awkward": True})
    )


def _chance(statement: Statement, group: Group) -> float:
    return 1.0 if group.ordered else statement.kinds.get(group.kind or "", PLAIN)


def _one_from_each(group: Group, study: Study) -> list[Statement]:
    """Each report's plainest statement of it: sure, early, on little else, and in words like the heading's."""
    domain, doubtful = study.domain, {one.id for one in study.reports if one.doubtful}
    heading = telling(f"{group.heading} {group.requirement}", domain)
    before, places = Counter[int](), {}
    for statement in sorted(group.statements, key=lambda one: one.id):
        places[statement] = min(before[statement.report_id], _LATE)
        before[statement.report_id] += 1

    def cost(statement: Statement) -> float:
        echo = len(heading & telling(statement.text, domain)) / max(len(heading), 1)
        aside = 0.3 * (len(statement.kinds) + places[statement]) + (statement.element == "cause" and not group.cause)
        aside += AWKWARD * (not shows(statement, group, domain)) + 20 * statement.aside
        return awkwardness(statement, domain) + aside - 2 * echo + 10 * (1 - _chance(statement, group))

    found: dict[int, Statement] = {}
    for statement in group.statements if group.ordered else sorted(group.statements, key=cost):
        found.setdefault(statement.report_id, statement)
    return sorted(found.values(), key=lambda one: one.report_id in doubtful)


def _beside(said: Statement, report: StudiedReport, domain: Domain) -> Iterator[Statement]:
    """The statements of the same finding that take up its own words."""
    words = telling(said.text, domain) - telling(report.source.title, domain)
    for other in report.statements:
        if (
            other is not said
            and other.finding == said.finding
            and len(words & telling(other.text, domain)) >= _SHARED_WORDS
        ):
            yield other


def _criteria(group: Group, reports: Mapping[int, StudiedReport], domain: Domain) -> list[Excerpt]:
    """The rules cited in its statements or beside them, those that most reports cite first."""
    heading = telling(f"{group.heading} {group.requirement}", domain)
    cited: dict[str, dict[int, Statement]] = defaultdict(dict)
    for said in (
        one for one in group.statements if any(other.citations for other in reports[one.report_id].statements)
    ):
        words = (heading | telling(said.text, domain)) - telling(reports[said.report_id].source.title, domain)
        beside = (
            one
            for one in reports[said.report_id].statements
            if one.element == "criteria" and (one.finding == said.finding or one.id == said.id - 1)
            if len(words & telling(one.text, domain)) >= (1 if abs(one.id - said.id) <= _NEAR else _SHARED_WORDS + 1)
            if heading & telling(one.text, domain) or not one.in_full_text
        )
        for statement in (said, *beside):
            for citation in statement.citations:
                cited[" ".join(citation.split())].setdefault(statement.report_id, statement)
    return [
        excerpt(next(iter(cited[citation].values())), domain).model_copy(update={"item": citation, "lead_in": None})
        for citation, _ in Counter({key: len(found) for key, found in cited.items()}).most_common(_MOST_CRITERIA)
    ]


def recommendation_groups(groups: Sequence[Group], themes: Sequence[Theme], study: Study) -> list[RecommendationGroup]:
    known = remedies(study.domain)
    return [
        RecommendationGroup(
            id=f"r{number}",
            heading=group.heading,
            excerpts=[excerpt(one, study.domain) for one in _one_from_each(group, study)],
            themes=[
                theme.id for theme in themes if group.kind in known and theme.deficiency in known[group.kind].answers
            ],
        )
        for number, group in enumerate(sorted(groups, key=lambda one: -len(one.reports)), 1)
    ]
