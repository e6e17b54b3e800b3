"""A network that fails earns no pass and spoils no later run, and typography changes no verdict."""

import unicodedata
from dataclasses import replace

import pytest
from loopback import FAULTS, closed_port
from sample_brain import levels
from testweb import Page, article

TALL = "The Skerrow Lighthouse is 41 metres tall."
PAGE = "wiki.test/wiki/Skerrow_Lighthouse"
CACHED = {"cache_hours": 1}


def test_no_network(check):
    with closed_port() as port:
        report = check(TALL, {"searxng_url": f"http://searx.test:{port}"})
    assert report.decision == "incomplete"
    assert "Check the network" in report.claims[0].notes[0]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("host", ["searx.test", "wiki.test"])
def test_an_answer_that_breaks_off(web, check, host, fault):
    answer = web.answer
    web.answer = lambda request: replace(answer(request), fault=fault if request.host == host else "")
    assert check(TALL, CACHED | {"timeout": 0.3}).decision == "incomplete"
    web.answer = answer
    assert check(TALL, CACHED).decision == "ship"


def test_an_empty_page_is_not_kept(web, check):
    page = web.pages[PAGE]
    web.pages[PAGE] = Page(b"<html><script>wait()</script></html>", page.words)
    assert check(TALL, CACHED).decision == "incomplete"
    web.pages[PAGE] = page
    assert check(TALL, CACHED).decision == "ship"


@pytest.mark.large_model
@pytest.mark.parametrize(
    "respelled",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("'", "’").replace(" ", "\u00a0"),
    ],
    ids=["decomposed", "typeset"],
)
def test_typography(web, check, respelled):
    said = "The Bellême Tower's spire is 64 metres tall."
    web.pages["wiki.test/wiki/Tower"] = replace(
        article(respelled("Bellême Tower"), respelled(said)), words=said
    )
    assert levels(check(f"{said}\n\n{said.replace('64', '85')}")) == [2, 5]


@pytest.mark.parametrize("name", ["Łukasz", "Rene\u0301e"])
def test_a_private_name_stays_at_home_however_it_is_spelled(web, check, name):
    check(f"We hired {name}.\n\nThe Vell Bridge was painted by {name} in 1932.")
    assert web.requests == []
