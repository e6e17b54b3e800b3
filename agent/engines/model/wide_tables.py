"""The part of a wide store that the planner is shown. The choice rests only on masked text and on queries."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from secondsource.agent.engines.model.asking import filled
from secondsource.agent.engines.model.tables import Tables
from secondsource.graphstore.tables.catalog import with_meanings
from secondsource.graphstore.tables.declared_metrics import by_all_names, in_force, named_in
from secondsource.graphstore.tables.profiling.description import describe, stored_values
from secondsource.graphstore.tables.wide_store import WideStore
from secondsource.schemas.settings import TableSettings

_CHARACTERS_A_TOKEN = 3.5
_FOR_PROFILES, _FOR_OUTLINES, _FOR_NAMES = 0.7, 0.2, 0.1
"""Shares of the budget."""
_FOR_METRICS = 0.2
"""Beside the budget, as a share of it."""
_MOST_OPENED = 40
_MOST_NAMED = 5


@dataclass(frozen=True)
class Wanted:
    """Tables to be shown for a claim's next try: in full, or only by their columns."""

    described: list[str]
    outlined: list[str]

    @property
    def fault(self) -> str:
        """Empty if there are none."""
        names = [*self.described, *self.outlined]
        listed = ", ".join(names[:_MOST_NAMED]) + " and others" * (len(names) > _MOST_NAMED)
        return f"It may be about tables that had not been shown: {listed}." if names else ""


class WideTables(Tables):
    """Good for one check."""

    def __init__(self, name: str, store: WideStore, settings: TableSettings) -> None:
        self.name, self.store, self._settings = name, store, settings
        self._wide, self._catalog = store, store.catalog
        self.source, self.tables = store.name, list(store.catalog.outlines)
        self._budget = settings.planner_tokens * _CHARACTERS_A_TOKEN
        self._described: list[str] = []
        self._outlined: list[str] = []
        self._ranked = self.tables
        self._hidden_metrics: set[str] = set()

    @property
    def profile(self) -> dict[str, Any]:
        found = describe(self.store, self._settings)
        tables = {name: each for name, each in found.pop("tables", {}).items() if name in self._described}
        joins = [
            join
            for join in found.pop("joins", ())
            if all(end.partition(".")[0] in tables for end in join.split(" -> "))
        ]
        for key in found.keys() & {"metrics", "notes_on_metrics"}:
            found[key] = {name: each for name, each in found[key].items() if name not in self._hidden_metrics}
        outlines = {name: self._outline(name) for name in self._outlined if name not in tables}
        rest = [name for name in self._ranked if name not in tables and name not in outlines]
        names = _within(self._budget * _FOR_NAMES, {name: len(name) + 1 for name in rest})
        others = {"columns": outlines, "names": " ".join(sorted(names)), "more are unlisted": names != rest}
        return filled(
            {"kind": "tables", "tables": tables, "joins": joins, **found, "other tables": filled(others)}
        )

    def named_in(self, text: str) -> object:
        found = stored_values(self.store, text).items()
        return {ref: values for ref, values in found if ref.partition(".")[0] in self._described}

    def show_for(self, passages: Sequence[str]) -> None:
        """Describes the tables that fit the passages, with their joins, and outlines their rivals."""
        self._show_metrics(passages)
        catalog = self._catalog
        passages = [with_meanings(each, self._settings, self.store.schema) for each in passages]
        best, self._ranked = catalog.best_for(passages), catalog.ranked(" ".join(passages))
        self._describe([*catalog.with_joined(best[:1]), *best, *catalog.with_joined(best)])
        rivals = Counter(
            name
            for each in passages
            for used in (best[:1], catalog.best_for([each])[:1])
            for name in catalog.rivals(used, each)
        )
        commonest = (name for name, _ in rivals.most_common())
        self._add_outlines([*best, *commonest, *catalog.rivals(self._described, "")], _FOR_OUTLINES)

    def show_more(self, wanted: Sequence[Wanted]) -> None:
        """Each claim gets the first table that it wants before any gets its second."""
        self._describe(_in_turns(each.described for each in wanted))
        self._add_outlines(_in_turns(each.outlined for each in wanted), _FOR_OUTLINES + _FOR_NAMES)

    def wanted_for(self, queries: Sequence[str], passage: str, asked: Sequence[str]) -> Wanted:
        """What a plan must yet be shown: the tables that it asks for, those that it reads, and their rivals.

        An outline will do for a rival, unless it is so like a table that was read that only its rows differ.
        """
        catalog = self._catalog
        used = [name for sql in queries for name in self._wide.tables_read(sql)]
        rivals = catalog.rivals(used, with_meanings(passage, self._settings, self.store.schema))
        twins = [other for other in rivals if any(catalog.is_alike(name, other) for name in used)]
        named = [
            name
            for each in asked
            for name in ([each] if each in catalog.outlines else catalog.best_for([each]))
        ]
        described = dict.fromkeys([*used, *named, *twins, *catalog.with_joined(named)])
        return Wanted(
            [name for name in described if name not in self._described],
            [name for name in rivals if name not in (*described, *self._described, *self._outlined)],
        )

    def _show_metrics(self, passages: Sequence[str]) -> None:
        """Keeps the declared metrics that the passages name, with their tables, and others that fit."""
        schema, settings = self.store.schema, self._settings
        known = in_force(schema, settings)
        named = {metric for each in passages if known for metric in named_in(each, known, settings)}
        others = {name: each for name, each in by_all_names(schema, settings).items() if each not in named}
        sizes = {name: len(name + e.sql + e.obstacle + e.description) for name, e in others.items()}
        self._hidden_metrics = others.keys() - _within(self._budget * _FOR_METRICS, sizes)
        if queries := sorted(part.sql for each in named for part in each.parts):
            self._describe(name for sql in queries for name in self._wide.tables_read(sql))

    def _describe(self, names: Iterable[str]) -> None:
        """Describes as many more as a budget holds, in this order."""
        new = [name for name in dict.fromkeys(names) if name not in self._described][:_MOST_OPENED]
        self._wide.open(new)
        profiles = describe(self.store, self._settings).get("tables", {})
        sizes = {
            name: len(json.dumps(profiles[name], ensure_ascii=False)) for name in new if name in profiles
        }
        # Without its first table the planner could do nothing, however large that is.
        first = list(sizes)[:1]
        self._described += dict.fromkeys([*first, *_within(self._budget * _FOR_PROFILES, sizes)])

    def _add_outlines(self, names: Iterable[str], share: float) -> None:
        new = (name for name in names if name not in self._described and name not in self._outlined)
        sizes = {name: len(json.dumps({name: self._outline(name)})) for name in new}
        self._outlined += _within(self._budget * share, sizes)

    def _outline(self, name: str) -> str:
        return " ".join(self._catalog.columns[name])


def _in_turns(lists: Iterable[Sequence[str]]) -> list[str]:
    return [name for turn in zip_longest(*lists) for name in turn if name]


def _within(room: float, sizes: dict[str, int]) -> list[str]:
    """Those that fit, taken in order."""
    kept = []
    for name, size in sizes.items():
        if size <= room:
            kept.append(name)
            room -= size
    return kept
