"""What a store calls its tables, rows and columns, and how far a sentence says one of those names."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from secondsource.agent.engines.local.tables.columns import dimension, is_daily, is_measure, is_money, unit_of
from secondsource.agent.engines.local.tables.terms import Closeness, Term, Terms, listed, meanings, taken_for
from secondsource.graphstore.tables.column_names import identifier, is_identifier, vocabulary
from secondsource.graphstore.tables.profiling.keys import is_own_identifier
from secondsource.graphstore.tables.schema import Column, Table
from secondsource.graphstore.tables.store import Store
from secondsource.tools.documents.sheets.headers import unit_spellings
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.words import words

_LONGEST_NAME = 3


@dataclass(frozen=True)
class Name:
    """One way to call a table or a column. Its words are singular."""

    core: tuple[str, ...]
    """Those that a text would say."""
    head: str
    """The one that it must say."""
    is_own: bool = True
    """The user gave it, as against our inferring it."""


@dataclass(frozen=True)
class Naming:
    """How far a sentence says a name."""

    heads: frozenset[Term]
    closeness: Closeness
    unsaid: tuple[str, ...]
    is_own: bool

    @property
    def is_exact(self) -> bool:
        return self.closeness is Closeness.SAME and not self.unsaid and self.is_own

    def guesses(self, meant: str) -> tuple[str, ...]:
        return () if self.is_exact else (taken_for(self.heads, meant),)


def naming(names: Iterable[Name], terms: Terms, implied: Iterable[str] = ()) -> Naming | None:
    """The best said of these names, if the sentence says one. It need not say the `implied` words."""
    found = []
    for name in names:
        said = dict.fromkeys(implied, Closeness.SAME)
        for word in name.core:
            if links := [term.links[word] for term in terms if word in term.links]:
                said[word] = min(links)
        unsaid = tuple(word for word in name.core if word not in said)
        heads = frozenset(term for term in terms if name.head in term.links)
        # Liberties do not pile up: "pay" is not `low_wage_jobs`.
        most_unsaid = 0 if not name.is_own else 1 if any(said.values()) else 2
        if heads and len(unsaid) <= most_unsaid and not any(map(_changes_a_measure, unsaid)):
            found.append(Naming(heads, max(said.values()), unsaid, name.is_own))
    return min(found, key=lambda each: (len(each.unsaid), not each.is_own, each.closeness), default=None)


def _changes_a_measure(word: str) -> bool:
    """`max_load`, `net_pay` and `planned_cost` are no load, pay or cost."""
    is_listed = word in listed("changers") or word in listed("exact_words")
    return is_listed or (word.endswith("ed") and not word.endswith("eed"))


def everyday_word(table: Table) -> str:
    """What an everyday noun for the table's rows is linked to."""
    return f"rows of {table.name}"


