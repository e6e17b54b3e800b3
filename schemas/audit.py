"""The audit log: where it goes, and what one line holds."""

from typing import Literal

from pydantic import Field

from secondsource.schemas.base import Seconds, Value
from secondsource.schemas.report import Severity


class AuditSettings(Value):
    url: str = Field(default="", pattern=r"^$|^https?://[^/\s@]+(/\S*)?$")
    """Where lines are POSTed. With none, they only stay on disk."""
    token_header: str = Field(default="Authorization", pattern=r"^[A-Za-z][A-Za-z0-9-]*$")
    """Carries SECONDSOURCE_AUDIT_TOKEN: after "Bearer" in Authorization, and bare in any other."""
    timeout: Seconds = Field(default=5, gt=0)
    """Seconds that one request may take."""


class AuditLine(Value):
    version: Literal[1] = 1
    id: str
    """Unique, and the same each time that the line is sent."""
    time: str
    """In UTC, as ISO 8601."""
    tool_version: str
    profile: str
    page: str
    round: int
    check_id: str
    severity: Severity
    location: str
    problem: str
    fix: str
    snippet: str
    writer: str
