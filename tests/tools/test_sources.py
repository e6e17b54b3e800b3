"""Text, Markdown and JSON as units, and how sources are named and merged."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sources.load import load_records, load_sources
from secondsource.tools.text.sentences import sentence_spans


def units(text):
    return load_sources({"name": "notes", "text": text})[0].units


def texts(text):
    return [unit.text for unit in units(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Osk paid $3.50 at 9 a.m. on Monday.", "She left."],
        ["J. R. Tull joined Varn Inc. in the U.S. last year.", "It grew."],
        ["We close at 5 p.m.", "Dogs are welcome."],
        ['"Is it far?" she asked.', "It was."],
        ["See No. 4 on St. Anne Road.", "No.", "Go on."],
        ["La Sra. Pons pagó 1.200 euros.", "¿Por qué?", "Nadie lo sabe."],
        ["It opened in 1962.[3]", "It shut in 1970."],
    ],
)
def test_sentences(sentences):
    assert texts(" ".join(sentences)) == sentences


def test_sentences_without_spaces():
    assert texts("桥很长。河很宽。") == ["桥很长。", "河很宽。"]


@given(st.text(alphabet='aB1 .,?"\n。桥', max_size=400))
def test_splitting_loses_nothing(text):
    kept = "".join(text[start:end] for start, end in sentence_spans(text))
    assert kept.split() == [] or "".join(kept.split()) == "".join(text.split())
    assert bool(kept) == bool(text.strip())


def test_run_on_text_is_cut():
    pieces = texts("and so on " * 500)
    assert max(len(piece.split()) for piece in pieces) <= 70
    assert sum(len(piece.split()) for piece in pieces) == 1500


def test_the_end_of_a_long_source_is_read():
    last = units("A shelf holds jars.\n\n" * 5_000 + "The mill shut.")[-1]
    assert (last.text, last.place) == ("The mill shut.", "line 10001")


def test_markdown_is_plain_in_the_text_and_kept_in_the_quote():
    source = "# Mill\r\n\r\nIt has **nine** [wheels](http://a.example/b),\r\nall of oak. Two turn.\r\n"
    _, first, second = units(source)
    assert (first.text, first.heading, first.line) == ("It has nine wheels, all of oak.", "Mill", 3)
    assert first.quote.startswith("It has **nine**")
    assert (second.line, second.group) == (4, first.group)


def test_a_table_row_names_its_columns():
    (row,) = units("| Mill | Wheels |\n|---|--:|\n| Osk | 9 |")
    assert (row.text, row.quote, row.line) == ("Mill: Osk; Wheels: 9.", "| Osk | 9 |", 3)


@pytest.mark.parametrize(
    ("finding", "standing"),
    [
        ("✓ VERIFIED: {}", "verified"),
        ("3. [~ UNVERIFIED] {}", "unverified"),
        ("- **Unverified:** {}", "unverified"),
        ("- **CONTRADICTED** — {}", "contradicted"),
        ("{} (not verified)", "unverified"),
        ("{} [UNVERIFIED: one blog]", "unverified"),
        ("{}\nStatus: contradicted", "contradicted"),
        ("- {}\n  - Status: UNVERIFIED", "unverified"),
        ("⚠️ Unconfirmed: {}", "unverified"),
        ("❌ {}", "contradicted"),
        ("{} ✔️", "verified"),
        ("NO VERIFICADO. {}", "unverified"),
        ("[Desmentido] {}", "contradicted"),
        ("## Unverified claims\n\n- {}", "unverified"),
        ("{}", "plain"),
    ],
)
def test_a_tag_covers_its_whole_finding(finding, standing):
    found = units(finding.format("The mill is old. It turns."))
    assert [(unit.text, unit.standing) for unit in found] == [
        ("The mill is old.", standing),
        ("It turns.", standing),
    ]


def test_a_tag_stops_at_the_next_finding():
    found = units("- UNVERIFIED: It is old.\n  - It leaks.\n- It is red.\n\n✓ It turns. ✗ It is free.")
    assert [unit.standing for unit in found] == [
        "unverified",
        "unverified",
        "plain",
        "verified",
        "contradicted",
    ]


def test_a_tagged_section_covers_its_subsections():
    found = units("## Unverified\n### Mill\nIt is old.\n## Other\nIt is red.")
    assert [unit.standing for unit in found if unit.text.startswith("It")] == ["unverified", "plain"]


def test_tags_in_json():
    found = units('{"unverified": ["Old"], "more": [{"claim": "Red", "status": "CONTRADICTED"}]}')
    assert [unit.standing for unit in found[:2]] == ["unverified", "contradicted"]


def test_a_cross_under_a_feature_is_an_answer():
    (row,) = units("| Mill | Parking |\n|---|---|\n| Osk | ✗ |")
    assert (row.text, row.standing) == ("Mill: Osk; Parking: no.", "plain")


def test_a_tag_in_a_table():
    found = units("| Claim | Check |\n|---|---|\n| It is free | ✗ |\n| It is old | Unverified |")
    assert [unit.standing for unit in found] == ["contradicted", "unverified"]


@pytest.mark.parametrize(
    "text",
    [
        "The bank verified it.",
        "Confirmed cases rose.",
        "It takes ~ 5 hours.",
        "~ https://logs.test/4 shows it.",
        "⚠ It shuts early.",
    ],
)
def test_ordinary_words_are_not_tags(text):
    assert [(unit.text, unit.standing) for unit in units(text)] == [(text, "plain")]


def test_citation_labels():
    found = units("[1] It is old. It is red.\n[2] It turns.\n\n[^mill]: It leaks.")
    assert [unit.label for unit in found] == ["1", "1", "2", "mill"]


def test_speakers():
    found = units("HOST: Where?\n\n[00:01:05] Ada Voss: In Kelby.\n\nBy the mill.\nHOST:\nWhy?")
    assert [unit.speaker for unit in found] == ["HOST", "Ada Voss", "Ada Voss", "HOST"]
    assert (found[1].text, found[1].place) == ("In Kelby.", "00:01:05")


@pytest.mark.parametrize(
    "turn",
    [
        "{first} {last}:\n{said}\n",
        "{first} {last}:\n\n{said}\n\n",
        "{first} {last}  0:1{at}\n{said}\n\n",
        "{last}, {first} (Guest)   0:1{at}\n{said}\n",
        "[{first} {last}] 14:02:1{at}\n{said}\n\n",
        "14:02:1{at} From {first} {last} to Everyone:\n\t{said}\n",
        "00:00:1{at} {first} {last}\n{said}\n",
        "0:0:{at}.0 --> 0:0:{at}.9\n{first} {last}\n{said}\n",
        "{first} {last}\n{said}\n\n",
    ],
)
def test_the_layouts_of_meeting_software(turn):
    talk = [("Ada", "Voss", "It is old."), ("Bo", "Chan", "Is it red?"), ("Ada", "Voss", "It is blue.")]
    text = "".join(turn.format(first=a, last=b, said=said, at=at) for at, (a, b, said) in enumerate(talk))
    assert [(unit.speaker, unit.text) for unit in units(text)] == [(f"{a} {b}", said) for a, b, said in talk]


def test_a_turn_ends_at_a_name_of_any_shape():
    found = units("Ada Voss  0:01\nIt is old.\nBo Chan  0:05\nIt is red.\nb.ruiz  0:09\nIt is blue.")
    assert [unit.speaker for unit in found] == ["Ada Voss", "Bo Chan", "Unknown Speaker"]


def test_a_turn_may_end_with_no_stop():
    opening = "Ada Voss: Welcome to you all. Now, how did the mill do this year"
    found = units(
        f"{opening}\nBo Chan: It lost money in every month, and we had better close it soon.\nAda Voss: No."
    )
    assert [unit.speaker for unit in found] == ["Ada Voss", "Ada Voss", "Bo Chan", "Ada Voss"]


def test_a_narrow_transcript_keeps_its_speakers():
    found = units(
        "Ada Voss: The mill\nwas built by old\nMr Chan.\nBo Chan: Is it the\nred one?\nAda Voss: No."
    )
    assert [unit.speaker for unit in found] == ["Ada Voss", "Bo Chan", "Ada Voss"]


@pytest.mark.parametrize(
    "text",
    [
        "9:00 Opening Talk\nAda speaks.\n10:30 Mill Tour\nBo leads it.",
        "Ada Voss  0:58\nBo Chan  0:59\nAda Voss  0:57",
    ],
)
def test_a_timetable_has_no_speakers(text):
    assert {unit.speaker for unit in units(text)} == {""}


def test_struck_words_are_no_evidence():
    assert texts("It has ~~9~~3 kilns. ~~It is new. It is red. It is big.~~") == ["It has 3 kilns."]


def test_fields_are_not_speakers():
    assert texts("Hours: 9 to 5\nOwner: Ada Voss") == ["Hours: 9 to 5", "Owner: Ada Voss"]


def test_a_record():
    record = {
        "shops": [{"name": "Quay", "hasParking": False, "wifi": None}],
        "not_included": ["Lunch"],
        "description": "The shop sells rope by the metre. It shuts in winter.",
    }
    (source,) = load_records({"name": "shop", "json": record})
    assert source.kind == "record"
    assert [unit.text for unit in source.units] == [
        "Shops: Quay.",
        "Quay has parking: no.",
        "Quay wifi: unknown.",
        "Not included: Lunch.",
        "The shop sells rope by the metre.",
        "It shuts in winter.",
    ]
    field = source.units[1]
    assert (field.key, field.value, field.place) == (
        ("shops", "Quay", "hasParking"),
        False,
        "shops[0].hasParking",
    )


def test_a_repeated_key_keeps_both_values():
    assert texts('{"price": 4, "price": 5}') == ["Price: 4.", "Price: 5."]


def test_a_conversation_in_json_lines():
    found = units(
        '{"role": "user", "timestamp": "2024-05-01", "content": "I rowed. It rained."}\n'
        '{"role": "assistant", "content": [{"type": "text", "text": "Where?"}]}\n'
        '{"role": "tool", "content": "{\\"rain_mm\\": 12}"}'
    )
    assert [(unit.speaker, unit.text) for unit in found] == [
        ("user", "I rowed."),
        ("user", "It rained."),
        ("assistant", "Where?"),
        ("tool", "Rain mm: 12."),
    ]
    assert found[0].date == "2024-05-01"


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Los Alamos is in the hills.", "en"),
        ("Del Monte earned $5M.", "en"),
        ("Revenue per customer: $40.", "en"),
        ("El Ayuntamiento aprobó tres obras.", "es"),
        ("El molino tiene nueve ruedas.", "es"),
        ("Die Mühle ist alt und hat neun Räder.", "other"),
        ("Мельница старая.", "other"),
    ],
)
def test_language(text, lang):
    assert load_sources({"text": text})[0].lang == lang


STORY = "The mill is old. It has nine wheels. Two of them turn. Ada runs it. She is kind.\n\nEntry is $4."


def test_copies_are_one_source():
    copy = STORY.upper().replace("NINE ", "NINE\n")
    (source,) = load_sources([{"name": "a", "text": STORY}, {"name": "b", "text": copy}])
    assert (source.copies, len(source.units)) == (("b",), 6)


def test_what_a_near_copy_changes_is_kept():
    (source,) = load_sources([{"name": "a", "text": STORY}, {"name": "b", "text": STORY.replace("$", "£")}])
    assert [unit.text for unit in source.units[5:]] == ["Entry is $4.", "Entry is £4."]
    assert source.units[-1].place == "line 3 of the copy b"


def test_the_same_words_under_another_tag_are_no_copy():
    assert len(load_sources([{"text": "✓ It is old."}, {"text": "✗ It is old."}])) == 2


def test_folders_and_globs(tmp_path, caplog):
    (tmp_path / "deep").mkdir()
    for name in ("a.txt", "deep/b[1].md", ".hidden"):
        (tmp_path / name).write_text(f"This is {name}")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0\0\0\r")
    assert len(load_sources(tmp_path)) == 2
    assert "photo.png" in caplog.text
    assert len(load_sources(f"{tmp_path}/**/*.md")) == len(load_sources(tmp_path / "deep/b[1].md")) == 1


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.txt", b" \n", "is empty"),
        ("a.json", b"{}", "is empty"),
        ("a.json", b'{"a": ', "not valid JSON"),
        ("a.json", b"[" * 5_000, "levels of nesting"),
        ("a.pdf", b"%PDF-1.4 cut short", "Cannot read the PDF"),
        ("a.docx", b"PK\x03\x04 cut short", "Word document"),
        ("a.png", b"\x89PNG\0\0\0\r", "not in a format"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file(tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=problem) as raised:
        load_sources(tmp_path / name)
    assert name in str(raised.value)


@pytest.mark.parametrize(
    "spec", ["no/such/*.txt", "x" * 5_000, "", {"name": "a"}, {"text": ""}], ids=range(5)
)
def test_missing_evidence(spec):
    with pytest.raises(InputError):
        load_sources([spec])
