import json
import threading
from contextlib import ExitStack, closing

import pytest
from loopback import FAULTS, ClaudeServer, Reply, closed_port, in_turn, schema_name, system_text, user_text

from secondsource.agent.claude.client import ClaudeClient
from secondsource.agent.claude.failures import ATTEMPTS, LONGEST_WAIT
from secondsource.schemas.base import Value
from secondsource.schemas.errors import BudgetSpent, EngineError, InputError
from secondsource.schemas.report import Usage
from secondsource.schemas.settings import ClaudeSettings
from secondsource.tools.files import cache_folder


class Echo(Value):
    said: tuple[str, ...]


VALID = '{"said": ["yes"]}'
YES = Echo(said=("yes",))


def echo(request):
    return {"said": [user_text(request)]}


@pytest.fixture
def waits():
    return []


@pytest.fixture
def connect(claude_server, waits):
    claude_server.script = echo
    with ExitStack() as opened:
        yield lambda use_cache=True, **settings: opened.enter_context(
            closing(ClaudeClient(ClaudeSettings(**settings), use_cache, sleep=waits.append))
        )


def ask(client, request="yes", system=("Be brief.",)):
    [reply] = client.ask_all(system, [request], Echo)
    return reply


def cached_replies():
    return list((cache_folder() / "replies").glob("*"))


def test_no_key_names_the_cure():
    with pytest.raises(InputError, match="Set ANTHROPIC_API_KEY, or use --engine local"):
        ClaudeClient(ClaudeSettings())


def test_the_request_is_structured_cached_and_the_same_each_time(claude_server, connect):
    for _ in range(2):
        assert ask(connect(use_cache=False, model="some-model"), system=["Rules.", "", "Vocabulary."]) == YES
    first, second = claude_server.requests
    assert first == second
    assert set(first) == {"model", "max_tokens", "system", "messages", "output_config"}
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


def test_replies_keep_their_order_and_one_failure_spares_the_rest(claude_server, connect):
    last_arrived = threading.Event()

    def script(request):
        if user_text(request) == "a":
            assert last_arrived.wait(60)
        if user_text(request) == "c":
            last_arrived.set()
        return Reply(stop_reason="refusal") if user_text(request) == "b" else echo(request)

    claude_server.script = script
    a, b, c, again = connect(concurrency=2).ask_all(["Rules."], ["a", "b", "c", "a"], Echo)
    assert (a.said, type(b), c.said, again.said) == (("a",), EngineError, ("c",), ("a",))
    assert len(claude_server.requests) == 3


def test_concurrency_is_used_and_bounded(claude_server, connect):
    together, places = threading.Barrier(3), threading.Semaphore(3)

    def script(request):
        assert places.acquire(blocking=False)
        together.wait(60)
        places.release()
        return echo(request)

    claude_server.script = script
    replies = connect(concurrency=3).ask_all(["Rules."], list("abcdefghi"), Echo)
    assert replies == [Echo(said=(letter,)) for letter in "abcdefghi"]


@pytest.mark.parametrize(
    ("reply", "attempts", "message"),
    [
        (Reply(VALID, stop_reason="refusal"), 1, "refused"),
        (Reply(VALID, stop_reason="max_tokens"), 1, "cut off"),
        (Reply('{"said": ["ye', stop_reason="max_tokens"), 1, "cut off"),
        (Reply(VALID, stop_reason="model_context_window_exceeded"), 1, "too long"),
        (Reply(VALID, stop_reason="pause_turn"), 1, "pause_turn"),
        (Reply(VALID, stop_reason="newly_invented"), 1, "newly_invented"),
        (Reply("two\nlines", status=400), 1, "400 (two lines)"),
        (Reply(status=401), 1, "ANTHROPIC_API_KEY"),
        (Reply(status=404), 1, "Check model"),
        (Reply(body="<html>Sign in</html>", headers={"Content-Type": "text/html"}), 1, "ANTHROPIC_BASE_URL"),
        (Reply(body="{}"), 1, "ANTHROPIC_BASE_URL"),
        (Reply(VALID, stop_reason="schema_enforcement_failed"), ATTEMPTS, "not valid JSON"),
        (Reply("Certainly!"), ATTEMPTS, "not valid JSON"),
        (Reply('{"other": 1}'), ATTEMPTS, "not valid JSON"),
        (Reply(), ATTEMPTS, "not valid JSON"),
        (Reply(body='{"id": "ms'), ATTEMPTS, "not valid JSON"),
        (Reply(status=429), ATTEMPTS, "lower concurrency"),
        (Reply(status=500), ATTEMPTS, "500"),
        (Reply(status=502, body="Bad gateway"), ATTEMPTS, "502. Try again"),
        (Reply("Overloaded", status=529), ATTEMPTS, "529 (Overloaded)"),
    ],
)
def test_a_failure_is_an_error_and_is_never_cached(claude_server, connect, reply, attempts, message):
    claude_server.script = in_turn(reply)
    client = connect()
    error = ask(client)
    assert isinstance(error, EngineError)
    assert message in str(error)
    assert len(claude_server.requests) == client.usage.requests == attempts
    assert not cached_replies()


