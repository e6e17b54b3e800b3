"""Reads the files that cannot be queried where they lie. A reader is imported only for its own format."""

import gzip
import io
import zlib
from pathlib import Path

from secondsource.graphstore.tables.delimited import read_delimited
from secondsource.graphstore.tables.grid import Grid
from secondsource.graphstore.tables.json_lines import read_json_lines
from secondsource.graphstore.tables.sources import Source
from secondsource.schemas.errors import InputError
from secondsource.tools.files import decode, read_file, read_stream
from secondsource.tools.limits import Limit

TEXT = Limit(300_000_000, "bytes", "Save it as Parquet.")
UNPACKED_TEXT = Limit(TEXT.most, "bytes once unpacked", TEXT.cure)


def read_grids(source: Source) -> list[Grid]:
    path = source.files[0]
    match source.format:
        case "delimited":
            return read_delimited(source.title, str(path), _text(path))
        case "json lines":
            return read_json_lines(source.title, str(path), _text(path))
        case "workbook":
            from secondsource.graphstore.tables.workbook import read_workbook

            return read_workbook(path)
        case "sqlite":
            from secondsource.graphstore.tables.sqlite_file import read_sqlite

            return read_sqlite(path)
    return []


def _text(path: Path) -> str:
    data = read_file(path, TEXT)
    if path.suffix.lower() == ".gz":
        try:
            with io.BufferedReader(gzip.open(io.BytesIO(data))) as unpacked:
                data = read_stream(unpacked, str(path), UNPACKED_TEXT)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot unpack {path}: {error}. Check that the file is whole.") from error
    return decode(data, str(path))
