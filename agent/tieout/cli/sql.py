"""tieout sql."""

import sys
from pathlib import Path

import click

from tieout.cli.shell import corpus_options, json_option, show, show_json, show_table, tell
from tieout.contracts.errors import QueryRefused


# A query that opens with a -- comment would be taken for an option.
@click.command("sql", context_settings={"ignore_unknown_options": True})
@click.argument("query")
@click.option("--check", is_flag=True, help="Only validate the query. Needs no database.")
@click.option("--dialect", metavar="NAME", default="duckdb", show_default=True, help="The dialect it is written in.")
@click.option("--max-rows", type=int, metavar="N", help="Cut the result after this many rows.  [default: 50000]")
@corpus_options
@json_option
def sql(query: str, check: bool, dialect: str, as_json: bool, **given: object) -> None:
    """Run one read-only query through the guard. With - for QUERY, read it from standard input.

    With --check, --catalog may also be a JSON file of {"table": {"column": "type"}}.
    """
    from tieout.contracts.settings import load_settings

    settings = load_settings(**given)
    if query == "-":
        query = sys.stdin.buffer.read().decode("utf-8-sig", errors="surrogateescape")
    try:
        if check:
            columns = _check(query, dialect, settings.catalog, settings.db)
            if as_json:
                show_json({"ok": True, "columns": columns, "rows": []})
            else:
                show(f"The query is allowed. Its columns: {', '.join(columns)}")
            return
        from tieout.corpus.reader import open_corpus
        from tieout.ingest.locate import with_corpus
        from tieout.register.store import Register

        with open_corpus(with_corpus(settings, tell)) as corpus:
            result = Register(corpus).query(query, dialect=dialect)
    except QueryRefused as refusal:
        if as_json:
            show_json({"ok": False, "error": str(refusal)})
        raise
    if as_json:
        show_json({"columns": result.columns, "rows": result.rows, "truncated": result.truncated})
    else:
        show_table(result.columns, result.rows, truncated=result.truncated)
    if result.truncated:
        tell(f"The result was cut at the limit of {settings.max_rows:,} rows. Narrow the query, or raise --max-rows.")


def _check(query: str, dialect: str, path: Path | None, db: str | None) -> list[str]:
    from tieout.corpus.catalog import own_catalog, plain_catalog, read_catalog_file, with_register
    from tieout.corpus.connect.mapping import catalog_of, is_mapping, read_mapping
    from tieout.corpus.connect.opening import known_catalog
    from tieout.corpus.guard.rewrite import Guard

    if path is None and db and known_catalog(db).is_file():
        path = known_catalog(db)
    if path is None:
        catalog = with_register(own_catalog())
    elif is_mapping(path):
        catalog = with_register(catalog_of(read_mapping(path)))
    else:
        catalog = plain_catalog(read_catalog_file(path), path)
    return Guard(catalog).check(query, dialect)
