"""Parses Markdown's blocks, with markdown-it's rules changed wherever they would drop words or hide prose."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from secondsource.tools.documents.inline_text import inline_parser

_Rule = Callable[[StateBlock, int, int, bool], bool]

_DEEPEST = 40
_LINK_DEFINITION = re.compile(r"\[[^^\]][^\]]*\]:\s*(?:<>|<?(?:\w+:\S|[./#]|\S+[./][a-z]))")
# "2019. It opened" starts with a year, not with a list marker.
_NO_YEAR = re.compile(r"(?!\d{4})")
# In plain text, a row of tildes underlines a title.
_NO_UNDERLINE = re.compile(r"(?!~{4,}\s*$)")

_BOX = (
    "note|tip|hint|info|important|warning|caution|attention|danger|error|success|failure|question|example|"
    "quote|abstract|summary|details|seealso|todo|bug"
)
_ATTRIBUTES = r"""\{\ ?(?:(?:[.\#][\w-]+|title="(?P<named>[^"]*)"|[\w-]+="?[\w%]*+"?)\ ?)++\}"""
# After more words than a title has, the line is the start of a paragraph.
_DIRECTIVE = re.compile(
    rf"""(?: \[![a-z]+\][+-]? (?:\ +(?P<callout>(?:\S+\ ){{0,4}}\S*[^\s.,;]))?
           | (?:!!!|\?\?\?\+?)\ ?(?:{_BOX})(?:\ "(?P<quoted>.*)")?
           | :{{3,}}\ ?(?:(?:{_BOX})(?:\[(?P<bracketed>.*)\]|\ (?P<bare>.*))?|{_ATTRIBUTES})?
           | \[toc\] | \[\[_?toc_?\]\] | \{{:\ ?(?:no_)?toc\ ?\}}
           | \\(?:newpage|pagebreak|clearpage|tableofcontents|maketitle)
        )\s*""",
    re.I | re.X,
)

_PROSE_FENCE = re.compile(r"(`{3,}|~{3,}) ?(?:markdown|md|text|txt)", re.I)
_FENCE = re.compile(r"^(?P<lead>[\s>*+\d.)-]*+)(?:`{3,}+(?!.*`)|~{3,}+)(?: ?[\w+#-]+\s*$)?")


@cache
def block_parser(without: tuple[str, ...] = ()) -> MarkdownIt:
    """Parses blocks, and leaves what is inline in them as written.

    Its `env` may hold "false_markers", the lines that start no list or quotation. It gets "row_widths".

    Args:
        without: More of markdown-it's rules to turn off.
    """
    # Indented code is off: in plain text an indented paragraph is prose, and code goes unchecked.
    parser = inline_parser().enable("table").disable(["code", "inline", "text_join"])
    parser.options["maxNesting"] = _DEEPEST + 5
    ruler, interrupted = parser.block.ruler, ["paragraph", "reference", "blockquote"]
    ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    ruler.at("reference", _only_at(_LINK_DEFINITION, rules_block.reference))
    ruler.at("fence", _only_at(_NO_UNDERLINE, rules_block.fence), {"alt": [*interrupted, "list"]})
    ruler.at("list", _unless_wrapped(_only_at(_NO_YEAR, rules_block.list_block)), {"alt": interrupted})
    ruler.at("blockquote", _unless_wrapped(rules_block.blockquote), {"alt": [*interrupted, "list"]})
    ruler.before("table", "directive", _directive, {"alt": ["paragraph"]})
    ruler.before("table", "too_deep", _too_deep)
    return parser.disable(list(without))


def _table(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Records each row's width, as markdown-it drops surplus cells and keeps no cell offsets."""
    found = rules_block.table(state, first, last, silent)
    if found and not silent:
        widths = state.env.setdefault("row_widths", {})
        for line in range(first, state.line):
            widths[line] = state.eMarks[line] - state.bMarks[line] - state.tShift[line]
    return found


def _directive(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """A line for the renderer, such as `> [!NOTE]` or `[TOC]`. Its token holds the title that it gives."""
    found = _DIRECTIVE.fullmatch(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[first])
    following = state.src[state.bMarks[first + 1] : state.eMarks[first + 1]].lstrip("> ")
    if found and found["callout"] and following[:1].islower():
        return False
    if found and not silent:
        token, state.line = state.push("directive", "", 0), first + 1
        token.map = [first, state.line]
        if found.lastgroup:
            token.content = found[found.lastgroup]
            token.meta["from_end"] = state.eMarks[first] - found.start(found.lastgroup)
    return found is not None


def _only_at(pattern: re.Pattern[str], rule: _Rule) -> _Rule:
    def guarded(state: StateBlock, first: int, last: int, silent: bool) -> bool:
        opening = pattern.match(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[first])
        return opening is not None and rule(state, first, last, silent)

    return guarded


def _unless_wrapped(rule: _Rule) -> _Rule:
    def guarded(state: StateBlock, first: int, last: int, silent: bool) -> bool:
        # A silent call asks whether the line ends the paragraph above it.
        is_wrapped = silent and first in state.env.get("false_markers", ())
        return not is_wrapped and rule(state, first, last, silent)

    return guarded


def _too_deep(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Past its nesting limit markdown-it discards text, so stop nesting before that."""
    return state.level >= _DEEPEST and rules_block.paragraph(state, first, last, silent)


def without_outer_fence(lines: list[str]) -> list[str]:
    """A model often hands over its whole answer inside a fence. That does not make it code."""
    written = [at for at, line in enumerate(lines) if line.strip()]
    fence = _PROSE_FENCE.fullmatch(lines[written[0]].strip()) if written else None
    if fence is None or lines[written[-1]].strip() != fence[1]:
        return lines
    return ["" if at in (written[0], written[-1]) else line for at, line in enumerate(lines)]


def first_unpaired_line(tokens: Iterable[Token]) -> int | None:
    """The line from which fences cannot be trusted to pair up, if one is left open."""
    for token in tokens:
        if token.type == "fence" and token.map:
            first, end = token.map
            has_closer = end - first > 1 + len(token.content.splitlines())
            meets_an_opener = re.search(rf"^{token.markup} ?\w+ *$", token.content, re.M)
            if meets_an_opener or not has_closer:
                # A fence that names no language may be a closer, so that any earlier one is the stray.
                return first if token.info.strip() else 0
    return None


def without_fences(lines: Sequence[str]) -> list[str]:
    """With spaces in their place, so that every other character stays where it is."""
    return [_FENCE.sub(lambda fence: fence["lead"].ljust(len(fence[0])), line) for line in lines]
