"""The options with which `eval` commands name evidence and seed a suite."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.cli.options import Dbt, EvidenceOptions, day_of
from secondsource.schemas.errors import InputError

if TYPE_CHECKING:
    from secondsource.outputs import Inputs


@dataclass(frozen=True)
class CaseEvidence:
    """Unlike a check, a case names at most one brain and one database."""

    brain: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A gbrain folder or an Obsidian vault.")
    ] = None
    db: Annotated[
        str | None, typer.Option(metavar="PATH|URL", help="A table file, a folder or a database.")
    ] = None
    source: Annotated[list[str] | None, typer.Option(metavar="PATH", help="A text. May repeat.")] = None
    record: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A JSON record. May repeat.")] = (
        None
    )
    today: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="The date that now means in the cases.")
    ] = None
    dbt: Dbt = None

    @property
    def is_named(self) -> bool:
        return bool(self.brain or self.db or self.source or self.record)

    @property
    def day(self) -> date | None:
        return day_of(self.today)

    @property
    def title(self) -> str:
        """For a suite that is seeded from it."""
        store = self.brain or self.db
        return Path(store).resolve().name if store and "://" not in str(store) else "seeded faults"

    def inputs(self, *files: Path | str, state: Path | None = None) -> "Inputs":
        """With the other files that the command reads."""
        from secondsource.graphstore.dbt.files import manifest_files
        from secondsource.outputs import Inputs

        files += tuple(manifest_files(self.dbt))
        sources = [*(self.source or ()), *map(str, self.record or ())]
        brains, databases = [self.brain] if self.brain else [], [self.db] if self.db else []
        return Inputs(brains, databases, sources, files, state=state)

    def or_defaults(self) -> "CaseEvidence":
        """Where no option names any evidence, that of secondsource.toml."""
        if self.is_named:
            return self
        named = EvidenceOptions()
        brains, dbs = named.brain or [], named.db or []
        if len(brains) > 1 or len(dbs) > 1:
            raise InputError("A case has one brain and one database at most. Choose with --brain or --db.")
        brain, db = next(iter(brains), None), next(iter(dbs), None)
        return replace(self, brain=brain, db=db, source=named.source, record=named.record)


@dataclass(frozen=True)
class Seeding:
    evidence: CaseEvidence
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="The same seed gives the same suite.")] = 0
    kind: Annotated[
        list[str] | None,
        typer.Option("--kind", metavar="KIND", help="Seed only this kind of fault. May repeat."),
    ] = None

    @property
    def is_asked_for(self) -> bool:
        return bool(
            self.evidence.is_named or self.evidence.today or self.evidence.dbt or self.seed or self.kind
        )

    def write(self, folder: Path, documents: list[Path], limit: int) -> Path:
        from secondsource.evals.seeding import seed
        from secondsource.settings_file import load_settings

        evidence = self.evidence.or_defaults()
        evidence.inputs(*documents).protect(folder / "cases.jsonl")
        return seed(
            folder,
            documents=documents,
            brain=evidence.brain,
            db=evidence.db,
            sources=evidence.source or (),
            records=evidence.record or (),
            seed=self.seed,
            limit=limit,
            kinds=self.kind or (),
            today=evidence.day,
            settings=load_settings().with_dbt(evidence.dbt),
        )
