"""What the evidence holds in place of a wrong value, and the edit that would mend a text."""

from decimal import Decimal
from typing import Literal

from secondsource.schemas.base import Value

EditKind = Literal["replace", "downgrade", "hedge", "both_sides", "reported_speech", "cut"]


class TrueValue(Value):
    kind: Literal["amount", "date", "name", "role", "relation", "reversal"]
    was: str
    """The claim's words for the wrong value. For a page, its title; for a relation, who acts."""
    number: Decimal | None = None
    unit: str = ""
    """Empty where the number is in the claim's own unit."""
    direction: Literal["", "up", "down", "same"] = ""
    texts: tuple[str, ...] = ()
    """A date; the names that fit; a role; a relation's wording and its target; or who really acts."""
    is_whole: bool = True
    """The names are the answer together. Otherwise each of them would fit."""
    source: str = ""


class Edit(Value):
    start: int
    end: int
    """Characters of the text as given, markup included."""
    was: str
    now: str
    kind: EditKind
    source: str
    """The evidence for `now`, or why `was` cannot stay."""
    fallback: "Edit | None" = None
    """To try if the result does not check out."""
