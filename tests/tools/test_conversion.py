"""HTML, Word and PDF documents read as the same report in Markdown does."""

import html
import io
import zipfile

import pytest
from docx import Document
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_pdf import PICTURE, at, lines, pdf

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.blocks import read_blocks
from secondsource.tools.documents.conversion import as_markdown

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
REPORT = """# Mills

The harbour at Kelby is deep enough for the boats of the well-known fleet. It holds nine.

| Mill | Wheels | Built |
|---|---|---|
| Osk | 9 | 1901 |
| Quay Street | 12 | 1950 |

The board decided:

- It bought 2 kilns.
- It sold 3 carts.
"""
ROWS = [["Mill", "Wheels", "Built"], ["Osk", "9", "1901"], ["Quay Street", "12", "1950"]]
OPENING = REPORT.split("\n")[2]


def shown(markdown):
    return [(b.kind, b.text, b.headings, b.column, b.lead_in) for b in read_blocks(markdown)]


def texts(data, name):
    return [block.text for block in read_blocks(as_markdown(data, name)) if block.kind != "code"]


def saved(document, **members):
    written = io.BytesIO()
    document.save(written)
    with zipfile.ZipFile(written, "a", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(f"word/{member}.xml", content)
    return written.getvalue()


def as_html():
    rows = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in ROWS)
    return f"""<!doctype html><title>Mills</title><style>p {{}}</style><h1>Mills</h1><p>{OPENING}
        <table>{rows}</table>The board decided:<ul><li>It bought 2 kilns.<li><p>It sold 3 carts.</ul>
        """.encode()


def as_word():
    document = Document()
    document.add_heading("Mills")
    document.add_paragraph(OPENING)
    for row, cells in zip(document.add_table(3, 3).rows, ROWS, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    document.add_paragraph("The board decided:")
    document.add_paragraph("It bought 2 kilns.", "List Bullet")
    document.add_paragraph("It sold 3 carts.", "List Bullet")
    return saved(document)


def as_pdf():
    wrapped = lines(
        "The harbour at Kelby is deep enough for the boats of the well-", "known fleet. It holds nine."
    )
    cells = (at(50 + 120 * x, 640 - 20 * y, cell) for y, row in enumerate(ROWS) for x, cell in enumerate(row))
    items = lines("The board decided:", "- It bought 2 kilns.", "- It sold 3 carts.", top=560)
    return pdf(" ".join([at(50, 740, "Mills", size=20), wrapped, *cells, items, at(300, 40, "1")]))


@pytest.mark.parametrize("write", [as_html, as_word, as_pdf])
def test_a_report_reads_as_it_does_in_markdown(write):
    assert shown(as_markdown(write(), "report")) == shown(REPORT)


@pytest.mark.parametrize("text", ["# Mills", "<div>Mills</div>\n\n*Old*", '{"a": 1}', "PK is a name.", ""])
def test_ordinary_text_is_left_alone(text):
    assert as_markdown(text.encode(), "report.md") is None


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.lists(
        st.sampled_from([*"\\`*_[]()<>|~&#!-+=:;. a", "1.", "<b>", "<!--", "-->", "&lt;", "---", "[x]"])
    ),
    st.sampled_from(["<p>{}", "<h2>{}", "<li>{}", "<p><b>{}", "<table><tr><td>{}<td><tr><td><td></table>"]),
)
def test_the_authors_text_stays_text(pieces, frame):
    text = " ".join(("".join(pieces) + " end").split())
    assert texts(frame.format(html.escape(text)).encode(), "a.html") == [text]


def test_nothing_that_a_page_shows_is_dropped():
    page = """<nav>Founded in 1901</nav><p>It covers 9 m<sup>2</sup> and cost $40<sup>1</sup>,
        <a href="https://mill.example/a b">they say</a>.<img alt="Sales rose 4%">
        <table><caption>Two mills</caption><tr><td><h2>Osk</h2><table><tr><td>It is old.</table></table>
        <!-- editorial: seen -->It is red.<!-- /editorial --><!-- a remark -->"""
    assert texts(page.encode(), "a.html") == [
        "Founded in 1901",
        "It covers 9 m² and cost $40, they say. Sales rose 4%",
        "Two mills",
        "Osk",
        "It is old.",
        "It is red.",
    ]
    markdown = as_markdown(page.encode(), "a.html")
    assert "[they say](https://mill.example/a%20b)" in markdown
    assert markdown.endswith("<!-- editorial: seen -->It is red.<!-- /editorial -->\n")


def test_merged_cells_keep_their_columns():
    page = """<table><tr><th rowspan=2>Mill<th colspan=2>Sales<tr><th>2023<th>2024
        <tr><td rowspan=2>Osk<td>5<td>6<tr><td>7<td>8</table>"""
    cells = [block for block in read_blocks(as_markdown(page.encode(), "a.html")) if block.kind == "cell"]
    assert (cells[-1].header, cells[-1].row) == (("Mill", "Sales 2023", "Sales 2024"), ("Osk", "7", "8"))


