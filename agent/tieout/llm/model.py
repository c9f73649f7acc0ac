"""What a role sees of a model."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from pydantic import BaseModel

Reply = TypeVar("Reply", bound=BaseModel)
Item = TypeVar("Item")
Out = TypeVar("Out")


class Model(Protocol):
    """A prompt is named by its path under prompts/, without the suffix: "analyst/themes". Usage goes to its folder.

    A reply model is flat enough for a strict JSON schema: no dicts, tuples or unions at the root.
    `check` raises ValueError to send a reply back with that message. After the last try the call raises BadReply.
    An outage or a spent budget raises Stopped, which no role catches.
    """

    name: str
    room: int
    """How many characters of material fit in one prompt."""

    @property
    def calls_left(self) -> float:
        """With none left, asking raises BadReply. Only the tasks of a direct answer have a limit."""

    def ask(
        self, prompt: str, reply: type[Reply], *, check: Callable[[Reply], None] | None = None, **variables: object
    ) -> Reply:
        """One typed reply."""

    def ask_batches(
        self,
        prompt: str,
        reply: type[Reply],
        items: Sequence[Item],
        *,
        most: int | None = None,
        check: Callable[[Sequence[Item], Reply], None] | None = None,
        **variables: object,
    ) -> list[tuple[Sequence[Item], Reply | None]]:
        """Give the template `items` in batches of at most `most` that fit the context, side by side and in order.

        A batch that proves too large, or whose reply is cut off, is split and asked again. A batch that gets no
        usable reply comes back with None, and the caller tells the reader what went unread.
        """

    def each(self, work: Callable[[Item], Out], items: Sequence[Item]) -> list[Out]:
        """Do independent work that calls the model side by side. Results keep their order."""
