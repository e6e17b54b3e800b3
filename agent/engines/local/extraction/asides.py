"""Tells a checkable statement from opinion, forecast and rhetoric.

Setting a fact aside is a false pass, so a clause is a statement unless something marks it as an aside.
Rules settle everything that is specific, past or plainly worded. A small fitted model settles only
general remarks about no particular thing that use vague or judging words.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from secondsource.agent.engines.local.extraction.aside_clause import (
    INNER_CLAUSES,
    Clause,
    Ruling,
    among,
    concrete,
    has_soft_words,
    is_figure,
    is_finite,
    is_name,
    is_year,
    pattern,
)
from secondsource.agent.engines.local.extraction.aside_forms import (
    informs,
    introduces,
    is_command,
    is_envelope,
    rule_on_fragment,
)
from secondsource.agent.engines.local.extraction.aside_model import is_mere_talk
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import AsideReason, Claim
from secondsource.tools.text.hedging import is_hedged

if TYPE_CHECKING:
    from spacy.tokens import Token

_UNASSERTING = ("if", "unless", "whether", "until", "before", "when", "whenever", "once", "how", "what", "so")
# A sentence with more clauses than this is kept unread.
_MOST_INNER_CLAUSES = 12
_SHORT_CLAUSE = 12


def aside_reason(tokens: Sequence["Token"], *, listed: bool = False) -> AsideReason | None:
    """Why a clause or sentence is not a claim, or None if it is one.

    Args:
        tokens: The clause, in order. It need not be contiguous.
        listed: It is a list item, where a bare noun phrase ("Heated pool") states a feature.
    """
    if not any(map(str.isalnum, "".join(token.text for token in tokens))):
        return AsideReason.RHETORIC
    clause = Clause(tokens)
    ruling = rule_on(clause, listed=listed)
    if ruling == "unsure":
        return AsideReason.OPINION if is_mere_talk(clause) else None
    return ruling if isinstance(ruling, AsideReason) else None


def is_colour(tokens: Sequence["Token"]) -> bool:
    """Whether a clause offers nothing but a matter of taste: "the rooms are cosy"."""
    if not any(among(token, "colour", "judging") and not is_name(token) for token in tokens):
        return False
    clause = Clause(tokens)
    measures = any(is_figure(token) or token.tag_ in ("JJS", "JJR", "RBS") for token in tokens)
    if measures or clause.quotes or not clause.finite:
        return False
    # What is described may be named, but not said to have anything: "the room with a balcony".
    described = clause.subject
    phrase = [] if described is None else [described, *clause.kids(described, "compound", "poss")]
    rest = [token for token in concrete(tokens) if token not in phrase]
    return all(token.lemma_ == "have" for token in rest)


def rule_on(clause: Clause, *, listed: bool = False) -> Ruling:
    """What the rules alone make of a clause."""
    ruling = _rule_on_head(clause, listed)
    if ruling == "statement" or any(_is_premise(token, clause) for token in clause.tokens):
        return "statement"
    inner = [
        token
        for token in clause.tokens
        if token.dep_ in INNER_CLAUSES and token.i != clause.head.i and token.pos_ in ("VERB", "AUX")
    ]
    if len(inner) > _MOST_INNER_CLAUSES:
        return "statement"
    asserted = [_rule_on_head(part, listed=False) for part in map(clause.part, inner) if _is_asserted(part)]
    return "statement" if "statement" in asserted else "unsure" if "unsure" in asserted else ruling


def _is_premise(token: "Token", clause: Clause) -> bool:
    """A fact that rides on a noun: "our 12 shops", "Ana, the founder", "its merger with Acme"."""
    noun = token.head
    owned = any(kid.dep_ == "poss" and kid.lower_ != "your" for kid in noun.children)
    definite = owned or any(kid.lower_ == "the" for kid in noun.children)
    match token.dep_:
        case "nummod":
            is_ahead = any(kid.lower_ in ("next", "coming") for kid in noun.children)
            return definite and is_figure(token) and not is_year(token) and not is_ahead
        case "amod":
            return (
                definite and (token.tag_ == "VBN" or token.lower_ == "free") and not clause.text.endswith(":")
            )
        case "acl":
            return token.tag_ == "VBN" and clause.part(token).specific
        case "appos":
            return is_name(token) != is_name(noun) and clause.head.pos_ in ("VERB", "AUX")
        case "prep":
            return owned and bool(concrete([noun])) and clause.part(token).specific
        case "pcomp":
            return (
                noun.lower_ in ("for", "after", "since")
                and token.tag_ == "VBG"
                and clause.part(token).specific
            )
    return False


def _is_asserted(inner: Clause) -> bool:
    """Whether the writer vouches for a clause inside an aside, unlike a condition or a wish."""
    verb = inner.head
    openers = {token.lower_ for token in [*inner.words[:1], *inner.kids(verb, "mark")]}
    happened = any(token.tag_ == "VBD" for token in inner.verbs)
    if not any(map(is_finite, inner.verbs)) or openers & {"if", "unless", "whether"}:
        return False
    if openers.intersection(_UNASSERTING):
        return happened and inner.specific
    if inner.spoken_by("i", "we", "you") and not inner.specific and (verb.dep_ == "relcl" or inner.modal):
        return False
    if verb.dep_ == "ccomp" and verb.i > verb.head.i:
        if among(verb.head, "wishing"):
            return among(verb.head, "presupposing")
        is_held = among(verb.head, "thinking", "noting", "linking")
        return inner.specific or (is_held and not is_colour(inner.tokens))
    after_comma = verb.doc[max(inner.tokens[0].i - 1, 0)].text == ","
    gives_reason = bool(openers & {"because", "since", "though", "although"})
    if verb.dep_ in ("relcl", "advcl") and not after_comma and not gives_reason:
        return inner.specific or happened
    return True


def _rule_on_head(clause: Clause, listed: bool) -> Ruling:
    if not clause.words:
        return AsideReason.RHETORIC
    figures = any(is_figure(token) and not is_year(token) for token in clause.tokens)
    if clause.text.rstrip("\"'”’)").endswith("?") and not clause.quotes:
        presupposes = clause.words[0].tag_ == "WRB" and clause.past and clause.specific
        return "statement" if presupposes else AsideReason.RHETORIC
    if clause.quotes:
        return "statement"
    if pattern("courtesy").search(clause.text) and not any(map(is_figure, clause.tokens)):
        return AsideReason.RHETORIC
    if is_envelope(clause):
        return AsideReason.RHETORIC
    if is_command(clause):
        return "statement" if informs(clause) else AsideReason.OPINION
    if introduces(clause) and not figures:
        return AsideReason.RHETORIC
    if not clause.finite:
        return "statement" if figures else rule_on_fragment(clause, listed)
    return _rule_on_stance(clause) or _rule_on_modal(clause) or _rule_on_indicative(clause, figures)


def _rule_on_stance(clause: Clause) -> Ruling | None:
    """The writer's own thoughts, wishes and expectations. What they are about is weighed separately."""
    head = clause.head
    if clause.past:
        return None
    if clause.spoken_by("i", "we"):
        if among(head, "expecting"):
            return AsideReason.FORECAST
        muses = among(head, "thinking") and (clause.kids(head, "ccomp") or not clause.specific)
        if clause.spoken_by("i") and clause.modal in ("can", "will") and among(head, "telling"):
            return AsideReason.RHETORIC
        if muses or among(head, "wishing"):
            return AsideReason.OPINION
    owned = any(token.lower_ in ("my", "our") for token in clause.subject_words)
    if owned and clause.subject is not None and among(clause.subject, "stances"):
        return AsideReason.OPINION
    outlooks = [head, *clause.kids(head, "acomp")]
    looks_ahead = any(
        among(token, "prospective")
        and token.tag_ not in ("VBZ", "VBP")
        # "More likely to renew" is a statistic.
        and not (token.i and token.nbor(-1).lower_ in ("more", "less", "most", "least", "as"))
        and any(not clause.part(verb).past for verb in clause.kids(token, "xcomp"))
        for token in outlooks
    )
    return AsideReason.FORECAST if looks_ahead else None


