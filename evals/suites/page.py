"""A run as one HTML file. Jinja escapes every value, and the page's policy lets nothing load or run."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from secondsource.evals.suites.case import Outcome
from secondsource.evals.suites.marking import Statement, misses
from secondsource.evals.suites.scoring import LOWER_IS_BETTER, Scores

_MOST_MISSES_A_SIDE = 200
_BINS = 20


def render_page(title: str, setup: Mapping[str, str], scores: Scores, outcomes: Iterable[Outcome]) -> str:
    shown: dict[bool, list[Statement]] = {False: [], True: []}
    counts = Counter[bool]()
    for outcome in outcomes:
        for miss in misses(outcome):
            counts[miss.is_true] += 1
            if counts[miss.is_true] <= _MOST_MISSES_A_SIDE:
                shown[miss.is_true].append(miss)
    pages = Environment(
        loader=PackageLoader("secondsource.evals.suites", "data"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template("page.html").render(
        title=title,
        setup=setup,
        scores=scores,
        lower_is_better=LOWER_IS_BETTER,
        times=_histogram(scores.seconds),
        misses=shown,
        counts=counts,
    )


def _histogram(values: Sequence[float]) -> list[int]:
    """Counts in equal bins, from 0 to the largest value."""
    largest = max(values, default=0) or 1
    counts = Counter(min(int(_BINS * value / largest), _BINS - 1) for value in values)
    return [counts[index] for index in range(_BINS)]
