"""The command line: a thin shell over the library."""

import io
import os
import sys

import click

from tieout.cli.ask import ask, refresh, replay, resume, scope
from tieout.cli.batch import batch
from tieout.cli.check import check
from tieout.cli.connect import connect
from tieout.cli.corpus import corpus
from tieout.cli.export import export
from tieout.cli.fetch import fetch
from tieout.cli.ingest import ingest
from tieout.cli.mcp import mcp
from tieout.cli.register import read, register
from tieout.cli.review import runs, trace, verify
from tieout.cli.serve import serve
from tieout.cli.shell import accept_common_options, tell
from tieout.cli.sql import sql
from tieout.contracts.errors import Stopped, TieoutError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="tieout")
def tieout() -> None:
    """Answer a question from a database of audit reports, with every sentence tied to its source."""


for command in (
    ask,
    scope,
    resume,
    refresh,
    replay,
    batch,
    runs,
    trace,
    verify,
    mcp,
    check,
    ingest,
    fetch,
    read,
    register,
    corpus,
    connect,
    sql,
    export,
    serve,
):
    accept_common_options(command)
    tieout.add_command(command)


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and not all(map(str.isascii, sys.argv)) and not sys.flags.utf8_mode:
        # Under the C locale, such an argument could be neither read as text nor opened as a path.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-m", "tieout", *sys.argv[1:]])
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or it reads every installed package to find some
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        sys.exit(tieout.main(standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        tell("Interrupted.")
        sys.exit(Stopped.exit_code)
    except TieoutError as error:
        tell(f"Error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        tell(f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
        sys.exit(TieoutError.exit_code)
