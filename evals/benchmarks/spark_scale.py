"""Checks claims on Spark: that the verdicts are those of every other store, and what the client holds.

    python -m secondsource.evals.benchmarks.spark_scale [ROWS]

It needs Java and the `spark` extra. It starts a local master on loopback, with one core, which the command
line reaches through Spark Connect. The client must stay under 1 GB.
"""

import os
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from secondsource.evals.benchmarks import parity_claims as claims
from secondsource.evals.benchmarks.measuring import Batch, print_figures, timed, verified
from secondsource.graphstore.tables.opening import open_store
from secondsource.graphstore.tables.store import HeldTables
from secondsource.schemas.settings import TableSettings

_MOST_MEGABYTES = 1000
_ENDLESS = "SELECT sum(a.id % 7 * (b.id % 5)) FROM orders a, orders b"


@contextmanager
def _local_spark(folder: Path) -> Iterator[tuple[Any, str]]:
    """A session whose habits are not ours, and the URL of its server."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.master": "local[1]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "1g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.sql.ansi.enabled": "false",
    }
    session = import_module("pyspark.sql").SparkSession.builder.config(map=settings).getOrCreate()
    try:
        yield session, f"sc://127.0.0.1:{port}"
    finally:
        session.stop()


def _parity(session: Any, url: str, folder: Path) -> bool:
    for sql in claims.statements("TIMESTAMP", "TIMESTAMP '{:%Y-%m-%d %H:%M:%S}+00:00'"):
        caseless = sql.replace("VARCHAR(40)", "STRING COLLATE UTF8_LCASE")
        session.sql(f"{caseless} USING parquet" if sql.startswith("CREATE") else sql)
    with closing(open_store(HeldTables(session), TableSettings(timeout=120))) as store:
        rows = claims.wrong_rows(store)
        is_kept = not store.refresh() and session.conf.get("spark.sql.session.timeZone") == "Asia/Tokyo"
    with Batch(folder=folder) as batch:
        levels = claims.wrong_levels(lambda text: batch.check(text, db=url, today=str(claims.TODAY)))
    print_figures(
        {
            "claims": len(claims.SENTENCES),
            "with other verdicts": levels,
            "queries": len(claims.QUERIES),
            "with other rows": {sql: str(found) for sql, found in rows.items()},
            "profile and session kept": is_kept,
        }
    )
    return is_kept and not rows and not levels


def _scale(session: Any, url: str, folder: Path, rows: int) -> bool:
    session.sql("CREATE DATABASE shop")
    session.sql(
        "CREATE TABLE shop.orders USING parquet AS SELECT id, IF(id % 4 = 0, 'web', 'shop') AS channel, "
        "CAST(id % 100 AS DECIMAL(9, 2)) AS total, "
        f"DATE_ADD(DATE '2024-01-01', CAST(id % 366 AS INT)) AS placed FROM RANGE({rows})"
    )
    web = range(0, rows, 4)
    said = [
        f"There were {rows:,} orders.",
        f"There were {len(web):,} web orders.",
        f"The average total of web orders was {sum(each % 100 for each in web) / len(web):.2f}.",
        "Shop is the channel with the most orders.",
    ]
    with Batch(folder=folder) as batch:
        text, db = "\n\n".join(said), f"{url}/shop"
        (report, seconds), first = timed(lambda: batch.timed_check(text, db=db), time.monotonic)
        _, again = timed(lambda: batch.check(text, db=db), time.monotonic)
        peak = batch.peak_megabytes
    print_figures(
        {
            "rows": rows,
            "claims": len(said),
            "verified": verified(report),
            "client megabytes": peak,
            "client processor seconds": seconds,
            "first check, by the clock": first,
            "next check, by the clock": again,
        }
    )
    return peak < _MOST_MEGABYTES and verified(report) == len(said)


def _stops_in_time(session: Any, url: str) -> bool:
    session.sql("CREATE DATABASE slow")
    session.sql("CREATE TABLE slow.orders USING parquet AS SELECT id FROM RANGE(300000)")
    with closing(open_store(f"{url}/slow", TableSettings(timeout=10))) as store:
        [result], seconds = timed(lambda: store.untrusted_results([_ENDLESS]), time.monotonic)
    print_figures({"an endless query": str(result), "seconds, by the clock": seconds})
    return "took over" in str(result)


def main(rows: int) -> bool:
    with tempfile.TemporaryDirectory() as name, _local_spark(folder := Path(name)) as (session, url):
        (folder / "secondsource.toml").write_text('[tables]\ntime_zone = "UTC"\ntimeout = 300\n')
        return all(
            [_parity(session, url, folder), _scale(session, url, folder, rows), _stops_in_time(session, url)]
        )


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000))
