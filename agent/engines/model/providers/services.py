"""The providers by name: where each is, and what its messages call things. It imports no SDK."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec

from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import ProviderSettings


@dataclass(frozen=True)
class Service:
    title: str
    speaker: str
    """Who answers, as the subject of a sentence."""
    url_variable: str
    usual_url: Callable[[], str]
    credentials: str
    """What to check when they are refused."""
    secret_variable: str
    needs: tuple[str, ...] = ()
    """A package that the provider's extra installs, and then the modules below it."""

    @property
    def own_url(self) -> str:
        """The address that the user has put in the place of the usual one, if any."""
        return variable(self.url_variable)

    @property
    def url(self) -> str:
        return self.own_url or self.usual_url()


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def aws_region() -> str:
    if not (region := variable("AWS_REGION") or variable("AWS_DEFAULT_REGION")):
        raise InputError("Bedrock needs a region. Set AWS_REGION.")
    return region


def google_setting(name: str) -> str:
    if not variable(name):
        raise InputError(
            "Vertex AI needs a project and a region. Set ANTHROPIC_VERTEX_PROJECT_ID and CLOUD_ML_REGION."
        )
    return variable(name)


def _vertex_url() -> str:
    region = google_setting("CLOUD_ML_REGION")
    hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
    return f"https://{hosts.get(region, f'{region}-aiplatform')}.googleapis.com/v1"


SERVICES = {
    "anthropic": Service(
        title="Anthropic",
        speaker="Claude",
        url_variable="ANTHROPIC_BASE_URL",
        usual_url=lambda: "https://api.anthropic.com",
        credentials="ANTHROPIC_API_KEY",
        secret_variable="ANTHROPIC_API_KEY",
    ),
    "bedrock": Service(
        title="Amazon Bedrock",
        speaker="Claude",
        url_variable="ANTHROPIC_BEDROCK_BASE_URL",
        usual_url=lambda: f"https://bedrock-runtime.{aws_region()}.amazonaws.com",
        credentials="your AWS credentials",
        secret_variable="AWS_BEARER_TOKEN_BEDROCK",
        needs=("boto3",),
    ),
    "vertex": Service(
        title="Vertex AI",
        speaker="Claude",
        url_variable="ANTHROPIC_VERTEX_BASE_URL",
        usual_url=_vertex_url,
        credentials="your Google credentials",
        secret_variable="CLOUDSDK_AUTH_ACCESS_TOKEN",
        needs=("google", "google.auth"),
    ),
    "openai": Service(
        title="OpenAI",
        speaker="The model",
        url_variable="OPENAI_BASE_URL",
        usual_url=lambda: "https://api.openai.com/v1",
        credentials="OPENAI_API_KEY",
        secret_variable="OPENAI_API_KEY",
    ),
}


def service_of(model: str) -> Service:
    """The service of a model that is named as PROVIDER/NAME."""
    provider, _, name = model.partition("/")
    if provider not in SERVICES or not name.strip():
        raise InputError(
            f'"{model}" names no model. Write PROVIDER/NAME, where the provider is one of '
            f"{', '.join(SERVICES)}. For Ollama, vLLM or llama.cpp it is openai, with OPENAI_BASE_URL."
        )
    return SERVICES[provider]


def may_cut_prompts(model: ProviderSettings) -> bool:
    """Claude and OpenAI's own API refuse a prompt that is too long. Another server may shorten it."""
    return bool(service_of(model.name).own_url) and not model.is_claude


def require_extra(provider: str) -> None:
    service = SERVICES[provider]
    if not all(map(find_spec, service.needs)):
        raise InputError(f'{service.title} needs an extra. Run: pip install "secondsource[{provider}]"')
