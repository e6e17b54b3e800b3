"""Where the words of one version of a text went in the next."""

import re
from bisect import bisect_left, bisect_right
from difflib import SequenceMatcher
from operator import itemgetter

from secondsource.schemas.claim import Stretch

_TOKEN = re.compile(r"\w+(?:[.,]\d+)*|\S")


class Alignment:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self._ours, self._theirs = (list(_TOKEN.finditer(text)) for text in (old, new))
        ours, theirs = ([token[0] for token in tokens] for tokens in (self._ours, self._theirs))
        # On a long text, matching the commonest words too takes quadratic time.
        self._steps = SequenceMatcher(None, ours, theirs, autojunk=len(ours) > 2000).get_opcodes()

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
