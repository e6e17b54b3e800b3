"""After any edit that is offered or accepted, the rest of the document parses as it did."""

import json
import random
import re

import pytest
from lxml import html
from markdown_it import MarkdownIt

from secondsource.agent.mending.applying import apply_edits
from secondsource.review.passages import Passages
from secondsource.schemas.claim import Stretch
from secondsource.schemas.errors import InputError

GOES = re.compile(r"Ulvay.*?shut", re.S)
STAYS = re.compile(r"Skerry.*?small", re.S)


def claims(pattern, text):
    return [Stretch(start=found.start(), end=found.end()) for found in pattern.finditer(text)]


def cut(text, going=GOES):
    """The text without its claims on Ulvay, or why they cannot be cut."""
    passages = Passages(text)
    cuts = passages.cuts(claims(going, text), claims(STAYS, text))
    return cuts.harm or apply_edits(text, passages.whole(cuts.edits))


def reworded(text, wording, going=GOES):
    passages = Passages(text)
    edit = passages.reworded(passages.around(claims(going, text)[0]), wording)
    return apply_edits(text, passages.whole([edit]))


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("**Skerry is small. Ulvay is shut.**", "**Skerry is small.**"),
        ("Go. ***Ulvay is shut.* Skerry is small.**", "Go. **Skerry is small.**"),
        ("**Ulvay is shut. Skerry is small.** Go.", "**Skerry is small.** Go."),
        ("*Go. Ulvay* is **shut. Come.**", "*Go.* **Come.**"),
        ("Go. [Ulvay](a_(b).html) is `shut`. Come.", "Go. Come."),
        ("[Go. Ulvay is shut.][map]\n\n[map]: /map\n", "[Go.][map]\n\n[map]: /map\n"),
        ("Go. [[ports/ulvay|The port]] at Ulvay is shut.", "Go."),
        ("“Skerry is small. Ulvay is shut.” Go.", "“Skerry is small.” Go."),
        ("Go. 'It's late. Ulvay is shut.' Come.", "Go. 'It's late.' Come."),
        ("==Go. Ulvay is shut.==", "==Go.=="),
        ("Go.\\\nUlvay is shut.", "Go."),
        ("## Ports:\n\nUlvay is shut.\n\n### Map\n", "## Ports:\n\n### Map\n"),
        ("<P>Go.<BR>Ulvay is shut.</P><![odd]>", "<P>Go.</P><![odd]>"),
        ("<p>Go.</p><dl><dt>Awards:</dt><dd>Ulvay is shut.</dd></dl>", "<p>Go.</p>"),
        ("Go. (Ulvay is shut. Skerry is small.)", "Go. (Skerry is small.)"),
        ("**Skerry is small**[^a], and Ulvay is shut.", "**Skerry is small**[^a]."),
        ("Go. Ulvay is shut.[^port]\n\n[^port]: The notice,\n    at the pier.\n", "Go.\n"),
        ("Go.[^1] Ulvay is shut[^1].\n\n[^1]: A notice.\n", "Go.[^1]\n\n[^1]: A notice.\n"),
        ("Go. Ulvay[^1] is shut.[^2]\n\n[^1]: One.\n\n[^2]: Two.\n", "Go.\n\n"),
        ("Go.[^1] Come.\n\n[^1]: Ulvay is shut.\n", "Go. Come.\n"),
        ("Go. Ulvay is shut. [Source](/u) Come.", "Go. Come."),
        ("Go. [Source](/g) Ulvay is shut.\n[Source](/u)\n", "Go. [Source](/g)\n"),
        ("Go. Ulvay is shut. ([Pier Gazette](/u); [Ferry log](/f)) Come.", "Go. Come."),
        ("Go. ([Pier Gazette](/g)) Ulvay is shut. Come.", "Go. ([Pier Gazette](/g)) Come."),
        ("Go. Ulvay is shut. [Pier Gazette](/u) The end.", "Go. The end."),
        ("Go. Ulvay is shut. Source: [Pier Gazette, 2025](/u).", "Go."),
        ("Go. **Ulvay is shut.**[Gazette][g]\n\n[g]: /g\n", "Go.\n\n[g]: /g\n"),
        ("Go. Ulvay is shut. <https://pier.test/a_b> Come.", "Go. Come."),
        ("Go. Ulvay is shut. (https://pier.test/a) Come.", "Go. Come."),
        ("Go. Ulvay is shut. [1] Come.", "Go. Come."),
        ("Go. Ulvay is shut. ([1], [2](/a_(b))) Come.", "Go. Come."),
        ('Go. Ulvay is shut.\u00a0[1](/u "Log"), [2] [Source](/u) Come.', "Go. Come."),
        ("Go.\n\nUlvay is shut.\nSource: [Pier Gazette](/u)\n\nCome.", "Go.\n\nCome."),
        ("---\nslug: a\nport: Ulvay is shut\n---\nGo.\n", "---\nslug: a\n---\nGo.\n"),
        ("Go.\n\nUlvay is shut\n---\n\nCome.", "Go.\n\nCome."),
        ("- Ulvay is shut. [Source](/u)\n- Go.\n", "- Go.\n"),
        ('<p>Go. Ulvay is shut. <a href="/u">Source</a> Come.</p>', "<p>Go. Come.</p>"),
        ('<p>Go.</p><p>Ulvay is shut. (<a href="/u">Pier Gazette</a>)</p>', "<p>Go.</p>"),
        ("Go. Ulvay is shut. [Osk](/o) Ferries sail.", "Go. [Osk](/o) Ferries sail."),
        ("Go. Ulvay is shut. [Osk](/o) is open.", "Go. [Osk](/o) is open."),
        ("Go. Ulvay is shut. [Skerry is small](/s)", "Go. [Skerry is small](/s)"),
        ("- Go.\n- **Awards:** Ulvay is shut.\n- Come.\n", "- Go.\n- Come.\n"),
        ("- **Awards**: Ulvay is shut. Go.\n", "- **Awards**: Go.\n"),
        ("- Go.\n- Awards:\n  - Ulvay is shut.\n- Come.\n", "- Go.\n- Come.\n"),
        ("Go.\n\nPorts:\n\n- Ulvay is shut.\n- Ulvay is shut.\n\nCome.", "Go.\n\nCome."),
        ("- **Skerry is small.** Ulvay is shut.\n", "- **Skerry is small.**\n"),
        ("1. Ulvay is shut.\n2. Go.\n", "1. Go.\n"),
        ("- Ulvay is shut.\n  Go.\n", "- Go.\n"),
        ("> Go.\n>\n> Ulvay is shut.\n\nCome.", "> Go.\n\nCome."),
        ("\ufeff- [x] Ulvay is shut.\r\n- Go.\r\n", "\ufeff- Go.\r\n"),
        ("Go. <!-- editorial: Ann -->Come. Ulvay is <!-- /editorial -->shut.",
         "Go. <!-- editorial: Ann -->Come.<!-- /editorial -->"),
        ('<p>Go. <a href="/u">Ulvay</a> is shut. Come.</p>', "<p>Go. Come.</p>"),
        ("<p>&ldquo;Go.&nbsp;Ulvay is shut.&rdquo;</p>", "<p>&ldquo;Go.&rdquo;</p>"),
        ('<p>Ulvay is shut.<sup><a href="#n1">1</a></sup> Go.</p>', "<p>Go.</p>"),
        ("<ul>\n  <li><b>Awards:</b> Ulvay is shut.</li>\n  <li>Go.</li>\n</ul>",
         "<ul>\n  <li>Go.</li>\n</ul>"),
        ("<ul><li><b>Awards:</b> Ulvay is shut. Go.</li></ul>", "<ul><li><b>Awards:</b> Go.</li></ul>"),
        ("<p>Go.</p><p>Ports:</p><ul><li>Ulvay is shut.</ul>", "<p>Go.</p>"),
        ('{"body": "\\"Go. Ulvay is shut.\\"", "n": "Caf\\u00e9"}',
         '{"body": "\\"Go.\\"", "n": "Caf\\u00e9"}'),
        ("- Ulvay is shut.\n  - Go.\n", "leave what is listed under it with no item above"),
        ("Skerry is small:\n\n- Ulvay is shut.\n", "leave “Skerry is small:” with nothing after it"),
        ("<ul><li>Ulvay is shut.<ul><li>Go.</li></ul></li></ul>", "leave a bullet with nothing after it"),
    ],
)  # fmt: skip
def test_a_cut_is_made_whole_or_refused(text, left):
    assert cut(text) == left


