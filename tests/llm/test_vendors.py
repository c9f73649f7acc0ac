"""What particular vendors and servers reply, played by an endpoint on loopback."""

import json
import threading
import time
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from tests.llm.asking import GOOD, ask, ask_all, echo, items_in, names
from tests.scripted import Http, Say, Scripted, error
from tieout.contracts.errors import BadReply, Stopped

ITEMS = [f"Finding {number}" for number in range(16)]
OPENAI_LIMIT = error(400, "Could not finish the message because max_tokens or model output limit was reached.")


def chat(choice, **usage):
    return Http(200, {"choices": [choice], "usage": {"prompt_tokens": 100, **usage}})


def limits(server):
    return [request.body["max_tokens"] for request in server.requests]


OUT_OF_TOKENS = [
    chat({"message": {"content": ""}, "finish_reason": "length"}, completion_tokens=8000),
    chat({"finish_reason": "length"}, completion_tokens=0, total_tokens=8100),
    chat(
        {"message": {"content": '{"names": ["Fin'}, "finish_reason": "length"}, completion_tokens=5, total_tokens=8100
    ),
    Say("<think>" + "Let me see. " * 2600, finish="length"),
    OPENAI_LIMIT,
]


@pytest.mark.parametrize("cut", OUT_OF_TOKENS)
def test_reasoning_that_uses_up_the_limit_gets_a_higher_one_and_splits_nothing(cut):
    notes = []
    with Scripted(lambda request: cut if request.body["max_tokens"] < 20_000 else echo(request)) as server:
        model = server.connect(note=notes.append)
        assert names(ask_all(model, ITEMS)) == ITEMS
        assert names(ask_all(model, ITEMS[:3])) == ITEMS[:3]
    assert limits(server) == [8000, 32_000, 32_000]
    assert model.usage()["evaluator"].output_tokens > 7500
    assert "32,000" in notes[0]


@pytest.mark.parametrize("cut", [OUT_OF_TOKENS[0], OPENAI_LIMIT])
def test_endless_reasoning_is_given_the_higher_limit_once_and_the_run_can_resume(cut, tmp_path):
    with Scripted(cut, delay=0.05) as server, pytest.raises(Stopped, match=r"--reply-tokens.*--reasoning-effort"):
        ask_all(server.connect(tmp_path), ITEMS, most=4)
    assert limits(server).count(32_000) == 1
    assert len(server.requests) <= 5
    with Scripted(echo) as server:
        assert [len(batch) for batch, _ in ask_all(server.connect(tmp_path), ITEMS, most=4)] == [4] * 4


def test_the_limit_is_raised_only_as_far_as_the_budget_goes():
    with Scripted(OUT_OF_TOKENS[0]) as server, pytest.raises(Stopped, match="--max-tokens"):
        ask(server.connect(max_tokens=20_000))
    assert len(server.requests) == 2
    assert 8000 < limits(server)[1] < 12_000


def test_the_users_own_limit_is_sent_as_it_is_and_never_raised():
    with Scripted(OUT_OF_TOKENS[0]) as server, pytest.raises(Stopped, match="25,000 tokens"):
        ask(server.connect(reply_tokens=25_000))
    assert limits(server) == [25_000]


def test_an_answer_that_stalls_in_white_space_is_not_taken_for_reasoning():
    stalled = chat({"message": {"content": "{" + "\n" * 8000}, "finish_reason": "length"}, completion_tokens=8000)
    with Scripted([stalled, GOOD]) as server:
        assert ask(server.connect()) == 3
    assert limits(server) == [8000, 8000]


def test_the_reasoning_effort_is_sent_on_either_api():
    with Scripted([error(400, "Use the Responses API."), GOOD]) as server:
        ask(server.connect(reasoning_effort="low"))
    assert server.requests[0].body["reasoning_effort"] == "low"
    assert server.requests[1].body["reasoning"] == {"effort": "low"}


