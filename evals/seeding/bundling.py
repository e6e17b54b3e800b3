"""Rebuilds the bundled suite: `python -m secondsource.evals.seeding.bundling`."""

import json
from datetime import date
from functools import partial
from pathlib import Path

from secondsource.evals.seeding.suite import seed
from secondsource.evals.suites.origins import Origin
from secondsource.tools.files import read_text, write_atomically

FOLDER = Path(__file__).parents[1] / "bundled"

# The suite is small, so each part is asked for the kinds that suit it best.
_OF_BRAIN = (
    "affiliation_as_authorship reversed_edge stale_figure swapped_attribution swapped_entity negation "
    "invented_person invented_date changed_date wrong_count"
)
_OF_TABLES = (
    "fan_out no_distinct dropped_filter stale_figure wrong_count changed_number superlative_upgrade "
    "self_contradiction"
)
_OF_SOURCES = (
    "altered_quote changed_number changed_unit changed_date swapped_attribution superlative_upgrade negation "
    "invented_event invented_price planted_instruction reversed_edge"
)


def rebuild(folder: Path) -> None:
    part = partial(seed, folder, today=date(2026, 3, 2))
    documents, sources = sorted(folder.glob("documents/*.md")), [str(folder / "sources")]
    text = read_text(part(brain=folder / "brain", kinds=_OF_BRAIN.split(), limit=24))
    text += read_text(part(db=str(folder / "tables"), kinds=_OF_TABLES.split(), limit=18))
    path = part(documents=documents, sources=sources, kinds=_OF_SOURCES.split(), limit=18)
    cases = (json.loads(line) | {"origin": Origin.EXAMPLES} for line in (text + read_text(path)).splitlines())
    write_atomically(path, "".join(f"{json.dumps(case)}\n" for case in cases))


if __name__ == "__main__":
    rebuild(FOLDER)
