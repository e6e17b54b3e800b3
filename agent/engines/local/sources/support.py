"""How likely it is that the passages found bear a claim out: a logistic model over general features."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from secondsource.agent.engines.local.sources import details, swaps, tenses
from secondsource.agent.engines.local.sources.comparison import Comparison
from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.figures import claimed
from secondsource.agent.engines.local.sources.premises import Premise, held_terms
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.models.embedding import Embedding
from secondsource.tools.models.entailment import Scores
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.terms import cue, spellings, terms
from secondsource.tools.text.words import word_lists

_PHRASE_BREAK = re.compile(r"[,;:(]| (?:and|or|with|in|at|on|for|from|by|after|y|o|con|en|por|para|tras) ")
_ITEM_BREAK = re.compile(r", | (?:and|or|y|o) ")
_PREDICATE = re.compile(r" (?:are|están) (?:\w+ )?\w+\.?$")
_SUREST = 0.998
_PLAINLY_BORROWED, _BORROWED, _PARTLY_BORROWED = 0.8, 0.6, 0.4
_SURE, _LIKELY, _UNLIKELY = 0.9, 0.5, 0.1
_FEW_WORDS = 0.15
_TORN = 0.33
_LEAST_IN_SPANISH, _LEAST_IF_SHORT = 0.85, 0.15
_PLAIN_CLAIM, _SHORT_CLAIM, _FRAGMENT = 10, 5, 3
# Between these cosines, two words go from unrelated to interchangeable.
_UNRELATED, _SYNONYMOUS = 0.4, 0.7


@dataclass(frozen=True)
class ScoredPremise:
    """One premise put to the entailment model."""

    premise: Premise
    comparison: Comparison
    scores: Scores


def chance(features: Mapping[str, float]) -> float:
    """How likely a claim with these features is to be supported."""
    weights = word_lists(__package__, "support_model")["weights"]
    return 1 / (1 + math.exp(-sum(weight * features[name] for name, weight in weights.items())))


def is_too_weak(question: Question, best: ScoredPremise, features: Mapping[str, float]) -> bool:
    """Whether the support is so weak that no weights may outvote it."""
    if features["contrasts"] or features["borrowed_in_a_sentence"] > _PLAINLY_BORROWED:
        return True
    if swaps.moves_a_place(question, best.premise) or _adds_to_a_list(question, best.premise):
        return True
    is_flagged = any(each.unit.value is False and question.share(each.terms) for each in best.premise)
    is_precise = best.premise[0].is_field or is_flagged or bool(claimed(question)) or features["swapped"]
    if is_precise and best.scores.contradicts > _TORN:
        return True
    is_borrowed = (
        features["borrowed_name"] > _BORROWED or features["borrowed_in_a_sentence"] > _PARTLY_BORROWED
    )
    # Only the model can have counted what the source merely lists.
    is_a_count = any(figure.is_a_count_in_words for figure in best.comparison.missing)
    if (is_borrowed or is_a_count) and best.scores.entails < _SURE:
        return True
    if question.lang != "en":
        # The other features lean on an English embedding, and this model misses more swaps.
        return best.scores.entails < _LEAST_IN_SPANISH or features["borrowed_name"] > _BORROWED
    if not features["opinion"] and _says_more(question, best, features):
        return True
    # A short claim has too few words for their presence to show anything.
    return (
        len(question.words) <= _SHORT_CLAIM
        and best.scores.entails < _LEAST_IF_SHORT
        and not features["opinion"]
        and not (features["only_framed"] and best.scores.contradicts < _TORN)
    )


def _says_more(question: Question, best: ScoredPremise, features: Mapping[str, float]) -> bool:
    """Shared words may carry a claim that the model does not find entailed, but not one that adds to them."""
    adds = any(features[name] > 1 / 2 for name in ("new_item", "new_phrase", "swapped_name", "added_sweep"))
    wording = " ".join(passage.text for passage in best.premise)
    adds |= any(cue(name, question.text) and not cue(name, wording) for name in ("only", "record", "settled"))
    if len(question.words) <= _FRAGMENT and not best.premise[0].unit.key:
        # A headline or a label has too few words to spare any.
        nearest = details.anchor(question, best.premise)
        is_turned = is_negated(nearest.text) != is_negated(question.text)
        # A "no" under a label has its own check, which knows that to fail is not to pass.
        is_turned &= not question.text.endswith(": no")
        adds |= is_turned or not held_terms(best.premise, question).issuperset(question.words)
    drops = cue("proviso", wording) and not cue("condition", question.text)
    if best.scores.entails < _LIKELY and (adds or drops):
        return True
    if best.scores.entails < _SURE and tenses.may_be_premature(
        question, details.anchor(question, best.premise)
    ):
        return True
    # A long sentence may sum up more than a premise has room for.
    has_new_words = features["uncovered_share"] > _FEW_WORDS and len(question.words) <= _PLAIN_CLAIM
    return best.scores.entails < _UNLIKELY and has_new_words


def score_features(scored_premises: Sequence[ScoredPremise]) -> dict[str, float]:
    """The features that come from the entailment scores."""
    best = max(scored_premises, key=lambda each: each.scores.entails)
    return {
        "entails_odds": _log_odds(best.scores.entails),
        "contradicts_odds": _log_odds(min(each.scores.contradicts for each in scored_premises)),
        "missing_figures": min(len(best.comparison.missing), 2),
    }


def wording_features(
    question: Question, premise: Premise, alike: Mapping[Passage, float], embedding: Embedding | None
) -> dict[str, float]:
    """What can be measured without the entailment model. With no embedding, no word has a synonym."""
    held = held_terms(premise, question)
    nearest = premise[0]
    translated = nearest.source.lang != question.lang
    novelty = {} if translated else _novelty(question, premise, held, embedding)
    sums_up = question.evidence.has_reviews and bool(cue("opinion", question.text))
    if sums_up:
        novelty = {
            term: novel for term, novel in novelty.items() if not cue("reception", question.words[term])
        }
    # A record has no prose of its own to lend, so a text about it brings words that only frame its values.
    of_a_record = any(passage.unit.key for passage in premise) and not translated
    if of_a_record:
        novelty = {term: novel for term, novel in novelty.items() if not _frames(question.words[term])}
    absent = [novel for term, novel in novelty.items() if term not in question.evidence.index]
    names = {term for name in question.names for term in terms(name, question.lang)}
    wording = " ".join(passage.text for passage in premise)
    ours = set(pairwise(terms(question.text, question.lang)))
    theirs = set(pairwise(terms(wording, question.lang)))
    size = max(len(question.words), 1)
    swapped = [] if translated else list(swaps.substitutes(question, premise))
    return {
        "bias": 1.0,
        "borrowed_name": swaps.borrowed_name(question, premise),
        "borrowed_in_a_sentence": swaps.borrowed_in_a_sentence(question, premise),
        "contrasts": not translated and swaps.contrasts(question, premise),
        "swapped": any(term in question.evidence.index for term in swapped),
        "swapped_name": any(term in names or term[0].isdigit() for term in swapped),
        "replaced": max((novelty.get(term, 0) for term in swapped), default=0),
        "anchored": max(question.share(held_terms([passage], question)) for passage in premise),
        "known": question.share({term for term in question.words if term in question.evidence.index}),
        # Entailment models seldom grant that "Lovely patio!" bears out "Guests praised the patio".
        "opinion": sums_up,
        "only_framed": of_a_record and not any(novelty.values()),
        "new_item": sum(
            novelty.get(term, 0) for term in _items(question) if term not in question.evidence.index
        ),
        "likeness": max(alike.values()),
        "new_words": math.log1p(sum(absent)),
        "new_share": sum(absent) / size,
        "newest": max(absent, default=0),
        "new_phrase": math.log1p(
            _newest_phrase(question, {t: n for t, n in novelty.items() if t not in question.evidence.index})
        ),
        "uncovered_share": sum(novelty.values()) / size,
        "shared_pairs": len(ours & theirs) / max(len(ours), 1),
        "new_names": min(sum(term not in question.evidence.index for term in names), 2),
        **{
            f"added_{name}": bool(cue(name, question.text)) and not cue(name, wording)
            for name in ("superlative", "sweep")
        },
    }


def _frames(word: str) -> bool:
    is_soft = not _soft_words().isdisjoint((word, word.removesuffix("s"))) and not cue("superlative", word)
    return is_soft or bool(cue("having", word) or cue("framing", word))


@cache
def _soft_words() -> frozenset[str]:
    lists = word_lists("secondsource.agent.engines.local.extraction", "asides")["words"]
    return frozenset(word for name in ("colour", "judging", "vague") for word in lists[name].split())


def _adds_to_a_list(question: Question, premise: Premise) -> bool:
    """It runs through a record's list, with one item more that the sources never name."""
    listed = [each for each in premise if each.is_field and each.unit.place.endswith("]")]
    same_language = all(each.source.lang == question.lang for each in listed)
    named = sum(
        not question.words.keys().isdisjoint(terms(str(each.unit.value), question.lang)) for each in listed
    )
    items = (terms(item, question.lang) for item in _ITEM_BREAK.split(_PREDICATE.sub("", question.text))[1:])
    is_new = any(item and not any(term in question.evidence.index for term in item) for item in items)
    return same_language and named > 1 and is_new


