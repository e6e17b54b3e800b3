"""What each failure of the Messages API means, and the one policy for trying again."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from secondsource.schemas.errors import EngineError

if TYPE_CHECKING:
    from anthropic import APIStatusError

ATTEMPTS = 4
LONGEST_WAIT = 60.0

_BACKOFF = wait_exponential() + wait_random(0, 1)
_STOPS = {
    "refusal": "Claude refused to answer. Reword the passage, or use the local engine.",
    "max_tokens": "Claude's reply was cut off at its length limit. Split the section with headings.",
    "model_context_window_exceeded": "The request is too long for the model. Check a shorter text.",
}
_CURES = {
    401: "Check ANTHROPIC_API_KEY.",
    402: "Check the account's billing.",
    403: "Check what ANTHROPIC_API_KEY is allowed to use.",
    404: "Check model under [claude] in secondsource.toml.",
    429: "Try again later, or lower concurrency under [claude] in secondsource.toml.",
}


class PassingFailure(EngineError):
    """The same request may well succeed if it is sent again."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def retry_policy(sleep: Callable[[float], None]) -> Retrying:
    return Retrying(
        retry=retry_if_exception_type(PassingFailure),
        stop=stop_after_attempt(ATTEMPTS),
        wait=_wait,
        sleep=sleep,
        reraise=True,
    )


def invalid_reply() -> PassingFailure:
    return PassingFailure("Claude's reply was not valid JSON of the form asked for. Run the check again.")


def stopped_early(reason: str | None) -> EngineError:
    if reason == "schema_enforcement_failed":
        return invalid_reply()
    return EngineError(_STOPS.get(str(reason), f"Claude stopped early ({reason}). Run the check again."))


def explained(error: BaseException) -> EngineError:
    """Whatever the SDK or instructor raised, as one line."""
    import anthropic

    if isinstance(error, EngineError):
        return error
    if isinstance(error, anthropic.APIStatusError):
        return _rejected(error)
    if isinstance(error, anthropic.APITimeoutError):
        return PassingFailure(
            "Claude did not answer in time. Raise timeout under [claude] in secondsource.toml."
        )
    if isinstance(error, anthropic.APIConnectionError):
        return PassingFailure("Cannot reach the Claude API. Check the network and ANTHROPIC_BASE_URL.")
    return EngineError(f"The request to Claude failed ({type(error).__name__}). Use the local engine.")


def _rejected(error: "APIStatusError") -> EngineError:
    status = error.status_code
    passing = status in (408, 429) or status >= 500
    cure = _CURES.get(status, "Try again later." if passing else "Check [claude] in secondsource.toml.")
    match error.body:
        case {"error": {"message": str(said)}}:
            detail = f" ({' '.join(said.split())[:200]})"
        case _:
            detail = ""
    message = f"The Claude API answered {status}{detail}. {cure}"
    if passing:
        return PassingFailure(message, _seconds(error.response.headers.get("retry-after", "")))
    return EngineError(message)


def _seconds(header: str) -> float | None:
    try:
        seconds = float(header)
    except ValueError:
        return None
    return seconds if seconds >= 0 else None


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, PassingFailure) else None
    return min(_BACKOFF(state) if asked is None else asked, LONGEST_WAIT)
