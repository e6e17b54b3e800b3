"""Parts written as Markdown in which the author's words stay words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, takewhile
from urllib.parse import quote

from secondsource.tools.documents.formats.parts import (
    Paragraph,
    Part,
    Run,
    Table,
    with_superscripts,
    words_of,
)

_DEEPEST_LIST = 10
# An address and a citation such as [2] are left as they are, since they mean the same in Markdown.
_SPECIAL = re.compile(
    r"""(?P<kept>https?://[\w./:%?=&#+~@,;-]++ | \[\d{1,3}(?:\ ?[,–-]\ ?\d{1,3})*\](?![(:]))
      | [\\`*\[\]|] | <(?![\s\d]) | (?<![^\W_])_ | _(?![^\W_]) | ~(?=~|$) | &(?=\#?\w+;) | !$""",
    re.X,
)
_BLOCK_OPENING = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>=]|[-+](?!\w|[$€£])))")
_EDITORIAL = re.compile(r"\s*(?:editorial\s*:|/editorial\s*$)", re.I)
_STRUCK = re.compile("<del>.*?</del>")
_STRUCK_WORDS = re.compile(r"(?<!\S)(?:<del>[^<]*+</del> )+<del>")
_ENDS_SENTENCE = tuple('.!?"”')


def to_markdown(parts: Sequence[Part]) -> str:
    blocks: list[str] = []
    depth = 0
    for part in _without_repeated_title(_rejoined(parts)):
        if isinstance(part, Table):
            blocks.append("\n".join(_table(part)))
            depth = 0
        elif text := _inline(part.runs):
            depth = min(part.level, depth + 1, _DEEPEST_LIST) if part.kind == "item" else 0
            blocks.append(_block(part, text, depth))
    return "\n\n".join(blocks) + "\n" if blocks else ""


def _rejoined(parts: Iterable[Part]) -> list[Part]:
    whole: list[Part] = []
    for part in parts:
        if isinstance(part, Paragraph) and part.runs_on and isinstance(above := whole[-1], Paragraph):
            whole[-1] = replace(above, runs=[*above.runs, Run(" "), *part.runs])
        else:
            whole.append(part)
    return whole


def _without_repeated_title(parts: list[Part]) -> list[Part]:
    """A web page has its title twice: for the window, and as its first heading."""
    first = [part for part in parts[:2] if isinstance(part, Paragraph) and part.kind == "heading"]
    titles = [words_of(part.runs).split() for part in first]
    return parts[1:] if len(titles) == 2 and titles[0] == titles[1] else parts


def _block(paragraph: Paragraph, text: str, depth: int) -> str:
    if paragraph.kind in ("code", "margin"):
        # A running head is set aside as code is: it is listed, and makes no claim.
        code = "".join(run.text for run in paragraph.runs if run.role != "comment").strip("\n")
        fence = "`" * max(3, max(map(len, re.findall("`+", code)), default=0) + 1)
        return f"{fence}\n{code}\n{fence}"
    if paragraph.kind == "heading":
        title = re.sub("#$", r"\\#", _on_one_line(text))
        return f"{'#' * min(max(paragraph.level, 1), 6)} {title}"
    if paragraph.kind == "note":
        return f"[^{paragraph.label}]: {_on_one_line(text)}"
    if paragraph.kind == "item":
        marker = f"{paragraph.label}." if 0 < len(paragraph.label) < 4 else "-"
        indent = "     " * (depth - 1)
        return f"{indent}{marker:<4} {_lines(text, indent + '     ')}"
    return _lines(text, "")


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _lines(text: str, indent: str) -> str:
    """A break inside a sentence or after one only wraps. Any other parts two things."""
    lines = [_BLOCK_OPENING.sub(r"\g<0>\\", line.strip()) for line in text.split("\n") if line.strip()]
    written = lines[:1]
    for above, below in pairwise(lines):
        wraps = below[0].islower() or above.endswith(_ENDS_SENTENCE)
        written += ["\n" if wraps else "  \n", indent, below]
    return "".join(written)


def _table(table: Table) -> Iterator[str]:
    rows = [table.header.cells if table.header else (), *(row.cells for row in table.rows)]
    width = max(map(len, rows))
    for index, cells in enumerate(rows):
        texts = [_on_one_line(_inline(cell)) for cell in cells]
        if index == 0:
            yield f"| {' | '.join(texts + [''] * (width - len(texts)))} |\n|{'---|' * width}"
        else:
            yield f"| {' | '.join(texts)} |"


def _inline(runs: Iterable[Run]) -> str:
    written = []
    for link, linked in groupby(_merged(_with_only_lead_in_bold(runs)), lambda run: run.link):
        text = "".join(map(_styled, linked))
        target = quote(link.strip(), safe="%/:?#@!$&'+,;=~")
        is_cited = link.lower().startswith(("http://", "https://")) and _STRUCK.sub("", text).strip()
        written.append(_around(text, "[", f"]({target})") if is_cited else text)
    text = _STRUCK_WORDS.sub(lambda words: words[0].replace("</del> <del>", " "), "".join(written))
    # The arrow leads from a footnote back to the text.
    return re.sub(r"(?:[^\S\n]|↩\ufe0e?)+", " ", text).strip()


def _with_only_lead_in_bold(runs: Iterable[Run]) -> list[Run]:
    """Bold says something only where it opens a paragraph, and Markdown cannot end it inside a word."""
    given = list(with_superscripts(runs))
    lead = list(takewhile(lambda run: not run.text.strip() or run == Run(run.text, bold=True), given))
    rest = [run._replace(bold=False) for run in given[len(lead) :]]
    joint = "".join(run.text for run in lead)[-1:] + (rest[0].text[:1] if rest else "")
    ends_cleanly = joint[:1].isspace() or joint[1:] in ("", " ", "\n", ":", ".")
    return [*(run._replace(bold=ends_cleanly) for run in lead), *rest]


def _merged(runs: Iterable[Run]) -> Iterator[Run]:
    """Neighbours in one style as one run, since a mark must not open and close in the middle of a word."""
    merged: list[list[Run]] = []
    for run in runs:
        last = merged[-1][0] if merged else None
        joins = last and last.role in ("text", "code", "struck")
        is_space = run.role == "text" and not run.text.strip(" ")
        if last and joins and (last[1:] == run[1:] or (is_space and last.role != "struck")):
            merged[-1].append(run)
        else:
            merged.append([run])
    return (same[0]._replace(text="".join(run.text for run in same)) for same in merged)


def _styled(run: Run) -> str:
    if run.role == "comment":
        why = _on_one_line(re.sub(r"[|<>]", " ", run.text))
        return f"<!-- {why} -->" if _EDITORIAL.match(run.text) else ""
    if run.role == "note":
        return f"[^{run.text}]"
    text = _SPECIAL.sub(lambda found: found["kept"] or f"\\{found[0]}", run.text)
    if run.role == "picture":
        name = _on_one_line(re.sub(r"[^\w.,-]", " ", run.picture))
        return f" ![{_on_one_line(text)}]({f'<{name}>' if name else ''}) " if name or text.strip() else ""
    if run.role == "struck":
        # Unlike tildes, tags strike out a part of a word too.
        return f"<del>{_on_one_line(text)}</del>" if text.strip() else ""
    if run.role == "code" and not set(run.text) & set("`|\n"):
        return _around(run.text, "`", "`")
    return "\n".join(_around(line, "**", "**") for line in text.split("\n")) if run.bold else text


def _around(text: str, opening: str, closing: str) -> str:
    """Marks that hug the words, with the white space outside them."""
    words = text.strip()
    return text.replace(words, f"{opening}{words}{closing}", 1) if words else text
