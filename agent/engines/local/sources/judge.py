"""The local judge: code first, then one short premise for each claim, then a wider one for close calls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from secondsource.agent.engines.local.sources import by_code, details, figures, verdicts
from secondsource.agent.engines.local.sources.attribution import credited_to_another
from secondsource.agent.engines.local.sources.comparison import Comparison, compare
from secondsource.agent.engines.local.sources.details import may_ask_for_an_empty_cell
from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.premises import (
    Premise,
    held_terms,
    likeness,
    short_premise,
    wide_premise,
    worded,
)
from secondsource.agent.engines.local.sources.question import Question
from secondsource.agent.engines.local.sources.records import by_fields
from secondsource.agent.engines.local.sources.rivals import Rivals, find_rivals
from secondsource.agent.engines.local.sources.support import (
    ScoredPremise,
    chance,
    is_too_weak,
    score_features,
    wording_features,
)
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.models.embedding import Embedding, load_embedding
from secondsource.tools.models.entailment import Entailment, Scores
from secondsource.tools.text.hedging import unhedged
from secondsource.tools.text.terms import frame, terms

Pair = tuple[str, str]

_PASS = 0.5
_SURE = 0.9
_GOOD_SCORE = Scores(0.95, 0.045, 0.005)
_SURELY_AGAINST = 0.97
# A contradiction counts only from passages that hold this much of the claim, and so speak of the same thing.
_SAME_SUBJECT = 0.6
_ALIKE, _RELATED = 0.6, 0.45
_FEW = 5
_FRAGMENT = 2
_LONGEST_REMARK = 8
_RESTATED = 4
_ALIGNED = 0.3
_SAME_MATTER = 0.3
_TOO_LONG = Verdict(
    level=Level.UNVERIFIED,
    reason=Reason.CANNOT_PLAN,
    notes=("It is too long for the entailment model.",),
    cure="Split it into shorter sentences.",
)


@dataclass(eq=False)
class Assessment:
    """One claim on its way to a verdict."""

    question: Question
    unattested: list[str]
    verdict: Verdict | None = None
    """Set where code has settled it."""
    premise: Premise = ()
    alike: dict[Passage, float] = field(default_factory=dict)
    rivals: Rivals = field(default_factory=Rivals)
    scored_premises: list[ScoredPremise] = field(default_factory=list)
    """There are none for a claim that a passage states word for word."""
    features: dict[str, float] = field(default_factory=dict)
    rival_scores: dict[Passage, Scores] = field(default_factory=dict)
    """The scores of its rivals."""
    is_denied: bool = False
    """It is hedged, and its premise tells against it once the hedge is taken off."""

    @property
    def best(self) -> ScoredPremise | None:
        return max(self.scored_premises, key=lambda each: each.scores.entails, default=None)


class LocalJudge:
    """Assesses claims against sources, by code and then by an entailment model."""

    def __init__(self, entailment: Callable[[str], Entailment]) -> None:
        self._entailment = entailment

    def assess(self, assessments: Sequence[Assessment], in_full: bool) -> None:
        """Gathers all that `decide` needs, in batches of entailment. Few claims need more than the first.

        With `in_full`, every feature is measured, even where it cannot change the verdict.
        """
        for assessment in assessments:
            self._prepare(assessment)
        still_open = [assessment for assessment in assessments if not assessment.verdict]
        self._score_premises(
            {assessment: assessment.premise for assessment in still_open if assessment.alike}, still_open
        )
        scored = [assessment for assessment in still_open if assessment.scored_premises]
        wider = {
            assessment: wide_premise(assessment.question, assessment.alike, assessment.premise)
            for assessment in scored
        }
        for assessment, wide in wider.items():
            # Near words only ever help a claim, so they are looked for only where they may decide it.
            for embedding in (load_embedding(),) if in_full else (None, load_embedding()):
                by_wording = wording_features(assessment.question, wide, assessment.alike, embedding)
                assessment.features = by_wording | score_features(assessment.scored_premises)
                if assessment.unattested or (
                    chance(assessment.features) >= _PASS and not _is_barred(assessment)
                ):
                    break
        self._score_premises(
            {each: wide for each, wide in wider.items() if wide != each.premise and _is_close(each, wide)}, ()
        )
        for assessment in scored:
            assessment.features |= score_features(assessment.scored_premises)
        self._score_unhedged([assessment for assessment in scored if assessment.question.ships_unsupported])

    def denials(self, asides: Sequence[Question]) -> list[Passage | None]:
        """For each remark that is no claim, the passage that goes against it, if one surely does."""
        near = {aside: premise for aside in asides if (premise := _bearing_on(aside))}
        asked = [("en", (worded(premise, aside), aside.text)) for aside, premise in near.items()]
        scores = dict(zip(near, self._scores(asked), strict=True))
        return [
            near[each][0] if each in near and scores[each].contradicts >= _SURE else None for each in asides
        ]

    def _score_unhedged(self, assessments: Sequence[Assessment]) -> None:
        doubted = [
            each
            for each in assessments
            if all(scored.scores.entails < _SURE for scored in each.scored_premises)
        ]
        asked = [
            (
                _language(each.question, each.premise),
                (worded(each.premise, each.question), unhedged(each.question.text)),
            )
            for each in doubted
        ]
        for assessment, scores in zip(doubted, self._scores(asked), strict=True):
            against = max(scores.contradicts, assessment.scored_premises[0].scores.contradicts)
            is_sure = against >= _SURE and assessment.question.share(assessment.premise[0].terms) > 0
            assessment.is_denied = is_sure or (against >= _PASS and _speaks_of_the_same(assessment))

    def _prepare(self, assessment: Assessment) -> None:
        question = assessment.question
        if question.lang not in ("en", "es"):
            assessment.verdict = by_code.in_another_language(question)
        elif aside := by_code.about_the_text(question):
            assessment.verdict = aside
        elif same := by_code.verbatim(question):
            assessment.premise = (same,)
        elif settled := by_code.forbidden(question, assessment.unattested) or by_fields(question):
            assessment.verdict = settled
        elif not self._entailment(question.lang).fits(question.text):
            assessment.verdict = _TOO_LONG
        else:
            _retrieve(assessment, load_embedding())
        if not assessment.verdict:
            assessment.rivals = find_rivals(question, assessment.premise)

    def _score_premises(self, premises: dict[Assessment, Premise], with_rivals: Sequence[Assessment]) -> None:
        compared = {
            assessment: compare(assessment.question, premise) for assessment, premise in premises.items()
        }
        asked: list[tuple[str, Pair]] = []
        for assessment, premise in premises.items():
            text = f"{worded(premise, assessment.question)} {compared[assessment].workings}".strip()
            asked.append((_language(assessment.question, premise), (text, compared[assessment].hypothesis)))
        rivals = [
            (assessment, *rival) for assessment in with_rivals for rival in assessment.rivals.pairs.items()
        ]
        asked += [(_language(assessment.question, [passage]), pair) for assessment, passage, pair in rivals]
        scores = self._scores(asked)
        for (assessment, premise), score in zip(premises.items(), scores, strict=False):
            assessment.scored_premises.append(ScoredPremise(premise, compared[assessment], score))
        for (assessment, passage, _), score in zip(rivals, scores[len(premises) :], strict=True):
            assessment.rival_scores[passage] = score

    def _scores(self, asked: list[tuple[str, Pair]]) -> list[Scores]:
        found: dict[tuple[str, Pair], Scores] = {}
        for lang in dict.fromkeys(lang for lang, _ in asked):
            ours = [each for each in asked if each[0] == lang]
            found.update(zip(ours, self._entailment(lang).score([pair for _, pair in ours]), strict=True))
        return [found[each] for each in asked]


def _bearing_on(aside: Question) -> Premise:
    """The one passage that is nearest to a remark, if it has some word of it and is near in meaning too."""
    found = [each for each in aside.found[:_FEW] if aside.may_rest_on(each) and each.source.lang == "en"]
    found = [
        each for each in found if each.text != each.unit.heading and not each.terms.issuperset(aside.words)
    ]
    # A step of a source's own instructions would seem to go against its other steps.
    is_restated = any(len(each.terms.intersection(aside.words)) >= _RESTATED for each in aside.found[:_FEW])
    if not found or len(aside.words) > _LONGEST_REMARK or (is_restated and not aside.names):
        return ()
    rows = load_embedding().embed([aside.text, *(each.text for each in found)])
    alike = dict(zip(found, map(float, rows[1:] @ rows[0]), strict=True))
    nearest = max(found, key=lambda each: alike[each] + aside.share(each.terms))
    return (nearest,) if alike[nearest] >= _RELATED else ()


def _language(question: Question, premise: Sequence[Passage]) -> str:
    """A Spanish source needs the multilingual model, even for an English claim."""
    return "es" if any(passage.source.lang == "es" for passage in premise) else question.lang


def _retrieve(assessment: Assessment, embedding: Embedding) -> None:
    question = assessment.question
    assessment.alike = alike = likeness(question, embedding)
    if not alike:
        return
    premise = short_premise(question, alike)
    for figure in compare(question, premise).missing:
        # A rounded or converted figure shares no term with the passage that holds it.
        others = sorted(alike, key=lambda passage: -alike[passage] - question.share(passage.terms))
        holders = (
            each for each in others if each not in premise and figures.is_stated(figure, [each], question)
        )
        if (figure.is_definite or figure.unit) and (holder := next(holders, None)):
            premise += (holder,)
    assessment.premise = premise
    comparison = compare(question, premise)
    missing = [] if comparison.rival else _unattested_figures(assessment, comparison)
    # With a name that no source has it cannot pass, and only a passage on its subject could refute it.
    may_be_refuted = comparison.rival or any(
        each.trust != "sound" or question.share(held_terms([each], question)) >= _SAME_SUBJECT
        for each in (*premise, *question.found)
    )
    if missing or (assessment.unattested and not may_be_refuted):
        assessment.verdict = verdicts.uncovered(question, premise, [*assessment.unattested, *missing])


def _unattested_figures(assessment: Assessment, comparison: Comparison) -> list[str]:
    question = assessment.question
    return [
        figure.wording
        for figure in comparison.missing
        if figure.is_definite
        and figure.wording not in assessment.unattested
        and not figures.is_stated(figure, question.found, question)
    ]


def _is_close(assessment: Assessment, wide: Premise) -> bool:
    """Whether the claim fails on its short premise, and a good score on the wide one would change that."""
    [first] = assessment.scored_premises
    if first.scores.entails >= _SURE or first.scores.contradicts >= _SURELY_AGAINST or assessment.unattested:
        return False
    words = assessment.question.words
    if len(words) <= _FRAGMENT and not held_terms(wide, assessment.question).issuperset(words):
        # In a long premise the model finds something to bear out almost any headline.
        return False
    if first.scores.contradicts >= _PASS and assessment.features["swapped_name"]:
        # More text would only offer the model that name in some other part.
        return False
    hoped = ScoredPremise(wide, compare(assessment.question, wide), _GOOD_SCORE)
    fails = chance(assessment.features) < _PASS or _is_barred(assessment)
    may_pass = fails and chance(assessment.features | score_features([first, hoped])) >= _PASS
    return may_pass and not _is_barred(replace(assessment, scored_premises=[hoped]))


def decide(assessment: Assessment) -> Verdict:
    """The verdict that an assessment comes to."""
    if assessment.verdict:
        return assessment.verdict
    question, best = assessment.question, assessment.best
    premise = best.premise if best else assessment.premise
    against = assessment.rivals.against(assessment.rival_scores)
    if premise and not _is_barred(assessment) and (best is None or chance(assessment.features) >= _PASS):
        shown = _needed(premise, question)
        if against:
            return verdicts.disputed(shown, against)
        if later := details.retired_by(question, premise):
            return verdicts.outdated(shown, later)
        return verdicts.confirmed(shown, assessment.rivals.seconding(assessment.rival_scores))
    unattested = [*assessment.unattested, *(_unattested_figures(assessment, best.comparison) if best else ())]
    if refuted := [passage for passage in against if passage.trust == "refuted"]:
        return verdicts.contradicted(question, refuted, unattested)
    if doubtful := assessment.rivals.doubtful(assessment.rival_scores, question, premise):
        return verdicts.stated_as_fact(question, doubtful)
    if best and (passages := _contradicting(assessment, best)):
        if agreeing := _agreeing(question, passages, best):
            return verdicts.disputed(agreeing, passages[:1])
        return verdicts.contradicted(question, passages, unattested, next(iter(against), None))
    if best and (turn := credited_to_another(question, premise)):
        return verdicts.miscredited(question, turn, unattested)
    detail = details.unsupported_detail(question, premise) if best else None
    verdict = verdicts.uncovered(question, premise, unattested, detail.note if detail else "")
    drift = by_code.overstatement(question, premise, best.comparison) if best else ""
    verdict = verdict.model_copy(update={"drift": drift or (detail.drift if detail else verdict.drift)})
    is_opposed = assessment.is_denied or against or (best and best.comparison.rival)
    return verdicts.blocked_despite_hedge(question, verdict) if is_opposed else verdict


def _speaks_of_the_same(assessment: Assessment) -> bool:
    """The model takes unrelated texts to contradict, so its premise must be near in meaning or in words."""
    question = assessment.question
    if max(assessment.alike.values()) >= _ALIKE:
        return True
    plain = set(terms(unhedged(question.text), question.lang))
    return question.share(held_terms(assessment.premise, question) & plain) >= _SAME_MATTER * question.share(
        plain
    )


def is_settled(assessment: Assessment) -> bool:
    """Whether the fitted weights have no say in whether it passes."""
    return bool(
        not assessment.scored_premises
        or _is_barred(assessment)
        or assessment.rivals.against(assessment.rival_scores)
    )


def passes(assessment: Assessment) -> bool:
    """Whether its verdict lets the claim ship."""
    verdict = decide(assessment)
    return verdict.level in (Level.VERIFIED, Level.LIKELY_ACCURATE) or verdict.reason is Reason.COLOUR


def _is_barred(assessment: Assessment) -> bool:
    """No score makes up for a missing name or figure, an overstatement, or a premise that asserts nothing."""
    best = assessment.best
    if best is None:
        return False
    if all(passage.text.endswith("?") for passage in best.premise):
        return True
    lacking = assessment.unattested or any(figure.is_definite for figure in best.comparison.missing)
    return bool(
        lacking
        or is_too_weak(assessment.question, best, assessment.features)
        or by_code.overstatement(assessment.question, best.premise, best.comparison)
        or best.comparison.rival
        or may_ask_for_an_empty_cell(best.premise, assessment.question)
        or assessment.is_denied
        or details.unsupported_detail(assessment.question, best.premise)
        or credited_to_another(assessment.question, best.premise)
        or assessment.rivals.doubtful(assessment.rival_scores, assessment.question, best.premise)
    )


def _needed(premise: Premise, question: Question) -> list[Passage]:
    return [premise[0], *(passage for passage in premise[1:] if question.share(passage.terms))]


def _contradicting(assessment: Assessment, best: ScoredPremise) -> list[Passage]:
    question = assessment.question
    if may_ask_for_an_empty_cell(best.premise, question):
        return []
    if len(question.words) < 2 or frame("<unclear>").search(question.text):
        return []
    if rival := best.comparison.rival:
        # The claim was put with the source's figure in it, so agreement means that only the figure is wrong.
        is_sure = (
            rival.passage
            and best.scores.entails >= _SURE
            and _is_the_same_fact(question, rival.passage, best)
        )
        return [rival.passage] if rival.passage and is_sure else []
    sure = all(each.scores.contradicts >= _SURELY_AGAINST for each in assessment.scored_premises)
    nearest = best.premise[0]
    share = question.share(nearest.terms | question.evidence.setting(nearest))
    # The model is often sure of a contradiction in a long passage or a heading, or where it is lost.
    is_aligned = len(nearest.terms.intersection(question.words)) >= _ALIGNED * len(nearest.terms)
    is_sure = (
        sure
        and share >= _SAME_SUBJECT
        and is_aligned
        and nearest.trust == "sound"
        and nearest.text != nearest.unit.heading
        and not question.ships_unsupported
    )
    return _needed(assessment.premise, question) if is_sure else []


def _is_the_same_fact(question: Question, passage: Passage, best: ScoredPremise) -> bool:
    """The rival figure's paragraph has the claim's other words, and none with its figure has as many."""
    [figure] = best.comparison.missing
    counted = set(terms(figure.wording, question.lang))

    def share(around: Sequence[Passage]) -> float:
        return question.share(held_terms(around, question) - counted)

    own = share([each for each in best.premise if each.shares_group_with(passage)])
    others = (each for each in question.found if figures.is_stated(figure, [each], question))
    is_rivalled = any(share([each]) >= own for each in others if each is not passage)
    return own >= _SAME_SUBJECT * (1 - question.share(counted)) and not is_rivalled


def _agreeing(question: Question, premise: Sequence[Passage], best: ScoredPremise) -> list[Passage]:
    """A premise that contradicts a claim may be two sources at odds, one of them with the claim's figures."""
    others = [passage for passage in premise if passage.source is not premise[0].source]
    if not others or best.comparison.missing:
        return []
    is_ours = not compare(question, tuple(others)).missing
    return others if is_ours and compare(question, (premise[0],)).missing else []
