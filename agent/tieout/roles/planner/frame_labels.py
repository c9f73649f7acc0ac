"""States, programmes, auditors and report types, spelt as the corpus spells them."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cached_property

from tieout.contracts.errors import UsageError
from tieout.contracts.question import Filters, period_fault
from tieout.corpus.lookups import resolve
from tieout.domain.names import programmes_in, state_name, states_in
from tieout.roles.desk import Desk
from tieout.text.stems import STOP_WORDS
from tieout.text.words import words_of


class Labels:
    """What the visible reports have, each with how many have it. A look-up gives [] for what is unknown."""

    def __init__(self, desk: Desk) -> None:
        self.domain = desk.domain
        self.index = desk.corpus.index

    @cached_property
    def states(self) -> dict[str, int]:
        return self.index.labels("state")

    @cached_property
    def auditors(self) -> dict[str, int]:
        return self.index.labels("auditor")

    @cached_property
    def report_types(self) -> dict[str, int]:
        return self.index.labels("report_type")

    def state(self, name: str) -> list[str]:
        """A real state counts even if no report is about it: that is a question with no evidence, and no slip."""
        own = [state for state in self.states if _plain(state) == _plain(name)]
        known = state_name(name, self.domain)
        return own or ([known] if known else [])

    def programme(self, name: str) -> list[str]:
        return programmes_in(name, self.domain) or programmes_in(name.upper(), self.domain)

    def auditor(self, name: str) -> list[str]:
        """By its whole name, or by words or initials from it: "HHS OIG"."""
        if exact := [auditor for auditor in self.auditors if _plain(auditor) == _plain(name)]:
            return exact
        wanted = [word for word in _plain(name).split() if word not in STOP_WORDS]
        return [auditor for auditor in self.auditors if wanted and set(wanted) <= self.words_for(auditor)]

    def words_for(self, auditor: str) -> set[str]:
        """Every word by which a question may call this auditor."""
        words = _plain(auditor).split()
        found = set(words)
        initials = "".join(word[0] for word in words if word not in STOP_WORDS)
        found |= {
            initials[start : start + length] for length in (3, 4, 5) for start in range(len(initials) - length + 1)
        }
        for known in self.domain.names.auditors:
            names = [_plain(name) for name in (known.name, *known.aliases)]
            if any(f" {name} " in f" {' '.join(words)} " for name in names):
                found.update(word for name in names for word in name.split())
        return found

    def report_type(self, name: str) -> list[str]:
        wanted = {word.removesuffix("s") for word in _plain(name).split()}
        kinds = {kind: {word.removesuffix("s") for word in _plain(kind).split()} for kind in self.report_types}
        return (
            [kind for kind, words in kinds.items() if words == wanted]
            or [kind for kind, words in kinds.items() if words in (wanted - {"audit"}, wanted - {"report"})]
            or [kind for kind, words in kinds.items() if wanted and wanted <= words]
        )

    def is_name(self, phrase: str) -> bool:
        return bool(self.state(phrase) or states_in(phrase, self.domain) or self.programme(phrase))


def checked(filters: Filters, labels: Labels, desk: Desk) -> Filters:
    """The filters in the corpus's own spellings. Raises UsageError for one that names nothing."""
    if fault := period_fault(filters.since, filters.until):
        raise UsageError(fault)
    _check_reports(filters, desk)
    every_state = [state.name for state in desk.domain.names.states]
    return filters.model_copy(
        update={
            "states": _known("The state", filters.states, labels.state, lambda: [*labels.states, *every_state]),
            "auditors": _known("The auditor", filters.auditors, labels.auditor, lambda: list(labels.auditors)),
            "report_types": _known(
                "The type of report", filters.report_types, labels.report_type, lambda: list(labels.report_types)
            ),
        }
    )


def _known(
    what: str, names: list[str], look_up: Callable[[str], list[str]], choices: Callable[[], list[str]]
) -> list[str]:
    for name in names:
        if not look_up(name):
            raise UsageError(f"{what} “{name}” matches nothing in the corpus. {_nearest(name, choices())}")
    return list(dict.fromkeys(value for name in names for value in look_up(name)))


def _check_reports(filters: Filters, desk: Desk) -> None:
    if not (filters.include or filters.exclude):
        return
    found = resolve(desk.corpus, [*filters.include, *filters.exclude])
    for what, names in (("The report to include", filters.include), ("The report to exclude", filters.exclude)):
        for name in names:
            if name not in found:
                ids = [str(row[0]) for row in desk.peek("SELECT external_id FROM reports ORDER BY id").rows]
                raise UsageError(f"{what} “{name}” is not in the corpus, or is hidden. {_nearest(name, ids)}")
    dropped = {found[name] for name in filters.exclude}
    if both := [name for name in filters.include if found[name] in dropped]:
        raise UsageError(f"The report “{both[0]}” is both included and excluded.")


def _nearest(name: str, choices: Iterable[str]) -> str:
    spellings = {choice.casefold(): choice for choice in choices}
    if not spellings:
        return "No report in it has one."
    close = get_close_matches(name.casefold(), spellings, 1, 0.6) or get_close_matches(name.casefold(), spellings, 1, 0)
    return f"The nearest is “{spellings[close[0]]}”."


def _plain(name: str) -> str:
    return " ".join(words_of(name)).casefold()
