"""JSON Lines, a line at a time."""

import io
import json
from collections.abc import Iterator
from functools import cache
from typing import Any

from pydantic_core import from_json

from tieout.ingest.dates import AmbiguousDate, Order, order_of, read_date
from tieout.ingest.encodings import declared, from_windows, has_strays
from tieout.ingest.limits import LINE_BYTES, megabytes
from tieout.ingest.money import AmbiguousAmount, Mark, mark_of, read_amount
from tieout.ingest.reading import File, Hints, Item, Read, Rejected, Warned
from tieout.ingest.records import CORRECTABLE, CORRECTED, storable, to_report

Numbered = tuple[str, dict[str, Any]]
"""A JSON object, and where it is."""


def objects(file: File, hints: Hints) -> Iterator[Numbered | Rejected | Warned]:
    with file.open() as stream:
        encoding = declared(stream.read(400)) or hints.encoding or "utf-8"
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    with io.TextIOWrapper(file.open(), encoding=encoding, errors=errors) as text:
        for number, line in enumerate(iter(lambda: text.readline(LINE_BYTES), ""), 1):
            where = f"{file.name}, line {number}"
            if len(line) == LINE_BYTES and not line.endswith("\n"):
                while line and not line.endswith("\n"):
                    line = text.readline(LINE_BYTES)
                yield Rejected(where, f"it is longer than the limit of {megabytes(LINE_BYTES)} a line")
            elif line := line.strip("\ufeff\x1a\x1e \t\n"):
                yield from _parse(line, where)


def _parse(line: str, where: str) -> Iterator[Numbered | Rejected | Warned]:
    try:
        value = from_json(line, cache_strings="keys")
        clean = "\\u0000" not in line
    except (ValueError, TypeError):
        clean = False
        if has_strays(line):
            line = from_windows(line)
            yield Warned(where, "it is not UTF-8, and was read as Windows-1252. --encoding names another")
        try:
            value = json.loads(line, strict=False)
            from_json(json.dumps(storable(value)))  # which has a limit on nesting that the store will meet again
        except json.JSONDecodeError as error:
            yield Rejected(where, f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}")
            return
        except (RecursionError, ValueError):
            yield Rejected(where, "its JSON is nested too deeply, or holds a number too long to read")
            return
    if not isinstance(value, dict):
        yield Rejected(where, "it is not a JSON object, {...}")
        return
    if not clean and (stored := storable(value)) != value:
        yield Warned(where, "characters that are not text (NUL, or half of a surrogate pair) were replaced by \ufffd")
        value = stored
    yield where, value


def read_lines(file: File, hints: Hints) -> Iterator[Item]:
    """Reports in Tieout's own form."""

    # Only a date or an amount that reads two ways costs a second pass, to see what the rest of the file says.
    @cache
    def conventions() -> tuple[Order | None, Mark | None]:
        dates, amounts = set(), set()
        for item in objects(file, hints):
            if isinstance(record := item[1], dict):
                dates.add(str(record.get("published")))
                findings = record.get("findings")
                for finding in findings if isinstance(findings, list) else ():
                    if isinstance(finding, dict) and isinstance(finding.get("amount"), str):
                        amounts.add(finding["amount"])
        return order_of(dates), mark_of(amounts)

    def date(text: str) -> str | None:
        try:
            return read_date(text, hints.dates)
        except AmbiguousDate:
            return read_date(text, conventions()[0])

    def amount(text: str) -> float | None:
        try:
            return read_amount(text, hints.decimal, usual=None)
        except AmbiguousAmount:
            return read_amount(text, conventions()[1])

    for item in objects(file, hints):
        if isinstance(item, Rejected | Warned):
            yield item
            continue
        where, record = item
        names = record.pop(CORRECTED, None)
        try:
            report = to_report(record, date, amount)
        except ValueError as error:
            yield Rejected(where, str(error))
            continue
        fields = {name for name in CORRECTABLE if name in names} if isinstance(names, list) else None
        yield Read(report, file, where, report.model_dump(include=fields) if fields else {})
