"""A decorator that lets a function's text out only if it ships."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from secondsource.checker import Checker

_Function = TypeVar("_Function", bound=Callable[..., Any])


def gated(checker: Checker) -> Callable[[_Function], _Function]:
    """Checks what a plain or async function returns, and raises NotShippable unless it ships."""

    def decorate(function: _Function) -> _Function:
        @wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            text = function(*args, **kwargs)
            checker.check(text).raise_unless_ships()
            return text

        @wraps(function)
        async def checked_later(*args: Any, **kwargs: Any) -> Any:
            text = await function(*args, **kwargs)
            (await checker.acheck(text)).raise_unless_ships()
            return text

        return cast(_Function, checked_later if inspect.iscoroutinefunction(function) else checked)

    return decorate
