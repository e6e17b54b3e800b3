from datetime import date

import pytest
from sample_tables import write_tables

from secondsource import Checker
from secondsource.schemas.settings import Settings, TableSettings

TODAY = date(2026, 1, 20)


@pytest.fixture(scope="package")
def tables(tmp_path_factory):
    return write_tables(tmp_path_factory.mktemp("ferries"))


@pytest.fixture(scope="package")
def check(tables):
    with Checker(db=tables, engine="local", settings=Settings()) as checker:
        yield lambda text, **options: checker.check(text, today=TODAY, **options)


@pytest.fixture
def check_with(tables):
    def check(text, engine="local", produced_by=(), **definitions):
        settings = Settings(tables=TableSettings(**definitions))
        with Checker(db=tables, engine=engine, settings=settings) as checker:
            return checker.check(text, today=TODAY, produced_by=produced_by)

    return check
