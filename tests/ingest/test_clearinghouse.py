from pathlib import Path

import pytest

from tests.ingest.corpora import SETTINGS, counts, exported, load, load_file, report, rows, said
from tieout.ingest.load import ingest

TEXT = (
    "Condition: Reports were late.\n"
    "Recommendation: The City should file its reports on time.\nThe City's Response: Agreed."
)
CENSUS = {
    "ELECAUDITHEADER.csv": (
        "DBKEY,AUDITYEAR,AUDITEENAME,STATE,CPAFIRMNAME,FACACCEPTEDDATE\n77,2019,Elm City,OH,Ash LLP,03/04/2020\n"
    ),
    "ELECAUDITS.csv": (
        "ELECAUDITSID,DBKEY,AUDITYEAR,FEDERALPROGRAMNAME,AMOUNT,FINDINGREFNUMS\n5,77,2019,School Lunch,900,2019-001\n"
    ),
    "ELECAUDITFINDINGS.csv": (
        "ELECAUDITSID,AUDITYEAR,DBKEY,MATERIALWEAKNESS,TYPEREQUIREMENT,FINDINGREFNUMS\n5,2019,77,Y,L,2019-001\n"
    ),
    "ELECFINDINGSTEXT.csv": (
        f'DBKEY,AUDITYEAR,FINDINGREFNUMS,TEXT,VERSION\n77,2019,2019-001,Draft,1\n77,2019,2019-001,"{TEXT}",2\n'
    ),
    "ELECCAPTEXT.csv": "DBKEY,AUDITYEAR,FINDINGREFNUMS,TEXT\n77,2019,2019-001,We will hire a clerk.\n",
}
ID = "2019-06-CENSUS-0000000077"
CURRENT = {
    "general.csv": (
        "report_id,audit_year,auditee_name,auditee_state,auditor_firm_name,fac_accepted_date\n"
        f"{ID},2019,Elm City,OH,Ash LLP,2020-03-04\n"
    ),
    "federal_awards.csv": (
        f"report_id,award_reference,federal_program_name,amount_expended\n{ID},AWARD-1,School Lunch,900\n"
    ),
    "findings.csv": (
        "report_id,award_reference,reference_number,is_material_weakness,type_requirement\n"
        f"{ID},AWARD-1,2019-001,true,L\n"
    ),
    "findings_text.csv": f'report_id,audit_year,finding_ref_number,finding_text\n{ID},2019,2019-001,"{TEXT}"\n',
    "corrective_action_plans.csv": (
        f"report_id,finding_ref_number,planned_action\n{ID},2019-001,We will hire a clerk.\n"
    ),
}


def check_the_audit():
    assert rows("SELECT external_id, title, auditor, state, published, auditee_response FROM reports") == [
        ("FAC-2019-77", "Elm City: Single Audit 2019", "Ash LLP", "Ohio", "2020-03-04", "We will hire a clerk.")
    ]
    assert rows("SELECT f.ref, f.text, r.text FROM findings f LEFT JOIN recommendations r ON finding_id = f.id") == [
        ("2019-001", TEXT, "The City should file its reports on time.")
    ]
    (finding,) = exported()[0]["findings"]
    assert (finding["is_material_weakness"], "text_composed" in finding) == (True, False)


@pytest.mark.parametrize("files", [CENSUS, CURRENT], ids=["census", "current"])
def test_the_tables_are_joined_into_one_report_with_no_mapping(files):
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")
    assert counts(ingest(files, SETTINGS)) == (1, 0, 0, 0)
    check_the_audit()
    assert exported()[0]["keywords"] == ["School Lunch", "Reporting", "material weakness"]
    assert counts(ingest(files, SETTINGS)) == (0, 0, 1, 0)


@pytest.mark.parametrize("order", [list, reversed])
def test_the_tables_may_come_one_at_a_time_in_any_order(order):
    for name in order(CENSUS):
        assert not load_file(name, CENSUS[name]).rejected
    check_the_audit()


def test_findings_with_no_text_are_worded_from_their_marks_and_said_to_be():
    assert "no text here" in said(load_file("findings.csv", CURRENT["findings.csv"]).warnings)
    assert rows("SELECT text FROM findings") == [
        ("Finding 2019-001, marked as: material weakness; compliance requirement: Reporting.",)
    ]


def test_a_table_of_texts_that_could_be_findings_or_plans_is_not_guessed():
    assert "ELECFINDINGSTEXT or ELECCAPTEXT" in said(load_file("data.csv", CENSUS["ELECCAPTEXT.csv"]).refusals)


def test_gsa_migration_is_an_empty_cell():
    load_file("findings.csv", CURRENT["findings.csv"].replace(",L\n", ",GSA_MIGRATION\n"))
    load_file("findings_text.csv", CURRENT["findings_text.csv"].replace(TEXT, "GSA_MIGRATION"))
    assert rows("SELECT text FROM findings") == [("Finding 2019-001, marked as: material weakness.",)]
    assert exported()[0]["keywords"] == ["material weakness"]


def test_gsa_migration_that_format_1_stored_goes_when_the_tables_are_ingested_again():
    blank = dict.fromkeys(("text", "type_requirement", "corrective_action_plan"), "GSA_MIGRATION")
    finding = {"ref": "2019-001", "is_material_weakness": True, **blank}
    invented = ["Activities allowed or unallowed", "material weakness"]
    load(report(1, external_id="FAC-2019-77", findings=[finding], keywords=invented, auditee_response="GSA_MIGRATION"))
    load_file("findings_text.csv", CURRENT["findings_text.csv"].replace(TEXT, "GSA_MIGRATION"))
    assert rows("SELECT text FROM findings") == [("Finding 2019-001, marked as: material weakness.",)]
    assert exported()[0]["keywords"] == ["material weakness"] and "GSA_" not in str(exported())


FIRST, SECOND = "2023-06-GSAFAC-0000000001", "2023-06-GSAFAC-0000000002"
GENERAL = "report_id,auditee_uei,audit_year,auditee_name,fac_accepted_date\n"
FILINGS = f"{FIRST},U1,2023,Elm City,2024-01-05\n", f"{SECOND},U1,2023,Elm City,2024-06-05\n"


@pytest.mark.parametrize(("order", "hidden"), [(list, [(FIRST,)]), (reversed, [])])
def test_a_resubmitted_audit_counts_once(order, hidden):
    for filing in order(FILINGS):
        result = load_file("general.csv", GENERAL + filing)
    assert f"{FIRST} was resubmitted as {SECOND}" in said(result.warnings)
    load_file("general.csv", GENERAL + "".join(FILINGS))
    assert rows("SELECT external_id FROM reports WHERE NOT hidden") == [(SECOND,)]
    assert rows("SELECT external_id FROM reports WHERE hidden") == hidden


def test_the_table_of_resubmissions_links_filings_that_look_unalike():
    load_file("general.csv", GENERAL + FILINGS[0] + FILINGS[1].replace("Elm City", "City of Elm"))
    assert rows("SELECT count(*) FROM reports WHERE NOT hidden") == [(2,)]
    links = f"report_id,version,status,previous_report_id,next_report_id\n{SECOND},2,most_recent,{FIRST},\n"
    assert not load_file("resubmission.csv", links).rejected
    assert rows("SELECT external_id FROM reports WHERE NOT hidden") == [(SECOND,)]


def test_plans_stand_for_a_response_that_is_not_given():
    load(report(1, findings=[{"text": "Late.", "ref": "2019-001", "corrective_action_plan": "We will hire."}]))
    assert rows("SELECT auditee_response FROM reports") == [("Finding 2019-001\nWe will hire.",)]
