"""Totals, counts and percentages that disagree with the figures or items beside them."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from secondsource.agent.checks.consistency.conflict import Conflict, is_only, phrases, says
from secondsource.agent.checks.consistency.excerpts import (
    Excerpt,
    Interval,
    are_apart,
    interval,
    intervals,
    shown,
)
from secondsource.schemas.claim import Stretch
from secondsource.tools.text.words import word_lists, words
from secondsource.tools.values.quantities import Quantity

Stated = tuple[Excerpt, Quantity]
_LONGEST_LABEL = 3
_MOST_COUNTED = 20
_LONGEST_COUNTED_NOUN = 3
_LONGEST_ITEM = 5
_ASIDE = re.compile(r"\([^()]*\)|\"[^\"]*\"|“[^”]*”")
_LONGEST_NOUN = 5


def wrong_total_in_sentence(sentence: Excerpt, lang: str) -> Iterator[Conflict]:
    """The conflict, if any, in the likes of "We have 40 staff: 20 cooks, 15 waiters and 5 porters"."""
    if len(sentence.figures) < 3:
        return
    total, *parts = sentence.figures
    link = sentence.text[total.end : parts[0].start]
    ends = [*(each.start for each in parts[1:]), len(sentence.text)]
    labels = [sentence.text[part.end : end] for part, end in zip(parts, ends, strict=True)]
    # Longer labels say what the parts do, and one thing may do two of those.
    are_kinds = all(len(_without_joiners(label, lang)) <= _LONGEST_LABEL for label in labels)
    is_whole = says(link, "breakdown", lang) or (
        re.search(r":\s*$", link) and are_kinds and _is_additive(sentence, total, labels, lang)
    )
    if is_whole and not says(sentence.text[total.end :], "partial", lang):
        yield from _wrong_total((sentence, total), [(sentence, part) for part in parts])


def wrong_total_of_list(lead_in: Excerpt, items: Sequence[Excerpt], lang: str) -> Iterator[Conflict]:
    """The conflict, if a list's items do not add up to the total in its lead-in."""
    is_a_total = says(lead_in.text, "total", lang) or says(lead_in.text, "breakdown", lang)
    if not is_a_total or len(lead_in.figures) != 1 or says(lead_in.text, "partial", lang):
        return
    if all(len(item.figures) == 1 for item in items) and not says(lead_in.text, "not_added", lang):
        yield from _wrong_total((lead_in, lead_in.figures[0]), [(item, item.figures[0]) for item in items])


def wrong_total_of_column(cells: Sequence[Excerpt], lang: str) -> Iterator[Conflict]:
    """The conflict, if a column does not add up to its last row.

    `cells` are those of one column, from the top.
    """
    *rows, last = cells
    label = last.block.row[0]
    names_the_rest = says(label, "total", lang) and len(words(label)) <= 2
    if not names_the_rest or any(says(cell.block.row[0], "total", lang) for cell in rows):
        return
    if any(len(cell.figures) != 1 for cell in cells) or says(last.block.column, "not_added", lang):
        return
    values = [cell.figures[0].value for cell in rows]
    # A last row that lies among the others is their average, and one of percentages is seldom their sum.
    if last.figures[0].unit != "%" and rows and not min(values) <= last.figures[0].value <= max(values):
        yield from _wrong_total((last, last.figures[0]), [(cell, cell.figures[0]) for cell in rows])


def _without_joiners(label: str, lang: str) -> list[str]:
    return [word for word in words(label) if word not in phrases("and", lang)]


def _is_additive(sentence: Excerpt, total: Quantity, labels: Sequence[str], lang: str) -> bool:
    """Money splits. A count does so only if its parts are kinds of it, and not things that it does."""
    if total.unit in word_lists("secondsource.tools.values", "quantities")["currencies"]:
        return not says(sentence.text, "not_added", lang)
    return says(sentence.text[: sentence.figures[1].start], "total", lang) or (
        not total.unit
        and all(
            len(_without_joiners(label, lang)) == 1 or is_only(words(label)[0], "places", lang)
            for label in labels
            if words(label)
        )
    )


def _wrong_total(total: Stated, parts: Sequence[Stated]) -> Iterator[Conflict]:
    figures = [figure for _, figure in parts]
    ends = intervals([total[1], *figures])
    if len(parts) < 2 or not ends or any(figure.unit != total[1].unit for figure in figures):
        return
    added = sum((low for low, _ in ends[1:]), Decimal(0)), sum((high for _, high in ends[1:]), Decimal(0))
    if are_apart(ends[0], added):
        first, last = (excerpt.place_of(figure) for excerpt, figure in (parts[0], parts[-1]))
        result = shown(sum((figure.value for figure in figures), Decimal(0)))
        problem = f"The parts add up to {result}, but the total is given as {total[0].written(total[1])}."
        yield Conflict(total[0].place_of(total[1]), Stretch(start=first.start, end=last.end), problem)


