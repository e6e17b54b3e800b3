"""Edits that say no more than the evidence bears: a hedge, both sides, or reported speech."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from secondsource.agent.mending.phrasing import cased_like, plural, wording
from secondsource.agent.mending.places import Change, Place
from secondsource.agent.mending.replacing import changes_for
from secondsource.schemas.claim import Category
from secondsource.schemas.edit import Edit
from secondsource.schemas.verdict import CheckedClaim
from secondsource.tools.text.phrases import any_of
from secondsource.tools.text.words import words

if TYPE_CHECKING:
    from spacy.tokens import Token

OVERSTATED = ("unverified_as_fact", "superlative_upgrade")
"""The drifts in which a source says the same, only less firmly."""

_WEAKER = "The source says less."
_QUOTED = re.compile(r'([,:]? )?["“«]([^"“”«»]+)["”»]')
_FINITE = ("VBD", "VBZ", "VBP", "MD")


def hedges(claim: CheckedClaim, place: Place) -> Iterator[Edit]:
    """The edits that hedge a claim which overstates its source. An accusation gets none."""
    may_pass = not (claim.hedged or claim.unattested) and claim.drift in OVERSTATED
    is_prose = place.page.lang == "en" and place.block.kind in ("paragraph", "item")
    if not (may_pass and is_prose) or claim.category is Category.HARM or _QUOTED.search(place.said):
        return
    start, end = (at - place.sentence[0] for at in place.claim)
    tokens = [token for token in place.parse if start <= token.idx < end]
    if claim.drift == "superlative_upgrade":
        changes = _one_of_the(tokens, place)
    else:
        # The hedge would not reach into a relative clause.
        has_a_clause = any(token.dep_ == "relcl" for token in tokens[1:] if token.head in tokens)
        changes = [] if has_a_clause else _before_the_verb(tokens, place)
    if edit := place.edit(changes, "hedge", _WEAKER):
        yield edit


def _one_of_the(tokens: list["Token"], place: Place) -> list[Change]:
    for top in (token for token in tokens[1:] if token.tag_ in ("JJS", "RBS")):
        noun = top.head if top.tag_ == "JJS" else top.head.head
        owner = top.nbor(-1)
        is_predicate = noun.dep_ in ("attr", "appos") and noun.tag_ == "NN" and noun.i > top.i
        if owner.lower_ == "the" and is_predicate and not any(kid.dep_ == "relcl" for kid in noun.children):
            return [_at(owner, "one of the", place), _at(noun, plural(noun.text), place)]
    return []


def _before_the_verb(tokens: list["Token"], place: Place) -> list[Change]:
    """Nobody knows of their own doings only by report."""
    verbs = [
        token
        for token in tokens
        if token.pos_ in ("VERB", "AUX") and (token.dep_ == "ROOT" or token.head not in tokens)
    ]
    said = set(words(" ".join(token.text for token in tokens)))
    if len(verbs) != 1 or said & set(wording("en")["speakers"]) or not place.said.endswith("."):
        return []
    [verb] = verbs
    first = next((kid for kid in verb.lefts if kid.dep_ in ("aux", "auxpass")), verb)
    has_subject = any(kid.dep_ in ("nsubj", "nsubjpass") and _is_particular(kid) for kid in verb.lefts)
    if first.tag_ not in _FINITE or not has_subject or not first.nbor(-1).whitespace_:
        return []
    following = first.nbor()
    if (
        verb.lemma_ == "be" == first.lemma_
        and following.tag_ in ("$", "CD")
        and following.head.dep_ == "attr"
    ):
        return [_at(first, f"{first.text} estimated at", place)]
    is_auxiliary = first.lemma_ != "do" and (first.i != verb.i or verb.lemma_ == "be")
    if is_auxiliary and first.whitespace_ and following.lower_ != "not":
        return [_at(first, f"{first.text} reportedly", place)]
    return [_at(first, f"reportedly {first.text}", place)]


def _is_particular(subject: "Token") -> bool:
    """A maxim is nobody's report."""
    return subject.left_edge.lower_ not in wording("en")["generalising"]


def _at(token: "Token", now: str, place: Place) -> Change:
    start = place.sentence[0] + token.idx
    return Change(start, start + len(token), cased_like(token.text[0], now))


def reported_speech(claim: CheckedClaim, place: Place) -> Iterator[Edit]:
    """The edits that turn a quotation into reported speech.

    Only words that need no change of person: "I" would have to become a guess at "he" or "she".
    """
    lists = wording(place.page.lang)
    found = list(_QUOTED.finditer(place.text, *place.sentence))
    if len(found) != 1 or not any(found[0][2].strip(" ,.") in each for each in claim.unattested):
        return
    [quoted] = found
    before, said = place.text[place.sentence[0] : quoted.start()], quoted[2]
    if set(words(said)) & set(lists["speakers"]) or re.search(r"[?!]|\. ", said) or not quoted[1]:
        return
    if quoted[1] == " " and said[0].islower():
        now = f" {said}"
    elif (
        re.search(rf"\b{any_of(lists['saying'])}(?: \w+){{0,2}}$", before)
        and quoted.end() + 1 >= place.sentence[1]
    ):
        is_name = re.search(rf"[\w,] {re.escape(said.split()[0])}\b", place.page.text) or said[:2].isupper()
        is_common = place.page.lang != "en" or place.page.reader.english.is_common(said.split()[0])
        now = f" {lists['that']} {said if is_name or not is_common else said[0].lower() + said[1:]}"
    else:
        return
    if edit := place.edit([Change(*quoted.span(), now)], "reported_speech", "No source has these words."):
        yield edit


def both_sides(claim: CheckedClaim, place: Place) -> Iterator[Edit]:
    """The edits that give both values of a disputed figure or date: "in 1921 or 1923, depending on…"."""
    lists, end = wording(place.page.lang), place.sentence[1]
    if len(claim.instead) != 1 or place.claim[1] < end - 1 or not place.said.endswith("."):
        return
    value = claim.instead[0][0]
    changes = changes_for(value, claim, place) if value.kind in ("amount", "date") else []
    if len(changes) != 1 or lists["both_sides"] in place.said:
        return
    [rival] = changes
    other = rival.now[0].lower() + rival.now[1:] if rival.start == place.sentence[0] else rival.now
    either = rival._replace(now=f"{place.text[rival.start : rival.end]} {lists['or']} {other}")
    if edit := place.edit(
        [either, Change(end - 1, end, f", {lists['both_sides']}.")], "both_sides", value.source
    ):
        yield edit
