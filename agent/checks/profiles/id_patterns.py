"""A profile's own pattern for ids, matched in linear time whatever the pattern and the id."""

from functools import cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

from secondsource.schemas.errors import InputError
from secondsource.tools.limits import Limit

_PATTERN = Limit(1_000, "characters", "Write a simpler one.")


@cache
def id_matcher(pattern: str) -> SchemaValidator:
    """Pydantic's engine never backtracks. Python's can take years over a pattern such as (a+)+b."""
    _PATTERN.enforce(len(pattern), "id_pattern")
    try:
        return SchemaValidator(core_schema.str_schema(pattern=f"^(?:{pattern})$", regex_engine="rust-regex"))
    except SchemaError as error:
        raise InputError(
            "id_pattern cannot be used. Write it without look-around, back-references and huge repeats."
        ) from error
