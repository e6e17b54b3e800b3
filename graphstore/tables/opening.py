"""Opens a store of tables from what the user named."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from secondsource.graphstore.tables.files.reading import read_delimited
from secondsource.graphstore.tables.servers.warehouses.address import (
    SPARK,
    WAREHOUSES,
    WarehouseAddress,
    parse_spark,
    parse_warehouse,
)
from secondsource.graphstore.tables.servers.warehouses.opening import is_connection, open_warehouse
from secondsource.graphstore.tables.sheets.grid import Grid
from secondsource.graphstore.tables.store import HeldTables, RowStore, Store
from secondsource.graphstore.tables.wide_store import Listed, WideStore
from secondsource.schemas.base import Value
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import TableSettings

if TYPE_CHECKING:
    from secondsource.graphstore.tables.servers.postgres_address import Address

StoreSpec = str | os.PathLike[str] | RowStore | HeldTables | Sequence[Mapping[str, object]]
"""A path, a server's URL, or tables given as {"name", "caption"?, "csv"}."""

# A URL that has been through Path has lost one of its slashes.
_URL = re.compile(r"\s*(?:jdbc:)?([a-z][a-z0-9]+)(\+\w+)?://?(.*)", re.IGNORECASE | re.DOTALL)


class _InlineTable(Value):
    name: str
    caption: str | None = None
    csv: str


def open_store(spec: StoreSpec, settings: TableSettings, use_cache: bool = True) -> Store:
    """Reads the store's schema. The caller closes it. Without `use_cache`, a warehouse is profiled anew."""
    origin: Path | list[Grid]
    if isinstance(spec, RowStore):
        from secondsource.graphstore.tables.files.local_store import GivenRows

        return GivenRows(spec, settings)
    if isinstance(spec, HeldTables) and is_connection(spec.held):
        return _as_needed(open_warehouse(spec.held, settings, use_cache), settings)
    if isinstance(spec, HeldTables):
        from secondsource.graphstore.tables.frames.held_stores import ConnectionStore, FrameStore

        if isinstance(spec.held, Mapping):
            return FrameStore(spec.held, settings)
        return _as_needed(ConnectionStore(spec.held, settings), settings)
    if not isinstance(spec, str | os.PathLike):
        origin = _inline_grids(spec)
    elif address := server_address(text := os.fspath(spec)):
        if isinstance(address, WarehouseAddress):
            return _as_needed(open_warehouse(address, settings, use_cache), settings)
        from secondsource.graphstore.tables.servers.postgres_store import PostgresStore

        return _as_needed(PostgresStore(address, settings), settings)
    elif not text or (re.search(r"password\s*=|:.*@", text) and not os.path.lexists(text)):
        # It may hold a password, so it is not repeated.
        raise InputError("The tables are named by neither a path nor a database's URL. Give one of those.")
    else:
        origin = Path(text).expanduser()
    from secondsource.graphstore.tables.files.local_store import LocalStore
    from secondsource.graphstore.tables.files.wide_files import ListedFiles, is_wide

    if isinstance(origin, Path) and is_wide(origin):
        return WideStore(ListedFiles(origin, settings), settings)
    return LocalStore(origin, settings)


def server_address(spec: str) -> "Address | WarehouseAddress | None":
    """The address in a URL, or None for a path."""
    if not (url := _URL.fullmatch(spec)):
        return None
    kind, rest = url[1].lower(), url[3].strip()
    if kind == SPARK:
        return parse_spark(rest)
    if kind in WAREHOUSES:
        return parse_warehouse(kind, url[2] or "", rest)
    if kind not in ("postgres", "postgresql"):
        known = ", ".join(f"{each}://" for each in ("postgresql", SPARK, *WAREHOUSES))
        raise InputError(f"Cannot open a {url[1]}:// address. Name a file, a folder or one of {known}.")
    from secondsource.graphstore.tables.servers.postgres_address import parse_address

    return parse_address(f"postgresql://{rest}")


def _as_needed(store: Listed, settings: TableSettings) -> Store:
    """The store, whose tables are opened only when a claim needs them if there are very many."""
    return WideStore(store, settings) if store.outlines else store


def _inline_grids(tables: Sequence[Mapping[str, object]]) -> list[Grid]:
    if not isinstance(tables, Sequence) or not tables:
        raise InputError('No tables were given. Give a list of {"name", "csv"}.')
    grids = []
    for number, given in enumerate(tables, 1):
        try:
            table = _InlineTable.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"Table {number}, {''.join(map(str, problem['loc'])) or 'as a whole'}: {problem['msg']}. "
                'Give "name", "csv" and, if you like, "caption", each as text.'
            ) from None
        if not (found := read_delimited(table.name, table.name, table.csv.removeprefix("\ufeff"))):
            raise InputError(f"The table {table.name!r} is empty. Give its header and rows as CSV.")
        found[0].caption = " ".join(filter(None, [table.caption, found[0].caption]))
        grids += found
    return grids
