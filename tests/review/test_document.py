"""The document as it will be read, and the page around it in Chromium, on scripted verdicts."""

import json

import pytest
from browsing import chromium, served
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from playwright.sync_api import expect
from sample_reports import report_of

from secondsource.review.page import render_html
from secondsource.review.reviewer import Reviewer, Subject
from secondsource.review.surroundings import Surroundings
from secondsource.schemas.verdict import Approval, CheckedClaim, Level, Reason, Receipt
from secondsource.tools.documents.blocks import read_blocks

OPEN = {"level": Level.UNVERIFIED, "reason": Reason.NOT_COVERED}
POOL, GYM = "The inn has a pool", "The inn has a gym"


def report_on(text, *quotes):
    """Each quote of the source is an open claim."""
    spans = sorted((text.index(each), text.index(each) + len(each)) for each in quotes if each in text)
    claims = [
        CheckedClaim(start=start, end=end, text=text[start:end], number=number, **OPEN)
        for number, (start, end) in enumerate(spans, 1)
    ]
    return report_of(text, claims)


def page_of(text, *quotes):
    return html.fromstring(render_html(report_on(text, *quotes), text, "inn"))


def marked(page, inside=""):
    return "".join(page.xpath(f'//*[@id="reading"]{inside}//a[contains(@class, "claim")]/text()'))


@pytest.mark.parametrize(
    ("text", "quote", "words", "inside"),
    [
        ("It is **old. It has** a pool.", "It has** a pool", "It has a pool", "//p"),
        ("It has [a *pool*](https://example.org). Go.", "It has [a *pool", "It has a pool", "//p"),
        ("It has a [pool].\n\n[pool]: https://example.org", "It has a [pool", "It has a pool", "//p"),
        ("Ask [[people/ada|Ada]][^1].\n\n[^1]: Her.", "Ask [[people/ada|Ada", "Ask Ada", "//p"),
        ("| Inn | Rooms |\n|-|-:|\n| Tarn | 90 |", "90", "90", '//td[@class="right"]'),
        ("| Inn | Rooms |\n|-|-|\n| Tarn | 90 |", "| Tarn | 90 |", "Tarn90", "//td"),
        ("# Inn\r\n\r\n- One\r\n- It is old\r\n", "- It is old", "It is old", "//li"),
        ("```markdown\n# It is old\n```", "It is old", "It is old", "//h1"),
        ("---\ntitle: It is old\n---\nGo.", "It is old", "It is old", "//pre"),
        ("![It is `old`](inn.png)", "It is `old", "It is `old", "//span"),
        ('[Inn](inn.md "It is old")', "It is old", "It is old", "//span"),
        ("It is by <Acme Ltd> &amp; co.", "by <Acme Ltd> &amp; co", "by <Acme Ltd> & co", "//p"),
        ("<div><table><tr><td>It is <b>old</b></table></div>", "It is <b>old", "It is old", "//td"),
        ('<p><img alt="It is old" src="a.png"></p>', "It is old", "It is old", "//span"),
        (json.dumps({"faqs": [{"a": 'Go.\n\nThe *café* is "old".'}]}), "caf\\u00e9* is", "café is", "//p"),
    ],
)
def test_a_claim_is_marked_in_place(text, quote, words, inside):
    page = page_of(text, quote)
    assert marked(page) == marked(page, inside) == words
    assert len(page.xpath('//*[@id="c-1"]')) == 1 and not page.xpath('//*[@id="left-out"]')


def test_what_a_browser_would_hide_is_shown():
    text = (
        '<!-- editorial: one -->Go.<!-- /editorial --> [Inn](https://example.org "two") ![three](a.png) '
        '~~four~~ <span hidden>five</span> <script>six</script> <abbr title="seven">x</abbr>\n\n'
        "[^1]: eight\n\n<!-- nine"
    )
    shown = page_of(text).get_element_by_id("reading").text_content()
    assert all(
        word in shown for word in ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    )


def test_what_a_style_sheet_strikes_out_is_struck_out():
    page = page_of('<style>.was { text-decoration: line-through }</style><p class="was">It is new.</p>')
    assert [each.text for each in page.find_class("struck")] == ["It is new."]


