"""A source reads the same however it was saved, and no file breaks a reader."""

import io
import json
import textwrap
import unicodedata
import zipfile
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sample_pdf import at, lines, pdf

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.conversion import as_markdown
from secondsource.tools.documents.formats import pdf_limits, word_markup
from secondsource.tools.documents.sources import finding, load
from secondsource.tools.documents.sources.load import load_records, load_sources
from secondsource.tools.limits import FILE

STORY = (
    "Inés Pons opened the café on Quay Street in 1987, when she was forty-two. The number of tables was"
    " then 12. It's grown since - slowly - and NASA engineers eat there, says Tam Osk: he calls it"
    ' "the best soup on the coast". Dr. Ada Voss paid 1,200 euros for 40 chairs.'
)
SAMPLES = {
    "notes.txt": f"# The café\n\n{STORY}\n",
    "talk.txt": f"Inés Pons: {STORY}\nHugo Marsh: {STORY}\nInés Pons: {STORY}\n",
    "brief.md": f"- NOT VERIFIED: {STORY}\n- {STORY} (not yet confirmed)\n- [2] {STORY}\n",
    "mail.txt": f"From: Inés Pons\nDate: 2 April 2024\n\n{STORY}\n\n> {STORY}\n",
    "talk.srt": f"1\n00:00:01,000 --> 00:00:09,000\nINÉS PONS: {STORY}\n",
    "page.html": f"<h1>The café</h1>\n<p>{STORY}</p>\n",
    "shop.json": json.dumps(
        {"name": "Café Pons", "menú del día": "1,200 euros", "about": STORY}, ensure_ascii=False
    ),
}


def wrapped(text, width):
    def fill(line):
        quoting = "> " if line.startswith("> ") else ""
        return textwrap.fill(line, width, subsequent_indent=quoting, break_long_words=False)

    return "\n".join(line if "-->" in line else fill(line) for line in text.split("\n"))


def with_hard_spaces(text):
    for phrase in (
        "Inés Pons",
        "INÉS PONS",
        "NOT VERIFIED",
        "Dr. Ada",
        "1,200 euros",
        "Café Pons",
        "del día",
    ):
        text = text.replace(phrase, phrase.replace(" ", "\u00a0"))
    return text


WAYS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "hard spaces": lambda text: with_hard_spaces(text).encode(),
}


def read(folder, name, data):
    (folder / name).write_bytes(data)
    [source] = load_sources(folder / name)
    return [(u.text, u.speaker, u.date, u.heading, u.standing, u.label, u.key, u.group) for u in source.units]


@pytest.mark.parametrize("name", SAMPLES)
def test_however_it_is_saved(tmp_path, name):
    expected = read(tmp_path, name, SAMPLES[name].encode())
    for way, save in WAYS.items():
        assert read(tmp_path, name, save(SAMPLES[name])) == expected, way


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "shop.json"])
def test_however_it_is_wrapped(tmp_path, name):
    expected = read(tmp_path, name, SAMPLES[name].encode())
    for width in range(36, 140, 3):
        assert read(tmp_path, name, wrapped(SAMPLES[name], width).encode()) == expected, width


def test_a_quote_keeps_the_sources_own_spaces():
    text = "Dr.\u00a0Voss came. She paid 9\u00a0euros."
    assert [unit.quote for unit in load_sources({"text": text})[0].units] == [
        "Dr.\u00a0Voss came.",
        "She paid 9\u00a0euros.",
    ]


def test_mail_saved_again_as_utf_16(tmp_path):
    message = EmailMessage()
    message["From"] = "ines@mill.example"
    message.set_content("The café shut.", cte="base64")
    assert read(tmp_path, "a.eml", str(message).encode("utf-16"))[-1][0] == "The café shut."


def test_a_tiny_number_in_a_record_is_written_out():
    assert load_records({"json": {"rate": 0.00001}})[0].units[0].text == "Rate: 0.00001."


