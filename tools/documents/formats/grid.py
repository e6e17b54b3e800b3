"""The rows and cells of a table with merged cells, as far as it has been read."""

import re
from dataclasses import dataclass, field

from secondsource.tools.documents.formats.parts import Paragraph, Part, words_of


@dataclass
class Grid:
    """A table that is still open."""

    rows: list[tuple[list[list[Part]], str]] = field(default_factory=list)
    cell: list[Part] | None = None
    first_tags: list[str] = field(default_factory=list)
    """Whether each cell of the first row is a "th" or a "td"."""
    reaching_down: dict[int, tuple[int, list[Part]]] = field(default_factory=dict)
    """By column: a cell that spans rows, after the number of rows that the table has when it ends."""

    def fill_from_above(self) -> int:
        cells = self.rows[-1][0]
        before = len(cells)
        while (above := self.reaching_down.get(len(cells))) and above[0] >= len(self.rows):
            cells.append(above[1])
        return len(cells) - before

    def add(self, cell: list[Part], width: int, height: int) -> None:
        """Puts a cell at the end of the last row. Empty ones follow it if it spans columns."""
        cells = self.rows[-1][0]
        for each in [cell, *([] for _ in range(width - 1))]:
            self.reaching_down[len(cells)] = len(self.rows) + height - 1, each
            cells.append(each)

    def has_header(self) -> bool:
        """Word processors mark no header cells, so a first row in bold, or wide and all words, is one too."""
        if "th" in self.first_tags:
            return self.first_tags[-1] == "th"
        cells = self.rows[0][0] if self.rows else []
        runs = [run for cell in cells for part in cell if isinstance(part, Paragraph) for run in part.runs]
        is_bold = all(run.bold for run in runs if run.text.strip())
        return len(self.rows) > 1 and (is_bold or (len(cells) > 2 and not re.search(r"\d", words_of(runs))))
