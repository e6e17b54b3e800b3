"""Settings that name nothing in the evidence. One file may serve several stores, so these only warn."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING

from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.settings import TableSettings
from secondsource.tools.english import English
from secondsource.tools.words import words

if TYPE_CHECKING:
    from secondsource.agent.lanes.given_tables import GivenTables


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


def stray_definitions(
    settings: TableSettings, tables: Sequence["GivenTables"], english: English
) -> Iterator[str]:
    if not tables:
        return
    for name in settings.metrics:
        if not any(name in each.metrics for each in tables):
            yield f'The metric "{name}" is not used, since it names no table or column here.'
    schemas = [each.store.schema for each in tables]
    names = {*settings.metrics, *(name for schema in schemas for name in (*schema.by_name, *schema.columns))}
    roots = {root for name in names for root in english.roots(name)}
    for word, meant in settings.synonyms.items():
        phrase = " ".join(words(meant))
        is_a_name = roots.issuperset(english.roots(meant))
        if not is_a_name and not any(each.store.cells([phrase]).get(phrase) for each in tables):
            yield f'The synonym "{word}" means "{meant}", which no table here has.{_hint(meant, names)}'


def _hint(name: str, known: Iterable[str]) -> str:
    return "".join(f' Did you mean "{close}"?' for close in get_close_matches(name, sorted(known), n=1))
