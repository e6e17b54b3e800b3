"""Explains a refuted claim whose fault is a name."""

from secondsource.graphstore.query.expressions import kind_of, resolve
from secondsource.graphstore.query.judging import Judge
from secondsource.graphstore.query.restating import ordinal
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.table_assertion import Ask
from secondsource.schemas.verdict import Diagnosis
from secondsource.tools.text.words import words


def unknown_filter(judge: Judge, store: Store) -> Diagnosis | None:
    """Nothing was found, because the claim is about something that the tables do not have."""
    figure = judge.assertion.figure
    if figure is None or judge.result.value or judge.result.groups:
        return None
    names = [
        name
        for condition in figure.where
        if condition.op == "is" and kind_of(resolve(condition.of, store.schema, figure.table)) == "text"
        for name in condition.values
    ]
    if invented := next((name for name in names if not _is_stored(name, store)), None):
        return _invented(invented)
    if judge.assertion.ask is Ask.EXISTS and len(names) == 2:
        said = f"The tables have both {names[0]} and {names[1]}, but not together."
        return Diagnosis(kind="wrong_entity", explanation=said)
    return None


def misnamed(judge: Judge, store: Store) -> Diagnosis | None:
    assertion, names, groups = judge.assertion, judge.names, judge.result.groups
    named = bool(groups) and isinstance(groups[0].name, str)
    is_rank = assertion.ask is Ask.RANK
    if not is_rank and not (assertion.ask is Ask.VALUE and named and judge.comparison().number is None):
        return None
    claimed = names.listed(assertion.answer)
    for name in claimed:
        meant = names.meant(name)
        if not meant and named and not _is_stored(name, store):
            return _invented(name)
        if not meant and is_rank and judge.result.cut_off:
            return Diagnosis(kind="wrong_rank", explanation=f"{name} is not among the first {len(groups)}.")
        if not meant:
            said = f"The tables have {name}, but in other rows."
            return Diagnosis(kind="wrong_entity", explanation=said) if named else None
        if is_rank and not 0 <= (place := judge.place_of(meant[0])) - assertion.position < len(claimed):
            said = f"{judge.ranked(meant[:1])} is {ordinal(place)} {assertion.order}."
            return Diagnosis(kind="wrong_rank", explanation=said)
    return None


def _is_stored(name: str, store: Store) -> bool:
    phrase = " ".join(words(name))
    return any(store.cells({phrase, phrase.removeprefix("the ")}).values())


def _invented(name: str) -> Diagnosis:
    return Diagnosis(kind="invented_entity", explanation=f'No cell of the tables spells "{name}".')
