"""Statements in markup that is not prose: what a code fence reports, and the title of a link."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from secondsource.agent.engines.local.extraction.pieces import listed
from secondsource.tools.documents.blocks import LONGEST_BLOCK, Block
from secondsource.tools.text.vocabulary import is_a_sentence

_OPENER = re.compile(r"(?:```|~~~)[ {.]*([\w+#-]*)[^\n]*\s*[>\s]*$")
_LINE = re.compile(r"[^\s>][^\r\n]*")
_PROMPT = re.compile(r"(?:\$|In \[\d+\]:|\w+=?[#>]) ")
_PROGRAM = re.compile(
    r"^(?:\$|#!|import|from|def|class|return"
    r"|(?i:select|from|where|join|group by|order by|limit)|\./\S*)(?: |$)"
    r"|\w\(.*\)[:;]?$|[\w\]] ?[-+*:]?= ?[^\s=]|;$|\) ?\{$|^[a-z][\w./-]*(?: \S+)* --?[a-z]|^</?\w+"
)
_SETTING = re.compile(r"\w+=[\d.]+")
_COMMENT = re.compile(r"(?:#|//|--) +")
_OUTPUT = re.compile(r"(?:#|//|--) *(?:=>|->|→|(?i:output|result|returns?|prints?)\b:?) *(?=.*\d)")
_SENTENCE = re.compile(r"[A-Z][^=(){}\[\];_]* [^=(){}\[\];_]+ [^=(){}\[\];_]+[.!]$")
_PAIR = re.compile(
    r"""(?:^(?:- )?|(?<=[{,]) *)(?P<q>["']?)(?P<key>[^\W\d][\w %()/-]{0,60}?)(?P=q) ?:\s*"""
    r"""(?:"(?P<text>[^"]*)"|'(?P<other>[^']*)'|(?P<bare>[^\s"'{\[](?:[^,{}\[\]]|,(?=\d{3}\b))*))"""
)
_COLUMN_BREAKS = (r"\s*[|│┃]\s*", r"\t+| {2,}", r"\s*[,;](?! )")
_TITLE = re.compile(
    r"""(?:\]\(\s*[^\s()]*+(?:\([^\s()]*\)[^\s()]*+)?\s+|^ {0,3}\[(?!\^)[^\]\n]+\]:\s*+(?!(?:#|<>)\s)\S+\s+"""
    r"""|<\w[^<>]{0,500}\stitle=)"""
    r"""(?:"([^"\n]+)"|'([^'\n]+)'|\(([^()\n]+)\))""",
    re.M,
)


class Result(NamedTuple):
    """A stretch of the document as given."""

    start: int
    end: int
    value: str
    key: str = ""
    """Empty for a line that is read as prose."""
    subject: str = ""


def link_titles(text: str, blocks: Sequence[Block]) -> list[Result]:
    """The titles of links and pictures, which a reader sees on pointing at them.

    A definition that leads nowhere, as `[//]: # (…)` does, is a comment.
    """
    code = [block.extent for block in blocks if block.kind == "code"]
    return [
        Result(*title.span(title.lastindex or 0), title[title.lastindex or 0])
        for title in _TITLE.finditer(text)
        if not any(start <= title.start() < end for start, end in code)
    ]


def results_in(block: Block, text: str) -> list[Result]:
    """All that a block of code holds besides a program: output, a table, data, a chart or sentences."""
    start, end = block.extent
    opener = _OPENER.search(text, max(start - LONGEST_BLOCK // 10, 0), start)
    lines = [
        Result(line.start(), line.start() + len(line[0].rstrip()), line[0].rstrip())
        for line in _LINE.finditer(text, start, end)
        if any(map(str.isalnum, line[0])) or "{" in line[0]
    ]
    overlong = [line for line in lines if len(line.value) > LONGEST_BLOCK]
    lines = [line for line in lines if len(line.value) <= LONGEST_BLOCK]
    is_prompted = any(_PROMPT.match(line.value) for line in lines)
    language = opener[1].lower() if opener else ""
    commands = [line for line in lines if _is_program(line, text) and not _SETTING.fullmatch(line.value)]
    is_program = language in listed("programs") or (not language and 2 * len(commands) >= len(lines) > 0)
    is_a_literal = text.startswith(("{'", '{"', "[{"), start)
    if not opener or (is_program and not (is_prompted or is_a_literal or ">>> " in text[start:end])):
        return list(filter(None, map(_said_in_a_program, lines)))
    lines = sorted(set(lines).difference(commands))
    return [*(_table(lines) or _fields(lines)), *overlong]


def _is_program(line: Result, text: str) -> bool:
    is_typed = text.endswith(">>> ", 0, line.start) or _PROMPT.match(line.value)
    return bool(is_typed or _PROGRAM.search(line.value[:200])) and not _SENTENCE.match(line.value)


def _said_in_a_program(line: Result) -> Result | None:
    """A comment that gives the output, or a line of plain prose."""
    if output := _OUTPUT.search(line.value):
        return Result(line.start + output.end(), line.end, line.value[output.end() :])
    if comment := _COMMENT.match(line.value):
        said = line.value[comment.end() :]
        reports = said[0].isupper() and any(map(str.isdigit, said)) and is_a_sentence(said.rstrip("."))
        return Result(line.start + comment.end(), line.end, said) if reports else None
    return line if _SENTENCE.match(line.value) else None


def _table(lines: Sequence[Result]) -> list[Result]:
    """The cells under a header, and whatever lines do not fit it."""
    if len(lines) < 2 or any(_PAIR.search(line.value) for line in lines[:2]):
        return []
    for pattern in _COLUMN_BREAKS:
        header, *rows = ([*_cells(line, pattern)] for line in lines)
        if len(header) < 2 or len(rows[0]) != len(header) or any(cell.value[:1].isdigit() for cell in header):
            continue
        found: list[Result] = []
        for line, row in zip(lines[1:], rows, strict=True):
            if len(row) != len(header):
                found.append(line)
                continue
            subject = "" if row[0].value[:1].isdigit() and len(rows) == 1 else row[0].value
            named = list(zip(header, row, strict=True))[bool(subject) :]
            found += [cell._replace(key=name.value, subject=subject) for name, cell in named if cell.value]
        return found
    return []


def _cells(line: Result, pattern: str) -> Iterator[Result]:
    at = 0
    for cell in re.split(pattern, line.value.strip("|│┃ ")):
        at = line.value.index(cell, at)
        yield Result(line.start + at, line.start + at + len(cell), cell.strip('"'))
        at += len(cell)


def _fields(lines: Sequence[Result]) -> Iterator[Result]:
    """Keys with their values. The name that opens an object is what its other fields are about."""
    opening: Result | None = None
    is_used = False
    measure = ""
    for line in lines:
        pairs = list(_PAIR.finditer(line.value))
        if chart := re.fullmatch(r"(?:pie )?(?:showData )?title (.+?)(?: (?:by|per) .+)?|pie.*", line.value):
            measure = chart[1] or ""
        elif not pairs or _SENTENCE.match(line.value):
            yield from [line] if any(map(str.isalnum, line.value)) and line.value[-1] not in ":{[" else ()
        for pair in [] if chart or _SENTENCE.match(line.value) else pairs:
            group = next(name for name in ("text", "other", "bare") if pair[name] is not None)
            value, key = pair[group].strip(), pair["key"].replace("_", " ")
            start = line.start + pair.start(group)
            field = Result(start, start + len(value), value, key)
            if value[:1].isupper() and (opening.key == key if opening else key.lower() in listed("naming")):
                yield from [opening] if opening and not is_used else ()
                opening, is_used = field, False
            elif measure:
                yield field._replace(key=measure, subject=key)
            elif value:
                is_used = True
                yield field._replace(subject=opening.value if opening else "")
        # What a line holds beside its pairs, such as a list, is not passed over.
        rest = _PAIR.sub("", line.value)
        if pairs and not chart and not _SENTENCE.match(line.value) and re.search(r"\[[^\]{]*\w", rest):
            yield line
    yield from [opening] if opening and not is_used else ()
