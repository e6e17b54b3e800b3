"""An HTML document is checked as Markdown, and its report then points into the HTML as given."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import TypeVar

from secondsource.schemas.claim import Stretch
from secondsource.schemas.report import Finding, Report, sha256_of
from secondsource.tools.documents.blocks import line_number
from secondsource.tools.documents.conversion import html_as_markdown
from secondsource.tools.documents.formats.detection import is_html
from secondsource.tools.limits import DOCUMENT

_Spanned = TypeVar("_Spanned", bound=Stretch)

_OPENS_WITH_A_BLOCK = re.compile(
    r"[\ufeff\s]*<(?:head|meta|title|style|body|main|article|section|header|div|h[1-6]|p|table|ul|ol)[\s>]",
    re.IGNORECASE,
)
_MARKDOWN_BLOCK = re.compile(r"^(?:#{1,6} |[-*] |\||```)", re.MULTILINE)
_PIECE = re.compile(
    r"""(?P<unseen> <!--.*?(?:-->|\Z) | <(?P<name>script|style|template)\b.*?(?:</(?P=name)\s*>|\Z) )
      | <img\b[^<>]*?\balt="(?P<alt>[^"<>]*+)"[^<>]*+>
      | (?P<inline> </?(?:a|b|i|u|em|strong|span|mark|font)\b[^<>]*+> )
      | (?P<tag> <[a-z/!?][^<>]*+> )
      | (?P<entity> &\#?\w{1,32}; )
      | [^<&]++ | .""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_TOKEN = re.compile(r"[^\W_]+|[^\s\\|*]")
_LINE_NUMBERS = re.compile(r"(?<=\b[Ll]ine )\d+$|(?<=^Lines )\d+ and \d+$")


def is_html_document(text: str) -> bool:
    """A whole page, or a fragment of one. Markdown inside a <div> is neither."""
    is_fragment = _OPENS_WITH_A_BLOCK.match(text) and text.rstrip().endswith(">")
    return is_html(text.removeprefix("\ufeff"), "") or bool(is_fragment and not _MARKDOWN_BLOCK.search(text))


def checked_as_markdown(text: str, check: Callable[[str], Report]) -> Report:
    """`check(text)`, by way of Markdown if the text is HTML."""
    if not is_html_document(text):
        return check(text)
    markdown = html_as_markdown(text.removeprefix("\ufeff"), "The page")
    DOCUMENT.enforce(len(markdown), "The page's text")
    return _Origins(markdown, text).relocated(check(markdown))


class _Origins:
    """Where the words of the Markdown stand in the HTML."""

    def __init__(self, markdown: str, page: str) -> None:
        from rapidfuzz.distance import Levenshtein

        self._page = page
        self._markdown_lines = [0, *(found.end() for found in re.finditer("\n", markdown))]
        visible, spans = _visible(page)
        ours, theirs = list(_TOKEN.finditer(markdown)), list(_TOKEN.finditer(visible))
        edits = Levenshtein.editops([token[0] for token in ours], [token[0] for token in theirs])
        self._starts: list[int] = []
        self._spans: list[tuple[int, int]] = []
        for block in edits.as_matching_blocks():
            for step in range(block.size):
                there = theirs[block.b + step]
                self._starts.append(ours[block.a + step].start())
                self._spans.append((spans[there.start()][0], spans[there.end() - 1][1]))

    def relocated(self, report: Report) -> Report:
        starts = {claim.number: claim.start for claim in report.claims}
        return report.model_copy(
            update={
                "text_sha256": sha256_of(self._page),
                "claims": tuple(map(self._moved, report.claims)),
                "set_aside": tuple(map(self._moved, report.set_aside)),
                "findings": tuple(
                    self._finding(each, starts.get(each.claim or 0)) for each in report.findings
                ),
            }
        )

    def _span(self, start: int, end: int) -> tuple[int, int]:
        if not self._spans:
            return 0, len(self._page)
        first = min(bisect_left(self._starts, start), len(self._spans) - 1)
        last = max(bisect_right(self._starts, end - 1) - 1, first)
        return self._spans[first][0], self._spans[last][1]

    def _moved(self, stretch: _Spanned) -> _Spanned:
        start, end = self._span(stretch.start, stretch.end)
        return stretch.model_copy(update={"start": start, "end": end})

    def _finding(self, finding: Finding, claim_start: int | None) -> Finding:
        def lines(found: re.Match[str]) -> str:
            starts = [self._markdown_lines[int(number) - 1] for number in found[0].split(" and ")]
            if claim_start is not None and len(starts) == 1:
                starts = [claim_start]
            return " and ".join(str(line_number(self._page, self._span(at, at)[0])) for at in starts)

        location = _LINE_NUMBERS.sub(lines, finding.location)
        # An edit that suits the Markdown could cut through a tag.
        changes = {"location": location, "places": tuple(map(self._moved, finding.places)), "edit": None}
        return finding.model_copy(update=changes)


def _visible(page: str) -> tuple[str, list[tuple[int, int]]]:
    """The page without its markup, and where each of those characters stands."""
    pieces: list[str] = []
    spans: list[tuple[int, int]] = []
    for found in _PIECE.finditer(page):
        if found["alt"] is not None or found.lastgroup is None:
            start, end = found.span("alt" if found.lastgroup else 0)
            pieces.append(page[start:end])
            spans += [(at, at + 1) for at in range(start, end)]
        elif not found["inline"]:
            pieces.append(html.unescape(found[0]) if found["entity"] else " ")
            spans += [found.span()] * len(pieces[-1])
    return "".join(pieces), spans
