"""A brain whose keys general English does not list, read by its own vocabulary."""

import pytest
from sample_brain import PASSES, TODAY, explained, levels, local_checker

pytestmark = pytest.mark.large_model


def page(title, body="", **fields):
    lines = [f"{key}: {value}" for key, value in {"title": title, **fields}.items()]
    return "\n".join(["---", *lines, "---", body, ""])


PAGES = {
    "companies/wrenfield.md": page("Wrenfield", 'In these notes, "we" means Wrenfield.', employees=9),
    "companies/tarnside.md": page("Tarnside", employees=30),
    "companies/umberley.md": page("Umberley", "Umberley asked for a quote once.", employees=11),
    "rivals/quarrow.md": page("Quarrow", type="rival", employees=70, location="Perth"),
    "people/edda-marsh.md": page("Edda Marsh"),
    "people/joren-pike.md": page("Joren Pike"),
    "gardens/moss-walk.md": page(
        "Moss Walk",
        type="garden",
        client='"[[Tarnside]]"',
        garden_designer='"[[Edda Marsh]]"',
        status="complete",
        planted="2023-04-03",
        trees=40,
    ),
    "gardens/fern-court.md": page(
        "Fern Court", type="garden", status="paused", planted="2024-10-07", trees=12
    ),
    "orders/order-17.md": page("Order 17", type="order", garden='"[[Moss Walk]]"', deposit="$4,000"),
    "meetings/spring-huddle.md": page(
        "Spring huddle",
        "Went over the sketches of [[Joren Pike]].",
        date="2026-03-09",
        attendees="[Edda Marsh]",
    ),
    "meetings/summer-huddle.md": page("Summer huddle", date="2026-05-18", attendees="[Joren Pike]"),
}


@pytest.fixture(scope="module")
def checker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gardens")
    for name, text in PAGES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    with local_checker(folder) as opened:
        yield opened


@pytest.mark.parametrize(
    ("wording", "true", "false"),
    [
        ("Our deposit for Moss Walk was {}.", "$4,000", "$5,000"),
        ("Moss Walk has 40 trees. The deposit was {}.", "$4,000", "$5,000"),
        ("We have planted {} gardens.", "two", "three"),
        ("We have completed {}.", "one garden", "two gardens"),
        ("{} complete.", "One garden is", "Two gardens are"),
        ("{} has the most trees.", "Moss Walk", "Fern Court"),
        ("Moss Walk has {} trees than any other garden.", "more", "fewer"),
        ("Moss Walk was planted {} Fern Court.", "before", "after"),
        ("{} is the client of Moss Walk.", "Tarnside", "Umberley"),
        ("{} designed Moss Walk.", "Edda Marsh", "Joren Pike"),
        ("{} attended the Spring huddle.", "Edda Marsh", "Joren Pike"),
        ("Quarrow has 70 employees. That firm is based in {}.", "Perth", "Leith"),
        (
            "Edda Marsh attended the Spring huddle. We met again on 18 May 2026. {} was there.",
            "Joren Pike",
            "Edda Marsh",
        ),
    ],
)
def test_the_true_wording_passes_and_the_false_one_does_not(checker, wording, true, false):
    report = checker.check(wording.format(true), today=TODAY)
    assert levels(report)[-1] in PASSES, explained(report)
    report = checker.check(wording.format(false), today=TODAY)
    assert levels(report)[-1] >= 3, explained(report)
