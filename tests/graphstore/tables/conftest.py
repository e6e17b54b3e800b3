from contextlib import ExitStack, closing

import pytest

from secondsource.graphstore.tables.opening import open_store
from secondsource.schemas.settings import TableSettings


@pytest.fixture
def opened():
    """Opens a store, which is closed after the test."""
    with ExitStack() as stack:
        yield lambda spec, **settings: stack.enter_context(
            closing(open_store(spec, TableSettings(**settings)))
        )


@pytest.fixture
def inline(opened):
    """Opens the tables that are given as name=csv."""
    return lambda settings=None, **tables: opened(
        [{"name": name, "csv": csv} for name, csv in tables.items()], **settings or {}
    )
