"""Write the relation that a verb names into the draft, with all that the clause adds to it."""

from collections.abc import Sequence

from secondsource.agent.engines.local.brain.details import read_details
from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable
from secondsource.agent.engines.local.brain.links import (
    implied_patient,
    relate,
    relate_loosely,
    tense,
    workplace,
)
from secondsource.agent.engines.local.brain.noun_phrases import NounPhrases
from secondsource.agent.engines.local.brain.ordering import compare
from secondsource.agent.engines.local.frames import Argument, Frame, Proposition, frame_of, job_title
from secondsource.graphstore.graph.language.catalogue import Fit
from secondsource.graphstore.graph.language.lexicon import Relation
from secondsource.schemas.assertion import ANY_RELATION, Kind, Measure

IN_TIME = ("before", "after")


class VerbLinks:
    def __init__(self, draft: Draft, nouns: NounPhrases) -> None:
        self.draft, self.catalogue, self.nouns = draft, draft.catalogue, nouns

    def apply(
        self, frame: Frame, proposition: Proposition, things: dict[Argument, Thing], job: Argument | None
    ) -> None:
        draft, match = self.draft, proposition.match
        relation, use = match.relation, match.phrase.use
        agents, patients = ([things[a] for a in side] for side in (proposition.agents, proposition.patients))
        for argument in (a for a in things if a not in (*proposition.agents, *proposition.patients)):
            # "Gave Acme three grants": the third party is joined to the grants.
            if len(patients) == 1 and patients[0].is_variable and things[argument].types:
                relate_loosely(draft, patients[0], things[argument], besides=relation.name)
            else:
                draft.used.discard(argument.word)
        if use == "mutual" and not patients:
            patients = [self._unnamed_event(frame, relation, agents)]
            if not agents:
                draft.use(match.words)
                read_details(draft, frame, patients)
                return
        patients = patients or self._implied(frame, relation, agents, job)
        unfit = [agent for agent in agents if not self.catalogue.fit(relation, agent.types, ())]
        unfit += [p for p in patients if p.is_variable and not self.catalogue.fit(relation, (), p.types)]
        if unfit or not patients or (not agents and proposition.fit is not Fit.RECORDED):
            raise Unreadable(f'whom "{match.words[0].text}" joins')
        if (
            relation.name == "member_of"
            and match.words[0].root == "work"
            and not all(map(self._is_a_body, patients))
        ):
            raise Unreadable(f'whether anyone "{match.words[0].text}" there')
        if use == "denies":
            draft.negated = not draft.negated
        if (
            draft.is_a(frame.head, "having", "equating", "acting_as", "happening")
            and frame.head not in match.words
        ):
            draft.use([frame.head])
        when = tense(draft, frame, frame.head)
        agents = (agents or [draft.variable(frame.head)]) + [
            self.nouns.denote(a.word) for a in self.sharers(frame)
        ]
        self._only(frame, agents, patients)
        links = relate(draft, match, agents, patients, frame, when)
        self._role(frame, job, links, relation.name)
        self._ordered(frame, links, patients)
        if draft.negated and len(links) > 1 and use != "mutual":
            # "Did not back Acme or Bolt" denies each link, not just the pair.
            raise Unreadable("what the negation applies to")
        read_details(draft, frame, patients, links, use)
        if len(agents) > 1 and any(q.kind is Kind.COUNT for q in draft.questions) and not self.sharers(frame):
            raise Unreadable("whether the count is for each or for all")

    def _is_a_body(self, thing: Thing) -> bool:
        return all(self.catalogue.is_body(each) or self.catalogue.is_employer(each) for each in thing.types)

    def _unnamed_event(self, frame: Frame, relation: Relation, agents: list[Thing]) -> Thing:
        """The meeting of "Ann met Bo". A body among the agents is its topic, and leaves their list."""
        events = {page_type for _, page_type in self.catalogue.recorded_ends(relation.name)}
        called = self.catalogue.types_named(self.draft.reader.english.lemma(frame.head.lower, "verb") or "")
        event = self.draft.variable(frame.head, called & events or events)
        for body in [agent for agent in agents if not any(map(self.catalogue.is_person, agent.types))]:
            relate_loosely(self.draft, event, body)
            agents.remove(body)
        return event

    def _implied(
        self, frame: Frame, relation: Relation, agents: list[Thing], job: Argument | None
    ) -> list[Thing]:
        if not agents:
            return []
        if job or relation.name in ("works_at", "member_of"):
            return [workplace(self.draft, agents[0], frame.head)]
        return list(filter(None, [implied_patient(self.draft, relation, agents, frame.head)]))

    def _only(self, frame: Frame, agents: list[Thing], patients: list[Thing]) -> None:
        """ "Only Ann and Bo attended", "Ann founded it alone": the named side is the whole list."""
        draft = self.draft
        for word in draft.unused(draft.sentence.words):
            if draft.is_a(word, "only") and not draft.negated:
                later = [t for t in [*agents, *patients] if t.word.start > word.start]
                nearest = min(later, key=lambda thing: thing.word.start, default=agents[0])
                side = agents if nearest in agents else patients
                if not any(thing.is_variable for thing in side):
                    kinds = {page_type for thing in side for page_type in thing.types if side is patients}
                    answer, anyone = "; ".join(thing.term for thing in side), draft.variable(word, kinds)
                    side[:] = [anyone]
                    draft.use([word])
                    draft.ask(Kind.LIST, subject=anyone.term, answer=answer)

    def _role(self, frame: Frame, job: Argument | None, links: Sequence[str], relation: str) -> None:
        """ "Joined as an editor", or "heads research at Acme"."""
        draft = self.draft
        field = [
            w
            for w in draft.unused(frame.words)
            if w.dep in ("dobj", "compound") and not w.kids("det", "poss")
        ]
        title = (
            job_title(frame_of(job.word, self.nouns.is_thing)) if job else field if relation == "led" else []
        )
        draft.use(title)
        for term in links if title else ():
            role = " ".join(["head of"] * (job is None) + [word.text for word in title])
            changed = {"role": role, "relation": ANY_RELATION}
            draft.links[int(term[1:]) - 1] = draft.link_at(term).model_copy(update=changed)

    def _ordered(self, frame: Frame, links: Sequence[str], patients: Sequence[Thing]) -> None:
        """ "Acme was sold before Bolt was", "Ann joined before the review"."""
        draft = self.draft
        marker = next((word for word in draft.unused(frame.words) if word.lower in IN_TIME), None)
        names = [
            w for w in draft.sentence.words if marker and w.start > marker.start and w.name and w.name.slug
        ]
        if marker is None or len(links) != 1 or len(names) != 1:
            return
        link, other = draft.link_at(links[0]), self.nouns.denote(names[0])
        baseline = Measure(of=other.term, attribute="date")
        subject = next((self.nouns.bound.get(a.word) for a in frame.having("subject")), None)
        if subject and subject.types == other.types:
            end = "target" if subject in patients else "source"
            rest = {
                k: draft.variable(marker).term
                for k in ("source", "target")
                if getattr(link, k).startswith("?")
            }
            draft.links.append(link.model_copy(update={**rest, end: other.term}))
            baseline = Measure(of=f"#{len(draft.links)}", attribute="date")
        compare(draft, marker, Measure(of=links[0], attribute="date"), baseline, None)

    def sharers(self, frame: Frame) -> list[Argument]:
        """The "as Bolt" of "the same suppliers as Bolt", wherever the parser hung it."""
        same = [word for word in self.draft.sentence.words if word.lower == "same"]
        marks = [w for w in self.draft.sentence.words if same and w.lower == "as" and w.start > same[0].start]
        found = []
        for mark in marks[:1]:
            for name in mark.kids("pobj"):
                if frame.head in mark.ancestors():
                    mark.attach(frame.head, "prep")
                    self.draft.use(same)
                    found = [a for a in frame.arguments if a.word is name] or [Argument("as", name)]
        frame.arguments += [argument for argument in found if argument not in frame.arguments]
        return found
