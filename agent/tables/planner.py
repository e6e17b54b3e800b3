"""The local planner: the reading that accounts for all of a claim's words, and its rivals."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from secondsource.agent.tables import weights
from secondsource.agent.tables.filters import Filter, Option
from secondsource.agent.tables.focus import Context, Focus
from secondsource.agent.tables.lexicon import Field
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.plan import TablePlan, TableReading
from secondsource.agent.tables.questions.changes import Change, direction_of
from secondsource.agent.tables.questions.dates import FirstOrLastDate, is_first_or_last_date
from secondsource.agent.tables.questions.facts import Fact
from secondsource.agent.tables.questions.figures import Amount
from secondsource.agent.tables.questions.question import Desk, Question
from secondsource.agent.tables.questions.ranks import Rank
from secondsource.agent.tables.questions.shares import Share, sweeping
from secondsource.agent.tables.questions.winners import superlative_of
from secondsource.agent.tables.results import part_of, results
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Terms
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Condition
from secondsource.tools.clauses import is_finite, tense_of

_MOST_EXCUSES = 12


@dataclass(frozen=True)
class Planned:
    plan: TablePlan
    focus: Focus | None = None
    answers: tuple[str, ...] = ()


def plan(desk: Desk, terms: Terms, context: Context) -> Planned:
    try:
        question = _kind_of(terms)(desk, terms, context)
        found = list(_readings(question, question.sketch, question.measures()))
        if not found:
            raise Unanswerable(_obstacle(question))
    except Unanswerable as error:
        return Planned(TablePlan(obstacle=str(error)))
    best, reading = found[0]
    others = [(best.score - fit.score <= weights.TIED, other) for fit, other in found[1:]]
    others += _on_other_columns(question, best)
    others += ((False, other) for other in (*_in_other_scopes(question, best), *_plain_average(reading)))
    if stricter := _leaving_out_void(question, best):
        others.append((_is_a_sum_of_takings(question, best), stricter))
    readings = tuple(dict.fromkeys([reading, *(other for is_a_rival, other in others if is_a_rival)]))
    excuses = tuple(dict.fromkeys(other for _, other in others if other not in readings))
    return Planned(
        TablePlan(readings, excuses[:_MOST_EXCUSES], tuple(dict.fromkeys(best.guesses))),
        replace(question.focus(best), is_guessed=bool(best.guesses)),
        tuple(term.text for term in question.answers),
    )


def _kind_of(terms: Terms) -> type[Question]:
    claimed = results(terms)
    if is_first_or_last_date(terms):
        return FirstOrLastDate
    if superlative_of(terms):
        return Rank
    if direction_of(terms):
        return Change
    if any(term.unit == "%" or part_of(term, terms) for term in claimed):
        return Share
    if claimed:
        return Amount
    return Share if sweeping(terms) else Fact


def _readings(
    question: Question, sketch: Sketch, measures: Sequence[Measure]
) -> Iterator[tuple[Fit, TableReading]]:
    """Those that leave no word over and come close to the best. A better fit that leaves one bars them."""
    for fit in question.desk.fitter.fits(sketch, measures):
        if not (fit.unexplained or fit.doubts) and (reading := _reading(question, sketch, fit)):
            yield fit, reading


def _reading(question: Question, sketch: Sketch, fit: Fit) -> TableReading | None:
    try:
        return TableReading(question.assertions(Shaper(question.lexicon, sketch, fit, question.summary)))
    except Unanswerable:
        return None


def _obstacle(question: Question) -> str:
    fits = question.desk.fitter.fits(question.sketch, question.measures())
    if not fits:
        return "which table and column it is about"
    if fits[0].unexplained:
        return f"what {' and '.join(f'“{term.text}”' for term in fits[0].unexplained)} means in the tables"
    if fits[0].doubts:
        return fits[0].doubts[0]
    # This raises the question's own objection.
    question.assertions(Shaper(question.lexicon, question.sketch, fits[0], question.summary))
    return "what it asks"


def _on_other_columns(question: Question, best: Fit) -> Iterator[tuple[bool, TableReading]]:
    """The same measure with another column for a value or the date, and whether that is as likely."""
    for sketch in _without_a_choice(question.sketch, best, question.desk.fitter.dates):
        for fit, reading in _readings(question, sketch, [best.measure]):
            yield _is_a_tie(fit, best), reading


def _in_other_scopes(question: Question, best: Fit) -> Iterator[TableReading]:
    for filters, when in question.context.other_scopes:
        with suppress(Unanswerable):
            context = replace(question.context, filters=filters, when=when)
            other = type(question)(question.desk, question.terms, context)
            yield from (reading for _, reading in _readings(other, other.sketch, [best.measure]))


def _without_a_choice(sketch: Sketch, best: Fit, every_date: Sequence[Field]) -> Iterator[Sketch]:
    """The sketch without each column that was chosen, and then with each date alone."""
    dates = [each for each in every_date if best.date and each.table in (best.date.table, best.measure.table)]
    chosen = [each.option.of for each in best.bound if each.origin in ("own", "heading")]
    for ref in [*chosen, *(field.ref for field in (best.date, best.group) if field)]:
        yield replace(sketch, banned=frozenset({ref}))
    for other in dates:
        yield replace(sketch, banned=frozenset(each.ref for each in dates if each is not other))


def _is_a_tie(other: Fit, best: Fit) -> bool:
    """The same claim on another column, as against a reading that drops a part of it."""
    return (
        best.score - other.score <= weights.TIED
        and len(other.bound) == len(best.bound)
        and bool(other.date) == bool(best.date)
        and other.choices >= best.choices - weights.AS_GOOD_A_COLUMN
    )


def _plain_average(reading: TableReading) -> list[TableReading]:
    """In "guests paid $90 on average", the average may be for each guest or for each stay."""
    first = reading.assertions[0]
    if not (first.figure and first.figure.then == "average" and first.figure.function == "sum"):
        return []
    figure = first.figure.model_copy(update={"function": "average", "per": "", "then": ""})
    return [TableReading((first.model_copy(update={"figure": figure}),))]


def _is_present(terms: Terms) -> bool:
    return any(is_finite(term) and tense_of(term) == "present" for term in terms)


def _is_a_sum_of_takings(question: Question, fit: Fit) -> bool:
    takings = question.lexicon.meanings.words["takings"]
    is_a_sum = "money" in fit.measure.amounts and not question.summary
    return is_a_sum and (any(term.root in takings for term in question.terms) or _is_present(question.terms))


def _leaving_out_void(question: Question, fit: Fit) -> TableReading | None:
    """Where the claim says nothing of cancelled rows, the author may have left them out."""
    lexicon, table = question.lexicon, fit.measure.table
    if fit.measure.defined:
        return None
    gone = lexicon.meanings.words["void"]
    if _is_present(question.terms):
        gone |= lexicon.meanings.words["over"]
    settled = question.lifted | {each.option.of for each in fit.bound}
    for column in lexicon.schema.columns.values():
        if column.ref in settled or not lexicon.name_of(column.name) & lexicon.meanings.headers["status"]:
            continue
        # A void order voids its lines. A closed account does not void its orders.
        is_a_parent = lexicon.layout.leads_to(table, column.table) and not lexicon.layout.is_entity(
            column.table
        )
        void = tuple(value for value in column.values if gone.intersection(lexicon.english.roots(value)))
        if void and (column.table == table or is_a_parent):
            option = Option((Condition(of=column.ref, values=void),), column.table)
            leaving = Filter((option,), negated=True, origin="definition")
            return _reading(question, question.sketch, replace(fit, bound=[*fit.bound, leaving]))
    return None
