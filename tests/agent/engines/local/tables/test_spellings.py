"""The same claims and tables, typed in other ways, are put to the tables alike."""

import unicodedata

import pytest

from secondsource import fact_check

HEADER = "order_id,customer,order_date,status,amount_usd"
ROWS = """
1,Café Zoë,2024-03-01,paid,10
2,Café Zoë,2025-03-02,on hold,20
3,O'Hare Glass,2025-04-03,paid,40
4,O'Hare Glass,2025-05-04,on hold,80
5,Škoda Hire,2025-06-05,paid,160
6,Café Zoë,2025-07-06,paid,5
"""
TEXT = """Café Zoë placed two orders in 2025.

O'Hare Glass's orders came to $120.

Škoda Hire is our largest customer by revenue.

Four orders aren't on hold.

Two orders are "on hold".

Orders came to $305 in 2025.

O'Hare Glass placed three orders."""
RESPELLINGS = {
    "as typed": str,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "curly": lambda text: text.replace("'", "’").replace('"on hold"', "“on hold”"),
    "non-breaking": lambda text: text.replace(" ", "\u00a0"),
    "lower case": str.lower,
    "upper case": str.upper,
}


def levels(text=TEXT, header=HEADER, rows=ROWS):
    report = fact_check(text, tables=[{"name": "orders", "csv": header + rows}], engine="local", lang="en")
    return [claim.level for claim in report.claims]


EXPECTED = [1, 1, 1, 1, 1, 1, 6]


@pytest.mark.parametrize("way", RESPELLINGS)
def test_claims(way):
    assert levels(text=RESPELLINGS[way](TEXT)) == EXPECTED


@pytest.mark.parametrize("way", list(RESPELLINGS)[1:])
def test_cells(way):
    assert levels(rows=RESPELLINGS[way](ROWS)) == EXPECTED


@pytest.mark.parametrize(
    "header",
    [
        "Order ID,Customer,Order Date,Status,Amount ($)",
        "orderId,customer,orderDate,status,amountUSD",
        "ORDER_ID,CUSTOMER,ORDER_DATE,STATUS,AMOUNT",
        "Order #,Customer’s Name,Order\u00a0Date,Status,Amount (USD)",
    ],
)
def test_headers(header):
    assert levels(header=header) == EXPECTED
