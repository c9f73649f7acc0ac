"""tieout fetch."""

from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

import click

from tieout.cli.ingest import list_problems
from tieout.cli.shell import json_option, options, show, show_json, tell
from tieout.contracts.errors import UsageError

if TYPE_CHECKING:
    from tieout.contracts.settings import Settings
    from tieout.ingest.publishers.fetching import Publisher

_common = options(
    click.option("--db", metavar="PATH_OR_URL", help="A DuckDB file or a PostgreSQL URL.  [default: tieout.duckdb]"),
    click.option("--domain", metavar="NAME_OR_FOLDER", help="What a new corpus is about. The corpus remembers it."),
    click.option("--vocabulary", metavar="DIR", help="A folder of vocabulary files that replace the built-in ones."),
    click.option("--limit", type=click.IntRange(1), metavar="N", help="Fetch at most this many new reports."),
    json_option,
)


@click.group()
def fetch() -> None:
    """Add reports from their publisher. The same command later brings only what is new."""


@fetch.command()
@click.option("--year", "years", type=click.IntRange(2016, 2100), multiple=True, required=True, help="The audit year.")
@click.option("--state", "states", multiple=True, metavar="NAME", help="The auditee's state, by name or postal code.")
@click.option("--program", metavar="NAME", help="Words of a federal program's name, or its listing number (93.778).")
@click.option("--url", "fac_url", metavar="URL", help="The service's address.")
@_common
def fac(
    years: tuple[int, ...], states: tuple[str, ...], program: str | None, limit: int | None, as_json: bool, **given: Any
) -> int:
    """Single audits, from the Federal Audit Clearinghouse. Needs a key in TIEOUT_FAC_API_KEY."""
    from tieout.contracts.settings import load_settings
    from tieout.ingest.publishers.fac import SingleAudits, fac_service

    settings = load_settings(**given)
    codes = [_postal_code(state, settings) for state in states]
    with fac_service(settings, tell) as service:
        return _fetch(SingleAudits(service, years, codes, program), settings, limit, as_json)


@fetch.command()
@click.argument("query")
@click.option("--since", metavar="DATE", help="Only papers published in or after this year, month or day.")
@click.option("--until", metavar="DATE", help="Only papers published up to and including it.")
@click.option("--email", metavar="ADDRESS", help="Yours, which PubMed asks for so that it can reach you.")
@click.option("--url", "pubmed_url", metavar="URL", help="The service's address.")
@_common
def pubmed(query: str, since: str | None, until: str | None, limit: int | None, as_json: bool, **given: Any) -> int:
    """The abstracts that QUERY finds in PubMed, latest first. A key in TIEOUT_PUBMED_API_KEY makes it faster."""
    from tieout.contracts.question import make_filters
    from tieout.contracts.settings import load_settings
    from tieout.ingest.publishers.pubmed import Abstracts, pubmed_service

    if not query.strip():
        raise UsageError("The query is empty.")
    settings, period = load_settings(**given), make_filters(since=since, until=until)
    first = _first_day(period.since) if period.since else None
    last = _last_day(period.until) if period.until else None
    with pubmed_service(settings, tell) as service:
        return _fetch(Abstracts(service, query, first, last, settings.email), settings, limit, as_json)


def _fetch(publisher: "Publisher", settings: "Settings", limit: int | None, as_json: bool) -> int:
    from tieout.ingest.publishers import fetching

    result, left = fetching.fetch(publisher, settings, tell, limit)
    list_problems(result.warnings, result.refusals)
    if result.rejected:
        tell(f"Listed, but not sent or not readable: {result.rejected:,}. The same command asks for them again.")
    if left:
        tell(f"Left for a later call: {left:,}.")
    counts = result.model_dump(include={"added", "updated", "unchanged", "rejected"})
    if as_json:
        show_json(counts | {"left": left})
    else:
        show(", ".join(f"{count:,} {name}" for name, count in counts.items()) + ".")
    return 1 if result.rejected else 0


def _postal_code(state: str, settings: "Settings") -> str:
    from tieout.domain.folder import load_domain
    from tieout.domain.names import state_name

    domain = load_domain(settings.vocabulary)
    name = state_name(state, domain)
    if code := next((one.code for one in domain.names.states if one.name == name), None):
        return code
    raise UsageError(f"There is no state {state}. Give its name or its postal code.")


def _first_day(partial: str) -> date:
    try:
        return date.fromisoformat(f"{partial}-01-01"[:10])
    except ValueError:
        raise UsageError(f"{partial} is not a date.") from None


def _last_day(partial: str) -> date:
    first = _first_day(partial)
    if len(partial) == len("2011"):
        return first.replace(month=12, day=31)
    return (first + timedelta(31)).replace(day=1) - timedelta(1) if len(partial) == len("2011-06") else first
