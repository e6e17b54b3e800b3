"""Conditions and groups as assertions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from secondsource.agent.engines.local.brain.plain.conditions import ALWAYS, Condition, Group, where
from secondsource.agent.engines.local.brain.plain.keys import Key
from secondsource.agent.engines.local.brain.plain.mentions import Named
from secondsource.agent.engines.local.derive.values import ANY_VALUE
from secondsource.graphstore.graph.language.fields import NUMBER_OF
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Assertion, Filter, Kind, Measure

PAGE, OTHER = "?page", "?other"


@dataclass(frozen=True)
class Question:
    """One reading of a statement."""

    assertions: tuple[Assertion, ...]
    basis: Condition
    """Everything that the reading rests on. Its filters no longer matter."""


def assuming(*named: Named) -> Condition:
    return Condition(
        (),
        0,
        tuple(each for name in named for each in name.assumptions),
        any(name.has_variants for name in named),
    )


def resting_on(key: Key, *named: Named) -> Condition:
    return Condition((), key.distance, key.assumptions) + assuming(*named)


def two_counts(reader: Reader, kind: Kind, groups: tuple[Group, Group], answer: str) -> Question:
    return of_groups(reader, kind, groups, measure=count_of(PAGE), baseline=count_of(OTHER), answer=answer)


def count_of(term: str) -> Measure:
    return Measure(function="count", of=term)


def of_pages(pages: Sequence[Named], condition: Condition) -> Question:
    """That each of some named pages meets a condition."""
    assertions = []
    for page in pages:
        for wanted in condition.filters:
            if wanted.op == "is":
                measure = Measure(of=page.term, attribute=wanted.attribute)
                assertions.append(Assertion(kind=Kind.ATTRIBUTE, measure=measure, answer=wanted.values[0]))
            else:
                filters = (wanted.model_copy(update={"of": page.term}),)
                assertions.append(Assertion(kind=Kind.RELATION, filters=filters))
    return Question(tuple(assertions), condition + assuming(*pages))


def of_groups(
    reader: Reader, kind: Kind, groups: Sequence[Group], basis: Condition = ALWAYS, **parts: Any
) -> Question:
    """An assertion in which PAGE stands for the first group, and OTHER for the second."""
    filters: list[Filter] = []
    # That nothing exceeds a figure cannot be told while some pages give none.
    is_denial = parts.get("answer") in ("none", "all")
    for term, group in zip((PAGE, OTHER), groups, strict=False):
        filters.append(Filter(of=term, attribute="type", values=tuple(sorted(group.types))))
        basis += group.condition
        for wanted in group.condition.filters:
            for guard in _where_given(wanted, group.types, reader, is_denial):
                filters.append(guard.model_copy(update={"of": term}))
                assumed = (*basis.assumptions, f"Pages that give no {guard.attribute} are not counted.")
                basis = replace(basis, assumptions=assumed)
            filters.append(wanted.model_copy(update={"of": term}))
    return Question((Assertion(kind=kind, filters=tuple(dict.fromkeys(filters)), **parts),), basis)


def _where_given(wanted: Filter, types: frozenset[str], reader: Reader, is_denial: bool) -> Iterator[Filter]:
    """A filter that leaves out the pages without the key, if there are any and they would leave a gap."""
    columns = [column for column in reader.fields.columns if column.key == wanted.attribute]
    if wanted.attribute.startswith(NUMBER_OF) or wanted.values == (ANY_VALUE,) or wanted.op == "lacks":
        return
    if any(column.is_optional or (is_denial and column.kind == "number") for column in columns):
        return
    given = {slug for column in columns for slug in column.items}
    if any(page.type in types and slug not in given for slug, page in reader.fields.pages.items()):
        yield where(wanted.attribute, "has", ANY_VALUE)
