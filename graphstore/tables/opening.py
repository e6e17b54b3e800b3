"""Opens a store of tables from what the user named."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from secondsource.graphstore.tables.delimited import read_delimited
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.settings import TableSettings
from secondsource.tools.files import read_text

StoreSpec = str | os.PathLike[str] | Sequence[Mapping[str, object]]


def open_store(spec: StoreSpec, settings: TableSettings) -> Store:
    from secondsource.graphstore.tables.local_store import LocalStore

    if isinstance(spec, str | os.PathLike):
        path = Path(spec)
        files = sorted(path.glob("*.csv")) if path.is_dir() else [path]
        grids = [read_delimited(file.stem, read_text(file)) for file in files]
        return LocalStore(str(path), [grid for grid in grids if grid], settings)
    inline = []
    for table in spec:
        if grid := read_delimited(str(table["name"]), str(table["csv"])):
            grid.caption = str(table.get("caption") or grid.caption)
            inline.append(grid)
    return LocalStore("the given tables", inline, settings)
