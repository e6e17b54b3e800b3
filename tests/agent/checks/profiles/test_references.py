import json
from contextlib import closing

import pytest
from endpoint import Endpoint

from secondsource.agent.checks.profiles.applying import apply_profile
from secondsource.agent.checks.profiles.structured import blank_report
from secondsource.graphstore.tables.opening import open_store
from secondsource.profile_files import load_profile
from secondsource.schemas.report import Finding
from secondsource.schemas.settings import TableSettings
from secondsource.tools.documents.structured import Content

LIVE, ENDED, UNKNOWN = (f"{letter * 8}-1111-2222-3333-444444444444" for letter in "abc")


def embed(name):
    return f'<deal-embed deal-id="{name}"></deal-embed>'


def checked(document, profile="guide", stores=(), findings=()):
    content = Content.of(document)
    report = blank_report(content).model_copy(update={"findings": findings})
    return apply_profile(load_profile(profile), content, report, stores=stores)


def guide_with(tmp_path, **settings):
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    path = tmp_path / "ours.toml"
    path.write_text("\n".join(["version = 1", 'extends = "guide"', "[rules.embeds]", *lines]))
    return path


@pytest.fixture(scope="module")
def stores():
    tables = [{"name": "Deals", "csv": f"ID,Status\n{LIVE},Active\n{ENDED},inactive\n"}]
    with closing(open_store(tables, TableSettings())) as store:
        yield [store]


@pytest.mark.parametrize("lang", ["en", "es"])
def test_a_table_tells_the_live_from_the_dead(stores, lang):
    assert checked({f"body_{lang}": embed(LIVE.upper())}, stores=stores).decision == "ship"
    body = "\n\n".join(
        [embed(LIVE), embed(ENDED), f"<DEAL-EMBED title='a > b' deal-id={UNKNOWN}/>", "<deal-embed>"]
    )
    report = checked({f"body_{lang}": body}, stores=stores)
    assert report.decision == "block"
    assert [(each.id, each.severity, each.location) for each in report.findings] == [
        (f"FCE{n}", "P0", f"body ({lang}), paragraph {n + 1}") for n in (1, 2, 3)
    ]
    problems = zip(("“inactive”", "no such row", "no valid"), report.findings, strict=True)
    assert all(words in finding.problem for words, finding in problems)


def test_standard_findings_keep_their_own_numbers(stores):
    standard = Finding(id="FC1", severity="P1", claim=None, location="", problem="Odd.", fix="")
    assert [each.id for each in checked(embed(ENDED), stores=stores, findings=[standard]).findings] == [
        "FCE1",
        "FC1",
    ]


def test_having_none_is_noted():
    report = checked(f"Use it so:\n\n```html\n{embed('ID')}\n```\n\n<deal-embed-list></deal-embed-list>")
    assert report.decision == "ship"
    assert report.profile.notes == ("The document holds no <deal-embed>, so none was looked up.",)


def test_no_table_or_no_column_is_unchecked(stores, tmp_path):
    for report in checked(embed(LIVE)), checked(embed(LIVE), guide_with(tmp_path, column="state"), stores):
        assert (report.decision, report.findings, report.claims[0].text[:11]) == (
            "incomplete",
            (),
            "<deal-embed",
        )


@pytest.mark.parametrize(
    ("answer", "decision"),
    [
        ((200, {"status": "active"}), "ship"),
        ((200, [{"id": LIVE, "status": "ACTIVE"}]), "ship"),
        ((200, {"id": LIVE, "status": "paused"}), "block"),
        ((200, []), "block"),
        ((410, None), "block"),
        ((404, None), "incomplete"),
        ((200, [{"id": ENDED, "status": "active"}]), "incomplete"),
        ((200, {"error": "busy"}), "incomplete"),
        ((200, "<html>"), "incomplete"),
        ((500, {"status": "active"}), "incomplete"),
        ((302, None), "incomplete"),
        ((None, None), "incomplete"),
    ],
)
def test_an_endpoint_is_asked_once_for_each_id(tmp_path, monkeypatch, answer, decision):
    monkeypatch.setenv("SECONDSOURCE_LOOKUP_TOKEN", "dummy")
    with Endpoint(lambda _: answer) as endpoint:
        profile = guide_with(tmp_path, url=f"{endpoint.url}/deals?id=eq.{{id}}", token_header="apikey")
        assert checked(embed(LIVE) * 2, profile).decision == decision
    assert [(each.path, each.headers["apikey"]) for each in endpoint.requests] == [
        (f"/deals?id=eq.{LIVE}", "dummy")
    ]


@pytest.mark.parametrize(
    ("path", "body", "decision"),
    [
        ("/deals/{id}", {"message": "Not found"}, "block"),
        ("/deal?id={id}", None, "block"),
        ("/rpc/deal?id={id}", {"code": "PGRST202"}, "incomplete"),
        ("/dealz?or=(id.eq.{id})", None, "incomplete"),
    ],
)
def test_a_404_is_a_dead_row_unless_it_is_postgrests_missing_table(tmp_path, path, body, decision):
    with Endpoint(lambda _: (404, body)) as endpoint:
        assert checked(embed(LIVE), guide_with(tmp_path, url=endpoint.url + path)).decision == decision


def test_an_id_stays_text_whatever_the_pattern_allows(tmp_path, stores):
    document = '<card ref="a/../b?c#d"> <card ref=".."> <card ref="x\' or \'1\'=\'1">'
    settings = {"tag": "card", "attribute": "ref", "id_pattern": ".+"}
    with Endpoint(lambda _: (200, {"data": None})) as endpoint:
        report = checked(
            document, guide_with(tmp_path, url=f"{endpoint.url}/d/{{id}}", rows_at="data", **settings)
        )
    assert [each.path for each in endpoint.requests] == [
        "/d/a%2F..%2Fb%3Fc%23d",
        "/d/x%27%20or%20%271%27%3D%271",
    ]
    assert (
        len(report.findings) == len(checked(document, guide_with(tmp_path, **settings), stores).findings) == 3
    )


def test_no_pattern_can_stall_a_check(tmp_path, stores):
    report = checked(embed("a" * 200), guide_with(tmp_path, id_pattern="(a+)+b"), stores)
    assert "no valid deal-id" in report.findings[0].problem


def test_a_document_that_nothing_checked_does_not_ship(tmp_path):
    rule = 'rules.short = { type = "length", id = "L", fields = ["summary"], max = 20 }'
    (tmp_path / "ours.toml").write_text(f"version = 1\ncheck_claims = false\n{rule}")
    assert checked({"summary": "It rained."}, tmp_path / "ours.toml").decision == "ship"
    assert checked({"body": "It rained."}, tmp_path / "ours.toml").decision == "incomplete"
