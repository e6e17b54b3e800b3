import io
import json
import shutil
import sys
from typing import NamedTuple

import pytest

from secondsource.cli import main
from secondsource.cli.demo import EXAMPLE
from secondsource.schemas.report import Report


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def report(self):
        return Report.model_validate_json(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that holds a copy of the example."""
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def run(command, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as exited:
            main(command.split())
        return Done(exited.value.code, *capsys.readouterr())

    return run
