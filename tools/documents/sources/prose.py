"""Reads plain text and Markdown line by line, as segments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, repeat

from secondsource.tools.documents.markup import LINE_END, row_cells
from secondsource.tools.documents.sources.records import Standing, Unit
from secondsource.tools.documents.sources.segments import (
    Segment,
    composed,
    plain_words,
    units_of,
    with_plain_spaces,
)
from secondsource.tools.documents.sources.speakers import TURN, find_speakers, with_plain_turns
from secondsource.tools.documents.sources.tags import (
    findings,
    is_cut_in_a_tag,
    opens_with_tag,
    standing_named,
    worst,
)
from secondsource.tools.documents.wrapping import NARROWEST, Wraps, find_wraps, is_finished
from secondsource.tools.text.vocabulary import listed
from secondsource.tools.text.words import fold

# A heading or a column's name is repeated in every unit under it.
_LONGEST_LABEL = 500
_LOWEST_LEVEL = 7
_QUOTE_MARKS = re.compile(r"\s*(?:> ?(?=[\D]|$))*\s*")
_HEADING = re.compile(r"#{1,6} +(.*)|\*\*([^*]{1,100}(?<![.!?]))\*\*:?$|([A-ZÀ-Þ][A-ZÀ-Þ &,'-]{3,60}):?$")
_RULE = re.compile(r"[-=*_ ]{3,}$|(?:```|~~~)\w*$")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-:| ]+$")
_MARKER = re.compile(
    r"""(?:[-*+•·▪◦]\s+|(?P<number>\d{1,3})[.)]\s+)?
    (?:\[\^?(?P<key>[A-Za-z]{0,12}[ -]?\d{1,4}[a-z]?|(?<=\^)[\w-]+)\]:?\s+
      |(?i:passage|source|document|fuente)\ (?P<named>\d{1,3}):\s*)?""",
    re.X,
)

_USUAL_WIDTHS = range(50, 121)
_ANY_WIDTH = range(15, 201)
_LEAST_WRAPPED = 0.1
"""The share of a text's lines that must stop inside a sentence for it to count as hard-wrapped."""

_IN_SECOND_SENTENCE = re.compile(r"[a-z]{2}[.!?] [A-Z][^.!?]* [a-z]+$")
_UNFINISHED = re.compile(r"(?:[,;&]|\b(?:the|an?|of|in|on|at|to|by|and|with|for|from|is|was|de|el|la|en|y))$")
_FIELD = re.compile(r"\**[A-ZÀ-Þ][\w-]*(?: [\w-]+){0,2}\**:\** ")
_DASH = re.compile(r"- [a-z]")
_LATER_NUMBER = re.compile(r"(?!1[.)])\d{1,3}[.)](?:\s|$)")
# A heading, a list's item, a citation label, a rule or a fence.
_STRUCTURE = re.compile(
    r"(?:#{1,6}|1[.)]|[-*+•·▪◦]|\[[^\[\]]{1,20}\]:?)\s|[-=*_`~]{3}|(?i:passage|source) \d+:"
)


def read_prose(text: str) -> list[Unit]:
    written = LINE_END.sub("\n", composed(text))
    plain = with_plain_spaces(written)
    units = units_of(_Reader(with_plain_turns(plain.split("\n"))).read())
    return list(units if plain == written else _quoted_as_written(units, plain, written))


def _quoted_as_written(units: Iterable[Unit], plain: str, written: str) -> Iterator[Unit]:
    """With the source's own spaces back in each quote, so that it can be searched for."""
    line_starts = [0, *(end.end() for end in LINE_END.finditer(plain))]
    at = 0
    for unit in units:
        at = max(at, line_starts[(unit.line or 1) - 1])
        found = plain.find(unit.quote, at, at + len(unit.quote) + _LONGEST_LABEL)
        at = max(at, found)
        yield unit if found < 0 else replace(unit, quote=written[found : found + len(unit.quote)])


def _table_row(header: list[str], cells: list[str], row: Segment) -> Segment:
    """A row worded so that each value stands beside its column's name."""
    parts, standing = [], row.standing
    for column, cell in zip(chain(header, repeat("")), cells, strict=False):
        tag = standing_named(cell)
        if tag != "plain" and (len(cell) > 2 or fold(column) in listed("fields", "standings")):
            standing = tag
        elif cell:
            # Under "Parking", a cross is an answer and not a verdict on the row.
            value = {"verified": "yes", "contradicted": "no"}.get(tag, cell)
            parts.append(f"{column}: {value}" if column else value)
    filled = chain(cells, repeat(""))
    blanks = tuple(column for column, cell in zip(header, filled, strict=False) if column and not cell)
    return replace(row, wording="; ".join(parts).rstrip(".") + ".", standing=standing, blanks=blanks)


