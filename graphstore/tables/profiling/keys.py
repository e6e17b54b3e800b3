"""What tells a table's rows apart, and what people call them by."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import combinations

from secondsource.graphstore.tables.column_names import is_identifier, vocabulary
from secondsource.graphstore.tables.profiling.measuring import SAMPLE, Ask
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.schema import Column, Table
from secondsource.tools.text.words import stem


@lru_cache(maxsize=10_000)
def subject(name: str) -> tuple[str, ...]:
    """What a table or column is about: `order_lines` and `order_line_id` have one subject."""
    lists = vocabulary("keys")
    parts = [part for part in name.split("_") if part and part not in lists["identifiers"]]
    return tuple(stem(part) for part in parts if part not in lists["table_affixes"])


def can_identify(column: Column) -> bool:
    return column.kind == "text" or (column.whole and not column.unit)


def is_own_identifier(column: Column) -> bool:
    said, own = subject(column.name), subject(column.table)
    run_together = column.name.removesuffix("id") != column.name and subject(column.name[:-2]) == own
    return run_together or (is_identifier(column.name) and said in ((), own, own[-1:]))


def is_unique(table: Table, names: Sequence[str], ask: Ask) -> bool:
    """Whether no two rows have the same values, leaving aside those with an empty one."""
    columns = [column for column in table.columns if column.name in names]
    if len(columns) == 1 and (table.rows <= SAMPLE or columns[0].distinct == table.rows):
        return columns[0].distinct == table.rows - columns[0].empty
    repeats = f"GROUP BY {', '.join(map(quoted, names))} HAVING count(*) > 1"
    if len(columns) == 1 and columns[0].whole and _fits_bigint(columns[0]):
        # A bit for each number, 32 to a group, takes a fraction of the time and memory.
        number = f"CAST({quoted(names[0])} AS BIGINT)"
        bit = f"CAST(1 AS BIGINT) << CAST({number} & 31 AS INT)"
        repeats = f"GROUP BY {number} >> 5 HAVING sum({bit}) <> bit_or({bit})"
    present = " AND ".join(f"{quoted(name)} IS NOT NULL" for name in names)
    whole = quoted(table.name)
    # A repeat usually shows in the first rows, which saves reading the rest.
    sources = [f"(SELECT * FROM {whole} LIMIT {SAMPLE}) AS head"] * (table.rows > SAMPLE) + [whole]
    return not any(ask(f"SELECT 1 FROM {source} WHERE {present} {repeats} LIMIT 1") for source in sources)


def _fits_bigint(column: Column) -> bool:
    return all(isinstance(end, Decimal) and abs(end) < 2**62 for end in (column.low, column.high))


def with_key(table: Table, declared: Sequence[str], ask: Ask) -> Table:
    label = _label(table)
    found = (names for names in _possible_keys(table, label) if is_unique(table, names, ask))
    key = tuple(declared) or next(found, ())
    columns = tuple(
        replace(column, distinct=table.rows) if key == (column.name,) else column for column in table.columns
    )
    return replace(table, key=key, label=label, columns=columns)


def _possible_keys(table: Table, label: str) -> Iterator[tuple[str, ...]]:
    full = [column for column in table.columns if table.rows and not column.empty and not column.derived]
    ids = [column for column in full if can_identify(column) and is_identifier(column.name)]
    yield from ((column.name,) for column in full if can_identify(column) and is_own_identifier(column))
    yield from ((column.name,) for column in ids if column is table.columns[0])
    periods = vocabulary("keys")["periods"]
    dimensions = [
        column
        for column in full
        if column in ids or column.kind in ("text", "date") or column.name.split("_")[-1] in periods
    ]
    yield from ((column.name,) for column in dimensions if column is table.columns[0] or column.name == label)
    # Further right, columns are unique together by chance.
    leading = [column for column in dimensions if column in table.columns[:3]]
    groups = [*combinations(ids[:3], 2), leading[:2], leading, ids[:3]]
    for group in dict.fromkeys(tuple(group) for group in groups if len(group) > 1):
        yield tuple(column.name for column in group)


def _label(table: Table) -> str:
    texts = [column for column in table.columns if column.kind == "text" and column.distinct]
    own, labels = subject(table.name), [stem(word) for word in vocabulary("keys")["labels"]]
    wanted = [
        (stem("full"), labels[0]),
        *(form for label in labels for form in ((*own, label), (*own[-1:], label), (label,))),
        own,
        own[-1:],
    ]
    plain = [column for column in texts if not is_identifier(column.name)]
    for form in wanted:
        if found := next((column.name for column in plain if subject(column.name) == form), None):
            return found
    # Failing a name, the first text that differs from row to row, if nothing but numbers precede it.
    first = plain[0] if plain else None
    if first and first.distinct == table.rows and (first in table.columns[:3] or first.name.endswith("name")):
        return first.name
    return ""
