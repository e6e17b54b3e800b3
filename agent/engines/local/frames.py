"""Frames: a verb or noun, the words that shade it, and the things, figures and dates that it joins.

"Ann has a seat on Acme's board" is one frame, of the words has, seat, on and board. Reading those as a bag
spares us a rule for each phrasing, and most of the parser's doubts about what attaches where.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from secondsource.graphstore.graph.language.catalogue import Catalogue, Fit, Match, Types
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.tools.english.clauses import conjuncts, doubts, is_passive
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Word
from secondsource.tools.text.negation import negators

_SLOTS = {
    "nsubj": "subject",
    "nsubjpass": "subject",
    "dobj": "object",
    "dative": "to",
    "attr": "complement",
    "acomp": "complement",
    "oprd": "complement",
    "poss": "owner",
    "compound": "modifier",
    "nmod": "modifier",
    "amod": "modifier",
    "nummod": "number",
    "relcl": "clause",
    "acl": "clause",
    "appos": "apposition",
}
COMPANIONS = ("with", "alongside")


@dataclass(eq=False)
class Argument:
    slot: str
    """subject, object, complement, owner, modifier, number, clause, or the preposition."""
    word: Word
    types: Types = ()


@dataclass
class Frame:
    head: Word
    words: list[Word] = field(default_factory=list)
    arguments: list[Argument] = field(default_factory=list)

    def having(self, *slots: str) -> list[Argument]:
        return [argument for argument in self.arguments if argument.slot in slots]

    def says(self, word_list: str) -> list[Word]:
        return [word for word in self.words if word.lower in grammar(word_list)]

    @property
    def doubts(self) -> list[Word]:
        return [word for word in self.words if word.lower in doubts()]

    @property
    def negators(self) -> list[Word]:
        return [word for word in self.words if word.lower in negators()]


@dataclass(frozen=True)
class Proposition:
    """A relation, with the things that act in it and those that are acted on."""

    match: Match
    agents: tuple[Argument, ...]
    patients: tuple[Argument, ...]
    fit: Fit

    @property
    def merit(self) -> tuple[int, bool, bool, int, int]:
        phrase = self.match.phrase
        content = len(set(phrase.roots) - grammar("plain_prepositions"))
        return content, self.fit > Fit.PLAUSIBLE, not phrase.loose, self.fit, len(phrase.roots)


def frame_of(head: Word, is_thing: Callable[[Word], bool]) -> Frame:
    frame = Frame(head, [head])
    _collect(frame, head.children, "", is_thing)
    return frame


def _collect(frame: Frame, children: Sequence[Word], outer: str, is_thing: Callable[[Word], bool]) -> None:
    for child in children:
        if child.dep == "conj" and child.head is frame.head:
            continue
        slot = _SLOTS.get(child.dep, outer)
        if child.dep in ("prep", "agent") or (child.pos == "ADP" and child.children):
            slot = child.lower
        if slot == "clause" and child.is_verb and child.head is frame.head:
            frame.arguments.append(Argument(slot, child))
        elif child.mark or (is_thing(child) and not _is_remit(child)):
            members = conjuncts(child)
            frame.arguments += [Argument(slot, member) for member in members]
            # A phrase that hangs on a name or figure belongs to the clause: "joined Acme in May".
            for member in members:
                if member.mark and not _counts_a_set(member):
                    inner = [word for word in member.children if word not in members]
                    lifted = [word for word in inner if not member.name or _follows_as_its_own(word, member)]
                    _collect(frame, lifted, slot, is_thing)
        else:
            frame.words.append(child)
            _collect(frame, child.children, "" if slot == "clause" else slot, is_thing)


def _follows_as_its_own(word: Word, name: Word) -> bool:
    """The parser hangs the sum of "gave Acme $5M" on the name."""
    return word.dep in ("prep", "npadvmod") or (word.quantity is not None and word.start > name.start)


def _is_remit(word: Word) -> bool:
    """The "sales" of "head of sales" is part of a title."""
    of = word.head
    bare = word.is_noun and not word.kids("det", "poss", "nummod") and of is not None and of.lower == "of"
    return bool(bare and of and of.head and of.head.lower in nouns("heads"))


def _counts_a_set(word: Word) -> bool:
    return word.quantity is not None and any(child.lower == "of" for child in word.kids("prep"))


def propositions(frame: Frame, things: Sequence[Argument], catalogue: Catalogue) -> list[Proposition]:
    """The relations that a verb's frame may state, best first. Direction comes from the grammar."""
    found = []
    for match in catalogue.verb_matches(frame.words):
        agents, patients = _cast(frame, match, things, catalogue)
        fit = catalogue.fit(match.relation, _types(agents), _types(patients))
        if set(match.phrase.roots) <= grammar("plain_prepositions") | {"there"}:
            # "Is at Acme" says something; the "with" of "is in talks with Acme" does not.
            own = [word for word in frame.head.children if word.root == match.phrase.roots[0]]
            own = [word for word in own if word.start > frame.head.start]
            joined = any(t.word.head in own for t in (*agents, *patients)) or any(
                w.lower == "there" for w in own
            )
            if not (agents and joined and frame.head.root in ("be", "remain", "stay")):
                continue
        if (
            match.phrase.use in ("begins", "ends")
            and not any(map(catalogue.is_person, _types(agents)))
            and _types(agents)
        ):
            continue
        if match.phrase.use == "passives" and (agents or not is_passive(frame.head)):
            continue
        if fit is not Fit.NONE and not (match.phrase.loose and fit is Fit.RECORDED_BACKWARDS):
            found.append(Proposition(match, tuple(agents), tuple(patients), fit))
    found.sort(key=lambda proposition: proposition.merit, reverse=True)
    return [
        c for at, c in enumerate(found) if all(c.match.relation is not o.match.relation for o in found[:at])
    ]


