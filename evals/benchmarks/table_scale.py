"""Twenty claims over generated Parquet, against the twenty right queries run by hand in DuckDB.

python -m secondsource.evals.benchmarks.table_scale 1000000 10000000

Times are processor seconds. Opening a store is paid once and shown apart.
"""

import json
import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import date
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import duckdb

from secondsource.evals.benchmarks.measuring import Batch, peak_megabytes, timed
from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.tables.opening import open_store
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import Ask, Condition, Figure, TableAssertion
from secondsource.tools.files import cache_folder

_TODAY = date(2026, 1, 15)
_DEPOTS = """
    SELECT i AS depot_id, 'Depot ' || i AS name,
        ['Norland', 'Sudmark', 'Ostvale', 'Westmere'][1 + i * i % 7 % 4] AS region
    FROM range(1, 2001) AS numbers(i)"""
_PARCELS = """
    SELECT i AS parcel_id, 1 + CAST(floor(2000 * pow(hash(i) % 100000 / 100000, 2)) AS INTEGER) AS depot_id,
        DATE '2023-01-01' + CAST(hash(i, 1) % 1096 AS INTEGER) AS shipped_date,
        ['Express', 'Economy', 'Economy', 'Freight'][CAST(1 + hash(i, 2) % 4 AS INTEGER)] AS service,
        CAST(2 + hash(i, 3) % 9000 / 100 AS DECIMAL(9, 2)) AS fee_usd,
        CAST(1 + hash(i, 4) % 40 AS INTEGER) AS weight_kg,
        CASE WHEN hash(i, 5) % 3 > 0 THEN CAST(1 + hash(i, 6) % 5 AS INTEGER) END AS rating
    FROM range(1, {rows} + 1) AS numbers(i)"""
_JOINED = "parcels JOIN depots USING (depot_id)"
_Y25 = "shipped_date BETWEEN '2025-01-01' AND '2025-12-31'"
_Y24 = _Y25.replace("2025", "2024")


def _figure(function: Any, of: str = "", *where: str, per: str = "") -> Figure:
    """Each condition is "column operator value"."""
    parts = (condition.split() for condition in where)
    conditions = [
        Condition.model_validate({"of": on, "op": op, "values": values}) for on, op, *values in parts
    ]
    return Figure(function=function, table="parcels", of=of, where=tuple(conditions), per=per)


def _asks(ask: Ask, figure: Figure, baseline: Figure | None = None) -> TableAssertion:
    return TableAssertion(ask=ask, figure=figure, baseline=baseline)


def _value(function: str, of: str = "", *where: str) -> TableAssertion:
    return _asks(Ask.VALUE, _figure(function, of, *where))


_IN_2025, _IN_2024, _NORLAND = "shipped_date is 2025", "shipped_date is 2024", "depots.region is Norland"
# The claim, with a slot for its answer; the query by hand; the assertion.
_CLAIMS = [
    (
        "We shipped {:,} parcels in 2025.",
        f"count(*) FROM parcels WHERE {_Y25}",
        _value("count", "", _IN_2025),
    ),
    ("Total fees were ${:,.2f}.", "sum(fee_usd) FROM parcels", _value("sum", "fee_usd")),
    (
        "Total fees in 2024 were ${:,.2f}.",
        f"sum(fee_usd) FROM parcels WHERE {_Y24}",
        _value("sum", "fee_usd", _IN_2024),
    ),
    (
        "The average fee for Express parcels is ${:.2f}.",
        "avg(fee_usd) FROM parcels WHERE service = 'Express'",
        _value("average", "fee_usd", "service is Express"),
    ),
    (
        "The median weight of a parcel is {:.1f} kg.",
        "median(weight_kg) FROM parcels",
        _value("median", "weight_kg"),
    ),
    (
        "The highest fee in 2025 was ${:.2f}.",
        f"max(fee_usd) FROM parcels WHERE {_Y25}",
        _value("max", "fee_usd", _IN_2025),
    ),
    ("The average rating is {:.3f}.", "avg(rating) FROM parcels", _value("average", "rating")),
    (
        "{:,} parcels have no rating.",
        "count(*) FROM parcels WHERE rating IS NULL",
        _value("count", "", "rating empty"),
    ),
    (
        "{:,} parcels have a fee over $90.",
        "count(*) FROM parcels WHERE fee_usd > 90",
        _value("count", "", "fee_usd over 90"),
    ),
    (
        "{:,} different depots shipped parcels in 2025.",
        f"count(DISTINCT depot_id) FROM parcels WHERE {_Y25}",
        _value("distinct", "depot_id", _IN_2025),
    ),
    (
        "Norland depots shipped {:,} parcels.",
        f"count(*) FROM {_JOINED} WHERE region = 'Norland'",
        _value("count", "", _NORLAND),
    ),
    (
        "Total fees in Norland in 2025 were ${:,.2f}.",
        f"sum(fee_usd) FROM {_JOINED} WHERE region = 'Norland' AND {_Y25}",
        _value("sum", "fee_usd", _NORLAND, _IN_2025),
    ),
    (
        "The total weight of Freight parcels is {:,} kg.",
        "sum(weight_kg) FROM parcels WHERE service = 'Freight'",
        _value("sum", "weight_kg", "service is Freight"),
    ),
    (
        "{:.2f}% of parcels are Economy.",
        "100 * avg((service = 'Economy')::INT) FROM parcels",
        _asks(Ask.SHARE, _figure("count", "", "service is Economy"), _figure("count")),
    ),
    (
        "Norland accounts for {:.2f}% of total fees.",
        f"100 * sum(fee_usd) FILTER (region = 'Norland') / sum(fee_usd) FROM {_JOINED}",
        _asks(Ask.SHARE, _figure("sum", "fee_usd", _NORLAND), _figure("sum", "fee_usd")),
    ),
    (
        "Total fees in 2025 were {} on 2024.",
        f"printf('%s %.2f%%', if(change > 0, 'up', 'down'), abs(change)) FROM (SELECT 100 *"
        f" (sum(fee_usd) FILTER ({_Y25}) / sum(fee_usd) FILTER ({_Y24}) - 1) AS change FROM parcels)",
        _asks(Ask.CHANGE, _figure("sum", "fee_usd", _IN_2025), _figure("sum", "fee_usd", _IN_2024)),
    ),
    (
        "{} is the region with the highest total fees.",
        f"region FROM {_JOINED} GROUP BY 1 ORDER BY sum(fee_usd) DESC LIMIT 1",
        _asks(Ask.RANK, _figure("sum", "fee_usd", per="depots.region")),
    ),
    (
        "{} shipped the most parcels.",
        f"name FROM {_JOINED} GROUP BY 1 ORDER BY count(*) DESC LIMIT 1",
        _asks(Ask.RANK, _figure("count", per="depots.depot_id")),
    ),
    (
        "{} is the most common service.",
        "service FROM parcels GROUP BY 1 ORDER BY count(*) DESC LIMIT 1",
        _asks(Ask.RANK, _figure("count", per="service")),
    ),
    (
        "{} was the month of 2025 with the highest total fees.",
        f"monthname(shipped_date) FROM parcels WHERE {_Y25} GROUP BY 1 ORDER BY sum(fee_usd) DESC LIMIT 1",
        _asks(Ask.RANK, _figure("sum", "fee_usd", _IN_2025, per="month(shipped_date)")),
    ),
]
_ANSWER = re.compile(r"\$?\{.*?\}(?:%| kg)?")


