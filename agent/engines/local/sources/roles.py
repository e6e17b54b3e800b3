"""A figure that the source does hold, but in another role than the claim gives it."""

import re
from collections.abc import Sequence

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.figures import Figure, agree, claimed, held
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.text.clauses import split_clauses
from secondsource.tools.text.terms import cue, terms
from secondsource.tools.values.quantities import Quantity

_LISTED = re.compile(r",? ?(?:and |y )?")
_NEXT_WORD = re.compile(r" [^\W\d]+")
_CHANGE_OR_LEVEL = {"by", "to", "from"}


def other_rows(premise: Sequence[Passage], question: Question) -> list[Passage]:
    """The table rows that the claim is not about: another row has all their words of it, and more."""
    if cue("change", question.text):
        # It may name only the row that it ends at: "rose from 10 to 12 in March".
        return []
    said = {term for term in question.words if not term[0].isdigit()}
    rows = {row: row.terms & said for row in premise if row.unit.is_row}
    return [
        row
        for row, shared in rows.items()
        if any(shared < more for other, more in rows.items() if _of_one_table(row, other))
    ]


def _of_one_table(row: Passage, other: Passage) -> bool:
    return row.source is other.source and row.text.partition(":")[0] == other.text.partition(":")[0]


def displaced(
    figure: Figure, twin: Figure, figures: list[Figure], spare: list[Figure], question: Question
) -> Figure | None:
    """The source's figure that stands where the claim puts its own.

    Args:
        figure: The claim's.
        twin: The premise's figure that agrees with it.
        figures: All of the premise's.
        spare: Those of them that agree with none of the claim's.
    """
    if not twin.passage:
        return None
    if stray := _outside_a_sweep(figure, twin, twin.passage, question):
        return stray
    if twin.passage.is_field:
        return _under_a_better_key(figure, twin, figures, question)
    beside = [other for other in spare if other.passage is twin.passage and agree(other, figure) is False]
    twins = [each for each in figures if agree(each, figure)]
    return _counting_the_same(figure, twins, beside, question.lang) or _after_the_same_word(
        figure, twin, beside
    )


def _outside_a_sweep(figure: Figure, twin: Figure, passage: Passage, question: Question) -> Figure | None:
    """ "All are about 40 metres" is wrong of "41, 44 and 70 metres"."""
    ours = figure.value
    if not (isinstance(ours, Quantity) and ours.approximate and cue("sweep", question.text)):
        return None
    listed = list_around(twin, held([passage], question))
    outside = (
        each for each in listed if isinstance(each.value, Quantity) and not ours.covers(each.value.value)
    )
    return next(outside, None) if len(listed) > 1 else None


def _under_a_better_key(
    figure: Figure, twin: Figure, figures: list[Figure], question: Question
) -> Figure | None:
    """The value of a field whose key has more of the words around the claim's figure."""
    before, after = question.text[: figure.value.start], question.text[figure.value.end :]
    clause = f"{split_clauses(before)[-1]} {split_clauses(after)[0]}"
    named = set(terms(clause, question.lang))
    holders = [other.passage for other in figures if other.passage and agree(other, figure)]
    also_claimed = [each for each in claimed(question) if each is not figure and each.wording in clause]
    for other in figures:
        if not (other.passage and other.passage.is_field and other.unit == twin.unit):
            continue
        matched = _key_terms(other.passage) & named
        fits_better = all(each.is_field and _key_terms(each) & named < matched for each in holders)
        if fits_better and not any(agree(other, each) for each in [figure, *also_claimed]):
            return other
    return None


def _counting_the_same(figure: Figure, twins: list[Figure], beside: list[Figure], lang: str) -> Figure | None:
    """ "12 goats" is wrong of "12 hens and 30 goats"."""
    counted = _counted(figure, lang)
    if not counted or any(_counted(twin, lang) == counted for twin in twins):
        return None
    return next((other for other in beside if _counted(other, lang) == counted), None)


def _after_the_same_word(figure: Figure, twin: Figure, beside: list[Figure]) -> Figure | None:
    """ "Rose to 5" is wrong of "rose by 5 to 20"."""
    ours, theirs = figure.preposition, twin.preposition
    if ours == theirs or not {ours, theirs} <= _CHANGE_OR_LEVEL:
        return None
    return next((other for other in beside if other.preposition == ours), None)


def list_around(figure: Figure, figures: list[Figure]) -> list[Figure]:
    """The figures listed with this one, as in "41, 44 and 47 metres"."""
    runs: list[list[Figure]] = []
    for other in figures:
        if other.passage is figure.passage:
            if runs and _LISTED.fullmatch(other.within, runs[-1][-1].value.end, other.value.start):
                runs[-1].append(other)
            else:
                runs.append([other])
    return next(run for run in runs if figure in run)


def _counted(figure: Figure, lang: str) -> list[str]:
    """The term for what a bare number counts."""
    noun = _NEXT_WORD.match(figure.within, figure.value.end)
    return terms(noun[0], lang) if noun and not figure.unit else []


def _key_terms(passage: Passage) -> set[str]:
    return set(terms(passage.text.rpartition(": ")[0], passage.source.lang))
