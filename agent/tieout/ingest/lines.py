"""JSON and JSON Lines, an object at a time."""

import io
import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from tieout.contracts.base import explain
from tieout.contracts.errors import TieoutError
from tieout.contracts.register import Carried
from tieout.ingest.encodings import decode, doubt, encoding_of
from tieout.ingest.limits import LINE_BYTES, TABLE_BYTES, megabytes
from tieout.ingest.reading import File, Hints, Item, Read, Rejected, Warned
from tieout.ingest.records import CORRECTABLE, CORRECTED, REGISTER, storable, to_report
from tieout.text.dates import AmbiguousDate, Order, order_of, read_date
from tieout.text.money import AmbiguousAmount, Mark, mark_of, read_amount

_NEXT = re.compile(r"[^\s\x1a]")
_WIDE = ("utf-16", "utf-32")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_CHILDREN = frozenset({"findings", "recommendations", "objectives", "passages"})

Numbered = tuple[str, dict[str, Any]]
"""A JSON object, and where it is."""


def objects(file: File, hints: Hints) -> Iterator[Numbered | Rejected | Warned]:
    """From JSON Lines, a JSON list or an object that wraps one: by what the file holds, whatever its suffix."""
    with file.open() as stream:
        head = stream.read(4096)
    # Unless it is UTF-16 or UTF-32, each line is read by itself: files that were joined may differ.
    encoding = hints.encoding or _wide_encoding(head) or "utf-8"
    start = head.decode(encoding, "replace").lstrip("\ufeff \t\r\n")
    if not start and file.size <= len(head):
        raise TieoutError("it is empty")
    if start.startswith(("PK\x03", "%PDF", "\x1f\ufffd", "<")) or "\0\0\0" in start[:100]:
        raise TieoutError(
            "it is not JSON, whatever its name says" + (". Unpack it first" if start[0] in "P\x1f" else "")
        )
    if file.suffix == ".json" or re.match(r"\[|\{\s*\n", start):
        if file.size > TABLE_BYTES:
            raise TieoutError(f"it is over the limit of {megabytes(TABLE_BYTES)} for JSON. Write it as JSON Lines")
        text, used = decode(file.read(), hints.encoding)
        try:
            values = _documents(text)
        except (RecursionError, ValueError) as error:
            if not re.search(r"(?m)^\{.*\}\r?$", text[:LINE_BYTES]):
                raise TieoutError(f"it is not valid JSON: {str(error).partition(' (char')[0]}") from None
        else:
            if len(values) == 1 or len(values) < text.count("\n") / 2:
                if not hints.encoding and (reason := doubt(text, used)):
                    yield Warned(file.name, reason)
                yield from _items(file, values)
                return
    yield from _lines(file, encoding)


def _wide_encoding(head: bytes) -> str | None:
    """JSON in UTF-16 or UTF-32 has a byte-order mark or NULs. Without either, nothing need be detected."""
    found = encoding_of(head) if b"\0" in head or not head[:1].isascii() else None
    return found if found and found.startswith(_WIDE) else None


def _documents(text: str) -> list[Any]:
    decoder = json.JSONDecoder(strict=False)
    values, at = [], 0
    while match := _NEXT.search(text, at):
        value, at = decoder.raw_decode(text, match.start())
        values.append(value)
    return values


def _items(file: File, values: list[Any]) -> Iterator[Numbered | Rejected | Warned]:
    items = values[0] if len(values) == 1 else values
    while isinstance(items, dict):
        inner = [value for name, value in items.items() if name not in _CHILDREN and _holds_objects(value)]
        if "external_id" in items or not inner or not _CHILDREN.isdisjoint(items):
            only = next(iter(items.values())) if len(items) == 1 else None
            items = only if isinstance(only, list) else [items]
        elif len(inner) == len(items) > 1 and all(isinstance(value, dict) and "title" in value for value in inner):
            items = [{"id": name, **value} if "external_id" not in value else value for name, value in items.items()]
        else:
            items = max(inner, key=lambda value: (isinstance(value, list), len(value)))
    if not isinstance(items, list) or not items:
        raise TieoutError("it holds no list of reports")
    for number, item in enumerate(items, 1):
        yield from _parse(json.dumps(item), f"{file.name}, item {number}")


def _holds_objects(value: Any) -> bool:
    if isinstance(value, dict):
        return "title" in value or any(isinstance(item, list) and _holds_objects(item) for item in value.values())
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _lines(file: File, encoding: str) -> Iterator[Numbered | Rejected | Warned]:
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    with io.TextIOWrapper(file.open(), encoding=encoding, errors=errors) as text:
        for number, line in enumerate(iter(lambda: text.readline(LINE_BYTES), ""), 1):
            where = f"{file.name}, line {number}"
            if len(line) == LINE_BYTES and not line.endswith("\n"):
                while line and not line.endswith("\n"):
                    line = text.readline(LINE_BYTES)
                yield Rejected(where, f"it is longer than the limit of {megabytes(LINE_BYTES)} a line")
            elif line := line.strip("\ufeff\x1a\x1e \t\n"):
                yield from _parse(line.removesuffix(","), where)


def _parse(line: str, where: str) -> Iterator[Numbered | Rejected | Warned]:
    try:
        value = from_json(line, cache_strings="keys")
        clean = "\\u0000" not in line
    except (ValueError, TypeError):
        clean = False
        if _NOT_UTF8.search(line):
            try:
                line, used = decode(line.encode("utf-8", "surrogateescape"))
            except TieoutError as error:
                yield Rejected(where, str(error))
                return
            if reason := doubt(line, used):
                yield Warned(where, reason)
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


def keys_in(file: File, hints: Hints) -> list[str]:
    """Those of its first objects."""
    first = islice((item[1] for item in objects(file, hints) if isinstance(item[1], dict)), 50)
    return list(dict.fromkeys(name for record in first for name in record))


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
        names, carried = record.pop(CORRECTED, None), record.pop(REGISTER, None)
        try:
            register = _carried(carried) if carried else None
            report = to_report(record, date, amount)
        except ValueError as error:
            yield Rejected(where, str(error))
            continue
        fields = {name for name in CORRECTABLE if name in names} if isinstance(names, list) else None
        yield Read(report, file, where, report.model_dump(include=fields) if fields else {}, register=register)


def _carried(value: object) -> Carried:
    try:
        return Carried.model_validate(value)
    except ValidationError as error:
        raise ValueError(f"{REGISTER} is not as `corpus export` wrote it: {explain(error)}") from None
