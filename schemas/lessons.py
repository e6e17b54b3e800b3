"""What an operator can teach later checks: a claim's question, and a term's definition."""

from collections.abc import Sequence

from secondsource.schemas.assertion import Assertion
from secondsource.schemas.base import Value
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import TableAssertion


class CorrectedQuestion(Value):
    """The question for one claim, as SQL or as typed assertions. It outlasts a change of its results."""

    query: str = ""
    assertions: tuple[Assertion | TableAssertion, ...] = ()
    asks: str = ""
    """In plain words, if it was one of the claim's readings."""
    frame: tuple[str, ...] = ()
    """The claim's wording before, between and after its results."""
    results: tuple[str, ...] = ()
    """As the claim then worded them."""
    headings: tuple[str, ...] = ()
    periods: tuple[str, ...] = ()
    """Those that the document named. In one that names another, the same words may ask something else."""
    held: bool = False
    """Whether the claim was then right."""


class Definition(Value):
    term: str
    meaning: str
    """As in `tables.metrics`."""
    ruled_on: tuple[str, ...] = ()
    """The columns by which its rival readings differed. Any other trap of its table still counts."""
    kept_by: str = ""

    def __str__(self) -> str:
        return f"“{self.term}” is the {self.meaning}, as {self.kept_by} defined it."


def with_definitions(settings: TableSettings, definitions: Sequence[Definition]) -> TableSettings:
    kept = {each.term: each.meaning for each in definitions}
    return settings.model_copy(update={"metrics": kept | settings.metrics}) if kept else settings