def _rule_on_modal(clause: Clause) -> Ruling | None:
    modal = clause.modal
    if not modal or (clause.past and modal not in ("should", "would")):
        return None
    judged = any(among(token, "judging") for token in [clause.head, *clause.predicate])
    if modal == "will":
        arranged = among(clause.head, "arranged") and concrete(clause.predicate)
        specifies = among(clause.head, "specifying") and any(map(is_figure, clause.predicate))
        agent = clause.subject
        is_owed = (
            agent is not None
            and clause.head.dep_ != "relcl"
            and (is_name(agent) or agent.lower_ in ("he", "she") or agent.dep_ == "nsubjpass")
        )
        commits = is_owed and not among(clause.head, "predicting", "vague") and concrete([clause.head])
        is_fixed = commits or arranged or specifies or pattern("appointed").search(clause.text)
        return "statement" if is_fixed and not judged and not is_hedged(clause.text) else AsideReason.FORECAST
    if modal in ("should", "ought"):
        return AsideReason.OPINION
    if modal == "would":
        # "He would walk to work" recalls a habit.
        supposed = judged or clause.spoken_by("i", "we", "you") or clause.head.lemma_ == "be"
        return AsideReason.OPINION if supposed and not any(map(is_figure, clause.tokens)) else "statement"
    if modal in ("may", "might", "could") and not clause.specific:
        if judged or among(clause.head, "wishing", "thinking"):
            return AsideReason.OPINION
        return "unsure" if has_soft_words(clause) else None
    return None


