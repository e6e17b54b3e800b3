"""Kills, full disks, damaged caches and busy editors."""

import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle

import pytest

from secondsource.evals.benchmarks.generated_brain import GeneratedBrain, company_name, person_path
from secondsource.graphstore import Brain
from secondsource.graphstore.graph.brain import snapshot

pytestmark = pytest.mark.slow

PAGES = 200
OPENING = "import sys; from secondsource.graphstore import Brain; print(Brain(sys.argv[1]).version)"
KILL = "lambda *_: os.kill(os.getpid(), signal.SIGKILL)"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(tmp_path / "it's a cache"))
    GeneratedBrain(PAGES).write(tmp_path / "brain")
    return tmp_path / "brain"


def run(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=False
    )


def contents(folder):
    with Brain(folder) as brain:
        (company,) = brain.resolve(company_name(7)).slugs
        return brain.version, brain.vocabulary, brain.edges(company), brain.mentions(company)


def is_stored(folder):
    file = snapshot.location(folder)
    return len(snapshot.load(file).paths) == PAGES and not list(file.parent.glob("*draft*"))


@pytest.mark.parametrize("step", ["importing.terms_of", "pathlib.Path.replace"], ids=["parsing", "storing"])
def test_a_kill_during_an_import(folder, step):
    dying = "import os, pathlib, signal; from secondsource.graphstore.graph.brain import importing; "
    dying += f"{step} = {KILL}; "
    assert run(dying + OPENING, folder).returncode == -signal.SIGKILL
    assert sum(contents(folder)[1].types.values()) == PAGES
    assert is_stored(folder)


@pytest.mark.parametrize("room", [0, 200_000])
def test_a_full_disk(folder, room):
    full = run(
        f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); {OPENING}", folder
    )
    assert "Cannot cache the brain" in full.stderr and "Traceback" not in full.stderr
    assert not snapshot.location(folder).exists()
    assert full.stdout.strip() == contents(folder)[0]
    assert is_stored(folder)


def test_the_cache_may_vanish_or_be_unwritable(folder, caplog):
    with Brain(folder) as brain:
        cache = snapshot.location(folder).parent
        shutil.rmtree(cache)
        cache.touch()
        for number in range(5):
            (folder / person_path(number)).write_text("Rewritten.")
        assert brain.refresh() and len(brain.search("rewritten")) == 5
    assert "SECONDSOURCE_CACHE" in caplog.text


def test_a_damaged_cache_changes_no_answer(folder):
    expected, file = contents(folder), snapshot.location(folder)
    whole = file.read_bytes()
    in_use = [at for at, byte in enumerate(whole) if byte]
    places = [*in_use[:40:20], *random.Random(0).sample(in_use, 4)]
    flipped = [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in places]
    for damaged in (b"", b"not a database", whole[: len(whole) // 2], *flipped):
        file.write_bytes(damaged)
        assert contents(folder) == expected
        assert is_stored(folder)


def test_a_small_brain_needs_neither_a_cache_nor_a_database(tmp_path):
    (tmp_path / "a.md").write_text("A page.")
    assert run(f"{OPENING}; print('duckdb' in sys.modules)", tmp_path).stdout.endswith("False\n")


def test_a_page_that_is_empty_for_a_moment_is_waited_for(folder):
    page = folder / person_path(0)
    text = page.read_bytes()
    with Brain(folder) as brain:
        page.write_bytes(b"")
        threading.Timer(0.05, page.write_bytes, [text]).start()
        assert not brain.refresh()


WATCHING = """
import sys, time
from secondsource.graphstore import Brain
from secondsource.schemas.errors import InputError

with Brain(sys.argv[1]) as brain:
    while not brain.search("the last edit"):
        brain.refresh()
        try:
            founders = {edge.source for edge in brain.edges("marlpit")}
            fresh = {edge.target for edge in brain.read("una").edges}
            is_right = "una" in founders and fresh == {"marlpit"}
            print(is_right or bool(brain.edited() or brain.problems), flush=True)
        except InputError as error:
            print("una" in str(error), flush=True)
        time.sleep(0.03)
    print(brain.version)
"""


@contextmanager
def busy_editor(folder):
    """Saves one page again and again as editors do, and adds and deletes another."""
    page, aside, other = folder / "una.md", folder / "una.md~", folder / "scratch.md"
    text = "---\ntype: person\nfounded: Marlpit\n---\n"
    steps = [
        lambda: page.write_text(text),
        lambda: (page.write_text(""), time.sleep(0.01), page.write_text(text)),
        lambda: (page.write_text(text[:20]), time.sleep(0.01), page.write_text(text)),
        lambda: page.rename(aside).rename(page),
        lambda: (aside.write_text(text), aside.replace(page)),
        lambda: other.write_text("A note."),
        other.unlink,
    ]
    done = threading.Event()

    def edit():
        for step in cycle(steps):
            step()
            if done.wait(0.01):
                return

    (folder / "marlpit.md").write_text("A firm.")
    page.write_text(text)
    with ThreadPoolExecutor(1) as thread:
        editing = thread.submit(edit)
        try:
            yield
        finally:
            done.set()
            editing.result()
            page.write_text(text + "The last edit.")


def test_eight_processes_on_a_brain_that_is_being_edited(folder):
    """Each look finds the edge, or is told that it cannot be trusted."""
    with busy_editor(folder):
        contents(folder)
        command = [sys.executable, "-c", WATCHING, folder]
        runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(8)]
        first_looks = [each.stdout.readline().strip() for each in runs for _ in range(5)]
    outputs = [each.communicate()[0].split() for each in runs]
    assert {*first_looks, *(look for output in outputs for look in output[:-1])} == {"True"}
    assert {output[-1] for output in outputs} == {contents(folder)[0]}
