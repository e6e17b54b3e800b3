"""A piece of a sentence that can be true or false by itself, and its wording when it stands alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from secondsource.schemas.claim import AsideReason
from secondsource.tools.english.clauses import SUBJECTS, auxiliaries, is_finite, subject_of
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Word
from secondsource.tools.text.words import word_lists

Wording = Sequence[Word | str]


@dataclass(frozen=True)
class Piece:
    head: Word
    words: tuple[Word, ...]
    """Its own words, which give its span."""
    wording: Wording
    """With the words that it borrows from the rest of the sentence."""
    aside: AsideReason | None = None


def listed(name: str) -> Any:
    """An entry of data/splitting.toml."""
    return word_lists(__package__, "splitting")[name]


def own_words(head: Word, cuts: set[Word]) -> list[Word]:
    found = [head]
    for word in found:
        found += [child for child in word.children if child not in cuts]
    return sorted(found, key=lambda word: word.start)


def trimmed(words: Sequence[Word]) -> list[Word]:
    """Without the punctuation, joiners and openers at either end."""
    kept = list(words)
    while kept:
        comma = next((at for at, word in enumerate(kept) if word.text == ","), 0)
        if _only_joins(kept[0]):
            kept = kept[1:]
        elif comma and _only_steers(kept[:comma]):
            kept = kept[comma + 1 :]
        else:
            break
    while kept and (kept[-1].text in ",;:.—–(!" or kept[-1].dep == "cc"):
        kept.pop()
    if kept and kept[-1].text == ")" and not any(word.text == "(" for word in kept):
        kept.pop()
    return kept


def _only_joins(word: Word) -> bool:
    if (word.lower, word.dep) == ("that", "mark"):
        return word.head is not None and word.head.head is not None
    is_joiner = word.lower in listed("joiners") or word.lower in listed("reasons")
    return word.text in ",;:.—–)" or (is_joiner and word.dep in ("cc", "mark", "advmod"))


def _only_steers(words: Sequence[Word]) -> bool:
    phrase = " ".join(word.text.lower() for word in words)
    topical = phrase.startswith(tuple(f"{opener} " for opener in listed("topic_openers")))
    addressed = words[0].lower in ("if", "for", "on") and any(
        w.lower in ("you", "your", "anyone") for w in words
    )
    if addressed and not any(word.mark for word in words):
        return True
    topical |= len(words) == 2 and words[0].lower == "for"
    return phrase in listed("openers") or (
        topical and not any(word.mark or word.is_verb for word in words[1:])
    )


def wording_of(head: Word, words: list[Word], cuts: set[Word]) -> Wording:
    """The words of a piece, with those that it borrows to stand alone."""
    above = head.head
    if above is None:
        return _with_comma(head, _without_gaps(words))
    if head.dep == "relcl":
        return _relative(head, words, _phrase(_referent(above), cuts))
    if head.dep == "conj" or (head.kids(*SUBJECTS) and is_finite(head)):
        return [*shared_words(head, cuts), *_with_comma(head, _without_gaps(words))]
    counted = any(word.is_plural and word.kids("nummod") for word in own_words(above, cuts))
    described = (head.dep == "appos" and (above.name or above.dep == "attr")) or (
        head.tag == "VBN" and not counted
    )
    owned = head.lower == "with" and any(w.quantity or w.lower == "its" for w in words)
    if not described and not (owned and not _referent(above).is_plural):
        main = next(up for up in head.ancestors() if up in cuts)
        return [*wording_of(main, trimmed(own_words(main, cuts)), cuts), ",", *words]
    owner = _phrase(_referent(above), cuts)
    if head.lower == "with":
        return [*owner, "has", *words[1:]]
    return [*owner, "was" if head.is_verb else "are" if head.is_plural else "is", *_without_gaps(words)]


def shared_words(verb: Word, cuts: set[Word]) -> list[Word]:
    subject = None if verb.kids(*SUBJECTS) else subject_of(verb)
    helpers = [] if verb.kids("aux", "auxpass") else auxiliaries(verb)
    negation = verb.head.kids("neg") if helpers and verb.head and not verb.head.kids("cc")[:1] else []
    return [*(_phrase(subject, cuts) if subject else ()), *helpers, *negation]


def _phrase(noun: Word, cuts: set[Word]) -> list[Word]:
    """A noun phrase, short enough to repeat."""
    if noun.name and noun.dep != "conj" and not noun.kids("conj"):
        return [*noun.kids("det"), noun]
    return trimmed(own_words(noun, cuts | set(noun.kids("conj") if noun.dep == "conj" else ())))


def _with_comma(verb: Word, words: list[Word]) -> Wording:
    """ "In Leeds she works" needs one, or two names will touch once "she" is spelled out."""
    subject = next(iter(verb.kids(*SUBJECTS)), None)
    first = subject.subtree()[0] if subject else None
    at = words.index(first) if first in words and first else 0
    return (
        [*words[:at], ",", *words[at:]]
        if at and words[0].pos == "ADP" and words[at - 1].text != ","
        else words
    )


def _referent(word: Word) -> Word:
    """Whom a description is about: in "Acme is a bank, founded in May", Acme."""
    if word.dep == "appos" and word.head is not None:
        return _referent(word.head)
    verb = word if word.is_verb else word.head if word.dep == "attr" and not word.name else None
    return (subject_of(verb) if verb else None) or word


def _relative(verb: Word, words: list[Word], antecedent: Wording) -> Wording:
    pronoun, rest = words[0], _without_gaps(words[1:])
    if pronoun.lower == "where":
        return [*rest, "at", *antecedent] if any(isinstance(w, Word) and w.name for w in antecedent) else rest
    if pronoun.lower == "whose":
        return [*antecedent, "'s", *rest]
    if pronoun.lower not in grammar("relative_pronouns"):
        return [*antecedent, ",", *words]
    if pronoun.dep in SUBJECTS:
        return [*antecedent, *rest]
    after = pronoun.head if pronoun.head in rest else verb
    at = rest.index(after) + 1 if after in rest else len(rest)
    return [*rest[:at], *antecedent, *rest[at:]]


def _without_gaps(words: Sequence[Word]) -> list[Word]:
    """Drop the commas and brackets that stood round a part which has been cut out."""
    kept: list[Word] = []
    for word in words:
        if kept and (kept[-1].text, word.text) in ((",", ","), ("(", ")"), ("—", "—"), ("–", "–")):
            kept.pop()
        else:
            kept.append(word)
    return kept


def render(parts: Wording) -> str:
    """The parts as one text."""
    text, previous = "", None
    for part in parts:
        written = part.text if isinstance(part, Word) else part
        if isinstance(part, Word) and isinstance(previous, Word) and 0 <= part.start - previous.end <= 1:
            joined = part.start == previous.end
        else:
            joined = written[:1] in ",.;:)!?'’" or written in ("n't", "n’t") or text.endswith(("(", "“"))
        text += written if joined or not text else f" {written}"
        previous = part
    return text
