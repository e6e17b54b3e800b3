"""Cuts within an English sentence, made only where the parse shows that a sentence remains."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from secondsource.agent.mending.places import Change, Place
from secondsource.agent.mending.wording import capitalised, wording
from secondsource.tools.text.words import words

if TYPE_CHECKING:
    from spacy.tokens import Token

_JOINT = r"(?:[,;]? (?:and|but)|, (?:though|although|while|whereas)|[,;])"
_JOINT_BEFORE = re.compile(rf"{_JOINT}(?: (?:who|which))? $")
_JOINT_AFTER = re.compile(r"(?:,? and|, but|;) ")
_SUBJECTS = ("nsubj", "nsubjpass", "expl")
_FINITE = ("VBD", "VBZ", "VBP", "MD")
_DETACHABLE = ("conj", "advcl", "relcl", "appos", "ROOT")


def clause_cuts(place: Place) -> Iterator[list[Change]]:
    if place.page.lang != "en" or not place.said.endswith("."):
        return
    (first, last), start = place.sentence, place.claim[0]
    end = place.claim[0] + len(place.text[slice(*place.claim)].rstrip(".,; "))
    before = _JOINT_BEFORE.search(place.text, first, start)
    after = _JOINT_AFTER.match(place.text, end, last)
    if before and end == last - 1:
        if _role(place, start, end) in _DETACHABLE and _is_sentence(
            f"{place.text[first : before.start()]}.", place
        ):
            yield [Change(before.start(), end, "")]
    elif before and before[0].startswith(",") and place.text.startswith(", ", end):
        is_inset = _role(place, start, end) in ("appos", "relcl") and "and" not in before[0]
        if is_inset and _is_sentence(place.text[first : before.start()] + place.text[end + 1 : last], place):
            yield [Change(before.start(), end + 1, "")]
    elif after and start == first:
        rest = place.text[after.end() : last]
        word = rest.split()[0]
        leans = set(words(rest)) & set(wording("en")["pointers"]) or word in wording("en")["connectives"]
        if not leans and _is_sentence(capitalised(rest), place):
            # A name such as "eBay" keeps its own capitals.
            opening = word if word[1:] != word[1:].lower() else capitalised(word)
            yield [Change(first, after.end() + len(word), opening)]


def _role(place: Place, start: int, end: int) -> str:
    """What the words are to the sentence, if they are one phrase."""
    offset = place.sentence[0]
    tokens = [token for token in place.parse if start <= offset + token.idx < end]
    heads = [token for token in tokens if token.dep_ == "ROOT" or token.head not in tokens]
    is_clause = len(heads) == 1 and (heads[0].dep_ != "conj" or heads[0].pos_ in ("VERB", "AUX"))
    return heads[0].dep_ if is_clause else ""


def _is_sentence(text: str, place: Place) -> bool:
    parse = place.page.reader.english.nlp(text)
    roots = [token for token in parse if token.dep_ == "ROOT"]
    if len(roots) != 1 or set(words(text)) & {"either", "neither", "both"} or "not only" in text.lower():
        return False
    [root] = roots
    is_finite = any(
        token.tag_ in _FINITE for token in (root, *(kid for kid in root.lefts if "aux" in kid.dep_))
    )
    has_subject = any(kid.dep_ in _SUBJECTS for kid in root.lefts)
    return (
        is_finite
        and has_subject
        and not any(kid.dep_ == "mark" for kid in root.lefts)
        and not any(map(_is_spliced, parse))
    )


def _is_spliced(token: "Token") -> bool:
    """ "A, B and C" without C is "A, B"."""
    if token.dep_ == "conj":
        return not any(kid.dep_ == "cc" for each in (token, *token.conjuncts) for kid in each.children)
    return token.dep_ == "ccomp" and token.i < token.head.i and ";" not in token.doc.text
