"""Hands what the local engine could not settle to the calling agent, and proves its answers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from secondsource.agent.claims.given import productions_of
from secondsource.agent.engines.caller.attempts import Attempts, Ledger
from secondsource.agent.engines.caller.exchange import CallerModel, Exchange
from secondsource.agent.engines.caller.figures import Figure, is_within
from secondsource.agent.engines.caller.guards import ProducerGuards
from secondsource.agent.engines.model.asking import Asker
from secondsource.agent.engines.model.check import Check, Heard
from secondsource.agent.engines.model.databases import Database, Databases
from secondsource.agent.engines.model.document import Document, Sentence
from secondsource.agent.engines.model.engine import extraction_of, we_of
from secondsource.agent.engines.model.library import Library
from secondsource.agent.engines.model.memory import Memory, digest
from secondsource.agent.engines.model.outcomes import shown_rows
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.engines.model.settling import Settler
from secondsource.agent.engines.model.statements import Statement
from secondsource.agent.inputs import Evidence, Extraction, Request, Routed, Verified
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import Claim, LaneName, Stretch
from secondsource.schemas.settings import Settings
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.text.stretches import Stretches
from secondsource.tools.text.words import spells
from secondsource.tools.values.dates import Period

_READ_AGAIN = "Check the text again, and you are asked to read this sentence again."
_SECOND_QUESTION = Verdict(
    level=Level.UNVERIFIED,
    reason=Reason.AMBIGUOUS,
    notes=("An earlier question did not bear it out, so a person must choose between the two.",),
    cure="Use what the first question gave, or ask a person to confirm it with `secondsource review`.",
)


@dataclass(frozen=True)
class Reader:
    """The calling agent's side of a check."""

    exchange: Exchange
    memory: Path
    """The folder in which its answers outlast an edit of the text."""
    ledger: Ledger


class CallerReading:
    """Turns another engine's verdicts into those with the calling agent's readings. It serves many checks."""

    def __init__(self, settings: Settings, entailment: Callable[[str], Entailment]) -> None:
        self._settings, self._entailment = settings, entailment
        self._databases = Databases(settings.tables)

    def added(self, first: Verified, request: Request, evidence: Evidence, reader: Reader) -> Verified:
        held, document = evidence.holdings, Document(request.text)
        if not held:
            return first
        parts = _Parts(document, first)
        databases = self._databases.of(held) if parts.open else []
        attempts = Attempts(document, held)
        if parts.open:
            library = Library(held.sources, [each.brain for each in held.brains if each.brain], held.edges)
            scope = digest(request.text, library.version, [each.profile for each in databases])
            asker = Asker(CallerModel(reader.exchange, scope), Memory("caller", folder=reader.memory))
            guards = ProducerGuards(parts.is_read, self._entailment, evidence.reader.today, request.lang)
            check = Check(request, document, asker, evidence.reader, we_of(held.brains), guards)
            heard = check.hear(databases, library, travels=False)
            settler = Settler(
                databases,
                bool(held.sources),
                check.names,
                evidence.reader.today,
                self._settings.partial_relations,
            )
            _Readings(check, heard, guards, parts, request, evidence).settle(settler)
        _hold_to_first_questions(parts, attempts, reader.ledger, request.text)
        return parts.verified()


