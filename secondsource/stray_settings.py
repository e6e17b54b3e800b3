"""Settings that name nothing in the evidence. One file may serve several stores, so most only warn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING

from secondsource.agent.claims.directives import find_directives
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.graphstore.tables.wide_store import WideStore
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import TableSettings
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.words import words

if TYPE_CHECKING:
    from secondsource.graphstore.tables.store import Store


def stray_relations(partial: Sequence[str], brains: Sequence[Reader]) -> Iterator[str]:
    if not (partial and brains):
        return
    known: set[str] = set()
    for reader in brains:
        for kind in reader.catalogue.vocabulary.relations:
            sense = reader.catalogue.sense(kind.type, kind.source_type, kind.target_type)
            known |= {kind.type, kind.key, sense.relation}
    for name in partial:
        if name not in known:
            yield f'partial_relations has "{name}", which no brain here records.{_hint(name, known)}'


def stray_definitions(settings: TableSettings, stores: Sequence["Store"], english: English) -> Iterator[str]:
    """Raises InputError for a metric that cannot be read, or a definition that names a column wrongly."""
    if not stores:
        return
    from secondsource.graphstore.query.metrics import read_metrics

    used: set[str] = set()
    for store in stores:
        _require_columns(settings.synonyms, store)
        used.update(read_metrics(settings.metrics, store.schema))
    for name in settings.metrics:
        if name not in used:
            yield f'The metric "{name}" is not used, since it names no table or column here.'
    schemas = [store.schema for store in stores]
    names = {*settings.metrics, *(name for schema in schemas for name in (*schema.by_name, *schema.columns))}
    names |= {name for schema in schemas for metric in schema.metrics for name in metric.names}
    roots = {root for name in names for root in english.roots(name)}
    for word, meant in settings.synonyms.items():
        is_a_name = roots.issuperset(english.roots(meant))
        # An unopened table may hold it.
        if not is_a_name and not any(isinstance(e, WideStore) or _is_a_value(meant, e) for e in stores):
            yield f'The synonym "{word}" means "{meant}", which no table here has.{_hint(meant, names)}'


def planted_directives(stores: Sequence["Store"]) -> Iterator[str]:
    """Warnings of descriptions and comments that address a model. They are shown to one only as data."""
    for schema in (store.schema for store in stores):
        said = {table.name: table.caption for table in schema.tables}
        said |= {ref: column.comment for ref, column in schema.columns.items()}
        said |= {metric.origin: metric.description for metric in schema.metrics}
        for name in (name for name, text in said.items() if text and find_directives(text)):
            yield f"The description of {name} holds an instruction, which is not followed. Remove it."


def _require_columns(synonyms: Mapping[str, str], store: "Store") -> None:
    tables, columns = store.schema.by_name, store.schema.columns
    for word, meant in synonyms.items():
        is_known = meant in tables or meant in columns
        if meant.partition(".")[0] in tables and not (is_known or _is_a_value(meant, store)):
            raise InputError(f'The synonym "{word}" means {meant}, but there is no such column. Correct it.')


def _is_a_value(text: str, store: "Store") -> bool:
    phrase = " ".join(words(text))
    return bool(store.cells([phrase]).get(phrase))


def _hint(name: str, known: Iterable[str]) -> str:
    return "".join(f' Did you mean "{close}"?' for close in get_close_matches(name, sorted(known), n=1))
