"""What a run of tokens may be in the brain's terms: pages, a key's values, a figure or a date."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from secondsource.agent.engines.local.brain.plain.kinds import Kinds
from secondsource.agent.engines.local.brain.plain.near import NearWords
from secondsource.agent.engines.local.brain.tokens import (
    Run,
    after,
    halves,
    is_a,
    said,
    thirds,
    tokens_of,
    without,
    word_list,
)
from secondsource.graphstore.graph.language.fields import Column, Item
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.text.names import name_key
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import find_dates, parse_date
from secondsource.tools.values.quantities import Quantity, parse_quantity

T = TypeVar("T")
_LONGEST_FIGURE = 8
_MOST_CATEGORIES = 30
_SAME = 0.7
_PAGES_SEARCHED = 200


@dataclass(frozen=True)
class Named:
    """A page by its slug, or a value as a filter needs it."""

    term: str
    assumptions: tuple[str, ...] = ()
    is_page: bool = False
    has_variants: bool = False
    """The brain may spell it in another way too, so to miss it proves nothing."""


class Mentions:
    """Finds the pages, values, figures and dates that one statement names."""

    def __init__(self, text: str, reader: Reader, kinds: Kinds, near: NearWords | None) -> None:
        self._text, self._reader, self._kinds, self._near = text, reader, kinds, near
        self._fields, self._english = reader.fields, reader.english
        self.page, self.values = cache(self._page), cache(self._values)
        self.figure, self.date = cache(self._figure), cache(self._date)
        self._value, self._worded = cache(self._value_of), cache(self._by_roots)
        runs = (run for _, run, _ in thirds(tokens_of(text)) if len(run) > 1 and _is_whole(run))
        self._names = [
            (run[0].start, run[-1].end) for run in runs if self._fields.page_named(self.written(run))
        ]

    def _is_within_a_name(self, run: Run) -> bool:
        """The 7 of "RFC-7" is no figure, nor is the first word of a title another page."""
        start, end = run[0].start, run[-1].end
        return any(
            first <= start and end <= last and (first, last) != (start, end) for first, last in self._names
        )

    def written(self, run: Run) -> str:
        return self._text[run[0].start : run[-1].end]

    def pages(self, run: Run) -> tuple[Named, ...]:
        """One page, or several joined by "and"."""
        return next((found for found, joiner in _listed(run, self.page) if joiner != "or"), ())

    def _page(self, run: Run) -> Named | None:
        if not run or not run[0].word[0].isalnum():
            return None
        if found := self._bare_page(run):
            return found
        if run[0].word == "the" and (found := self.page(run[1:])):
            return found
        for left, right in halves(run):
            # "The Marlpit project", "the project Marlpit", "RFC-7 (Framing)".
            for name, noun in ((left, right), (right, left)):
                if len(noun) == 1 and (found := self._bare_page(name)):
                    kind = self._kinds.named(noun[0].word, self._near)
                    is_singular = self._english.singular(noun[0].word) == noun[0].word
                    if kind and is_singular and self._reader.names.type_of(found.term) in kind.types:
                        return found
            is_gloss = (right[0].word, right[-1].word) in (("(", ")"), (",", ","))
            if is_gloss and (found := self._bare_page(left)) and found == self.page(right[1:-1]):
                return found
        return None

    def _bare_page(self, run: Run) -> Named | None:
        written = self.written(run)
        is_plain = len(run) == 1 and written.islower() and self._english.is_common(written)
        if is_plain or not _is_whole(run) or self._is_within_a_name(run):
            return None
        if not written.isdecimal() and (slug := self._fields.page_named(written)):
            return Named(slug, is_page=True) if slug in self._fields.pages else None
        if slug := self._fields.page_shortened(written):
            return Named(slug, (f'"{written}" is {self._reader.names.title(slug)}.',), is_page=True)
        return None

    def _values(self, run: Run, column: Column) -> tuple[tuple[Named, ...], str]:
        """One value of a key or a list of them, and the word that joins the list."""
        return next(_listed(run, lambda part: self._value(part, column)), ((), ""))

    def _value_of(self, run: Run, column: Column) -> Named | None:
        if not run or column.kind != "text" or self._is_within_a_name(run):
            return None
        written = self.written(run)
        if column.names_pages and (page := self.page(run)):
            return page
        if item := column.spellings.get(name_key(written)) if _is_whole(run) else None:
            is_bare_number = written.isdecimal() and column.names_pages
            return None if is_bare_number else self._named(item, column, written)
        if column.names_pages and (numbered := self._fields.number_in(written)):
            return Named(str(numbered[1]))
        if (page := self.page(run)) and page.term in column.spellings and column.key != "title":
            return page
        if column.key == "title" or not all(token.word.isalnum() for token in run):
            return None
        return self._reworded(run, column)

    def _reworded(self, run: Run, column: Column) -> Named | None:
        """ "Drafts" for `draft`, and "disclose your source code" for `disclose-source`."""
        if is_a(run[0], "articles", "prepositions") or is_a(run[-1], "articles", "prepositions"):
            return None
        plain = without(run, "articles")
        forms = tuple(self._english.singular(token.word) for token in plain)
        if item := self._worded(column).get(forms):
            return self._named(item, column, item.text)
        item = self._worded(column).get(forms[:-1]) if len(forms) > 2 else None
        is_noun = self._english.lemma(plain[-1].word, "noun") and not self._english.is_function_word(
            plain[-1].word
        )
        if not (item and self._near and is_noun):
            return None
        # The longer wording must be one that the pages with this value use themselves.
        assert self._reader.brain is not None
        holders = {
            slug for slug, held in column.items.items() if any(each.text == item.text for each in held)
        }
        users = holders.intersection(self._reader.brain.search(said(plain[-2:]), _PAGES_SEARCHED))
        is_same = len(users) * 2 > len(holders) and self._near.nearest(
            said(plain), [name_key(item.text)], _SAME
        )
        return Named(item.text, (f'"{self.written(run)}" means {item.text}.',)) if is_same else None

    def _by_roots(self, column: Column) -> dict[tuple[str, ...], Item]:
        """The items that are ordinary words, by those words in the singular."""
        return {
            tuple(
                self._english.singular(word) for word in name.split() if word not in word_list("articles")
            ): item
            for name, item in column.spellings.items()
            if len(name) < 60 and name.replace(" ", "").isalpha()
            if len(column.spellings) <= _MOST_CATEGORIES or item.text.islower()
        }

    def _named(self, item: Item, column: Column, written: str) -> Named:
        own = set(words(item.text))
        has_variants = any(
            other.identity != item.identity
            and (
                own <= (theirs := set(words(other.text)))
                or theirs <= own
                or set(other.aliases) & set(item.aliases)
            )
            for other in column.spellings.values()
        )
        return Named(
            item.page or written, is_page=bool(item.page), has_variants=has_variants and not item.page
        )

    def is_a_stranger(self, run: Run) -> bool:
        """Whether it is a name that no page holds anywhere."""
        assert self._reader.brain is not None
        written = self.written(run)
        is_a_name = (
            len(run) <= 3 and run[0].start > 0 and all(self._text[each.start].isupper() for each in run)
        )
        return is_a_name and not (self._is_within_a_name(run) or self._reader.brain.search(written, 1))

    def absent_value(self, run: Run, column: Column) -> Named | None:
        """A value that no page has, and that is no other word for one that some page has."""
        names, english, word = list(column.spellings), self._english, said(run)
        is_a_category = len(names) <= _MOST_CATEGORIES and all(map(english.is_common, [word, *names]))
        is_a_category &= len(run) == 1 and not english.is_function_word(word)
        if (
            column.kind != "text"
            or column.names_pages
            or not self._near
            or not (is_a_category or self.is_a_stranger(run))
        ):
            return None
        if any(english.content(word) & english.content(name) for name in names):
            return None
        for name in self._near.nearest(word, names[:_PAGES_SEARCHED])[:3]:
            if self._near.nearest(word, [name], _SAME) or self._near.follows(
                f"It is {name}.", f"It is {word}."
            ):
                return None
        written = self.written(run)
        return Named(written, (f'No other value of {column.key} means "{written}".',))

    def _figure(self, run: Run) -> Quantity | None:
        run = after(run, "exactly")
        found = parse_quantity(self.written(run)) if 0 < len(run) <= _LONGEST_FIGURE else None
        return found if found and not (found.ordinal or self._is_within_a_name(run)) else None

    def ordinal(self, run: Run) -> int:
        found = parse_quantity(self.written(run)) if run else None
        return int(found.value) if found and found.ordinal else 0

    def between(self, before: Run, behind: Run) -> str:
        return self._text[before[-1].end if before else 0 : behind[0].start].strip().lower() if behind else ""

    def is_the_brain(self, run: Run) -> bool:
        """ "This collection", or the name of the brain's folder."""
        assert self._reader.brain is not None
        if len(run) < 2 or run[0].word not in ("the", "this", "our"):
            return False
        name = said(run[1:-1] if is_a(run[-1], "wholes") else run[1:])
        own = " ".join(words(self._reader.brain.folder.name))
        is_a_kind = len(run) == 2 and self._kinds.named(run[1].word, None)
        return name in ("", own, self._english.singular(own)) and not is_a_kind

    def answer(self, run: Run) -> str:
        """A figure's own words."""
        return self.written(after(run, "exactly"))

    def _date(self, run: Run) -> bool:
        if not 0 < len(run) <= _LONGEST_FIGURE + 2 or not any(token.word[0].isdigit() for token in run):
            return False
        written, today = self.written(run), self._reader.today
        found = find_dates(f"in {written}", today)
        is_whole = (
            len(found) == 1
            and found[0].end == len(written) + 3
            and found[0].start <= 3 + 8 * (run[0].word == "between")
        )
        period = found[0] if is_whole else parse_date(written, today)
        return period is not None and period.year_given and not self._is_within_a_name(run)


def _is_whole(run: Run) -> bool:
    """Names are compared without their signs, so none may stand at either end."""
    first, last = run[0].word, run[-1].word
    return (first[0].isalnum() or first in "@.") and (last[0].isalnum() or last in ")/")


def _listed(run: Run, read: Callable[[Run], T | None]) -> Iterator[tuple[tuple[T, ...], str]]:
    """The members of "A", "A and B" or "A, B or C", and the word that joins them."""
    if whole := read(run):
        yield (whole,), ""
    for at, token in enumerate(run):
        if token.word in (",", "and", "or") and (
            first := read(run[1:at] if run[0].word in ("both", "either") else run[:at])
        ):
            joins = token.word == "," and said(run[at + 1 : at + 2]) in ("and", "or")
            joiner = run[at + joins].word.strip(",")
            for rest, last in _listed(run[at + 1 + joins :], read):
                if (joiner or last) and not (joiner and last and joiner != last):
                    yield (first, *rest), joiner or last
