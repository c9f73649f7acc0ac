"""The built-in topic report."""

import re
from decimal import Decimal

import pytest

import tieout
from tests.report.audits import AUDITS, UNCHECKED, UNSUPPORTED, ask, audit, estimate, section, table, themes
from tieout.contracts.report import Amount
from tieout.evidence.citations import uncited
from tieout.roles.analyst.counts import rounded
from tieout.text.templates import fill


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return ask(tmp_path_factory.mktemp("report"))


def test_it_passes_at_once_and_verifies(run):
    assert run.run().status == "passed" and len(run.drafts()) == 1
    assert tieout.verify(run.path) == tieout.Verification(ok=True)


def test_a_theme_counts_every_report_that_states_it_and_no_clean_one(run):
    found = themes(run)
    assert (found["unsupported_services"], found["background_checks"]) == ([1, 2, 4], [2, 3])
    assert "Personal care services were not supported by records" in run.text("report.md")
    assert "clean result in 1 report" in section(run, "reading")


def test_each_audit_has_a_row_with_its_sample_amount_response_and_follow_up(run):
    rows = {row[0]: row[3:8] for row in table(run, "audits")}
    assert rows["Ohio"] == [
        "Problems found",
        "35 of 100 failed a test",
        "$12.5 million (estimated)",
        "Disagreed",
        "Not recorded",
    ]
    assert rows["Idaho"][:3] == ["Clean", "", ""]


def test_the_summary_names_the_largest_amount_and_rate_and_says_why_a_thing_comes_first(run):
    summary = section(run, "summary")
    assert summary.strip().startswith("Auditors reported problems in 4 of the 5 reports studied")
    assert (
        "$12.5 million" in summary
        and "Iowa (2021): “Of the 100 claims in our sample, 60 did not" in summary
        and "$16" not in summary
    )
    assert "counted in the most reports (3)" in summary and "largest amount at issue" in summary


def test_a_subtotal_says_what_it_leaves_out(run):
    assert "come to about $16.7 million, which leaves out amounts of every other kind" in section(run, "financial")


def test_procedures_cite_the_sources_criteria_and_recommendations_say_what_is_not_recorded(run):
    assert re.search(r"Criteria cited:\*\* 42 CFR § 440\.167 \[Report 4\]", run.text("report.md"))
    assert "is not recorded" in section(run, "recommendations")


def test_a_sum_that_a_later_report_retells_is_listed_and_not_added(tmp_path):
    again = audit("Ohio", UNCHECKED, estimate("$12.5 million"), title="A Second Look at Attendants", published="2022")
    run = ask(tmp_path, [*AUDITS, again])
    rows = table(run, "amounts-by-kind")
    assert [row[3] for row in rows if row[1] == "2022"] == ["Estimated (also in an earlier report; not added)"]
    assert rows[-1][2] == "about $16.7 million" and "marks as not added" in section(run, "financial")


def test_a_reissue_and_a_roll_up_are_not_counted_beside_their_audits(tmp_path):
    roll_up = audit(
        None,
        "This report summarizes the results of our audits of 3 States, which had unsupported claims.",
        UNSUPPORTED,
        title="Personal Care Services",
        published="2023",
    )
    run = ask(tmp_path, [*AUDITS, AUDITS[0] | {"published": "2020-09"}, roll_up])
    assert themes(run)["unsupported_services"] == [2, 4, 6]
    assert "problems in at least 4 of the 7 reports" in section(run, "summary")
    assert "AUD-001 was issued again as AUD-006" in section(run, "reading") and "AUD-007 sums up" in section(
        run, "reading"
    )


def test_the_auditees_own_words_put_it_under_no_theme(tmp_path):
    letter = audit("Texas", UNSUPPORTED, auditee_response=f"We disagree with the finding. {UNCHECKED}")
    assert themes(ask(tmp_path, [*AUDITS, letter]))["background_checks"] == [2, 3]


def test_a_finding_that_the_next_sentence_takes_back_is_not_quoted(tmp_path):
    withdrawn = audit("Texas", f"{UNCHECKED} However, the State later provided them, and we removed the finding.")
    run = ask(tmp_path, [*AUDITS, withdrawn])
    quoted = [claim.text for claim in run.dossier().report.statements() if "background checks”" in claim.text]
    assert quoted and not [text for text in quoted if "Texas" in text]


def test_a_failure_that_recurs_in_words_unknown_to_the_domain_heads_its_own_theme(tmp_path):
    bridges = [
        audit("Ohio", "We found that the county did not grease the swing bridge bearings in winter."),
        audit("Iowa", "We found that the city did not always grease the swing bridge bearings."),
        audit("Utah", "We found that the town did not grease the ferry cables."),
    ]
    assert themes(ask(tmp_path, bridges)) == {
        "Auditees did not always grease the swing bridge bearings": [1, 2],
        "The town did not grease the ferry cables": [3],
    }


def test_a_count_that_leaves_out_an_adverse_report_is_a_floor(run):
    assert "Found in at least 3 of the 5 reports studied" in run.text("report.md")


def test_a_report_on_one_source_quotes_it_and_counts_nothing(tmp_path):
    run = ask(tmp_path, [audit("Ohio", UNSUPPORTED, UNCHECKED)])
    assert UNSUPPORTED.rstrip(".") in section(run, "summary") and "(1 report)" not in section(run, "summary")
    assert "Found in" not in run.text("report.md") and [one.id for one in run.dossier().report.tables] == ["audits"]


