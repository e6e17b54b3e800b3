"""The base of every value in the vocabulary."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable, and strict about keys, so that a typo in a user's file is an error."""

    # Validators are built on first use, since a run needs few of them.
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)
