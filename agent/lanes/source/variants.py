"""Variants of a claim that show it up, where an entailment model would grant it whole.

The model grants a claim that only rearranges the premise's words, but it grants the right arrangement more
firmly. So a twin, with one detail exchanged for its rival in the sources, must not do better than the claim.
And one false item in a list is drowned out by the rest, so it is also put alone.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

from secondsource.agent.lanes.source import figures
from secondsource.agent.lanes.source.evidence import Passage
from secondsource.agent.lanes.source.premises import Premise
from secondsource.agent.lanes.source.question import Question
from secondsource.agent.lanes.source.support import Trial
from secondsource.agent.lanes.source.wording import capitalised, clauses, terms
from secondsource.tools.models.entailment import Scores
from secondsource.tools.words import fold, word_lists, words

_PAIRED = re.compile(r"\b([^\W\d]+) (?:and|y) ([^\W\d]+)\b")
_MOST_VARIANTS = 3
_SAME_SUBJECT = 0.2


_SURE = 0.9
# A twin must be this many times as likely as the claim, by the odds.
_CLEAR_LEAD = 1.4


@dataclass(frozen=True)
class Variant:
    kind: Literal["twin", "item"]
    text: str
    premise: Premise

    @property
    def note(self) -> str:
        lead = "The sources speak against this part" if self.kind == "item" else "The sources fit this better"
        return f"{lead}: “{self.text}”"

    def shows_up(self, its: Scores, claims: Scores) -> bool:
        if self.kind == "item":
            return its.contradicts >= _SURE
        lead = its.entails * (1 - claims.entails) > _CLEAR_LEAD * claims.entails * (1 - its.entails)
        return its.entails >= _SURE and lead


Exchange = tuple[float, Variant]
"""With how much of the claim the rival's passage holds."""


def variants_of(question: Question, trial: Trial, alike: Mapping[Passage, float]) -> list[Variant]:
    """The likeliest few."""
    found = [
        *_reversed(question, trial),
        *_items(question, trial),
        *_refigured(question, trial, alike),
        *_renamed(question, trial),
    ]
    found.sort(key=lambda exchange: -exchange[0])
    return list(dict.fromkeys(variant for share, variant in found if share >= _SAME_SUBJECT))[:_MOST_VARIANTS]


def _exchanged(trial: Trial, ours: str, theirs: str) -> Iterator[str]:
    text, count = re.subn(rf"(?<!\w){re.escape(ours)}(?!\w)", lambda _: theirs, trial.comparison.hypothesis)
    if count == 1:
        yield text


def _nearest(question: Question, trial: Trial) -> Passage:
    return max(trial.premise, key=lambda passage: question.share(passage.terms))


def _reversed(question: Question, trial: Trial) -> Iterator[Exchange]:
    said = words(_nearest(question, trial).text)
    for pair in word_lists(__package__, "wording")["reversals"].split():
        for ours, theirs in permutations(pair.split("/")):
            if fold(ours) not in said:
                yield from (
                    (1, Variant("twin", text, trial.premise)) for text in _exchanged(trial, ours, theirs)
                )


def _items(question: Question, trial: Trial) -> Iterator[Exchange]:
    """Of "gas and water", the one that the nearest passage lacks."""
    nearest = _nearest(question, trial)
    for pair in _PAIRED.finditer(trial.comparison.hypothesis):
        items = {item: terms(item, question.lang) for item in pair.groups()}
        apart = [item for item, held in items.items() if nearest.terms.isdisjoint(held)]
        if all(items.values()) and len(apart) == 1:
            yield from (
                (1, Variant("item", text, trial.premise)) for text in _exchanged(trial, pair[0], *apart)
            )


def _refigured(question: Question, trial: Trial, alike: Mapping[Passage, float]) -> Iterator[Exchange]:
    claimed, held = figures.claimed(question), figures.held(trial.premise, question)
    # A record's keys are seldom the claim's words, so the field that it means may lie outside its premise.
    fields = [passage for passage in alike if passage.is_field and passage not in trial.premise]
    others = [*held, *figures.held(fields, question)]
    spare = [other for other in others if not any(figures.agree(other, figure) for figure in claimed)]
    for figure in claimed:
        twins = [other for other in held if figures.agree(other, figure)]
        in_a_field = bool(twins) and all(each.passage and each.passage.is_field for each in twins)
        for other in spare:
            unit = twins[0].unit if twins else figure.unit
            if not other.passage or other.unit != unit or figures.agree(other, figure) is not False:
                continue
            if in_a_field and unit and other.passage.is_field:
                share = _SAME_SUBJECT + max(alike.get(other.passage, 0), 0)
            elif other.passage in trial.premise:
                share = question.share(other.passage.terms)
            else:
                continue
            premise = tuple(dict.fromkeys([*trial.premise, other.passage]))
            for ours in (figure, *twins):
                for text in _exchanged(trial, ours.wording, other.wording):
                    yield share, Variant("twin", text, premise)


def _renamed(question: Question, trial: Trial) -> Iterator[Exchange]:
    """Only with a name whose clause holds more of the claim than any clause of the claim's own name does."""
    prose = [passage for passage in trial.premise if not passage.is_field]
    dates = " ".join(figure.wording for figure in figures.held(prose, question)).split()
    found = [(passage, clause) for passage in prose for clause in clauses(passage.text)]
    held = [
        question.evidence.setting(passage).union(terms(clause, passage.source.lang))
        for passage, clause in found
    ]
    for name in question.names:
        parts = frozenset(terms(name, question.lang))
        own = max((question.share(each - parts) for each in held if each & parts), default=1)
        for (passage, clause), each in zip(found, held, strict=True):
            share, lang = question.share(each - parts), passage.source.lang
            for other in capitalised(clause, lang) if share > own else ():
                if other not in dates and question.words.keys().isdisjoint(terms(other, lang)):
                    for text in _exchanged(trial, name, other):
                        yield share, Variant("twin", text, trial.premise)
