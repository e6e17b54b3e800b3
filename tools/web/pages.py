"""A response as a page: its main text, without menus or readers' comments."""

import datetime
import hashlib
import threading
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from email.message import Message
from itertools import groupby

from secondsource.schemas.errors import InputError
from secondsource.tools.files import decode
from secondsource.tools.sources.formats import read_bytes
from secondsource.tools.sources.layout import html_lines, units_of_lines
from secondsource.tools.sources.records import Unit
from secondsource.tools.web.errors import Unreadable
from secondsource.tools.web.fetching import Response

# trafilatura shares one parser among its callers.
_PARSING = threading.Lock()
_UNSEEN = (
    "//body//*[@hidden or contains(translate(@style, ' ', ''), 'display:none')"
    " or contains(translate(@style, ' ', ''), 'visibility:hidden')] | //sup[contains(@class, 'reference')]"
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
    try:
        if "html" in header.get_content_type() and not response.body.startswith(b"%PDF-"):
            with _PARSING:
                page = _with_html(page, _decoded(response.body, header.get_content_charset()))
        else:
            page = replace(page, units=tuple(read_bytes(response.body, "the page")))
    except (InputError, RecursionError, ValueError) as error:
        raise Unreadable(f"{response.url} is not in a format that can be read.") from error
    if not page.units:
        raise Unreadable(f"{response.url} holds no text. It may need JavaScript.")
    return page


def _decoded(body: bytes, charset: str | None) -> str:
    if charset:
        with suppress(LookupError, UnicodeError):
            return body.decode(charset)
    return decode(body, "the page")


def _with_html(page: Page, html: str) -> Page:
    with warnings.catch_warnings():
        # It looks for SOCKS support, which only its own downloader would use.
        warnings.filterwarnings("ignore", "SOCKS support")
        import trafilatura
    from trafilatura.settings import Extractor

    tree = trafilatura.load_html(html)
    if tree is None:
        return replace(page, units=tuple(units_of_lines(html_lines(html))))
    parts = tree.xpath("//text()[not(ancestor::script or ancestor::style)] | //@alt | //meta/@content")
    # The parser drops comments.
    comments = (part.partition("-->")[0] for part in html.split("<!--")[1:])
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
        markup_text="\n".join([*parts, *comments]),
    )
