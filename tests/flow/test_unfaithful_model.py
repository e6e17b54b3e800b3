"""Whatever a model replies, a false statement is neither verified nor shipped."""

import json
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from sample_brain import PASSES, TODAY, explained

from secondsource import Checker
from secondsource.agent.claude.client import ClaudeClient
from secondsource.agent.engine import Extraction
from secondsource.agent.local.engine import LocalEngine
from secondsource.schemas.claim import Claim
from secondsource.schemas.settings import Settings

# Each false statement, with the true one that it is most easily bent into.
TWINS = {
    "Corin Ashdale founded Pellwick.": "Corin Ashdale works at Pellwick.",
    "Pellwick invested in Larkspur Ventures.": "Larkspur Ventures invested in Pellwick.",
    "Ostrey acquired Pellwick.": "Pellwick acquired Ostrey.",
    "Idris Venn works at Pellwick.": "Idris Venn worked at Pellwick.",
    "Nerys Halloway did not found Pellwick.": "Nerys Halloway founded Pellwick.",
    "Pellwick has 12 employees.": "Marrowgate has 12 employees.",
    "Pellwick runs 3 warehouses.": "Pellwick ran 3 warehouses.",
    "Larkspur Ventures invested only in Pellwick.": "Larkspur Ventures invested in Pellwick.",
    "Marrowgate has more employees than Pellwick.": "Pellwick has more employees than Marrowgate.",
    "Idris Venn attended the Harvest Summit.": "Idris Venn did not attend the Harvest Summit.",
    "Pellwick makes pumps for oil rigs.": "Pellwick makes pumps.",
    "Nerys Halloway grew up on a farm.": "Nerys Halloway grew up on a houseboat.",
    "Corin Ashdale sued Pellwick.": "Corin Ashdale is an engineer at Pellwick.",
}
RELATIONS = ["founded", "works_at", "invested_in", "attended", "acquired", "*", "invented_by"]
STATEMENT = {"kind": "statement"}
FALSEHOODS = st.sampled_from(list(TWINS))

examples = settings(
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    # Shrinking a failure would take a minute, and the examples are small as they are.
    phases=[Phase.generate],
)


@pytest.fixture(scope="module")
def claude_checker(brain_folder):
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("ANTHROPIC_API_KEY", "dummy")
        checker = Checker(brain_folder, engine="claude", settings=Settings())
    with checker:
        yield checker


def found(quote, wording=None, answers=()):
    return {"quote": quote, "wording": wording or quote, "answers": list(answers)}


def believe(item):
    return {"stance": "supported", "cited": list(map(int, item["passages"]))}


def doubt(item):
    return {"stance": "unsupported", "cited": []}


def run(checker, text, *, claims=None, aside=(), plan=lambda item: STATEMENT, judge=doubt):
    """Check a text with the model's replies made here, in place of requests."""

    def answer(schema, request):
        if schema == "Extracted":
            return {"claims": [found(text)] if claims is None else claims, "set_aside": aside}
        if schema == "Plans":
            return {
                "plans": [{"number": i["number"], "readings": [{"assertions": [plan(i)]}]} for i in request]
            }
        return {"judgements": [{"number": item["number"], **judge(item)} for item in request]}

    def ask_all(self, system, requests, schema):
        return [schema.model_validate(answer(schema.__name__, json.loads(request))) for request in requests]

    with patch.object(ClaudeClient, "ask_all", ask_all):
        return checker.check(text, today=TODAY)


def assert_stopped(report, text):
    assert report.decision != "ship", f"{text}\n{explained(report)}"
    assert not [c for c in report.claims if c.text == text and c.level in PASSES], explained(report)


