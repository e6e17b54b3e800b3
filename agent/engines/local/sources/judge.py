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
    Trial,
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
class Hearing:
    """One claim on its way to a verdict."""

    question: Question
    unattested: list[str]
    verdict: Verdict | None = None
    """Set where code has settled it."""
    premise: Premise = ()
    alike: dict[Passage, float] = field(default_factory=dict)
    rivals: Rivals = field(default_factory=Rivals)
    trials: list[Trial] = field(default_factory=list)
    """None are held for a claim that a passage states word for word."""
    features: dict[str, float] = field(default_factory=dict)
    heard: dict[Passage, Scores] = field(default_factory=dict)
    """The scores of its rivals."""
    is_denied: bool = False
    """It is hedged, and its premise tells against it once the hedge is taken off."""

    @property
    def best(self) -> Trial | None:
        return max(self.trials, key=lambda trial: trial.scores.entails, default=None)


class LocalJudge:
    def __init__(self, entailment: Callable[[str], Entailment]) -> None:
        self._entailment = entailment

    def hear(self, hearings: Sequence[Hearing], in_full: bool) -> None:
        """Gathers all that `decide` needs, in batches of entailment. Few claims need more than the first.

        With `in_full`, every feature is measured, even where it cannot change the verdict.
        """
        for hearing in hearings:
            self._prepare(hearing)
        still_open = [hearing for hearing in hearings if not hearing.verdict]
        self._try({hearing: hearing.premise for hearing in still_open if hearing.alike}, still_open)
        tried = [hearing for hearing in still_open if hearing.trials]
        wider = {hearing: wide_premise(hearing.question, hearing.alike, hearing.premise) for hearing in tried}
        for hearing, wide in wider.items():
            # Near words only ever help a claim, so they are looked for only where they may decide it.
            for embedding in (load_embedding(),) if in_full else (None, load_embedding()):
                by_wording = wording_features(hearing.question, wide, hearing.alike, embedding)
                hearing.features = by_wording | score_features(hearing.trials)
                if hearing.unattested or (chance(hearing.features) >= _PASS and not _is_barred(hearing)):
                    break
        self._try({h: wide for h, wide in wider.items() if wide != h.premise and _is_close(h, wide)}, ())
        for hearing in tried:
            hearing.features |= score_features(hearing.trials)
        self._try_unhedged([hearing for hearing in tried if hearing.question.is_excusable])

    def denials(self, asides: Sequence[Question]) -> list[Passage | None]:
        """For each remark that is no claim, the passage that goes against it, if one surely does."""
        near = {aside: premise for aside in asides if (premise := _bearing_on(aside))}
        asked = [("en", (worded(premise, aside), aside.text)) for aside, premise in near.items()]
        scores = dict(zip(near, self._scores(asked), strict=True))
        return [
            near[each][0] if each in near and scores[each].contradicts >= _SURE else None for each in asides
        ]

    def _try_unhedged(self, hearings: Sequence[Hearing]) -> None:
        doubted = [each for each in hearings if all(trial.scores.entails < _SURE for trial in each.trials)]
        asked = [
            (
                _language(each.question, each.premise),
                (worded(each.premise, each.question), unhedged(each.question.text)),
            )
            for each in doubted
        ]
        for hearing, scores in zip(doubted, self._scores(asked), strict=True):
            against = max(scores.contradicts, hearing.trials[0].scores.contradicts)
            is_sure = against >= _SURE and hearing.question.share(hearing.premise[0].terms) > 0
            hearing.is_denied = is_sure or (against >= _PASS and _speaks_of_the_same(hearing))

    def _prepare(self, hearing: Hearing) -> None:
        question = hearing.question
        if question.lang not in ("en", "es"):
            hearing.verdict = by_code.in_another_language(question)
        elif aside := by_code.about_the_text(question):
            hearing.verdict = aside
        elif same := by_code.verbatim(question):
            hearing.premise = (same,)
        elif settled := by_code.forbidden(question, hearing.unattested) or by_fields(question):
            hearing.verdict = settled
        elif not self._entailment(question.lang).fits(question.text):
            hearing.verdict = _TOO_LONG
        else:
            _retrieve(hearing, load_embedding())
        if not hearing.verdict:
            hearing.rivals = find_rivals(question, hearing.premise)

    def _try(self, premises: dict[Hearing, Premise], with_rivals: Sequence[Hearing]) -> None:
        compared = {hearing: compare(hearing.question, premise) for hearing, premise in premises.items()}
        asked: list[tuple[str, Pair]] = []
        for hearing, premise in premises.items():
            text = f"{worded(premise, hearing.question)} {compared[hearing].workings}".strip()
            asked.append((_language(hearing.question, premise), (text, compared[hearing].hypothesis)))
        rivals = [(hearing, *rival) for hearing in with_rivals for rival in hearing.rivals.pairs.items()]
        asked += [(_language(hearing.question, [passage]), pair) for hearing, passage, pair in rivals]
        scores = self._scores(asked)
        for (hearing, premise), score in zip(premises.items(), scores, strict=False):
            hearing.trials.append(Trial(premise, compared[hearing], score))
        for (hearing, passage, _), score in zip(rivals, scores[len(premises) :], strict=True):
            hearing.heard[passage] = score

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


