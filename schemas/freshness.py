"""How long a fact about the outside world is trusted, and where it is looked up again."""

from typing import Annotated, Literal

from pydantic import Field

from secondsource.schemas.base import Value
from secondsource.schemas.report import Severity

Days = Annotated[int, Field(ge=0)]
Endpoint = Literal["github", "pypi", "pypi_downloads", "npm", "npm_downloads", "crates"]


class Windows(Value):
    """Days for which evidence stays fresh. With 0, a claim is probed at every check."""

    stars: Days = 7
    """And a repository's forks."""
    downloads: Days = 7
    followers: Days = 7
    version: Days = 7
    benchmark: Days = 30
    affiliation: Days = 30
    """And endorsement."""
    role: Days = 90
    """Who founded something, or holds a role in it."""
    used_by: Days = 0


class FreshnessSettings(Value):
    windows: Windows = Windows()
    endpoints: dict[Endpoint, Annotated[str, Field(pattern=r"^https?://\S+$")]] = Field(default_factory=dict)
    """Base URLs. The package indexes have no default."""
    expired_severity: Severity = "P2"
    """For an expired claim that is not probed, as when the web is off."""
