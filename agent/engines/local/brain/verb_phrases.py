"""Reads what a clause says of its things, or of their order in time."""

from collections.abc import Sequence

from secondsource.agent.engines.local.brain.details import read_details, stage_named
from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable, cue_list
from secondsource.agent.engines.local.brain.links import parts_played, relate_loosely, tense
from secondsource.agent.engines.local.brain.noun_phrases import NounPhrases
from secondsource.agent.engines.local.brain.ordering import compare, compare_counts, event_measure
from secondsource.agent.engines.local.brain.own_values import OwnValues
from secondsource.agent.engines.local.brain.verb_links import IN_TIME, VerbLinks
from secondsource.agent.engines.local.frames import Argument, Frame, Proposition, frame_of, propositions
from secondsource.graphstore.graph.language.catalogue import Fit
from secondsource.schemas.assertion import Kind, Measure
from secondsource.tools.english.clauses import is_passive, subject_of
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Word


class Clauses:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.catalogue = draft, draft.catalogue
        self.nouns = NounPhrases(draft, self.read)
        self._verb_links = VerbLinks(draft, self.nouns)
        self._own_values = OwnValues(draft, self.nouns)

    def read_sentence(self) -> None:
        root = self.draft.sentence.root
        if not root.is_verb:
            raise Unreadable("which word is its verb")
        self.read(root)
        compare_counts(self.draft, self.nouns.bound)

    def read(self, verb: Word, about: Thing | None = None) -> None:
        """`about` is the thing that a relative clause describes."""
        frame = frame_of(verb, self.nouns.is_thing)
        if about:
            self._fill_gap(frame, about)
        elif not any(word.lower == "longer" for word in frame.words):
            self._negate(frame)
        if not (
            self._equation(frame)
            or _read_time_order(self.draft, self.nouns, frame)
            or self._led_by_a_noun(frame)
        ):
            self._relation(frame)
        for joined in verb.kids("conj"):
            subjects = frame.having("subject")
            if joined.is_verb and len(subjects) == 1 and not self.draft.negated:
                self.read(joined, self.nouns.denote(subjects[0].word))

    def _fill_gap(self, frame: Frame, about: Thing) -> None:
        pronoun = next((a for a in frame.arguments if a.word.lower in grammar("relative_pronouns")), None)
        if pronoun:
            self.nouns.bound[pronoun.word] = about
        else:
            self.nouns.bound[about.word] = about
            frame.arguments.append(Argument("object" if frame.having("subject") else "subject", about.word))

    def _negate(self, frame: Frame) -> None:
        negators = frame.negators
        negators += [kid for a in frame.arguments for kid in a.word.kids("det") if kid.lower == "no"]
        if len(negators) == 1:
            self.draft.negated = True
            self.draft.use(negators)

    def _outer(self, frame: Frame, taken: Sequence[Argument]) -> Frame:
        return Frame(
            frame.head, frame.words, [argument for argument in frame.arguments if argument not in taken]
        )

    def _equation(self, frame: Frame) -> bool:
        """ "Ann is a founder of Acme", "Acme's founders are Ann and Bo"."""
        draft, nouns, verb = self.draft, self.nouns, frame.head
        things = nouns.things(frame)
        lists = draft.is_a(verb, "including", "comprising")
        slots = ("object", "of") if lists else ("complement",) if draft.is_a(verb, "equating") else ()
        slots = ("as",) if draft.is_a(verb, "acting_as") else slots
        left = [a for a in things if a.slot == "subject"]
        right = [a for a in things if a.slot in slots]
        if left and not right and draft.is_a(verb, "equating") and self._is_holding(left[0].word):
            right = [a for a in things if a.slot in ("at", "in", "on", "with")]
        if not left or not right:
            return False
        outer = self._outer(frame, [*left, *right])
        if all(nouns.is_common(a.word) for a in right):
            named = [nouns.denote(a.word) for a in left]
            for argument in right:
                nouns.describe(argument.word, named, outer)
        elif len(left) == 1 and nouns.is_common(left[0].word):
            noun = left[0].word
            complete = draft.is_a(verb, "comprising") or (
                noun.is_plural and bool(noun.kids("poss", "det")) and not lists
            )
            complete &= not any(kid.lower in ("some", "other") for kid in noun.children)
            nouns.describe(noun, [nouns.denote(a.word) for a in right], outer, complete)
        elif (
            len(left) == 1
            and draft.is_a(verb, "comprising")
            and not any(nouns.is_common(a.word) for a in right)
        ):
            members = [nouns.denote(a.word) for a in right]
            anyone = draft.variable(verb, members[0].types)
            relate_loosely(draft, anyone, nouns.denote(left[0].word), "now")
            draft.ask(Kind.LIST, subject=anyone.term, answer="; ".join(member.term for member in members))
        else:
            return False
        draft.use([verb])
        return True

    def _is_holding(self, noun: Word) -> bool:
        return any(
            match.phrase.use == "objects" for match in self.catalogue.noun_matches(noun, noun.children)
        )

    def _led_by_a_noun(self, frame: Frame) -> bool:
        """ "Ann holds six patents", "Four hearings fell in May": the noun says it all."""
        draft, nouns = self.draft, self.nouns
        things = nouns.things(frame)
        common = [a for a in things if nouns.is_common(a.word)]
        objects = [a for a in common if a.slot == "object"]
        named = [
            c
            for c in self.catalogue.verb_matches(frame.words)
            if frame.head in c.words and not c.phrase.loose
        ]
        bare = all(
            word is frame.head or word.lower in ("only", "than", *cue_list("dates"))
            for word in draft.unused(frame.words)
        )
        if draft.is_a(frame.head, "having") and len(objects) == 1 and not named and bare:
            draft.use([frame.head])
            outer = self._outer(frame, objects)
            nouns.bound[objects[0].word] = nouns.describe(objects[0].word, (), outer)[0]
            return True
        alone = (
            len(common) == 1
            and common[0].slot in ("subject", "complement")
            and not any(a.slot == "subject" for a in things if a not in common)
        )
        types = self.catalogue.types_named(common[0].word.lower) if alone else frozenset()
        rest = [word for word in draft.unused(frame.words) if not stage_named(draft, word, types)]
        happens = all(draft.is_a(word, "happening") for word in rest)
        counted = alone and any(kid.quantity for kid in common[0].word.children)
        if alone and happens and counted and not any(a.word.quantity for a in frame.arguments):
            draft.use(rest)
            nouns.describe(common[0].word, (), self._outer(frame, common))
            return True
        return False

    def _relation(self, frame: Frame) -> None:
        draft, nouns = self.draft, self.nouns
        job = next((a for a in frame.having("as") if nouns.is_common(a.word) and not a.word.mark), None)
        apart = [job, *frame.having("than", *IN_TIME), *self._verb_links.sharers(frame)]
        arguments = [a for a in nouns.things(frame) if a not in apart and not self._is_elliptic(a.word)]
        if job:
            inner = frame_of(job.word, nouns.is_thing)
            frame.arguments += inner.arguments
            arguments += nouns.things(inner)
        known = [a for a in arguments if not (a.word.name and not a.word.name.slugs)]
        if self._own_values.read(frame, known, arguments):
            return
        things = {a: nouns.denote(a.word) for a in arguments}
        for argument, thing in things.items():
            argument.types = thing.types
        options = propositions(frame, arguments, self.catalogue)
        if (
            frame.head.root == "work"
            and frame.having("on")
            and not (options and options[0].fit is Fit.RECORDED)
        ):
            # To have worked on something is to have had any part in it.
            draft.use([frame.head])
            options = []
        options = [proposition for proposition in options if proposition.merit == options[0].merit]
        if not (options and options[0].fit is Fit.RECORDED) and self._brought_to_a_stage(frame, things):
            return
        if options and options[0].fit is not Fit.RECORDED:
            # The brain records none of them, so the commonest sense is as good as any.
            options = options[:1]
        if options:
            options = [each for each in options if self._is_in_character(each, things)] or options
            self._verb_links.apply(frame, draft.choose(options, ""), things, job)
            return
        subjects = [thing for argument, thing in things.items() if argument.slot in ("subject", "owner")]
        others = [thing for thing in things.values() if thing not in subjects]
        when = tense(draft, frame, frame.head)
        links = [
            link
            for one in subjects
            for other in others
            for link in relate_loosely(draft, one, other, when, any_part=True)
        ]
        read_details(draft, frame, subjects, links)

    def _is_in_character(self, proposition: Proposition, things: dict[Argument, Thing]) -> bool:
        """Whether the brain has those who act in this relation at all, as "left" may be job or seat."""
        return all(
            proposition.match.relation.name in parts_played(self.draft, things[agent], things[patient])
            for agent in proposition.agents
            for patient in proposition.patients
        )

    def _brought_to_a_stage(self, frame: Frame, things: dict[Argument, Thing]) -> bool:
        """ "Acme has completed six surveys": they are Acme's, and their pages say that they are complete."""
        draft = self.draft
        subjects = [thing for argument, thing in things.items() if argument.slot == "subject"]
        objects = [thing for argument, thing in things.items() if argument.slot == "object"]
        if len(subjects) != 1 or len(objects) != 1 or len(things) != 2 or is_passive(frame.head):
            return False
        doer, done = subjects[0], objects[0]
        # That a person or an outsider has to do with a thing does not say who brought it so far.
        is_body = bool(doer.types) and not any(map(self.catalogue.is_person, doer.types))
        may_claim = doer.term == draft.reader.we or (is_body and done.is_variable)
        if not (may_claim and stage_named(draft, frame.head, done.types)):
            return False
        relate_loosely(draft, done, doer)
        read_details(draft, frame, objects)
        return True

    def _is_elliptic(self, word: Word) -> bool:
        return any(up.is_verb and any(m.lower in IN_TIME for m in up.kids("mark")) for up in word.ancestors())


