"""The lanes and checks of the flow, in their order: the built-in ones, and the user's own."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from secondsource.agent.checks.consistency.check import Consistency
from secondsource.agent.checks.evidence import EvidenceProblems
from secondsource.agent.checks.freshness.step import Freshness
from secondsource.agent.checks.guarded import GuardedCheck
from secondsource.agent.lanes.callers_sources import CallersSources
from secondsource.agent.lanes.guarded import GuardedLane
from secondsource.agent.protocols import Check, Lane
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import TableSettings

if TYPE_CHECKING:
    from secondsource.tools.web.fetching import Fetcher


def open_lanes(
    fetcher: "Fetcher | None",
    own: Sequence[Lane] = (),
    lessons: Lane | None = None,
    tables: TableSettings | None = None,
) -> list[Lane]:
    """An operator's questions come first, in place of the engine's, so that other evidence can dispute them.

    The rest are then held to dbt's metrics. The user's lanes follow, so that what they settle is not
    searched for.
    """
    for each in (each for each in own if not isinstance(each, Lane)):
        raise InputError(f"{type(each).__name__} is no lane. Give an object with verify and replay.")
    lanes: list[Lane] = [lessons] if lessons else []
    if tables and tables.dbt:
        from secondsource.agent.lanes.declared_metrics import DeclaredMetricsLane

        lanes.append(DeclaredMetricsLane(tables))
    lanes += [*map(GuardedLane, own), CallersSources()]
    if fetcher:
        from secondsource.agent.lanes.web.lane import WebLane

        lanes.append(WebLane(fetcher))
    return lanes


def open_checks(own: Sequence[Check] = ()) -> list[Check]:
    for each in (each for each in own if not isinstance(each, Check)):
        raise InputError(f"{type(each).__name__} is no check. Give an object with run.")
    return [Freshness(), Consistency(), *map(GuardedCheck, own), EvidenceProblems()]