def _retrieve(hearing: Hearing, embedding: Embedding) -> None:
    question = hearing.question
    hearing.alike = alike = likeness(question, embedding)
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
    hearing.premise = premise
    comparison = compare(question, premise)
    missing = [] if comparison.rival else _unattested_figures(hearing, comparison)
    # With a name that no source has it cannot pass, and only a passage on its subject could refute it.
    may_be_refuted = comparison.rival or any(
        each.trust != "sound" or question.share(held_terms([each], question)) >= _SAME_SUBJECT
        for each in (*premise, *question.found)
    )
    if missing or (hearing.unattested and not may_be_refuted):
        hearing.verdict = verdicts.uncovered(question, premise, [*hearing.unattested, *missing])


def _unattested_figures(hearing: Hearing, comparison: Comparison) -> list[str]:
    question = hearing.question
    return [
        figure.wording
        for figure in comparison.missing
        if figure.is_definite
        and figure.wording not in hearing.unattested
        and not figures.is_stated(figure, question.found, question)
    ]


def _is_close(hearing: Hearing, wide: Premise) -> bool:
    """Whether the claim fails on its short premise, and a good score on the wide one would change that."""
    [first] = hearing.trials
    if first.scores.entails >= _SURE or first.scores.contradicts >= _SURELY_AGAINST or hearing.unattested:
        return False
    words = hearing.question.words
    if len(words) <= _FRAGMENT and not held_terms(wide, hearing.question).issuperset(words):
        # In a long premise the model finds something to bear out almost any headline.
        return False
    if first.scores.contradicts >= _PASS and hearing.features["swapped_name"]:
        # More text would only offer the model that name in some other part.
        return False
    hoped = Trial(wide, compare(hearing.question, wide), _GOOD_SCORE)
    fails = chance(hearing.features) < _PASS or _is_barred(hearing)
    may_pass = fails and chance(hearing.features | score_features([first, hoped])) >= _PASS
    return may_pass and not _is_barred(replace(hearing, trials=[hoped]))


def decide(hearing: Hearing) -> Verdict:
    if hearing.verdict:
        return hearing.verdict
    question, best = hearing.question, hearing.best
    premise = best.premise if best else hearing.premise
    against = hearing.rivals.against(hearing.heard)
    if premise and not _is_barred(hearing) and (best is None or chance(hearing.features) >= _PASS):
        shown = _needed(premise, question)
        if against:
            return verdicts.disputed(shown, against)
        if later := details.retired_by(question, premise):
            return verdicts.outdated(shown, later)
        return verdicts.confirmed(shown, hearing.rivals.seconding(hearing.heard))
    unattested = [*hearing.unattested, *(_unattested_figures(hearing, best.comparison) if best else ())]
    if refuted := [passage for passage in against if passage.trust == "refuted"]:
        return verdicts.contradicted(question, refuted, unattested)
    if doubtful := hearing.rivals.doubtful(hearing.heard, question, premise):
        return verdicts.stated_as_fact(question, doubtful)
    if best and (passages := _contradicting(hearing, best)):
        if agreeing := _agreeing(question, passages, best):
            return verdicts.disputed(agreeing, passages[:1])
        return verdicts.contradicted(question, passages, unattested, next(iter(against), None))
    if best and (turn := credited_to_another(question, premise)):
        return verdicts.miscredited(question, turn, unattested)
    lack = details.overlooked(question, premise) if best else None
    verdict = verdicts.uncovered(question, premise, unattested, lack.note if lack else "")
    drift = by_code.overstatement(question, premise, best.comparison) if best else ""
    verdict = verdict.model_copy(update={"drift": drift or (lack.drift if lack else verdict.drift)})
    is_opposed = hearing.is_denied or against or (best and best.comparison.rival)
    return verdicts.unexcused(question, verdict) if is_opposed else verdict


