import shutil

import pytest
from sample_tables import write_tables

from secondsource import Checker, FactCheckTool
from secondsource.cli.demo import EXAMPLE


@pytest.fixture(scope="package")
def tables(tmp_path_factory):
    return write_tables(tmp_path_factory.mktemp("ferries"))


@pytest.fixture
def open_tool(tables, tmp_path):
    checkers = []

    def open_tool(sources=None, **limits):
        evidence = {"sources": sources} if sources else {"brain": EXAMPLE / "brain", "db": tables}
        checkers.append(Checker(**evidence, engine="local", state=tmp_path / "state"))
        return FactCheckTool(checkers[-1], **limits)

    yield open_tool
    for checker in checkers:
        checker.close()


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A working folder laid out as the examples expect."""
    shutil.copytree(EXAMPLE / "shop", tmp_path / "sales")
    (tmp_path / "reports").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path
