"""What a claim takes from its surroundings: headings, notes on scope, and the claims before it."""

from dataclasses import dataclass, field, replace

from secondsource.agent.tables.filters import Filter, FilterFinder, Origin
from secondsource.agent.tables.lexicon import Field, Lexicon, Roots
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.periods import Calendar, When
from secondsource.agent.tables.segments import results
from secondsource.agent.tables.terms import Term, Terms, after, before, cued, modifies
from secondsource.schemas.table_assertion import Summary
from secondsource.tools.clauses import is_finite, tense_of

Filters = tuple[Filter, ...]
_POSSESSIVE = ("their", "theirs", "its", "his", "her")


@dataclass(frozen=True)
class Setting:
    """What a heading or a note says of everything under it."""

    headings: tuple[str, ...]
    filters: Filters = ()
    when: When | None = None
    dating: Roots = frozenset()
    """Words for the date that periods go by."""
    hints: Roots = frozenset()
    lifted: frozenset[str] = frozenset()
    """Columns on which every value is said to count."""
    resets: bool = False
    """It speaks of the whole again, after a heading above it named a part."""


@dataclass(frozen=True)
class Focus:
    """What one planned claim leaves for the next to refer to."""

    measure: Measure | None = None
    summary: Summary = ""
    filters: Filters = ()
    when: When | None = None
    subject: Filter | None = None
    is_a_set: bool = False
    """It counted or added up some rows, which "they" or a bare number may go on about."""
    group: Field | None = None
    position: int = 0
    order_is_lowest: bool = False
    is_guessed: bool = False
    won: When | None = None
    """The month or year that a rank put first."""


@dataclass(frozen=True)
class Context:
    filters: Filters = ()
    when: When | None = None
    around: When | None = None
    """The period that gives a bare month or quarter its year."""
    hints: Roots = frozenset()
    topic: Roots = frozenset()
    previous: Focus = Focus()
    refers_back: bool = False
    used: tuple[Term, ...] = ()
    doubts: tuple[tuple[Filters, When | None], ...] = ()
    """Other scopes that the author may have had in mind."""
    lifted: frozenset[str] = frozenset()
    dating: Roots = frozenset()
    guesses: tuple[str, ...] = ()
    lost: Term | None = None
    """A pronoun with nothing to refer to."""