def _types(arguments: Sequence[Argument]) -> Types:
    return {page_type for argument in arguments for page_type in argument.types}


def _cast(
    frame: Frame, match: Match, things: Sequence[Argument], catalogue: Catalogue
) -> tuple[list[Argument], list[Argument]]:
    def having(*slots: str) -> list[Argument]:
        return [thing for thing in things if thing.slot in slots]

    def of_class(name: str) -> list[Argument]:
        return [thing for thing in things if any(catalogue.class_of(t) == name for t in thing.types)]

    use, subjects = match.phrase.use, having("subject")
    if match.relation.on == ("event",) and (use == "mutual" or match.relation.name == "attended"):
        events = of_class("event")
        return [thing for thing in things if thing not in events], events
    if use in ("begins", "ends") and of_class("person"):
        people = [thing for thing in of_class("person") if not thing.word.is_plural]
        return people, _first_slot([thing for thing in things if thing not in people])
    if use == "objects":
        return having("owner", "modifier", "of"), subjects or having("complement", "in", "at", "on", "object")
    others = [thing for thing in things if thing.slot != "subject"]
    names_a_side = use == "reversed" and len(match.words) > 1
    if is_passive(frame.head) and not names_a_side:
        agents, patients = having("by", *COMPANIONS), subjects
    elif match.phrase.roots == ("by",):
        agents, patients = having("by"), subjects
    elif not subjects and match.words[0].is_noun:
        agents = having("by") or having("owner")
        patients = _first_slot([thing for thing in things if thing not in agents])
    else:
        patients = _first_slot([thing for thing in others if thing.slot not in COMPANIONS]) or others
        agents = subjects + [thing for thing in having(*COMPANIONS) if thing not in patients]
    return (patients, agents) if use == "reversed" else (agents, patients)


def _first_slot(things: Sequence[Argument]) -> list[Argument]:
    # Of two objects, the first is the one given to: "gave Acme a grant".
    direct = [thing for thing in things if thing.slot == "object"]
    direct = [thing for thing in direct if not thing.word.name] or direct
    return direct or [thing for thing in things if thing.slot == things[0].slot]


def agent_match(frame: Frame, agent: Types, patient: Types, catalogue: Catalogue) -> Match | None:
    """The relation that a noun's bearer acts in. None for a mere job, such as "head of research"."""
    is_job = catalogue.is_job(frame.head.lower)
    title, ranked = job_title(frame), []
    for match in catalogue.noun_matches(frame.head, frame.words):
        relation, loose = match.relation, match.phrase.loose
        fit = catalogue.fit(relation, agent, patient)
        plain = all(word in match.words or word.root in relation.extras | relation.personal for word in title)
        usable = fit is Fit.RECORDED or (fit is not Fit.NONE and not (loose and is_job))
        if match.phrase.use == "agents" and usable and (plain or not is_job):
            ranked.append(((len(match.words), fit, not loose), match))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def job_title(frame: Frame) -> list[Word]:
    """The words of a title: "deputy head of research" out of "our former deputy head of research"."""
    skipped = grammar("now") | grammar("ended") | grammar("empty") | {"only", "sole", "new"}
    head = frame.head
    modifiers = [word for kid in head.kids("compound", "amod", "nmod") for word in kid.subtree()]
    before = [word for word in modifiers if word in frame.words and not word.is_punctuation]
    after = [
        word
        for preposition in head.kids("prep")
        if preposition.lower in ("of", "in", "for")
        if any(noun in frame.words and not noun.kids("det", "poss") for noun in preposition.kids("pobj"))
        for word in preposition.subtree()
        if word in frame.words and (word is preposition or word.pos != "ADP")
    ]
    return [word for word in [*before, head, *after] if word is head or word.lower not in skipped]