class _Parts:
    """The text's sentences, each with its claims: at first the other engine's."""

    def __init__(self, document: Document, first: Verified) -> None:
        self._first, self.sentences = first, document.sentences
        claims = Stretches(first.routed)
        self.local = {each: claims.overlapping(each.place()) for each in self.sentences}
        self._touched: defaultdict[Claim, list[Sentence]] = defaultdict(list)
        for sentence, own in self.local.items():
            for claim in own:
                self._touched[claim].append(sentence)
        self.open = {each for each in self.sentences if self._is_open(self.local[each])}
        self.read: dict[Sentence, dict[Claim, Routed]] = {}
        """The claims that take the place of those that were left open."""
        self.asides: dict[Sentence, Extraction] = {}
        self.queries: defaultdict[Sentence, list[Query]] = defaultdict(list)

    def is_read(self, sentence: Sentence) -> bool:
        """A sentence that was set aside is read too, since it may say how the others are meant."""
        return sentence in self.open or not self.local[sentence] or self.is_only_likely(sentence)

    def is_only_likely(self, sentence: Sentence) -> bool:
        """Whether it passed on the entailment model's word. A reading can then only count against it."""
        claims = self.local[sentence]
        has_passed = all(side_of(self._first.routed[each][1]) == 2 for each in claims)
        return has_passed and not all(map(self.is_exact, claims))

    def is_exact(self, claim: Claim) -> bool:
        return any(receipt.query for receipt in self._first.routed[claim][1].receipts)

    def is_unsettled(self, claim: Claim) -> bool:
        return self._first.routed[claim][1].level is Level.UNVERIFIED

    def claims_of(self, sentence: Sentence) -> dict[Claim, Routed]:
        kept = (each for each in self.local[sentence] if not self._is_replaced(each))
        return {each: self._first.routed[each] for each in kept} | self.read.get(sentence, {})

    def verified(self) -> Verified:
        first = self._first
        routed = {each: found for each, found in first.routed.items() if not self._is_replaced(each)}
        routed |= {claim: found for each in self.read.values() for claim, found in each.items()}
        claims = tuple(sorted(routed, key=lambda claim: claim.start))
        asides = [*first.extraction.set_aside, *(a for each in self.asides.values() for a in each.set_aside)]
        extraction = replace(
            first.extraction,
            claims=claims,
            set_aside=tuple(Stretches(claims).clear_of(asides)),
            warnings=(*first.extraction.warnings, *self._marks()),
        )
        # The caller's own sources get no say on what the tables may hold.
        about = Stretches(first.about_tables)
        return Verified(
            extraction,
            {claim: routed[claim] for claim in claims},
            first.given,
            frozenset(claim for claim in claims if about.overlapping(claim)),
        )

    def _marks(self) -> list[str]:
        read, aside = sum(map(len, self.read.values())), len(self.asides)
        mark = (
            f"The text's own producer read what was left open. Claims that rest on that: {read}. "
            f"Sentences that are no claim on its word alone: {aside}."
        )
        return [mark] if read or aside else []

    def _is_replaced(self, claim: Claim) -> bool:
        """Only once every sentence that it touches has been read. A pass gives way to an objection."""
        touched = self._touched[claim]
        if any(
            other.overlaps(claim)
            for each in touched
            if self.is_only_likely(each)
            for other in self.read.get(each, ())
        ):
            return True
        return self.is_unsettled(claim) and bool(touched) and all(each in self.read for each in touched)

    def _is_open(self, claims: Sequence[Claim]) -> bool:
        """Whether some claim is unsettled, and none was found wrong or was given two assertions."""
        verdicts = [self._first.routed[each][1] for each in claims]
        is_twice = any(len(self._first.given.get((each.start, each.end), ())) > 1 for each in claims)
        blocks = any(
            each.level is Level.UNVERIFIED and (each.reason is not Reason.COLOUR or each.unattested)
            for each in verdicts
        )
        return blocks and not is_twice and all(side_of(each) in (2, 3) for each in verdicts)