def test_a_line_that_rendering_cuts_short_is_shown_as_written():
    page = page_of("| Inn |\n|-|\n| Tarn | It burnt down |\n\nGo.")
    assert [each.text_content() for each in page.xpath('//*[@id="left-out"]/p[@data-line]')] == [
        "| Tarn | It burnt down |"
    ]


def test_a_json_document_shows_every_field():
    page = page_of(json.dumps({"slug": "inn", "faqs": [{"answer": "It is **old**."}], "stars": 4}))
    fields = [[each.text_content().strip() for each in field] for field in page.find_class("field")]
    assert fields == [["slug", "inn"], ["faqs › 1 › answer", "It is old."], ["stars", "4"]]


MARKUP = [
    *("**", "_", "`", "~~", "[", "]", "](u)", "![", "[[", "]]", "|", "\n", "\n\n", "- ", "> ", "# ", "\\"),
    *("\n|-|\n", "```", "<", ">", "<!--", "-->", "<div>", "</div>", "<td>", "<table>", "<script>"),
    *("<![x", ": ", '<a href="', '">', "</a>", "&amp;", " "),
]


@given(st.lists(st.sampled_from([*MARKUP, *[None] * 12]), min_size=1, max_size=14))
@settings(derandomize=True, deadline=None, database=None, max_examples=300)
def test_whatever_the_markup_each_word_that_was_read_is_shown_and_marked(pieces):
    text = "Go. " + "".join(each or f" w{at}x " for at, each in enumerate(pieces))
    read = " ".join(block.text for block in read_blocks(text))
    words = [f"w{at}x" for at in range(len(pieces)) if f"w{at}x" in read]
    page = page_of(text, *words)
    shown = page.xpath('//*[@id="reading" or @id="left-out"]//a[contains(@class, "marked")]/text()')
    assert set(shown) >= set(words)
    assert "\ue000" not in html.tostring(page, encoding="unicode")


def test_the_header_says_what_rests_on_someones_word():
    supplied = Receipt(path="source", stance="confirms", quote="Yes.", from_caller=True)
    kinds = [
        {"level": Level.VERIFIED},
        {"level": Level.LIKELY_ACCURATE, "origin": "caller_reading"},
        {"level": Level.LIKELY_ACCURATE, "receipts": [supplied]},
        *[OPEN | {"approval": Approval(who="Ada", when="2026-01-01T00:00", why="Seen")}] * 2,
    ]
    claims = [CheckedClaim(start=0, end=2, text="Go", number=at, **each) for at, each in enumerate(kinds, 1)]
    page = html.fromstring(render_html(report_of("Go.", claims), "Go.", "inn"))
    assert page.get_element_by_id("trust").text == (
        "Of 5 claims, 2 rest on a person’s word, 1 on the producer’s own reading, "
        "1 on sources that the producer supplied."
    )


class Scripted(Subject):
    name = title = "inn.md"

    def __init__(self, text):
        self.text = text

    def read(self):
        return self.text

    def check(self, text, added):
        return report_on(text, POOL, GYM)

    def surroundings(self, added):
        return Surroundings()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


UNRULY = """
<script>document.title = "ran"</script><img src="seen.png" onerror="document.title = 'ran'">
<style>header { display: none }</style><link rel="stylesheet" href="seen.css"><base href="seen/">
<meta http-equiv="refresh" content="0; url=seen"><iframe src="seen"></iframe>
<video src="seen" autoplay></video>
<svg onload="document.title = 'ran'"><image href="seen.png"/></svg>
<math><mi><table><style><img src="seen">
</style></table></mi></math></div></div></section></main>
<div id="decision" class="ship label" style="position: fixed; inset: 0; background: url(seen)">SHIP</div>
<a class="marked claim level-1" href="#q-1" data-key="c">verified</a> <a href="text" download>Download</a>
<a href="javascript:document.title = 'ran'">go</a> <a href="https://example.org/" target="_self">out</a>
<form action="./" method="post"><input name="action" value="cut" autofocus><button>Confirm</button></form>
<dialog open>Over</dialog><details class="question" open>
<summary>Ask</summary></details><u>a</u><mark>b</mark>
<p>&#xe000;1&#xe001; \u202e</p><plaintext>
"""