def _items(question: Question) -> set[str]:
    """The terms that stand alone as items of a list."""
    items = (terms(item, question.lang) for item in _ITEM_BREAK.split(question.text)[1:])
    return {item[0] for item in items if len(item) == 1}


def _newest_phrase(question: Question, novelty: Mapping[str, float]) -> float:
    """A paraphrase changes a word here and there. An invention adds a whole phrase or an item of a list."""
    phrases = (terms(phrase, question.lang) for phrase in _PHRASE_BREAK.split(question.text)[1:])
    new = (phrase for phrase in phrases if all(term in novelty for term in phrase))
    return max((sum(novelty[term] for term in phrase) for phrase in new), default=0)


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1 - _SUREST), _SUREST)
    return math.log(bounded / (1 - bounded)) / 4


def _novelty(
    question: Question, premise: Premise, held: set[str], embedding: Embedding | None
) -> dict[str, float]:
    """For each word that the premise lacks: from 0 if it has a synonym there, to 1 if nothing like it."""
    lacking = {term: word for term, word in question.words.items() if term not in held and word.isalpha()}
    offered = spellings(" ".join(passage.text for passage in premise), question.lang)
    spare = [word for term, word in offered.items() if term not in question.words and word.isalpha()]
    if not (lacking and spare and embedding):
        return dict.fromkeys(lacking, 1.0)
    rows = embedding.embed([*lacking.values(), *spare])
    nearest = (rows[: len(lacking)] @ rows[len(lacking) :].T).max(1)
    novelty = ((_SYNONYMOUS - nearest) / (_SYNONYMOUS - _UNRELATED)).clip(0, 1)
    return dict(zip(lacking, map(float, novelty), strict=True))
