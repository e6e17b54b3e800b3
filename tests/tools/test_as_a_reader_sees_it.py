"""Strokes, superscripts, empty cells and pictures read as they look, in every format."""

import io
import struct
import zlib
from datetime import UTC, datetime

import pytest
from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from pypdf.annotations import Highlight
from pypdf.generic import ArrayObject, FloatObject, NameObject
from sample_pdf import at, lines, pdf, rule

from secondsource import Checker, fact_check
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.blocks import left_out, read_blocks
from secondsource.tools.documents.conversion import as_markdown
from secondsource.tools.documents.sources.load import load_sources
from secondsource.tools.web.fetching import Response
from secondsource.tools.web.pages import read_page

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
DIGIT = 6.672
"""The width of one in 12-point Helvetica."""
SMALL_PICTURE = "q 90 0 0 60 50 500 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"


def saved(document):
    written = io.BytesIO()
    document.save(written)
    return written.getvalue()


def word(*markup):
    """One paragraph. A plain string is a run, and a pair is a run with its properties."""

    def run(each):
        looks, text = ("", each) if isinstance(each, str) else each
        plain = f'<w:r><w:rPr>{looks}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'
        return text if text.startswith("<") else plain

    document = Document()
    document.styles.add_style("Old", WD_STYLE_TYPE.CHARACTER).font.strike = True
    document.styles.add_style("Older", WD_STYLE_TYPE.CHARACTER).base_style = document.styles["Old"]
    document.element.body.insert(0, parse_xml(f"<w:p {NAMESPACES}>{''.join(map(run, markup))}</w:p>"))
    return saved(document)


def png():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    chunks = [(b"IHDR", struct.pack(">IIB4x", 1, 1, 8)), (b"IDAT", zlib.compress(b"\0\0")), (b"IEND", b"")]
    return io.BytesIO(b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in chunks))


def as_source(folder, name, data):
    (folder / name).write_bytes(data)
    return [unit.text for unit in load_sources(folder / name)[0].units]


def as_document(name, data):
    return as_markdown(data, name) or data.decode()


def strike_out_mark():
    corners = [50, 710, 50 + 2 * DIGIT, 710, 50, 697, 50 + 2 * DIGIT, 697]
    mark = Highlight(rect=(50, 697, 300, 710), quad_points=ArrayObject(map(FloatObject, corners)))
    mark[NameObject("/Subtype")] = NameObject("/StrikeOut")
    return mark


REVISED = lines("8512 kilns burn.")
STRUCK = {
    "line.pdf": pdf(f"{REVISED} {rule(50, 703.5, 50 + 2 * DIGIT, 703.5)}"),
    "bar.pdf": pdf(f"50 703 {2 * DIGIT} 0.7 re f {REVISED}"),
    "sideways.pdf": pdf(f"0 1 -1 0 800 0 cm {REVISED} {rule(50, 703.5, 50 + 2 * DIGIT, 703.5)}"),
    "annotation.pdf": pdf(REVISED, annotations=[strike_out_mark()]),
    "single.docx": word(("<w:strike/>", "85"), "12 kilns burn."),
    "double.docx": word(("<w:dstrike/>", "85"), "12 kilns burn."),
    "style.docx": word(('<w:rStyle w:val="Older"/>', "85"), "12 kilns burn."),
    "tag.html": b"<p><del>85</del><ins>12</ins> kilns burn.",
    "style.html": b'<p><span style="text-decoration: line-through"><span>85</span></span>12 kilns burn.',
    "class.html": b'<style>.a,.c{text-decoration:line-through}</style><p><i class="b c">85</i>12 kilns burn.',
    "tildes.md": b"~~85~~12 kilns burn.",
    "tag.md": b'<del class="old"><b>85</b></del>12 kilns burn.',
    "style.md": b'<span style="text-decoration:line-through">85</span>12 kilns burn.',
}


@pytest.mark.parametrize("name", STRUCK)
def test_struck_words_are_no_evidence_and_no_claim_but_leave_a_trace(tmp_path, name):
    assert as_source(tmp_path, name, STRUCK[name]) == ["12 kilns burn."]
    text = as_document(name, STRUCK[name])
    assert [block.text for block in read_blocks(text)] == ["12 kilns burn."]
    assert [(each.kind, each.text) for each in left_out(text)] == [("struck", "85")]


@pytest.mark.parametrize(
    "drawn",
    [rule(50, 698.5, 63, 698.5), rule(50, 711, 63, 711), rule(10, 703.5, 590, 703.5), "50 697 60 13 re f"],
    ids=["underline", "overline", "gridline", "highlight"],
)
def test_other_lines_strike_nothing(tmp_path, drawn):
    assert as_source(tmp_path, "a.pdf", pdf(f"{drawn} {REVISED}")) == ["8512 kilns burn."]


