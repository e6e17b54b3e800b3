"""A piece of a sentence that can be true or false by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from secondsource.schemas.claim import AsideReason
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
