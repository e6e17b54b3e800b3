"""The body of a page as passages of plain text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from secondsource.graphstore.graph.brain.markup import CITATION, plain_text, without_hidden
from secondsource.graphstore.graph.brain.parsing import Parsed
from secondsource.graphstore.graph.brain.records import PagePassage, PassageKind
from secondsource.graphstore.graph.brain.timeline import (
    BACKLINK,
    LedgerRow,
    dated_entry,
    is_marker,
    ledger_rows,
    timeline_lines,
)
from secondsource.tools.documents.block_parser import block_parser
from secondsource.tools.documents.markup import LINE_END, STRUCK_ELEMENT
from secondsource.tools.text.names import name_key
from secondsource.tools.values.cell_dates import iso_date

_STRUCK = re.compile(f"~~.+?~~|{STRUCK_ELEMENT.pattern}", STRUCK_ELEMENT.flags)
_DATED_HEADING = re.compile(r"(\d{4}-\d\d-\d\d)\s*(?:$|(?:--|[-–—|:])\s*(.*))")
_WIKILINK_PIPE = re.compile(r"(\[\[[^\[\]|]*)(?<!\\)\|")


class _Block(NamedTuple):
    text: str
    first: int
    last: int
    heading_level: int = 0
    row: LedgerRow | None = None


def file_lines(parsed: Parsed) -> Callable[[int, int], str]:
    """Cuts the lines from first to last out of the file, with their own line ends."""
    ends = list(LINE_END.finditer(parsed.text))
    starts = [0, *(end.end() for end in ends)]
    stops = [*(end.start() for end in ends), len(parsed.text)]
    # Every value of a long list on one line quotes that line, and they share the one copy.
    return cache(lambda first, last: parsed.text[starts[first - 1] : stops[min(last, len(stops)) - 1]])


def passages(
    parsed: Parsed, slug: str, locate: Callable[[str], tuple[str, str] | None]
) -> Iterator[PagePassage]:
    timeline = timeline_lines(parsed.body.split("\n"))
    cut = file_lines(parsed)
    heading, section_date, previous = "", "", 0
    for block in _blocks(parsed.body):
        if timeline and previous <= timeline.start < block.first:
            heading = section_date = ""
        previous, markdown = block.first, block.text
        if block.heading_level:
            dated = _DATED_HEADING.match(markdown) if block.heading_level > 1 else None
            section_date = iso_date(dated[1]) if dated else ""
            heading = plain_text(markdown, locate)[0]
            heading = "" if name_key(heading) == name_key(parsed.record.title) else heading
            markdown = dated[2] or "" if dated else ""
        kind: PassageKind = "timeline" if section_date or block.first - 1 in timeline else "summary"
        passage = PagePassage(slug, kind, markdown, (), heading, block.first, cut(block.first, block.last))
        passage = _from_ledger(passage, block.row) if block.row else _dated(passage, section_date)
        markdown, struck = _without_struck(passage.text)
        text, links = plain_text(markdown, locate)
        if text:
            yield replace(passage, text=text, links=links, superseded=struck or passage.superseded)


def _dated(passage: PagePassage, section_date: str) -> PagePassage:
    struck = passage.text.startswith("~~") and passage.text.endswith("~~") and passage.text.count("~~") == 2
    if entry := dated_entry(passage.text[2:-2] if struck else passage.text):
        kind: PassageKind = "backlink" if entry[1].startswith(BACKLINK) else "timeline"
        return replace(passage, kind=kind, date=entry[0], text=entry[1], superseded=struck)
    cited = (iso_date(source.rpartition(",")[2]) for source in CITATION.findall(passage.text))
    return replace(passage, date=section_date or max(cited, default=""))


def _from_ledger(passage: PagePassage, row: LedgerRow) -> PagePassage:
    cells = row.cells or {}
    since, _, until = cells.get("since", "").replace("->", "→").partition("→")
    date, until = iso_date(cells.get("valid_from", since)), iso_date(cells.get("valid_until", until))
    return replace(passage, kind=row.kind, date=date, until=until)


def _without_struck(markdown: str) -> tuple[str, bool]:
    """A passage that is struck through stays, marked. Struck words within a live passage go."""
    live = _STRUCK.sub("", markdown)
    if live == markdown or re.search(r"\w", re.sub(r"\([^()]*\)", "", CITATION.sub("", live))):
        return live, False
    return markdown.replace("~~", ""), True


def _blocks(body: str) -> list[_Block]:
    visible = without_hidden(body)
    lines = ["" if is_marker(line) else _WIKILINK_PIPE.sub(r"\1\\|", line) for line in visible.split("\n")]
    blocks = []
    for row in ledger_rows(body, visible):
        lines[row.line - 1] = ""
        if row.cells:
            blocks.append(_Block(row.cells["claim"], row.line, row.line, row=row))
    # In a brain, dashes under a line are a rule, and tags and link definitions hide no words.
    parser = block_parser(without=("lheading", "html_block", "reference", "directive"))
    tokens = parser.parse("\n".join(lines))
    header: list[str] = []
    cells: list[str] = []
    row_line = 0
    for opener, token in pairwise(tokens):
        first, last = (token.map[0] + 1, token.map[1]) if token.map else (0, 0)
        if opener.type == "table_open":
            header = []
        elif opener.type == "th_open":
            header.append(token.content)
        elif opener.type == "td_open":
            cells.append(token.content)
        elif token.type == "tr_open":
            cells, row_line = [], first
        elif token.type == "tr_close" and cells:
            pairs = (
                f"{name}: {cell}" if name else cell for name, cell in zip(header, cells, strict=False) if cell
            )
            blocks.append(_Block("; ".join(pairs), row_line, row_line))
        elif opener.type == "heading_open":
            blocks.append(_Block(token.content, first, last, int(opener.tag[1])))
        elif opener.type == "paragraph_open":
            blocks += _split_entries(token.content, first)
    return sorted(blocks, key=lambda block: block.first)


def _split_entries(paragraph: str, first: int) -> Iterator[_Block]:
    """Entries and inline fields need no bullet, so one paragraph may hold several."""
    lines = paragraph.split("\n")
    starts = [
        index
        for index, line in enumerate(lines)
        if not index or dated_entry(line) or ":: " in line or ":: " in lines[index - 1]
    ]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield _Block("\n".join(lines[start:end]), first + start, first + end - 1)
