import json
import os
import re
from collections import Counter

import pytest

import tieout
from tests.support import PBM, ROOT, cli, read_jsonl, write_jsonl
from tieout.contracts.report import Report
from tieout.run.folder import RunFolder

SAMPLE = read_jsonl(ROOT / "corpus" / "sample.jsonl")


def report_of(answer):
    assert answer.status == "passed", answer.reason
    return RunFolder(answer.run).read("report.json", Report)


def test_with_no_corpus_of_ones_own_the_sample_answers_and_says_so():
    done = cli("ask", PBM, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"]) == (0, "passed")
    assert "sample corpus" in done.stderr
    with open(result["report"], encoding="utf-8") as page:  # noqa: PTH123
        assert "are fiction" in page.read()
    assert json.loads(cli("verify", result["run"], "--json").stdout)["ok"]


def test_all_five_roles_leave_their_tasks_and_files(sample_run):
    tasks = sample_run.tasks()
    assert {task.role for task in tasks} == {"planner", "sql_agent", "analyst", "report_writer", "evaluator"}
    assert {task.status for task in tasks} == {"done"}
    assert all(sample_run.has(name) for task in tasks for name in task.inputs + task.outputs)
    assert set(sample_run.run().hashes) == set(sample_run.files())
    started = [event.task_id for event in sample_run.events() if event.kind == "started"]
    assert started == [task.task_id for task in tasks]


def test_a_broad_question_gets_every_part_and_cites_exactly_its_sources(sample_run):
    report = sample_run.dossier().report
    parts = {section.part for section in report.sections}
    assert parts >= {"summary", "findings", "financial", "recommendations", "procedures", "questions", "reading"}
    body = " ".join(claim.text for claim in report.statements())
    assert set(map(int, re.findall(r"\[Report (\d+)\]", body))) == {source.report_id for source in report.sources}
    assert all(claim.evidence or claim.metrics for claim in report.statements())
    assert sum(len(claim.text.split()) for claim in report.sections[0].claims) <= 250
    assert not report.revisions


def test_a_theme_cites_every_report_that_it_counts(sample_run):
    dossier = sample_run.dossier()
    metrics = {metric.id: metric for metric in dossier.report.metrics}
    themes = [section for section in dossier.report.sections if section.theme]
    assert len(themes) >= 3
    for section in themes:
        cited = {dossier.evidence[name].report_id for claim in section.claims for name in claim.evidence}
        assert len(cited) == metrics[section.claims[0].metrics[0]].value


def test_the_hidden_report_is_nowhere_in_a_run():
    (hidden,) = (report for report in SAMPLE if report.get("hidden"))
    folder = RunFolder(tieout.ask(f"What have audits found about {hidden['keywords'][0]}?").run)
    assert folder.run().status == "passed"
    assert not [name for name in folder.files() if hidden["external_id"] in folder.text(name)]


def test_the_built_in_engine_gives_the_same_report_every_time(sample_run):
    for seed in ("1", "2"):
        again = json.loads(cli("ask", PBM, "--json", env=os.environ | {"PYTHONHASHSEED": seed}).stdout)["run"]
        folder = RunFolder(sample_run.path.parent.parent / again)
        assert folder.text("report.html") == sample_run.text("report.html")


def test_a_question_that_the_corpus_cannot_answer_lists_its_searches_and_writes_no_report(tmp_path):
    done = cli("ask", "What have audits found about lunar mining permits?")
    (run,) = (tmp_path / "runs").iterdir()
    assert done.returncode == 3
    assert "no_evidence" in done.stdout and "Searches tried" in done.stdout and "lunar" in done.stdout
    assert not list(run.glob("report.*"))
    assert {task.status for task in RunFolder(run).tasks()} == {"done", "skipped"}


def test_a_question_for_a_number_gets_the_number_and_a_table_that_trace_to_sql():
    answer = tieout.ask("How many audits were published each year?")
    report, visible = report_of(answer), [report for report in SAMPLE if not report.get("hidden")]
    assert f"{len(visible)} reports" in report.sections[0].claims[0].text
    years = {row[0].text: int(row[1].text) for row in report.tables[0].rows if row[1].text != "0"}
    assert years == Counter(report["published"][:4] for report in visible)
    link = tieout.trace(answer.run, report.tables[0].rows[0][1].id).links[0]
    assert "count(" in link.sql and link.task.kind == "metric"
    assert tieout.verify(answer.run).ok


def test_a_ranking_names_the_leader_and_a_comparison_speaks_of_each_state():
    counts = Counter(report["state"] for report in SAMPLE if report.get("state") and not report.get("hidden"))
    (first, most), (second, _) = counts.most_common(2)
    answer = report_of(tieout.ask("Which states were audited most?")).sections[0].claims[0].text
    assert first in answer.partition("the most")[0] and f"{most} reports" in answer
    summary = report_of(tieout.ask(f"Compare the findings in {first} and {second}")).sections[0].claims
    assert all(any(claim.text.startswith(state) for claim in summary) for state in (first, second))


def test_which_audits_gets_a_list_of_them():
    answer = tieout.ask("Which audits found problems with drug rebates?")
    opening = " ".join(claim.text for claim in report_of(answer).sections[0].claims[:2])
    assert opening.startswith("5 of the 6 reports on drug rebates found problems.")
    assert opening.count("[Report ") == 5 and "Kestrin Health Care Authority" in opening


def test_a_brief_is_one_page_and_a_programme_is_mostly_procedures():
    brief = report_of(tieout.ask(PBM, style="brief"))
    assert not brief.tables
    assert sum(len(claim.text.split()) for claim in brief.statements()) < 520
    programme = report_of(tieout.ask(PBM, style="programme"))
    claims = Counter(section.part for section in programme.sections for _ in section.claims)
    assert claims.most_common(1)[0][0] == "procedures"


def test_filters_from_a_script_narrow_the_scope_and_are_disclosed():
    everything = tieout.scope(PBM).included
    answer = tieout.ask(PBM, since=2019, exclude=[everything[0].external_id])
    report = report_of(answer)
    assert all(source.year >= 2019 and source.report_id != everything[0].report_id for source in report.sources)
    assert (
        f"The auditor excluded {everything[0].external_id}; took reports published since 2019."
        in report.sections[-1].notes
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["  ? "], "empty"),
        ([PBM, "--since", "last year"], "since"),
        ([PBM, "--since", "2020", "--until", "2019"], "after"),
        ([PBM, "--db", "nowhere.duckdb"], "nowhere.duckdb"),
        ([PBM, "--include", "NO-SUCH-1"], "NO-SUCH-1"),
        ([PBM, "--model", "m", "--base-url", "nonsense"], "--base-url"),
        ([PBM, "--max-cost", "1"], "price"),
    ],
)
def test_wrong_usage_is_one_message_and_leaves_no_run(arguments, cause, tmp_path):
    done = cli("ask", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.glob("runs/*"))


