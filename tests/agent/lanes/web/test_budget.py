"""Searches that cost money come out of the check's budget."""

import json

import pytest
from provider_servers import Says, serving
from scripted_model import Fact, ScriptedModel, supported

from secondsource import Checker, Settings

TALL = "The Skerrow Lighthouse is 41 metres tall."


@pytest.fixture
def check(web, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")

    def checked(provider, budget=500_000, times=1, **keys):
        settings = Settings(web=web.settings(provider=provider, **keys), claude={"budget": budget})
        with Checker(web=True, engine="local", settings=settings) as checker:
            return [checker.check(TALL, lang="en") for _ in range(times)][-1]

    return checked


def test_usage_holds_each_search_and_what_its_model_took(check):
    usage = check("anthropic").usage
    assert (usage.searches, usage.requests, usage.input_tokens, usage.output_tokens) == (2, 4, 3600, 160)


@pytest.mark.parametrize("provider", ["brave", "anthropic"])
@pytest.mark.parametrize("times", [1, 2])
def test_a_spent_budget_stops_the_searches_and_earns_no_pass(check, provider, times):
    report = check(provider, budget=1, times=times)
    assert (report.decision, report.usage.searches) == ("incomplete", 1)
    assert "budget of 1 tokens is spent" in report.claims[0].notes[0]
    assert not any(query.error for query in report.queries)


def test_the_searches_and_the_model_that_reads_share_one_budget(web, monkeypatch, tmp_path):
    monkeypatch.setenv("BRAVE_API_KEY", "dummy")
    model = ScriptedModel()
    model.teach([Fact(TALL, reading=supported("41"))])

    def checked(provider, budget):
        settings = Settings(web=web.settings(provider=provider), claude={"budget": budget})
        with Checker(web=True, engine="claude", settings=settings, use_cache=False) as checker:
            return checker.check(TALL, lang="en")

    with serving("anthropic", monkeypatch, tmp_path) as server:
        server.script = lambda heard: Says(json.dumps(model.reply(heard.user, is_planning=False)))
        used = checked("searxng", 500_000).usage
        enough = used.input_tokens + used.output_tokens
        assert checked("searxng", enough).decision == "ship"
        assert checked("brave", enough).decision == "incomplete"


def test_a_free_or_remembered_search_costs_nothing(check):
    assert check("searxng", budget=1).decision == "ship"
    assert check("brave", cache_hours=1).usage.searches == 2
    report = check("brave", budget=1, cache_hours=1)
    assert (report.decision, report.usage.searches) == ("ship", 0)
