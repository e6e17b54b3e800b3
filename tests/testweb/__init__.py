"""A small web on 127.0.0.1: real HTTP, many host names, and each provider in its documented shape.

with serving() as web:
    Checker(web=True, settings=Settings(web=web.settings()))
"""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from testweb.pages import PAGES, Page, article
from testweb.server import Web

__all__ = ["PAGES", "Page", "Web", "article", "serving"]


@contextmanager
def serving(pages=PAGES, latency=0) -> Iterator[Web]:
    """While it serves, the fetcher can resolve its hosts and no others."""
    with Web(pages, latency) as web, patch("secondsource.tools.web.fetching.system_resolver", web.resolve):
        yield web
