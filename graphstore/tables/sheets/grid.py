"""A table whose cells are still as they were written, and how large one may be."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from secondsource.graphstore.tables.schema import Doubt
from secondsource.graphstore.tables.views import Reference
from secondsource.tools.documents.sheets.cells import clean_row
from secondsource.tools.limits import Limit

COLUMNS = Limit(1000, "columns", "Save it as Parquet.")
CELLS = Limit(20_000_000, "cells", "Save it as Parquet.")

Origin = Literal["program", "commas", "semicolons", "tabs"]
"""What wrote the cells, or what separates them. It tells how likely a decimal comma is."""


@dataclass
class Grid:
    title: str
    headers: list[str]
    rows: list[list[str]]
    origin: Origin
    caption: str = ""
    notes: str = ""
    """What is written beneath the table."""
    warnings: list[str] = field(default_factory=list)
    key: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    doubts: list[Doubt] = field(default_factory=list)
    lines: Sequence[int] = ()
    """Where each row stands in its sheet, if it came from one."""


def cleaned(name: str, sheet: Iterable[list[str]]) -> Iterator[list[str]]:
    """The rows with their cells cleaned, within the limits on size."""
    widest = count = 0
    for row in sheet:
        # Short rows are filled out later, so each counts as the widest does.
        widest, count = max(widest, len(row)), count + bool(row)
        COLUMNS.enforce(widest, name)
        CELLS.enforce(widest * count, name)
        yield clean_row(row)
