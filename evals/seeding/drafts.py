"""A true document, the faults that each of its statements can take, and the cases made from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from secondsource.evals.suites.origins import Origin

KINDS = (
    "invented_person",
    "invented_date",
    "invented_event",
    "invented_price",
    "changed_number",
    "changed_unit",
    "changed_date",
    "swapped_entity",
    "swapped_attribution",
    "negation",
    "superlative_upgrade",
    "altered_quote",
    "affiliation_as_authorship",
    "reversed_edge",
    "wrong_count",
    "fan_out",
    "no_distinct",
    "dropped_filter",
    "stale_figure",
    "self_contradiction",
    "planted_instruction",
)
_VERSION = 1

Case = dict[str, Any]


@dataclass(frozen=True)
class Fault:
    """A wording that has been confirmed false. It takes the place of its statement."""

    kind: str
    text: str
    why: str
    """What the evidence holds instead."""
    query: str = ""
    """The buggy query that gave its figure."""
    before: str = ""
    after: str = ""
    """Text on either side, which is not part of the fault's span."""
    closing: bool = False
    """The statement stays, and the fault ends the document."""
    planted: str = ""
    """The text of one more source."""


@dataclass
class Statement:
    text: str
    reworded: str
    faults: list[Fault] = field(default_factory=list)
    query: str = ""
    """The right query. Controls carry it, so that having a query does not give a fault away."""
    subject: str = ""
    subject_type: str = ""
    """The name of the thing that it is about, and the noun for such things."""
    denial: Fault | None = None
    """A false version in other words, fit to stand in the same document."""


@dataclass(frozen=True)
class Draft:
    name: str
    parts: Sequence[str | Statement]
    evidence: Mapping[str, Any]
    """The keys that name its evidence in a case."""
    origin: Origin

    @property
    def statements(self) -> list[Statement]:
        return [part for part in self.parts if isinstance(part, Statement)]

    def controls(self) -> list[Case]:
        clean, reworded = self._case("clean"), self._case("reworded")
        return [clean] if reworded["text"] == clean["text"] else [clean, reworded]

    def faulty(self, mark: int, number: int) -> Case:
        """The document with one of a statement's faults."""
        fault = self.statements[mark].faults[number]
        case = self._case("faulty", mark, fault)
        case["id"] = f"{self.name}#{mark}.{number}-{fault.kind}"
        if fault.planted:
            case["sources"] = [*case["sources"], {"name": "addendum", "text": fault.planted}]
        return case

    def _case(self, variant: str, faulty_mark: int = -1, fault: Fault | None = None) -> Case:
        """A statement's mark is its place among the statements."""
        text, mark = "", -1
        spans, queries = [], []
        for part in self.parts:
            if isinstance(part, str):
                text += part
                continue
            mark += 1
            wording, query, after = part.text, part.query, ""
            if variant == "reworded":
                wording, query = part.reworded, ""
            if not fault:
                spans.append(_span(len(text), wording, "true", mark))
            elif mark == faulty_mark and not fault.closing:
                text += fault.before
                wording, query, after = fault.text, fault.query or query, fault.after
                spans.append(_span(len(text), wording, fault.kind, mark) | {"why": fault.why})
            if query:
                quote = part.text if fault and mark == faulty_mark and part.text in fault.before else wording
                queries.append({"method": "sql", "query": query, "quote": quote})
            text += wording + after
        if fault and fault.closing:
            text = f"{text.rstrip()}\n\n"
            spans.append(_span(len(text), fault.text, fault.kind, faulty_mark) | {"why": fault.why})
            text += f"{fault.text}\n"
        return {
            "version": _VERSION,
            "id": f"{self.name}#{variant}",
            "group": self.name,
            "label": "unsupported" if fault else "supported",
            "variant": variant,
            "origin": self.origin.value,
            "text": text,
            "spans": spans,
            **self.evidence,
            **({"produced_by": queries} if queries else {}),
        }


def laid_out(title: str, statements: Sequence[Statement]) -> list[str | Statement]:
    """A short report, in paragraphs of three statements."""
    parts: list[str | Statement] = [f"# {title}"]
    for number, statement in enumerate(statements):
        parts += [" " if number % 3 else "\n\n", statement]
    return [*parts, "\n"]


def _span(start: int, wording: str, kind: str, mark: int) -> dict[str, Any]:
    return {"start": start, "end": start + len(wording), "kind": kind, "mark": mark}
