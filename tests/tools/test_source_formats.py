"""HTML, PDF, DOCX, e-mail, captions and CSV."""

from email.message import EmailMessage

import pytest
from docx import Document
from sample_pdf import lines, pdf

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sources.load import load_sources


def placed(spec):
    return [(unit.text, unit.place) for unit in load_sources(spec)[0].units]


def write_pdf(path, pages):
    path.write_bytes(pdf(*(lines(*page) for page in pages)))
    return path


def test_html():
    page = """<!DOCTYPE html><title>Mill</title><script>var a = "<p>No.</p>";</script>
        <p>Entry is <s>$9</s> <b>$4</b> &amp; tea is free.
        <table><tr><th>Day<th>Opens<tr><td>Monday<td>9 am</table>
        <footer>Shut in winter.</footer>"""
    assert placed({"text": page}) == [
        ("Mill", "line 1"),
        ("Entry is $4 & tea is free.", "line 2"),
        ("Day: Monday; Opens: 9 am.", "line 3"),
        ("Shut in winter.", "line 4"),
    ]


def test_pdf(tmp_path):
    path = write_pdf(
        tmp_path / "a.pdf", [["The har-", "bour is deep. It holds"], ["nine boats.", "Two sank."]]
    )
    assert placed(path) == [
        ("The harbour is deep.", "page 1"),
        ("It holds nine boats.", "page 1"),
        ("Two sank.", "page 2"),
    ]


def test_a_scan_is_refused(tmp_path):
    with pytest.raises(InputError, match="OCR"):
        load_sources(write_pdf(tmp_path / "a.pdf", [[]]))


def test_docx(tmp_path):
    document = Document()
    document.add_heading("Mill")
    document.add_paragraph("UNVERIFIED: It is old.")
    cells = [cell for row in document.add_table(2, 2).rows for cell in row.cells]
    for cell, text in zip(cells, ["Day", "Opens", "Monday", "9 am"], strict=True):
        cell.text = text
    document.sections[0].footer.paragraphs[0].text = "Prices may change."
    document.save(tmp_path / "a.docx")
    assert placed(tmp_path / "a.docx")[1:] == [
        ("It is old.", "paragraph 2"),
        ("Day: Monday; Opens: 9 am.", "table 1, row 2"),
        ("Prices may change.", "footer"),
    ]
    finding = load_sources(tmp_path / "a.docx")[0].units[1]
    assert (finding.heading, finding.standing) == ("Mill", "unverified")


def test_mail(tmp_path):
    message = EmailMessage()
    message["From"], message["Date"] = "Inés Pons <ines@mill.example>", "Tue, 02 Apr 2024 10:00:00 +0000"
    message.set_content("The café shut.\n\n> Is it open?", cte="base64")
    message.add_alternative("<p>The café shut.</p>", subtype="html")
    message.add_attachment("It has nine wheels.", filename="notes.txt")
    (tmp_path / "a.eml").write_bytes(bytes(message))
    mail, attachment = load_sources(tmp_path / "a.eml")
    assert mail.date == "2024-04-02"
    assert [(unit.speaker, unit.text) for unit in mail.units[2:]] == [
        ("Inés Pons", "The café shut."),
        ("", "Is it open?"),
    ]
    assert attachment.name.endswith("a.eml/notes.txt")


VTT = """WEBVTT

NOTE not spoken

intro
00:01.000 --> 00:04.000 align:start
<v Ada Voss>I rowed to

00:04.000 --> 00:08.000
<i>Kelby</i>. It rained.

01:00:08.000 --> 01:00:09.000
<v Tam>Why?
"""
SRT = """1
00:00:01,000 --> 00:00:04,000
ADA VOSS: I rowed to

2
00:00:04,000 --> 00:00:08,000
Kelby. It rained.

3
01:00:08,000 --> 01:00:09,000
TAM: Why?
"""


@pytest.mark.parametrize("text", [VTT, SRT, SRT.replace("\n", "\r\n")], ids=["vtt", "srt", "crlf"])
def test_captions(text):
    assert [
        (unit.speaker.title(), unit.text, unit.place) for unit in load_sources({"text": text})[0].units
    ] == [
        ("Ada Voss", "I rowed to Kelby.", "00:00:01"),
        ("Ada Voss", "It rained.", "00:00:04"),
        ("Tam", "Why?", "01:00:08"),
    ]


def test_csv(tmp_path):
    (tmp_path / "a.csv").write_text("Mills;\nMill;Wheels\nOsk;9\n")
    assert placed(tmp_path / "a.csv") == [("Mills", "line 1"), ("Mill: Osk; Wheels: 9.", "line 3")]


@pytest.mark.parametrize(
    "text",
    [
        "1\n00:00:01,000 --> 00:00:04,000\nI rowed\n2\n00:00:04,000 --> 00:00:08,000\nto Kelby.",
        "00:00:01,000 --> 00:00:04,000\nI rowed\n\n00:00:04,000 --> 00:00:08,000\nto Kelby.",
        "\n1\n\n00:00:01,000 --> 00:00:04,000\n\nI rowed\n\n\n\n"
        "2\n\n00:00:04,000 --> 00:00:08,000\n\nto Kelby.",
        "WEBVTT\nKind: captions\n\n00:01.000 --> 00:04.000\nI rowed\n\nto Kelby.\n\nNOTE It rained.",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nI rowed\n\n00:02.000 --> 00:03.000\n\n"
        "00:03.000 --> 00:04.000\nI rowed\nto Kelby.",
    ],
    ids=["no gaps", "no numbers", "double spaced", "a gap in a cue", "rolling"],
)
def test_untidy_captions_lose_no_word(text):
    assert placed({"text": text}) == [("I rowed to Kelby.", "00:00:01")]


@pytest.mark.parametrize("times", ["00:00:05 --> 00:00:06", "00:75:05,000 --> 00:75:06,000"])
def test_a_cue_that_cannot_be_read_is_not_skipped(times):
    with pytest.raises(InputError, match=r"source 1.*time"):
        load_sources({"text": f"{SRT}\n4\n{times}\nIt did not rain.\n"})
