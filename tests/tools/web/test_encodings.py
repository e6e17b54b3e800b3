"""A page reads the same however its server encodes and labels it."""

from datetime import UTC, datetime

import pytest

from secondsource.tools.web.fetching import Response
from secondsource.tools.web.pages import read_page

WESTERN, POLISH = "Zoë’s café took €40 – “a record”.", "Most w Łodzi zbudowano wcześnie."


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (WESTERN, "utf-8", "", ""),
        (WESTERN, "utf-8-sig", "utf-8", ""),
        (WESTERN, "utf-8-sig", "iso-8859-2", ""),
        (WESTERN, "utf-8", "iso-8859-1", ""),
        (WESTERN, "utf-8", "", "utf-16"),
        (WESTERN, "utf-8", "no-such-thing", ""),
        (WESTERN, "utf-16", "", ""),
        (WESTERN, "utf-16", "utf-8", "utf-8"),
        (WESTERN, "utf-16-be", "utf-16be", ""),
        (WESTERN, "cp1252", "iso-8859-1", ""),
        (WESTERN, "cp1252", "utf-8", ""),
        (WESTERN, "cp1252", "", "windows-1252"),
        (POLISH, "iso-8859-2", "iso-8859-2", "utf-8"),
        (POLISH, "cp1250", "", "windows-1250"),
    ],
)
@pytest.mark.parametrize("kind", ["html", "plain"])
def test_a_page(text, encoding, header, meta, kind):
    html = f'<html><head><meta charset="{meta}"></head><body><article><p>{text}</p></article></body></html>'
    body, label = (html, header) if kind == "html" else (text, header or meta)
    content_type = f"text/{kind}; charset={label}" if label else f"text/{kind}"
    response = Response("http://post.test/a", 200, content_type, body.encode(encoding), datetime.now(UTC))
    assert read_page(response).text == text
