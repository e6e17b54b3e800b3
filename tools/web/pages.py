"""A response as a page: its main text, without menus or readers' comments."""

import codecs
import datetime
import hashlib
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from email.message import Message
from itertools import groupby
from typing import TYPE_CHECKING

from secondsource.schemas.errors import InputError
from secondsource.tools.files import decode
from secondsource.tools.limits import Limit
from secondsource.tools.sources.formats import read_bytes, read_string
from secondsource.tools.sources.layout import html_lines, units_of_lines
from secondsource.tools.sources.records import Unit
from secondsource.tools.web.errors import Unreadable
from secondsource.tools.web.fetching import Response

if TYPE_CHECKING:
    from lxml.html import HtmlElement

# The parser silently drops all that follows an element more than 255 deep.
PAGE_NESTING = Limit(250, "levels of nesting", "Cite another page.")
PAGE_TAGS = Limit(100_000, "tags", "Cite a shorter page.")

_META_CHARSET = re.compile(rb"""<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w-]+)""", re.I)
_HEAD = 4096
_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# By Python's names. UTF-8, Latin-1 and Windows-1252 are so often mislabelled that `decode` tells them apart.
_BELIEVED = re.compile(r"iso8859-(?!1$)|iso2022|cp(?!1252)\d|koi8|mac-|shift_jis|euc_|gb|big5|tis-")
# trafilatura shares one parser among its callers.
_PARSING = threading.Lock()
_UNSEEN = (
    "//body//*[@hidden or contains(translate(@style, ' ', ''), 'display:none')"
    " or contains(translate(@style, ' ', ''), 'visibility:hidden')"
    " or (self::sup and contains(@class, 'reference'))]"
)


@dataclass(frozen=True)
class Page:
    url: str
    fetched: datetime.datetime
    sha256: str
    """Of the body as it was served."""
    units: tuple[Unit, ...]
    title: str = ""
    date: datetime.date | None = None
    """The date that the page states for itself."""
    author: str = ""
    markup_text: str = ""
    """All the words of an HTML page, with its comments, margins and hidden parts."""

    @property
    def text(self) -> str:
        """The main text, a paragraph to a line."""
        paragraphs = groupby(self.units, lambda unit: unit.group)
        return "\n".join(" ".join(unit.text for unit in units) for _, units in paragraphs)


def read_page(response: Response) -> Page:
    """HTML, PDF, Word, JSON or plain text. Raises `Unreadable`, a `FetchError`, for anything else."""
    if not response.ok:
        raise Unreadable(f"{response.url} answered with status {response.status}.")
    page = Page(response.url, response.fetched, hashlib.sha256(response.body).hexdigest(), ())
    header = Message()
    header["content-type"] = response.content_type or "text/html"
    is_text = header.get_content_maintype() == "text" or "html" in header.get_content_type()
    try:
        if not is_text or response.body.startswith((b"%PDF-", b"PK\x03\x04")):
            page = replace(page, units=tuple(read_bytes(response.body, "The page")))
        elif "html" in header.get_content_type():
            with _PARSING:
                page = _with_html(page, _decoded(response, header))
        else:
            page = replace(page, units=tuple(read_string(_decoded(response, header), "The page")))
    except InputError as error:
        raise Unreadable(str(error)) from error
    except (RecursionError, ValueError) as error:
        raise Unreadable(f"{response.url} is not in a format that can be read.") from error
    if not page.units:
        raise Unreadable(f"{response.url} holds no text. It may need JavaScript.")
    return page


def _decoded(response: Response, header: Message) -> str:
    """A byte-order mark outranks the header, and the header a meta tag."""
    body, meta = response.body, _META_CHARSET.search(response.body, 0, _HEAD)
    label = header.get_content_charset() or (meta[1].decode() if meta else "")
    with suppress(LookupError, ValueError):
        charset = codecs.lookup(label).name
        is_wide = charset.startswith("utf-16") and b"\0" in body
        if (is_wide or _BELIEVED.match(charset)) and not body.startswith(_BOMS):
            return body.decode(charset)
    return decode(body, "The page")


def _with_html(page: Page, html: str) -> Page:
    with warnings.catch_warnings():
        # It looks for SOCKS support, which only its own downloader would use.
        warnings.filterwarnings("ignore", "SOCKS support")
        import trafilatura
    from trafilatura.settings import Extractor

    PAGE_TAGS.enforce(html.count("<"), "The page")
    tree = trafilatura.load_html(html)
    if tree is None:
        return replace(page, units=tuple(units_of_lines(html_lines(html))))
    if tree.xpath("/*" * (PAGE_NESTING.most + 1)):
        raise PAGE_NESTING.passed_by("The page")
    markup_text = "\n".join(_all_words(tree, html))
    # A guess from a copyright line or from the body's dates is not a stated date.
    about = trafilatura.extract_metadata(tree, extensive=False)
    for element in tree.xpath(_UNSEEN):
        element.drop_tree()
    options = Extractor(output_format="html", comments=False, fast=True)
    # Otherwise a short page is run together into one line, menus and all.
    options.min_extracted_size = 1
    main = trafilatura.extract(tree, options=options) or ""
    return replace(
        page,
        # The extract's own line numbers would mean nothing to a reader of the page.
        units=tuple(replace(unit, place="", line=None) for unit in units_of_lines(html_lines(main))),
        title=about.title or "",
        date=datetime.date.fromisoformat(about.date) if about.date else None,
        author=about.author or "",
        markup_text=markup_text,
    )


def _all_words(tree: "HtmlElement", html: str) -> Iterator[str]:
    """An XPath query for the text would take time by the square of the page's size."""
    bare = deepcopy(tree)
    for element in bare.iter("script", "style"):
        element.text = None
    yield from bare.itertext()
    yield from tree.xpath("//@alt")
    yield from tree.xpath("//meta/@content")
    # The parser drops comments.
    yield from (part.partition("-->")[0] for part in html.split("<!--")[1:])
