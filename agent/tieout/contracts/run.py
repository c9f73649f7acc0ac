"""run.json and events.jsonl."""

from typing import Literal

from tieout.contracts.base import Record, Value
from tieout.contracts.question import Answered, Earlier, Filters

RUN_FORMAT = 1

Status = Literal["running", "passed", "failed", "no_evidence", "stopped"]
Checkpoint = Literal["question", "scope", "outline", "evidence"]

CHECKPOINTS: tuple[Checkpoint, ...] = ("question", "scope", "outline", "evidence")
EXIT_CODES: dict[Status, int] = {"passed": 0, "failed": 1, "no_evidence": 3, "stopped": 4, "running": 4}


class Usage(Record):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """None where no prices are set."""


class Decision(Record):
    """Something that a person decided. The report discloses each."""

    checkpoint: Checkpoint | Literal["review"]
    action: Literal["approved", "answered", "changed", "rejected", "challenged"]
    detail: str = ""
    run: str | None = None
    """For a challenge: the run in which it was made."""


class CorpusStamp(Record):
    label: str
    """Its path, or its URL without the password."""
    fingerprint: str
    sample: bool = False
    newest: str | None = None
    """The date of its latest report."""
    domain: str | None = None
    """Its name, or its folder. None: the default."""


class Run(Record):
    format_version: int = RUN_FORMAT
    producer: str
    """The versions of Tieout's writer and reader, and a digest of the domain's files."""
    question: str
    filters: Filters = Filters()
    started: str
    """In UTC."""
    as_of: str | None = None
    """For a revision: the date of the run whose queries it goes on from."""
    settings: dict[str, Value]
    corpus: CorpusStamp
    status: Status = "running"
    reason: str | None = None
    """Why it stopped, failed or found no evidence."""
    answered: Answered | None = None
    """Whether the question got its answer. None until the run has finished."""
    pause_at: list[Checkpoint] = []
    pause_narrow_at: list[Checkpoint] | None = None
    """Those of `pause_at` at which a narrow question stops too. None: all."""
    waiting_at: Checkpoint | None = None
    cleared: list[Checkpoint] = []
    decisions: list[Decision] = []
    parent: str | None = None
    repeats: Literal["refresh", "replay"] | None = None
    """How it repeats its parent, whose decisions then stand in for the auditor's."""
    after: Earlier | None = None
    """For a follow-up: what it inherits."""
    usage: dict[str, Usage] = {}
    """By role."""
    hashes: dict[str, str] = {}

    @property
    def today(self) -> str:
        """The date that stands in for CURRENT_DATE."""
        return self.as_of or self.started[:10]

    @property
    def revised_claims(self) -> list[str]:
        """The statements of its parent that it was made to revise."""
        last = self.decisions[-1] if self.decisions else None
        return last.detail.split(", ") if last and last.checkpoint == "review" else []

    @property
    def finished(self) -> bool:
        return self.status in ("passed", "failed", "no_evidence")


class Event(Record):
    time: str
    task_id: str | None = None
    kind: str
    message: str
