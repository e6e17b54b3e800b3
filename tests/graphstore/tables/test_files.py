"""Each kind of file, as people save it."""

import gzip
import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal

import duckdb
import openpyxl
import pytest

from secondsource.graphstore.tables.files import snapshot
from secondsource.graphstore.tables.schema import Join
from secondsource.graphstore.tables.store import Cell, run_untrusted
from secondsource.schemas.errors import InputError, StoreError

HEADER = "Shop,Opened,Takings\n"
BODY = "Café Nord,2024-03-25,10.50\nQuayside,2024-04-01,1200.25\n"
ROWS = [
    ("Café Nord", date(2024, 3, 25), Decimal("10.50")),
    ("Quayside", date(2024, 4, 1), Decimal("1200.25")),
]


def parquet(path, select):
    path.parent.mkdir(parents=True, exist_ok=True)
    duckdb.connect().execute(f"COPY ({select}) TO '{path}'")
    return path


@pytest.mark.parametrize(
    "data",
    [
        (HEADER + BODY).replace("\n", "\r\n").encode("utf-8-sig"),
        (HEADER + BODY).replace(",", "\t").encode("utf-16"),
        (HEADER + BODY).encode("cp1252"),
        ("sep=|\n" + (HEADER + BODY).replace(",", "|")).encode(),
        "Shop;Opened;Takings\nCafé Nord;25.03.2024;10,50\nQuayside;01.04.2024;1.200,25\n".encode(),
        (HEADER + ",,\n" + BODY + "\n\n").encode(),
        (HEADER + BODY).replace("\n", ",,\n").encode(),
    ],
)
def test_delimited_text(tmp_path, opened, data):
    (tmp_path / "Shops.csv").write_bytes(data)
    store = opened(tmp_path / "Shops.csv")
    assert store.rows("SELECT * FROM shops") == ROWS
    assert store.schema.warnings == ()


def test_compressed_text(tmp_path, opened):
    (tmp_path / "shops.csv.gz").write_bytes(gzip.compress((HEADER + BODY).encode("utf-16")))
    (tmp_path / "t.jsonl.gz").write_bytes(gzip.compress(b'{"a": 1}'))
    assert opened(tmp_path).rows("FROM shops, t") == [(*row, 1) for row in ROWS]


def test_a_workbook(tmp_path, opened):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Shop List"
    for row in (
        ["Spring"],
        [],
        ["Area", "Code", "Fee", "Share"],
        ["East", 7, 0.1 + 0.2, 0.125],
        [None, 12, 1.234, 0.5],
    ):
        sheet.append(row)
    sheet.append(["Total", None, "=SUM(C4:C5)"])
    sheet.merge_cells("A4:A5")
    for line in (4, 5):
        for letter, shown in zip("BCD", ("000", "[$€-407]#,##0.00", "0.0%"), strict=True):
            sheet[f"{letter}{line}"].number_format = shown
    other = book.create_sheet("Days")
    for row in (["Day", "Twice"], [date(2024, 2, 1), 2], [date(2024, 2, 2), 4], [date(2024, 2, 3), "=B3+2"]):
        other.append(row)
    book.save(tmp_path / "book.xlsx")
    store = opened(tmp_path / "book.xlsx")
    assert store.rows("SELECT * FROM shop_list") == [
        ("East", "007", Decimal("0.3"), Decimal("12.5")),
        ("East", "012", Decimal("1.234"), 50),
    ]
    assert [column.unit for column in store.schema.by_name["shop_list"].columns] == ["", "", "EUR", "%"]
    assert store.schema.columns["days.day"].low == date(2024, 2, 1)
    assert "'=B3+2' is not a number" in " ".join(store.schema.warnings)


def test_json_lines(tmp_path, opened):
    (tmp_path / "t.jsonl").write_text('{"a": 1.10, "b": {"c": true}}\n\n{"a": null, "d": "2024-03-25"}\n')
    rows = [(Decimal("1.1"), True, None), (None, None, date(2024, 3, 25))]
    assert opened(tmp_path).rows("SELECT a, b_c, d FROM t") == rows


@pytest.mark.parametrize("connect", [sqlite3.connect, duckdb.connect])
def test_a_database_file_gives_its_constraints_and_is_left_alone(tmp_path, opened, connect):
    path = tmp_path / "farm.db"
    with closing(connect(str(path))) as connection:
        if connect is sqlite3.connect:
            connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("CREATE TABLE Barns (size INT, tag INT PRIMARY KEY)")
        connection.execute(
            'CREATE TABLE Cows (home INT REFERENCES Barns (tag), "Milk Yield" DOUBLE, dry BOOLEAN)'
        )
        connection.execute("INSERT INTO Barns VALUES (9, 1), (8, 2)")
        connection.execute("INSERT INTO Cows VALUES (1, 0.1, true), (1, 0.2, false)")
        connection.commit()
    before = path.read_bytes()
    store = opened(path)
    assert store.schema.joins == (Join("cows", "home", "barns", "tag"),)
    assert store.schema.by_name["barns"].key == ("tag",)
    assert store.schema.columns["cows.dry"].values == ("false", "true")
    assert store.rows("SELECT sum(milk_yield) FROM cows") == [(Decimal("0.3"),)]
    assert run_untrusted(store, 'SELECT sum("Milk Yield") FROM Cows') == [(Decimal("0.3"),)]
    assert not store.refresh()
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_parquet_types(tmp_path, opened):
    select = """SELECT ' Café Nord' AS shop, '2024-03-25' AS opened, 10.5::FLOAT AS takings, 1 / 3 AS third,
        'NaN'::DOUBLE AS gap, TIMESTAMPTZ '2024-03-25 00:00:00Z' AS seen, [1] AS tags"""
    store = opened(parquet(tmp_path / "t[1].parquet", select))
    assert store.rows("SELECT * FROM t_1") == [(*ROWS[0], 1 / 3, None, date(2024, 3, 25))]
    assert "'tags'" in store.schema.warnings[0]