def test_word_notes_boxes_and_tracked_changes():
    document = Document()
    document.element.body.insert(
        0,
        parse_xml(
            f"""<w:p {W}><w:r><w:t>It has </w:t></w:r><w:del><w:r><w:delText>8</w:delText></w:r></w:del>
            <w:ins><w:r><w:t>9 wheels.</w:t></w:r></w:ins><w:r><w:footnoteReference w:id="2"/><w:pict>
            <w:txbxContent><w:p><w:r><w:t>It is old.</w:t></w:r></w:p></w:txbxContent></w:pict></w:r></w:p>"""
        ),
    )
    document.sections[0].footer.paragraphs[0].text = "Mills | Page 1 of 3"
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Two are broken.</w:t></w:r></w:p></w:footnote>'
    data = saved(document, footnotes=f"<w:footnotes {W}>{note}</w:footnotes>")
    assert texts(data, "a.docx") == ["It has 9 wheels.", "It is old.", "Two are broken."]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>It has <del>9</del><ins>3</ins> kilns.", ["It has 3 kilns."]),
        ("<p><s>It is new.<p>It is old.", ["It is old."]),
        ("<del><p>It is new.</p><p>It is red.</p></del>It is old.", ["It is old."]),
        ("<p>It has 9 kilns<span hidden>?</span>", ["It has 9 kilns", "?"]),
        ("<div>It is <div style='DISPLAY: none'><div>not</div> so</div>old.", ["It is old.", "not", "so"]),
        ("<p hidden>It is new.<p>It is<img hidden alt=not> old.", ["It is new.", "It is old.", "not"]),
        ("<p><b>It is <i hidden>not</b> old.", ["It is old.", "not"]),
        (
            "<table><tr><td>Osk<td>9<b hidden>3</b><td hidden>4<tr><td>Fen<td>2</table>",
            [*["Osk", "9", "Fen", "2", "3", "4"]],
        ),
    ],
)
def test_struck_and_hidden_words_change_no_visible_sentence(page, expected):
    assert texts(page.encode(), "a.html") == expected


def test_a_hidden_heading_is_over_no_visible_text():
    assert read_blocks(as_markdown(b"<h2 hidden>Osk</h2><p>It is old.", "a.html"))[-1].headings == ()


def test_words_hidden_text_and_deleted_paragraph_ends_are_not_read():
    document = Document()
    first = document.add_paragraph("It has ")
    first.add_run("9").font.strike = True
    first.add_run("3")
    first._p.insert(0, parse_xml(f"<w:pPr {W}><w:rPr><w:del/></w:rPr></w:pPr>"))
    second = document.add_paragraph(" kilns")
    second.add_run("?").font.hidden = True
    document.styles["Strong"].font.hidden = True
    second.add_run(" or not", "Strong")
    second.add_run(".", "Strong").font.hidden = False
    assert texts(saved(document), "a.docx") == ["It has 3 kilns."]


@pytest.mark.parametrize(
    ("head", "is_read"),
    [
        ("Osk Mill: 9 Kilns", True),
        ("Kilns: 9 | Osk", True),
        ("OSK HAS NO KILNS", True),
        ("Osk Mill, Version 2.1", False),
        ("Osk Mill, Q3 2024", False),
        ("Osk Mill, 14 March 2025", False),
    ],
)
def test_a_running_head_hides_no_figure(head, is_read):
    data = pdf(*(f"{at(50, 760, head)} {lines(body)}" for body in ("It is old.", "It is red.")))
    assert (head in texts(data, "a.pdf")) is is_read


def test_a_small_file_of_endless_markup_is_refused():
    word = saved(Document(), header9=f"<w:hdr {W}>{'<w:p/>' * 2_000_000}</w:hdr>")
    for data, name in [(word, "a.docx"), (b"<p>" * 1_000_001, "a.html"), (pdf("q Q " * 5_000_001), "a.pdf")]:
        with pytest.raises(InputError, match=r"over the limit of [\d,]+ (tags|drawing)"):
            as_markdown(data, name)


def test_running_heads_make_no_claim_unless_they_state_something():
    def page(number, *body):
        return " ".join(
            [at(50, 760, "Mills 2024"), lines(*body), at(50, 40, f"Sales rose 4%. Page {number}")]
        )

    data = pdf(page(1, "The har-", "bour holds"), page(2, "nine boats."))
    assert texts(data, "a.pdf") == ["The harbour holds nine boats.", "Sales rose 4%."]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (pdf(lines("It is old."), PICTURE), "a.pdf", "page 2.*OCR"),
        (pdf(lines("It is old."), f"{PICTURE} {at(300, 40, '2')}"), "a.pdf", "page 2.*OCR"),
        (pdf(PICTURE), "a.pdf", "page 1.*OCR"),
        (pdf(lines("It is old."), lines("It is red.")).replace(b"x\x9c", b"??", 1), "a.pdf", "whole copy"),
        (b"<html><script>write()</script>", "a", "no text"),
        (b"<table><tr><td>" * 200, "a.html", "nesting"),
        (b"<table><tr><td colspan=999999><td colspan=999999>", "a.html", "merged table cells"),
        (b"PK\x03\x04 cut short", "a.docx", "Word document"),
    ],
    ids=["scan", "numbered scan", "all scans", "damaged", "script", "nested", "spans", "cut"],
)
def test_what_cannot_be_read_is_refused(data, name, message):
    with pytest.raises(InputError, match=message):
        as_markdown(data, name)
