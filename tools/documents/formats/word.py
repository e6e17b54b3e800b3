"""A Word document as parts, with its text boxes, notes, headers and footers. mammoth reads it."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from mammoth import documents, docx

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.formats.parts import (
    MergedCells,
    Paragraph,
    Part,
    Role,
    Run,
    as_note,
    grid_parts,
    is_blank,
)
from secondsource.tools.documents.formats.running_heads import running_heads
from secondsource.tools.documents.formats.word_markup import WIDEST_SPAN, WordMarkup
from secondsource.tools.limits import NESTING, enforce_expansion

_ROLES: dict[str, Role] = {"superscript": "raised", "subscript": "lowered"}


def read_word(data: bytes, name: str) -> list[Part]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            enforce_expansion(archive, name)
            markup = WordMarkup(archive, name)
        return list(_Document(markup).parts(docx.read(markup.rewritten()).value))
    except InputError:
        raise
    except RecursionError as error:
        raise NESTING.passed_by(name) from error
    # A damaged file fails inside the libraries in many ways.
    except Exception as error:
        raise InputError(
            f"Cannot read {name} as a Word document. Save it as DOCX, PDF or text, with no password."
        ) from error


class _Document:
    def __init__(self, markup: WordMarkup) -> None:
        self.markup = markup
        self.counts: Counter[str] = Counter()
        self.notes: dict[str, Any] = {}
        """The reference to each note that has been called, by its key."""

    def parts(self, document: Any) -> Iterator[Part]:
        blocks = document.children
        header, footer = (blocks.index(documents.Bookmark(place)) for place in ("header", "footer"))
        yield from self._blocks(blocks[:header])
        for key, reference in list(self.notes.items()):
            body = document.notes.resolve(reference).body
            yield from as_note(self._blocks(body, f"{reference.note_type}s"), key)
        yield from (part for part in self.markup.figure_texts() if not is_blank(part.runs))
        yield from running_heads(self._blocks(blocks[header:footer], "header"))
        yield from running_heads(self._blocks(blocks[footer:], "footer"))

    def _counted(self, what: str) -> int:
        self.counts[what] += 1
        return self.counts[what]

    def _insert(self, element: Any) -> object:
        return self.markup.inserts.get(element.name) if isinstance(element, documents.Bookmark) else None

    def _blocks(self, blocks: Iterable[Any], place: str = "") -> Iterator[Part]:
        for block in blocks:
            if isinstance(block, documents.Table):
                yield from self._table(block, place or f"table {self._counted('table')}")
            elif isinstance(embedded := self._insert(block), list):
                yield from embedded
            elif isinstance(block, documents.HasChildren):
                at = place or f"paragraph {self._counted('paragraph')}"
                paragraph = Paragraph(list(self._runs([block], Run(""))), at)
                if not is_blank(paragraph.runs):
                    is_styled = isinstance(block, documents.Paragraph)
                    yield self._styled(paragraph, block) if is_styled else paragraph

    def _styled(self, paragraph: Paragraph, block: Any) -> Paragraph:
        # A style's id is translated, but its name is not.
        style = (block.style_name or block.style_id or "").lower()
        if heading := re.fullmatch(r"heading ?(\d)|title", style):
            return replace(paragraph, kind="heading", level=int(heading[1] or 1))
        if style == "source code":
            return replace(paragraph, kind="code")
        if block.numbering is None:
            return paragraph
        depth, own_list = int(block.numbering.level_index), self._insert(block.children[-1])
        number = self._counted(f"list {own_list if isinstance(own_list, str) else style} {depth}")
        label = str(number) if block.numbering.is_ordered and not depth else ""
        return replace(paragraph, kind="item", level=depth + 1, label=label)

    def _runs(self, elements: Iterable[Any], style: Run) -> Iterator[Run]:
        for element in elements:
            match element:
                case documents.Text():
                    yield style._replace(text=element.value.replace("\u2011", "-"))
                case documents.Tab():
                    yield Run(" ", bold=style.bold)
                case documents.Break():
                    yield Run("\n", bold=style.bold)
                case documents.Checkbox():
                    yield style._replace(text="☒" if element.checked else "☐")
                case documents.NoteReference():
                    key = f"{'e' if element.note_type == 'endnote' else ''}{element.note_id}"
                    self.notes[key] = element
                    yield Run(key, "note")
                case documents.Bookmark() if isinstance(picture := self._insert(element), Run):
                    yield picture
                case documents.Hyperlink():
                    yield from self._runs(element.children, style._replace(link=element.href or ""))
                case documents.Run():
                    role = "struck" if element.is_strikethrough else _ROLES.get(element.vertical_alignment)
                    within = style._replace(role=role or "text", bold=element.is_bold)
                    yield from self._runs(element.children, within)
                case documents.HasChildren():
                    yield from self._runs(element.children, style)

    def _table(self, table: Any, place: str) -> list[Part]:
        grid = MergedCells()
        rows = [row for row in table.children if isinstance(row, documents.TableRow)]
        for number, row in enumerate(rows, 1):
            at = f"{place}, row {number}"
            grid.rows.append(([], at))
            for cell in (cell for cell in row.children if isinstance(cell, documents.TableCell)):
                grid.fill_from_above()
                parts = list(self._blocks(cell.children, at))
                grid.add(parts, min(cell.colspan, WIDEST_SPAN), cell.rowspan)
            grid.fill_from_above()
        return grid_parts(grid.rows, True if rows and rows[0].is_header else None)
