import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secondsource.tools.documents.blocks import LONGEST_BLOCK, line_number, read_blocks

FULL = "The number of the workshop's kilns grew"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A *b* **c** ~~d~~ `e`", ["A b c e"]),
        ("It has ~~9~~3 kilns, <del>not\nten</del> <ins>not</ins> two", ["It has 3 kilns, not two"]),
        ("It has <s>9 kilns and ~~2 carts", ["It has 9 kilns and ~~2 carts"]),
        ('It has 9<span style="display: none">3</span> kilns<b hidden>?</b>', ["It has 9 kilns"]),
        ("It grew <span hidden>It has 9 kilns.</span>", ["It grew", "It has 9 kilns."]),
        ("[Ana](http://a.test) and [[people/bo|Bo]] and [[Cy]]", ["Ana and Bo and Cy"]),
        ("It grew[^3^] fast [1][2]. In [2020].", ["It grew fast. In [2020]."]),
        ("R&amp;D \\*costs\\*&nbsp;5\u00a0km", ["R&D *costs* 5 km"]),
        ("Jose\u0301 left", ["José left"]),
        ("Acme was founded by\nAna Ruiz.", ["Acme was founded by Ana Ruiz."]),
        ("To: Ana\nSubject: Plans\nHello", ["To: Ana", "Subject: Plans", "Hello"]),
        ("one  \ntwo<br>three", ["one", "two", "three"]),
        ("a <!-- hidden --> b <Acme Ltd>", ["a b <Acme Ltd>"]),
        ("<div><p>One</p><p>Two</p></div>", ["One", "Two"]),
        ("<!-- never closed\n\nAcme grew", ["<!-- never closed Acme grew"]),
        ('![Sales chart](a.png) <img src="b" alt="Map">', ["Sales chart Map"]),
        ("[^1]: Audited\n\n[Status]: profitable\n\n[a]: http://a.test", ["Audited", "[Status]: profitable"]),
        ("---\ntitle: 'Acme grew'\ntags:\n  - pumps\n---\nBody", ["Acme grew", "pumps", "Body"]),
        ("---\nAcme grew.\n\n---\nBody", ["Acme grew.", "Body"]),
        ("## q3 {#q3}\n\n> [!TIP]+ Hint\n> Go", ["q3", "Hint", "Go"]),
        ("\x1b[32m# Plans\x1b[0m", ["Plans"]),
        ("2019. It opened.", ["2019. It opened."]),
        ("- [x] Done", ["Done"]),
        (">" * 200 + " deep", [">" * 160 + " deep"]),
        (" \n\ufeff\n", []),
        ("#\u00a0Plans\r\r-\u202fBrin\u00addle\u200b grew", ["Plans", "Brindle grew"]),
        ("It has twenty-\nfive two-\nand three-day tours", ["It has twenty-five two- and three-day tours"]),
        ("**Acme was founded by\nAna Ruiz** and [[Bo\nChan]]", ["Acme was founded by Ana Ruiz and Bo Chan"]),
        (f"{FULL} to\n1. Nobody left.", [f"{FULL} to 1. Nobody left."]),
        (f"- {FULL} to\n40. Nobody left.", [f"{FULL} to 40. Nobody left."]),
        (f"{FULL}\n- and fast - in May.", [f"{FULL} - and fast - in May."]),
        (f"{FULL} by\n> 5% in May.", [f"{FULL} by > 5% in May."]),
        (f"{FULL} in  \nLeeds.", [f"{FULL} in Leeds."]),
        (f"{FULL}\n- in May\n- in June", [FULL, "in May", "in June"]),
        (f"{FULL}\n1. May\n2. June", [FULL, "May", "June"]),
        (f"{FULL}  \nBo Chan, clerk", [FULL, "Bo Chan, clerk"]),
    ],
)
def test_plain_text(text, expected):
    assert [block.text for block in read_blocks(text)] == expected


