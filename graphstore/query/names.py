"""Which of a result's groups or values an answer names."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cache

from secondsource.graphstore.query.amounts import amount_text
from secondsource.graphstore.query.claimed import wording
from secondsource.graphstore.query.conditions import truth_of
from secondsource.graphstore.query.expressions import CYCLES, DatePart, Ref
from secondsource.graphstore.query.periods import (
    day_name,
    period_name,
    place_in_cycle,
    span_of,
    year_and_place,
    year_in,
)
from secondsource.graphstore.query.plan import Plan
from secondsource.graphstore.query.results import Group, Scalar, ambiguous
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.text.names import NameIndex, name_key
from secondsource.tools.text.negation import Negation, is_negated, negators
from secondsource.tools.text.words import words
from secondsource.tools.values.comparing import lies_within
from secondsource.tools.values.dates import find_dates
from secondsource.tools.values.quantities import find_quantities

_LIST_BREAK = re.compile(r"(,? (?:and|&) |, )")
_PLURAL = re.compile(r"(?<=\w\w)(?:(?<=ch|sh|ss)es|(?<=x)es|(?<!s)s)$")
_FULL_NAME = "Give the name as the tables spell it."

_Form = Callable[[str], Hashable]
"""How strictly spellings are compared."""


def text_of(value: Scalar) -> str:
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return day_name(value) if isinstance(value, date) else value


def is_on(day: date, answer: str, today: date) -> bool:
    """Whether the day lies in the period that the answer names, at the answer's own precision."""
    if span := span_of(answer):
        return span[0] <= day <= span[1]
    found = find_dates(f"in {answer}", today)
    is_a_bound = not set(words(answer)).isdisjoint(wording()["bounds_in_time"])
    if len(found) != 1 or is_a_bound or is_negated(answer, Negation.EXCLUSION, "en"):
        if weekday := place_in_cycle(answer, "weekday") if not find_quantities(answer) else None:
            return weekday == day.isoweekday()
        raise Unanswerable(f'"{answer}" does not read as one date.')
    period = found[0]
    within = bool(lies_within(day, day, period))
    if period.ambiguous and not within:
        raise ambiguous(f'"{answer}" has more than one reading.', f"Write the date out: {day_name(day)}.")
    return within


