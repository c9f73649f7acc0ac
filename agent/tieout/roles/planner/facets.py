"""The facets and the purpose that a domain declares, as a question gives them or leaves them open."""

import html
import re
from collections.abc import Iterator

from tieout.contracts.question import Clarification, Frame, Option
from tieout.corpus.search.index import SearchFilter
from tieout.corpus.search.topic import topic_of
from tieout.domain.folder import Domain
from tieout.domain.frame import frame_file, purpose_cues
from tieout.roles.desk import Desk
from tieout.text.cues import words_of
from tieout.text.templates import capitalized, fill, listed

_FEWEST = 2
"""Reports on a choice, for it to be offered."""


def with_facets(frame: Frame, text: str, domain: Domain) -> Frame:
    facets: dict[str, str] = {}
    for pattern in frame_file(domain).patterns:
        if found := pattern.search(" ".join(html.unescape(text).split()).rstrip("?. ")):
            facets = {name: words.strip(" ,") for name, words in found.groupdict().items() if words} | facets
    purpose = next((cue.name for cue in purpose_cues(domain).find(words_of(text))), frame.purpose)
    relating = frame_file(domain).relating
    verb = rf"(?i)(?:^| (?:to )?)(?:{'|'.join(map(re.escape, relating))}) (?!in |of )"
    topic = re.sub(verb, lambda found: " and " * bool(found.start()), frame.topic) if relating else frame.topic
    return frame.model_copy(update={"topic": topic, "facets": facets, "purpose": purpose})


def open_facets(frame: Frame, desk: Desk) -> Iterator[Clarification]:
    """Only what the question leaves open, and only where the answer would change which reports are studied."""
    index, domain = desk.corpus.index, desk.domain

    def reports_on(choice: str) -> int:
        every = [term.wordings for words in (frame.topic, choice) for term in topic_of(words, index, domain).subject]
        return index.count(every, SearchFilter.of(frame), ["title", "keywords"]) if every else 0

    for name, facet in frame_file(domain).facets.items():
        is_wanted = frame.topic and (not facet.purposes or frame.purpose in facet.purposes)
        if name in frame.facets or not is_wanted or any(one in frame.topic for one in facet.choices):
            continue
        topics = {choice: fill(facet.narrowed, topic=frame.topic, choice=choice) for choice in facet.choices}
        counts = {choice: reports_on(choice) for choice in facet.choices}
        offered = sorted((one for one in counts if counts[one] >= _FEWEST), key=lambda one: -counts[one])[:2]
        if len(offered) == 2:
            options = [
                Option(label=capitalized(one), changes={"topic": topics[one], "facets": frame.facets | {name: one}})
                for one in offered
            ]
            yield Clarification(
                ask=fill(facet.ask, choices=listed(offered)),
                options=[Option(label="All of them", changes={}), *options],
                assumption=facet.assumption,
            )
