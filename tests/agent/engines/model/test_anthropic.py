import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from loopback import FAULTS, Reply, closed_port, in_turn, schema_name, streamed, system_text, user_text

from secondsource.agent.engines.model.providers.anthropic import AnthropicModel
from secondsource.agent.engines.model.providers.failures import ATTEMPTS, LONGEST_WAIT
from secondsource.agent.protocols import CutOff
from secondsource.engines import claude_model
from secondsource.refining import opened_writer
from secondsource.schemas.base import Value
from secondsource.schemas.errors import BudgetSpent, EngineError, InputError
from secondsource.schemas.report import Usage
from secondsource.schemas.settings import Settings

pytestmark = pytest.mark.slow


class Echo(Value):
    said: tuple[str, ...]


VALID = '{"said": ["yes"]}'
YES = Echo(said=("yes",))
EVENTS = Reply(VALID).events()
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
TOO_COMPLEX = Reply("Schema is too complex for compilation.", status=400)
NO_EFFORT = Reply("This model does not support the effort parameter.", status=400)


def echo(request):
    return {"said": [user_text(request)]}


@pytest.fixture
def waits():
    return []


@pytest.fixture
def connect(claude_server, waits):
    claude_server.script = echo
    with ExitStack() as opened:
        yield lambda **settings: opened.enter_context(
            closing(AnthropicModel(claude_model(Settings(claude=settings)), sleep=waits.append))
        )


def ask(model, request="yes", system=("Be brief.",)):
    try:
        return model.ask(system, request, Echo)
    except EngineError as error:
        return error


def ask_at_once(model, requests):
    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(lambda request: ask(model, request), requests))


def configured(server):
    """What each request had in its output_config."""
    return [set(request.get("output_config", ())) for request in server.requests]


def test_no_key_names_the_cure():
    with pytest.raises(InputError, match="Set ANTHROPIC_API_KEY, or use --engine local"):
        AnthropicModel(claude_model(Settings()))


