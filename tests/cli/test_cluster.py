"""`batch --scheduler`, on a real Dask cluster of two processes on loopback."""

import json
import subprocess
import sys
from concurrent.futures import Future
from contextlib import ExitStack

import pytest
from distributed import Client, KilledWorker, LocalCluster

from secondsource.cli import cluster as clustering
from secondsource.cli import main
from secondsource.evals.suites.case import Question
from secondsource.evals.suites.lines import Line

pytestmark = pytest.mark.slow

TABLES = [{"name": "kites", "csv": "name,price\nKestrel,10\nPlover,20\nHeron,60\n"}]
LINES = [json.dumps({"id": n, "text": f"There are {n} kites.", "tables": TABLES}).encode() for n in range(26)]
LINES[7] = b"{torn"


def batch(capsys, *arguments):
    with pytest.raises(SystemExit) as exited:
        main(["batch", *map(str, arguments)])
    return exited.value.code, *capsys.readouterr()


@pytest.fixture
def cluster(tmp_path):
    """A client, and each worker's process by its name. No nanny brings a worker back."""
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, host="127.0.0.1", scheduler_kwargs=quiet) as local, ExitStack() as opened:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--no-nanny", "--nthreads=1", "--memory-limit=0", f"--local-directory={tmp_path}"]
        command += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        workers = {name: opened.enter_context(subprocess.Popen([*command, "--name", name])) for name in "ab"}
        for worker in workers.values():
            opened.callback(worker.kill)
        client = opened.enter_context(Client(local))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


def test_a_killed_worker_loses_and_repeats_no_case(cluster, tmp_path, capsys, monkeypatch):
    client, workers = cluster
    (tmp_path / "cases.jsonl").write_bytes(b"\n".join(LINES))
    collect, held = clustering._collected, []

    def collected(question, future):
        held.append(client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
        if len(held) == 3:
            owed = {address: len(keys) for address, keys in client.processing().items()}
            owed = {address: owed[address] + len(keys) for address, keys in client.has_what().items()}
            busiest = max(owed, key=owed.get)
            assert owed[busiest] > 1
            workers[client.scheduler_info()["workers"][busiest]["name"]].kill()
        return collect(question, future)

    monkeypatch.setattr(clustering, "_collected", collected)
    status, out, _ = batch(capsys, tmp_path / "cases.jsonl", "--scheduler", client.scheduler.address)
    assert len(client.nthreads()) == 1
    assert max(held) <= 20 < len(LINES)
    assert (status, out) == batch(capsys, tmp_path / "cases.jsonl")[:2]
    decisions = [json.loads(line).get("decision") for line in out.splitlines()]
    assert decisions[2:8] == ["block", "ship", "block", "block", "block", None]


def test_a_case_that_kills_every_worker_is_an_error(tmp_path):
    future = Future()
    future.set_exception(KilledWorker("case", None, 3))
    reply = clustering._collected(Question(Line(LINES[1], "Line 2"), tmp_path, "Line 2"), future)
    assert (reply.id, reply.status, reply.answer.report) == (1, 3, None)
    assert "died" in reply.answer.error


def test_an_empty_address_and_a_missing_extra_are_bad_input(tmp_path, capsys, monkeypatch):
    status, _, err = batch(capsys, tmp_path / "cases.jsonl", "--scheduler", "")
    assert status == 2 and "address is empty" in err
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = batch(capsys, tmp_path / "cases.jsonl", "--scheduler", "")
    assert status == 2 and "pip install distributed" in err
