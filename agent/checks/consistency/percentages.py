"""A percentage that disagrees with the two numbers beside it."""

from collections.abc import Iterator

from secondsource.agent.checks.consistency.conflict import Conflict, is_only, phrases, says
from secondsource.agent.checks.consistency.passages import (
    Interval,
    Passage,
    are_apart,
    interval,
    intervals,
    shown,
)
from secondsource.tools.text.words import words
from secondsource.tools.values.quantities import Quantity

_LONGEST_NOUN = 5


def wrong_percentages(sentence: Passage, lang: str) -> Iterator[Conflict]:
    """Only where a sentence has just these three figures, so that they must belong together."""
    shares = [each for each in sentence.figures if each.unit == "%"]
    numbers = [each for each in sentence.figures if each.unit != "%"]
    if len(shares) != 1 or len(numbers) != 2 or len({each.unit for each in numbers}) > 1:
        return
    share, ends = shares[0], intervals(numbers)
    stated = interval(share)
    if not ends or not stated or min(low for low, _ in ends) <= 0:
        return
    if _is_a_part(sentence, share, numbers, lang):
        if are_apart(stated, _ratio(ends[0], ends[1])):
            part, total = map(sentence.written, numbers)
            true = shown(100 * numbers[0].value / numbers[1].value)
            problem = f"{part} of {total} is {true}%, not {sentence.written(share)}."
            yield Conflict(sentence.place_of(*numbers), sentence.place_of(share), problem)
    elif change := _before_and_after(sentence, numbers, lang):
        yield from _wrong_change(sentence, share, change, lang)


def _ratio(part: Interval, total: Interval) -> Interval:
    return 100 * part[0] / total[1], 100 * part[1] / total[0]


def _is_a_part(sentence: Passage, share: Quantity, numbers: list[Quantity], lang: str) -> bool:
    """ "12 of 40 (30%)", "12 of 40 guests, or 30%" and "30% (12 of 40)"."""
    text = sentence.text
    if not is_only(text[numbers[0].end : numbers[1].start], "part_of", lang):
        return False
    if share.end <= numbers[0].start:
        before, after = text[share.end : numbers[0].start], text[numbers[1].end :]
        return before.rstrip().endswith("(") and after.lstrip().startswith(")")
    between = text[numbers[1].end : share.start].rstrip()
    lead = between[max(map(between.rfind, "(,—–")) + 1 :]
    restates = lead != between and (not lead.strip() or is_only(lead, "restating", lang))
    closes = text[share.end :].lstrip()[:1] in ("", ")", ",", ".", "—", "–")
    return restates and closes and len(words(between)) <= _LONGEST_NOUN + 2


def _before_and_after(
    sentence: Passage, numbers: list[Quantity], lang: str
) -> tuple[Quantity, Quantity] | None:
    by_lead = {(words(sentence.text[: each.start]) or [""])[-1]: each for each in numbers}
    was, now = ([by_lead[lead] for lead in by_lead if lead in phrases(end, lang)] for end in ("from", "to"))
    return (was[0], now[0]) if was and now else None


def _wrong_change(
    sentence: Passage, share: Quantity, change: tuple[Quantity, Quantity], lang: str
) -> Iterator[Conflict]:
    said, after = words(sentence.text[: share.start])[-3:], words(sentence.text[share.end :])[:1]
    ways = {way for way in ("up", "down") if phrases(way, lang).intersection([*said, *after])}
    figures = (share, *change)
    clauses = sentence.text[min(each.end for each in figures) : max(each.start for each in figures)]
    ends, stated = intervals(change), interval(share)
    if len(ways) != 1 or not ends or not stated or says(sentence.text, "compounded", lang):
        return
    if says(clauses, "and", lang) or ";" in clauses or len(words(clauses)) > 3 * _LONGEST_NOUN:
        return
    low, high = (each - 100 for each in _ratio(ends[1], ends[0]))
    if are_apart(stated if ways == {"up"} else (-stated[1], -stated[0]), (low, high)):
        true = 100 * change[1].value / change[0].value - 100
        was, now = map(sentence.written, change)
        way = "up" if true > 0 else "down"
        problem = (
            f"From {was} to {now} is {way} {shown(abs(true))}%, not {ways.pop()} {sentence.written(share)}."
        )
        yield Conflict(
            sentence.place_of(*sorted(change, key=lambda each: each.start)), sentence.place_of(share), problem
        )
