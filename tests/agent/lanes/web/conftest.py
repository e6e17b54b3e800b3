from datetime import date

import pytest
from testweb import serving

from secondsource import Checker, Settings


@pytest.fixture
def web():
    with serving() as served:
        yield served


@pytest.fixture
def check(web):
    def checked(text, settings=None, engine="local", **evidence):
        chosen = Settings(web=web.settings(**settings or {}))
        with Checker(web=True, engine=engine, settings=chosen, **evidence) as checker:
            return checker.check(text, today=date(2026, 6, 1), lang="en")

    return checked
