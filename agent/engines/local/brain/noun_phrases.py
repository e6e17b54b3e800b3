"""What a noun phrase stands for: a page, or a variable with the links and filters that describe it."""

from collections.abc import Callable, Sequence

from secondsource.agent.engines.local.brain.details import read_details
from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable, cue_list
from secondsource.agent.engines.local.brain.links import (
    links_for,
    relate_loosely,
    tense,
)
from secondsource.agent.engines.local.brain.ordering import rank, ranking_in, scale_of
from secondsource.agent.engines.local.frames import Argument, Frame, frame_of
from secondsource.graphstore.graph.language.attributes import Attribute
from secondsource.graphstore.graph.language.lexicon import may_name_an_agent
from secondsource.schemas.assertion import Assertion, Kind, Measure
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Word


class NounPhrases:
    def __init__(self, draft: Draft, clause: Callable[[Word, Thing], None]) -> None:
        """`clause` reads a relative clause about a thing."""
        self.draft, self.catalogue, self._clause = draft, draft.catalogue, clause
        self.bound: dict[Word, Thing] = {}

    def is_thing(self, word: Word) -> bool:
        if word.pos == "PRON":
            return (
                word.dep != "expl" and not word.lower.endswith(("self", "selves")) and word.lower != "both"
            ) or bool(self.partitive(word))
        if self.partitive(word):
            return True
        if not word.is_noun or word.dep in ("compound", "amod", "nmod") or self._is_attribute(word):
            return False
        uses = {match.phrase.use for match in self.catalogue.noun_matches(word, word.children)}
        singled_out = word.is_plural or word.dep in ("nsubj", "attr") or bool(word.kids("nummod"))
        named = bool(self.catalogue.types_named(word.lower)) or self.catalogue.is_job(word.lower)
        named |= word.is_plural and self._sort_named(word) is not None
        predicated = word.dep == "attr" and may_name_an_agent(word.lower, self.draft.reader.english)
        return named or predicated or "agents" in uses or ("objects" in uses and singled_out)

    def _sort_named(self, noun: Word) -> Attribute | None:
        """In a brain whose releases have `format: album`, "albums" are those releases."""
        value = self.draft.reader.english.singular(noun.lower)
        found = self.catalogue.attributes.holding(self.catalogue.vocabulary.types, value)
        return found[0] if len(found) == 1 and not self.catalogue.is_job(value) else None

    def partitive(self, word: Word) -> Word | None:
        """The set in "two of the…", "all of the…" and "the oldest of the…"."""
        heads = word.quantity or self.draft.is_a(word, "partitives") or bool(scale_of(self.draft, word))
        inner = [noun for of in word.kids("prep") if of.lower == "of" for noun in of.kids("pobj")]
        return inner[0] if heads and inner and inner[0].is_noun and self.is_thing(inner[0]) else None

    def _is_attribute(self, word: Word) -> bool:
        """ "Has 40 staff" is a figure on a page, where the brain has one; else a count of links."""
        reader = self.draft.reader
        types = {t for w in self.draft.sentence.words if w.name for t in reader.types_of(w.name)}
        if any(w.lower in grammar("we") for w in self.draft.sentence.words):
            types.add(reader.names.type_of(reader.we))
        kinds = {item.kind for item in self.catalogue.attributes.named(types, None, [word.root])}
        counted = any(w.quantity and not w.quantity.ordinal for w in self.draft.sentence.words)
        counted |= any(kid.lower in cue_list("counting") for kid in word.children)
        is_type = (
            word.lower != "people" and reader.english.singular(word.lower) in self.catalogue.vocabulary.types
        )
        return ("number" in kinds and counted and not is_type) or (
            "text" in kinds and not self.catalogue.is_job(word.lower) and not is_type
        )

    def things(self, frame: Frame) -> list[Argument]:
        """The arguments that stand for things. A name that the brain lacks may yet prove to be a value."""
        return [
            argument
            for argument in frame.arguments
            if argument.slot not in ("clause", "number", "than") and not argument.word.period
            if not argument.word.quantity or self.partitive(argument.word)
        ]

    def is_common(self, word: Word) -> bool:
        return word not in self.bound and not word.name and (word.pos != "PRON" or bool(self.partitive(word)))

    def denote(self, word: Word) -> Thing:
        if word not in self.bound:
            self.bound[word] = self.describe(word)[0] if self.is_common(word) else self._named(word)
        self.draft.use([word])
        return self.bound[word]

    def _named(self, word: Word) -> Thing:
        draft = self.draft
        slug = draft.reader.we if word.lower in grammar("we") else word.name.slug if word.name else None
        if slug is None and not word.name:
            raise Unreadable(f'who "{word.text}" is')
        if not word.name:
            draft.assumptions.append(f'"We" is {draft.reader.names.title(slug or "")}.')
        thing = Thing(slug or word.text, frozenset({draft.reader.names.type_of(slug)} - {""}), word)
        self.bound[word] = thing
        self._premises_about(thing)
        return thing

    def _premises_about(self, thing: Thing) -> None:
        """Titles and owners hold even under a negation, so they become assertions of their own."""
        draft, word = self.draft, thing.word
        kept = draft.links, draft.filters, draft.questions, draft.negated
        draft.links, draft.filters, draft.questions, draft.negated = [], [], [], False
        for title in word.kids("title", "appos"):
            if title.is_noun:
                self.describe(title, [thing])
        dates = [kid for kid in word.children if kid.period and kid.start < word.start]
        read_details(draft, Frame(word, [], [Argument("modifier", date) for date in dates]), [thing])
        for owner in (kid for kid in word.kids("poss") if kid not in dates):
            relate_loosely(draft, thing, self.denote(owner), "now")
        for clause in word.kids("relcl", "acl"):
            self._clause(clause, thing)
        shared = {"links": tuple(draft.links), "filters": tuple(draft.filters)}
        questions = draft.questions or (
            [Assertion(kind=Kind.RELATION)] if draft.links or draft.filters else []
        )
        draft.premises += [question.model_copy(update=shared) for question in questions]
        draft.links, draft.filters, draft.questions, draft.negated = kept
        thing.links.clear()

    def describe(
        self, word: Word, named: Sequence[Thing] = (), outer: Frame | None = None, complete: bool = False
    ) -> list[Thing]:
        """Apply a common noun to the named things, or to a new variable. `outer` adds its clause's words."""
        draft, inner = self.draft, self.partitive(word)
        frame = frame_of(inner or word, self.is_thing)
        if inner:
            draft.use([word])
            around = frame_of(word, self.is_thing) if not word.quantity else Frame(word)
            frame.words += [w for w in around.words if w not in frame.words]
            frame.arguments += [a for a in around.arguments if a.word is not inner]
        pointers = [kid for kid in frame.head.children if kid.lower in ("those", "these", "other")]
        if (
            pointers
            and not named
            and not frame.having("clause")
            and not any(w.lower == "any" for w in frame.words)
        ):
            raise Unreadable(f'which are "{pointers[0].text} {frame.head.text}"')
        if outer:
            frame.words += outer.words
            frame.arguments += outer.arguments
        ranking = ranking_in(draft, frame) if named else None
        complete |= bool(named and draft.take(frame, "only"))
        things = list(named) if named and not (ranking or complete) else [draft.variable(word)]
        verb = outer.head if outer else None
        stated = [a.word for a in frame.having("number") if a.word.quantity and a.word.head is frame.head]
        stated = [w for w in stated if w.quantity and not w.quantity.ordinal and not w.quantity.unit]
        draft.use(stated)
        if complete and all(map(self.catalogue.is_dealing, named[0].types)):
            draft.restrict(things[0], named[0].types)
        self._apply_noun(frame, things, named, verb, stated)
        if ranking and len(named) == 1:
            if things[0].links:
                # The biggest backer is the biggest of all who back, whatever kind of page each is.
                things[0].types = things[0].types or named[0].types
            draft.restrict(things[0], named[0].types)
            rank(draft, ranking, things[0], named[0], draft.unused(frame.words))
        elif complete:
            draft.ask(Kind.LIST, subject=things[0].term, answer="; ".join(thing.term for thing in named))
        elif not named:
            self._quantify(word, frame, things[0], stated, inner is not None)
        return things

    def _quantify(
        self, word: Word, frame: Frame, thing: Thing, stated: Sequence[Word], partitive: bool
    ) -> None:
        draft = self.draft
        counts = [word] if partitive and word.quantity else list(stated) if not partitive else []
        if (
            partitive
            and word.lower == "one"
            and not any(draft.is_a(kid, "universals") for kid in word.children)
        ):
            counts = [word] if any(kid.lower in ("only", "just") for kid in word.children) else []
        degree = next((kid for kid in word.children if kid.lower in cue_list("counting")), None)
        if degree and not partitive and (degree.lower != "most" or degree.kids("det") or word.kids("det")):
            draft.counted = (degree, thing)
            return
        is_a_share = any(draft.is_a(w, "universals") or w.lower == "most" for w in [*word.children, word])
        is_a_part = word.lower == "both" or (word.quantity and word.quantity.unit == "%")
        if is_a_share or (partitive and is_a_part):
            raise Unreadable(f'what share of "{frame.head.text}" is meant')
        if partitive and word.lower in ("none", "neither"):
            counts = [word]
        for count in counts:
            draft.use(w for w in [*count.children, *frame.words] if w.lower == "only")
            answer = "none" if count.lower == "neither" else count.text
            draft.ask(Kind.COUNT, measure=Measure(function="count", of=thing.term), answer=answer)

    def _apply_noun(
        self,
        frame: Frame,
        things: list[Thing],
        named: Sequence[Thing],
        verb: Word | None,
        stated: Sequence[Word],
    ) -> None:
        draft, noun = self.draft, frame.head
        draft.use([noun])
        types = self.catalogue.types_named(noun.lower)
        if not types and things[0].is_variable and (sort := self._sort_named(noun)):
            types = frozenset([sort.page_type])
            draft.where(things[0].term, sort.key, "is", draft.reader.english.singular(noun.lower))
        own_types = frozenset(t for thing in named for t in thing.types) or types
        is_kind = bool(types) and (
            not named or all(self.catalogue.can_call(t, noun.lower) for t in own_types)
        )
        draft.restrict(things[0], types if is_kind else ())
        others = [
            self.denote(a.word) for a in self.things(frame) if not self._is_value(a, own_types, is_kind)
        ]
        when = tense(draft, frame, verb)
        definite = any(word.lower in ("the", "these", "those") and word.head is noun for word in frame.words)
        is_bare = things[0].is_variable and not (others or frame.having("clause"))
        if is_kind and definite and stated and is_bare:
            raise Unreadable(f"which {stated[0].text} are meant")
        links = links_for(draft, frame, things, own_types, others, when, is_kind)
        for clause in frame.having("clause"):
            self._clause(clause.word, things[0])
        dated = things[0].is_variable and is_kind and self.catalogue.attributes.in_group(types, ["date"])
        begins = verb is not None and verb.root == "becom"
        if links and not dated:
            dates = Frame(noun, [], [a for a in frame.arguments if a.word.period])
            read_details(draft, dates, things, links, "begins" if begins else "")
        if is_kind or not named:
            read_details(draft, frame, things)
            self._by_title(frame, things[0])

    def _is_value(self, argument: Argument, types: frozenset[str], is_kind: bool) -> bool:
        name = argument.word.name
        if name is None or name.slugs:
            return False
        return bool(self.catalogue.attributes.holding(types, argument.word.text)) or (
            is_kind and argument.slot in ("in", "modifier")
        )

    def _by_title(self, frame: Frame, thing: Thing) -> None:
        """ "Safety reviews" are the reviews with "safety" in their titles."""
        left = [word for word in self.draft.unused(frame.head.kids("compound")) if not word.mark]
        if left and thing.is_variable and any(self.catalogue.class_of(t) == "event" for t in thing.types):
            self.draft.use(left)
            self.draft.assume(f'Such pages have "{" ".join(word.text for word in left)}" in their titles.')
            self.draft.where(thing.term, "title", "is", " ".join(word.text for word in left))