def test_a_folder_with_a_table_in_parts(tmp_path, opened):
    for year in (2023, 2024):
        parquet(tmp_path / "sales" / f"year={year}" / "data_0.parquet", "SELECT 5 AS n")
    for name in ("shops.csv", "old.xls", "~$shops.xlsx", "README.md"):
        (tmp_path / name).write_text(HEADER + BODY)
    store = opened(tmp_path)
    assert list(store.schema.by_name) == ["sales", "shops"]
    assert store.rows("SELECT sum(n), max(year) FROM sales") == [(10, 2024)]
    assert [warning.split(":")[0] for warning in store.schema.warnings] == ["old.xls"]


def test_a_large_table_is_judged_by_all_its_rows(tmp_path, opened):
    select = """SELECT i AS id, least(i, 349998) AS code, if(i = 349999, 0.125, 0.5)::DOUBLE AS fee,
        if(i = 349999, 'late', 'early') AS stage, if(i = 7, 'Zoë!', 'Note-' || i) AS note
        FROM range(350000) t(i)"""
    store = opened(parquet(tmp_path / "t.parquet", select))
    columns = store.schema.columns
    assert store.schema.tables[0].key == ("id",)
    assert columns["t.code"].distinct < columns["t.id"].distinct == 350_000
    assert columns["t.stage"].values == ("early", "late")
    assert store.rows("SELECT min(fee) FROM t") == [(Decimal("0.125"),)]
    assert store.cells(["note 349990", "zoe", "late", "note"]) == {
        "note 349990": [Cell("t.note", "Note-349990")],
        "zoe": [Cell("t.note", "Zoë!")],
        "late": [Cell("t.stage", "late")],
    }


def test_refresh_follows_the_files(tmp_path, opened):
    parquet(tmp_path / "a.parquet", "SELECT 1 AS n")
    store = opened(tmp_path)
    assert not store.refresh()
    parquet(tmp_path / "a.parquet", "SELECT 'two' AS n")
    with pytest.raises(StoreError):
        store.rows("SELECT count(*) FROM a")
    (tmp_path / "b.csv").write_text('n\n"open')
    with pytest.raises(InputError):
        store.refresh()
    (tmp_path / "b.csv").write_text("n\n3\n")
    assert store.refresh()
    assert store.rows("SELECT * FROM a, b") == [("two", 3)]
    assert list(store.cells(["two"])) == ["two"]


def test_the_cache_is_used_only_while_it_is_right(tmp_path, opened, monkeypatch):
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "t.csv"
    path.write_text("day,fee,note\n" + f"2024-03-25,1.50,{'x' * 300}\n" * 1000)
    first = opened(path).schema
    with monkeypatch.context() as patch:
        patch.delattr(snapshot, "read_grids")
        cached = opened(path)
    assert cached.schema == first
    assert run_untrusted(cached, "SELECT sum(fee) FROM t") == [(1500,)]
    for pattern in ("*.parquet", "*.json"):
        next((tmp_path / "cache").rglob(pattern)).write_bytes(b"\xff spoiled")
        assert opened(path).rows("SELECT sum(fee) FROM t") == [(1500,)]
    path.write_text(path.read_text().replace("1.50", "2.50"))
    assert opened(path).rows("SELECT sum(fee) FROM t") == [(2500,)]


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("gone.csv", None, "No such file"),
        ("t.csv", b"", "no table"),
        ("t.csv", b"a,b\n", "no table"),
        ("t.csv", b"a,b\n1,2\n1,200,3\n4,5\n", "row 3"),
        ("t.csv", b'a,b\n1,"open\n2,3\n', "quotation"),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n")[:-9], "whole"),
        ("t.jsonl", b'{"a": 1}\n' + b"[1]", "line 2"),
        ("t.xlsx", b"text", "workbook"),
        ("t.parquet", b"text", "whole"),
        ("t.db", b"SQLite format 3\0 cut short", "SQLite"),
        ("t.xls", b"text", "Save it as"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_file_gets_one_line(tmp_path, opened, name, data, said):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=said) as raised:
        opened(tmp_path / name)
    assert name in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("spec", [[], ["a,b"], [{"name": "t"}], [{"name": "t", "csv": " "}], "", 7])
def test_bad_inline_tables(opened, spec):
    with pytest.raises(InputError):
        opened(spec)
