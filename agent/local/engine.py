"""The engine that needs no key: parse trees, the store's own vocabulary and an entailment model."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from secondsource.agent.engine import Case, Extraction, Judgement, Plan
from secondsource.agent.local.judge import judge_cases
from secondsource.agent.local.planner import plan_claims
from secondsource.agent.tables.plan import TablePlan
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import EngineError, ModelUnavailable
from secondsource.schemas.report import Usage
from secondsource.tools.models.entailment import Entailment

if TYPE_CHECKING:
    from secondsource.agent.tables.document import TableDocument


class LocalEngine:
    name: Literal["local", "claude"] = "local"
    usage = Usage()

    def __init__(self, entailment: Callable[[], Entailment]) -> None:
        self._entailment = entailment

    def start_check(self) -> None:
        """It has no budget to renew."""

    def extract(self, text: str, by_code: Extraction, reader: Reader, for_tables: bool = False) -> Extraction:
        return by_code

    def plan(self, claims: Sequence[Claim], reader: Reader) -> list[Plan | EngineError]:
        return list(plan_claims(claims, reader))

    def plan_tables(
        self, claims: Sequence[Claim], document: "TableDocument"
    ) -> list[TablePlan | EngineError]:
        return [document.plan_for(claim) for claim in claims]

    def judge(self, cases: Sequence[Case], reader: Reader) -> list[Judgement | EngineError]:
        try:
            return list(judge_cases(cases, reader, self._entailment))
        except ModelUnavailable as error:
            return [EngineError(str(error))] * len(cases)

    def close(self) -> None:
        """Its models are shared by the whole process."""
