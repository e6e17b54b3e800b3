"""A run as one HTML file. Jinja escapes every value, and the page's policy lets nothing load or run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from jinja2 import Environment, PackageLoader, StrictUndefined

from secondsource.evals.suites.case import Outcome
from secondsource.evals.suites.marking import Statement, document, misses
from secondsource.evals.suites.origins import Origin
from secondsource.evals.suites.scoring import LEADING, LOWER_IS_BETTER, STOPS_EVERYTHING, Scores

_MOST_MISSES_A_SECTION = 200
_FEWEST_MISSES_A_KIND = 3
_BINS = 20


class Section(StrEnum):
    STOPPED = "True reports that were stopped"
    FAULTS = "Faults that were missed"
    STATEMENTS = "True statements not verified"
    EXTRACTION = "Texts in which claims were missed or imagined"


@dataclass
class Misses:
    """Those of one kind."""

    anchor: str
    """A number names it in links, so that no text of a user's is in an address."""
    count: int = 0
    shown: list[Statement] = field(default_factory=list)


def render_page(title: str, setup: Mapping[str, str], scores: Scores, outcomes: Iterable[Outcome]) -> str:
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
        leading=LEADING,
        stops_everything=STOPS_EVERYTHING,
        Section=Section,
        misses=_gathered(outcomes),
    )


def _gathered(outcomes: Iterable[Outcome]) -> dict[Origin, dict[Section, dict[str, Misses]]]:
    """All misses are counted. Once a section is full, a few of each kind are still shown."""
    found = defaultdict[Origin, dict[Section, dict[str, Misses]]](lambda: {each: {} for each in Section})
    counts = Counter[tuple[Origin, Section]]()
    for outcome in outcomes:
        origin = outcome.case.origin
        for section, kind, miss in _sorted_misses(outcome):
            kinds = found[origin][section]
            group = kinds.setdefault(kind, Misses(f"{origin}-{section.name.lower()}-{len(kinds)}"))
            group.count += 1
            counts[origin, section] += 1
            if counts[origin, section] <= _MOST_MISSES_A_SECTION or group.count <= _FEWEST_MISSES_A_KIND:
                group.shown.append(miss)
    return found


def _sorted_misses(outcome: Outcome) -> Iterator[tuple[Section, str, Statement]]:
    """Each with its section and its kind. A stopped report is always listed, with all that stopped it."""
    whole = document(outcome)
    if outcome.case.checkworthy is not None:
        yield from ((Section.EXTRACTION, miss.stage, miss) for miss in misses(outcome))
        return
    if whole.is_true and not whole.is_right:
        yield Section.STOPPED, "as first worded" if outcome.case.is_clean else "once reworded", whole
    for miss in misses(outcome):
        if not miss.is_true:
            yield Section.FAULTS, miss.span.kind, miss
        elif not miss.is_whole:
            yield Section.STATEMENTS, miss.stage, miss


def _histogram(values: Sequence[float]) -> list[int]:
    """Counts in equal bins, from 0 to the largest value."""
    largest = max(values, default=0) or 1
    counts = Counter(min(int(_BINS * value / largest), _BINS - 1) for value in values)
    return [counts[index] for index in range(_BINS)]
