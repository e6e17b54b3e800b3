"""The grammar round a pronoun, which holds whatever the pronoun refers to."""

from secondsource.agent.engines.local.extraction.pieces import listed
from secondsource.tools.english.syntax import Word


def agreeing(word: Word, parts: list[Word | str]) -> list[Word | str]:
    """Once "we" is spelled out as a name, its verb is singular."""
    if word.lower != "we" or word.head is None:
        return parts
    verb = min([word.head, *word.head.kids("aux", "auxpass")], key=lambda each: each.start)
    singular = listed("agreement").get(verb.lower) or (f"{verb.text}s" if verb.tag == "VBP" else verb.text)
    return [singular if part is verb else part for part in parts]


def is_dummy(it: Word) -> bool:
    """ "It is hard to say", "it took her a year to finish"."""
    verb = it.head
    if verb is not None and verb.kids("ccomp") and (it.dep == "nsubjpass" or verb.lower in ("'s", "’s")):
        return True
    return (
        it.dep == "nsubj"
        and verb is not None
        and bool(verb.kids("xcomp", "ccomp"))
        and verb.root in ("be", "take", "seem")
    )
