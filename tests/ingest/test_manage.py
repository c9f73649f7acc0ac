import json
from pathlib import Path

import pytest

from tests.ingest.corpora import SETTINGS, counts, exported, found, load, report, rows, said
from tests.support import cli, read_jsonl
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.ingest import manage

REPORTS = (
    report(1, summary="Texas overpaid a walrus.", published="2019", findings=["One.", "Two."]),
    report(2, summary="Ohio overpaid a walrus.", published="2021", organization="State Auditor"),
)


@pytest.fixture(autouse=True)
def _corpus(_own_world):
    load(*REPORTS)


def test_a_hidden_report_stays_hidden_through_ingests_until_it_is_unhidden():
    before = manage.summary(SETTINGS)
    assert manage.hide(SETTINGS, "a-1") == [1]
    assert manage.summary(SETTINGS).fingerprint != before.fingerprint
    assert counts(load(*REPORTS)) == (0, 0, 2, 0)
    load(REPORTS[0] | {"hidden": False, "url": "https://example.org"})
    summary = manage.summary(SETTINGS)
    assert (summary.reports, summary.hidden, summary.findings, summary.states) == (1, 1, 0, {"Ohio": 1})
    assert found("walrus") == [2]
    assert [listed.report_id for listed in manage.listing(SETTINGS, hidden=True)] == [1]
    manage.unhide(SETTINGS, 1)
    assert found("walrus") == [1, 2]


def test_a_report_that_its_file_hid_is_not_revealed_by_a_file_that_does_not_say():
    load(report(3, hidden=True))
    load(report(3, summary="Changed."))
    assert rows("SELECT hidden FROM reports WHERE id = 3") == [(True,)]


def test_a_correction_outlasts_ingests_and_moves_the_tags_and_the_index():
    manage.correct(SETTINGS, 1, "state", "N.Y.")
    manage.correct(SETTINGS, 1, "title", "Narwhal grants")
    result = load(REPORTS[0] | {"title": "Retitled", "url": "https://example.org"})
    assert "the correction to Report 1 stands" in said(result.warnings)
    shown = manage.show(SETTINGS, "A-1")
    assert (shown.report.title, shown.report.url, shown.tags["state"]) == (
        "Narwhal grants",
        "https://example.org",
        ["New York"],
    )
    assert found("narwhal") == [1]
    manage.correct(SETTINGS, 1, "title", None)
    assert (manage.show(SETTINGS, 1).report.title, found("narwhal")) == ("Retitled", [])


def test_a_correction_travels_in_an_export():
    manage.correct(SETTINGS, 2, "auditor", "Comptroller")
    assert counts(load(*exported())) == (0, 0, 2, 0)
    other = Settings(db="other.duckdb")
    load(*exported(), settings=other)
    load(*REPORTS, settings=other)
    assert manage.show(other, 2).report.organization == "Comptroller"


def test_one_finding_can_be_corrected_added_or_taken_out():
    manage.correct(SETTINGS, 1, "findings.2.amount", "$1.5M")
    manage.correct(SETTINGS, 1, "findings.3", "Three.")
    manage.correct(SETTINGS, 1, "findings.1", "")
    assert rows("SELECT id, text, amount FROM findings ORDER BY position") == [
        (2, "Two.", 1_500_000),
        (3, "Three.", None),
    ]


@pytest.mark.parametrize(
    ("name", "field", "value", "cause"),
    [
        (9, "title", "x", "has no report 9"),
        ("x' OR '1'='1", "title", "x", "has no report"),
        (1, "colour", "x", "These are: title"),
        (1, "title", "", "no title"),
        (1, "published", "2102", "not a possible date"),
        (1, "published", "03/04/2021", "YYYY-MM-DD"),
        (1, "findings.7", "x", "has 2 findings"),
        (1, "findings.1.amount", "lots", "not a number"),
    ],
)
def test_a_wrong_correction_is_refused_with_its_cause(name, field, value, cause):
    with pytest.raises(UsageError, match=cause):
        manage.correct(SETTINGS, name, field, value)
    assert exported()[0]["title"] == "Audit 1"


def test_the_commands_take_options_before_or_after_the_subcommand():
    assert "2019 to 2021" in cli("corpus", "--db", SETTINGS.db).stdout
    assert cli("corpus", "--db", SETTINGS.db, "hide", "2").stdout == "Report 2 is hidden.\n"
    assert [row["external_id"] for row in json.loads(cli("corpus", "list", "--db", SETTINGS.db, "--json").stdout)] == [
        "A-1"
    ]
    assert "2. Two." in cli("corpus", "show", "1", "--db", SETTINGS.db).stdout
    cli("corpus", "export", "--db", SETTINGS.db, "--out", "out.jsonl")
    assert read_jsonl(Path("out.jsonl")) == exported()
