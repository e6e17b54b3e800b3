"""A `Model` that answers from the facts that a test gives it. It reads requests, and never the prompts.

fact = Fact("Tarn has 6 ovens.", [number("6")], sql="SELECT ovens FROM shops WHERE shop = 'Tarn'")
with scripted(db=folder) as rig:
    assert rig.check(fact).decision == "ship"

Left alone it is sound: its audits compare what they are shown with the facts.
"""

import json
import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple, get_args
from uuid import uuid4

from secondsource import Checker, Settings
from secondsource.agent.engines.model.forms import PlanForm
from secondsource.schemas.report import Usage

TODAY = date(2026, 6, 1)
STEPS = ("sentences", "plans", "questions", "leftovers", "read", "readings", "names", "values")
_WORST_FIRST = ("contradicted", "disputed", "unsupported", "supported")


def number(words, qualifier="exact", value=""):
    return {"words": words, "type": "number", "qualifier": qualifier, "value": value}


def name(words, qualifier="exact"):
    return {"words": words, "type": "name", "qualifier": qualifier, "value": ""}


def listed(words, *names, qualifier="exact"):
    return {"words": words, "type": "list", "qualifier": qualifier, "value": " | ".join(names)}


def direction(words, value):
    return {"words": words, "type": "direction", "qualifier": "exact", "value": value}


def day(words, value):
    return {"words": words, "type": "date", "qualifier": "exact", "value": value}


def link(words, *found, formula=""):
    return {"words": words, "found": list(found), "formula": formula}


def supported(*lines, **rest):
    """Lines are cited by some of their words. Words that no line has are sent as they are."""
    return {"stance": "supported", "confirming": lines, **rest}


def contradicted(*lines, **rest):
    return {"stance": "contradicted", "contradicting": lines, **rest}


UNSUPPORTED = {"stance": "unsupported"}


@dataclass(frozen=True)
class Fact:
    """One claim of a sentence, with its query and with what the texts say of it."""

    sentence: str
    results: list = field(default_factory=list)
    sql: str = ""
    reading: dict = field(default_factory=UNSUPPORTED.copy)
    second: str = ""
    rival: str = ""
    database: str = "tables1"
    quote: str = ""
    wording: str = ""
    """By default the quote, with a slot for each result."""
    hedged: bool = False
    authorship: bool = False
    uses: tuple = ()
    """The sentences that it draws on."""

    @property
    def said(self):
        return self.quote or self.sentence

    @property
    def slotted(self):
        if self.wording:
            return self.wording
        done, rest = "", self.said
        for at, result in enumerate(self.results, 1):
            before, _, rest = rest.partition(result["words"])
            done += f"{before}{{{at}}}"
        return done + rest

    @property
    def masked(self):
        return re.sub(r"\{(\d+)\}", r"[\1]", self.slotted)

    @property
    def text(self):
        return re.sub(r"\{(\d+)\}", lambda slot: self.results[int(slot[1]) - 1]["words"], self.slotted)

    @property
    def form(self):
        flags = {"hedged": self.hedged, "authorship": self.authorship}
        return {"wording": self.slotted, "results": self.results, "quote": self.quote, **flags}

    @property
    def plan(self):
        query = {"database": self.database, "question": self.masked, "sql": self.sql}
        if not self.sql:
            return {"queries": [], "obstacle": "No column records it."}
        return {"queries": [query | {"second": self.second, "rival": self.rival}]}


class Asked(NamedTuple):
    steps: dict
    """The items of each list, by its step."""
    body: dict
    text: str


