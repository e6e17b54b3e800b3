"""One fact of a graph whose vocabulary is the user's own."""

from pydantic import ConfigDict, Field

from secondsource.schemas.base import Value


class Edge(Value):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    source: str = Field(min_length=1)
    type: str = Field(min_length=1)
    """In snake_case, in camelCase or with spaces. A bare noun says what the target is to the source."""
    target: str = Field(min_length=1)
    """A name, or a literal such as a date or a figure."""

    def __str__(self) -> str:
        return f"{self.source} —{self.type}→ {self.target}"
