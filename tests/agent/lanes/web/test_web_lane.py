"""The whole flow, with the local engine, against the test web."""

import hashlib
import json
from datetime import datetime

import pytest
from sample_brain import explained, levels
from testweb import PAGES
from typer.testing import CliRunner

from secondsource import Settings, fact_check
from secondsource.cli import app
from secondsource.views.markdown import render_markdown

TALL = "The Skerrow Lighthouse is 41 metres tall"


def severities(report):
    return [finding.severity for finding in report.findings]


@pytest.mark.large_model
@pytest.mark.parametrize(
    ("text", "level", "note"),
    [
        ("The Vell Bridge opened in 1932.", 1, "A lesser source disagrees"),
        (f"{TALL}.", 2, ""),
        ("The Nowhere Tower has 12 floors.", 3, ""),
        ("The Harrowmere Abbey was built in 1140.", 4, "1215"),
        ("The Skerrow Lighthouse is 55 metres tall.", 5, "41 metres"),
        ("The Vell Bridge opened in 1950.", 6, "1932"),
        ("The Dunmarrow Tunnel cost $12 million.", 2, ""),
        ("The Mossgate Library opened in 1911.", 2, ""),
        # Who may vote.
        ("The Ombry Ferry carried 90,000 passengers in 2023.", 2, "count once"),
        ("The Quenby Zoo opened in 1961.", 2, "count once"),
        ("The Pollard Canal froze in 1987.", 3, "forums never suffice"),
        ("The Ashgrove Windmill has 6 sails.", 3, "unranked"),
        ("The Brackwater Stadium holds 8,200 people.", 2, ""),
        ("Tarnwick makes folding kayaks.", 2, ""),
        ("The Gorsey Well is 90 metres deep.", 3, "only to deny it"),
        # By kind of claim.
        ("Lumenfold had revenue of $40 million in 2024.", 3, "run rate"),
        ("Orrisay had revenue of $7 million in 2024.", 3, "currency"),
        ("Edda Mossbrook invented the tide pump.", 3, "popularising"),
        ("The Kelder Viaduct is the longest viaduct.", 3, "in norland"),
        ("Bramwort tea causes deeper sleep.", 3, ""),
        ("Ansel Thorne said “a harbour is a promise made in stone”.", 3, ""),
        ("Rurik Sandell said “every tide writes its own almanac”.", 3, "earliest source"),
        # Trouble on the way.
        ("The Ulverton Market has 120 stalls.", 2, ""),
        ("The Wexcombe Pier opened in 1890.", None, "redirects"),
        ("The Yarrowby Castle has 4 towers.", None, "max_bytes"),
    ],
)
def test_levels(check, text, level, note):
    report = check(text)
    [claim] = report.claims
    assert (claim.level, claim.lane) == (level, "web"), explained(report)
    assert note in " ".join(claim.notes)
    assert report.decision == {1: "ship", 2: "ship", None: "incomplete"}.get(level, "block")


def test_a_slow_host_leaves_a_claim_unchecked(check):
    assert levels(check("The Zennick Quarry closed in 1970.", {"timeout": 0.5})) == [None]


def test_the_receipt_and_the_queries(web, check):
    report = check(f"{TALL}.")
    [receipt], address = report.claims[0].receipts, "wiki.test/wiki/Skerrow_Lighthouse"
    assert (receipt.url, receipt.quote, receipt.rank) == (web.url(address), f"{TALL}.", "wikipedia")
    assert receipt.sha256 == hashlib.sha256(PAGES[address].body).hexdigest()
    assert datetime.fromisoformat(receipt.fetched).tzinfo
    asked = ["Skerrow Lighthouse 41 metres tall", "Skerrow Lighthouse tall"]
    assert [(query.text, query.claims) for query in report.queries] == [(each, (1,)) for each in asked]
    assert sum(request.host == "searx.test" for request in web.requests) == len(asked)
    assert all(part in render_markdown(report) for part in (*asked, receipt.sha256, receipt.fetched))


def test_wikipedia_is_also_asked_for_the_names_alone(check):
    report = check(f"{TALL}.", {"provider": "wikipedia"})
    assert (levels(report), report.queries[1].text) == ([2], '"Skerrow Lighthouse"')


@pytest.mark.large_model
def test_a_failed_search_leaves_a_claim_unchecked_unless_it_is_refuted(web, check):
    web.failing = lambda query: "metres" not in query
    report = check(
        f"{TALL}.\n\nThe Nowhere Tower has 12 floors.\n\nThe Skerrow Lighthouse is 55 metres tall."
    )
    assert levels(report) == [None, None, 5]
    assert "did not answer" in report.claims[0].notes[0]


