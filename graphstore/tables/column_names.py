"""The names by which tables and columns are queried, and the word lists that tell what a name means."""

import keyword
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from secondsource.tools.documents.sheets.headers import HUMP
from secondsource.tools.text.words import fold, word_lists

_LONGEST_NAME = 56  # PostgreSQL cuts names at 63 bytes, and a suffix may follow.


def vocabulary(section: str) -> Any:
    """A section of data/tables.toml."""
    return word_lists(__package__, "tables")[section]


def identifier(header: str, fallback: str = "column") -> str:
    spaced = HUMP.sub(" ", header).replace("%", " pct ").replace("#", " number ")
    name = "_".join(re.findall("[a-z0-9]+", fold(spaced)))[:_LONGEST_NAME].rstrip("_") or fallback
    if name[0].isdigit():
        return f"{fallback}_{name}"
    return f"{name}_" if keyword.iskeyword(name) else name


def identifiers(headers: Sequence[str], fallback: str = "column") -> list[str]:
    """One for each header, all different. A header that is a name already keeps it."""
    wanted = [identifier(header, fallback) for header in headers]
    names, taken = list(wanted), set(wanted)
    numbers: dict[str, Iterator[int]] = {}
    for at in sorted(range(len(wanted)), key=lambda at: headers[at].lower() != wanted[at]):
        if wanted[at] in numbers:
            numbered = (f"{wanted[at].rstrip('_')}_{number}" for number in numbers[wanted[at]])
            names[at] = next(name for name in numbered if name not in taken)
            taken.add(names[at])
        else:
            numbers[wanted[at]] = count(2)
    return names


def is_identifier(name: str) -> bool:
    """Whether a column is named as a key is: `order_id`, `sku`, `id_client`, but not `number_of_beds`."""
    parts = name.rstrip("_").split("_")
    return parts[-1] in vocabulary("keys")["identifiers"] or parts[0] == "id"
