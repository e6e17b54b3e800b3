"""`secondsource demo`: a real check of the bundled example, before and after it is mended."""

import json
import shlex
from datetime import date
from pathlib import Path

import typer

EXAMPLE = Path(__file__).parents[1] / "example"

_TODAY = date(2026, 6, 1)
_FAULTY = {
    "sales.md": "An agent's query joined each order to its lines. Running it again only repeats the slip.",
    "report.md": "An agent wrote this briefing from its notes, so it all looks true.",
}
_MENDING = "Each edit takes its value from a receipt, and the result is checked afresh."


def demo() -> None:
    """Block two faulty example reports, then mend one so that it ships.

    All are really checked, with the local engine. The first run downloads its models.
    """
    from rich.console import Console
    from rich.panel import Panel
    from rich.text import Text

    from secondsource.checker import Checker
    from secondsource.schemas.settings import Settings
    from secondsource.settings_file import load_settings
    from secondsource.tools.files import read_text
    from secondsource.views.terminal import render_report

    console = Console()
    # The user's other settings describe their own brain, not this one.
    settings = Settings(models=load_settings().models)
    surprises = []
    with (
        Checker(EXAMPLE / "brain", engine="local", settings=settings) as notes,
        Checker(db=EXAMPLE / "shop", engine="local", settings=settings) as shop,
    ):
        for name, introduction in _FAULTY.items():
            text, queries = read_text(EXAMPLE / name), (EXAMPLE / name).with_suffix(".json")
            if queries.exists():
                report = shop.check(text, today=_TODAY, produced_by=json.loads(read_text(queries)))
            else:
                report = notes.check(text, today=_TODAY)
            console.print(Panel(Text(introduction), title=name, title_align="left"), "")
            console.print(render_report(report, text), "")
            if report.decision != "block":
                surprises.append(f"{name} should block, but the decision is {report.decision}.")
        mended = notes.refine(text, rounds=1, today=_TODAY)
        console.print(
            Panel(Text(_MENDING), title=f"secondsource fix {name} -o mended.md", title_align="left"), ""
        )
        console.print(render_report(mended.report, mended.text, text), "")
        if mended.report.decision != "ship":
            surprises.append(f"{name} should ship once mended, but the decision is {mended.report.decision}.")
    if surprises:
        typer.echo(f"secondsource: The demo failed. {' '.join(surprises)}", err=True)
        raise typer.Exit(1)
    command = ["secondsource", "check", str(EXAMPLE / "report.md"), "--brain", str(EXAMPLE / "brain")]
    typer.echo(f"Check it yourself, then try your own:\n  {shlex.join(command)} --engine local")
