"""The relations that a page's sentences state, minding subject, pronouns, negation and tense."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from secondsource.agent.engines.local.derive.facts import Fact, Origin, is_over, iso
from secondsource.agent.engines.local.frames import (
    Argument,
    Frame,
    Proposition,
    agent_match,
    frame_of,
    job_title,
    propositions,
)
from secondsource.graphstore.graph.brain.records import PagePassage
from secondsource.graphstore.graph.language.catalogue import Fit
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.clauses import conjuncts, is_asserted, is_passive, subject_of, tense_of
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Sentence, Word
from secondsource.tools.text.negation import negators

_COPULAS = ("be", "becom", "remain")
_HIRES = ("hire", "appoint", "recruit")
_APPOINTS = ("appoint", "make", "elect", "name")
_HOLDS_AS = ("serv", "act", "work", "join", "employ", "start", *_HIRES)


class Referents:
    def __init__(self, sentence: Sentence, page: str, reader: Reader, other: str | None) -> None:
        """`other` is someone else who was the subject of an earlier sentence."""
        self.sentence, self.page, self.reader, self.other = sentence, page, reader, other
        self.catalogue, self.page_type = reader.catalogue, reader.names.type_of(page)

    def standing_alone(self, named: frozenset[str]) -> str:
        """The sentence with titles for its pronouns, and with its page if it does not name that."""
        source, parts, position = self.sentence.source, [], self.sentence.words[0].start
        for word in self.sentence.words:
            meant = self.meaning(word)
            if meant:
                title = self.reader.names.title(meant)
                start = word.start if word.name else min(w.start for w in [word, *word.kids("det")])
                parts += [
                    source[position:start],
                    f"{title}'s" if word.dep == "poss" and word.pos == "PRON" else title,
                ]
                position = word.end
        text = "".join([*parts, source[position : self.sentence.words[-1].end]]).rstrip(";")
        title, first = self.reader.names.title(self.page), self.sentence.words[0]
        if self.page in named:
            return text
        lowered = text if first.mark or first.text.isupper() else text[0].lower() + text[1:]
        if self.catalogue.class_of(self.page_type) == "event":
            return f"At the {title}, {lowered}"
        return f"{title}: {text}"

    def meaning(self, word: Word) -> str | None:
        """The page that a word stands for, if that is clear."""
        about_person = self.catalogue.is_person(self.page_type)
        if word.name:
            return word.name.slug
        if word.lower in grammar("we"):
            return self.reader.we
        if word.lower in grammar("i"):
            return self.page if about_person else None
        if word.lower in grammar("he_or_she"):
            return self._pronoun(word, person=True)
        if word.lower in grammar("it"):
            return self._pronoun(word, person=False)
        definite = [kid.lower for kid in word.kids("det", "amod", "compound")] in (["the"], ["this"])
        if (
            word.is_noun
            and definite
            and not word.is_plural
            and self.catalogue.can_call(self.page_type, word.lower)
        ):
            return self.page
        return None

    def _pronoun(self, word: Word, person: bool) -> str | None:
        is_person = self.reader.names.is_person
        earlier = [
            w for w in self.sentence.words if w.end <= word.start and w.name and w.name.person == person
        ]
        subjects = [w.name.slug for w in earlier if w.name and w.dep.startswith("nsubj")]
        rival = [slug for slug in [self.other] if slug and is_person(slug) == person]
        if is_person(self.page) == person and not (person and (subjects or rival)):
            return self.page
        nearest = [*rival, *(w.name.slug for w in earlier if w.name), *subjects]
        return nearest[-1] if nearest else None


@dataclass(frozen=True)
class PageSentence:
    """One sentence of a page."""

    passage: PagePassage
    text: str
    """Worded to stand alone: pronouns are names, and a missing subject is the page's."""
    named: frozenset[str]
    facts: tuple[Fact, ...]
    actors: frozenset[str]
    """Those who are the subject of an active verb."""
    denies: bool
    past: bool
    date: str

    @property
    def origin(self) -> Origin:
        return Origin(self.passage.page, self.passage.line, self.passage.quote, prose=True)


