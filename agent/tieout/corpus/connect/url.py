"""Database URLs: what may be shown of one, and how SQLAlchemy is to open it."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, quote, unquote, urlencode

from tieout.contracts.errors import UsageError

if TYPE_CHECKING:
    from sqlalchemy import URL

_KINDS = {"postgres": "postgres", "postgresql": "postgres", "trino": "trino", "sqlite": "sqlite", "duckdb": "duckdb"}
_SECRET = re.compile("pass|pwd|token|secret|credential|header", re.IGNORECASE)
_OPTIONS = re.compile(r"\?\w+=")
_PG_VARIABLES = {
    **{name: f"PG{name.upper()}" for name in ("sslmode", "sslrootcert", "sslcert", "sslkey", "sslcrl", "options")},
    "channel_binding": "PGCHANNELBINDING",
    "application_name": "PGAPPNAME",
    "connect_timeout": "PGCONNECT_TIMEOUT",
}
_FORMS = "postgresql://user@host/database, trino://user@host:8080/catalog/schema, or the path of a SQLite file"


@dataclass(frozen=True, repr=False)
class _Parts:
    scheme: str
    user: str
    password: str
    place: str
    options: dict[str, str]


def _parts(url: str) -> _Parts:
    """By hand, because a password with a bare @, / or # would otherwise be taken for the host, and shown."""
    scheme, _, rest = url.partition("://")
    end = next((found.start() for found in _OPTIONS.finditer(rest) if _options_at(rest, found.start())), len(rest))
    login, _, place = rest[:end].rpartition("@")
    user, _, password = login.partition(":")
    options = dict(parse_qsl(rest[end + 1 :]))
    return _Parts(scheme.lower(), unquote(user), unquote(password), place, options)


def _options_at(rest: str, start: int) -> bool:
    """They follow something shaped like a host, and an @ among them is in a value that could well hold one."""
    names = [option.partition("=")[0] for option in rest[start + 1 :].split("&") if "@" in option]
    after_host = re.fullmatch(r"(.*@)?(\[.*\]|[^:@/]*)(:\d+)?(/[^@]*)?", rest[:start])
    return bool(after_host) and all(name == "user" or _SECRET.search(name) for name in names)


def kind_of(db: str) -> str | None:
    """The dialect that a URL names. None for a path."""
    if "://" not in db:
        return None
    scheme = db.partition("://")[0].partition("+")[0].lower()
    if scheme not in _KINDS:
        raise UsageError(f"Tieout cannot read {scheme}:// databases. Give {_FORMS}.")
    return _KINDS[scheme]


def file_of(db: str) -> str | None:
    """The path, for a database that is a file."""
    kind = kind_of(db)
    if kind is None:
        return db
    return unquote(db.partition("://")[2].partition("?")[0]).removeprefix("/") if kind in ("sqlite", "duckdb") else None


def label_of(db: str) -> str:
    """Safe to show and to store. It opens the same database, given the password in TIEOUT_DB_PASSWORD."""
    if (path := file_of(db)) is not None:
        return path
    parts = _parts(db)
    _host_and_port(parts)
    options = urlencode({name: value for name, value in parts.options.items() if not _SECRET.search(name)})
    user = f"{quote(parts.user, safe='')}@" if parts.user else ""
    return f"{parts.scheme}://{user}{parts.place}{'?' if options else ''}{options}"


def identity_of(db: str) -> str:
    """The same for every spelling of a server's URL, whoever logs in."""
    parts = _parts(db)
    host, port = _host_and_port(parts)
    kind = kind_of(db)
    path = parts.place.partition("/")[2].strip("/") or parts.user
    # Two schemas of one database can each hold a corpus.
    if schemas := re.search(r"search[_-]path=(\S+)", options_of(db).get("options", "")):
        path += f"/{schemas[1]}"
    return f"{kind}://{host.lower()}:{port or (5432 if kind == 'postgres' else 8080)}/{path}"


def without_secrets(message: str, db: str) -> str:
    """A driver's message may repeat what it was given."""
    if file_of(db) is not None:
        return message
    parts = _parts(db)
    secrets = [_password(parts), *(value for name, value in parts.options.items() if _SECRET.search(name))]
    for secret in filter(None, secrets):
        for spelling in (secret, quote(secret, safe="")):
            message = re.sub(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", "***", message)
    return message


def _password(parts: _Parts) -> str | None:
    given = parts.password or parts.options.get("password") or os.environ.get("TIEOUT_DB_PASSWORD")
    return given or (os.environ.get("PGPASSWORD") if parts.scheme.startswith("postgres") else None)


def _host_and_port(parts: _Parts) -> tuple[str, int | None]:
    found = re.fullmatch(r"(?:\[(.*)\]|([^:]*))(?::(\d{1,5}))?", parts.place.partition("/")[0])
    if not found or int(found[3] or 0) > 65535:
        raise UsageError(f"The database URL has no valid host and port. Write it as {_FORMS}.")
    return found[1] or found[2] or "localhost", int(found[3]) if found[3] else None


def engine_url(db: str) -> "URL":
    """For PostgreSQL or Trino."""
    from sqlalchemy import URL

    parts = _parts(db)
    host, port = _host_and_port(parts)
    is_postgres = kind_of(db) == "postgres"
    user = parts.user or parts.options.get("user") or (os.environ.get("PGUSER") if is_postgres else "tieout")
    if not user:
        raise UsageError(f"The database URL names no user. Write it as postgresql://user@{parts.place}.")
    return URL.create(
        "postgresql+pg8000" if is_postgres else "trino",
        username=user,
        password=_password(parts),
        host=host,
        port=port,
        database=unquote(parts.place.partition("/")[2]).strip("/") or None,
        query={} if is_postgres else parts.options,
    )


def options_of(db: str) -> dict[str, str]:
    """Those after the question mark. As with psql, PostgreSQL's variables give the ones that the URL leaves out."""
    variables = _PG_VARIABLES if kind_of(db) == "postgres" else {}
    return {name: value for name, variable in variables.items() if (value := os.environ.get(variable))} | _parts(
        db
    ).options