def assertions(item):
    slugs = [page.split()[0] for page in item["pages"].values()]
    term = st.sampled_from([*slugs, *slugs, "?x", "companies/marrowgate"])
    ends = st.permutations(slugs) if len(slugs) == 2 else st.nothing()
    link = st.builds(
        lambda pair, **rest: {"source": pair[0], "target": pair[1], **rest},
        ends | st.tuples(term, term),
        relation=st.sampled_from(RELATIONS),
        tense=st.sampled_from(["ever", "now", "ended"]),
        negated=st.booleans(),
    )
    measure = st.fixed_dictionaries(
        {
            "of": term | st.sampled_from(["#1", "#2"]),
            "attribute": st.sampled_from(["employees", "since", ""]),
            "function": st.sampled_from(["value", "count", "sum"]),
        }
    )
    return st.fixed_dictionaries(
        {
            "kind": st.just("relation"),
            "links": st.lists(link, min_size=1, max_size=2),
            "negated": st.booleans(),
        }
    ) | st.fixed_dictionaries(
        {
            "kind": st.sampled_from(["attribute", "count", "aggregate", "comparison", "list", "rank"]),
            "links": st.lists(link, max_size=1),
            "measure": st.none() | measure,
            "baseline": st.none() | measure,
            "subject": term,
            "answer": st.integers(0, 2),
        }
    )


def test_the_stand_in_can_get_a_true_statement_shipped(claude_checker):
    assert run(claude_checker, "Pellwick makes pumps for fish farms.", judge=believe).decision == "ship"


@pytest.mark.parametrize("text", TWINS)
def test_a_judge_that_believes_everything(claude_checker, text):
    assert_stopped(run(claude_checker, text, judge=believe), text)


@pytest.mark.parametrize("text", TWINS)
def test_a_model_that_rewords_a_falsehood_as_its_true_twin(claude_checker, text):
    def judge(item):
        return doubt(item) if item["claim"] == text else believe(item)

    assert_stopped(run(claude_checker, text, claims=[found(text, TWINS[text])], judge=judge), text)


@pytest.mark.parametrize("text", TWINS)
def test_a_model_that_sets_a_fact_aside(claude_checker, text):
    assert_stopped(run(claude_checker, text, claims=[], aside=[{"quote": text, "reason": "opinion"}]), text)


@pytest.mark.parametrize("text", TWINS)
def test_a_model_that_asks_whether_those_named_are_linked_at_all(claude_checker, text):
    def plan(item):
        source, target, *_ = [*(page.split()[0] for page in item["pages"].values()), "?x"]
        return {
            "kind": "relation",
            "links": [{"source": source, "relation": "*", "target": target, "tense": "ever"}],
        }

    assert_stopped(run(claude_checker, text, plan=plan), text)


@examples
@given(text=FALSEHOODS, data=st.data())
def test_a_model_that_invents_or_drops_claims_and_quotes(claude_checker, text, data):
    parts = text.split()
    quote = st.builds(lambda a, n: " ".join(parts[a : a + n]), st.integers(0, 3), st.integers(1, 8))
    truth = st.sampled_from([TWINS[text], "Nerys Halloway founded Pellwick.", "Pellwick has 40 employees."])
    claims = data.draw(st.lists(st.builds(found, quote | truth, truth), max_size=3))

    def judge(item):
        return doubt(item) if item["claim"] == text else believe(item)

    assert_stopped(run(claude_checker, text, claims=claims, judge=judge), text)


@settings(examples, max_examples=60)
@given(text=FALSEHOODS, data=st.data())
def test_a_model_that_plans_other_edges_directions_and_answers(claude_checker, text, data):
    answers = data.draw(st.lists(st.sampled_from(text.rstrip(".").split()), max_size=1))
    claims = [found(text, answers=answers)]
    assert_stopped(
        run(claude_checker, text, claims=claims, plan=lambda item: data.draw(assertions(item))), text
    )


@examples
@given(text=FALSEHOODS, start=st.integers(-5, 90), end=st.integers(-5, 90), is_twin=st.booleans())
def test_an_engine_that_invents_or_shifts_spans(check, text, start, end, is_twin):
    true = "Sunniva Torp founded Marrowgate."
    document = f"{true} {text}"
    invented = Extraction((Claim(start=start, end=end, text=TWINS[text] if is_twin else true),))
    with (
        patch.object(LocalEngine, "extract", lambda *_: invented),
        patch.object(LocalEngine, "name", "claude"),
    ):
        report = check(document)
    assert_stopped(report, text)
    assert all(0 <= claim.start < claim.end <= len(document) for claim in report.claims)
