"""The profile shows how to query a store, and what would mislead, but no answer."""

import json
from datetime import date, datetime, timedelta

import duckdb
import psycopg
import pytest
from pydantic import ValidationError

from secondsource.graphstore.tables.profiling.description import describe, stored_values
from secondsource.graphstore.tables.profiling.probing import step
from secondsource.graphstore.tables.profiling.traps import find_traps
from secondsource.graphstore.tables.store import run_untrusted
from secondsource.schemas.errors import StoreError
from secondsource.schemas.settings import TableSettings

TRAPS = [
    ("grain", "field,crop", "field,crop,tonnes/North,oats,4/North,rye,7/South,oats,9"),
    ("duplicate_rows", "", "ewe,lambs/Dot,2/Dot,2/Bess,1"),
    ("line_items", "slip,carriage", "slip,carriage,seed/S1,4,oat/S1,,rye/S2,6,oat/S2,,pea"),
    ("line_items", "slip,carriage", "slip,carriage,seed/S1,4,oat/S1,4,rye/S2,6,oat/S2,6,pea"),
    (
        "snapshots",
        "day,silo,stock",
        "day,silo,stock/2025-01-31,A,5/2025-01-31,B,7/2025-02-28,A,6/2025-02-28,B,9",
    ),
    ("snapshots", "year,headcount", "year,headcount/2021,14/2022,19/2023,17"),
    ("currencies", "paid_in,fee", "vet,fee,paid_in/Ana,12.5,EUR/Bo,80.25,GBP"),
    ("minor_units", "fee,ccy", "vet,fee,ccy/Ana,1250,eur/Bo,8000,eur"),
    ("unstated_unit", "cost", "vet,cost/Ana,12.5/Bo,80.25"),
    ("removed_rows", "is_test", "vet,is_test/Ana,0/Bo,1"),
    ("removed_rows", "deleted_at", "vet,deleted_at/Ana,/Bo,2025-03-04"),
    ("removed_rows", "status", "vet,status/Ana,Voided/Bo,sent"),
    ("rate", "hatch_pct,hatched,eggs", "hen,eggs,hatched,hatch_pct/A,30,10,33.3/B,8,6,75/C,7,1,14.3"),
    ("rate", "avg_weight", "hen,avg_weight/A,3.1/B,2.4"),
    ("unique_counts", "unique_callers", "line,unique_callers/A,31/B,24"),
    ("total_rows", "breed", "breed,ewes/Texel,31/All breeds,90/Soay,24"),
    ("total_column", "flock,ewes,rams", "farm,ewes,rams,flock/A,30,2,32/B,11,1,12/C,50,4,54"),
    ("repeated_header", "vice,vice_2", "horse,Vice,Vice/Ash,bites,kicks/Elm,,bites"),
    ("repeated_header", "vice_1,vice_2", "horse,Vice 1,Vice 2/Ash,bites,kicks/Elm,kicks,"),
    ("spellings", "breed", "id,breed/1,Blue Texel/2,blue  texel"),
    ("stored_as_text", "ewes", "farm,ewes/A,31/B,24/C,8/D,lots/E,NA"),
    ("time_zone", "fed", "id,fed/1,2025-03-04T06:00Z/2,2025-03-05T07:00Z"),
    ("partial_period", "fed", "id,fed/1,2025-03-29/2,2025-03-30/3,2025-03-31/4,2025-04-01"),
]
FEEDS = """
    CREATE TABLE feeds (id INT PRIMARY KEY, keeper TEXT, fed TIMESTAMPTZ, noted TIMESTAMP, day DATE, fee INT,
        ccy TEXT, sacks TEXT, weight NUMERIC(6, 2), archived BOOLEAN);
    INSERT INTO feeds SELECT i,
        CASE i WHEN 1 THEN 'Ørla Quist Ltd' WHEN 2 THEN 'KEEPER 3' ELSE 'Keeper ' || i END,
        TIMESTAMPTZ '2025-03-01 02:30+00', TIMESTAMP '2025-03-01 02:30',
        DATE '2025-01-01' + CAST(i % 70 AS INT),
        i * 7, 'eur', CASE WHEN i = 5 THEN 'NA' ELSE CAST(i % 9 AS TEXT) END, i * 0.25, i = 9
    FROM generate_series(1, 21000) AS s(i);
"""


def columns(store, table="t"):
    return describe(store, TableSettings())["tables"][table]["columns"]


@pytest.mark.parametrize(("kind", "names", "csv"), TRAPS)
def test_a_trap_is_found(inline, kind, names, csv):
    found = find_traps(inline(t=csv.replace("/", "\n")))
    assert (kind, names) in [(trap.kind, ",".join(trap.columns)) for trap in found]


def test_a_plain_table_has_no_traps(inline):
    csv = "id,vet,fee_eur,seen,insured\n1,Ana,12,2025-03-04,yes\n2,Bo,80,2025-03-04,no\n3,Ana,9,2025-03-20,no"
    assert find_traps(inline(t=csv)) == ()


def test_a_failing_probe_is_skipped(inline, monkeypatch):
    store = inline(t="ewe,cost,year,seen\n" + "".join(f"E{n // 2},2.5,2020,2025-01-02\n" for n in range(140)))

    def fail(sql):
        raise StoreError("The query took too long.")

    monkeypatch.setattr(store, "rows", fail)
    assert "unstated_unit" in {trap.kind for trap in find_traps(store)}
    assert columns(store)["ewe"] == "TEXT; many values"


