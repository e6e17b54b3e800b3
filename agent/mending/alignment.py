"""Where the words of one version of a text went in the next."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, groupby
from operator import itemgetter

from secondsource.schemas.claim import Stretch

# In more tokens than this, the commonest words are not matched by themselves.
_LONG = 2000
_TOKEN = re.compile(r"\w+(?:[.,]\d+)*|\S")


def _steps(ours: list[str], theirs: list[str]) -> Iterator[tuple[str, int, int, int, int]]:
    """As difflib's opcodes. It takes quadratic time, so it is given only the sentences that differ."""
    from rapidfuzz.distance import Levenshtein

    old, new = _sentences(ours), _sentences(theirs)
    old_starts, new_starts = ([0, *accumulate(map(len, sentences))] for sentences in (old, new))
    by_sentence = Levenshtein.opcodes([*map(" ".join, old)], [*map(" ".join, new)])
    for is_equal, group in groupby(by_sentence, key=lambda step: step.tag == "equal"):
        run = list(group)
        start, end = old_starts[run[0].src_start], old_starts[run[-1].src_end]
        first, last = new_starts[run[0].dest_start], new_starts[run[-1].dest_end]
        if is_equal:
            yield "equal", start, end, first, last
            continue
        by_word = SequenceMatcher(None, ours[start:end], theirs[first:last], autojunk=end - start > _LONG)
        for step, low, high, new_low, new_high in by_word.get_opcodes():
            yield step, start + low, start + high, first + new_low, first + new_high


def _sentences(tokens: list[str]) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for token in tokens:
        sentences[-1].append(token)
        if token in (".", "!", "?", "|"):
            sentences.append([])
    return sentences


class Alignment:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self._ours, self._theirs = (list(_TOKEN.finditer(text)) for text in (old, new))
        ours, theirs = ([token[0] for token in tokens] for tokens in (self._ours, self._theirs))
        self._steps = list(_steps(ours, theirs))

    def moved(self, stretch: Stretch) -> Stretch | None:
        """What stands in a stretch's place now. None if nothing does."""
        # The old tokens that it touches, and the steps that touch those.
        head = bisect_right(self._ours, stretch.start, key=re.Match.end)
        tail = bisect_left(self._ours, stretch.end, key=re.Match.start)
        first_step = bisect_right(self._steps, head, key=itemgetter(2))
        last_step = bisect_left(self._steps, tail, key=itemgetter(1))
        found: list[int] = []
        for step, start, end, first, last in self._steps[first_step:last_step]:
            low, high = max(start, head), min(end, tail)
            if step == "equal":
                found += range(first + low - start, first + high - start)
            elif low < high or (step == "insert" and head < start < tail):
                found += range(first, last)
        if not any(self._theirs[n][0][0].isalnum() for n in found):
            return None
        return Stretch(start=self._theirs[found[0]].start(), end=self._theirs[found[-1]].end())

    def is_intact(self, stretch: Stretch) -> bool:
        return self.now(stretch).split() == self.old[stretch.start : stretch.end].split()

    def now(self, stretch: Stretch) -> str:
        moved = self.moved(stretch)
        return self.new[moved.start : moved.end] if moved else ""
