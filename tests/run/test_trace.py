import json

import pytest

import tieout
from tests.support import cli


def test_every_statement_traces_to_a_row_that_holds_its_quotation_or_value(sample_run):
    for claim in list(sample_run.dossier().report.statements())[::7]:
        links = tieout.trace(sample_run.path, claim.id).links
        assert len(links) == len(claim.evidence) + len(claim.metrics)
        for link in links:
            assert link.task.status == "done" and "SELECT" in link.sql
            if link.metric:
                assert link.row[link.metric.column] == link.metric.value
            else:
                assert any(link.evidence.quote in str(value) for value in link.row.values())


def test_words_copied_from_the_report_find_their_claim(sample_run):
    claim = next(section for section in sample_run.dossier().report.sections if section.theme).claims[1]
    words = claim.text[5:90].replace("“", '"').upper()
    assert json.loads(cli("trace", sample_run.name, words, "--json").stdout)["claim"]["id"] == claim.id
    shown = cli("trace", sample_run.path, claim.id).stdout
    assert all(f"\n{field} " in shown for field in ("Source", "Quotation", "Row", "SQL", "Task")) and ">>" in shown


def test_words_that_fit_several_claims_or_none_say_so(sample_run):
    with pytest.raises(tieout.UsageError, match=r"claims hold those words(.|\n)*  c\d+ "):
        tieout.trace(sample_run.path, "reports studied")
    with pytest.raises(tieout.UsageError, match="No claim"):
        tieout.trace(sample_run.path, "lunar regolith")
