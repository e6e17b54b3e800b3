"""A claim's figures against those of a premise: which it bears out, and what it gives in their place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.figures import Figure, agree, claimed, held, is_spelled
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.text.clauses import split_clauses
from secondsource.tools.text.terms import cue, terms
from secondsource.tools.values.dates import Period
from secondsource.tools.values.quantities import Quantity

MOST_OPERANDS = 12
"""Of a premise's figures, those that arithmetic is tried on."""
_LISTED = re.compile(r",? ?(?:and |y )?")
_NEXT_WORD = re.compile(r" [^\W\d]+")
_CHANGE_OR_LEVEL = {"by", "to", "from"}


@dataclass(frozen=True)
class Comparison:
    """How a claim's figures stand to those of a premise."""

    hypothesis: str
    """The claim, with each figure spelled as its twin or rival in the premise is."""
    workings: str = ""
    """Arithmetic that the premise implies, for the model to read with it."""
    missing: tuple[Figure, ...] = ()
    """The claim's figures that the premise does not bear out."""
    rival: Figure | None = None
    """What the premise gives in the place of the one missing figure."""
    unbounded: bool = False
    """The claim drops the "up to" or "at least" of a figure."""


def compare(question: Question, premise: Sequence[Passage]) -> Comparison:
    """Compares the claim's figures with the premise's."""
    ours = claimed(question)
    # With a second figure, the claim may speak of a second row that it does not name.
    if sum(figure.unit != "date" for figure in ours) == 1:
        unrelated = other_rows(premise, question)
        premise = [passage for passage in premise if passage not in unrelated]
    figures = held(premise, question)
    spare = [other for other in figures if not any(agree(other, figure) for figure in ours)]
    spelled: dict[Figure, str] = {}
    missing, workings, unbounded = [], [], False
    for figure in ours:
        twins = [other for other in figures if agree(other, figure)]
        twin = next((each for each in twins if each.wording == figure.wording), twins[0] if twins else None)
        if twin and (usurper := displaced(figure, twin, figures, spare, question)):
            wording = _respelled(question.text, {figure: usurper.wording})
            return Comparison(wording, missing=(figure,), rival=usurper)
        if twin:
            unbounded |= all(_drops_bound(figure, each) for each in twins) and not cue(
                "qualifier", question.text
            )
            is_translated = twin.passage and twin.passage.source.lang != question.lang
            spelled[figure] = figure.wording if is_translated else _spelling(figure, twin, figures)
        elif cue("change", question.text) and (working := _worked_out(figure, figures)):
            workings.append(working)
        elif not is_spelled(figure, figures, premise, question):
            missing.append(figure)
    rival = None
    if len(missing) == 1 and missing[0].is_definite:
        rival = next((other for other in spare if agree(other, missing[0]) is False), None)
    if rival:
        spelled[missing[0]] = rival.wording
    return Comparison(
        _respelled(question.text, spelled), " ".join(workings), tuple(missing), rival, unbounded
    )


def _respelled(text: str, spellings: dict[Figure, str]) -> str:
    for figure in sorted(spellings, key=lambda figure: -figure.value.start):
        text = text[: figure.value.start] + spellings[figure] + text[figure.value.end :]
    return text


def _spelling(figure: Figure, twin: Figure, figures: list[Figure]) -> str:
    if isinstance(figure.value, Period):
        is_numeric = isinstance(twin.value, Period) and not any(map(str.isalpha, twin.wording))
        return twin.wording if is_numeric and figure.value.precision in ("day", "month") else figure.wording
    if figure.unit and not twin.unit:
        return figure.wording
    if figure.value.approximate and len(run := list_around(twin, figures)) > 1:
        return twin.within[run[0].value.start : run[-1].value.end]
    if terms(twin.wording, "en") == terms(figure.wording, "en"):
        return figure.wording
    same = isinstance(twin.value, Quantity) and twin.value.value == figure.value.value
    comparable = bool(twin.unit) == bool(figure.unit) and twin.unit != "date"
    return (
        twin.wording
        if comparable and not (same and twin.value.end - twin.value.start < len(twin.wording))
        else figure.wording
    )


def _drops_bound(figure: Figure, twin: Figure) -> bool:
    if not (isinstance(figure.value, Quantity) and isinstance(twin.value, Quantity)):
        return False
    return twin.value.low is None and not figure.value.approximate


def _worked_out(figure: Figure, figures: Sequence[Figure]) -> str:
    """A sentence that gives the claim's figure as a change between two figures of one passage."""
    if not isinstance(figure.value, Quantity) or (not figure.is_definite and not figure.unit):
        return ""
    for old, new in permutations(figures[:MOST_OPERANDS], 2):
        if isinstance(old.value, Quantity) and isinstance(new.value, Quantity) and old.unit == new.unit:
            together = old.passage and new.passage and old.passage.shares_group_with(new.passage)
            changes = _changes(old.value, new.value) if together else ()
            if any(unit == figure.unit and figure.value.covers(abs(size)) for size, unit in changes):
                direction = "more" if new.value.value > old.value.value else "less"
                return f"{new.wording} is {figure.wording} {direction} than {old.wording}."
    return ""


def _changes(old: Quantity, new: Quantity) -> Iterator[tuple[Decimal, str]]:
    if old.value and old.value != new.value and not (old.ordinal or new.ordinal):
        yield new.value - old.value, "pp" if old.unit == "%" else old.unit
        if old.unit != "%":
            yield 100 * (new.value - old.value) / old.value, "%"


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
