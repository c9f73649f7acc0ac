from pathlib import Path

import tieout
from tests.assistant import assistant
from tests.support import cli, write_jsonl
from tieout.contracts.scope import Scope, Sources
from tieout.run.folder import RunFolder

BACKGROUND = "\n\n".join(
    f"Route {number} has run paratransit from the depot to the harbor for many years." for number in range(90)
)


def audit(name, *conditions):
    findings = [
        {"ref": f"2021-00{number}", "text": f"Condition: {condition}\nRecommendation: We recommend a review."}
        for number, condition in enumerate(conditions, 1)
    ]
    return {"external_id": name, "title": f"{name}: Single Audit", "findings": findings}


def review(name, *sections):
    parts = [
        f"{number}. {title}\nRequirement: The recipient must follow the rules.\nFinding: {result}"
        for number, (title, result) in enumerate(sections, 1)
    ]
    return {"external_id": name, "title": f"Review of {name}", "text": "\n\n".join(["Background", BACKGROUND, *parts])}


def ask(topic, *reports):
    tieout.ingest(write_jsonl(Path("r.jsonl"), reports), db="c.duckdb")
    return RunFolder(tieout.ask(f"What have audits found about {topic}?", db="c.duckdb").run)


BIDS = "Procurement", "The District did not seek bids for $90,000 of fuel. It improperly claimed $90,000."
COMPLAINTS = "Complaints", "The District did not log 12 complaints."


def test_a_report_with_faults_elsewhere_is_clean_on_the_topic():
    clean = "Paratransit", "No deficiencies were found with the requirements for paratransit."
    folder = ask("paratransit", review("Elm", BIDS, COMPLAINTS, clean))
    assert [one.outcome for one in folder.read("sources.json", Sources).on_topic.values()] == ["clean"]
    report = folder.text("report.md")
    assert "| Clean |" in report and "90,000" not in report and "complaints" not in report


def test_a_report_that_has_the_topic_only_in_its_background_is_no_evidence():
    folder = ask("paratransit", review("Elm", BIDS, COMPLAINTS))
    assert folder.run().status == "no_evidence"
    assert "none of its findings" in folder.read("scope.json", Scope).near_misses[0].reason


def test_only_the_findings_on_the_topic_count_and_with_their_own_response():
    report = audit(
        "Elm",
        "The City did not monitor 4 subrecipients.\nManagement's Response: We disagree with the finding.",
        "The City did not keep timesheets, and we question $7,000.\nManagement's Response: We agree with the finding.",
    )
    folder = ask("timesheets", report)
    (part,) = folder.read("sources.json", Sources).on_topic.values()
    assert (part.findings, part.response) == ([1], "agreed")
    assert folder.run().status == "passed" and "subrecipients" not in folder.text("report.md")
    assert "| Agreed" in folder.text("report.md")


def test_a_model_may_keep_a_finding_that_lacks_the_topics_words():
    report = audit("Elm", "The City did not keep timesheets.", "Hours were not certified.", "Bids were not sought.")
    tieout.ingest(write_jsonl(Path("r.jsonl"), [report]), db="c.duckdb")
    with assistant("timesheets", KeptFindings={"keep": [1, 2]}, MarkedParts="unusable") as server:
        cli(
            "ask",
            "What have audits found about timesheets?",
            "--db",
            "c.duckdb",
            *server.options,
            "--stop-after",
            "outline",
        )
    (request,) = [one for one in server.requests if one.name == "KeptFindings"]
    assert "Bids were not sought." in request.user
    (run,) = Path("runs").iterdir()
    assert RunFolder(run).read("sources.json", Sources).on_topic[1].findings == [0, 1]


def test_an_earlier_years_findings_are_not_this_reports_and_an_agency_is_no_subject():
    subjects = ["Keep timesheets", "Seek bids", "Log complaints"]
    current = [
        f"2022-00{number} Harbor Services\n\n{subject} for the ferries Federal Agency: Transportation\n\n"
        f"Condition: The office failed to {subject.lower()}, as required."
        for number, subject in enumerate(subjects, 1)
    ]
    earlier = "Finding 2020-004: Harbor Services\n\nCondition: The office did not count its tickets."
    report = {"external_id": "S", "title": "Statewide Audit", "text": "\n\n".join([*current, earlier])}
    tieout.ingest(write_jsonl(Path("r.jsonl"), [report]), db="c.duckdb")
    rows = cli("sql", "SELECT subject FROM register_findings ORDER BY finding", "--db", "c.duckdb").stdout.splitlines()
    assert [row.strip() for row in rows[2:-1]] == [f"{subject} for the ferries" for subject in subjects]


def test_records_that_do_not_agree_are_no_dispute():
    condition = "In two of 14 files tested, the deposit amount per the lease did not agree to the deposit agreement."
    tieout.ingest(write_jsonl(Path("r.jsonl"), [audit("Elm", condition)]), db="c.duckdb")
    assert "none_recorded" in cli("sql", "SELECT response FROM register_reports", "--db", "c.duckdb").stdout


def test_the_phrase_that_heads_findings_tells_them_from_those_with_one_of_its_words():
    def report(name):
        headed = [
            ("Driver Licensing", "The District did not check driver licensing for 4 drivers."),
            ("Vehicle Licensing", "The District did not renew the licensing of 3 buses, though a driver asked."),
            COMPLAINTS,
        ]
        return review(name, *headed)

    folder = ask("driver licensing", report("Elm"), report("Oak"))
    parts = folder.read("sources.json", Sources).on_topic.values()
    assert [(one.findings, one.statements) for one in parts] == [([0], [])] * 2
