from datetime import date

import pytest

from secondsource.agent.engines.local.edges.lane import EdgeLane
from secondsource.agent.engines.local.extraction.extractor import extract_by_code
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.edge import Edge
from secondsource.schemas.errors import ModelUnavailable
from secondsource.schemas.verdict import Reason
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.entailment import load_entailment
from secondsource.tools.models.pipeline import load_pipeline

pytestmark = pytest.mark.large_model

GRAPH = """
Maren Okoye | founded | Brightloom
Tomás Ferreira | founded | Brightloom
Priya Raman | works_at | Brightloom
Priya Raman | reportsTo | Maren Okoye
Priya Raman | advises | Quillon
Ivo Raman | founded | Quillon
Ivo Raman | born_in | Porto
Ivo Raman | lives in | Leeds
Halden_Capital | invested_in | Brightloom
Halden_Capital | invested_in | Quillon
Halden_Capital | invested_in | Tessary (software)
Quillon | acquiredBy | Norvane Inc.
Norvane Inc. | parent of | Zelkova
Norvane Inc. | competesWith | Brightloom
Norvane Inc. | chiefExecutive | Dana Whitlock
Norvane Inc. | formerOwnerOf | Tessary (software)
Kestrow | supplies | Brightloom
Kestrow | customer | Zelkova
Kestrow | registered_in | Portugal
Kestrow | consideredBuying | Tessary (software)
Brightloom | based_in | Leeds
Brightloom | based_in | United Kingdom
Brightloom | foundedOn | 2019-03-04
Brightloom | annualRevenueUsd | 4230000
Brightloom | headcount | 48
Quillon | headcount | 12
Kestrow | headcount | 300
Zelkova | headcount | 70
Zelkova | headcount | 95
Olmar | lentTo | Pellin
Olmar | licensesTo | Fernway
Fernway | buys_from | Tarrow
Fernway | partneredWith | Pellin
Fernway | office_in | Oslo
Fernway | revenue_2023 | $5M
Fernway | revenue_2024 | $7M
Tarrow | sued | Pellin
Tarrow | isPublic | false
svc-billing | dependsOn | svc-auth
Kestrow | warehouse_size | 20000 (square metres)
"""
EDGES = [
    Edge(**dict(zip(("source", "type", "target"), line.split(" | "), strict=True)))
    for line in GRAPH.strip().splitlines()
]

TRUE = [
    "Maren Okoye founded Brightloom.",
    "Brightloom was co-founded by Maren Okoye and Tomas Ferreira.",
    "Okoye is a founder of Brightloom.",
    "Brightloom employs Priya Raman.",
    "Priya Raman reports to Maren Okoye.",
    "Maren Okoye manages Priya Raman.",
    "Halden Capital is an investor in Tessary.",
    "Halden backed Quillon.",
    "Norvane bought Quillon.",
    "Zelkova is a subsidiary of Norvane.",
    "Zelkova is a child of Norvane.",
    "Brightloom competes with Norvane.",
    "Dana Whitlock is the CEO of Norvane.",
    "Brightloom's supplier is Kestrow.",
    "Zelkova is a customer of Kestrow.",
    "Brightloom is a British company.",
    "Brightloom was founded on 4 March 2019.",
    "Maren Okoye founded Brightloom in 2019.",
    "Brightloom has annual revenue of $4.2M.",
    "Brightloom has 48 employees.",
    "Kestrow's warehouse size is 2 hectares.",
    "Brightloom is based in Leeds. It was founded by Maren Okoye.",
    "Ivo Raman, who was born in Porto, founded Quillon.",
    "Priya Raman did not found Brightloom.",
    "Quillon never acquired Norvane.",
    "Brightloom has two founders.",
    "Halden Capital invested in three companies.",
    "Kestrow is the only supplier of Brightloom.",
    "Pellin borrowed from Olmar.",
    "Tarrow sells to Fernway.",
    "Pellin is a partner of Fernway.",
    "Fernway's revenue was $7M in 2024.",
    "svc-billing depends on svc-auth.",
    "# Fernway\n\n- Has an office in Oslo",
]
WRONG = [
    "Quillon acquired Norvane.",
    "Norvane was bought by Quillon.",
    "Zelkova is the parent of Norvane.",
    "Norvane is a child of Zelkova.",
    "Maren Okoye reports to Priya Raman.",
    "Brightloom supplies Kestrow.",
    "Kestrow is a customer of Zelkova.",
    "Priya Raman founded Brightloom.",
    "Brightloom is based in Bristol.",
    "Brightloom was founded by Maren Okoye and Lena Voss.",
    "Brightloom was founded in 2018.",
    "Brightloom has annual revenue of $4.5M.",
    "Brightloom has annual revenue of €4.2M.",
    "Brightloom has 84 employees.",
    "Ivo Raman was born in Leeds.",
    "Maren Okoye did not found Brightloom.",
    "Halden Capital hasn't invested in Quillon.",
    "Brightloom has three founders.",
    "Maren Okoye is the sole founder of Brightloom.",
    "Tarrow was sued by Pellin.",
    "svc-auth depends on svc-billing.",
]
UNSUPPORTED = [
    "Halden Capital owns Brightloom.",
    "Halden Capital acquired Quillon.",
    "Halden Capital investigated Quillon.",
    "Halden Capital led a round in Quillon.",
    "Priya Raman runs Brightloom.",
    "Priya Raman is the CEO of Brightloom.",
    "Priya Raman is an engineer at Brightloom.",
    "Priya Raman formerly worked at Brightloom.",
    "Priya Raman left Brightloom.",
    "Priya Raman founded Quillon and Ivo Raman advises Quillon.",
    "Maren Okoye works at Quillon.",
    "Maren Okoye founded and sold Brightloom.",
    "Maren Okoye founded Brightloom and Quillon, which Ivo Raman founded.",
    "Maren Voss founded Brightloom.",
    "Maren Okoye founded Brightloom Labs.",
    "Maren Okoye founded the bankrupt Brightloom.",
    "Maren Okoye nearly founded Brightloom.",
    "Norvane acquired Quillon in 2019.",
    "Norvane acquired Quillon for $12 million.",
    "Norvane failed to acquire Quillon.",
    "Norvane owns Tessary.",
    "Kestrow bought Tessary.",
    "Kestrow supplies Brightloom and was sued by it.",
    "Kestrow is the largest supplier of Brightloom.",
    "Kestrow stopped supplying Brightloom.",
    "Kestrow no longer supplies Brightloom.",
    "No one at Kestrow supplies Brightloom.",
    "Brightloom is a bank based in Leeds.",
    "Brightloom has a profit of $4.2M.",
    "Brightloom has monthly revenue of $4.2M.",
    "Brightloom's annual revenue grew by $4.2M.",
    "Brightloom laid off 48 employees.",
    "Brightloom has 48 customers.",
    "Brightloom was sold in 2019.",
    "Ivo Raman died in Porto.",
    "Ivo Raman was born in Leeds and lives in Porto.",
    "Raman founded Quillon and works at Brightloom.",
    "Brightloom is based in Leeds. Kestrow is registered in Portugal. It was founded in 2019.",
    "Priya Raman did not audit Kestrow.",
    "Lena Voss did not found Brightloom.",
    "Halden Capital invested in three banks.",
    "Halden Capital invested only in Quillon.",
    "Olmar borrowed from Pellin.",
    "Olmar licenses from Fernway.",
    "Fernway bought Tarrow.",
    "Fernway is headquartered in Oslo.",
    "Fernway's revenue was $5M in 2024.",
    "Tarrow is public.",
    "It is false that Tarrow sued Pellin.",
    "Priya Raman's husband works at Brightloom.",
]


