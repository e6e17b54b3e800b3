"""Options that several commands share are declared once, as the fields of a dataclass."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def takes_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer each dataclass among a command's parameters as the options that it holds."""

    @wraps(command)
    def run(**given: Any) -> None:
        _call(command, given)

    parameters = list(_spread(command))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _spread(function: Callable[..., object]) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        if _is_group(parameter):
            yield from _spread(parameter.annotation)
        else:
            yield parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)


def _call(function: Callable[..., object], given: dict[str, Any]) -> object:
    parameters = inspect.signature(function).parameters
    return function(
        **{
            name: _call(each.annotation, given) if _is_group(each) else given[name]
            for name, each in parameters.items()
        }
    )


def _is_group(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation)
