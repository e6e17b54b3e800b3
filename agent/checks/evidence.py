"""Warns of what was skipped or assumed in reading the evidence."""

from secondsource.agent.protocols import Context
from secondsource.schemas.report import Finding
from secondsource.schemas.verdict import CheckedClaim

_PROBLEMS_SHOWN = 10


class EvidenceProblems:
    def run(self, context: Context, claims: list[CheckedClaim]) -> list[Finding]:
        evidence = context.evidence
        brains = [each.brain for each in evidence.brains_for(context.text) if each.brain is not None]
        problems = [problem.message for brain in brains for problem in brain.problems]
        context.warnings += evidence.warnings
        context.warnings += (each for store in evidence.holdings.stores for each in store.schema.warnings)
        context.warnings += problems[:_PROBLEMS_SHOWN]
        if (hidden := len(problems) - _PROBLEMS_SHOWN) > 0:
            context.warnings.append(f"The brain has {hidden} more problems. See `secondsource brain stats`.")
        return []
