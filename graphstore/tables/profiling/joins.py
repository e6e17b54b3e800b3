"""Which columns point at the rows of a table. Names propose a join and the data must bear it out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import IntEnum

from secondsource.graphstore.tables.column_names import is_identifier, vocabulary
from secondsource.graphstore.tables.profiling.keys import can_identify, is_own_identifier, is_unique, subject
from secondsource.graphstore.tables.profiling.measuring import SAMPLE, Ask
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.schema import Column, Join, Table
from secondsource.tools.text.words import stem


class _JoinReason(IntEnum):
    """Reasons to propose a join, the strongest first."""

    NAMES_TABLE = 0
    SAME_NAME = 1
    ENDS_WITH_TABLE = 2
    ROLE = 3
    VALUES = 4


_SHORT_LIST = 10_000
_SHORTEST_PREFIX = 3
# The share of a column's distinct values that the target must hold. Real exports have orphans.
_NEEDED = {
    _JoinReason.NAMES_TABLE: 0.5,
    _JoinReason.ENDS_WITH_TABLE: 0.75,
    _JoinReason.SAME_NAME: 0.75,
    _JoinReason.ROLE: 0.9,
    _JoinReason.VALUES: 0.95,
}


def infer_joins(tables: Sequence[Table], known: Sequence[Join], ask: Ask) -> tuple[list[Join], list[str]]:
    """The known joins and those that can be inferred, with warnings."""
    joins, warnings = list(known), []
    settled = {(join.table, join.column) for join in known}
    targets = _TargetIndex([(table, column) for table in tables for column in _targets(table)])
    overlap = _Overlap(ask)
    for table in tables:
        for column in table.columns:
            if (table.name, column.name) in settled or column.derived or not can_identify(column):
                continue
            found = _best_targets(table, column, targets.for_column(column), overlap)
            if len({target.table for target, _ in found}) > 1:
                names = " or ".join(target.ref for target, _ in found)
                warnings.append(f"{column.ref} may point at {names}. Say which in tables.joins.")
            elif found:
                target, share = found[0]
                if Join(target.table, target.name, table.name, column.name) in joins:
                    continue
                joins.append(Join(table.name, column.name, target.table, target.name))
                if share < 1:
                    warnings.append(f"{column.ref} has values that {target.ref} lacks.")
    return joins, warnings


def _targets(table: Table) -> Iterator[Column]:
    for column in table.columns:
        identifies = table.key == (column.name,) or column.name == table.label or is_own_identifier(column)
        if can_identify(column) and column.distinct and (identifies or column.name == "email"):
            yield column


class _TargetIndex:
    """Finds the targets for which `_evidence` and the values could speak, without trying every pair."""

    def __init__(self, targets: Sequence[tuple[Table, Column]]) -> None:
        self._targets = targets
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, (table, target) in enumerate(targets):
            for key in self._keys_of_target(table, target):
                self._places[key].append(at)

    def for_column(self, column: Column) -> list[tuple[Table, Column]]:
        """In the schema's order."""
        places = {at for key in self._keys_of_column(column) for at in self._places.get(key, ())}
        return [self._targets[at] for at in sorted(places)]

    @staticmethod
    def _keys_of_target(table: Table, target: Column) -> Iterator[tuple[str, str]]:
        yield "table", table.name
        for thing in (*subject(table.name)[-1:], *subject(target.name)[-1:]):
            yield "thing", thing[:_SHORTEST_PREFIX]
        if table.key == (target.name,) or is_identifier(target.name.removesuffix("_name")):
            yield "name", target.name
        if target.kind == "text":
            yield "text", "listed" if target.values else "unlisted"
            yield from (("value", value) for value in target.values)
        elif _is_distinctive(target):
            yield "number", "distinctive"

    @staticmethod
    def _keys_of_column(column: Column) -> Iterator[tuple[str, str]]:
        is_text = column.kind == "text"
        name = column.name.removesuffix("_name") if is_text else column.name
        things = [*subject(name)[-1:], *subject(name.removesuffix("id"))[-1:]]
        for group in vocabulary("roles"):
            if not set(name.split("_")).isdisjoint(group["roles"]):
                things += map(stem, group["tables"])
        yield "table", column.table
        yield from (("thing", thing[:_SHORTEST_PREFIX]) for thing in things)
        if is_text or subject(name):
            yield "name", column.name
        if is_text:
            yield "text", "unlisted"
            yield from [("value", value) for value in column.values] or [("text", "listed")]
        elif is_identifier(name) and subject(name):
            yield "number", "distinctive"


def _best_targets(
    table: Table, column: Column, targets: Sequence[tuple[Table, Column]], overlap: "_Overlap"
) -> list[tuple[Column, float]]:
    """The targets that fit equally well, each with the share of the column's values that it holds."""
    proposals: dict[tuple[_JoinReason, int], list[tuple[Table, Column]]] = {}
    for other, target in targets:
        comparable = target is not column and target.kind == column.kind and column.distinct
        rank = comparable and _evidence(table, column, other, target)
        if rank and (table.rows > SAMPLE or column.distinct * _NEEDED[rank[0]] <= target.distinct):
            proposals.setdefault(rank, []).append((other, target))
    for rank in sorted(proposals):
        shares = [
            (target, share)
            for other, target in proposals[rank]
            if (share := overlap.share(column, target)) >= _NEEDED[rank[0]]
            and (other.key == (target.name,) or is_unique(other, [target.name], overlap.ask))
        ]
        if shares:
            best = max(share for _, share in shares)
            return [pair for pair in shares if pair[1] == best]
    return []


