"""Whose turn a quotation is from. A model takes any name near the words for the one who said them."""

import re

from secondsource.agent.lanes.source.evidence import Passage
from secondsource.agent.lanes.source.question import Question
from secondsource.agent.lanes.source.wording import exact, frame, terms
from secondsource.tools.sources.speakers import NAME, TURN
from secondsource.tools.words import quotations

_NAME = f"(?-i:{NAME})"
_CREDIT = rf"(?P<before>{_NAME}) (?:also )?<saying>\b|\b(?:said|says|according to) (?P<after>{_NAME})"
_QUOTED = re.compile(r'["“«][^"“”«»]*["”»]')
_LONGEST_TURN = 40
"""In passages, where the turns are told only by their labels."""


def in_anothers_turn(question: Question) -> Passage | None:
    """The passage with the claim's quotation, if the speaker whom it credits did not have the floor."""
    quoted = [exact(each) for each in quotations(question.text)]
    credit = frame(_CREDIT).search(_QUOTED.sub(";", question.text)) if quoted else None
    if not credit:
        return None
    name = set(terms(credit["before"] or credit["after"], question.lang))
    holders = [each for each in question.found if any(words in exact(each.text) for words in quoted)]
    if not holders or any(_may_be_of(name, holder, question) for holder in holders):
        return None
    # In prose nobody has the floor, and a speaker may quote someone who is not there.
    takes_turns = any(
        name & _voice(question.evidence.passages[at], question)
        for term in name
        for at in question.evidence.index.holders(term)
    )
    return holders[0] if takes_turns else None


def _may_be_of(name: set[str], passage: Passage, question: Question) -> bool:
    """The turn is theirs or nobody's, or its speaker has just named them."""
    earlier = list(filter(None, (question.evidence.beside(passage, -step) for step in range(_LONGEST_TURN))))
    voice = next(filter(None, (_voice(each, question) for each in earlier)), None)
    is_named = any(name & each.terms for each in earlier[:2] if each.shares_group_with(passage))
    return voice is None or bool(name & voice) or is_named


def _voice(passage: Passage, question: Question) -> frozenset[str]:
    """The terms of its speaker's names, or of the label that it opens with."""
    if passage.unit.speaker:
        return question.evidence.names_of_speaker(passage)
    label = TURN.match(passage.text)
    return frozenset(terms(label["name"], passage.source.lang) if label else ())
