"""A fact checker that an AI agent calls before it ships a report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from secondsource.agent.protocols import Model
    from secondsource.checker import Checker, fact_check
    from secondsource.gating import gated
    from secondsource.preflight import pre_flight_check
    from secondsource.schemas.errors import EngineError, InputError, SecondsourceError
    from secondsource.schemas.report import NotShippable, Report, Usage
    from secondsource.schemas.settings import Settings
    from secondsource.tool.handler import FactCheckTool

__all__ = [
    "Checker",
    "EngineError",
    "FactCheckTool",
    "InputError",
    "Model",
    "NotShippable",
    "Report",
    "SecondsourceError",
    "Settings",
    "Usage",
    "fact_check",
    "gated",
    "pre_flight_check",
]

_HOMES = {
    "Checker": "checker",
    "fact_check": "checker",
    "FactCheckTool": "tool.handler",
    "Model": "agent.protocols",
    "gated": "gating",
    "pre_flight_check": "preflight",
    "EngineError": "schemas.errors",
    "InputError": "schemas.errors",
    "SecondsourceError": "schemas.errors",
    "NotShippable": "schemas.report",
    "Report": "schemas.report",
    "Usage": "schemas.report",
    "Settings": "schemas.settings",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
