import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.structured import Content

PAGE = {
    "id": "a-17",
    "slug": "quay-bakery",
    "image": "https://example.org/quay.png",
    "status": "in review",
    "rating": 4.5,
    "title": {"en": "Quay Bakery", "es": "Panadería Quay"},
    "body": {"en": "## Ovens\nIt has two.\n\nIt opened in 2019.", "es": "Uno.\n\nDos.\n\nAbrió en 2019."},
    "faqs": [
        {"question": "Is it open?", "answer": "Yes."},
        {"question": "Who bakes?", "answer": "Ida does."},
    ],
    "metaDescription": "Bread from the quay.",
}


@pytest.mark.parametrize("text", ["One.\n\nTwo.", "{{name}} opened in 2019.", '["a list"]'])
def test_other_text_is_one_part(text):
    content = Content.of(text)
    assert not content.is_structured
    assert [prose.text for prose in content.prose] == [text]
    assert content.escape('"\n') == '"\n'


def test_each_language_is_one_text_of_only_prose():
    content = Content.of(PAGE)
    assert json.loads(content.text) == PAGE
    english, spanish = content.prose
    assert (spanish.lang, spanish.text) == ("es", "# Panadería Quay\n\nUno.\n\nDos.\n\nAbrió en 2019.")
    assert english.text.endswith("# Who bakes?\n\nIda does.\n\nBread from the quay.")
    assert english.text.startswith("# Quay Bakery\n\n## Ovens")
    assert content.bare_numbers == ("rating",)


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("Abrió", "body (es), paragraph 3"),
        ("It opened", "body (en), paragraph 2"),
        ("Ovens", "body (en), heading 1"),
        ("Ida", "FAQ 2"),
        ("Bread", "meta description"),
        ("Panadería", "title (es)"),
    ],
)
def test_places(words, place):
    content = Content.of(PAGE)
    assert content.place(content.text.index(words)) == place


@pytest.mark.parametrize(
    "page",
    [
        {"title_es": "Pan"},
        {"titleEs": "Pan"},
        {"es-MX": {"title": "Pan"}},
        {"title": {"spanish": "Pan"}},
        {"title": "Pan", "locale": "es_MX"},
        {"lang": "en", "translations": [{"lang": "es", "title": "Pan"}]},
    ],
)
def test_ways_to_name_a_language(page):
    (part,) = Content.of(page).parts
    assert (part.lang, part.names[-1], part.stated_lang) == ("es", "title", "es")


def test_a_statement_under_a_technical_key_is_prose():
    assert Content.of({"status": "Closed since 2019", "type": "post"}).prose[0].text == "Closed since 2019"


def test_a_repeated_key_hides_nothing():
    assert (
        Content.of('{"body": "It is old.", "body": "It is new."}').prose[0].text == "It is old.\n\nIt is new."
    )


@pytest.mark.parametrize("opening", ["```", "<!-- note", "<script>"])
def test_markup_left_open_does_not_swallow_the_next_field(opening):
    assert (
        Content.of({"intro": f"Hi.\n\n{opening}", "body": "It has 9 ovens."}).prose[-1].text
        == "It has 9 ovens."
    )


@settings(max_examples=60, deadline=None)
@given(st.text('a é"\\/\n\t😀{', max_size=12), st.text('b"\\\n😀', max_size=4), st.booleans())
def test_an_edit_lands_between_escapes_and_keeps_the_json_valid(before, replacement, is_ascii):
    page = {"n": [1, {}, []], "title": "A title", "body": f"So {before}X{before} it is"}
    content = Content.of(json.dumps(page, ensure_ascii=is_ascii), "en")
    at = content.prose[0].text.index("X")
    start, end = content.prose[0].span(at, at + 1)
    edited = content.text[:start] + content.escape(replacement) + content.text[end:]
    assert json.loads(edited) == page | {"body": page["body"].replace("X", replacement)}
    assert content.decoded(start, end) == "X"


@pytest.mark.parametrize(
    ("text", "message"), [('{"body": "It is", }', "not valid JSON"), ('{"id": "a1", "body": ""}', "no prose")]
)
def test_bad_documents(text, message):
    with pytest.raises(InputError, match=message):
        Content.of(text)


@pytest.mark.parametrize("depth", [101, 100_000])
def test_json_that_nests_too_deep_is_refused(depth):
    with pytest.raises(InputError, match="levels of nesting"):
        Content.of('{"body":' * depth + '"Acme grew."' + "}" * depth)


VALUES = st.recursive(
    st.none() | st.integers() | st.text('zq é😀"\\\n{}[],:`#<!-', max_size=12).map("zq zq {}".format),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text('b"\\:é', max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(VALUES, st.booleans(), st.sampled_from([None, 2]), st.sampled_from(["", "\ufeff"]))
def test_every_string_is_prose_and_maps_back(value, is_ascii, indent, mark):
    text = mark + json.dumps({"body": "zq zq", "more": value}, ensure_ascii=is_ascii, indent=indent)
    content = Content.of(text.replace("\n", "\r\n"), "en")
    for part in content.parts:
        assert json.loads(f'"{content.text[slice(*part.span(0, len(part.text)))]}"') == part.text
    found = [prose.span(*word.span()) for prose in content.prose for word in re.finditer("zq", prose.text)]
    assert found == [word.span() for word in re.finditer("zq", content.text)]
