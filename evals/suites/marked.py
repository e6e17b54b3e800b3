"""Reports in which a statement is marked {{true wording}} or {{true wording || false wording || kind}}."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from secondsource.evals.suites.case import TRUE, Case, Span
from secondsource.schemas.errors import InputError
from secondsource.tools.files import read_text

_FRONT_MATTER = re.compile(r"---\n(.*?)^---\n+", re.S | re.M)
_MARK = re.compile(r"\{\{(.+?)\}\}", re.S)


def versions(path: Path) -> Iterator[Case]:
    """The report as it is true, then with each fault alone."""
    written = read_text(path).replace("\r\n", "\n")
    front = _FRONT_MATTER.match(written)
    if front is None:
        raise InputError(f"{path} has no front matter. Name its evidence between two lines of ---.")
    shared = _evidence(front[1], path) | {"group": path.stem}
    text, spans, faults = "", list[Span](), list[tuple[Span, str, str]]()
    for index, piece in enumerate(_MARK.split(written[front.end() :])):
        if index % 2:
            piece, *false = (part.strip() for part in piece.split("||"))
            spans.append(Span(start=len(text), end=len(text) + len(piece), kind=TRUE, mark=len(spans)))
            if len(false) == 2:
                faults.append((spans[-1], false[0], false[1]))
            elif false:
                raise InputError(f"{path}: write the mark at “{piece}” as {{{{true || false || kind}}}}.")
        text += piece

    def version(name: object, **own: object) -> Case:
        return Case.model_validate(shared | {"id": f"{path.stem}#{name}"} | own)

    yield version("clean", text=text, label="supported", spans=spans)
    for true, wording, kind in faults:
        why = f"The true wording is “{text[true.start : true.end]}”."
        span = Span(start=true.start, end=true.start + len(wording), kind=kind, mark=true.mark, why=why)
        faulty = text[: true.start] + wording + text[true.end :]
        yield version(true.mark, text=faulty, label="unsupported", spans=[span])


def _evidence(front: str, path: Path) -> dict[str, Any]:
    try:
        # Every value stays a string, as in a case: a date, and the language code "no".
        named = yaml.load(front, yaml.BaseLoader)
    except yaml.YAMLError:
        named = None
    if not isinstance(named, dict):
        raise InputError(f"{path}: the front matter is not a set of keys and values. Correct its YAML.")
    evidence = {key: named[key] for key in ("brain", "db", "lang", "today") if key in named}
    for key in ("sources", "records"):
        if places := named.get(key):
            evidence[key] = [{"path": each} for each in ([places] if isinstance(places, str) else places)]
    return evidence
