"""What an export says of the review: who checked what, what is unchecked, and what was withdrawn."""

from collections import Counter
from collections.abc import Iterator

from tieout.contracts.dossier import Dossier
from tieout.contracts.review import Mark, Review
from tieout.render.layout import without_citations
from tieout.render.text import counted
from tieout.text.dates import long_date


def unchecked(dossier: Dossier, review: Review) -> list[str]:
    marked = review.decisions
    return [claim.id for claim in dossier.report.statements() if claim.id not in marked]


def standing(dossier: Dossier, review: Review) -> Iterator[str]:
    """Sentences on the state of the review."""
    for signed in review.sign_offs:
        left = f", with {counted(signed.unchecked, 'statement')} unchecked" if signed.unchecked else ""
        since = " A statement has been challenged since." if review.challenges else ""
        yield f"Signed off by {signed.reviewer} on {long_date(signed.time[:10])}{left}. {signed.note}".strip() + since
    if not review.sign_offs:
        yield "Nobody has signed off this report."
    tally = Counter((mark.by, mark.decision) for mark in review.marks)
    for name in dict.fromkeys(name for name, _ in tally):
        yield f"{name} accepted {tally[name, 'accepted']:,} and challenged {tally[name, 'challenged']:,}."
    total = sum(1 for _ in dossier.report.statements())
    yield f"Unchecked by a person: {len(unchecked(dossier, review)):,} of {counted(total, 'statement')}."


def told(mark: Mark) -> str:
    where = f", in the run {mark.run}" if mark.run else ""
    return f"{mark.by} {mark.decision} it on {long_date(mark.time[:10])}{where}. {mark.note}".strip()


def withdrawn(dossier: Dossier) -> list[tuple[str, str]]:
    """Each statement that a revision withdrew, and why."""
    return [
        (without_citations(one.before), without_citations(" ".join(one.problems)))
        for one in dossier.report.revisions
        if one.after is None
    ]


def caveats(dossier: Dossier) -> list[str]:
    return [without_citations(note) for section in dossier.report.sections for note in section.notes]
