"""A `Model` that sends nothing. It measures the real requests, and gives placeholders for answers.

Later requests quote earlier answers, so the placeholders have the number and the sizes, in characters, that
a capable model's had on the benchmark's reports. They are no verdicts, and must never be remembered.
"""

import json
import threading
from collections.abc import Iterator, Sequence
from textwrap import wrap
from typing import get_args

from secondsource.agent.engines.model.asking import Json
from secondsource.agent.engines.model.forms import PlanForm, ReadingForm, SentenceForm
from secondsource.agent.protocols import Reply
from secondsource.schemas.report import Usage

CHARACTERS_A_TOKEN = 3.5

_TEXT_OF_A_CLAIM = 70
_QUERY = 260
_NOTE = 70
_SHORT_ANSWER, _CLAIM, _PLAN, _READING = 35, 160, 450, 75
_FRAMES = ("heading", "table header", "code")
_ON_ANY_GRAPH = "SELECT count(*) > 0 FROM edges"


class StandIn:
    identity = "stand-in"

    def __init__(self) -> None:
        self.checks: list[Usage] = []
        """What each took. Each has a budget of its own."""
        self._counting = threading.Lock()

    @property
    def usage(self) -> Usage:
        return self.checks[-1] if self.checks else Usage()

    def start_check(self) -> None:
        self.checks.append(Usage())

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        body = json.loads(request)
        answers = {
            name: list(_answers(get_args(field.annotation)[0], body[name], body))
            for name, field in schema.model_fields.items()
        }
        sent = sum(map(len, [*system, request, json.dumps(schema.model_json_schema())]))
        received = sum(size for listed in answers.values() for _, size in listed)
        tokens_in, tokens_out = (round(each / CHARACTERS_A_TOKEN) for each in (sent, received))
        with self._counting:
            self.checks[-1] += Usage(requests=1, input_tokens=tokens_in, output_tokens=tokens_out)
        return schema.model_validate({name: [each for each, _ in listed] for name, listed in answers.items()})

    def close(self) -> None:
        """It holds nothing."""


def _answers(form: type, questions: Sequence[Json], body: Json) -> Iterator[tuple[Json, int]]:
    """Each with the size of a real one."""
    stating = dict(_stating(body["document"])) if form is SentenceForm else {}
    for question in questions:
        answer: Json
        if form is SentenceForm:
            claims = _claims(stating.get(question["id"], ""))
            answer = {"kind": "claims" if claims else "rhetoric", "claims": claims}
            size = _SHORT_ANSWER + _CLAIM * len(claims)
        elif form is PlanForm:
            answer, size = _plan(body["databases"]), _PLAN
        elif form is ReadingForm:
            answer, size = {"stance": "unsupported", "note": "x" * _NOTE}, _READING
        else:
            # Each of the small forms takes its own field from these.
            answer, size = {"ok": True, "public": True, "claims": [], "means": []}, _SHORT_ANSWER
        yield {"id": question["id"], **answer}, size


def _stating(document: Sequence[Json]) -> Iterator[tuple[str, str]]:
    """The sentences, by their ids, without headings and the labels of rows."""
    for kind, sentences in (entry for block in document for entry in block.items()):
        if kind not in _FRAMES:
            yield from list(sentences.items())[kind == "row" and len(sentences) > 1 :]


def _claims(sentence: str) -> list[Json]:
    """Between them they have all its words, which choose the pages that are read.

    Their quotes leave some over, since real ones do, and that is audited.
    """
    pieces = wrap(sentence, _TEXT_OF_A_CLAIM, break_long_words=False, break_on_hyphens=False)
    if len(pieces) > 1 and len(pieces[-1]) < _TEXT_OF_A_CLAIM / 2:
        pieces[-2:] = [" ".join(pieces[-2:])]
    return [{"wording": each, "results": [], "quote": each.rpartition(" ")[0]} for each in pieces]


def _plan(databases: Json) -> Json:
    """No query is run on the user's tables: an obstacle is audited as a query is."""
    if any(profile["kind"] == "tables" for profile in databases.values()):
        return {"queries": [], "obstacle": "x" * _QUERY}
    question = "x" * (_QUERY - len(_ON_ANY_GRAPH))
    return {"queries": [{"database": next(iter(databases)), "question": question, "sql": _ON_ANY_GRAPH}]}
