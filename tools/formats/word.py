"""A Word document as parts, with its text boxes, notes, headers and footers."""

import io
import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from xml.etree.ElementTree import Element, ParseError, fromstring
from zlib import error as zlib_error

from secondsource.schemas.errors import InputError
from secondsource.tools.files import decode
from secondsource.tools.formats.html_page import read_html
from secondsource.tools.formats.parts import Paragraph, Part, Role, Run, as_note, grid_parts, is_blank
from secondsource.tools.formats.running_heads import running_heads
from secondsource.tools.limits import NESTING, Limit, enforce_expansion

WORD_TEXT = Limit(100_000_000, "bytes of unpacked text", "Split it, or save it as plain text.")
WORD_TAGS = Limit(2_000_000, "tags", "Split it, or save it as plain text.")

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, formatting, and the second copy of a drawing that is kept for older programs.
_UNSEEN = ("del", "moveFrom", "pPr", "rPr", "Fallback")
_FIELD_LINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
_WIDEST_SPAN = 63


def read_word(data: bytes, name: str) -> list[Part]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            enforce_expansion(archive, name)
            return list(_Document(archive, name).parts())
    except RecursionError as error:
        raise NESTING.passed_by(name) from error
    except (
        zipfile.BadZipFile,
        zlib_error,
        ParseError,
        LookupError,
        EOFError,
        ValueError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"Cannot read {name} as a Word document. Save it as DOCX, PDF or text, with no password."
        ) from error


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element | None, name: str) -> str:
    """By its local name, since strict and transitional files use different namespaces."""
    found = {} if element is None else element.attrib
    return next((value for key, value in found.items() if key.rpartition("}")[2] == name), "")


def _find(element: Element | None, path: str) -> Element | None:
    return None if element is None else element.find("/".join(f"{{*}}{tag}" for tag in path.split("/")))


def _value(element: Element | None, path: str) -> str:
    return _attribute(_find(element, path), "val")


def _is_on(element: Element | None, path: str) -> bool:
    return _find(element, path) is not None and _value(element, path) not in ("0", "false", "off")


def _children(element: Element, *tags: str) -> Iterator[Element]:
    """The nearest elements with these tags, looking through content controls and tracked insertions."""
    for child in element:
        if _tag(child) in tags:
            yield child
        elif _tag(child) not in _UNSEEN:
            yield from _children(child, *tags)


def _with_paragraphs_joined(blocks: list[Element]) -> Iterator[Element]:
    """A paragraph whose end is deleted or hidden runs on into the next."""
    carried: list[Element] = []
    for block, following in zip_longest(blocks, blocks[1:]):
        runs_on = _find(block, "pPr/rPr") is not None and any(
            _is_on(block, f"pPr/rPr/{mark}") for mark in ("del", "moveFrom", "vanish")
        )
        if runs_on and following is not None and _tag(following) == "p":
            carried += (child for child in block if _tag(child) != "pPr")
        else:
            block[:0], carried = carried, []
            yield block


