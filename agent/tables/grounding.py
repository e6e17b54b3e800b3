"""Holds a model's or a caller's assertions to the claim's words."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from secondsource.agent.tables.document import TableDocument
from secondsource.agent.tables.measures import dimension
from secondsource.agent.tables.segments import is_figure
from secondsource.agent.tables.terms import Term, Terms
from secondsource.schemas.table_assertion import Condition, TableAssertion
from secondsource.tools.words import words


def left_out(assertions: Sequence[TableAssertion], shown: Terms, document: TableDocument) -> str:
    """The first name, date, limit or negation of a claim that its assertions do not use, if any."""
    figures = [each for assertion in assertions for each in (assertion.figure, assertion.baseline) if each]
    conditions = [each for figure in figures for each in (*figure.where, *figure.without, *figure.having)]
    written = [value for each in conditions for value in each.values]
    written += [text for each in assertions for text in (*each.queries, each.answer)]
    spelled = f" {' '.join(words(' '.join(written)))} "
    denies = any(each.op in ("is_not", "empty", "under", "at_most") for each in conditions) or any(
        each.negated or each.allows_ties or each.queries or (each.figure and each.figure.without)
        for each in assertions
    )
    denies |= any(each.values and each.values[0].lower() in ("false", "no", "n", "0") for each in conditions)

    def is_used(term: Term) -> bool:
        if term.name and term.cells:
            is_a_word = document.lexicon.is_known(term.lower)
            return is_a_word or any(f" {' '.join(words(cell.value))} " in spelled for cell in term.cells)
        if term.period:
            years = range(term.period.first.year - 1, term.period.last.year + 2)
            has_year = (
                term.period.year_given and term.period.precision != "range" and not term.period.ambiguous
            )
            return (
                bool(term.cells)
                or any(f" {year} " in spelled for year in ([term.period.first.year] if has_year else years))
                or _is_bounded(conditions, years)
                or (not has_year and any(c.values for c in conditions))
            )
        if term.quantity and is_figure(term, shown) and term.quantity.value != 1:
            return (
                bool(term.cells) or _has_a_limit(conditions, term) or any(each.queries for each in assertions)
            )
        return denies or not (term.cued("negation") and term.lower != "non")

    return next((term.text for term in shown if not is_used(term)), "")


def _is_bounded(conditions: Sequence[Condition], years: range) -> bool:
    """ "After 2020" may be written as "at least 2021"."""
    bounds = (value for each in conditions if each.op != "is" for value in each.values)
    return any(value[:4].isdecimal() and int(value[:4]) in years for value in bounds)


def _has_a_limit(conditions: Sequence[Condition], term: Term) -> bool:
    assert term.quantity is not None
    is_physical = dimension(term.quantity.unit) not in ("", "money", "%")
    for op, value in [(each.op, value) for each in conditions for value in each.values]:
        try:
            # A limit with a unit may have been put in the column's own.
            if Decimal(value) == term.quantity.value or (is_physical and op != "is"):
                return True
        except InvalidOperation:
            continue
    return False
