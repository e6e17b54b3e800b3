"""Chooses the engine and its model, and says what will leave the machine."""

import logging
import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from secondsource.agent.engines.model.providers.services import service_of
from secondsource.agent.engines.model.wrapping import Lent
from secondsource.agent.protocols import Engine, Model
from secondsource.destinations import model_destination
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import EngineName
from secondsource.schemas.settings import ClaudeEngineSettings, ProviderSettings, Settings
from secondsource.tools.models.entailment import Entailment

if TYPE_CHECKING:
    from secondsource.agent.engines.model.providers.served import ServedModel

_log = logging.getLogger("secondsource")


def chosen_model(
    engine: str | None, model: str | Model | None, settings: Settings
) -> ProviderSettings | Model | None:
    """The model that reads, or None for the local engine. Arguments come before the settings."""
    if model is None or isinstance(model, str):
        return named_model(engine, model, settings)
    if engine not in (None, "auto"):
        raise InputError(f'The engine "{engine}" cannot use a model of yours. Give the model alone.')
    return given_model(model, settings)


def named_model(engine: str | None, model: str | None, settings: Settings) -> ProviderSettings | None:
    """`chosen_model`, for a model that is given by name."""
    if engine not in (None, "", "auto", "local", "claude"):
        raise InputError(f'There is no engine "{engine}". Choose auto, local or claude.')
    if model is not None:
        if engine == "local" or (engine == "claude" and not model.startswith("anthropic/")):
            raise InputError(f"The {engine} engine cannot use {model}. Name the model alone.")
        return _by_name(model, settings)
    engine = engine or settings.engine
    if engine == "auto" and settings.model.name:
        return _by_name(settings.model.name, settings)
    has_key = bool(os.environ.get("ANTHROPIC_API_KEY", "").strip())
    return claude_model(settings) if engine == "claude" or (engine == "auto" and has_key) else None


def given_model(model: str | Model, settings: Settings) -> ProviderSettings | Model:
    if isinstance(model, str):
        return _by_name(model, settings)
    if not isinstance(model, Model):
        raise InputError(
            f'{type(model).__name__} is no model. Give "PROVIDER/NAME", or an object with identity, usage, '
            "start_check, ask and close."
        )
    return model


def given_engine(engine: object, model: object) -> Engine:
    if not isinstance(engine, Engine):
        raise InputError(f"{type(engine).__name__} is no engine. Give its name, or a subclass of Engine.")
    if model is not None:
        raise InputError("An engine of your own takes no model. Give one or the other.")
    return engine


def claude_model(settings: Settings) -> ProviderSettings:
    claude = settings.claude
    return ClaudeEngineSettings(name=f"anthropic/{claude.model}", **claude.model_dump(exclude={"model"}))


def engine_name(chosen: ProviderSettings | None) -> EngineName:
    if chosen is None:
        return "local"
    return "claude" if chosen.name.startswith("anthropic/") and chosen.is_claude else "model"


def open_model(chosen: ProviderSettings) -> "ServedModel":
    from secondsource.agent.engines.model.providers.opening import served_model

    return served_model(chosen)


def open_engine(
    chosen: ProviderSettings | Model | None,
    settings: Settings,
    entailment: Callable[..., Entailment],
    use_cache: bool,
    sends: bool,
) -> Engine:
    """`sends` is whether the run has a destination other than its engine."""
    if chosen is None:
        from secondsource.agent.engines.local.engine import LocalEngine

        _say_once("Using the local engine." + ("" if sends else " Nothing leaves this machine."))
        return LocalEngine(entailment, settings)
    from secondsource.agent.engines.model.engine import ModelEngine
    from secondsource.agent.engines.model.wary import WaryEngine
    from secondsource.trial import OnTrial

    if not isinstance(chosen, ProviderSettings):
        return ModelEngine(Lent(chosen), settings, use_cache)
    served, name = open_model(chosen), engine_name(chosen)
    # A warning, so that it shows even where the caller has not set up logging.
    _log.warning(
        "Using %s, with a budget of %s tokens a check. The text and parts of the evidence go to %s.",
        f"the Claude engine ({chosen.name.partition('/')[2]})" if name == "claude" else chosen.name,
        f"{chosen.budget:,}",
        model_destination(chosen.name),
    )
    if chosen.is_claude:
        return ModelEngine(served, settings, use_cache, name, chosen.name)
    return WaryEngine(OnTrial(served, settings, use_cache), settings, use_cache, name, chosen.name)


def _by_name(name: str, settings: Settings) -> ProviderSettings:
    service_of(name)
    chosen = settings.model.model_copy(update={"name": name})
    inherited = settings.claude.model_dump(exclude={"model", *chosen.model_fields_set})
    return chosen.model_copy(update=inherited) if chosen.is_claude else chosen


@cache
def _say_once(message: str) -> None:
    """However many checkers a batch opens."""
    _log.info("%s", message)
