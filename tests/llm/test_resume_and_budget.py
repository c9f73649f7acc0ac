import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.llm.asking import GOOD, ask, ask_all, echo, items_in, kept, names
from tests.scripted import Say, Scripted, error
from tests.support import ROOT
from tieout.contracts.errors import BadReply, Stopped
from tieout.contracts.settings import Settings
from tieout.llm.budget import Budget
from tieout.llm.client import connect

ITEMS = list("abcdefgh")


@pytest.fixture
def calls(tmp_path):
    return tmp_path / "calls"


def spent(model):
    return sum(usage.input_tokens + usage.output_tokens for usage in model.usage().values())


def test_a_finished_run_replays_with_no_endpoint_however_it_was_adapted_and_split(calls):
    def awkward(request):
        if "temperature" in request.body:
            return error(400, "temperature is not supported")
        if len(items_in(request)) > 2:
            return error(413, "Request too large")
        return echo(request) if request.complaint else "Prose."

    with Scripted(awkward) as server:
        first = server.connect(calls)
        batches = ask_all(first, ITEMS)
    again = connect(Settings(model="scripted"), calls)
    assert ask_all(again, ITEMS) == batches
    assert names(batches) == ITEMS
    assert again.usage() == first.usage()


def test_resume_repeats_no_completed_call_and_counts_none_twice(calls):
    with Scripted(lambda request: error(401, "No.") if "g" in items_in(request) else echo(request)) as server:
        stopped = server.connect(calls, parallel_calls=1)
        with pytest.raises(Stopped):
            ask_all(stopped, ITEMS, most=2)
    with Scripted(echo) as server:
        resumed = server.connect(calls)
        assert names(ask_all(resumed, ITEMS, most=2)) == ITEMS
    assert [items_in(request) for request in server.requests] == [["g", "h"]]
    assert resumed.usage()["evaluator"].calls == 4
    assert spent(resumed) == sum(call["input_tokens"] + call["output_tokens"] for call in kept(calls))


def test_calls_in_flight_when_another_fails_are_finished_and_kept(calls):
    def script(request):
        return Say(echo(request), delay=0.3) if "a" in items_in(request) else once_both_are_sent(error(401, "No."))

    def once_both_are_sent(reply):
        while len(server.requests) < 2:
            time.sleep(0.01)
        return reply

    with Scripted(script) as server, pytest.raises(Stopped):
        ask_all(server.connect(calls), ["a", "b"], most=1)
    assert sorted(call["outcome"] for call in kept(calls)) == ["accepted", "error"]


def test_a_failure_is_asked_again_and_its_tokens_still_count(calls):
    with Scripted(["No."] * 3 + [GOOD]) as server:
        with pytest.raises(BadReply):
            ask(server.connect(calls))
        resumed = server.connect(calls)
        assert ask(resumed) == 3
    assert resumed.usage()["analyst"].calls == 4
    assert [call["outcome"] for call in kept(calls)] == ["rejected"] * 3 + ["accepted"]


def test_offline_a_call_ends_as_it_did_and_nothing_is_sent(calls):
    with Scripted(["No."] * 3 + [GOOD]) as server:
        with pytest.raises(BadReply) as first:
            ask(server.connect(calls))
        offline = server.connect(calls, offline=True)
        with pytest.raises(BadReply) as second:
            ask(offline)
        with pytest.raises(Stopped, match="cannot be replayed"):
            ask(offline, "Something new?")
    assert str(first.value) == str(second.value)
    assert len(server.requests) == 3


def test_a_kept_reply_is_checked_again_and_belongs_to_one_model(calls):
    def four(reply):
        if reply.count != 4:
            raise ValueError("not four")

    with Scripted([GOOD, {"count": 4}, {"count": 5}]) as server:
        assert ask(server.connect(calls)) == 3
        assert ask(server.connect(calls), check=four) == 4
        assert ask(server.connect(calls, model="another")) == 5


def test_a_damaged_file_is_named_and_its_call_made_again(calls):
    notes = []
    with Scripted(GOOD) as server:
        ask(server.connect(calls))
        next(calls.iterdir()).write_bytes(b"{\xff")
        assert ask(server.connect(calls, note=notes.append)) == 3
    assert "damaged" in notes[0]


def test_the_same_question_asked_twice_at_once_is_one_call(calls):
    with Scripted([GOOD, {"count": 4}], delay=0.05) as server:
        model = server.connect(calls)
        assert model.each(lambda _: ask(model), range(4)) == [3] * 4


def test_usage_is_by_role_and_priced_from_settings():
    with Scripted(Answer=Say(GOOD, prompt_tokens=1000), Listed=echo) as server:
        model, unpriced = server.connect(input_price=2, output_price=10), server.connect()
        ask(model), ask_all(model, ITEMS), ask(unpriced)
    usage = model.usage()
    assert list(usage) == ["analyst", "evaluator"]
    assert usage["analyst"].cost == pytest.approx((1000 * 2 + usage["analyst"].output_tokens * 10) / 1e6)
    assert unpriced.usage()["analyst"].cost is None