def test_settings_come_from_options_then_variables_then_the_file(tmp_path):
    (tmp_path / "tieout.toml").write_text('runs = "from-file"\nstyle = "brief"\n', encoding="utf-8")
    environment = os.environ | {"TIEOUT_RUNS": "from-variable"}
    for arguments, options, runs in [
        ([], {}, "from-file"),
        ([], {"env": environment}, "from-variable"),
        (["--runs", "x"], {"env": environment}, "x"),
    ]:
        cli("ask", PBM, "--stop-after", "question", *arguments, **options)
        (run,) = (tmp_path / runs).iterdir()
        assert RunFolder(run).run().settings["style"] == "brief"


def test_a_run_works_under_a_locale_that_is_not_utf8(tmp_path):
    finding = "The clinic did not document “β-blocker” doses ≥ 5 mg for 12 patients."
    write_jsonl(
        tmp_path / "r.jsonl", [{"external_id": "β-1", "title": "Clinic doses", "findings": [{"text": finding}]}]
    )
    ascii_only = {"env": os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}}
    assert cli("ingest", "r.jsonl", **ascii_only).returncode == 0
    done = cli("ask", "What did audits find about clinic “doses”?", "--json", **ascii_only)
    run = json.loads(done.stdout)["run"]
    page = (tmp_path / run / "report.md").read_text(encoding="utf-8")
    assert "β-blocker’ doses ≥ 5 mg" in page and "clinic “doses”?" in page
    assert [cli(*command, **ascii_only).returncode for command in (["verify", run], ["trace", run, "c1"])] == [0, 0]


def test_the_main_job_on_the_real_corpus(oig_db):
    answer = tieout.ask("What recurring problems have audits found in Medicaid personal care services?", db=oig_db)
    report = report_of(answer)
    assert tieout.verify(answer.run).ok
    assert len(report.sources) >= 25 and not report.notices
    assert "$275.3 million" in answer.report.read_text(encoding="utf-8")
    assert tieout.ask("What have audits found about lunar mining permits?", db=oig_db).status == "no_evidence"


def test_a_question_about_money_opens_with_money(tmp_path):
    findings = [
        "The State paid $5,000 in duplicate claims.",
        "The State paid $7,000 in duplicate claims.",
        "The State claimed $9 million that did not comply with requirements.",
        "The State claimed $300 that did not comply with requirements.",
    ]
    reports = [
        {"external_id": f"T-{n}", "title": f"Toll Roads, Part {n}", "findings": [{"text": text}]}
        for n, text in enumerate(findings)
    ]
    tieout.ingest(write_jsonl(tmp_path / "tolls.jsonl", reports), db="tolls.duckdb")
    report = report_of(tieout.ask("How much was questioned in total on toll roads?", db="tolls.duckdb"))
    assert "$9 million" in report.sections[0].claims[0].text and report.answered == "yes"


def test_arguments_are_read_as_utf8_under_the_c_locale(tmp_path):
    strict = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    write_jsonl(tmp_path / "ü.jsonl", [{"external_id": "Ü1", "title": "Café β"}])
    assert cli("ingest", "ü.jsonl", "--db", "ü.duckdb", env=strict).returncode == 0
    found = cli(
        "sql", "SELECT external_id FROM reports WHERE title LIKE '%β'", "--db", "ü.duckdb", "--json", env=strict
    )
    assert json.loads(found.stdout)["rows"] == [["Ü1"]]
