"""The tool's exchange through a folder, for an agent that has only a shell."""

import json
import re
from pathlib import Path
from typing import Any

from secondsource.schemas.errors import InputError
from secondsource.schemas.report import sha256_of
from secondsource.tool.answers import Answer
from secondsource.tool.handler import FactCheckTool
from secondsource.tools.files import read_text, write_atomically
from secondsource.validation import parsed_json

_OURS = re.compile(r"r[0-9a-f]{6}\.(request|reply)\.json")
_INDEX = "secondsource-exchange.json"
_NEXT = (
    "Do not ship yet. Read each request, write your answer to its reply file, and run the same command again."
)


def exchange_in(folder: Path, tool: FactCheckTool, call: dict[str, Any]) -> Answer:
    """Hands in the replies that the folder holds, or else makes the call. New requests become files."""
    index, text = folder / _INDEX, sha256_of(call["text"])
    opened = parsed_json(read_text(index), str(index)) if index.is_file() else {}
    is_open = isinstance(opened, dict) and opened.get("text_sha256") == text
    replies = {
        each: parsed_json(read_text(path), str(path))
        for each in (opened["requests"] if isinstance(opened, dict) and is_open else ())
        if (path := folder / f"{each}.reply.json").is_file()
    }
    if replies and isinstance(opened, dict):
        answer = tool.call("fact_check_answer", {"run": opened["run"], "answers": replies})
    else:
        answer = tool.call("fact_check", call)
    requests = answer.get("requests", [])
    try:
        # A request may refer to an earlier one of its exchange.
        _clear(folder, keeps_requests=bool(replies and requests))
        for request in requests:
            write_atomically(folder / f"{request['id']}.request.json", _readable(request))
        if requests:
            ids = [each["id"] for each in requests]
            write_atomically(index, json.dumps({"text_sha256": text, "run": answer["run"], "requests": ids}))
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Name another folder.") from error
    files = [
        {name: str(folder / f"{each['id']}.{name}.json") for name in ("request", "reply")}
        for each in requests
    ]
    return answer | {"next": _NEXT, "requests": files} if files else answer


def _clear(folder: Path, keeps_requests: bool) -> None:
    for path in folder.iterdir() if folder.is_dir() else ():
        found = _OURS.fullmatch(path.name)
        if path.name == _INDEX or (found and not (keeps_requests and found[1] == "request")):
            path.unlink()


def _readable(request: Answer) -> str:
    """Long texts become lists of lines, since many a viewer cuts a long line short."""
    body = dict(request["input"])
    if "evidence" in body:
        body["evidence"] = [
            each | {"lines": each["lines"].split("\n")}
            if isinstance(each, dict) and "lines" in each
            else each
            for each in body["evidence"]
        ]
    shown = request | {"instructions": request["instructions"].split("\n"), "input": body}
    return _laid_out(shown, "") + "\n"


def _laid_out(value: Any, indent: str) -> str:
    """JSON in which whatever is short stays on one line."""
    flat, inner = json.dumps(value, ensure_ascii=False), f"{indent} "
    if len(flat) <= 400 or not isinstance(value, dict | list):
        return flat
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _laid_out(each, inner) for each in value) + f"\n{indent}]"
    entries = (f"{inner}{json.dumps(key)}: {_laid_out(each, inner)}" for key, each in value.items())
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"
