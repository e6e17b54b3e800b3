"""The contract that every provider keeps, through its real SDK."""

import sys
from contextlib import ExitStack, closing

import pytest
from loopback import closed_port
from provider_servers import KEY, PROVIDERS, Says, serving

from secondsource import InputError, Model
from secondsource.agent.engines.model.providers.failures import ATTEMPTS, LONGEST_WAIT
from secondsource.agent.engines.model.providers.opening import served_model
from secondsource.agent.engines.model.providers.services import SERVICES
from secondsource.agent.protocols import CutOff
from secondsource.schemas.base import Value
from secondsource.schemas.errors import BudgetSpent, EngineError
from secondsource.schemas.settings import ProviderSettings

pytestmark = pytest.mark.slow


class Echo(Value):
    said: list[str]


VALID = '{"said": ["yes"]}'
YES = Echo(said=["yes"])
LONG = "The harbour master counted every boat. " * 200
only_openai = pytest.mark.parametrize("server", ["openai"], indirect=True)


@pytest.fixture(params=PROVIDERS)
def server(request, monkeypatch, tmp_path):
    with serving(request.param, monkeypatch, tmp_path) as served:
        served.says(Says(VALID))
        yield served


@pytest.fixture
def waits():
    return []


@pytest.fixture
def connect(server, waits):
    def connected(name="reader", **limits):
        settings = ProviderSettings(name=f"{server.provider}/{name}", **limits)
        return opened.enter_context(closing(served_model(settings, waits.append)))

    with ExitStack() as opened:
        yield connected


def ask(model, request="yes"):
    try:
        return model.ask(["Be brief."], request, Echo)
    except EngineError as error:
        assert "\n" not in str(error)
        return error


def test_a_question_goes_with_its_schema_and_credentials_and_is_counted(server, connect):
    model, text = connect("some/reader:7b"), "{{ 6*7 }} Zoë 中文 chart.png"
    assert isinstance(model, Model)
    assert ask(model, text) == YES
    [heard] = server.asked
    assert (heard.user, heard.system[:9]) == (text, "Be brief.")
    assert KEY in heard.authorization and KEY not in model.identity
    assert "reader:7b" in heard.path + heard.body.get("model", "")
    form = heard.body.get("response_format") or heard.body["output_config"]["format"]
    assert form["type"] == "json_schema"
    assert model.usage.requests == len(server.heard)
    assert model.usage.input_tokens > 0 < model.usage.output_tokens