def _rule_on_indicative(clause: Clause, figures: bool) -> Ruling:
    if figures or any(map(is_year, clause.tokens)):
        return "statement"
    if _only_judges(clause):
        return AsideReason.OPINION
    if clause.specific or (clause.past and clause.verbs[0].tag_ not in ("VBZ", "VBP")):
        return "statement"
    if _is_vague_existence(clause):
        return AsideReason.OPINION
    subject = clause.subject
    if subject is not None and among(subject, "abstract") and len(clause.subject_words) == 1:
        literal = subject.pos_ == "PRON" or subject.dep_ == "nsubjpass"
        return "statement" if literal and not has_soft_words(clause) else AsideReason.OPINION
    return "unsure" if has_soft_words(clause) and not _describes_a_particular(clause) else "statement"


def _is_vague_existence(clause: Clause) -> bool:
    """ "There are many ways to look at it", but not "there are many toilets"."""
    things = clause.kids(clause.head, "attr")
    return (
        clause.spoken_by("there")
        and bool(things)
        and all(among(noun, "vague", "abstract") for noun in things)
    )


def _only_judges(clause: Clause) -> bool:
    """The predicate is a verdict and no more: "is worth a visit", "deserves attention"."""
    head, predicate = clause.head, clause.predicate
    if clause.past and clause.specific:
        return False
    ranks = clause.specific and any(token.tag_ in ("JJS", "RBS", "JJR") for token in predicate)
    if ranks or any(token.lower_ == "than" for token in predicate):
        return False
    if among(head, "urging"):
        return head.lemma_ not in ("need", "repay") or not (concrete(predicate) or clause.kids(head, "xcomp"))
    if not among(head, "linking"):
        return among(head, "judging") and head.tag_ == "VBN"
    if any(token.lower_ == "worth" for token in predicate):
        return not any(token.text.lower().endswith(("illions", "fortune")) for token in predicate)
    judged = any(among(token, "judging") and not is_name(token) for token in predicate)
    return judged and not concrete(predicate)


def _describes_a_particular(clause: Clause) -> bool:
    """Something definite is said to be or have something definite: "the hotel has a great pool"."""
    subject, short = clause.subject, len(clause.words) <= _SHORT_CLAUSE
    if subject is None:
        return False
    if subject.lower_ in ("there", "you"):
        things = concrete(clause.kids(clause.head, "attr", "dobj"))
        return bool(things) and (short or subject.lower_ == "there")
    judged = any(among(token, "judging") for token in clause.tokens)
    if concrete([subject]) and not (clause.modal or judged or among(clause.head, "vague")):
        return True
    pointed_at = any(kid.lower_ == "the" or kid.dep_ == "poss" for kid in subject.children)
    if subject.lower_ in ("it", "he", "she", "we", "i") or (pointed_at and concrete([subject])):
        return not clause.modal or bool(concrete([clause.head]))
    said = concrete([clause.head, *clause.predicate]) or (clause.head.pos_ == "VERB" and not clause.modal)
    return short and not among(subject, "vague") and subject.tag_ != "DT" and bool(said)


def is_only_colour(claim: Claim, reader: Reader) -> bool:
    """Whether a claim is only the author's impression."""
    sentences = reader.sentences(claim.text, claim.context if reader.brain else ())
    return all(is_colour([word.token for word in sentence.words]) for sentence in sentences)
