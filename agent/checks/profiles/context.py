"""What a rule is given, and what it gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from secondsource.agent.checks.profiles.patterns import Span, phrase_spans
from secondsource.agent.checks.profiles.record import Record, RecordField, keyed
from secondsource.schemas.errors import InputError
from secondsource.schemas.profile import Condition, NameRule, Profile
from secondsource.schemas.report import Severity
from secondsource.tools.documents.blocks import Block, read_blocks
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.documents.structured import Content, Part
from secondsource.tools.text.phrases import blanked
from secondsource.tools.text.words import words

if TYPE_CHECKING:
    from secondsource.graphstore.tables.store import Store


@dataclass(frozen=True)
class Violation:
    span: Span | None
    """In the document as given. None is the whole document."""
    problem: str
    fix: str
    severity: Severity | None = None
    """In place of the rule's."""


@dataclass(frozen=True)
class Unchecked:
    span: Span
    why: str
    cure: str


@dataclass(frozen=True)
class Note:
    text: str


RuleResult = Violation | Unchecked | Note


@dataclass(frozen=True)
class TextBlock:
    """A paragraph, heading, item or cell of a field, without its markup."""

    part: Part
    original: Block
    text: str
    """With the record's own name blanked, since "100% Natural" offers no discount."""

    def span(self, start: int, end: int) -> Span:
        return self.part.span(*self.original.locate(start, end))

    def quote(self, start: int, end: int) -> str:
        return f"“{self.original.text[start:end]}”"


def whole(part: Part) -> Span:
    return part.span(0, len(part.text))


@dataclass(frozen=True)
class RuleContext:
    """The profile, the document and the evidence that every rule reads."""

    profile: Profile
    content: Content
    sources: Sequence[Source]
    stores: Sequence["Store"]
    today: date

    def parts(self, fields: Sequence[str]) -> list[Part]:
        keys = [key for name in fields for key in self.profile.fields.get(name, (name,))]
        found = {id(part) for key in keys for part in self._keyed(key)}
        return [part for part in self.content.parts if id(part) in found or not fields]

    def text_blocks(self, part: Part) -> Iterator[TextBlock]:
        for block in read_blocks(part.text):
            yield TextBlock(part, block, blanked(block.text, phrase_spans(self._names, block.text)))

    @cached_property
    def record(self) -> Record:
        records = [source for source in self.sources if source.kind == "record"]
        is_list = any(unit.place.startswith("[1]") for source in records for unit in source.units)
        if len(records) != 1 or is_list:
            raise InputError(
                f"The {self.profile.name} profile compares a document with one record, and has "
                f"{'several' if records else 'none'}. Give exactly one with --record (records)."
            )
        return Record(records[0], self.profile.currency)

    def record_keys(self, name: str) -> Sequence[str]:
        return self.profile.record.get(name, (name,))

    def recorded(self, name: str) -> list[RecordField]:
        return self.record.first(self.record_keys(name))

    def not_recorded(self, name: str, part: Part) -> Unchecked:
        keys = ", ".join(self.record_keys(name)[:4])
        return Unchecked(
            whole(part),
            f"{self.record.name} gives no single {name.replace('_', ' ')} under a key such as {keys}.",
            f"Add it to the record, or name its key under record.{name} in a profile.",
        )

    def holds(self, condition: Condition) -> bool | None:
        """None where the record does not say."""
        listed = [words(value) for value in (*condition.one_of, *condition.none_of)]
        found = [words(field.text) in listed for field in self.recorded(condition.record)]
        return any(found) == bool(condition.one_of) if found else None

    def _keyed(self, key: str) -> Iterator[Part]:
        """A key that the profile lists in full, such as seo.title, is not also the title."""
        listed = [other for keys in self.profile.fields.values() for other in keys]
        longer = [other for other in listed if words(other)[1:][-len(words(key)) :] == words(key)]
        taken = {id(part) for other in longer for part in keyed(self.content.parts, other)}
        for lang in dict.fromkeys(part.stated_lang for part in self.content.parts):
            yield from keyed(
                [p for p in self.content.parts if p.stated_lang == lang and id(p) not in taken], key
            )

    @cached_property
    def _names(self) -> list[str]:
        rules = [rule for rule in self.profile.rules.values() if isinstance(rule, NameRule)]
        return [field.text for rule in rules for field in self.recorded(rule.record)]
