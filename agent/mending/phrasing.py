"""The words that edits are written in, and the articles, nouns and verbs that must agree with them."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from secondsource.agent.mending.places import Change, Place
from secondsource.tools.text.phrases import word_after, word_before
from secondsource.tools.text.words import word_lists
from secondsource.tools.values.quantities import find_quantities

if TYPE_CHECKING:
    from spacy.tokens import Token

_VOWEL_SOUND = re.compile(
    r"8|1[18](?:[,.]\d{3})*(?!\d|,\d)|(?!one\b|eu|uni|us[eu])[aeiou]|hour|honest|heir", re.I
)
_VOWEL_LETTER = re.compile(r"[AEFHILMNORSX][A-Z]{1,2}\b")
_SUBJECTS = ("nsubj", "nsubjpass")


def wording(lang: str) -> dict[str, Any]:
    """A language's word lists in data/wording.toml."""
    lists: dict[str, Any] = word_lists(__package__, "wording")[lang]
    return lists


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def cased_like(model: str, text: str) -> str:
    if model.isupper() and len(model) > 1:
        return text.upper()
    return capitalised(text) if model[:1].isupper() else text


def article_for(phrase: str) -> str:
    """The indefinite article of a phrase.

    Short capitals are read letter by letter: "an HR lead", "a UK firm".
    """
    if re.match(r"[A-Z]{2,3}\b", phrase):
        return "an" if _VOWEL_LETTER.match(phrase) else "a"
    return "an" if _VOWEL_SOUND.match(phrase) else "a"


def plural(noun: str) -> str:
    if irregular := wording("en")["irregular_plurals"].get(noun):
        return str(irregular)
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "z", "ch", "sh")) else f"{noun}s"


def listed(names: list[str], lang: str, serial_comma: bool = False) -> str:
    joiner = f"{',' * (serial_comma and len(names) > 2)} {wording(lang)['and']} "
    return joiner.join(filter(None, [", ".join(names[:-1]), names[-1]]))


def with_articles(changes: Sequence[Change], place: Place) -> list[Change]:
    """The changes, with each article before them made to agree."""
    found = list(changes)
    for change in changes if place.page.lang == "en" else ():
        article = word_before(place.text, change.start)
        start = change.start - len(article) - 1
        # A capital A within a sentence is a label, as in "Series A".
        if article in ("a", "an") or (article in ("A", "An") and start == place.sentence[0]):
            found.append(Change(start, change.start - 1, cased_like(article[0], article_for(change.now))))
    return found


def with_number(change: Change, place: Place) -> list[Change] | None:
    """The change, and those that follow if one becomes many or many one. None if they are not plain."""
    lang, was = place.page.lang, place.text[change.start : change.end]
    old, new = (find_quantities(text, lang) for text in (was, change.now))
    if not (old and new) or (old[0].value == 1) == (new[0].value == 1):
        return [change]
    is_one, has_unit_word = new[0].value == 1, bool(old[0].unit) and was[-1].isalpha()
    if (old[0].unit and not has_unit_word) or not (has_unit_word or word_after(place.text, change.end)):
        return [change]
    if lang != "en":
        return None
    offset = place.sentence[0]
    inside = [token for token in place.parse if change.start <= offset + token.idx < change.end]
    last = inside[-1]
    if has_unit_word:
        is_attributive = last.tag_ == "NN" and is_one
        if is_attributive or place.page.reader.english.singular(last.text) != old[0].unit:
            return [change]
        return [change._replace(now=change.now.removesuffix(last.text) + _noun_form(last, is_one, place))]
    noun = last.head if last.dep_ == "nummod" else last
    changes = [change]
    if noun.i != last.i:
        # A noun that does not agree with the old figure was misparsed, as in "one ferry sails".
        if noun.tag_ != ("NNS" if is_one else "NN") or any(
            child.dep_ in ("relcl", "conj") for child in noun.children
        ):
            return None
        changes.append(_replaced(noun, _noun_form(noun, is_one, place), place))
    verbs = with_verb(noun, is_one, place)
    return None if verbs is None else [*changes, *verbs]


def with_verb(subject: "Token", is_one: bool, place: Place) -> list[Change] | None:
    """The changes that make a subject's verb agree with its new number.

    Nothing changes unless the word is a subject.
    """
    head = subject.head
    follows_there = subject.dep_ == "attr" and any(child.dep_ == "expl" for child in head.children)
    if subject.dep_ not in _SUBJECTS and not follows_there:
        return []
    verb = next((child for child in head.children if child.dep_ in ("aux", "auxpass")), head)
    if any(child.dep_ == "conj" for child in head.children) or verb.pos_ not in ("VERB", "AUX"):
        return None
    pair = next((pair for pair in wording("en")["verbs_by_number"] if verb.lower_ in pair), None)
    if pair:
        return [_replaced(verb, pair[not is_one], place)]
    if verb.tag_ in ("VBZ", "VBP"):
        return [_replaced(verb, plural(verb.lemma_) if is_one else verb.lemma_, place)]
    return []


def _noun_form(noun: "Token", is_one: bool, place: Place) -> str:
    singular = place.page.reader.english.singular(noun.text)
    return cased_like(noun.text, singular if is_one else plural(singular))


def _replaced(token: "Token", now: str, place: Place) -> Change:
    start = place.sentence[0] + token.idx
    return Change(start, start + len(token), now)