def test_columns_are_described_without_their_figures(inline):
    store = inline(
        t="id,Breed,Wool (EUR thousands),loss,year,grade_code,shorn,twins\n"
        "1,Soay,4.17,-38,2023,7,2023-05-01,0.25\n2,Texel,,612,2024,9,2023-06-01,0.75"
    )
    assert columns(store) == {
        "id": "INTEGER; identifiers",
        "breed": "TEXT; values 'Soay', 'Texel'",
        "wool_eur_thousands": "DECIMAL; in EUR; its stated scale is already multiplied in; can be NULL; "
        "positive, up to thousands",
        "loss": "INTEGER; can be negative, up to hundreds",
        "year": "INTEGER; values 2023, 2024",
        "grade_code": "INTEGER; values 7, 9",
        "shorn": "DATE; 2023-05 to 2023-06; month starts",
        "twins": "DECIMAL; within 0..1",
    }


def test_the_definitions_are_shown_and_the_cache_is_not_shared(inline):
    store = inline(barns="barn_id,name\n1,Low\n2,High", cows="cow_id,barn_id\n1,1\n2,1\n3,2")
    settings = TableSettings(time_zone="Asia/Tokyo", synonyms={"shed": "barns"}, fiscal_year_starts=4)
    found = describe(store, settings)
    assert found["joins"] == ["cows.barn_id -> barns.barn_id"]
    assert (found["time_zone"], found["synonyms"]) == ("Asia/Tokyo", {"shed": "barns"})
    assert "month 4" in found["fiscal_year"]
    written = json.dumps(found)
    found["tables"].clear()
    assert json.dumps(describe(store, settings)) == written


@pytest.mark.parametrize("name", ["Pacific Time", "asia/tokyo", "", "localtime", "../UTC"])
def test_an_unknown_time_zone_is_refused(name):
    with pytest.raises(ValidationError, match="IANA"):
        TableSettings(time_zone=name)


@pytest.mark.parametrize(
    ("first", "second", "zone"),
    [
        ("Z", "+00:00", "UTC"),
        (" UTC", " GMT", "UTC"),
        (" -0400", "-04", "-04:00"),
        (" CET", " CET", "CET"),
        ("-04:00", "-05:00", "mixed"),
        ("Z", "", "mixed"),
        ("", " pm", ""),
    ],
)
def test_a_column_records_the_zone_of_its_cells(inline, first, second, zone):
    store = inline(t=f"id,fed\n1,2025-03-04 06:00{first}\n2,2025-03-05 07:00{second}")
    assert store.schema.columns["t.fed"].zone == zone
    assert store.rows("SELECT min(fed) FROM t") == [(datetime(2025, 3, 4, 6),)]


def test_parquet_keeps_its_zones(opened, tmp_path):
    cells = "TIMESTAMPTZ '2025-03-04 06:00+02' AS a, '2025-03-04T06:00:00Z' AS b, '2025-03-04 06:00:00' AS c"
    with duckdb.connect() as connection:
        connection.execute(f"COPY (SELECT {cells}) TO '{tmp_path / 't.parquet'}'")
    assert [column.zone for column in opened(tmp_path).schema.columns.values()] == ["UTC", "UTC", ""]


def test_a_server_is_described_as_a_file_is(postgres_url, opened, tmp_path, monkeypatch):
    monkeypatch.setenv("PGTZ", "Asia/Tokyo")
    with psycopg.connect(postgres_url) as connection:
        connection.execute(FEEDS)
    with duckdb.connect(tmp_path / "feeds.duckdb") as connection:
        connection.execute(FEEDS)
    file, server = opened(tmp_path / "feeds.duckdb"), opened(postgres_url)
    assert describe(server, TableSettings()) == describe(file, TableSettings())
    for store in (file, server):
        assert columns(store, "feeds")["fed"].startswith("TIMESTAMP; clock times in UTC")
        assert {"minor_units", "spellings", "stored_as_text"} <= {trap.kind for trap in find_traps(store)}
        local = "SELECT max((fed AT TIME ZONE 'UTC') AT TIME ZONE 'America/New_York') FROM feeds"
        assert run_untrusted(store, local) == [(datetime(2025, 2, 28, 21, 30),)]
        assert stored_values(store, "Orla fed them.") == {"feeds.keeper": ["Ørla Quist Ltd"]}


@pytest.mark.parametrize(
    ("offsets", "expected"),
    [
        (range(9), "daily"),
        (range(0, 50, 7), "weekly"),
        ([n for n in range(28) if n % 7 < 5], "weekdays"),
        ([0, 31, 60], "month starts"),
        ([90, 181, 273], "quarter ends"),
        ([14, 45, 74, 105], "monthly"),
        ([0, 3, 4, 19], ""),
    ],
)
def test_the_step_of_dates(offsets, expected):
    assert step([date(2024, 1, 1) + timedelta(offset) for offset in offsets]) == expected


def test_stored_values_are_found_whole_or_in_part(inline):
    firms = ["Thistle Haulage Ltd", "MOSS & DAUGHTERS", "The Oat Barn", *(f"Firm {n} Ltd" for n in range(70))]
    store = inline(t="firm,kind\n" + "".join(f"{firm},carrier\n" for firm in firms))
    text = "The carrier Thistle beat Moss & Daughters and Firm 12 Ltd, as did the oat people."
    assert stored_values(store, text) == {"t.firm": sorted([*firms[:3], "Firm 12 Ltd"])}
    assert stored_values(store, "The Ltd with 12 vans") == {}
    assert len(stored_values(store, ". ".join(firms))["t.firm"]) == 40
