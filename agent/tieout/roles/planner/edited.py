"""A question after a person has edited its frame: names as the corpus spells them, and no stale assumption."""

from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher

from tieout.contracts.errors import BadEdit
from tieout.contracts.question import Frame, Question, period_fault
from tieout.roles.planner.clarify import BY_PUBLICATION
from tieout.roles.planner.frame_labels import Labels

_SLIP = 0.8
"""How like a name a misspelling must be to stand for it."""
_CLOSE = 0.05
"""Where another name is nearly as like it, we ask."""


def settled(before: Question, after: Question, labels: Labels) -> Question:
    """Raises BadEdit, naming the field."""
    if fault := period_fault(after.frame.since, after.frame.until):
        raise BadEdit("frame.since", fault)
    frame = after.frame.model_copy(update=dict(_respelt(before.frame, after.frame, labels)))
    frame = frame if frame.topic == before.frame.topic else frame.model_copy(update={"context": ""})
    changed = {name: value for name, value in before.frame if getattr(frame, name) != value and name != "context"}
    closed = [one for one in after.clarifications if any(changed.keys() & option.changes for option in one.options)]
    old = [
        text for name, value in changed.items() for text in _texts(value) if text not in _texts(getattr(frame, name))
    ]
    stale = {BY_PUBLICATION, *(one.assumption for one in closed)}
    stale |= {line for line in before.assumptions if any(text.casefold() in line.casefold() for text in old)}
    assumptions = [line for line in after.assumptions if line not in stale]
    return after.model_copy(
        update={
            "frame": frame,
            "assumptions": [BY_PUBLICATION, *assumptions] if frame.since or frame.until else assumptions,
            "clarifications": [one for one in after.clarifications if one not in closed],
        }
    )


def _texts(value: object) -> list[str]:
    """A field's values as an assumption would write them, with a date cut to its year."""
    texts = value if isinstance(value, list) else [value] if value else []
    return [text[:4] if text[:4].isdecimal() else text for text in texts if isinstance(text, str)]


def _respelt(before: Frame, after: Frame, labels: Labels) -> Iterator[tuple[str, list[str]]]:
    names = labels.domain.names
    programmes = {name.casefold(): name for name in labels.index.labels("programme")}

    def programme(name: str) -> list[str]:
        return [programmes[name.casefold()]] if name.casefold() in programmes else labels.programme(name)

    fields = {
        "programmes": ("program", programme, [*programmes.values(), *(one.name for one in names.programmes)]),
        "states": ("state", labels.state, [*labels.states, *(one.name for one in names.states)]),
        "auditors": ("publisher", labels.auditor, list(labels.auditors)),
        "report_types": ("type of report", labels.report_type, list(labels.report_types)),
    }
    for field, (noun, look_up, choices) in fields.items():
        if (typed := getattr(after, field)) != getattr(before, field):
            found = (one for name in typed for one in _meant(name, look_up, choices, field, noun))
            yield field, list(dict.fromkeys(found))


def _meant(name: str, look_up: Callable[[str], list[str]], choices: Iterable[str], field: str, noun: str) -> list[str]:
    """A comma parts two names only where the whole is none: auditors' names hold commas."""
    if found := look_up(name):
        return found
    if "," in name:
        parts = filter(None, map(str.strip, name.split(",")))
        return [one for part in parts for one in _meant(part, look_up, choices, field, noun)]
    likeness = {choice: SequenceMatcher(None, name.casefold(), choice.casefold()).ratio() for choice in choices}
    best = max(likeness.values(), default=0)
    nearest = [choice for choice, alike in likeness.items() if best - alike < _CLOSE]
    if best >= _SLIP and len(nearest) == 1:
        return nearest
    hint = f" Did you mean {' or '.join(nearest[:3])}?" if nearest else ""
    raise BadEdit(f"frame.{field}", f"The corpus has no {noun} called “{name}”.{hint}")
