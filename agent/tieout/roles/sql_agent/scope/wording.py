"""A frame in words for the reader."""

from collections.abc import Sequence

from tieout.contracts.question import Frame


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


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."
