"""The options that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer


class Engine(StrEnum):
    AUTO = "auto"
    LOCAL = "local"
    CLAUDE = "claude"


EngineOption = Annotated[
    Engine | None,
    typer.Option(
        "--engine", help="Who reads the text. auto, the default, is claude where ANTHROPIC_API_KEY is set."
    ),
]
ExtractOnly = Annotated[
    bool,
    typer.Option("--extract-only", help="List and triage the claims, but check none. Needs no evidence."),
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Reuse no verdict, model reply or web page.")]
Web = Annotated[
    bool,
    typer.Option("--web", help="Search the web for public claims, follow links and probe stale figures."),
]