def test_an_effort_that_the_model_does_not_take_is_left_out_and_the_user_told():
    notes = []
    with Scripted([error(400, "Unrecognized request argument supplied: reasoning_effort"), GOOD]) as server:
        assert ask(server.connect(reasoning_effort="low", note=notes.append)) == 3
    assert "reasoning_effort" not in server.requests[1].body
    assert "reasoning effort low" in notes[0]


def test_geminis_thinking_counts_against_the_cost():
    reply = chat({"message": {"content": json.dumps(GOOD)}}, completion_tokens=10, total_tokens=5100)
    with Scripted(reply) as server:
        model = server.connect(max_cost=0.05, input_price=0, output_price=10)
        ask(model)
        with pytest.raises(Stopped, match="--max-cost"):
            ask(model, "Again?")
    assert model.usage()["analyst"].cost == 0.05


def gemini_429(quota):
    message = "You exceeded your current quota, please check your plan and billing details.\nPlease retry in 0.25s."
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerProjectPerModel-FreeTier"}]}]
    return Http(429, [{"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}])


def test_geminis_limit_for_a_minute_is_waited_out_and_its_limit_for_a_day_is_not():
    with Scripted([gemini_429("PerMinute"), GOOD, gemini_429("PerDay")]) as server:
        model = server.connect()
        assert ask(model) == 3
        with pytest.raises(Stopped, match="quota is spent"):
            ask(model, "Again?")
    assert len(server.requests) == 3
    assert server.requests[1].time - server.requests[0].time >= 0.25


class Label(BaseModel):
    kind: Literal["", "loss", "risk"]
    other: Literal["", "loss"] | None = None


class Labels(BaseModel):
    labels: list[Label] = Field(min_length=1, max_length=3)


def test_the_schema_has_nothing_that_gemini_or_azure_refuses_and_the_reply_is_still_held_to_it():
    replies = [{"labels": []}, {"labels": [{"kind": None}, {"kind": ""}, {"kind": "risk", "other": None}]}]
    with Scripted(Labels=replies) as server:
        reply = server.connect().ask("analyst/one", Labels, text="Label them.")
    assert [(label.kind, label.other) for label in reply.labels] == [("", None), ("", None), ("risk", None)]
    assert "at least 1 item" in server.requests[1].complaint
    schema = server.requests[0].body["response_format"]["json_schema"]["schema"]
    assert set(schema["properties"]["labels"]) == {"type", "items", "description"}
    assert schema["$defs"]["Label"]["properties"]["kind"]["anyOf"][0]["enum"] == ["loss", "risk"]
    assert '""' not in json.dumps(schema)


def test_a_schema_that_gemini_rejects_goes_in_the_prompt():
    with Scripted([error(400, "* GenerateContentRequest.generation_config.response_schema: bad"), GOOD]) as server:
        assert ask(server.connect()) == 3
    assert server.requests[1].body["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (chat({"finish_reason": "content_filter: RECITATION"}), "RECITATION"),
        (chat({"finish_reason": "content_filter: OTHER", "message": {"content": '{"count": 9}'}}), "content filter"),
        (
            error(403, "m requires moderation. Your input was flagged.", metadata={"flagged_input": "credit balance"}),
            "flagged",
        ),
    ],
)
def test_a_filter_costs_one_reply_and_does_not_stop_the_run(refusal, words):
    with Scripted(lambda request: GOOD if "Again" in request.user else refusal) as server:
        model = server.connect()
        with pytest.raises(BadReply, match=words):
            ask(model)
        assert ask(model, "Again?") == 3


def test_calls_that_fill_llama_cpps_context_together_are_tried_alone_and_only_then_split():
    running, lock = [], threading.Lock()

    def shared_context(request):
        with lock:
            running.append(request)
            used = sum(len(items_in(each)) for each in running)
        time.sleep(0.05)
        with lock:
            running.remove(request)
        return echo(request) if used <= 4 else error(500, "Context size has been exceeded.", type="server_error")

    with Scripted(shared_context) as server:
        model = server.connect()
        for most in (4, 8):
            batches = ask_all(model, ITEMS, most=most)
            assert names(batches) == ITEMS
            assert [len(batch) for batch, _ in batches] == [4] * 4
