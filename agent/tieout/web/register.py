"""The register: its findings, filtered and sorted, to page through, download and ask about."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import get_args

from flask import Blueprint, abort, make_response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from tieout.contracts.errors import Stopped, TieoutError, UsageError
from tieout.contracts.question import Earlier, Frame
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.register.listing import FACETS, NONE, Listing, Order, Selection, make_listing, open_listing, path_of
from tieout.register.overview import FINDING_COLUMNS
from tieout.register.rows import place_of
from tieout.register.store import Register
from tieout.render.formats import FORMATS
from tieout.render.register_sheets import to_csv, to_workbook
from tieout.run.driver import start
from tieout.text.figures import figures, write_money
from tieout.web.jobs import Job
from tieout.web.labels import deficiency_headings, term
from tieout.web.run_page import to_answer
from tieout.web.site import PAGE, page_number, site
from tieout.web.studies import studies_page

register = Blueprint("register", __name__)

_FILTERS = (*FACETS, "since", "until", "least", "most", "q")
_LONGEST_SEARCH = 200
_PATIENCE = 3
"""Seconds that a request waits for the register, before it shows progress instead."""


@register.get("/register")
def findings(problem: str | None = None) -> ResponseReturnValue:
    page = page_number()
    with site().corpus() as corpus:
        if corpus.domain.manifest.reader == "studies":
            return studies_page(corpus)
        is_sample, headings = corpus.is_sample, deficiency_headings(corpus.domain)
    with _listing() as listing:
        try:
            selection = _selection()
        except UsageError as error:
            selection, problem = None, str(error)
        shown = render_template(
            "register.html",
            choices={facet: _choices(facet, counts, headings) for facet, counts in listing.choices.items()},
            named=partial(_name, headings=headings),
            place_of=place_of,
            selection=selection,
            counts=listing.count(selection) if selection else (0, 0),
            rows=listing.rows(selection, PAGE, (page - 1) * PAGE) if selection else [],
            filters=_filters(),
            sample=is_sample,
            page=page,
            size=PAGE,
            problem=problem,
        )
    return shown, 400 if problem else 200


@register.get("/register/download/<any(csv, xlsx):to>")
def download(to: str) -> ResponseReturnValue:
    selection = _selection()
    with _listing() as listing:
        rows = listing.rows(selection)
    content = to_csv(rows, FINDING_COLUMNS) if to == "csv" else to_workbook({"Findings": rows})
    return send_file(io.BytesIO(content), FORMATS[to].media_type, as_attachment=True, download_name=f"findings.{to}")


@register.post("/register")
def ask() -> ResponseReturnValue:
    try:
        selection = _selection()
        with _listing() as listing:
            scope = listing.scope(selection)
        if not scope:
            raise UsageError("No finding is selected, so there is nothing to ask about.")
        earlier = _as_earlier(selection, scope) if _filters() else None
        folder = start(request.form.get("question", ""), site().corpus_settings(), after=earlier)
    except TieoutError as error:
        return findings(str(error))
    return to_answer(folder)


@register.post("/register/read")
def read_again() -> ResponseReturnValue:
    site().reading.forget_finished()
    return redirect(url_for("register.findings"), 303)


def begin_listing(path: Path) -> Job[None]:
    settings = site().corpus_settings()
    return site().reading.begin(path.name, lambda job: _read(job, settings))


@contextmanager
def _listing() -> Iterator[Listing]:
    """Where the corpus is still being read, the request ends with a page of progress."""
    with site().corpus() as corpus:
        path = path_of(Register(corpus))
    with open_listing(path) as listing:
        if listing:
            yield listing
            return
    job = site().reading.get(path.name)
    if job is None or (job.done.is_set() and not job.error):
        job = begin_listing(path)
        job.done.wait(_PATIENCE)
    with open_listing(path) as listing:
        yield listing or abort(make_response(render_template("register_reading.html", job=job), 202))


def _read(job: Job[None], settings: Settings) -> None:
    with open_corpus(settings) as corpus:
        store, done = Register(corpus), 0
        ids = store.visible()

        def advance(count: int) -> None:
            nonlocal done
            done += count
            job.share = done / max(len(ids), 1)
            job.tell(f"{done:,} of {len(ids):,} reports read.")
            if job.cancel.is_set():
                raise Stopped("The server stopped. What was read is kept.")

        store.read(ids, progress=advance)
        make_listing(store)


def _name(facet: str, value: str, headings: Mapping[str, str]) -> str:
    if value == NONE:
        return "None recorded"
    return value if facet in ("state", "program") else headings.get(value) or term(value)


def _choices(facet: str, counts: Mapping[str, int], headings: Mapping[str, str]) -> list[tuple[str, str, int]]:
    named = [(value, _name(facet, value, headings), count) for value, count in counts.items()]
    return sorted(named, key=lambda choice: (choice[0].startswith(NONE), choice[1]))


def _filters() -> dict[str, str]:
    return {name: value for name in _FILTERS if (value := request.args.get(name, "").strip())}


def _selection() -> Selection:
    given, order = _filters(), request.args.get("sort", "-year")
    if order.lstrip("-") not in get_args(Order):
        raise UsageError(f"The register cannot be sorted by “{order}”.")
    return Selection.model_validate(
        {
            "facets": {name: given[name] for name in FACETS if name in given},
            **{name: _year(given[name]) for name in ("since", "until") if name in given},
            **{name: _amount(given[name]) for name in ("least", "most") if name in given},
            "words": given.get("q", "")[:_LONGEST_SEARCH],
            "order": order.lstrip("-"),
            "descending": order.startswith("-"),
        }
    )


def _year(text: str) -> int:
    if not (len(text) == 4 and text.isdecimal()):
        raise UsageError(f"Write a year as 2011, not “{text}”.")
    return int(text)


def _amount(text: str) -> float:
    found = figures(f"${text.lstrip('$£€ ')}")
    if len(found) != 1 or found[0].start or found[0].end <= len(text.lstrip("$£€ ")):
        raise UsageError(f"Write an amount as 250,000 or 1.5 million, not “{text}”.")
    return found[0].value


def _as_earlier(selection: Selection, scope: dict[int, list[int]]) -> Earlier:
    with site().corpus() as corpus:
        headings = deficiency_headings(corpus.domain)
    state = selection.facets.get("state", NONE)
    since, until = (f"{year:04}" if year else None for year in (selection.since, selection.until))
    return Earlier(
        question=f"Findings in the register ({'; '.join(_in_words(selection, headings))})",
        frame=Frame(states=[] if state == NONE else [state], since=since, until=until),
        scope=scope,
        about=list(scope) if len(scope) == 1 else [],
        is_selection=True,
    )


def _in_words(selection: Selection, headings: Mapping[str, str]) -> Iterator[str]:
    for facet, value in selection.facets.items():
        yield f"{'amount' if facet == 'kind' else term(facet).lower()}: {_name(facet, value, headings)}"
    years = {"from": selection.since, "to": selection.until}
    amounts = {"at least": selection.least, "at most": selection.most}
    yield from (f"{name} {year}" for name, year in years.items() if year)
    yield from (f"{name} {write_money(value)}" for name, value in amounts.items() if value is not None)
    yield from [f"with the words {selection.words}"] if selection.words else []
