"""`tieout mcp`."""

from importlib.util import find_spec
from typing import Any

import click

from tieout.cli.shell import corpus_options, model_options, options, runs_option, tell
from tieout.contracts.errors import UsageError


@click.command()
@options(corpus_options, runs_option, model_options)
def mcp(**given: Any) -> None:
    """Offer search, SQL, ask, trace and check to an assistant, over standard input and output."""
    if find_spec("mcp") is None:
        raise UsageError('The MCP server needs the mcp extra. In the checkout: pip install ".[mcp]"')
    from tieout.contracts.settings import load_settings
    from tieout.ingest.locate import with_corpus
    from tieout.mcp.server import make_server

    make_server(with_corpus(load_settings(**given), tell)).run("stdio")
