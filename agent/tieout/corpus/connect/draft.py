"""Inspects a database and drafts the catalog that maps it. It maps only what it recognises, and says what it left."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import tomli_w

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.corpus.catalog import FORMAT_VERSION, full_catalog
from tieout.corpus.connect.database import Database
from tieout.corpus.connect.mapping import KEYS, REQUIRED, sql_type
from tieout.corpus.quoting import identifier, literal
from tieout.domain.folder import Domain

_SECONDS = 120
_FALSE = "('0', 'false', 'f', 'no', 'n', '')"
_TRUE = "('1', 'true', 't', 'yes', 'y')"
_KEYWORDS = re.compile(
    "all|and|as|asc|by|case|check|column|default|desc|end|from|group|in|index|is|limit|not|on|or|order|references|"
    "select|table|to|user|values|when|where|with"
)


class UsualNames(Record):
    """databases.toml."""

    hidden_flags: list[str] = ["hidden"]
    shown_flags: list[str] = []
    hidden_dates: list[str] = []
    status_columns: list[str] = []
    shown_statuses: list[str] = []
    hidden_statuses: list[str] = []
    months: list[str] = []
    tables: dict[str, list[str]] = {}
    columns: dict[str, dict[str, list[str]]] = {}


@dataclass
class _Table:
    source: str
    columns: dict[str, str] = field(default_factory=dict)
    visible: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Draft:
    text: str
    notes: list[str]
    """What the user should look at."""
    is_whole: bool


def draft_catalog(database: Database, label: str, domain: Domain) -> Draft:
    drafter = _Drafter(database, domain.load("databases", UsualNames))
    if not drafter.held:
        raise UsageError(f"{label} has no tables that this user can see. A Trino URL ends in /catalog/schema.")
    tables = {name: table for name in full_catalog().tables if name in REQUIRED and (table := drafter.table(name))}
    is_whole = "reports" in tables
    if not is_whole:
        drafter.notes.append("No table of reports, with an id and a title, was recognized. Fill in [tables.reports].")
        tables = {"reports": _Table("", {"id": "", "title": ""}), **tables}
    if left := [name for name in drafter.held if name not in drafter.taken.values()]:
        drafter.notes.append(f"Not mapped, and so out of reach of every query: {', '.join(left)}.")
    return Draft(_as_toml(label, tables, drafter.notes), drafter.notes, is_whole)


def _as_toml(label: str, tables: dict[str, _Table], notes: list[str]) -> str:
    def comment(text: str) -> str:
        return "# " + "".join(character if character.isprintable() else " " for character in text)

    lines = [
        comment(f"How Tieout reads {label}. Edit it, then run `tieout connect` again to have it checked."),
        "# On the left are Tieout's names. On the right is SQL in the database's own dialect.",
        "# A row is seen only if it meets `visible`, and if its report does. Only what is listed here can be read.",
        *map(comment, notes),
        f"format_version = {FORMAT_VERSION}",
    ]
    for name, table in tables.items():
        head = {"from": table.source} | ({"visible": " AND ".join(table.visible)} if table.visible else {})
        lines += ["", f"[tables.{name}]", tomli_w.dumps(head), f"[tables.{name}.columns]"]
        lines.append(tomli_w.dumps(table.columns).rstrip())
        if empty := [c for c in full_catalog().tables[name].columns if c not in (*table.columns, "hidden", "position")]:
            lines.append(comment(f"Can also be mapped: {', '.join(empty)}"))
        if table.unused:
            lines.append(comment(f"Columns of the database that are not used: {', '.join(table.unused)}"))
    return "\n".join(lines) + "\n"


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower()).removeprefix("tbl").removesuffix("s")


def _find(wanted: Iterable[str], held: Iterable[str]) -> str | None:
    by_plain_name = {_plain(name): name for name in reversed(list(held))}
    return next((by_plain_name[_plain(name)] for name in wanted if _plain(name) in by_plain_name), None)


def _quoted(name: str) -> str:
    if re.fullmatch(r"[a-z_][a-z0-9_]*", name) and not _KEYWORDS.fullmatch(name):
        return name
    return identifier(name)


class _Drafter:
    def __init__(self, database: Database, usual: UsualNames) -> None:
        self.database = database
        self.usual = usual
        self.held = database.tables()
        self.taken: dict[str, str] = {}
        self.notes: list[str] = []

    def table(self, name: str) -> _Table | None:
        if (source := self._source(name)) is None:
            return None
        found = self._columns(name, source)
        if name == "keyword_variants" and "keyword_id" not in found:
            return self._variants_by_text(source, found)
        if missing := [column for column in REQUIRED[name] if column not in found]:
            self.notes.append(f"{source} looks like {name}, but no column was recognized as its {missing[0]}.")
            return None
        self.taken[name] = source
        table = _Table(_quoted(source))
        used = set(found.values())
        table.visible = self._flags(source, used) + (self._status(source, used) if name == "reports" else [])
        if name == "reports" and not table.visible:
            self.notes.append(
                "No rule was found that hides a report, so all are visible. Add `visible` if some are not."
            )
        for column, kind in full_catalog().tables[name].columns.items():
            if column in found and column not in ("hidden", "published"):
                is_number = kind.type in ("integer", "real") and column not in KEYS
                table.columns[column] = self._number(source, found[column]) if is_number else _quoted(found[column])
        if name == "reports":
            table.columns |= self._date(source, found)
        table.unused = [column for column in self.held[source] if column not in used]
        return table

    def _source(self, name: str) -> str | None:
        free = [table for table in self.held if table not in self.taken.values()]
        if found := _find([name, *self.usual.tables.get(name, [])], free):
            return found
        if name in ("report_keywords", "keyword_variants"):  # Link tables go by many names, but have one shape.
            return next((table for table in free if set(REQUIRED[name]) <= self._columns(name, table).keys()), None)
        return None

    def _columns(self, name: str, source: str) -> dict[str, str]:
        usual = self.usual.columns.get("any", {}) | self.usual.columns.get(name, {})
        ours = [*full_catalog().tables[name].columns, *self.usual.columns.get(name, {})]
        found: dict[str, str] = {}
        for column in dict.fromkeys(ours):
            free = [each for each in self.held[source] if each not in found.values()]
            if column == "published":
                free = [each for each in free if not self._is_flag(source, each)]
            if column != "hidden" and (match := _find([column, *usual.get(column, [])], free)):
                found[column] = match
        return found

    def _is_flag(self, source: str, column: str) -> bool:
        if not _find(self.usual.shown_flags, [column]):
            return False
        values = {value.lower() for value in self._values(source, column)}
        return bool(values) and all(literal(value) in _TRUE + _FALSE for value in values)

    def _variants_by_text(self, source: str, found: dict[str, str]) -> _Table | None:
        """A table of (canonical keyword, variation). Either may be the one that is in the table of keywords."""
        if "keywords" not in self.taken or not {"keyword", "text"} <= found.keys():
            return None
        self.taken["keyword_variants"] = source
        keyword = self._columns("keywords", self.taken["keywords"])
        pair = [_quoted(found["keyword"]), _quoted(found["text"])]
        halves = [
            f"SELECT k.{_quoted(keyword['id'])} AS keyword_id, v.{other} AS variant FROM {_quoted(source)} AS v "
            f"JOIN {_quoted(self.taken['keywords'])} AS k ON lower(k.{_quoted(keyword['text'])}) = lower(v.{one})"
            for one, other in (pair, pair[::-1])
        ]
        return _Table(f"({' UNION '.join(halves)}) AS variants", {"keyword_id": "keyword_id", "text": "variant"})

    def _text(self, column: str) -> str:
        return f"CAST({_quoted(column)} AS {sql_type('text', self.database.dialect)})"

    def _values(self, source: str, column: str) -> list[str]:
        text = self._text(column)
        sql = f"SELECT DISTINCT {text} FROM {_quoted(source)} WHERE {text} IS NOT NULL ORDER BY 1 LIMIT 200"
        return [value for (value,) in self.database.rows(sql, _SECONDS)]

    def _flags(self, source: str, used: set[str]) -> list[str]:
        rules = []
        for column, kind in self.held[source].items():
            # SQLite keeps whatever it is given, 'false' included, in a column of any type.
            boolean = kind.lower().startswith("bool") and self.database.dialect != "sqlite"
            spelt = f"lower(coalesce({self._text(column)}, ''))"
            if column in used:
                continue
            if _find(self.usual.hidden_flags, [column]):
                rules.append(f"NOT coalesce({_quoted(column)}, FALSE)" if boolean else f"{spelt} IN {_FALSE}")
            elif _find(self.usual.shown_flags, [column]):
                rules.append(_quoted(column) if boolean else f"{spelt} IN {_TRUE}")
            elif _find(self.usual.hidden_dates, [column]):
                rules.append(f"{_quoted(column)} IS NULL")
            else:
                continue
            used.add(column)
        return rules

    def _status(self, source: str, used: set[str]) -> list[str]:
        """Lists the statuses that are shown, not those that are hidden, so that a new one stays hidden."""
        if (column := _find(self.usual.status_columns, self.held[source])) is None:
            return []
        used.add(column)
        values = self._values(source, column)
        shown = [value for value in values if value.strip().lower() in self.usual.shown_statuses]
        if not shown and not any(value.strip().lower() in self.usual.hidden_statuses for value in values):
            self.notes.append(
                f"{source}.{column} is not taken to hide any report. Its values: {', '.join(values[:20])}."
            )
            return []
        shown = shown or [value for value in values if value.strip().lower() not in self.usual.hidden_statuses]
        shown = shown or self.usual.shown_statuses[:1]
        if others := [value for value in values if value not in shown]:
            self.notes.append(
                f"Reports are taken to be hidden where {column} is: {', '.join(others[:20])}. Check that."
            )
        return [f"{self._text(column)} IN ({', '.join(map(literal, shown))})"]

    def _number(self, source: str, column: str) -> str:
        """A text such as "$1,234" is read. One such as "unknown" is NULL, where a cast would give 0 or an error."""
        kind, name, dialect = self.held[source][column].lower(), _quoted(column), self.database.dialect
        if kind == "money":
            return f"CAST({name} AS NUMERIC)"
        if dialect == "sqlite":
            probe = f"SELECT 1 FROM {_quoted(source)} WHERE typeof({name}) = 'text' LIMIT 1"
            is_text = bool(self.database.rows(probe, _SECONDS))
        else:
            is_text = "char" in kind or "text" in kind
        if not is_text:
            return name
        self.notes.append(f"{source}.{column} holds text. Whatever in it is not a plain number is read as empty.")
        digits = f"replace(replace(trim({name}), '$', ''), ',', '')"
        if dialect == "sqlite":
            return f"CASE WHEN {digits} GLOB '*[0-9]' AND ltrim({digits}, '-') NOT GLOB '*[^0-9.]*' THEN {digits} END"
        if dialect == "postgres":
            return f"CAST(substring({digits}, '^-?[0-9]+[.]?[0-9]*$') AS NUMERIC)"
        return f"TRY_CAST({digits} AS DOUBLE)"

    def _date(self, source: str, found: dict[str, str]) -> dict[str, str]:
        text = sql_type("text", self.database.dialect)
        if "published" in found:
            values = [value for value in self._values(source, found["published"]) if value]
            if all(re.match(r"\d{4}(-\d\d|$)", value) for value in values):
                date = f"nullif(substr({self._text(found['published'])}, 1, 10), '')"
                return {"published": date} | ({} if "year" in found else {"year": f"substr({date}, 1, 4)"})
            self.notes.append(f"{source}.{found['published']} is not mapped: its dates are not written as 2011-06-03.")
        if "year" not in found:
            return {}
        published = f"CAST({self._number(source, found['year'])} AS {text})"
        if "month" in found:
            month = self._two_digits(source, found["month"], 12, self.usual.months)
            day = f" || coalesce({self._two_digits(source, found['day'], 31, [])}, '')" if "day" in found else ""
            published += f" || coalesce({month}{day}, '')"
        return {"published": published}

    def _two_digits(self, source: str, column: str, most: int, names: list[str]) -> str:
        """'-06', or NULL."""
        name, text = _quoted(column), self._text(column)
        if "int" in self.held[source][column].lower() and all(v.isdecimal() for v in self._values(source, column)):
            small = f"WHEN {name} BETWEEN 1 AND 9 THEN '-0' || {text}"
            return f"CASE {small} WHEN {name} BETWEEN 10 AND {most} THEN '-' || {text} END"
        cases = [f"WHEN '{n}' THEN '-{n:02}'" + f" WHEN '0{n}' THEN '-0{n}'" * (n < 10) for n in range(1, most + 1)]
        cases += [f"WHEN {literal(month[:3])} THEN '-{n:02}'" for n, month in enumerate(names, 1)]
        return f"CASE lower(substr(trim({text}), 1, 3)) {' '.join(cases)} END"
