"""Passages outside a claim's premise that must be scored too: support does not erase a contradiction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from secondsource.agent.engines.local.sources import figures
from secondsource.agent.engines.local.sources.comparison import Comparison, compare
from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.premises import held_terms, worded
from secondsource.agent.engines.local.sources.question import Question
from secondsource.agent.engines.local.sources.swaps import names_in
from secondsource.agent.engines.local.sources.verdicts import are_independent
from secondsource.tools.models.entailment import Scores
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.terms import spellings, terms

# The share of a claim that a passage must hold to be worth the model's time.
_FINDING = 0.3
_RESTATEMENT = 0.8
_LIKELY = 0.6
_SURE = 0.95
_MOST_OPPONENTS = 2


@dataclass
class Rivals:
    """The passages outside a claim's premise that may oppose or second it."""

    pairs: dict[Passage, tuple[str, str]] = field(default_factory=dict)
    """What to ask the entailment model about each."""
    refigured: set[Passage] = field(default_factory=set)
    """Those for which the claim is put with their own figure, so that entailment counts against it."""
    opponents: set[Passage] = field(default_factory=set)

    def against(self, scored: Mapping[Passage, Scores]) -> list[Passage]:
        return [
            passage
            for passage, scores in scored.items()
            if (passage.trust == "refuted" and scores.entails >= _LIKELY)
            or (passage in self.refigured and scores.entails >= _SURE)
            or (passage in self.opponents and scores.contradicts >= _SURE)
        ]

    def doubtful(
        self, scored: Mapping[Passage, Scores], question: Question, premise: Sequence[Passage]
    ) -> list[Passage]:
        """The unverified findings that imply the claim and hold more of it than its sound premise does."""
        sound = question.share(held_terms(premise, question))
        likely = (each for each in scored if each.trust == "doubtful" and scored[each].entails >= _LIKELY)
        return [each for each in likely if question.share(held_terms([each], question)) > sound]

    def seconding(self, scored: Mapping[Passage, Scores]) -> Passage | None:
        agreeing = (each for each in scored if each.trust == "sound" and scored[each].entails >= _SURE)
        return next((each for each in agreeing if each not in self.refigured), None)


def find_rivals(question: Question, premise: Sequence[Passage]) -> Rivals:
    """The rivals of a premise, each with what to ask the entailment model."""
    rivals = Rivals()
    for trust in ("refuted",) if question.hedged else ("refuted", "doubtful"):
        finding = next((passage for passage in question.found if passage.trust == trust), None)
        if finding and question.share(finding.terms) >= _FINDING:
            pair = (worded([finding], question), question.text)
            # What implies a refuted statement is false. What merely follows from one may be true.
            rivals.pairs[finding] = (pair[1], finding.text) if trust == "refuted" else pair
    seconded = False
    for passage in _restatements(question, premise):
        comparison = compare(question, [passage])
        negated = is_negated(passage.text) != is_negated(question.text)
        has_room = len(rivals.refigured) + len(rivals.opponents) < _MOST_OPPONENTS
        if has_room and comparison.rival and _differs_in_substance(question, comparison, passage):
            rivals.refigured.add(passage)
        elif has_room and negated and not comparison.missing:
            rivals.opponents.add(passage)
        elif premise and not (seconded or comparison.missing) and are_independent(premise, passage):
            seconded = True
        else:
            continue
        rivals.pairs[passage] = (worded([passage], question), comparison.hypothesis)
    return rivals


def _restatements(question: Question, premise: Sequence[Passage]) -> list[Passage]:
    """Other passages that hold the claim's names and nearly all its words, figures apart."""
    counted = {term for figure in figures.claimed(question) for term in terms(figure.wording, question.lang)}
    names = {term for name in names_in(question, premise) for term in name} - counted
    whole = 1 - question.share(counted)
    return [
        passage
        for passage in question.found
        if passage.trust == "sound"
        and passage not in premise[:1]
        and not passage.text.endswith("?")
        and names <= (held := passage.terms | question.evidence.setting(passage))
        and not _names_another(question, passage, names)
        and question.share(held - counted) >= _RESTATEMENT * whole > 0
    ]


def _names_another(question: Question, passage: Passage, names: set[str]) -> bool:
    """Two long names that start alike have one term."""
    theirs = spellings(passage.text, question.lang)
    return any(
        theirs.get(term, word) not in word and word not in theirs[term]
        for term, word in question.words.items()
        if term in names
    )


def _differs_in_substance(question: Question, comparison: Comparison, passage: Passage) -> bool:
    """Another room number, or another year's total, is about something else."""
    [figure], ours = comparison.missing, figures.claimed(question)
    before = question.text[: figure.value.start].split()[-1:]
    is_label = not figure.unit and (any(word[0].isupper() for word in before) or figure.wording[-1].isalpha())
    dates_a_figure = figure.unit == "date" and len(ours) > 1
    return not is_label and not dates_a_figure and len(figures.held([passage], question)) == len(ours)