def test_code_is_fenced_or_looks_like_code():
    blocks = read_blocks("```\nrun it\n```\n\n    x = f(1)\n\n    Acme grew fast.")
    assert [block.kind for block in blocks] == ["code", "code", "paragraph"]


@pytest.mark.parametrize("text", ["```markdown\nAcme grew.\n```\n", "News\n~~~~~~\n\nAcme grew."])
def test_prose_that_only_looks_fenced_is_no_code(text):
    assert [(block.kind, block.text) for block in read_blocks(text)][-1] == ("paragraph", "Acme grew.")


@pytest.mark.parametrize(
    "text",
    [
        "```\nx = f(1)\n\nAcme grew.",
        "```python\nx = f(1)\n\nAcme grew.\n\n\n",
        "- ~~~\n  x = f(1)\n\n  Acme grew.",
        "```python\nx = f(1)\n\nAcme grew.\n\n```sh\n$ ls\n```",
        "```\nx = f(1)\n\nAcme grew.\n\n```\n$ ls\n```",
        "```\nrun it\n```\n\n```text\nAcme grew.",
    ],
)
def test_an_unclosed_fence_hides_no_prose(text):
    [prose] = [block for block in read_blocks(text) if block.kind != "code"]
    assert text[slice(*prose.extent)] == "Acme grew."


@pytest.mark.parametrize(
    "text", ["```\nAcme grew.\n\n```", "> ```\n> Acme grew.\n> ```\n", "````\n```sh\nls\n````"]
)
def test_a_closed_fence_is_code(text):
    assert [block.kind for block in read_blocks(text)] == ["code"]


@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        ("Osk sold nine kilns.", "paragraph"),
        ("There are 9 kilns", "paragraph"),
        ("Sales increased 12%", "paragraph"),
        ("Kilns sold in 2024", "header"),
        ("No. of inv.", "header"),
        ("What it is for", "header"),
        ("Kilns that are lit", "header"),
        ("Orders paid within 30 days", "header"),
    ],
)
def test_a_header_that_is_a_sentence_is_prose(cell, kind):
    assert read_blocks(f"| {cell} | Mill |\n|-|-|\n| Ten | Osk |")[0].kind == kind


def test_a_header_with_no_rows_is_prose():
    blocks = read_blocks("| 9 kilns | 4 carts |\n|-|-|\n\n| Mill |\n|-|\n| Osk |")
    assert [block.kind for block in blocks] == ["paragraph", "paragraph", "header", "cell"]


def test_an_amount_is_no_header():
    assert {block.kind for block in read_blocks("| Revenue | $4.2M |\n|-|-|\n| Staff | 40 |")} == {"cell"}
    assert read_blocks("| Measure | 2025 |\n|-|-|\n| Staff | 40 |")[1].kind == "header"