class SentenceReading:
    def __init__(self, sentence: Sentence, passage: PagePassage, reader: Reader, other: str | None) -> None:
        self.sentence, self.passage, self.reader = sentence, passage, reader
        self.catalogue, self.page = reader.catalogue, passage.page
        self.page_type = reader.names.type_of(self.page)
        self._referents = Referents(sentence, self.page, reader, other)
        self._meaning = self._referents.meaning

    def said(self) -> PageSentence:
        words = self.sentence.words
        facts = [fact for word in words if word.is_verb for fact in self._from_verb(word)]
        facts += [fact for word in words if self._is_agent_noun(word) for fact in self._from_noun(word)]
        named = frozenset(filter(None, map(self._meaning, words)))
        dates = [iso(word.period) for word in words if word.period]
        past = self.sentence.root.is_verb and tense_of(self.sentence.root) == "past"
        when = dates[0] if len(dates) == 1 else self.passage.date
        subjects = [member for word in words if word.dep == "nsubj" for member in conjuncts(word)]
        actors = frozenset(filter(None, map(self._meaning, subjects)))
        denies = any(word.lower in negators() or word.root in grammar("refusals") for word in words)
        facts += self._shares_listed() if not (facts or denies) else []
        text = self._referents.standing_alone(named)
        return PageSentence(self.passage, text, named, tuple(facts), actors, denies, past, when)

    def _shares_listed(self) -> list[Fact]:
        """On the page of a deal or grant, "Acme £600k" with no verb is Acme's share of it."""
        words = self.sentence.words
        if not self.catalogue.is_dealing(self.page_type) or any(word.is_verb for word in words):
            return []
        relation = "invested_in" if "invested_in" in self.catalogue.ends else "funded"
        marked = [word for word in words if word.mark]
        return [
            Fact(name.name.slug, relation, self.page, self._origin(), details={"amount": figure.text})
            for name, figure in pairwise(marked)
            if name.name and name.name.slug and figure.quantity and figure.quantity.unit.isupper()
        ]

    def _is_agent_noun(self, word: Word) -> bool:
        if not word.is_noun or word.dep == "compound":
            return False
        matches = self.catalogue.noun_matches(word, word.children)
        return self.catalogue.is_job(word.lower) or any(match.phrase.use == "agents" for match in matches)

    def _is_thing(self, word: Word) -> bool:
        relative = word.lower in grammar("relative_pronouns") and word.pos == "PRON"
        return relative or word.pos == "PRON" or self._is_agent_noun(word) or self._meaning(word) is not None

    def _resolved(self, arguments: Sequence[Argument]) -> dict[Argument, str]:
        found = {}
        for argument in arguments:
            word = argument.word
            if word.lower in grammar("relative_pronouns"):
                word = next((up.head for up in word.ancestors() if up.dep == "relcl" and up.head), word)
            # "Backed by one angel, Ann Lee".
            for meant in (
                [word] if self._meaning(word) else [m for a in word.kids("appos") for m in conjuncts(a)]
            ):
                slug = self._meaning(meant) or (meant.text if meant.name and not meant.name.slugs else None)
                if slug:
                    page_type = self.reader.names.type_of(slug)
                    found[Argument(argument.slot, meant, {page_type} - {""})] = slug
        return found

    def _frame(self, verb: Word) -> Frame:
        frame = frame_of(verb, self._is_thing)
        subject = subject_of(verb)
        if subject and not frame.having("subject") and subject not in frame.words:
            frame.arguments += [Argument("subject", member) for member in conjuncts(subject)]
        return frame

    def _from_verb(self, verb: Word) -> Iterator[Fact]:
        if verb.dep in ("aux", "auxpass", "amod") or not is_asserted(verb):
            return
        frame = self._frame(verb)
        # A second verb or noun that we cannot read may change everything: "held talks about buying".
        frame.words = [word for word in frame.words if self._belongs(word, verb)]
        things = self._resolved([a for a in frame.arguments if self._belongs(a.word, verb)])
        best = propositions(frame, list(things), self.catalogue)
        best = [proposition for proposition in best if self._is_whole(proposition, frame, things)]
        if not best or (len(best) > 1 and best[0].merit == best[1].merit and best[0].fit < Fit.RECORDED):
            return
        proposition = best[0]
        patients = [things[patient] for patient in proposition.patients] or [self.page]
        for agent in proposition.agents:
            for patient in patients:
                yield self._fact(things[agent], proposition, patient, frame)

    def _belongs(self, word: Word, verb: Word) -> bool:
        for up in [word, *word.ancestors()]:
            if up is verb:
                return True
            if up.is_verb and up.dep not in ("aux", "auxpass", "amod"):
                return False
        return True

    def _is_whole(self, proposition: Proposition, frame: Frame, things: dict[Argument, str]) -> bool:
        """Whether the relation accounts for the verb, its subject and its object."""
        match, relation = proposition.match, proposition.match.relation
        if not proposition.agents or proposition.fit is Fit.RECORDED_BACKWARDS or frame.doubts:
            return False
        if not proposition.patients:
            fit = self.catalogue.fit(relation, proposition.agents[0].types, {self.page_type})
            unread = [
                a
                for a in frame.having("object", "subject", "in", "at")
                if not (a.word.period or a.word.quantity)
            ]
            weak = fit is Fit.NONE or (match.phrase.loose and fit is not Fit.RECORDED)
            if self.page in things.values() or weak or {a.word for a in unread} - {a.word for a in things}:
                return False
        # "Came up" is not "came".
        if any(
            word not in match.words and word.lower not in ("along", "in") for word in frame.head.kids("prt")
        ):
            return False
        light = frame.head.root in grammar("auxiliaries") | grammar("light_verbs")
        core = [word for word in frame.words if word.dep in ("nsubj", "nsubjpass", "dobj", "attr", "acomp")]
        known = {word.root for word in match.words} | relation.extras | relation.personal
        ends = [argument.word for argument in (*proposition.agents, *proposition.patients)]
        direct = all(noun.root in known for noun in map(_noun_modified, ends) if noun)
        return (light or frame.head in match.words) and direct and all(word.root in known for word in core)

    def _fact(self, agent: str, proposition: Proposition, patient: str, frame: Frame) -> Fact:
        use = proposition.match.phrase.use
        fact = self._dated(
            Fact(agent, proposition.match.relation.name, patient, self._origin()), frame, frame.head, use
        )
        denied = bool(frame.negators) != (use == "denies")
        if denied and any(word.lower == "longer" for word in frame.words):
            return replace(fact, ended=True)
        sums = [a.word.text for a in frame.arguments if a.word.quantity and a.word.quantity.unit.isupper()]
        paid = {"amount": sums[0]} if len(sums) == 1 and proposition.match.relation.through else {}
        return replace(fact, denied=denied, details=paid)

    def _from_noun(self, noun: Word) -> Iterator[Fact]:
        """ "Ann is Acme's chair", "Acme chair Ann", "Ann joined Acme as chair"."""
        frame = frame_of(noun, self._is_thing)
        holders, verb = self._holders(noun)
        outer = self._frame(verb) if verb else Frame(noun)
        if frame.doubts or outer.doubts or (verb and not is_asserted(verb)):
            return
        agents = self._resolved([Argument("subject", holder) for holder in holders])
        near = [
            a for a in frame.arguments if a.slot in ("owner", "modifier", "of", "at", "in", "to", "for", "on")
        ]
        far = [
            a for a in outer.arguments if a.word not in holders and a.slot != "with" and a.word is not noun
        ]
        patients = self._resolved(near) or {
            a: s for a, s in self._resolved(far).items() if s not in agents.values()
        }
        if not patients and not any(not a.word.period for a in near) and self.page not in agents.values():
            patients = {Argument("of", noun, {self.page_type}): self.page}
        both = Frame(noun, [*frame.words, *outer.words], [*frame.arguments, *outer.arguments])
        for agent, source in agents.items():
            for patient, target in patients.items():
                relation, role = self._relation_of(frame, agent, patient)
                if relation and source != target:
                    fact = Fact(source, relation, target, self._origin(), role, denied=bool(both.negators))
                    begins = verb is not None and verb.root in ("join", "becom", *_HIRES, *_APPOINTS)
                    yield self._dated(fact, both, verb, "begins" if begins else "agents")

    def _holders(self, noun: Word) -> tuple[list[Word], Word | None]:
        """Who is called by this noun, and the verb that says so."""
        head = noun.head
        if head is None:
            return [], None
        if noun.dep in ("title", "appos") and head.name and not (noun.is_plural and not head.kids("conj")):
            return [head], None
        if noun.dep == "conj" and head.is_noun:
            return self._holders(head)
        if noun.dep == "pobj" and head.lower == "of" and head.head and head.head.lower == "one":
            return self._holders(head.head)
        if noun.dep in ("nsubj", "nsubjpass") and head.root in _COPULAS:
            return [member for attr in head.kids("attr") for member in conjuncts(attr)], head
        verb = head if noun.dep in ("attr", "oprd") and head.root in (*_COPULAS, *_APPOINTS) else None
        if noun.dep == "pobj" and head.lower == "as":
            verb = next((up for up in head.ancestors() if up.is_verb), None)
            verb = verb if verb and verb.root in _HOLDS_AS else None
        if verb is None:
            return [member for name in noun.kids("appos") for member in conjuncts(name)], None
        hires = verb.root in (*_HIRES, "employ") and not is_passive(verb)
        holder = next(iter(verb.kids("dobj")), None) if hires else subject_of(verb)
        return (conjuncts(holder) if holder else []), verb

    def _relation_of(self, frame: Frame, agent: Argument, patient: Argument) -> tuple[str, str]:
        catalogue = self.catalogue
        if match := agent_match(frame, agent.types, patient.types, catalogue):
            backwards = catalogue.fit(match.relation, agent.types, patient.types) is Fit.RECORDED_BACKWARDS
            return "" if backwards else match.relation.name, ""
        if not catalogue.is_job(frame.head.lower):
            return "", ""
        title = " ".join(word.text for word in job_title(frame))
        fits = {
            name: catalogue.fit(catalogue.relations[name], agent.types, patient.types)
            for name in ("works_at", "member_of")
        }
        relation = max(fits, key=lambda name: fits[name])
        holds_job = any(map(catalogue.is_person, agent.types)) and fits[relation] is not Fit.NONE
        return (relation, title) if holds_job else ("", "")

    def _origin(self) -> Origin:
        return Origin(self.page, self.passage.line, self.passage.quote, prose=True)

    def _dated(self, fact: Fact, frame: Frame, verb: Word | None, use: str) -> Fact:
        dates = {"since": "", "until": "", "date": ""}
        when = {"begins": "since", "ends": "until"}.get(use, "date")
        if self.passage.kind == "timeline":
            dates[when] = self.passage.date
        ranges = [Argument("", w) for w in self.sentence.words if w.period and w.period.precision == "range"]
        applies = len(ranges) == 1 and use != "begins"
        for argument in [*frame.arguments, *(ranges if applies else ())]:
            period = argument.word.period
            if period and period.precision == "range":
                dates |= {"since": str(period.first.year), "until": str(period.last.year)}
            elif period and argument.slot not in ("before", "after", "by"):
                ends = any(up.lower in ("until", "till") for up in argument.word.ancestors())
                ends |= any(
                    kid.lower == "until" for up in argument.word.ancestors() for kid in up.kids("mark")
                )
                slot = "until" if ends or argument.slot == "to" else argument.slot
                dates[{"since": "since", "from": "since", "until": "until"}.get(slot, when)] = iso(period)
        target_type = self.reader.names.type_of(fact.target)
        lasting = self.catalogue.relations[fact.relation].lasting and not self.catalogue.is_momentary(
            target_type
        )
        past = verb is not None and tense_of(verb) == "past" and use != "begins" and not frame.says("now")
        ended = use == "ends" or (lasting and (past or bool(frame.says("ended")) or self.passage.superseded))
        return replace(
            fact,
            since=dates["since"],
            until=dates["until"],
            date=dates["date"],
            ended=ended or is_over(dates["until"], self.reader.today),
        )


def _noun_modified(word: Word) -> Word | None:
    """The "notes" of "Ann's notes" and "the notes of Ann", which is what the verb bears on."""
    head = word.head
    if word.dep == "pobj" and head and head.lower == "of" and head.head and head.head.is_noun:
        return head.head
    return head if word.dep in ("poss", "compound") else None
