"""Both derivations against a naive answer, on random tables with gaps, repeats and one-to-many joins."""

import statistics
from contextlib import closing
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import pairwise

import duckdb
import psycopg
import pytest
import sqlalchemy
import sqlglot
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from secondsource.graphstore.query.fold import Fold
from secondsource.graphstore.query.plan import plan_of
from secondsource.graphstore.query.sql import by_query
from secondsource.graphstore.tables.opening import server_address
from secondsource.graphstore.tables.schema import Column, Join, Schema, Table
from secondsource.graphstore.tables.servers.warehouses.alchemy_connection import AlchemyConnection
from secondsource.graphstore.tables.servers.warehouses.translator import Translator
from secondsource.graphstore.tables.views import Field, View
from secondsource.schemas.table_assertion import Condition, Figure

pytestmark = pytest.mark.slow

COLUMNS = {
    "id": ("number", "INTEGER"),
    "up": ("number", "INTEGER"),
    "tag": ("text", "TEXT"),
    "cost": ("number", "DECIMAL(9, 2)"),
    "size": ("number", "INTEGER"),
    "seen": ("date", "DATE"),
    "open": ("boolean", "BOOLEAN"),
}
DAYS = [date(2023, 12, 31), date(2024, 1, 1), date(2024, 3, 31), date(2024, 4, 1), date(2025, 1, 15)]
ROW = st.fixed_dictionaries(
    {
        "up": st.sampled_from([1, 1, 2, 2, 3, 9, None]),
        "tag": st.sampled_from(["elm", "Elm", "oak", "o'k", "", None]),
        "cost": st.sampled_from([*map(Decimal, ["0.10", "0.25", "-3.00", "7.15"]), None]),
        "size": st.sampled_from([0, 1, 2, 2_000_000_000, None]),
        "seen": st.sampled_from([*DAYS, None]),
        "open": st.sampled_from([True, False, None]),
    }
)


def filled(function):
    return lambda *cells: None if None in cells else function(*cells)


