"""The reference rule: each embedded tag must name a live row of a table or an endpoint."""

import html
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from secondsource.agent.checks.profiles.context import Note, RuleContext, RuleResult, Unchecked, Violation
from secondsource.agent.checks.profiles.id_patterns import id_matcher
from secondsource.agent.checks.profiles.patterns import Span
from secondsource.graphstore.tables.wide_store import open_named
from secondsource.schemas.errors import SecondsourceError, StoreError
from secondsource.schemas.profile import ReferenceRule
from secondsource.tools.documents.structured import Part
from secondsource.tools.text.words import words

if TYPE_CHECKING:
    from secondsource.graphstore.tables.store import Store

TOKEN_VARIABLE = "SECONDSOURCE_LOOKUP_TOKEN"

_ATTRIBUTE = re.compile(
    r"""(?<![^\s=/>"'])([^\s=/>"']++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*?)(?=\s|/?$))"""
)
_CODE = re.compile(r"(?ms)^(`{3,}+|~{3,}+)[^\n`]*\n.*?^\1")
_GONE = (404, 410)
# PostgREST answers a missing row with an empty list. Its filters and its error codes give it away.
_FILTER = re.compile(r"[=.](?:eq|in|i?like)\.\(?\{id\}")
_NO_SUCH_TABLE = re.compile(rb'"code"\s*:\s*"(?:PGRST\d+|42P01|42883)"')
_Lookup = Callable[[str], list[str]]
"""From an id to the status of each row that has it."""


def check_references(
    rule: ReferenceRule, parts: Sequence[Part], context: RuleContext
) -> Iterator[RuleResult]:
    tags = [tag for part in parts for tag in _tags(rule, part)]
    if not tags:
        yield Note(f"The document holds no <{rule.tag}>, so none was looked up.")
    lookup: _Lookup = (
        partial(_from_endpoint, rule) if rule.url else partial(_from_tables, rule, context.stores)
    )
    answers: dict[str, list[str] | SecondsourceError] = {}
    fix = f"Remove the <{rule.tag}>, or give it the id of a live row."
    for span, name in tags:
        # A name of dots alone would climb the endpoint's path, however it is quoted.
        if not (id_matcher(rule.id_pattern.pattern).isinstance_python(name) and name.strip(".")):
            yield Violation(span, f"<{rule.tag}> has no valid {rule.attribute}: “{name[:80]}”.", fix)
            continue
        if name not in answers:
            try:
                answers[name] = lookup(name)
            except SecondsourceError as error:
                answers[name] = error
        answer = answers[name]
        if isinstance(answer, SecondsourceError):
            yield Unchecked(
                span, f"The lookup of <{rule.tag}> failed. {answer}", "Mend that, and check again."
            )
        elif not answer:
            yield Violation(span, f"<{rule.tag}> names {name}, and there is no such row.", fix)
        elif dead := [status for status in answer if rule.column and not _is_live(status, rule)]:
            problem = f"<{rule.tag}> names {name}, whose {rule.column} is “{dead[0]}”, not {rule.live[0]}."
            yield Violation(span, problem, fix)


def _is_live(status: str, rule: ReferenceRule) -> bool:
    return status.strip().casefold() in [value.casefold() for value in rule.live]


def _tags(rule: ReferenceRule, part: Part) -> Iterator[tuple[Span, str]]:
    """Each with the id that it gives. A tag in a fenced block is shown, not embedded."""
    fenced = [found.span() for found in _CODE.finditer(part.text)]
    opening = rf"""<{re.escape(rule.tag)}(?![\w:-])((?:"[^"<]*"|'[^'<]*'|[^<>])*+)>?"""
    for found in re.finditer(opening, part.text, re.I):
        if not any(start <= found.start() < end for start, end in fenced):
            values = [
                each for each in _ATTRIBUTE.findall(found[1]) if each[0].lower() == rule.attribute.lower()
            ]
            yield part.span(*found.span()), html.unescape("".join(values[0][1:])).strip() if values else ""


def _from_tables(rule: ReferenceRule, stores: Sequence["Store"], name: str) -> list[str]:
    from sqlglot import exp

    open_named(stores, f'"{rule.table}"')
    tables = [
        (store, table)
        for store in stores
        for table in store.schema.tables
        if words(rule.table) in (words(table.name), words(table.title))
    ]
    if not tables:
        raise StoreError(
            f"No table is named {rule.table}: give it with --db, or set the rule's table or url."
        )
    statuses = []
    for store, table in tables:
        columns = {
            " ".join(words(label)): each.name for each in table.columns for label in (each.header, each.name)
        }
        wanted = [" ".join(words(column)) for column in (rule.key, rule.column or rule.key)]
        if missing := [column for column in wanted if column not in columns]:
            raise StoreError(
                f"The table {table.title} has no column {missing[0]}: set the rule's key and column."
            )
        key, status = (exp.cast(exp.column(columns[column], quoted=True), "text") for column in wanted)
        is_named = exp.func("lower", key).eq(exp.Literal.string(name.lower()))
        query = exp.select(key, status).from_(exp.table_(table.name, quoted=True)).where(is_named)
        statuses += [str(row[1] or "") for row in store.rows(query.sql("duckdb")) if _is_same(row[0], name)]
    return statuses


def _from_endpoint(rule: ReferenceRule, name: str) -> list[str]:
    from secondsource.agent.checks.profiles.endpoint import ask, credentials

    url = rule.url.replace("{id}", quote(name, safe=""))
    answer = ask(url, credentials(TOKEN_VARIABLE, rule.token_header), rule.timeout)
    if answer.status == 404 and (_FILTER.search(rule.url) or _NO_SUCH_TABLE.search(answer.body)):
        raise StoreError("The endpoint answered 404, so it has no such table: check the rule's url.")
    if answer.status in _GONE:
        return []
    if answer.status != 200:
        raise StoreError(f"The endpoint answered {answer.status}.")
    try:
        data: Any = json.loads(answer.body)
        data = data[rule.rows_at] if rule.rows_at else data
        rows = data if isinstance(data, list) else [] if data is None else [data]
        # An endpoint that ignores its filter answers with other rows, which say nothing of this one.
        # A row that gives its status may leave out its id.
        ids = [row.get(rule.key, name) if rule.column else row[rule.key] for row in rows]
        if not all(_is_same(each, name) for each in ids):
            raise StoreError(f"The endpoint answered with a row whose {rule.key} is another.")
        return [str(row[rule.column or rule.key]) for row in rows]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise StoreError(f"The endpoint's answer is no JSON row with a {rule.column or rule.key}.") from error


def _is_same(stored: object, name: str) -> bool:
    """Case matters in an id, unless it is hexadecimal."""
    is_hex = re.fullmatch(r"[\da-fA-F-]+", name)
    return str(stored).lower() == name.lower() if is_hex else str(stored) == name
