"""`secondsource doctor`: fetches the local models that are missing, and tries the model that reads."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from secondsource.cli.options import EngineOption, ModelOption
from secondsource.cli.status import Status
from secondsource.schemas.errors import InputError, ModelUnavailable

if TYPE_CHECKING:
    from secondsource.schemas.settings import ProviderSettings, Settings


class _Model(NamedTuple):
    role: str
    name: str
    find: Callable[[], object]
    load: Callable[[], object]
    unless: str = ""
    """Why it is not fetched now, if it is not."""


def doctor(
    fetch: Annotated[
        bool, typer.Option(help="Fetch what is missing and try each model, or only show.")
    ] = True,
    multilingual: Annotated[
        bool, typer.Option("--multilingual", help="Also fetch the multilingual entailment model (570 MB).")
    ] = False,
    engine: EngineOption = None,
    model: ModelOption = None,
) -> None:
    """Fetch the models that the engine needs, and try the one that reads on a true and a false claim.

    After this, the local engine needs no network. The two claims are invented: nothing of yours is sent.
    """
    from secondsource.destinations import allowed_settings
    from secondsource.engines import named_model
    from secondsource.tools.files import cache_folder
    from secondsource.views.wording import one_line

    failed = False
    settings = allowed_settings(False, engine, model)
    reader = named_model(engine, model, settings)
    for local in _models(multilingual, settings, is_local=reader is None):
        absent = "optional" if local.unless else "missing"
        state, problem = "present" if local.find() else absent, None
        if fetch and not local.unless:
            try:
                local.load()
                state = "fetched" if state == "missing" else state
            except ModelUnavailable as error:
                state, problem, failed = "failed", error, True
        hint = f" ({local.unless})" if state == "optional" else ""
        typer.echo(f"{local.role:<14}{state:<10}{one_line(local.name)}{hint}")
        if problem:
            typer.echo(f"secondsource: {one_line(str(problem))}", err=True)
    key = "present" if os.environ.get("ANTHROPIC_API_KEY") else "optional"
    typer.echo(f"{'Claude key':<14}{key:<10}ANTHROPIC_API_KEY")
    if reader:
        failed |= not _show_reader(reader, settings, is_tried=fetch and not failed)
    typer.echo(f"\nModels are kept in {one_line(str(cache_folder() / 'models'))}")
    if failed:
        raise typer.Exit(Status.INCOMPLETE)


def _show_reader(reader: "ProviderSettings", settings: "Settings", is_tried: bool) -> bool:
    """Returns whether all is well. A model that lacks a key or an extra is shown, but not tried."""
    from secondsource.destinations import model_destination
    from secondsource.engines import open_model
    from secondsource.trial import FALSE_CLAIM, TRUE_CLAIM, try_model
    from secondsource.views.wording import one_line

    name = one_line(reader.name)
    try:
        model = open_model(reader)
    except InputError as error:
        typer.echo(f"{'Reader':<14}{'missing':<10}{name}")
        typer.echo(f"secondsource: {one_line(str(error))}", err=True)
        # An image is built with `doctor --engine claude` before there is any key.
        return not is_tried or reader.section == "claude"
    with closing(model):
        typer.echo(f"{'Reader':<14}{'named':<10}{name}, at {one_line(model_destination(reader.name))}")
        if not is_tried:
            return True
        trial = try_model(model, settings)
    typer.echo(f"{'True claim':<14}{'confirmed' if trial.confirmed else 'failed':<10}{TRUE_CLAIM}")
    typer.echo(f"{'False claim':<14}{'refuted' if trial.refuted else 'failed':<10}{FALSE_CLAIM}")
    if not trial.is_passed:
        typer.echo(f"secondsource: {one_line(trial.problem)}", err=True)
    return trial.is_passed


def _models(multilingual: bool, settings: "Settings", is_local: bool) -> list[_Model]:
    from secondsource.schemas.settings import ModelSettings
    from secondsource.tools.models.embedding import EMBEDDING_MODEL, find_embedding, load_embedding
    from secondsource.tools.models.entailment import load_entailment
    from secondsource.tools.models.entailment_files import find_entailment
    from secondsource.tools.models.pipeline import find_pipeline, load_pipeline

    def pipeline(role: str, name: str) -> _Model:
        return _Model(role, name, partial(find_pipeline, name), partial(load_pipeline, name))

    def entailment(role: str, name: str, unless: str) -> _Model:
        return _Model(role, name, partial(find_entailment, name), partial(load_entailment, name), unless)

    names, default = settings.models, ModelSettings().spacy
    unused = "" if is_local else "only the local engine uses it; fetch it with --engine local"
    on_demand = "" if multilingual else "fetched on first use, or with --multilingual"
    return [
        pipeline("spaCy", names.spacy),
        # The pre-flight takes its dictionary from the default pipeline, whichever one parses.
        *([pipeline("Dictionary", default)] if names.spacy != default else []),
        _Model("Embedding", EMBEDDING_MODEL, find_embedding, load_embedding),
        entailment("Entailment", names.entailment, unused),
        entailment("Multilingual", names.multilingual_entailment, on_demand),
    ]
