"""What the local engine makes of a text, where a line in sentences/ cannot say it."""

from datetime import date

import pytest

from secondsource import Checker, fact_check


def check(text, source, **options):
    sources = [{"name": "note", "text": source}]
    return fact_check(text, sources=sources, engine="local", today=date(2026, 6, 1), **options)


def test_a_date_with_two_readings_gets_a_warning():
    with Checker(engine="local") as checker:
        report = checker.extract("It opened on 03/04/2026, shut on 13/04/2026 and sold on 05/05/2026.")
    [warning] = report.warnings
    assert warning.startswith("“03/04/2026” can be read day first or month first.")


@pytest.mark.large_model
def test_a_callers_claim_may_quote_a_links_title():
    text = 'Varrow makes tiles.\n\n[More](https://example.com "Varrow closed in 1990")'
    report = check(
        text, "Varrow makes tiles. Varrow closed in 1994.", claims=[{"quote": "Varrow closed in 1990"}]
    )
    assert report.decision == "block"


@pytest.mark.large_model
def test_a_figure_that_the_tables_could_not_be_asked_about_is_not_called_invented():
    [claim] = check(
        "The blended takings came to $1,290 once smoothed.",
        "Output was 40 tonnes in 2025, down 5% on 2024. The new kiln will save £9,000 a year.",
        tables=[{"name": "orders", "csv": "id,total\n1,5\n2,7\n"}],
    ).claims
    assert (claim.level, claim.reason, claim.drift, claim.unattested) == (3, "cannot_plan", "", ())


@pytest.mark.large_model
def test_a_sentence_that_opens_with_a_pronoun_is_found_among_many_like_it():
    alike = "".join(f"Depot {n} is new. It employs 85 people.\n\n" for n in range(100, 130))
    named = "".join(f"Kelby Works owns lane {n}.\n\n" for n in range(100, 130))
    source = f"{alike}{named}Kelby Works is a mill. It employs 85 people."
    [claim] = check("Kelby Works employs 85 people.", source).claims
    assert claim.level <= 2
    assert {receipt.line for receipt in claim.receipts} == {source.count("\n") + 1}


@pytest.mark.large_model
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_citation_counts_on_the_next_line_of_a_wrapped_sentence(line_end):
    text = f"The mill opened in 1987, and it is{line_end}old{line_end}[2]."
    report = check(text, "[1] The mill opened in 1987.\n[2] The quay is long.")
    assert report.claims[0].drift == "wrong_citation"
