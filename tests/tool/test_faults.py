"""A call that is too large, or that fails, is an error and never an answer."""

from types import SimpleNamespace

import pytest
from full_disk import files_limited_to

from secondsource import Checker, InputError
from secondsource.schemas.claim import GivenClaim
from secondsource.tool.attempts import with_earlier_attempts

SOURCES = [{"name": "notes", "text": "It rained."}]


def counting(table):
    assertion = {"ask": "value", "figure": {"function": "count", "table": table}, "answer": "3"}
    return [GivenClaim(quote="There are 3 kites", assertion=assertion)]


def nested(depth):
    return [nested(depth - 1)] if depth else []


def handled(tool, **arguments):
    return tool.handle(SimpleNamespace(id="1", name="fact_check", input=arguments))


@pytest.mark.parametrize(
    "arguments",
    [
        {"text": "a" * 1_000_001},
        {"claims": [{"quote": "It rained"}] * 1_001},
        {"claims": nested(200)},
        {"sources": [{"text": "a" * 6_000_000}] * 2},
        {"produced_by": [{"method": "sql", "query": "a" * 1_000_001}]},
    ],
)
def test_a_call_beyond_a_limit(open_tool, arguments):
    result = handled(open_tool(SOURCES), **{"text": "It rained."} | arguments)
    assert result["is_error"] and "over the limit" in result["content"]


def test_an_internal_error(open_tool, monkeypatch):
    monkeypatch.setattr(Checker, "check", lambda *_, **__: 1 / 0)
    result = handled(open_tool(SOURCES), text="It rained.")
    assert result["is_error"] and "Do not ship" in result["content"]


def test_a_state_folder_that_cannot_be_written(open_tool, tmp_path):
    (tmp_path / "state").touch()
    result = handled(open_tool(SOURCES), text="It rained.")
    assert result["is_error"] and "--state" in result["content"]


@pytest.mark.parametrize("room", [1, 5, 40])
def test_an_assertion_that_a_full_disk_cuts_short_loses_no_other(tmp_path, room):
    with_earlier_attempts(counting("kites"), tmp_path)
    size = (tmp_path / "assertions.jsonl").stat().st_size
    with pytest.raises(InputError, match="Cannot write"), files_limited_to(size + room):
        with_earlier_attempts(counting("sails"), tmp_path)
    assert with_earlier_attempts(counting("reels"), tmp_path) == counting("reels") + counting("kites")


@pytest.mark.parametrize("line", [b'{"version": 2, "claim": {}}', b"\xff\0garbled"])
def test_an_assertion_that_cannot_be_read_is_not_forgotten(tmp_path, line):
    (tmp_path / "assertions.jsonl").write_bytes(line)
    with pytest.raises(InputError, match="line 1 is damaged or from a later release"):
        with_earlier_attempts(counting("kites"), tmp_path)
