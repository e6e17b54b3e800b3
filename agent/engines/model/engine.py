"""The engine that asks a model. Whatever it cannot get an answer to ends as unchecked."""

from collections.abc import Sequence
from dataclasses import replace

from secondsource.agent.budget import Budget
from secondsource.agent.claims.ambiguous_dates import date_warnings
from secondsource.agent.claims.given import given_claims, productions_of
from secondsource.agent.claims.run_ons import RUN_ON
from secondsource.agent.claims.triage import triage
from secondsource.agent.engines.model.asking import Asker, reply_cache
from secondsource.agent.engines.model.cases import case_of_claim
from secondsource.agent.engines.model.cross_check import find_names
from secondsource.agent.engines.model.databases import Databases
from secondsource.agent.engines.model.document import Document
from secondsource.agent.engines.model.guards import Guards
from secondsource.agent.engines.model.library import Library
from secondsource.agent.engines.model.masking import ReadDocument
from secondsource.agent.engines.model.privacy import ask_if_public
from secondsource.agent.engines.model.questioning import Questioning
from secondsource.agent.engines.model.reading import Judge
from secondsource.agent.engines.model.settling import Settler
from secondsource.agent.inputs import Evidence, Extraction, Given, Request, Unread, Verified
from secondsource.agent.protocols import Budgeted, Engine, Model
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import AsideReason, Claim, SetAside, Stretch
from secondsource.schemas.errors import EngineError
from secondsource.schemas.report import EngineName, Usage
from secondsource.schemas.settings import Settings
from secondsource.schemas.verdict import Verdict
from secondsource.tools.documents.sources.records import Source


class ModelEngine(Engine):
    judges_at_once = 8

    def __init__(
        self,
        model: Model,
        settings: Settings,
        use_cache: bool = True,
        name: EngineName = "model",
        model_name: str = "",
    ) -> None:
        self.name, self.model_name = name, model_name or model.identity
        self._model, self._settings = model, settings
        self._cache = reply_cache(model.identity, use_cache)
        self._databases = Databases(settings.tables)

    @property
    def usage(self) -> Usage:
        return self._model.usage

    @property
    def budget(self) -> Budget:
        model = self._model
        return model.budget if isinstance(model, Budgeted) else Budget(self._settings.model.budget)

    def start_check(self) -> None:
        self._model.start_check()

    def extract(self, request: Request, reader: Reader) -> Extraction:
        check = self._check(request, reader, [reader])
        check.audit()
        return extraction_of(check.text, request, reader)

    def verify(self, request: Request, evidence: Evidence) -> Verified:
        reader, held = evidence.reader, evidence.holdings
        # A quote that is not in the text is refused before anything is paid for.
        productions_of([], request.produced_by, request.text)
        _, given = given_claims(request.claims, request.text, Extraction())
        databases = self._databases.of(evidence)
        library = Library(held.sources, [each.brain for each in held.brains if each.brain], held.edges)

        check = self._check(request, reader, held.brains)
        request.caller.progress(f"Checking {len(check.text.statements)} claims")
        replies = check.ask_about_claims(
            databases, library, travels=bool(evidence.has_more_lanes or request.caller.sources)
        )

        settler = Settler(
            databases, bool(held.sources), check.names, reader.today, self._settings.partial_relations
        )
        extraction, given = _with_callers_claims(extraction_of(check.text, request, reader), given)
        made_by = productions_of(extraction.claims, request.produced_by, request.text)
        in_order = sorted(replies, key=lambda statement: statement.claim.start)
        routed = {
            claim: settler.settle(statement, replies[statement], made_by[claim])
            for statement, claim in zip(in_order, extraction.claims, strict=True)
        }
        return Verified(replace(extraction, claims=tuple(routed)), routed, given, takes_assertions=False)

    def judge(
        self, claims: Sequence[Claim], sources: Sequence[Source], text: str, lang: str, reader: Reader
    ) -> list[Verdict]:
        names = find_names([claim.text for claim in claims], reader.english.nlp, lang)
        cases = [
            case_of_claim(f"c{number}", claim, found, reader.today, lang)
            for number, (claim, found) in enumerate(zip(claims, names, strict=True), 1)
        ]
        judge, asker = (
            Judge(Library(sources), reader.today, lang, "", Guards()),
            Asker(self._model, self._cache),
        )
        first = judge.first_questions(cases)
        second = judge.second_questions(first, asker.ask(first, judge.background))
        judge.take(second, asker.ask(second, judge.background))
        return [judge.finding(case).verdict for case in cases]

    def are_public(
        self, claims: Sequence[Claim], text: str, public_names: Sequence[str]
    ) -> list[bool | EngineError]:
        return ask_if_public(claims, text, public_names, Asker(self._model, self._cache))

    def close(self) -> None:
        self._model.close()

    def _check(self, request: Request, reader: Reader, brains: Sequence[Reader]) -> Questioning:
        asker = Asker(self._model, self._cache)
        return Questioning(request, Document(request.text), asker, reader, we_of(brains), Guards())


def we_of(readers: Sequence[Reader]) -> str:
    return next((reader.names.title(reader.we) for reader in readers if reader.brain and reader.we), "")


def extraction_of(text: ReadDocument, request: Request, reader: Reader) -> Extraction:
    found = sorted((statement.claim for statement in text.statements), key=lambda claim: claim.start)
    triaged = triage(found, reader.english.nlp, reader.today, "es" if request.lang == "es" else "en")
    # Triage would take any "may" for a hedge, and a hedge lets an uncovered claim ship.
    claims = [new.model_copy(update={"hedged": old.hedged}) for old, new in zip(found, triaged, strict=True)]
    asides, unread = [], [Unread(stretch, RUN_ON) for stretch in text.document.too_long]
    for sentence, reading in text.readings.items():
        place = sentence.place()
        if reading.error:
            unread.append(Unread(place, reading.error))
        elif not reading.statements:
            reason = AsideReason("rhetoric" if reading.kind in ("context", "claims") else reading.kind)
            asides.append(SetAside(start=place.start, end=place.end, text=sentence.text, reason=reason))
    return Extraction(tuple(claims), tuple(asides), tuple(unread), date_warnings(claims, reader.today))


def _with_callers_claims(extraction: Extraction, given: Given) -> tuple[Extraction, Given]:
    """The claims that the caller quoted, which earn level 2 at most, and its assertions for each."""
    places = {Stretch(start=start, end=end): each for (start, end), each in given.items()}
    quoted = {
        (claim.start, claim.end): [each for place, each in places.items() if place.overlaps(claim)]
        for claim in extraction.claims
    }
    claims = [
        claim.model_copy(update={"origin": "caller"}) if quoted[claim.start, claim.end] else claim
        for claim in extraction.claims
    ]
    extraction = replace(extraction, claims=tuple(claims))
    return extraction, {span: max(each, key=len) for span, each in quoted.items() if each}
