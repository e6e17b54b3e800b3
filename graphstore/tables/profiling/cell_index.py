"""Finds the text cells that spell a phrase."""

from collections.abc import Collection, Iterable
from functools import cached_property

from secondsource.graphstore.tables.profiling.measuring import SAMPLE, Ask, batched_union
from secondsource.graphstore.tables.quoting import literal, quoted
from secondsource.graphstore.tables.schema import Column, Schema
from secondsource.graphstore.tables.store import Cell
from secondsource.tools.text.words import words

_MOST_HELD = 300_000
"""Values kept in memory. Columns that do not fit are searched in the store."""
_MOST_FETCHED = 500_000
_LONGEST = 300
_OTHER = "'[^ -~]'"

Found = dict[str, list[Cell]]


class CellIndex:
    def __init__(self, schema: Schema, ask: Ask) -> None:
        self._schema = schema
        self._ask = ask
        self._searched: Found = {}

    def find(self, phrases: Collection[str]) -> Found:
        held, unheld = self._contents
        if unheld and (new := set(phrases) - self._searched.keys()):
            matches: Found = {phrase: [] for phrase in new}
            for column in unheld:
                _add(matches, column, self._search(column, new))
            self._searched.update(matches)
        cells = ((phrase, held.get(phrase, []) + self._searched.get(phrase, [])) for phrase in phrases)
        return {phrase: found for phrase, found in cells if found}

    @cached_property
    def _contents(self) -> tuple[Found, list[Column]]:
        held: Found = {}
        listed, unheld, room = [], [], _MOST_HELD
        texts = [column for column in self._schema.columns.values() if column.kind == "text"]
        for column in sorted(texts, key=lambda column: column.distinct):
            if column.values:
                _add(held, column, column.values)
            elif column.distinct <= room:
                listed.append(column)
                room -= column.distinct
            else:
                unheld.append(column)
        # The number of distinct values in a large table is an estimate, so each list has a limit.
        limits = [max(2 * column.distinct, SAMPLE) for column in listed]
        selects = [
            f"SELECT {at}, v FROM (SELECT DISTINCT {quoted(column.name)} AS v FROM {quoted(column.table)} "
            f"WHERE length({quoted(column.name)}) <= {_LONGEST} LIMIT {limits[at]}) AS listed"
            for at, column in enumerate(listed)
        ]
        values: list[list[str]] = [[] for _ in listed]
        for query in batched_union(selects):
            for at, value in self._ask(query):
                values[at].append(value)
        for column, limit, its_values in zip(listed, limits, values, strict=True):
            if len(its_values) < limit:
                _add(held, column, sorted(its_values))
            else:
                unheld.append(column)
        for column in unheld:
            # SQL folds only ASCII as we do.
            _add(held, column, self._matching(column, f"regexp_matches({quoted(column.name)}, {_OTHER})"))
        return held, unheld

    def _search(self, column: Column, phrases: Collection[str]) -> list[str]:
        name = quoted(column.name)
        folded = f"trim(regexp_replace(lower({name}), '[^a-z0-9]+', ' ', 'g'))"
        wanted = ", ".join(map(literal, sorted(phrases)))
        return self._matching(column, f"{folded} IN ({wanted}) AND NOT regexp_matches({name}, {_OTHER})")

    def _matching(self, column: Column, condition: str) -> list[str]:
        name = quoted(column.name)
        rows = self._ask(
            f"SELECT DISTINCT {name} FROM {quoted(column.table)} "
            f"WHERE length({name}) <= {_LONGEST} AND {condition} LIMIT {_MOST_FETCHED}"
        )
        return sorted(value for (value,) in rows)


def _add(found: Found, column: Column, values: Iterable[str]) -> None:
    for value in values:
        if phrase := " ".join(words(value)):
            found.setdefault(phrase, []).append(Cell(column.ref, value))