def _speaks_of_the_same(hearing: Hearing) -> bool:
    """The model takes unrelated texts to contradict, so its premise must be near in meaning or in words."""
    question = hearing.question
    if max(hearing.alike.values()) >= _ALIKE:
        return True
    plain = set(terms(unhedged(question.text), question.lang))
    return question.share(held_terms(hearing.premise, question) & plain) >= _SAME_MATTER * question.share(
        plain
    )


def is_settled(hearing: Hearing) -> bool:
    """Whether the fitted weights have no say in whether it passes."""
    return bool(not hearing.trials or _is_barred(hearing) or hearing.rivals.against(hearing.heard))


def passes(hearing: Hearing) -> bool:
    verdict = decide(hearing)
    return verdict.level in (Level.VERIFIED, Level.LIKELY_ACCURATE) or verdict.reason is Reason.COLOUR


def _is_barred(hearing: Hearing) -> bool:
    """No score makes up for a missing name or figure, an overstatement, or a premise that asserts nothing."""
    best = hearing.best
    if best is None:
        return False
    if all(passage.text.endswith("?") for passage in best.premise):
        return True
    lacking = hearing.unattested or any(figure.is_definite for figure in best.comparison.missing)
    return bool(
        lacking
        or is_too_weak(hearing.question, best, hearing.features)
        or by_code.overstatement(hearing.question, best.premise, best.comparison)
        or best.comparison.rival
        or may_ask_for_an_empty_cell(best.premise, hearing.question)
        or hearing.is_denied
        or details.overlooked(hearing.question, best.premise)
        or credited_to_another(hearing.question, best.premise)
        or hearing.rivals.doubtful(hearing.heard, hearing.question, best.premise)
    )


def _needed(premise: Premise, question: Question) -> list[Passage]:
    return [premise[0], *(passage for passage in premise[1:] if question.share(passage.terms))]


def _contradicting(hearing: Hearing, best: Trial) -> list[Passage]:
    question = hearing.question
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
    sure = all(trial.scores.contradicts >= _SURELY_AGAINST for trial in hearing.trials)
    nearest = best.premise[0]
    share = question.share(nearest.terms | question.evidence.setting(nearest))
    # The model is often sure of a contradiction in a long passage, or where it cannot tell what is meant.
    is_aligned = len(nearest.terms.intersection(question.words)) >= _ALIGNED * len(nearest.terms)
    is_sure = (
        sure
        and share >= _SAME_SUBJECT
        and is_aligned
        and nearest.trust == "sound"
        and not question.is_excusable
    )
    return _needed(hearing.premise, question) if is_sure else []


def _is_the_same_fact(question: Question, passage: Passage, best: Trial) -> bool:
    """The rival figure's paragraph has the claim's other words, and none with its figure has as many."""
    [figure] = best.comparison.missing
    counted = set(terms(figure.wording, question.lang))

    def share(around: Sequence[Passage]) -> float:
        return question.share(held_terms(around, question) - counted)

    own = share([each for each in best.premise if each.shares_group_with(passage)])
    others = (each for each in question.found if figures.is_stated(figure, [each], question))
    is_rivalled = any(share([each]) >= own for each in others if each is not passage)
    return own >= _SAME_SUBJECT * (1 - question.share(counted)) and not is_rivalled


def _agreeing(question: Question, premise: Sequence[Passage], best: Trial) -> list[Passage]:
    """A premise that contradicts a claim may be two sources at odds, one of them with the claim's figures."""
    others = [passage for passage in premise if passage.source is not premise[0].source]
    if not others or best.comparison.missing:
        return []
    is_ours = not compare(question, tuple(others)).missing
    return others if is_ours and compare(question, (premise[0],)).missing else []