# Each expression, with its columns and its meaning. The fiscal year starts in April.
MEANINGS = {
    "@.id": (["id"], lambda cell: cell),
    "@.tag": (["tag"], lambda tag: tag or None),
    "@.cost": (["cost"], lambda cell: cell),
    "@.seen": (["seen"], lambda cell: cell),
    "@.open": (["open"], lambda cell: cell),
    "@.cost * @.size": (["cost", "size"], lambda cost, size: cost * size),
    "@.size + @.size": (["size"], lambda size: 2 * size),
    "@.id / @.size": (["id", "size"], lambda key, size: Decimal(key) / size if size else None),
    "month(@.seen)": (["seen"], lambda day: day.year * 100 + day.month),
    "quarter(@.seen)": (["seen"], lambda day: day.year * 10 + (day.month + 2) // 3),
    "weekday(@.seen)": (["seen"], date.isoweekday),
    "fiscal_year(@.seen)": (["seen"], lambda day: day.year + (day.month >= 4)),
}
TESTS = [
    ("@.tag", "is", ("ELM", "o'k"), lambda tag: tag.lower() in ("elm", "o'k")),
    ("@.tag", "is_not", ("oak",), lambda tag: tag != "oak"),
    ("@.tag", "contains", ("L",), lambda tag: "l" in tag),
    ("@.tag", "empty", (), None),
    ("@.id", "not_empty", (), lambda key: True),
    ("@.cost", "over", ("0.10",), lambda cost: cost > Decimal("0.1")),
    ("@.cost", "is_not", ("0..1",), lambda cost: not 0 <= cost <= 1),
    ("@.cost * @.size", "at_most", ("0.5",), lambda cost: cost <= Decimal("0.5")),
    ("@.seen", "is", ("2024-Q1",), lambda day: day in DAYS[1:3]),
    ("@.seen", "over", ("2024-03",), lambda day: day in DAYS[3:]),
    ("@.seen", "under", ("2024",), lambda day: day.year < 2024),
    ("@.open", "is", ("no",), lambda flag: not flag),
    ("month(@.seen)", "is", ("January",), lambda month: month % 100 == 1),
    ("fiscal_year(@.seen)", "at_least", ("2025",), lambda year: year >= 2025),
]
SUMMARIES = {"count": len, "sum": sum, "min": min, "max": max, "median": statistics.median}
SUMMARIES |= {
    "average": lambda cells: Decimal(sum(cells)) / len(cells),
    "distinct": lambda cells: len(set(cells)),
}


class World:
    """Tables that form a tree: a row's `up` points at a row of its table's parent."""

    def __init__(self, parents, tables):
        self.parents = parents
        self.tables = {
            name: [{"id": key, **row} for key, row in enumerate(rows, 1)] for name, rows in tables.items()
        }
        self.schema = Schema(
            tuple(
                Table(name, name, len(rows), self._columns(name), ("id",)) for name, rows in tables.items()
            ),
            tuple(Join(child, "up", parent, "id") for child, parent in parents.items()),
            fiscal_year_starts=4,
        )

    def __repr__(self):
        return f"World({self.parents}, {self.tables})"

    def _columns(self, table):
        ends = {"low": Decimal(0), "high": Decimal(2_000_000_000), "whole": True}
        return tuple(
            Column(table, name, name, kind, distinct=3, **(ends if stored == "INTEGER" else {}))
            for name, (kind, stored) in COLUMNS.items()
        )

    def load(self, connection, mark, kind="TEMPORARY TABLE"):
        for name, rows in self.tables.items():
            connection.execute(f"DROP TABLE IF EXISTS {name}")
            columns = ", ".join(f'"{column}" {stored}' for column, (_, stored) in COLUMNS.items())
            connection.execute(f"CREATE {kind} {name} ({columns})")
            if rows:
                marks = ", ".join([f"({', '.join([mark] * len(COLUMNS))})"] * len(rows))
                connection.execute(
                    f"INSERT INTO {name} VALUES {marks}", [row[c] for row in rows for c in COLUMNS]
                )

    def above(self, table):
        return [table, *self.above(self.parents[table])] if table in self.parents else [table]

    def path(self, start, end):
        up, down = self.above(start), self.above(end)
        top = next(table for table in up if table in down)
        return up[: up.index(top) + 1] + down[: down.index(top)][::-1]

    def joined(self, table, row, others):
        """Every combination of related rows, as a flat join would give them."""
        combinations = [{table: row}]
        steps = (step for other in others for step in pairwise(self.path(table, other)))
        for here, there in dict.fromkeys(steps):
            upward = self.parents.get(here) == there
            ours, theirs = ("up", "id") if upward else ("id", "up")
            combinations = [
                {**rows, there: found}
                for rows in combinations
                for found in [
                    other
                    for other in self.tables[there]
                    if rows[here] and rows[here][ours] is not None and other[theirs] == rows[here][ours]
                ]
                or [None] * upward
            ]
        return combinations

    def passing(self, table, row, tests, also=()):
        combinations = self.joined(table, row, [*(on for on, _ in tests), *also])
        return [rows for rows in combinations if all(passes(rows, on, test) for on, test in tests)]

    def kept(self, table, row, where, without, also=()):
        return [] if without and self.passing(table, row, without) else self.passing(table, row, where, also)


def value(rows, on, expression):
    columns, meaning = MEANINGS[expression]
    return filled(meaning)(*(rows[on][column] for column in columns)) if rows[on] else None


def passes(rows, on, test):
    cell = value(rows, on, test[0])
    return test[1] == "empty" if cell is None else test[1] != "empty" and test[3](cell)


def summarised(function, cells):
    cells = [cell for cell in cells if cell is not None]
    return SUMMARIES[function](cells) if cells or function in ("count", "distinct") else None


def naive(world, table, function, of, where, without, per, least, then):
    cells = {}
    for row in world.tables[table]:
        kept = world.kept(table, row, where, without, [side[0] for side in (of, per) if side])
        for group in {lowered(value(rows, *per)) if per else "all" for rows in kept} - {None}:
            cells.setdefault(group, []).append(value(kept[0], *of) if of else 1)
    if function == "value":
        return dict.fromkeys({lowered(cell) for cell in cells.get("all", [])} - {None})
    if not per:
        return summarised(function, cells.get("all", []))
    figures = {group: summarised(function, found) for group, found in cells.items()}
    if per[1] == "@.id" and per[0] != table:
        own, barred = (
            [test for test in tests if per[0] in world.path(table, test[0])] for tests in (where, without)
        )
        things = [
            row for row in world.tables[per[0]] if world.kept(per[0], row, own, barred * (barred == without))
        ]
        nothing = 0 if function in ("count", "distinct", "sum") else None
        figures = {
            row["id"]: nothing if figures.get(row["id"]) is None else figures[row["id"]] for row in things
        }
    figures = {group: f for group, f in figures.items() if f is not None and (least is None or f >= least)}
    return summarised(then, figures.values()) if then else figures


def lowered(cell):
    return cell.lower() if isinstance(cell, str) else cell


@st.composite
def cases(draw):
    names = ["ash", "birch", "cedar", "dogwood"][: draw(st.integers(2, 4))]
    parents = {name: draw(st.sampled_from(names[:place])) for place, name in enumerate(names) if place}
    world = World(parents, {name: draw(st.lists(ROW, min_size=2, max_size=7)) for name in names})
    return world, draw(st.lists(questions(world), min_size=6, max_size=6))


@st.composite
def questions(draw, world):
    anywhere = st.sampled_from(list(world.tables))
    table, function = draw(anywhere), draw(st.sampled_from([*SUMMARIES, "value"]))
    numbers = ["@.cost", "@.cost * @.size", "@.size + @.size", "@.id / @.size"]
    measures = (
        ["@.tag", "@.seen", "@.id", "@.cost"] if function in ("count", "distinct", "value") else numbers
    )
    of = st.tuples(st.sampled_from(world.above(table)), st.sampled_from(measures))
    of = draw(of | st.none() if function == "count" else of)
    test = st.tuples(anywhere, st.sampled_from(TESTS))
    where, without = draw(st.lists(test, max_size=2)), draw(st.just([]) | st.lists(test, max_size=2))
    groupings = ["@.id", "@.id", "@.tag", "@.open", "month(@.seen)", "quarter(@.seen)", "weekday(@.seen)"]
    per = None if function == "value" else draw(st.none() | st.tuples(anywhere, st.sampled_from(groupings)))
    least = draw(st.sampled_from([None, None, 1])) if per else None
    then = (
        draw(st.sampled_from(["", "", "", "count", "sum", "average", "median", "min", "max"])) if per else ""
    )
    return table, function, of, where, without, per, least, then


def figure_of(table, function, of, where, without, per, least, then):
    def conditions(tests):
        return [Condition(of=test[0].replace("@", on), op=test[1], values=test[2]) for on, test in tests]

    return Figure(
        function=function,
        table=table,
        of=of[1].replace("@", of[0]) if of else "",
        where=conditions(where),
        without=conditions(without),
        per=per[1].replace("@", per[0]) if per else "",
        having=[] if least is None else [Condition(of="", op="at_least", values=[str(least)])],
        then=then,
    )


class Engine:
    """A real database under a schema that the test declares, since random keys cannot be inferred."""

    def __init__(self, dialect, connection, world):
        self.name, self.connection, self.schema = dialect, connection, world.schema
        world.load(connection, "?" if dialect == "duckdb" else "%s")

    def rows(self, sql):
        return self.connection.execute(sqlglot.transpile(sql, "duckdb", self.name)[0]).fetchall()


class Warehouse:
    """The same on MariaDB, through the store's own connection and translation."""

    def __init__(self, url, connection, world):
        self.name, self.connection, self.schema = "mariadb", connection, world.schema
        connection.close()
        owner = sqlalchemy.create_engine(server_address(url).url, poolclass=sqlalchemy.NullPool)
        with closing(owner.raw_connection()) as loading:
            cursor = loading.cursor()
            cursor.execute("SET sql_mode = 'ANSI_QUOTES', autocommit = 1")
            world.load(cursor, "%s", "TABLE")
        connection.begin()
        fields = tuple(
            Field(name, f'CAST("{name}" AS TEXT)' if kind == "text" else f'"{name}"', kind, name=name)
            for name, (kind, _) in COLUMNS.items()
        )
        views = [View(name, name, fields, name=name) for name in world.tables]
        types = {f"{table}.{name}": stored for table in world.tables for name, (_, stored) in COLUMNS.items()}
        self.translator = Translator("mysql", views, types)

    def rows(self, sql):
        translation = self.translator.translate(sqlglot.parse_one(sql, read="duckdb"))
        return [translation.read(row) for row in self.connection.run(translation.sql)]


@pytest.fixture(params=["duckdb", "postgres", "mariadb"])
def database(request):
    """Makes a store of a world."""
    if request.param == "mariadb":
        url = request.getfixturevalue("mariadb_url")
        with closing(AlchemyConnection(server_address(url), 30)) as connection:
            yield partial(Warehouse, url, connection)
        return
    if request.param == "duckdb":
        connection = duckdb.connect(config={"threads": 1})
    else:
        connection = psycopg.connect(request.getfixturevalue("postgres_url"), autocommit=True)
    with connection:
        yield partial(Engine, request.param, connection)


def near(cell):
    return pytest.approx(float(cell), rel=1e-12, abs=1e-9) if isinstance(cell, int | Decimal) else cell


def plain(cell):
    return float(cell) if isinstance(cell, Decimal) else cell


@settings(
    max_examples=40,
    derandomize=True,
    phases=[Phase.generate],
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(cases())
def test_every_derivation_gives_the_naive_answer(database, case):
    world, asked = case
    store = database(world)
    for question in asked:
        plan, expected = plan_of(figure_of(*question), world.schema), naive(world, *question)
        for result in (by_query(plan, store), Fold(store).result(plan), Fold(store, 0).result(plan)):
            if plan.lists:
                found = {group.key: plain(group.figure) for group in result.groups}
                assert found == {key: near(figure) for key, figure in expected.items()}, result.queries
                assert len(found) == len(result.groups)
            else:
                assert plain(result.value) == near(expected), result.queries