@dataclass(frozen=True)
class GroupNames:
    """Matches the names in an answer to the groups of one result."""

    groups: Sequence[Group]
    plan: Plan | None
    store: Store
    today: date
    _indexes: dict[_Form, NameIndex[Group]] = field(default_factory=dict, init=False, compare=False)

    def called(self, group: Group) -> str:
        per = self.plan.per if self.plan else None
        if isinstance(per, DatePart) and isinstance(group.name, Decimal):
            return period_name(per.name, int(group.name))
        if self.plan and isinstance(group.name, Decimal) and self.plan.function == "value" and self.plan.unit:
            return amount_text(group.name, self.plan.unit)
        return text_of(group.name)

    def listed(self, answer: str) -> list[str]:
        """The names in an answer. A name may itself hold a comma or an "and"."""
        if ";" in answer:
            return [part.strip().removeprefix("and ") for part in answer.split(";") if part.strip()]
        if self.groups and isinstance(self.groups[0].name, date) and len(find_dates(answer, self.today)) == 1:
            return [answer]
        pieces, names = _LIST_BREAK.split(answer), []
        while pieces:
            runs = ("".join(pieces[:end]) for end in range(len(pieces), 1, -2))
            name = next((run for run in runs if self._spelt(run, plain_name) or self.stored(run)), pieces[0])
            names.append(name)
            pieces = pieces[len(_LIST_BREAK.split(name)) + 1 :]
        return names

    def stored(self, name: str) -> bool:
        """Whether it is the whole of some value of the column that names the groups."""
        per = self.plan.per if self.plan else None
        column = self.plan.things.label if self.plan and self.plan.things else None
        column = column or (per.column if isinstance(per, Ref) else None)
        phrase = " ".join(words(name))
        cells = (
            self.store.cells([phrase]).get(phrase, ()) if phrase and column and column.kind == "text" else ()
        )
        return any(column and cell.column == column.ref for cell in cells)

    def meant(self, name: str) -> list[Group]:
        """The groups that bear the name. Raises where it is not clear whether one does."""
        per = self.plan.per if self.plan else None
        if not self.groups:
            return []
        if isinstance(per, DatePart) and per.name != "day":
            return self._periods(name, per.name)
        sample = self.groups[0].name
        if isinstance(sample, date):
            return [g for g in self.groups if isinstance(g.name, date) and is_on(g.name, name, self.today)]
        if isinstance(sample, bool):
            if truth_of(name) is None:
                raise Unanswerable(f'"{name}" is neither yes nor no.')
            return [group for group in self.groups if group.name is truth_of(name)]
        exact = self._spelt(name, str.casefold) or self._spelt(name, _key)
        if exact or self.stored(name):
            return exact
        return self._spelt(name, plain_name) or self._loosely(name) or self._by_key(name)

    def _spelt(self, name: str, form: _Form) -> list[Group]:
        if form not in self._indexes:
            self._indexes[form] = NameIndex(((text_of(group.name), group) for group in self.groups), form)
        return self._indexes[form].find(name.strip(' "“”'))

    def _periods(self, name: str, part: str) -> list[Group]:
        year = year_in(name)
        place = None if part.endswith("year") and part not in CYCLES.values() else place_in_cycle(name, part)
        if (year if part in ("year", "fiscal_year") else place) is None or (year and part in CYCLES.values()):
            raise Unanswerable(f'"{name}" does not name a {part.replace("_", " ")}.')
        if part not in CYCLES:
            return [group for group in self.groups if group.key == (place or year)]
        dated = ((year_and_place(part, int(text_of(group.key))), group) for group in self.groups)
        return [group for (theirs, nth), group in dated if nth == place and year in (None, theirs)]

    def _loosely(self, name: str) -> list[Group]:
        said = plain_name(name)
        spelt = [(group, plain_name(group.name)) for group in self.groups if isinstance(group.name, str)]
        fitting = [group for group, held in spelt if said and held and self._fits(name, said, group, held)]
        if len({plain_name(text_of(group.name)) for group in fitting}) > 1:
            options = " or ".join(text_of(group.name) for group in fitting[:3])
            raise ambiguous(f'"{name}" may be {options}.', _FULL_NAME)
        near = [group for group, held in spelt if held and (set(said) <= set(held) or set(held) <= set(said))]
        if near and not fitting:
            raise ambiguous(f'It is not clear whether "{name}" is {text_of(near[0].name)}.', _FULL_NAME)
        return fitting

    def _fits(self, name: str, said: tuple[str, ...], group: Group, held: tuple[str, ...]) -> bool:
        full = text_of(group.name)
        if _initials(name, full) or _initials(full, name):
            return True
        if len(said) < len(held):
            is_thing = bool(self.plan and self.plan.things) and full.istitle()
            return full[0].isupper() and (
                held[: len(said)] == said or (is_thing and held[-len(said) :] == said)
            )
        # "Bug reports" are what the tables call "Bug".
        noun = name.split()[-1]
        is_a_noun = noun.isalpha() and noun.islower() and noun not in negators(Negation.EXCLUSION)
        return said[:-1] == held and is_a_noun

    def _by_key(self, name: str) -> list[Group]:
        said = words(name)
        if said[:-1] and not (len(said) == 2 and said[0].isalpha() and said[1].isdecimal()):
            keys = [said]
        else:
            keys = [said, said[-1:]]
        found = [group for group in self.groups if words(text_of(group.key)) in keys]
        if not found and not any(map(str.isdecimal, said)) and isinstance(self.groups[0].name, Decimal):
            raise Unanswerable(f'The tables have only numbers for these, so "{name}" cannot be looked up.')
        return found


def _key(name: str) -> str:
    return name_key(name, minus=True)


def plain_name(name: str) -> tuple[str, ...]:
    """The words of a name's key, without plurals or small words, and under one alias."""
    said = _key(name).split()
    kept = [word for word in said if word not in wording()["name_fillers"] or len(word) == 1] or said
    alias = _aliases().sole(" ".join(kept))
    return (alias,) if alias else tuple(_PLURAL.sub("", re.sub("ies$", "y", word)) for word in kept)


def _initials(short: str, full: str) -> bool:
    letters = short.removeprefix("the ").replace(".", "")
    small = wording()["name_fillers"]
    initials = "".join(word[0] for word in words(full) if word not in (*small, "of"))
    return letters.isupper() and len(letters) > 1 and letters.lower() == initials


@cache
def _aliases() -> NameIndex[str]:
    listed = wording()["aliases"].items()
    return NameIndex((alias, name) for name, aliases in listed for alias in (name, *aliases))
