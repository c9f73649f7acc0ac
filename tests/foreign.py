"""A small random corpus, and any corpus copied into the shape that an office's own database has."""

import random
import sqlite3
from contextlib import closing

import duckdb

from tests import postgres
from tieout.contracts.corpus import AuditReport
from tieout.contracts.settings import Settings
from tieout.corpus.quoting import literal
from tieout.ingest.load import ingest

SECRET = "zebra"
"""A word that only hidden reports hold."""

_WORDS = ["claims", "Overpaid", "timesheets", "école", "École", "100%", "a;b", "o'clock", ":b", "C:\\new", "Zinc", "_x"]
_STATES = ["Ohio", "Texas", "New York", "Iowa", None]


def random_reports(count=40, seed=7):
    dice = random.Random(seed)

    def words(hidden):
        return " ".join([*dice.choices(_WORDS, k=dice.randint(1, 4)), *[SECRET] * hidden])

    for number in range(1, count + 1):
        hidden = number % 5 == 0
        yield AuditReport(
            external_id=f"A-{number:02}",
            title=f"{words(hidden)} in Medicaid",
            organization=dice.choice(["State Auditor", "inspector general", None]),
            state=dice.choice(_STATES),
            published=dice.choice(["2011", "2012-06", "2012-11", "2015-03-09", "2016-12-31", None]),
            summary=dice.choice([words(hidden), None]),
            objectives=[words(hidden)],
            findings=[
                {
                    "text": f"{words(hidden)} {n}",
                    "amount": dice.choice([None, 0.1, 0.2, 1500, 2750.25, 1e6]),
                    "ref": str(n),
                }
                for n in range(dice.randint(0, 3))
            ],
            recommendations=[
                {"text": f"{words(hidden)} {n}", "status": dice.choice(["open", "Closed", None])}
                for n in range(dice.randint(0, 2))
            ],
            text=dice.choice([words(hidden), None]),
            keywords=[*dice.sample(["Dental", "Rebates", "Transport"], dice.randint(0, 2)), *[SECRET] * hidden],
            hidden=hidden,
        )


def random_store(folder):
    lines = "".join(report.model_dump_json(exclude_defaults=True) + "\n" for report in random_reports())
    (folder / "random.jsonl").write_text(lines, encoding="utf-8")
    ingest([folder / "random.jsonl"], Settings(db=str(folder / "random.duckdb")))
    return folder / "random.duckdb"


_CHILD = {"id BIGINT": "id", "report_id BIGINT": "report_id"}
_SHAPE = {
    "reports": (
        "reports",
        {
            "id BIGINT": "id",
            "report_title VARCHAR": "title",
            "audit_organization VARCHAR": "auditor",
            "publication_year INTEGER": "year",
            "publication_month INTEGER": "try_cast(substr(published, 6, 2) AS INTEGER)",
            "state VARCHAR": "state",
            "overall_conclusion VARCHAR": "summary",
            "original_report_source_url VARCHAR": "url",
            # Half of the hidden reports are hidden by each of the two rules.
            "status VARCHAR": "if(hidden AND id % 2 = 0, 'draft', 'published')",
            "hidden BOOLEAN": "hidden AND id % 2 = 1",
        },
    ),
    "findings": ("findings", {**_CHILD, "finding_text VARCHAR": "text", "financial_impact DOUBLE PRECISION": "amount"}),
    "recommendations": (
        "recommendations",
        {**_CHILD, "recommendation_text VARCHAR": "text", "related_finding_id BIGINT": "finding_id"},
    ),
    "objectives": ("objectives", {**_CHILD, "objective_text VARCHAR": "text"}),
    "keywords": ("keywords", {"id BIGINT": "id", "keyword_text VARCHAR": "text"}),
    "report_keywords_association": (
        "report_keywords",
        {"report_id BIGINT": "report_id", "keyword_id BIGINT": "keyword_id"},
    ),
    "keyword_mappings": (
        "(VALUES (1, 'Dental', 'Orthodontic')) AS v(id, one, other)",
        {"id BIGINT": "id", "canonical_keyword VARCHAR": "one", "variation VARCHAR": "other"},
    ),
    "users": (
        "(SELECT 1 AS id)",
        {"id BIGINT": "id", "email VARCHAR": "'a@example.org'", "password_hash VARCHAR": "'x'"},
    ),
}
_MORE = {
    "reports": {
        "report_number VARCHAR": "external_id",
        "publication_day INTEGER": "try_cast(substr(published, 9, 2) AS INTEGER)",
        "audited_entity VARCHAR": "auditee",
        "jurisdiction VARCHAR": "jurisdiction",
        "audit_type VARCHAR": "report_type",
        "agency_response VARCHAR": "auditee_response",
    },
    "findings": {"finding_number VARCHAR": "ref", "page_number INTEGER": "page"},
    "recommendations": {"implementation_status VARCHAR": "status", "page_number INTEGER": "page"},
    "report_keywords_association": {"id BIGINT": "id"},
}
_PAGES = {"report_pages": ("passages", {**_CHILD, "page_text VARCHAR": "text", "page_number INTEGER": "page"})}


def foreign_tables(store, *, whole):
    """(table, column definitions, rows). `whole` adds what the bare shape cannot hold, and leaves out its variants."""
    with closing(duckdb.connect(":memory:")) as connection:
        connection.execute(f"ATTACH {literal(str(store))} AS store (READ_ONLY); USE store")
        for name, (source, columns) in (_SHAPE | _PAGES if whole else _SHAPE).items():
            columns = columns | _MORE.get(name, {}) if whole else columns
            rows = connection.execute(f"SELECT {', '.join(columns.values())} FROM {source}").fetchall()
            # Stored in no helpful order, so that only an ORDER BY can make two databases agree.
            random.Random(1).shuffle(rows)
            yield name, list(columns), [] if whole and name == "keyword_mappings" else rows


def _create(name, columns):
    return f"CREATE TABLE {name} ({', '.join(columns)}{', PRIMARY KEY (id)' * ('id BIGINT' in columns)})"


def foreign_sqlite(store, path, *, whole=False):
    with closing(sqlite3.connect(path)) as connection, connection:
        for name, columns, rows in foreign_tables(store, whole=whole):
            connection.execute(_create(name, columns))
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", rows)
    return str(path)


def foreign_postgres(store, url, *, whole=False):
    statements = []
    for name, columns, rows in foreign_tables(store, whole=whole):
        statements.append(_create(name, columns))
        if rows:
            values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
            statements.append(f"INSERT INTO {name} VALUES {values}")
    postgres.execute(url, *statements, "ANALYZE")
    return url
