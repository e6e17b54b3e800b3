"""The manual's examples run, its links lead somewhere, and its tables are complete."""

import importlib
import json
import pkgutil
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
import typer
from manual import PAGES, README, ROOT, examples, tokens

import secondsource
from secondsource.cli import app, main
from secondsource.cli.demo import EXAMPLE
from secondsource.profile_files import load_profile
from secondsource.schemas.claim import GivenClaim
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.settings import Settings
from secondsource.schemas.verdict import CheckedClaim, Receipt
from secondsource.settings_file import load_settings
from secondsource.tools.limits import Limit

pytestmark = pytest.mark.slow

TEXT = "Marit Solvane founded Kelpwright."
# These would serve until they are stopped, or reach beyond this machine.
ONLY_PARSED = {"mcp", "review", "doctor", "--web", "--scheduler", "claude"}


def pages_with(*languages):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if examples(page, *languages)], ids=lambda page: page.name
    )


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The files that the examples speak of."""
    shutil.copytree(EXAMPLE / "brain", tmp_path / "notes")
    shutil.copytree(EXAMPLE / "shop", tmp_path / "sales")
    shutil.copytree(EXAMPLE, tmp_path / "tour")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "report.md").write_text(
        f"{(EXAMPLE / 'report.md').read_text()}\nThe opening drew 300 guests.\n"
    )
    (tmp_path / "call.txt").write_text(f"Yusra: {TEXT} It is based in Bergen, and has 12 employees.\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")


def status_of(arguments):
    with pytest.raises(SystemExit) as exited:
        main(arguments)
    return exited.value.code


@pages_with("sh")
def test_the_commands_run(page, project, monkeypatch, capsys):
    script = "".join(example.content for example in examples(page, "sh")).replace("\\\n", " ")
    for line in re.findall(r"^(?:secondsource|cd) .*", script, re.MULTILINE):
        if line.startswith("cd "):
            monkeypatch.chdir(line.removeprefix("cd "))
            continue
        command, _, output = line.partition(" > ")
        arguments = shlex.split(command, comments=True)[1:]
        if ONLY_PARSED.intersection(arguments):
            typer.main.get_command(app).commands[arguments[0]].make_context(arguments[0], arguments[1:])
            continue
        status = status_of(arguments)
        printed = capsys.readouterr()
        assert status in ((3,) if "--extract-only" in arguments else (0, 1)), f"{line}\n{printed.err}"
        if output:
            Path(output.split()[0]).write_text(printed.out)


@pages_with("python")
def test_the_python_runs(page, project):
    names = {"text": TEXT}
    for example in examples(page, "python"):
        exec(compile(example.content, page.name, "exec"), names)
    assert len(names) > 2


@pages_with("toml")
def test_the_settings_and_profiles_are_valid(page, project):
    for example in examples(page, "toml"):
        Path("secondsource.toml").write_text(example.content)
        is_profile = "version" in tomllib.loads(example.content)
        assert load_profile("secondsource.toml") if is_profile else load_settings()


def test_the_assertions_are_valid():
    written = examples(ROOT / "docs/reference.md", "json")
    assert [GivenClaim(quote="", assertion=json.loads(each.content)).assertion for each in written]


def test_the_readme_shows_real_output(project, capsys):
    assert status_of(["demo"]) == 0
    printed = iter(line.rstrip() for line in capsys.readouterr().out.splitlines())
    assert all(line in printed for line in examples(README, "text")[0].content.splitlines())
    python = examples(README, "python")[0].content
    exec(python, {})
    assert python.endswith(f"# {capsys.readouterr().out}")


def test_the_guide_shows_real_output(project, capsys):
    assert status_of(["check", "tour/sales.md", "--db", "tour/shop", "--engine", "local"]) == 1
    printed = iter(line.rstrip() for line in capsys.readouterr().out.splitlines())
    assert all(line in printed for line in examples(ROOT / "docs/guide.md", "text")[0].content.splitlines())


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_example_names_its_language_and_every_link_leads_somewhere(page):
    assert not examples(page, "")
    for child in (child for token in tokens(page) for child in token.children or ()):
        link = child.attrs.get("href") or child.attrs.get("src")
        if link and "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("model", [Report, CheckedClaim, Receipt, Finding])
def test_every_field_of_the_report_is_described(model):
    page = (ROOT / "docs/report.md").read_text()
    fields = [name for name, field in model.model_fields.items() if not field.exclude]
    assert [name for name in fields if f"`{name}`" not in page] == []


def options_of(command):
    """Each option's long name; of --x/--no-x, the second."""
    options = [each for each in command.params if each.param_type_name == "option"]
    yield from (max(each.secondary_opts or each.opts, key=len) for each in options)
    for each in getattr(command, "commands", {}).values():
        yield from options_of(each)


def test_every_option_and_setting_is_named():
    manual = "".join(page.read_text() for page in PAGES)
    schema = Settings.model_json_schema()
    keys = {key for section in (schema, *schema["$defs"].values()) for key in section.get("properties", ())}
    names = {*options_of(typer.main.get_command(app)), *keys}
    assert sorted(name for name in names if not re.search(rf"{name}\b", manual)) == []


def test_every_limit_is_stated():
    names = [found.name for found in pkgutil.walk_packages(secondsource.__path__, "secondsource.")]
    limits = {
        each
        for name in names
        for each in vars(importlib.import_module(name)).values()
        if isinstance(each, Limit)
    }
    page = (ROOT / "docs/settings.md").read_text()
    assert limits
    assert [str(limit) for limit in limits if f" {limit}" not in page] == []
