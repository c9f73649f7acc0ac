"""What the words of a question leave open, put as choices that the corpus can answer."""

import re
from itertools import islice

from pydantic import ValidationError

from tieout.contracts.base import explain
from tieout.contracts.errors import UsageError
from tieout.contracts.question import Clarification, Filters, Frame, Option, Question
from tieout.corpus.search.index import Index, SearchFilter, Wordings
from tieout.corpus.search.topic import topic_of
from tieout.roles.desk import Desk
from tieout.roles.planner.facets import open_facets

BY_PUBLICATION = "The period goes by the date on which a report was published, not by the years that it covers."

_BROAD = 200
"""With more reports than this and no topic, an auditor is likely to want less."""


def open_points(text: str, frame: Frame, filters: Filters, desk: Desk) -> tuple[Frame, list[Clarification]]:
    """The points, and the frame with the first option of each assumed."""
    index = desk.corpus.index
    every: list[Wordings] = [one.wordings for one in topic_of(frame.topic, index, desk.domain).subject]
    points = [
        None if filters.states else _which_state(text, frame, every, desk),
        _which_programme(frame, every, SearchFilter.of(frame), index),
    ]
    if recent := _how_recent(text, frame, every, SearchFilter.of(frame), index):
        frame = frame.model_copy(update=recent.options[0].changes)
    points += [recent, _which_topic(frame, SearchFilter.of(frame), index), *islice(open_facets(frame, desk), 1)]
    return frame, [point for point in points if point]


def answer(question: Question, clarification: Clarification, option: Option) -> Question:
    """The question with this point settled: no longer open, and no longer an assumption."""
    try:
        frame = Frame.model_validate(question.frame.model_dump() | option.changes)
    except ValidationError as error:
        raise UsageError(f"The option “{option.label}” cannot be applied: {explain(error)}") from None
    assumptions = [line for line in question.assumptions if line not in (clarification.assumption, BY_PUBLICATION)]
    return question.model_copy(
        update={
            "frame": frame,
            "assumptions": [BY_PUBLICATION, *assumptions] if frame.since or frame.until else assumptions,
            "clarifications": [point for point in question.clarifications if point != clarification],
        }
    )


def _which_state(text: str, frame: Frame, every: list[Wordings], desk: Desk) -> Clarification | None:
    """One state's name may begin another's alias, as Washington does."""
    for name in frame.states:
        if re.search(rf"state\s+of\s+{re.escape(name)}|{re.escape(name)}\s+state", text, re.IGNORECASE):
            continue
        for other in desk.domain.names.states:
            if other.name in frame.states or not any(alias.startswith(f"{name} ") for alias in other.aliases):
                continue
            held = desk.corpus.index.labels("state", SearchFilter.of(frame.model_copy(update={"states": []})), every)
            if other.name in held:
                swapped = [other.name if state == name else state for state in frame.states]
                return Clarification(
                    ask=f"Which {name} do you mean?",
                    options=[
                        Option(label=f"The state of {name}", changes={"states": frame.states}),
                        Option(label=other.name, changes={"states": swapped}),
                        Option(label="Both", changes={"states": [*frame.states, other.name]}),
                    ],
                    assumption=f"“{name}” is taken to mean the state, not {other.name}.",
                )
    return None


def _which_programme(
    frame: Frame, every: list[Wordings], search_filter: SearchFilter, index: Index
) -> Clarification | None:
    if frame.programmes or not every or frame.by == "programme" or frame.exclusions:
        return None
    held = list(index.labels("programme", search_filter, every, fields=["title"]).items())
    if len(held) < 2 or held[1][1] < max(3, held[0][1] / 5):
        return None
    (first, _), (second, _) = held[:2]
    return Clarification(
        ask=f"The corpus has reports on {frame.topic} in more than one program. Which do you want?",
        options=[
            Option(label="Every program", changes={"programmes": []}),
            *(Option(label=f"{name} only", changes={"programmes": [name]}) for name in (first, second)),
        ],
        assumption=f"The question names no program, so every one is studied, {first} and {second} among them.",
    )


def _how_recent(
    text: str, frame: Frame, every: list[Wordings], search_filter: SearchFilter, index: Index
) -> Clarification | None:
    if frame.since or frame.until or not re.search(r"\b(?:recent(?:ly)?|lately|latest|newest)\b", text, re.IGNORECASE):
        return None
    years = index.years(every, search_filter, fields=["title"]) or index.years(every, search_filter)
    starts = [years[1] - back for back in (4, 9) if years[1] - back > years[0]] if years else []
    if not (years and starts):
        return None
    return Clarification(
        ask=f"How recent? The reports run from {years[0]} to {years[1]}.",
        options=[
            *(Option(label=f"Since {start}", changes={"since": str(start)}) for start in starts),
            Option(label="Every year", changes={"since": None}),
        ],
        assumption=f"“Recent” is taken to mean since {starts[0]}: the last five years in which there are such reports.",
    )


def _which_topic(frame: Frame, search_filter: SearchFilter, index: Index) -> Clarification | None:
    if frame.topic or frame.shape != "themes" or (count := index.count([], search_filter)) <= _BROAD:
        return None
    topics = [topic for topic in index.labels("topic", search_filter) if topic not in frame.exclusions][:2]
    if not topics:
        return None
    return Clarification(
        ask=f"About {count:,} reports fit the question. Study them all, or one subject?",
        options=[
            Option(label="All of them", changes={"topic": ""}),
            *(Option(label=f"Only {topic}", changes={"topic": topic}) for topic in topics),
        ],
        assumption="The question names no subject, so every report that meets its other terms is studied.",
    )
