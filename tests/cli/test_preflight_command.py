import json

import pytest

from secondsource.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "talk.txt").write_text("I met Ada Voss in sixty-eight.")

    def run(script, *options):
        (tmp_path / "script.md").write_text(script)
        with pytest.raises(SystemExit) as stopped:
            main(["preflight", "script.md", *options])
        return stopped.value.code, *capsys.readouterr()

    return run


def test_pass(run):
    status, out, _ = run("She met Ada in 1968.", "--source", "*.txt")
    assert status == 0
    assert "Ada (talk.txt, line 1)" in out
    assert out.endswith("PASS: 2 attested, 0 not.\n")


def test_refusal_as_json(run):
    status, out, _ = run("She met Tibor.", "--source", "talk.txt", "--format", "json")
    result = json.loads(out)
    assert (status, result["schema_version"], result["verdict"]) == (1, 1, "REFUSE-TO-RENDER")
    assert [(entity["start"], entity["end"]) for entity in result["unattested"]] == [(8, 13)]


@pytest.mark.parametrize("options", [(), ("--source", "gone.txt"), ("--source", "talk.txt", "--lang", "fr")])
def test_bad_input(run, options):
    status, out, err = run("She met Ada.", *options)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
