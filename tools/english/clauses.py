"""What a parse tree says about a clause: its subject, polarity, mood and tense."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal

from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Sentence, Word
from secondsource.tools.text.hedging import hedge_words
from secondsource.tools.text.negation import Negation, negators

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")


def conjuncts(word: Word) -> list[Word]:
    """A word and those joined to it in a list. The parser often takes a comma list for appositions."""
    found = [word]
    for member in found:
        found += [child for child in member.kids("conj") if child.is_verb == word.is_verb]
        if member.name:
            found += [
                child for child in member.kids("appos", "npadvmod") if child.name and child.kids("conj")
            ]
    return sorted(found, key=lambda member: member.start)


def subject_of(verb: Word) -> Word | None:
    """A verb's own subject, the one it shares with a joined verb, or the noun that its clause describes."""
    own = next(iter(verb.kids(*SUBJECTS)), None)
    if verb.dep in ("relcl", "acl") and (own is None or own.lower in grammar("relative_pronouns")):
        return verb.head
    if own is None and verb.dep == "conj" and verb.head is not None and verb.head.is_verb:
        return subject_of(verb.head)
    return own


def auxiliaries(verb: Word) -> list[Word]:
    """A verb's auxiliaries, including those that it shares: "was founded and run by"."""
    own = verb.kids("aux", "auxpass")
    shares = verb.dep == "conj" and not own and not verb.kids(*SUBJECTS)
    if shares and verb.head is not None and verb.head.is_verb and verb.tag == verb.head.tag:
        return auxiliaries(verb.head)
    return own


def is_passive(verb: Word) -> bool:
    if verb.lower in grammar("adjectival"):
        return False
    reduced = verb.tag == "VBN" and verb.dep == "acl"
    return reduced or bool(verb.kids("agent")) or any(word.dep == "auxpass" for word in auxiliaries(verb))


def is_finite(verb: Word) -> bool:
    return verb.is_verb and any(
        word.tag in ("VBD", "VBZ", "VBP", "MD") for word in [verb, *auxiliaries(verb)]
    )


def is_clause(sentence: Sentence) -> bool:
    return any(is_finite(word) and word.kids(*SUBJECTS) for word in sentence.words)


def tense_of(verb: Word) -> Literal["present", "perfect", "past"]:
    first = [*auxiliaries(verb), verb][0]
    if first.tag in ("VBD", "VBN"):
        return "past"
    return "perfect" if first is not verb and first.root == "have" else "present"


@cache
def doubts() -> frozenset[str]:
    """The words that leave a statement less than asserted: "reportedly", "almost", "untrue"."""
    return hedge_words() | grammar("unreal") | negators(Negation.FALSITY)


def is_asserted(verb: Word) -> bool:
    """False under a modal, a condition, a question, or another verb ("hopes to", "denied that")."""
    for word in [verb, *verb.ancestors()]:
        lowers = {child.lower for child in [*word.children, *auxiliaries(word)] if child.pos != "PROPN"}
        if lowers & (grammar("modals") | grammar("conditions") | doubts() | {"?"}):
            return False
        if word.is_verb and word.dep in ("xcomp", "ccomp", "pcomp", "csubj", "oprd"):
            return False
        if word.is_verb and any(helper.tag == "TO" for helper in auxiliaries(word)):
            return False
    return True


def is_quoted(word: Word, among: Sequence[Word]) -> bool:
    before = [other.text for other in among if other.start < word.start]
    return before.count('"') % 2 == 1 or before.count("“") > before.count("”")


def who_does_what(sentence: Sentence) -> Iterator[tuple[str, str, str]]:
    """The agent, the verb's root and the patient, wherever a verb joins two names."""

    def label(word: Word) -> str:
        return (word.name.slug if word.name else None) or word.lower

    for verb in (word for word in sentence.words if word.is_verb and word.root != "be"):
        subject = subject_of(verb)
        others = [
            *verb.kids("dobj"),
            *(noun for kid in verb.kids("prep", "agent") for noun in kid.kids("pobj")),
        ]
        for one in conjuncts(subject) if subject else ():
            for other in (member for noun in others for member in conjuncts(noun)):
                by_agent = other.head is not None and other.head.dep == "agent"
                if one.name and other.name and not any(up.lower == "with" for up in other.ancestors()):
                    yield (
                        (label(other), verb.root, label(one))
                        if by_agent
                        else (label(one), verb.root, label(other))
                    )
