"""What a careful analyst would notice in a store's tables before writing a query.

A large table is judged by its first rows, so a trap that is not found may still be there.
"""

import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, pairwise, permutations
from statistics import median
from typing import Any, Literal

from secondsource.graphstore.tables.column_names import is_identifier
from secondsource.graphstore.tables.profiling.keys import can_identify, is_own_identifier, subject
from secondsource.graphstore.tables.profiling.marked_rows import (
    REMOVED,
    note_on_rows,
    removed_marks,
    total_marks,
)
from secondsource.graphstore.tables.profiling.measuring import SAMPLE
from secondsource.graphstore.tables.profiling.probing import (
    days_held,
    head,
    is_code,
    is_fraction,
    is_named,
    is_period,
    months_between,
    once_per_schema,
    probe,
    step,
)
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.schema import MIXED_ZONES, Column, Table
from secondsource.graphstore.tables.store import Store
from secondsource.tools.documents.sheets.cells import blanks, read_number
from secondsource.tools.documents.sheets.headers import currencies, mentions, sheet_words
from secondsource.tools.values.cell_dates import UTC, read_date

TrapKind = Literal[
    "grain", "line_items", "duplicate_rows", "snapshots", "currencies", "minor_units", "unstated_unit",
    "removed_rows", "rate", "unique_counts", "total_rows", "total_column", "repeated_header", "spellings",
    "stored_as_text", "time_zone", "partial_period",
]  # fmt: skip

_MOST_ROWS = 5000
_MOST_CELLS = 200_000
_MOST_COMPARED = 30
"""Columns, where each pair or triple of them is tried."""
_ROWS_COMPARED = 200


@dataclass(frozen=True)
class Trap:
    kind: TrapKind
    table: str
    columns: tuple[str, ...]
    """By `Column.name`. The one that the trap is about comes first."""
    note: str
    """One sentence, without a figure that could be a claim's answer."""
    values: tuple[str, ...] = ()
    """For removed rows and totals, those of the first column that mark them. With none, any value does."""


@once_per_schema
def find_traps(store: Store) -> tuple[Trap, ...]:
    """The traps of every table, in a fixed order. A probe whose query fails finds nothing."""
    samples = (_Sample(store, table) for table in store.schema.tables if table.rows)
    return tuple(trap for sample in samples for find in _PROBES for trap in find(sample))


