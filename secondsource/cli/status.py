"""Exit statuses, and the one line that a failure prints."""

import errno
import os
import re
import traceback
from collections.abc import Iterable
from enum import IntEnum

from secondsource.schemas.errors import InputError, SecondsourceError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# A URL that was given in place of a path is quoted, and may have lost a slash.
_PASSWORD = re.compile(r"(\w\w://?[^\s/:@]*:)(?!password@)[^\s/]+@")


class Status(IntEnum):
    SHIP = 0
    BLOCK = 1
    BAD_INPUT = 2
    INCOMPLETE = 3


def worst(statuses: Iterable[Status]) -> Status:
    """A block outranks an incomplete check, as it does within one document, and bad input outranks both."""
    return max(statuses, key=(Status.SHIP, Status.INCOMPLETE, Status.BLOCK, Status.BAD_INPUT).index)


def failure(error: BaseException) -> tuple[Status, str]:
    """A fault of ours is INCOMPLETE: Python's own status, 1, would read as a verdict on the document."""
    from secondsource.views.wording import one_line

    if os.environ.get("SECONDSOURCE_DEBUG"):
        traceback.print_exception(error)
    message = _PASSWORD.sub(r"\1***@", str(error))
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        message = (
            f"Cannot write {error.filename or 'a file'}: {error.strerror}. Free some space, and run again."
        )
    elif not isinstance(error, SecondsourceError):
        message = (
            f"Internal error ({type(error).__name__}: {message[:300]}). SECONDSOURCE_DEBUG=1 shows where."
        )
    return Status.BAD_INPUT if isinstance(error, InputError) else Status.INCOMPLETE, one_line(message)
