"""The parsers of pages, frontmatter, markup and timelines, on any text."""

import json
import unicodedata
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from secondsource.graphstore.graph.brain import frontmatter
from secondsource.graphstore.graph.brain.index import terms_of
from secondsource.graphstore.graph.brain.markup import normalised, plain_text, without_hidden
from secondsource.graphstore.graph.brain.parsing import Record, parse
from secondsource.graphstore.graph.brain.passages import passages
from secondsource.graphstore.graph.brain.timeline import dated_entry, timeline_lines
from secondsource.tools.values.cell_dates import iso_date

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)

PIECES = [
    *"\n\n\r []()|*`#>:,{}&!\"'\\a/é“”‘’\xa0\u2028\ue000",
    *["---\n", "- ", "[[", "]]", "[[b]]", "](b.md)", "k: ", "k:: ", "~~", "<!--", "-->", "%%", " and "],
    *["&x ", "*x", "<<: ", "? ", "!!", '"\\ud800"', "title: ", "aliases: ", "&#xe000;", "[Source: "],
    *["**2024-01-02** | ", "## Timeline\n", "### 2024-01-02 ", "Ended works_at ", "Attendees: "],
    *["<!--- gbrain:facts:begin -->\n", "| claim |\n", "|---|\n", "- advises ", "@effective[,) "],
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
WORDS = st.text("abé ,:#[]'\"", min_size=1, max_size=8).map(str.strip).filter(bool)


def locate(target):
    return "b", "B"


@seeded
@given(SOUP)
def test_any_text_parses_and_its_quotes_come_from_the_file(soup):
    for text in (soup, f"---\nk: {soup}\n---\n"):
        parsed = parse("a.md", text.encode())
        assert "s:a" in terms_of(parsed)
        assert Record.from_json(parsed.record.to_json()).values == parsed.record.values
        for passage in passages(parsed, "a", locate):
            assert passage.quote.strip() and passage.quote in text


@seeded
@given(st.binary(max_size=60))
def test_any_bytes_make_a_page_or_a_problem(data):
    record = parse("a.md", b"---\nk: " + data).record
    assert record.title or record.faults


@seeded
@given(SOUP.map(lambda soup: f"---\nk: é\n---\n{soup}".replace("\r", "")))
def test_the_way_that_a_page_is_saved_changes_nothing(text):
    def read(data):
        parsed = parse("a.md", data)
        return parsed.record.values, parsed.record.links, [p.text for p in passages(parsed, "a", locate)]

    saved = unicodedata.normalize("NFD", text).replace("\n", "\r\n").replace(": ", ":\xa0")
    assert read(saved.encode("utf-8-sig")) == read(text.encode())


@seeded
@given(SOUP)
def test_frontmatter_loads_or_is_called_broken(soup):
    source = normalised(soup)
    with suppress(frontmatter.BrokenFrontmatter):
        for node in frontmatter.load(source, 1).values():
            assert 1 <= node.first <= source.count("\n") + 1


@seeded
@given(st.dictionaries(WORDS, st.lists(WORDS, min_size=2, max_size=3), min_size=1, max_size=3))
def test_quoted_frontmatter_keeps_its_values(fields):
    loaded = frontmatter.load(json.dumps(fields, ensure_ascii=False), 1)
    assert {key: [item.content for item in node.content] for key, node in loaded.items()} == fields


@seeded
@given(SOUP)
def test_markup_keeps_line_numbers_and_gives_spans_in_order(soup):
    assert without_hidden(soup).count("\n") == soup.count("\n")
    text, links = plain_text(soup, locate)
    ends = [0, *(end for link in links for end in link[:2]), len(text)]
    assert ends == sorted(ends)


@seeded
@given(SOUP, st.builds("{:04}-{:02}-{:02}".format, *(st.integers(0, most) for most in (9999, 13, 32))))
def test_a_timeline_lies_within_the_page_and_has_only_possible_dates(soup, day):
    lines = soup.split("\n")
    assert set(timeline_lines(lines)) <= set(range(len(lines)))
    date, text = dated_entry(f"- **{day}** | {soup}")
    assert date == iso_date(day) in ("", day) and soup.endswith(text)