def wrong_count_in_sentence(sentence: Excerpt, lang: str) -> Iterator[Conflict]:
    """The conflict, if any, in the likes of "It has three offices: Leeds, York, Hull and Bath"."""
    lead, colon, listed = sentence.text.partition(": ")
    count = _count(sentence, lead, lang) if colon and len(sentence.figures) == 1 else None
    if count is None or says(listed, "partial", lang):
        return
    pieces = [words(piece) for piece in re.split(";" if ";" in listed else ",", _ASIDE.sub("x", listed))]
    joiners = phrases("and", lang)
    # "Sales and marketing" may be one item or two, and "Leeds, England" likewise.
    most = len(pieces) + sum(word in joiners for piece in pieces for word in piece[1:])
    is_a_list = len(pieces) > 1 or most > 1
    is_short = all(
        len(piece) <= _LONGEST_ITEM * (1 + sum(word in joiners for word in piece)) for piece in pieces
    )
    # With no comma before the last "and", the last piece is two items.
    ends_in_a_pair = len(pieces) > 1 and most > len(pieces) and joiners.isdisjoint(pieces[-1][:1])
    fewest = len(pieces) + (ends_in_a_pair and bool(pieces[-1]))
    # Twice as many may be pairs, as in "two offices: Leeds, England and Cork, Ireland".
    if is_a_list and is_short and not fewest <= count.value <= most and count.value * 2 != most:
        problem = f"It says {sentence.written(count)}, but lists {fewest if count.value < fewest else most}."
        yield Conflict(sentence.place_of(count), sentence.place(len(lead) + 2), problem)


def wrong_count_of_list(lead_in: Excerpt, items: Sequence[Excerpt], lang: str) -> Iterator[Conflict]:
    """The conflict, if a list has more or fewer items than its lead-in says."""
    count = _count(lead_in, lead_in.text.rstrip(": "), lang) if len(lead_in.figures) == 1 else None
    if count is None or count.value == len(items) or len(items) < 2:
        return
    # Fewer items may be groups: "4 teas", or "Ann and Bo".
    are_groups = any(item.figures or "," in item.text or says(item.text, "and", lang) for item in items)
    if count.value < len(items) or not are_groups:
        listed = Stretch(start=items[0].place().start, end=items[-1].place().end)
        yield Conflict(
            lead_in.place_of(count), listed, f"It says {lead_in.written(count)}, but lists {len(items)}."
        )


def _count(sentence: Excerpt, lead: str, lang: str) -> Quantity | None:
    """The small, exact number of the things that a lead-in ends by naming."""
    count = sentence.figures[0]
    noun = words(lead[count.end :])
    is_exact = not count.unit and count.low == count.high and 2 <= count.value <= _MOST_COUNTED
    names_them = 0 < len(noun) <= _LONGEST_COUNTED_NOUN and noun[-1].endswith("s") and count.end < len(lead)
    # In "recipes for four people" and "three kinds of fruit", something else is listed or counted.
    before = words(lead[: count.start])[-1:]
    is_governed = bool(
        phrases("places", lang).intersection(before) or phrases("part_of", lang).intersection(before)
    )
    return count if is_exact and names_them and not is_governed and not says(lead, "partial", lang) else None


def wrong_percentages(sentence: Excerpt, lang: str) -> Iterator[Conflict]:
    """The conflict, if a percentage is not the share or change that two numbers make.

    Only where a sentence has just these three figures, so that they must belong together.
    """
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


def _is_a_part(sentence: Excerpt, share: Quantity, numbers: list[Quantity], lang: str) -> bool:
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
    sentence: Excerpt, numbers: list[Quantity], lang: str
) -> tuple[Quantity, Quantity] | None:
    by_lead = {(words(sentence.text[: each.start]) or [""])[-1]: each for each in numbers}
    was, now = ([by_lead[lead] for lead in by_lead if lead in phrases(end, lang)] for end in ("from", "to"))
    return (was[0], now[0]) if was and now else None


def _wrong_change(
    sentence: Excerpt, share: Quantity, change: tuple[Quantity, Quantity], lang: str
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
