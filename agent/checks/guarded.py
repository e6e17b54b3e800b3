"""A user's own check, which can add findings and nothing else."""

from secondsource.agent.protocols import Check, Context
from secondsource.schemas.report import Finding
from secondsource.schemas.verdict import CheckedClaim


class GuardedCheck:
    def __init__(self, check: Check) -> None:
        self._check = check

    def run(self, context: Context, claims: list[CheckedClaim]) -> list[Finding]:
        """One that fails blocks the text, since what it would have found is not known."""
        try:
            return [Finding.model_validate(each) for each in self._check.run(context, list(claims))]
        except Exception as error:
            problem = f"The check {type(self._check).__name__} failed ({type(error).__name__}: {error})."
            return [context.finding(problem, "Mend that check, and check the text again.")]
