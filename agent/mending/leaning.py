"""Whether a neighbouring sentence depends on a claim's own, and would dangle without it."""

import re

from secondsource.agent.mending.places import Place, Span, sentences_of
from secondsource.agent.mending.wording import wording
from secondsource.schemas.claim import Stretch
from secondsource.tools.text.phrases import any_of
from secondsource.tools.text.words import stem

_WORD = re.compile(r"[^\W\d]+")


def is_leant_on(place: Place) -> bool:
    sentences = sentences_of(place.block)
    if later := next((span for span in sentences if span[0] >= place.sentence[1]), None):
        said = place.text[slice(*later)]
        return _is_a_remark(later, place) or _points_back(said, place) or _takes_as_known(said, place)
    earlier = [span for span in sentences if span[1] <= place.sentence[0]]
    if earlier and _is_a_remark(earlier[-1], place):
        return True
    following = [
        block
        for block in place.page.blocks[place.index + 1 : place.index + 2]
        if block.kind in ("paragraph", "item")
    ]
    return any(_points_back(block.text[slice(*sentences_of(block)[0])], place) for block in following)


def _is_a_remark(sentence: Span, place: Place) -> bool:
    """An opinion that follows a fact is about that fact, and one that would be left last leads in to it."""
    start, end = place.block.locate(*sentence)
    asides = place.page.asides.overlapping(Stretch(start=start, end=end))
    return any(aside.start <= start and end <= aside.end + 1 for aside in asides)


def _points_back(sentence: str, place: Place) -> bool:
    """By a connective, or by a pronoun with no opening name that it could mean."""
    lists, said = wording(place.page.lang), _WORD.findall(sentence)
    if re.match(rf"\W*{any_of(lists['connectives'])}", sentence, re.I):
        return True
    if re.search(rf"\b{any_of(lists['additives'])}", sentence, re.I):
        return True
    # "She did this. She did that." Both lean on something earlier still.
    if said and said[:1] == _WORD.findall(place.said)[:1] and said[0].lower() in lists["subject_pronouns"]:
        return False
    opens_with_a_name = place.page.lang == "en" and not place.page.reader.english.is_common("".join(said[:1]))
    return not opens_with_a_name and any(word.lower() in lists["pointers"] for word in said)


def _takes_as_known(sentence: str, place: Place) -> bool:
    """ "The deal" follows the signing of one. A paragraph's opening introduces the most."""
    if place.page.lang != "en":
        return False
    opens = place.sentence[0] == sentences_of(place.block)[0][0]
    return any(
        token.pos_ == "NOUN"
        and token.left_edge.lower_ == "the"
        and _is_new(token.text, place)
        and (opens or (token.dep_.startswith("nsubj") and _brings_in_something(token.text, place)))
        for token in place.page.reader.english.nlp(sentence)
    )


def _is_new(word: str, place: Place) -> bool:
    """It is not used before the claim's sentence."""
    start = place.block.locate(*place.sentence)[0]
    return place.page.first_uses.get(stem(word), start) >= start


def _brings_in_something(noun: str, place: Place) -> bool:
    new = (token for token in place.parse if _is_new(token.text, place))
    return any(token.pos_ == "PROPN" or stem(token.text) == stem(noun) for token in new)