@pytest.mark.parametrize(
    ("reply", "attempts", "message"),
    [
        (
            Says("Slow down", status=429),
            ATTEMPTS,
            "429 (Slow down). Try again later, or lower concurrency under [model]",
        ),
        (Says(status=500), ATTEMPTS, "500"),
        (Says(status=503, raw="<html>Down</html>"), ATTEMPTS, "503. Try again"),
        (Says("Who is this?", status=401), 1, "401 (Who is this?). Check"),
        (Says(status=403), 1, "what the account may use"),
        (Says(status=404), 1, "the model's name"),
        (Says(VALID, stop="refusal"), 1, "refused"),
        (Says("Certainly!"), ATTEMPTS, "not valid JSON"),
        (Says('{"other": 1}'), ATTEMPTS, "not valid JSON"),
        (Says(), ATTEMPTS, "not valid JSON"),
        (Says(raw="<html>Sign in</html>"), 1, "BASE_URL"),
        (Says(VALID, fault="reset"), ATTEMPTS, ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_an_error_that_names_its_cure(server, connect, reply, attempts, message):
    server.says(reply)
    error = ask(connect())
    assert isinstance(error, EngineError) and not isinstance(error, CutOff)
    assert message in str(error)
    assert len(server.asked) == attempts


def test_a_passing_failure_is_waited_out(server, connect, waits):
    limited = (Says(status=429, headers={"Retry-After": seconds}) for seconds in ("7", "86400"))
    server.says(*limited, Says(status=502), Says(VALID))
    assert ask(connect()) == YES
    assert waits[:2] == [7, LONGEST_WAIT]


def test_a_server_that_is_silent_or_absent(server, connect, monkeypatch):
    server.says(Says(VALID, delay=600))
    assert "did not answer in time" in str(ask(connect(timeout=0.05)))
    with closed_port() as port:
        monkeypatch.setenv(SERVICES[server.provider].url_variable, f"http://127.0.0.1:{port}")
        assert "Cannot reach" in str(ask(connect()))


@pytest.mark.parametrize(
    "reply",
    [
        Says(VALID, stop="max_tokens"),
        Says('{"said": ["ye', stop="max_tokens"),
        Says("Input is too long for requested model.", status=400),
        Says("This model's maximum context length is 4096 tokens. However, you sent 5120.", status=400),
        Says("request (5120 tokens) exceeds the available context size (4096 tokens)", status=400),
        Says(raw="<html>Too large</html>", status=413),
    ],
)
def test_a_cut_reply_or_a_full_context_is_cut_off_and_not_tried_again(server, connect, reply):
    server.says(reply)
    assert isinstance(ask(connect()), CutOff)
    assert len(server.heard) == 1


@pytest.mark.parametrize("kept", [1, 0.5], ids=["fills the context", "keeps half of it"])
@pytest.mark.parametrize("lacking", [1, 100, 1500])
def test_a_prompt_that_was_cut_without_a_word_gets_no_answer(server, connect, kept, lacking):
    lengths = []
    server.count = lambda tokens: lengths.append(tokens) or tokens
    assert ask(connect(), LONG) == YES
    context = lengths[0] - lacking
    server.count = lambda tokens: tokens if tokens <= context else int(context * kept)
    error = ask(connect(), LONG)
    assert isinstance(error, CutOff) and "OLLAMA_CONTEXT_LENGTH" in str(error)
    assert ask(connect(), "short") == YES


def test_a_reply_that_pushed_the_prompt_out_of_the_context_is_not_used(server, connect):
    server.count = lambda tokens: min(tokens, 1000)
    server.says(Says(f'{{"said": ["{LONG}"]}}'))
    assert isinstance(ask(connect()), CutOff)


def test_a_message_that_was_dropped_whole_is_noticed(server, connect):
    server.count = lambda tokens: tokens - len(LONG) // 4
    with pytest.raises(CutOff):
        connect().ask([LONG], "yes", Echo)


def test_a_server_that_counts_nothing_is_not_believed(server, connect):
    server.count = lambda tokens: 0
    assert "does not count tokens" in str(ask(connect()))


@pytest.mark.parametrize("server", PROVIDERS[:3], indirect=True)
def test_claude_refuses_a_long_prompt_itself_so_it_is_asked_once(server, connect):
    assert ask(connect("claude-sonnet-5-5")) == YES
    assert len(server.heard) == 1


def test_a_schema_that_is_refused_is_asked_for_in_the_prompt(server, connect):
    server.says(Says("json_schema is not supported here", status=400), Says(f"```json\n{VALID}\n```"))
    assert ask(connect()) == YES
    second = server.asked[1]
    assert '"said"' in second.system
    assert "response_format" not in second.body and "format" not in second.body.get("output_config", ())


def test_the_budget_holds_and_is_renewed(server, connect):
    model = connect(budget=3000)
    assert ask(model, LONG) == YES
    assert isinstance(error := ask(model), BudgetSpent) and "[model]" in str(error)
    model.start_check()
    assert ask(model) == YES


@only_openai
def test_a_local_server_needs_no_key_and_openai_does(server, connect, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert ask(connect()) == YES
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(InputError, match="Set OPENAI_API_KEY, or OPENAI_BASE_URL"):
        connect()


@only_openai
def test_a_key_that_the_server_repeats_is_not_shown(server, connect):
    server.says(Says(f"Incorrect key: {KEY}", status=401))
    assert "Incorrect key: ***" in str(ask(connect()))


@only_openai
def test_a_server_that_holds_the_model_to_nothing_has_shown_it_the_schema(server, connect):
    server.says(Says(f"```json\n{VALID}\n```"))
    assert ask(connect()) == YES
    assert '"said"' in server.asked[0].system


@only_openai
def test_a_server_that_takes_no_max_tokens_gets_its_newer_name(server, connect):
    refusal = Says("Unsupported parameter: 'max_tokens' is not supported with this model.", status=400)
    server.script = lambda heard: refusal if "max_tokens" in heard.body else Says(VALID)
    assert ask(connect()) == YES
    assert "max_completion_tokens" in server.heard[-1].body


@pytest.mark.parametrize(
    ("server", "module"), [("bedrock", "boto3"), ("vertex", "google.auth")], indirect=["server"]
)
def test_a_missing_extra_gets_its_install_command(server, connect, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'pip install "secondsource\[{server.provider}\]"'):
        connect()


@pytest.mark.parametrize(
    ("server", "variable"),
    [("bedrock", "AWS_REGION"), ("vertex", "CLOUD_ML_REGION"), ("vertex", "ANTHROPIC_VERTEX_PROJECT_ID")],
    indirect=["server"],
)
def test_a_missing_region_or_project_is_named(server, connect, monkeypatch, variable):
    monkeypatch.delenv(variable)
    with pytest.raises(InputError, match=variable):
        connect()
