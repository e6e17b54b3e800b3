"""The chain of joins that leads from one table to another."""

from collections.abc import Sequence
from dataclasses import dataclass

from secondsource.graphstore.tables.schema import Join, Schema
from secondsource.schemas.errors import Unanswerable


@dataclass(frozen=True)
class Step:
    """From a row of `table` to the rows of `target` whose `target_column` equals its `column`."""

    table: str
    column: str
    target: str
    target_column: str
    to_many: bool = False

    def __str__(self) -> str:
        return f"{self.table}.{self.column} = {self.target}.{self.target_column}"


Route = tuple[Step, ...]


def along(join: Join) -> Step:
    return Step(join.table, join.column, join.target, join.target_column)


def steps_from(schema: Schema, table: str) -> list[Step]:
    steps = [along(join) for join in schema.joins if join.table == table]
    for join in schema.joins:
        if join.target == table:
            unique = schema.by_name[join.table].key == (join.column,)
            steps.append(Step(table, join.target_column, join.table, join.column, not unique))
    return list(dict.fromkeys(steps))


def route(schema: Schema, start_table: str, end_table: str) -> Route:
    """The one shortest chain. A chain that cannot fan out beats any that can."""
    for name in (start_table, end_table):
        if name not in schema.by_name:
            raise Unanswerable(f'There is no table "{name}".')
    chains = _shortest(schema, start_table, end_table, fanning=False) or _shortest(
        schema, start_table, end_table, fanning=True
    )
    if not chains:
        raise Unanswerable(f"No join leads from {start_table} to {end_table}.")
    if len(chains) > 1:
        ways = ", or by ".join(" and ".join(map(str, chain)) for chain in chains[:4])
        raise Unanswerable(f"{start_table} reaches {end_table} in more than one way: by {ways}.")
    return chains[0]


def _shortest(schema: Schema, start: str, end: str, fanning: bool) -> Sequence[Route]:
    frontier: dict[str, list[Route]] = {start: [()]}
    seen = {start}
    while frontier and end not in frontier:
        reached: dict[str, list[Route]] = {}
        for table, chains in frontier.items():
            for step in steps_from(schema, table):
                if step.target not in seen and (fanning or not step.to_many):
                    # A few chains are enough to show a tie, and all of them can be exponentially many.
                    reached.setdefault(step.target, []).extend((*chain, step) for chain in chains[:4])
        seen.update(reached)
        frontier = reached
    return frontier.get(end, [])
