"""spaCy's pipeline: an installed one or a folder, else the cache, else conda-forge."""

import re
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from secondsource.schemas.errors import ModelUnavailable
from secondsource.schemas.settings import ModelSettings
from secondsource.tools.models.cache import CachedModel, cause, memoised

if TYPE_CHECKING:
    from spacy.language import Language

_DEFAULT = ModelSettings().spacy
_RELEASE = "3.8.0"
# The parser finds the sentences.
_UNUSED = ["senter"]
_EMPTY_TOKENIZER = "secondsource.EmptyTokenizer"


def load_pipeline(name: str = _DEFAULT) -> "Language":
    """The pipeline with this name or in this folder, fetched on first use and then shared."""
    return _load(name)


def find_pipeline(name: str) -> str | None:
    """What `spacy.load` needs for this pipeline, if it is on this machine."""
    if name in entry_points(group="spacy_models").names:
        return name
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder)
    cached = CachedModel(name, _RELEASE).find()
    return str(cached) if cached else None


@memoised
def _load(name: str) -> "Language":
    import spacy

    place = find_pipeline(name) or _fetch(name)
    try:
        return spacy.load(place, exclude=_UNUSED, config=_with_empty_tokenizer() if name == _DEFAULT else {})
    except Exception as error:
        raise ModelUnavailable(
            f"Cannot load the spaCy pipeline {name}: {cause(error)}. "
            "Set models.spacy to a pipeline made for spaCy 3.8, or to the folder that holds its config.cfg."
        ) from error


def _with_empty_tokenizer() -> dict[str, Any]:
    """Settings that spare spaCy the building of English's rules, which the pipeline's own then replace."""
    from spacy.tokenizer import Tokenizer
    from spacy.util import registry

    registry.tokenizers.register(_EMPTY_TOKENIZER, func=lambda: lambda nlp: Tokenizer(nlp.vocab))
    return {"nlp": {"tokenizer": {"@tokenizers": _EMPTY_TOKENIZER}}}


def _fetch(name: str) -> Path:
    if not re.fullmatch(r"[a-z]{2,3}(_[a-z0-9]+)+", name):
        raise ModelUnavailable(
            f"{name} is neither a folder nor the name of a spaCy pipeline. "
            f"Set models.spacy to a name such as {_DEFAULT}, or to a folder that exists."
        )
    from secondsource.tools.models.conda import fetch_pipeline

    return CachedModel(name, _RELEASE).ensure(partial(fetch_pipeline, name, _RELEASE))
