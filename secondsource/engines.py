"""Chooses the engine, and says what will leave the machine."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

from secondsource.agent.engine import Engine
from secondsource.agent.engines.model.protocol import Model, Reply
from secondsource.destinations import model_destination
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Usage
from secondsource.schemas.settings import ClaudeSettings, ProviderSettings, Settings
from secondsource.tools.models.entailment import Entailment

_log = logging.getLogger("secondsource")


def chosen_model(
    engine: str | None, model: str | Model | None, settings: Settings
) -> ProviderSettings | Model | None:
    """The model that reads, or None for the local engine. Arguments come before the settings."""
    if engine not in (None, "", "auto", "local", "claude"):
        raise InputError(f'There is no engine "{engine}". Choose auto, local or claude.')
    if model is not None:
        if engine == "local" or (engine == "claude" and not str(model).startswith("anthropic/")):
            raise InputError(f"The {engine} engine cannot use that model. Name the model alone.")
        return given_model(model, settings)
    engine = engine or settings.engine
    if engine == "auto" and settings.model.name:
        return given_model(settings.model.name, settings)
    has_key = bool(os.environ.get("ANTHROPIC_API_KEY", "").strip())
    return claude_model(settings) if engine == "claude" or (engine == "auto" and has_key) else None


def given_model(model: str | Model, settings: Settings) -> ProviderSettings | Model:
    if isinstance(model, Model):
        return model
    if not str(model).startswith("anthropic/"):
        raise InputError(f'"{model}" names no model. Write anthropic/NAME.')
    inherited = settings.claude.model_dump(exclude={"model"})
    return ProviderSettings(**inherited | settings.model.model_dump(exclude_unset=True) | {"name": model})


def claude_model(settings: Settings) -> ProviderSettings:
    claude = settings.claude
    return ProviderSettings(name=f"anthropic/{claude.model}", **claude.model_dump(exclude={"model"}))


def chosen_engine(name: str) -> Literal["local", "claude"]:
    return "claude" if chosen_model(name, None, Settings()) else "local"


def open_model(chosen: ProviderSettings) -> Model:
    from secondsource.agent.engines.model.providers.anthropic import AnthropicModel

    limits = chosen.model_dump(exclude={"name"})
    return AnthropicModel(ClaudeSettings(model=chosen.name.partition("/")[2], **limits))


def open_engine(
    chosen: ProviderSettings | Model | None,
    settings: Settings,
    entailment: Callable[..., Entailment],
    use_cache: bool,
    sends: bool,
) -> Engine:
    """`sends` is whether the run has a destination other than its engine."""
    if chosen is None:
        from secondsource.agent.local.engine import LocalEngine

        _say_once("Using the local engine." + ("" if sends else " Nothing leaves this machine."))
        return LocalEngine(entailment, settings)
    from secondsource.agent.engines.model.engine import ModelEngine

    if not isinstance(chosen, ProviderSettings):
        return ModelEngine(_Lent(chosen), settings, use_cache)
    engine = ModelEngine(open_model(chosen), settings, use_cache, "claude", chosen.name)
    # A warning, so that it shows even where the caller has not set up logging.
    _log.warning(
        "Using the Claude engine (%s), with a budget of %s tokens a check. The text and parts of the "
        "evidence go to %s.",
        chosen.name.partition("/")[2],
        f"{chosen.budget:,}",
        model_destination(),
    )
    return engine


class _Lent:
    """A model that its owner closes, so that it can serve one checker after another."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.identity = model.identity

    @property
    def usage(self) -> Usage:
        return self._model.usage

    def start_check(self) -> None:
        self._model.start_check()

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        return self._model.ask(system, request, schema)

    def close(self) -> None:
        pass


@cache
def _say_once(message: str) -> None:
    """However many checkers a batch opens."""
    _log.info("%s", message)
