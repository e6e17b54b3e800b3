"""A claim's readings: those that fit its words best, and the others that its author may have meant."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from secondsource.agent.tables import weights
from secondsource.agent.tables.filters import Filter, Filters, Option
from secondsource.agent.tables.lexicon import Field
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.plan import TableReading
from secondsource.agent.tables.questions.question import Question
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Terms, cued
from secondsource.graphstore.tables.schema import Column
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Condition
from secondsource.tools.clauses import is_finite, tense_of

Other = tuple[bool, TableReading]
"""Whether a reading is as likely as the best, and so its rival; and that reading."""


def readings_of(
    question: Question, sketch: Sketch, measures: Sequence[Measure]
) -> Iterator[tuple[Fit, TableReading]]:
    """Those that leave no word over and come close to the best. A better fit that leaves one bars them."""
    for fit in question.desk.fitter.fits(sketch, measures):
        if not (fit.unexplained or fit.doubts) and (reading := _reading(question, sketch, fit)):
            yield fit, reading


def variations(question: Question, best: Fit, reading: TableReading) -> Iterator[Other]:
    """The best reading's measure, taken over other rows or in another way."""
    yield from _on_other_columns(question, best)
    for filters, when in question.context.other_scopes:
        yield from ((False, other) for other in _in_scope(question, best, filters, when))
    yield from ((False, other) for other in _plain_average(reading))
    is_of_one_row = Shaper(question.lexicon, question.sketch, best).is_pinned(best.bound)
    if not (is_of_one_row or question.sketch.is_a_fact):
        yield from ((True, other) for other in _as_narrowed_nearby(question, best))
    if question.is_a_share:
        is_whole_unsaid = not any(map(question.names_a_table, question.terms))
        yield from ((is_whole_unsaid, other) for other in _leaving_out_blanks(question, best))
    if stricter := _leaving_out_void(question, best):
        yield _may_mean_only_what_stands(question, best), stricter


def _reading(question: Question, sketch: Sketch, fit: Fit) -> TableReading | None:
    try:
        return TableReading(question.assertions(Shaper(question.lexicon, sketch, fit, question.summary)))
    except Unanswerable:
        return None


def _narrowed(question: Question, fit: Fit, option: Option, negated: bool) -> TableReading | None:
    """A negation lists the other values: a guest with a booking that is not void may have a void one too."""
    column = question.lexicon.schema.columns.get(option.of)
    if negated and option.op == "is" and column and column.values:
        rest = tuple(value for value in column.values if value not in option.values)
        if not rest:
            return None
        option, negated = replace(option, conditions=(Condition(of=option.of, values=rest),)), False
    bound = [*fit.bound, Filter((option,), negated=negated, origin="definition")]
    return _reading(question, question.sketch, replace(fit, bound=bound, guesses=[], gaps=[]))


def _on_other_columns(question: Question, best: Fit) -> Iterator[Other]:
    """With another column for a value or the date."""
    for sketch in _without_a_choice(question.sketch, best, question.desk.fitter.dates):
        for fit, reading in readings_of(question, sketch, [best.measure]):
            yield _is_a_tie(fit, best), reading


def _in_scope(question: Question, best: Fit, filters: Filters, when: When | None) -> Iterator[TableReading]:
    with suppress(Unanswerable):
        context = replace(question.context, filters=filters, when=when)
        other = type(question)(question.desk, question.terms, context)
        yield from (reading for _, reading in readings_of(other, other.sketch, [best.measure]))


def _as_narrowed_nearby(question: Question, best: Fit) -> Iterator[TableReading]:
    """With each condition or period that the text around it mentions, and that the reading leaves open."""
    context, terms, layout = question.context, question.terms, question.lexicon.layout
    is_of_all = cued(terms, "total", "all", "whole", "all_time") and not context.refers_back
    when = context.nearby.when or (None if is_of_all or _is_present(terms) else context.around)
    # Things stay, so a period need not narrow them.
    if when and not question.sketch.when and not all(map(layout.is_entity, best.tables)):
        yield from _in_scope(question, best, context.filters, replace(when, own=False, column=""))
    # A claim that says which rows it means takes nothing from another.
    stands_alone = is_of_all or any(term.period or question.names_a_table(term) for term in terms)
    settled = _settled(question, best)
    for mentioned in context.nearby.filters:
        if mentioned.columns.isdisjoint(settled) and not (stands_alone and mentioned.origin == "referred"):
            options = (each for each in mentioned.options if _bears_on(question, best, each.table))
            yield from filter(None, (_narrowed(question, best, each, mentioned.negated) for each in options))


def _bears_on(question: Question, fit: Fit, table: str) -> bool:
    """Whether the reading passes through a table, or through one whose rows each belong to one of its."""
    layout = question.lexicon.layout
    on_the_way = (step.table for other in fit.tables for step in layout.route(fit.measure.table, other) or ())
    return any(layout.leads_to(other, table) for other in (*fit.tables, *on_the_way))


def _settled(question: Question, fit: Fit) -> set[str]:
    """The columns on which the reading already says which rows count."""
    chosen = (each.option.of for each in fit.bound)
    return {*question.lifted, *chosen, fit.measure.of, *([fit.group.ref] if fit.group else [])}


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


def _leaving_out_blanks(question: Question, fit: Fit) -> Iterator[TableReading]:
    """A value's share may be of only the rows that have some value there."""
    for option in (each.option for each in fit.bound if each.origin == "own" and each.picks_values):
        column = question.lexicon.schema.columns.get(option.of)
        filled = Option((Condition(of=option.of, op="not_empty"),), option.table)
        if column and column.empty and (reading := _narrowed(question, fit, filled, negated=False)):
            yield reading


def _may_mean_only_what_stands(question: Question, fit: Fit) -> bool:
    """Cancelled orders were placed, but they were not delivered, earned nothing and are not current."""
    meanings, terms = question.lexicon.meanings, question.terms
    stands = any(term.root in meanings.words["standing"] and not term.is_noun for term in terms)
    has_a_status = any(each.option.of in question.lexicon.statuses for each in fit.bound)
    if (stands or fit.guesses or question.context.nearby.leaves_some_out) and not has_a_status:
        return True
    is_a_sum = "money" in fit.measure.amounts and not question.summary
    return is_a_sum and (any(term.root in meanings.words["takings"] for term in terms) or _is_present(terms))


def _leaving_out_void(question: Question, fit: Fit) -> TableReading | None:
    """Where the claim says nothing of cancelled rows, the author may have left them out."""
    lexicon, settled = question.lexicon, _settled(question, fit)
    if fit.measure.defined:
        return None
    for column in lexicon.schema.columns.values():
        if column.ref in settled or not (void := _void_values(question, column)):
            continue
        # A void order voids its lines. A closed account does not void its orders.
        is_an_event = not lexicon.layout.is_entity(column.table)
        if column.table == fit.measure.table or (is_an_event and _bears_on(question, fit, column.table)):
            option = Option((Condition(of=column.ref, values=void),), column.table)
            return _narrowed(question, fit, option, negated=True)
    return None


def _void_values(question: Question, column: Column) -> tuple[str, ...]:
    """Those that mark a row as void, or, for a claim about the present, as over."""
    lexicon, words = question.lexicon, question.lexicon.meanings.words
    if column.ref not in lexicon.statuses:
        return ()
    gone = words["void"] | words["over"] if _is_present(question.terms) else words["void"]
    if column.kind == "boolean":
        name = lexicon.name_of(column.name)
        return ("true",) if name & gone else ("false",) if name & words["standing"] else ()
    return tuple(value for value in column.values if gone.intersection(lexicon.english.roots(value)))
