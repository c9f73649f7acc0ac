"""What a user types to correct a report, as the new value of one of its fields."""

import json
from typing import Any

from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import UsageError
from tieout.ingest.records import CORRECTABLE, storable, to_report
from tieout.text.dates import AmbiguousDate, is_possible, read_date
from tieout.text.money import AmbiguousAmount, read_amount

_ALSO = {"auditor": "organization", "date": "published", "type": "report_type", "response": "auditee_response"}
_PARTS = {
    "objectives": ("text",),
    "keywords": ("text",),
    "findings": ("text", "amount", "currency", "ref", "page"),
    "recommendations": ("text", "status", "finding_ref", "page"),
}


def field_named(given: str, *, any_field: bool = False) -> str:
    name = given.strip().lower().replace("-", "_").replace(" ", "_")
    name = f"{name}s" if f"{name}s" in _PARTS else _ALSO.get(name, name)
    if name not in CORRECTABLE and not any_field:
        fields = ", ".join("auditor" if field == "organization" else field for field in CORRECTABLE)
        raise UsageError(f"{given} is not a field that can be corrected. These are: {fields}.")
    return name


def correction(report: AuditReport, field: str, value: str) -> dict[str, Any]:
    """`field` is a name, or one item of a list, counted from 1: findings.2, findings.2.amount."""
    given, *path = field.split(".")
    name = field_named(given)
    record = report.model_dump(exclude_defaults=True)
    value = storable(value).strip()
    if path:
        record[name] = _with_item(name, record.get(name, []), path, value)
    elif name in _PARTS:
        record[name] = _whole_list(name, value)
    else:
        record[name] = value or None
    try:
        amended = to_report(record, read_date if name == "published" else str, read_amount)
    except AmbiguousDate:
        raise UsageError(f"{value} may have the month or the day first. Write it as YYYY-MM-DD.") from None
    except AmbiguousAmount:
        raise UsageError(f"{value} may hold decimals or thousands. Write it as 1234 or 1234.50.") from None
    except ValueError as error:
        raise UsageError(f"The report cannot be corrected so: {error}.") from None
    if name == "published" and amended.published and not is_possible(amended.published):
        raise UsageError(f"{value} is not a possible date of publication. Write it as 2021, 2021-03 or 2021-03-04.")
    return amended.model_dump(include={name})


def _whole_list(name: str, value: str) -> Any:
    if value.startswith("["):
        try:
            return storable(json.loads(value))
        except ValueError as error:
            raise UsageError(f"The list of {name} is not valid JSON: {error}.") from None
    items = value.replace(",", ";").split(";") if name == "keywords" else [value]
    return [item.strip() for item in items if item.strip()]


def _with_item(name: str, items: list[Any], path: list[str], value: str) -> list[Any]:
    """One past the last item adds one, and empty text takes one out."""
    if name not in _PARTS:
        raise UsageError(f"{name} is one value, not a list.")
    part = ".".join(path[1:]) or "text"
    if part not in _PARTS[name]:
        raise UsageError(f"One of {name} has no {part}. It has: {', '.join(_PARTS[name])}.")
    adding = part == "text" and bool(value)
    if not path[0].isdecimal() or not 1 <= int(path[0]) <= len(items) + adding:
        raise UsageError(f"The report has {len(items)} {name}, counted from 1, so there is no {name}.{path[0]}.")
    at = int(path[0]) - 1
    if part == "text" and not value:
        return items[:at] + items[at + 1 :]
    item = value if _PARTS[name] == ("text",) else {**(items[at] if at < len(items) else {}), part: value or None}
    return [*items[:at], item, *items[at + 1 :]]
