"""A logistic model for general remarks that the rules leave open. evals/fitting/asides.py fits it."""

from math import log1p

from secondsource.agent.engines.local.extraction.aside_clause import Clause, among, concrete
from secondsource.tools.text.words import word_lists


def features(clause: Clause) -> dict[str, float]:
    """What the model knows of a clause. Grammar and word classes only, so that no topic is learnt."""
    words, subject = clause.words, clause.subject
    solid = concrete(words)
    counts = {
        "words": len(words),
        "concrete": len(solid),
        "concrete_subject": len(concrete(clause.subject_words)),
        "long_words": sum(len(token.text) > 9 for token in solid),
        "judging": sum(among(token, "judging", "grading", "colour") for token in words),
        "vague": sum(among(token, "vague") for token in words),
        "about_text": sum(among(token, "text") for token in words),
        "second_person": sum(token.lower_ in ("you", "your", "yourself") for token in words),
        "first_person": sum(token.lower_ in ("i", "we", "our", "us", "my") for token in words),
        "modals": sum(token.tag_ == "MD" for token in words),
        "compounds": sum(token.dep_ == "compound" for token in words),
        "passives": sum(token.dep_ == "auxpass" for token in words),
        "definite": sum(token.lower_ == "the" for token in words),
        "relatives": sum(token.tag_ == "WDT" for token in words),
        "brackets": sum(token.text == "(" for token in clause.tokens),
        "fragment": not clause.finite,
        "copula": clause.head.lemma_ == "be",
        "existential": clause.spoken_by("there"),
        "pointing_subject": clause.spoken_by("this", "that", "these", "those"),
        "vague_subject": subject is not None and among(subject, "vague"),
        "vague_verb": among(clause.head, "vague"),
    }
    return {"bias": 1.0} | {name: log1p(count) for name, count in counts.items()}


def is_mere_talk(clause: Clause) -> bool:
    """Whether the model takes a clause for a remark with nothing to check."""
    weights: dict[str, float] = word_lists(__package__, "asides_model")["weights"]
    return sum(weights[name] * value for name, value in features(clause).items()) < 0