@pytest.mark.parametrize(
    "table",
    [
        'Mill,Sales 2023,Sales 2024\nOsk,"1,200.5",9.5\n',
        "Mill;Sales 2023;Sales 2024\nOsk;1.200,5;9,5\n",
        "sep=;\r\nMill;Sales 2023;Sales 2024\r\nOsk;1 200,5;9,5\r\n",
        'Mill,Sales 2023,Sales 2024\nOsk,"1.200,5","9,5"\n',
        "Mill\tSales 2023\tSales 2024\nOsk\t1,200.5\t9.5\n",
        "Mills, north, south, east and west;;\n;;\nMill;Sales 2023;Sales 2024\n\nOsk;1.200,5;9,5\n",
        'Mills, in all\n\nMill,Sales 2023,Sales 2024\nOsk,"1,200.5",9.5\n',
        'Mill,Sales 2023,Sales 2024\nOsk,"1,200.5",9.5E+00\n',
        "Mill;Sales;\n;2023;2024\nOsk;1.200,5;9,5\n",
        "Mill;Sales;Sales\nMill;2023;2024\nOsk;1.200,5;9,5\n",
    ],
    ids=[
        "plain",
        "semicolons",
        "sep",
        "quoted",
        "tabs",
        "title",
        "ragged title",
        "exponent",
        "merged",
        "repeated",
    ],
)
def test_a_table_as_spreadsheets_export_it(tmp_path, table):
    assert (
        read(tmp_path, "a.csv", table.encode())[-1][0] == "Mill: Osk; Sales 2023: 1,200.5; Sales 2024: 9.5."
    )


def test_an_unclear_decimal_mark_is_pointed_out(tmp_path, caplog):
    read(tmp_path, "a.csv", b"Mill;Sales\nOsk;1.200\n")
    assert "1.200 on line 2" in caplog.text


def test_a_huge_file_is_refused_but_a_recording_beside_the_evidence_is_skipped(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("It is old.")
    with (tmp_path / "talk.mp4").open("wb") as sparse:
        sparse.truncate(FILE.most + 1)
    assert len(load_sources(tmp_path)) == 1
    assert "talk.mp4" in caplog.text
    for loader in (load_sources, load_records):
        with pytest.raises(InputError, match="limit of 100 MB"):
            loader(tmp_path / "talk.mp4")


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (finding, "SOURCE_FILES"),
        (load, "ALL_SOURCES"),
        (pdf_limits, "PDF_PAGES"),
        (pdf_limits, "PDF_CONTENT"),
        (pdf_limits, "PDF_TEXT"),
        (pdf_limits, "PAGE_TEXT"),
        (pdf_limits, "PAGE_MARKS"),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit):
    (tmp_path / "a.txt").write_text("It is old.")
    (tmp_path / "b.pdf").write_bytes(pdf(lines("It is red."), lines("It turns.")))
    monkeypatch.setattr(module, limit, replace(getattr(module, limit), most=1))
    with pytest.raises(InputError, match="over the limit"):
        load_sources(tmp_path)


WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def word_file(body):
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", f'<document xmlns="{WORD}"><body>{body}</body></document>')
    return written.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.docx", lambda: word_file(" " * word_markup.WORD_TEXT.most)),
        ("a.docx", lambda: word_file("<sdt>" * 5_000 + "</sdt>" * 5_000)),
        ("a.json", lambda: b"[" * 150 + b"]" * 150),
        ("a.txt", lambda: b"a " * 11_000_000),
    ],
    ids=["expanding", "nested word", "nested json", "long"],
)
def test_a_file_beyond_real_use_is_refused(tmp_path, name, data):
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path, name, data())


def pieces(*choices):
    return st.lists(st.sampled_from(choices), max_size=30).map("".join)


