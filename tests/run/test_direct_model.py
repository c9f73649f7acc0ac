"""Direct answers with the model engine. The replies are scripted: this tests our logic, and not the model's."""

import json
import re
from pathlib import Path

import pytest

import tieout
from tests.assistant import assistant, rulings
from tests.scripted import error
from tests.support import cli
from tieout.run.folder import RunFolder

QUESTION = "what did that home aide outfit have to cough up?"
PART = {"kind": "amount", "text": QUESTION, "subject": "Hearthside Home Aides"}
SENTENCE = "Hearthside received estimated overpayments of at least $2,106,000."


def choosing(request):
    return {"reports": [int(re.search(r"^(\d+)\. Hearthside Home Aides Claimed", request.user, re.MULTILINE)[1])]}


def pointing(request):
    return {"answered": "yes", "statements": [int(re.search(r"^(\d+)\. We estimated", request.user, re.MULTILINE)[1])]}


def opening(sentence):
    return {"openings": [{"part": "part-1", "sentence": sentence, "cites": ["e1"]}]}


def ask(part=PART, more=(), **replies):
    frame = {"topic": "personal care", "parts": [part, *more]}
    usual = {"QuestionFrame": frame, "Choice": choosing, "Pointing": pointing, "Openings": opening(SENTENCE)}
    with assistant(**usual | replies) as server:
        return tieout.ask(QUESTION, model="scripted", base_url=server.url), server


def test_the_model_chooses_points_and_words_and_code_copies_and_cites():
    answer, server = ask()
    assert answer.text.startswith(f"{SENTENCE[:-1]} [Report 14].") and "“We estimated that Hearthside" in answer.text
    assert answer.answered == "yes" and len(server.requests) <= 6 and tieout.verify(answer.run).ok


def test_a_sentence_with_a_wrong_figure_is_left_out_and_the_quotation_answers():
    answer, server = ask(Openings=opening(SENTENCE.replace("2,106", "2,601")))
    assert "2,601" not in answer.text and "$2,106,000" in answer.text and answer.status == "passed"
    assert "2,601" in server.asked("Openings")[1].complaint


def test_the_model_may_search_again_and_may_find_no_audit():
    answer, server = ask(Choice=[{"reports": [], "search": "dental claims"}, {"reports": []}])
    assert (answer.status, answer.answered) == ("no_evidence", "no") and len(server.asked("Choice")) == 2


def test_a_part_that_the_referee_finds_unanswered_is_not_offered_as_answered():
    answer, _ = ask(Rulings=lambda request: rulings(request) | {"unanswered": ["part-1"]})
    assert answer.answered != "yes" and RunFolder(answer.run).evaluations()[0].gaps


def test_without_a_usable_reply_the_built_in_engine_answers_and_says_so():
    answer, _ = ask(Pointing={"answered": "yes", "statements": [999]})
    assert "$2,106,000" in answer.text and "the built-in engine answered" in answer.report.read_text(encoding="utf-8")


def test_the_models_own_sql_goes_through_the_guard_and_gives_the_figure():
    columns = [{"name": "n", "label": "Auditors", "unit": "auditors"}]
    queries = ["DELETE FROM reports", "SELECT 7 AS n", "SELECT count(DISTINCT auditor) AS n FROM reports"]
    replies = [{"sql": sql, "columns": columns} for sql in queries]
    answer, server = ask({"kind": "computed", "text": QUESTION}, Measures=replies, Openings={"openings": []})
    link = tieout.trace(answer.run, "c1").links[0]
    assert link.sql == queries[-1] and answer.text.startswith(f"Auditors: {link.metric.value}")
    assert "from the tables" in server.asked("Measures")[2].complaint and tieout.verify(answer.run).ok


def refusing(request):
    return {"rulings": [one | {"supported": False, "problem": "Not so."} for one in rulings(request)["rulings"]]}


WRONG = {
    "Choice": {"reports": [999]},
    "Pointing": {"answered": "yes", "statements": [999]},
    "Openings": opening(SENTENCE.replace("2,106", "2,601")),
    "Rulings": {"rulings": []},
}
MORE = [PART | {"kind": kind, "text": f"And the {kind}?", "follows": True} for kind in ("response", "sample", "cause")]


@pytest.mark.parametrize(
    "replies",
    [
        *({name: reply} for name, reply in WRONG.items()),
        WRONG,
        WRONG | {"QuestionFrame": ["no JSON", "none again", {"topic": "personal care", "parts": [PART]}]},
        {"Choice": [{"reports": [], "search": "Hearthside"}, choosing], "Rulings": refusing},
        {"more": MORE, "Rulings": refusing},
    ],
)
def test_whatever_the_model_replies_there_are_six_calls_at_most_and_one_is_the_judges(replies):
    answer, server = ask(**replies)
    assert len(server.requests) <= 6 and server.asked("Rulings")
    assert sum(task.calls for task in RunFolder(answer.run).tasks()) == len(server.requests)
    assert json.loads(cli("replay", answer.run, "--json").stdout)["same"]


def test_a_part_for_which_no_call_is_left_goes_to_the_built_in_engine_and_the_reader_is_told():
    answer, server = ask(more=MORE)
    assert len(server.asked("Pointing")) == 3 and len(server.requests) == 6
    assert "“And the cause?” the model had used all the calls" in answer.report.read_text(encoding="utf-8")


def test_the_writer_sees_the_evidence_as_the_judge_does():
    _, server = ask()
    neighbors = re.findall(r"^~ .*$", server.asked("Openings")[0].user, re.MULTILINE)
    assert neighbors and all(line in server.asked("Rulings")[0].user for line in neighbors)


def test_after_a_search_the_model_still_sees_what_it_pointed_at(monkeypatch):
    monkeypatch.setattr("tieout.roles.sql_agent.direct.by_model._READ", 500)
    first = {"answered": "partly", "search": "training of aides"}
    answer, server = ask(Pointing=[lambda request: pointing(request) | first, pointing])
    before, after = (request.user for request in server.asked("Pointing"))
    assert before != after and answer.answered == "yes" and "$2,106,000" in answer.text


def test_the_calls_made_before_a_stop_count_after_the_resume():
    wrong, refused = WRONG["Pointing"], error(401, "No such key.")
    frame = {"topic": "personal care", "parts": [PART]}
    with assistant(QuestionFrame=frame, Choice=choosing, Pointing=[wrong, wrong, refused, wrong]) as server:
        stopped = json.loads(cli("ask", QUESTION, "--json", *server.options).stdout)
        resumed = json.loads(cli("resume", stopped["run"], "--json", *server.options).stdout)
    assert (stopped["status"], resumed["status"]) == ("stopped", "passed")
    usage = RunFolder(Path(resumed["run"])).run().usage
    assert sum(one.calls for one in usage.values()) == 6 and usage["evaluator"].calls == 1
