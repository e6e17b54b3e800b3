"""PDF and Word documents as lines."""

import io
import logging
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from secondsource.schemas.errors import InputError
from secondsource.tools.sources.layout import Line, table_lines

if TYPE_CHECKING:
    from docx.oxml.xmlchemy import BaseOxmlElement
    from docx.table import Table
    from docx.text.paragraph import Paragraph

_log = logging.getLogger(__name__)
_BROKEN_WORD = re.compile(r"(?<=[a-z]{2})-\n([a-z]+\S*) ?")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def pdf_lines(data: bytes, name: str) -> list[Line]:
    from pypdf import PdfReader

    try:
        pages = [page.extract_text() for page in PdfReader(io.BytesIO(data)).pages]
    # A damaged file fails inside the library in many ways.
    except Exception as error:
        raise InputError(
            f"Cannot read the PDF {name}: {error}. Give a whole copy with no password."
        ) from error
    blank = [str(number) for number, text in enumerate(pages, 1) if not text.strip()]
    if len(blank) == len(pages):
        raise InputError(f"{name} holds no text, so it may be a scan. Run OCR on it first.")
    if blank:
        _log.warning("%s has no text on page %s. If it is a scan, run OCR first.", name, ", ".join(blank))
    return [
        (line, f"page {number}")
        for number, text in enumerate(pages, 1)
        for line in _BROKEN_WORD.sub(_rejoined, text.translate(_LIGATURES)).strip().splitlines()
    ]


def _rejoined(broken: re.Match[str]) -> str:
    """ "Sixty-" keeps its hyphen at the end of a line; "har-" does not."""
    is_compound = broken.string.endswith(("ty", "non", "well", "self"), 0, broken.start())
    return f"{'-' * is_compound}{broken[1]}" + "\n" * broken[0].endswith(" ")


def docx_lines(data: bytes, name: str) -> list[Line]:
    from docx import Document
    from docx.oxml import parse_xml
    from docx.table import Table
    from docx.text.paragraph import Paragraph

    try:
        document = Document(io.BytesIO(data))
        lines: list[Line] = []
        # Asked for by path, since the library's own walk skips content controls and tracked insertions.
        outermost = "[not(ancestor::w:tbl or ancestor::w:p)]"
        counts = {"paragraph": 0, "table": 0}
        for element in document.element.xpath(f".//w:p{outermost} | .//w:tbl{outermost}"):
            kind = "table" if element.tag.endswith("}tbl") else "paragraph"
            counts[kind] += 1
            place = f"{kind} {counts[kind]}"
            if kind == "table":
                lines += _docx_table(Table(element, document), place)
            else:
                lines += _docx_paragraph(Paragraph(element, document), place)
        for part in document.part.package.iter_parts():
            if found := re.search(r"/(footnotes|endnotes|header|footer)\d*\.xml$", part.partname):
                for element in parse_xml(part.blob).iterfind(".//{*}p"):
                    lines += [(" ".join(_docx_text(element).split()), found[1]), ("", "")]
    except Exception as error:
        raise InputError(f"Cannot read {name} as a Word document. Save it as DOCX, PDF or text.") from error
    return lines


def _docx_text(element: "BaseOxmlElement") -> str:
    stands_for = {"tab": " ", "br": "\n", "p": "\n", "noBreakHyphen": "-"}
    nodes = element.iter(*(f"{{*}}{tag}" for tag in ("t", *stands_for)))
    return "".join(
        stands_for.get(str(node.tag).rpartition("}")[2]) or node.text or "" for node in nodes
    ).strip()


def _docx_paragraph(paragraph: "Paragraph", place: str) -> Iterator[Line]:
    style = paragraph._p.style or ""
    prefix = "# " if style.startswith(("Heading", "Title", "Ttulo")) else ""
    for line in _docx_text(paragraph._p).splitlines():
        yield prefix + line, place
    yield "", place


def _docx_table(table: "Table", place: str) -> Iterator[Line]:
    rows = [[_docx_text(cell._tc) for cell in row.cells] for row in table.rows]
    # Two columns that start with a figure are names and values, with no header.
    has_header = any(len(row) > 2 or not re.search(r"\d", "".join(row)) for row in rows[:1])
    return table_lines([(row, f"{place}, row {number}") for number, row in enumerate(rows, 1)], has_header)
