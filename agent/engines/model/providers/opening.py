"""From a model's name to its provider's class."""

import time
from collections.abc import Callable

from secondsource.agent.engines.model.providers.anthropic import AnthropicModel, BedrockModel, VertexModel
from secondsource.agent.engines.model.providers.openai import OpenAIModel
from secondsource.agent.engines.model.providers.served import ServedModel
from secondsource.schemas.settings import ProviderSettings

_CLASSES: dict[str, type[ServedModel]] = {
    "anthropic": AnthropicModel,
    "bedrock": BedrockModel,
    "vertex": VertexModel,
    "openai": OpenAIModel,
}


def served_model(settings: ProviderSettings, sleep: Callable[[float], None] = time.sleep) -> ServedModel:
    """It makes no request, and imports no SDK, until it is asked something."""
    return _CLASSES[settings.name.partition("/")[0]](settings, sleep=sleep)
