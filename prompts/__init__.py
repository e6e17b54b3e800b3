"""Each prompt as a text file, and its loader."""

from functools import cache
from importlib.resources import files


@cache
def load_prompt(name: str) -> str:
    """The text of prompts/<name>.txt, as written: it is not a template."""
    return (files(__name__) / f"{name}.txt").read_text(encoding="utf-8")
