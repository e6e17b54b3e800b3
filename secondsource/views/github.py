"""Annotations as GitHub Actions' workflow commands. No outside text can end one, or start another."""

from collections.abc import Iterator, Mapping

from secondsource.views.annotations import Annotated, Region
from secondsource.views.wording import one_line, printable

_COMMANDS = {"error": "error", "note": "notice"}
_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def render_commands(document: Annotated) -> Iterator[str]:
    """One line each. A message names its file too, since the job's log shows nothing else of a command."""
    file = {"file": document.name} if document.path else {}
    for each in document.annotations:
        lines = _lines(each.regions[0]) if each.regions else {}
        where = ":".join([document.name, *(str(region.start.line) for region in each.regions[:1])])
        others = [f"See also line {region.start.line}." for region in each.regions[1:]]
        properties = {"title": each.rule.title, **file, **lines}
        first, *rest = each.message
        yield _command(_COMMANDS[each.level], properties, f"{where}: {first}", *rest, *others)
    for warning in document.warnings:
        yield _command("warning", file, f"{document.name}: {warning}")


def plain_line(text: str) -> str:
    """For the log. The runner takes "::" at the start of a line for a command, and "##[" anywhere in it."""
    line = one_line(text).replace("##[", "## [")
    return f"> {line}" if line.startswith("::") else line


def _lines(region: Region) -> dict[str, int]:
    start, end = region
    # GitHub takes columns only within one line, and its last column is the last character's.
    columns = {"col": start.column, "endColumn": max(end.column - 1, start.column)}
    return {"line": start.line, "endLine": end.line, **(columns if start.line == end.line else {})}


def _command(name: str, properties: Mapping[str, object], *lines: str) -> str:
    listed = ",".join(
        f"{key}={printable(str(value).translate(_IN_PROPERTIES))}" for key, value in properties.items()
    )
    message = "\n".join(map(plain_line, lines)).translate(_IN_MESSAGES)
    return f"::{f'{name} {listed}'.rstrip(' ')}::{message}"
