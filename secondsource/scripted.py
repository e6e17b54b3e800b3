"""A model for users' own tests. It answers from a script, and code checks its answers as any model's."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, get_args
from uuid import uuid4

from secondsource.agent.engines.model.forms import PlanForm
from secondsource.agent.protocols import Reply
from secondsource.schemas.errors import EngineError, InputError
from secondsource.schemas.report import Usage

_Json = dict[str, Any]


class ScriptedModel:
    """A `Model` that makes no request. A sentence that is not in its script is an unsupported claim.

    Args:
        supported: For a sentence, some words of the line in a source, page or record that bears it out.
        contradicted: The same, for a line that refutes it.
        queries: For a sentence, its figure as written, and SQL that computes it from the first `db`.
        opinions: Sentences that make no claim.
        error: With one, every request fails with this message, as when a provider is down.
    """

    def __init__(
        self,
        *,
        supported: Mapping[str, str] | None = None,
        contradicted: Mapping[str, str] | None = None,
        queries: Mapping[str, tuple[str, str]] | None = None,
        opinions: Collection[str] = (),
        error: str = "",
    ) -> None:
        self._supported, self._contradicted, self._queries = (
            supported or {},
            contradicted or {},
            queries or {},
        )
        self._opinions, self._error = opinions, error
        for sentence, (figure, _) in self._queries.items():
            if figure not in sentence:
                raise InputError(
                    f'"{figure}" is not in "{sentence}". Give the figure as it is written there.'
                )
        # No script may get the remembered answers of another.
        self.identity = f"scripted/{uuid4().hex}"
        self.requests: list[str] = []
        """All that it was asked in the latest check."""

    @property
    def usage(self) -> Usage:
        return Usage(requests=len(self.requests))

    def start_check(self) -> None:
        self.requests = []

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        self.requests.append(request)
        if self._error:
            raise EngineError(self._error)
        body = json.loads(request)
        reply = {}
        for name, field in schema.model_fields.items():
            step = "plans" if issubclass(get_args(field.annotation)[0], PlanForm) else name
            reply[name] = [
                {"id": item["id"], **self._answer(step, item, body)} for item in body.get(name, ())
            ]
        return schema.model_validate(reply)

    def close(self) -> None:
        """It holds nothing open."""

    def _answer(self, step: str, item: _Json, body: _Json) -> _Json:
        match step:
            case "sentences":
                parts = (part for block in body["document"] for part in block.values())
                return self._extracted(next(part[item["id"]] for part in parts if item["id"] in part))
            case "plans":
                return self._planned(item["claim"])
            case "claims" | "readings":
                return self._read(item["quote"], body.get("evidence", ()))
            case "leftovers":
                return {"claims": []}
            case "names":
                return {"means": []}
            case "searches":
                return {"public": False}
        return {"ok": True}

    def _extracted(self, sentence: str) -> _Json:
        if sentence in self._opinions:
            return {"kind": "opinion"}
        claim: _Json = {"wording": sentence, "results": []}
        if sentence in self._queries:
            figure, _ = self._queries[sentence]
            claim = {
                "wording": sentence.replace(figure, "{1}", 1),
                "results": [{"words": figure, "type": "number"}],
            }
        return {"kind": "claims", "claims": [claim]}

    def _planned(self, masked: str) -> _Json:
        for sentence, (figure, sql) in self._queries.items():
            if sentence.replace(figure, "[1]", 1) == masked:
                return {"queries": [{"database": "tables1", "question": masked, "sql": sql}]}
        return {"queries": [], "obstacle": "The script has no query for it."}

    def _read(self, sentence: str, evidence: Sequence[_Json]) -> _Json:
        lines = {
            f"{text['id']}:{line.partition(' ')[0]}": line.partition(" ")[2]
            for text in evidence
            for line in text.get("lines", "").splitlines()
            if line[:1].isdigit()
        }
        for stance, key, script in (
            ("contradicted", "contradicting", self._contradicted),
            ("supported", "confirming", self._supported),
        ):
            if sentence in script and (
                cited := [id for id, line in lines.items() if script[sentence] in line]
            ):
                return {"stance": stance, key: cited[:1]}
        return {"stance": "unsupported"}
