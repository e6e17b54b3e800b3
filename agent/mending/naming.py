"""Changes of a name, a list of names, a role or a relation."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from rapidfuzz.fuzz import ratio

from secondsource.agent.mending.phrasing import capitalised, listed, with_verb, wording
from secondsource.agent.mending.places import Change, Place, Span
from secondsource.schemas.edit import TrueValue
from secondsource.schemas.verdict import CheckedClaim
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.phrases import word_after, word_before
from secondsource.tools.text.words import fold, words

if TYPE_CHECKING:
    from spacy.tokens import Token

_MOST_NAMES = 5
_LONGEST_NAME = 80
_MOST_VERB_WORDS = 5
_LIST_GAP = re.compile(r",? (?:and|&|y) |, ")
_DESCRIBED = re.compile(r",? (?:who|whose|which)\b|, (?:with|an?|the|our)\b| \(")
_NEAR_MISS = 85
_PRONOUN = re.compile(r"\b(?:he|she|it)\b", re.I)


def mentions(title: str, place: Place) -> list[Span]:
    """Where the claim names something, if need be by a part of its title. The fullest first."""
    parts = title.split()
    runs = [
        parts[start : start + size]
        for size in range(len(parts), 0, -1)
        for start in range(len(parts) - size + 1)
    ]
    spans = ((run, place.find(" ".join(run))) for run in runs)
    return [span for run, span in spans if span and (run == parts or place.text[span[0]].isupper())]


def renamed(value: TrueValue, claim: CheckedClaim, place: Place) -> list[Change]:
    """The changes that put the true name for the wrong one."""
    names = list(value.texts)
    if not value.is_whole:
        # "Still" or "earlier" says that this very tie is the point, and would be untrue of another.
        if set(words(place.text[slice(*place.claim)])) & set(wording("en")["of_a_known_tie"]):
            return []
        names = [name for name in names if not _is_named(name, value.was, claim)]
        alike = [name for name in names if _is_a_near_miss(name, value.was)]
        names = alike if len(alike) == 1 else names
    span, stated = _listing(value.was, place)
    if not span or not 0 < len(names) <= _MOST_NAMES or max(map(len, names)) > _LONGEST_NAME:
        return []
    if place.is_linked(span) or (len(names) > 1 and not value.is_whole) or _runs_on(span, place):
        return []
    # What is said of the wrong one in passing would come to be said of the right one.
    if _DESCRIBED.match(place.text, span[1]):
        return []
    was = place.text[slice(*span)]
    names.sort(key=lambda name: mentions(name, place)[:1] or [(len(place.text), 0)])
    names = [_as_written(name, value, span, stated, place) for name in names]
    now = listed(names, place.page.lang, serial_comma=", and " in was)
    if span[0] == place.sentence[0] and was[0].isupper():
        now = capitalised(now)
    if (len(names) == 1) == (stated == 1) or place.block.kind == "cell":
        return [Change(*span, now)]
    return _with_its_verb(Change(*span, now), len(names) == 1, place)


def _is_named(name: str, wrong: str, claim: CheckedClaim) -> bool:
    return fold(name) in fold(claim.text).replace(fold(wrong), "")


def _is_a_near_miss(name: str, wrong: str) -> bool:
    return any(ratio(ours, theirs) >= _NEAR_MISS for ours in words(name)[:1] for theirs in words(wrong)[:1])


def _listing(was: str, place: Place) -> tuple[Span | None, int]:
    """Where a name or a list of them stands, and how many it has."""
    parts = [part.strip() for part in was.split(";")]
    if len(parts) == 1:
        return next(iter(mentions(was, place)), None), len(_LIST_GAP.split(was))
    spans = sorted(span for part in parts for span in mentions(part, place)[:1])
    is_list = all(_LIST_GAP.fullmatch(place.text, one[1], other[0]) for one, other in pairwise(spans))
    return (spans[0][0], spans[-1][1]) if is_list and len(spans) == len(parts) else None, len(parts)


def _runs_on(span: Span, place: Place) -> bool:
    """Only a part of the name as the author wrote it was found."""
    after = word_after(place.text, span[1])
    return (
        place.text[span[0]].isupper()
        and after[:1].isupper()
        and not after.isupper()
        and len(after) > 1
        and not place.text[span[0] : span[1]].count(" ")
    )


def _as_written(name: str, value: TrueValue, span: Span, stated: int, place: Place) -> str:
    was = place.text[slice(*span)]
    if kept := [each for each in mentions(name, place) if span[0] <= each[0] < span[1] and stated > 1]:
        return place.text[slice(*kept[0])]
    # "The Series A" of "Acme Series A" becomes "the seed", not "the Acme seed".
    left_out = value.was.removesuffix(was) if value.was.endswith(was) else ""
    name = name.removeprefix(left_out) or name
    if word_before(place.text, span[0]).lower() == "the":
        name = re.sub("^[Tt]he ", "", name)
    if was.islower() and not re.search(r"\w[A-Z]", name) and place.page.reader.english.is_common(name):
        return name.lower()
    return capitalised(name) if was[0].isupper() and name.islower() else name


def _with_its_verb(change: Change, is_one: bool, place: Place) -> list[Change]:
    offset = place.sentence[0]
    found = place.parse.char_span(change.start - offset, change.end - offset, alignment_mode="expand")
    # "Its founder is A and B" would need more than the verb changed.
    if found is None or found.root.dep_ in ("attr", "appos") or _follows_be(found.root):
        return []
    verbs = with_verb(found.root, is_one, place)
    return [] if verbs is None else [change, *verbs]


def _follows_be(name: "Token") -> bool:
    return name.dep_ != "nsubj" and any(token.lemma_ == "be" for token in name.ancestors)


def swapped(value: TrueValue, place: Place) -> list[Change]:
    spans = [span for name in (value.was, *value.texts) for span in mentions(name, place)[:1]]
    if len(spans) != 2 or any(
        place.is_linked(span) or _DESCRIBED.match(place.text, span[1]) for span in spans
    ):
        return []
    return [Change(*span, place.text[slice(*other)]) for span, other in zip(spans, spans[::-1], strict=True)]


def downgraded(value: TrueValue, place: Place) -> list[Change]:
    """The changes that state the weaker relation that does hold.

    Only where the claim is no more than who, the relation and to what: a date would be the old one's.
    """
    says, title = value.texts
    pronoun = _PRONOUN.match(place.text, place.claim[0])
    subject = next(iter(mentions(value.was, place)), pronoun.span() if pronoun else None)
    target = next(iter(mentions(title, place)), None)
    if not subject or not target or subject[0] != place.claim[0] or subject[1] >= target[0]:
        return []
    between, rest = place.text[subject[1] : target[0]], place.text[target[1] : place.claim[1]]
    is_plain = re.fullmatch(r"(?: [a-z][a-z-]*)+ ", between) and len(between.split()) <= _MOST_VERB_WORDS
    if not is_plain or words(rest) or is_negated(between, lang="en") or "and" in words(between):
        return []
    article = " the" * between.endswith(" the ")
    return [Change(subject[1] + 1, target[0] - 1, says + article)]
