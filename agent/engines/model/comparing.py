"""A query's outcome against a claim's typed results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, cast

from secondsource.agent.engines.model.names import Names
from secondsource.agent.engines.model.outcomes import Cell, Days, Outcome
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.engines.model.results import Result
from secondsource.graphstore.query.amounts import amount_text
from secondsource.schemas.edit import TrueValue
from secondsource.tools.values.comparing import MODEL, compare_number, lies_within
from secondsource.tools.values.quantities import nearest_reading

State = Literal["differs", "unclear", "missing", "agrees"]

_WORST_FIRST: tuple[State, ...] = ("differs", "unclear", "missing", "agrees")
_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Comparison:
    state: State
    shown: str = ""
    """What the data gives."""
    note: str = ""
    instead: tuple[TrueValue, ...] = ()
    is_short: bool = False
    """The data lacks something that the claim has, as a graph does where a fact is only in prose."""


def compare(query: Query, outcome: Outcome, names: Names) -> Comparison:
    """A claim is as good as its worst part."""
    results = query.statement.results
    for at, result in enumerate(results):
        # Of rows that tie, a claim that allows for others speaks of its own.
        if result.type == "name" and result.qualifier == "includes" and (values := outcome.column(at)):
            meant = names.meant(query, result.words, list(map(str, values))) or ()
            outcome = replace(outcome, rows=tuple(r for r in outcome.rows if r[at] in meant) or outcome.rows)
    parts = [_compared(query, result, outcome.column(at), names) for at, result in enumerate(results)]
    parts.append(_rest(outcome.column(-1), bool(results)))
    state = min((part.state for part in parts), key=_WORST_FIRST.index)
    failing = [part for part in parts if part.state != "agrees"]
    is_mendable = all(part.instead for part in failing)
    return Comparison(
        state,
        " and ".join(filter(None, (part.shown for part in parts))),
        " ".join(dict.fromkeys(filter(None, (part.note for part in failing)))),
        tuple(value for part in failing for value in part.instead) if is_mendable else (),
        all(part.is_short or part.state == "missing" for part in failing),
    )


def _rest(values: Sequence[Cell], has_results: bool) -> Comparison:
    if len(values) != 1:
        return Comparison("unclear", note="It holds for some rows only.") if values else Comparison("missing")
    if values[0]:
        return Comparison("agrees", "" if has_results else "yes")
    note = "What it says beside its results does not hold." if has_results else ""
    return Comparison("differs", "" if has_results else "no", note, is_short=True)


def _compared(query: Query, result: Result, values: Sequence[Cell], names: Names) -> Comparison:
    if not values:
        return Comparison("missing")
    if result.names:
        return _names(query, result, sorted(map(str, values)), names)
    source = query.database.source
    found = [_value(result, value, source) for value in values]
    shown = " or ".join(list(dict.fromkeys(each.shown for each in found))[:_NAMES_SHOWN])
    if len({each.state for each in found}) > 1:
        return Comparison("unclear", shown, "Several rows fit, and they differ.")
    return found[0] if len(found) == 1 else Comparison(found[0].state, shown, found[0].note)


def _value(result: Result, value: Cell, source: str) -> Comparison:
    if result.period:
        return _date(result, cast(Days, value), source)
    assert isinstance(value, Decimal)
    if result.amount:
        return _amount(result, value, source)
    direction: Literal["up", "down", "same"] = "up" if value > 0 else "down" if value < 0 else "same"
    shown = {"up": "more", "down": "less", "same": "no difference"}[direction]
    if direction == result.direction:
        return Comparison("agrees", shown)
    instead = TrueValue(kind="amount", was=result.words, direction=direction, source=source)
    return Comparison("differs", shown, instead=(instead,))


def _amount(result: Result, value: Decimal, source: str) -> Comparison:
    claimed = nearest_reading(result.covered, result.words, value)
    shown = amount_text(value, claimed.unit, claimed)
    holds, doubt = compare_number(value, claimed, MODEL)
    if holds is not False:
        return Comparison("agrees" if holds else "unclear", shown, doubt)
    instead = TrueValue(kind="amount", was=result.words, number=value, source=source)
    return Comparison("differs", shown, instead=(instead,), is_short=0 <= value < claimed.value)


def _date(result: Result, days: Days, source: str) -> Comparison:
    assert result.period is not None
    first, last = days
    period, is_a_year = result.period, (last - first).days > 300
    length = {"year": 4, "month": 7}.get(period.precision, 10)
    shown = first.isoformat()[: min(length, 4 if is_a_year else 7 if first < last else 10)]
    holds = lies_within(first, last, period)
    if holds:
        return Comparison("agrees", shown)
    if holds is None:
        return Comparison("missing", shown, "The data is less precise than the claim.")
    instead = TrueValue(kind="date", was=result.words, texts=(shown,), source=source)
    return Comparison("differs", shown, instead=(instead,))


def _names(query: Query, result: Result, values: list[str], names: Names) -> Comparison:
    more = f" and {len(values) - _NAMES_SHOWN} more" * (len(values) > _NAMES_SHOWN)
    shown = ", ".join(values[:_NAMES_SHOWN]) + more
    meant = {name: names.meant(query, name, values) for name in result.names}
    if unknown := [name for name, found in meant.items() if found is None]:
        return Comparison("missing", shown, f"Nothing that it gives is known as “{unknown[0]}”.")
    is_among, is_open = all(meant.values()), result.qualifier == "includes"
    is_all = {value for found in meant.values() for value in found or ()} == set(values)
    if is_among and (is_all or is_open):
        return Comparison("agrees", shown)
    if is_among and result.type == "name":
        return Comparison("unclear", shown, "Several fit, and the claim names one.")
    is_known = len(values) == 1 or (result.type == "list" and not is_open and not more)
    instead = TrueValue(kind="name", was=result.words, texts=tuple(values), source=query.database.source)
    return Comparison("differs", shown, instead=(instead,) * is_known, is_short=is_open or is_all)
