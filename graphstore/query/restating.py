"""An assertion in plain words, with the user's own headers."""

import re

from secondsource.graphstore.query.expressions import Ref, kind_of, refs, resolve
from secondsource.graphstore.query.periods import span_name, span_of
from secondsource.graphstore.query.plan import Plan
from secondsource.graphstore.tables.schema import Schema
from secondsource.schemas.table_assertion import Ask, Condition, Figure, TableAssertion

_FUNCTIONS = {"sum": "sum of", "min": "lowest", "max": "highest", "distinct": "number of different"}
_OPERATORS = {
    "is": "is",
    "is_not": "is not",
    "at_most": "is at most",
    "at_least": "is at least",
    "contains": "contains",
    "under": "is under",
    "over": "is over",
    "empty": "is empty",
    "not_empty": "is filled in",
}
_IN_TIME = {
    "is": "is in",
    "is_not": "is not in",
    "at_most": "is in or before",
    "at_least": "is in or after",
    "under": "is before",
    "over": "is after",
}
_PART = re.compile(r"(\w+)\(([\w.]+)\)")
_NAME = re.compile(r"([\w.]+)(\s*\()?")


def ordinal(place: int) -> str:
    ending = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending}"


class FigureWords:
    """Words for the parts of a figure that fits the schema."""

    def __init__(self, figure: Figure, schema: Schema) -> None:
        self.figure, self.schema = figure, schema

    def expression(self, text: str) -> str:
        if part := _PART.fullmatch(text.strip()):
            return f"{part[1].replace('_', ' ')} of {self._column(part[2])}"
        return _NAME.sub(lambda at: at[0] if at[2] else self._column(at[1]), text).replace(" * ", " × ")

    def condition(self, condition: Condition) -> str:
        dated = condition.of and kind_of(resolve(condition.of, self.schema, self.figure.table)) == "date"
        operator, values = _OPERATORS[condition.op], () if "empty" in condition.op else condition.values
        if dated and values:
            operator = _IN_TIME[condition.op]
            values = tuple(span_name(span) if (span := span_of(value)) else value for value in values)
        subject = self.expression(condition.of) if condition.of else "that figure"
        return f"{subject} {operator} {' or '.join(values).replace('..', ' to ')}".strip()

    def groups(self) -> str:
        per = resolve(self.figure.per, self.schema, self.figure.table)
        if isinstance(per, Ref):
            table = self.schema.by_name[per.column.table]
            if table.key == (per.column.name,):
                return f"row of {table.title}"
        return self.expression(self.figure.per)

    def measure(self) -> str:
        """The figure of one group, or of all the rows."""
        figure, title = self.figure, self.schema.by_name[self.figure.table].title
        if figure.function == "count":
            said = f"the number of rows of {title}" + (
                f" with {self.expression(figure.of)}" if figure.of else ""
            )
        else:
            function = "" if figure.function == "value" else _FUNCTIONS.get(figure.function, figure.function)
            said = " ".join(filter(None, ["the", function, self.expression(figure.of), "in", title]))
        if figure.where:
            said += f" where {' and '.join(map(self.condition, figure.where))}"
        if figure.without:
            said += f", leaving out those for which {' and '.join(map(self.condition, figure.without))}"
        return said

    def whole(self) -> str:
        figure = self.figure
        said = f"{self.measure()}, for each {self.groups()}" if figure.per else self.measure()
        if figure.having:
            said += f", where {' and '.join(map(self.condition, figure.having))}"
        if figure.then == "count":
            return f"the number of groups, taking {said}"
        return (
            f"the {_FUNCTIONS.get(figure.then, figure.then).removesuffix(' of')} of {said}"
            if figure.then
            else said
        )

    def _column(self, name: str) -> str:
        if name.replace(".", "").isdecimal():
            return name
        column = next(refs(resolve(name, self.schema, self.figure.table))).column
        table, *links = name.lower().split(".")[:-1] or [self.figure.table]
        if links:
            return f"{column.header} of {self.schema.columns[f'{table}.{links[0]}'].header}"
        foreign = column.table != self.figure.table
        return f"{self.schema.by_name[column.table].title} {column.header}" if foreign else column.header


def question(assertion: TableAssertion, schema: Schema) -> str:
    if assertion.figure is None:
        return "What do the two queries give?"
    wording = FigureWords(assertion.figure, schema)
    figure = wording.whole()
    baseline = FigureWords(assertion.baseline, schema).whole() if assertion.baseline else ""
    if assertion.ask is Ask.RANK and assertion.figure.per:
        place = "" if assertion.position == 1 else f"{ordinal(assertion.position)} "
        return f"Which {wording.groups()} is {place}{assertion.order} by {wording.measure()}?"
    return {
        Ask.EXISTS: f"Is {figure} {'zero' if assertion.negated else 'above zero'}?",
        Ask.SHARE: f"What share is {figure} of {baseline}?",
        Ask.CHANGE: f"How does {figure} compare with {baseline}?",
    }.get(assertion.ask, f"What is {figure}?")


def assumptions(plans: list[Plan]) -> tuple[str, ...]:
    found = []
    for plan in plans:
        negative = [check.of for check in plan.scope.checks if check.op == "is_not"]
        read = [plan.measure, plan.per, *negative]
        for column in (ref.column for expression in read if expression for ref in refs(expression)):
            if column.empty:
                found.append(f"Empty cells of {column.header} are left out.")
        if plan.things and plan.things.everyone and plan.function in ("count", "distinct", "sum"):
            found.append(f"A row of {plan.things.scope.table.title} with nothing to count counts as zero.")
        if plan.counts or plan.scope.excluded:
            found.append("This holds as recorded: the tables are taken to be complete.")
    return tuple(dict.fromkeys(found))
