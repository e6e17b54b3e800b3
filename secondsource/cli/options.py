"""The options that several commands share."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from secondsource.checker import Checker
    from secondsource.outputs import Inputs
    from secondsource.schemas.settings import ProviderSettings, Settings

_log = logging.getLogger(__name__)


class Engine(StrEnum):
    AUTO = "auto"
    LOCAL = "local"
    CLAUDE = "claude"


EngineOption = Annotated[
    Engine | None,
    typer.Option(
        "--engine",
        help="Who reads the text. auto, the default, is the model that is named, or else claude where "
        "ANTHROPIC_API_KEY is set.",
    ),
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="PROVIDER/NAME",
        help="The model that reads: at anthropic, bedrock, vertex, or openai for any compatible server.",
    ),
]
ExtractOnly = Annotated[
    bool,
    typer.Option("--extract-only", help="List and triage the claims, but check none. Needs no evidence."),
]
NoCache = Annotated[
    bool, typer.Option("--no-cache", help="Reuse no verdict, model reply, web page or warehouse's profile.")
]
Web = Annotated[
    bool,
    typer.Option("--web", help="Search the web for public claims, follow links and probe stale figures."),
]
Dbt = Annotated[
    str | None,
    typer.Option(metavar="PATH", help="A dbt project or its manifest, whose definitions apply to --db."),
]
Lang = Annotated[str | None, typer.Option(metavar="en|es", help="The text's language. Detected by default.")]
ProducedBy = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="JSON that says how the text was made. That path is no check."),
]
Claims = Annotated[Path | None, typer.Option(metavar="FILE", help="JSON with the producer's own claims.")]
_Item = TypeVar("_Item")


def _state_or_default(context: typer.Context, state: Path) -> Path:
    from secondsource.settings_file import load_defaults

    source = context.get_parameter_source("state")
    is_given = source is not None and source.name == "COMMANDLINE"
    return state if is_given else Path(load_defaults().state or state)


State = Annotated[
    Path,
    typer.Option(
        metavar="DIR", help="Where runs, decisions and the audit log are kept.", callback=_state_or_default
    ),
]


def read_list(path: Path | None, shape: type[list[_Item]]) -> list[_Item]:
    from secondsource.tools.files import read_text
    from secondsource.validation import parsed_json, validated

    return [] if path is None else validated(shape, parsed_json(read_text(path), str(path)), str(path))


def day_of(today: str | None) -> date | None:
    from secondsource.validation import parsed_date

    return None if today is None else parsed_date(today, "--today")


@dataclass
class EvidenceOptions:
    """What a command needs to open a checker. See `takes_groups`."""

    brain: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A gbrain folder or an Obsidian vault. May repeat."),
    ] = None
    db: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH|URL", help="A table file, a folder of them, or a database. May repeat."),
    ] = None
    source: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="A file, folder or glob of transcripts, briefs or other texts. May repeat."
        ),
    ] = None
    record: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A JSON record. May repeat.")] = (
        None
    )
    dbt: Dbt = None
    web: Web = False
    profile: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="A publishing profile.")] = None
    today: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The date that now means.")] = None
    we: Annotated[str | None, typer.Option(metavar="NAME", help='The page that "we" means.')] = None
    engine: EngineOption = None
    model: ModelOption = None
    state: State = Path(".secondsource")
    no_cache: NoCache = False

    def __post_init__(self) -> None:
        """What no option names is taken from secondsource.toml."""
        from secondsource.destinations import require_allowed
        from secondsource.settings_file import find_settings, load_defaults

        others = any((self.brain, self.source, self.record, self.web, self.profile))
        self.is_named_by_options = others or bool(self.db)
        self.names_only_servers = not (others or self.we) and all("://" in each for each in self.db or [""])
        defaults = load_defaults()
        offered: dict[str, Any] = {
            "brain": [Path(each) for each in defaults.brain],
            "db": list(defaults.db),
            "source": list(defaults.sources),
            "record": [Path(each) for each in defaults.records],
            "profile": defaults.profile,
        }
        taken = {name: value for name, value in offered.items() if value and not getattr(self, name)}
        if taken:
            _log.info("Taking --%s from %s", ", --".join(taken), find_settings())
        require_allowed(taken.get("db", ()), taken.get("profile"))
        vars(self).update(taken)

    @property
    def day(self) -> date | None:
        return day_of(self.today)

    @property
    def settings(self) -> "Settings":
        from secondsource.destinations import allowed_settings

        settings = allowed_settings(self.web, self.engine, self.model).with_dbt(self.dbt)
        return settings.model_copy(update={"we": self.we} if self.we else {})

    @property
    def reader(self) -> "ProviderSettings | None":
        """The model that reads, or None for the local engine."""
        from secondsource.engines import named_model

        return named_model(self.engine, self.model, self.settings)

    def inputs(self, *files: Path | None, added: Sequence[str] = ()) -> "Inputs":
        """With the other files that the command reads, and the sources that a review has added."""
        from secondsource.graphstore.dbt.files import manifest_files
        from secondsource.outputs import Inputs

        sources = [*(self.source or ()), *map(str, self.record or ()), *added]
        files += tuple(manifest_files(self.dbt))
        return Inputs(self.brain or (), self.db or (), sources, files, self.profile, self.state)

    def checker(self, *more_sources: str) -> "Checker":
        from secondsource.checker import Checker

        return Checker(
            self.brain or None,
            db=self.db,
            sources=[*(self.source or ()), *more_sources],
            records=self.record,
            web=self.web,
            profile=self.profile,
            state=self.state,
            engine=self.engine.value if self.engine else None,
            model=self.model,
            settings=self.settings,
            use_cache=not self.no_cache,
        )