@pytest.fixture(scope="module")
def reader():
    return Reader(english_for(load_pipeline()), None, date(2026, 6, 1))


def verdicts(text, reader, edges=EDGES, entailment=lambda _: load_entailment(), lang="en"):
    claims = extract_by_code(text, reader).claims
    found = EdgeLane(edges, entailment, reader).verify(claims, text, lang)
    assert list(found) and set(found) == set(claims)
    return list(found.values())


def worst(*given, **options):
    return max(verdicts(*given, **options), key=lambda verdict: verdict.level)


def no_model(_):
    raise ModelUnavailable("The model is missing.")


@pytest.mark.parametrize("text", TRUE)
def test_what_the_edges_say_is_confirmed(text, reader):
    verdict = worst(text, reader)
    assert verdict.level == 2, verdict.notes
    assert (verdict.receipts[0].path, verdict.receipts[0].stance) == ("edges", "confirms")


@pytest.mark.parametrize("text", WRONG)
def test_another_value_or_direction_is_refuted(text, reader):
    verdict = worst(text, reader)
    assert verdict.level == 5, verdict.notes
    assert verdict.receipts[0].stance == "contradicts"


@pytest.mark.parametrize("text", UNSUPPORTED)
def test_what_no_edge_bears_does_not_pass(text, reader):
    assert worst(text, reader).level >= 3


def test_a_relation_that_is_not_recorded_is_not_refuted(reader):
    verdict = worst("Halden Capital sued Lena Voss.", reader)
    assert (verdict.level, verdict.reason, verdict.unattested) == (3, Reason.NOT_COVERED, ("Lena Voss",))


def test_two_figures_where_one_is_the_rule_are_disputed(reader):
    assert worst("Zelkova has a headcount of 70.", reader).level == 4


def test_an_absence_is_said_to_hold_as_recorded(reader):
    assert "as recorded" in worst("Priya Raman did not found Brightloom.", reader).assumptions[0]


def test_only_the_faulty_claim_of_a_sentence_is_blamed(reader):
    text = "Brightloom is based in Leeds and has annual revenue of $9M."
    assert [verdict.level for verdict in verdicts(text, reader)] == [2, 5]


def test_a_table_is_read_by_its_headers(reader):
    text = "| Company | Headcount |\n|---|---|\n| Brightloom | 48 |\n| Quillon | 48 |\n"
    assert [verdict.level for verdict in verdicts(text, reader)] == [2, 5]


def test_a_missing_model_leaves_a_claim_unchecked(reader):
    [verdict] = verdicts("Halden backed Quillon.", reader, entailment=no_model)
    assert (verdict.level, verdict.notes) == (None, ("The model is missing.",))


def test_the_local_engine_reads_only_english(reader):
    assert worst("Maren Okoye founded Brightloom.", reader, lang="es").reason is Reason.CANNOT_PLAN


def test_a_plain_claim_among_many_edges_needs_no_model(reader):
    many = [Edge(source=f"Firm {n}", type="supplies", target=f"Firm {n + 1}") for n in range(5_000)]
    verdict = worst("Firm 4100 supplies Firm 4101.", reader, edges=many, entailment=no_model)
    assert [receipt.result for receipt in verdict.receipts] == ["Firm 4100 —supplies→ Firm 4101"]
