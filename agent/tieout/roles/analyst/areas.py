"""Where the money went wrong, for a question about a place: its audits share subjects more than deficiencies."""

from collections.abc import Sequence

from tieout.contracts.analysis import Reading
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.register.amounts import LOSSES
from tieout.register.deficiencies import deficiencies
from tieout.roles.analyst.audits import Audit
from tieout.roles.analyst.candidates import Candidate, Mention
from tieout.text.words import words_of

_MOST = 4


def costly_areas(audits: Sequence[Audit], readings: Sequence[Reading], domain: Domain) -> list[Candidate]:
    """What was paid for, by the reports' titles, where two or more found a loss. The largest losses first."""
    known = thesaurus(domain)
    paid_for = deficiencies(domain).paid_for
    wordings = {named[0]: area for area in paid_for if (named := known.subjects_in(words_of(area)))}
    by_id = {reading.report_id: reading for reading in readings}
    areas: dict[str, Candidate] = {}
    lost: dict[str, float] = {}
    for audit in audits:
        loss = next((one for one in by_id[audit.id].amounts if one.kind in LOSSES), None)
        said = next((one for one in audit.statements if loss and one.evidence.id == loss.evidence), None)
        named = known.subjects_in(words_of(audit.source.title))
        area = next((wordings[name] for name in wordings if name in named), None)
        if loss and said and said.adverse and area:
            heading = f"Unallowable amounts were claimed for {area}"
            areas.setdefault(area, Candidate(heading, f"claims for {area}", "area"))
            areas[area].add(Mention(said))
            lost[area] = lost.get(area, 0) + loss.value
    recurring = (area for area in sorted(areas, key=lambda area: -lost[area]) if len(areas[area].mentions) > 1)
    return [areas[area] for area in recurring][:_MOST]
