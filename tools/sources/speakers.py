"""Who is talking, in a transcript whose turns begin with a name."""

import re
from collections import Counter
from collections.abc import Container, Sequence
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


def find_speakers(lines: Sequence[str], wrapped: Container[int] = ()) -> frozenset[str]:
    """The labels that are speakers: "Hours:" and "Source:" also open lines, but do not take turns.

    `wrapped` holds the positions of the lines that run on into the next.
    """
    labelled = {
        at: turn
        for at, line in enumerate(lines)
        if (turn := TURN.match(line.lstrip()))
        and _first_word(turn["name"]) not in listed("transcripts", "not_speakers")
        and standing_named(turn["name"]) == "plain"
    }
    # Wrapping may bring any name that stands before a colon to the start of a line.
    sure = {
        turn["name"] for at, turn in labelled.items() if at - 1 not in wrapped or _is_finished(lines[at - 1])
    }
    labelled = {at: turn for at, turn in labelled.items() if turn["name"] in sure}
    turns = list(labelled.values())
    counts = Counter(turn["name"] for turn in turns)
    has_role = any(_first_word(name) in listed("transcripts", "roles") for name in counts)
    is_timed = any(turn["before"] or turn["after"] for turn in turns)
    spoken = [at for at in labelled if at in wrapped or _is_finished(lines[at])]
    alternates = any(one["name"] != other["name"] for one, other in pairwise(turns))
    recurs = alternates and max(counts.values()) > 1 and len(spoken) * 3 >= len(turns)
    return frozenset(counts) if has_role or is_timed or recurs else frozenset()


def _first_word(name: str) -> str:
    return next(iter(words(name)), "")


def _is_finished(line: str) -> bool:
    return line.rstrip().endswith(tuple('.?!…"”'))
