"""A store's profile for a reader who writes SQL blind. It has no count, sum or row, which may be answers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from typing import Any
from zlib import crc32

from secondsource.graphstore.tables.column_names import vocabulary
from secondsource.graphstore.tables.declared_metrics import by_all_names
from secondsource.graphstore.tables.profiling.measuring import SAMPLE
from secondsource.graphstore.tables.profiling.probing import (
    days_held,
    head,
    is_code,
    is_fraction,
    is_period,
    once_per_schema,
    probe,
    step,
)
from secondsource.graphstore.tables.profiling.traps import find_traps
from secondsource.graphstore.tables.quoting import literal, quoted
from secondsource.graphstore.tables.schema import FEW_VALUES, MIXED_ZONES, Column, Schema, Table
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.settings import TableSettings
from secondsource.tools.text.words import words
from secondsource.tools.values.cell_dates import UTC

_MAGNITUDES = ("single digits", "tens", "hundreds", "thousands", "tens of thousands", "hundreds of thousands",
               "millions", "tens of millions", "hundreds of millions", "billions")  # fmt: skip
_EXAMPLES = 8
_EXAMPLE_ROWS = 5000
_FEW_CODES = 20
_LONGEST_VALUE = 80
_LONGEST_EXAMPLE = 50
_LONGEST_CAPTION = 500

_LONGEST_PHRASE = 12
"""Words."""
_LONGEST_CELL = 200
_SMALL_TABLE = 1000
"""Rows. In a larger table, an ordinary word is part of some cell by chance."""
_MOST_SOUGHT = 200
_MOST_FETCHED = 20_000
_RARE = 5
"""A phrase that is part of more cells than this names none of them."""
_MOST_PER_COLUMN = 40
_MOST_IN_ALL = 300


def describe(store: Store, settings: TableSettings) -> dict[str, Any]:
    """The tables, their traps and joins, and the user's definitions, ready for JSON.

    The same data and settings give the same result. What is empty is left out.
    """
    return _filled(
        tables=deepcopy(_tables(store)),
        joins=sorted(f"{j.table}.{j.column} -> {j.target}.{j.target_column}" for j in store.schema.joins),
        metrics=dict(sorted(settings.metrics.items())) | declared_queries(store.schema, settings),
        notes_on_metrics=notes_on_metrics(store.schema, settings),
        synonyms=dict(sorted(settings.synonyms.items())),
        fiscal_year=settings.fiscal_year_starts > 1
        and f"starts in month {settings.fiscal_year_starts} and is named for the year in which it ends",
        time_zone=settings.time_zone,
    )


def declared_queries(schema: Schema, settings: TableSettings) -> dict[str, str]:
    """The query of each declared metric that has one, over all time."""
    return {name: each.sql for name, each in by_all_names(schema, settings).items() if each.sql}


def notes_on_metrics(schema: Schema, settings: TableSettings) -> dict[str, str]:
    """What a declared metric's query does not say, or why it has none."""
    found = {}
    for name, metric in by_all_names(schema, settings).items():
        dates = " and ".join(sorted({each.dated_by for each in metric.parts} - {""}))
        notes = [
            metric.obstacle and f"no query can give it, since {metric.obstacle}",
            dates and f"its periods go by {dates}",
            metric.description and f"described as {literal(shown_comment(metric.description))}",
        ]
        found[name] = "; ".join(filter(None, notes))
    return _filled(**found)


def _filled(**parts: Any) -> dict[str, Any]:
    return {name: part for name, part in parts.items() if part}


@once_per_schema
def _tables(store: Store) -> dict[str, Any]:
    return {
        table.name: _filled(
            title=table.title if words(table.title) != words(table.name) else "",
            caption=_cut(table.caption, _LONGEST_CAPTION),
            key=list(table.key),
            rows=_magnitude(Decimal(table.rows)).replace(_MAGNITUDES[0], "a few") if table.rows else "none",
            columns={column.name: "; ".join(_facts(store, table, column)) for column in table.columns},
            traps=[trap.note for trap in find_traps(store) if trap.table == table.name],
        )
        for table in store.schema.tables
    }


