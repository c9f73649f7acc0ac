"""Whatever is challenged or struck out, the counts and totals agree with what remains."""

import json
import random
import re

import pytest

import tieout
from tests.report.audits import QUESTION, ask, ingest, revised, section, table
from tests.support import cli
from tieout.contracts.evaluation import Fault
from tieout.evidence.checks.totals import totals
from tieout.evidence.citations import cited
from tieout.run import steering
from tieout.run.folder import RunFolder
from tieout.run.publish import final_report
from tieout.text.figures import money_in


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return ask(tmp_path_factory.mktemp("report"))


def amount_cell(report, text):
    rows = next(table.rows for table in report.tables if table.id == "amounts-by-kind")
    return next(row[2] for row in rows if row[2].text == text)


def assert_agrees(folder):
    """From the printed words alone, as a reader would check them."""
    report = folder.dossier().report
    assert report.status == "passed" and tieout.verify(folder.path).ok
    assert "withdrawn" not in " ".join(section.title for section in report.sections)
    counts = {}
    for theme in (one for one in report.sections if one.theme):
        named = {number for claim in theme.claims for number in cited(claim.text)}
        counts[theme.title.lower()] = len(named)
        for claim in (one for one in theme.claims if one.text.startswith(("Found in", "This theme"))):
            assert int(re.search(r"\d+", claim.text)[0]) == len(named), claim.text
    for claim in (one for one in report.sections[0].claims if one.kind == "computed"):
        for heading, count in re.findall(r"(?:^|all, |them, )([^;(]+) \((?:at least )?(\d+) report", claim.text):
            assert counts[heading.lower()] == int(count), claim.text
    rows = [[cell.text for cell in row] for one in report.tables if one.id == "amounts-by-kind" for row in one.rows]
    for subtotal in (row for row in rows if row[0] == "Subtotal"):
        terms = [money_in(row[2])[0].value for row in rows if row[0] != "Subtotal" and row[3:5] == subtotal[3:5]]
        assert len(terms) > 1 and money_in(subtotal[2])[0].value == pytest.approx(sum(terms), rel=0.05)


def test_a_challenged_amount_leaves_the_subtotal_the_summary_and_every_other_place(run):
    cell = amount_cell(run.dossier().report, "$12.5 million")
    child = revised(run, {cell.id: "That is no loss."})
    report = child.dossier().report
    assert not [claim.text for claim in report.statements() if "12.5" in claim.text or "16.7" in claim.text]
    assert table(child, "amounts-by-kind")[-1][2] == "about $4.2 million" and "$3.4 million" in section(
        child, "summary"
    )
    assert [(one.problems, one.after) for one in report.revisions if not one.recounted] == [
        (["That is no loss."], None)
    ]
    assert [task.role for task in child.tasks()[len(run.tasks()) :]] == ["analyst", "report_writer", "evaluator"]
    assert_agrees(child)


def test_a_challenged_heading_takes_its_theme_out_of_the_summary_and_the_procedures(run):
    theme = next(one for one in run.dossier().report.sections if one.theme)
    child = revised(run, {theme.id: "These are different things."})
    report = child.dossier().report
    assert not [one for one in report.sections if one.id.endswith(theme.theme)]
    assert theme.title.lower() not in " ".join(claim.text.lower() for claim in report.statements())
    assert_agrees(child)


def test_a_step_that_is_challenged_changes_nothing_else_and_does_not_come_back(run):
    before = run.dossier().report
    step = next(claim for claim in before.statements() if claim.label == "Test")
    child = revised(run, {step.id: "Not practical."})
    assert [claim for claim in before.statements() if claim != step] == list(child.dossier().report.statements())
    grandchild = revised(child, {amount_cell(before, "$3.4 million").id: "No loss."})
    assert step.text not in [claim.text for claim in grandchild.dossier().report.statements()]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_challenges_the_counts_and_totals_agree_with_what_remains(run, seed):
    draw, folder = random.Random(seed), run
    for _ in range(2):
        report = folder.dossier().report
        chosen = draw.sample([claim for claim in report.statements() if claim.kind != "suggestion"], 4)
        folder = revised(folder, {claim.id: "Wrong." for claim in chosen})
        assert_agrees(folder)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_strikes_they_agree_too_and_no_amount_changes_its_kind(tmp_path, seed):
    where = ingest(tmp_path)
    stopped = cli("ask", QUESTION, "--db", where["db"], "--stop-after", "evidence", "--json")
    folder = RunFolder(tmp_path / json.loads(stopped.stdout)["run"])
    evidence = folder.evidence()
    estimate = next(name for name, piece in evidence.items() if "estimated" in piece.quote and "12.5" in piece.quote)
    steering.drop_evidence(folder, {estimate, *random.Random(seed).sample(sorted(evidence), 2)})
    assert cli("resume", folder.path).returncode == 0
    amounts = [amount for amount in folder.dossier().report.amounts if amount.value == 12.5e6]
    assert not [amount for amount in amounts if amount.kind == "confirmed"] and "16.7" not in folder.text("report.md")
    assert_agrees(folder)


def test_the_check_finds_a_subtotal_whose_row_is_gone_and_a_count_that_is_not_of_its_heading(run):
    report, evidence = run.dossier().report, run.evidence()
    assert not list(totals(report, evidence))
    cell = amount_cell(report, "$12.5 million")
    tables = [one.model_copy(update={"rows": [row for row in one.rows if cell not in row]}) for one in report.tables]
    assert (
        "rows behind it add to 4220000" in next(totals(report.model_copy(update={"tables": tables}), evidence)).message
    )
    sections = [one.model_copy(update={"evidence": one.evidence[:1]}) for one in report.sections]
    assert "its heading rests on 1" in next(totals(report.model_copy(update={"sections": sections}), evidence)).message
    assert "withdrawn" in next(totals(report.model_copy(update={"withdrawn": cell.evidence}), evidence)).message


def test_what_still_fails_at_the_end_takes_with_it_what_rested_on_it(run):
    (draft,), (evaluation,) = run.drafts(), run.evaluations()
    theme, cell = next(one for one in draft.sections if one.theme), amount_cell(draft, "$12.5 million")
    faults = [Fault(claim_id=name, check="names", message="Wrong.") for name in (theme.id, cell.id)]
    sources = {source.report_id: source for source in draft.sources}
    report = final_report(draft, evaluation.model_copy(update={"faults": faults}), sources)
    assert report.status == "failed" and theme.id not in [one.id for one in report.sections]
    assert "about $16.7 million" in [one.text for one in report.removed] and not list(totals(report, run.evidence()))


def test_a_direct_total_is_added_again_without_a_challenged_term(tmp_path):
    folder = RunFolder(tieout.ask("How much was questioned in total across all audits?", **ingest(tmp_path)).run)
    before = folder.dossier().report
    cell = next(row[-1] for row in before.tables[0].rows if "$12.5 million" in row[-1].text)
    child = revised(folder, {cell.id: "No loss."})
    after = child.dossier().report
    sums = [sum(one.value for one in report.metrics if one.unit == "dollars") for report in (before, after)]
    assert sums[0] - sums[1] == 12.5e6 and any(one.recounted and one.after for one in after.revisions)
    assert after.status == "passed" and tieout.verify(child.path).problems == []
