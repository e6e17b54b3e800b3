"""Batch files, suites and marked-up reports: as people save them, and beyond their limits."""

import io
import json

import pytest

from secondsource.evals.suites import lines
from secondsource.evals.suites.reading import Suite
from secondsource.schemas.errors import InputError
from secondsource.tools.limits import Limit

MARKED = "---\ndb: café\n---\n{{José sold “4” || José sold “5” || number}}.\nIt rained.\n"
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "blank lines": lambda text: f"\ufeff\n \n{text}".encode(),
}


def labelled(*texts):
    cases = ({"id": number, "text": text, "label": "supported"} for number, text in enumerate(texts))
    return "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases)


def read(path, data):
    path.write_bytes(data)
    return list(Suite(path))


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize(("name", "text"), [("a.md", MARKED), ("a.jsonl", labelled("José’s café", "Año"))])
def test_a_suite_is_the_same_however_it_was_saved(tmp_path, name, text, how):
    cases = read(tmp_path / name, SAVED[how](text))
    assert len(cases) == 2 and cases == read(tmp_path / name, text.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_only_a_line_feed_ends_a_line(tmp_path, encoding):
    text = "One\u2028two\x85three \u010a\u0a0a"
    assert [case.text for case in read(tmp_path / "a.jsonl", labelled(text).encode(encoding))] == [text]


@pytest.mark.parametrize("length", [10, 11, 50])
def test_a_line_that_is_too_long_spoils_no_other(monkeypatch, length):
    monkeypatch.setattr(lines, "LINE", Limit(10, "characters", "Split it."))
    long, short = lines.lines_of_stream(io.BytesIO(b"x" * length + b"\nshort"), "a")
    with pytest.raises(InputError, match="a, line 1 is over the limit"):
        long.text()
    assert (short.text(), short.origin) == ("short", "a, line 2")


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", f"---\n{ALIASES}---\nText.", "aliases"),
        ("a.md", f"---\ndb: {'[' * 5000}{']' * 5000}\n---\nText.", "nest"),
        ("a.md", "---\ndb: [a, b]\n---\nText.", "line 2: give one value"),
        ("a.md", "---\ndb: a\n---\n{{One || two || kind. {{Three}}.", "is not closed"),
        ("a.jsonl", f'{{"id": {"[" * 5000}', "line 1"),
    ],
    ids=["aliases", "nesting", "list", "open mark", "deep line"],
)
def test_what_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, content.encode())
