"""Connecting to PostgreSQL as psql would. pg8000 knows none of the options that PostgreSQL's URLs carry."""

import socket
import ssl
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tieout.contracts.errors import UsageError
from tieout.corpus.connect.url import engine_url, label_of, options_of

CONNECT_SECONDS = 15
_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_CHOICES = {"sslmode": _MODES, "channel_binding": ("disable", "prefer", "require"), "gssencmode": ("disable", "prefer")}
_KNOWN = (
    *_CHOICES,
    *("sslrootcert", "sslcert", "sslkey", "sslpassword", "sslcrl"),
    *("host", "user", "password", "options", "application_name", "connect_timeout"),
)
_HARMLESS = ("keepalives", "target_session_attrs", "sslnegotiation", "client_encoding", "pgbouncer", "supa")
"""How the names of options begin that hosted services add, and that change nothing for us."""


def connect_postgres(db: str, connection_class: Callable[..., Any], seconds: float | None) -> Any:
    """A connection of either of pg8000's classes, which waits `seconds` for a reply. None is for ever."""
    options = _checked_options(db)
    url = engine_url(db)
    host, port = options.get("host") or str(url.host), url.port or 5432
    startup = {"client_encoding": "UTF8", "standard_conforming_strings": "on"}
    arguments: dict[str, Any] = {
        "user": url.username,
        "password": url.password or "",
        "database": url.database,
        "application_name": options.get("application_name", "tieout"),
        "startup_params": startup | ({"options": options["options"]} if options.get("options") else {}),
    }
    with ExitStack() as on_failure:
        if host.startswith("/"):  # A socket on this machine, on which the server offers no TLS.
            arguments |= {"unix_sock": f"{host}/.s.PGSQL.{port}", "timeout": seconds, "ssl_context": False}
        else:
            arguments |= {"host": host, "ssl_context": _tls(options)}
            arguments["sock"] = on_failure.enter_context(_socket(host, port, options, seconds))
        connection = connection_class(**arguments)
        on_failure.pop_all()
    if options.get("channel_binding") == "require" and not _is_bound(connection):
        connection.close()
        raise UsageError(f"channel_binding is require, but {label_of(db)} did not log us in with SCRAM over TLS.")
    return connection


def _checked_options(db: str) -> dict[str, str]:
    options = options_of(db)
    for name, value in options.items():
        if name not in _KNOWN and not name.startswith(_HARMLESS):
            raise UsageError(f"The database URL has the unknown option {name}. Known: {', '.join(_KNOWN)}.")
        if name in _CHOICES and value not in _CHOICES[name]:
            raise UsageError(f"{name} is {value}, and must be one of {', '.join(_CHOICES[name])}.")
        if name == "connect_timeout" and not (value.isascii() and value.isdecimal() and len(value) < 8):
            raise UsageError(f"connect_timeout is {value}, and must be a whole number of seconds.")
    return options


def _socket(host: str, port: int, options: Mapping[str, str], seconds: float | None) -> socket.socket:
    """Made here because pg8000 has one timeout for connecting and for waiting."""
    opened = socket.create_connection((host, port), int(options.get("connect_timeout", CONNECT_SECONDS)) or None)
    opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    opened.settimeout(seconds)
    return opened


def _is_bound(connection: Any) -> bool:
    """pg8000 binds the login to the TLS channel whenever the server offers that, but has no way to insist."""
    return hasattr(connection, "auth") and connection.auth.mechanism_name.endswith("-PLUS")


def _tls(options: Mapping[str, str]) -> ssl.SSLContext | bool | None:
    """To pg8000, False is never TLS, None is TLS if the server has it, and a context is TLS or nothing."""
    is_system = options.get("sslrootcert") == "system"
    mode = options.get("sslmode", "verify-full" if is_system else "prefer")
    if is_system and mode != "verify-full":
        raise UsageError(
            f"sslrootcert=system needs sslmode=verify-full, not {mode}: anyone can get such a certificate."
        )
    if mode == "disable":
        return False
    if mode in ("allow", "prefer") and not options.get("sslcert") and options.get("channel_binding") != "require":
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = mode == "verify-full"
    if not is_system and (root := _file(options, "sslrootcert", "root.crt")):
        _load("sslrootcert", root, context.load_verify_locations)
    elif mode.startswith("verify"):
        context.load_default_certs()
    else:
        context.verify_mode = ssl.CERT_NONE
    if revoked := _file(options, "sslcrl", "root.crl"):
        _load("sslcrl", revoked, context.load_verify_locations)
        context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
    if certificate := _file(options, "sslcert", "postgresql.crt"):
        key, password = _file(options, "sslkey", "postgresql.key"), options.get("sslpassword", "")
        _load("sslcert, with its sslkey,", certificate, lambda path: context.load_cert_chain(path, key, password))
    return context


def _file(options: Mapping[str, str], option: str, usual_name: str) -> Path | None:
    """The file that the option names, or else psql's usual one if the user has it."""
    if given := options.get(option):
        return Path(given).expanduser()
    usual = Path.home() / ".postgresql" / usual_name
    return usual if usual.is_file() else None


def _load(option: str, path: Path, load: Callable[[Path], None]) -> None:
    try:
        load(path)
    except OSError as error:
        raise UsageError(f"{option} {path} cannot be used: {error.strerror or error}.") from None
