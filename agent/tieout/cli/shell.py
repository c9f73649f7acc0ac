"""What all commands share: options, and how results and progress reach the terminal.

Command modules import nothing heavy at the top, so that `tieout --help` stays quick.
"""

import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from tieout.contracts.base import Value

F = TypeVar("F", bound=Callable[..., Any])

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def options(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


json_option = click.option("--json", "as_json", is_flag=True, envvar="TIEOUT_JSON", help="Print the result as JSON.")
runs_option = click.option("--runs", metavar="DIR", help="Where run folders go.  [default: runs]")
yes_option = click.option("--yes", "-y", is_flag=True, default=None, help="Ask nothing, and accept every checkpoint.")
corpus_options = options(
    click.option("--db", metavar="PATH_OR_URL", help="The corpus: a DuckDB file or a database URL."),
    click.option("--catalog", metavar="FILE", help="The catalog of a connected database."),
    click.option("--domain", metavar="NAME_OR_FOLDER", help="For a connected database, or a folder that has moved."),
    click.option("--vocabulary", metavar="DIR", help="A folder of vocabulary files that replace the built-in ones."),
)
model_options = options(
    click.option("--model", metavar="NAME", help="Use this model instead of the built-in engine."),
    click.option("--base-url", metavar="URL", help="The model's OpenAI-compatible endpoint."),
    click.option("--api-version", metavar="VERSION", help="Azure's api-version."),
    click.option("--context-tokens", type=int, metavar="N", help="The size of the model's context."),
    click.option("--reply-tokens", type=int, metavar="N", help="The longest reply, reasoning included."),
    click.option("--reasoning-effort", metavar="LEVEL", help="How hard a reasoning model thinks: low, medium, high."),
    click.option("--call-seconds", type=float, metavar="N", help="How long to wait for one reply."),
    click.option("--max-tokens", type=int, metavar="N", help="Stop before spending more tokens than this."),
    click.option("--max-cost", type=float, metavar="N", help="Stop before spending more than this. Needs prices."),
    click.option("--max-seconds", type=float, metavar="N", help="Stop after this long."),
    click.option("--input-price", type=float, metavar="N", help="The price of a million tokens read."),
    click.option("--output-price", type=float, metavar="N", help="The price of a million tokens written."),
)


def plain(text: str) -> str:
    """Text from a corpus, question or model must not drive the terminal."""
    return _CONTROL.sub("", text)


def show(text: str = "") -> None:
    """A result, on standard output."""
    click.echo(plain(text))


def show_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=str))


def show_table(columns: list[str], found: "list[list[Value]]", *, truncated: bool = False) -> None:
    """No cell is cut short: a long one pushes the rest of its row along."""
    rows = [columns, *([_cell(value) for value in row] for row in found)]
    widths = [min(max(map(len, column)), 60) for column in zip(*rows, strict=True)]
    numbers = [all(isinstance(row[position], int | float | None) for row in found) for position in range(len(widths))]
    rows.insert(1, ["-" * width for width in widths])
    lines = [
        "  ".join(
            cell.rjust(width) if is_number else cell.ljust(width)
            for cell, width, is_number in zip(row, widths, numbers, strict=True)
        ).rstrip()
        for row in rows
    ]
    count = len(found)
    show("\n".join([*lines, f"({count:,} row{'' if count == 1 else 's'}{', cut short' if truncated else ''})"]))


def _cell(value: "Value") -> str:
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "true", False: "false"}[value]
    return " ".join(str(value).split())


def tell(text: str) -> None:
    """Progress or a warning, on standard error."""
    click.echo(plain(text), err=True)


def accept_common_options(command: click.Command) -> None:
    """Scripts pass --db, --runs and --yes to every command, so one that has no use for them lets them by."""
    if isinstance(command, click.Group):
        for below in command.commands.values():
            accept_common_options(below)
    taken = {name for parameter in command.params for name in parameter.opts}
    for name in ("--db", "--runs", "--yes"):
        if name not in taken:
            command.params.append(click.Option([name], is_flag=name == "--yes", hidden=True, expose_value=False))
