"""Follows a document's claims in order, to find what "they", "it" and a bare number refer to."""

from dataclasses import dataclass, field, replace
from typing import Literal

from secondsource.agent.tables import references, weights
from secondsource.agent.tables.filters import Filter, Filters
from secondsource.agent.tables.focus import Context, Focus
from secondsource.agent.tables.lexicon import Roots
from secondsource.agent.tables.nearby import Nearby
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.scope import Scope, Setting
from secondsource.agent.tables.terms import Term, Terms, after, cued
from secondsource.tools.clauses import is_finite, tense_of


@dataclass
class Discourse:
    scope: Scope
    previous: Focus = field(default_factory=Focus)
    """The last planned claim."""
    shares: Literal["sentence", "block", "nothing"] = "nothing"
    """What that claim shares with the one being read."""
    they: Focus | None = None
    counted: Focus | None = None
    """What a bare number would go on about."""
    resumes: Focus | None = None
    """What the next sentence returns to, after an aside."""
    thing: Filter | None = None
    """What "it" or "she" would mean."""
    thing_is_fresh: bool = False
    """It was named or meant by the last claim or remark."""
    topic: Roots = frozenset()
    """The nouns of the last remark."""
    is_zoomed_out: bool = False
    """The paragraph has turned from its heading's subject to the whole."""
    is_lost: bool = False
    """The last claim with a result could not be planned."""
    last_when: When | None = None

    def next_block(self, headings: tuple[str, ...]) -> None:
        if headings != self.scope.headings:
            self.they = self.counted = self.thing = None
        self.scope.headings, self.shares, self.topic = headings, "nothing", frozenset()
        self.is_lost = self.is_zoomed_out = False

    def next_sentence(self) -> None:
        if self.shares == "sentence":
            self.shares = "block"
        self.previous, self.resumes = self.resumes or self.previous, None

    def notice(self, terms: Terms) -> None:
        """A sentence with no claim in it may still name what the next one is about."""
        names = [term for term in terms if term.cells and (term.name or term.loose == weights.AS_WRITTEN)]
        named = min(names, key=lambda term: not term.dep.startswith("nsubj"), default=None)
        self.topic = frozenset(term.root for term in terms if term.is_noun)
        self.they = self.they and replace(self.they, is_guessed=True)
        if named and not terms[0].cued("it", "he", "they"):
            self.thing, self.thing_is_fresh = self.scope.finder.value([named]), True
            self.they = Focus(filters=(self.thing,), subject=self.thing)

    def remember(self, focus: Focus) -> None:
        # "40 orders came from 12 towns. Half were late" goes on about the orders.
        is_a_count = focus.is_a_set and focus.measure is not None and focus.measure.is_count
        is_an_aside = is_a_count and self.shares == "sentence" and self.counted is self.previous
        self.previous, self.shares, self.is_lost = focus, "sentence", False
        self.resumes = self.counted if is_an_aside else None
        if is_an_aside:
            return
        self.last_when = focus.when or self.last_when
        self.thing = focus.subject or self.thing
        self.thing_is_fresh = self.thing is not None and any(map(self.thing.overlaps, focus.spoken_of))
        if focus.is_a_set:
            self.counted = focus
        if focus.is_a_set or self._takes_over_they(focus):
            self.they = focus

    def lose_track(self) -> None:
        """A claim that could not be planned may be what the next one refers to."""
        self.previous, self.they, self.counted, self.resumes = Focus(), None, None, None

    def context(self, terms: Terms, local: tuple[Setting, ...], nearby: Nearby) -> Context:
        """`local` are the settings of the claim's own block: its lead-in, label or column."""
        self.is_zoomed_out |= bool(cued(terms[:2], "everywhere"))
        active = self.scope.active(local)
        filters, standing, hints = self.scope.standing(local)
        filters = tuple(each for each in filters if each.origin != "heading" or not self.is_zoomed_out)
        has_topic = any(each.origin == "heading" for each in filters)
        pronoun, referent = self._referent(terms)
        referred = self._referred(referent, pronoun) if referent else ()
        kept = tuple(each for each in filters if not any(map(each.overlaps, referred)))
        when, other_whens = self._when(terms, standing, referent)

        other_scopes = [((*referred, *kept), other) for other in other_whens]
        other_scopes.append((tuple(each for each in kept if each.origin == "definition"), when))
        if not referent and self._is_near:
            other_scopes.append(((*self._referred(self.previous, None), *kept), when))
        if any(each.filters and each.headings != self.scope.headings for each in active):
            other_scopes.append((referred, when))

        adrift = pronoun if referent is None and not has_topic else None
        guesses, gaps = [], []
        if adrift or self._leans_on_the_unread(terms, pronoun, referent):
            gaps.append("what it refers to")
        elif self._may_mislead(pronoun, referent, has_topic):
            guesses.append("what it refers to")
        if any(setting.is_unsure for setting in active):
            guesses.append("what the note on scope means")
        return Context(
            filters=(*referred, *kept),
            when=when,
            around=when or self.last_when,
            hints=hints,
            topic=self.topic or (active[-1].hints if active else frozenset()),
            previous=referent if referent and referent is self.counted and not pronoun else self.previous,
            refers_back=bool(referent or pronoun),
            pronoun=pronoun,
            other_scopes=tuple(other_scopes),
            lifted=frozenset(ref for setting in active for ref in setting.lifted),
            dating=next((setting.dating for setting in reversed(active) if setting.dating), frozenset()),
            nearby=nearby,
            guesses=tuple(guesses),
            gaps=tuple(gaps),
            # Under a period's heading, "they" may be all the rows of that period.
            lost=None if adrift and adrift.cued("they") and standing else adrift,
        )

    @property
    def _is_near(self) -> bool:
        return self.shares != "nothing"

    def _takes_over_they(self, focus: Focus) -> bool:
        """Under a heading that names something, only another single thing does."""
        if self.scope.has_topic():
            return focus.subject is not None and self.scope.names_one(focus.subject)
        return focus.subject is not None or any(each.origin == "own" for each in focus.filters)

    def _leans_on_the_unread(self, terms: Terms, pronoun: Term | None, referent: Focus | None) -> bool:
        """Whether the claim goes on about one that could not be planned, or may lack a condition."""
        leans = pronoun or references.lacks_a_subject(terms) or references.is_bare_number(terms)
        return bool(self.is_lost and leans) or (referent is not None and referent.has_a_gap)

    def _may_mislead(self, pronoun: Term | None, referent: Focus | None, has_topic: bool) -> bool:
        """Whether the claim leans on something that was guessed at, or named long ago."""
        is_stale = pronoun is not None and pronoun.cued("it") and not (self.thing_is_fresh or has_topic)
        return is_stale or (referent is not None and referent.is_guessed)

    def _when(
        self, terms: Terms, standing: When | None, referent: Focus | None
    ) -> tuple[When | None, list[When | None]]:
        """The period that a claim with none of its own is about, and the others that it might be."""
        near = self.previous.when if self._is_near else None
        tenses = [tense_of(term) for term in terms if is_finite(term)]
        may_be_past = "past" in tenses or not tenses
        chosen = standing
        if referent and (given := referent.won or referent.when):
            chosen = replace(given, own=False)
        elif near and may_be_past and (self.shares == "sentence" or standing is None):
            chosen = replace(near, own=False, column="")
        others = [standing, near, self.last_when]
        if chosen != standing or not may_be_past:
            others.append(None)
        return chosen, [other and replace(other, own=False) for other in others if _differ(other, chosen)]

    def _referent(self, terms: Terms) -> tuple[Term | None, Focus | None]:
        """The word that points back, and what the claim goes on about. Either may come without the other."""
        previous = self.previous
        if pronoun := next((term for term in terms if self._points_back(term, terms)), None):
            return pronoun, self._meaning_of(pronoun)
        if self.shares == "sentence" and references.lacks_a_subject(terms):
            return None, previous
        if self._is_near and references.is_bare_superlative(terms):
            return None, replace(previous, when=previous.when if previous.is_a_set else None)
        return None, self.counted if self._is_near and references.is_bare_number(terms) else None

    def _meaning_of(self, pronoun: Term) -> Focus | None:
        if pronoun.cued("they"):
            return self.they
        has_no_thing = self._is_near and not self.thing_is_fresh and not self.scope.has_topic()
        if pronoun.cued("that") or (pronoun.lower == "it" and has_no_thing):
            return self.previous if self.previous.measure else None
        when = self.previous.when if self.shares == "sentence" else None
        return Focus(filters=(self.thing,), when=when) if self.thing else None

    def _points_back(self, term: Term, terms: Terms) -> bool:
        if term.lower in ("here", "ones"):
            return False
        if term.lower == "there":
            return self.thing is not None and references.is_a_place(term, terms)
        verb = after(terms, term)
        is_about_one = self._is_near and self.previous.subject is not None
        # "It takes three days."
        if term.lower == "it" and verb and verb.root == "take" and not is_about_one:
            return False
        if term.cued("he", "it", "they"):
            return references.points_outside(term, terms)
        if term.lower in ("that", "this", "which"):
            return references.is_demonstrative(term, terms)
        return references.is_definite_subject(term, terms) and self._may_name_the_topic(term, terms)

    def _may_name_the_topic(self, noun: Term, terms: Terms) -> bool:
        """As "the clinic" does, just after one was named."""
        lexicon = self.scope.lexicon
        standing = (self.thing, *self.scope.standing().filters)
        topics = [each for each in standing if each and each.origin != "definition"]
        if not topics:
            return False
        if not (lexicon.is_known(noun.lower) or any(term.name for term in terms)):
            return True
        names = [option.name | lexicon.name_of(option.table) for each in topics for option in each.options]
        for option in self.thing.options if self.thing else ():
            parents = (each for each in lexicon.schema.by_name if lexicon.layout.leads_to(option.table, each))
            names += map(lexicon.name_of, parents)
        return any(lexicon.strength(noun, name) for name in names)

    def _referred(self, referent: Focus, pronoun: Term | None) -> Filters:
        filters = list(referent.spoken_of)
        if (
            referent.measure
            and referent.is_a_set
            and not (pronoun and pronoun.lower in references.POSSESSIVE)
        ):
            filters.append(self.scope.finder.rows_of(referent.measure.table))
        return tuple(
            each if each.origin == "definition" else replace(each, origin="referred", loose=0, terms=())
            for each in dict.fromkeys(filters)
        )


def _differ(one: When | None, other: When | None) -> bool:
    return (one and (one.first, one.last)) != (other and (other.first, other.last))
