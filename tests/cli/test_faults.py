"""A command that is killed, runs out of disk or breaks inside never passes a text or damages a file."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from secondsource.document_files import DocumentFile
from secondsource.rewriting import rewrite
from secondsource.schemas.errors import InputError

pytestmark = pytest.mark.slow

KILLED_AS_IT_WRITES = """
import os, signal
from secondsource.cli import main
sync = os.fsync
def die(handle):
    sync(handle)
    if any(name.endswith(".part") for name in os.listdir()):
        os.kill(os.getpid(), signal.SIGKILL)
os.fsync = die
main("fix report.md --in-place --brain brain".split())
"""


@pytest.fixture
def fill_disk():
    """From then on no file may grow past this many bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    yield lambda size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_killed_fix_leaves_the_document_whole_and_the_next_one_works(run):
    original = Path("report.md").read_bytes()
    killed = subprocess.run([sys.executable, "-c", KILLED_AS_IT_WRITES], capture_output=True)
    assert (killed.returncode, Path("report.md").read_bytes()) == (-signal.SIGKILL, original)
    assert list(Path().glob("*.part"))
    assert run("fix report.md -o other.md --brain brain").status == 0
    assert not list(Path().glob("*.part"))
    assert run("fix report.md --in-place --brain brain").status == 0
    assert "three companies" in Path("report.md").read_text()


def test_a_full_disk_leaves_the_document_whole(tmp_path, fill_disk):
    path = tmp_path / "draft.md"
    path.write_text("Short.")
    fill_disk(1_000_000)
    with pytest.raises(InputError, match="Nothing was changed"):
        rewrite(DocumentFile.read(path), "Long. " * 200_000, path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["Short."]


def test_a_run_that_cannot_be_kept_is_no_pass(run):
    Path("state").mkdir()
    Path("state/runs").write_text("in the way")
    done = run("check mended.md --brain brain --state state")
    assert (done.status, done.out) == (2, "")
    assert "--state" in done.err


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="This system has no always-full device.")
def test_output_that_is_lost_exits_3(tmp_path):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "secondsource", "init"]
        done = subprocess.run(command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 3
    assert done.stderr.splitlines() == [
        "secondsource: Cannot write a file: No space left on device. Free some space, and run again."
    ]


class Panic(BaseException):
    pass


@pytest.mark.parametrize("error", [Panic, MemoryError, RecursionError])
def test_any_internal_error_exits_3(run, monkeypatch, error):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr("secondsource.agent.report.decide", fail)
    done = run("check mended.md --brain brain")
    assert (done.status, done.out) == (3, "")
    assert f"Internal error ({error.__name__}" in done.err