def _facts(store: Store, table: Table, column: Column) -> list[str]:
    comment = [f"described as {literal(shown_comment(column.comment))}"] if column.comment else []
    return [*_meaning(column), *_contents(store, table, column), *comment]


def shown_comment(comment: str) -> str:
    """On one line, and cut to the length that a reader is shown."""
    return _cut(" ".join(comment.split()), _LONGEST_CAPTION)


def _meaning(column: Column) -> Iterator[str]:
    yield column.sql_type
    if column.unit:
        yield "in % (5 means 5%)" if column.unit == "%" else f"in {column.unit}"
    if column.derived:
        yield "made from other columns"
    elif words(column.header) != words(column.name):
        yield f"header {literal(_cut(column.header, _LONGEST_CAPTION))}"
    if column.scaled:
        yield "its stated scale is already multiplied in"
    if column.zone == MIXED_ZONES:
        yield "local clock times of mixed zones"
    elif column.zone:
        yield f"clock times in {UTC + column.zone if column.zone[0] in '+-' else column.zone}"
    elif column.sql_type == "TIMESTAMP":
        yield "no zone stated"


def _contents(store: Store, table: Table, column: Column) -> Iterator[str]:
    if column.empty == table.rows:
        yield "always NULL"
        return
    if column.empty:
        yield "can be NULL"
    if column.why_text:
        yield column.why_text
    if column.kind == "number":
        yield _numbers(store, table, column)
    elif isinstance(column.low, date) and isinstance(column.high, date):
        yield f"{column.low.isoformat()[:7]} to {column.high.isoformat()[:7]}"
        if regular := step(days_held(store)[column.ref]):
            yield regular
    elif column.kind == "text" and column.values:
        yield f"values {_listed(column.values, _LONGEST_VALUE)}"
    elif column.kind == "text":
        examples = _examples(store, table, column)
        yield f"many values, such as {_listed(examples, _LONGEST_EXAMPLE)}" if examples else "many values"


def _numbers(store: Store, table: Table, column: Column) -> str:
    low, high = column.low, column.high
    if not (isinstance(low, Decimal) and isinstance(high, Decimal) and low.is_finite() and high.is_finite()):
        return "numbers"
    is_year = column.whole and "year" in column.name.split("_") and low >= 1000 and high <= 2200
    # A list of keys would count the rows.
    is_class = is_code(column) and table.key != (column.name,) and column.distinct <= _FEW_CODES
    if is_class or ((is_year or is_period(column)) and column.distinct <= FEW_VALUES):
        name = quoted(column.name)
        distinct = f"SELECT DISTINCT {name} FROM {quoted(table.name)} WHERE {name} IS NOT NULL"
        if 0 < len(rows := probe(store, f"{distinct} ORDER BY 1 LIMIT {FEW_VALUES + 1}")) <= FEW_VALUES:
            return f"values {', '.join(str(int(value)) for (value,) in rows)}"
    if is_year:
        return "years"
    if is_code(column):
        return "identifiers"
    if is_fraction(column):
        return "within 0..1"
    sign = "positive" if low > 0 else "not negative" if low == 0 else "can be negative"
    return f"{sign}, up to {_magnitude(max(abs(low), abs(high)))}"


def _magnitude(size: Decimal) -> str:
    power = max(size.adjusted(), 0)
    return _MAGNITUDES[power] if power < len(_MAGNITUDES) else f"the order of 1e{power}"


