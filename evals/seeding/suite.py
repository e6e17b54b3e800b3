"""Gathers true documents, picks faults evenly among the kinds, and writes the suite."""

import json
import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from datetime import date
from itertools import islice, zip_longest
from pathlib import Path
from random import Random
from statistics import median_low

from secondsource.evals.seeding.corpus import Corpus
from secondsource.evals.seeding.drafts import KINDS, Case, Draft, Statement
from secondsource.evals.seeding.english import listed
from secondsource.evals.seeding.evidence import Evidence, from_brain, from_records, from_sources, from_tables
from secondsource.evals.seeding.inventions import Inventor
from secondsource.evals.seeding.texts import document_parts
from secondsource.evals.suites.origins import Origin
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import Settings
from secondsource.tools.documents.conversion import as_markdown
from secondsource.tools.files import decode, read_file, write_atomically
from secondsource.tools.limits import DOCUMENT
from secondsource.tools.text.vocabulary import detect_language

_log = logging.getLogger(__name__)
_CASES_A_GROUP = 8
_SMALLEST_GROUP = 3
_UNDATED = 2025


def seed(
    out: Path,
    *,
    documents: Sequence[Path] = (),
    brain: Path | None = None,
    db: str | None = None,
    sources: Sequence[str] = (),
    records: Sequence[Path] = (),
    seed: int = 0,
    limit: int = 200,
    kinds: Sequence[str] = (),
    today: date | None = None,
    settings: Settings | None = None,
) -> Path:
    """Writes at most `limit` cases to OUT/cases.jsonl, and returns that path.

    Args:
        documents: True texts to alter. Without any, reports are written from templates, and their
            figures say little about real reports.
        settings: How to read the tables. Give those that the checker will use.
    """
    if unknown := sorted(set(kinds) - set(KINDS)):
        raise InputError(f"There is no kind of fault called {unknown[0]}. Choose from {', '.join(KINDS)}.")
    if limit < _SMALLEST_GROUP:
        raise InputError(
            f"A limit of {limit} leaves no room for a fault. Allow {_SMALLEST_GROUP} cases or more."
        )
    if not (brain or db or sources or records):
        raise InputError(
            "There is no evidence to seed against. Name a brain, a database, sources or records."
        )
    rng = Random(seed)
    with ExitStack() as opened:
        held = [from_brain(brain, out, rng, opened)] if brain else []
        held += [from_tables(db, (settings or Settings()).tables, out, rng, opened)] if db else []
        held += [from_sources(sources, out, rng)] if sources else []
        held += [from_records(records, out, rng)] if records else []
        wanted = set(kinds or KINDS)
        if documents:
            # Even one that takes no fault is kept: to drop the hard ones would raise the share that ships.
            chosen = list(islice(_from_documents(documents, held, today, rng), limit // _SMALLEST_GROUP))
        else:
            drafts = islice(_from_evidence(held, today, rng), limit)
            usable = (draft for draft in drafts if _faults(draft, wanted))
            chosen = list(islice(usable, max(limit // _CASES_A_GROUP, 1)))
    if not any(_faults(draft, wanted) for draft in chosen) and (kinds or not documents):
        cure = (
            "Ask for other kinds" if kinds else "Give documents whose names and figures are in the evidence"
        )
        raise InputError(f"No fault could be confirmed against this evidence. {cure}, or name more evidence.")
    if len(chosen) < len(documents):
        _log.warning(
            "The limit leaves room for %s of the %s documents. Raise it to %s for all of them.",
            len(chosen),
            len(documents),
            len(documents) * _SMALLEST_GROUP,
        )
    path = out / "cases.jsonl"
    try:
        write_atomically(
            path, "".join(f"{json.dumps(case)}\n" for case in _cases(chosen, wanted, limit, rng))
        )
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another folder.") from error
    return path


def _from_documents(
    documents: Sequence[Path], held: Sequence[Evidence], today: date | None, rng: Random
) -> Iterator[Draft]:
    names = {name: sort for evidence in held for name, sort in evidence.names().items()}
    corpus = Corpus((line for evidence in held for line in evidence.lines()), names)
    used: Counter[str] = Counter()
    for path in documents:
        used[path.stem] += 1
        name = path.stem if used[path.stem] == 1 else f"{path.stem}~{used[path.stem]}"
        data = read_file(path)
        text = as_markdown(data, str(path)) or decode(data, str(path))
        DOCUMENT.enforce(len(text), str(path))
        is_english = detect_language(text) == "en"
        parts: list[str | Statement] = document_parts(text, corpus, rng) if is_english else [text]
        draft = _draft(name, parts, Origin.DOCUMENTS, held, today, rng)
        if not draft.statements:
            why = "the seeder matched none of it to the evidence" if is_english else "it is not in English"
            _log.warning("%s gets no faults, and counts only as a true report: %s.", path, why)
        yield draft


def _from_evidence(held: Sequence[Evidence], today: date | None, rng: Random) -> Iterator[Draft]:
    """The kinds of evidence take turns. A report goes with the one that it was written from."""
    for number, turn in enumerate(zip_longest(*(evidence.reports for evidence in held)), 1):
        for evidence, parts in zip(held, turn, strict=True):
            if parts:
                yield _draft(f"{evidence.name}-{number}", parts, Origin.TEMPLATES, [evidence], today, rng)


def _draft(
    name: str,
    parts: list[str | Statement],
    origin: Origin,
    held: Sequence[Evidence],
    today: date | None,
    rng: Random,
) -> Draft:
    keys = {key: value for evidence in held for key, value in evidence.keys.items()}
    draft = Draft(name, parts, keys | ({"today": today.isoformat()} if today else {}), origin)
    years = [year for evidence in held for year in evidence.years if not today or year <= today.year]
    currencies = [unit for evidence in held for unit in evidence.currencies if unit in listed("currencies")]
    Inventor(
        lambda word: any(evidence.mentions(word) for evidence in held),
        median_low(years or [today.year if today else _UNDATED]) - 1,
        (*currencies, "USD")[0],
        "sources" in keys,
        rng,
    ).add_faults(draft.statements)
    return draft


def _faults(draft: Draft, kinds: Collection[str]) -> list[tuple[str, int, int]]:
    """The kind of each, its statement's mark, and its number there."""
    return [
        (fault.kind, mark, number)
        for mark, statement in enumerate(draft.statements)
        for number, fault in enumerate(statement.faults)
        if fault.kind in kinds
    ]


def _cases(drafts: Sequence[Draft], kinds: Collection[str], limit: int, rng: Random) -> Iterator[Case]:
    """Each group's controls, then its faults. Groups take turns to pick the kind that is rarest so far."""
    groups = [draft.controls() for draft in drafts]
    left = [_faults(draft, kinds) for draft in drafts]
    for faults in left:
        rng.shuffle(faults)
    used: Counter[str] = Counter()
    room = limit - sum(map(len, groups))
    while room > 0 and any(left):
        for draft, group, faults in zip(drafts, groups, left, strict=True):
            if faults and room > 0:
                kind, mark, number = min(faults, key=lambda fault: used[fault[0]])
                faults.remove((kind, mark, number))
                group.append(draft.faulty(mark, number))
                used[kind] += 1
                room -= 1
    for group in groups:
        yield from group
