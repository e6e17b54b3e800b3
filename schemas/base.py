"""The base of every value in the vocabulary."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Seconds = Annotated[float, Field(le=86_400)]
"""A wait. Timers overflow on an endless one."""


class Value(BaseModel):
    """Immutable, and strict about keys, so that a typo in a user's file is an error."""

    # Validators are built on first use, since a run needs few of them.
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)


class Stored(Value):
    """A value of the state or the cache, which no JSON Schema shows."""

    # Finding the docstrings means parsing the source at each start.
    model_config = ConfigDict(use_attribute_docstrings=False)
