import pytest
from sample_tables import write_tables

from secondsource import Checker, InputError, fact_check
from secondsource.graphstore.tables.files.local_store import LocalStore
from secondsource.schemas.errors import StoreError

FANNED_OUT = """SELECT sum(amount_usd) FROM bookings JOIN extras USING (booking_id)
    WHERE year(booking_date) = 2025"""


def test_a_figure_from_a_join_that_fans_out_is_refuted_and_explained(check):
    report = check("Bookings came to $570 in 2025.", produced_by=[{"method": "sql", "query": FANNED_OUT}])
    (claim,) = report.claims
    assert (claim.level, claim.lane, report.hard_fails) == (6, "data", 1)
    assert claim.diagnosis.kind == "join_fanout"
    assert "$300" in report.findings[0].problem
    assert claim.diagnosis.explanation in report.findings[0].problem


def test_sql_that_is_not_given_leaves_only_the_second_computation(check):
    (claim,) = check("Bookings came to $300 in 2025.", produced_by=[{"method": "sql"}]).claims
    assert claim.level == 2
    assert [receipt.path for receipt in claim.receipts if receipt.stance == "confirms"] == ["fold"]


@pytest.mark.large_model
@pytest.mark.parametrize(
    "text",
    [
        "We took eight disputed bookings.",
        "Eight bookings were refunded.",
        "We lost eight bookings.",
        "We have eight open bookings.",
        "Eight bookings were made online.",
        "We took eight bookings in Atlantis.",
        "Eight bookings came in after the deadline.",
        "The first booking was $500.",
        "The top three customers spent $150.",
        "Oren Vask founded Brack Dairy.",
        "The South holds the port.",
        "Each customer made eight bookings.",
        "Every customer has spent $500.",
        "We took eight bookings per month.",
        "Profit was $300 in 2025.",
        "Five customers left.",
        "Five customers sued us.",
        "We fired three crew.",
        "Aldous Timber stole $290.",
        "Aldous Timber was fined $290.",
        "Corrin Tours is near Ireland.",
        "Corrin Tours is outside Ireland.",
        "Booking 504 was $150 over budget.",
        "Three bookings are overdue by a year.",
        "Aldous Timber and Corrin Tours are based in Norway.",
        "Figures cover paid bookings, which Zorvex forged.",
    ],
)
def test_a_word_that_the_tables_cannot_account_for_is_never_passed_over(check, text):
    assert check(text).decision == "block"


@pytest.mark.large_model
def test_a_word_that_is_not_understood_is_named_and_is_no_hard_fail(check):
    report = check("We took six seasonal bookings.")
    assert (report.claims[0].reason, report.hard_fails) == ("cannot_plan", 0)
    assert "seasonal" in report.findings[0].problem


def test_a_hedge_does_not_excuse_a_figure(check):
    assert check("We reportedly took about 40 bookings in 2025.").decision == "block"


def test_the_plan_is_the_same_whatever_is_claimed(check):
    def asked(figure):
        (claim,) = check(f"Bookings came to {figure} in 2025.").claims
        return claim.assertions[0].figure

    assert asked("$300") == asked("$570") == asked("$83")


def test_a_claim_that_holds_only_on_a_less_likely_reading_is_a_question(check):
    (claim,) = check("Bookings came to $270 in 2025.").claims
    assert (claim.level, claim.reason) == (3, "ambiguous")
    assert any("paid_date" in note for note in claim.notes)


def test_takings_with_void_rows_need_a_definition(tmp_path):
    rows = "id,status,total\n1,sent,10\n2,sent,20\n3,void,5\n4,sent,1\n"
    tables = [{"name": "bills", "csv": rows}]
    for figure in ("$36", "$31"):
        assert fact_check(f"Revenue was {figure}.", tables=tables).claims[0].reason == "ambiguous"


def test_a_metric_settles_what_revenue_is(check_with):
    metrics = {"revenue": "sum of amount_usd where status is not overdue"}
    assert check_with("Revenue was $270 in 2025.", metrics=metrics).claims[0].level == 1
    assert check_with("Revenue was $301 in 2025.", metrics=metrics).claims[0].level == 6


def test_synonyms_name_tables_and_values(check_with):
    synonyms = {"crossing": "bookings", "in arrears": "overdue"}
    assert check_with("Three crossings are in arrears.", synonyms=synonyms).claims[0].level == 1


def test_a_fiscal_year_is_named_for_its_end(check_with):
    assert check_with("We took four bookings in FY2025.", fiscal_year_starts=7).claims[0].level == 1


@pytest.mark.parametrize(
    ("definition", "said"),
    [("total of it", "cannot be read"), ("sum of bookings.fare", "amount_usd"), ("sum of name", "several")],
)
def test_a_bad_metric_says_what_is_wrong(check_with, definition, said):
    with pytest.raises(InputError, match=said):
        check_with("Revenue was $1.", metrics={"revenue": definition})


def test_an_open_checker_sees_new_rows(tmp_path):
    folder = write_tables(tmp_path)
    with Checker(db=folder, engine="local") as checker:
        assert checker.check("We have three ports.").decision == "ship"
        with (folder / "ports.csv").open("a") as file:
            file.write("4,Vaila,South\n")
        assert checker.check("We have three ports.").decision == "block"


@pytest.mark.large_model
def test_each_store_answers_for_its_own_tables(tables, tmp_path):
    (tmp_path / "buoys.csv").write_text("buoy_id,colour\n1,red\n2,green\n")
    report = fact_check("We have two buoys. We have three ports.", db=[tables, tmp_path / "buoys.csv"])
    assert [claim.level for claim in report.claims] == [1, 1]


def test_a_source_does_not_outvote_the_tables(tables):
    text = "We took nine bookings in 2025."
    report = fact_check(text, db=tables, sources=[{"name": "memo", "text": text}])
    assert (report.claims[0].level, report.decision) == (4, "block")


def test_a_missing_store_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        fact_check("We have two buoys.", db=tmp_path / "nowhere.csv")


@pytest.mark.large_model
def test_an_unread_remark_casts_doubt_only_on_its_own_section(check):
    report = check("# Quay\n\nThe new quay opened last spring.\n\n# Fleet\n\nWe have nine ports.")
    assert report.claims[-1].level == 6


@pytest.mark.parametrize("average", ["$75", "$60"])
def test_each_of_some_customers_is_not_read_as_each_of_all(check, average):
    _, each = check(f"Four customers booked in 2025. Each spent {average} on average.").claims
    assert each.level == 3


def test_a_query_that_fails_leaves_its_claim_unchecked(check, monkeypatch):
    def fail(*_):
        raise StoreError("The disk has gone.")

    with monkeypatch.context() as patch:
        patch.setattr(LocalStore, "rows", fail)
        assert check("We took two bookings from Ireland in 2025.").decision == "incomplete"
    assert check("We took two bookings from Ireland in 2025.").claims[0].level is not None


def test_plain_claims_need_no_embedding_model(check_with, monkeypatch):
    monkeypatch.delattr("secondsource.tools.models.embedding.load_embedding")
    report = check_with("Bookings came to $300 in 2025. Aldous Timber is our largest customer by revenue.")
    assert report.decision == "ship"