class _Readings:
    """What the agent's answers come to, sentence by sentence."""

    def __init__(
        self,
        check: Check,
        heard: dict[Statement, Heard],
        guards: ProducerGuards,
        parts: _Parts,
        request: Request,
        evidence: Evidence,
    ) -> None:
        self._check, self._text, self._heard, self._guards = check, check.text, heard, guards
        self._parts, self._request = parts, request
        self._travels = bool(evidence.has_more_lanes or request.caller.sources)
        self._extraction = extraction_of(check.text, request, evidence.reader)
        self._claims = dict(
            zip(sorted(heard, key=lambda e: e.claim.start), self._extraction.claims, strict=True)
        )
        self._routed: dict[Statement, Routed] = {}

    def settle(self, settler: Settler) -> None:
        request, parts = self._request, self._parts
        made_by = productions_of(list(self._claims.values()), request.produced_by, request.text)
        for statement, claim in self._claims.items():
            self._routed[statement] = settler.settle(statement, self._heard[statement], made_by[claim])
        is_waiting = self._check.asker.is_waiting
        for sentence in filter(parts.is_read, parts.sentences):
            reading = self._text.readings[sentence]
            verdicts = [self._routed[each][1] for each in reading.statements]
            # Until then the other engine's claims stand, and nothing is given away.
            if is_waiting and (reading.error or not verdicts or any(each.level is None for each in verdicts)):
                continue
            if self._travels and verdicts and not any(each.receipts for each in verdicts):
                continue
            if not parts.is_only_likely(sentence) and (fault := next(self._faults(sentence), "")):
                if not is_waiting:
                    parts.read[sentence] = _to_a_person(sentence, _refused(fault))
                    self._check.forget(sentence)
                continue
            parts.read[sentence] = dict(self._taken(sentence))
            parts.queries[sentence] = [query for each in reading.statements for query in self._queries(each)]
            if sentence in parts.open and not verdicts:
                place = sentence.place()
                asides = tuple(each for each in self._extraction.set_aside if each.overlaps(place))
                parts.asides[sentence] = Extraction(set_aside=asides)
            if not is_waiting and any(map(_is_worth_another_try, verdicts)):
                self._check.forget(sentence)

    def _taken(self, sentence: Sentence) -> Iterator[tuple[Claim, Routed]]:
        local = self._parts.local[sentence]
        for statement in self._text.readings[sentence].statements:
            claim, (lane, verdict) = self._claims[statement], self._routed[statement]
            under = [each for each in local if each.overlaps(claim)]
            finding = self._heard[statement].finding
            objects = finding and not finding.leans_to_support and verdict.level and side_of(verdict) > 2
            is_settled = under and not any(map(self._parts.is_unsettled, under))
            if is_settled and not (objects and not all(map(self._parts.is_exact, under))):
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
        unsettled = Stretches(filter(self._parts.is_unsettled, self._parts.local[sentence]))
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
        is_frame = is_frame or any(sentence.index in each.sentence.frame for each in self._heard)
        users = holders or (list(self._heard) if is_frame else reading.statements)
        if any(self._is_quoted(each) and (each in holders or spells(each.masked, said)) for each in users):
            return True
        if isinstance(figure, Period) and is_frame and not holders:
            return True
        queries = [query for each in users for query in self._queries(each)]
        return bool(queries) and self._guards.is_used(figure, queries, self._text)

    def _is_quoted(self, statement: Statement) -> bool:
        """Whether it passed on cited lines, in which code has found each of its figures."""
        finding = self._heard[statement].finding
        return finding is not None and side_of(finding.verdict) == 2

    def _queries(self, statement: Statement, only_confirming: bool = False) -> list[Query]:
        plan, receipts = self._heard[statement].plan, self._routed[statement][1].receipts
        confirming = {each.query for each in receipts if each.stance == "confirms"}
        queries = plan.queries if plan and not plan.fault else []
        return [each for each in queries if not only_confirming or each.form.sql in confirming]


def _hold_to_first_questions(parts: _Parts, attempts: Attempts, ledger: Ledger, text: str) -> None:
    """Records each question that failed, and sends a sentence to a person if an earlier one of its did."""
    made = {
        sentence: [
            attempt
            for claim, (_, verdict) in parts.claims_of(sentence).items()
            if sentence in parts.read or side_of(verdict) == 5
            if (attempt := attempts.made(sentence, text[claim.start : claim.end], verdict))
        ]
        for sentence in parts.sentences
    }
    earlier = ledger([attempt for each in made.values() for attempt in each])
    for sentence in [each for each in parts.read if each in parts.open or parts.read[each]]:
        rivals = {each.sql for each in earlier if attempts.is_about(each, sentence)}
        if not all(_is_asked_again(sql, parts.queries[sentence]) for sql in rivals):
            parts.read[sentence] = _to_a_person(sentence, _SECOND_QUESTION)


def _is_asked_again(sql: str, queries: Sequence[Query]) -> bool:
    """Whether one of the queries is the earlier one, or gives what that gives now."""
    if any(each.form.sql == sql for each in queries):
        return True
    databases: set[Database] = {each.database for each in queries}
    now = {each: shown_rows(rows) for each in databases if isinstance(rows := each.run([sql])[0], list)}
    return any(each.outcome and each.outcome.shown == now.get(each.database) for each in queries)


def _to_a_person(sentence: Sentence, verdict: Verdict) -> dict[Claim, Routed]:
    place: Stretch = sentence.place()
    claim = Claim(
        start=place.start,
        end=place.end,
        text=sentence.text,
        section=sentence.section,
        origin="caller_reading",
    )
    return {claim: (LaneName.DATA, verdict)}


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
