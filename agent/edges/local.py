"""The local judge. A statement must say each edge that it rests on, and those edges must say all of it."""

from collections.abc import Callable, Sequence

from secondsource.agent.edges import verdicts
from secondsource.agent.edges.statement import Statement, Tie
from secondsource.schemas.verdict import Verdict
from secondsource.tools.models.entailment import Entailment

_LIKELY = 0.5


class LocalJudge:
    def __init__(self, model: Callable[[], Entailment]) -> None:
        self._model = model

    def hear(self, statement: Statement) -> Verdict:
        ties = [tie for tie in statement.ties if not statement.runs_backwards(tie)]
        if ties and not statement.loose_names(ties):
            ties = self._stated(statement, ties)
        edges = [tie.edge for tie in statement.ties]
        if loose := statement.loose_names(ties):
            return verdicts.uncovered(
                edges, f"No edge says this of {verdicts.quoted(m.text for m in loose)}.", loose
            )
        if not ties:
            return verdicts.uncovered(edges, "No edge joins the things that it names.")
        premise = " ".join(dict.fromkeys(map(statement.worded, ties)))
        if self._model().score([(premise, statement.text)])[0].entails < _LIKELY:
            return verdicts.uncovered(
                edges, f"The edges do not say all this. {[w.text for w in statement.loose_words(ties)]}"
            )
        return verdicts.confirmed(tie.edge for tie in ties)

    def _stated(self, statement: Statement, ties: Sequence[Tie]) -> list[Tie]:
        scores = self._model().score([(statement.text, statement.worded(tie)) for tie in ties])
        return [tie for tie, score in zip(ties, scores, strict=True) if score.entails >= _LIKELY]
