"""Annotations as a SARIF 2.1.0 log, in the part of that standard which GitHub's code scanning reads."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from secondsource.schemas.report import sha256_of
from secondsource.views.annotations import Annotated, Annotation, Region, Rule
from secondsource.views.wording import one_line

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render_sarif(documents: Sequence[Annotated]) -> Json:
    """One run for them all, since GitHub takes only one from a tool in each upload."""
    driver = {"name": "secondsource", "version": version("secondsource"), "rules": list(map(_rule, Rule))}
    warnings = [
        {"level": "warning", "message": _message(warning), "locations": [_location(document)]}
        for document in documents
        for warning in document.warnings
    ]
    run = {
        "tool": {"driver": driver},
        # A document that failed is a result. GitHub would drop all of a run that calls itself unsuccessful.
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": warnings}],
        "columnKind": "utf16CodeUnits",
        "results": [result for document in documents for result in _results(document)],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": f"{rule.title}. {rule.advice}"},
        "help": {"text": rule.advice},
        "defaultConfiguration": {"level": "error"},
    }


def _results(document: Annotated) -> Iterator[Json]:
    seen: Counter[tuple[Rule, str]] = Counter()
    for each in document.annotations:
        seen[each.rule, each.subject] += 1
        fingerprint = f"{sha256_of(f'{each.rule.id} {each.subject}')[:16]}:{seen[each.rule, each.subject]}"
        first, *others = [_location(document, region) for region in each.regions] or [_location(document)]
        related = [{"id": number, **other} for number, other in enumerate(others, 1)]
        yield {
            "ruleId": each.rule.id,
            "ruleIndex": list(Rule).index(each.rule),
            "level": each.level,
            "message": _message(*each.message),
            "locations": [first],
            # The only key that GitHub reads. A hash of the line would join all the claims of a paragraph.
            "partialFingerprints": {"primaryLocationLineHash": fingerprint},
            **({"relatedLocations": related} if related else {}),
            **_fixes(document, each),
        }


def _fixes(document: Annotated, annotation: Annotation) -> Json:
    if not (fix := annotation.fix):
        return {}
    replacement = {"deletedRegion": _region(fix.region), "insertedContent": {"text": fix.text}}
    change = {"artifactLocation": _artifact(document), "replacements": [replacement]}
    return {"fixes": [{"description": _message(fix.description), "artifactChanges": [change]}]}


def _message(*lines: str) -> Json:
    """In SARIF, square brackets make a link and braces a placeholder."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", "\n".join(map(one_line, lines)))
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(document: Annotated, region: Region | None = None) -> Json:
    lines = {"region": _region(region)} if region else {}
    return {"physicalLocation": {"artifactLocation": _artifact(document), **lines}}


def _artifact(document: Annotated) -> Json:
    if document.path and document.path.is_absolute():
        return {"uri": document.path.as_uri()}
    # Even standard input gets a name: GitHub refuses a log that has a result without one.
    return {"uri": quote(os.fsencode(document.name))}


def _region(region: Region) -> Json:
    start, end = region
    return {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
