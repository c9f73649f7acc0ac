"""What the model engine is shown, and what becomes of its choices. The model is scripted."""

import json
import re

import pytest

import tieout
from tests import assistant as replies
from tests.assistant import assistant
from tests.report.audits import (
    AUDITS,
    QUESTION,
    UNCHECKED,
    UNSUPPORTED,
    ask,
    audit,
    ingest,
    revised,
    section,
    table,
    themes,
)
from tests.support import cli
from tieout.roles.sql_agent.research.by_model import MOST_ROUNDS
from tieout.run import steering
from tieout.run.folder import RunFolder

TOPIC = "personal care services"
ASIDE = "The agency's call center opens at nine on weekdays."
MARK = {"reason": "Scripted.", "score": 3}
SCORES = dict.fromkeys(("question_coverage", "narrative_quality", "actionability", "residual_risk"), MARK)


def scripted(**given):
    """It cannot read reports, so the built-in reader does, and finds their amounts."""
    return assistant(TOPIC, MarkedParts="No.", **given)


def evidence_id(request, words):
    return re.search(rf"^(e\d+) \[.*?\] .*{re.escape(words)}", request.user, re.MULTILINE)[1]


def statement_id(request, words):
    return int(re.search(rf"^(\d+)\*? \| .*{re.escape(words)}", request.user, re.MULTILINE)[1])


def test_the_model_sees_the_rows_of_its_sql_and_what_it_keeps_becomes_evidence(tmp_path):
    sql = "SELECT id, text FROM register_statements WHERE text LIKE '%call center%'"
    moves = [
        {"queries": ["DELETE FROM findings", sql]},
        lambda request: {"keep": [statement_id(request, "call center")]},
    ]
    with scripted(Move=moves) as server:
        run = ask(tmp_path, [*AUDITS * 2, audit("Texas", UNSUPPORTED, ASIDE)], server=server)
    first, second = server.asked("Move")
    assert ASIDE not in first.user and "register_amounts" in first.system and "Refused:" in second.user
    assert ASIDE in [piece.quote for piece in run.evidence().values()] and ASIDE in server.asked("Themes")[0].user
    assert sql in [query.sql for query in run.queries().values()] and tieout.verify(run.path).ok


def test_it_reads_a_few_reports_whole_and_its_loop_is_bounded(tmp_path):
    def endless(request):
        return {"searches": ["background checks"], "open": [statement_id(request, "call center")]}

    with scripted(Move=[{"keep": [123]}, endless]) as server:
        run = ask(tmp_path, [*AUDITS, audit("Texas", UNSUPPORTED, ASIDE)], server=server)
    asked = server.asked("Move")
    assert ASIDE in asked[0].user and "123" in asked[1].complaint and len(asked) == MOST_ROUNDS + 1
    assert (
        "search: background checks" in asked[-1].user
        and "rounds" in json.loads(run.text("research/findings.json"))["reason"]
    )


def test_a_model_that_cannot_research_is_named_and_the_register_stands_in(tmp_path):
    with scripted(Move="No.") as server:
        run = ask(tmp_path, server=server)
    assert run.run().status == "passed" and "no usable plan of research" in section(run, "reading")


def test_writer_and_judge_see_each_sentences_speaker_and_neighbors_and_the_summary_comes_last(tmp_path):
    after = "That was put right a week later by the county."
    with scripted() as server:
        ask(tmp_path, [audit("Texas", f"{UNCHECKED} {after}"), *AUDITS], server=server)
    *chapters, summary = server.asked("WrittenSections")
    for request in (chapters[0], server.asked("Rulings")[0]):
        assert f"[auditor, condition] {UNCHECKED}" in request.user and after in request.user
    assert "(summary)" in summary.user and "Auditors wrote" in summary.user and "(summary)" not in chapters[0].user
    assert all(amount in chapters[0].user for amount in ("$12.5 million", "$3.4 million", "$820,000"))
    assert "The answer rests on" in server.asked("Rulings")[0].user


