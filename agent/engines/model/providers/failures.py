"""What each failure of a provider means, and the one policy for trying again."""

import re
from collections.abc import Callable
from types import ModuleType
from typing import Any, Literal

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from secondsource.agent.engines.model.providers.services import Service, variable
from secondsource.agent.protocols import CutOff
from secondsource.schemas.errors import EngineError

ATTEMPTS = 4
LONGEST_WAIT = 60.0

Feature = Literal["schema", "effort", "max_tokens"]
"""A part of a request that can be done without."""

_BACKOFF = wait_exponential() + wait_random(0, 1)
_SHORTEST_SECRET = 8
# The APIs give each of these the same status and type, so only their wording tells them apart.
_TOO_LONG = re.compile(
    r"(prompt|input|request) is too (long|large)|exceed.* context (limit|window|size|length)"
    r"|maximum (context|model) length|context.length.exceeded"
)
_TOO_COMPLEX = re.compile(r"(schema|grammar).*(too (complex|large|many)|timed out|recursi)|invalid schema")
_UNSUPPORTED = re.compile(
    r"not support|unsupported|not (permitted|allowed|available)|unavailable|unknown|unrecognized"
)
_FEATURES: dict[str, tuple[Feature, ...]] = {
    "effort": ("effort",),
    r"structured.output|output.format|output_config\.format|json_schema|response_format": ("schema",),
    "output_config": ("schema", "effort"),
    "max_tokens": ("max_tokens",),
}


class PassingFailure(EngineError):
    """The same request may well succeed if it is sent again."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class InvalidReply(PassingFailure):
    """The model answered, but not in the form that was asked for."""


class Unsupported(EngineError):
    """The server does not take these features. The request may succeed without the first that it had."""

    def __init__(self, message: str, features: tuple[Feature, ...]) -> None:
        super().__init__(message)
        self.features = features


def retry_policy(sleep: Callable[[float], None]) -> Retrying:
    return Retrying(
        retry=retry_if_exception_type(PassingFailure),
        stop=stop_after_attempt(ATTEMPTS),
        wait=_wait,
        sleep=sleep,
        reraise=True,
    )


class Failures:
    """One service's errors, each a line that names its cure. `section` is the one that holds its settings."""

    def __init__(self, service: Service, section: str) -> None:
        self._service, self._who = service, service.speaker
        self._section = f"[{section}] in secondsource.toml"

    def invalid_reply(self) -> InvalidReply:
        return InvalidReply(
            f"{self._who}'s reply was not valid JSON of the form asked for. Run the check again."
        )

    def foreign_reply(self) -> EngineError:
        return EngineError(f"The reply did not come from a model's API. Check {self._service.url_variable}.")

    def broke_off(self, error_event: object = None) -> PassingFailure:
        return PassingFailure(f"{self._who}'s reply broke off{self._detail(error_event)}. Try again later.")

    def closed(self) -> EngineError:
        return EngineError("The check was stopped before the model answered. Run it again.")

    def prompt_cut(self) -> CutOff:
        return CutOff(
            "The server cut the prompt short, so its reply was not used. Give the model a longer context "
            "(in Ollama, OLLAMA_CONTEXT_LENGTH), or check a shorter text."
        )

    def uncounted(self) -> EngineError:
        return EngineError(
            "The server does not count tokens, so nothing shows that the model read the whole prompt. "
            "Use a server that reports usage."
        )

    def stopped_early(self, reason: str | None) -> EngineError:
        match reason:
            case "schema_enforcement_failed":
                return self.invalid_reply()
            case "refusal" | "content_filter":
                return EngineError(
                    f"{self._who} refused to answer. Reword the passage, or use the local engine."
                )
            case "max_tokens":
                return CutOff(
                    f"{self._who}'s reply was cut off at its length limit. Split the section with headings."
                )
            case "length":
                return CutOff(
                    f"{self._who}'s reply was cut off. Give it a longer context, or check a shorter text."
                )
            case "model_context_window_exceeded":
                return CutOff("The request is too long for the model. Check a shorter text.")
        return EngineError(f"{self._who} stopped early ({reason}). Run the check again.")

    def explained(self, error: BaseException, sdk: ModuleType) -> EngineError:
        """Whatever an SDK or instructor raised, as one line. The SDKs give their errors the same names."""
        service = self._service
        if isinstance(error, EngineError):
            return error
        if isinstance(error, sdk.APIStatusError):
            return self._rejected(error)
        if isinstance(error, sdk.APITimeoutError | TimeoutError):
            return PassingFailure(f"{self._who} did not answer in time. Raise timeout under {self._section}.")
        if isinstance(error, sdk.APIConnectionError):
            return PassingFailure(
                f"Cannot reach the model's API. Check the network and {service.url_variable}."
            )
        return EngineError(f"The request failed ({type(error).__name__}). Check {service.credentials}.")

    def _rejected(self, error: Any) -> EngineError:
        status, said = error.status_code, self._said(error.body).lower()
        cause = f"{self._who}'s API answered {status}{self._detail(error.body)}."
        if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(said)):
            return CutOff(f"{cause} Check a shorter text.")
        cure = {
            401: f"Check {self._service.credentials}.",
            402: "Check the account's billing.",
            403: f"Check {self._service.credentials}, and what the account may use.",
            404: f"Check the model's name and {self._service.url_variable}.",
            429: f"Try again later, or lower concurrency under {self._section}.",
        }.get(status)
        if status in (408, 429) or status >= 500:
            retry_after = _seconds(error.response.headers.get("retry-after", ""))
            return PassingFailure(f"{cause} {cure or 'Try again later.'}", retry_after)
        message = f"{cause} {cure or f'Check {self._section}.'}"
        features = _refused_features(said) if status in (400, 422) else ()
        return Unsupported(message, features) if features else EngineError(message)

    def _said(self, body: object) -> str:
        """The server's own reason, less any key that it repeats."""
        match body:
            case [inner] | {"error": inner}:
                return self._said({"message": inner} if isinstance(inner, str) else inner)
            case {"message": str(said)}:
                if len(secret := variable(self._service.secret_variable)) >= _SHORTEST_SECRET:
                    said = said.replace(secret, "***")
                return " ".join(said.split())[:1000]
        return ""

    def _detail(self, body: object) -> str:
        return f" ({said[:200]})" if (said := self._said(body)) else ""


def _refused_features(said: str) -> tuple[Feature, ...]:
    if _TOO_COMPLEX.search(said):
        return ("schema",)
    named = (features for pattern, features in _FEATURES.items() if re.search(pattern, said))
    return next(named, ()) if _UNSUPPORTED.search(said) else ()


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