PROSE = ("Ada", " ", "mill", ". ", ": ", "\n", "\r", "\n\n", "1", "é", "\u00a0", "\u0301", "-", ",", '"', "|")
MARKS = ("# ", "- ", "> ", "**", "[1]", "|---|", "NOT ", "VERIFIED", "✗", "Host: ", "00:01", "`", "&amp;")
TAGS = [
    f"<{slash}{tag}>"
    for tag in ("p", "table", "tr", "td", "th", "li", "ol", "h1", "pre", "code", "sup", "b", "script")
    for slash in ("", "/")
] + [
    "<td colspan=2>",
    "<td rowspan=3>",
    "<td colspan=0>",
    "<![",
    "<!--",
    "-->",
    "<br>",
    "<img alt=a>",
    "<h²>",
]
CUES = ("00:00:01,000 --> 00:00:02,000\n", "<v Ada>", ">> ", "NOTE", "<i>")
HEADERS = (
    "Content-Type: multipart/mixed; boundary=b\n",
    "Content-Type: text/html; charset=x\n",
    "Content-Type: message/rfc822\n",
    "Content-Transfer-Encoding: base64\n",
    "Date: 31 Feb 99999999999\n",
    "To: ",
    "=?utf-8?q?",
    "--b\n",
    "<",
    "@",
    ";",
)
KEYS = st.sampled_from(["name", "role", "text", "date", "messages", "status", "claim", "", "_", "a b"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | pieces(*PROSE, "\ud800", "[", "]"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)
DRAWN = st.builds(
    at,
    st.sampled_from([50, 56, 200, 400]),
    st.sampled_from([20, 672, 686, 690, 700, 780]),
    st.sampled_from(["It is", "old.", "har-", "1", "1.", "-", "*", " ", "Page 1", "Ada: no"]),
    st.sampled_from([0, 7, 12, 20]),
)
PARAGRAPHS = st.recursive(
    st.sampled_from(
        ["<t>It is 9.</t>", "<br/>", "<footnoteReference id='2'/>", "<tcPr><vMerge/></tcPr>", ""]
    ),
    lambda inner: st.builds(
        "<{0}>{1}</{0}>".format,
        st.sampled_from(["p", "r", "tbl", "tr", "tc", "txbxContent"]),
        st.lists(inner, max_size=3).map("".join),
    ),
)
FILES = {
    "a.txt": pieces(*PROSE, *MARKS).map(str.encode),
    "a.html": pieces(*PROSE, *TAGS).map(str.encode),
    "a.csv": pieces(*PROSE, ";", "\t", "1.200", "9,5", "sep=").map(str.encode),
    "a.vtt": pieces(*PROSE, *CUES).map(lambda text: f"WEBVTT\n{text}".encode()),
    "a.eml": pieces(*PROSE, *HEADERS).map(lambda text: f"From: Ada\nMIME-Version: 1.0\n{text}".encode()),
    "a.json": st.lists(VALUES, max_size=3).map(lambda value: json.dumps(value).encode()),
    "a.pdf": st.lists(st.lists(DRAWN, max_size=9).map(" ".join), max_size=3).map(lambda pages: pdf(*pages)),
    "a.docx": PARAGRAPHS.map(word_file),
}


@pytest.mark.parametrize("name", FILES)
@settings(
    derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
@given(data=st.data())
def test_any_file_is_read_or_refused(tmp_path, name, data):
    content = data.draw(FILES[name])
    with suppress(InputError):
        (tmp_path / name).write_bytes(content)
        units = [unit for source in load_sources(tmp_path / name) for unit in source.units]
        assert all(unit.text.encode().strip() and unit.place for unit in units)
    with suppress(InputError):
        assert as_markdown(content, name) != ""


@pytest.mark.parametrize("table", ["Mill|Wheels\nOsk|9\n", '"sep=:"\r\nMill:Wheels\r\nOsk:9\r\n'])
def test_a_source_is_split_as_a_table_would_be(tmp_path, table):
    assert [unit[0] for unit in read(tmp_path, "a.csv", table.encode())] == ["Mill: Osk; Wheels: 9."]


def test_a_stray_quotation_mark_between_tabs_swallows_no_row(tmp_path):
    units = read(tmp_path, "a.tsv", b'Mill\tWheels\n"Osk\t9\nVarn\t4\n')
    assert units[-1][0] == "Mill: Varn; Wheels: 4."


def test_a_wikilinks_pipe_parts_no_cells(tmp_path):
    units = read(tmp_path, "a.md", b"| Mill | Wheels |\n|---|---|\n| [[mills/osk|Osk]] | 9 |\n")
    assert [unit[0] for unit in units] == ["Mill: Osk; Wheels: 9."]


def test_a_group_of_columns_keeps_its_name(tmp_path):
    table = b"Site,,Planned,\nMill,Town,Wheels,Sacks\nOsk,Hull,9,40\nVarn,York,4,12\n"
    assert read(tmp_path, "a.csv", table)[-1][0].endswith("Planned Wheels: 4; Planned Sacks: 12.")
