"""The writer that asks a model. It returns replacements, so that every other character stays."""

import json
from typing import Any

from pydantic import BaseModel

from secondsource.agent.mending.applying import apply_edits, collide
from secondsource.agent.protocols import Model
from secondsource.prompts import load_prompt
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import Finding, Report
from secondsource.tools.cache import DiskCache

_RECEIPTS_SHOWN = 4


class Replacement(BaseModel):
    was: str
    now: str


class Replacements(BaseModel):
    replacements: list[Replacement]


class ModelWriter:
    """One budget covers all of its rounds."""

    def __init__(self, model: Model, cache: DiskCache, name: str) -> None:
        self._model, self._cache, self.name = model, cache, name

    def __call__(self, text: str, report: Report) -> str:
        findings = [_described(each, text, report) for each in report.findings if each.severity != "P2"]
        if not findings:
            return text
        request = json.dumps({"text": text, "findings": findings}, ensure_ascii=False)
        edits: list[Edit] = []
        for each in self._ask(request).replacements:
            start = text.find(each.was)
            # One that cannot be placed is dropped. Its finding comes back in the next round.
            if not each.was or start < 0 or start != text.rfind(each.was):
                continue
            end = start + len(each.was)
            edit = Edit(start=start, end=end, was=each.was, now=each.now, kind="replace", source=self.name)
            if not any(collide(edit, other) for other in edits):
                edits.append(edit)
        revised = apply_edits(text, edits)
        return revised if revised.strip() else text

    def _ask(self, request: str) -> Replacements:
        system = [load_prompt("revise")]
        key = (system, request, Replacements.model_json_schema())
        if (reply := self._cache.get(key, Replacements)) is None:
            reply = self._model.ask(system, request, Replacements)
            self._cache.put(key, reply)
        return reply


def _described(finding: Finding, text: str, report: Report) -> dict[str, Any]:
    described: dict[str, Any] = {"problem": finding.problem, "fix": finding.fix}
    if claim := next((claim for claim in report.claims if claim.number == finding.claim), None):
        evidence = dict.fromkeys(each.quote or each.result for each in claim.receipts)
        described |= {"quote": text[claim.start : claim.end], "evidence": list(evidence)[:_RECEIPTS_SHOWN]}
    if finding.edit:
        described["suggested"] = {"was": finding.edit.was, "now": finding.edit.now}
    return described