def test_a_report_on_clean_audits_quotes_them_once(tmp_path):
    run = ask(tmp_path, AUDITS[4:])
    assert "complied with Federal" in section(run, "summary") and "complied" not in section(run, "reading")


def test_a_sources_own_heading_prompts_no_procedure(tmp_path):
    run = ask(tmp_path, [audit("Utah", "We found that the town did not grease the ferry cables.")])
    assert list(themes(run)) == ["The town did not grease the ferry cables"]
    assert not [claim for claim in run.dossier().report.statements() if claim.kind == "suggestion"]


def test_a_result_that_finds_nothing_wrong_is_under_no_theme(tmp_path):
    cleared = audit("Texas", UNSUPPORTED, "We found no errors or missing criminal background checks.")
    assert themes(ask(tmp_path, [*AUDITS, cleared]))["background_checks"] == [2, 3]


def test_an_amount_on_another_subject_of_the_audit_is_left_out(tmp_path):
    mixed = audit(
        "Texas",
        "We estimated that the State improperly claimed $70 million for school buses.",
        "The State did not inspect the buses, and did not keep records of their mileage.",
        "The State also improperly claimed $500,000 for personal care services.",
        title="School Transportation in Texas",
    )
    run = ask(tmp_path, [*AUDITS, mixed])
    assert "$70 million" not in run.text("report.md") and "$500,000" in [
        row[2] for row in table(run, "amounts-by-kind")
    ]
    assert "name the topic are counted from AUD-006" in section(run, "reading")


def test_a_title_has_none_of_the_questions_leftover_words_or_typos(tmp_path):
    run = ask(tmp_path, question="so whats wrong with persnal care services?")
    assert run.dossier().report.title.lower().startswith("personal care services")


def test_a_clause_is_no_subject_for_a_title(tmp_path):
    run = ask(tmp_path, question="Write a report on how well states monitor their personal care services.")
    assert run.dossier().report.title.startswith(("How well states monitor their personal", "Personal care services"))


@pytest.mark.parametrize("style", ["program", "programme"])
def test_an_audit_program_has_both_names(tmp_path, style):
    report = ask(tmp_path, style=style).dossier().report
    assert report.title.endswith("an audit program") and any(claim.label == "Test" for claim in report.statements())


def test_a_brief_is_short(tmp_path):
    report = ask(tmp_path, style="brief").dossier().report
    assert not report.tables and sum(len(uncited(claim.text).split()) for claim in report.statements()) < 330


def test_a_very_broad_question_gets_an_overview_by_subject_and_its_sources_beside_it(tmp_path):
    subjects = ["Hospice Care", "Dental Services", "Home Health Services", "Ambulance Services"]
    audits = [
        audit(
            "Ohio",
            UNSUPPORTED,
            title=f"Medicaid {subjects[number % 4]} at Provider {number}",
            published=str(1990 + number // 8),
        )
        for number in range(160)
    ]
    run = ask(tmp_path, audits, "What have audits found about Medicaid?")
    report = run.dossier().report
    assert report.status == "passed" and [one.level for one in report.sections if one.part == "subjects"] == [
        1,
        2,
        2,
        2,
        2,
    ]
    assert "Ask next: What have audits found about Medicaid ambulances?" in run.text("report.md")
    assert len(report.sources) < 20 and len(run.text("sources.csv").splitlines()) == 161


def test_a_domain_words_the_report_its_own_way_and_a_bad_slot_is_named(tmp_path):
    (own := tmp_path / "own").mkdir()
    (own / "report.toml").write_text(
        'extend = true\n[sentences]\nanswer_adverse = "Reviewers saw trouble in {reports}"', encoding="utf-8"
    )
    assert "Reviewers saw trouble in 4 of the 5" in ask(tmp_path, vocabulary=own).text("report.md")
    (bad := tmp_path / "bad").mkdir()
    (bad / "report.toml").write_text(
        'extend = true\n[sentences]\nanswer_adverse = "Trouble in {papers}"', encoding="utf-8"
    )
    with pytest.raises(tieout.UsageError, match=r"sentences\.answer_adverse.*\{reports\}"):
        ask(tmp_path, vocabulary=bad)


@pytest.mark.parametrize(
    ("terms", "text"),
    [
        ([("$170,000", "about"), ("$5,170", None), ("$397,000", "about")], "about $570,000"),
        ([("$1,234", None), ("$5,171", None)], "$6,405"),
        ([("$3 million", None), ("$560,000", None)], "about $3.6 million"),
    ],
)
def test_a_subtotal_is_as_rough_as_its_roughest_term_and_no_rougher(terms, text):
    values = [float(written[1:].replace(",", "").replace(" million", "e6")) for written, _ in terms]
    fields = {"evidence": "e1", "report_id": 1, "start": 0, "kind": "confirmed", "basis": "total"}
    amounts = [
        Amount(text=one, hedge=hedge, value=value, **fields) for (one, hedge), value in zip(terms, values, strict=True)
    ]
    assert rounded(Decimal(sum(values)), amounts) == text


def test_a_template_agrees_in_number_and_drops_what_is_empty():
    template = "{count:report/reports}[ in {states}] {count:/has/have} it[, {braces}]."
    assert fill(template, count=1, states="", braces="{x}") == "1 report has it, {x}."
    assert fill(template, count=1200, states="Ohio", braces=None) == "1,200 reports in Ohio have it."
