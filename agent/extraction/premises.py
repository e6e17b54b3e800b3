"""Facts that a sentence takes for granted. They are claims even in an opinion, a forecast or a command."""

from collections.abc import Iterator, Sequence
from datetime import date

from secondsource.agent.extraction.pieces import Piece, listed
from secondsource.tools.clauses import conjuncts
from secondsource.tools.syntax import Word


def takes_for_granted(words: Sequence[Word], today: date) -> bool:
    """Whether an aside rests on a figure, a date or a name, as opposed to predicting or advising it."""
    figures = [word for word in words if _is_amount(word)]
    past = [word for word in words if word.period and _is_past(word, today) and not _is_baseline(word)]
    names = [word for word in words if word.name]
    return (
        bool(figures and past)
        or any(_is_of_a_known_thing(figure) or _is_presupposed(figure) for figure in figures)
        or any(_is_background(word, listed("backgrounds")) for word in [*figures, *past])
        or any(_is_background(name, listed("grounds")) for name in names)
    )


def _is_amount(word: Word) -> bool:
    """Not a place in an order, a time of day, or the wait in "after two weeks"."""
    quantity = word.quantity
    if quantity is None or quantity.ordinal or quantity.unit == "clock":
        return False
    return not (word.dep == "pobj" and quantity.unit in listed("waits")) and word.lower != "one"


def _is_past(word: Word, today: date) -> bool:
    period = word.period
    return period is not None and (period.year_given or period.relative) and period.last < today


def _is_baseline(period: Word) -> bool:
    """In "20% higher than in 2025", the figure is not of 2025."""
    governors = [up.lower for up in period.ancestors() if up.pos in ("ADP", "SCONJ")]
    return "than" in governors or (
        period.head is not None and period.head.lower in listed("baselines") and period.dep != "poss"
    )


def _is_of_a_known_thing(figure: Word) -> bool:
    """As in "the team of 40", "all 40 staff" and "the 300-year-old church", but not "the next two hires"."""
    for word in [figure, *figure.ancestors()]:
        before = {kid.lower for kid in word.children if kid.start < word.start}
        if word.is_verb or before.intersection(listed("yet_to_come")):
            return False
        if before & {"the", "all", "these", "those"} or {kid.lower for kid in word.kids("poss")} - {"your"}:
            return word.root not in listed("aims")
        if word.dep == "prep" and word.lower != "of":
            return False
    return False


def _is_presupposed(figure: Word) -> bool:
    """Nothing can remain at 40, nor 40 be regretted, unless it is so already."""
    verbs = [up for up in figure.ancestors() if up.is_verb]
    is_exact = figure.quantity is not None and not figure.quantity.approximate
    return any(
        verb.token.lemma_.lower() in listed("factive") + (listed("continuing") if is_exact else [])
        for verb in verbs
    )


def _is_background(word: Word, prepositions: Sequence[str]) -> bool:
    """It stands in a phrase that sets the scene: "despite…", "having raised…", "founded in…"."""
    for up in word.ancestors():
        is_a_range = up.head is not None and up.head.root in ("rang", "vari")
        if up.lower in prepositions and not is_a_range:
            return True
        leads = up.head is not None and up.head.is_verb and up.start < up.head.start
        if leads and (up.lower == "with" or (up.tag == "VBN" and up.dep == "advcl" and not up.kids("mark"))):
            return not word.name
    return False


def named_premises(words: Sequence[Word], in_aside: bool) -> Iterator[Piece]:
    """What a clause says of a name in passing: "Ask Acme founder Ann", "read the memo by Bo"."""
    for name in words:
        is_known = bool(name.name and name.name.slugs)
        # In a claim, an unknown name is caught with the rest of it. In an aside, nothing else would.
        for title in name.kids("title") if is_known or in_aside else ():
            described = title.subtree()
            if any(word.name or word.dep == "poss" for word in described):
                yield Piece(name, (*described, name), [name, "is", *described])
        if is_known and in_aside:
            yield from _said_in_an_aside(name, words)


def _said_in_an_aside(name: Word, words: Sequence[Word]) -> Iterator[Piece]:
    if name.dep == "appos" and name.head and name.head.is_noun:
        described = [word for word in name.head.subtree() if word.start <= name.head.start]
        yield Piece(name, (*described, name), [name, "is", *described])
    for owner in name.kids("poss"):
        if owner.name:
            yield Piece(name, (owner, name), [name, "is", owner, "'s"])
    following = [word for word in words[words.index(name) + 1 :][:3] if word.text != ","][:2]
    if len(following) == 2 and following[0].lower == "by" and following[1].name:
        authors = [word for member in conjuncts(following[1]) for word in (*member.kids("cc"), member)]
        authors.sort(key=lambda word: word.start)
        yield Piece(name, (name, following[0], *authors), [name, "is", following[0], *authors])
