"""Why the tables neither confirm nor refute a claim."""

from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.verdict import Reason


class Unsettled(Unanswerable):
    """The assertion fits the store, but its result does not decide the claim."""

    def __init__(self, reason: Reason, message: str, cure: str) -> None:
        super().__init__(message)
        self.reason, self.cure = reason, cure


def not_covered(message: str) -> Unsettled:
    return Unsettled(Reason.NOT_COVERED, message, "Supply tables that cover it, or remove the claim.")


def ambiguous(message: str, cure: str) -> Unsettled:
    return Unsettled(Reason.AMBIGUOUS, message, cure)
