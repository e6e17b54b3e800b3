"""The local planner: the reading that accounts for all of a claim's words, and its rivals."""

from dataclasses import dataclass, replace

from secondsource.agent.tables import weights
from secondsource.agent.tables.focus import Context, Focus
from secondsource.agent.tables.plan import TablePlan
from secondsource.agent.tables.questions.changes import Change, direction_of
from secondsource.agent.tables.questions.dates import FirstOrLastDate, is_first_or_last_date
from secondsource.agent.tables.questions.facts import Fact
from secondsource.agent.tables.questions.figures import Amount
from secondsource.agent.tables.questions.question import Desk, Question
from secondsource.agent.tables.questions.ranks import Rank
from secondsource.agent.tables.questions.shares import Share, sweeping
from secondsource.agent.tables.questions.winners import superlative_of
from secondsource.agent.tables.results import part_of, results
from secondsource.agent.tables.rivals import readings_of, variations
from secondsource.agent.tables.shaping import Shaper
from secondsource.agent.tables.terms import Terms
from secondsource.schemas.errors import Unanswerable

_MOST_EXCUSES = 12


@dataclass(frozen=True)
class Planned:
    plan: TablePlan
    focus: Focus | None = None
    answers: tuple[str, ...] = ()


def plan(desk: Desk, terms: Terms, context: Context) -> Planned:
    try:
        question = _kind_of(terms)(desk, terms, context)
        found = list(readings_of(question, question.sketch, question.measures()))
        if not found:
            raise Unanswerable(_obstacle(question))
    except Unanswerable as error:
        return Planned(TablePlan(obstacle=str(error)))
    best, reading = found[0]
    has_no_unit = question.sketch.unit is None and not question.sketch.is_a_fact
    tied = weights.TIED_WITHOUT_A_UNIT if has_no_unit else weights.TIED
    others = [(best.score - fit.score <= tied, other) for fit, other in found[1:]]
    others += variations(question, best, reading)
    gaps = (*context.gaps, *best.gaps, *(best.guesses if question.may_match_by_chance else ()))
    guesses = tuple(dict.fromkeys([*gaps, *best.guesses, *question.caveats()]))
    readings = tuple(dict.fromkeys([reading, *(other for is_a_rival, other in others if is_a_rival)]))
    excuses = tuple(dict.fromkeys(other for _, other in others if other not in readings))
    return Planned(
        TablePlan(readings, excuses[:_MOST_EXCUSES], guesses, gaps),
        replace(question.focus(best), is_guessed=bool(guesses), has_a_gap=bool(context.gaps or best.gaps)),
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