def test_a_deletion_in_a_balloon_is_no_evidence(tmp_path):
    page = f"{lines('The mill at Osk has twelve kilns.')} {at(450, 600, 'Deleted: It has 85.', size=7)}"
    assert as_source(tmp_path, "a.pdf", pdf(page)) == ["The mill at Osk has twelve kilns."]


RAISED = '<w:vertAlign w:val="superscript"/>'
EQUATION = "<m:oMath><m:sSup><m:e><m:r><m:t>10</m:t></m:r></m:e><m:sup><m:r><m:t>4</m:t></m:r></m:sup></m:sSup></m:oMath>"  # noqa: E501
POWERS = {
    "moved.pdf": pdf(
        f"{at(50, 700, '10')} {at(50 + 2 * DIGIT, 705, '4', size=7)} {at(71, 700, 'bricks fell.')}"
    ),
    "risen.pdf": pdf(
        "BT /F1 12 Tf 50 700 Td (10) Tj /F1 7 Tf 5 Ts (4) Tj /F1 12 Tf 0 Ts ( bricks fell.) Tj ET"
    ),
    "a.docx": word("1", "0", (RAISED, "4"), " bricks fell."),
    "equation.docx": word(EQUATION, " bricks fell."),
    "tag.html": b"<p>10<sup>4</sup> bricks fell.",
    "style.html": b'<p>10<span style="vertical-align:super">4</span> bricks fell.',
    "a.md": b"10<sup>4</sup> bricks fell.",
}


@pytest.mark.parametrize("name", POWERS)
def test_a_power_stays_a_power(tmp_path, name):
    assert as_source(tmp_path, name, POWERS[name]) == ["10⁴ bricks fell."]
    assert [block.text for block in read_blocks(as_document(name, POWERS[name]))] == ["10⁴ bricks fell."]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("$40<sup>2</sup>", "$40[2]"),
        ("$5<sup>b</sup>", "$5^b"),
        ("10<sup>2.5</sup>", "10^2.5"),
        ("10<sup>−</sup><sup>3</sup>", "10⁻³"),
        ("101<sub>2</sub>", "101₂"),
        ("CO<sub>2</sub>", "CO2"),
        ("21<sup>st</sup>", "21st"),
    ],
)
def test_small_characters_never_join_a_figure(tmp_path, written, read):
    assert as_source(tmp_path, "a.html", f"<p>It is {written} now.".encode()) == [f"It is {read} now."]


def test_a_web_page_reads_as_it_looks():
    page = b"""<html><style>.was{text-decoration:line-through}</style><body><article>
        <p>The kiln costs <span class="was">$85</span> <s>$70</s> $12 and fires 10<sup>4</sup> bricks."""
    response = Response("http://post.test/a", 200, "text/html", page, datetime.now(UTC))
    assert read_page(response).text == "The kiln costs $12 and fires 10⁴ bricks."


def decisions(source, *claims):
    with Checker(sources=[{"text": source}], engine="local", state=None) as checker:
        return [checker.check(claim).decision for claim in claims]


@pytest.mark.large_model
def test_a_power_confirms_its_value_and_not_its_digits():
    claims = [f"The kiln fires {figure} bricks." for figure in ("10,000", "10⁴", "104", "10", "4")]
    assert decisions("The kiln fires 10⁴ bricks.", *claims) == ["ship", "ship", "block", "block", "block"]
    assert decisions(
        "The kiln fires 5³ bricks.", "The kiln fires 53 bricks.", "The kiln fires 5 bricks."
    ) == [
        "block",
        "block",
    ]


ROWS = [
    ["Mill", "Wheels", "Kilns"],
    ["Osk", "9", "2"],
    ["Fenby", "", "6"],
    ["Quay", "", ""],
    ["Tarn", "4", ""],
]


