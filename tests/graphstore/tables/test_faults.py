"""After a fault comes a right answer or a clear error, and the next run works."""

import gzip
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import duckdb
import openpyxl
import pytest

from secondsource.graphstore.tables.store import run_untrusted
from secondsource.schemas.errors import InputError, StoreError

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="It uses signals and resource limits."),
]

TOTAL = "SELECT sum(fee) FROM t"
PROGRAM = f"""
import os, resource, sys, tempfile
from secondsource.graphstore.tables import opening
from secondsource.tools import cache
from secondsource.schemas.settings import TableSettings
{{}}
print(opening.open_store(sys.argv[1], TableSettings()).rows("{TOTAL}"))
"""


@pytest.fixture
def table(tmp_path, monkeypatch):
    """One that is large enough to be cached, with a cache and a temporary folder of its own."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "t.csv").write_text("fee,note\n" + "".join(f"2,{'x' * 300}{n}\n" for n in range(1000)))
    return tmp_path / "t.csv"


def run_apart(table, fault=""):
    command = [sys.executable, "-B", "-c", PROGRAM.format(fault), table]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def left_over(table):
    return list((table.parent / "temporary").iterdir())


def test_a_killed_import_is_cleared_up_by_the_next(table, opened):
    assert not run_apart(table, "cache.write_atomically = lambda *_: os.kill(os.getpid(), 9)")
    assert left_over(table)
    first, second = opened(table), opened(table)
    assert run_untrusted(first, TOTAL) == second.rows(TOTAL) == [(2000,)]
    first.close()
    second.close()
    assert not left_over(table)


@pytest.mark.parametrize("room", [0, 500])
def test_a_full_disk_costs_only_the_cache(table, room):
    assert run_apart(table, f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))") == "[(2000,)]"
    assert not left_over(table)


def test_a_cache_that_cannot_be_made(table, opened):
    (table.parent / "cache").write_text("in the way")
    assert opened(table).rows(TOTAL) == [(2000,)]


def test_a_damaged_cache_is_rebuilt(table, opened):
    opened(table)
    for file in [file for file in (table.parent / "cache").rglob("*") if file.is_file()]:
        data = file.read_bytes()
        middle = len(data) // 2
        for damaged in (b"", data[:middle], data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]):
            file.write_bytes(damaged)
            assert opened(table).rows(TOTAL) == [(2000,)]
            assert file.read_bytes() != damaged


def test_several_processes_import_one_table(table):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(run_apart, [table] * 2)) == ["[(2000,)]"] * 2
    assert not left_over(table)


def test_an_edit_that_leaves_size_and_times_alone(table, opened, monkeypatch):
    store, before, real = opened(table), table.stat(), Path.stat
    monkeypatch.setattr(Path, "stat", lambda path, **how: before if path == table else real(path, **how))
    table.write_text(table.read_text().replace("2,", "3,"))
    assert opened(table).rows(TOTAL) == [(3000,)]
    assert store.refresh()
    assert store.rows(TOTAL) == [(3000,)]


def test_tables_that_have_gone_are_an_error_each_time(table, opened):
    store = opened(table.parent)
    table.unlink()
    for _ in range(2):
        with pytest.raises(InputError, match="no table"):
            store.refresh()


def test_a_pipe_in_a_folder_is_not_waited_for(tmp_path, opened):
    os.mkfifo(tmp_path / "t.csv")
    with pytest.raises(InputError, match="regular file"):
        opened(tmp_path)


def saved(path):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in (["fee"], [2], [3]):
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(b"fee\n2\n3\n"))
    elif path.suffix == ".parquet":
        duckdb.connect().execute(f"COPY (SELECT unnest([2, 3]) AS fee) TO '{path}'")
    else:
        with closing((sqlite3 if path.suffix == ".db" else duckdb).connect(str(path))) as connection:
            connection.execute("CREATE TABLE t AS SELECT 2 AS fee UNION ALL SELECT 3")
    return path.read_bytes()


@pytest.mark.parametrize("name", ["t.xlsx", "t.csv.gz", "t.parquet", "t.db", "t.duckdb"])
def test_a_file_that_is_cut_short_never_gives_a_wrong_answer(tmp_path, opened, name):
    data = saved(tmp_path / name)
    for length in random.Random(1).sample(range(len(data)), 5):
        (tmp_path / name).write_bytes(data[:length])
        with suppress(InputError, StoreError), closing(opened(tmp_path / name)) as store:
            assert store.rows(TOTAL) == [(5,)]


def test_a_sqlite_page_that_has_lost_a_row(tmp_path, opened):
    data = bytearray(saved(tmp_path / "t.db"))
    rows_on_second_page = int.from_bytes(data[16:18]) + 4
    data[rows_on_second_page] -= 1
    (tmp_path / "t.db").write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        opened(tmp_path)
