"""Which of the calling agent's readings are taken, and which are refused."""

from collections.abc import Iterator, Sequence

from secondsource.agent.claims.given import productions_of
from secondsource.agent.engines.caller.figures import is_within
from secondsource.agent.engines.caller.guards import ProducerGuards
from secondsource.agent.engines.caller.merging import Merged, to_a_person
from secondsource.agent.engines.model.document import Sentence
from secondsource.agent.engines.model.engine import extraction_of
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.engines.model.questioning import Questioning, Replies
from secondsource.agent.engines.model.settling import Settler
from secondsource.agent.engines.model.statements import Statement
from secondsource.agent.inputs import Evidence, Extraction, Request, Routed
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.text.stretches import Stretches
from secondsource.tools.text.words import spells
from secondsource.tools.values.dates import Figure, Period

_READ_AGAIN = "Check the text again, and you are asked to read this sentence again."


class Readings:
    """What the agent's answers come to, sentence by sentence."""

    def __init__(
        self,
        check: Questioning,
        replies: dict[Statement, Replies],
        guards: ProducerGuards,
        merged: Merged,
        request: Request,
        evidence: Evidence,
    ) -> None:
        self._check, self._text, self._replies, self._guards = check, check.text, replies, guards
        self._merged, self._request = merged, request
        self._travels = bool(evidence.has_more_lanes or request.caller.sources)
        self._extraction = extraction_of(check.text, request, evidence.reader)
        self._claims = dict(
            zip(sorted(replies, key=lambda e: e.claim.start), self._extraction.claims, strict=True)
        )
        self._routed: dict[Statement, Routed] = {}

    def settle(self, settler: Settler) -> None:
        request, merged = self._request, self._merged
        made_by = productions_of(list(self._claims.values()), request.produced_by, request.text)
        for statement, claim in self._claims.items():
            self._routed[statement] = settler.settle(statement, self._replies[statement], made_by[claim])
        is_waiting = self._check.asker.is_waiting
        for sentence in filter(merged.is_read, merged.sentences):
            reading = self._text.readings[sentence]
            verdicts = [self._routed[each][1] for each in reading.statements]
            # Until then the other engine's claims stand, and nothing is given away.
            if is_waiting and (reading.error or not verdicts or any(each.level is None for each in verdicts)):
                continue
            if self._travels and verdicts and not any(each.receipts for each in verdicts):
                continue
            if not merged.is_only_likely(sentence) and (fault := next(self._faults(sentence), "")):
                if not is_waiting:
                    merged.read[sentence] = to_a_person(sentence, _refused(fault))
                    self._check.forget(sentence)
                continue
            merged.read[sentence] = dict(self._taken(sentence))
            merged.queries[sentence] = [query for each in reading.statements for query in self._queries(each)]
            if sentence in merged.open and not verdicts:
                place = sentence.place()
                asides = tuple(each for each in self._extraction.set_aside if each.overlaps(place))
                merged.asides[sentence] = Extraction(set_aside=asides)
            if not is_waiting and any(map(_is_worth_another_try, verdicts)):
                self._check.forget(sentence)

    def _taken(self, sentence: Sentence) -> Iterator[tuple[Claim, Routed]]:
        local = self._merged.local[sentence]
        for statement in self._text.readings[sentence].statements:
            claim, (lane, verdict) = self._claims[statement], self._routed[statement]
            under = [each for each in local if each.overlaps(claim)]
            finding = self._replies[statement].finding
            objects = finding and not finding.leans_to_support and verdict.level and side_of(verdict) > 2
            is_settled = under and not any(map(self._merged.is_unsettled, under))
            if is_settled and not (objects and not all(map(self._merged.is_exact, under))):
                continue
            update = {
                "origin": "caller_reading",
                "hedged": claim.hedged and any(each.hedged for each in under),
                # Elsewhere it is judged by this wording alone, which must not be the producer's own choice.
                "text": statement.quote if self._travels and not verdict.receipts else claim.text,
            }
            yield claim.model_copy(update=update), (lane, _within_limits(verdict))

    def _faults(self, sentence: Sentence) -> Iterator[str]:
        """Why a reading of the sentence could let a figure through unchecked."""
        reading = self._text.readings[sentence]
        if reading.error:
            yield reading.error
        passed = [each for each in reading.statements if side_of(self._routed[each][1]) == 2]
        for statement in passed:
            yield from self._guards.reading_faults(statement, self._queries(statement, only_confirming=True))
        unsettled = Stretches(filter(self._merged.is_unsettled, self._merged.local[sentence]))
        for figure in self._guards.open_figures(sentence, self._text):
            holders = [each for each in reading.statements if is_within(figure, each)]
            is_claimed = holders or unsettled.overlapping(sentence.place(figure.start, figure.end))
            if (
                is_claimed
                and set(holders) <= set(passed)
                and not self._is_accounted_for(sentence, figure, holders)
            ):
                yield f"No claim tests “{sentence.text[figure.start : figure.end]}”."

    def _is_accounted_for(self, sentence: Sentence, figure: Figure, holders: Sequence[Statement]) -> bool:
        """Outside any claim, a figure may be the condition of claims: as in a heading, or a note on scope."""
        reading, said = self._text.readings[sentence], sentence.text[figure.start : figure.end]
        is_frame = reading.kind == "context" or sentence.kind in ("heading", "table header")
        is_frame = is_frame or any(sentence.index in each.sentence.frame for each in self._replies)
        users = holders or (list(self._replies) if is_frame else reading.statements)
        if any(self._is_quoted(each) and (each in holders or spells(each.masked, said)) for each in users):
            return True
        if isinstance(figure, Period) and is_frame and not holders:
            return True
        queries = [query for each in users for query in self._queries(each)]
        return bool(queries) and self._guards.is_used(figure, queries, self._text)

    def _is_quoted(self, statement: Statement) -> bool:
        """Whether it passed on cited lines, in which code has found each of its figures."""
        finding = self._replies[statement].finding
        return finding is not None and side_of(finding.verdict) == 2

    def _queries(self, statement: Statement, only_confirming: bool = False) -> list[Query]:
        plan, receipts = self._replies[statement].plan, self._routed[statement][1].receipts
        confirming = {each.query for each in receipts if each.stance == "confirms"}
        queries = plan.queries if plan and not plan.fault else []
        return [each for each in queries if not only_confirming or each.form.sql in confirming]


def _refused(fault: str) -> Verdict:
    notes = (f"The producer's reading of it was refused. {fault}",)
    return Verdict(level=Level.UNVERIFIED, reason=Reason.AMBIGUOUS, notes=notes, cure=_READ_AGAIN)


def _is_worth_another_try(verdict: Verdict) -> bool:
    """Whether it fell short on the reading, and gave no result away."""
    is_open = verdict.level is None or verdict.reason in (Reason.AMBIGUOUS, Reason.CANNOT_PLAN)
    return is_open and all(each.result in ("", "nothing") for each in verdict.receipts)


def _within_limits(verdict: Verdict) -> Verdict:
    """Two paths by one interested reader are one."""
    levels = {Level.VERIFIED: Level.LIKELY_ACCURATE, Level.FALSE: Level.LIKELY_INACCURATE}
    return verdict.model_copy(update={"level": levels[verdict.level]}) if verdict.level in levels else verdict