@pytest.mark.parametrize(
    ("text", "wording", "harm"),
    [
        ("Go. Ulvay is shut. Come.", "It is **open.", "emphasis open"),
        ("Go. Ulvay is shut. Come.", "It is _open.", "emphasis open"),
        ("Go. Ulvay is shut. Come.", "It is `open.", "code span open"),
        ("Go. Ulvay is shut. Come.", "It is [open](/a.", "link open"),
        ("Go. Ulvay is shut. Come.", "It is <b>open.", "<b> open"),
        ("Go. Ulvay is shut. Come.", "It is “open.", "quotation open"),
        ("Ulvay is shut. Come.", "# It is open.", "text around it"),
        ("**Go. Ulvay** is shut.", "It is open.", "emphasis open"),
        ("| a | b |\n|---|---|\n| Ulvay is shut | 4 |\n", "Open | shut", "text around it"),
        ("<p>Ulvay is shut.</p>", '<a href="/u">It is open.', "<a> open"),
        ("<p>Ulvay is shut.</p>", "It is open.</em>", "nothing to close"),
        ("<p>Ulvay is shut.</p><p>Go.</p>", "It is <!-- open.", "tag open"),
        ('{"body": "Go. Ulvay is shut."}', "It is *open.", "emphasis open"),
    ],
)
def test_new_wording_that_leaves_a_mark_open_is_refused(text, wording, harm):
    with pytest.raises(InputError, match=harm):
        reworded(text, wording)


