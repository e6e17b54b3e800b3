"""Who is talking, in a transcript whose turns begin with a name."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from secondsource.tools.sources.tags import standing_named
from secondsource.tools.sources.vocabulary import listed
from secondsource.tools.words import words

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?"
TURN = re.compile(
    rf"""(?:[\[(]?(?P<before>{_CLOCK})(?:[.,]\d+)?[\])]?\ (?:-\ )?)?\*{{0,2}}
    (?P<name>[A-ZÀ-Þ][\w.'’\#-]{{0,30}}(?:\s(?:[A-ZÀ-Þ\d][\w.'’-]{{0,30}}|de|del|van|von)){{0,3}})\*{{0,2}}
    (?:\ ?[\[(](?:(?P<after>{_CLOCK})|[^()\[\]]{{1,40}})[\])])?\*{{0,2}}:\*{{0,2}}(?:\s+|$)""",
    re.X,
)


def find_speakers(lines: Sequence[str]) -> frozenset[str]:
    """The labels that are speakers: "Hours:" and "Source:" also open lines, but do not take turns."""
    turns = [
        turn
        for line in lines
        if (turn := TURN.match(line.lstrip()))
        and words(turn["name"])[0] not in listed("transcripts", "not_speakers")
        and standing_named(turn["name"]) == "plain"
    ]
    counts = Counter(turn["name"] for turn in turns)
    has_role = any(words(name)[0] in listed("transcripts", "roles") for name in counts)
    is_timed = any(turn["before"] or turn["after"] for turn in turns)
    spoken = [turn for turn in turns if turn.string.rstrip().endswith(tuple('.?!…"”'))]
    alternates = any(one["name"] != other["name"] for one, other in pairwise(turns))
    recurs = alternates and max(counts.values()) > 1 and len(spoken) * 3 >= len(turns)
    return frozenset(counts) if has_role or is_timed or recurs else frozenset()
