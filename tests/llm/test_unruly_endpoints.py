import socket
import time

import pytest

from tests.llm.asking import GOOD, ask, ask_all, echo, items_in, names
from tests.scripted import SHORT_WAITS, Drop, Http, Say, Scripted, error
from tieout.contracts.errors import BadReply, Stopped
from tieout.contracts.settings import Settings
from tieout.llm.budget import Budget
from tieout.llm.client import connect

FINDINGS = [f"Finding {number}: {'the agency paid claims that lacked support ' * 12}in all" for number in range(16)]
PAGE = Http(200, "<html><title>Sign in</title><body>Welcome</body></html>")


def rejecting(test, message, **fields):
    return lambda request: error(400, message, **fields) if test(request.body) else GOOD


@pytest.mark.parametrize(
    ("script", "now"),
    [
        (
            rejecting(lambda body: "temperature" in body, "Unsupported value: 'temperature' does not support 0."),
            lambda body: "max_tokens" in body,
        ),
        (
            rejecting(lambda body: "temperature" in body, "Unsupported parameter.", param="temperature"),
            lambda body: "response_format" in body,
        ),
        (
            rejecting(lambda body: "max_tokens" in body, "'max_tokens' is not supported. Use 'max_completion_tokens'."),
            lambda body: body["max_completion_tokens"] == 8000,
        ),
        (
            rejecting(
                lambda body: body["max_tokens"] > 4096,
                "max_tokens is too large: 8000. This model supports at most 4096 completion tokens.",
            ),
            lambda body: body["max_tokens"] == 4096,
        ),
        (
            rejecting(
                lambda body: body["max_tokens"] > 4000,
                "This model's maximum context length is 4096 tokens. However, you requested 8050 tokens "
                "(50 in the messages, 8000 in the completion). Please reduce the length of the messages or completion.",
            ),
            lambda body: body["max_tokens"] >= 1000,
        ),
        (
            rejecting(
                lambda body: body["response_format"]["type"] == "json_schema",
                "'response_format' of type 'json_schema' is not supported with this model.",
            ),
            lambda body: '"count"' in body["messages"][0]["content"],
        ),
        (
            rejecting(lambda body: "response_format" in body, "Unknown field: response_format"),
            lambda body: '"count"' in body["messages"][0]["content"],
        ),
        (
            rejecting(lambda body: body["messages"][0]["role"] == "system", "System role not supported"),
            lambda body: body["messages"][0]["content"].startswith("Answer."),
        ),
    ],
)
def test_a_rejected_parameter_is_adapted_once_and_remembered(script, now):
    notes = []
    with Scripted(script) as server:
        model = server.connect(note=notes.append)
        assert ask(model) == 3
        before = len(server.requests)
        assert ask(model, "Again?") == 3
    assert len(server.requests) == before + 1
    assert now(server.requests[-1].body)
    assert notes


def test_calls_side_by_side_give_up_no_more_than_they_must():
    script = rejecting(lambda body: body["response_format"]["type"] == "json_schema", "json_schema is not supported")
    with Scripted(script, delay=0.05) as server:
        model = server.connect()
        assert model.each(lambda text: ask(model, text), list("abcdef")) == [3] * 6
    assert server.requests[-1].body["response_format"] == {"type": "json_object"}