def test_a_timeout_is_tried_again(claude_server, connect):
    claude_server.script = in_turn(Reply(VALID, delay=600))
    client = connect(timeout=0.05)
    assert "did not answer in time" in str(ask(client))
    assert client.usage == Usage(requests=ATTEMPTS)


def test_a_timeout_is_charged_since_it_may_be_billed(claude_server, connect):
    claude_server.script = in_turn(Reply(VALID, delay=600))
    client = connect(timeout=0.05, budget=1000)
    assert isinstance(ask(client), BudgetSpent)
    assert client.usage.requests == 1


def test_a_dropped_connection_is_tried_again(claude_server, connect):
    claude_server.script = in_turn(Reply(body="{", headers={"Content-Length": "99"}))
    assert "Cannot reach" in str(ask(connect()))
    assert len(claude_server.requests) == ATTEMPTS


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


def message_with(content):
    usage = {"input_tokens": 1, "output_tokens": 1}
    return Reply(body=json.dumps({"content": content, "stop_reason": "end_turn", "usage": usage}))


@pytest.mark.parametrize(
    "reply",
    [
        Reply(body="[" * 100_000),
        Reply("[" * 100_000),
        Reply('{"said": ["\\ud800"]}'),
        Reply("null"),
        message_with(None),
        message_with("yes"),
        message_with([{"type": "text"}]),
        message_with([{"type": "thinking", "thinking": VALID}]),
    ],
    ids=lambda _: "",
)
def test_a_reply_of_any_other_shape_is_an_error(claude_server, connect, reply):
    claude_server.script = in_turn(reply)
    assert isinstance(ask(connect()), EngineError)
    assert not cached_replies()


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
    client = connect()
    assert ask(client) == YES
    assert client.usage == Usage(requests=3, input_tokens=650, cached_input_tokens=600, output_tokens=14)


@pytest.mark.parametrize(("budget", "cost", "paid"), [(330, 110, 3), (331, 110, 4), (100_000, 30_000, 4)])
def test_concurrency_overruns_the_budget_by_one_request_at_most(claude_server, connect, budget, cost, paid):
    claude_server.script = in_turn(Reply(VALID, usage={"input_tokens": 10, "output_tokens": cost - 10}))
    client = connect(budget=budget, concurrency=16)
    replies = client.ask_all(["Rules."], [str(number) for number in range(20)], Echo)
    assert replies.count(YES) == len(claude_server.requests) == paid
    assert sum(isinstance(reply, BudgetSpent) for reply in replies) == 20 - paid


def test_each_check_has_its_own_budget_and_cached_replies_are_free(connect):
    client = connect(budget=1)
    assert ask(client) == YES
    assert isinstance(ask(client, "more"), BudgetSpent)
    assert ask(client) == YES
    client.start_check()
    assert client.usage == Usage()
    assert ask(client, "more") == Echo(said=("more",))


def test_a_reply_is_reused_only_for_the_very_same_question(claude_server, connect):
    class Other(Value):
        said: list[str]

    assert ask(connect()) == ask(connect()) == YES
    assert len(claude_server.requests) == 1
    ask(connect(), "no")
    ask(connect(), system=["Be long."])
    ask(connect(model="another"))
    connect().ask_all(["Be brief."], ["yes"], Other)
    ask(connect(use_cache=False))
    assert len(claude_server.requests) == 6


def test_one_endpoint_never_answers_for_another(connect, monkeypatch):
    ask(connect())
    with ClaudeServer() as other:
        other.script = in_turn({"said": ["no"]})
        monkeypatch.setenv("ANTHROPIC_BASE_URL", other.url)
        assert ask(connect()) == Echo(said=("no",))


@pytest.mark.parametrize(
    "entry",
    [
        "",
        "[]",
        pytest.param("[" * 100_000, id="nested"),
        '{"version": 1, "reply": "{\\"sa',
        json.dumps({"version": 1, "reply": None}),
        json.dumps({"version": 1, "reply": "{}"}),
        json.dumps({"version": 0, "reply": '{"said": ["stale"]}'}),
    ],
)
def test_a_damaged_entry_is_replaced(claude_server, connect, entry):
    client = connect()
    ask(client)
    [path] = cached_replies()
    path.write_text(entry)
    assert ask(client) == ask(client) == YES
    assert len(claude_server.requests) == 2


def test_an_unwritable_cache_does_not_lose_the_reply(connect, caplog):
    (cache_folder() / "replies").write_text("a file in the way")
    assert ask(connect()) == YES
    assert "Cannot keep Claude's reply" in caplog.text
