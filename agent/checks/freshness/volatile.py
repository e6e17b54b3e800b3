"""The values in a claim that change with time, and the time that the claim speaks of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from secondsource.schemas.claim import Claim
from secondsource.tools.text.clauses import Break, clause_around
from secondsource.tools.text.negation import Negation, is_negated
from secondsource.tools.text.phrases import any_of, blanked, word_before
from secondsource.tools.text.sentences import (
    sentence_around,
)
from secondsource.tools.text.words import fold, word_lists
from secondsource.tools.values.dates import Period, find_dates, parse_date
from secondsource.tools.values.quantities import Quantity, find_quantities

URL = re.compile(r"https?://[^\s<>\"'`|\[\]()]*[^\s<>\"'`|\[\]().,;:!?*]", re.I)
_VERSION = re.compile(
    r"(?<![\w.$])(?:v(?=\d)|(?<=version )(?=\d)|(?=\d+\.[\dx]))"
    r"(\d{1,9}(?:\.\d{1,9}){0,4}(?:\.x|[-.]?(?:alpha|beta|rc|dev|post|a|b)[.-]?\d{0,9})?)(?![\w%]|\.\d)",
    re.I,
)
_SUBJECT_BREAK = re.compile(r"[,;]\s|[()—]|\s\d[\d,.]*\w?\s|['’]s\s(?=[^\d\s])")
_REACH = 400


def listed(*path: str) -> Any:
    found: Any = word_lists(__package__, "wording")
    for key in path:
        found = found.get(key, ())
    return found


@cache
def phrases(*path: str) -> re.Pattern[str]:
    """Finds any phrase of a list, as whole words."""
    return re.compile(rf"(?:(?<!\w)|(?=\W)){any_of(listed(*path))}", re.I)


def without_urls(text: str) -> str:
    """Of the same length, so that an address's digits and words are not read as the text's."""
    return URL.sub(lambda url: "_" * len(url[0]), text)


@dataclass(frozen=True)
class Volatile:
    """A count, a version or another statement that may cease to be true."""

    kind: str
    start: int
    end: int
    """Of its figure, or else of its cue."""
    count: Quantity | None = None
    period: str = ""
    """What the count is per, if anything."""
    version: str = ""

    @property
    def metric(self) -> str:
        return f"{self.kind} a {self.period}" if self.period else self.kind

    @property
    def has_value(self) -> bool:
        return bool(self.count or self.version)

    def subject_in(self, text: str) -> str:
        """The part of its text that says whose value it is: a name just before it, or else the first."""
        if not self.count:
            return text
        parts = _SUBJECT_BREAK.split(text[: self.start])
        if any(word[0].isupper() for word in content_words(parts[-1])):
            return parts[-1]
        return next((part for part in parts if content_words(part)), "")

    def covers(self, value: Decimal | str) -> bool:
        """Whether the stated value is still right. Version 2.3 covers 2.3.1, but not 2.30."""
        if isinstance(value, Decimal):
            return self.count is not None and self.count.covers(value)
        stated, current = self.version.lower().removesuffix(".x").split("."), value.lower().split(".")
        return stated == (current + ["0"] * len(stated))[: len(stated)]


def find_volatile(text: str, today: date, lang: str) -> list[Volatile]:
    """What the text says of the present. A value outranks a mere cue, and one cue stands for the rest."""
    text = without_urls(text)
    # In "downloaded 900 times" the figure is a count, not a multiple.
    quantities = find_quantities(re.sub(r"(?<= )times\b", "_____", text), lang)
    found = [
        volatile
        for kind in listed("kinds")
        for volatile in _of_kind(kind, text, quantities)
        if not phrases("kinds", kind, "unless").search(_clause(text, volatile))
        and not (volatile.has_value and _is_denied(volatile, text, lang))
    ]
    undated = text
    for volatile in found:
        if volatile.has_value:
            undated = blanked(undated, [(volatile.start, volatile.end)])
    dates = find_dates(undated, today, lang) if found else []
    present = [volatile for volatile in found if not _is_past(volatile, text, dates)]
    return [volatile for volatile in present if volatile.has_value] or present[:1]


def content_words(text: str) -> list[str]:
    """As written, the words that say whose value a text gives, or that say anything more."""
    frame = listed("counts", "frame")
    found = re.findall(r"[^\W_]+", _VERSION.sub(" ", without_urls(text)))
    return [word for word in found if fold(word) not in frame]


def versions_in(text: str) -> list[str]:
    return _VERSION.findall(text)


def dated_as_of(claim: Claim, text: str, today: date, lang: str) -> Period | None:
    """The time that the claim, its sentence, its heading or an earlier note on all figures gives for it."""
    sentence = text[slice(*sentence_around(text, claim.start, claim.end))]
    general = rf"\b{any_of(listed('time', 'everything'))}(?: \w+){{0,3}}:? ({_as_of()}.{{0,40}})"
    notes = re.findall(general, text[: claim.start], re.I)
    for scope in (claim.text, sentence, claim.section, *notes[-1:]):
        for cue in re.finditer(rf"\b{_as_of()}\s(?:the\s)?(?:end\sof\s)?", scope, re.I):
            dates = find_dates(scope[cue.end() :], today, lang)
            return dates[0] if dates and dates[0].start == 0 else None
    # A bare year in brackets is more likely that of a launch or a citation.
    bracketed = (parse_date(inside, today, lang) for inside in re.findall(r"\(([^()]*)\)", sentence))
    return next((each for each in bracketed if each and each.precision != "year"), None)


def _as_of() -> str:
    return any_of(listed("time", "as_of"))


def _of_kind(kind: str, text: str, quantities: list[Quantity]) -> Iterator[Volatile]:
    rules = listed("kinds", kind)
    if "nouns" in rules:
        yield from _counts(kind, text, quantities)
        return
    cue = phrases("kinds", kind, "cues").search(text)
    for pattern in rules.get("patterns", ()):
        cue = cue or re.search(pattern.replace("<figure>", r"(?:\w+ ){0,2}\d\S*"), text, re.I)
    if cue and kind == "version":
        for number in _VERSION.finditer(text):
            if number.start() >= cue.end():
                is_linked = re.search(rules["number_after"], text[cue.end() : number.start()], re.I)
            else:
                is_linked = re.search(rules["number_before"], text[number.end() : cue.start()], re.I)
            if is_linked and not any(each.unit and each.start == number.start() for each in quantities):
                yield Volatile(kind, *number.span(), version=number[1])
                return
    elif cue and (quantities or not rules.get("needs_figure")):
        yield Volatile(kind, *cue.span())


def _counts(kind: str, text: str, quantities: list[Quantity]) -> Iterator[Volatile]:
    rules = listed("kinds", kind)
    if not quantities:
        return
    noun, between = any_of(rules["nouns"]), any_of(listed("counts", "between"))
    patterns = [
        rf"<figure>[ -](?:(?:{between}|(?-i:[A-Z]\w*)) ){{0,3}}{noun}",
        rf"\b{noun}(?::| count:?| count (?:is|of|stands at)| (?:are|stand at|total)) <figure>",
        *rules.get("patterns", ()),
    ]
    pattern = re.compile("|".join(patterns).replace("<figure>", "\0"), re.I)
    least = 0 if phrases("outside", "platforms").search(text) else rules.get("least", 0)
    for count in quantities:
        before, after = text[max(count.start - _REACH, 0) : count.start], text[count.end :][:_REACH]
        if count.unit or count.ordinal or count.value < least or not pattern.search(f"{before}\0{after}"):
            continue
        period = _period(text, count, quantities) if kind == "downloads" else ""
        volatile = Volatile(kind, count.start, count.end, count, period)
        is_partial = not period and re.search(rules.get("partial", "(?!)"), after, re.I)
        if not (is_partial or phrases("counts", "changes").search(_clause(text, volatile))):
            yield volatile


def _period(text: str, count: Quantity, quantities: list[Quantity]) -> str:
    """The words after a figure are its own up to the next one; those before the first are the first's."""
    start = 0 if count is quantities[0] else count.start
    end = next((other.start for other in quantities if other.start > count.start and not other.unit), None)
    periods = listed("counts", "periods")
    return next((name for name in periods if phrases("counts", "periods", name).search(text[start:end])), "")


