"""Cuts that leave whole sentences, lists and tables behind, and nothing that points at what is gone."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from secondsource.agent.mending.phrasing import capitalised, wording
from secondsource.agent.mending.places import Change, Page, Place, Span, sentences_of
from secondsource.agent.mending.splicing import BrokenMarkupError, item_at
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit
from secondsource.tools.text.phrases import any_of
from secondsource.tools.text.words import stem, words
from secondsource.tools.values.quantities import find_quantities

if TYPE_CHECKING:
    from spacy.tokens import Token

_PAIRS = {"[": "]", "(": ")", "“": "”", "«": "»"}
_JOINT = r"(?:[,;]? (?:and|but)|, (?:though|although|while|whereas)|[,;])"
_JOINT_BEFORE = re.compile(rf"{_JOINT}(?: (?:who|which))? $")
_JOINT_AFTER = re.compile(r"(?:,? and|, but|;) ")
_SUBJECTS = ("nsubj", "nsubjpass", "expl")
_FINITE = ("VBD", "VBZ", "VBP", "MD")
_DETACHABLE = ("conj", "advcl", "relcl", "appos", "ROOT")
_ADDED_ON = ("prep", "acl")
_WORD = re.compile(r"[^\W\d]+")


def cuts(place: Place, why: str, made: Sequence[Edit], is_rest_sound: bool) -> Iterator[Edit]:
    """The edits that would take a claim out.

    The smallest first. `made` holds the cuts proposed so far, which may empty a list between them.
    `is_rest_sound` says that the words before the claim have passed without it.
    """
    page, block = place.page, place.block
    if block.kind == "cell":
        if span := _row(place, made):
            yield Edit(
                start=span[0], end=span[1], was=page.text[slice(*span)], now="", kind="cut", source=why
            )
    elif block.kind in ("paragraph", "item") and _stands_free(place):
        for changes in _clause_cuts(place, is_rest_sound):
            if edit := place.edit(changes, "cut", why):
                yield edit
        if edit := _sentence(place, made):
            yield edit.model_copy(update={"source": why})


def _stands_free(place: Place) -> bool:
    """It is no part of a quotation or a parenthesis, and nothing later leans on it."""
    is_enclosed = not _is_balanced(place.text[: place.sentence[0]]) or not _is_balanced(place.said)
    return not is_enclosed and not _has_dependent_sentence(place)


def _is_balanced(text: str) -> bool:
    paired = all(text.count(left) == text.count(right) for left, right in _PAIRS.items())
    return paired and not any(text.count(mark) % 2 for mark in ('"', "`", "*", "**"))


def _sentence(place: Place, made: Sequence[Edit]) -> Edit | None:
    block, splicer = place.block, place.page.splicer
    before = [span for span in sentences_of(block) if span[1] <= place.sentence[0]]
    after = [span for span in sentences_of(block) if span[0] >= place.sentence[1]]
    if place.said.endswith(":") or (before and place.text[: before[-1][1]].endswith(("?", ":"))):
        return None
    if before or after:
        if all(_is_cut(block.locate(*span), made) for span in (*before, *after)):
            return None
    elif not _may_go_whole(place, made):
        return None
    is_first = all(_is_cut(block.locate(*span), made) for span in before)
    try:
        edit = splicer.cut(*block.locate(*place.sentence), is_first=is_first)
    except BrokenMarkupError:
        return None
    # A finding has one edit, which cannot take a footnote's marks as well.
    return None if splicer.takes_a_note(edit) else edit


def _may_go_whole(place: Place, made: Sequence[Edit]) -> bool:
    """Whether the document can do without the claim's paragraph or item."""
    text = place.page.text
    start, end = _lines(place.page, place.index)
    if not _has_company(place, made) or _shares_its_lines(place):
        return False
    if place.block.kind == "item":
        item, following = item_at(text, start), item_at(text, end)
        # Later items would skip a number.
        return bool(item) and not (item[0].isdigit() and following) and not _is_counted(place)
    # A label such as "Subject:" is part of the document's frame.
    return not (place.block.label or text[start:end].lstrip().startswith(">") or _is_introduced(place))


def _row(place: Place, made: Sequence[Edit]) -> Span | None:
    siblings = _siblings(place)
    has_a_total = any(index in siblings for index in place.page.totals)
    is_needed = has_a_total or _is_counted(place)
    return _lines(place.page, place.index) if _has_company(place, made) and not is_needed else None


def _lines(page: Page, index: int) -> Span:
    return page.lines(*page.blocks[index].extent)


def _shares_its_lines(place: Place) -> bool:
    start, end = _lines(place.page, place.index)
    beside = place.page.blocks[max(place.index - 1, 0) : place.index + 2]
    return sum(start < block.extent[1] and block.extent[0] < end for block in beside) > 1


def _siblings(place: Place) -> range:
    """The unbroken run of its list's items, its table's cells, or its section's blocks."""
    runs = place.page.sections if place.block.kind == "paragraph" else place.page.lists
    return runs[place.index]


def _has_company(place: Place, made: Sequence[Edit]) -> bool:
    start, end = _lines(place.page, place.index)
    # Cuts are made from the top, so the last block is the likeliest to be left.
    others = (place.page.blocks[index].extent for index in reversed(_siblings(place)))
    return any(not (start <= extent[0] < end or _is_cut(extent, made)) for extent in others)


def _is_counted(place: Place) -> bool:
    """ "Three things stand out:" would no longer be true."""
    page, siblings = place.page, _siblings(place)
    above = (page.blocks[index] for index in reversed(range(siblings.start)))
    lead = next((block for block in above if block.kind != "header"), None)
    said = lead.text[slice(*sentences_of(lead)[-1])] if lead else ""
    counts = {each.value for each in find_quantities(said, page.lang) if not each.unit}
    return bool(counts) and len({_lines(page, index) for index in siblings}) in counts


def _is_introduced(place: Place) -> bool:
    above = place.page.blocks[place.index - 1].text if place.index else ""
    return above.endswith((":", "?"))


def _is_cut(span: Span, made: Sequence[Edit]) -> bool:
    return any(edit.kind == "cut" and edit.start <= span[0] and span[1] <= edit.end for edit in made)


def _clause_cuts(place: Place, is_rest_sound: bool) -> Iterator[list[Change]]:
    """The ways to cut a claim out of its English sentence, where the parse shows that a sentence remains."""
    if place.page.lang != "en" or not place.said.endswith("."):
        return
    (first, last), start = place.sentence, place.claim[0]
    end = place.claim[0] + len(place.text[slice(*place.claim)].rstrip(".,; "))
    before = _JOINT_BEFORE.search(place.text, first, start)
    after = _JOINT_AFTER.match(place.text, end, last)
    if before and end == last - 1:
        role = _role(place, start, end)
        # A phrase may narrow what stands before it, so that must hold by itself.
        may_go = role in _DETACHABLE or (role in _ADDED_ON and before[0] == ", " and is_rest_sound)
        if may_go and _is_sentence(f"{place.text[first : before.start()]}.", place):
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


def _has_dependent_sentence(place: Place) -> bool:
    """Whether a neighbouring sentence depends on the claim's own, and would dangle without it."""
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
