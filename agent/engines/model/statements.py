"""A claim as the model read it: placed in its sentence, with typed results that can be masked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import takewhile

from secondsource.agent.claims.given import find_quote
from secondsource.agent.engines.model.document import Sentence
from secondsource.agent.engines.model.forms import ClaimForm
from secondsource.agent.engines.model.results import Misread, Result, Span, typed
from secondsource.schemas.claim import Claim

_SLOT = re.compile(r"\{(\d+)\}")


@dataclass(frozen=True, eq=False)
class Statement:
    sentence: Sentence
    span: Span
    """Of its quote, in the sentence."""
    wording: str
    """It stands alone, and has {1}, {2} ... in place of the results."""
    results: tuple[Result, ...] = ()
    hedged: bool = False
    authorship: bool = False

    @property
    def quote(self) -> str:
        return self.sentence.text[slice(*self.span)]

    @cached_property
    def text(self) -> str:
        return self._filled([result.words for result in self.results])

    @cached_property
    def masked(self) -> str:
        return self._filled([f"[{number}]" for number in range(1, len(self.results) + 1)])

    @property
    def masks(self) -> list[str]:
        return [f"[{number}] {result.mask}" for number, result in enumerate(self.results, 1)]

    @cached_property
    def claim(self) -> Claim:
        place = self.sentence.place(*self.span)
        return Claim(
            start=place.start,
            end=place.end,
            text=self.text,
            section=self.sentence.section,
            hedged=self.hedged,
            answers=tuple(result.words for result in self.results),
        )

    def masked_quote(self, neighbours: Iterable["Statement"]) -> str:
        marks = {each.span: f"[{each.type}]" for other in neighbours for each in other.results}
        marks |= {result.span: f"[{number}]" for number, result in enumerate(self.results, 1)}
        return with_marks(self.sentence.text, marks, self.span)

    def _filled(self, parts: Sequence[str]) -> str:
        return _SLOT.sub(lambda slot: parts[int(slot[1]) - 1], self.wording) if parts else self.wording


def with_marks(text: str, marks: dict[Span, str], within: Span | None = None) -> str:
    """The text, or a part of it, with a mark in place of each span."""
    at, last = within or (0, len(text))
    pieces = []
    for (start, end), mark in sorted(marks.items()):
        if start < last and at < end:
            pieces += [text[at:start], mark]
            at = end
    return "".join([*pieces, text[at:last]])


def statement_of(form: ClaimForm, sentence: Sentence, today: date, lang: str) -> Statement:
    """Raises Misread unless its quote and its results' words are in the sentence."""
    wording, text = " ".join(form.wording.split()), sentence.text
    slots = {int(slot[1]): slot for slot in _SLOT.finditer(wording)}
    if not wording or (form.results and slots.keys() != set(range(1, len(form.results) + 1))):
        raise Misread("Its wording does not have a place for each result.")
    quotes = [(each.start, each.end) for each in find_quote(form.quote, text)] if form.quote else []
    if form.quote and not quotes:
        raise Misread(f"“{form.quote}” is not in the sentence.")
    start, end = quotes[0] if quotes else (0, len(text))
    results: list[Result] = []
    for number, given in enumerate(form.results, 1):
        first, last = _place(given.words, slots[number], text, (start, end), [each.span for each in results])
        result = typed(given.model_copy(update={"words": text[first:last]}), first, today, lang)
        results.append(result)
        # Words that the model took for a part of the figure go back into the wording.
        kept = f"{text[first : result.span[0]]}{{{number}}}{text[result.span[1] : last]}"
        wording = wording.replace(f"{{{number}}}", kept)
    span = min([start, *(each.span[0] for each in results)]), max([end, *(each.span[1] for each in results)])
    return Statement(sentence, span, wording, tuple(results), form.hedged, form.authorship)


def _place(words: str, slot: re.Match[str], text: str, quote: Span, taken: Sequence[Span]) -> Span:
    """Where words stand more than once, those are meant whose neighbours are most like the slot's."""
    spans = [
        (each.start, each.end) for each in find_quote(words, text) if _is_whole(text, each.start, each.end)
    ]
    if not spans:
        raise Misread(f"“{words}” is not in the sentence.")
    before, after = slot.string[: slot.start()][::-1], slot.string[slot.end() :]

    def fit(span: Span) -> tuple[bool, bool, int]:
        start, end = span
        alike = _shared(before, text[:start][::-1]) + _shared(after, text[end:])
        return quote[0] <= start and end <= quote[1], span not in taken, alike

    return max(spans, key=fit)


def _shared(one: str, other: str) -> int:
    """The length of their common start."""
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _is_whole(text: str, start: int, end: int) -> bool:
    """ "5" is not a figure of "15", "5.2" or "-5"."""
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    opens_within = text[start].isdigit() and re.search(r"\d[.,]?$|(?<![\w%])[-−]$", before)
    ends_within = text[end - 1].isdigit() and re.match(r"[.,]?\d", after)
    in_a_word = any(re.fullmatch(r"[A-Za-z]{2}", text[max(at - 1, 0) : at + 1]) for at in (start, end) if at)
    return not (opens_within or ends_within or in_a_word)
