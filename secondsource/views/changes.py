"""What mending changed: the diff, and each correction as was, now and source."""

from collections.abc import Sequence
from difflib import unified_diff

from rich.table import Table
from rich.text import Text

from secondsource.schemas.report import Correction
from secondsource.views.wording import one_line, printable

_STYLES = {"-": "red", "+": "green", "@": "dim"}


def diff_lines(old: str, new: str) -> list[str]:
    """A unified diff, without the names of files."""
    ours, theirs = ([line.removesuffix("\r") for line in text.split("\n")] for text in (old, new))
    return [printable(line) for line in unified_diff(ours, theirs, n=0, lineterm="")][2:]


def render_diff(old: str, new: str) -> Table | Text:
    if old == new:
        return Text("None.")
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for line in diff_lines(old, new):
        sign, rest = ("", line) if line.startswith("@") else (line[0], line[1:])
        grid.add_row(sign, Text(rest), style=_STYLES.get(line[0]))
    return grid


def render_corrections(corrections: Sequence[Correction]) -> list[Table]:
    grids = []
    for correction in corrections:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style="dim", no_wrap=True)
        grid.add_column(overflow="fold")
        grid.add_row("Was", Text(one_line(correction.was), "red"))
        grid.add_row(
            "Now", Text(one_line(correction.now), "green") if correction.now else Text("(cut)", "dim")
        )
        grid.add_row("Source", Text(one_line(correction.source)))
        grids.append(grid)
    return grids
