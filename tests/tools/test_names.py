import pytest

from secondsource.tools.text.names import (
    NameIndex,
    Written,
    capitalised_names,
    is_same_name,
    longest_first,
)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Zoë Marsh-Roe", "zoe marsh roe"),
        ("O’Dwyer", "ODwyer"),
        ("The Tern Inn", "Tern Inn"),
        ("AB +", "AB+"),
        ("Ticket #7", "ticket 7"),
        ("Salt + Pepper", "Salt & Pepper"),
    ],
)
def test_two_spellings_of_one_name(one, other):
    assert is_same_name(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("C", "C++"),
        ("C#", "C++"),
        ("B", "B-"),
        ("AB +", "AB -"),
        ("UTC +1", "UTC −1"),
        ("-5", "5"),
        ("+", "-"),
    ],
)
def test_a_sign_makes_another_name(one, other):
    assert not is_same_name(one, other)


@pytest.mark.parametrize(
    ("shape", "names"),
    [
        ("plain", ["Łukasz O'Dwyer", "Kelby", "Q3"]),
        ("letters", ["Łukasz", "Kelby"]),
        ("possessive", ["Łukasz O'Dwyer", "Kelby's", "Q3"]),
        ("wide", ["Łukasz O'Dwyer", "Kelby", "eTern", "Q3"]),
    ],
)
def test_each_shape_of_word(shape, names):
    text = "so Łukasz O'Dwyer sold Kelby's old eTern in Q3"
    assert [name.text for name in capitalised_names(text, shape=shape)] == names


def test_a_name_in_single_quotes_or_italics_is_found():
    found = capitalised_names("they call it 'Marlpit' or _Tern_", shape="wide")
    assert [name.text.strip("_") for name in found] == ["Marlpit", "Tern"]


def test_the_longest_name_wins_unless_another_is_fixed():
    short, long = Written(0, 4, "Tern"), Written(0, 8, "Tern Inn")
    assert longest_first([short, long]) == [long]
    assert longest_first([long], fixed=[short]) == [short]


def test_an_index_tells_one_thing_from_several():
    index = NameIndex([("Tern Inn", 1), ("tern-inn", 1), ("Tern", 1), ("TERN", 2), ("?", 3)])
    assert (index.sole("TERN INN"), index.sole("tern"), index.find("tern")) == (1, None, [1, 2])
    assert index.find("!") == []


def test_a_hyphen_that_ends_a_file_name_is_no_sign():
    assert NameIndex([("notes-on-terns-", 1)]).sole("Notes on terns") == 1
