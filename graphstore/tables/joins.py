"""Which columns point at the rows of a table. Names propose a join and the data must bear it out."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import IntEnum

from secondsource.graphstore.tables.headers import is_identifier, quoted, vocabulary
from secondsource.graphstore.tables.keys import can_identify, is_own_identifier, is_unique, subject
from secondsource.graphstore.tables.profiling import SAMPLE, Ask
from secondsource.graphstore.tables.schema import Column, Join, Table
from secondsource.tools.words import stem


class _Evidence(IntEnum):
    """The strongest first."""

    NAMES_TABLE = 0
    ENDS_WITH_TABLE = 1
    SAME_NAME = 2
    ROLE = 3
    VALUES = 4


# The share of a column's distinct values that the target must hold. Real exports have orphans.
_NEEDED = {
    _Evidence.NAMES_TABLE: 0.5,
    _Evidence.ENDS_WITH_TABLE: 0.75,
    _Evidence.SAME_NAME: 0.75,
    _Evidence.ROLE: 0.9,
    _Evidence.VALUES: 0.95,
}


def infer_joins(tables: Sequence[Table], known: Sequence[Join], ask: Ask) -> tuple[list[Join], list[str]]:
    """The known joins and those that can be inferred, with warnings."""
    joins, warnings = list(known), []
    settled = {(join.table, join.column) for join in known}
    targets = [(table, column) for table in tables for column in _targets(table)]
    for table in tables:
        for column in table.columns:
            if (table.name, column.name) in settled or column.derived or not can_identify(column):
                continue
            found = _best_targets(table, column, targets, ask)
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


def _best_targets(
    table: Table, column: Column, targets: Sequence[tuple[Table, Column]], ask: Ask
) -> list[tuple[Column, float]]:
    """The targets that fit equally well, each with the share of the column's values that it holds."""
    proposals: dict[tuple[_Evidence, int], list[tuple[Table, Column]]] = {}
    for other, target in targets:
        comparable = target is not column and target.kind == column.kind and column.distinct
        if comparable and (rank := _evidence(table, column, other, target)):
            proposals.setdefault(rank, []).append((other, target))
    for rank in sorted(proposals):
        shares = [
            (target, share)
            for other, target in proposals[rank]
            if (share := _share_found(table, column, target, rank[0], ask)) >= _NEEDED[rank[0]]
            and (other.key == (target.name,) or is_unique(other, [target.name], ask))
        ]
        if shares:
            best = max(share for _, share in shares)
            return [pair for pair in shares if pair[1] == best]
    return []


def _evidence(table: Table, column: Column, other: Table, target: Column) -> tuple[_Evidence, int] | None:
    """Why the column might point at the target, and its place among others with the same reason."""
    is_text, is_key = column.kind == "text", table.key == (column.name,)
    if is_own_identifier(column) and (is_key or not subject(column.name)):
        return None
    name = column.name.removesuffix("_name") if is_text else column.name
    said, own = subject(name), subject(other.name)
    marked = is_identifier(name) or is_text
    if other is not table and own:
        # A whole number called `orders` counts them, where one called `order` points at one.
        if (said == own and (marked or not name.endswith("s"))) or (
            name.endswith("id") and subject(name[:-2]) == own
        ):
            return _Evidence.NAMES_TABLE, 0
        if column.name == target.name and said and marked and is_own_identifier(target):
            return _Evidence.SAME_NAME, 0
    if marked and said and own and not is_key and (said[-len(own) :] == own or said == own[-1:]):
        return _Evidence.ENDS_WITH_TABLE, 0
    if other is not table and column.name == target.name and said and is_identifier(name):
        return _Evidence.SAME_NAME, 1
    if not is_key and (place := _role(name, marked, other is table, own)) is not None:
        return _Evidence.ROLE, place
    if is_text:
        # Two lists of names may overlap without one pointing at the other.
        own_name = column.name == table.label and (
            other is table or not is_key or said != subject(target.name)
        )
        return (_Evidence.VALUES, 0) if column.distinct > 1 and not own_name else None
    return (_Evidence.VALUES, 0) if marked and not is_key and _is_distinctive(target) else None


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


def _share_found(table: Table, column: Column, target: Column, evidence: _Evidence, ask: Ask) -> float:
    if column.values and target.values:
        return len(set(column.values) & set(target.values)) / len(column.values)
    if column.distinct * _NEEDED[evidence] > target.distinct and table.rows <= SAMPLE:
        return 0
    # Uniqueness of the target is what keeps a join from fanning out, so a sample will do on this side.
    name = quoted(column.name)
    found, total = ask(
        f"SELECT count(there.v), count(*) FROM (SELECT DISTINCT {name} AS v FROM "
        f"(SELECT {name} FROM {quoted(table.name)} WHERE {name} IS NOT NULL LIMIT {SAMPLE}) AS head) AS here "
        f"LEFT JOIN (SELECT {quoted(target.name)} AS v FROM {quoted(target.table)}) AS there "
        "ON here.v = there.v"
    )[0]
    return float(found / total) if total else 0
