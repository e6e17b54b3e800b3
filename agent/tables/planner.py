"""The local planner: the reading that accounts for all of a claim's words, and its rivals."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from secondsource.agent.tables.filters import Filter, Option
from secondsource.agent.tables.focus import Context, Focus
from secondsource.agent.tables.lexicon import Field
from secondsource.agent.tables.plan import TablePlan, TableReading
from secondsource.agent.tables.questions.changes import Change, direction_of
from secondsource.agent.tables.questions.facts import Fact, FirstOrLastDate, is_first_or_last_date
from secondsource.agent.tables.questions.figures import Amount
from secondsource.agent.tables.questions.question import Desk, Question
from secondsource.agent.tables.questions.ranks import Rank
from secondsource.agent.tables.questions.shares import Share, sweeping
from secondsource.agent.tables.questions.winners import superlative_of
from secondsource.agent.tables.segments import is_total_of, results
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.terms import Terms
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Condition
from secondsource.tools.clauses import is_finite, tense_of

_TIED, _CLOSE = 0.02, 0.45
_AS_GOOD = 0.05
_MOST_EXCUSES = 12


@dataclass(frozen=True)
class Planned:
    plan: TablePlan
    focus: Focus | None = None
    answers: tuple[str, ...] = ()


def plan(desk: Desk, terms: Terms, context: Context) -> Planned:
    try:
        question = _kind_of(terms)(desk, terms, context)
        found = list(_readings(question, question.sketch))
        if not found:
            raise Unanswerable(_obstacle(question))
    except Unanswerable as error:
        return Planned(TablePlan(obstacle=str(error)))
    best, reading = found[0]
    rivals = [other for fit, other in found[1:] if best.score - fit.score <= _TIED]
    excuses = [other for _, other in found[1:]]
    for sketch in _without_a_choice(question.sketch, best, desk.fitter.dates):
        for fit, other in list(_readings(question, sketch, best))[:1]:
            (rivals if best.score - fit.score <= _TIED and _is_a_tie(fit, best) else excuses).append(other)
    for filters, when in context.doubts:
        with suppress(Unanswerable):
            other_way = type(question)(desk, terms, replace(context, filters=filters, when=when))
            excuses += [other for _, other in _readings(other_way, other_way.sketch, best)][:1]
    excuses += _plain_average(reading)
    if stricter := _leaving_out_void(question, best):
        is_a_sum = "money" in best.measure.amounts and not question.summary
        is_takings = any(term.root in desk.fitter.lexicon.meanings.words["takings"] for term in terms)
        (rivals if is_a_sum and (is_takings or _is_present(terms)) else excuses).append(stricter)
    readings = tuple(dict.fromkeys([reading, *rivals]))
    excuses = [other for other in dict.fromkeys(excuses) if other not in readings][:_MOST_EXCUSES]
    made = TablePlan(readings, tuple(excuses), tuple(dict.fromkeys(best.guesses)))
    return Planned(
        made,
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
    if any(term.quantity and (term.quantity.unit == "%" or is_total_of(term, terms)) for term in claimed):
        return Share
    if claimed:
        return Amount
    return Share if sweeping(terms) else Fact


def _readings(
    question: Question, sketch: Sketch, like: Fit | None = None
) -> Iterator[tuple[Fit, TableReading]]:
    """Those that leave no word over and come close to the best. A better fit that leaves one bars them."""
    fits = question.desk.fitter.fits(sketch, [like.measure] if like else question.measures())
    for fit in fits:
        if fits[0].score - fit.score > _CLOSE:
            return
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
    question.assertions(Shaper(question.lexicon, question.sketch, fits[0], question.summary))
    return "what it asks"


def _without_a_choice(sketch: Sketch, best: Fit, every_date: Sequence[Field]) -> Iterator[Sketch]:
    dates = [each for each in every_date if best.date and each.table in (best.date.table, best.measure.table)]
    chosen = [each.options[0].of for each in best.bound if each.origin in ("own", "heading")]
    for ref in [*chosen, *(field.ref for field in (best.date, best.group) if field)]:
        yield replace(sketch, banned=frozenset({ref}))
    for other in dates if best.date else ():
        yield replace(sketch, banned=frozenset(each.ref for each in dates if each is not other))


def _is_a_tie(other: Fit, best: Fit) -> bool:
    """The same claim on another column, as against a reading that drops a part of it."""
    return (
        len(other.bound) == len(best.bound)
        and bool(other.date) == bool(best.date)
        and other.choices >= best.choices - _AS_GOOD
    )


def _plain_average(reading: TableReading) -> list[TableReading]:
    """ "Guests paid $90 on average" may be for each guest or for each stay."""
    first = reading.assertions[0]
    if not (first.figure and first.figure.then == "average" and first.figure.function == "sum"):
        return []
    figure = first.figure.model_copy(update={"function": "average", "per": "", "then": ""})
    return [TableReading((first.model_copy(update={"figure": figure}),))]


def _is_present(terms: Terms) -> bool:
    return any(is_finite(term) and tense_of(term) == "present" for term in terms)


def _leaving_out_void(question: Question, fit: Fit) -> TableReading | None:
    """Where the claim says nothing of cancelled rows, the author may have left them out."""
    lexicon = question.lexicon
    gone = lexicon.meanings.words["void"] | (
        lexicon.meanings.words["over"] if _is_present(question.terms) else set()
    )
    settled = {condition.of for each in fit.bound for condition in each.options[0].conditions}
    for column in lexicon.schema.columns.values():
        reach = lexicon.reach(fit.measure.table, column.table)
        void = tuple(v for v in column.values if gone & set(lexicon.english.roots(v)))
        is_status = void and lexicon.name_of(column.name) & lexicon.meanings.headers["status"]
        if (
            is_status
            and reach
            and not reach.fans_out
            and column.ref not in settled | question.lifted
            and not fit.measure.defined
            and (not reach.hops or not lexicon.is_entity(column.table))
        ):
            leaving = Filter(
                (Option((Condition(of=column.ref, values=void),), column.table),),
                negated=True,
                origin="definition",
            )
            return _reading(question, question.sketch, replace(fit, bound=[*fit.bound, leaving]))
    return None
