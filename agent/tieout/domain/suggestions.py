"""suggestions.toml: questions to offer someone who does not know what to ask."""

from tieout.contracts.base import Record
from tieout.domain.folder import Domain


class Suggestions(Record):
    survey: str
    """The question that gets a full report on {subject}."""
    examples: list[str] = []
    """With the slots {topic}, {state} and {number}. One that the corpus cannot fill is not offered."""
    with_amounts: list[str] = []
    """The same, for a corpus whose findings give sums of money."""


def suggestions(domain: Domain) -> Suggestions:
    return domain.load("suggestions", Suggestions)