def _clause_span(text: str, volatile: Volatile) -> tuple[int, int]:
    return clause_around(text, volatile.start, volatile.end, Break.PUNCTUATION)


def _clause(text: str, volatile: Volatile) -> str:
    return text[slice(*_clause_span(text, volatile))]


def _is_denied(volatile: Volatile, text: str, lang: str) -> bool:
    """Whether its clause denies its value, which a probe then cannot compare. "No less than" is a bound."""
    clause = _clause(blanked(text, [(volatile.start, volatile.end)]), volatile)
    return is_negated(clause, Negation.ADVERB, lang)


def _is_past(volatile: Volatile, text: str, dates: list[Period]) -> bool:
    """A past verb or a date in its clause, or a date that opens the claim, makes it an event."""
    if phrases("time", "as_of").search(text):
        return False
    start, end = _clause_span(text, volatile)
    clause = text[start:end]
    if phrases("time", "past").search(clause) and not phrases("time", "lasting").search(clause):
        return True
    return any(
        (start <= period.start < end or _opens(text, period))
        and not (period.relative or phrases("time", "ongoing").search(word_before(text, period.start)))
        for period in dates
    )


def _opens(text: str, period: Period) -> bool:
    return len(text[: period.start].split()) <= 1 and text[period.end : period.end + 1] in (",", ":")
