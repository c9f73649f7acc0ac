"""The audited state, the programme and the topics of a report, derived where its source gives none."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from tieout.contracts.corpus import AuditReport
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.domain.names import Mention, mentions, state_name
from tieout.text.words import words_of

TagKind = Literal["state", "programme", "topic"]

_OPENING = 4_000
"""Characters of a report that are read. What it audited is said by then."""
_EARLY = 70
"""Words of the opening within which a single mention says what was audited."""
_ADDRESS = 3
"""Words that may stand between "based in" and its state: a town."""


class Tag(NamedTuple):
    kind: TagKind
    value: str
    derived: bool = True


def derive_tags(report: AuditReport, domain: Domain) -> list[Tag]:
    title = words_of(report.title)
    heading = mentions(title, domain)
    if report.auditee:
        heading += mentions(words_of(report.auditee), domain)
    body = mentions(words_of(opening(report)), domain)

    if report.state and (given := report.state.strip()) and not _is_nationwide(given, domain):
        several = [state_name(piece, domain) or "" for piece in re.split(r"[,;/]", given)]
        names = dict.fromkeys(
            several if all(several) and not state_name(given, domain) else [state_name(given, domain) or given]
        )
        tags = [Tag("state", name, derived=False) for name in names]
    else:
        tags = [Tag("state", name) for name in _states(report, heading, body, domain)]
    labels = mentions(words_of(" | ".join(report.keywords)), domain) if report.keywords else []
    tags += [Tag("programme", name) for name in _programmes(heading, body + labels)]
    known = thesaurus(domain)
    topics = dict.fromkeys(known.subjects_in(title))
    return tags + [Tag("topic", name) for name in topics]


def _is_nationwide(state: str, domain: Domain) -> bool:
    letters = "".join(words_of(state)).lower()
    return any(letters == "".join(words_of(name)).lower() for name in domain.names.nationwide)


def opening(report: AuditReport) -> str:
    """The summary, or failing that the first of whatever the report has."""
    summary = report.summary or ""
    parts = [summary, *(objective for objective in report.objectives if objective not in summary)]
    if len(summary) < 400:
        parts += [finding.text for finding in report.findings[:20] if finding.text not in summary]
        parts += [passage.text for passage in report.passages[:10]] or [(report.text or "")[:_OPENING]]
    return "\n".join(parts)[:_OPENING]


def _states(report: AuditReport, heading: list[Mention], body: list[Mention], domain: Domain) -> list[str]:
    if named := _audited(heading, "state"):
        return list(dict.fromkeys(mention.name for mention in named))
    # A state's own auditor audits that state, whichever others it compares it with.
    if report.jurisdiction and (own := state_name(report.jurisdiction, domain)):
        return [own]
    named = _audited(body, "state")
    if places := _audited(heading, "place"):
        confirmed = [place.name for place in places if any(state.name == place.name for state in named)]
        if confirmed or not named:
            return list(dict.fromkeys(confirmed or [place.name for place in places]))
    return _dwelt_on(named, _audited(body, "place"))


def _dwelt_on(named: list[Mention], places: list[Mention]) -> list[str]:
    """Of the states that a report's opening names, those that it is about."""
    counts = Counter(mention.name for mention in named + places)
    most = max(counts.values(), default=0)
    # One late mention is an example or a comparison, unless it stands in a list of the states that were audited.
    listed = {
        mention.name
        for before, after in zip(named, named[1:], strict=False)  # noqa: RUF007
        if after.start - before.end <= 1
        for mention in (before, after)
    }
    return list(
        dict.fromkeys(
            mention.name
            for mention in named
            if mention.name in listed
            or (counts[mention.name] * 3 > most and (counts[mention.name] > 1 or mention.start < _EARLY))
        )
    )


def _audited(found: list[Mention], kind: str) -> list[Mention]:
    kept, address_ends = [], -1
    for mention in found:
        if mention.kind == "address":
            address_ends = mention.end + _ADDRESS
        elif mention.kind == kind and mention.start > address_ends:
            kept.append(mention)
    return kept


def _programmes(heading: list[Mention], body: list[Mention]) -> list[str]:
    """Those of the title. Beside them, another must be more than a passing mention."""
    titled = [mention.name for mention in heading if mention.kind in ("programme", "sign")]
    counts = Counter(mention.name for mention in body if mention.kind in ("programme", "sign"))
    most = max(counts.values(), default=0)
    others = [name for name, count in counts.items() if count > 1 or not (titled or most > 3)]
    return list(dict.fromkeys(titled + others))
