"""When nothing is in scope: which part of the question matched nothing."""

from dataclasses import replace

from tieout.contracts.question import Frame
from tieout.corpus.search.index import Index, SearchFilter
from tieout.corpus.search.topic import Topic
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope.shortlist import Shortlist, by_topic
from tieout.roles.sql_agent.scope.wording import described, listed, terms


def unmatched(shortlist: Shortlist, desk: Desk) -> str:
    frame, topic, index = shortlist.frame, shortlist.topic, desk.corpus.index
    if not index.size:
        return "The corpus has no visible reports."
    if any(one.entry.screened for one in shortlist.candidates):
        return f"The searches found reports, but on reading, none is {described(frame)}."
    if not frame.topic:
        return _filter_unmet(frame, None, index)
    if not topic:
        return f"“{frame.topic}” has no word to search for."
    absent = [term.asked for term in topic.subject if not index.count([term.wordings], SearchFilter())]
    if absent:
        return f"No report in the corpus mentions {listed([f'“{words}”' for words in absent], 'or')}."
    unfiltered = Frame(topic=frame.topic, context=frame.context)
    anywhere = by_topic(topic, unfiltered, desk) if terms(frame) or frame.exclusions else shortlist
    on_topic = [one.entry.report_id for one in anywhere.candidates if one.chosen]
    return _filter_unmet(frame, on_topic, index) if on_topic else _off_topic(frame, topic, index)


def _off_topic(frame: Frame, topic: Topic, index: Index) -> str:
    said = f"No report in the corpus was found to be about {frame.topic}"
    if len(topic.subject) > 1 and not index.count([term.wordings for term in topic.subject], SearchFilter()):
        return f"{said}: {listed([f'“{term.asked}”' for term in topic.subject])} occur, but never in one report."
    if not all(term.reports for term in topic.terms if term.parts) and all(one.link == " " for one in topic.words[1:]):
        return f"{said}: none has the phrase “{frame.topic}”."
    return f"{said}, though some have words like the question's."


def _filter_unmet(frame: Frame, on_topic: list[int] | None, index: Index) -> str:
    search_filter, met = SearchFilter(within=on_topic), Frame(topic=frame.topic)
    for part, words in terms(frame).items():
        change = {field: getattr(frame, field) for field in (("since", "until") if part == "period" else (part,))}
        if not index.count([], replace(search_filter, **change)):
            held = f"has reports {described(met)}, but none" if described(met) else "has no report"
            years = index.years([], search_filter) if part == "period" else None
            return f"The corpus {held} {words}." + (f" They run from {years[0]} to {years[1]}." if years else "")
        search_filter, met = replace(search_filter, **change), met.model_copy(update=change)
    if frame.exclusions:
        kind = f"report {described(met)}".strip()
        return f"Every {kind} is one that the question leaves out: {listed(frame.exclusions)}."
    return f"No report in the corpus was found to be {described(frame)}."
