"""The web addresses that a Markdown text cites, and where it cites them."""

import re

from secondsource.schemas.claim import Stretch
from secondsource.tools.documents.blocks import read_blocks
from secondsource.tools.documents.markup import ADDRESS

# Each stops at the next opener, so that a run of unclosed ones costs no more than its length.
_NOT_PROSE = re.compile(r"`[^`\n]+`|<!--(?:(?!<!--).)*?-->|!\[[^\[\]\n]*\]\([^)\[\n]*\)|<img\b[^<>]*>", re.S)
_DEFINITION = re.compile(r"^ {0,3}(?:[-*] )?(?:\[(\^?[^\]\n]+)\]:?|(\d{1,3})[.)]) .*$", re.M)
_MARKER = re.compile(r"\[(\^?[^\[\]\n]+)\](?![(\[:][^^\d])")


class Link(Stretch):
    """It spans the address itself, or a marker such as [^1] that stands for it."""

    url: str


def find_links(text: str) -> list[Link]:
    """In order. Addresses in code, comments and images cite nothing."""
    prose = list(text)
    code = (
        block.locate(0, len(block.text)) for block in read_blocks(text) if block.kind == "code" and block.text
    )
    for start, end in [*code, *(found.span() for found in _NOT_PROSE.finditer(text))]:
        prose[start:end] = " " * (end - start)
    text = "".join(prose)
    links = _written(text, 0, len(text))
    defined = {
        (found[1] or found[2]).casefold(): (found, _written(text, *found.span()))
        for found in _DEFINITION.finditer(text)
    }
    for marker in _MARKER.finditer(text):
        for label in re.split(r", ?", marker[1].casefold()):
            definition, targets = defined.get(label, (None, []))
            if definition and not definition.start() <= marker.start() < definition.end():
                links += [Link(url=target.url, start=marker.start(), end=marker.end()) for target in targets]
    return sorted(links, key=lambda link: link.start)


def without_addresses(text: str) -> str:
    return ADDRESS.sub("", text)


def _written(text: str, start: int, end: int) -> list[Link]:
    links = []
    for found in ADDRESS.finditer(text, start, end):
        written = found[0] if text.endswith("](", 0, found.start()) else found[0].rstrip(".,;:!?'*_”’")
        url = written.replace("&amp;", "&").partition("#")[0]
        links.append(Link(url=url, start=found.start(), end=found.start() + len(written)))
    return links
