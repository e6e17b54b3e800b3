"""A brain as a clone holds it, and as Windows lists it."""

import os
import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from secondsource import Checker
from secondsource.cli.demo import EXAMPLE
from secondsource.graphstore import Brain
from secondsource.graphstore.graph.brain.folder import Folder


@pytest.fixture
def clone(tmp_path):
    return shutil.copytree(EXAMPLE / "brain", tmp_path / "clone")


def test_counts_and_absences_wait_for_the_folders_that_git_leaves_out(clone):
    def levels():
        texts = ["Marit Solvane founded Kelpwright.", "Wrenfold Capital invested in nine companies."]
        return [checker.check(text).claims[0].level for text in texts]

    with Checker(clone, engine="local") as checker:
        whole = levels()
        (clone / "deals").mkdir()
        (clone / "gbrain.yml").write_text("storage:\n  db_only:\n    - deals/\n")
        assert whole[1] > 4
        assert levels() == [whole[0], 3]
        (clone / "deals" / "spring.md").write_text("# Spring\n")
        assert levels() == whole


@pytest.mark.parametrize(
    ("content", "problems"),
    [
        ("storage:\n  supabase_only: [media/x, ./people/]", ["media/x/"]),
        ("storage:\n  db_only: peop", ["peop/"]),
        ("storage:\n  db_tracked: [absent/]", []),
        ("", []),
        ("storage: [", ["gbrain.yml"]),
        ("storage:\n  db_only: [{a: 1}]", ["gbrain.yml"]),
    ],
)
def test_how_gbrain_yml_is_read(clone, content, problems):
    (clone / "gbrain.yml").write_text(content)
    with Brain(clone) as brain:
        assert [each.path for each in brain.problems if each.loses_data] == problems


def test_a_listing_without_inodes_gives_the_same_stamps(clone, monkeypatch):
    class Entry:
        def __init__(self, real):
            self._real = real

        def __getattr__(self, name):
            return getattr(self._real, name)

        def stat(self, **options):
            status = self._real.stat(**options)
            kept = {name: getattr(status, name) for name in ("st_mtime_ns", "st_ctime_ns", "st_size")}
            return SimpleNamespace(st_ino=0, st_nlink=0, **kept)

    @contextmanager
    def scandir(path, real=os.scandir):
        with real(path) as listing:
            yield map(Entry, listing)

    folder = Folder(clone)
    usual = folder.changes()
    folder.close()
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        assert folder.changes() == usual
    folder.close()
