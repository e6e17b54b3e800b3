"""Joins the loop to a checker: the writer by name, and the producer's quotes as the text changes."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TypeVar

from secondsource.agent.claims.given import find_quote
from secondsource.agent.mending.alignment import Alignment
from secondsource.agent.mending.loop import Writer
from secondsource.agent.protocols import Model
from secondsource.destinations import model_destination
from secondsource.engines import claude_model, engine_name, given_model, open_model
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import ProviderSettings, Settings

WriterChoice = Writer | Model | str
_Quoting = TypeVar("_Quoting", Production, GivenClaim)
_log = logging.getLogger(__name__)


@contextmanager
def opened_writer(
    choice: WriterChoice, reader: ProviderSettings | Model | None, settings: Settings, use_cache: bool
) -> Iterator[Writer | None]:
    """None is the built-in one. `reader` is the model that checks the text, if one does."""
    if choice == "built-in":
        yield None
    elif callable(choice) and not isinstance(choice, Model):
        yield choice
    else:
        from secondsource.agent.engines.model.asking import reply_cache
        from secondsource.agent.engines.model.writer import ModelWriter

        chosen = _writing_model(choice, reader, settings)
        if not isinstance(chosen, ProviderSettings):
            yield ModelWriter(chosen, reply_cache(chosen.identity, use_cache), "model")
            return
        name = "claude" if engine_name(chosen) == "claude" else chosen.name
        with closing(open_model(chosen)) as model:
            who, where = "Claude" if name == "claude" else name, model_destination(chosen.name)
            _log.warning("%s is the writer. The text and its findings go to %s.", who, where)
            yield ModelWriter(model, reply_cache(model.identity, use_cache), name)


def _writing_model(
    choice: str | Model, reader: ProviderSettings | Model | None, settings: Settings
) -> ProviderSettings | Model:
    if choice == "claude":
        return claude_model(settings)
    if choice == "model":
        if reader is None:
            raise InputError("No model reads this text, so none can write. Name one as PROVIDER/NAME.")
        return reader
    if isinstance(choice, Model) or "/" in str(choice):
        return given_model(choice, settings)
    raise InputError(
        f'There is no writer "{choice}". Choose built-in, model, claude or PROVIDER/NAME, or give a function.'
    )


def carried_over(entries: Sequence[_Quoting], original: str, text: str) -> list[_Quoting]:
    """The entries as they apply to a revision, so that mending a claim never frees it of its producer's path.

    An assertion holds the old answer, so it goes when its words change.
    """
    if text == original or not any(entry.quote for entry in entries):
        return list(entries)
    alignment, carried = Alignment(original, text), []
    for entry in entries:
        if not entry.quote:
            carried.append(entry)
            continue
        for place in find_quote(entry.quote, original):
            if alignment.is_intact(place):
                carried.append(entry)
            elif isinstance(entry, Production):
                # Words that cannot be followed may have moved anywhere.
                carried.append(entry.model_copy(update={"quote": alignment.now(place) or None}))
    return list(dict.fromkeys(carried))