@pytest.mark.parametrize(
    "wording",
    ['A 4* inn, 2 * 3 < 7 & a 5" pipe.', r"See port_name, \*, `*` and **[this](/a)** [sic].", "It's “so”."],
)
def test_new_wording_may_hold_whole_marks_and_plain_signs(wording):
    assert reworded("*Go.* Ulvay is shut. Come.", wording) == f"*Go.* {wording} Come."


MARKDOWN_MARKS = [("**", "**"), ("*", "*"), ("_", "_"), ("[", "](/a_b)"), ("[", "][map]"), ("<u>", "</u>")]
HTML_MARKS = [("<b>", "</b>"), ("<em>", "</em>"), ('<a href="/a?b=1&amp;c">', "</a>"), ("<code>", "</code>")]
MARKDOWN_BLOCKS = ["{}\n\n", "- {}\n", "- **Label:** {}\n", "> {}\n\n", "## {}\n\n", "1. {}\n\n"]
HTML_BLOCKS = [
    "<p>{}</p>",
    "<ul>\n<li>{}</li>\n</ul>\n",
    "<h2>{}</h2>\n",
    "<blockquote><p>{}</p></blockquote>",
]


def document(rng, is_html):
    """Sentences of words that are each used once, under marks that start and end at any word."""
    blocks, count = [], 0
    for _ in range(3):
        words = []
        for count in range(count + 1, count + 1 + rng.randint(1, 3)):  # noqa: B020
            words += [f"Open{count}x", rng.choice(["and", "&amp;"]), f"mid{count}x", f"end{count}x."]
        places = sorted(rng.sample(range(len(words)), 4))
        spans = rng.choice([[(0, 1), (2, 3)], [(1, 2), (0, 3)]])
        marks = rng.sample([*(HTML_MARKS if is_html else MARKDOWN_MARKS), ("“", "”")], 2)
        for (first, last), (opener, closer) in zip(spans, marks, strict=True):
            if not (opener == "[" and any("[" in word for word in words)):
                words[places[first]] = opener + words[places[first]]
                words[places[last]] += closer
        blocks.append(rng.choice(HTML_BLOCKS if is_html else MARKDOWN_BLOCKS).format(" ".join(words)))
    return ("".join(blocks) if is_html else "\n".join([*blocks, "[map]: /map\n"])), count


def parsed(text, is_html):
    """Each numbered word with the elements around it, and whatever else is shown."""
    page = text if is_html else MarkdownIt().render(text)
    words, signs = {}, ""
    for piece in html.fromstring(f"<div>{page}</div>").xpath("//text()"):
        parent = piece.getparent().getparent() if piece.is_tail else piece.getparent()
        around = [
            (each.tag, each.get("href")) for each in (parent, *parent.iterancestors()) if each.tag != "p"
        ]
        words |= dict.fromkeys(re.findall(r"[A-Za-z]+\d+x", piece), around)
        signs += re.sub(r"[\w\s.&:]", "", piece.replace("_", "*"))
    return words, signs


@pytest.mark.parametrize("form", ["markdown", "html", "json"])
def test_the_rest_of_any_document_parses_as_it_did(form):
    rng, is_html = random.Random(18), form == "html"
    wordings = ["New.", "<i>New.</i>", "<b>New.", "New.</u>", *([] if is_html else ["**New.**", "New.**"])]
    for _ in range(150):
        body, count = document(rng, is_html)
        text, number = json.dumps({"body": body}) if form == "json" else body, rng.randint(1, count)
        going = re.compile(rf"Open{number}x.*?end{number}x")
        results = [cut(text, going)]
        try:
            results.append(reworded(text, rng.choice(wordings), going))
        except InputError as error:
            assert "That would" in str(error)
        kept = {word: at for word, at in parsed(body, is_html)[0].items() if word[-2:] != f"{number}x"}
        for result in results:
            words, signs = parsed(json.loads(result)["body"] if form == "json" else result, is_html)
            assert words == kept, (text, result)
            assert re.fullmatch("(“”)*", signs) or "*" in parsed(body, is_html)[1], (text, result)


def test_the_rest_parses_as_it_did_after_a_findings_cut(mend):
    rng, offered = random.Random(18), 0
    for _ in range(100):
        text, count = document(rng, is_html=False)
        number = rng.randint(1, count)
        if mended := mend(re.sub(rf"Open{number}x.*?end{number}x", r"⟦\g<0>⟧", text), level=5):
            offered += 1
            kept = {word: at for word, at in parsed(text, False)[0].items() if word[-2:] != f"{number}x"}
            words, signs = parsed(mended, False)
            assert words == kept, (text, mended)
            assert re.fullmatch("(“”)*", signs), (text, mended)
    assert offered > 20
