"""Another engine judges by citing edges. Code picks them, and still checks names, figures and direction."""

from collections.abc import Callable, Sequence

from secondsource.agent.edges import verdicts
from secondsource.agent.edges.statement import Statement
from secondsource.agent.edges.store import node
from secondsource.agent.edges.support import candidates, unborne
from secondsource.agent.engine import Case, Judgement
from secondsource.schemas.edge import Edge
from secondsource.schemas.errors import EngineError
from secondsource.schemas.verdict import Verdict

Judge = Callable[[Sequence[Case]], list[Judgement | EngineError]]

_MOST_SHOWN = 40


def delegate(statements: Sequence[Statement], judge: Judge) -> list[Verdict]:
    shown = {at: edges for at, statement in enumerate(statements) if (edges := _retrieved(statement))}
    cases = [
        Case(statements[at].text, tuple(_worded(edge, statements[at]) for edge in edges))
        for at, edges in shown.items()
    ]
    judgements = dict(zip(shown, judge(cases) if cases else (), strict=True))
    return [
        _verdict(statement, judgements.get(at, Judgement("unsupported")), shown.get(at, ()))
        for at, statement in enumerate(statements)
    ]


def _retrieved(statement: Statement) -> list[Edge]:
    """The edges between the things named, and then those around them, with the types named first."""
    store = statement.store
    around = [
        edge
        for side in (store.outgoing, store.incoming)
        for name in statement.ends
        for edge in side.get(name, ())
    ]
    around.sort(key=lambda edge: not statement.cues(edge.type))
    return list(dict.fromkeys([*(tie.edge for tie in statement.ties), *around[:_MOST_SHOWN]]))[:_MOST_SHOWN]


def _worded(edge: Edge, statement: Statement) -> str:
    return f"{statement.store.relation(edge.type).says(node(edge.source), node(edge.target))[0]} [{edge}]"


def _verdict(statement: Statement, judgement: Judgement | EngineError, shown: Sequence[Edge]) -> Verdict:
    if isinstance(judgement, EngineError):
        return Verdict(notes=(str(judgement),))
    cited = [shown[at] for at in judgement.cited if 0 <= at < len(shown)]
    if judgement.stance == "contradicted" and cited:
        return verdicts.contradicted(cited, "The edges record instead")
    is_supported = judgement.stance == "supported"
    ties = candidates(statement, [tie for tie in statement.ties if tie.edge in cited or not is_supported])
    near = cited or [tie.edge for tie in statement.ties]
    if names := unborne(statement, ties):
        return verdicts.unborne(near, names)
    if is_supported and ties:
        return verdicts.borne(statement, ties)
    return verdicts.uncovered(near, "The edges do not say this.")
