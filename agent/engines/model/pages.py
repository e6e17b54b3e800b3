"""Which pages of a brain bear on a text."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain

_WORD = re.compile(r"[^\W_][\w+#]*(?:[-./&'’]\w[\w+#]*)*")
_POSSESSIVE = re.compile(r"['’]s$")
_LONGEST_NAME = 8
_MOST_SHARING_A_NAME = 4
_MOST_NEIGHBOURS = 40
"""A page with more is a hub. Only the ends of the edges that it states itself are read."""


def pages_named(brain: "Brain", text: str) -> list[str]:
    """By a title, an alias, a file name, or a first or last name that few pages share."""
    phrases = []
    for line in text.splitlines():
        found = [_POSSESSIVE.sub("", word) for word in _WORD.findall(line)]
        for start, word in enumerate(found):
            phrases += [word] if not word.islower() or len(word) > 3 else []
            phrases += [" ".join(found[start:end]) for end in range(start + 2, start + _LONGEST_NAME + 1)]
    slugs: list[str] = []
    for phrase, known in brain.lookup(dict.fromkeys(phrases)).items():
        meant = known.slugs or (known.partial if phrase[0].isupper() else ())
        slugs += meant if len(meant) <= _MOST_SHARING_A_NAME else ()
    return list(dict.fromkeys(slugs))


def neighbours(brain: "Brain", slugs: Sequence[str]) -> list[str]:
    """The pages one edge or link away, those that are near to most of these first."""
    graph = brain.neighbourhood(slugs).to_undirected()
    near: dict[str, int] = {}
    for slug in slugs:
        around: Iterable[str] = {*graph.neighbors(slug), *brain.backlinks(slug)} if slug in graph else ()
        if len(list(around)) > _MOST_NEIGHBOURS:
            around = {end for edge in brain.stated_edges(slug) for end in (edge.source, edge.target)}
        near |= {other: near.get(other, 0) + 1 for other in around}
    others = (slug for slug in near if slug not in slugs and brain.entity(slug))
    return sorted(others, key=lambda slug: (-near[slug], slug))
