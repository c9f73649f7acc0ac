"""tieout connect."""

import click

from tieout.cli.shell import json_option, show, show_json, tell


@click.command("connect")
@click.argument("url")
@click.option("--catalog", metavar="FILE", help="Keep the catalog in this file, and not in your settings folder.")
@click.option("--vocabulary", metavar="DIR", help="A folder of vocabulary files that replace the built-in ones.")
@click.option("--redraft", is_flag=True, help="Draft the catalog afresh. The old one is kept beside it.")
@json_option
def connect(url: str, catalog: str | None, vocabulary: str | None, redraft: bool, as_json: bool) -> None:
    """Read an existing database in place.

    URL is postgresql://user@host/database, trino://user@host:8080/catalog/schema, or the path of a SQLite file.
    The first time, this drafts a catalog that maps its tables onto Tieout's. After that it checks your edits.
    Nothing is ever written to the database. The password may be given in TIEOUT_DB_PASSWORD.
    """
    import shlex

    from tieout.contracts.settings import load_settings
    from tieout.corpus.connect.setup import set_up
    from tieout.corpus.connect.url import label_of

    settings = load_settings(catalog=catalog, vocabulary=vocabulary)
    tell(f"Inspecting and indexing {label_of(url)}")
    connected = set_up(url, settings, redraft=redraft)
    if as_json:
        show_json(connected.model_dump(mode="json"))
        return
    if connected.catalog is None:
        show("This is Tieout's own store, which needs no catalog.")
    else:
        show(f"{'Drafted' if connected.drafted else 'Checked'} the catalog {connected.catalog}")
    for name, count in connected.rows.items():
        source = connected.sources.get(name)
        origin = f"from {'a query' if source.startswith('(') else source}" if source else "not mapped"
        show(f"  {name:<17}{count:>10,}  {origin if connected.catalog else ''}".rstrip())
    if connected.visible:
        show(f"A report is visible where: {connected.visible}")
    for note in connected.notes:
        show(note)
    show(f'Next: tieout ask "QUESTION" --db {shlex.quote(connected.db)}')
