"""Links the words of a sentence to those of a store's names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from rapidfuzz.distance import Prefix

from secondsource.agent.engines.local.tables.columns import is_measure, is_money
from secondsource.agent.engines.local.tables.names import Names, everyday_word
from secondsource.agent.engines.local.tables.terms import Closeness, Term, Terms, listed, meanings
from secondsource.graphstore.query.metrics import read_metrics
from secondsource.graphstore.tables.declared_metrics import in_force
from secondsource.graphstore.tables.profiling.keys import is_own_identifier
from secondsource.graphstore.tables.schema import Table
from secondsource.graphstore.tables.store import Cell, Store
from secondsource.schemas.lessons import Definition, with_definitions
from secondsource.schemas.settings import TableSettings
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.words import words

_CALENDAR = ("day", "month", "quarter", "year")
_SHARED_LETTERS, _SHORTEST_ABBREVIATION, _LONGEST_ACRONYM = 5, 3, 5
_NEAR, _RELATED = 0.62, 0.4
"""Cosines. The lower is enough where the caller has said what a word means."""
_EVERYDAY_NOUNS_OFFERED = 6
_MOST_JOINS = 4
_REMEMBERED = 20_000


class Lexicon:
    """Good for one version of a store."""

    def __init__(
        self, store: Store, english: English, settings: TableSettings, kept: Sequence[Definition] = ()
    ) -> None:
        settings = with_definitions(settings, kept)
        self.store, self.schema, self.english, self.settings = store, store.schema, english, settings
        self.names, self.metrics = Names(store, english), read_metrics(settings.metrics, store.schema)
        declared = {name: each for name, each in in_force(store.schema, settings).items() if each.figure}
        self.metrics |= {name: each.figure for name, each in declared.items() if each.figure}
        self.dated_by = {name: each.parts[0].dated_by for name, each in declared.items()}
        """For each declared metric, the column that puts its rows in periods."""
        self.ruled_on = {self.metrics[each.term]: each.ruled_on for each in kept if each.term in self.metrics}
        """For each metric that was kept in review, the columns whose traps it settles."""
        self._links, self._everyday_nouns = lru_cache(_REMEMBERED)(self._links_of), cache(self._nouns_for)
        self.near_tables = cache(self._near_tables)
        self._defined: dict[str, set[str]] = defaultdict(set)
        self.named_values: dict[str, tuple[Cell, ...]] = {}
        """The stored values for which the user has given a synonym, by that synonym."""
        for word, meant in settings.synonyms.items():
            self._define(word, meant)

    def link(self, terms: Terms) -> None:
        """Sets each term's links, but for those by embeddings."""
        for term in terms:
            # "No" is a denial, whatever `order_no` makes of it.
            term.links = dict(self._links(term.lower)) if term.lower.isalnum() and term.lower != "no" else {}
        for size in range(2, _LONGEST_ACRONYM + 1):
            for run in (terms[at : at + size] for at in range(len(terms) - size + 1)):
                for word in self._run_together(run):
                    for term in run:
                        term.links.setdefault(word, Closeness.RELATED)
        for earlier, term in pairwise(terms):
            if term.is_word and not term.is_glue and Closeness.SAME not in term.links.values():
                term.links = self._as_part_of(earlier, term) or term.links

    def link_near(self, term: Term, tables: Iterable[Table], is_lenient: bool = False) -> None:
        """Adds the schema's word that is nearest in meaning, and the rows that it may be a noun for."""
        noun = self.english.singular(term.lower)
        # Which of these suit a table takes a model to say, so it is asked only about one of them.
        everyday = _any_everyday_nouns() & {noun, *_synonyms().get(noun, ())}
        for table in tables if everyday else ():
            if not self._everyday_nouns(table.name).isdisjoint(everyday):
                term.links[everyday_word(table)] = Closeness.NEAR
        known = [word for word in self._vocabulary if word.isalpha() and self.english.is_common(word)]
        if is_lenient and self.categories:
            values = {cells[0].value: cells for cells in self.categories.values()}
            cosine, value = _by_nearness(term.lower, list(values))[0]
            if cosine >= _RELATED:
                term.cells, term.is_respelt = values[value], True
        # A deed picks out rows, as "delivered" does, however near it is to a name.
        is_a_deed = term.lower.endswith(("ed", "ing")) or not self.english.lemma(noun, "noun")
        if not is_a_deed and listed("exact_words").isdisjoint(self.forms(term.lower)):
            cosine, nearest = _by_nearness(noun, known)[0]
            if cosine >= (_RELATED if is_lenient else _NEAR):
                term.links.setdefault(nearest, Closeness.NEAR)

    def tables_for(self, terms: Terms) -> list[Table]:
        """Those that a sentence may be about, in the schema's order."""
        named = {table for term in terms for word in term.links for table in self._vocabulary.get(word, ())}
        named |= {cell.column.partition(".")[0] for term in terms for cell in term.cells}
        # "Ana spent $5" names no table of sales, and "there are 8 rows" none at all.
        named |= {join.table for join in self.schema.joins if join.target in named}
        return [table for table in self.schema.tables if table.name in named or len(self.schema.tables) == 1]

    def _near_tables(self, name: str) -> list[Table]:
        """The table, and those that joins lead to from it."""
        found = {name}
        for _ in range(_MOST_JOINS):
            ends = ({join.table, join.target} for join in self.schema.joins)
            found = found.union(*(each for each in ends if each & found))
        return [table for table in self.schema.tables if table.name in found]

    def speaks_of(self, text: str) -> bool:
        names = {self.names.of_table(table.name).head for table in self.schema.tables}
        names |= listed("takings") if any(map(is_money, self.schema.columns.values())) else set()
        return any(not names.isdisjoint(self.forms(word)) for word in words(text))

    def forms(self, word: str) -> set[str]:
        return {word, self.english.singular(word), self.english.lemma(word, "verb") or word}

    def is_plain_verb(self, term: Term) -> bool:
        """Whether it says only that rows exist or came about."""
        lemma = self.english.lemma(term.lower, "verb") if term.is_word else None
        is_listed = any(lemma in listed(kind) for kind in ("plain_verbs", "deed_verbs", "making_verbs"))
        return is_listed and term.lower not in listed("also_nouns") | listed("widening")

    def roots(self, phrase: str) -> str:
        return " ".join(self.english.root(self.english.singular(word)) for word in words(phrase))

    @cached_property
    def categories(self) -> dict[str, tuple[Cell, ...]]:
        """The values of columns that have few, by the roots of their words."""
        found: dict[str, tuple[Cell, ...]] = defaultdict(tuple)
        for column in self.schema.columns.values():
            for value in column.values if column.kind == "text" else ():
                found[self.roots(value)] += (Cell(column.ref, value),)
        return dict(found)

    @cached_property
    def _vocabulary(self) -> dict[str, set[str]]:
        """Each word of a name, with the tables that have it."""
        found: dict[str, set[str]] = defaultdict(set, {word: set() for word in _CALENDAR})
        for table in self.schema.tables:
            of_columns = (self.names.column_words(column.ref) for column in table.columns)
            for word in self.names.table_words(table.name).union(*of_columns):
                found[word].add(table.name)
        for name, figure in self.metrics.items():
            for word in self.names.spelled(name):
                found[word].add(figure.table)
        return dict(found)

    def _links_of(self, word: str) -> dict[str, Closeness]:
        forms = self.forms(word)
        same = {each for each in self._vocabulary if not forms.isdisjoint(self.forms(each))}
        same |= {each for form in forms for each in self._defined.get(form, ())}
        related = {each for each in self._vocabulary if self._is_kindred(word, each)}
        related |= {each for form in forms for each in _asked_for().get(form, ())}
        if not same:
            # A word that is the store's own for one thing does not stand for another.
            related |= {each for form in forms for each in _synonyms().get(form, ())}
        found = dict.fromkeys(sorted(related & self._vocabulary.keys()), Closeness.RELATED)
        return found | dict.fromkeys(sorted(same), Closeness.SAME)

    def _is_kindred(self, word: str, other: str) -> bool:
        """Resolve and resolution; win and winner; a word and its abbreviation."""
        if not (word.isalpha() and other.isalpha()) or self.english.is_function_word(word):
            return False
        ours, theirs = self.english.root(word), self.english.root(other)
        if Prefix.similarity(ours, theirs) >= max(_SHARED_LETTERS, len(ours) - 2, len(theirs) - 2):
            return True
        if theirs in (ours, f"{ours}er", f"{ours}{ours[-1]}er", f"{ours}ment"):
            return True
        if self.english.is_common(other) or len(other) < _SHORTEST_ABBREVIATION:
            return False
        # Some schemas put a letter for the table before a column's name.
        has_a_prefix = len(word) > _SHORTEST_ABBREVIATION and other[1:] == self.english.singular(word)
        return has_a_prefix or (word.startswith(other) and len(other) < len(word) - 2)

    def _run_together(self, run: Terms) -> Iterator[str]:
        """The schema's words that are these words without spaces, perhaps cut short, or their initials."""
        if not all(term.is_word for term in run):
            return
        said = [term.lower for term in run]
        whole, least = "".join(said), len("".join(said[:-1])) + min(_SHORTEST_ABBREVIATION, len(said[-1]))
        spellings = [whole[:end] for end in range(least, len(whole) + 1)]
        yield from (
            each for each in spellings if each in self._vocabulary and not self.english.is_common(each)
        )
        initials = "".join(word[0] for word in said)
        if initials in self._acronyms and not (run[0].cues or run[-1].cues or run[0].cells):
            yield initials

    @cached_property
    def _acronyms(self) -> set[str]:
        """Two letters are too often some words' initials by chance, unless they are a header in capitals."""
        capitals = {column.name for column in self.schema.columns.values() if column.header.isupper()}
        return capitals | {w for w in self._vocabulary if len(w) > 2 and not self.english.is_common(w)}

    def _as_part_of(self, earlier: Term, term: Term) -> dict[str, Closeness]:
        """A header may be short of its last word: `Median` for "median pay", `tide` for "tide level"."""
        said = {word for word, how in earlier.links.items() if how is Closeness.SAME}
        if self.english.singular(term.lower) in ("number", "name", "code"):
            return dict.fromkeys(said, Closeness.RELATED)
        if self.english.singular(term.lower) in listed("measure_nouns"):
            return dict.fromkeys(said & self._measure_words, Closeness.RELATED)
        is_a_noun = not (term.cues or term.cells) and self.english.lemma(term.lower, "noun")
        return dict.fromkeys(said & self._statistics if is_a_noun else (), Closeness.RELATED)

    @cached_property
    def _measure_words(self) -> set[str]:
        measures = filter(is_measure, self.schema.columns.values())
        return {word for column in measures for word in self.names.column_words(column.ref)}

    @cached_property
    def _statistics(self) -> frozenset[str]:
        return listed("bare", "statistics") & {column.name for column in self.schema.columns.values()}

    def _nouns_for(self, name: str) -> set[str]:
        """The everyday nouns that suit a table best, unless its rows have one of their own."""
        table, kinds = self.schema.by_name[name], meanings()["everyday_nouns"]
        ordinary = {*" ".join(kinds.values()).split(), *listed("sale_tables")}
        said = [word for column in table.columns for word in words(column.name)]
        is_of_people = not listed("personal").isdisjoint(said)
        nouns = [each.head for each in self.names.of_rows(name) if each.is_own]
        has_named_ids = any(is_own_identifier(column) and "_" in column.name for column in table.columns)
        if has_named_ids or not ordinary.isdisjoint(nouns):
            return {"person"} if is_of_people else set()
        is_of_events = not table.label and any(column.kind == "date" for column in table.columns)
        nouns = kinds["events" if is_of_events else "things"].split()
        if table.label or is_of_people:
            nouns += kinds["people"].split()
        ranked = _by_nearness(" ".join([*sorted(self.names.topic), *words(name), *said]), nouns)
        best = {noun for _, noun in ranked[:_EVERYDAY_NOUNS_OFFERED]}
        return best | listed("anyone") if best & listed("everyday_nouns", "people") else best

    def _define(self, word: str, meant: str) -> None:
        """One of the user's synonyms: for a table, a column or a metric, or else a stored value."""
        phrase = " ".join(words(meant))
        is_a_name = meant in self.schema.by_name or meant in self.schema.columns or meant in self.metrics
        if not is_a_name and (cells := self.store.cells([phrase]).get(phrase)):
            self.named_values[" ".join(words(word))] = tuple(cells)
        elif is_a_name or "." not in meant:
            for part in self.names.spelled(word):
                self._defined[part] |= set(self.names.spelled(meant.rpartition(".")[2]))


def _by_nearness(text: str, others: list[str]) -> list[tuple[float, str]]:
    """Each with its cosine, nearest first."""
    from secondsource.tools.models.embedding import load_embedding

    row, *rows = load_embedding().embed([text, *others])
    return sorted(zip((float(row @ each) for each in rows), others, strict=True), reverse=True)


@cache
def _any_everyday_nouns() -> set[str]:
    return {"person", *" ".join(meanings()["everyday_nouns"].values()).split(), *listed("anyone")}


@cache
def _synonyms() -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for group in map(str.split, meanings()["synonyms"]):
        for word in group:
            found[word].update(group)
    return dict(found)


@cache
def _asked_for() -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for said, meant in meanings()["asks_for"].items():
        for word in said.split():
            found[word].update(meant.split())
    return dict(found)


def names_a_measure(term: Term) -> bool:
    """Whether a word of degree also says of what: "heaviest" does, and "highest" does not."""
    return bool(_asked_for().get(term.lower, set()) - {"max", "maximum", "min", "minimum"})
