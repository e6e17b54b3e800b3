"""A response as a page: its main text, without menus or readers' comments."""

import datetime
import hashlib
import threading
import warnings
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from email.message import Message
from itertools import groupby
from typing import TYPE_CHECKING

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.formats.html_hidden import STRIKING_STYLE, classes_with
from secondsource.tools.documents.sources.formats import read_bytes, read_string
from secondsource.tools.documents.sources.layout import html_lines, units_of_lines
from secondsource.tools.documents.sources.records import Unit
from secondsource.tools.files import decode
from secondsource.tools.limits import Limit
from secondsource.tools.text.superscripts import lowered, raised
from secondsource.tools.web.errors import Unreadable
from secondsource.tools.web.fetching import Response

if TYPE_CHECKING:
    from lxml.html import HtmlElement

# The parser silently drops all that follows an element more than 255 deep.
PAGE_NESTING = Limit(250, "levels of nesting", "Cite another page.")
PAGE_TAGS = Limit(100_000, "tags", "Cite a shorter page.")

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
    from bs4.dammit import EncodingDetector

    label = header.get_content_charset() or EncodingDetector.find_declared_encoding(response.body, True)
    return decode(response.body, "The page", label)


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
    _settle_styled_words(tree)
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


def _settle_styled_words(tree: "HtmlElement") -> None:
    """The extract keeps no styles, so struck-out words go and superscripts are written out first."""
    classes = classes_with(STRIKING_STYLE, "".join(style.text or "" for style in tree.iter("style")))
    for element in tree.xpath("//body//*[@style or @class or self::sup or self::sub]"):
        names = element.get("class", "").split()
        if STRIKING_STYLE.search(element.get("style", "")) or {"line-through", *classes}.intersection(names):
            element.drop_tree()
        elif element.tag in ("sup", "sub"):
            text, above = element.text_content(), element.getprevious()
            before = (element.getparent().text if above is None else above.tail or above.text_content()) or ""
            is_link = element.find(".//a") is not None
            element.text = raised(text, before, is_link) if element.tag == "sup" else lowered(text, before)
            del element[:]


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
