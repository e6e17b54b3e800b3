"""A count that disagrees with the list that it introduces."""

import re
from collections.abc import Iterator, Sequence

from secondsource.agent.checks.consistency.conflict import Conflict, phrases, says
from secondsource.agent.checks.consistency.passages import Passage
from secondsource.schemas.claim import Stretch
from secondsource.tools.text.words import words
from secondsource.tools.values.quantities import Quantity

_MOST_COUNTED = 20
_LONGEST_NOUN = 3
_LONGEST_ITEM = 5
_ASIDE = re.compile(r"\([^()]*\)|\"[^\"]*\"|“[^”]*”")


def in_a_sentence(sentence: Passage, lang: str) -> Iterator[Conflict]:
    """ "It has three offices: Leeds, York, Hull and Bath"."""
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


def in_a_list(lead_in: Passage, items: Sequence[Passage], lang: str) -> Iterator[Conflict]:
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


def _count(sentence: Passage, lead: str, lang: str) -> Quantity | None:
    """The small, exact number of the things that a lead-in ends by naming."""
    count = sentence.figures[0]
    noun = words(lead[count.end :])
    is_exact = not count.unit and count.low == count.high and 2 <= count.value <= _MOST_COUNTED
    names_them = 0 < len(noun) <= _LONGEST_NOUN and noun[-1].endswith("s") and count.end < len(lead)
    # In "recipes for four people" and "three kinds of fruit", something else is listed or counted.
    before = words(lead[: count.start])[-1:]
    is_governed = bool(
        phrases("places", lang).intersection(before) or phrases("part_of", lang).intersection(before)
    )
    return count if is_exact and names_them and not is_governed and not says(lead, "partial", lang) else None
