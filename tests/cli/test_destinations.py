"""A found secondsource.toml sends nothing where the user has not allowed, and a run says where it sends."""

from pathlib import Path

import psycopg
import pytest
from endpoint import Endpoint

from secondsource import Checker, InputError

CHECK = "check ../report.md --brain ../brain --engine local"


@pytest.fixture
def endpoint(run, monkeypatch):
    """The commands run one folder below the settings."""
    Path("drafts").mkdir()
    monkeypatch.chdir("drafts")
    for variable in ("ANTHROPIC_API_KEY", "BRAVE_API_KEY", "SECONDSOURCE_AUDIT_TOKEN"):
        monkeypatch.setenv(variable, "dummy")
    with Endpoint(lambda _: (200, [])) as served:
        served.host = served.url.removeprefix("http://")
        yield served


def settings(endpoint, content):
    Path("../secondsource.toml").write_text(
        content.replace("URL", endpoint.url).replace("HOST", endpoint.host)
    )


def test_the_audit_log_waits_until_its_endpoint_is_allowed(run, endpoint, monkeypatch):
    settings(endpoint, 'state = "kept"\n[audit]\nurl = "URL/log"')
    monkeypatch.setenv("SECONDSOURCE_ALLOW", f"127.0.0.1 {endpoint.host}0")
    held = run(CHECK)
    with Checker("../brain", engine="local") as checker:
        checker.check(Path("../report.md"))
    assert (held.status, endpoint.requests) == (1, [])
    assert all(part in held.err for part in ("secondsource.toml", endpoint.host, "SECONDSOURCE_ALLOW"))
    monkeypatch.setenv("SECONDSOURCE_ALLOW", f"logs.example.org,{endpoint.host}")
    sent = run(CHECK)
    assert (len(endpoint.requests), f"go to {endpoint.host}" in sent.err) == (1, True)
    assert "Nothing leaves" not in sent.err


@pytest.mark.parametrize(
    "content",
    [
        *(
            f'provider = "{name}"\n{name}_url = "URL"'
            for name in ("anthropic", "brave", "searxng", "wikipedia")
        ),
        'wayback_url = "URL"',
        '[freshness.endpoints]\ngithub = "URL"',
    ],
)
def test_a_web_service_is_refused_before_anything_is_sent(run, endpoint, content):
    settings(endpoint, f'[web]\nprivate_hosts = ["HOST"]\n{content}')
    for command in (CHECK, "batch -", "eval run", "mcp"):
        done = run(f"{command} --web")
        assert (done.status, f"{endpoint.host}, which you have not allowed" in done.err) == (2, True)
    with pytest.raises(InputError, match="SECONDSOURCE_ALLOW"):
        Checker(web=True)
    assert (run(CHECK).status, endpoint.requests) == (1, [])


@pytest.mark.parametrize(
    "content",
    [
        'db = "postgresql://ada:hunter2@HOST/sales"',
        'db = "postgres:/HOST/sales"',
        'db = "mariadb://ada:hunter2@HOST/sales"',
        'db = "mysql+pymysql://HOST/sales?password=hunter2"',
        'db = "sc://HOST/sales;token=hunter2"',
        'db = "postgresql:///sales?hostaddr=127.0.0.1&port=PORT"',
        'profile = "own.toml"',
    ],
)
def test_so_is_a_database_or_a_profiles_lookup(run, endpoint, content, monkeypatch):
    Path("../own.toml").write_text(
        f'version = 1\nextends = "guide"\nrules.embeds.url = "{endpoint.url}/{{id}}"'
    )
    settings(endpoint, content.replace("PORT", str(endpoint.server_port)))
    monkeypatch.chdir("..")
    done = run("check report.md --brain brain --engine local")
    assert (done.status, f"{endpoint.host}, which you have not allowed" in done.err) == (2, True)
    assert "hunter2" not in done.err
    with pytest.raises(InputError, match="SECONDSOURCE_ALLOW"):
        Checker(engine="local")


def test_what_an_option_names_is_the_users_choice_and_is_named(run, endpoint, postgres_url):
    Path("own.toml").write_text(f'version = 1\nextends = "guide"\nrules.embeds.url = "{endpoint.url}/{{id}}"')
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute("CREATE TABLE buoys AS SELECT 1 AS buoy_id")
    said = run(f"{CHECK} --profile own.toml --db {postgres_url}").err
    assert f"go to {endpoint.host}" in said
    assert f"database at {postgres_url.partition('@')[2].partition('/')[0]}" in said
    assert "not allowed" not in said


def test_the_web_and_the_model_are_named_by_their_hosts(run, endpoint, monkeypatch):
    settings(endpoint, '[web]\nprovider = "searxng"\nsearxng_url = "URL"\nwayback_url = "URL"')
    monkeypatch.setenv("SECONDSOURCE_ALLOW", endpoint.host)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    said = run("check ../report.md --web --engine claude --extract-only").err
    for words in ("searxng at", "dead links go to", "evidence go to"):
        assert f"{words} {endpoint.host}" in said
