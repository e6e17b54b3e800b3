"""What a warm MCP call costs beside the same check in a process that is already open.

python -m secondsource.evals.benchmarks.mcp_overhead
"""

import asyncio
import os
import random
import tempfile
import time
from pathlib import Path
from statistics import median

import mcp

from secondsource.evals.benchmarks.measuring import COMMAND, Batch

_CLAIMS, _ROUNDS = 50, 7


def write_orders(folder: Path) -> str:
    """Writes a table, and returns a text about it with three wrong figures."""
    chance = random.Random(0)
    totals = {1000 + number: chance.randrange(20, 900) for number in range(2000)}
    rows = "".join(f"{key},{total}\n" for key, total in totals.items())
    (folder / "orders.csv").write_text(f"order_id,total_usd\n{rows}", encoding="utf-8")
    said = list(totals.items())[:_CLAIMS]
    return "\n\n".join(
        f"Order {key} was for ${total + 7 * (at < 3)}." for at, (key, total) in enumerate(said)
    )


async def measure(folder: Path) -> tuple[float, float]:
    """Median seconds by the clock, in process and over MCP. The two take turns, to meet the same load."""
    text = write_orders(folder)
    table = str(folder / "orders.csv")
    options = ["--db", table, "--engine", "local", "--state", str(folder / "state")]
    server = mcp.StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", *options], env=dict(os.environ)
    )
    direct, served = [], []
    with Batch() as batch:
        async with mcp.Client(server) as client:
            for _ in range(_ROUNDS + 1):
                started = time.perf_counter()
                report = batch.check(text, db=table)
                halfway = time.perf_counter()
                result = await client.call_tool("fact_check", {"text": text})
                direct.append(halfway - started)
                served.append(time.perf_counter() - halfway)
                assert len(result.structured_content["mend"]) == len(report.findings) == 3
    return median(direct[1:]), median(served[1:])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        in_process, over_mcp = asyncio.run(measure(Path(scratch)))
    print(f"In process {in_process:.2f} s; over MCP {over_mcp:.2f} s ({over_mcp / in_process:.2f}x)")
