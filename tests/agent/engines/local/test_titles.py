import pytest

from secondsource import Checker


@pytest.mark.parametrize(
    ("text", "is_a_claim"),
    [
        ("## Sources\n\n1. The new pier, The Skerry Herald, 2026\n", False),
        ("## Sources\n\n1. The Skerry Herald closed in 2026.\n", True),
        ("## Sources\n\n- Harbour dues, $4M in 2026\n", True),
        ("## Awards\n\n1. Best harbour, The Skerry Herald, 2026\n", True),
    ],
)
def test_an_entry_of_a_bibliography_is_no_claim(text, is_a_claim):
    with Checker(engine="local") as checker:
        assert bool(checker.extract(text).claims) is is_a_claim


@pytest.mark.parametrize(
    ("heading", "is_a_claim"),
    [("Review notes", False), ("Background note", False), ("Sales fell", True), ("Prices are frozen", True)],
)
def test_a_heading_that_only_names_a_topic_is_no_claim(heading, is_a_claim):
    with Checker(engine="local") as checker:
        assert bool(checker.extract(f"# {heading}\n").claims) is is_a_claim
