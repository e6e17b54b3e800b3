"""Conditions whose values are read as the type of what they test."""

from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from typing import Any

from rapidfuzz.distance import Levenshtein

from secondsource.graphstore.query.expressions import CYCLES, DatePart, Expression, Ref, kind_of, unit_of
from secondsource.graphstore.query.periods import period_number, place_in_cycle, span_of, year_in
from secondsource.graphstore.query.units import in_unit
from secondsource.graphstore.tables.schema import Column
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Condition, Operator
from secondsource.tools.documents.sheets.cells import clean
from secondsource.tools.text.words import word_lists, words
from secondsource.tools.values.quantities import is_currency, parse_quantity

_ORDERED = ("under", "at_most", "over", "at_least")


@dataclass(frozen=True)
class Predicate:
    """A condition with typed values. An empty cell passes none but `empty`."""

    of: Expression
    op: Operator
    values: tuple[Any, ...] = ()
    """Texts, truths or numbers. Those for a date are spans, as are ranges of numbers."""


def check_of(condition: Condition, of: Expression) -> Predicate:
    op, texts, kind = condition.op, condition.values, kind_of(of)
    if op in ("empty", "not_empty"):
        return Predicate(of, op)
    if not texts:
        raise Unanswerable(f"The condition on {condition.of or 'the figure'} has no value.")
    if (op == "contains" and kind != "text") or (op in _ORDERED and kind in ("text", "boolean")):
        raise Unanswerable(f'"{op}" does not apply to {condition.of}, which holds {kind} values.')
    if isinstance(of, DatePart):
        return _on_part(of, op, texts)
    if kind == "text":
        if any("\0" in text or not text for text in texts):
            raise Unanswerable(f"The condition on {condition.of} has a value that is not text.")
        # Cells are stored with plain quotes and spaces, whichever way the claim has them.
        texts = tuple(dict.fromkeys([*texts, *filter(None, map(clean, texts))]))
        if isinstance(of, Ref) and op != "contains":
            _refuse_near_misses(texts, of.column)
        return Predicate(of, op, texts)
    if kind == "number":
        return Predicate(of, op, tuple(_numbers(text, unit_of(of)) for text in texts))
    return Predicate(of, op, _all_read(texts, [*map(span_of if kind == "date" else truth_of, texts)], kind))


def truth_of(text: str) -> bool | None:
    truths = word_lists(__package__, "answers")["truth"]
    said = text.strip().lower()
    return True if said in truths["true"] else False if said in truths["false"] else None


def _refuse_near_misses(texts: tuple[str, ...], column: Column) -> None:
    """A misspelt value matches no row, which would pass for "none"."""
    held = {value.lower() for value in column.values}
    if any(text.lower() in held for text in texts):
        return
    for text, value in product(texts, column.values):
        ours, theirs = "".join(words(text)), "".join(words(value))
        slips = 1 if ours.isalpha() and len(ours) > 5 else 0
        if ours and Levenshtein.distance(ours, theirs) <= slips:
            raise Unanswerable(f'{column.header} has no value "{text}", though it has "{value}".')


def _all_read(texts: tuple[str, ...], values: list[Any], kind: str) -> tuple[Any, ...]:
    if None in values:
        raise Unanswerable(f'"{texts[values.index(None)]}" is not a {kind.replace("_", " ")}.')
    return tuple(values)


def _numbers(text: str, unit: str) -> tuple[Decimal, Decimal]:
    ends = []
    for end in text.split("..", 1):
        quantity = parse_quantity(end)
        if quantity is None or quantity.approximate:
            raise Unanswerable(f'"{text}" is not a number.')
        if quantity.unit and (unit or not is_currency(quantity.unit)):
            converted = in_unit(quantity, unit)
            if not converted:
                raise Unanswerable(f'"{text}" is not in the unit of the column that it is tested against.')
            quantity = converted[0]
        ends.append(quantity.value)
    return ends[0], ends[-1]


def _on_part(part: DatePart, op: Operator, texts: tuple[str, ...]) -> Predicate:
    spans = [span_of(text) for text in texts]
    if part.name in ("day", "month", "quarter", "year") and None not in spans:
        return Predicate(part.of, op, tuple(spans))
    dated = part.name in CYCLES and all(year_in(text) for text in texts)
    if not dated:
        part = replace(part, name={**CYCLES, "day": "day_of_month"}.get(part.name, part.name))
    ranges = []
    for text in texts:
        ends = [_part_number(end, part.name) for end in text.split("..", 1)]
        ranges.append(None if None in ends else (Decimal(ends[0] or 0), Decimal(ends[-1] or 0)))
    return Predicate(part, op, _all_read(texts, ranges, part.name))


def _part_number(text: str, part: str) -> int | None:
    year = year_in(text)
    if part in ("year", "fiscal_year"):
        return year
    place = place_in_cycle(text, part)
    if part not in CYCLES:
        return None if year else place
    return period_number(part, year, place) if year and place else None
