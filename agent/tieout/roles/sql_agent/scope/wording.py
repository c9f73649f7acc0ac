"""The scope in words for the reader: its rule, and why each report is in or out."""

from collections.abc import Sequence

from tieout.contracts.question import Frame
from tieout.corpus.search.concepts import Concept
from tieout.roles.sql_agent.scope.candidates import Candidate

_WHERE = {
    "title": "its title",
    "aim": "its objective or opening",
    "keywords": "its keywords",
    "body": "its summary or findings",
    "text": "its text",
}


def listed(names: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else "".join(names)


def period(frame: Frame) -> str:
    if frame.since and frame.until:
        return f"in {frame.since}" if frame.since == frame.until else f"from {frame.since} to {frame.until}"
    return f"in {frame.since} or later" if frame.since else f"in {frame.until} or earlier" if frame.until else ""


def terms(frame: Frame) -> dict[str, str]:
    """Each filter that the frame has, as words that can follow "reports"."""
    said = {
        "programmes": frame.programmes and f"{'in' if frame.topic else 'on'} {listed(frame.programmes, 'or')}",
        "states": frame.states and f"in {listed(frame.states, 'or')}",
        "auditors": frame.auditors and f"by {listed(frame.auditors, 'or')}",
        "report_types": frame.report_types and f"of the type {listed(frame.report_types, 'or')}",
        "period": period(frame) and f"published {period(frame)}",
    }
    return {part: str(words) for part, words in said.items() if words}


def described(frame: Frame) -> str:
    """Words that can follow "reports": about hospice in Medicare, published in 2010 or later."""
    filters = terms(frame)
    head = [f"about {frame.topic}" if frame.topic else "", filters.pop("programmes", "")]
    parts = [" ".join(filter(None, head)), *filters.values()]
    if frame.exclusions:
        parts.append(f"leaving out {listed(frame.exclusions)}")
    return ", ".join(filter(None, parts))


def rule(frame: Frame) -> str:
    words = described(frame)
    return f"Reports {words}, whatever they found." if words else "Every report in the corpus."


def why_in(one: Candidate, concepts: Sequence[Concept], frame: Frame) -> str:
    words = _signs(one, concepts)
    if one.in_series:
        words += ", and it is one of a series of reports on the subject"
    elif any(sign.place != "title" for sign in one.needed(concepts)) and one.likeness >= 0.8:
        words += ", and it reads like the other reports on the subject"
    if frame.programmes and not one.card.programmes:
        words += f"; it names no programme, but the reports like it are on {listed(frame.programmes, 'or')}"
    return sentence(words)


def why_out(one: Candidate, concepts: Sequence[Concept]) -> str:
    signs = _signs(one, concepts)
    lacking = [f"“{sign.phrase}”" for sign in one.needed(concepts) if not sign.strength]
    if one.barred and one.fits:
        return sentence(f"on the subject, but {one.barred}")
    if lacking:
        return sentence(
            f"{signs or 'it reads like the reports studied'}, but it has nothing on {listed(lacking, 'or')}"
        )
    return sentence(f"{signs}, but {one.barred or 'it is mainly about something else'}")


def _signs(one: Candidate, concepts: Sequence[Concept]) -> str:
    places: dict[str, list[str]] = {}
    for sign in sorted(one.needed(concepts), key=lambda sign: -sign.strength):
        if sign.strength:
            times = {1: " once", 2: " twice"}.get(sign.mentions, f" {sign.mentions} times")
            places.setdefault(sign.place, []).append(
                f"“{sign.phrase}”{times if sign.place in ('body', 'text') else ''}"
            )
    return ", and ".join(
        f"{_WHERE[place]} {'have' if place in ('keywords', 'body') else 'has'} {listed(phrases)}"
        for place, phrases in places.items()
    )


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."
