"""Which of a schema's declared metrics are in force, and which of them a text names."""

from collections.abc import Sequence
from functools import lru_cache

from secondsource.graphstore.tables.schema import Metric, Schema
from secondsource.schemas.settings import TableSettings
from secondsource.tools.text.words import stem, words

_GLUE = ("of", "the")


def in_force(schema: Schema, settings: TableSettings) -> dict[str, Metric]:
    """By each of their names. The user's own terms come first, and then the earlier metric."""
    taken = set(map(_key, (*settings.metrics, *settings.synonyms)))
    found: dict[tuple[str, ...], tuple[str, Metric]] = {}
    for metric in (each for each in schema.metrics if taken.isdisjoint(map(_key, each.names))):
        for name in filter(_key, metric.names):
            found.setdefault(_key(name), (name, metric))
    return dict(found.values())


def named_in(text: str, metrics: dict[str, Metric], settings: TableSettings) -> list[Metric]:
    """Those whose words stand together in the text. A name within a longer one, or the user's, is none."""
    said = _with_synonyms(_stems(text), settings)
    known: dict[tuple[str, ...], Metric | None] = {_key(name): metric for name, metric in metrics.items()}
    known |= dict.fromkeys(map(_key, (*settings.metrics, *settings.synonyms)))
    found = {
        (start, start + size): known[key]
        for size in set(map(len, known))
        for start in range(len(said) - size + 1)
        if (key := tuple(sorted(said[start : start + size]))) in known
    }
    longest = (
        metric
        for span, metric in sorted(found.items())
        if not any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in found)
    )
    return list(dict.fromkeys(filter(None, longest)))


def by_all_names(schema: Schema, settings: TableSettings) -> dict[str, Metric]:
    """Each metric in force once, for a reader."""
    names: dict[Metric, list[str]] = {}
    for name, metric in in_force(schema, settings).items():
        names.setdefault(metric, []).append(name)
    return {", also called ".join(called): metric for metric, called in names.items()}


def _with_synonyms(said: Sequence[str], settings: TableSettings) -> list[str]:
    """The stems, followed by what the user's synonyms among them mean, but for a column."""
    found = list(said)
    for word, meant in settings.synonyms.items():
        if f" {' '.join(_stems(word))} " in f" {' '.join(said)} " and "." not in meant:
            found += ["", *_stems(meant)]
    return found


def _stems(text: str) -> Sequence[str]:
    return [stem(word) for word in words(text) if word not in _GLUE]


@lru_cache(20_000)
def _key(name: str) -> tuple[str, ...]:
    """The same for `order_count` and "count of orders"."""
    return tuple(sorted(_stems(name)))