def _connection() -> duckdb.DuckDBPyConnection:
    return duckdb.connect().execute("SET enable_progress_bar = false")


def generated(rows: int) -> Path:
    folder = cache_folder() / "table_scale" / str(rows)
    if not (folder / "depots.parquet").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name, sql in (("parcels", _PARCELS.format(rows=rows)), ("depots", _DEPOTS)):
            with _connection() as connection:
                connection.execute(f"COPY ({sql}) TO ?", [str(folder / f"{name}.parquet")])
    return folder


def by_hand(folder: Path) -> tuple[list[Any], float]:
    with _connection() as connection:
        for name in ("parcels", "depots"):
            connection.read_parquet(str(folder / f"{name}.parquet")).create_view(name)
        runs = [
            timed(lambda: [connection.execute(f"SELECT {sql}").fetchall()[0][0] for _, sql, _ in _CLAIMS])
            for _ in range(2)
        ]
    return min(runs, key=lambda run: run[1])


def by_assertions(folder: Path, answers: list[Any]) -> dict[str, Any]:
    assertions = [
        assertion.model_copy(update={"answer": _ANSWER.findall(text)[0].format(answer)})
        for (text, _, assertion), answer in zip(_CLAIMS, answers, strict=True)
    ]
    store, opening = timed(lambda: open_store(folder, TableSettings()))
    with closing(store):
        runs = [timed(lambda: list(map(TableDeriver(store, _TODAY).derive, assertions))) for _ in range(2)]
    verdicts, seconds = min(runs, key=lambda run: run[1])
    levels = Counter(int(verdict.level or 0) for verdict in verdicts)
    return {"open": round(opening, 2), "seconds": seconds, "peak MB": peak_megabytes(), "levels": levels}


def by_flow(folder: Path, answers: list[Any]) -> dict[str, Any]:
    """The second of two checks by one `secondsource batch`, when the models are loaded and the store open."""
    text = "\n\n".join(claim.format(answer) for (claim, _, _), answer in zip(_CLAIMS, answers, strict=True))
    evidence = {"db": str(folder), "today": str(_TODAY)}
    with Batch("--no-cache") as batch:
        _, first = batch.timed_check(text, **evidence)
        report, seconds = batch.timed_check(text, **evidence)
        levels = Counter(int(claim.level or 0) for claim in report.claims)
        return {
            "first check": round(first, 2),
            "seconds": seconds,
            "peak MB": batch.peak_megabytes,
            "levels": levels,
        }


def main() -> None:
    for rows in map(int, sys.argv[1:] or ["1000000"]):
        # A process for each step, so that each peak of memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            folder = pool.submit(generated, rows).result()
            answers, seconds = pool.submit(by_hand, folder).result()
            print(f"{rows:,} rows by hand: {seconds:.2f} s", flush=True)
            for measure in (by_assertions, by_flow):
                found = pool.submit(measure, folder, answers).result()
                ours = found.pop("seconds")
                print(
                    f"  {measure.__name__}: {ours:.2f} s, {ours / seconds:.1f}x, {json.dumps(found)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
