"""Eval suites of seeded faults, made from true documents or from the evidence alone."""

from secondsource.evals.seeding.drafts import KINDS
from secondsource.evals.seeding.suite import seed

__all__ = ["KINDS", "seed"]
