"""Wording that is not a declarative sentence: commands, lead-ins, labels and other fragments."""

from secondsource.agent.engines.local.extraction.aside_clause import (
    INNER_CLAUSES,
    SUBJECTS,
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
from secondsource.schemas.claim import AsideReason


def is_envelope(clause: Clause) -> bool:
    """A line such as "Subject: ..." or "Chapter 2: ...", if what follows is no sentence and has no figure."""
    colon = next((token.i for token in clause.tokens[:5] if token.text == ":"), None)
    if colon is None or not any(among(token, "envelope") for token in clause.words if token.i < colon):
        return False
    rest = [token for token in clause.words if token.i > colon]
    states = any(token.dep_ in SUBJECTS or token.tag_ in ("VBD", "VBZ", "VBN") for token in rest)
    return not states and not any(is_figure(token) and not is_year(token) for token in rest)


def is_command(clause: Clause) -> bool:
    first, verb = clause.words[0], clause.verbs[0]
    if clause.subject is None and clause.head.tag_ in ("VB", "VBP") and verb.tag_ in ("VB", "VBP"):
        # A noun just before the verb is a subject that the parser missed.
        before = [token for token in clause.tokens if token.i < verb.i and token.pos_ != "ADV"]
        return not before or before[-1].pos_ not in ("NOUN", "PROPN", "PRON", "NUM")
    if not among(first, "commands") or first.lower_ != first.lemma_.lower() or first.dep_ in SUBJECTS:
        return False
    return first.tag_ == "VB" or any(token.pos_ in ("DET", "PRON") for token in clause.words[1:2])


def informs(command: Clause) -> bool:
    """A command that gives a figure, a deadline or where to get something: "For maps, go to Acme"."""
    directs = command.words[0].lower_ == "for" and command.specific
    # "Run by volunteers" only looks like a command.
    passive = any(token.lower_ == "by" for token in command.words[1:2])
    return directs or passive or any(map(is_figure, command.tokens))


def introduces(clause: Clause) -> bool:
    """A lead-in, a heading in the shape of a clause, or talk about the text itself."""
    if clause.finite and clause.specific and (clause.past or any(map(is_name, clause.subject_words))):
        return False
    if pattern("lead_in").search(clause.text):
        return True
    if clause.text.endswith(":"):
        joined = any(clause.part(verb).subject != clause.subject for verb in clause.kids(clause.head, "conj"))
        unfinished = clause.words[-1].lemma_ in ("be", "include", "as")
        return not joined and (unfinished or (has_soft_words(clause) and not clause.past))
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


def rule_on_fragment(clause: Clause, listed: bool) -> Ruling:
    words = clause.words
    colon = ":" in clause.text
    participle = any(token.tag_ in ("VBN", "VBD") and token.dep_ != "amod" for token in words)
    if clause.specific and (
        participle or _relates(clause) or (colon and not any(among(w, "text") for w in words))
    ):
        return "statement"
    soft = has_soft_words(clause)
    describes = len(words) > 1 and words[-1].pos_ == "ADJ"
    if not soft and (describes or any(among(token, "features") or token.tag_ == "JJS" for token in words)):
        return "statement"
    if words[0].tag_ == "VBG" and len(words) > 4:
        return "unsure" if soft and not clause.specific else "statement"
    has_verb = any(is_finite(token) and token.dep_ not in INNER_CLAUSES for token in words)
    # A label starts with a capital; anything else is a piece of a longer sentence.
    piece = words[0].is_lower or len(words) > 9 or (words[0].pos_ == "ADP" and clause.specific)
    if (listed or participle or has_verb or piece or (colon and not clause.specific)) and concrete(words):
        return "unsure" if soft and not clause.specific else "statement"
    return AsideReason.RHETORIC


def _relates(fragment: Clause) -> bool:
    """A verbless phrase that ties a name or date to something: "Ana Ruiz, founder", "since 2019"."""
    words = fragment.words
    if any(is_year(token) for token in words) and any(
        among(token, "deadlines") or token.tag_ == "VBG" for token in words
    ):
        return True
    if all(token.is_title or token.is_stop for token in words):
        acts = any(token.text.endswith(("s", "ed")) and not token.is_stop for token in words[1:-1])
        return acts or any(token.lower_ in ("by", "(") for token in fragment.tokens)
    names = [
        token for token in words if is_name(token) and not (token.dep_ == "compound" and is_name(token.head))
    ]
    # The tagger takes the verb of a short headline for a noun: "Acme backs Zeta".
    headline = (
        len(words) > 2 and is_name(words[0]) and words[1].is_lower and words[1].text.endswith(("s", "ed"))
    )
    role = any(token.dep_ == "appos" for token in words) and ":" not in fragment.text
    return bool(names) and (len(names) > 1 or headline or role or words[0].is_lower)
