"""The date of an event that a page records only as a line of its timeline."""

from secondsource.agent.engines.local.derive.facts import Origin
from secondsource.agent.engines.local.derive.paths import PagesPath
from secondsource.agent.engines.local.derive.solver import Solver
from secondsource.agent.engines.local.derive.values import Stored
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.words import words

# A word and its own derivative (Spain, Spanish) lie above this; two of a kind (Spain, Italy) mostly below.
_SAME_WORD = 0.7


def date_of_event(slug: str, event: str, solver: Solver) -> list[Stored]:
    """The one entry that holds every word of the event, or nothing."""
    path, english = solver.path, solver.reader.english
    if not isinstance(path, PagesPath) or path.entity(slug) is None:
        return []
    own = set(words(solver.reader.names.title(slug)))
    wanted = [word for word in words(event) if english.content(word) and word not in own]
    entries = [
        passage
        for passage in path.page(slug).passages
        if passage.kind == "timeline" and wanted
        if all(_holds(passage.text, word, english) for word in wanted)
    ]
    if len(entries) != 1:
        return []
    return [Stored(entries[0].date, "date", Origin(slug, entries[0].line, entries[0].quote, prose=True))]


def _holds(text: str, word: str, english: English) -> bool:
    if english.root(word) in english.roots(text):
        return True
    alike = [other for other in words(text) if other[:2] == word[:2]]
    if not alike:
        return False
    from secondsource.tools.models.embedding import load_embedding

    vectors = load_embedding().embed([word, *alike])
    return bool((vectors[1:] @ vectors[0]).max() >= _SAME_WORD)
