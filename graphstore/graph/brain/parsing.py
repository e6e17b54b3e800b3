"""One file as a record. A record depends on no other file, so it is parsed again only when it changes."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from secondsource.graphstore.graph.brain import frontmatter
from secondsource.graphstore.graph.brain.conventions import (
    FORMAT,
    PAGE,
    excess,
    slugify,
    snake_case,
    type_of_folder,
)
from secondsource.graphstore.graph.brain.frontmatter import BrokenFrontmatter, Node
from secondsource.graphstore.graph.brain.markup import (
    normalised,
    prose_and_targets,
    with_labels,
    without_hidden,
)
from secondsource.graphstore.graph.brain.timeline import ledger_rows
from secondsource.graphstore.graph.brain.values import (
    Value,
    inline_fields,
    list_items,
    strings,
    structured_lines,
    values_of,
)
from secondsource.schemas.errors import InputError
from secondsource.tools.documents import front_matter
from secondsource.tools.files import decode
from secondsource.tools.values.cell_dates import iso_date

_NOT_ATTRIBUTES = frozenset(FORMAT["bookkeeping_keys"] + FORMAT["flag_keys"] + [""])
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_TITLE = re.compile(r"^# +(\S.*)", re.MULTILINE)
_REFUSED_PATH = re.compile(r"[\[\]\x00-\x1f\x7f]")


class Record(NamedTuple):
    path: str
    slug: str
    type: str
    title: str
    """Empty if the file is not a page."""
    aliases: list[str]
    date: str
    trusted: bool
    values: list[Value]
    links: list[str]
    faults: list[tuple[str, str]]
    """What kept the file from being read in whole: the cause with its cure, and the raw text concerned."""

    def to_json(self) -> str:
        return _JSON.encode(self)

    @classmethod
    def from_json(cls, text: str) -> "Record":
        record = cls(*json.loads(text))
        record.values[:] = map(Value._make, record.values)
        return record


class Parsed(NamedTuple):
    record: Record
    text: str = ""
    """The whole file."""
    body: str = ""
    """The text after the frontmatter, on the same line numbers."""
    prose: str = ""
    """The body without code, comments or link targets."""
    broken: bool = False
    type_line: int = 0
    """The line that declares the page's type, if one does."""


def refused(path: str, fault: str, text: str = "") -> Parsed:
    """A file that makes no page."""
    slug, page_type = slugify(path.rpartition(".")[0]), type_of_folder(path.rpartition("/")[0])
    faults = [(fault, text)] if fault else []
    return Parsed(Record(path, slug, page_type, "", [], "", False, [], [], faults), broken=True)


def parse(path: str, data: bytes) -> Parsed:
    if len(data) > PAGE.most:
        return refused(path, excess(PAGE))
    try:
        written = decode(data, path)
    except InputError as error:
        return refused(path, str(error).removeprefix(f"{path} "))
    text = normalised(written)
    source, first_line, body = front_matter.split(text)
    visible = without_hidden(body)
    faults: list[tuple[str, str]] = []
    try:
        nodes = list(frontmatter.load(source, first_line).items()) if source else []
    except BrokenFrontmatter as error:
        faults.append((str(error), text))
        nodes = _salvage(source, first_line)
    if not source and front_matter.is_unclosed(text):
        faults.append(("has frontmatter that never ends. Close it with a `---` line.", text))
    broken = bool(faults)
    keys = [(snake_case(key), node) for key, node in (*nodes, *inline_fields(visible))]
    header = dict(reversed(keys))

    if path.rpartition("/")[2] in FORMAT["housekeeping_files"] and "type" not in header:
        return refused(path, "")
    slug = slugify(path.rpartition(".")[0])
    declared = slugify(_first(header, "slug"))
    if fault := _naming_fault(path, slug, declared):
        record = refused(path, fault, text).record
        return Parsed(record._replace(type=_type(path, header)), broken=True)

    faults += _malformed_rows(body, visible)
    page_type, title = _type(path, header), _title(path, header, visible)
    machine_made = (
        _first(header, "provenance") == "auto-extracted" and _first(header, "status") == "unverified"
    )
    values = [
        value
        for key, node in keys
        if key not in _NOT_ATTRIBUTES and not (machine_made and key == "status")
        for value in values_of(key, node, page_type)
    ]
    values += structured_lines(visible)
    prose, links = prose_and_targets(visible)
    trusted = not (
        machine_made or _is_flagged(header) or slug.partition("/")[0] in FORMAT["template_folders"]
    )
    record = Record(
        path,
        slug or declared,
        page_type,
        title,
        _aliases(header),
        _date(path, header),
        trusted,
        values,
        links,
        faults,
    )
    return Parsed(record, written, body, prose, broken, header["type"].first if "type" in header else 0)