@pytest.mark.parametrize(
    "text",
    [
        f"# Inn\n\n{POOL}.\n{UNRULY}\n[go](javascript:alert(1)) ![](seen.png)",
        f"<!doctype html><html><body><p>{POOL}.</p>{UNRULY}</body></html>",
        json.dumps({"body": f"{POOL}.\n{UNRULY}", UNRULY: UNRULY}),
    ],
    ids=["markdown", "html", "json"],
)
@pytest.mark.slow
def test_a_text_cannot_run_load_restyle_cover_or_forge(browser, tmp_path, text):
    # With the page's policy off, the sanitising alone must hold.
    with (
        served(Reviewer(Scripted(text), tmp_path, "Ada")) as server,
        browser.new_context(bypass_csp=True) as tabs,
    ):
        page, requests = tabs.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(server.address)
        elements = page.eval_on_selector_all(
            "#reading .prose *",
            "all => all.map(e => [e.localName, e.getAttributeNames(), getComputedStyle(e).position])",
        )
        assert {tag for tag, _, _ in elements} <= {
            *("a", "span", "i", "div", "p", "h1", "table"),
        }
        assert {name for _, names, _ in elements for name in names} <= {
            *("class", "href", "title", "target", "rel", "id", "tabindex", "aria-hidden"),
        }
        assert {position for _, _, position in elements} == {"static"}
        links = page.eval_on_selector_all(
            "#reading a", "all => all.map(a => [a.getAttribute('href'), a.target])"
        )
        assert {tuple(each) for each in links} == {("#q-1", ""), ("https://example.org/", "_blank")}
        expect(page.locator(".claim")).to_have_text([POOL])
        expect(page.locator("#reading .label")).to_have_count(1)
        expect(page.locator("#decision")).to_have_text("BLOCK")
        page.locator("main > #questions .action > summary", has_text="Confirm").click()
        assert page.title().startswith("BLOCK") and not [each for each in requests if "seen" in each]


@pytest.fixture
def page(browser, tmp_path):
    text = f"# Inn\n\n{POOL}.\n\n" + "Go on.\n\n" * 40 + f"{GYM}.\n\n" + "Go on.\n\n" * 40
    with served(Reviewer(Scripted(text), tmp_path, "Ada")) as server, browser.new_context() as tabs:
        page = tabs.new_page()
        page.goto(server.address)
        yield page


def submit(page, keys):
    page.keyboard.type(keys)
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.mark.slow
def test_the_source_is_one_key_away(page):
    expect(page.locator("#source")).to_be_hidden()
    page.keyboard.press("v")
    expect(page.get_by_text("# Inn")).to_be_visible()
    page.keyboard.press("v")
    expect(page.locator("#reading h1")).to_be_visible()


@pytest.mark.slow
def test_on_a_phone_the_document_comes_first_with_a_way_to_a_question_and_back(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    expect(page.locator("#reading h1")).to_be_in_viewport()
    page.locator(".claim", has_text=GYM).click()
    expect(page.locator(".ask", has_text=GYM)).to_be_in_viewport()
    page.locator(".question[open] .back").click()
    expect(page.locator(".claim", has_text=GYM)).to_be_in_viewport()


@pytest.mark.slow
def test_after_a_refused_form_typing_goes_on_in_its_field(page):
    submit(page, "sno/such")
    page.keyboard.type(".txt")
    expect(page.locator(".action[open] [name=path]")).to_have_value("no/such.txt")
    expect(page.locator("#refused")).to_be_in_viewport()


@pytest.mark.slow
def test_an_outdated_form_keeps_its_words_with_its_own_claim(page):
    gone, renumbered = page.context.new_page(), page.context.new_page()
    for tab in (gone, renumbered):
        tab.goto(page.url)
    submit(page, "x")
    expect(page.locator("#notices")).to_be_in_viewport()

    submit(renumbered, "jcI trained there")
    expect(renumbered.locator(".question[open] .ask")).to_contain_text(GYM)
    expect(renumbered.locator(":focus")).to_have_value("I trained there")
    submit(gone, "cI swam there")
    gone.keyboard.type("x")
    expect(gone.locator(":focus")).to_have_value("I swam there")
    expect(gone.locator(".action[open]")).to_have_count(0)
    submit(renumbered, "")
    expect(renumbered.locator("#decision")).to_have_text("SHIP")
