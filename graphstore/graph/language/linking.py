"""Find the names in a text, and the pages that they mean."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from secondsource.graphstore.graph.language.catalogue import Catalogue
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.tools.english.pipeline import English, grammar
from secondsource.tools.english.syntax import Mark, Name
from secondsource.tools.text.names import Located, longest_first, runs_of
from secondsource.tools.text.words import fold, words
from secondsource.tools.values.dates import find_figures

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain

_LETTERS = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*"
_TOKEN = re.compile(rf"{_LETTERS}(?:(?:[-&./]|['’](?!s\b)){_LETTERS})*")
_SPACE = re.compile(r"\s")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:;—–(\"“])[\s\"“‘'(]*$")
_DETERMINED = re.compile(r"\b(?:the|that|this|its|our|their|her|his)\s+$|['’]s?\s+$", re.IGNORECASE)
_AFTER_OWNER = (" ", "'s ", "’s ", "' ", "’ ")
_LONGEST_NAME = 12
_LONGEST_WORD = 40
_MOST_NEIGHBOURS = 500
_MOST_NAMESAKES = 20
_SHORT_TITLE = 3

M = TypeVar("M", bound=Located)


@dataclass(frozen=True)
class _Token:
    start: int
    end: int
    text: str
    opens_sentence: bool


class NameLinker:
    """Links the names of a text to pages. Without a brain, every name is an unknown one."""

    def __init__(
        self, english: English, brain: "Brain | None" = None, catalogue: Catalogue | None = None
    ) -> None:
        self._english = english
        self._brain = brain
        self._catalogue = catalogue
        self._short_titles: dict[str, dict[frozenset[str], list[str]]] = {}

    def type_of(self, slug: str | None) -> str:
        entity = self._brain.entity(slug) if self._brain and slug else None
        return entity.type if entity else ""

    def title(self, slug: str) -> str:
        entity = self._brain.entity(slug) if self._brain else None
        return entity.title if entity else slug

    def is_person(self, slug: str) -> bool:
        return self._catalogue is not None and self._catalogue.is_person(self.type_of(slug))

    def marks(
        self, text: str, today: date, context: Sequence[str] = (), links: Sequence[Name] = ()
    ) -> list[Mark]:
        """Names, figures and dates, without overlap. `context` holds the pages in mind, nearest first."""
        figures = find_figures(text, today)
        text = _SPACE.sub(" ", text)
        tokens = [
            _Token(
                *found.span(),
                found.group(),
                bool(_OPENS_SENTENCE.search(text[max(found.start() - 8, 0) : found.start()])),
            )
            for found in _TOKEN.finditer(text)
        ]
        in_figures = _by_position(figures)
        whole = [name for name in self._looked_up(text, tokens, context) if not _inside(name, in_figures)]
        names = longest_first(whole, (replace(link, person=self.is_person(link.slugs[0])) for link in links))
        anchors = [*(name.slug for name in names if name.slug), *context]
        names = longest_first([*names, *self._by_short_title(text, tokens, names, anchors)])
        in_tokens = _by_position(tokens)
        names = [self._with_its_noun(name, text, in_tokens) for name in names]
        taken: list[Mark] = longest_first(figures, names)
        unknown = list(self._unknown(text, tokens, _by_position(taken), _by_position(links)))
        return longest_first(taken, unknown)

    def _looked_up(self, text: str, tokens: list[_Token], context: Sequence[str]) -> Iterator[Name]:
        if self._brain is None:
            return
        reach = 0
        for at, first in enumerate(tokens):
            spans = {text[first.start : last.end]: last for last in tokens[at + 1 : at + _LONGEST_NAME]}
            longer = [
                (spans[name], found.slugs) for name, found in self._brain.lookup(spans).items() if found.slugs
            ]
            # A word inside a whole name needs no look-up of its own, which for a first name is costly.
            alone = [] if longer or first.end <= reach else [(first, self._one_word(first, context))]
            for last, slugs in [*longer, *alone]:
                slugs = tuple(slug for slug in slugs if slug in context) or slugs
                if slugs:
                    reach = max(reach, last.end)
                    yield Name(
                        first.start, last.end, slugs, all(map(self.is_person, slugs[:_MOST_NAMESAKES]))
                    )

    def _one_word(self, token: _Token, context: Sequence[str]) -> tuple[str, ...]:
        assert self._brain is not None
        common = self._english.is_common(token.text)
        if common and (token.text.islower() or self._english.is_function_word(token.text)):
            return ()
        found = self._brain.lookup([token.text])[token.text]
        if found.slugs or not token.text[0].isupper():
            return found.slugs
        in_mind = [slug for slug in context if slug in found.partial]
        return self._by_one_word(
            token, common, list(dict.fromkeys([*in_mind, *found.partial[:_MOST_NAMESAKES]])), context
        )

    def _by_one_word(
        self, token: _Token, common: bool, pages: Sequence[str], context: Sequence[str]
    ) -> tuple[str, ...]:
        """A person goes by a first or last name, anything else by a distinctive first word."""
        people = tuple(filter(self.is_person, pages)) or (() if common else self._nicknamed(token.text))
        if common and token.opens_sentence:
            return tuple(slug for slug in people if slug in context or not self._is_verb(token.text))
        if people or common:
            return people
        return self._by_first_word(token.text, pages)

    def _by_first_word(self, word: str, pages: Sequence[str]) -> tuple[str, ...]:
        """A ticker, or a word that several titles hold, is only a word."""
        assert self._brain is not None and self._catalogue is not None
        catalogue, first = self._catalogue, words(word)[:1]
        titles = {
            slug: words(self.title(slug))
            for slug in ([*pages, *self._brain.search(word, _MOST_NAMESAKES)] if pages else ())
            if catalogue.class_of(self.type_of(slug)) == "other"
            and not catalogue.is_dealing(self.type_of(slug))
        }
        holding = {slug: title for slug, title in titles.items() if set(first) <= set(title)}
        short = [slug for slug, title in holding.items() if title[:1] == first and len(title) <= _SHORT_TITLE]
        types = set(map(self.type_of, short))
        alike = [slug for slug in holding if self.type_of(slug) in types]
        is_a_word = word.isupper() or len(short) > 2 or len(alike) > len(short)
        return () if is_a_word else tuple(slug for slug in pages if slug in short)

    def _nicknamed(self, word: str) -> tuple[str, ...]:
        """The people with an alias, or a double first name, that starts so."""
        assert self._brain is not None
        entities = filter(None, map(self._brain.entity, self._brain.search(word, _MOST_NAMESAKES)))
        return tuple(
            entity.slug
            for entity in entities
            if self.is_person(entity.slug)
            if any(fold(name).startswith(f"{fold(word)} ") for name in (entity.title, *entity.aliases))
        )

    def _is_verb(self, word: str) -> bool:
        return self._english.lemma(word, "verb") is not None

    def _by_short_title(
        self, text: str, tokens: list[_Token], names: list[Name], anchors: Sequence[str]
    ) -> Iterator[Name]:
        """ "Acme's kickoff", or "the kickoff" once Acme is in mind, is the page titled "Acme kickoff"."""
        if self._brain is None:
            return
        ending_at = {name.end: name for name in names}
        bodies = [anchor for anchor in dict.fromkeys(anchors) if not self.is_person(anchor)]
        in_mind = cache(lambda: {k: v for body in reversed(bodies) for k, v in self._shortened(body).items()})
        for at, first in enumerate(tokens):
            ends = (first.start - len(gap) for gap in _AFTER_OWNER if text.endswith(gap, 0, first.start))
            owner = next(filter(None, map(ending_at.get, ends)), None)
            before = text[max(first.start - 8, 0) : first.start]
            if not (
                owner or _DETERMINED.search(before) or (before.endswith(" and ") and first.text[0].isupper())
            ):
                continue
            short_titles = self._shortened(owner.slug or "") if owner else in_mind()
            for last in tokens[at : at + 5]:
                slugs = short_titles.get(frozenset(words(text[first.start : last.end])), [])
                if not slugs and not owner and last is not first:
                    slugs = self._titles_ending(text[first.start : last.end], last.text)
                if len(slugs) == 1 and self._ends_phrase(slugs[0], text[last.end : last.end + _LONGEST_WORD]):
                    yield Name(owner.start if owner else first.start, last.end, (slugs[0],))

    def _titles_ending(self, phrase: str, last_word: str) -> list[str]:
        assert self._brain is not None and self._catalogue is not None
        wanted, is_plain = words(phrase), phrase.islower()
        if self._english.is_function_word(last_word):
            return []
        return [
            slug
            for slug in self._brain.lookup([last_word])[last_word].partial[:_MOST_NEIGHBOURS]
            if self._catalogue.class_of(self.type_of(slug)) in ("event", "other" if is_plain else "event")
            and words(self.title(slug))[-len(wanted) :] == wanted
        ]

    def _ends_phrase(self, slug: str, rest: str) -> bool:
        """False for "the kickoff meetings" or "the kickoff budget", which are not that page."""
        assert self._catalogue is not None
        following = re.match(r" ([a-z]+)", rest)
        word = following.group(1) if following else ""
        if not word or self._english.is_function_word(word) or not self._english.lemma(word, "noun"):
            return True
        if self._catalogue.can_call(self.type_of(slug), word):
            return self._english.singular(word) == word
        return self._english.lemma(word, "verb") not in (None, word)

    def _shortened(self, anchor: str) -> dict[frozenset[str], list[str]]:
        """The pages next to a page that are named after it, by the rest of their titles."""
        assert self._brain is not None
        entity = self._brain.entity(anchor)
        if entity and anchor not in self._short_titles:
            own = {word for name in (entity.title, *entity.aliases) for word in words(name)}
            near = {end for edge in self._brain.edges(anchor) for end in (edge.source, edge.target)}
            found: dict[frozenset[str], list[str]] = {}
            for slug in sorted({*near, *self._brain.backlinks(anchor)} - {anchor})[:_MOST_NEIGHBOURS]:
                title = set(words(re.sub(r"\d{4}-\d\d-\d\d", "", self.title(slug))))
                if title & own - grammar("empty") and self.type_of(slug) not in ("", entity.type):
                    found.setdefault(frozenset(title - own), []).append(slug)
            self._short_titles[anchor] = found
        return self._short_titles.get(anchor, {})

    def _with_its_noun(self, name: Name, text: str, tokens: Mapping[int, _Token]) -> Name:
        """Take in "Dr" before a person, and "project" after the name of a project."""
        gap = next((gap for gap in (". ", " ") if text.endswith(gap, 0, name.start)), "")
        before = tokens.get(name.start - len(gap) - 1) if gap else None
        if name.person and before and fold(before.text) in nouns("honorifics") and before.text[0].isupper():
            return replace(name, start=before.start)
        after = tokens.get(name.end + 1)
        if not (after and self._catalogue and name.slug) or name.person or text[name.end] != " ":
            return name
        page_type = self.type_of(name.slug)
        singular = self._english.singular(after.text) == after.text
        # "The Acme team" is Acme's staff, and "an Acme company" one that it owns.
        titled = self._catalogue.class_of(page_type) == "event" or self._catalogue.is_dealing(page_type)
        has_the = text[max(name.start - 4, 0) : name.start].lower() == "the "
        determined = has_the and page_type in self._catalogue.types_named(after.text)
        if singular and self._catalogue.can_call(page_type, after.text) and (titled or determined):
            return replace(name, end=after.end)
        return name

    def _unknown(
        self, text: str, tokens: list[_Token], taken: Mapping[int, Mark], links: Mapping[int, Name]
    ) -> Iterator[Name]:
        """Runs of capitalised words. One that extends a known name is another name: Acme Labs is not Acme."""
        in_figures = {at for at, mark in taken.items() if not isinstance(mark, Name)}
        capitalised = (token for token in tokens if token.text[0].isupper() and token.start not in in_figures)
        for run in runs_of(capitalised, text):
            yield from self._unknown_in(run, text, taken, links)

    def _unknown_in(
        self, run: list[_Token], text: str, taken: Mapping[int, Mark], links: Mapping[int, Name]
    ) -> Iterator[Name]:
        def is_known(token: _Token) -> bool:
            return token.start in taken

        def is_plain(token: _Token) -> bool:
            job = fold(token.text) in nouns("people") or fold(token.text) in nouns("abbreviations")
            return (
                job
                or bool(re.fullmatch(r"I|\w+['’](?:t|ll|ve|re|d|m)", token.text))
                or (token.text.isupper() and len(token.text) > 1)
            )

        first = run[0]
        opens = first.opens_sentence or first.text == "The"
        leads_in = self._english.is_function_word(first.text) or fold(first.text) in grammar("comparing")
        stands_apart = len(run) == 1 or leads_in or is_known(run[1])
        if opens and stands_apart and not is_known(first) and self._english.is_common(first.text):
            run = run[1:]
        ends = [at for at, token in enumerate(run) if is_plain(token) and not is_known(token)]
        run = run[ends[-1] + 1 :] if ends else run
        if run and is_known(run[-1]) and len(run) > 2 and is_known(run[-2]):
            # "In Leeds Ann Lee runs…": a whole name is not extended by what stands before it.
            run = [token for token in run if not is_known(token)]
        in_title = run and re.search(r"(\w+) of $", text[max(run[0].start - 24, 0) : run[0].start])
        if in_title and in_title.group(1)[0].isupper() and fold(in_title.group(1)) in nouns("people"):
            run = [token for token in run if not self._english.is_common(token.text)]
        if not all(map(is_known, run)) and not any(token.start in links for token in run):
            touched = [taken[at] for at in range(run[0].start, run[-1].end) if at in taken]
            start = min(part.start for part in [run[0], *touched])
            yield Name(start, max(part.end for part in [run[-1], *touched]))


def _by_position(spans: Sequence[M]) -> dict[int, M]:
    """What covers each character, so that a long text costs no search for it."""
    return {at: span for span in spans for at in range(span.start, span.end)}


def _inside(name: Name, figures: Mapping[int, Mark]) -> bool:
    return name.start in figures and name.end <= figures[name.start].end