def table_in_word():
    document = Document()
    for row, cells in zip(document.add_table(5, 3).rows, ROWS, strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    # Word may leave out a row's first cells.
    last = document.tables[0].add_row()
    last.cells[2].text = "7"
    last._tr.remove(last._tr.tc_lst[0])
    last._tr.insert(0, parse_xml(f'<w:trPr {NAMESPACES}><w:gridBefore w:val="1"/></w:trPr>'))
    return saved(document)


def table_in_pdf(is_ruled, step=20):
    rows = [*ROWS, ["", "", "7"]] if is_ruled else ROWS
    cells = [
        at(55 + 100 * x, 685 - step * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)
    ]
    across = [rule(50, y, 350, y) for y in range(580, 701, 20)]
    down = [rule(x, 580, x, 700) for x in range(50, 351, 100)]
    return pdf(" ".join([*cells, *across, *down] if is_ruled else cells))


@pytest.mark.parametrize(
    ("name", "data", "last"),
    [
        ("a.docx", table_in_word(), ["Kilns: 7."]),
        ("a.pdf", table_in_pdf(is_ruled=True), ["Kilns: 7."]),
        ("a.pdf", table_in_pdf(is_ruled=False), []),
        ("a.pdf", table_in_pdf(is_ruled=False, step=14), []),
    ],
    ids=["word", "ruled", "unruled", "tight"],
)
def test_an_empty_cell_moves_no_value(tmp_path, name, data, last):
    rows = [
        "Mill: Osk; Wheels: 9; Kilns: 2.",
        "Mill: Fenby; Kilns: 6.",
        "Mill: Quay.",
        "Mill: Tarn; Wheels: 4.",
    ]
    assert as_source(tmp_path, name, data) == [*rows, *last]


def test_rules_between_columns_alone_do_not_merge_the_rows(tmp_path):
    rows = [["Mill", "Owner", "Town"], ["Osk", "Voss", "Kelby"], ["Tarn", "Pons", "Fenby"]]
    cells = [at(55 + 100 * x, 685 - 20 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    rules = [rule(50, y, 350, y) for y in (700, 680, 640)] + [
        rule(x, 640, x, 700) for x in range(50, 351, 100)
    ]
    assert (
        as_source(tmp_path, "a.pdf", pdf(" ".join(cells + rules)))[-1]
        == "Mill: Tarn; Owner: Pons; Town: Fenby."
    )


@pytest.mark.large_model
def test_an_empty_cell_confirms_and_refutes_nothing():
    table = "|Firm|Drivers|Depots|\n|-|-|-|\n|Osk|90|2|\n|Fenby||6|\n|Tarn|4||"
    wrong = ["Fenby has 6 drivers.", "Fenby employs 6 people.", "Fenby has no drivers.", "Tarn has depots."]
    with Checker(sources=[{"text": table}], engine="local", state=None) as checker:
        assert [checker.check(claim).claims[0].level for claim in wrong] == [3] * 4
    assert decisions(table, "Fenby has 6 depots.", "Tarn has 4 drivers.") == ["ship"] * 2


def test_word_keeps_the_words_of_fields_and_rare_wrappers(tmp_path):
    def within(tag, text):
        return f"<w:{tag}><w:r><w:t>{text}</w:t></w:r></w:{tag}>"

    data = word("It has ", within("fldSimple", "12"), " ", within("dir", "kilns."))
    assert as_source(tmp_path, "a.docx", data) == ["It has 12 kilns."]


def picture_in_word():
    document = Document()
    document.add_paragraph("Osk has nine wheels.")
    document.add_picture(png())
    return saved(document)


@pytest.mark.parametrize(
    ("name", "data", "called"),
    [
        ("a.docx", picture_in_word(), "Picture 1"),
        ("a.pdf", pdf(f"{lines('Osk has nine wheels.')} {SMALL_PICTURE}"), "Picture on page 1"),
        ("a.html", b"<html><p>Osk has nine wheels.<p><img src='art/sales.png?v=2'>", "sales.png"),
        ("a.md", b"Osk has nine wheels.\n\n![](art/sales.png)", "sales.png"),
        ("b.md", b'Osk has nine wheels.\n\n<img src="sales.png">', "sales.png"),
    ],
    ids=["word", "pdf", "html", "markdown", "tag"],
)
def test_a_finding_names_an_unread_picture(tmp_path, name, data, called):
    (tmp_path / name).write_bytes(data)
    report = fact_check(tmp_path / name, sources=[{"text": "Osk has nine wheels."}], engine="local")
    [finding] = report.findings
    assert f"“{called}” was not read" in finding.problem
    assert [claim.level for claim in report.claims] == [2]


def test_many_pictures_share_a_finding():
    text = "Osk has nine wheels.\n\n" + " ".join(f"![](p{number}.png)" for number in range(14))
    *_, last = findings = fact_check(
        text, sources=[{"text": "Osk has nine wheels."}], engine="local"
    ).findings
    assert (len(findings), last.problem) == (
        11,
        "4 more pictures were not read: “p10.png”, “p11.png”, “p12.png”, “p13.png”.",
    )


def test_a_document_of_only_a_picture_is_refused():
    document = Document()
    document.add_picture(png())
    with pytest.raises(InputError, match="OCR"):
        as_markdown(saved(document), "a.docx")


def test_struck_markdown_is_listed_as_set_aside():
    text = "Osk has nine wheels. ~~It has **85**\nkilns.~~"
    report = fact_check(text, sources=[{"text": "Osk has nine wheels."}], engine="local")
    [aside] = report.set_aside
    assert (aside.reason, aside.text) == ("struck", "It has 85 kilns.")
    assert text[aside.start : aside.end] == "~~It has **85**\nkilns.~~"
