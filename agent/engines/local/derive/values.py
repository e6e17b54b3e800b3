"""The values that pages and facts record, and how they compare with a claim's words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from secondsource.agent.engines.local.derive.facts import Fact, Origin, leaving_key
from secondsource.agent.engines.local.derive.paths import Path
from secondsource.graphstore.graph.language.fields import NUMBER_OF, Item
from secondsource.graphstore.graph.language.keys import may_be_mutual
from secondsource.graphstore.graph.language.lexicon import nouns, same_job
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Filter
from secondsource.tools.text.names import name_key
from secondsource.tools.text.words import fold, words
from secondsource.tools.values.comparing import satisfies
from secondsource.tools.values.dates import Period, find_dates, parse_date
from secondsource.tools.values.quantities import Quantity, find_quantities, parse_quantity

ANY_VALUE = "(any value)"
"""A filter with this asks only that the page gives a value."""


@dataclass(frozen=True)
class Stored:
    text: str
    key: str
    origin: Origin
    number: Quantity | None = None

    @property
    def shown(self) -> str:
        """With the unit that its key or page gives it."""
        bare = self.number is not None and self.text.replace(".", "").isdecimal()
        return (
            f"{self.number.value:,f} {self.number.unit}"
            if self.number and self.number.unit and bare
            else self.text
        )


class Values:
    def __init__(self, path: Path, reader: Reader) -> None:
        self._path, self._reader = path, reader

    def of_page(self, slug: str, attribute: str) -> list[Stored]:
        entity, origin = self._path.entity(slug), Origin(slug)
        if attribute == "name" or (attribute == "title" and entity is None):
            return [Stored(slug, attribute, origin)]
        if entity is None or not entity.trusted:
            return []
        if attribute in ("type", "title"):
            return [Stored(getattr(entity, attribute), attribute, origin)]
        if attribute.startswith(NUMBER_OF):
            items = self.items(slug, attribute.removeprefix(NUMBER_OF))
            origin, count = origin_of(slug, items[0]) if items else origin, str(len(items))
            is_sure = not any(item.stated.is_bounded for item in items)
            is_sure &= self._listed_by(slug, attribute.removeprefix(NUMBER_OF)) <= {
                each.page for each in items
            }
            return [Stored(count, attribute, origin, parse_quantity(count))] if is_sure else []
        keys = [] if self._may_be_over(slug, attribute) else [attribute]
        if attribute == "date" and "date" not in entity.attributes:
            dates = self._reader.catalogue.attributes.in_group([entity.type], ["date"])
            keys = [item.key for item in dates[:1]]
            if entity.date and not any(key in entity.attributes for key in keys):
                return [Stored(entity.date, "date", origin)]
        # The currency that is nested beside the figure comes before the page's.
        units = [key for key in entity.attributes if key.rpartition("_")[2] == "currency"]
        units = [key for key in units if attribute.startswith(key.removesuffix("currency"))]
        currency = next(iter(entity.attributes[max(units, key=len)]), "") if units else ""
        return [
            Stored(text, key, self._path.origin_of(slug, key, text), self._number(text, key, currency))
            for key in keys
            for text in entity.attributes.get(key, ())
        ]

    def items(self, slug: str, key: str) -> list[Item]:
        entity = self._path.entity(slug)
        if entity is None or not entity.trusted:
            return []
        return self._reader.fields.items(entity, self._path.declared(slug), key)

    def lists(self, slug: str, item: Filter) -> bool | None:
        """Whether a page has, or lacks, one of the values under a key. None where it leaves that open."""
        held, column = self.items(slug, item.attribute), self._reader.fields.column
        wanted = {*item.values, *map(name_key, item.values)}
        matching = held if item.values == (ANY_VALUE,) else [each for each in held if each.names & wanted]
        if matching and self._may_be_over(slug, item.attribute):
            return None
        if any(not each.stated.is_bounded for each in matching):
            return item.op == "has"
        # "Marlpit (declined)" may say the opposite of its key.
        remarked = (each.text.partition("(")[0].strip() for each in held if "(" in each.text)
        page_named = self._reader.fields.page_named
        if matching or any({name_key(name), page_named(name)} & wanted for name in remarked):
            return None
        listers = self._listed_by(slug, item.attribute)
        if listers & wanted or (listers and item.values == (ANY_VALUE,)):
            return None
        known = column(self._reader.names.type_of(slug), item.attribute)
        is_unknown = not held and item.values != (ANY_VALUE,) and not (known and known.is_optional)
        return None if is_unknown else item.op == "lacks"

    def _listed_by(self, slug: str, key: str) -> set[str]:
        """The pages that list this one under a key that may hold both ways."""
        column = self._reader.fields.column(self._reader.names.type_of(slug), key)
        if not (column and column.names_pages and may_be_mutual(key, self._reader.english)):
            return set()
        return {other for other, items in column.items.items() if any(each.page == slug for each in items)}

    def _may_be_over(self, slug: str, key: str) -> bool:
        is_a_job = key in (*nouns("job_keys"), *nouns("employers"), "employer")
        return is_a_job and bool(leaving_key(self._path.entity(slug), self._reader))

    def of_fact(self, fact: Fact, attribute: str) -> list[Stored]:
        if attribute in ("since", "date"):
            text = (fact.since or fact.date) if attribute == "since" else (fact.date or fact.since)
            return [Stored(text, attribute, fact.origin)] if text else self._implied_date(fact)
        text = {"until": fact.until, "role": fact.role}.get(attribute) or fact.details.get(attribute, "")
        number = self._number(text, attribute, fact.details.get("currency", ""))
        return [Stored(text, attribute, fact.origin, number)] if text else []

    def held_during(self, fact: Fact, dates: Sequence[str]) -> bool | None:
        if not (fact.since or fact.until):
            stored, asked = self.of_fact(fact, "date"), Filter(of="", attribute="date", values=tuple(dates))
            held, catalogue = self.satisfy(stored, asked), self._reader.catalogue
            is_momentary = catalogue.is_momentary(self._reader.names.type_of(fact.target))
            if held is False and catalogue.relations[fact.relation].lasting and not is_momentary:
                # What began earlier may have gone on.
                return False if self.satisfy(stored, asked.model_copy(update={"op": "over"})) else None
            return held
        since, until = self.period(fact.since), self.period(fact.until)
        for wanted in filter(None, map(self.claimed_period, dates)):
            if (since and since.first > wanted.last) or (until and until.last < wanted.first):
                continue
            # A role held "since 2024" may not yet have been held in February 2024.
            had_begun = since is not None and since.last <= wanted.last
            had_not_ended = until.first >= wanted.first if until else not fact.ended
            return True if had_begun and had_not_ended else None
        return False

    def satisfy(self, stored: Sequence[Stored], item: Filter) -> bool | None:
        """None where the page gives no such value, or none that can be compared."""
        if item.values == (ANY_VALUE,):
            return bool(stored)
        op = "is" if item.op == "is_not" else item.op
        results = [self._compare(value, op, wanted) for value in stored for wanted in item.values]
        held = True if True in results else None if None in results or not results else False
        return held if held is None or item.op != "is_not" else not held

    def agrees(self, stored: Stored, claimed: str) -> bool | None:
        return self._compare(stored, "is", claimed)

    def period(self, text: str) -> Period | None:
        return parse_date(text, self._reader.today) if text else None

    def claimed_period(self, text: str) -> Period | None:
        found = find_dates(f"between {text}" if " and " in text else f"in {text}", self._reader.today)
        return self.period(text) or (found[0] if len(found) == 1 else None)

    def is_date(self, stored: Stored) -> bool:
        if stored.key in ("date", "since", "until"):
            return True
        page_type = self._reader.names.type_of(stored.origin.page)
        return any(
            item.key == stored.key for item in self._reader.catalogue.attributes.of([page_type], "date")
        )

    def _compare(self, stored: Stored, op: str, wanted: str) -> bool | None:
        if stored.key in ("name", "type"):
            return fold(stored.text) == fold(wanted)
        if stored.key == "title":
            return self._reader.english.content(wanted) <= self._reader.english.content(stored.text)
        if stored.key == "role":
            return same_job(wanted, stored.text, self._reader.english)
        if self.is_date(stored):
            held, claimed = self.period(stored.text), self.claimed_period(wanted)
            return satisfies(held, op, claimed) if held and claimed else None
        if stored.number is not None:
            figure = claimed_figure(wanted)
            return satisfies(stored.number, op, figure) if figure else None
        parts = [words(part) for part in [stored.text, *stored.text.split(",")]]
        return words(wanted) in parts if op == "is" else None

    def _number(self, text: str, key: str, currency: str) -> Quantity | None:
        """A unit may stand in the value, end the key (`area_m2`), or be the page's currency."""
        number = parse_quantity(text)
        if number is None or number.unit:
            return number
        suffix = key.rpartition("_")[2]
        for spelled in (f"{text} {suffix}", f"{text}{suffix}", f"{text} {suffix.upper()}"):
            if "_" in key and (with_unit := parse_quantity(spelled)):
                return with_unit
        counts = any(
            item.key == key and "headcount" in item.groups for item in self._reader.catalogue.attributes.all
        )
        priced = parse_quantity(f"{currency} {text}") if currency and not counts else None
        return replace(number, unit=priced.unit) if priced else number

    def _implied_date(self, fact: Fact) -> list[Stored]:
        """A founding is as old as the company, and attendance as the meeting."""
        catalogue, type_of = self._reader.catalogue, self._reader.names.type_of
        relation = catalogue.relations[fact.relation]
        for slug, use in ((fact.target, "verbs"), (fact.source, "begins")):
            roots = {phrase.roots[0] for phrase in relation.phrases if phrase.use == use and not phrase.loose}
            named = [item for item in catalogue.attributes.of([type_of(slug)], "date") if item.own & roots]
            if named:
                return self.of_page(slug, named[0].key)
        target_type = type_of(fact.target)
        starts = catalogue.attributes.in_group([target_type], ["start"])
        if fact.relation == "founded":
            return self.of_page(fact.target, starts[0].key) if starts else []
        momentary = catalogue.class_of(target_type) == "event" or catalogue.is_dealing(target_type)
        return self.of_page(fact.target, "date") if momentary or not starts else []


def origin_of(slug: str, item: Item) -> Origin:
    return Origin(slug, item.stated.line or None, item.stated.quote)


def claimed_figure(text: str) -> Quantity | None:
    found = find_quantities(text)
    return found[0] if len(found) == 1 else None
