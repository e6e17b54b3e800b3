"""Holds each verdict on tables to the declared metrics that its claim names, whichever engine gave it."""

from collections.abc import Mapping

from secondsource.agent.gate import DEFINE_THE_TERM
from secondsource.agent.protocols import Context, Replay
from secondsource.agent.verdicts import side_of, unchecked, unsettled
from secondsource.graphstore.query.applying import DeclaredMetrics
from secondsource.schemas.claim import Claim, LaneName
from secondsource.schemas.errors import StoreError
from secondsource.schemas.lessons import with_definitions
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import Level, Reason, Receipt, Verdict

_ON_TABLES = ("sql", "fold")
_DEFINE = "Define the term under [tables.metrics] in secondsource.toml, or have a person confirm the claim."


class DeclaredMetricsLane:
    """It names a metric that was applied, and unsettles a claim whose metric was not. It passes nothing."""

    def __init__(self, settings: TableSettings) -> None:
        self._settings = settings

    def verify(self, context: Context, verdicts: Mapping[Claim, Verdict]) -> Mapping[Claim, Verdict]:
        settings, found = with_definitions(self._settings, context.evidence.definitions), dict(verdicts)
        for store in (each for each in context.evidence.holdings.stores if each.schema.metrics):
            metrics = DeclaredMetrics(store, settings)
            for claim, verdict in found.items():
                # An operator's own question comes first.
                if verdict.level is None or verdict.question_by:
                    continue
                try:
                    if any(
                        each.path in _ON_TABLES and each.source == store.name for each in verdict.receipts
                    ):
                        found[claim] = _held_to(metrics, claim, verdict)
                    elif verdict.level is Level.UNVERIFIED and (obstacle := metrics.obstacle(claim.text)):
                        found[claim] = _explained(obstacle, claim, verdict, context)
                    elif verdict.reason is Reason.CANNOT_PLAN and (formulas := metrics.formulas(claim.text)):
                        note = f"It names {formulas[0].origin}, whose formula takes a model to apply."
                        found[claim] = verdict.model_copy(update={"notes": (*verdict.notes, note)})
                except StoreError as error:
                    found[claim] = unchecked(error)
        return found

    def replay(self, receipt: Receipt) -> Replay | None:
        """It adds no receipt."""
        return None


def _held_to(metrics: DeclaredMetrics, claim: Claim, verdict: Verdict) -> Verdict:
    typed = [each for each in verdict.assertions if isinstance(each, TableAssertion)]
    written = next((each.queries[0] for each in typed if each.queries), None)
    if side_of(verdict) == 3 and not (typed or metrics.obstacle(claim.text)):
        return verdict
    found = metrics.application(claim.text, claim.section, written or typed)
    if found.fault:
        # What another question gave would be taken for the metric's value.
        bare = verdict.model_copy(update={"notes": (), "diagnosis": None, "readings": ()})
        cure = DEFINE_THE_TERM if metrics.obstacle(claim.text) else _DEFINE
        return unsettled(bare, Reason.CANNOT_PLAN, found.fault, cure)
    used = [f"It applies {each.origin}: {each.sql}" for each in found.applied]
    receipts = tuple(
        each.model_copy(update={"definition": " ".join(filter(None, [each.definition, *used]))})
        if each.path in _ON_TABLES
        else each
        for each in verdict.receipts
    )
    return verdict.model_copy(update={"receipts": receipts, "assumptions": (*verdict.assumptions, *used)})


def _explained(obstacle: str, claim: Claim, verdict: Verdict, context: Context) -> Verdict:
    """A claim that no evidence covers may be about someone else's figure, which another lane can find."""
    if verdict.reason is Reason.NOT_COVERED and context.evidence.has_more_lanes:
        return verdict.model_copy(update={"notes": (*verdict.notes, obstacle)})
    context.lanes[claim] = LaneName.DATA
    bare = verdict.model_copy(update={"notes": (), "unattested": ()})
    return unsettled(bare, Reason.CANNOT_PLAN, obstacle, DEFINE_THE_TERM)
