"""What `tieout connect` does: draft a catalog if there is none, check it against the database, and count."""

from contextlib import closing
from pathlib import Path

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.contracts.files import write_atomically
from tieout.contracts.settings import Settings
from tieout.corpus.connect.draft import draft_catalog
from tieout.corpus.connect.mapping import read_mapping
from tieout.corpus.connect.opening import catalog_pointer, known_catalog, open_database, store_meta
from tieout.corpus.connect.url import label_of
from tieout.corpus.guard.views import TAGS
from tieout.corpus.reader import open_corpus
from tieout.domain.folder import load_domain

_SECONDS = 600
"""These queries read whole tables, which those of a run do not."""


class Connected(Record):
    db: str
    catalog: Path | None
    """None for Tieout's own store."""
    drafted: bool
    visible: str | None
    """The rule that a report must meet."""
    sources: dict[str, str]
    """What each of our tables is read from."""
    rows: dict[str, int]
    """How many are visible in each."""
    notes: list[str]


def set_up(db: str, settings: Settings, *, redraft: bool = False) -> Connected:
    """Never overwrites a catalog, which may hold the user's edits: `redraft` keeps the old one beside the new."""
    label = label_of(db)
    path: Path | None = None
    drafted, notes = False, []
    with closing(open_database(db, settings.query_seconds)) as database:
        if store_meta(database) is None:
            path = (settings.catalog or known_catalog(db)).resolve()
            if drafted := redraft or not path.exists():
                draft = draft_catalog(database, label, load_domain(settings.vocabulary, settings.domain))
                notes = draft.notes + _set_aside(path)
                write_atomically(path, draft.text)
                if not draft.is_whole:
                    raise UsageError(f"{' '.join(notes)} The draft is in {path}. Edit it, and connect again.")
    patient = {"db": db, "catalog": path, "query_seconds": max(settings.query_seconds, _SECONDS), "max_rows": 50_000}
    with open_corpus(settings.model_copy(update=patient)) as corpus:
        names = [name for name in corpus.catalog.tables if name != TAGS]
        rows = {name: int(str(corpus.query(f"SELECT count(*) FROM {name}").rows[0][0])) for name in names}
        tables = read_mapping(path).tables if path else {}
        for name in (name for name, table in tables.items() if "id" in table.columns):
            sql = f"SELECT id FROM {name} GROUP BY id HAVING count(*) > 1 OR id IS NULL LIMIT 1"
            for (key,) in corpus.query(sql).rows:
                fault = "is empty in some rows" if key is None else f"is {key} in several rows"
                raise UsageError(f"The catalog {path} is wrong: tables.{name}.columns.id {fault}, and must be unique.")
        if path:
            write_atomically(catalog_pointer(db), str(path))
        if rows["reports"]:
            corpus.index  # noqa: B018  # Built now, so that the first question does not wait for it.
        else:
            notes.append("No report is visible." + (" Check `visible` in the catalog." if path else ""))
    return Connected(
        db=label,
        catalog=path,
        drafted=drafted,
        visible=tables["reports"].visible if tables else None,
        sources={name: table.source for name, table in tables.items()},
        rows=rows,
        notes=notes,
    )


def _set_aside(path: Path) -> list[str]:
    if not path.exists():
        return []
    number = 1
    while (old := path.with_name(f"{path.name}.{number}.old")).exists():
        number += 1
    path.rename(old)
    return [f"The earlier catalog is kept as {old}."]
