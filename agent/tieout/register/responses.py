"""Whether the auditee agreed."""

from tieout.contracts.register import Response
from tieout.domain.folder import Domain
from tieout.register.statements import Said
from tieout.register.wording import Wording


def read_response(said: list[Said], domain: Domain) -> tuple[Response, Said | None]:
    """And the statement that shows it best."""
    replies = [each for each in said if each.statement.speaker == "auditee"]
    # The agency that oversees the auditee comments too. It is the auditee only where nobody else is.
    own = [each for each in replies if not each.wording.has("overseer")]
    reported = [each for each in own if each.sentence.section not in ("letter", "response")]
    for voice in (reported, own, replies):
        taken: dict[Response, Said] = {}
        for each in voice:
            if position := position_in(each.wording):
                taken.setdefault(position, each)
        if len(taken) == 1:
            return next(iter(taken.items()))
        if taken:
            return "partly_agreed", taken.get("partly_agreed") or taken["disagreed"]
    # An auditee that objects says so. One that only tells what it will mend has accepted the finding.
    mending = next((each for each in replies if each.wording.has("will_mend")), None)
    if mending and not any(each.wording.has("no_position") for each in replies):
        return "agreed", mending
    return "none_recorded", None


def position_in(wording: Wording) -> Response | None:
    """The position that one sentence takes or reports."""
    withheld = [cue for cue in wording.cues if cue.name == "no_position"]
    cues = [cue for cue in wording.cues if not any(map(cue.overlaps, withheld))]
    unopposed = [cue for cue in cues if cue.name == "no_objection"]
    against = [cue for cue in cues if cue.name == "disagreed" and not any(map(cue.overlaps, unopposed))]
    agreed = bool(unopposed) or any(cue.name == "agreed" and not any(map(cue.overlaps, against)) for cue in cues)
    if any(cue.name == "partly_agreed" for cue in cues) or (agreed and against):
        return "partly_agreed"
    return "agreed" if agreed else "disagreed" if against else None