class _Document:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.archive, self.name = archive, name
        self.members = set(archive.namelist())
        self.bytes_read = self.tags_read = 0
        self.styles = self._by_id("word/styles.xml", "style", "styleId")
        self.lists = self._by_id("word/numbering.xml", "num", "numId")
        self.list_formats = self._by_id("word/numbering.xml", "abstractNum", "abstractNumId")
        self.counts: Counter[str] = Counter()
        self.targets: dict[str, str] = {}
        """What the relationship ids of the member being read point to."""
        self.field = ""
        """The instruction of the field whose result is being read."""

    def _read(self, member: str) -> bytes:
        self.bytes_read += self.archive.getinfo(member).file_size
        WORD_TEXT.enforce(self.bytes_read, self.name)
        markup = self.archive.read(member)
        self.tags_read += markup.count(b"<")
        WORD_TAGS.enforce(self.tags_read, self.name)
        return markup

    def _by_id(self, member: str, tag: str, key: str) -> dict[str, Element]:
        root = fromstring(self._read(member)) if member in self.members else ()
        return {_attribute(element, key): element for element in root if _tag(element) == tag}

    def _open(self, member: str) -> Element:
        folder, file = posixpath.split(member)
        related = self._by_id(f"{folder}/_rels/{file}.rels", "Relationship", "Id")
        self.targets = {key: _attribute(element, "Target") for key, element in related.items()}
        return fromstring(self._read(member))

    def _named(self, pattern: str) -> list[str]:
        return sorted(member for member in self.members if re.fullmatch(rf"word/{pattern}\d*\.xml", member))

    def parts(self) -> Iterator[Part]:
        yield from self._blocks(self._open(self._named("document")[0]))
        for kind in ("footnote", "endnote"):
            for member in self._named(f"{kind}s"):
                for note in self._open(member):
                    yield from as_note(self._blocks(note, f"{kind}s"), _note_key(kind, note))
        # SmartArt and charts keep their words apart from the body.
        for member in self._named("(diagrams/data|charts/chart)"):
            yield from self._blocks(self._open(member), "figure")
        for place in ("header", "footer"):
            yield from running_heads(
                part for member in self._named(place) for part in self._blocks(self._open(member), place)
            )

    def _place(self, noun: str) -> str:
        self.counts[noun] += 1
        return f"{noun} {self.counts[noun]}"

    def _blocks(self, parent: Element, place: str = "") -> Iterator[Part]:
        for block in _with_paragraphs_joined(list(_children(parent, "p", "tbl", "altChunk"))):
            if _tag(block) == "p":
                yield from self._paragraph(block, place or self._place("paragraph"))
            elif _tag(block) == "tbl":
                yield from self._table(block, place or self._place("table"))
            else:
                yield from self._embedded(self.targets[_attribute(block, "id")])

    def _embedded(self, target: str) -> list[Part]:
        """A file that Word merges in when it opens the document."""
        if not target.endswith((".html", ".htm", ".xhtml")):
            raise InputError(f"{self.name} embeds another document. Open it in Word and save it again.")
        member = posixpath.join("word", target).lstrip("/")
        return read_html(decode(self._read(member), self.name), self.name)

    def _paragraph(self, element: Element, place: str) -> Iterator[Part]:
        boxes: list[Element] = []
        runs = list(self._runs(element, Run(""), boxes))
        if not is_blank(runs):
            yield self._styled(Paragraph(runs, place), element)
        for box in boxes:
            yield from self._blocks(box, place)

    def _styled(self, paragraph: Paragraph, element: Element) -> Paragraph:
        style = self.styles.get(_value(element, "pPr/pStyle"))
        # A style's id is translated, but its name is not.
        style_name = (_value(style, "name") or _value(element, "pPr/pStyle")).lower()
        if heading := re.fullmatch(r"heading ?(\d)|title", style_name):
            return replace(paragraph, kind="heading", level=int(heading[1] or 1))
        if style_name == "source code":
            return replace(paragraph, kind="code")
        list_id = _value(element, "pPr/numPr/numId") or _value(style, "pPr/numPr/numId")
        if list_id in ("", "0"):
            return paragraph
        depth = _value(element, "pPr/numPr/ilvl") or "0"
        formats = self.list_formats.get(_value(self.lists.get(list_id), "abstractNumId"), ())
        level = next((level for level in formats if _attribute(level, "ilvl") == depth), None)
        self.counts[f"list {list_id} {depth}"] += 1
        number = str(self.counts[f"list {list_id} {depth}"]) if _value(level, "numFmt") == "decimal" else ""
        return replace(paragraph, kind="item", level=int(depth) + 1, label=number)

    def _runs(self, parent: Element, style: Run, boxes: list[Element]) -> Iterator[Run]:
        for element in parent:
            tag = _tag(element)
            if tag == "t":
                target = _FIELD_LINK.match(self.field)
                yield style._replace(text=element.text or "", link=target[1] if target else style.link)
            elif tag in _CHARACTERS:
                yield Run(_CHARACTERS[tag], bold=style.bold)
            elif tag in ("footnoteReference", "endnoteReference"):
                yield Run(_note_key(tag.removesuffix("Reference"), element), "note")
            elif tag == "docPr":
                yield Run(_attribute(element, "descr"), "picture")
            elif tag == "txbxContent":
                boxes.append(element)
            elif tag == "instrText":
                self.field += element.text or ""
            elif tag == "fldChar" and _attribute(element, "fldCharType") != "separate":
                self.field = ""
            elif tag not in _UNSEEN and not (tag == "r" and self._is_hidden(element)):
                yield from self._runs(element, self._style_within(element, style), boxes)

    def _is_hidden(self, run: Element) -> bool:
        is_own = _find(run, "rPr/vanish") is not None
        return _is_on(run if is_own else self.styles.get(_value(run, "rPr/rStyle")), "rPr/vanish")

    def _style_within(self, element: Element, outer: Run) -> Run:
        if _tag(element) == "hyperlink":
            return outer._replace(link=self.targets.get(_attribute(element, "id"), ""))
        if _tag(element) != "r":
            return outer
        role: Role = "raised" if _value(element, "rPr/vertAlign") == "superscript" else "text"
        if _is_on(element, "rPr/strike") or _is_on(element, "rPr/dstrike"):
            role = "struck"
        is_bold = _is_on(element, "rPr/b") or _is_on(self.styles.get(_value(element, "rPr/rStyle")), "rPr/b")
        return outer._replace(role=role, bold=is_bold)

    def _table(self, table: Element, place: str) -> list[Part]:
        rows: list[tuple[list[list[Part]], str]] = []
        for number, row in enumerate(_children(table, "tr"), 1):
            at = f"{place}, row {number}"
            cells: list[list[Part]] = [[] for _ in range(_span(row, "trPr/gridBefore", 0))]
            for cell in _children(row, "tc"):
                parts = list(self._blocks(cell, at))
                above = rows[-1][0][len(cells) : len(cells) + 1] if rows else []
                is_merged = (
                    _find(cell, "tcPr/vMerge") is not None and _value(cell, "tcPr/vMerge") != "restart"
                )
                cells.append(above[0] if is_merged and above and not parts else parts)
                cells += [[] for _ in range(_span(cell, "tcPr/gridSpan", 1) - 1)]
            rows.append((cells, at))
        is_marked = _is_on(next(_children(table, "tr"), None), "trPr/tblHeader")
        return grid_parts(rows, True if is_marked else None)


def _span(element: Element, path: str, default: int) -> int:
    return min(int(_value(element, path) or default), _WIDEST_SPAN)


def _note_key(kind: str, element: Element) -> str:
    return f"{'e' if kind == 'endnote' else ''}{_attribute(element, 'id')}"
