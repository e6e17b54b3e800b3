"""The readings of a plain statement, by the keys and values of a brain's pages."""

from collections.abc import Callable
from functools import lru_cache

from secondsource.agent.engines.local.brain.omissions import is_partial, obstacle_to
from secondsource.agent.engines.local.brain.plain.conditions import Conditions
from secondsource.agent.engines.local.brain.plain.facts import PlainStatements
from secondsource.agent.engines.local.brain.plain.kinds import Kinds
from secondsource.agent.engines.local.brain.plain.near import NearWords
from secondsource.agent.engines.local.brain.plain.orders import Orders
from secondsource.agent.engines.local.brain.tokens import Run, said, thirds, tokens_of
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Reading
from secondsource.tools.models.entailment import Entailment

_LONGEST_STATEMENT = 40
_MOST_READINGS = 4


def plain_readings(
    text: str, reader: Reader, entailment: Callable[[], Entailment] | None = None
) -> tuple[Reading, ...]:
    """The readings that keep closest to the brain's own words. With `entailment`, near words count too.

    A reading is loose if it assumes anything, or if a farther one asks something else.
    """
    run = tokens_of(text)
    if not 1 < len(run) <= _LONGEST_STATEMENT or not reader.fields.pages:
        return ()
    conditions = Conditions(text, reader, _kinds(reader), NearWords(entailment) if entailment else None)
    facts = PlainStatements(conditions)
    orders = Orders(conditions, facts)
    runs = dict.fromkeys([run, _without_the_obvious(run, conditions)])
    questions = [each for run in runs if run for each in (*facts.questions(run), *orders.questions(run))]
    questions.sort(key=lambda each: (each.basis.distance, len(each.basis.assumptions)))
    asked = {question.assertions: question for question in reversed(questions) if question.assertions}
    nearest = min((question.basis.distance for question in asked.values()), default=0)
    best = [question for question in asked.values() if question.basis.distance == nearest]
    readings = tuple(
        Reading(
            assertions=question.assertions,
            assumptions=tuple(dict.fromkeys(question.basis.assumptions)),
            loose=bool(question.basis.assumptions) or question.basis.confirms_only or len(asked) > len(best),
        )
        for question in (reversed(best) if len(best) <= _MOST_READINGS else ())
    )
    if any(obstacle_to(each, text, reader) for each in readings):
        return ()
    return tuple(
        each.model_copy(update={"loose": True}) if is_partial(each, text, reader) else each
        for each in readings
    )


@lru_cache(maxsize=1)
def _kinds(reader: Reader) -> Kinds:
    return Kinds(reader)


def _without_the_obvious(run: Run, conditions: Conditions) -> Run:
    """Without "in the collection" and "in total", which say no more than that everything is counted."""
    for before, middle, behind in thirds(run):
        is_everywhere = middle[0].word in ("in", "across") and conditions.mentions.is_the_brain(middle[1:])
        is_all = (
            said(middle) in ("in total", "in all", "overall", "a total of") and not said(behind[:1]).isalpha()
        )
        if is_everywhere or is_all:
            rest = behind[1:] if not before and said(behind[:1]) == "," else behind
            return _without_the_obvious((*before, *rest), conditions)
    return run
