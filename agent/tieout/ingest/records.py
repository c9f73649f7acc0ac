"""A JSON object in Tieout's own form, as a checked report."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import ValidationError

from tieout.contracts.base import explain
from tieout.contracts.corpus import AuditReport, Finding, Passage, Recommendation
from tieout.ingest.dates import is_possible
from tieout.ingest.limits import MOST_PAGE_NUMBER

CORRECTED = "tieout_corrected"
"""In an export, the names of the fields that a user corrected."""
CORRECTABLE = tuple(
    name for name in AuditReport.model_fields if name not in ("external_id", "text", "passages", "hidden")
)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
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
    values: dict[str, Any] = {}
    for name, value in _in_order(record, _FIELDS):
        if name in ("external_id", "title", "published"):
            value = _as_text(value)
            value = value.strip() if isinstance(value, str) and (name != "title" or value.isspace()) else value
        if name in _LISTS:
            value = [_child(name, item, read_amount) for item in _as_list(value)]
        elif name == "published" and isinstance(value, str):
            value = read_date(value) or value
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


def _in_order(record: dict[str, Any], fields: frozenset[str]) -> Iterator[tuple[str, Any]]:
    """Metadata is sorted, so that the order of a file's keys does not make a report look changed."""
    for name in sorted(record):
        value = record[name]
        if name not in fields:
            yield name, _sorted(value)
        elif value is not None and not (isinstance(value, float) and math.isnan(value)):
            yield name, value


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
    if len(item) == 1 and "text" in item:
        return item
    child = dict(_in_order(item, _CHILD_FIELDS[table]))
    if (link := "ref" if table == "findings" else "finding_ref") in child:
        child[link] = _as_text(child[link])
    if isinstance(page := child.get("page"), int | float) and not 0 <= page <= MOST_PAGE_NUMBER:
        raise ValueError(f"{table}: {page} is not a page number")
    if table == "findings" and (amount := child.get("amount")) is not None:
        if isinstance(amount, str):
            child["amount"] = read_amount(amount)
            if child["amount"] is None and amount.strip().lower() not in ("", "n/a", "na", "none", "null", "-", "—"):
                raise ValueError(f"findings: the amount {amount!r} is not a number")
        elif type(amount) not in (int, float) or not abs(amount) < 1e300:
            raise ValueError(f"findings: the amount {str(amount)[:40]} is not a number")
    return child
