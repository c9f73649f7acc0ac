"""A small corpus of invented audits, and a desk on which to research it."""

from contextlib import contextmanager
from datetime import date

from tests.support import write_jsonl
from tieout.contracts.settings import Settings
from tieout.corpus.lookups import SOURCES_SQL, TAGS_SQL, sources_from
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest
from tieout.roles.desk import Desk


def load(folder, reports):
    db = folder / "audits.duckdb"
    ingest([write_jsonl(folder / "audits.jsonl", reports)], Settings(db=str(db)))
    return db


@contextmanager
def desk_on(db, *, model=None, scope=None, today=date(2024, 6, 1), **settings):
    """The desk, and the sources in its scope."""
    with open_corpus(Settings(db=str(db))) as corpus:
        sources = sources_from(corpus.query(SOURCES_SQL, scope=scope), corpus.query(TAGS_SQL, scope=scope))
    with open_corpus(Settings(db=str(db), **settings)) as corpus:
        ids = frozenset(source.report_id for source in sources)
        yield Desk(corpus, corpus.domain, today, model=model, scope=ids), sources