def prose_of(path: str, data: bytes) -> str:
    """What `parse` gives as the prose, without the cost of the frontmatter."""
    body = front_matter.split(normalised(decode(data, path)))[2]
    return prose_and_targets(without_hidden(body))[0]


def _malformed_rows(body: str, visible: str) -> Iterator[tuple[str, str]]:
    rows = [row for row in ledger_rows(body, visible) if row.cells is None]
    lines = body.split("\n") if rows else []
    for row in rows:
        fault = f"has a malformed {row.kind} row on line {row.line}. Give it one cell for each column."
        yield fault, lines[row.line - 1]


def _salvage(source: str, first_line: int) -> list[tuple[str, Node]]:
    """The name and type from broken frontmatter, so that other pages' edges still find the page."""
    nodes: list[tuple[str, Node]] = []
    for line in re.findall(r"^(?:title|type|aliases):.*", source, re.MULTILINE):
        try:
            nodes += frontmatter.load(line, first_line).items()
        except BrokenFrontmatter:
            continue
    return nodes


def _first(header: dict[str, Node], key: str) -> str:
    return next(iter(strings(header[key])), "") if key in header else ""


def _naming_fault(path: str, slug: str, declared: str) -> str:
    if _REFUSED_PATH.search(path):
        return "has a bracket or a control character in its path. Rename it."
    if slug and declared and slug != declared:
        return f"declares the slug {declared}, but its path gives {slug}. Remove the key or move the file."
    if not (slug or declared):
        return "has no letter or digit in its name. Rename it, or give it a `slug`."
    return ""


def _type(path: str, header: dict[str, Node]) -> str:
    return with_labels(_first(header, "type")).lower() or type_of_folder(path.rpartition("/")[0])


def _title(path: str, header: dict[str, Node], visible: str) -> str:
    title = _first(header, "title")
    if not title and (heading := _TITLE.search(visible)):
        title = heading[1].strip().removesuffix(" #").strip("*")
    file_name = normalised(path.rpartition("/")[2].rpartition(".")[0])
    return " ".join(with_labels(title).split()) or file_name or path


def _aliases(header: dict[str, Node]) -> list[str]:
    written: list[str] = []
    for node in filter(None, (header.get("aliases"), header.get("alias"))):
        written += list_items(node.content) if isinstance(node.content, str) else strings(node)
    return list(dict.fromkeys(filter(None, (" ".join(alias.strip("\"'[]").split()) for alias in written))))


def _date(path: str, header: dict[str, Node]) -> str:
    *folders, name = path.lower().split("/")
    in_name = iso_date(name[:10]) if name[:1].isdigit() else ""
    if in_name and any(folder in FORMAT["dated_folders"] for folder in folders):
        return in_name
    dates = (iso_date(_first(header, key)) for key in FORMAT["date_keys"] if key in header)
    return next(filter(None, dates), in_name)


def _is_flagged(header: dict[str, Node]) -> bool:
    flags = (_first(header, key).lower() for key in FORMAT["flag_keys"] if key in header)
    return any(flag not in ("", "false", "no") for flag in flags)
