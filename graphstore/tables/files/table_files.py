"""Which files a path stands for, and whether they have changed."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from secondsource.schemas.errors import InputError

Format = Literal["delimited", "json lines", "workbook", "sqlite", "parquet", "duckdb", "unread"]

_SUFFIXES: dict[Format, tuple[str, ...]] = {
    "delimited": (".csv", ".tsv", ".tab", ".psv"),
    "json lines": (".jsonl", ".ndjson"),
    "workbook": (".xlsx", ".xlsm"),
    "parquet": (".parquet", ".pq"),
    "unread": (".xls", ".xlsb", ".ods", ".numbers", ".json", ".gz", ".zip", ".arrow", ".feather"),
}
_FORMAT_OF = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}
_DATABASES = (".db", ".sqlite", ".sqlite3", ".db3", ".duckdb", ".ddb")
_PART = re.compile(r"(?:part|chunk)[-_.]?[0-9].*|data_[0-9]{1,3}|[0-9a-f_-]{16,}")
_MOST_HASHED = 16_000_000
_LOGS = ("-wal", ".wal")
FORMATS = "CSV, TSV, JSON Lines, xlsx, Parquet, SQLite or DuckDB"


@dataclass(frozen=True)
class TableFile:
    title: str
    format: Format
    files: tuple[Path, ...]
    """Only a Parquet table has several."""
    names: tuple[tuple[str, str], ...] = ()
    """In a wide store, the titles of the tables that are to be read, each with its name."""

    @property
    def in_place(self) -> bool:
        return self.format in ("parquet", "duckdb")


class Stamp(NamedTuple):
    """What differs once a file has been written to."""

    path: str
    size: int
    modified: int
    changed: int
    inode: int
    digest: str


Identity = tuple[Stamp, ...]


def find_table_files(path: Path) -> list[TableFile]:
    try:
        if path.is_dir():
            return _in_folder(path.absolute())
        _require_regular(path)
        kind = _database_format(path) or _format(path)
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename or path}: {error.strerror}. Check the path and its permissions."
        ) from error
    if kind is None and path.suffix.lower() in (".txt", ""):
        kind = "delimited"
    if kind is None or kind == "unread":
        raise InputError(f"{path} is not a kind of table that can be read. Save it as {FORMATS}.")
    return [TableFile(_title(path), kind, (path.absolute(),))]


def identity(sources: Sequence[TableFile]) -> Identity:
    stamps = []
    for source in sources:
        for file in source.files:
            with suppress(OSError):
                stamps.append(_stamp(file, hashed=not source.in_place and source.format != "unread"))
        for log in _LOGS if source.format in ("sqlite", "duckdb") else ():
            with suppress(OSError):
                # A reader may touch a log's metadata, but never its contents.
                stamps.append(_stamp(Path(f"{source.files[0].resolve()}{log}"))._replace(changed=0))
        if source.names:
            stamps.append(Stamp(repr(source.names), 0, 0, 0, 0, ""))
    return tuple(stamps)


def _stamp(file: Path, hashed: bool = False) -> Stamp:
    """An edit within one tick of the file system's clock shows only in the contents.

    Their start is enough: a larger file takes longer than a tick to read, and is stamped again after that.
    """
    stat, digest = file.stat(), ""
    if hashed:
        with file.open("rb") as opened:
            digest = hashlib.sha256(opened.read(min(stat.st_size, _MOST_HASHED))).hexdigest()
    return Stamp(str(file), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino, digest)


def _require_regular(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Save the table to one.")


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _title(path: Path) -> str:
    return _unpacked(path).stem


def _format(path: Path) -> Format | None:
    """By its name. Only text may be compressed."""
    inner = _FORMAT_OF.get(_unpacked(path).suffix.lower())
    return inner if inner in ("delimited", "json lines") else _FORMAT_OF.get(path.suffix.lower())


def _database_format(path: Path) -> Format | None:
    with path.open("rb") as file:
        start = file.read(16)
    if start == b"SQLite format 3\0":
        return "sqlite"
    return "duckdb" if start[8:12] == b"DUCK" and b"\0" in start else None


def _is_shown(path: Path) -> bool:
    return not path.name.startswith((".", "~$", "_temporary", "_delta_log"))


def _parts(folder: Path) -> tuple[Path, ...]:
    """The files of one Parquet table that was written in parts."""
    files = sorted(file for file in folder.rglob("*.parquet") if file.is_file())
    files = [file for file in files if all(_is_shown(Path(step)) for step in file.relative_to(folder).parts)]
    paths = [file.relative_to(folder) for file in files]
    named_as_parts = all(
        all("=" in step for step in path.parts[:-1]) and (len(path.parts) > 1 or _PART.fullmatch(path.stem))
        for path in paths
    )
    # A Delta table keeps the files of rows that were deleted.
    return tuple(files) if named_as_parts and not (folder / "_delta_log").exists() else ()


def _in_folder(folder: Path) -> list[TableFile]:
    own_parts = _parts(folder)
    sources = [TableFile(folder.resolve().name, "parquet", own_parts)] if own_parts else []
    for entry in filter(_is_shown, sorted(folder.iterdir())):
        suffix = entry.suffix.lower()
        if entry.is_dir():
            if not own_parts and (parts := _parts(entry)):
                sources.append(TableFile(entry.name.removesuffix(".parquet"), "parquet", parts))
            elif not own_parts and any(file.suffix.lower() in _FORMAT_OF for file in entry.iterdir()):
                sources.append(TableFile(entry.name, "unread", (entry,)))
        elif entry not in own_parts and (suffix in _FORMAT_OF or suffix in _DATABASES):
            _require_regular(entry)
            kind = _database_format(entry) if suffix in _DATABASES else _format(entry)
            sources.append(TableFile(_title(entry), kind or "unread", (entry,)))
    return sources
