"""Exports as they come: one column for each label, and words that stand for nothing."""

import pytest

from secondsource import Checker

TICKETS = """Summary,Ticket key,Tag,Tag,Tag,Hours
Gate sticks,T-1,outdoor,rusty,{0},3
Dim lamp,T-2,rusty,{0},{0},5
Loose tile,T-3,{0},{0},{0},1
Leaky butt,T-4,wet,outdoor,rusty,8
Damp wall,T-5,wet,{0},{0},2
"""
TAGS = "SELECT tag, count(*) FROM tickets_tag GROUP BY 1 ORDER BY 1"


@pytest.mark.parametrize("gap", ["", "NULL", "NA", r"\N"])
@pytest.mark.parametrize(
    "headers", ["Ticket key,Tag,Tag,Tag", "Ticket key,Tag,Tag.1,Tag.2", "Room,Tag,Tag,Tag"]
)
def test_a_column_for_each_label_is_one_list(inline, headers, gap):
    store = inline(tickets=TICKETS.format(gap).replace("Ticket key,Tag,Tag,Tag", headers))

    assert store.rows(TAGS) == [("outdoor", 2), ("rusty", 3), ("wet", 2)]
    assert store.rows("SELECT count(*), sum(hours) FROM tickets") == [(5, 19)]
    assert [(join.table, join.target) for join in store.schema.joins] == [("tickets_tag", "tickets")]
    assert store.schema.warnings == (
        "tickets: the 3 columns 'Tag' are read as one list, in the table 'tickets Tag'.",
    )


def test_a_label_counts_in_whichever_column_it_stands():
    levels = {
        "3 tickets have the tag rusty.": 1,
        "1 ticket has the tag rusty.": 6,
        "Total hours for rusty tickets are 16.": 1,
    }
    with Checker(tables=[{"name": "tickets", "csv": TICKETS.format("")}], engine="local") as checker:
        assert {text: checker.check(text).claims[0].level for text in levels} == levels


@pytest.mark.parametrize(
    "csv",
    [
        "id,Side,Side\n1,Ash,Elm\n2,Elm,Oak\n",
        "id,Reply,Reply,Reply\n1,agree,agree,\n2,differ,agree,differ\n",
        "id,Name,Name\n1,Ada,Pike\n2,Bo,\n",
        "id,Mark,Mark,Mark\n1,4,5,\n2,6,7,8\n",
        "id,Stop,Stop,Stop\n1,,Ash,Elm\n2,Ash,,\n",
    ],
)
def test_repeated_headers_whose_places_may_matter_keep_a_column_each(inline, csv):
    [table] = inline(sheet=csv).schema.tables

    assert [column.header for column in table.columns] == csv.split("\n")[0].split(",")


@pytest.mark.parametrize("gap", ["NULL", "NA", r"\N"])
def test_a_word_for_nothing_is_empty_in_a_column_of_any_kind(inline, gap):
    store = inline(ewes=f"id,breed,kilos,born,shorn\n1,Jacob,61,2021-03-04,yes\n2,{gap},{gap},{gap},{gap}\n")

    assert store.rows("SELECT breed, kilos, born, shorn FROM ewes WHERE id = 2") == [(None,) * 4]


@pytest.mark.parametrize(
    ("header", "other", "kilos", "read", "warning"),
    [
        ("origin", "ZA", "4", "NA", ""),
        ("desk", "EMEA", "4", "NA", ""),
        ("origin", "ZA", "NA", "NA", "read as a value"),
        ("Sales region", "Europe", "4", "NA", "read as a value"),
        ("country", "Peru", "NA", None, "read as empty"),
        ("breed", "Jacob", "4", None, "read as empty"),
    ],
)
def test_na_is_never_lost_in_silence(inline, header, other, kilos, read, warning):
    store = inline(lots=f"id,{header},kilos\n1,{other},7\n2,NA,{kilos}\n")

    assert store.rows("SELECT * FROM lots WHERE id = 2")[0][1] == read
    assert [warning in said for said in store.schema.warnings] == [True] * bool(warning)


def test_a_terminals_colours_are_no_part_of_a_cell(inline):
    store = inline(
        jobs="\x1b[1mstate\x1b[0m,took\n\x1b[01;32m\x1b[Kdone\x1b[m,\x1b[38;5;9m12\x1b[0m\ndone,3\n"
    )

    assert store.rows("SELECT state, sum(took) FROM jobs GROUP BY 1") == [("done", 15)]
