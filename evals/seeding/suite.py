"""Gathers true documents, picks faults evenly among the kinds, and writes the suite."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date
from itertools import islice
from pathlib import Path
from random import Random

from secondsource.evals.seeding.drafts import KINDS, Case, Draft
from secondsource.evals.seeding.inventions import Inventor
from secondsource.evals.seeding.reports import reports
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import TableSettings
from secondsource.tools.files import write_atomically

_CASES_A_GROUP = 8
_SMALLEST_GROUP = 3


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
) -> Path:
    """Writes at most `limit` cases to OUT/cases.jsonl, and returns that path."""
    from secondsource.evals.seeding.database import Database
    from secondsource.evals.seeding.table_rows import NamedRows
    from secondsource.evals.seeding.table_totals import Totals
    from secondsource.graphstore.tables.opening import open_store

    if not db:
        raise InputError("There is no evidence to seed faults against. Name a database.")
    rng = Random(seed)
    with closing(open_store(db, TableSettings())) as store:
        d = Database(store)
        tables = list(d.tables.values())
        makers = [lambda m=m: m(rng.choice(tables)) for m in Totals(d, rng).makers + NamedRows(d, rng).makers]
        inventor = Inventor(d.mentions, max(d.years(), default=2021) - 1, "USD", False, rng)
        evidence = {"db": store.name if "://" in db else os.path.relpath(Path(db).resolve(), out.resolve())}
        drafts = []
        for number, parts in enumerate(islice(reports(makers, rng), -(-limit // _CASES_A_GROUP)), 1):
            drafts.append(Draft(f"tables-{number}", parts, evidence))
            inventor.add_faults(drafts[-1].statements)
    path = out / "cases.jsonl"
    write_atomically(path, "".join(json.dumps(c) + "\n" for c in _cases(drafts, kinds or KINDS, limit, rng)))
    return path


def _cases(drafts: Sequence[Draft], kinds: Sequence[str], limit: int, rng: Random) -> Iterator[Case]:
    """Each group's controls, then its faults. Groups take turns to pick the kind that is rarest so far."""
    groups = [draft.controls() for draft in drafts]
    left = [
        [
            (fault.kind, mark, number)
            for mark, statement in enumerate(draft.statements)
            for number, fault in enumerate(statement.faults)
            if fault.kind in kinds
        ]
        for draft in drafts
    ]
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