def test_a_long_paragraph_is_cut_between_sentences_and_a_run_on_is_flagged():
    text = "Acme grew. " * 400 + "And it grew " * 400 + "again. Acme shrank."
    blocks = read_blocks(text)
    assert " ".join(block.text for block in blocks) == text
    assert all(len(block.text) <= LONGEST_BLOCK for block in blocks)
    assert [block.runs_on for block in blocks] == [False, False, True, True, False]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("> ", ""), ("- ", ""), ("[", "](u)"), ("![", "](u)"), ("*a ", " b*"), ("<b>", "")],
)
def test_no_depth_of_nesting_loses_a_word(opening, closing):
    text = f"{opening * 150}deep{closing * 150} after"
    assert re.findall("deep|after", " ".join(block.text for block in read_blocks(text))) == ["deep", "after"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_line_numbers(line_end):
    text = line_end.join(["a", "", "b"])
    assert [line_number(text, at) for at in (0, 1, text.index("b"))] == [1, 1, 3]


def test_headings_enclose_what_follows():
    blocks = read_blocks("# A\n## B\n**C**\n\none\n## D\ntwo")
    assert [block.headings for block in blocks if block.kind == "paragraph"] == [("A", "B", "C"), ("A", "D")]


def test_labels_and_lead_ins():
    blocks = read_blocks("**Team**: these people:\n- **Ana.** Founder\n\t- since May\n- **Bo** left")
    assert [block.label for block in blocks] == ["Team:", "Ana.", "", ""]
    assert [block.lead_in for block in blocks] == ["", blocks[0].text, "Ana. Founder", blocks[0].text]


def test_cells_know_their_column_and_row():
    text = "> | Name | Sum |\n> |---|---|\n> | a\\|b | 5 | 5 |"
    cells = [block for block in read_blocks(text) if block.kind == "cell"]
    assert [(cell.column_index, cell.column) for cell in cells] == [(0, "Name"), (1, "Sum"), (2, "")]
    assert (cells[0].row, cells[0].header) == (("a|b", "5", "5"), ("Name", "Sum"))
    assert cells[2].locate(0, 1) == (len(text) - 3, len(text) - 2)


def test_a_word_is_located_in_the_text_and_not_in_a_link_target():
    text = "\ufeff# T\r\n\r\n[x](Acme) Acme &amp; Co"
    assert read_blocks(text)[1].locate(2, 8) == (text.rindex("Acme"), text.index(" Co"))


INLINE = [
    "{}",
    "*{}*",
    "**{}**",
    "`{}`",
    "[{}](u)",
    "[[p|{}]]",
    "![{}](u)",
    "<b>{}</b>",
    "{}[^1]",
    "\\*{}",
    "&lt;{}",
]
FRAMES = [
    "{} {}",
    "{}\n{}",
    "## {} {} ##",
    "{} {}\n===",
    "- {}\n\t- {}",
    "> 1. {}\n>    {}",
    "a | b\n-|-\n{} | \\| | {}",
    "<div>\n{}<br>{}\n</div>",
    "[^n]: {} {}",
    "\u00a0\n\t{}  \n{}",
]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(
        st.tuples(st.sampled_from(FRAMES), st.sampled_from(INLINE), st.sampled_from(INLINE)), max_size=6
    ),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_every_word_is_kept_once_and_located_exactly(parts, line_end, mark):
    pieces = [frame.format(a.format(f"w{n}a"), b.format(f"w{n}b")) for n, (frame, a, b) in enumerate(parts)]
    text = mark + "\n\n".join(pieces).replace("\n", line_end)
    word = re.compile(r"w\d[ab]")
    located = [
        block.locate(*found.span()) for block in read_blocks(text) for found in word.finditer(block.text)
    ]
    assert located == [found.span() for found in word.finditer(text)]


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(
    st.lists(
        st.sampled_from([*"zq \t\n\r\0\x0b\u00a0\u0301*_`~[]()<>!&#|\\-:^", "```", "<!--", "-->", "\n-|-\n"])
    )
)
def test_any_markup_maps_back_in_order(pieces):
    text = "".join(pieces)
    spans = []
    for block in read_blocks(text):
        assert block.text == unicodedata.normalize("NFC", block.text).strip() != ""
        spans += [(block.locate(at, at + 1), char) for at, char in enumerate(block.text) if char in "zq"]
    assert all(char in text[start:end] for (start, end), char in spans)
    assert [span for span, _ in spans] == sorted(span for span, _ in spans)


# All but what hides words by design: comments, tags' attributes, link targets and the fence's own line.
SHOWING = [
    *" \t\n\r\x0c\x85\u00a0\u2028\u200b\u00ad*_[]!&#\\-+>:.^=",
    "\n\n",
    "1. ",
    "\n-|-\n",
    "<p>",
    "a" * 40,
]


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.lists(st.sampled_from([*SHOWING, *["zq"] * 8]), max_size=40))
def test_every_visible_word_is_in_some_block(pieces):
    text = "Start " + "".join(pieces).replace("[^", "[ ^").replace("]:", "] :").replace("[[", "[ [")
    blocks = read_blocks(text)
    found = [block.locate(*word.span()) for block in blocks for word in re.finditer("zq", block.text)]
    assert found == [word.span() for word in re.finditer("zq", text)]