def _read_time_order(draft: Draft, nouns: NounPhrases, frame: Frame) -> bool:
    """ "The review came before the launch", "It opened two days after Acme did", "The memo came later"."""
    verb, subject = frame.head, next(iter(frame.head.kids("nsubj", "nsubjpass")), None)
    markers = [
        word
        for word in frame.words
        if word.lower in (*IN_TIME, "later", "earlier") or draft.is_a(word, "comparing_in_time")
    ]
    key = _date_named(draft, verb, subject) if subject and markers else None
    if subject is None or key is None:
        return False
    marker = markers[-1]
    clause = marker.head if marker.dep == "mark" else None
    other = subject_of(clause) if clause else next(iter(marker.kids("pobj") or verb.kids("dobj")), None)
    gap = next((a.word for a in frame.arguments if a.word.quantity and a.word.quantity.unit), None)
    if (other and other.period) or not (other or gap):
        return False
    other_key = _other_date(draft, other, clause, verb) if other else "date"
    if other_key is None:
        return False
    draft.use([verb, *markers, *(word for word in frame.words if word.lower in ("place", "than"))])
    draft.use([clause] if clause else [])
    baseline = (
        _when(draft, nouns, other, other_key) if other and other is not gap else _last_event(draft, marker)
    )
    compare(draft, marker, _when(draft, nouns, subject, key), baseline, gap)
    return True


