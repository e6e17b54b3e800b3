"""Keys, labels and joins."""

import pytest

from secondsource.graphstore.tables.store import Cell
from secondsource.schemas.errors import InputError

STAFF = "id,first_name,last_name,manager_id\n1,Ada,Quill,\n2,Bo,Réne,1\n3,Cy,,1\n"
PRODUCTS = "Code,Product Name\nA1,Awl\nB2,Brace\nC3,Chisel\n"


def joins(store):
    return {f"{j.table}.{j.column}>{j.target}.{j.target_column}" for j in store.schema.joins}


@pytest.mark.parametrize(
    ("csv", "key", "label"),
    [
        (STAFF, ("id",), "full_name"),
        (PRODUCTS, ("code",), "product_name"),
        ("cook_id,dish_id\n1,1\n1,2\n2,1\n", ("cook_id", "dish_id"), ""),
        ("area,year,sales\nEast,2023,1\nEast,2024,2\nWest,2023,3\n", ("area", "year"), ""),
        ("Town,Mills\nLeeds,4\nYork,4\n", ("town",), "town"),
        ("cook_id,tip\n1,5\n1,7\n", (), ""),
        ("id,name\n1,Ada\n1,Ada\n", (), "name"),
    ],
)
def test_key_and_label(inline, csv, key, label):
    table = inline(products=csv).schema.tables[0]
    assert (table.key, table.label) == (key, label)


def test_a_full_name_can_be_looked_up(inline):
    store = inline(staff=STAFF)
    assert store.schema.columns["staff.full_name"].derived
    assert store.cells(["bo rene", "bo r"]) == {"bo rene": [Cell("staff.full_name", "Bo Réne")]}


@pytest.mark.parametrize(
    ("sales", "expected"),
    [
        ("staff_id\n1\n1\n2", {"sales.staff_id>staff.id"}),
        ("Owner ID\n3\n3\n2", {"sales.owner_id>staff.id"}),
        ("sold_by\n3\n3\n2", {"sales.sold_by>staff.id"}),
        ("Product Code\nA1\nA1\nC3", {"sales.product_code>products.code"}),
        ("Product Code\nA1\nC3", {"sales.product_code>products.code"}),
        ("Tool\nAwl\nAwl\nBrace", {"sales.tool>products.product_name"}),
        ("Served\nAda Quill\nAda Quill\nCy", {"sales.served>staff.full_name"}),
        ("id,quantity,manager_rating,till_id\n1,1,1,1\n2,2,2,1\n3,3,3,2", set()),
        ("owner_id\n7\n7\n8", set()),
    ],
)
def test_joins_need_evidence(inline, sales, expected):
    store = inline(staff=STAFF, products=PRODUCTS, sales=sales)
    assert joins(store) == expected | {"staff.manager_id>staff.id"}


def test_spreadsheet_headers(inline):
    store = inline(
        Crew="Employee #,Name\n1,Ada\n2,Bo\n",
        Customers="Customer No.,Name\n1,Kestrel\n2,Osprey\n",
        Jobs="Job No.,Cust No.,Approved By\n1,2,2\n2,2,1\n",
    )
    assert joins(store) == {"jobs.cust_no>customers.customer_no", "jobs.approved_by>crew.employee_number"}


def test_a_target_that_repeats_is_no_target(inline):
    assert not joins(inline(shops="shop_id,name\n1,a\n1,b\n2,c\n", sales="shop_id\n1\n2\n2\n"))


def test_a_count_of_things_does_not_point_at_them(inline):
    assert not joins(inline(shops="id\n1\n2\n3\n", towns="name,shops\nLeeds,1\nYork,3\nHull,3\n"))


def test_one_to_one_is_joined_once_and_orphans_are_reported(inline):
    store = inline(shops="shop_id\n1\n2\n3\n", leases="shop_id,rent\n1,5\n2,6\n9,7\n")
    assert joins(store) == {"leases.shop_id>shops.shop_id"}
    assert store.schema.warnings == ("leases.shop_id has values that shops.shop_id lacks.",)


def test_the_setting_adds_a_join_and_is_checked(inline):
    tables = {"staff": STAFF, "Sales": "Who Did It\n1\n1\n"}
    store = inline({"joins": {"Sales.Who Did It": "staff.id", "sales.who": "staff.id"}}, **tables)
    assert "sales.who_did_it>staff.id" in joins(store)
    assert "'sales.who_did_it'?" in store.schema.warnings[0]
    with pytest.raises(InputError, match="repeats"):
        inline({"joins": {"staff.id": "sales.who_did_it"}}, **tables)
