"""From a receipt to the evidence behind it: its words, its neighbouring fields, its file and its date."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from secondsource.agent.checks.freshness.volatile import listed, without_urls
from secondsource.graphstore import Brain
from secondsource.schemas.errors import InputError, StoreError
from secondsource.schemas.table_assertion import Figure, TableAssertion
from secondsource.schemas.verdict import CheckedClaim, Receipt
from secondsource.tools.documents.sources.records import Source, Unit
from secondsource.tools.files import read_text
from secondsource.tools.text.phrases import any_of
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import Period, find_dates, parse_date

if TYPE_CHECKING:
    from secondsource.graphstore.tables.schema import Table
    from secondsource.graphstore.tables.store import Store

Fields = Mapping[str, Sequence[str]]

_LABELLED = re.compile(r"^[ *_>-]{0,8}([^\W\d][\w ]{1,24}?)[*_]{0,2}:[*_]{0,2}[ \t](.{1,500})$", re.M)
# A text states its own date and subject near its top.
_OPENING_UNITS = 8
_GIT_SECONDS = 10
_LONGEST_CITATION = 300
_ENDS_A_STAMP = re.compile(r"[*\])]*\s*[|:–—-]")
# A repository's own configuration can name programs to run. Nothing here may start one, or fetch.
_GIT_LOG = (
    *("git", "--no-pager", "--literal-pathspecs", "--no-optional-locks"),
    *("-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-c", "log.follow=false"),
    *("log", "-1", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--format=%ct", "--"),
)


class Dated(NamedTuple):
    day: date
    basis: str
    """How it is known, such as "its last commit"."""


@dataclass(frozen=True)
class Provenance:
    """Where the words of one receipt come from."""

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


class ProvenanceFinder:
    """Traces receipts to their evidence, for one check. Git is asked about a file once at most."""

    def __init__(
        self, brains: Sequence[Brain], sources: Sequence[Source], stores: Sequence["Store"], today: date
    ) -> None:
        self._brains, self._sources, self._stores, self._today = brains, sources, stores, today
        self._file_date = cache(file_date)
        self._texts: dict[int, str] = {}

    def behind(self, claim: CheckedClaim, receipts: Iterable[Receipt]) -> list[Provenance]:
        found = (self._provenance(claim, receipt) for receipt in receipts if receipt.path != "fold")
        return [provenance for provenance in found if provenance]

    def newest(self, provenances: Sequence[Provenance]) -> tuple[Provenance, Dated] | None:
        """The one that was true most lately. None if any is timeless, as an inline source with no date is."""
        stating = {provenance.name for provenance in provenances if provenance.stated}
        dated = []
        for provenance in provenances:
            if provenance.stated:
                dated.append((provenance, Dated(provenance.stated, "the date that it states")))
            elif provenance.name not in stating:
                if provenance.file is None:
                    return None
                dated.append((provenance, self._file_date(provenance.file)))
        return max(dated, key=lambda pair: pair[1].day, default=None)

    def _provenance(self, claim: CheckedClaim, receipt: Receipt) -> Provenance | None:
        if receipt.path == "sql":
            return _row_behind(claim, receipt, self._stores, self._today)
        if receipt.path == "web":
            stated = day_of([receipt.date, receipt.fetched], self._today)
            return Provenance(receipt.url, receipt.quote, receipt.quote, url=receipt.url, stated=stated)
        if receipt.path == "pages":
            return self._in_brain(receipt) if receipt.source else None
        for source in (each for each in self._sources if each.name == receipt.source):
            for unit in source.units:
                if (unit.place, unit.quote) == (receipt.place, receipt.quote):
                    return self._in_source(source, unit)
        return None

    def _in_brain(self, receipt: Receipt) -> Provenance:
        """Several brains may have a page at that path. The one that holds the quote is meant."""
        found = []
        for brain in self._brains:
            with suppress(InputError):
                found.append(self._on_page(brain, receipt))
        if not found:
            raise StoreError(f"{receipt.source} can no longer be read. Check again.")
        return min(found, key=lambda provenance: receipt.quote not in provenance.rest)

    def _on_page(self, brain: Brain, receipt: Receipt) -> Provenance:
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
        return Provenance(
            receipt.source, receipt.quote, receipt.quote, fields, text, stated=stated, file=file
        )

    def _in_source(self, source: Source, unit: Unit) -> Provenance:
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
        return Provenance(source.name, unit.quote, passage, fields, text, source.url, stated, source.file)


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


def _row_behind(
    claim: CheckedClaim, receipt: Receipt, stores: Sequence["Store"], today: date
) -> Provenance | None:
    """The one row that a claim reads its value from. A result over many rows is the user's own work."""
    figures = [each.figure for each in claim.assertions if isinstance(each, TableAssertion) and each.figure]
    for store in (store for store in stores if store.name == receipt.source):
        for figure in figures:
            table = store.schema.by_name.get(figure.table)
            if table and (row := _only_row(figure, table, store)):
                fields = {name: [value] for name, value in row.items()}
                fields["title"] = [row.get(table.label, "")]
                return Provenance(
                    store.name,
                    receipt.result,
                    fields=fields,
                    stated=day_in_fields(fields, today),
                    file=_file_of(table, store),
                    is_row=True,
                )
    return None


