"""Data frames and open DuckDB connections, which stay the user's."""

import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import duckdb
import numpy
import pandas
import polars
import pyarrow
import pytest

from secondsource import Checker, FactCheckTool, fact_check
from secondsource.graphstore.tables.store import HeldTables
from secondsource.runs import load_run
from secondsource.schemas.errors import InputError, StoreError
from secondsource.testing import ScriptedModel

NAN = float("nan")
TOTAL = "The total weight is {}."


def crates():
    return pandas.DataFrame({"crate_id": [1, 2, 3], "fruit": ["Fig", "Plum", "Fig"], "weight": [4, 5, 7]})


def times(zone, *written):
    return pandas.DatetimeIndex(written).tz_localize(zone)


def with_total():
    frame = crates().drop(columns="crate_id").groupby("fruit").sum()
    frame.loc["Total"] = frame.sum()
    return frame


AS_CSV = {
    "named index": crates().set_index("crate_id"),
    "two levels": crates().set_index(["fruit", "crate_id"]),
    "unnamed labels": pandas.DataFrame({"n": [1, 2]}, index=["Fig", "Plum"]),
    "total": with_total(),
    "categories": pandas.DataFrame(
        {
            "size": pandas.Categorical(["big", None, "small"], ["small", "big", "unused"]),
            "stars": pandas.Categorical([1, 5, None]),
            "band": pandas.cut([1, 7, 30], [0, 5, 10]),
        }
    ),
    "gaps": pandas.DataFrame(
        {
            "id": [1, 2, 3],
            "x": [1.5, NAN, 2.25],
            "n": pandas.array([1, None, 3], "Int64"),
            "ok": pandas.array([True, None, False], "boolean"),
            "day": pandas.to_datetime(["2025-01-02", None, "2025-03-04"]),
            "word": ["a", None, ""],
            "none": [None] * 3,
        }
    ),
    "floats": pandas.DataFrame(
        {"noisy": [0.1 + 0.2, 1.5], "narrow": numpy.float32([0.1, 2.5]), "ratio": [numpy.inf, 1.5]}
    ),
    "zones": pandas.DataFrame(
        {
            "fixed": times("Asia/Tokyo", "2025-01-01 00:30", "2025-07-01 08:00"),
            "summer": times("America/New_York", "2024-12-31 23:30", "2025-07-01 08:00"),
            "west": times("-03:30", "2024-12-31 23:30", "2025-07-01 08:00"),
            "utc": times("UTC", "2025-01-01 00:30", "2025-07-01 08:00"),
            "days": times("Europe/Oslo", "2025-01-01", "2025-07-01"),
            "plain": times(None, "2025-01-01 00:30", "2025-07-01 08:00"),
        }
    ),
    "written": pandas.DataFrame(
        {
            "fee": ["$1,200.50", "N/A", "$3"],
            "paid": ["yes", "no", "NULL"],
            "on": ["13/02/2025", "01/03/2025", r"\N"],
            "who": [" Ada ", "O’Neil", "NA"],
            "origin": ["NA", "ZA", "BW"],
            "zip": [12345, 54321, 11111],
            "due": [20250131, 20250201, 20250202],
            "mixed": [1, "2", Decimal("3.5")],
            "day": [date(2025, 1, 2), datetime(2025, 1, 3, 4), None],
            "month": pandas.period_range("2025-01", periods=3, freq="M"),
        }
    ),
    "odd headers": pandas.DataFrame(
        [["a", 1, 2, 3, 4, 5, 6, 7], ["b", 2, 3, 4, 5, 6, 7, 9]],
        columns=['say "x"; --', "Sales ($000)", 2024, " Cost ", "cost", "select", "größe", "Sales ($000)"],
    ),
    "labels": pandas.DataFrame(
        [[1, "wet", "old", None], [2, "old", None, None]], columns=["id", "Tag", "Tag.1", "Tag.2"]
    ),
}


def contents(store):
    return [
        (
            table.name,
            table.key,
            [
                (each.name, each.header, each.kind, each.unit, each.zone, each.values)
                for each in table.columns
            ],
            store.rows(f"FROM {table.name}"),
            store.untrusted_results([f"SELECT * FROM {table.name}"]) if len(table.columns) > 5 else None,
        )
        for table in store.schema.tables
    ]


@pytest.mark.parametrize("kind", AS_CSV)
def test_a_frame_is_read_as_its_csv_is(opened, inline, kind):
    frame = AS_CSV[kind]
    before, csv = frame.copy(), frame.to_csv(index=any(frame.index.names) or frame.index.dtype.kind != "i")

    assert contents(opened(HeldTables({"t": frame}))) == contents(inline(t=csv))
    pandas.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("given", [lambda frame: frame, polars.DataFrame.lazy, polars.DataFrame.to_arrow])
