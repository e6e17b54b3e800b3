"""From a receipt to the evidence behind it: its words, its neighbouring fields, its file and its date."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from secondsource.agent.checks.freshness.dating import Dated, day_in_fields, day_in_passage, day_of, file_date
from secondsource.graphstore import Brain
from secondsource.schemas.errors import InputError, StoreError
from secondsource.schemas.verdict import CheckedClaim, Receipt
from secondsource.tools.documents.sources.records import Source, Unit
from secondsource.tools.files import read_text
from secondsource.tools.text.words import words

if TYPE_CHECKING:
    from secondsource.graphstore.tables.store import Store

Fields = Mapping[str, Sequence[str]]

_LABELLED = re.compile(r"^[ *_>-]{0,8}([^\W\d][\w ]{1,24}?)[*_]{0,2}:[*_]{0,2}[ \t](.{1,500})$", re.M)
# A text states its own date and subject near its top.
_OPENING_UNITS = 8


@dataclass(frozen=True)
class Witness:
    name: str
    quote: str
    passage: str = ""
    """The paragraph, entry or row around the quote."""
    fields: Fields = field(default_factory=dict)
    """Those of its page, object or row, under lower snake_case keys."""
    rest: str = ""
    """The whole text that it is part of."""
    url: str = ""
    """Where the source was taken from."""
    stated: date | None = None
    file: Path | None = None
    is_row: bool = False


class Witnesses:
    """Good for one check. Git is asked about a file once at most."""

    def __init__(
        self, brains: Sequence[Brain], sources: Sequence[Source], stores: Sequence["Store"], today: date
    ) -> None:
        self._brains, self._sources, self._stores, self._today = brains, sources, stores, today
        self._file_date = cache(file_date)
        self._texts: dict[int, str] = {}

    def behind(self, claim: CheckedClaim, receipts: Iterable[Receipt]) -> list[Witness]:
        found = (self._witness(claim, receipt) for receipt in receipts if receipt.path != "fold")
        return [witness for witness in found if witness]

    def newest(self, witnesses: Sequence[Witness]) -> tuple[Witness, Dated] | None:
        """The one that was true most lately. None if any is timeless, as an inline source with no date is."""
        stating = {witness.name for witness in witnesses if witness.stated}
        dated = []
        for witness in witnesses:
            if witness.stated:
                dated.append((witness, Dated(witness.stated, "the date that it states")))
            elif witness.name not in stating:
                if witness.file is None:
                    return None
                dated.append((witness, self._file_date(witness.file)))
        return max(dated, key=lambda pair: pair[1].day, default=None)

    def _witness(self, claim: CheckedClaim, receipt: Receipt) -> Witness | None:
        if receipt.path == "sql":
            from secondsource.agent.checks.freshness.rows import row_behind

            return row_behind(claim, receipt, self._stores, self._today)
        if receipt.path == "web":
            stated = day_of([receipt.date, receipt.fetched], self._today)
            return Witness(receipt.url, receipt.quote, receipt.quote, url=receipt.url, stated=stated)
        if receipt.path == "pages":
            return self._in_brain(receipt) if receipt.source else None
        for source in (each for each in self._sources if each.name == receipt.source):
            for unit in source.units:
                if (unit.place, unit.quote) == (receipt.place, receipt.quote):
                    return self._in_source(source, unit)
        return None

    def _in_brain(self, receipt: Receipt) -> Witness:
        """Several brains may have a page at that path. The one that holds the quote is meant."""
        found = []
        for brain in self._brains:
            with suppress(InputError):
                found.append(self._on_page(brain, receipt))
        if not found:
            raise StoreError(f"{receipt.source} can no longer be read. Check again.")
        return min(found, key=lambda witness: receipt.quote not in witness.rest)

    def _on_page(self, brain: Brain, receipt: Receipt) -> Witness:
        file = brain.folder / receipt.source
        text = read_text(file)
        slugs = brain.resolve(receipt.source.removesuffix(file.suffix)).slugs
        pages = [page for page in map(brain.read, slugs) if page.entity.path == receipt.source]
        front = text.partition("\n---")[0] if text.startswith("---") else ""
        fields = {**_labelled(front), **(pages[0].entity.attributes if pages else {})}
        passages = [each for page in pages for each in page.passages if each.line == receipt.line]
        stated = (
            day_in_passage(receipt.quote, self._today)
            or day_of((each.date for each in passages), self._today)
            or day_in_fields(fields, self._today)
            or day_of((page.entity.date for page in pages), self._today)
        )
        fields["title"] = [name for page in pages for name in (page.entity.title, *page.entity.aliases)]
        return Witness(receipt.source, receipt.quote, receipt.quote, fields, text, stated=stated, file=file)

    def _in_source(self, source: Source, unit: Unit) -> Witness:
        if id(source) not in self._texts:
            self._texts[id(source)] = "\n".join(each.quote for each in source.units)
        text = self._texts[id(source)]
        today, lang = self._today, "es" if source.lang == "es" else "en"
        if unit.key:
            passage, fields = unit.quote, _fields_around(unit, source)
            stated = day_in_fields(fields, today) or day_of([unit.date, source.date], today, lang)
        else:
            passage = " ".join(each.quote for each in source.units if each.group == unit.group)
            fields = _labelled("\n".join(each.quote for each in source.units[:_OPENING_UNITS]))
            stated = (
                day_in_passage(unit.quote, today, lang)
                or day_in_passage(passage, today, lang)
                or day_of([unit.date, unit.heading, source.date], today, lang)
                or day_in_fields(fields, today)
            )
        return Witness(source.name, unit.quote, passage, fields, text, source.url, stated, source.file)


def _labelled(text: str) -> dict[str, Sequence[str]]:
    """Lines such as "Last updated: 5 May 2025"."""
    return {
        "_".join(words(label)): [value.strip(" \t\r\"'*_")]
        for label, value in reversed(_LABELLED.findall(text))
    }


def _fields_around(unit: Unit, source: Source) -> Fields:
    """The fields of its object and of those that hold it, nearest first."""
    found: dict[str, list[str]] = defaultdict(list)
    around = [each for each in source.units if each.key and unit.key[: len(each.key) - 1] == each.key[:-1]]
    for each in sorted(around, key=lambda each: -len(each.key)):
        found["_".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", each.key[-1])))].append(each.quote)
    return found