def _only_row(figure: Figure, table: "Table", store: "Store") -> dict[str, str]:
    from sqlglot import exp

    texts = {column.ref: column.name for column in table.columns if column.kind == "text"}
    picks = [
        exp.Lower(this=exp.column(texts[each.of], quoted=True)).isin(
            *(value.lower() for value in each.values)
        )
        for each in figure.where
        if each.op == "is" and each.of in texts
    ]
    if not picks:
        return {}
    names = [column.name for column in table.columns]
    query = exp.select(*(exp.column(name, quoted=True) for name in names))
    rows = store.rows(query.from_(exp.table_(table.name, quoted=True)).where(*picks).limit(2).sql("duckdb"))
    if len(rows) != 1:
        return {}
    return {name: str(cell) for name, cell in zip(names, rows[0], strict=True) if cell is not None}


def _file_of(table: "Table", store: "Store") -> Path | None:
    """None for inline tables and for a database server, whose names are no paths."""
    from secondsource.graphstore.tables.files.table_files import find_table_files

    path = Path(store.name)
    try:
        sources = find_table_files(path) if path.suffix or path.is_dir() else []
    except (InputError, OSError, ValueError):
        return None
    own = [source for source in sources if source.title == table.title] or sources
    return own[0].files[0] if own else None


def day_of(values: Iterable[str], today: date, lang: str = "en") -> date | None:
    """The first of these that is a date with a year. A month or a year counts from its first day."""
    periods = (parse_date(value, today, lang) for value in values if value)
    return next((period.first for period in periods if period and period.year_given), None)


def day_in_fields(fields: Mapping[str, Sequence[str]], today: date) -> date | None:
    return day_of((value for key in listed("time", "date_keys") for value in fields.get(key, ())), today)


def day_in_passage(text: str, today: date, lang: str = "en") -> date | None:
    """The date that a passage gives for itself, as opposed to the dates of what it tells."""
    text = without_urls(text)
    label = re.compile(rf"(?:\b{any_of(listed('time', 'date_labels'))}(?: on)?:?|source:[^\]\n]*,)\s*$", re.I)

    def is_its_own(period: Period) -> bool:
        """It follows a label such as "as of", or opens a timeline's entry."""
        before = text[: period.start]
        opens = not before.strip("-*+[( ") and _ENDS_A_STAMP.match(text, period.end)
        return period.year_given and bool(opens or label.search(before[-_LONGEST_CITATION:]))

    return max((period.first for period in find_dates(text, today, lang) if is_its_own(period)), default=None)


def file_date(file: Path) -> Dated:
    """Its last commit, or else its modification time."""
    try:
        if (committed := _last_commit(file.resolve())) is not None:
            return Dated(date.fromtimestamp(committed), "its last commit")
        return Dated(date.fromtimestamp(file.stat().st_mtime), "its modification time")
    except subprocess.TimeoutExpired as error:
        # The modification time is no stand-in: in a fresh clone, every file looks new.
        raise StoreError(f"Git took over {_GIT_SECONDS} s to date {file}. Check again.") from error
    except (OSError, OverflowError, ValueError) as error:
        raise StoreError(f"The date of {file} cannot be read. Check that it is still there.") from error


def _last_commit(file: Path) -> int | None:
    if not any((folder / ".git").exists() for folder in file.parents):
        return None
    # A hook that runs the checker has GIT_DIR set to another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        answer = subprocess.run(
            [*_GIT_LOG, file.name],
            cwd=file.parent,
            env=environment
            | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
            check=True,
        )
        return int(answer.stdout)
    except (OSError, subprocess.CalledProcessError, ValueError):
        return None
