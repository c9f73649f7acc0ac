from tests.ingest.corpora import SETTINGS, counts, exported, rows
from tests.support import read_jsonl
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest


def test_every_real_table_loads_but_the_column_dictionaries(shared_data):
    result = ingest([shared_data / "files" / "tables"], SETTINGS)
    assert counts(result) == (98, 0, 0, 6)
    assert all("fac_column_spec" in refusal.where and "dictionary" in refusal.reason for refusal in result.refusals)
    census = "SELECT count(*) FROM findings f JOIN reports r ON r.id = report_id WHERE external_id ~ 'FAC-20(19|20)-.*'"
    assert rows(census) == [(95,)]


def test_the_main_corpus_is_exported_without_loss(shared_data, oig_db):
    assert exported(Settings(db=str(oig_db))) == read_jsonl(shared_data / "corpora" / "hhs_oig.jsonl")


def test_the_other_corpora_load_together(shared_data):
    names = ("gao_fulltext", "gao_health_catalog", "fac_single_audits")
    result = ingest([shared_data / "corpora" / f"{name}.jsonl" for name in names], SETTINGS)
    assert counts(result) == (28 + 4150 + 115 - 2, 0, 0, 0), "two reports are in both of GAO's files"
    assert rows("SELECT count(DISTINCT report_id) FROM passages") == [(28,)]
    assert rows("SELECT count(finding_id) FROM recommendations") == [(152,)]