def test_a_rejection_that_names_every_parameter_still_ends():
    with Scripted(error(400, "temperature max_tokens response_format")) as server, pytest.raises(Stopped):
        ask(server.connect())
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    "refusal",
    [error(404, "This model is only supported in v1/responses."), error(400, "Use the Responses API."), Http(404)],
)
def test_a_model_served_only_by_the_responses_api_is_asked_there_with_nothing_stored(refusal):
    with Scripted(lambda request: GOOD if request.path == "/v1/responses" else refusal) as server:
        model = server.connect()
        assert ask(model) == ask(model, "Again?") == 3
    assert [request.body.get("store") for request in server.requests] == [None, False, False]
    assert server.requests[-1].name == "Answer"
    assert model.usage()["analyst"].input_tokens == sum(len(request.text) // 4 for request in server.requests[1:])


@pytest.mark.parametrize("reply", [Say(GOOD, finish="length"), Say(refusal="No.")])
def test_the_responses_api_can_cut_off_and_refuse_too(reply):
    with Scripted(lambda request: reply if "input" in request.body else Http(404)) as server, pytest.raises(BadReply):
        ask(server.connect())


def test_an_unknown_model_is_reported_in_the_endpoints_words():
    def script(request):
        return Http(404, "not found") if "input" in request.body else error(404, "model 'scripted' not found")

    with Scripted(script) as server, pytest.raises(Stopped, match=r"model 'scripted' not found.*--model"):
        ask(server.connect())


@pytest.mark.parametrize(
    "fault", [error(500, "oops"), Http(502, "<html>Bad gateway</html>"), Drop(), PAGE, Http(200, {"error": "busy"})]
)
def test_a_passing_fault_is_tried_again(fault):
    with Scripted(Answer=[fault, GOOD]) as server:
        assert ask(server.connect()) == 3


@pytest.mark.parametrize(
    ("fault", "words", "requests"),
    [
        (error(503, "overloaded"), "not answering.*overloaded", 5),
        (Drop(), "not answering", 5),
        (PAGE, "a web page titled “Sign in”.*--base-url", 2),
        (error(401, "Incorrect API key"), "refused access.*TIEOUT_API_KEY", 1),
        (error(429, "You exceeded your current quota.", code="insufficient_quota"), "quota is spent", 1),
        (error(429, "Slow down.", headers={"Retry-After": "86400"}), "86400 s", 1),
        (error(429, "Slow down."), "rate-limiting", 9),
    ],
)
def test_a_lasting_fault_stops_the_run_and_no_later_call_is_sent(fault, words, requests):
    with Scripted(fault) as server:
        model = server.connect()
        for text in ("First?", "Second?"):
            with pytest.raises(Stopped, match=words):
                ask(model, text)
    assert len(server.requests) == requests


def test_spent_quota_stops_every_run_that_shares_the_budget():
    with Scripted(error(429, "No.", type="insufficient_quota")) as server:
        budget = Budget(server.settings())
        for _ in range(2):
            with pytest.raises(Stopped, match="quota"):
                ask(server.connect(budget=budget))
    assert len(server.requests) == 1


def test_nothing_listening_stops_the_run():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        settings = Settings(model="m", base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        with pytest.raises(Stopped, match="not answering"):
            ask(connect(settings, None, waits=SHORT_WAITS))


@pytest.mark.parametrize("hang", [Say(GOOD, delay=60), Http(200, " " * 5000, trickle=0.02)])
def test_a_hang_ends_at_the_time_limit(hang):
    with Scripted(hang) as server, pytest.raises(Stopped, match=r"no reply within 0.2 seconds.*--call-seconds"):
        ask(server.connect(call_seconds=0.2))


def test_time_spent_in_a_servers_queue_is_no_outage():
    def busy_with_others(request):
        waited = [earlier for earlier in server.requests if "Queued" in earlier.user]
        if "Queued" not in request.user or len(waited) > 2:
            return GOOD
        ask(model, f"Other {len(waited)}")
        return Say(GOOD, delay=60)

    with Scripted(busy_with_others) as server:
        model = server.connect(call_seconds=0.7)
        assert ask(model, "Queued") == 3


@pytest.mark.parametrize("headers", [{"Retry-After": "0.3"}, {"retry-after-ms": "300"}])
def test_retry_after_is_waited_out(headers):
    with Scripted(Answer=[error(429, "Rate limit reached.", headers=headers), GOOD]) as server:
        assert ask(server.connect()) == 3
    assert server.requests[1].time - server.requests[0].time >= 0.3


def test_a_wait_that_would_pass_the_time_budget_is_not_begun():
    started = time.monotonic()
    with Scripted(error(429, "Wait.", headers={"Retry-After": "200"})) as server, pytest.raises(Stopped, match="time"):
        ask(server.connect(max_seconds=100))
    assert time.monotonic() - started < 100


@pytest.mark.parametrize(
    "too_large",
    [
        error(429, "Request too large for m on tokens per min (TPM): Limit 600, Requested 2400."),
        error(400, "Your input exceeds the context window.", code="context_length_exceeded"),
        Http(413, "<html>Payload Too Large</html>"),
        Say({"names": ["only the end"]}, prompt_tokens=512),
        Say('{"names": ["Finding 0", "Fin', finish="length"),
    ],
)
def test_a_batch_that_is_too_large_is_split_and_loses_no_finding(too_large):
    with Scripted(Listed=lambda request: too_large if len(items_in(request)) > 5 else echo(request)) as server:
        batches = ask_all(server.connect(), FINDINGS)
    assert names(batches) == FINDINGS
    assert [len(batch) for batch, _ in batches] == [4] * 4


def test_a_reply_to_a_truncated_prompt_is_never_used():
    with Scripted(Say(GOOD, prompt_tokens=1024)) as server, pytest.raises(BadReply, match="--context-tokens 1024"):
        ask(server.connect(), " ".join(FINDINGS))


@pytest.mark.parametrize(("reply", "tokens"), [(Say(GOOD, usage=False), 2200), (Say(GOOD, prompt_tokens=10), 10)])
def test_missing_or_placeholder_token_counts_are_no_truncation_and_the_user_is_told(reply, tokens):
    notes = []
    with Scripted(reply) as server:
        model = server.connect(note=notes.append)
        assert ask(model, " ".join(FINDINGS)) == 3
    assert model.usage()["analyst"].input_tokens == pytest.approx(tokens, rel=0.1)
    assert "token counts" in notes[0]


def test_a_filtered_prompt_is_one_bad_reply_and_no_outage():
    with Scripted([error(400, "Filtered.", code="content_filter"), GOOD]) as server:
        model = server.connect()
        with pytest.raises(BadReply, match="refused"):
            ask(model)
        assert ask(model, "Again?") == 3


@pytest.mark.parametrize("status", [200, 400, 500])
@pytest.mark.parametrize(
    "body",
    [
        "",
        "null",
        "[]",
        '"text"',
        "[" * 5000,
        '{"choices": []}',
        '{"choices": [{"message": null}]}',
        '{"choices": [{"message": {"content": 7}}], "usage": "none"}',
        '{"choices": [{"message": {"content": "\\ud800", "refusal": {}}}], "usage": {"prompt_tokens": "9"}}',
        '{"output": [7], "error": {"message": ["\\ud800"], "code": true}}',
    ],
)
def test_no_body_however_odd_is_a_crash(tmp_path, status, body):
    with Scripted(Http(status, body, {"Retry-After": "soon"})) as server, pytest.raises((Stopped, BadReply)):
        ask(server.connect(tmp_path / "calls"))
