"""Makes a definition of a claim's reading, and finds the kept ones that a check can use."""

from collections.abc import Iterator, Sequence

from secondsource.agent.protocols import Context
from secondsource.graphstore.query.metrics import read_metrics, written_metric
from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.store import Store
from secondsource.graphstore.tables.wide_store import open_named
from secondsource.lessons.reach import stems
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import InputError
from secondsource.schemas.lessons import Definition
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import Condition, Figure, TableAssertion
from secondsource.schemas.verdict import CheckedClaim, PossibleReading, Verdict
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import find_figures

_DEFINABLE = ("sum", "count", "distinct")
"""An average or a maximum is what one sentence does with a term, and not what the term means."""


def fitting(
    kept: Sequence[Definition], stores: Sequence[Store], settings: TableSettings
) -> tuple[tuple[Definition, ...], list[str]]:
    """The latest definition of each term that names these tables' columns, and warnings about the rest."""
    found, warnings, own = {}, [], set(map(stems, settings.metrics))
    for each in kept:
        open_named(stores, each.meaning)
        try:
            fits = [read_metrics({each.term: each.meaning}, store.schema) for store in stores]
        except InputError:
            warnings.append(
                f"A kept definition is not used, since it names a column that is not here: {each}"
            )
            continue
        if any(fits) and stems(each.term) in own:
            warnings.append(f"A kept definition is not used, since the settings have their own: {each}")
        elif any(fits):
            found[stems(each.term)] = each
    return tuple(found.values()), warnings


def with_definitions_shown(
    claim: Claim, verdict: Verdict, context: Context, settings: TableSettings
) -> Verdict:
    """Its receipts name the kept definitions of its terms, and its readings say what each would define."""
    said = stems(f"{claim.section} {claim.text}")
    said += stems(" ".join(meant for word, meant in settings.synonyms.items() if stems(word) in said))
    is_of_tables = any(each.path in ("sql", "fold") for each in verdict.receipts)
    stores = context.evidence.holdings.stores
    spoken = (each for each in context.evidence.definitions if is_of_tables and stems(each.term) in said)
    used = [str(each) for each in spoken if _may_be_measured(each, _figures(verdict), stores)]
    named = {"definition": " ".join(used)}
    return verdict.model_copy(
        update={
            "receipts": tuple(
                e.model_copy(update=named) if e.path in ("sql", "fold") else e for e in verdict.receipts
            ),
            "assumptions": (*verdict.assumptions, *used),
            "readings": tuple(_with_meanings(verdict.readings, said, stores)),
        }
    )


def definition_of(
    term: str, reading: PossibleReading, claim: CheckedClaim, context: Context, settings: TableSettings
) -> Definition:
    """Raises InputError unless the term is the claim's word for a figure, with no period or subject in it."""
    parts, held = words(term), context.evidence.holdings
    if not reading.definition:
        raise InputError("That reading holds for this claim only, so it cannot be kept as a definition.")
    if not parts or stems(term) not in stems(f"{claim.section} {claim.text}"):
        raise InputError("Give the claim's own word for the figure, such as revenue, as the term to define.")
    phrases = {" ".join(parts[start:end]) for end in range(1, len(parts) + 1) for start in range(end)}
    if find_figures(term, context.today) or any(any(store.cells(phrases).values()) for store in held.stores):
        raise InputError(f"“{term}” holds a date, a figure or a stored value. Define the bare term.")
    if stems(term) in map(stems, settings.metrics):
        raise InputError(f"The settings already define “{term}”. Change it there, under [tables.metrics].")
    differing = _differing([_figures(each) for each in claim.readings])
    ruled_on = tuple(sorted({each.of for each in differing}))
    return Definition(term=" ".join(parts), meaning=reading.definition, ruled_on=ruled_on)


def _with_meanings(
    readings: Sequence[PossibleReading], said: str, stores: Sequence[Store]
) -> Iterator[PossibleReading]:
    """What all readings share is the claim's own period and subject, so a definition has only the rest."""
    figures = [_figures(each) for each in readings]
    differing = _differing(figures)
    is_comparable = (
        len(readings) > 1 and all(figures) and len({e.without for own in figures for e in own}) == 1
    )
    for reading, own in zip(readings, figures, strict=True):
        bare = {_bare(each, differing) for each in own}
        meaning = ""
        if is_comparable and len(bare) == 1 and (figure := bare.pop()).function in _DEFINABLE:
            schema = next((each.schema for each in stores if figure.table in each.schema.by_name), None)
            if schema and not any(_is_the_claims_own(each, said, schema) for each in differing):
                meaning = written_metric(figure, schema)
        yield reading.model_copy(update={"definition": meaning})


def _may_be_measured(definition: Definition, figures: Sequence[Figure], stores: Sequence[Store]) -> bool:
    """Whether it is one of the figures that were asked for. Those of a model's SQL are not always known."""
    defined = (read_metrics({definition.term: definition.meaning}, each.schema) for each in stores)
    measures = {(each.function, each.table, each.of) for found in defined for each in found.values()}
    return not figures or any((each.function, each.table, each.of) in measures for each in figures)


def _figures(reading: PossibleReading | Verdict) -> list[Figure]:
    typed = (each for each in reading.assertions if isinstance(each, TableAssertion))
    return [figure for each in typed for figure in (each.figure, each.baseline) if figure]


def _differing(figures: Sequence[Sequence[Figure]]) -> set[Condition]:
    """The conditions that some readings have and others lack."""
    conditions = [{each for figure in own for each in figure.where} for own in figures]
    return {each for own in conditions for each in own if not all(each in other for other in conditions)}


def _bare(figure: Figure, differing: set[Condition]) -> Figure:
    where = tuple(each for each in figure.where if each in differing)
    return Figure(function=figure.function, table=figure.table, of=figure.of, where=where)


def _is_the_claims_own(condition: Condition, said: str, schema: Schema) -> bool:
    """Whether it names a period, or a value that the claim does. Readings may differ in those too."""
    column = schema.columns.get(condition.of)
    if column is None or (condition.values and column.kind == "date"):
        return True
    return any(stems(value) in said or (value.isdecimal() and len(value) == 4) for value in condition.values)