def _evidence(table: Table, column: Column, other: Table, target: Column) -> tuple[_JoinReason, int] | None:
    """Why the column might point at the target, and its place among others with the same reason."""
    is_text, is_key = column.kind == "text", table.key == (column.name,)
    name = column.name.removesuffix("_name") if is_text else column.name
    said, own = subject(name), subject(other.name)
    marked = is_identifier(name) or is_text
    # A whole number called `orders` counts them, where one called `order` points at one.
    names_table = (said == own and (marked or not name.endswith("s"))) or (
        name.endswith("id") and subject(name[:-2]) == own
    )
    if own and names_table and own != subject(table.name):
        return _JoinReason.NAMES_TABLE, 0
    if is_text and not is_key and other is not table and other.key == (column.name,) == (target.name,):
        return _JoinReason.SAME_NAME, 0
    if is_own_identifier(column) and (is_key or not said):
        return None
    if other is not table and column.name == target.name and said and is_identifier(name):
        return _JoinReason.SAME_NAME, not is_own_identifier(target)
    # The rows of a table may be named better by its key: `Roster`, with `Employee No`.
    things = [own, subject(target.name)] if is_identifier(target.name) else [own]
    if marked and not is_key and any(_ends_with(said, thing) for thing in things):
        return _JoinReason.ENDS_WITH_TABLE, 0
    places = [place for thing in things if (place := _role(name, marked, other is table, thing)) is not None]
    if places and not is_key:
        return _JoinReason.ROLE, min(places)
    if is_text:
        # Two lists of names may overlap without one pointing at the other.
        own_name = column.name == table.label and (
            other is table or not is_key or said != subject(target.name)
        )
        return (_JoinReason.VALUES, 0) if column.distinct > 1 and not own_name else None
    return (_JoinReason.VALUES, 0) if marked and not is_key and _is_distinctive(target) else None


def _ends_with(said: tuple[str, ...], thing: tuple[str, ...]) -> bool:
    """As `billing_address` does with `address`, and `cust` with `customer`."""
    if not said or not thing:
        return False
    return said[-len(thing) :] == thing or (
        len(said) == 1 and len(said[0]) >= _SHORTEST_PREFIX and thing[-1].startswith(said[0])
    )


def _role(name: str, marked: bool, is_own_table: bool, table: tuple[str, ...]) -> int | None:
    parts = [part for part in name.split("_") if part and part not in vocabulary("keys")["identifiers"]]
    if not parts:
        return None
    if is_own_table and parts[0] in vocabulary("keys")["own_table"] and (marked or len(parts) == 1):
        return 0
    # Unmarked, only the role itself will do: `manager` or `sold_by`, but not `manager_rating` or `reports`.
    if not marked:
        if parts[-1].endswith("s") or (parts[-1] != "to" and len(parts) > 1 and parts[-1] != "by"):
            return None
        parts = parts[:1] if parts[-1] == "to" else parts[-1:]
    for group in vocabulary("roles"):
        kinds = [stem(kind) for kind in group["tables"]]
        if table and table[-1] in kinds and not set(parts).isdisjoint(group["roles"]):
            return kinds.index(table[-1])
    return None


def _is_distinctive(target: Column) -> bool:
    """Whether numbers would not fall among the target's by chance, as they do among 1, 2, 3."""
    return isinstance(target.low, Decimal) and target.low >= max(100, target.distinct // 10)


class _Overlap:
    """Measures the values that columns share. Short lists are compared here, to save queries."""

    def __init__(self, ask: Ask) -> None:
        self.ask = ask
        self._values: dict[str, set[object]] = {}

    def share(self, column: Column, target: Column) -> float:
        """How many of the column's values the target holds. A sample of them will do."""
        if max(column.distinct, target.distinct) < _SHORT_LIST:
            own, held = self._listed(column, _sampled(column)), self._listed(target, _selected(target))
            if len(held) < _SHORT_LIST:
                return len(own & held) / len(own)
        [(found, total)] = self.ask(
            f"SELECT count(there.v), count(*) FROM (SELECT DISTINCT v FROM ({_sampled(column)}) AS head) "
            f"AS here LEFT JOIN ({_selected(target)}) AS there ON here.v = there.v"
        )
        return float(found / total)

    def _listed(self, column: Column, select: str) -> set[object]:
        if column.values:
            return set(column.values)
        if select not in self._values:
            rows = self.ask(f"SELECT DISTINCT v FROM ({select}) AS listed LIMIT {_SHORT_LIST}")
            self._values[select] = {value for (value,) in rows}
        return self._values[select]


def _selected(column: Column) -> str:
    name = quoted(column.name)
    return f"SELECT {name} AS v FROM {quoted(column.table)} WHERE {name} IS NOT NULL"


def _sampled(column: Column) -> str:
    return f"{_selected(column)} LIMIT {SAMPLE}"
