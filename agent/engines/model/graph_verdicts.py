"""A graph's two paths: the verdict of its query, and that together with the reading of its pages."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlglot import exp

from secondsource.agent.engines.model.comparing import compare
from secondsource.agent.engines.model.databases import Graphs
from secondsource.agent.engines.model.names import Names
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.engines.model.query_verdicts import verdict_of
from secondsource.agent.engines.model.reading import Finding
from secondsource.agent.verdicts import reconciled, side_of, unsettled
from secondsource.graphstore.graph.brain.conventions import snake_case
from secondsource.graphstore.graph.brain.records import Problem
from secondsource.graphstore.graph.building import EDGES
from secondsource.graphstore.query.equivalence import parsed
from secondsource.schemas.verdict import Level, Reason, Receipt, Verdict
from secondsource.tools.text.words import spaced

_TAKES_IN_ALL = (exp.AggFunc, exp.Window, exp.Limit, exp.Except)
_OWN_PATH = "The text was made from this path, so it does not count."


@dataclass(frozen=True)
class GraphFinding:
    verdict: Verdict
    is_of_a_brain: bool
    is_short: bool
    """The graph only lacks what is claimed, and the pages may have it."""
    is_doubted: bool = False
    """The graph is not whole, so no count or absence holds on either path."""


def graph_finding(query: Query, graph: Graphs, names: Names, partial: Collection[str]) -> GraphFinding:
    """`partial` are the relations that a brain records only in part."""
    assert query.outcome is not None
    found = compare(query, query.outcome, names)
    receipt = Receipt(
        path="edges" if graph.source == EDGES else "graph",
        stance="context",
        source=graph.source,
        query=query.form.sql,
        result=query.outcome.shown,
    )
    verdict = verdict_of(query, found, names, [receipt], "The graph gives")
    tree = parsed(query.form.sql)
    literals = {each.name for each in tree.find_all(exp.Literal) if each.is_string} if tree else set()
    lists = any(each.type == "list" and each.qualifier != "includes" for each in query.statement.results)
    needs_all = tree is None or lists or found.is_short or _needs_every_row(tree)
    gaps = [each.message for each in graph.brain.problems if _bears_on(each, literals)] if graph.brain else []
    gaps += [f"The brain records {each} only in part." for each in partial if snake_case(each) in literals]
    if is_doubted := bool(gaps and needs_all):
        verdict = unsettled(verdict, Reason.AMBIGUOUS, gaps[0])
    return GraphFinding(verdict, graph.brain is not None, found.is_short, is_doubted)


def _needs_every_row(query: exp.Expr) -> bool:
    """Whether one more row could turn its result: it counts, ranks or denies."""
    denials = (each.this for each in query.find_all(exp.Not))
    return query.find(*_TAKES_IN_ALL) is not None or any(each.find(exp.Select) for each in denials)


def _bears_on(problem: Problem, literals: Collection[str]) -> bool:
    said = spaced(f"{problem.text} {problem.type} {problem.slug}")
    named = (spaced(each.rpartition("/")[2]) in said for each in literals)
    return problem.loses_data and (not problem.text or not literals or any(named))


def on_both_paths(graph: GraphFinding, pages: Finding, produced_by: Collection[str]) -> Verdict:
    """`produced_by` are the paths that made the claim. They may keep it from passing, and cannot pass it."""
    ours, theirs = graph.verdict, without_own_pages(pages.verdict, produced_by)
    if "graph" in produced_by and side_of(ours) == 2:
        ours = unsettled(ours, Reason.CANNOT_PLAN, _OWN_PATH)
    sides = side_of(ours), side_of(theirs)
    if 0 in sides:
        return theirs if sides[1] == 0 else ours
    if sides in ((2, 2), (5, 5)):
        is_twice = graph.is_of_a_brain and not (sides[0] == 5 and {"graph", "pages"} & set(produced_by))
        level = (Level.VERIFIED if sides[0] == 2 else Level.FALSE) if is_twice else ours.level
        return _together(ours, theirs).model_copy(update={"level": level, "drift": theirs.drift})
    if sides == (5, 2) and graph.is_short:
        return _together(theirs, unsettled(ours, Reason.NOT_COVERED, "The rest is recorded in prose."))
    if sides == (2, 3) and not pages.objects:
        return ours
    if sides == (5, 3) and not pages.leans_to_support:
        return ours
    if sides[1] == 3 and sides[0] != 3:
        return unsettled(_together(ours, theirs), Reason.AMBIGUOUS, "", theirs.cure)
    if sides[0] == 3 and (graph.is_doubted and (pages.takes_in_all or sides[1] != 2)):
        return ours
    if sides == (3, 3) and ours.reason is Reason.AMBIGUOUS:
        return ours
    return _together(theirs, ours) if sides[0] == 3 else reconciled([ours, theirs])


def without_own_pages(verdict: Verdict, produced_by: Collection[str]) -> Verdict:
    paths = {each.path for each in verdict.receipts if each.stance == "confirms"}
    is_own = side_of(verdict) == 2 and "pages" in produced_by and "pages" in paths
    return unsettled(verdict, Reason.CANNOT_PLAN, _OWN_PATH) if is_own else verdict


def _together(main: Verdict, other: Verdict) -> Verdict:
    return main.model_copy(
        update={
            "question": main.question or other.question,
            "receipts": (*main.receipts, *other.receipts),
            "notes": (*main.notes, *other.notes),
        }
    )