def _examples(store: Store, table: Table, column: Column) -> list[str]:
    """Values of the commonest formats, picked by a hash so that none is the first or last of anything."""
    source = head(table, [column], _EXAMPLE_ROWS)
    values = {value for (value,) in probe(store, f"SELECT * FROM {source}") if value}
    if len(values) < _EXAMPLES < table.rows - column.empty:
        # The first rows are empty or all alike.
        name = quoted(column.name)
        distinct = f"SELECT DISTINCT {name} FROM {quoted(table.name)} WHERE {name} IS NOT NULL"
        values |= {value for (value,) in probe(store, f"{distinct} ORDER BY 1 LIMIT {_EXAMPLE_ROWS}")}
    formats = defaultdict(list)
    for value in sorted(values, key=lambda value: (crc32(value.encode(errors="replace")), value)):
        shape = re.sub(r"[^\W\d_]+(?: [^\W\d_]+)*", "a", value[:_LONGEST_EXAMPLE])
        formats[re.sub(r"\d+", "9", shape)].append(value)
    commonest = sorted(formats.values(), key=len, reverse=True)[: _EXAMPLES // 2]
    return sorted([value for turn in zip_longest(*commonest) for value in turn if value][:_EXAMPLES])


def _listed(values: Sequence[str], longest: int) -> str:
    return ", ".join(literal(_cut(value, longest)) for value in values)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def stored_values(store: Store, text: str) -> dict[str, list[str]]:
    """The cells that phrases of the text name, wholly or in part, by `Column.ref`.

    Only for the columns whose values `describe` does not list. Where there are too many, whole
    matches are kept first. Mask the text's results beforehand, or their spelling is given away.
    """
    columns = {
        ref: c for ref, c in store.schema.columns.items() if c.kind == "text" and c.distinct and not c.values
    }
    if not columns:
        return {}
    phrases = _phrases(text)
    ranks: dict[tuple[str, str], tuple[int, int]] = {}
    for phrase, cells in store.cells(phrases).items():
        ranks |= {(cell.column, cell.value): (0, -len(phrase)) for cell in cells if cell.column in columns}
    names = {word for name in re.findall(r"[^\W_]+", text) if not name.islower() for word in words(name)}
    for ref, column in columns.items():
        for value, rank in _partly_named(store, column, phrases, names).items():
            ranks.setdefault((ref, value), rank)
    found: dict[str, list[str]] = defaultdict(list)
    room = _MOST_IN_ALL
    for ref, value in sorted(ranks, key=lambda cell: (ranks[cell], cell)):
        if room and len(found[ref]) < _MOST_PER_COLUMN:
            found[ref].append(value)
            room -= 1
    return {ref: sorted(found[ref]) for ref in sorted(found)}


def _phrases(text: str) -> set[str]:
    """Every run of words within a line or a table's cell, but for bare numbers."""
    return {
        phrase
        for said in map(words, re.split(r"[\n|]", text))
        for start in range(len(said))
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(said)) + 1)
        if not (phrase := " ".join(said[start:end])).isdecimal()
    }


def _partly_named(
    store: Store, column: Column, phrases: set[str], names: set[str]
) -> dict[str, tuple[int, int]]:
    """The cells that hold a phrase which few others do, each with its rank. `names` are capitalised words."""
    table = store.schema.by_name[column.table]
    common = set(vocabulary("keys")["common_words"])
    sought = {word for word in phrases if " " not in word and len(word) > 2} - common
    if table.rows > _SMALL_TABLE:
        # A long word stands in for a rare one.
        sought = {word for word in sought if word in names or len(word) > 7}
    if not sought:
        return {}
    name = quoted(column.name)
    # On an aggregate, the condition is tried once for each value and not for each row.
    condition = f"length(min({name})) <= {_LONGEST_CELL}"
    if column.distinct > _MOST_FETCHED or table.rows > SAMPLE:
        first = sorted(sought, key=lambda word: (word not in names, -len(word), word))[:_MOST_SOUGHT]
        # SQL does not fold accents, so any letter beyond ASCII may stand for a plain one.
        pattern = "|".join(
            "".join(f"[{c}\u00c0-\u024f]" if c.isalpha() else c for c in word) for word in first
        )
        condition += f" AND regexp_matches(lower(min({name})), {literal(pattern)})"
    distinct = f"SELECT {name} FROM {quoted(table.name)} GROUP BY {name} HAVING {condition}"
    held = {
        value: {phrase for phrase in _phrases(value) & phrases if not sought.isdisjoint(phrase.split())}
        for (value,) in probe(store, f"{distinct} ORDER BY 1 LIMIT {_MOST_FETCHED}")
        if not sought.isdisjoint(words(value))
    }
    counts = Counter(phrase for its_phrases in held.values() for phrase in its_phrases)
    ranks = {
        value: [
            (1 if names.issuperset(phrase.split()) else 2, counts[phrase] - len(phrase))
            for phrase in its_phrases
            if counts[phrase] <= _RARE
        ]
        for value, its_phrases in held.items()
    }
    return {value: min(its_ranks) for value, its_ranks in ranks.items() if its_ranks}
