"""From a store's views to its schema."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from secondsource.graphstore.tables.profiling.joins import infer_joins
from secondsource.graphstore.tables.profiling.keys import is_unique, with_key
from secondsource.graphstore.tables.profiling.measuring import Ask, profile
from secondsource.graphstore.tables.schema import Join, Schema, Table
from secondsource.graphstore.tables.store import NoRows
from secondsource.graphstore.tables.views import View, find_view
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import TableSettings


def infer_schema(
    store: str, views: Sequence[View], settings: TableSettings, ask: Ask, skipped: Sequence[View]
) -> Schema:
    tables = {view.name: with_key(profile(view, ask), _declared_key(view), ask) for view in views}
    if not any(table.rows for table in tables.values()):
        why = next((f" ({view.title}: {note[:-1]})" for view in skipped for note in view.warnings), "")
        raise NoRows(f"{store} holds no table with any rows{why}. Name a store that has the data.")
    warnings = [f"{view.title}: {warning}" for view in (*views, *skipped) for warning in view.warnings]
    warnings += [f"{view.title}: {doubt}" for view in views for doubt in view.doubts]
    known = {(join.table, join.column): join for join in _declared_joins(views, tables, ask)}
    for left, right in settings.joins.items():
        ends = [_find_column(views, ref) for ref in (left, right)]
        if ends[0] and ends[1]:
            join = Join(*ends[0], *ends[1])
            if problem := join_problem(join, tables, ask):
                raise InputError(f"tables.joins has {left!r} = {right!r}, but {problem}.")
            known[ends[0]] = join
        elif any(find_view(views, ref.rpartition(".")[0]) for ref in (left, right)):
            # A join between tables that are not here belongs to another store.
            unknown = right if ends[0] else left
            refs = [column.ref for table in tables.values() for column in table.columns]
            closest = get_close_matches(unknown, refs, 1, 0)[0]
            warnings.append(f"tables.joins names {unknown!r}, which is not here. Is it {closest!r}?")
    joins, doubts = infer_joins(list(tables.values()), list(known.values()), ask)
    return Schema(tuple(tables.values()), tuple(joins), settings.fiscal_year_starts, (*warnings, *doubts))


def _declared_key(view: View) -> list[str]:
    names = [name for header in view.key if (name := view.name_of(header))]
    return names if len(names) == len(view.key) else []


def _declared_joins(views: Sequence[View], tables: dict[str, Table], ask: Ask) -> Iterator[Join]:
    for view in views:
        for reference in view.references:
            target = find_view(views, reference.target_title)
            if not target or not (column := view.name_of(reference.header)):
                continue
            if target_column := target.name_of(reference.target_header or "".join(target.key[:1])):
                join = Join(view.name, column, target.name, target_column)
                if not join_problem(join, tables, ask):
                    yield join


def _find_column(views: Sequence[View], ref: str) -> tuple[str, str] | None:
    title, _, header = ref.rpartition(".")
    view = find_view(views, title)
    name = view and view.name_of(header)
    return (view.name, name) if view and name else None


def join_problem(join: Join, tables: dict[str, Table], ask: Ask) -> str:
    """Why the data does not bear a declared join out. Empty if it does."""
    ends = ((join.table, join.column), (join.target, join.target_column))
    kinds = [column.kind for table, name in ends for column in tables[table].columns if column.name == name]
    if kinds[0] != kinds[1]:
        return f"one is a {kinds[0]} column and the other a {kinds[1]} column. Join columns of one kind"
    target = tables[join.target]
    if target.key != (join.target_column,) and not is_unique(target, [join.target_column], ask):
        return "the column on the right repeats its values. Put the side with one row on the right"
    return ""
