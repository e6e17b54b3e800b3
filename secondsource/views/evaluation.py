"""A suite's scores, and a comparison of two runs, for the terminal."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from secondsource.evals.suites.comparing import Comparison
from secondsource.evals.suites.results import Run
from secondsource.evals.suites.scoring import LEADING, STOPS_EVERYTHING, Scores, Tally
from secondsource.evals.suites.statistics import Rate
from secondsource.views.wording import counted, one_line, printable, spoken

_MOST_FLIPS = 30


def render_scores(run: Run, scores: Scores) -> RenderableType:
    """Each origin's leading figures come first, and its tables only after all of those."""
    title = f"{run.suite}: {counted(scores.n, 'case')}, {counted(scores.errors, 'error')}"
    parts: list[RenderableType] = [Text(one_line(title), "bold")]
    for origin, tally in scores.by_origin.items():
        parts += [Text(), Text(f"{origin.heading}: {counted(tally.n, 'case')}", "bold"), *_leading(tally)]
        if tally.stops_everything:
            parts.append(Text(f"  {STOPS_EVERYTHING}"))
        if caution := scores.caution(origin):
            parts.append(Padding(Text(caution, "yellow"), (1, 0, 0, 2), expand=False))
    for origin, tally in scores.by_origin.items():
        parts += [Text(), Text(f"{origin.heading}, in detail", "bold"), *_details(tally)]
    parts.append(Text())
    for unit, spread in scores.costs.items():
        parts.append(
            Text(f"{unit.capitalize()} a document: median {spread['median']:,g}, most {spread['most']:,g}.")
        )
    return Group(*parts, _reminder(scores))


def _reminder(scores: Scores) -> RenderableType:
    """The first figure again, since a terminal shows the end of a long result."""
    origin, tally = next(iter(scores.by_origin.items()))
    lines = [Text()]
    if rate := tally.rates.get("clean_shipped"):
        lines.append(Text(f"{origin.heading}: {rate.hits} of {rate.n} true reports ship.", "bold"))
    if origin.caution:
        lines.append(Text(origin.caution, "yellow"))
    return Group(*lines)


def _leading(tally: Tally) -> list[Text]:
    return [
        Text(f"  {rate.percent:5}%  {rate.hits} of {rate.n} {LEADING[name]}")
        for name, rate in tally.leading.items()
    ]


def _details(tally: Tally) -> Iterator[RenderableType]:
    rows = [[name, _rate(rate), tally.meanings[name]] for name, rate in tally.rates.items()]
    figures = tally.figures
    if figures["balanced_accuracy"] is not None:
        figure = f"{figures['balanced_accuracy']:5} ± {figures['plus_minus']}"
        rows.append(["balanced_accuracy", figure, "documents; chance is 50"])
    yield _table(["Figure", "% (95% interval)", "Of"], rows)
    if tally.kinds:
        kinds = sorted(tally.kinds.items())
        rows = [[spoken(name), _rate(kind.by_claim), _rate(kind.by_document)] for name, kind in kinds]
        rows.append(["NO FAULT, BUT BLOCKED", *map(_rate, tally.false_blocks)])
        yield _table(["Caught", "By claim", "By document"], rows)
    if any(rate.n for rate in tally.levels.values()):
        rows = [[f"{level.value} {level.label}", _rate(rate)] for level, rate in tally.levels.items()]
        yield _table(["Level", "Right"], rows)
    yield Text("Misses, by stage:" if tally.stages else "No misses.")
    for stage, count in tally.stages.most_common():
        yield Text(f"  {count} {stage}: {stage.meaning}")


def render_comparison(comparison: Comparison) -> RenderableType:
    rows = [
        [
            name,
            f"{change.before.percent} → {change.after.percent}",
            *map(str, (change.before.n, change.gained, change.lost)),
            f"{change.p:.2g}",
            change.verdict,
        ]
        for name, change in comparison.changes.items()
    ]
    differences = ", ".join(comparison.differences)
    parts: list[RenderableType] = [
        Text(one_line(f"The runs differ in: {differences}." if differences else "The runs have one setup.")),
        _table(["Figure", "A → B", "n", "Gained", "Lost", "p", "B is"], rows),
    ]
    for flip in comparison.flips[:_MOST_FLIPS]:
        what = f"{'Gained' if flip.is_gain else 'Lost'} {flip.figure}, {flip.case} [{flip.kind}]"
        parts.append(
            Text(one_line(f"{what}: {flip.before} → {flip.after}"), "green" if flip.is_gain else "red")
        )
        parts.append(Text(f"  {one_line(flip.wording)}", no_wrap=True, overflow="ellipsis"))
    if (more := len(comparison.flips) - _MOST_FLIPS) > 0:
        parts.append(Text(f"--json lists {more} more."))
    return Group(*parts) if comparison.flips else Group(*parts, Text("Nothing flipped."))


def _rate(rate: Rate) -> str:
    low, high = rate.interval
    return f"{rate.percent:5} ({low:.0f}–{high:.0f}) {rate.hits}/{rate.n}" if rate.n else "    –"


def _table(headings: list[str], rows: list[list[str]]) -> Table:
    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    for column in table.columns[:2]:
        column.overflow, column.no_wrap = "fold", True
    return table
