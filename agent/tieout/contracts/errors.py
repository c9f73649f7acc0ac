"""The errors that a user can meet. Each is one clear message, and maps to an exit code."""


class TieoutError(Exception):
    """It ran, and something did not hold."""

    exit_code = 1


class UsageError(TieoutError):
    """Wrong usage or settings."""

    exit_code = 2


class QueryRefused(TieoutError):
    """The guard or the database would not run a query. The message says how to mend it."""


class Stopped(TieoutError):
    """A budget, an outage, an interrupt or a checkpoint ended the run early. `resume` carries on."""

    exit_code = 4


class BadReply(TieoutError):
    """The model gave no usable reply within the allowed tries."""


class BadEdit(UsageError):
    """A change at a checkpoint that cannot stand. Only someone who edits the file needs to be told the field."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field
