"""Runs a stream of cases on a Dask cluster."""

import asyncio
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from secrets import token_hex
from typing import Any

from secondsource.cli.cases import CaseRunner, Reply, Setup, case_id
from secondsource.evals.suites.case import Answer, Question
from secondsource.schemas.errors import InputError, SecondsourceError

_TASKS_A_WORKER = 8
_WAIT_SECONDS = 30
_MOST_RUNS_OPEN = 4

_turn = threading.Lock()
_on_this_worker: dict[str, CaseRunner] = {}
"""By run. Models outlast it, since a process loads each only once."""


def replies_from_cluster(questions: Iterable[Question], setup: Setup, address: str) -> Iterator[Reply]:
    """Dask runs a lost worker's tasks again elsewhere. Each reply is taken once, from the window's head."""
    run = token_hex(8)
    window = deque[tuple[Question, Any]]()
    with closing(_connected(address)) as client:
        try:
            for number, question in enumerate(questions):
                task = _Task(run, setup, question)
                future = client.submit(_work, task, key=f"case-{run}-{number}", priority=-number)
                window.append((question, future))
                while len(window) >= _TASKS_A_WORKER * max(len(client.nthreads()), 1):
                    yield _collected(*window.popleft())
            while window:
                yield _collected(*window.popleft())
        except _cluster_failures() as error:
            raise SecondsourceError(
                f"The cluster at {address} failed ({type(error).__name__}: {str(error)[:200]}). "
                "See that it is up, with this version of secondsource on each worker, and run again."
            ) from error
        finally:
            with suppress(*_cluster_failures()):
                client.cancel([future for _, future in window])
                client.run(_release, run, wait=False)


def _cluster_failures() -> tuple[type[BaseException], ...]:
    from distributed.client import ClosedClientError

    return OSError, CancelledError, ClosedClientError, ImportError, RuntimeError


def _connected(address: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install it: pip install distributed") from error
    dask: Any = distributed
    # Given no address, Dask would start a cluster of its own.
    if not address.strip():
        raise InputError("The scheduler's address is empty. Give one such as tcp://127.0.0.1:8786.")
    try:
        client = dask.Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one, or mend the address."
        ) from error
    try:
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise InputError(f"The cluster at {address} has no worker. Start one with `dask worker`.") from error
    return client


def _collected(question: Question, future: Any) -> Reply:
    from distributed import KilledWorker

    try:
        reply: Reply = future.result()
    except KilledWorker:
        message = f"{question.origin}: each worker that took this case died. It may need more memory."
        return Reply(case_id(question), Answer(error=message, checker_failed=True))
    return reply


class _Task:
    """Opaque to Dask, which would take a dataclass apart and read its strings as keys."""

    def __init__(self, run: str, setup: Setup, question: Question) -> None:
        self.run, self.setup, self.question = run, setup, question


def _work(task: _Task) -> Reply:
    with _turn:
        if task.run not in _on_this_worker:
            # A client that was killed never released its run.
            while len(_on_this_worker) >= _MOST_RUNS_OPEN:
                _on_this_worker.pop(next(iter(_on_this_worker))).close()
            _on_this_worker[task.run] = CaseRunner(task.setup)
        return _on_this_worker[task.run].reply(task.question)


async def _release(run: str) -> None:
    """Closes a run's evidence, off the worker's event loop, since a case may still hold the turn."""

    def release() -> None:
        with _turn:
            if runner := _on_this_worker.pop(run, None):
                runner.close()

    await asyncio.to_thread(release)