def _cells(line: str) -> list[str]:
    return [plain_words(cell) for cell in row_cells(line)]


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.breaks = LineBreaks(lines)
        self.speakers = self.breaks.speakers
        self.passages: list[Segment] = []
        self.context = Segment("")
        """What the next passage inherits: heading, speaker, time and a section's standing."""
        self.block: list[tuple[Segment, list[str]]] = []
        """One paragraph or list item with what hangs under it. A tag covers all of it."""
        self.sections: list[tuple[int, Standing]] = []
        """The level and standing of each enclosing heading."""
        self.indent = 0
        self.finding: tuple[int, Standing] = (0, "plain")
        """The indent and standing of the latest block that others may hang under."""
        self.is_quoted = False
        self.header: list[str] | None = None

    def read(self) -> list[Segment]:
        for number, raw in enumerate(self.lines, 1):
            lead = _QUOTE_MARKS.match(raw)
            line = raw[lead.end() if lead else 0 :].rstrip()
            if not line:
                self._close()
                self.header = None
            elif self._goes_on(line, number):
                self._run_on(line, raw)
            elif not (self._table(line, number) or _RULE.match(line) or self._heading(line, number)):
                self._text(line, raw, number)
        self._close()
        _spread_lone_tags(self.passages)
        return self.passages

    def _line_above(self) -> str:
        _, lines = self.block[-1]
        return lines[-1]

    def _goes_on(self, line: str, number: int) -> bool:
        if not self.block:
            return False
        passage, lines = self.block[-1]
        return self.breaks.continues_sentence(number - 1, line, lines, bool(passage.label))

    def _run_on(self, line: str, raw: str) -> None:
        """Outside a quoted message, a line that opens with ">" means "more than"."""
        self.block[-1][1].append(line if self.is_quoted else raw)

    def _table(self, line: str, number: int) -> bool:
        if "|" not in line:
            self.header = None
        elif self.header is not None:
            if not _TABLE_RULE.match(line):
                row = replace(self.context, text=line, line=number)
                self.passages.append(_table_row(self.header, _cells(line), row))
        elif number < len(self.lines) and _TABLE_RULE.match(self.lines[number].strip()):
            self._close()
            self.header = [name[:_LONGEST_LABEL] for name in _cells(line)]
            below = self.lines[number + 1 : number + 2]
            if not below or "|" not in below[0]:
                self.passages.append(replace(self.context, text=line, line=number))
        return self.header is not None

    def _heading(self, line: str, number: int) -> bool:
        heading = _HEADING.match(line)
        if not heading or line.strip("*:") in self.speakers:
            return False
        title = heading[heading.lastindex or 0].rstrip(" #")
        standing = standing_named(title)
        if self.block and heading[3] and (standing != "plain" or _breaks_off(self._line_above())):
            return False
        self._close()
        level = len(line) - len(line.lstrip("#")) or _LOWEST_LEVEL
        self.sections = [section for section in self.sections if section[0] < level]
        inherited = self.sections[-1][1] if self.sections and standing == "plain" else standing
        parts = list(findings(title, inherited))
        self.context = Segment(
            "",
            heading=plain_words(" ".join(title[start:end] for start, end, _ in parts))[:_LONGEST_LABEL],
            standing=parts[0][2] if parts else standing,
        )
        self.sections.append((level, self.context.standing))
        if standing == "plain":
            self.passages.append(replace(self.context, text=title, line=number))
        return True

    def _text(self, line: str, raw: str, number: int) -> None:
        turn = TURN.match(line) if self.speakers else None
        if turn and turn["name"] in self.speakers:
            self._close()
            self.context.speaker, self.context.place = turn["name"], turn["before"] or turn["after"] or ""
            line = line[turn.end() :]
        marker = _MARKER.match(line)
        body = line[marker.end() :] if marker else line
        indent = len(raw) - len(raw.lstrip())
        if body != line or opens_with_tag(body):
            if indent <= self.indent:
                self._close()
        elif self.block and line and self.breaks.continues_paragraph(number - 1, line, self._line_above()):
            self._run_on(line, raw)
            return
        if not self.block:
            self.indent, self.is_quoted = indent, raw.lstrip().startswith(">")
        label = (marker["key"] or marker["named"] or marker["number"] or "") if marker else ""
        label = label or (self.block[0][0].label if self.block else "")
        self.block.append((replace(self.context, line=number, label=label), [body]))

    def _close(self) -> None:
        passages = []
        for passage, lines in self.block:
            passage.text = "\n".join(lines)
            passages.append(passage)
        self.block = []
        if len(passages) > 1:
            passages = _share_tags(passages)
        # A finding goes on in what is indented under it, even after a blank line.
        tags = [standing for each in passages for _, _, standing in findings(each.text, each.standing)]
        if passages and self.indent <= self.finding[0]:
            self.finding = (self.indent, worst(*tags))
        for passage in passages:
            passage.implied = worst(*tags, self.finding[1])
        if passages and self.finding[1] == "plain":
            self.finding = (self.indent, worst(*tags))
        self.passages += passages


