"""How a case names its evidence, so that a suite can be moved or shared together with it."""

import os
from collections.abc import Iterable
from pathlib import Path

from secondsource.graphstore.tables.opening import server_address


def relative(place: str | Path, folder: Path) -> str:
    return Path(os.path.relpath(Path(place).expanduser().resolve(), folder.resolve())).as_posix()


def database(db: str, folder: Path) -> str:
    """A server's address is given without its password, and with any options, such as those for TLS."""
    if address := server_address(db):
        return address.without_password if "?" in db or ";" in db else address.name
    return relative(db, folder)


def by_path(places: Iterable[str | Path], folder: Path) -> list[dict[str, str]]:
    """As a case lists sources and records."""
    return [{"path": relative(place, folder)} for place in places]
