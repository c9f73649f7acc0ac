"""What auditors recommended, grouped, and linked to the themes that it answers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tieout.contracts.analysis import Excerpt
from tieout.corpus.search.index import stems
from tieout.domain.folder import Domain
from tieout.register.deficiencies import general_stems, remedies, remedy_cues
from tieout.roles.analyst.audits import Audit, Statement
from tieout.roles.analyst.candidates import Candidate, Mention
from tieout.roles.analyst.excerpts import awkwardness, excerpt, is_prose
from tieout.roles.analyst.recurring import recurring_requests
from tieout.roles.analyst.themes import Drafted

_MOST = 8


class Grouped(NamedTuple):
    """A group of recommendations that is not yet counted."""

    id: str
    heading: str
    excerpts: list[Excerpt]
    themes: list[str]


def group_recommendations(audits: Mapping[int, Audit], themes: Sequence[Drafted], domain: Domain) -> list[Grouped]:
    kinds = remedies(domain).kinds
    known = {name: Candidate(kind.heading, "", name) for name, kind in kinds.items()}
    requests = [request for audit in audits.values() for request in _requests(audit)]
    ungrouped = []
    for request in requests:
        cues = remedy_cues(domain).find(request.parsed.words)
        for cue in cues:
            known[cue.name].add(Mention(request, cue))
        if not cues:
            ungrouped.append(request)
    found = [candidate for candidate in known.values() if candidate.mentions]
    found += recurring_requests(ungrouped, domain)
    chosen: list[Candidate] = []
    for candidate in sorted(found, key=lambda candidate: -len(candidate.mentions)):
        enough = len(chosen) >= (_MOST if len(candidate.mentions) > 1 else _MOST // 2)
        enough = enough or (len(chosen) > 2 and len(candidate.mentions) == 1 and not candidate.deficiency)
        if not enough and all(candidate.repeated_in(other) < 0.7 * len(candidate.mentions) for other in chosen):
            chosen.append(candidate)
    groups = []
    shown: set[str] = set()
    for number, candidate in enumerate(chosen, 1):
        excerpts = _best_first(candidate, audits, shown, domain)
        shown |= {quotation.evidence for quotation in excerpts[:2]}
        answers = kinds[candidate.deficiency].answers if candidate.deficiency in kinds else []
        linked = [theme.id for theme in themes if _answers(candidate, answers, theme.candidate, domain)]
        groups.append(Grouped(f"r{number}", candidate.heading, excerpts, linked))
    return groups


def _requests(audit: Audit) -> list[Statement]:
    """Recommendations that were cut out one by one say it better than the summary's sentence that lists them."""
    asked = [s for s in audit.relevant if s.element == "recommendation" and not s.parsed.has("no_recommendations")]
    return [s for s in asked if s.evidence.table == "recommendations"] or list(filter(is_prose, asked))


def _best_first(candidate: Candidate, audits: Mapping[int, Audit], shown: set[str], domain: Domain) -> list[Excerpt]:
    heading = set(stems(candidate.heading))

    def quoted(mention: Mention) -> Excerpt:
        # A recommendation that was cut out is one thought, even where it holds a list.
        whole = mention.statement.evidence.table == "recommendations"
        return excerpt(mention.statement, domain, None if whole else mention.cue)

    def cost(quotation: Excerpt) -> tuple[float, int]:
        echo = len(heading & set(stems(quotation.quote))) / max(len(heading), 1)
        source = audits[quotation.report_id].source
        cost = awkwardness(quotation.quote) + 3 * (quotation.evidence in shown) - 2 * echo - 0.5 * bool(source.states)
        return cost, -(source.year or 0)

    best = [min(map(quoted, mentions), key=cost) for mentions in candidate.mentions.values()]
    return sorted(best, key=cost)


def _answers(group: Candidate, kinds: list[str], theme: Candidate, domain: Domain) -> bool:
    """One report must hold both, and the link must be the source's own, a known one, or plain from the words."""
    general = general_stems(domain)
    heading = set(stems(theme.heading)) - general
    shared = [report for report in group.mentions if report in theme.mentions]
    if shared and theme.deficiency in kinds:
        return True
    linked = 0
    for report in shared:
        asked = [mention.statement.evidence for mention in group.mentions[report]]
        found = [mention.statement.evidence for mention in theme.mentions[report]]
        findings = {piece.row_id for piece in found if piece.table == "findings"}
        linked += any(
            (piece.finding_id in findings and not kinds) or len(heading & set(stems(piece.quote))) >= 2
            for piece in asked
        )
    return linked > 0 and linked >= len(shared) / 2
