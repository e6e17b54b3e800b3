import pytest
from typer.testing import CliRunner

from secondsource.cli.brain import app

FILES = {
    "people/Una Pryce.md": "---\ncompany: {name: Marlpit, role: Buyer, since: 2021}\ntown: Cork\n---\n"
    "Rents from [[Marlpit]]. \x1b[31m[bold]Loud",
    "people/Una Kovar.md": "---\nfounded: [Marlpit, Gone Ltd]\n---\nLeft Marlpit.",
    "companies/Marlpit.md": "Makes stained glass.",
    "notes/bad.md": "---\na: [\n---\n",
}


@pytest.fixture
def run(tmp_path):
    for path, text in FILES.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    return lambda *words, brain=tmp_path: CliRunner().invoke(app, [*words, "--brain", str(brain)])


def test_search_finds_names_and_phrases(run):
    assert run("search", "stained GLASS").stdout == "companies/marlpit  Marlpit (company)\n"
    assert run("search", "Marlpit", "--limit", "1").stdout == "companies/marlpit  Marlpit (company)\n"
    assert "Did you mean companies/marlpit?" in run("search", "Marlpet").stderr


def test_get_shows_a_page_as_text(run):
    shown = run("get", "Una Pryce").stdout
    assert "town: Cork" in shown
    assert "-works_at-> companies/marlpit (Buyer, since 2021)  [people/una-pryce, line 2]" in shown
    assert "[bold]Loud" in shown and "\x1b" not in shown


def test_graph_query_follows_depth_and_type(run):
    assert len(run("graph-query", "Una Pryce").stdout.splitlines()) == 1
    assert "Gone Ltd (no such page)" in run("graph-query", "Una Pryce", "--depth", "3").stdout
    assert run("graph-query", "Una Pryce", "--depth", "3", "--type", "founded").stdout == ""


def test_backlinks(run):
    assert run("backlinks", "Marlpit").stdout == "people/una-pryce  Una Pryce (person)\n"
    assert "people/una-kovar" in run("backlinks", "Marlpit", "--unlinked").stdout


def test_stats_lists_counts_and_problems(run):
    shown = run("stats").stdout
    assert "Pages: 4" in shown and "Edges: 3" in shown and "notes/bad.md has broken YAML" in shown


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        (["get", "Una"], "Did you mean people/una-kovar or people/una-pryce?"),
        (["get", "notes/bad"], "Mend its frontmatter."),
        (["graph-query", "Marlpit", "--type", "owns"], "Its types are: founded, works_at."),
    ],
)
def test_bad_input_gets_one_line(run, words, cure):
    result = run(*words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.endswith(cure + "\n") and result.stderr.count("\n") == 1


def test_a_missing_brain(run, tmp_path):
    result = run("stats", brain=tmp_path / "absent")
    assert result.exit_code == 2 and "absent" in result.stderr