class _Sample:
    """A table, with its first rows."""

    def __init__(self, store: Store, table: Table) -> None:
        self.store, self.table = store, table
        self.columns = [column for column in table.columns if not column.derived and column.distinct]
        self.texts = [column for column in self.columns if column.kind == "text"]
        pointing = {join.column for join in store.schema.joins if join.table == table.name}
        self.measures = [
            column
            for column in self.columns
            if column.kind == "number"
            and not (is_code(column) or is_period(column) or is_own_identifier(column))
            and column.name not in pointing
        ]
        size = min(_MOST_ROWS, _MOST_CELLS // len(table.columns))
        rows = probe(store, f"SELECT * FROM {head(table, self.columns, size)}") if self.columns else []
        self.cells: dict[str, list[Any]] = {
            column.name: [row[at] for row in rows] for at, column in enumerate(self.columns)
        }

    def values(self, column: Column) -> list[str]:
        """The distinct values of a text column, sorted."""
        return list(column.values) or sorted(set(self.cells[column.name]) - {None})

    def numbers(self, columns: Iterable[Column]) -> Iterator[tuple[float, ...]]:
        """From the first rows in which all the columns are filled."""
        rows = zip(*(self.cells[column.name][:_ROWS_COMPARED] for column in columns), strict=True)
        return (tuple(map(float, row)) for row in rows if None not in row)

    def trap(self, kind: TrapKind, columns: Iterable[Column], note: str, values: Iterable[str] = ()) -> Trap:
        return Trap(kind, self.table.name, tuple(column.name for column in columns), note, tuple(values))


def _names(columns: Iterable[Column], joint: str = ", ") -> str:
    return joint.join(column.name for column in columns)


def _grain(sample: _Sample) -> Iterator[Trap]:
    table = sample.table
    if len(table.key) > 1:
        note = f"There is one row for each {' and '.join(table.key)} together, so each alone may repeat."
        yield Trap("grain", table.name, table.key, note)
    elif not table.key and table.rows > 1 and sample.columns:
        groups = f"GROUP BY {', '.join(quoted(column.name) for column in sample.columns)}"
        source = head(table, sample.columns, SAMPLE)
        if probe(sample.store, f"SELECT 1 FROM {source} {groups} HAVING count(*) > 1 LIMIT 1"):
            yield sample.trap("duplicate_rows", (), "Some rows are exact copies of others.")
        else:
            yield sample.trap("grain", (), "No key was found, so one thing may have several rows.")


def _line_items(sample: _Sample) -> Iterator[Trap]:
    for column in sample.columns:
        is_own = is_own_identifier(column)
        leads = column is sample.columns[0] and column not in sample.measures and not is_period(column)
        if not can_identify(column) or not (is_own or leads or is_identifier(column.name)):
            continue
        rows_of = defaultdict(list)
        for at, value in enumerate(sample.cells[column.name]):
            if value is not None:
                rows_of[value].append(at)
        groups = [rows for rows in rows_of.values() if len(rows) > 1]
        once, repeated = _held_once(sample, column, groups)
        if once or repeated or (groups and is_own and column.name not in sample.table.key):
            note = f"Several rows can share one {column.name}, so count it distinctly"
            note += f"; filled on only one of them: {_names(once)}" if once else ""
            note += f"; repeated on each, so a sum may overcount: {_names(repeated)}" if repeated else ""
            yield sample.trap("line_items", (column, *once, *repeated), f"{note}.")


def _held_once(
    sample: _Sample, owner: Column, groups: Sequence[Sequence[int]]
) -> tuple[list[Column], list[Column]]:
    """The columns that are filled in one row of each group, and the measures that are the same in all."""
    once: list[Column] = []
    repeated: list[Column] = []
    for column in sample.columns if len(groups) > 1 else ():
        cells = sample.cells[column.name]
        if all(sum(cells[at] is not None for at in rows) == 1 for rows in groups):
            once.append(column)
        elif column in sample.measures and all(len({cells[at] for at in rows}) == 1 for rows in groups):
            # Where rows have a key of their own, a product's price repeats and still adds up.
            is_owners = not {"total", *subject(owner.name)}.isdisjoint(subject(column.name))
            varies = len({cells[rows[0]] for rows in groups}) > 1
            if varies and (is_owners or len(sample.table.key) != 1):
                repeated.append(column)
    return once, repeated


def _snapshots(sample: _Sample) -> Iterator[Trap]:
    labels = [c for c in sample.columns if can_identify(c) and c not in sample.measures and not is_period(c)]
    periods = [column for column in sample.columns if is_period(column)]
    clocks = [[column] for column in sample.columns if column.kind == "date"] + [periods] * bool(periods)
    for clock in clocks if sample.measures else ():
        times = list(zip(*(sample.cells[column.name] for column in clock), strict=True))
        is_constant = all(c.distinct < 2 and c.low == c.high for c in clock)
        if not times or is_constant or any(c.empty for c in clock):
            continue
        is_regular = clock is periods or bool(step(days_held(sample.store)[clock[0].ref]))
        when, levels = _names(clock, " and "), [c for c in sample.measures if is_named(c, "levels")]
        group = _recurring(sample, labels, times)
        if not group and is_regular and len(times) < sample.table.rows and clock[0].name in sample.table.key:
            # The first rows of a large panel may all have one date.
            group = [label for label in labels if label.name in sample.table.key]
        if group:
            which = f"what seems a level ({_names(levels)})" if levels else "any level among its figures"
            note = f"Each {_names(group, ' and ')} recurs by {when}, so {which} does not add up over time."
            yield sample.trap("snapshots", (*clock, *group, *levels), note)
            return
        if is_regular and len(set(times)) == len(times):
            levels = [c for c in sample.measures if c in levels or _moves_slowly(sample, c)]
            if levels:
                note = f"These may be levels at each {when}, which do not add up over time: {_names(levels)}."
                yield sample.trap("snapshots", (*clock, *levels), note)
                return


def _recurring(sample: _Sample, labels: Sequence[Column], times: Sequence[object]) -> Sequence[Column]:
    """The columns that name things which have one row at most of the times, and never two."""
    dates = len(set(times))
    if dates < 2 or len(times) < max(4, 1.5 * dates):
        return ()
    groups: list[Sequence[Column]] = [*combinations(labels, 1), *combinations(labels[:4], 2), labels]
    for group in filter(None, groups):
        things = list(zip(*(sample.cells[column.name] for column in group), strict=True))
        recurs = len(times) >= max(1.5, dates / 2) * len(set(things))
        if recurs and len(set(zip(times, things, strict=True))) == len(times):
            return group
    return ()


def _moves_slowly(sample: _Sample, column: Column) -> bool:
    values = [value for (value,) in sample.numbers([column])]
    if len(values) < 12 or min(values) <= 0:
        return False
    return median(abs(later / value - 1) for value, later in pairwise(values)) < 0.02


def _money(sample: _Sample) -> Iterator[Trap]:
    known = set(currencies().values())
    amounts = [
        column
        for column in sample.measures
        if not column.unit and (mentions(column.header, "money") or mentions(column.header, "prices"))
    ]
    stating = [
        column
        for column in sample.texts
        if is_named(column, "currency")
        or 2 * sum(value.upper() in known for value in column.values) > len(column.values)
    ]
    for column in stating:
        if len({value.upper() for value in sample.values(column)}) > 1:
            note = f"{column.name} names several currencies, whose amounts do not add up unconverted."
            yield sample.trap("currencies", (column, *amounts), note)
    priced = [column for column in sample.measures if column.unit in known]
    if len({column.unit for column in priced}) > 1:
        yield sample.trap("currencies", priced, f"These are not all in one currency: {_names(priced)}.")
    if stating and (whole := [column for column in amounts if column.sql_type == "INTEGER"]):
        note = f"Whole numbers beside a currency code may be in minor units, such as cents: {_names(whole)}."
        yield sample.trap("minor_units", (*whole, stating[0]), note)
    # "Total" and "value" head counts as often as money.
    plain = [c for c in amounts if not (c.whole and {"total", "value"}.intersection(c.name.split("_")))]
    if plain and not stating:
        yield sample.trap("unstated_unit", plain, f"No currency or unit is stated for {_names(plain)}.")


def _removed_rows(sample: _Sample) -> Iterator[Trap]:
    for column in sample.columns:
        if (marks := removed_marks(column)) is not None:
            yield sample.trap("removed_rows", [column], note_on_rows(column, marks, REMOVED), marks)


def _rates(sample: _Sample) -> Iterator[Trap]:
    named = [column for column in sample.measures if column.unit == "%" or is_named(column, "rates")]
    parts = [column for column in sample.measures if column not in named][:_MOST_COMPARED]
    unnamed = [column for column in parts if not column.whole and is_fraction(column)]
    unexplained = []
    for at, column in enumerate((*named, *unnamed)):
        others = [part for part in parts if part is not column]
        if at < _MOST_COMPARED and (found := _quotient(sample, column, others)):
            top, bottom, formula = found
            note = f"{column.name} is {formula}, so an overall rate comes from their sums, not from its mean."
            yield sample.trap("rate", (column, top, bottom), note)
        elif column in named:
            unexplained.append(column)
    if unexplained:
        note = (
            f"These seem to be rates or averages, so a sum or plain mean may mislead: {_names(unexplained)}."
        )
        yield sample.trap("rate", unexplained, note)


def _quotient(sample: _Sample, rate: Column, parts: Sequence[Column]) -> tuple[Column, Column, str] | None:
    """The two columns that give a rate as far as its digits go, and the formula."""
    shown = [Decimal(str(v)).normalize() for v in sample.cells[rate.name][:_ROWS_COMPARED] if v is not None]
    places = max((-int(value.as_tuple().exponent) for value in shown if value.is_finite()), default=0)
    slack = 0.51 * 10.0 ** -min(max(places, 0), 6)
    for top, bottom in permutations(parts, 2):
        for factor, is_of_both in ((1, False), (100, False), (1, True), (100, True)):
            seen = set()
            for value, above, below in sample.numbers((rate, top, bottom)):
                if whole := below + above * is_of_both:
                    if abs(factor * above / whole - value) > slack:
                        break
                    seen.add(value)
            else:
                if len(seen) > 2:
                    divisor = f"({top.name} + {bottom.name})" if is_of_both else bottom.name
                    return top, bottom, f"{'100 * ' * (factor == 100)}{top.name} / {divisor}"
    return None


def _unique_counts(sample: _Sample) -> Iterator[Trap]:
    counts = [c for c in sample.measures if c.whole and is_named(c, "uniques") and not is_named(c, "rates")]
    if counts:
        note = f"A sum over rows may count the same person or thing twice: {_names(counts)}."
        yield sample.trap("unique_counts", counts, note)


def _total_rows(sample: _Sample) -> Iterator[Trap]:
    for column in sample.texts if sample.measures else ():
        values = sample.values(column)
        marks = total_marks(sample.store, column, values)
        if 0 < len(marks) < len(values):
            note = note_on_rows(column, marks[:5], "may sum up others")
            yield sample.trap("total_rows", [column], note, marks)


def _total_columns(sample: _Sample) -> Iterator[Trap]:
    measures = sample.measures[:_MOST_COMPARED]
    runs = [
        measures[start:end] for start in range(len(measures)) for end in range(start + 3, len(measures) + 1)
    ]
    candidates: list[Sequence[Column]] = [*combinations(measures, 2), *runs]
    for total in measures:
        others = (parts for parts in candidates if all(part is not total for part in parts))
        if parts := next((parts for parts in others if _adds_up(sample, total, parts)), None):
            note = f"{total.name} is {_names(parts, ' + ')}, so adding it to them counts twice."
            yield sample.trap("total_column", (total, *parts), note)


def _adds_up(sample: _Sample, total: Column, parts: Sequence[Column]) -> bool:
    sums, used = set(), set()
    for whole, *values in sample.numbers((total, *parts)):
        # Published parts are rounded one by one.
        if abs(sum(values) - whole) > min(abs(whole) / 1000, len(parts) / 2):
            return False
        sums.add(whole)
        used |= {at for at, value in enumerate(values) if abs(value) > abs(whole) / 1000}
    return len(sums) > 2 and len(used) == len(parts)


def _repeated_headers(sample: _Sample) -> Iterator[Trap]:
    alike = defaultdict(list)
    for column in sample.columns:
        header = column.header.lower()
        alike[re.sub(r"[ _.#]*[0-9]{1,2}$", "", header) if column.kind == "text" else header].append(column)
    for header, columns in alike.items():
        if not header or len(columns) < 2:
            continue
        first, second = (set(sample.cells[column.name]) - {None} for column in columns[:2])
        # The lines of an address are numbered too, but share no values.
        if columns[0].header == columns[1].header or first & second:
            note = f"One field may be spread over {_names(columns)}, so a value may be in any of them."
            yield sample.trap("repeated_header", columns, note)


def _spellings(sample: _Sample) -> Iterator[Trap]:
    for column in sample.texts:
        if column.values or len(sample.cells[column.name]) == sample.table.rows:
            values = sample.values(column)
            varies = len({value.lower().replace(" ", "") for value in values}) < len(values)
        else:
            name = quoted(column.name)
            groups = f"GROUP BY replace(lower({name}), ' ', '') HAVING min({name}) <> max({name})"
            source = head(sample.table, [column], SAMPLE)
            varies = bool(probe(sample.store, f"SELECT 1 FROM {source} {groups} LIMIT 1"))
        if varies:
            note = f"Some values of {column.name} differ only in case or spacing."
            yield sample.trap("spellings", [column], note)


def _stored_as_text(sample: _Sample) -> Iterator[Trap]:
    stand_ins = {*blanks(), *(null.lower() for null in sheet_words("cells")["nulls"])}
    for column in sample.texts:
        if mentions(column.header, "spelled") or is_identifier(column.name) or is_period(column):
            continue
        values = sample.values(column)
        placeholders = [value for value in values if value.lower() in stand_ins]
        filled = [value for value in values if value.lower() not in stand_ins]
        filled = filled[:: len(filled) // _ROWS_COMPARED + 1]
        for kind, read in (("dates", read_date), ("numbers", read_number)):
            if 3 * sum(read(value) is not None for value in filled) > 2 * len(filled):
                among = f", with {', '.join(map(repr, placeholders))} for none" if placeholders else ""
                note = (
                    f"{column.name} is text that mostly holds {kind}{among}, so it sorts as text unless cast."
                )
                yield sample.trap("stored_as_text", [column], note)
                break


def _time_zones(sample: _Sample) -> Iterator[Trap]:
    for zone in sorted({column.zone for column in sample.columns} - {""}):
        columns = [column for column in sample.columns if column.zone == zone]
        if zone == MIXED_ZONES:
            said = "show the clocks of several zones, whose offsets are not kept"
        else:
            said = (
                f"are in {UTC + zone if zone[0] in '+-' else zone}, so a day elsewhere starts at another hour"
            )
        yield sample.trap("time_zone", columns, f"The times of {_names(columns)} {said}.")


def _partial_periods(sample: _Sample) -> Iterator[Trap]:
    for column in sample.columns:
        days = days_held(sample.store).get(column.ref, [])
        if len(days) < 2 or not (months := months_between(days[0], days[-1])):
            continue
        last, kind = days[-1], step(days)
        if kind.startswith(("month", "quarter")):
            is_short = months >= 12 and last.month < (12 if kind.startswith("month") else 10)
            period = "calendar year"
        else:
            # Sparse dates, such as birthdays, stop anywhere.
            usual = median((later - day).days for day, later in pairwise(days))
            left = monthrange(last.year, last.month)[1] - last.day
            is_short = len(days) >= 2 * months and left >= (1 if kind == "daily" else max(2 * usual, 3))
            period = "month"
        if is_short:
            yield sample.trap(
                "partial_period", [column], f"The last {period} of {column.name} may be incomplete."
            )


_PROBES: tuple[Callable[[_Sample], Iterator[Trap]], ...] = (
    _grain,
    _line_items,
    _snapshots,
    _money,
    _removed_rows,
    _rates,
    _unique_counts,
    _total_rows,
    _total_columns,
    _repeated_headers,
    _spellings,
    _stored_as_text,
    _time_zones,
    _partial_periods,
)
