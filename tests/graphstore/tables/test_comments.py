"""A database's own comments and foreign keys reach whoever writes a query."""

import duckdb
import psycopg
import pytest

from secondsource.describing import described_tables
from secondsource.graphstore.tables.profiling.description import describe
from secondsource.schemas.settings import TableSettings

MADE = """
    CREATE TABLE growers (ref INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE lots (id INTEGER PRIMARY KEY, origin INTEGER REFERENCES growers (ref), wt INTEGER);
    INSERT INTO growers VALUES (1, 'Ash'), (2, 'Birch');
    INSERT INTO lots VALUES (1, 1, 30), (2, 1, 45), (3, 2, 12);
    COMMENT ON TABLE lots IS 'Each delivery';
    COMMENT ON COLUMN lots.wt IS 'Net of the\n crate''s {{ 6 * 7 }}';
"""


@pytest.fixture(params=["duckdb", "postgres"])
def store(request, tmp_path, opened):
    if request.param == "duckdb":
        connection = duckdb.connect(place := tmp_path / "farm.duckdb")
    else:
        connection = psycopg.connect(place := request.getfixturevalue("postgres_url"))
    with connection:
        connection.execute(MADE)
    return opened(place)


def test_the_model_and_the_calling_agent_are_shown_them_as_written(store):
    for_a_model = describe(store, TableSettings())
    assert for_a_model["joins"] == ["lots.origin -> growers.ref"]
    lots = for_a_model["tables"]["lots"]
    assert lots["caption"] == "Each delivery"
    assert lots["columns"]["wt"].endswith("described as 'Net of the crate''s {{ 6 * 7 }}'")
    assert "described" not in lots["columns"]["origin"]
    for_an_agent = described_tables(store.schema, TableSettings())["tables"]["lots"]
    assert "Net of the crate's {{ 6 * 7 }}" in for_an_agent["columns"]["wt"]