class ScriptedModel:
    def __init__(self):
        self.identity = uuid4().hex
        self.asked = []
        self.teach([])

    def teach(self, facts, misread=None, kinds=None, means=None, twists=None, before=None):
        """
        Args:
            misread: For a sentence, the facts that extraction gives in place of its own.
            kinds: Of sentences, where that is not "claims" or "rhetoric".
            means: For a name, the stored values that it means.
            twists: For a step, a function from an item and its sound answer to another answer, or to None
                for none. A dict is laid over each of the step's answers.
            before: Is called with each request, and may raise.
        """
        self.facts, self.misread, self.kinds = list(facts), misread or {}, kinds or {}
        self.means, self.twists, self.before = means or {}, twists or {}, before
        self._readable = [*self.facts, *(fact for each in self.misread.values() for fact in each)]
        self.asked = []

    @property
    def usage(self):
        return Usage(requests=len(self.asked))

    def start_check(self):
        """Its requests are kept until it is taught again."""

    def close(self):
        """It holds nothing."""

    def ask(self, system, request, schema):
        forms = {key: get_args(each.annotation)[0] for key, each in schema.model_fields.items()}
        return schema.model_validate(self.reply(request, issubclass(forms.get("claims", object), PlanForm)))

    def reply(self, request, is_planning):
        body = json.loads(request)
        steps = {"claims": "plans" if is_planning else "read"} | {step: step for step in (*STEPS, "searches")}
        lists = {key: step for key, step in steps.items() if key in body}
        self.asked.append(asked := Asked({step: body[key] for key, step in lists.items()}, body, request))
        if self.before:
            self.before(asked)
        return {key: list(self._answers(step, body[key], body)) for key, step in lists.items()}

    def requests(self, step):
        return [each for each in self.asked if step in each.steps]

    def items(self, step):
        return [item for each in self.requests(step) for item in each.steps[step]]

    @property
    def extracted(self):
        """The sentences that it was asked to read."""
        asked = self.requests("sentences")
        return [_document(each.body)[item["id"]] for each in asked for item in each.steps["sentences"]]

    def _answers(self, step, items, body):
        twist = self.twists.get(step, {})
        for item in items:
            answer = getattr(self, f"_{step}")(item, body)
            answer = twist(item, answer) if callable(twist) else answer | twist
            if answer is not None:
                yield {"id": item["id"], **_with_line_numbers(answer, body)}

    def _sentences(self, item, body):
        document = _document(body)
        text = document[item["id"]]
        facts = self.misread.get(text, [fact for fact in self.facts if fact.sentence == text])
        return {
            "kind": self.kinds.get(text, "claims" if facts else "rhetoric"),
            "claims": [fact.form for fact in facts],
            "uses": [id for id, said in document.items() if any(said in fact.uses for fact in facts)],
        }

    def _leftovers(self, item, body):
        shown, claimed = _document(body)[item["id"]], item.get("claimed", [])
        facts = (fact for fact in self.facts if _masks(shown, fact.sentence))
        return {"claims": [fact.form for fact in facts if fact.masked not in claimed]}

    def _plans(self, item, body):
        return next((fact for fact in self._readable if fact.masked == item["claim"]), Fact("")).plan

    def _questions(self, item, body):
        def is_asked(fact):
            bounds = [each["qualifier"] for each in fact.results if each["type"] not in ("date", "direction")]
            shown = [
                mask.rpartition(", ")[2]
                for mask in item.get("results", [])
                if not re.match(r"\[\d+\] (date|direction)", mask)
            ]
            return _masks(item["quote"], fact.said) and fact.sql == item.get("sql", "") and bounds == shown

        return _ruling(any(map(is_asked, self.facts)))

    def _read(self, item, body):
        claim = item.get("claim", item["quote"])
        return next((fact.reading for fact in self._readable if fact.text == claim), UNSUPPORTED)

    def _readings(self, item, body):
        """By the author's words, whatever the restatement says."""
        quote = item["quote"]
        readings = [fact.reading for fact in self.facts if quote in fact.said or fact.said in quote]
        return min(readings, key=lambda each: _WORST_FIRST.index(each["stance"]), default=UNSUPPORTED)

    def _names(self, item, body):
        return {"means": [each for each in item["stored"] if each in self.means.get(item["name"], ())]}

    def _searches(self, item, body):
        return {"public": True}

    def _values(self, item, body):
        words, taken = item["words"], item["taken as"]
        results = (each for fact in self.facts for each in fact.results if each["words"] == words)
        meanings = [*self.means.get(words, ()), *(each["value"] for each in results if each["value"])]
        quoted = (fact for fact in self.facts if fact.said == words)
        return _ruling(
            any(f" {taken}".endswith((f" {each}", f"“{each}”")) for each in meanings)
            or any(fact.hedged or taken == fact.text for fact in quoted)
        )


def _ruling(ok):
    return {"ok": ok, "objection": "" if ok else "That is not what the author says."}


def _document(body):
    return {id: text for block in body["document"] for each in block.values() for id, text in each.items()}


def _masks(shown, text):
    return re.fullmatch(".+".join(map(re.escape, re.split(r"\[\w+\]", shown))), text)


def _with_line_numbers(answer, body):
    lines = {
        f"{text['id']}:{line.split()[0]}": f"{text['id']} {line.partition(' ')[2]}"
        for text in body.get("evidence", [])
        for line in text.get("lines", "").splitlines()
        if line[0].isdigit()
    }
    return answer | {
        key: [next((id for id, line in lines.items() if words in line), words) for words in answer[key]]
        for key in ("confirming", "contradicting", "independent")
        if key in answer
    }


def prose(facts):
    return "\n\n".join(dict.fromkeys(fact.sentence for fact in facts))


@dataclass(frozen=True)
class Rig:
    checker: Checker
    model: ScriptedModel

    def check(self, *facts, text=None, lang="en", produced_by=(), claims=(), **script):
        """By default each sentence is a paragraph. `script` is as for `ScriptedModel.teach`."""
        self.model.teach(facts, **script)
        text = text or prose(facts)
        return self.checker.check(text, today=TODAY, lang=lang, produced_by=produced_by, claims=claims)


@contextmanager
def scripted(settings=None, use_cache=False, model=None, **evidence):
    """A Checker on the model engine, with a scripted model in Claude's place."""
    model = model or ScriptedModel()
    with Checker(model=model, settings=settings or Settings(), use_cache=use_cache, **evidence) as checker:
        yield Rig(checker, model)
