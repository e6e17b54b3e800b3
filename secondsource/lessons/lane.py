"""The lane in which operators' questions take the place of the engine's, and their definitions are named.

Most checks have no lesson to apply, so the code that derives is imported when one does.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from secondsource.agent.inputs import Evidence
from secondsource.agent.protocols import Context, Lane, Remark, Replay
from secondsource.agent.verdicts import side_of
from secondsource.decisions import Decision, Decisions
from secondsource.lessons.reach import bears_on, signed, stems
from secondsource.schemas.claim import Claim, LaneName
from secondsource.schemas.errors import InputError, StoreError, Unanswerable
from secondsource.schemas.lessons import CorrectedQuestion, Definition
from secondsource.schemas.settings import Settings
from secondsource.schemas.verdict import CheckedClaim, PossibleReading, Receipt, Signature, Verdict
from secondsource.tools.models.entailment import Entailment


@dataclass
class Trial:
    """A question that an operator proposes. A check fills in the last two, or raises InputError."""

    claim: CheckedClaim
    reading: PossibleReading
    term: str | None = None
    """The word that the reading is to define."""
    question: CorrectedQuestion | None = None
    definition: Definition | None = None


class Lessons:
    def __init__(self, state: Path, settings: Settings, entailment: Callable[[], Entailment]) -> None:
        self._decisions, self._settings, self._entailment = Decisions(state), settings, entailment

    def in_force(self, evidence: Evidence) -> Evidence:
        """The evidence with the kept definitions that fit its tables."""
        stores = evidence.holdings.stores
        kept = list(filter(None, map(signed, self._decisions.lessons()))) if stores else []
        if not kept:
            return evidence
        from secondsource.lessons.definitions import fitting

        definitions, warnings = fitting(kept, stores, self._settings.tables)
        return replace(evidence, definitions=definitions, warnings=[*evidence.warnings, *warnings])

    def verify(self, context: Context, verdicts: Mapping[Claim, Verdict]) -> Mapping[Claim, Verdict]:
        lessons = self._decisions.lessons()
        found: dict[Claim, Verdict] = {}
        for claim, verdict in verdicts.items():
            said = stems(claim.text) if lessons else ""
            asked = (
                self._asked(each, claim, verdict, context) for each in lessons[::-1] if bears_on(each, said)
            )
            taught = next(filter(None, asked), None)
            if taught is None and (verdict.readings or context.evidence.definitions):
                from secondsource.lessons.definitions import with_definitions_shown

                taught = with_definitions_shown(claim, verdict, context, self._settings.tables)
            found |= {claim: taught} if taught else {}
        return found

    def replay(self, receipt: Receipt) -> Replay | None:
        """Its receipts are queries, which are replayed as any other."""
        return None

    def trying(self, trial: Trial) -> Lane:
        return _TrialLane(trial, self._settings, self._entailment)

    def _asked(self, lesson: Decision, claim: Claim, verdict: Verdict, context: Context) -> Verdict | None:
        """The verdict on the lesson's question. None leaves the engine's, as a question that fails must."""
        from secondsource.lessons.asking import PlacedClaim

        question = lesson.question
        if question is None or verdict.level is None:
            return None
        placed = PlacedClaim(claim, verdict, question.query, context)
        if not placed.is_meant_by(question):
            return None
        try:
            found = placed.derived(question, self._settings, self._entailment)
        except (Unanswerable, StoreError) as error:
            context.warnings.append(f"The question of decision {lesson.id} was not used. {error}")
            return None
        whose = f"The question is {lesson.who}'s, of {lesson.when[:10]}: {lesson.why}"
        if side_of(found) == 2:
            problem = f"“{claim.text.strip().removesuffix('.')}” rests on a person's word. {whose}"
            context.remarks.append(Remark("P2", claim, problem, "Nothing, if that question is good."))
        context.lanes[claim] = LaneName.DATA
        by = Signature(who=lesson.who, when=lesson.when, why=lesson.why)
        return found.model_copy(update={"question_by": by, "notes": (*found.notes, whose)})


@dataclass(frozen=True)
class _TrialLane:
    trial: Trial
    settings: Settings
    entailment: Callable[[], Entailment]

    def verify(self, context: Context, verdicts: Mapping[Claim, Verdict]) -> Mapping[Claim, Verdict]:
        from secondsource.lessons.asking import PlacedClaim
        from secondsource.lessons.definitions import definition_of

        trial, wanted = self.trial, (self.trial.claim.text, self.trial.claim.section)
        claim = next((each for each in verdicts if (each.text, each.section) == wanted), None)
        if claim is None:
            return {}
        if verdicts[claim].level is None:
            raise InputError(f"The claim was not checked. {' '.join(verdicts[claim].notes)}")
        if trial.term is not None:
            trial.definition = definition_of(
                trial.term, trial.reading, trial.claim, context, self.settings.tables
            )
        placed = PlacedClaim(claim, verdicts[claim], trial.reading.query, context)
        question = placed.question(trial.reading)
        try:
            found = placed.derived(question, self.settings, self.entailment)
        except (Unanswerable, StoreError) as error:
            raise InputError(f"That question cannot be used. {error}") from error
        trial.question = question.model_copy(update={"held": side_of(found) == 2})
        return {}

    def replay(self, receipt: Receipt) -> Replay | None:
        return None