def _date_named(draft: Draft, verb: Word, subject: Word) -> str | None:
    """The key that "opened" or "was published" points at; "date" if the verb says only that it happened."""
    types = draft.reader.types_of(subject.name) if subject.name else frozenset()
    keys = {item.key for item in draft.catalogue.attributes.named(types, "date", [verb.root])}
    says_no_more = not draft.unused([verb]) or draft.is_a(verb, "happening", "comparing_in_time")
    if says_no_more and verb.root not in map(draft.reader.english.root, keys):
        return "date"
    return keys.pop() if len(keys) == 1 else None


def _other_date(draft: Draft, other: Word, clause: Word | None, verb: Word) -> str | None:
    """In "Acme opened before Bolt" and "before Bolt did", the verb holds for both."""
    if clause and clause.root not in grammar("auxiliaries"):
        return _date_named(draft, clause, other)
    return _date_named(draft, verb, other) or (None if clause else "date")


def _when(draft: Draft, nouns: NounPhrases, word: Word, key: str) -> Measure:
    if word.name and word.name.slug:
        return Measure(of=nouns.denote(word).term, attribute=key)
    return event_measure(draft, word)


def _last_event(draft: Draft, marker: Word) -> Measure:
    catalogue = draft.catalogue
    events = [each for each in catalogue.vocabulary.types if catalogue.class_of(each) == "event"]
    earlier = draft.from_context(marker, events)
    return Measure(of=draft.choose([earlier] if earlier else [], "later than what").term, attribute="date")
