"""Which field of a report each column of a table holds."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import cached_property, lru_cache

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError

REPORT_FIELDS = (
    *("external_id", "title", "organization", "auditee", "jurisdiction", "state", "report_type", "published"),
    *("url", "summary", "text", "auditee_response", "hidden"),
)
LIST_FIELDS = ("objectives", "findings", "recommendations", "keywords")
PART_FIELDS = ("amount", "currency", "finding_ref", "status", "page")
"""Of the finding or the recommendation on the same row."""
FIELDS = (*REPORT_FIELDS, *LIST_FIELDS, *PART_FIELDS, "month")
METADATA = "metadata"

_UNIT = re.compile(
    r"(?i)[\s_]+(in[\s_]+)?(usd|dollars|gbp|pounds|eur|euros|thousands|millions|billions)\b|(\bin )?[$£€]['’]?\w*"
)
_NUMBERED = ("objectives", "findings", "recommendations", "keywords", "amount", "status")
"""Fields that may stand side by side: Finding 1, Finding 2."""
_NEEDS = {"status": {"recommendations"}, "month": {"published"}, "currency": {"amount"}} | {
    field: {"findings", "recommendations"} for field in ("page", "finding_ref")
}
"""Fields that mean nothing without one of some others."""


class Export(Record):
    name: str
    columns: list[str]
    organization: str | None = None
    jurisdiction: str | None = None
    html_entities: bool = False


class Columns(Record):
    """columns.toml."""

    fields: dict[str, list[str]] = {}
    row_ids: list[str] = []
    plain_texts: list[str] = []
    finding_titles: list[str] = []
    blanks: frozenset[str] = frozenset()
    totals: frozenset[str] = frozenset()
    yes: frozenset[str] = frozenset({"true"})
    no: frozenset[str] = frozenset({"false"})
    dictionaries: list[list[str]] = []
    exports: list[Export] = []

    @cached_property
    def ranked(self) -> Mapping[str, tuple[str, int]]:
        """For each name, its field and its place among that field's names. A field's own name always serves."""
        found = {key(field): (field, 1000) for field in FIELDS}
        for field in FIELDS:
            for rank, name in enumerate(self.fields.get(field, [])):
                found[key(name)] = field, rank
        return found

    def field_of(self, heading: str) -> tuple[str, int] | None:
        name = key(heading)
        if name in self.ranked:
            return self.ranked[name]
        name = key(_UNIT.sub("", heading))
        found = self.ranked.get(name.rstrip("0123456789").removesuffix("no") if name[-1:].isdigit() else name)
        if found is None and (match := re.fullmatch(r"(?:finding|recommendation)\d+(amount|status)", name)):
            return match[1], 0
        return found if found and found[0] in _NUMBERED else None


@lru_cache(maxsize=4096)
def key(heading: str) -> str:
    """The same for Report No., report_no and ReportNo."""
    text = unicodedata.normalize("NFKC", heading[:200]).lower().replace("#", "no")
    return re.sub(r"[\W_]+", "", re.sub(r"(?<=\S)\s*[(\[][^()\[\]]*[)\]]", "", text))


@lru_cache(maxsize=4096)
def slot(heading: str) -> str:
    """The 2 of "Finding 2", which pairs it with "Amount 2"."""
    return "".join(re.findall(r"\d+", key(re.sub(r"[$£€]['’]?\w*", "", heading))))


def has_all(headings: Iterable[str], names: Iterable[str]) -> bool:
    return {key(name) for name in names} <= {key(heading) for heading in headings}


def named_field(name: str, columns: Columns) -> str | None:
    """The field that one side of --map names."""
    if key(name) in (METADATA, "ignore", ""):
        return METADATA
    found = columns.ranked.get(key(name)) or columns.ranked.get(key(name) + "s")
    return found[0] if found else None


def check_map(given: Mapping[str, str], columns: Columns) -> None:
    for column, field in given.items():
        if not named_field(field, columns) and key(column) not in {key(name) for name in FIELDS}:
            near = get_close_matches(field.lower(), FIELDS, 1)
            raise UsageError(
                f"--map {column}={field}: {field} is not a field."
                + (f" Did you mean {near[0]}?" if near else "")
                + f" The fields are {', '.join((*FIELDS, METADATA))}."
            )


def mapped(headings: Collection[str], given: Mapping[str, str], columns: Columns) -> dict[str, tuple[str, str]]:
    """For each entry of --map that is about this table, its heading and field. FIELD=COLUMN is understood too."""
    by_key = {key(heading): heading for heading in reversed(list(headings))}
    found = {}
    for left, right in given.items():
        for column, name in ((left, right), (right, left)):
            heading = column if column in headings else by_key.get(key(column))
            if heading and (field := named_field(name, columns)):
                found[left] = heading, field
                break
    return found


def read_headings(headings: Collection[str], given: Mapping[str, str], columns: Columns, name: str) -> dict[str, str]:
    """Each heading's field, or METADATA. `name` is that of the file or sheet."""
    settled = dict(mapped(headings, given, columns).values())
    fields = dict.fromkeys(headings, METADATA) | settled
    taken = {(field, slot(heading) if field in _NUMBERED else "") for heading, field in settled.items()}
    guesses = [
        (found, heading) for heading in headings if heading not in settled and (found := columns.field_of(heading))
    ]
    for (field, _), heading in sorted(guesses, key=lambda guess: guess[0][1]):
        place = field, slot(heading) if field in _NUMBERED else ""
        if place not in taken:
            taken.add(place)
            fields[heading] = field
    present = set(fields.values())
    listed = _text_column([heading for heading in headings if heading not in settled], present, columns, name.lower())
    present.update(listed.values())
    return {
        head: field if present & _NEEDS.get(field, present) else METADATA for head, field in (fields | listed).items()
    }


def _text_column(headings: list[str], present: set[str], columns: Columns, name: str) -> dict[str, str]:
    """A column called "Text" holds findings or recommendations, if the other columns or the table's name say so."""
    plain = [heading for heading in headings if has_all(columns.plain_texts, [heading])]
    titles = [heading for heading in headings if has_all(columns.finding_titles, [heading])]
    kind = None
    if "findings" not in present and (titles or ("finding_ref" in present and "recommendations" not in present)):
        kind = "recommendations" if "recommendation" in name and not titles else "findings"
    elif not present & {"findings", "recommendations", "title"}:
        kind = next((field for field in ("recommendations", "findings") if field[:-1] in name), None)
    return dict.fromkeys((plain or titles)[:1], kind) if kind else {}