@dataclass
class Discourse:
    lexicon: Lexicon
    finder: FilterFinder
    calendar: Calendar
    settings: list[Setting] = field(default_factory=list)
    headings: tuple[str, ...] = ()
    previous: Focus = Focus()
    they: Focus | None = None
    counted: Focus | None = None
    thing: Filter | None = None
    resumes: Focus | None = None
    thing_is_fresh: bool = False
    """It was named or meant by the last claim or remark."""
    topic: Roots = frozenset()
    is_zoomed_out: bool = False
    """The paragraph has turned from its heading's subject to the whole."""
    unread: bool = False
    """A remark may have set a scope in words that could not be read."""
    is_lost: bool = False
    """The last claim with a result could not be planned."""
    last_when: When | None = None
    distance: int = 2
    """From the last planned claim: 0 in its sentence, 1 in its paragraph, 2 beyond."""

    def enter(self, headings: tuple[str, ...]) -> None:
        """A new block."""
        if headings != self.headings:
            self.they = self.counted = self.thing = None
        self.headings, self.distance, self.topic = headings, 2, frozenset()
        self.is_lost = self.is_zoomed_out = False

    def next_sentence(self) -> None:
        self.distance = max(self.distance, 1)
        self.previous, self.resumes = self.resumes or self.previous, None

    def setting(self, terms: Terms, origin: Origin) -> Setting:
        years = [term for term in terms if term.period and term.period.precision == "year"]
        is_dated = any(
            term.period
            and (
                term.period.precision == "day" or (term.period.relative and term.period.precision == "range")
            )
            for term in terms
        )
        when, _ = self.calendar.stated(terms, self._standing()[1])
        if cued(terms, "all_time") and origin == "definition":
            when = When()
        elif len(years) > 1 or (is_dated and not cued(terms, "since")):
            when = None
        roots = frozenset(term.root for term in terms if term.is_plain)
        dating = self._dating(terms) if origin == "definition" or when else frozenset()
        found = self.finder.find([term for term in terms if not (term.quantity and not term.cells)])
        named = frozenset(
            term.root for term in terms[:2] if term.is_noun and not term.cells and self.is_measure(term)
        )
        named = frozenset() if any(term.lower in ("and", ",") for term in terms[:3]) else named
        # "Refunds and late orders" names two topics, neither of which narrows the other.
        is_a_list = origin == "heading" and any(term.lower in ("and", "&") for term in terms)
        filters = [
            replace(
                each,
                origin="heading" if self._names_one(each) else origin,
                loose=0,
                only_for=named if origin == "definition" else frozenset(),
            )
            for each in found.filters
            if not each.is_presence
            and self._is_meant(each, terms)
            and not (is_a_list and not each.terms[-1].name)
        ]
        resets = origin == "heading" and bool(cued(terms, "all", "whole", "other"))
        return Setting(
            self.headings,
            tuple(filters),
            when and replace(when, own=False),
            dating,
            roots,
            frozenset(found.lifted),
            resets,
        )

    def _dating(self, terms: Terms) -> Roots:
        """The words by which a note says which date counts."""
        is_about_time = any(
            term.period
            or term.root in ("date", "year", "month", "quarter")
            or term.cued("this_year", "this_period")
            for term in terms
        )
        dated = [
            term
            for term in terms
            if (following := after(terms, term, ("in", "out"))) and following.root == "date"
        ]
        dated = dated or [
            term for term in terms if not (modifies(term, terms) and term.cells) and not term.is_plural
        ]
        return frozenset(term.root for term in dated if is_about_time and term.is_plain and not term.cues)

    def _has_topic(self) -> bool:
        return any(each.origin == "heading" for each in self._standing()[0])

    def _names_one(self, found: Filter) -> bool:
        return not found.negated and any(self.lexicon.identifies(option.of) for option in found.options)

    def notice(self, terms: Terms) -> None:
        """A sentence with no claim in it may still name what the next one is about."""
        names = [term for term in terms if term.cells and (term.name or term.text[0].isupper())]
        named = min(names, key=lambda term: not term.dep.startswith("nsubj"), default=None)
        self.topic = frozenset(term.root for term in terms if term.is_noun)
        if named:
            self.thing_is_fresh = True
            self.thing = self.finder.value([named])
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
        if focus.is_a_set or (focus.subject and (self._names_one(focus.subject) or not self._has_topic())):
            self.they = focus
        if focus.is_a_set:
            self.counted = focus

    def lose_track(self) -> None:
        """A claim that could not be planned may be what the next one refers to."""
        self.previous, self.they, self.counted, self.resumes = Focus(), None, None, None

    def context(self, terms: Terms, extra: tuple[Setting, ...] = ()) -> Context:
        self.is_zoomed_out |= bool(cued(terms[:2], "everywhere"))
        filters, standing, hints = self._standing(extra)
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
        active = self._active(extra)
        if any(each.filters and each.headings != self.headings for each in active):
            doubts.append((referred, when))
        return Context(
            filters=(*referred, *kept),
            when=when,
            around=when or self.last_when,
            hints=hints,
            topic=self.topic or (active[-1].hints if active else frozenset()),
            previous=self.previous,
            refers_back=bool(referent or pronoun),
            used=(pronoun,) if pronoun else (),
            doubts=tuple(doubts),
            lifted=frozenset(ref for setting in active for ref in setting.lifted),
            dating=next((setting.dating for setting in reversed(active) if setting.dating), frozenset()),
            guesses=("what it refers to",)
            * (is_adrift or is_cut_off or is_stale or bool(referent and referent.is_guessed))
            + ("what the note on scope means",) * self.unread,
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

    def _active(self, extra: tuple[Setting, ...]) -> list[Setting]:
        return [
            each for each in [*self.settings, *extra] if each.headings == self.headings[: len(each.headings)]
        ]

    def _standing(self, extra: tuple[Setting, ...] = ()) -> tuple[Filters, When | None, Roots]:
        filters: Filters = ()
        when, hints = None, frozenset[str]()
        for setting in self._active(extra):
            filters = tuple(
                each
                for each in filters
                if not (
                    any(map(each.overlaps, setting.filters)) or (setting.resets and each.origin == "heading")
                )
            )
            filters = tuple(each for each in filters if not any(o.of in setting.lifted for o in each.options))
            filters += setting.filters
            when = setting.when or when
            hints |= setting.hints
        return filters, when, hints

    def _referent(self, terms: Terms) -> tuple[Term | None, Focus | None]:
        single = self.thing and Focus(
            filters=(self.thing,), when=self.previous.when if self.distance == 0 else None
        )
        for term in terms:
            if not self._points_back(term, terms):
                continue
            if term.cued("they"):
                return term, self.they
            if term.cued("that") or (
                term.lower == "it" and self.distance < 2 and not self.thing_is_fresh and not self._has_topic()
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
            return term.dep != "expl" and term.lower == "there" and bool(earlier) and bool(self.thing)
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
        topics = [each for each in (self.thing, *self._standing()[0]) if each and each.origin != "definition"]
        names = [
            option.name | self.lexicon.table_name(option.table) for each in topics for option in each.options
        ]
        tables = [option.table for option in self.thing.options] if self.thing else []
        names += [
            self.lexicon.table_name(other)
            for table in tables
            for other in self.lexicon.schema.by_name
            if (reach := self.lexicon.reach(table, other)) and not reach.fans_out
        ]
        is_known = self.lexicon.is_known(term.lower) or any(other.name for other in terms)
        return bool(topics) and (not is_known or any(self.lexicon.strength(term, name) for name in names))

    def _continues(self, terms: Terms) -> bool:
        """It has no subject of its own, and does not step back to the whole."""
        if terms[0].lower in ("out of", "against", "versus", "vs") and results(terms):
            return False
        subject = any(term.dep.startswith("nsubj") and term.head and is_finite(term.head) for term in terms)  # type: ignore[arg-type]
        return not subject and not (terms[0].cells and terms[0].name)

    def _referred(self, referent: Focus, pronoun: Term | None) -> Filters:
        filters = [*referent.filters, *([referent.subject] if referent.subject else [])]
        if referent.measure and referent.is_a_set and not (pronoun and pronoun.lower in _POSSESSIVE):
            filters.append(self.finder.rows_of(referent.measure.table))
        return tuple(
            each if each.origin == "definition" else replace(each, origin="referred", loose=0, terms=())
            for each in dict.fromkeys(filters)
        )

    def is_measure(self, term: Term) -> bool:
        columns = self.lexicon.schema.columns.values()
        numeric = (
            self.lexicon.name_of(each.name)
            for each in columns
            if each.kind == "number"
            and not self.lexicon.is_joining(each)
            and not self.lexicon.identifies(each.ref)
        )
        return term.root in self.lexicon.meanings.amounts["money"] or any(
            term.root in name for name in numeric
        )

    def _is_meant(self, found: Filter, terms: Terms) -> bool:
        """A heading's ordinary words are often values by chance."""
        term = found.terms[-1]
        if found.negated or not self.lexicon.english.is_common(term.text):
            return True
        following = after(terms, term)
        qualifies = following is not None and self.lexicon.strength(
            following, self.lexicon.table_name(found.options[0].table)
        )
        is_verb = term.is_verb and not qualifies
        return bool(qualifies) or not (is_verb or self.lexicon.is_known(term.lower) or 0 < term.loose < 1)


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
