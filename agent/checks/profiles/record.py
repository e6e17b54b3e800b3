"""The one record that a profile's rules compare a document with."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Protocol, TypeVar

from secondsource.agent.checks.profiles.offers import (
    Amount,
    find_amounts,
    find_discounts,
    is_discount_wording,
)
from secondsource.agent.checks.profiles.patterns import cue, flat
from secondsource.tools.documents.json_fields import key_names, read_key
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.text.vocabulary import detect_language
from secondsource.tools.values.quantities import parse_quantity

_SNAKE = re.compile(r"\w+")
_ISO_CODE = re.compile(r"[A-Za-z]{3}")


class _Keyed(Protocol):
    @property
    def names(self) -> tuple[str, ...]: ...


_Item = TypeVar("_Item", bound=_Keyed)


def keyed(items: Sequence[_Item], key: str) -> list[_Item]:
    """Those whose path ends in the key, however it is spelt. An outer "title" hides an image's."""
    wanted = "_".join(key_names(tuple(key.split("."))))
    depths = [
        next((at for at in range(len(item.names)) if "_".join(item.names[at:]) == wanted), None)
        for item in items
    ]
    outermost = min((depth for depth in depths if depth is not None), default=-1)
    return [item for item, depth in zip(items, depths, strict=True) if depth == outermost]


@dataclass(frozen=True)
class RecordField:
    place: str
    value: object

    @cached_property
    def names(self) -> tuple[str, ...]:
        return key_names(tuple(re.sub(r"\[\d+\]", "", self.place).split(".")))

    @property
    def parent(self) -> str:
        return self.place.rpartition(".")[0]

    @property
    def label(self) -> str:
        return " ".join(self.names).replace("_", " ")

    @cached_property
    def text(self) -> str:
        """The value as text. TWO_FOR_ONE reads as words."""
        text = "" if self.value is None or self.value == [] else str(self.value).strip()
        text = unicodedata.normalize("NFC", text)
        return text.replace("_", " ") if _SNAKE.fullmatch(text) else text

    @cached_property
    def lang(self) -> str:
        stated = [lang for key in self.place.split(".") if (lang := read_key(key)[1])]
        return "es" if (stated[-1] if stated else detect_language(self.text)) == "es" else "en"

    @property
    def is_no(self) -> bool:
        return bool(cue("says_no").fullmatch(flat(self.text)))

    @cached_property
    def number(self) -> Decimal | None:
        quantity = parse_quantity(self.text)
        return quantity.value if quantity and not quantity.unit else None


class Record:
    def __init__(self, source: Source, currency: str) -> None:
        self.name = source.name
        # A long text is one unit a sentence, and each holds the whole value.
        distinct = {(unit.place, str(unit.value)): unit.value for unit in source.units}
        fields = [RecordField(place, value) for (place, _), value in distinct.items()]
        self.fields = [field for field in fields if field.text]
        stated = [each.text for each in self.fields if cue("currency_key").search(each.label)]
        self.currency = stated[0].upper() if stated and _ISO_CODE.fullmatch(stated[0]) else currency

    def first(self, keys: Sequence[str]) -> list[RecordField]:
        """The fields of the first of these keys that the record fills."""
        return next((found for key in keys if (found := keyed(self.fields, key))), [])

    def discounts(self, keys: Sequence[str]) -> set[Amount]:
        found: set[Amount] = set()
        for field in (field for key in keys for field in keyed(self.fields, key)):
            amounts = list(self._amounts(field))
            found.update(
                amounts if len(amounts) < 2 else find_discounts(field.text, field.lang, self.currency)
            )
        return {each for each in found if each.value}

    @cached_property
    def amounts(self) -> set[Amount]:
        return {each for field in self.fields for each in self._amounts(field)}

    @cached_property
    def savings(self) -> set[Amount]:
        """The amounts that are discounts. A recorded price of $800 does not bear out "save $800"."""
        return {
            each
            for field in self.fields
            for each in self._amounts(field)
            if cue("saving_key").search(field.label) or is_discount_wording(flat(field.text), each)
        }

    def _amounts(self, field: RecordField) -> Iterator[Amount]:
        if field.number is None:
            yield from find_amounts(field.text, field.lang, self.currency)
        elif unit := self._unit(field):
            is_share = unit == "%" and field.number < 1
            yield Amount(field.number * 100 if is_share else field.number, unit)

    def _unit(self, field: RecordField) -> str:
        """What a bare number counts: as a field such as discount_type says, or else as its own key does."""
        own = field.label.rpartition(" ")[2]
        subject = field.label.removesuffix(own).strip() if cue("value_key").fullmatch(own) else field.label
        kinds = [
            flat(other.text)
            for other in self.fields
            if other.parent == field.parent
            and cue("kind_key").fullmatch(other.label.removeprefix(subject).strip())
            and other.label.startswith(subject)
        ]
        if any(cue("percent_key").search(each) for each in [field.label, *kinds]):
            return "%"
        if kinds:
            return self.currency if cue("money_key").search(kinds[0]) else ""
        return self.currency if cue("money_key").search(field.label) else ""
