"""A question and its short answer, as the one statement that they make."""

from collections.abc import Sequence

from secondsource.agent.engines.local.extraction.fields import yes_or_no
from secondsource.agent.engines.local.extraction.pieces import Wording, render
from secondsource.tools.english.clauses import SUBJECTS, is_clause
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Sentence, Word
from secondsource.tools.text.negation import negators

_ASKING = ("who", "whom", "what", "which", "where", "when", "how", "why")


def is_question(sentence: Sentence) -> bool:
    return sentence.words[-1].text == "?"


def answered(question: Sentence, reply: Sentence) -> tuple[str, Sequence[Word]] | None:
    """The statement, and the words of the reply that make it. None if the reply speaks for itself."""
    asked = list(question.words[:-1])
    said = list(reply.words[:-1] if reply.words[-1].text in ".!:;—" else reply.words)
    if not asked or not said or is_question(reply):
        return None
    comma = next((at for at, word in enumerate(said) if word.text == ","), len(said))
    is_open = asked[0].lower in _ASKING
    for part in () if is_open else (said, said[:comma]):
        if (is_yes := yes_or_no(render(part))) is not None:
            plain = _in_order(asked, is_yes)
            return render(plain or [*asked, ":", "yes" if is_yes else "no"]), part
    if is_clause(reply) or reply.words[-1].text == ":":
        return None
    return render(
        (_filled(asked, said) if is_open else None) or [*(_in_order(asked) or asked), ":", *said]
    ), said


def presumed(question: Sentence) -> str:
    """What "Why did sales fall?" takes to be so. Empty if the question takes nothing for granted."""
    first, *rest = question.words[:-1] or question.words
    asks_of_the_past = first.lower in ("how", "when", "where") and rest and rest[0].lower == "did"
    if not rest or rest[0].lower in grammar("modals") or not (first.lower == "why" or asks_of_the_past):
        return ""
    return render(_in_order(rest) or ())


def _is_auxiliary(word: Word) -> bool:
    return word.lower in grammar("modals") or word.root in ("be", "have", "do", "doe")


def _in_order(asked: Sequence[Word], is_yes: bool = True) -> Wording | None:
    """ "Is Acme open" as "Acme is open"."""
    verb, *rest = asked
    if not rest or not _is_auxiliary(verb):
        return None
    subject = next((word for word in rest if word.dep in SUBJECTS), rest[0] if rest[0].name else None)
    if subject is None:
        return None
    last = subject if subject.name or subject.subtree()[-1] is rest[-1] else subject.subtree()[-1]
    cut = rest.index(last if last in rest else subject) + 1
    named = [word for word in rest[:cut] if word.lower not in negators()]
    return [*named, verb.lower, *([] if is_yes else ["not"]), *rest[cut:]]


def _filled(asked: Sequence[Word], said: Sequence[Word]) -> Wording | None:
    """With the reply in the place of the word that asks."""
    verb = next((at for at, word in enumerate(asked) if at and (word.is_verb or _is_auxiliary(word))), None)
    if verb is None:
        return None
    asking, rest = asked[0].lower, asked[verb:]
    counts = asking == "how" and asked[1].lower in ("many", "much")
    reply = [*said, *(asked[2:verb] if counts and len(said) == 1 else ())]
    is_inverted = _is_auxiliary(rest[0]) and any(word.dep in SUBJECTS for word in rest[1:])
    if asking in ("who", "what", "which") and (not is_inverted or rest[0].root == "be"):
        return [*reply, *rest]
    link = {"where": ["in"], "when": ["in"], "why": ["because of"]}.get(asking, [])
    plain = _in_order(rest)
    has_its_own = said[0].pos in ("ADP", "SCONJ")
    return [*plain, *([] if has_its_own else link), *reply] if plain else None
