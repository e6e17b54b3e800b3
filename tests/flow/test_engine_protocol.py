"""What the flow does with any engine, and what it leaves to the engine."""

import threading
from types import SimpleNamespace

import pytest
from sample_brain import TODAY, levels

from secondsource import Checker, InputError, Settings
from secondsource.agent.engines.local.derive.derivation import Deriver
from secondsource.agent.engines.local.edges.lane import EdgeLane
from secondsource.agent.engines.local.sources.given import GivenSources
from secondsource.agent.engines.local.tables.given import GivenTables
from secondsource.agent.inputs import Caller, Extraction, Verified
from secondsource.agent.lanes.web.pages import FetchedPage, judge_pages
from secondsource.extending import Engine
from secondsource.schemas.claim import Claim, LaneName
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.verdict import Level, Reason, Receipt, Verdict
from secondsource.tools.documents.sources.load import load_sources

TEXT = "Tarnwick makes folding kayaks."
EVIDENCE = {
    "tables": [{"name": "orders", "csv": "id,total\n1,40\n2,60\n"}],
    "edges": [{"source": "Ann Vell", "type": "founded", "target": "Orla"}],
    "sources": [{"name": "notes", "text": "The lido opens in May."}],
}
CALLER = Caller(sources=load_sources({"name": "call", "text": TEXT}), are_sources_trusted=True)
INDEXES = (GivenTables, EdgeLane, GivenSources)


class Credulous(Engine):
    """An engine to which the text is one claim, that no store covers and that any source bears out."""

    name = "credulous"

    def __init__(self, lane=LaneName.WEB, is_about_tables=False):
        self.lane, self.is_about_tables = lane, is_about_tables

    def extract(self, request, reader):
        return Extraction()

    def verify(self, request, evidence):
        claim = Claim(start=0, end=len(request.text), text=request.text)
        routed = {claim: (self.lane, Verdict(level=Level.UNVERIFIED, reason=Reason.NOT_COVERED))}
        return Verified(Extraction((claim,)), routed, {}, frozenset(routed if self.is_about_tables else ()))

    def judge(self, claims, sources, text, lang, reader):
        receipt = Receipt(path="source", stance="confirms", source=sources[0].name, quote=TEXT)
        return [Verdict(level=Level.VERIFIED, receipts=(receipt,))] * len(claims)


@pytest.fixture
def check_by(brain_folder):
    def check(engine, **definitions):
        settings = Settings(tables=TableSettings(**definitions))
        with Checker(brain_folder, engine=engine, settings=settings, **EVIDENCE) as checker:
            assert checker.describe()["databases"]
            return checker.check(TEXT, today=TODAY, _caller=CALLER)

    return check


def test_another_engine_gets_the_evidence_without_the_local_lanes_or_their_model(check_by, monkeypatch):
    for lane in (Deriver, *INDEXES):
        monkeypatch.setattr(lane, "__init__", lambda self, *_: pytest.fail(f"{type(self)} was built."))
    monkeypatch.setattr("secondsource.checker.load_entailment", pytest.fail)
    [claim] = check_by(Credulous()).claims
    assert (claim.level, claim.lane, claim.receipts[0].from_caller) == (2, LaneName.SOURCE, True)


@pytest.mark.parametrize("engine", [Credulous(LaneName.DATA), Credulous(is_about_tables=True)])
def test_the_callers_sources_have_no_say_on_what_the_stores_may_hold(check_by, engine):
    assert levels(check_by(engine)) == [3]


@pytest.mark.parametrize(
    ("definitions", "complaint"),
    [
        ({"metrics": {"takings": "all the money"}}, "cannot be read"),
        ({"metrics": {"takings": "sum of orders.totl"}}, "no column"),
        ({"synonyms": {"takings": "orders.totl"}}, "no such column"),
    ],
)
def test_a_bad_definition_is_refused_whatever_the_engine(check_by, definitions, complaint):
    with pytest.raises(InputError, match=complaint):
        check_by(Credulous(), **definitions)


def test_pages_are_judged_at_once_where_the_engine_allows(monkeypatch):
    together = threading.Barrier(2, timeout=10)

    def judge(claims, *_):
        together.wait()
        return [Verdict()] * len(claims)

    monkeypatch.setattr(FetchedPage, "source", None)
    claim = Claim(start=0, end=len(TEXT), text=TEXT)
    asked = {FetchedPage(None): [claim], FetchedPage(None): [claim]}
    assert len(judge_pages(asked, "en", SimpleNamespace(judge=judge, judges_at_once=2), None)) == 2


@pytest.mark.large_model
def test_the_local_engine_indexes_unchanged_evidence_once(monkeypatch):
    built = []
    for lane in INDEXES:
        monkeypatch.setattr(
            lane,
            "__init__",
            lambda self, *given, own=lane.__init__: built.append(type(self)) or own(self, *given),
        )
    with Checker(engine="local", settings=Settings(), **EVIDENCE) as checker:
        for _ in range(2):
            checker.check("The lido opens in May.", today=TODAY)
    assert built == list(INDEXES)
