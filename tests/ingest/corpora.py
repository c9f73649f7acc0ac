"""Small corpora in the test's own folder."""

import json
from pathlib import Path

import duckdb

from tests.support import write_jsonl
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.ingest import manage
from tieout.ingest.load import ingest
from tieout.ingest.reading import Hints

SETTINGS = Settings(db="corpus.duckdb")


def report(number, **fields):
    return {"external_id": f"A-{number}", "title": f"Audit {number}", **fields}


def load(*records, name="reports.jsonl", settings=SETTINGS):
    return ingest([write_jsonl(Path(name), records)], settings)


def load_file(name, content, **hints):
    Path(name).write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
    return ingest([name], SETTINGS, hints=Hints(**hints))


def counts(result):
    return result.added, result.updated, result.unchanged, result.rejected


def said(problems):
    return "\n".join(f"{problem.where}: {problem.reason}" for problem in problems)


def rows(sql):
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{SETTINGS.db}' AS c (READ_ONLY); USE c")
        return connection.execute(sql).fetchall()


def exported(settings=SETTINGS):
    return [json.loads(line) for line in manage.export(settings)]


def found(words, settings=SETTINGS):
    """By the index that ingest left, which must be there."""
    with open_corpus(settings) as corpus:
        assert (corpus.index_folder / "meta.json").is_file()
        return sorted(hit.report_id for hit in corpus.index.search(words, limit=100))
