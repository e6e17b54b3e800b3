"""Hands what the local engine could not settle to the calling agent, and proves its answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from secondsource.agent.engines.caller.attempts import Attempts, Ledger
from secondsource.agent.engines.caller.exchange import CallerModel, Exchange
from secondsource.agent.engines.caller.guards import ProducerGuards
from secondsource.agent.engines.caller.merging import Merged, to_a_person
from secondsource.agent.engines.caller.readings import Readings
from secondsource.agent.engines.model.asking import Asker, reply_cache
from secondsource.agent.engines.model.databases import Database, Databases
from secondsource.agent.engines.model.document import Document
from secondsource.agent.engines.model.engine import we_of
from secondsource.agent.engines.model.library import Library
from secondsource.agent.engines.model.outcomes import shown_rows
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.engines.model.questioning import Questioning
from secondsource.agent.engines.model.settling import Settler
from secondsource.agent.inputs import Evidence, Request, Verified
from secondsource.agent.verdicts import side_of
from secondsource.schemas.settings import Settings
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.cache import digest
from secondsource.tools.models.entailment import Entailment

_SECOND_QUESTION = Verdict(
    level=Level.UNVERIFIED,
    reason=Reason.AMBIGUOUS,
    notes=("An earlier question did not bear it out, so a person must choose between the two.",),
    cure="Use what the first question gave, or ask a person to confirm it with `secondsource review`.",
)


@dataclass(frozen=True)
class CallerSide:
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

    def added(self, first: Verified, request: Request, evidence: Evidence, side: CallerSide) -> Verified:
        held, document = evidence.holdings, Document(request.text)
        if not held:
            return first
        merged = Merged(document, first)
        databases = self._databases.of(evidence) if merged.open else []
        attempts = Attempts(document, held)
        if merged.open:
            library = Library(held.sources, [each.brain for each in held.brains if each.brain], held.edges)
            scope = digest(request.text, library.version, [each.profile for each in databases])
            asker = Asker(CallerModel(side.exchange, scope), reply_cache("caller", folder=side.memory))
            guards = ProducerGuards(merged.is_read, self._entailment, evidence.reader.today, request.lang)
            check = Questioning(request, document, asker, evidence.reader, we_of(held.brains), guards)
            replies = check.ask_about_claims(databases, library, travels=False)
            settler = Settler(
                databases,
                bool(held.sources),
                check.names,
                evidence.reader.today,
                self._settings.partial_relations,
            )
            Readings(check, replies, guards, merged, request, evidence).settle(settler)
        _hold_to_first_questions(merged, attempts, side.ledger, request.text)
        return merged.verified()


def _hold_to_first_questions(merged: Merged, attempts: Attempts, ledger: Ledger, text: str) -> None:
    """Records each question that failed, and sends a sentence to a person if an earlier one of its did."""
    made = {
        sentence: [
            attempt
            for claim, (_, verdict) in merged.claims_of(sentence).items()
            if sentence in merged.read or side_of(verdict) == 5
            if (attempt := attempts.made(sentence, text[claim.start : claim.end], verdict))
        ]
        for sentence in merged.sentences
    }
    earlier = ledger([attempt for each in made.values() for attempt in each])
    for sentence in [each for each in merged.read if each in merged.open or merged.read[each]]:
        rivals = {each.sql for each in earlier if attempts.is_about(each, sentence)}
        if not all(_is_asked_again(sql, merged.queries[sentence]) for sql in rivals):
            merged.read[sentence] = to_a_person(sentence, _SECOND_QUESTION)


def _is_asked_again(sql: str, queries: Sequence[Query]) -> bool:
    """Whether one of the queries is the earlier one, or gives what that gives now."""
    if any(each.form.sql == sql for each in queries):
        return True
    databases: set[Database] = {each.database for each in queries}
    now = {each: shown_rows(rows) for each in databases if isinstance(rows := each.run([sql])[0], list)}
    return any(each.outcome and each.outcome.shown == now.get(each.database) for each in queries)
