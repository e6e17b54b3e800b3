"""A figure that says which rows are meant, as in "orders over $50"."""

from collections.abc import Sequence
from decimal import Decimal

from secondsource.agent.tables import weights
from secondsource.agent.tables.filters import Filter, Option
from secondsource.agent.tables.lexicon import Lexicon
from secondsource.agent.tables.measures import Measure, dimension
from secondsource.agent.tables.terms import Term, Terms, after, before
from secondsource.schemas.table_assertion import Condition, Operator
from secondsource.tools.quantities import Quantity

# How many words to either side of the figure may name what it limits.
_NEARBY = 4


def threshold(term: Term, terms: Terms, lexicon: Lexicon, measures: Sequence[Measure]) -> Filter:
    """With an option for each measure that the figure may limit."""
    limit, at = term.quantity, terms.index(term)
    assert limit is not None
    noun = after(terms, term, ("different", "separate", "distinct"))
    nearby = terms[max(at - _NEARBY, 0) : at + _NEARBY]
    previous = before(terms, term)
    passing = previous if previous and previous.cued("passing") else None
    options = (
        Option(
            _bounds(measure, limit, bool(passing)), measure.table, measure.name, weight=weight, tally=measure
        )
        for measure in measures
        if (weight := _fitness(measure, limit, noun, nearby, lexicon)) is not None
    )
    return Filter(tuple(options), (passing, term) if passing else (term,))


def _fitness(
    measure: Measure, limit: Quantity, noun: Term | None, nearby: Terms, lexicon: Lexicon
) -> float | None:
    if measure.kind == "rows":
        counted = lexicon.strength(noun, measure.name) if noun and not limit.unit else 0
        return counted + weights.LIMIT_ON_ROWS if counted else None
    if measure.kind not in ("amount", "level"):
        return None
    named = max(lexicon.strength(term, measure.name) for term in nearby)
    fits = measure.is_in(dimension(limit.unit)) or (named >= weights.KINDRED and not measure.unit)
    return named + measure.prior if fits else None


def _bounds(measure: Measure, limit: Quantity, is_passed: bool) -> tuple[Condition, ...]:
    stated = limit.converted(measure.unit) or limit

    def bound(op: Operator, value: Decimal) -> Condition:
        return Condition(of=measure.of, op=op, values=(format(value, "f"),))

    if is_passed or (stated.high is None and stated.strict):
        return (bound("over", stated.value),)
    if stated.high is None:
        return (bound("at_least", stated.value),)
    if stated.low is None:
        return (bound("under" if stated.strict else "at_most", stated.value),)
    if stated.approximate:
        return bound("at_least", stated.low), bound("at_most", stated.high)
    return (bound("is", stated.value),)
