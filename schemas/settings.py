"""What a user can set in secondsource.toml."""

import os
from typing import Annotated, ClassVar, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, Field

from secondsource.schemas.audit import AuditSettings
from secondsource.schemas.base import Seconds, Value
from secondsource.schemas.errors import InputError
from secondsource.schemas.freshness import FreshnessSettings


class _Requests(Value):
    effort: Literal["low", "medium", "high"] = "medium"
    """How hard Claude thinks."""
    budget: int = Field(default=500_000, gt=0)
    """Tokens, in and out, that one check may use."""
    concurrency: int = Field(default=4, ge=1, le=64)
    """Requests in flight at once."""
    timeout: Seconds = Field(default=300, gt=0)
    """Seconds that one request may take."""


class ClaudeSettings(_Requests):
    model: str = "claude-sonnet-5-5"


class ProviderSettings(_Requests):
    """The model that reads. For Claude, at any provider, a key that is left out is taken from [claude]."""

    name: str = ""
    """PROVIDER/NAME, such as "openai/gpt-oss:20b"."""
    section: ClassVar[str] = "model"

    @property
    def is_claude(self) -> bool:
        """Any other model must show that it can read, and its server that it cuts no prompt short."""
        return "claude" in self.name.lower() and not self.name.startswith("openai/")


class ClaudeEngineSettings(ProviderSettings):
    """[claude], in the form of [model]."""

    section: ClassVar[str] = "claude"

    @property
    def is_claude(self) -> bool:
        return True


class ModelSettings(Value):
    spacy: str = "en_core_web_sm"
    """A spaCy pipeline's name or folder."""
    entailment: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    """An entailment model's name on the Hugging Face hub, or its folder."""
    multilingual_entailment: str = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    """The same, for Spanish."""


def _known_zone(name: str) -> str:
    # A system may also list "localtime", which a database would read as its own zone or not at all.
    if name not in available_timezones() - {"localtime"}:
        raise ValueError(f'{name!r} is not a time zone. Give an IANA name, such as "America/New_York"')
    return name


class TableSettings(Value):
    """What a schema cannot say."""

    metrics: dict[str, str] = Field(default_factory=dict)
    """Such as revenue = "sum of orders.total where orders.status is not void"."""
    synonyms: dict[str, str] = Field(default_factory=dict)
    """A word of the reports, and the table, column, metric or value that it means."""
    joins: dict[str, str] = Field(default_factory=dict)
    """Such as "orders.buyer" = "people.id": many rows on the left, one on the right."""
    dbt: str | None = Field(default=None, min_length=1)
    """A dbt project's folder, its target folder, or one of its manifests."""
    fiscal_year_starts: int = Field(default=1, ge=1, le=12)
    """A month."""
    time_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    """The zone in which reports count their days, by its IANA name."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February, where a column's own dates do not show it."""
    decimal_mark: Literal[".", ","] | None = None
    """Whether 1.234 or 1,234 is a little over one, where a column's own numbers do not show it."""
    timeout: Seconds = Field(default=30, gt=0)
    """Seconds that one query may take."""
    planner_tokens: int = Field(default=8000, ge=500)
    """About how much of a wide store a model is shown at first. Asking for more may double it."""


Rank = Literal[
    "primary", "documentation", "wikipedia", "journalism", "database", "research", "archive", "community",
    "unranked", "social",
]  # fmt: skip
"""Kinds of site, best first."""


class WebSettings(Value):
    provider: Literal["wikipedia", "brave", "searxng", "anthropic"] = "wikipedia"
    contact: str = ""
    """An address for the User-Agent. Wikimedia allows far more requests to those who give one."""
    wikipedia_url: str = "https://{lang}.wikipedia.org"
    brave_url: str = "https://api.search.brave.com"
    searxng_url: str = ""
    anthropic_url: str = "https://api.anthropic.com"
    anthropic_model: str = "claude-sonnet-5-5"
    wayback_url: str = "https://archive.org"
    results: int = Field(default=5, ge=1, le=20)
    """Pages read for each query."""
    concurrency: int = Field(default=16, ge=1, le=64)
    """Requests in flight at once."""
    pace: Seconds = Field(default=0.3, ge=0)
    """Seconds between the starts of two requests to one host."""
    search_pace: Seconds | None = Field(default=None, ge=0)
    """The same for the search provider. By default, what its documented limit allows."""
    timeout: Seconds = Field(default=20, gt=0)
    """Seconds that one request may take, to its last byte."""
    max_bytes: int = Field(default=10_000_000, gt=0)
    """The size of a response, once decompressed."""
    max_retry_after: Seconds = Field(default=90, ge=0)
    """The longest Retry-After that is waited for, in seconds. A limit by the minute can ask for 60."""
    cache_hours: float = Field(default=24, ge=0, allow_inf_nan=False)
    private_hosts: tuple[str, ...] = ()
    """Hosts, as "name" or "name:port", that may be fetched although their address is not public."""
    private_names: tuple[str, ...] = ()
    """Words that keep a claim from ever becoming a query, such as a project's code name."""
    public_names: tuple[str, ...] = ()
    """Names that may be searched for although the user's own evidence holds them."""
    ranks: dict[Rank, tuple[str, ...]] = Field(default_factory=dict)
    """Domains for each kind of site. They take precedence over the built-in ones."""
    owners: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """An organisation's name, and the domains that it owns."""


class Settings(Value):
    engine: Literal["auto", "local", "claude"] = "auto"
    caller_reads: bool = True
    """Whether an agent that calls the tool may read its own text where no model is configured."""
    we: str | None = None
    """The page that "we" means where the text does not say."""
    partial_relations: tuple[str, ...] = ()
    """Relations that the brain records only in part: a count or an absence of them proves nothing."""
    web: WebSettings = WebSettings()
    claude: ClaudeSettings = ClaudeSettings()
    model: ProviderSettings = ProviderSettings()
    models: ModelSettings = ModelSettings()
    tables: TableSettings = TableSettings()
    audit: AuditSettings = AuditSettings()
    freshness: FreshnessSettings = FreshnessSettings()

    def with_dbt(self, place: str | os.PathLike[str] | None) -> "Settings":
        """These settings, with another dbt project if one is given."""
        if place is None:
            return self
        if not os.fspath(place):
            raise InputError("The dbt project's path is empty. Give its folder or its manifest.json.")
        path = os.path.abspath(os.path.expanduser(place))  # noqa: PTH100, PTH111 (Path raises on ~nobody)
        return self.model_copy(update={"tables": self.tables.model_copy(update={"dbt": path})})


Places = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Defaults(Value):
    """What a check uses where its own arguments are silent. Paths are relative to the file."""

    brain: Places = ()
    db: Places = ()
    sources: Places = ()
    records: Places = ()
    profile: str | None = None
    state: str | None = None
