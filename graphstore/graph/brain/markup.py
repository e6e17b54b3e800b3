"""A page's Markdown: what is hidden, which links lead to other pages, and what a reader sees."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from secondsource.tools.documents.markup import LINK, unescaped, without_emphasis

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HIDDEN = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:\n[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    rf"|{_COMMENT.pattern}|%%.*?%%|``[^\n]{{1,500}}?``|`[^`\n]+`",
    re.DOTALL | re.MULTILINE,
)
_BARE_SLUG = r"(?<![\w/.:@-])(?P<bare>[a-z0-9][a-z0-9_-]*+(?:/[a-z0-9_-]++(?:\.[a-z0-9]++)*+)++)(?![\w/])"
_BARE = re.compile(_BARE_SLUG)
_ANY_LINK = re.compile(f"{LINK.pattern}|{_BARE_SLUG}")
CITATION = re.compile(
    r"\[Sources?:((?:[^\[\]]|\[\[[^\[\]]*\]\]|\[[^\[\]]*\]){0,1000}+)\](?: ?\(https?:[^\s)]*\))?",
    re.IGNORECASE,
)
_EXTERNAL = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_EXTENSION = re.compile(r"\.mdx?$", re.IGNORECASE)
_OTHER_SOURCE = re.compile(r"^[a-z0-9-]+:(?=[^\s/]+/)")
_DECORATION = re.compile(
    r"!\[[^\[\]]*\]\([^()]*\)|!(?=\[\[)|\[\^[^\[\]]+\]:?|^\[[ xX]\] |^\[![\w-]+\][+-]?| \^[\w-]+$"
    r"|</?[a-zA-Z][a-zA-Z0-9]*(?: [^<>]*)?/?>"
)
_WRAP = re.compile(r"\n[ \t>]*")
# A space that does not break is kept where it groups the digits of a number.
_NOT_IN_A_NUMBER = r"(?!(?<=\d[\xa0\u202f])\d{3}\b)"
_SPACES = re.compile(rf"\s++{_NOT_IN_A_NUMBER}")
_ODD_SPACE = re.compile(rf"[\xa0\u2000-\u200a\u202f\u205f]{_NOT_IN_A_NUMBER}")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
# Private-use characters stand for the two ends of a link while the markup around it is removed.
_OPEN, _CLOSE = "\ue000", "\ue001"
_MARK_ENTITY = re.compile(r"&#(?:x0*e00[01]|0*5734[45]);", re.IGNORECASE)


class Link(NamedTuple):
    target: str
    """A path or a name, without extension or heading. Empty if the link leaves the brain."""
    label: str
    labelled: bool = True
    """False if the label is only what is left of a path."""


def normalised(text: str) -> str:
    """One form for line ends, accents and spaces, however the file was saved. Every line keeps its number."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def without_hidden(body: str) -> str:
    """The body without code and comments. Every line keeps its number."""
    if "`" not in body and "%%" not in body and "~~~" not in body:
        return without_comments(body)
    return _HIDDEN.sub(_line_ends, body)


def without_comments(text: str) -> str:
    """Every line keeps its number."""
    return _COMMENT.sub(_line_ends, text)


def _line_ends(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def link_of(found: re.Match[str]) -> Link:
    if found["wiki"] is not None:
        unwrapped = _WRAP.sub(" ", found["wiki"])
        written, _, label = unwrapped.replace("\\|", "|").partition("|")
        target = _OTHER_SOURCE.sub("", _EXTENSION.sub("", written.partition("#")[0].strip()))
        shown = label.strip() or target.rpartition("/")[2] or written.strip("#")
        return Link(target, shown, bool(label) or "/" not in target)
    if found["path"] is not None:
        path = unquote(found["path"].partition(' "')[0].strip("<> ").partition("#")[0])
        target = _EXTENSION.sub("", path)
        is_page = not _EXTERNAL.match(path) and (target != path or "/" in path)
        return Link(target if is_page else "", found["label"])
    return Link(_EXTENSION.sub("", found["bare"]), found["bare"], labelled=False)


def sole_link(text: str) -> Link | None:
    """The link, if the text is one link to a page and nothing else."""
    found = LINK.fullmatch(text) if text[:1] == "[" else None
    link = link_of(found) if found else None
    return link if link and link.target else None


def with_labels(text: str) -> str:
    """The text with each link to a page replaced by its label."""
    if "[" not in text:
        return text
    return LINK.sub(lambda found: link.label if (link := link_of(found)).target else found[0], text)


def prose_and_targets(body: str) -> tuple[str, list[str]]:
    """The words that a reader sees, and what the links point at. Quick, for the index."""
    targets: list[str] = []

    def label(found: re.Match[str]) -> str:
        link = link_of(found)
        targets.append(link.target)
        return link.label

    prose = LINK.sub(label, body)
    if "/" in prose:
        targets += (_EXTENSION.sub("", slug) for slug in _BARE.findall(prose))
    return prose, [target for target in dict.fromkeys(targets) if target]


def plain_text(
    markdown: str, locate: Callable[[str], tuple[str, str] | None]
) -> tuple[str, tuple[tuple[int, int, str], ...]]:
    """What a reader sees, and the spans that link to pages. `locate` gives a target's slug and title."""
    slugs: list[str] = []

    def mark(found: re.Match[str]) -> str:
        link = link_of(found)
        page = locate(link.target) if link.target else None
        if page is None:
            return link.label
        slugs.append(page[0])
        label = link.label.strip() if link.labelled else page[1]
        return _OPEN + label.replace(_OPEN, "").replace(_CLOSE, "") + _CLOSE

    text = _squeezed(markdown.replace(_OPEN, "").replace(_CLOSE, "").replace("<br>", " "))
    text = _ANY_LINK.sub(mark, _DECORATION.sub("", CITATION.sub("", text)))
    text = unescaped(without_emphasis(_MARK_ENTITY.sub(" ", text)))
    text = re.sub(r" (?=[.,;](?: |$))", "", _squeezed(text))
    plain, *linked = text.split(_OPEN)
    spans = []
    for slug, piece in zip(slugs, linked, strict=False):
        label, _, rest = piece.partition(_CLOSE)
        spans.append((len(plain), len(plain) + len(label), slug))
        plain += label + rest
    return plain, tuple(spans)


def _squeezed(text: str) -> str:
    return _SPACES.sub(" ", text).strip()