class Names:
    """Good for one version of a store."""

    def __init__(self, store: Store, english: English) -> None:
        self._schema, self._english = store.schema, english
        self.spelled = cache(self._spelled)
        # Tables that are given inline, or on a server, have no file or folder to be named by.
        is_a_path = ", " not in store.name and "://" not in store.name
        self._store_name = self.spelled(identifier(Path(store.name).stem, "")) if is_a_path else ()
        self.of_table, self.of_rows = cache(self._of_table), cache(self._of_rows)
        self.of_column, self.own = cache(self._of_column), cache(self._own)
        self.table_words, self.column_words = cache(self._table_words), cache(self._column_words)
        self._heads = cache(self._measure_heads)

    def holds_takings(self, column: Column) -> bool:
        is_of_sales = self.of_table(column.table).head in listed("sale_tables")
        is_named_so = set(self.spelled(column.name)) - unit_spellings().keys() in ({"revenue"}, {"sale"})
        return is_money(column) and (is_named_so or (is_of_sales and self._is_bare(column)))

    def event_of(self, date: Column) -> frozenset[str]:
        """The words that say what a date is of. Empty for the date of the row itself."""
        said = frozenset(self.spelled(date.name)) - self.table_words(date.table)
        return said - listed("unsaid", "date") - listed("unsaid", "any")

    @cached_property
    def topic(self) -> frozenset[str]:
        """Words that are true of every row: the store's own name, and those in every value of a column."""
        found = set(self._store_name)
        if len(self._schema.tables) > 1:
            # In a folder `orders`, that word still means one of its tables.
            found -= {word for table in self._schema.tables for word in self.spelled(table.name)}
        for column in self._schema.columns.values():
            is_of_all = len(self._schema.tables) == 1 or column.distinct > 2
            if column.kind == "text" and column.values and not column.empty and is_of_all:
                found |= set.intersection(*(set(self.spelled(value)) for value in column.values))
        return frozenset(w for w in found if w.isalpha() and not self._english.is_function_word(w))

    def _spelled(self, name: str) -> tuple[str, ...]:
        return tuple(map(self._english.singular, words(name)))

    def _table_words(self, name: str) -> frozenset[str]:
        """Those that speak of all its rows."""
        table = self._schema.by_name[name]
        columns = (each for each in table.columns if each.name in (*table.key, table.label))
        keys = (self.spelled(c.name) for c in columns if c.kind != "date" and not is_identifier(c.name))
        return self.topic.union(self.spelled(name), *keys, *(each.core for each in self.of_rows(name)))

    def _column_words(self, ref: str) -> frozenset[str]:
        cores = (name.core for name in self.of_column(ref))
        return frozenset(self.spelled(self._schema.columns[ref].name)).union(*cores)

    def _of_table(self, name: str) -> Name:
        said, affixes = self.spelled(name), vocabulary("keys")["table_affixes"]
        core = tuple(word for word in said if word.isalpha() and word not in affixes) or said
        return Name(core, core[-1])

    def _of_rows(self, name: str) -> tuple[Name, ...]:
        """The nouns for one of a table's rows: its own name, or that of the column which tells them apart."""
        table, vague = self._schema.by_name[name], listed("unsaid", "any") | listed("unsaid", "date")
        labels = (
            c for c in table.columns if c.distinct == table.rows and c.name in (table.label, *table.key)
        )
        nouns = [noun for column in labels if (noun := self.own(column.ref)).head not in vague]
        has_own_key = any(map(is_own_identifier, table.columns))
        # A file of `Country, Value` is named for what it measures.
        is_of_values = any(self._is_bare(column) for column in table.columns if is_measure(column))
        is_of_values &= bool(nouns) or len(table.key) > 1 or f"{name}.value" in self._schema.columns
        is_of_values |= sum(column.header.isdecimal() for column in table.columns) > 1
        is_its_name = has_own_key or not is_of_values or any(map(self.holds_takings, table.columns))
        is_a_measure = any(column.name == name and is_measure(column) for column in table.columns)
        if is_its_name and not (is_a_measure or any(map(self._recurs, table.columns))):
            nouns.append(self.of_table(name))
        has_no_noun = is_a_measure or not table.label
        if len(self._schema.tables) == 1 and has_no_noun and not (has_own_key or is_of_values):
            # The folder `teachers` may hold one file, `pay`.
            nouns += [Name((word,), word, is_own=False) for word in self._store_name[-1:]]
        if is_daily(table):
            nouns.append(Name(("day",), "day"))
        return (*nouns, Name((everyday_word(table),), everyday_word(table)))

    def _own(self, ref: str) -> Name:
        """A column's header, without the words that a text need not repeat."""
        column = self._schema.columns[ref]
        said = self.spelled(column.name)
        idle = listed("unsaid", "any") | listed("unsaid", column.kind)
        idle |= unit_spellings().keys() if unit_of(column, self._schema) else set()
        kept = [word for word in said if word not in idle] or list(said)
        core = [word for word in kept if word not in self.spelled(column.table)] or kept
        # In "beds in use" the head comes before the preposition, and in "speed max" before the statistic.
        joints = (at for at, word in enumerate(said) if at and word in ("in", "on", "per", "at"))
        weak, leading = listed("bare", "statistics") | {"max", "min"}, said[: next(joints, len(said))]
        heads = [word for word in core if word in leading and word not in weak and len(word) > 1]
        return Name(tuple(core), (heads or core)[-1])

    def _of_column(self, ref: str) -> tuple[Name, ...]:
        column, own = self._schema.columns[ref], self.own(ref)
        if self._recurs(column):
            return own, self.of_table(column.table)
        if not is_measure(column):
            return (own, Name(("date",), "date")) if column.kind == "date" else (own,)
        names, table = [own], self.of_table(column.table)
        if self._is_bare(column) and table not in self.of_rows(column.table):
            names += [Name(table.core, word) for word in table.core if column.name == "value"]
            names.append(Name((table.head,), table.head, is_own=False))
        if self.holds_takings(column):
            names += [Name((word,), word) for word in sorted(listed("takings"))]
        if self._is_a_name(column.comment):
            names.append(Name(said := self.spelled(column.comment), said[-1], is_own=False))
        rest = tuple(word for word in own.core if word != own.head)
        if rest and self._heads(column.table)[own.head] > 1 and own.head not in listed("changers"):
            # Beside `oak_planted`, "elm" is enough for `elm_planted`.
            names.append(Name(rest, rest[-1], is_own=False))
        word = meanings()["dimensions"].get(dimension(unit_of(column, self._schema)))
        if word and own.head != "age":
            names.append(Name((word,), word, is_own=False))
        return tuple(names)

    def _is_a_name(self, comment: str) -> bool:
        """Whether it is a few nouns, as a header is. A longer comment is prose, which only a model reads."""
        said = words(comment)
        return 0 < len(said) <= _LONGEST_NAME and all(
            self._english.lemma(word, "noun")
            and not (self._english.is_function_word(word) or word.endswith(("ed", "ing")))
            for word in said
        )

    def _recurs(self, column: Column) -> bool:
        """Whether it names the things that its table is named for, each in several rows."""
        table = self._schema.by_name[column.table]
        is_of_them = self.own(column.ref).core == (self.of_table(table.name).head,)
        is_of_them |= column.name == table.label == "name" and column.name in table.key
        has_one_each = len(table.key) == 1 or column.distinct + column.empty == table.rows
        return column.kind == "text" and is_of_them and not (has_one_each or is_identifier(column.name))

    def _measure_heads(self, table: str) -> Counter[str]:
        return Counter(self.own(c.ref).head for c in self._schema.by_name[table].columns if is_measure(c))

    def _is_bare(self, column: Column) -> bool:
        """Whether its header, such as `Total` or `Value`, does not say of what."""
        said = set(self.spelled(column.name)) - unit_spellings().keys()
        return bool(said) and said - set(self.spelled(column.table)) <= listed("bare", "amounts")
