from pathlib import Path

import pytest

import tieout
from tests.support import write_jsonl
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.register.store import Register


def follow_ups(*reports):
    lines = [
        {"external_id": f"ST-202{n}-07", "published": f"202{n}", "organization": "State Auditor"} | report
        for n, report in enumerate(reports, 1)
    ]
    tieout.ingest(write_jsonl(Path("reports.jsonl"), lines), db="c.duckdb")
    with open_corpus(Settings(db="c.duckdb")) as corpus:
        return (
            Register(corpus)
            .query("SELECT report_id, earlier_report_id, status, how_many FROM register_follow_ups")
            .rows
        )


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("The Port had implemented the recommendations from our prior audit.", [("implemented", None)]),
        ("The Port did not implement two of the four recommendations from our previous review.", [("open", 2)]),
        ("The Port corrected some of the weaknesses reported in our prior audit.", [("partly_implemented", None)]),
        (
            "Of the 22 recommendations, 11 were implemented, 4 were partially implemented, and 7 were not implemented.",
            [("implemented", 11), ("open", 7), ("partly_implemented", 4)],
        ),
        ("Our objective was to determine whether the Port had implemented our prior recommendations.", []),
        ("The Port implemented all but one of our prior recommendations.", [("partly_implemented", None)]),
        ("The Port had not corrected all of the weaknesses in our previous audit.", [("partly_implemented", None)]),
        ("The Port had not corrected the prior finding on paying within 60 days.", [("open", None)]),
        ("The Port is implementing our prior recommendations.", []),
    ],
)
def test_what_became_of_recommendations_is_read_clause_by_clause(text, read):
    found = follow_ups({"title": "Follow-up Audit of Ferry Inspections", "summary": text})
    assert [(status, count) for _, _, status, count in found] == read


def test_a_follow_up_is_linked_by_number_or_by_title_and_never_to_another_state():
    done = "The agency implemented the recommendations of our prior audit"
    assert follow_ups(
        {"title": "Audit of Ferry Inspections in Ohio", "summary": "Ferries were not inspected."},
        {"title": "Dredging Needs Bids", "summary": "Dredging was not bid out."},
        {"title": "Follow-up Audit of Ferry Inspections in Ohio", "summary": f"{done}."},
        {"title": "Follow-up Audit of Ferry Inspections in Utah", "summary": f"{done}."},
        {"title": "Follow-up: Progress at the Port", "summary": f"{done}, Report 2022-07."},
    ) == [[3, 1, "implemented", None], [4, None, "implemented", None], [5, 2, "implemented", None]]


def test_a_number_that_two_other_publishers_share_links_to_neither():
    shared = {"external_id": "2020-01", "summary": "Ferries were not inspected."}
    later = {"title": "Follow-up Audit", "summary": "It implemented the recommendations of our prior audit, 2020-01."}
    assert follow_ups(
        shared | {"title": "Ferries", "organization": "Ohio Auditor"},
        shared | {"title": "Ports", "organization": "Texas Auditor"},
        later,
    ) == [[3, None, "implemented", None]]


def test_a_repeat_finding_is_linked_to_the_same_auditees_earlier_audit():
    def audit(auditee, ref, repeat):
        text = f"Condition: The City did not check debarment.\nRepeat Finding: {repeat}\nRecommendation: Check it."
        return {"title": f"{auditee}: Single Audit", "auditee": auditee, "findings": [{"ref": ref, "text": text}]}

    assert follow_ups(
        audit("City of Elm", "2020-001", "This is not a repeat finding."),
        audit("City of Oak", "2020-001", "No"),
        audit("City of Elm", "2021-004", "This is a repeat finding, 2020-001."),
    ) == [[3, 1, "repeated", 1]]


@pytest.mark.parametrize(
    ("value", "count"),
    [("Yes, it repeats finding 2020-002.", 1), ("There was no similar finding in the prior year.", 0)],
)
def test_a_field_that_denies_a_repeat_gives_no_follow_up(value, count):
    text = f"Condition: The Port did not inspect its ferries.\nIdentification of Repeat Finding: {value}"
    assert len(follow_ups({"title": "Port: Single Audit", "findings": [{"ref": "2021-001", "text": text}]})) == count
