"""When evidence was last known to be true."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from secondsource.agent.checks.freshness.wording import listed, without_urls
from secondsource.schemas.errors import StoreError
from secondsource.tools.text.phrases import any_of
from secondsource.tools.values.dates import Period, find_dates, parse_date

_GIT_SECONDS = 10
_LONGEST_CITATION = 300
_ENDS_A_STAMP = re.compile(r"[*\])]*\s*[|:–—-]")
# A repository's own configuration can name programs to run. Nothing here may start one, or fetch.
_GIT_LOG = (
    *("git", "--no-pager", "--literal-pathspecs", "--no-optional-locks"),
    *("-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-c", "log.follow=false"),
    *("log", "-1", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--format=%ct", "--"),
)


class Dated(NamedTuple):
    day: date
    basis: str
    """How it is known, such as "its last commit"."""


def day_of(values: Iterable[str], today: date, lang: str = "en") -> date | None:
    """The first of these that is a date with a year. A month or a year counts from its first day."""
    periods = (parse_date(value, today, lang) for value in values if value)
    return next((period.first for period in periods if period and period.year_given), None)


def day_in_fields(fields: Mapping[str, Sequence[str]], today: date) -> date | None:
    return day_of((value for key in listed("time", "date_keys") for value in fields.get(key, ())), today)


def day_in_passage(text: str, today: date, lang: str = "en") -> date | None:
    """The date that a passage gives for itself, as opposed to the dates of what it tells."""
    text = without_urls(text)
    label = re.compile(rf"(?:\b{any_of(listed('time', 'date_labels'))}(?: on)?:?|source:[^\]\n]*,)\s*$", re.I)

    def is_its_own(period: Period) -> bool:
        """It follows a label such as "as of", or opens a timeline's entry."""
        before = text[: period.start]
        opens = not before.strip("-*+[( ") and _ENDS_A_STAMP.match(text, period.end)
        return period.year_given and bool(opens or label.search(before[-_LONGEST_CITATION:]))

    return max((period.first for period in find_dates(text, today, lang) if is_its_own(period)), default=None)


def file_date(file: Path) -> Dated:
    """Its last commit, or else its modification time."""
    try:
        if (committed := _last_commit(file.resolve())) is not None:
            return Dated(date.fromtimestamp(committed), "its last commit")
        return Dated(date.fromtimestamp(file.stat().st_mtime), "its modification time")
    except subprocess.TimeoutExpired as error:
        # The modification time is no stand-in: in a fresh clone, every file looks new.
        raise StoreError(f"Git took over {_GIT_SECONDS} s to date {file}. Check again.") from error
    except (OSError, OverflowError, ValueError) as error:
        raise StoreError(f"The date of {file} cannot be read. Check that it is still there.") from error


def _last_commit(file: Path) -> int | None:
    if not any((folder / ".git").exists() for folder in file.parents):
        return None
    # A hook that runs the checker has GIT_DIR set to another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        answer = subprocess.run(
            [*_GIT_LOG, file.name],
            cwd=file.parent,
            env=environment
            | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
            check=True,
        )
        return int(answer.stdout)
    except (OSError, subprocess.CalledProcessError, ValueError):
        return None
