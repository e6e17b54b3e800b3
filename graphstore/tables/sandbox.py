"""Runs one query in a process of its own: DuckDB's memory limit alone does not hold for every query.

This file is also that process's program, so it imports nothing from the package.
"""

import json
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

Outcome = tuple[Literal["rows"], list[tuple[Any, ...]]] | tuple[Literal["error", "timeout"], str]

MOST_ROWS = 10_000
MOST_BYTES = 20_000_000
_MEMORY_LIMIT = "700MB"
_MOST_PROCESS_BYTES = 1_500_000_000
_SECONDS_TO_START = 15


def run_apart(setup: Sequence[str], sql: str, timeout: float) -> Outcome:
    """At most one row more than MOST_ROWS."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", __file__],
            input=json.dumps([setup, sql, timeout]).encode(),
            capture_output=True,
            timeout=timeout + _SECONDS_TO_START,
        )
    except subprocess.TimeoutExpired:
        return "timeout", ""
    except OSError as error:
        return "error", f"no process could be started ({error.strerror})"
    if done.returncode:
        return "error", "its process died, most likely for want of memory"
    outcome: Outcome = pickle.loads(done.stdout)
    return outcome


def _run(setup: Sequence[str], sql: str, timeout: float) -> Outcome:
    import duckdb

    try:
        connection = duckdb.connect(
            config={"memory_limit": _MEMORY_LIMIT, "temp_directory": "", "threads": 2}
        )
        limits = [
            f"SET GLOBAL max_execution_time = {max(1, round(timeout * 1000))}",
            "SET lock_configuration = true",
        ]
        connection.execute(";".join([*setup, "SET enable_progress_bar = false", *limits]))
        if sys.platform != "win32":
            import resource

            with suppress(ValueError):  # A lower limit may be in force.
                resource.setrlimit(resource.RLIMIT_DATA, (_MOST_PROCESS_BYTES, _MOST_PROCESS_BYTES))
        if [statement.type for statement in connection.extract_statements(sql)] != [
            duckdb.StatementType.SELECT
        ]:
            return "error", "it is not one SELECT"
        return "rows", connection.execute(sql).fetchmany(MOST_ROWS + 1)
    except duckdb.InterruptException:
        return "timeout", ""
    except (duckdb.Error, MemoryError) as error:
        return "error", str(error) or "it ran out of memory"


if __name__ == "__main__":
    reply = pickle.dumps(_run(*json.load(sys.stdin)))
    sys.stdout.buffer.write(
        reply if len(reply) <= MOST_BYTES else pickle.dumps(("error", "its result is too large"))
    )
