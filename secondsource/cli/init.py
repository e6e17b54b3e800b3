"""`secondsource init`: a starter settings file."""

from importlib.resources import files
from pathlib import Path

import typer

from secondsource.schemas.errors import InputError


def init() -> None:
    """Write a starter secondsource.toml in this folder."""
    from secondsource.settings_file import FILE_NAME, find_settings
    from secondsource.tools.files import replacing

    path, above = Path(FILE_NAME), find_settings()
    if path.exists():
        raise InputError(f"{path} is already here. Edit it, or move it away to start again.")
    starter = (files("secondsource") / "data" / "starter.toml").read_bytes()
    try:
        with replacing(path, 0o666) as draft:
            draft.write(starter)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Run this in a folder of yours.") from error
    typer.echo(f"Wrote {path}. Name your evidence in it, then run: secondsource check report.md")
    if above:
        typer.echo(f"In this folder it takes the place of {above}.")
