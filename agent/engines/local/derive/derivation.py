"""Derives an assertion on both paths, and grades what they find."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from secondsource.agent.engines.local.derive.absence import left_out, what_is_there, why_unrecorded
from secondsource.agent.engines.local.derive.answers import RECORDED, Answer, answer
from secondsource.agent.engines.local.derive.corrections import true_values
from secondsource.agent.engines.local.derive.facts import Fact, Origin
from secondsource.agent.engines.local.derive.paths import GraphPath, PagesPath, Path, TooManyPages
from secondsource.agent.engines.local.derive.restate import as_query, as_question
from secondsource.agent.engines.local.derive.solver import Solver
from secondsource.agent.engines.local.derive.values import claimed_figure
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Assertion, Kind
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.verdict import Level, Reason, Receipt, Stance, Verdict
from secondsource.tools.text.words import spells
from secondsource.tools.values.comparing import RECORD, compare

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain
    from secondsource.tools.models.entailment import Entailment

_QUOTES_SHOWN = 8


@dataclass(frozen=True)
class _Found:
    answer: Answer | None = None
    why_not: str = ""
    reason: Reason = Reason.NOT_COVERED
    doubts: tuple[Fact, ...] = ()
    denials: tuple[Fact, ...] = ()


class Deriver:
    """Answers assertions from one brain. It serves one check: pages are read afresh for the next."""

    def __init__(
        self,
        brain: "Brain",
        reader: Reader,
        entailment: Callable[[], "Entailment"],
        partial: Collection[str] = (),
    ) -> None:
        self.brain, self.reader, self._partial = brain, reader, partial
        self.entailment = entailment
        self.graph = GraphPath(brain, reader)
        self.pages = PagesPath(brain, reader, entailment)

    def derive(self, assertion: Assertion, excluded: Collection[str] = ()) -> Verdict:
        """`excluded` names the paths that the text was made from. They can cast doubt, but never count."""
        graph, pages = self._find(assertion, self.graph), self._find(assertion, self.pages)
        asked = Verdict(question=as_question(assertion, self.reader), assertions=(assertion,))
        if pages.answer is None:
            quotes = self.quotes([fact.origin for fact in pages.doubts], "context")
            return _with(asked, Level.UNVERIFIED, [pages.why_not], quotes, pages.reason)
        read, stance = pages.answer, _stance(pages.answer)
        if read.closed and (gap := left_out(assertion, self.reader, self._partial)):
            # Only a verdict without receipts goes on to the pages' sentences. They may yet prove a relation,
            # but must not stand in for a count or a "never".
            so_far = self._query(assertion, "pages", read).model_copy(update={"stance": "context"})
            shown = [] if is_existential(assertion) else [so_far]
            return _with(asked, Level.UNVERIFIED, [gap], shown, Reason.NOT_COVERED)
        if read.closed and (gap := why_unrecorded(assertion, read, self.pages, self.reader)):
            return _with(asked, Level.UNVERIFIED, [gap], (), Reason.NOT_COVERED)
        receipts = {"pages": [self._query(assertion, "pages", read), *self.quotes(read.origins, stance)]}
        # The graph has no say where the answer needs a sentence that was never an edge.
        walked = graph.answer
        same = walked is not None and (walked.agrees, walked.result) == (read.agrees, read.result)
        if walked and (same or not any(origin.prose for origin in read.origins)):
            receipts["graph"] = [self._query(assertion, "graph", walked)]
        at_odds = "graph" in receipts and walked and walked.agrees != read.agrees and not read.absent
        denials = [fact.origin for fact in pages.denials if assertion.kind is Kind.RELATION]
        if assertion.kind is Kind.ATTRIBUTE:
            denials = _rival_rows(assertion, read, self.pages, self.reader)
        if denials and read.absent:
            receipts["pages"] += self.quotes(denials, stance)
        elif denials or at_odds:
            against = self.quotes(denials, "contradicts" if read.agrees else "confirms")
            every = [*receipts.get("graph", ()), *receipts["pages"], *against]
            return _with(asked, Level.DISPUTED, ["The brain says both."], every)
        elif not same:
            receipts.pop("graph", None)
        counted = [path for path in ("graph", "pages") if path in receipts and path not in excluded]
        if not counted:
            why = "Only the path that the text was made from settles this, and that path does not count."
            return _with(asked, Level.UNVERIFIED, [why], (), Reason.NOT_COVERED)
        shown = [receipt for path in counted for receipt in receipts[path]]
        if not read.agrees and (values := true_values(assertion, read, self.pages, self.reader)):
            asked = asked.model_copy(update={"instead": (values,)})
        notes = list(self._notes(assertion, read))
        shown += self.quotes([fact.origin for _, facts in notes for fact in facts], "context")
        return _with(asked, _level(read, len(counted), bool(denials)), [note for note, _ in notes], shown)

    def quotes(self, origins: Sequence[Origin], stance: Stance) -> list[Receipt]:
        found = []
        for origin in dict.fromkeys(origins):
            entity = self.brain.entity(origin.page)
            if entity and origin.quote:
                found.append(
                    Receipt(
                        path="pages", stance=stance, source=entity.path, line=origin.line, quote=origin.quote
                    )
                )
        return list(dict.fromkeys(found))[:_QUOTES_SHOWN]

    def _find(self, assertion: Assertion, path: Path) -> _Found:
        try:
            if assertion.kind is Kind.RELATION and is_existential(assertion):
                # What is stated outright needs no model.
                solver = Solver(path, self.reader, inferring=False)
                if solver.rows(assertion):
                    return _Found(answer(assertion, solver), denials=tuple(dict.fromkeys(solver.denials)))
            solver = Solver(path, self.reader)
            found = _Found(answer(assertion, solver), denials=tuple(solver.denials))
            if solver.doubts and found.answer:
                otherwise = answer(assertion, Solver(path, self.reader, trusting=True))
                if otherwise.agrees != found.answer.agrees:
                    why = f"A page may bear on this, but {solver.doubts[0].doubt}."
                    return replace(found, answer=None, why_not=why, doubts=tuple(solver.doubts))
        except Unanswerable as error:
            return _Found(why_not=str(error))
        except TooManyPages as error:
            return _Found(why_not=str(error), reason=Reason.CANNOT_PLAN)
        return found

    def _query(self, assertion: Assertion, path: str, found: Answer) -> Receipt:
        result = f"{found.result} (as recorded)" if found.closed and not found.absent else found.result
        fields = {"path": path, "stance": _stance(found), "query": as_query(assertion), "result": result}
        return Receipt.model_validate(fields)

    def _notes(self, assertion: Assertion, found: Answer) -> Iterator[tuple[str, list[Fact]]]:
        if found.agrees:
            return
        if found.absent:
            yield from what_is_there(assertion, self.pages, self.reader)
        elif assertion.kind is Kind.RELATION and found.result == RECORDED:
            yield "The brain records that it is so.", []
        else:
            yield f"The brain has {found.result}.", []


def is_existential(assertion: Assertion) -> bool:
    """Whether one record can prove it, whatever else the brain holds."""
    negated = assertion.negated or any(link.negated for link in assertion.links)
    return assertion.kind in (Kind.RELATION, Kind.ATTRIBUTE) and not negated


def _stance(found: Answer) -> Stance:
    return "confirms" if found.agrees else "contradicts"


def _level(found: Answer, paths: int, denied: bool) -> Level:
    if found.agrees:
        return Level.VERIFIED if paths == 2 else Level.LIKELY_ACCURATE
    # To find nothing twice is one finding, unless a page also says outright that it is not so.
    return Level.FALSE if paths == 2 and (denied or not found.absent) else Level.LIKELY_INACCURATE


def _with(
    verdict: Verdict,
    level: Level,
    notes: Sequence[str],
    receipts: Sequence[Receipt],
    reason: Reason | None = None,
) -> Verdict:
    return verdict.model_copy(
        update={"level": level, "reason": reason, "notes": tuple(notes), "receipts": tuple(receipts)}
    )


def _rival_rows(assertion: Assertion, found: Answer, pages: PagesPath, reader: Reader) -> list[Origin]:
    """The rows about the same attribute that would give the other verdict."""
    measure = assertion.measure
    if measure is None or pages.entity(measure.of) is None:
        return []
    attributes = reader.catalogue.attributes.of([reader.names.type_of(measure.of)])
    attribute = next((item for item in attributes if item.key == measure.attribute), None)
    if attribute is None:
        return []
    claimed, rivals = claimed_figure(assertion.answer), []
    for passage in (passage for passage in pages.page(measure.of).passages if passage.kind == "fact"):
        held = claimed_figure(passage.text)
        rest = passage.text[: held.start] + passage.text[held.end :] if held else passage.text
        roots = reader.english.content(rest) - (reader.english.content(assertion.answer) - attribute.own)
        if not roots & attribute.own or not roots <= attribute.own | attribute.synonyms:
            continue
        agrees = (
            compare(held, claimed, RECORD)
            if held and claimed
            else spells(passage.text, assertion.answer) or None
        )
        struck_out = passage.superseded and agrees and found.agrees
        if struck_out or (not passage.superseded and agrees is not None and agrees != found.agrees):
            rivals.append(Origin(measure.of, passage.line, passage.quote, prose=True))
    return rivals
