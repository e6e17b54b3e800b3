from contextlib import closing
from datetime import date

import pytest

from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.tables.opening import open_store
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import Condition, Figure, TableAssertion

NURSERY = {
    "growers": """grower_id,Name,County
1,Ines Marlowe,Kent
2,Otto Brandvold,Kent
3,Petra Quill,Devon
4,Ines Tarrow,East Devon
5,Wim Achterberg,Fife
""",
    "orders": """order_id,grower_id,Placed,Total,Status,Stars,Packing (minutes),Spoilage
1,1,2024-03-04,$120.50,paid,5,90,0.10
2,1,2024-11-20,$310.25,paid,,30,0.20
3,2,2024-11-21,$75.00,void,2,45,0.30
4,2,2025-03-10,$412.75,paid,4,120,0.25
5,3,2025-06-30,$58.10,paid,,15,0.15
6,3,2025-11-02,$263.40,open,3,60,0.50
7,4,2025-11-15,$97.00,paid,5,60,0.25
""",
    "trays": """tray_id,order_id,Plant,Price
1,1,Fern,$100.00
2,1,Fern,$20.50
3,2,Sea Holly,$310.25
4,3,Sage,$75.00
5,4,Fern,$400.00
6,4,Sage,$10.00
7,4,Sage and Onion,$2.75
8,5,Sage,$58.10
9,6,Sea Holly,$263.40
10,7,Fern,$97.00
""",
}


@pytest.fixture(scope="package")
def nursery():
    tables = [{"name": name, "csv": text} for name, text in NURSERY.items()]
    with closing(open_store(tables, TableSettings())) as store:
        yield store


@pytest.fixture
def deriver(nursery):
    return TableDeriver(nursery, date(2026, 2, 1))


def figure(text):
    """From "function table of | condition | per expression", where a condition is "of op value"."""
    head, *clauses = (part.split(maxsplit=2) for part in text.split("|"))
    fields = dict(zip(("function", "table", "of"), (part.strip() for part in head), strict=False))
    for of, op, *value in clauses:
        if of in ("per", "then"):
            fields[of] = op
        else:
            slot = "having" if of == "figure" else "without" if of.startswith("!") else "where"
            of = "" if of == "figure" else of.lstrip("!")
            fields.setdefault(slot, []).append(Condition(of=of, op=op, values=[v.strip() for v in value]))
    return Figure(**fields)


@pytest.fixture
def asking():
    def assertion(text, answer="", **fields):
        """From "ask: figure", with any baseline after " vs "."""
        ask, figures = text.split(": ")
        sides = dict(zip(("figure", "baseline"), map(figure, figures.split(" vs ")), strict=False))
        return TableAssertion(ask=ask, answer=answer, **sides, **fields)

    return assertion
