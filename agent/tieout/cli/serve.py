"""`tieout serve`."""

import signal
from typing import Any

import click

from tieout.cli.shell import corpus_options, model_options, runs_option, show, tell


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs a token.")
@click.option("--port", default=8765, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option("--token", envvar="TIEOUT_TOKEN", metavar="SECRET", help="The access token. Better set in TIEOUT_TOKEN.")
@corpus_options
@runs_option
@model_options
def serve(host: str, port: int, token: str | None, **given: Any) -> None:
    """Do the whole job in a browser: add reports, ask, steer, read and review."""
    from tieout.contracts.settings import load_settings
    from tieout.web.server import listen

    with listen(load_settings(**given), host, port, token) as (url, server):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        show(url)
        tell("Open that address in a browser. Ctrl-C stops the server; unfinished runs can be resumed.")
        server.run()