def test_so_are_polars_and_arrow(opened, inline, given):
    late = datetime(2024, 12, 31, 23, 30, tzinfo=ZoneInfo("America/Lima"))
    frame = polars.DataFrame(
        {
            "id": [1, 2, 3],
            "x": [1.5, NAN, None],
            "size": polars.Series(["big", None, "NULL"], dtype=polars.Categorical),
            "grade": polars.Series(["A", "B", "A"], dtype=polars.Enum(["A", "B", "C"])),
            "fee": [Decimal("1.10"), None, Decimal("2.25")],
            "at": [late, None, late],
        }
    )
    store = opened(HeldTables({"t": given(frame)}))

    assert contents(store) == contents(inline(t=frame.write_csv()))
    assert not store.refresh()


def test_row_numbers_are_no_column_and_grouped_headers_are_joined(opened):
    frames = {
        "kept": crates().query("weight > 4"),
        "twice": crates().set_index("crate_id", drop=False),
        "sums": crates().groupby("fruit").agg({"weight": ["sum", "max"]}),
        "series": crates().groupby("fruit")["weight"].sum(),
    }
    assert [[each.name for each in table.columns] for table in opened(HeldTables(frames)).schema.tables] == [
        *[["crate_id", "fruit", "weight"]] * 2,
        ["fruit", "weight_sum", "weight_max"],
        ["fruit", "weight"],
    ]


def test_a_column_that_cannot_be_read_is_skipped_with_a_warning(opened):
    table = pyarrow.table({"n": [1], "parts": [[1, 2]], "took": [timedelta(1)]})
    store = opened(HeldTables({"t": table, "bare": pandas.DataFrame()}))

    assert store.untrusted_results(["SELECT * FROM t"]) == [[(1,)]]
    assert [said.count("skipped") for said in store.schema.warnings] == [1, 1, 1]


def test_a_great_many_texts_are_all_cleaned(opened):
    names = [*(f"crate {number}" for number in range(100_500)), " crate 7", "NULL", None]
    store = opened(HeldTables({"t": pyarrow.table({"name": names})}))

    assert store.rows("SELECT count(name), count(DISTINCT name) FROM t") == [(100_501, 100_500)]


def test_numbers_are_not_copied(opened):
    frame = pandas.DataFrame({"n": numpy.arange(200_000), "x": numpy.arange(200_000) / 4})
    before = pyarrow.total_allocated_bytes()

    store = opened(HeldTables({"t": frame}))

    assert store.schema.tables[0].rows == 200_000
    assert pyarrow.total_allocated_bytes() - before < 100_000


def test_a_change_between_two_checks_is_seen():
    weights = numpy.array([4, 5, 7])
    frame = pandas.DataFrame({"crate_id": [1, 2, 3], "weight": weights}, copy=False)
    with Checker(db={"crates": frame}, engine="local") as checker:
        assert checker.check(TOTAL.format(16)).decision == "ship"
        weights[0] = 14
        assert checker.check(TOTAL.format(26)).decision == "ship"
        frame.loc[1, "weight"] = 15
        assert [checker.check(TOTAL.format(each)).claims[0].level for each in (26, 36)] == [6, 1]


def test_a_lazy_frame_is_collected_again(opened, tmp_path):
    crates().to_csv(path := tmp_path / "crates.csv", index=False)
    store = opened(HeldTables({"crates": polars.scan_csv(path)}))

    crates().assign(weight=1).to_csv(path, index=False)

    assert store.refresh() and store.rows("SELECT sum(weight) FROM crates") == [(3,)]


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        connection.from_df(crates()).create("crates")
        yield connection


@pytest.fixture(params=["frames", "connection"])
def db(request, connection):
    return connection if request.param == "connection" else {"crates": crates()}


def test_a_model_reads_them(db):
    said = "The crates come to 16 all told."
    model = ScriptedModel(queries={said: ("16", "SELECT sum(weight) FROM crates")})

    assert fact_check(said, db=db, model=model).decision == "ship"


def test_the_tool_checks_them_and_its_run_keeps_none_of_them(db, tmp_path):
    with Checker(db=[db], state=tmp_path, engine="local") as checker:
        answer = FactCheckTool(checker).call("fact_check", {"text": TOTAL.format(16)})
    origin = load_run(tmp_path, answer["run"]).origin

    assert answer["decision"] == "ship"
    assert (origin.is_whole, origin.db, origin.inline) == (False, (), "")


