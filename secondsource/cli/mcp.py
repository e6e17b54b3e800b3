"""`secondsource mcp`: the fact_check tool, served to an agent."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from secondsource.cli.groups import takes_groups
from secondsource.cli.options import EvidenceOptions
from secondsource.schemas.errors import InputError


def _entered(project: Path | None) -> Path | None:
    if project:
        os.chdir(project)
    return project


@takes_groups
def mcp(
    evidence: EvidenceOptions,
    readable: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A folder whose files the agent may name. May repeat."),
    ] = None,
    own_sources: Annotated[
        bool | None,
        typer.Option(
            "--own-sources/--no-own-sources",
            help="Let the agent's own sources pass a claim, or refuse them. By default, beside other "
            "evidence, such a claim goes to a person.",
        ),
    ] = None,
    editorial: Annotated[
        bool, typer.Option("--editorial", help="Honour the agent's editorial marks.")
    ] = False,
    reader: Annotated[
        bool | None,
        typer.Option(
            "--reader/--no-reader",
            help="Let the agent read its own text where no model is configured, or forbid it. "
            "The setting caller_reads can forbid it too.",
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="Serve HTTP on this loopback port, behind a token."),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Work in this folder, and answer no call unless evidence is named for it.",
            exists=True,
            file_okay=False,
            # Before the other options, which look for secondsource.toml.
            is_eager=True,
            callback=_entered,
        ),
    ] = None,
) -> None:
    """Serve fact_check to an agent over MCP. The agent cannot change the evidence or the profile."""
    from secondsource.tool.handler import FactCheckTool
    from secondsource.tool.server import serve_http, serve_stdio
    from secondsource.tool.service import Service

    today = evidence.day

    @contextmanager
    def open_tool() -> Iterator[FactCheckTool]:
        if project:
            _require_evidence(evidence)
        with evidence.checker() as checker:
            yield FactCheckTool(
                checker,
                readable=readable or (),
                own_sources=own_sources,
                editorial=editorial,
                reader=reader,
                today=today,
            )

    service = Service(open_tool, _models_needed(evidence))
    if port is None:
        serve_stdio(service)
    else:
        serve_http(service, port)


def _require_evidence(named: EvidenceOptions) -> None:
    """With none, the agent's own sources would decide, which nobody who enables a plugin has chosen."""
    if not (named.brain or named.db or named.source or named.record or named.web):
        raise InputError(
            f"No evidence is named for {Path.cwd()}. Run `secondsource init` there, name a brain, db, "
            "sources or records in secondsource.toml, then restart the server (/mcp in Claude Code)."
        )


def _models_needed(evidence: EvidenceOptions) -> list[Callable[[], object]]:
    """Those that nearly every check will use. Against tables or a brain, only some wordings need one."""
    from secondsource.tools.models.embedding import load_embedding
    from secondsource.tools.models.entailment import load_entailment

    settings = evidence.settings
    if evidence.reader is None and (evidence.source or evidence.web):
        return [partial(load_entailment, settings.models.entailment), load_embedding]
    return []
