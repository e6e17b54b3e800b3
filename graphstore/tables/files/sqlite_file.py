"""A SQLite file's tables. Its columns may hold any type, so their cells are read as written ones are."""

import sqlite3
from collections import Counter
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path

from secondsource.graphstore.tables.catalog import Outline
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.sheets.grid import Grid, cleaned
from secondsource.graphstore.tables.store import first_line
from secondsource.graphstore.tables.views import Reference
from secondsource.schemas.errors import InputError
from secondsource.tools.files import decode

_TABLES = r"""
    WITH searches AS MATERIALIZED (SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%')
    SELECT name FROM sqlite_master AS own
    WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' AND NOT EXISTS (
        SELECT 1 FROM searches WHERE own.name = searches.name OR own.name GLOB searches.name || '_*')
"""


def _connect(path: Path, timeout: float = 5) -> sqlite3.Connection:
    # Even a reader makes a log beside the file, unless told that nobody is writing.
    in_use = any(Path(f"{path.resolve()}{suffix}").exists() for suffix in ("-wal", "-journal"))
    address = f"{path.resolve().as_uri()}?mode=ro{'' if in_use else '&immutable=1'}"
    return sqlite3.connect(address, timeout, uri=True)


def sqlite_outlines(path: Path) -> list[Outline]:
    with closing(_connect(path, timeout=1)) as connection:

        def listed(select: str, title: str) -> tuple[str, ...]:
            return tuple(name for (name,) in connection.execute(select, [title]))

        return [
            Outline(
                title,
                listed("SELECT name FROM pragma_table_xinfo(?)", title),
                references=listed('SELECT "table" FROM pragma_foreign_key_list(?)', title),
            )
            for (title,) in connection.execute(_TABLES).fetchall()
        ]


def read_sqlite(path: Path, only: Collection[str] = ()) -> list[Grid]:
    """The tables with these titles, or all of them."""
    try:
        with closing(_connect(path)) as connection:
            connection.text_factory = lambda data: decode(data.replace(b"\0", b""), str(path))
            connection.execute("BEGIN")
            # Takes the read lock now, since the test for damage passes over its own failures.
            connection.execute("PRAGMA schema_version")
            _require_whole(connection)
            titles = [title for (title,) in connection.execute(_TABLES) if not only or title in only]
            return [_table(connection, title, path) for title in titles]
    except (sqlite3.Error, UnicodeError) as error:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise InputError(
                f"{path} is locked by a program that is writing to it. Let that finish, and run again."
            ) from error
        raise InputError(
            f"Cannot read {path} as SQLite: {first_line(error)}. Check that the file is whole."
        ) from error


def _require_whole(connection: sqlite3.Connection) -> None:
    """A damaged page may otherwise just yield fewer rows."""
    connection.execute("PRAGMA ignore_check_constraints = true")
    # The test cannot run if an index needs a function that only the file's own program has.
    with suppress(sqlite3.OperationalError):
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it is damaged")


def _table(connection: sqlite3.Connection, title: str, path: Path) -> Grid:
    columns = connection.execute(
        "SELECT name, upper(type), pk FROM pragma_table_xinfo(?)", [title]
    ).fetchall()
    links = connection.execute(
        'SELECT id, "from", "table", "to" FROM pragma_foreign_key_list(?)', [title]
    ).fetchall()
    widths = Counter(link[0] for link in links)
    listed = ", ".join(
        f"CASE {quoted(name)} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE {quoted(name)} END"
        if declared.startswith("BOOL")
        else quoted(name)
        for name, declared, _ in columns
    )
    rows = (
        ["" if value is None or isinstance(value, bytes) else str(value) for value in row]
        for row in connection.execute(f"SELECT {listed} FROM {quoted(title)}")
    )
    return Grid(
        title,
        [name for name, _, _ in columns],
        list(cleaned(f"{path} (table {title!r})", rows)),
        "program",
        warnings=[
            f"{name!r} is binary, and is read as empty." for name, kind, _ in columns if kind == "BLOB"
        ],
        key=tuple(name for name, _, place in sorted(columns, key=lambda column: column[2]) if place),
        references=tuple(
            Reference(column, target, target_column or "")
            for link, column, target, target_column in links
            if widths[link] == 1
        ),
    )
