"""The engine that needs no key: parse trees, the store's own vocabulary and an entailment model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from secondsource.agent.budget import Budget
from secondsource.agent.claims.given import given_claims
from secondsource.agent.claims.triage import triage
from secondsource.agent.engines.local.extraction.asides import is_only_colour
from secondsource.agent.engines.local.extraction.cross_check import cross_check
from secondsource.agent.engines.local.extraction.extractor import extract_by_code
from secondsource.agent.engines.local.extraction.other_languages import extract_sentences
from secondsource.agent.engines.local.lanes import LaneCache
from secondsource.agent.engines.local.routing import by_own_evidence, with_denied_asides
from secondsource.agent.engines.local.sources.given import GivenSources
from secondsource.agent.inputs import Evidence, Extraction, Given, Request, Verified
from secondsource.agent.protocols import Engine
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.graphstore.tables.wide_store import WideStore, open_named
from secondsource.schemas.claim import Claim
from secondsource.schemas.settings import Settings
from secondsource.schemas.verdict import Verdict
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.models.entailment import Entailment

if TYPE_CHECKING:
    from secondsource.agent.engines.local.tables.document import TableDocument


class LocalEngine(Engine):
    name = "local"

    def __init__(self, entailment: Callable[..., Entailment], settings: Settings) -> None:
        """`entailment` gives the model for a language, by default English."""
        self._entailment = entailment
        self._lanes = LaneCache(entailment, settings)
        self._search_budget = settings.claude.budget

    @property
    def budget(self) -> Budget:
        return Budget(self._search_budget)

    def extract(self, request: Request, reader: Reader) -> Extraction:
        return _with_callers_claims(request, _by_code(request, reader), reader)[0]

    def verify(self, request: Request, evidence: Evidence) -> Verified:
        _open_wide_stores(request, evidence)
        lanes = self._lanes.lanes_for(request.text, evidence)
        documents = [tables.read(request.text, lanes.reader.today) for tables in lanes.tables]
        documents.sort(key=lambda document: -len(document.claims))
        by_code = _by_code(request, lanes.reader, next(iter(documents), None))
        extraction, given = _with_callers_claims(request, by_code, lanes.reader)
        request.caller.progress(f"Checking {len(extraction.claims)} claims")
        routed = by_own_evidence(request, lanes, documents, extraction, by_code, given)
        if lanes.sources and request.lang == "en":
            extraction, routed = with_denied_asides(request.text, lanes.sources, extraction, routed)
        if not request.caller.sources:
            return Verified(extraction, routed, given)
        about_tables = frozenset(
            claim for claim in routed if any(tables.speaks_of(claim.text) for tables in lanes.tables)
        )
        return Verified(extraction, routed, given, about_tables)

    def judge(
        self, claims: Sequence[Claim], sources: Sequence[Source], text: str, lang: str, reader: Reader
    ) -> list[Verdict]:
        verdicts = GivenSources(sources, self._entailment, reader).verify(claims, text, lang)
        return [verdicts[claim] for claim in claims]

    def is_colour(self, claim: Claim, reader: Reader) -> bool:
        return is_only_colour(claim, reader)


def _open_wide_stores(request: Request, evidence: Evidence) -> None:
    if not (stores := [each for each in evidence.holdings.stores if isinstance(each, WideStore)]):
        return
    from secondsource.agent.engines.local.tables.wide import open_for

    claims = _by_code(request, evidence.reader).claims
    for store in stores:
        open_for(store, request.text, claims)
    for assertion in filter(None, (claim.assertion for claim in request.claims)):
        open_named(stores, assertion.model_dump_json(exclude={"answer"}, exclude_defaults=True))


def _by_code(request: Request, reader: Reader, tables: "TableDocument | None" = None) -> Extraction:
    if request.lang != "en":
        return extract_sentences(request.text, request.lang, reader.today)
    extraction = extract_by_code(request.text, reader)
    if tables is None:
        return extraction
    from secondsource.agent.engines.local.tables.given import with_table_claims

    return with_table_claims(extraction, tables)


def _with_callers_claims(
    request: Request, extraction: Extraction, reader: Reader
) -> tuple[Extraction, Given]:
    """The caller's claims in place of those that they account for, all in order and triaged."""
    given: Given = {}
    if request.claims:
        theirs, given = given_claims(request.claims, request.text, extraction)
        extraction = cross_check(request.text, theirs.claims, extraction, reader, request.lang)
    claims = sorted(extraction.claims, key=lambda claim: claim.start)
    triaged = triage(claims, reader.english.nlp, reader.today, "es" if request.lang == "es" else "en")
    return replace(extraction, claims=tuple(triaged)), given