def _spread_lone_tags(passages: list[Segment]) -> None:
    """A paragraph that is only a tag covers the untagged ones on both sides, within its section."""
    for _, section in groupby(passages, lambda passage: passage.heading):
        runs = [list(run) for _, run in groupby(section, lambda passage: standing_named(passage.text))]
        for at, run in enumerate(runs):
            tags = [standing_named(each[0].text) for each in runs[max(at - 1, 0) : at + 2]]
            for passage in run:
                passage.implied = worst(passage.implied, *tags)


def _share_tags(block: list[Segment]) -> list[Segment]:
    """A tag covers the untagged lines under it, and a tag on a line of its own also those above."""
    untagged: list[Segment] = []
    current: Standing = "plain"
    for passage in block:
        tagged = [standing for _, _, standing in findings(passage.text)]
        own: Standing = tagged[0] if tagged else "plain"
        if (alone := standing_named(passage.text)) != "plain":
            for above in untagged:
                above.standing = alone
            untagged, current, passage.text = [], alone, ""
        elif own != "plain":
            untagged, current = [], own
        else:
            untagged.append(passage)
            passage.standing = passage.standing if current == "plain" else current
    return block


def _breaks_off(line: str) -> bool:
    """Whether it ends in a comma, or in a word that no sentence ends with."""
    return bool(_UNFINISHED.search(line[-8:]))


class LineBreaks:
    """Each question is about `line`, which is at the position `at` from 0, and the lines above it."""

    def __init__(self, lines: Sequence[str]) -> None:
        # In any other text, a full line may still be a whole item.
        self._wraps = Wraps(set(), set())
        if _is_hard_wrapped(lines):
            self._wraps = find_wraps(lines, narrowest=min(max(map(len, lines)), NARROWEST))
        self.speakers = find_speakers(lines, self._wraps.full)

    def continues_sentence(self, at: int, line: str, passage: Sequence[str], is_labelled: bool) -> bool:
        """It goes on with the lines of `passage`, although it may open like an item, a field or a tag."""
        above = passage[-1]
        if at in self._wraps.false_markers or is_cut_in_a_tag(above, line):
            return True
        if at - 1 not in self._wraps.full or is_finished(above) or "|" in line:
            return False
        if _DASH.match(line):
            return passage[0][:1].isupper()
        if _LATER_NUMBER.match(line):
            return not is_labelled
        turn = TURN.match(line)
        is_turn = turn and turn["name"] in self.speakers
        is_field = _FIELD.match(line) and (_FIELD.match(above) or standing_named(line) != "plain")
        return not (is_turn or is_field or opens_with_tag(line) or _STRUCTURE.match(line))

    def continues_paragraph(self, at: int, line: str, above: str) -> bool:
        """For a line that opens with no marker."""
        is_full = at - 1 in self._wraps.full or len(above) in _USUAL_WIDTHS
        return not _FIELD.match(line) and (is_full or line[0].islower() or _breaks_off(above))


def _is_hard_wrapped(lines: Sequence[str]) -> bool:
    openings = [line.lstrip(" \t>-")[:1] for line in lines]
    cut = sum(
        bool(opening.islower() or (opening and _IN_SECOND_SENTENCE.search(above)))
        for above, opening in zip(lines, openings[1:], strict=False)
        if len(above) in _ANY_WIDTH and above[-1] not in ".!?"
    )
    return cut > 0 and cut >= _LEAST_WRAPPED * sum(map(bool, openings))