@pytest.mark.parametrize(
    ("cap", "words"),
    [({"max_tokens": 3000}, "--max-tokens"), ({"max_cost": 0.003, "input_price": 1, "output_price": 1}, "--max-cost")],
)
def test_calls_side_by_side_never_pass_a_cap(cap, words):
    def wordy(request):
        return '{"count": 3}'.ljust(request.body["max_tokens"] * 4 - 4)

    with Scripted(wordy, delay=0.02) as server:
        model = server.connect(reply_tokens=500, **cap)
        with pytest.raises(Stopped, match=words):
            model.each(lambda text: ask(model, text), [str(number) for number in range(12)])
    assert 2000 < spent(model) <= 3000


def test_a_cap_is_not_reached_by_reservations_alone():
    with Scripted(GOOD) as server:
        model = server.connect(max_tokens=5000)
        assert model.each(lambda text: ask(model, text), ITEMS) == [3] * 8


@pytest.mark.parametrize("cap", [{"max_tokens": 0}, {"max_seconds": 0}])
def test_a_spent_budget_sends_nothing_and_still_reads_what_is_kept(calls, cap):
    with Scripted(GOOD) as server:
        ask(server.connect(calls))
        model = server.connect(calls, **cap)
        assert ask(model) == 3
        with pytest.raises(Stopped, match="budget"):
            ask(model, "More?")
    assert len(server.requests) == 1


def test_a_reply_cut_short_by_the_budget_stops_the_run_and_splits_nothing(calls):
    with Scripted([Say('{"names": ["a"', finish="length"), echo]) as server:
        with pytest.raises(Stopped, match="--max-tokens"):
            ask_all(server.connect(calls, max_tokens=1000), ITEMS)
        assert len(ask_all(server.connect(calls), ITEMS)) == 1


def test_earlier_calls_count_against_the_cap_once(calls):
    with Scripted(Say(GOOD, prompt_tokens=1000)) as server:
        ask(server.connect(calls))
        budget = Budget(server.settings(max_tokens=2100))
        server.connect(calls, budget=budget)
        model = server.connect(calls, budget=budget)
        assert ask(model, "Second?") == 3
        with pytest.raises(Stopped, match="2,008 are spent"):
            ask(model, "Third?")


def test_the_runs_of_a_batch_share_one_rate_limit():
    with Scripted(GOOD) as server:
        budget = Budget(server.settings(calls_per_minute=600))
        runs = [server.connect(budget=budget) for _ in range(4)]
        started = time.monotonic()
        runs[0].each(ask, runs)
    assert server.requests[-1].time - started >= 0.3


def test_nested_work_overlaps_within_the_limit_and_does_not_deadlock():
    pair = threading.Barrier(2, timeout=20)

    def together(request):
        pair.wait()
        return GOOD

    with Scripted(together) as server:
        model = server.connect(parallel_calls=2)
        counts = model.each(lambda outer: model.each(lambda inner: ask(model, outer + inner), "xy"), "abcd")
    assert counts == [[3, 3]] * 4
    assert server.most_at_once == 2


def test_a_stop_is_not_hidden_by_a_bad_reply_beside_it():
    both = threading.Barrier(2, timeout=20)

    def work(failure):
        both.wait()
        raise failure

    with Scripted() as server, pytest.raises(Stopped):
        server.connect().each(work, [BadReply("first"), Stopped("second")])


def test_cancelling_does_not_wait_for_the_reply():
    cancel = threading.Event()

    def hang(request):
        cancel.set()
        return Say(GOOD, delay=600)

    with Scripted(hang) as server, pytest.raises(Stopped, match="Interrupted"):
        ask(server.connect(cancel=cancel))


PROGRAM = """
import sys
from pydantic import BaseModel
from tieout.contracts.settings import Settings
from tieout.llm.client import connect

class Answer(BaseModel):
    count: int

model = connect(Settings(model="m", base_url=sys.argv[1]), None)
assert "openai" not in sys.modules
model.each(lambda text: model.ask("_schema", Answer, schema=text), "abc")
"""


def test_ctrl_c_ends_the_process_with_calls_in_flight():
    with Scripted(Say(GOOD, delay=600)) as server:
        command = [sys.executable, "-c", f"import signal; signal.signal(2, signal.default_int_handler){PROGRAM}"]
        with subprocess.Popen([*command, server.url], cwd=ROOT, stderr=subprocess.PIPE, encoding="utf-8") as process:
            while len(server.requests) < 3 and process.poll() is None:
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
