"""Tells a checkable statement from opinion, forecast and rhetoric.

Setting a fact aside is a false pass, so a clause is a statement unless something marks it as an aside.
Rules settle everything that is specific, past or plainly worded. A small fitted model settles only
general remarks about no particular thing that use vague or judging words.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from secondsource.agent.extraction.aside_clause import (
    SUBJECTS,
    Clause,
    among,
    concrete,
    is_figure,
    is_finite,
    is_name,
    is_year,
    pattern,
)
from secondsource.agent.extraction.aside_model import is_mere_talk
from secondsource.schemas.claim import AsideReason

if TYPE_CHECKING:
    from spacy.tokens import Token

Ruling = AsideReason | Literal["statement", "unsure"]
_INNER_CLAUSES = ("relcl", "advcl", "ccomp", "conj", "parataxis")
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


def is_hedged(tokens: Sequence["Token"]) -> bool:
    """Whether the writer stops short of vouching for the clause. The tokens need no parse."""
    return pattern("hedge").search("".join(token.text_with_ws for token in tokens)) is not None


def is_colour(tokens: Sequence["Token"]) -> bool:
    """Whether a clause offers nothing but a matter of taste: "the rooms are cosy"."""
    if not any(among(token, "colour", "judging") and not is_name(token) for token in tokens):
        return False
    clause = Clause(tokens)
    if clause.quotes or any(is_figure(token) or token.tag_ in ("JJS", "JJR", "RBS") for token in tokens):
        return False
    # What is described may be named, but not said to have anything: "the room with a balcony".
    described = clause.subject if clause.finite else clause.head
    phrase = [] if described is None else [described, *clause.kids(described, "compound", "poss")]
    rest = [token for token in concrete(tokens) if token not in phrase]
    return all(token.lemma_ == "have" for token in rest)


def rule_on(clause: Clause, *, listed: bool = False) -> Ruling:
    """What the rules alone make of a clause."""
    ruling = _rule_on_head(clause, listed)
    if ruling == "statement" or _holds_a_premise(clause):
        return "statement"
    inner = [
        token
        for token in clause.tokens
        if token.dep_ in _INNER_CLAUSES and token.i != clause.head.i and token.pos_ in ("VERB", "AUX")
    ]
    if len(inner) > _MOST_INNER_CLAUSES:
        return "statement"
    asserted = [_rule_on_head(part, listed=False) for part in map(clause.part, inner) if _is_asserted(part)]
    return "statement" if "statement" in asserted else "unsure" if "unsure" in asserted else ruling


def _holds_a_premise(clause: Clause) -> bool:
    """A fact that rides on a noun: "our 12 shops", "Ana, the founder", "the bridge built in 1890"."""
    for token in clause.tokens:
        noun = token.head
        definite = any(kid.lower_ == "the" or kid.dep_ == "poss" for kid in noun.children)
        if token.dep_ == "nummod" and is_figure(token) and not is_year(token) and definite:
            return True
        if token.dep_ == "acl" and token.tag_ == "VBN" and clause.part(token).specific:
            return True
        if clause.finite and token.dep_ == "appos" and is_name(token) != is_name(noun) and token.i > noun.i:
            return True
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
        wished = among(verb.head, "wishing") and not verb.head.lemma_.startswith("apolog")
        return not wished and (inner.specific or among(verb.head, "thinking", "noting", "linking"))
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
        # "Did you know that it opened in 1990?" is caught by its inner clause.
        return AsideReason.RHETORIC
    if clause.quotes:
        return "statement"
    if pattern("courtesy").search(clause.text) and not figures:
        return AsideReason.RHETORIC
    if _is_envelope(clause):
        return AsideReason.RHETORIC
    if _is_command(clause):
        return "statement" if _informs(clause) else AsideReason.OPINION
    if _introduces(clause) and not figures:
        return AsideReason.RHETORIC
    if not clause.finite:
        return "statement" if figures else _rule_on_fragment(clause, listed)
    return _rule_on_stance(clause) or _rule_on_modal(clause) or _rule_on_indicative(clause, figures)


def _is_envelope(clause: Clause) -> bool:
    """A line such as "Subject: ..." or "Chapter 2: ...", if what follows is no sentence and has no figure."""
    colon = next((token.i for token in clause.tokens[:5] if token.text == ":"), None)
    if colon is None or not any(among(token, "envelope") for token in clause.words if token.i < colon):
        return False
    rest = [token for token in clause.words if token.i > colon]
    states = any(token.dep_ in SUBJECTS or token.tag_ in ("VBD", "VBZ", "VBN") for token in rest)
    return not states and not any(is_figure(token) and not is_year(token) for token in rest)


def _is_command(clause: Clause) -> bool:
    first, verb = clause.words[0], clause.verbs[0]
    if clause.subject is None and clause.head.tag_ in ("VB", "VBP") and verb.tag_ in ("VB", "VBP"):
        # A noun just before the verb is a subject that the parser missed.
        before = [token for token in clause.tokens if token.i < verb.i and token.pos_ != "ADV"]
        return not before or before[-1].pos_ not in ("NOUN", "PROPN", "PRON", "NUM")
    if not among(first, "commands") or first.lower_ != first.lemma_.lower() or first.dep_ in SUBJECTS:
        return False
    return first.tag_ == "VB" or any(token.pos_ in ("DET", "PRON") for token in clause.words[1:2])


def _informs(command: Clause) -> bool:
    """A command that gives a figure, a deadline or where to get something: "For maps, go to Acme"."""
    directs = command.words[0].lower_ == "for" and command.specific
    return directs or any(map(is_figure, command.tokens))


def _introduces(clause: Clause) -> bool:
    """A lead-in, a heading in the shape of a clause, or talk about the text itself."""
    if clause.finite and clause.specific and (clause.past or any(map(is_name, clause.subject_words))):
        return False
    if pattern("lead_in").search(clause.text):
        return True
    if clause.text.endswith(":"):
        joined = any(clause.part(verb).subject != clause.subject for verb in clause.kids(clause.head, "conj"))
        unfinished = clause.words[-1].lemma_ in ("be", "include", "as")
        return not joined and (unfinished or (_has_soft_words(clause) and not clause.past))
    if clause.specific:
        return False
    first = clause.words[0]
    opens_heading = first.tag_ in ("WP", "WRB") or first.lower_ in ("if", "before")
    if opens_heading and first.is_sent_start and clause.head.dep_ == "ROOT" and len(clause.words) < 7:
        return clause.tokens[-1].text != "." and not clause.kids(clause.head, "csubj", "advcl")
    return not clause.past and any(
        among(token, "text") and any(kid.lower_ == "this" for kid in token.children)
        for token in clause.tokens
    )


def _rule_on_fragment(clause: Clause, listed: bool) -> Ruling:
    words = clause.words
    colon = ":" in clause.text
    participle = any(token.tag_ in ("VBN", "VBD") and token.dep_ != "amod" for token in words)
    if clause.specific and (
        participle or _relates(clause) or (colon and not any(among(w, "text") for w in words))
    ):
        return "statement"
    soft = _has_soft_words(clause)
    if not soft and any(among(token, "features") or token.tag_ == "JJS" for token in words):
        return "statement"
    if words[0].tag_ == "VBG" and len(words) > 4:
        return "unsure" if soft and not clause.specific else "statement"
    has_verb = any(is_finite(token) and token.dep_ not in _INNER_CLAUSES for token in words)
    # A label starts with a capital; anything else is a piece of a longer sentence.
    piece = words[0].is_lower or len(words) > 9 or (words[0].pos_ == "ADP" and clause.specific)
    if (listed or participle or has_verb or piece or (colon and not clause.specific)) and concrete(words):
        return "unsure" if soft and not clause.specific else "statement"
    return AsideReason.RHETORIC


def _relates(fragment: Clause) -> bool:
    """A verbless phrase that ties a name to something: "Ana Ruiz, founder", "with an office in Oslo"."""
    words = fragment.words
    if all(token.is_title or token.is_stop for token in words) and not any(w.lower_ == "by" for w in words):
        return False
    names = [
        token for token in words if is_name(token) and not (token.dep_ == "compound" and is_name(token.head))
    ]
    # The tagger takes the verb of a short headline for a noun: "Acme backs Zeta".
    headline = (
        len(words) > 2 and is_name(words[0]) and words[1].is_lower and words[1].text.endswith(("s", "ed"))
    )
    role = any(token.dep_ == "appos" for token in words) and ":" not in fragment.text
    return bool(names) and (len(names) > 1 or headline or role or words[0].is_lower)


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
        arranged = among(clause.head, "arranged") and not judged and not is_hedged(clause.tokens)
        return "statement" if arranged and concrete(clause.predicate) else AsideReason.FORECAST
    if modal in ("should", "ought"):
        return AsideReason.OPINION
    if modal == "would":
        # "He would walk to work" recalls a habit.
        supposed = judged or clause.spoken_by("i", "we", "you") or clause.head.lemma_ == "be"
        return AsideReason.OPINION if supposed and not any(map(is_figure, clause.tokens)) else "statement"
    if modal in ("may", "might", "could") and not clause.specific:
        if judged or among(clause.head, "wishing", "thinking"):
            return AsideReason.OPINION
        return "unsure" if _has_soft_words(clause) else None
    return None


def _rule_on_indicative(clause: Clause, figures: bool) -> Ruling:
    if figures or any(map(is_year, clause.tokens)):
        return "statement"
    if _only_judges(clause):
        return AsideReason.OPINION
    if clause.specific or (clause.past and clause.verbs[0].tag_ not in ("VBZ", "VBP")):
        return "statement"
    subject = clause.subject
    if subject is not None and among(subject, "abstract") and len(clause.subject_words) == 1:
        literal = subject.pos_ == "PRON" or subject.dep_ == "nsubjpass"
        return "statement" if literal and not _has_soft_words(clause) else AsideReason.OPINION
    return "unsure" if _has_soft_words(clause) and not _describes_a_particular(clause) else "statement"


def _only_judges(clause: Clause) -> bool:
    """The predicate is a verdict and no more: "is worth a visit", "deserves attention"."""
    head, predicate = clause.head, clause.predicate
    if clause.past and clause.specific:
        return False
    if any(token.tag_ in ("JJS", "RBS", "JJR") for token in predicate) and clause.specific:
        return False
    if among(head, "urging"):
        return head.lemma_ not in ("need", "repay") or not (concrete(predicate) or clause.kids(head, "xcomp"))
    if not among(head, "linking"):
        return among(head, "judging") and head.tag_ == "VBN"
    if any(token.lower_ == "worth" for token in predicate):
        return not any(token.text.lower().endswith(("illions", "fortune")) for token in predicate)
    judged = any(among(token, "judging") and not is_name(token) for token in predicate)
    return judged and not concrete(predicate)


def _has_soft_words(clause: Clause) -> bool:
    return any(among(token, "judging", "vague") for token in clause.tokens)


def _describes_a_particular(clause: Clause) -> bool:
    """Something definite is said to be or have something definite: "the hotel has a great pool"."""
    subject, short = clause.subject, len(clause.words) <= _SHORT_CLAUSE
    if subject is None:
        return False
    if subject.lower_ in ("there", "you"):
        return short and bool(concrete(clause.kids(clause.head, "attr", "dobj")))
    pointed_at = any(kid.lower_ == "the" or kid.dep_ == "poss" for kid in subject.children)
    if subject.lower_ in ("it", "he", "she", "we", "i") or (pointed_at and concrete([subject])):
        return not clause.modal or bool(concrete([clause.head]))
    said = concrete([clause.head, *clause.predicate]) or (clause.head.pos_ == "VERB" and not clause.modal)
    return short and not among(subject, "vague") and subject.tag_ != "DT" and bool(said)