def test_a_page_that_addresses_the_checker_is_flagged_and_has_no_vote(check):
    report = check("The Corrow Dam is 300 metres high.")
    assert (levels(report), report.claims[0].receipts) == ([3], ())
    assert sum("addresses the checker" in finding.problem for finding in report.findings) == 2


def test_a_quotation_cites_its_earliest_source_first(web, check):
    [claim] = check("Ansel Thorne said “a harbour is a promise kept in stone”.").claims
    assert (claim.level, claim.receipts[0].url) == (2, web.url("letters.test/thorne"))


@pytest.mark.parametrize(
    ("text", "caution"),
    [
        ("Greyfell moss causes slate decay.", "one study"),
        ("The Kelder Viaduct is the longest viaduct in Norland.", "superlative"),
    ],
)
def test_a_caution_does_not_block(check, text, caution):
    report = check(text)
    assert (report.decision, severities(report)) == ("ship", ["P2"])
    assert caution in report.findings[0].problem


@pytest.mark.large_model
@pytest.mark.parametrize(
    "text", ["The Pollard Canal reportedly froze in 1987.", "We reportedly sold 40 pumps."]
)
def test_a_hedge_does_not_excuse_what_nothing_attests(check, text):
    assert check(text).decision == "block"


@pytest.mark.large_model
@pytest.mark.parametrize(
    ("text", "address", "level", "found"),
    [
        ("The Ashgrove Windmill has 6 sails ({}).", "someone.test/mill", 2, []),
        ("The Fenwray Observatory [opened in 1908]({}).", "post.test/gone/observatory", 2, ["P2"]),
        (f"{TALL} ([source]({{}})).", "post.test/gone/for-good", 2, ["P0"]),
        (f"{TALL}. [Source]({{}})", "lapsed.test/page", 2, ["P0"]),
        (f"{TALL}.[^1]\n\n[^1]: {{}}", "courier.test/zoo", 2, ["P1"]),
        (f"{TALL} ({{}}).", "shut.test/today", None, ["P2"]),
    ],
)
def test_cited_pages(web, check, text, address, level, found):
    report = check(text.format(web.url(address)))
    assert (levels(report)[0], severities(report)) == (level, found), report.findings


def test_a_link_is_not_called_dead_while_the_archive_is_down(web, check):
    web.failing = lambda query: query.startswith("http")
    report = check(f"{TALL} ({web.url('post.test/gone/for-good')}).")
    assert (levels(report), severities(report)) == ([None], ["P1"])


def test_a_second_check_sends_no_request(web, check):
    text, cached = (
        f"The Fenwray Observatory [opened in 1908]({web.url('post.test/gone/observatory')}).",
        {"cache_hours": 1},
    )
    first = check(text, cached)
    web.requests.clear()
    second = check(text, cached)
    assert (second.claims, web.requests) == (first.claims, [])
    assert all(query.cached for query in second.queries)


@pytest.mark.large_model
def test_without_the_web_nothing_is_sent(web):
    text, source = f"{TALL} ({web.url('courier.test/zoo')}).", {"name": "notes", "text": "It rained."}
    report = fact_check(text, sources=source, engine="local", settings=Settings(web=web.settings()))
    assert (levels(report), report.queries, web.requests) == ([3], (), [])


def test_the_commands(web, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secondsource.toml").write_text(
        f'[web]\nprovider = "searxng"\nsearxng_url = "{web.url("searx.test")}"\n'
        'private_hosts = ["searx.test", "wiki.test"]\nranks.wikipedia = ["wiki.test"]\npace = 0'
    )
    monkeypatch.setenv("SECONDSOURCE_ALLOW", f"searx.test:{web.server_port}")
    checked = CliRunner().invoke(app, ["check", "-", "--web"], input=f"{TALL}.")
    assert (checked.exit_code, "Skerrow Lighthouse tall" in checked.stdout) == (0, True)
    case = json.dumps({"id": 1, "text": f"{TALL}.", "web": True})
    assert (
        json.loads(CliRunner().invoke(app, ["batch", "-", "--web"], input=case).stdout)["decision"] == "ship"
    )
    assert "No evidence" in json.loads(CliRunner().invoke(app, ["batch", "-"], input=case).stdout)["error"]


@pytest.mark.parametrize("text", ["It opened in 1961.", "The lighthouse is 41 metres tall."])
def test_a_claim_that_does_not_say_what_it_is_about_is_not_searched_for(web, check, text):
    assert (levels(check(text)), web.requests) == ([3], [])
