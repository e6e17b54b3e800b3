"""An assertion in plain words, for people, and as a query, for receipts."""

from secondsource.agent.engines.local.derive.facts import Fact
from secondsource.agent.engines.local.derive.solver import declared_types
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Assertion, Filter, Kind, Link, Measure, is_link, is_variable

_OPS = {"is": "is", "is_not": "is not", "under": "is below", "over": "is above", "during": "covers"}
_TENSES = {"now": " (today)", "ended": " (no longer)", "ever": ""}


def as_question(assertion: Assertion, reader: Reader) -> str:
    words = _Words(assertion, reader)
    filters = [item for item in assertion.filters if item.attribute != "type" or not is_variable(item.of)]
    conditions = " and ".join([*map(words.link, assertion.links), *map(words.filter, filters)])
    if assertion.kind is Kind.RELATION:
        return f"Is it recorded that {conditions}?"
    if assertion.measure and assertion.measure.function == "commonest":
        asked = (
            f"Which value of {assertion.measure.attribute} is commonest on {words.term(assertion.subject)}"
        )
        return f"{asked}, where {conditions}?" if conditions else f"{asked}?"
    measure, baseline = words.measure(assertion.measure), words.measure(assertion.baseline)
    place = f"place {assertion.position} from the " if assertion.position > 1 else "the "
    asked = {
        Kind.LIST: f"Which pages, all told, can stand for {words.term(assertion.subject)}",
        Kind.RANK: f"Which {words.term(assertion.subject)} has {place}{assertion.order} {measure}",
        Kind.SHARE: f"What share of the {baseline} is the {measure}",
        Kind.COMPARISON: f"How does the {measure} compare with the {baseline}",
        Kind.CHANGE: f"How far is the {measure} from the {baseline}",
        Kind.STATEMENT: "Do the pages say so",
    }.get(assertion.kind, f"What is the {measure}")
    return f"{asked}, where {conditions}?" if conditions else f"{asked}?"


def as_query(assertion: Assertion) -> str:
    measures = [
        f"{m.function}({m.of}{'.' * bool(m.attribute or m.event)}{m.attribute or m.event})"
        for m in (assertion.measure, assertion.baseline)
        if m
    ]
    links = [
        f"{'not ' * k.negated}({k.source})-[{k.relation}{f' as {k.role}' * bool(k.role)}"
        f"{f', {k.tense}' * (k.tense != 'ever')}]->({k.target})"
        for k in assertion.links
    ]
    filters = [
        f"{item.of}.{item.attribute} {item.op} {' | '.join(item.values)}" for item in assertion.filters
    ]
    plain = assertion.kind in (Kind.ATTRIBUTE, Kind.COUNT, Kind.AGGREGATE)
    kind = "" if plain else "exists" if assertion.kind is Kind.RELATION else assertion.kind.value
    asked = " ".join(filter(None, [kind, assertion.subject, *measures]))
    return f"{asked}: {', '.join([*links, *filters])}".rstrip(": ")


def as_sentence(fact: Fact, reader: Reader) -> str:
    """For a judge to read, so tense and dates are spelled out."""
    source, target = map(reader.names.title, (fact.source, fact.target))
    relation = reader.catalogue.relations[fact.relation]
    said = f"{source} {relation.says} {target}"
    if fact.role and fact.role.lower() not in relation.says:
        said += f" as {fact.role}"
    said += "".join(
        f" {word} {when}"
        for word, when in (("since", fact.since), ("on", fact.date))
        if when and not fact.ended
    )
    said += "".join(f", {key.replace('_', ' ')} {value}" for key, value in fact.details.items())
    if fact.ended:
        span = "".join(
            f" {word} {when}" for word, when in (("from", fact.since), ("until", fact.until)) if when
        )
        return f"In the past{span}, but no longer, {said}."
    return f"{said}."


class _Words:
    def __init__(self, assertion: Assertion, reader: Reader) -> None:
        self._assertion, self._reader = assertion, reader
        ends = [end for link in assertion.links for end in (link.source, link.target)]
        terms = [*ends, *(item.of for item in assertion.filters)]
        self._variables = list(dict.fromkeys(filter(is_variable, terms)))

    def term(self, term: str) -> str:
        if is_link(term):
            return "that relation" if len(self._assertion.links) == 1 else f"relation {term[1:]}"
        if term not in self._variables:
            return self._reader.names.title(term)
        kinds = " or ".join(sorted(declared_types(self._assertion, term)))
        return f"{kinds} {chr(ord('A') + self._variables.index(term) % 26)}".strip()

    def link(self, link: Link) -> str:
        relation = self._reader.catalogue.relations.get(link.relation)
        says = f"is {link.role} at" if link.role else relation.says if relation else "is linked to"
        said = f"{self.term(link.source)} {says} {self.term(link.target)}{_TENSES[link.tense]}"
        return f"it is not so that {said}" if link.negated else said

    def filter(self, item: Filter) -> str:
        op = _OPS.get(item.op, f"is {item.op.replace('_', ' ')}")
        values = " or ".join(map(self._reader.names.title, item.values))
        if item.op in ("has", "lacks"):
            gives = "gives" if item.op == "has" else "does not give"
            return f"{self.term(item.of)} {gives} {values} under {item.attribute}"
        op = "holds" if item.attribute == "title" else op
        return f"the {item.attribute} of {self.term(item.of)} {op} {values}"

    def measure(self, measure: Measure | None) -> str:
        if measure is None:
            return ""
        if measure.function == "count":
            return f"number of {self.term(measure.of)}"
        if measure.function == "distinct":
            return f"number of different values of {measure.attribute} on {self.term(measure.of)}"
        function = "" if measure.function == "value" else f"{measure.function} of "
        attribute = f'date of "{measure.event}"' if measure.event else measure.attribute
        return f"{function}{attribute} of {self.term(measure.of)}"
