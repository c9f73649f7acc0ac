"""A JSON object in Tieout's own form, as a checked report."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import ValidationError

from tieout.contracts.base import explain
from tieout.contracts.corpus import AuditReport, Finding, Passage, Recommendation
from tieout.ingest.limits import MOST_PAGE_NUMBER
from tieout.text.dates import is_possible
from tieout.text.money import currency_in

REGISTER = "tieout_register"
"""In an exported line: a model's readings of the report, and people's corrections to its reading."""
CORRECTED = "tieout_corrected"
"""In an export, the names of the fields that a user corrected."""
CORRECTABLE = tuple(
    name for name in AuditReport.model_fields if name not in ("external_id", "text", "passages", "hidden")
)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_LARGEST = 1e300
_NO_AMOUNT = ("", "n/a", "na", "none", "null", "-", "—")
_FIELDS = frozenset(AuditReport.model_fields)
_LISTS = ("objectives", "findings", "recommendations", "keywords", "passages")
_CHILD_FIELDS = {
    "findings": frozenset(Finding.model_fields),
    "recommendations": frozenset(Recommendation.model_fields),
    "passages": frozenset(Passage.model_fields),
}


def to_report(
    record: dict[str, Any], read_date: Callable[[str], str | None], read_amount: Callable[[str], float | None]
) -> AuditReport:
    """Takes what plainly means the same, such as a number for an id. Raises ValueError with the cause otherwise."""
    # The lists are given, because pydantic is slow to copy their defaults.
    values: dict[str, Any] = {name: [] for name in _LISTS}
    for name in sorted(record):  # so that the order of a file's keys does not make a report look changed
        value = record[name]
        if name not in _FIELDS:
            values[name] = _sorted(value)
        elif value is None or value != value:  # NaN, which some programs write for nothing
            continue
        elif name in _LISTS:
            values[name] = [_child(name, item, read_amount) for item in _as_list(value)]
        elif name in ("external_id", "title", "published") and isinstance(text := _as_text(value), str):
            bare = text.strip()
            if name == "published":
                values[name] = read_date(bare) or bare
            else:
                values[name] = text if name == "title" and bare else bare
        else:
            values[name] = value
    if missing := [name for name in ("external_id", "title") if values.get(name) in (None, "")]:
        raise ValueError(f"it has no {' and no '.join(missing)}")
    try:
        return AuditReport.model_validate(values)
    except ValidationError as error:
        raise ValueError(explain(error)) from None


def doubts(report: AuditReport) -> Iterator[str]:
    """What will be kept, and not used as it stands."""
    if report.published and not is_possible(report.published):
        yield f"{report.published} is not a possible date of publication, so {report.external_id} has no date or year"
    linked = {item.finding_ref: None for item in report.recommendations if item.finding_ref}
    if linked and (unknown := [ref for ref in linked if ref not in {finding.ref for finding in report.findings}]):
        yield f"{report.external_id} has no finding {', '.join(unknown)}, so recommendations that name it have no link"


def storable(value: Any) -> Any:
    """Without NUL and halves of surrogate pairs, which no database takes."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {storable(key): storable(item) for key, item in value.items()}
    return [storable(item) for item in value] if isinstance(value, list) else value


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(item) for item in value] if isinstance(value, list) else value


def _as_text(value: Any) -> Any:
    return str(value).removesuffix(".0") if type(value) in (int, float) else value


def _as_list(value: Any) -> list[Any]:
    return [item for item in value if item is not None] if isinstance(value, list) else [value] if value != "" else []


def _child(table: str, item: Any, read_amount: Callable[[str], float | None]) -> Any:
    if table not in _CHILD_FIELDS:
        return item["text"] if isinstance(item, dict) and set(item) == {"text"} else _as_text(item)
    if not isinstance(item, dict):
        return {"text": item} if isinstance(item, str) else item
    return item if _is_plain(item) else _normalized(table, item, read_amount)


def _is_plain(item: dict[str, Any]) -> bool:
    """Most items have only a text, and perhaps a whole amount. They need no work."""
    if len(item) == 1:
        return "text" in item
    return len(item) == 2 and type(item.get("amount")) is int and abs(item["amount"]) < _LARGEST


def _normalized(table: str, item: dict[str, Any], read_amount: Callable[[str], float | None]) -> dict[str, Any]:
    known = _CHILD_FIELDS[table]
    child = {
        name: value
        for name, value in _sorted(item).items()
        if name not in known or (value is not None and value == value)
    }
    if (link := "ref" if table == "findings" else "finding_ref") in child:
        child[link] = _as_text(child[link])
    if isinstance(page := child.get("page"), int | float) and not 0 <= page <= MOST_PAGE_NUMBER:
        raise ValueError(f"{table}: {page} is not a page number")
    if table == "findings" and child.get("amount") is not None:
        return _with_amount_read(child, read_amount)
    return child


def _with_amount_read(finding: dict[str, Any], read_amount: Callable[[str], float | None]) -> dict[str, Any]:
    amount = finding["amount"]
    if isinstance(amount, str):
        finding["amount"] = read_amount(amount)
        if (code := currency_in(amount, finding.get("currency") or None)) not in (None, "USD"):
            finding = _sorted(finding | {"currency": code})
        if finding["amount"] is None and amount.strip().lower() not in _NO_AMOUNT:
            raise ValueError(f"findings: the amount {amount!r} is not a number")
    elif type(amount) not in (int, float) or not abs(amount) < _LARGEST:
        raise ValueError(f"findings: the amount {str(amount)[:40]} is not a number")
    return finding
