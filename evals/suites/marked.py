"""Reports in which a statement is marked {{true wording}} or {{true wording || false wording || kind}}."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from secondsource.evals.suites.case import TRUE, Case, Span
from secondsource.graphstore.graph.brain import frontmatter
from secondsource.schemas.errors import InputError
from secondsource.tools.documents import front_matter
from secondsource.tools.files import read_text
from secondsource.tools.limits import DOCUMENT

_MARK = re.compile(r"\{\{((?:(?!\{\{).)+?)\}\}", re.S)
_LINE_END = re.compile(r"\r\n?")
_SINGLE = ("brain", "db", "dbt", "lang", "today")
_SEVERAL = ("sources", "records")
_EVIDENCE_KEY = re.compile(r"^(?:brain|db|sources|records) *:", re.M)


def is_marked_up(text: str) -> bool:
    """Whether it has a mark, or front matter that names its evidence."""
    front, _, body = front_matter.split(_LINE_END.sub("\n", text))
    return bool(_MARK.search(body) or _EVIDENCE_KEY.search(front))


def versions(path: Path) -> Iterator[Case]:
    """The report as it is true, then with each fault alone."""
    written = _LINE_END.sub("\n", read_text(path))
    DOCUMENT.enforce(len(written), str(path))
    front, first_line, body = front_matter.split(written)
    if not front:
        raise InputError(f"{path} has no front matter. Name its evidence between two lines of ---.")
    shared = _evidence(front, first_line, path) | {"group": path.stem}
    text, spans, faults = _unmarked(body.lstrip("\n"), path)

    def version(name: object, **own: object) -> Case:
        return Case.model_validate(shared | {"id": f"{path.stem}#{name}"} | own)

    yield version("clean", text=text, label="supported", spans=spans)
    for true, wording, kind in faults:
        why = f"The true wording is “{text[true.start : true.end]}”."
        span = Span(start=true.start, end=true.start + len(wording), kind=kind, mark=true.mark, why=why)
        faulty = text[: true.start] + wording + text[true.end :]
        yield version(true.mark, text=faulty, label="unsupported", spans=[span])


def _unmarked(body: str, path: Path) -> tuple[str, list[Span], list[tuple[Span, str, str]]]:
    """The true text, the span of each mark, and each fault as its span, its wording and its kind."""
    text, spans, faults = "", list[Span](), list[tuple[Span, str, str]]()
    for index, piece in enumerate(_MARK.split(body)):
        is_a_mark = index % 2 == 1
        if is_a_mark:
            piece, *false = (part.strip() for part in piece.split("||"))
            spans.append(Span(start=len(text), end=len(text) + len(piece), kind=TRUE, mark=len(spans)))
            if len(false) == 2:
                faults.append((spans[-1], false[0], false[1]))
            elif false:
                raise InputError(f"{path}: write the mark at “{piece}” as {{{{true || false || kind}}}}.")
        elif "{{" in piece:
            opening = piece[piece.index("{{") :][:40]
            raise InputError(f"{path}: the mark at “{opening}” is not closed. End it with }}}}.")
        text += piece
    return text, spans, faults


def _evidence(front: str, first_line: int, path: Path) -> dict[str, Any]:
    """The keys of a case that the front matter gives."""
    try:
        named = frontmatter.load(front, first_line)
    except frontmatter.BrokenFrontmatter as error:
        raise InputError(f"{path} {error}") from error

    def value(node: frontmatter.Node) -> str:
        if not isinstance(node.content, str):
            raise InputError(f"{path}, line {node.first}: give one value here, not a list or a set of keys.")
        return node.content

    evidence: dict[str, Any] = {key: value(named[key]) for key in _SINGLE if key in named}
    for key in _SEVERAL:
        if (node := named.get(key)) and node.content:
            listed = node.content if isinstance(node.content, list) else [node]
            evidence[key] = [{"path": value(each)} for each in listed]
    return evidence