def test_a_models_sql_has_none_of_the_connections_rights(opened, connection, tmp_path):
    (private := tmp_path / "private.csv").write_text("n\n7\n")
    connection.execute("CREATE SEQUENCE tickets; CREATE MACRO own() AS 7")
    queries = [
        f"SELECT * FROM '{private}'",
        "SELECT nextval('tickets') FROM crates",
        "SELECT own() FROM crates",
    ]

    results = opened(HeldTables(connection)).untrusted_results([*queries, "DROP TABLE crates"])

    assert all(isinstance(each, StoreError) for each in results)
    assert connection.sql("SELECT nextval('tickets'), count(*) FROM crates").fetchall() == [(1, 3)]


def test_the_connection_is_left_as_it_was(connection):
    connection.execute("SET TimeZone = 'Asia/Tokyo'")
    looks = ("FROM duckdb_settings()", "SHOW ALL TABLES", "FROM crates")
    before = [connection.sql(sql).fetchall() for sql in looks]

    assert fact_check(TOTAL.format(16), db=connection, engine="local").decision == "ship"
    assert [connection.sql(sql).fetchall() for sql in looks] == before


def test_it_shows_what_the_users_own_queries_see(opened, connection):
    connection.register("picked", crates())
    connection.execute(
        "CREATE TEMP TABLE crates AS SELECT 9 AS weight;"
        "CREATE VIEW broken AS SELECT error('no') || 'x' AS x;"
        "CREATE TABLE sheds (tag TEXT PRIMARY KEY); CREATE TABLE racks (home TEXT REFERENCES sheds (tag))"
    )
    store = opened(HeldTables(connection))

    assert set(store.schema.by_name) == {"crates", "picked", "sheds", "racks"}
    assert store.rows("FROM crates") == [(9,)] and "broken: skipped" in store.schema.warnings[0]
    assert [(join.column, join.target) for join in store.schema.joins] == [("home", "sheds")]
    assert not store.refresh()
    connection.execute("UPDATE crates SET weight = 8")
    assert store.refresh() and store.rows("FROM crates") == [(8,)]


def test_of_a_wide_connection_only_what_a_claim_needs_is_copied(opened):
    with duckdb.connect() as connection:
        connection.execute(";".join(f"CREATE TABLE other_{n} AS SELECT {n} AS n" for n in range(120)))
        connection.execute("CREATE TABLE hives AS FROM range(9); CREATE TEMP TABLE hives AS FROM range(3)")
        store = opened(HeldTables(connection))
        assert store.untrusted_results(["SELECT count(*) FROM hives"]) == [[(3,)]]
        assert list(store.schema.by_name) == ["hives"]

        with Checker(db=connection, engine="local") as checker:
            assert checker.check("There are 3 hives.").decision == "ship"
            connection.execute("INSERT INTO hives VALUES (7); CREATE TABLE swarms AS FROM range(2)")
            assert checker.check("There are 4 hives.\n\nThere are 2 swarms.").decision == "ship"


def test_a_file_that_is_open_read_only(tmp_path):
    with duckdb.connect(path := tmp_path / "orchard.duckdb") as writer:
        writer.from_df(crates()).create("crates")
    with duckdb.connect(path, read_only=True) as reader:
        assert fact_check(TOTAL.format(16), db=reader, engine="local").decision == "ship"


@pytest.mark.parametrize(
    ("sql", "said", "rest"),
    [("BEGIN; DELETE FROM crates", "in a transaction", [(3,)]), ("SELECT 5", "fetchall", [(5,)])],
)
def test_work_under_way_on_the_connection_is_not_disturbed(connection, sql, said, rest):
    connection.execute(sql)
    with pytest.raises(InputError, match=said):
        Checker(db=connection, engine="local")
    assert connection.fetchall() == rest


def test_a_closed_connection_passes_nothing(connection):
    with Checker(db=connection, engine="local") as checker:
        connection.close()
        with pytest.raises(InputError, match="Keep it open"):
            checker.check(TOTAL.format(16))


@pytest.mark.parametrize(
    ("db", "said"),
    [
        (crates(), "needs the name"),
        (polars.LazyFrame({"n": [1]}), "needs the name"),
        (7, "cannot be"),
        ({}, "No tables"),
        ({"crates": "crates.csv"}, "'crates' is a str"),
        ({"crates": crates().head(0)}, "no table with any rows"),
        ({"crates": pyarrow.table({"n": [1]}).to_reader()}, "read_all"),
        ({"crates": polars.LazyFrame({"n": [1]}).select("absent")}, "Cannot read the table 'crates'"),
    ],
)
def test_what_cannot_be_checked_says_why(db, said):
    with pytest.raises(InputError, match=said):
        Checker(db=db, engine="local")


def test_a_missing_extra_is_named(db, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r'pip install "secondsource\[frames\]"'):
        Checker(db=db, engine="local")
