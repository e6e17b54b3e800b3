"""The engine that asks Claude. Whatever it cannot get an answer to ends as unchecked."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import BaseModel

from secondsource.agent.claude import extracting, planning
from secondsource.agent.claude.client import ClaudeClient
from secondsource.agent.claude.forms import Extracted, JudgementForm, Judgements, PlanForm, Plans
from secondsource.agent.claude.table_forms import TablePlanForm, TablePlans
from secondsource.agent.engine import Case, Extraction, Judgement, Plan
from secondsource.agent.tables.plan import TablePlan
from secondsource.graphstore.language.reader import Reader
from secondsource.prompts import load_prompt
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import EngineError
from secondsource.schemas.report import Usage
from secondsource.schemas.settings import ClaudeSettings
from secondsource.tools.models.entailment import Entailment

if TYPE_CHECKING:
    from secondsource.agent.tables.document import TableDocument

_ITEMS_A_REQUEST = 25
_WORTH_SHARING = 3
_AGAIN = {"note": "Give exactly one entry for each of these."}
_SKIPPED = "Claude's reply gave no verdict for this claim. Run the check again."

_Reply = TypeVar("_Reply", bound=BaseModel)
_Form = TypeVar("_Form", PlanForm, TablePlanForm, JudgementForm)


class ClaudeEngine:
    name: Literal["local", "claude"] = "claude"

    def __init__(
        self, settings: ClaudeSettings, entailment: Callable[[], Entailment], use_cache: bool = True
    ) -> None:
        """The entailment model never answers for Claude. It only checks that a reply stays with the words."""
        self._entailment = entailment
        self._client = ClaudeClient(settings, use_cache)

    @property
    def usage(self) -> Usage:
        return self._client.usage

    def start_check(self) -> None:
        self._client.start_check()

    def extract(self, text: str, by_code: Extraction, reader: Reader, for_tables: bool = False) -> Extraction:
        parts, we = extracting.batches(text), reader.names.title(reader.we or "")
        requests = [extracting.request_for(text, part, we) for part in parts]
        system = [load_prompt("extract"), *([load_prompt("extract_tables")] if for_tables else [])]
        return extracting.located(text, parts, self._client.ask_all(system, requests, Extracted))

    def plan(self, claims: Sequence[Claim], reader: Reader) -> list[Plan | EngineError]:
        masked = [planning.Masked(claim, reader) for claim in claims]
        system = [load_prompt("plan"), planning.vocabulary(reader)]
        forms = self._ask_each(system, [each.request() for each in masked], Plans, lambda reply: reply.plans)
        return [
            form if isinstance(form, EngineError) else each.plan(form, self._entailment)
            for each, form in zip(masked, forms, strict=True)
        ]

    def plan_tables(
        self, claims: Sequence[Claim], document: "TableDocument"
    ) -> list[TablePlan | EngineError]:
        from secondsource.agent.claude import table_planning
        from secondsource.agent.tables.describing import described

        masked = [table_planning.MaskedClaim(claim, document) for claim in claims]
        tables = described(document.lexicon.schema, document.lexicon.settings)
        tables["today"] = str(document.today)
        system = [load_prompt("plan_tables"), json.dumps(tables, ensure_ascii=False)]
        items, shared = [each.request() for each in masked], {"notes": table_planning.notes(document, claims)}
        forms = self._ask_each(system, items, TablePlans, lambda reply: reply.plans, shared)
        return [
            form if isinstance(form, EngineError) else each.plan(form)
            for each, form in zip(masked, forms, strict=True)
        ]

    def judge(self, cases: Sequence[Case], reader: Reader) -> list[Judgement | EngineError]:
        """Sources that several claims have in common are sent once, not with each claim."""
        uses = Counter(case.passages for case in cases)
        groups: dict[tuple[str, ...] | None, list[Case]] = defaultdict(list)
        for case in cases:
            groups[case.passages if uses[case.passages] >= _WORTH_SHARING else None].append(case)
        found: dict[Case, Judgement | EngineError] = {}
        for shared, group in groups.items():
            system = [load_prompt("judge"), *([load_prompt("judge_shared")] if shared else [])]
            items = [{"claim": case.claim} | ({} if shared else _numbered(case.passages)) for case in group]
            common = _numbered(shared) if shared else None
            forms = self._ask_each(system, items, Judgements, lambda reply: reply.judgements, common)
            found.update(zip(group, map(_judgement, forms), strict=True))
        return [found[case] for case in cases]

    def close(self) -> None:
        self._client.close()

    def _ask_each(
        self,
        system: Sequence[str],
        items: Sequence[dict[str, Any]],
        schema: type[_Reply],
        forms_of: Callable[[_Reply], list[_Form]],
        shared: dict[str, Any] | None = None,
    ) -> list[_Form | EngineError]:
        """One form for each item. Those that a reply skips, or answers twice, are asked for once more."""
        found: dict[int, _Form | EngineError] = {}
        for again in ({}, _AGAIN):
            waiting = [index for index in range(len(items)) if index not in found]
            groups = [waiting[at : at + _ITEMS_A_REQUEST] for at in range(0, len(waiting), _ITEMS_A_REQUEST)]
            requests = [_request([items[index] | again for index in group], shared) for group in groups]
            replies = self._client.ask_all(system, requests, schema)
            for group, request, reply in zip(groups, requests, replies, strict=True):
                for number, index in enumerate(group, 1):
                    if isinstance(reply, EngineError):
                        found[index] = reply
                    elif len(given := [form for form in forms_of(reply) if form.number == number]) == 1:
                        found[index] = given[0]
                    elif again:
                        found[index] = EngineError(_SKIPPED)
                        self._client.forget(system, request, schema)
        return [found[index] for index in range(len(items))]


def _request(items: Sequence[dict[str, Any]], shared: dict[str, Any] | None) -> str:
    cases = [{"number": number, **item} for number, item in enumerate(items, 1)]
    return json.dumps(shared | {"cases": cases} if shared else cases, ensure_ascii=False)


def _judgement(form: JudgementForm | EngineError) -> Judgement | EngineError:
    """Claude counts passages from one."""
    if isinstance(form, EngineError):
        return form
    return Judgement(form.stance, tuple(number - 1 for number in form.cited))


def _numbered(passages: Sequence[str]) -> dict[str, Any]:
    return {"passages": dict(enumerate(passages, 1))}
