"""sources.toml: the sources that a domain allows, the type of each report, and how one is identified."""

import re
from functools import cache
from urllib.parse import unquote

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.domain.folder import Domain
from tieout.text.cues import Cues, words_of

_HOST = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([^/:?#]*)(?::\d+)?([^?#]*)")


class Allowed(Record):
    name: str
    journals: list[str] = []
    """Whole names, in any case and with any punctuation."""
    addresses: list[str] = []
    """A host, which takes in its subdomains, and perhaps the start of a path."""
    type: str | None = None
    """Of its reports, where nothing tells better."""

    def has(self, journal: str | None, url: str | None) -> bool:
        host, path = found.groups() if (found := _HOST.match((url or "").lower())) else ("", "")
        places = (address.lower().partition("/") for address in self.addresses)
        is_there = any(
            f".{host}".endswith(f".{own}") and path.startswith(slash + start) for own, slash, start in places
        )
        return is_there or _key(journal or "") in map(_key, self.journals)


class ReportType(Record):
    publication_types: list[str] = []
    cues: list[str] = []
    """In the title or the abstract."""
    title_cues: list[str] = []


class Registry(Record):
    allowed: list[Allowed] = []
    """Empty: every source is."""
    types: dict[str, ReportType] = {}
    """The first that fits is the report's."""
    identifiers: dict[str, re.Pattern[str]] = {}
    """Each finds its identifier in a report's address."""

    def source_of(self, journal: str | None, url: str | None) -> Allowed | None:
        return next((one for one in self.allowed if one.has(journal, url)), None)

    def identifier(self, url: str | None) -> str | None:
        found = ((name, pattern.search(url or "")) for name, pattern in self.identifiers.items())
        return next((f"{name} {unquote(match[match.lastindex or 0])}" for name, match in found if match), None)


def registry(domain: Domain) -> Registry:
    return domain.load("sources", Registry)


def type_of(
    given: str | None, title: str, summary: str | None, journal: str | None, url: str | None, domain: Domain
) -> str | None:
    """By the publication type that is given, else by its own words, else by its source."""
    known = registry(domain)
    if not known.types:
        return given
    labels = {_key(label) for label in re.split(r"[;|]", given or "")}
    typed = [name for name, one in known.types.items() if labels & set(map(_key, [name, *one.publication_types]))]
    if not typed:
        in_title, anywhere = _cues(domain)
        cued = {cue.name for cue in (*in_title.find(words_of(title)), *anywhere.find(words_of(f"{title} ; {summary}")))}
        typed = [name for name in known.types if name in cued]
    source = known.source_of(journal, url)
    return next(iter(typed), source.type if source else None) or given


def _key(name: str) -> str:
    return re.sub(r"^the |\W+", "", name.strip().casefold())


@cache
def _cues(domain: Domain) -> tuple[Cues, Cues]:
    types = registry(domain).types.items()
    try:
        return Cues({n: one.title_cues for n, one in types}, {}), Cues({n: one.cues for n, one in types}, {})
    except ValueError as error:
        raise UsageError(f"{domain.path('sources')}: {error}") from None
