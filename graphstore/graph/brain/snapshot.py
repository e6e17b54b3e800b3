"""A large imported brain as one DuckDB file in the cache.

A file is written aside, moved into place and never changed, so any number of processes may read it and a
kill leaves the old one. It is loaded in whole, since a query costs milliseconds and a check makes thousands.
"""

import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from secondsource.tools.files import PRIVATE, cache_folder, make_private_folder

FORMAT_VERSION = 7
"""Raise it when the tables change, or when a page would be parsed into another record or other terms."""

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}

log = logging.getLogger(__name__)

Tally = Counter[tuple[str, ...]]


@dataclass
class Snapshot:
    """Files are numbered by their place in the first five columns."""

    paths: list[str] = field(default_factory=list)
    slugs: list[str] = field(default_factory=list)
    stamps: list[int] = field(default_factory=list)
    digests: list[int] = field(default_factory=list)
    records: list[str] = field(default_factory=list)
    terms: Sequence[str] = ()
    """Sorted. The files of term n are postings[ends[n] : ends[n + 1]], in order."""
    ends: Sequence[int] = (0,)
    postings: Sequence[int] = ()
    tally: Tally = field(default_factory=Counter)


def location(folder: Path) -> Path:
    name = hashlib.sha256(bytes(folder)).hexdigest()[:24]
    return cache_folder() / "brains" / f"{name}.v{FORMAT_VERSION}.duckdb"


def load(file: Path) -> Snapshot:
    """The stored snapshot, or an empty one if it is missing, damaged or of another version."""
    if not os.access(file, os.R_OK):
        return Snapshot()
    import duckdb
    import numpy as np

    try:
        with duckdb.connect(config=_SETTINGS) as database:
            # Attached, because DuckDB shares one instance among connections to a path, even a replaced file.
            database.execute(f"ATTACH {_literal(file)} AS brain (READ_ONLY, TYPE duckdb); USE brain")
            if database.execute("SELECT version FROM format").fetchall() != [(FORMAT_VERSION,)]:
                return Snapshot()
            pages = database.execute("SELECT path, slug, stamp, digest, record FROM pages").fetchnumpy()
            terms = database.execute("SELECT term, pages FROM terms").fetchnumpy()
            postings = database.execute("SELECT page FROM postings").fetchnumpy()["page"]
            tally = database.execute("SELECT entry, count FROM tally").fetchall()
    except (duckdb.Error, UnicodeError) as error:
        log.debug("Importing the brain afresh: %s", error)
        return Snapshot()
    paths, slugs, stamps, digests, records = (column.tolist() for column in pages.values())
    return Snapshot(
        paths,
        slugs,
        stamps,
        digests,
        records,
        terms=tuple(terms["term"].tolist()),
        ends=np.concatenate([[0], np.cumsum(terms["pages"])]).data,
        postings=np.ascontiguousarray(postings).data,
        tally=Counter({tuple(json.loads(entry)): count for entry, count in tally}),
    )


def save(file: Path, snapshot: Snapshot) -> None:
    """Store it if that is possible. A brain works without its cache."""
    import duckdb
    from filelock import FileLock, Timeout

    try:
        make_private_folder(file.parent)
        with FileLock(file.with_suffix(".lock"), timeout=0, mode=PRIVATE):
            for abandoned in file.parent.glob(f"{file.stem}.draft-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=file.parent, prefix=f"{file.stem}.draft-") as drafts:
                draft = Path(drafts) / "brain.duckdb"
                _write(draft, snapshot)
                draft.chmod(PRIVATE)
                draft.replace(file)
    except Timeout:
        log.debug("Another process is storing this brain.")
    except (OSError, duckdb.Error) as error:
        cause = str(error).partition("\n")[0]
        log.warning("Cannot cache the brain (%s). Set SECONDSOURCE_CACHE to a writable folder.", cause)


def _write(file: Path, snapshot: Snapshot) -> None:
    import duckdb
    import numpy as np

    text, numbers = partial(np.array, dtype=object), partial(np.array, dtype=np.int64)
    tables = {
        "format": {"version": numbers([FORMAT_VERSION])},
        "pages": {
            "path": text(snapshot.paths),
            "slug": text(snapshot.slugs),
            "stamp": numbers(snapshot.stamps),
            "digest": numbers(snapshot.digests),
            "record": text(snapshot.records),
        },
        "terms": {"term": text(snapshot.terms), "pages": np.diff(snapshot.ends)},
        "postings": {"page": np.asarray(snapshot.postings, dtype=np.int32)},
        "tally": {
            "entry": text([json.dumps(entry) for entry in snapshot.tally]),
            "count": numbers(list(snapshot.tally.values())),
        },
    }
    with duckdb.connect(file, config=_SETTINGS) as database:
        for name, columns in tables.items():
            database.register("staged", columns)
            database.execute(f"CREATE TABLE {name} AS FROM staged")
        # Closing would do this too, but would hide a full disk and leave a file without its tables.
        database.execute("CHECKPOINT")


def _literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"
