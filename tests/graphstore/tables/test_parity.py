"""One set of claims gives the same verdicts wherever the tables are. A benchmark adds Spark."""

import csv

import pandas as pd
import psycopg
import pytest
from maria import run_on

from secondsource import Checker
from secondsource.evals.benchmarks import parity_claims as claims
from secondsource.evidence import listed_databases
from secondsource.schemas.settings import Settings, TableSettings


@pytest.fixture(params=["csv", "frame", "postgres", "mariadb"])
def db(request, tmp_path):
    if request.param == "frame":
        return {
            name: pd.DataFrame(rows, columns=[*claims.COLUMNS[name]]) for name, rows in claims.ROWS.items()
        }
    if request.param == "postgres":
        with psycopg.connect(url := request.getfixturevalue("postgres_url")) as connection:
            for sql in claims.statements("TIMESTAMPTZ"):
                connection.execute(sql)
            connection.execute(f"ALTER DATABASE {connection.info.dbname} SET timezone = 'Asia/Tokyo'")
        return url
    if request.param == "mariadb":
        made = claims.statements("TIMESTAMP NULL", "'{:%Y-%m-%d %H:%M:%S}'")
        run_on(url := request.getfixturevalue("mariadb_url"), "SET time_zone = '+00:00'", *made)
        return url
    for name, rows in claims.ROWS.items():
        with (tmp_path / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([claims.COLUMNS[name], *rows])
    return tmp_path


def test_claims_get_the_same_verdicts(db):
    settings = Settings(tables=TableSettings(time_zone="UTC"))
    with Checker(db=db, engine="local", settings=settings) as checker:
        assert claims.wrong_levels(lambda text: checker.check(text, today=claims.TODAY)) == {}


def test_a_models_queries_get_the_same_rows(db, opened):
    assert claims.wrong_rows(opened(*listed_databases(db))) == {}