def test_the_sdk_is_not_imported_until_a_question_is_asked(claude_server):
    code = f"""
import sys
from {AnthropicModel.__module__} import AnthropicModel
from secondsource.schemas.settings import ProviderSettings
model = AnthropicModel(ProviderSettings(name="anthropic/claude"))
model.identity, model.usage, model.close()
assert not {{"anthropic", "instructor"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_identity_holds_endpoint_model_and_effort_but_no_secret(connect, monkeypatch):
    models = [connect(), connect(), connect(budget=1), connect(model="another"), connect(effort="low")]
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://me:secret@127.0.0.1:1")
    identities = {model.identity for model in [*models, connect()]}
    assert len(identities) == 4
    assert not any("dummy" in identity or "secret" in identity for identity in identities)


def test_the_request_is_streamed_structured_cached_and_the_same_each_time(claude_server, connect):
    for _ in range(2):
        model = connect(model="some-model", effort="high")
        assert ask(model, system=["Rules.", "", "Vocabulary."]) == YES
    assert claude_server.bodies[0] == claude_server.bodies[1]
    first = claude_server.requests[0]
    assert set(first) == {"model", "max_tokens", "system", "messages", "output_config", "stream"}
    assert (first["stream"], first["output_config"]["effort"]) == (True, "high")
    assert (first["model"], schema_name(first)) == ("some-model", "Echo")
    assert first["system"] == [
        {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}
        for text in ("Rules.", "Vocabulary.")
    ]


def test_no_more_cache_marks_than_the_api_allows(claude_server, connect):
    ask(connect(), system=list("abcdef"))
    assert ["cache_control" in block for block in claude_server.requests[0]["system"]] == [0, 0, 1, 1, 1, 1]


@pytest.mark.parametrize("text", ["{{ 6*7 }} {{cite web|a}} {% if", "  Zoë\n\n    中文  ", "chart.png"])
def test_text_arrives_as_written(claude_server, connect, text):
    assert ask(connect(), text, [text]) == Echo(said=(text,))
    assert system_text(claude_server.requests[0]) == text


def test_one_failure_spares_the_rest(claude_server, connect):
    claude_server.script = lambda request: Reply(status=400) if user_text(request) == "b" else echo(request)
    a, b, c = ask_at_once(connect(concurrency=1), "abc")
    assert (a.said, type(b), c.said) == (("a",), EngineError, ("c",))


def test_a_closed_model_sends_nothing(claude_server, connect):
    model = connect()
    model.close()
    assert "stopped" in str(ask(model))
    assert not claude_server.requests


def test_concurrency_is_used_and_bounded(claude_server, connect):
    together, places = threading.Barrier(3), threading.Semaphore(3)

    def script(request):
        assert places.acquire(blocking=False)
        together.wait(60)
        places.release()
        return echo(request)

    claude_server.script = script
    replies = ask_at_once(connect(concurrency=3), "abcdefghi")
    assert replies == [Echo(said=(letter,)) for letter in "abcdefghi"]


@pytest.mark.parametrize(
    ("reply", "attempts", "message"),
    [
        (Reply(VALID, stop_reason="refusal"), 1, "refused"),
        (Reply(VALID, stop_reason="pause_turn"), 1, "pause_turn"),
        (Reply(VALID, stop_reason="newly_invented"), 1, "newly_invented"),
        (Reply("two\nlines", status=400), 1, "400 (two lines)"),
        (Reply(status=401), 1, "ANTHROPIC_API_KEY"),
        (Reply(status=404), 1, "Check the model"),
        (Reply(body="<html>Sign in</html>", headers={"Content-Type": "text/html"}), 1, "ANTHROPIC_BASE_URL"),
        (Reply(body="{}"), 1, "ANTHROPIC_BASE_URL"),
        (Reply(VALID, stop_reason="schema_enforcement_failed"), ATTEMPTS, "not valid JSON"),
        (Reply("Certainly!"), ATTEMPTS, "not valid JSON"),
        (Reply('{"other": 1}'), ATTEMPTS, "not valid JSON"),
        (Reply(), ATTEMPTS, "not valid JSON"),
        (streamed([*EVENTS[:-2], OVERLOADED]), ATTEMPTS, "broke off (Overloaded)"),
        (streamed([*EVENTS[:-1], OVERLOADED, EVENTS[-1]]), ATTEMPTS, "broke off (Overloaded)"),
        (streamed([*EVENTS[:-2], EVENTS[-1]]), ATTEMPTS, "broke off"),
        *((streamed(EVENTS[:length]), ATTEMPTS, "broke off") for length in range(len(EVENTS))),
        (Reply(VALID, fault="reset"), ATTEMPTS, "Claude"),
        (Reply(VALID, usage={"input_tokens": "many"}), 1, "ANTHROPIC_BASE_URL"),
        (Reply(status=429), ATTEMPTS, "lower concurrency"),
        (Reply(status=500), ATTEMPTS, "500"),
        (Reply(status=502, body="Bad gateway"), ATTEMPTS, "502. Try again"),
        (Reply("Overloaded", status=529), ATTEMPTS, "529 (Overloaded)"),
    ],
)
def test_a_failure_is_an_error_of_one_line(claude_server, connect, reply, attempts, message):
    claude_server.script = in_turn(reply)
    model = connect()
    error = ask(model)
    assert isinstance(error, EngineError) and not isinstance(error, CutOff)
    assert "\n" not in str(error)
    assert message in str(error)
    assert len(claude_server.requests) == model.usage.requests == attempts


@pytest.mark.parametrize(
    "reply",
    [
        Reply(VALID, stop_reason="max_tokens"),
        Reply('{"said": ["ye', stop_reason="max_tokens"),
        Reply(VALID, stop_reason="model_context_window_exceeded"),
        Reply("prompt is too long: 210000 tokens > 200000 maximum", status=400),
        Reply("input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000", status=400),
        Reply(body="<html>Request Entity Too Large</html>", status=413),
    ],
)
@pytest.mark.parametrize("before", [[], [TOO_COMPLEX]], ids=["enforced", "prompted"])
def test_too_long_is_cut_off_and_not_tried_again(claude_server, connect, reply, before):
    claude_server.script = in_turn(*before, reply)
    assert isinstance(ask(connect()), CutOff)
    assert len(claude_server.requests) == len(before) + 1


@pytest.mark.parametrize(
    "said",
    [
        TOO_COMPLEX.text,
        "The compiled grammar is too large, which would cause performance issues.",
        "Schemas contains too many optional parameters (34).",
        "'some-model' does not support output format.",
        "Structured outputs are not supported for this model.",
        "output_config.format: Extra inputs are not permitted",
    ],
)
def test_a_refused_schema_goes_into_the_prompt_from_then_on(claude_server, connect, waits, said):
    class Other(Value):
        said: list[str]

    claude_server.script = in_turn(Reply(said, status=400), Reply(VALID))
    model = connect()
    assert ask(model) == ask(model) == YES
    assert model.ask(["Be brief."], "yes", Other) == Other(said=["yes"])
    assert configured(claude_server) == [{"effort", "format"}, {"effort"}, {"effort"}, {"effort", "format"}]
    assert claude_server.bodies[1] == claude_server.bodies[2]
    assert system_text(claude_server.requests[1]).startswith("Be brief.")
    assert json.dumps(Echo.model_json_schema()) in system_text(claude_server.requests[1])
    assert (model.usage.requests, waits) == (4, [])


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "\n```\n{}\n```\n", "```JSON {}```"])
def test_prompted_json_may_be_fenced(claude_server, connect, form):
    claude_server.script = in_turn(TOO_COMPLEX, Reply(form.format('{"said": ["```"]}')))
    assert ask(connect()) == Echo(said=("```",))


@pytest.mark.parametrize("text", ["", "Certainly!", '{"said": 1}', f"```\n{VALID}\n```\n```\n{VALID}\n```"])
def test_prompted_json_is_validated(claude_server, connect, text):
    claude_server.script = in_turn(TOO_COMPLEX, Reply(text))
    assert "not valid JSON" in str(ask(connect()))
    assert len(claude_server.requests) == 1 + ATTEMPTS


@pytest.mark.parametrize("said", [NO_EFFORT.text, "output_config.effort: Extra inputs are not permitted"])
def test_a_refused_effort_is_left_out_from_then_on(claude_server, connect, said):
    claude_server.script = in_turn(Reply(said, status=400), Reply(VALID))
    model = connect()
    identity = model.identity
    assert ask(model) == ask(model) == YES
    assert configured(claude_server) == [{"effort", "format"}, {"format"}, {"format"}]
    assert model.identity == identity


def test_a_server_that_knows_no_output_config_is_sent_none(claude_server, connect):
    refusal = Reply("output_config: Extra inputs are not permitted", status=400)
    claude_server.script = lambda request: refusal if "output_config" in request else Reply(VALID)
    assert ask(connect()) == YES


@pytest.mark.parametrize("refusal", [TOO_COMPLEX, NO_EFFORT])
def test_a_refusal_of_what_was_not_sent_is_an_error(claude_server, connect, refusal):
    claude_server.script = in_turn(refusal)
    assert refusal.text in str(ask(connect()))
    assert len(claude_server.requests) == 2


def test_requests_that_are_refused_together_all_fall_back(claude_server, connect):
    together = threading.Barrier(3)

    def script(request):
        if "format" not in request["output_config"]:
            return Reply(VALID)
        together.wait(60)
        return TOO_COMPLEX

    claude_server.script = script
    assert ask_at_once(connect(), "abc") == [YES] * 3


def test_thinking_is_no_part_of_the_reply(claude_server, connect):
    thinking = [
        {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "Hm."}},
        {"type": "content_block_stop", "index": 0},
    ]
    claude_server.script = in_turn(streamed([EVENTS[0], *thinking, *EVENTS[1:]]))
    assert ask(connect()) == YES


@pytest.mark.parametrize(
    "reply",
    [
        Reply(VALID, drip=0.05),
        Reply("x" * 1000, status=500, drip=0.05),
        streamed([EVENTS[0], *[{"type": "ping"}] * 1000], drip=0.001),
    ],
    ids=["message", "error", "pings"],
)
def test_a_reply_that_drips_does_not_outlast_the_timeout(claude_server, connect, reply):
    # Keeps the imports out of the time that is measured.
    ask(connect())
    claude_server.script = in_turn(reply)
    started = time.monotonic()
    assert "did not answer in time" in str(ask(connect(timeout=0.3)))
    assert time.monotonic() - started < 10


def test_a_reply_that_breaks_off_is_paid_for_and_asked_again(claude_server, connect):
    claude_server.script = in_turn(streamed([*EVENTS[:4], OVERLOADED]), Reply(VALID))
    model = connect()
    assert ask(model) == YES
    assert model.usage == Usage(requests=2, input_tokens=200, output_tokens=11)


def test_a_timeout_is_tried_again(claude_server, connect):
    claude_server.script = in_turn(Reply(VALID, delay=600))
    model = connect(timeout=0.05)
    assert "did not answer in time" in str(ask(model))
    assert model.usage == Usage(requests=ATTEMPTS)


def test_a_timeout_is_charged_since_it_may_be_billed(claude_server, connect):
    claude_server.script = in_turn(Reply(VALID, delay=600))
    model = connect(timeout=0.05, budget=1000)
    assert isinstance(ask(model), BudgetSpent)
    assert model.usage.requests == 1


@pytest.mark.parametrize("fault", FAULTS)
def test_a_reply_that_breaks_off_is_an_error_and_the_next_run_works(claude_server, connect, fault):
    claude_server.script = in_turn(Reply(VALID, fault=fault))
    assert isinstance(ask(connect(timeout=0.1)), EngineError)
    claude_server.script = echo
    assert ask(connect()) == YES


def test_no_network(connect, monkeypatch):
    with closed_port() as port:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{port}")
        assert "Cannot reach" in str(ask(connect()))


def stream_with(event):
    return streamed([EVENTS[0], event, *EVENTS[-2:]])


@pytest.mark.parametrize(
    "reply",
    [
        Reply(body="[" * 100_000),
        Reply("[" * 100_000),
        Reply('{"said": ["\\ud800"]}'),
        Reply("null"),
        Reply(body="event: message_start\ndata: {\n\n", headers={"Content-Type": "text/event-stream"}),
        stream_with({"type": "error"}),
        stream_with({"type": "content_block_start", "content_block": None}),
        stream_with({"type": "content_block_start", "content_block": {"type": "text"}}),
        stream_with({"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": VALID}}),
    ],
    ids=lambda _: "",
)
def test_a_reply_of_any_other_shape_is_an_error(claude_server, connect, reply):
    claude_server.script = in_turn(reply)
    assert isinstance(ask(connect()), EngineError)


@pytest.mark.parametrize("text", [f"```json\n{VALID}\n```", f"Here: {VALID}", '{"said": ["y\nes"]}'])
def test_loose_json_is_answered_alike_each_time(claude_server, connect, text):
    claude_server.script = in_turn(Reply(text))
    assert str(ask(connect())) == str(ask(connect()))


def test_retry_after_is_honoured_up_to_a_cap(claude_server, connect, waits):
    claude_server.script = in_turn(
        Reply(status=429, headers={"Retry-After": "7"}),
        Reply(status=529, headers={"Retry-After": "86400"}),
        Reply(status=429, headers={"Retry-After": "soon"}),
        Reply(VALID),
    )
    assert ask(connect()) == YES
    assert waits[:2] == [7, LONGEST_WAIT]
    assert 4 <= waits[2] <= 5


def test_every_attempt_is_counted(claude_server, connect):
    usage = {
        "input_tokens": 5,
        "cache_creation_input_tokens": 20,
        "cache_read_input_tokens": 300,
        "output_tokens": 7,
    }
    claude_server.script = in_turn(Reply("{", usage=usage), Reply(status=529), Reply(VALID, usage=usage))
    model = connect()
    assert ask(model) == YES
    assert model.usage == Usage(requests=3, input_tokens=650, cached_input_tokens=600, output_tokens=14)


@pytest.mark.parametrize(("budget", "cost", "paid"), [(330, 110, 3), (331, 110, 4), (100_000, 30_000, 4)])
def test_concurrency_overruns_the_budget_by_one_request_at_most(claude_server, connect, budget, cost, paid):
    claude_server.script = in_turn(Reply(VALID, usage={"input_tokens": 10, "output_tokens": cost - 10}))
    model = connect(budget=budget, concurrency=16)
    replies = ask_at_once(model, [str(number) for number in range(20)])
    assert replies.count(YES) == len(claude_server.requests) == paid
    assert sum(isinstance(reply, BudgetSpent) for reply in replies) == 20 - paid


def test_each_check_has_its_own_budget(connect):
    model = connect(budget=1)
    assert ask(model) == YES
    assert isinstance(ask(model, "more"), BudgetSpent)
    model.start_check()
    assert model.usage == Usage()
    assert ask(model, "more") == Echo(said=("more",))


def test_the_writer_asks_once_unless_the_cache_is_off(claude_server):
    claude_server.script = in_turn({"replacements": [{"was": "55", "now": "40"}]})
    finding = SimpleNamespace(severity="P0", problem="It is 40.", fix="Write 40.", claim=None, edit=None)
    report = SimpleNamespace(findings=[finding], claims=[])
    for use_cache, requests in [(True, 1), (True, 1), (False, 2)]:
        with opened_writer("claude", None, Settings(), use_cache) as writer:
            assert writer("We have 55 boats.", report) == "We have 40 boats."
        assert len(claude_server.requests) == requests
