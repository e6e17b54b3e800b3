"""An assertion in the making, and the account of which words it has used."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from secondsource.agent.engines.local.frames import Frame
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Assertion, Filter, Kind, Link, Reading, is_variable
from secondsource.tools.english.pipeline import English, grammar
from secondsource.tools.english.syntax import Sentence, Word
from secondsource.tools.text.words import word_lists

T = TypeVar("T")


class Unreadable(Exception):
    """The local engine cannot put this wording as an assertion. The message says where it stopped."""


def cue_list(name: str) -> Any:
    return word_lists(__package__, "planning")[name]


@cache
def _roots(name: str, english: English) -> frozenset[str]:
    return frozenset(map(english.root, cue_list(name)))


@dataclass(eq=False)
class Thing:
    term: str
    types: frozenset[str]
    word: Word
    links: list[str] = field(default_factory=list)
    """The links that define it, if it is a variable."""

    @property
    def is_variable(self) -> bool:
        return is_variable(self.term)


class Draft:
    def __init__(
        self,
        sentence: Sentence,
        context: Sequence[str],
        reader: Reader,
        picks: Sequence[int],
    ) -> None:
        """`context` holds the pages that the heading and the claim before this one name, nearest first."""
        self.sentence, self.context, self.reader = sentence, context, reader
        self.catalogue = reader.catalogue
        self.links: list[Link] = []
        self.filters: list[Filter] = []
        self.questions: list[Assertion] = []
        """Assertions that still lack the links and filters, which they all share."""
        self.premises: list[Assertion] = []
        """Complete assertions that hold whatever the clause goes on to say: "Acme's chair Ann did not…"."""
        self.assumptions: list[str] = []
        self.used: set[Word] = set()
        self.negated = False
        self.loose = False
        self.counted: tuple[Word, Thing] | None = None
        """For "more X than": the word, and X."""
        self.forks: list[int] = []
        """How many options each choice had."""
        self._picks = picks
        self._variables = 0

    def choose(self, options: Sequence[T], what: str) -> T:
        """One of several readings. The planner runs again for each of the others."""
        if not options:
            raise Unreadable(what)
        turn = len(self.forks)
        self.forks.append(len(options))
        return options[self._picks[turn] if turn < len(self._picks) else 0]

    def assume(self, what: str) -> None:
        """Take something for granted. The reading can then confirm the claim, but not refute it."""
        self.assumptions.append(what)
        self.loose = True

    def is_a(self, word: Word, *lists: str) -> bool:
        return not word.mark and any(word.root in _roots(name, self.reader.english) for name in lists)

    def use(self, words: Iterable[Word]) -> None:
        self.used.update(words)

    def take(self, frame: Frame, *lists: str) -> list[Word]:
        found = [word for word in frame.words if self.is_a(word, *lists)]
        self.use(found)
        return found

    def unused(self, words: Iterable[Word]) -> list[Word]:
        """The words that say something for which the draft does not yet account."""
        free = grammar("empty") | grammar("plain_prepositions") | grammar("now")
        return [
            word
            for word in words
            if word not in self.used
            if word.mark
            or not (word.is_punctuation or word.lower in free or word.root in grammar("auxiliaries"))
        ]

    def variable(self, word: Word, types: Iterable[str] = ()) -> Thing:
        self._variables += 1
        thing = Thing(f"?x{self._variables}", frozenset(), word)
        self.restrict(thing, types)
        return thing

    def restrict(self, thing: Thing, types: Iterable[str]) -> None:
        if thing.is_variable and not thing.types and (wanted := frozenset(types)):
            thing.types = wanted
            self.where(thing.term, "type", "is", *sorted(wanted))

    def link(self, source: Thing, relation: str, target: Thing, **details: Any) -> str:
        self.links.append(Link(source=source.term, relation=relation, target=target.term, **details))
        term = f"#{len(self.links)}"
        source.links.append(term)
        target.links.append(term)
        return term

    def link_at(self, term: str) -> Link:
        return self.links[int(term[1:]) - 1]

    def where(self, term: str, attribute: str, op: Any, *values: str) -> None:
        self.filters.append(Filter(of=term, attribute=attribute, op=op, values=values))

    def ask(self, kind: Kind, **parts: Any) -> None:
        self.questions.append(Assertion(kind=kind, **parts))

    def from_context(self, word: Word, types: Iterable[str], besides: Iterable[Thing] = ()) -> Thing | None:
        """The nearest page of such a type in the context."""
        wanted, taken = set(types), {thing.term for thing in besides}
        for slug in self.context:
            page_type = self.reader.names.type_of(slug)
            if page_type in wanted and slug not in taken:
                self.assume(f"The claim is about {self.reader.names.title(slug)}.")
                return Thing(slug, frozenset([page_type]), word)
        return None

    def finish(self) -> Reading:
        words = self.sentence.words
        telling = [word for word in words if word not in self.used and self.is_a(word, "telling")]
        if left := self.unused(words) or telling:
            raise Unreadable(", ".join(f'"{word.text}"' for word in left))
        if self.negated and (self.questions or not (self.links or self.filters)):
            raise Unreadable("what the negation applies to")
        shared = {"links": tuple(self.links), "filters": tuple(self.filters)}
        questions = self.questions
        # That some page has a type says nothing of those named.
        is_asked = any(item.attribute != "type" or not is_variable(item.of) for item in self.filters)
        if not questions and (self.links or is_asked):
            questions = [Assertion(kind=Kind.RELATION, negated=self.negated)]
        assertions = (*self.premises, *(question.model_copy(update=shared) for question in questions))
        if not assertions:
            raise Unreadable("what it says of them")
        return Reading(
            assertions=assertions, assumptions=tuple(dict.fromkeys(self.assumptions)), loose=self.loose
        )
