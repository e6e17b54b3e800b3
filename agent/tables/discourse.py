"""Follows a document's claims in order, to find what "they", "it" and a bare number refer to."""

from dataclasses import dataclass, field, replace

from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.focus import Context, Filters, Focus
from secondsource.agent.tables.lexicon import Roots
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.scope import Scope, Setting
from secondsource.agent.tables.segments import results
from secondsource.agent.tables.terms import Term, Terms, after, before, cued
from secondsource.tools.clauses import is_finite, tense_of

_POSSESSIVE = ("their", "theirs", "its", "his", "her")


@dataclass
class Discourse:
    scope: Scope
    previous: Focus = field(default_factory=Focus)
    they: Focus | None = None
    counted: Focus | None = None
    thing: Filter | None = None
    resumes: Focus | None = None
    thing_is_fresh: bool = False
    """It was named or meant by the last claim or remark."""
    topic: Roots = frozenset()
    is_zoomed_out: bool = False
    """The paragraph has turned from its heading's subject to the whole."""
    is_lost: bool = False
    """The last claim with a result could not be planned."""
    last_when: When | None = None
    distance: int = 2
    """From the last planned claim: 0 in its sentence, 1 in its paragraph, 2 beyond."""

    def enter(self, headings: tuple[str, ...]) -> None:
        """A new block."""
        if headings != self.scope.headings:
            self.they = self.counted = self.thing = None
        self.scope.headings, self.distance, self.topic = headings, 2, frozenset()
        self.is_lost = self.is_zoomed_out = False

    def next_sentence(self) -> None:
        self.distance = max(self.distance, 1)
        self.previous, self.resumes = self.resumes or self.previous, None

    def notice(self, terms: Terms) -> None:
        """A sentence with no claim in it may still name what the next one is about."""
        names = [term for term in terms if term.cells and (term.name or term.loose == 1)]
        named = min(names, key=lambda term: not term.dep.startswith("nsubj"), default=None)
        self.topic = frozenset(term.root for term in terms if term.is_noun)
        self.they = self.they and replace(self.they, is_guessed=True)
        if named and not cued(terms[:1], "it", "he", "they"):
            self.thing_is_fresh = True
            self.thing = self.scope.finder.value([named])
            self.they = Focus(filters=(self.thing,), subject=self.thing)

    def remember(self, focus: Focus) -> None:
        # "40 orders came from 12 towns. Half were late" goes on about the orders.
        is_an_aside = (
            self.distance == 0
            and self.counted is self.previous
            and focus.is_a_set
            and bool(self.counted and focus.measure and focus.measure.is_count)
        )
        self.previous, self.distance, self.is_lost = focus, 0, False
        if is_an_aside:
            self.resumes = self.counted
            return
        self.resumes = None
        self.last_when = focus.when or self.last_when
        self.thing = focus.subject or self.thing
        self.thing_is_fresh = bool(
            self.thing and any(map(self.thing.overlaps, [*focus.filters, *filter(None, [focus.subject])]))
        )
        names_a_group = any(each.origin == "own" for each in focus.filters) and not self.scope.has_topic()
        if (
            focus.is_a_set
            or names_a_group
            or (focus.subject and (self.scope.names_one(focus.subject) or not self.scope.has_topic()))
        ):
            self.they = focus
        if focus.is_a_set:
            self.counted = focus

    def lose_track(self) -> None:
        """A claim that could not be planned may be what the next one refers to."""
        self.previous, self.they, self.counted, self.resumes = Focus(), None, None, None

    def context(self, terms: Terms, extra: tuple[Setting, ...] = ()) -> Context:
        self.is_zoomed_out |= bool(cued(terms[:2], "everywhere"))
        filters, standing, hints = self.scope.standing(extra)
        filters = tuple(each for each in filters if each.origin != "heading" or not self.is_zoomed_out)
        pronoun, referent = self._referent(terms)
        referred = self._referred(referent, pronoun) if referent else ()
        kept = tuple(each for each in filters if not any(map(each.overlaps, referred)))
        when, others = self._when(terms, standing, referent)
        doubts = [((*referred, *kept), other) for other in others]
        doubts.append((tuple(each for each in kept if each.origin == "definition"), when))
        if not referent and self.distance < 2:
            doubts.append(((*self._referred(self.previous, None), *kept), when))
        has_topic = any(each.origin == "heading" for each in filters)
        is_adrift = pronoun is not None and referent is None and not has_topic
        is_cut_off = self.is_lost and (
            self._continues(terms) or _is_bare_number(terms) or pronoun is not None
        )
        is_stale = pronoun is not None and pronoun.cued("it") and not (self.thing_is_fresh or has_topic)
        active = self.scope.active(extra)
        if any(each.filters and each.headings != self.scope.headings for each in active):
            doubts.append((referred, when))
        return Context(
            filters=(*referred, *kept),
            when=when,
            around=when or self.last_when,
            hints=hints,
            topic=self.topic or (active[-1].hints if active else frozenset()),
            previous=referent if referent and referent is self.counted and not pronoun else self.previous,
            refers_back=bool(referent or pronoun),
            used=(pronoun,) if pronoun else (),
            doubts=tuple(doubts),
            lifted=frozenset(ref for setting in active for ref in setting.lifted),
            dating=next((setting.dating for setting in reversed(active) if setting.dating), frozenset()),
            guesses=("what it refers to",)
            * (is_adrift or is_cut_off or is_stale or bool(referent and referent.is_guessed))
            + ("what the note on scope means",) * any(setting.is_unsure for setting in active),
            lost=pronoun if pronoun and is_adrift and not (standing and pronoun.cued("they")) else None,
        )

    def _when(
        self, terms: Terms, standing: When | None, referent: Focus | None
    ) -> tuple[When | None, list[When | None]]:
        """The period that a claim with none of its own is about, and the others that it might be."""
        near = self.previous.when if self.distance < 2 else None
        is_past = any(is_finite(term) and tense_of(term) == "past" for term in terms)
        chosen = standing
        if referent and (given := referent.won or referent.when):
            chosen = replace(given, own=False)
        elif (
            near and (self.distance == 0 or standing is None) and (is_past or not any(map(is_finite, terms)))
        ):
            chosen = replace(near, own=False, column="")
        is_sure = chosen == standing and (is_past or not any(map(is_finite, terms)))
        others = [standing, near, self.last_when, *([] if is_sure else [None])]
        return chosen, [other and replace(other, own=False) for other in others if _differ(other, chosen)]

    def _referent(self, terms: Terms) -> tuple[Term | None, Focus | None]:
        when = self.previous.when if self.distance == 0 else None
        single = Focus(filters=(self.thing,), when=when) if self.thing else None
        for term in terms:
            if not self._points_back(term, terms):
                continue
            if term.cued("they"):
                return term, self.they
            if term.cued("that") or (
                term.lower == "it"
                and self.distance < 2
                and not self.thing_is_fresh
                and not self.scope.has_topic()
            ):
                return term, self.previous if self.previous.measure else None
            return term, single
        if self.distance == 0 and self._continues(terms):
            return None, self.previous
        if self.distance < 2 and _is_bare_superlative(terms):
            return None, replace(self.previous, when=self.previous.when if self.previous.is_a_set else None)
        return None, self.counted if self.distance < 2 and _is_bare_number(terms) else None

    def _points_back(self, term: Term, terms: Terms) -> bool:
        earlier = terms[: terms.index(term)]
        if term.lower in ("there", "here"):
            is_a_place = term.dep != "expl" or (bool(earlier) and earlier[-1].tag in ("VBN", "VBD", "NNS"))
            return is_a_place and term.lower == "there" and bool(earlier) and bool(self.thing)
        if (
            term.lower == "it"
            and (verb := after(terms, term))
            and verb.root == "take"
            and not self._is_about_one()
        ):
            return False
        if term.cued("he", "it", "they"):
            has_own = any(other.name or (other.is_plural and term.cued("they")) for other in earlier)
            follows_of = bool(earlier) and earlier[-1].lower == "of" and term.lower not in _POSSESSIVE
            return term.lower != "ones" and (
                not has_own or follows_of or not (self._is_subject(earlier) or earlier[-1].text == ",")
            )
        if term.lower in ("that", "this", "which"):
            following = after(terms, term)
            is_determiner = following is not None and following.is_noun and not following.period
            return not earlier or (is_determiner and earlier[-1].lower in ("of", "in", "from"))
        return self._is_definite(term, terms)

    def _is_about_one(self) -> bool:
        return self.distance < 2 and self.previous.subject is not None

    def _is_subject(self, earlier: Terms) -> bool:
        """Whether a noun that comes before a pronoun may be what it stands for."""
        return any(is_finite(term) for term in earlier) and not any(term.cued("we") for term in earlier[:1])

    def _is_definite(self, term: Term, terms: Terms) -> bool:
        """ "The clinic", just after one was named."""
        article, following = before(terms, term), after(terms, term)
        if not (term.is_noun and not term.is_plural and article and article.lower in ("the", "this", "that")):
            return False
        if (
            terms.index(article) > 2
            or any(other.lower == "of" for other in terms[: terms.index(article)])
            or not following
            or not (following.is_verb or following.lower == "'s" or following.pos == "ADV")
        ):
            return False
        topics = [
            each for each in (self.thing, *self.scope.standing()[0]) if each and each.origin != "definition"
        ]
        names = [
            option.name | self.scope.lexicon.table_name(option.table)
            for each in topics
            for option in each.options
        ]
        tables = [option.table for option in self.thing.options] if self.thing else []
        names += [
            self.scope.lexicon.table_name(other)
            for table in tables
            for other in self.scope.lexicon.schema.by_name
            if (reach := self.scope.lexicon.reach(table, other)) and not reach.fans_out
        ]
        is_known = self.scope.lexicon.is_known(term.lower) or any(other.name for other in terms)
        return bool(topics) and (
            not is_known or any(self.scope.lexicon.strength(term, name) for name in names)
        )

    def _continues(self, terms: Terms) -> bool:
        """It has no subject of its own, and does not step back to the whole."""
        if terms[0].lower in ("out of", "against", "versus", "vs") and results(terms):
            return False
        subject = any(term.dep.startswith("nsubj") and term.head and is_finite(term.head) for term in terms)
        return not subject and not (terms[0].cells and terms[0].name)

    def _referred(self, referent: Focus, pronoun: Term | None) -> Filters:
        filters = [*referent.filters, *([referent.subject] if referent.subject else [])]
        if referent.measure and referent.is_a_set and not (pronoun and pronoun.lower in _POSSESSIVE):
            filters.append(self.scope.finder.rows_of(referent.measure.table))
        return tuple(
            each if each.origin == "definition" else replace(each, origin="referred", loose=0, terms=())
            for each in dict.fromkeys(filters)
        )


def _differ(one: When | None, other: When | None) -> bool:
    return (one and (one.first, one.last)) != (other and (other.first, other.last))


def _is_bare_superlative(terms: Terms) -> bool:
    """ "The largest is ..." is the largest of what was just spoken of."""
    return (
        len(terms) > 2 and terms[0].lower == "the" and terms[1].cued("highest", "lowest") and terms[2].is_verb
    )


def _is_bare_number(terms: Terms) -> bool:
    """ "Twelve were late" and "40% came by post" go on about what was just counted."""
    found = results(terms)
    following = found and after(terms, found[0])
    has_noun = any(term.is_noun for term in terms[: terms.index(found[0])]) if found else True
    return not has_noun and not (
        following
        and (following.is_noun or following.lower == "of" or following.cells or following.pos == "ADJ")
    )