def test_its_corrections_and_its_groups_of_recommendations_stand(tmp_path):
    def analysis(request):
        amount = {
            "evidence": evidence_id(request, "$820,000"),
            "figure": "$820,000",
            "kind": "set_aside",
            "basis": "total",
        }
        corrections = [
            {"report": 3, "outcome": "adverse", "amounts": [amount]},
            {"report": 2, "outcome": "adverse", "amounts": []},
        ]
        groups = [{"heading": "Give the money back", "evidence": [evidence_id(request, "Refund")]}]
        return replies.themes(request) | {"corrections": corrections, "recommendations": groups}

    with scripted(Themes=analysis) as server:
        run = ask(tmp_path, server=server)
    assert [row[2:4] for row in table(run, "amounts-by-kind")] == [
        ["$12.5 million", "Estimated"],
        ["$820,000", "Set aside"],
    ]
    assert "corrected the register's outcome or main amounts for" in section(run, "reading")
    assert "Give the money back" in server.asked("WrittenSections")[0].user and tieout.verify(run.path).ok


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (
            {"themes": [{"heading": "Records were not kept", "requirement": "records", "evidence": ["e999"]}]},
            "no evidence e999",
        ),
        (
            {"themes": [{"heading": "States lost $5 million", "requirement": "records", "evidence": ["e1"]}]},
            "no figure",
        ),
        ({"corrections": [{"report": 99, "outcome": "clean", "amounts": []}]}, "no report 99"),
    ],
)
def test_an_analysis_that_points_at_nothing_goes_back(tmp_path, change, complaint):
    with scripted(Themes=[lambda request: replies.themes(request) | change, replies.themes]) as server:
        ask(tmp_path, server=server)
    assert complaint in server.asked("Themes")[1].complaint


def test_a_large_scope_is_read_in_batches_whose_themes_are_merged(tmp_path):
    audits = [audit("Ohio", UNSUPPORTED, title=f"Personal Care at Agency {number}") for number in range(70)]
    merged = {"themes": [{"heading": "Visits were not recorded", "requirement": "records", "members": [1, 2, 3, 4]}]}
    with scripted(MergedThemes=merged) as server:
        run = ask(tmp_path, audits, server=server)
    assert themes(run) == {"Visits were not recorded": list(range(1, 71))}


def test_the_analyst_mends_a_challenged_heading_and_the_count_follows(tmp_path):
    def amended(request):
        return {
            "heading": "Claims were not supported",
            "without": re.findall(r"^(e\d+) ", request.user, re.MULTILINE)[:1],
        }

    with scripted(AmendedTheme=amended) as server:
        parent = ask(tmp_path, server=server)
        child = revised(parent, {"theme.t1": "The first does not belong."})
    theme = next(one for one in child.dossier().report.sections if one.theme == "t1")
    assert len(themes(parent)[replies.HEADINGS[0]]) == 2
    assert theme.title == "Claims were not supported"
    assert " 1 of " in theme.claims[0].text
    assert "The first does not belong." in server.asked("AmendedTheme")[0].user and tieout.verify(child.path).ok


def gap_server(look_for):
    gap = {"missing": "Opening hours", "look_for": [look_for], "material": True, "chapter": "findings"}

    def keep(request):
        found = re.findall(r"^(\d+)\*? \| ", request.user.partition("search: ")[2], re.MULTILINE)
        return {"keep": [int(number) for number in found]}

    return scripted(Appraisal=[SCORES | {"gaps": [gap]}, SCORES | {"actionability": MARK | {"score": 5}}], Move=keep)


def test_a_gap_rewrites_its_chapter_and_the_summary_and_is_scored_again(tmp_path):
    with gap_server("call center") as server:
        run = ask(tmp_path, [*AUDITS, audit("Texas", UNSUPPORTED, ASIDE)], server=server)
    first, second = run.drafts()
    assert [one.id for one in first.sections] == [one.id for one in second.sections] and not second.gaps
    assert "call center" in section(run, "findings") and "call center" in server.asked("WrittenSections")[-1].user
    assert [score.score for score in run.evaluations()[-1].scores if score.criterion == "actionability"] == [5]
    assert tieout.verify(run.path).ok


def stopped_at_the_evidence(tmp_path, server):
    done = cli("ask", QUESTION, "--db", ingest(tmp_path)["db"], *server.options, "--stop-after", "evidence", "--json")
    return RunFolder(tmp_path / json.loads(done.stdout)["run"])


def test_a_struck_quotation_does_not_come_back_through_the_search_for_a_gap(tmp_path):
    with gap_server("background checks") as server:
        run = stopped_at_the_evidence(tmp_path, server)
        steering.drop_evidence(run, [name for name, piece in run.evidence().items() if piece.quote == UNCHECKED])
        assert cli("resume", run.path).returncode == 0
    assert "background checks" not in run.text("report.md") and "struck out" in run.text("rejected.jsonl")
    assert "The evidence does not answer this: Opening hours" in section(run, "reading")


def test_a_tasks_instructions_reach_the_model_that_does_it_and_no_other(tmp_path):
    with scripted() as server:
        run = stopped_at_the_evidence(tmp_path, server)
        task = next(task for task in run.tasks() if task.kind == "analysis")
        run.write(f"tasks/{task.task_id}.json", task.model_copy(update={"instructions": "Group by who was at fault."}))
        assert cli("resume", run.path).returncode == 0
    assert {request.name for request in server.requests if "Group by who was at fault." in request.system} == {"Themes"}
    assert all("Instructions for this task" in request.system for request in server.requests)
