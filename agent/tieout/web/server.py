"""Listening for the web app, and stopping it without leaving a run half-written."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from waitress.server import BaseWSGIServer, create_server

from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.web.access import is_loopback
from tieout.web.app import create_app
from tieout.web.uploads import LARGEST_UPLOAD

_PATIENCE = 15
"""Seconds for runs to reach the end of a task when the server stops. One that needs longer resumes all the same."""


class Listening(NamedTuple):
    url: str
    server: BaseWSGIServer


@contextmanager
def listen(settings: Settings, host: str, port: int, token: str | None = None) -> Iterator[Listening]:
    """Port 0 takes any free one."""
    if not token and not is_loopback(host):
        raise UsageError(f"{host} can be reached from other machines. Set an access token in TIEOUT_TOKEN first.")
    app = create_app(settings, token)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    # It warns whenever a request waits for a thread, which a user can do nothing about.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(app, sockets=[listener], threads=8, ident="Tieout", max_request_body_size=LARGEST_UPLOAD)
    assert isinstance(server, BaseWSGIServer)
    name = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
    try:
        yield Listening(f"http://{name}:{listener.getsockname()[1]}/", server)
    finally:
        server.close()
        app.extensions["tieout"].running.stop(_PATIENCE)
        app.extensions["tieout"].reading.stop(_PATIENCE)
        app.extensions["tieout"].uploads.stop(_PATIENCE)
