"""Tries each measure against a claim's words, and scores how well it accounts for all of them."""

import math
from collections.abc import Iterator, Sequence

from secondsource.agent.tables import weights
from secondsource.agent.tables.accounting import account
from secondsource.agent.tables.binding import Binding, ColumnAppeal
from secondsource.agent.tables.dating import Dating
from secondsource.agent.tables.filter_finder import FilterFinder
from secondsource.agent.tables.lexicon import Lexicon
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.measuring import Measuring
from secondsource.agent.tables.sketch import Fit, Sketch
from secondsource.agent.tables.trial import Trial


class Fitter:
    def __init__(self, lexicon: Lexicon, measures: Sequence[Measure], finder: FilterFinder) -> None:
        self.lexicon, self.measures, self.finder = lexicon, measures, finder
        self.dates = [lexicon.fields[measure.of][0] for measure in measures if measure.kind == "date"]

    def fits(self, sketch: Sketch, measures: Sequence[Measure]) -> list[Fit]:
        """The best, and then those that come close to it."""
        trials = list(self._trials(sketch, measures))
        best = -math.inf
        # Accounting only lowers a score, and may load the embedding model, so hopeless trials skip it.
        for trial in sorted(trials, key=lambda trial: -trial.fit.score):
            if best - trial.fit.score <= weights.CLOSE:
                account(trial)
                best = max(best, trial.fit.score)
        close = (trial.fit for trial in trials if best - trial.fit.score <= weights.CLOSE)
        return sorted(close, key=lambda fit: -fit.score)

    def _trials(self, sketch: Sketch, measures: Sequence[Measure]) -> Iterator[Trial]:
        """Those in which the measure suits the words, and every condition and the period find a column."""
        appeal, dating = ColumnAppeal(self.lexicon, sketch), Dating(self.lexicon, self.dates, sketch)
        for measure in measures:
            trial = Trial(self.lexicon, sketch, measure)
            if (
                Measuring(trial, self.measures).suits()
                and Binding(trial, appeal, self.finder, self.dates).binds_all()
                and dating.dates(trial)
                and not _counts_one_named_row(trial)
            ):
                if any(trial.pins(each.option) and not each.is_presence for each in trial.fit.bound):
                    trial.fit.score += (
                        weights.ROW_NAMED_IN_A_FACT if sketch.is_a_fact else weights.ROW_NAMED_BY_A_FIGURE
                    )
                trial.fit.score = sum(trial.gains.values(), start=trial.fit.score)
                yield trial


def _counts_one_named_row(trial: Trial) -> bool:
    """Nobody reports a count that can only be one."""
    options = [each.option for each in trial.fit.bound if each.picks_values]
    if trial.measure.kind == "distinct":
        return any(option.of == trial.measure.of for option in options)
    return trial.measure.kind == "rows" and not trial.sketch.is_a_fact and any(map(trial.pins, options))
