"""Plain statements about vaults as people keep them, read by the vault's own keys."""

import pytest
from sample_brain import PASSES, TODAY, explained, levels, local_checker

from secondsource.agent.mending.applying import apply_edits

pytestmark = pytest.mark.large_model


def page(title, body="This motion is on the table.", **fields):
    lines = [f"{key}: {value}" for key, value in {"title": title, **fields}.items()]
    return "\n".join(["---", *lines, "---", body, ""])


def rfc(number, title, author, status, created, **fields):
    fields = {"rfc": number, "author": author, "status": status, "created": created, **fields}
    return {f"rfc-{number}.md": page(title, **fields)}


def tool(title, language, grants, limits="[]", **fields):
    fields = {"language": language, "permissions": grants, "limitations": limits, **fields}
    return {f"{title.lower()}.md": page(title, "", **fields)}


UNA, EMIL, OLA = "Una Pryce (@una)", "Emil Sato <emil@example.org>", "Ola Brink (@olab)"
VAULTS = {
    "rfcs": {
        **rfc(2, "QLP Framing", UNA, "Final", "2019-03-04"),
        **rfc(7, "Zorvat Handshake", f"{UNA}, {EMIL}", "Final", "2020-05-06", requires="12, 40"),
        **rfc(12, "QLP Keys", EMIL, "Draft", "2021-01-15", requires=2, lastUpdated="2024-02-01"),
        **rfc(40, "Keys for Zorvat", f"{UNA}, {EMIL}, {OLA}", "Draft", "2021-09-30", requires=2),
        **rfc(41, "QLP Retries", UNA, "Draft", "2022-07-01", **{"replaced-by": 40, "editor": "Ivo Lenk"}),
        "contributing.md": "Be kind.\n",
    },
    "tools": {
        **tool("Brisk", "Rust", "[resale, private-use]", "[liability]", openSource="true", seats=12),
        **tool("Cobble", "Rust", "[private-use]", openSource="false", seats=40, ticker="CBL"),
        **tool("Dray", "Ada", "[resale, private-use, study]", seats=8, **{"support.contact": "Ivo Lenk"}),
        **tool("Eddy", "Ada", "[private-use]", seats=20, maker="{town: Cork, licenceName: Open 2.0}"),
        **tool("Flint", "Rust", "[private-use]", seats=20, location="Cork"),
    },
    "label": {
        "people/una-pryce.md": page("Una Pryce", ""),
        "people/emil-sato.md": page("Emil Sato", "", company="[Marlpit]"),
        "companies/marlpit.md": page("Marlpit", "", location="Cork", engineer="[[Una Pryce]]"),
        "albums/low-tide.md": page("Low Tide", "", producer="[[Una Pryce]]", members="[Emil Sato]"),
        "albums/high-water.md": page("High Water", "", staff="[Una Pryce]", artist="[[Emil Sato]]"),
        "meetings/harbour-talks.md": page(
            "Harbour Talks", "", secretary="Una Pryce", attendees="[Emil Sato]"
        ),
        "Templates/album.md": page("Album", "", type="album"),
    },
}


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    root, checkers = tmp_path_factory.mktemp("vaults"), {}
    for vault, pages in VAULTS.items():
        for name, text in pages.items():
            (root / vault / name).parent.mkdir(parents=True, exist_ok=True)
            (root / vault / name).write_text(text, encoding="utf-8")
        checkers[vault] = local_checker(root / vault)
    yield lambda vault, text: checkers[vault].check(text, today=TODAY)
    for checker in checkers.values():
        checker.close()


TWINS = {
    "rfcs": [
        ("RFC-7 was written by Una Pryce and {}.", "Emil Sato", "Ola Brink"),
        ("The authors of RFC-7 are {}.", "Una Pryce and Emil Sato", "Una Pryce"),
        ("Emil Sato is {} author of RFC-7.", "an", "the only"),
        ("RFC-40 lists Ola Brink as an {}.", "author", "editor"),
        ("Ivo Lenk {} RFC-41.", "edited", "wrote"),
        ("RFC-7 has {} authors.", "two", "three"),
        ("RFC-7 requires RFC-{}.", "12", "2"),
        ("RFC 7 does not require RFC {}.", "2", "40"),
        ("RFC-12 {} RFC-7.", "is required by", "requires"),
        ("RFC-7 {} RFC-12.", "depends on", "is required for"),
        ("RFC-12 is {} RFC-7.", "a requirement of", "a replacement for"),
        ("{}.", "RFC-40 replaced RFC-41", "RFC-41 replaced RFC-40"),
        ("RFC-12 has {}.", "one requirement", "2 requirements"),
        ("RFC-2 is required by {} other RFCs.", "two", "three"),
        ("RFC-2 is {}.", "final", "a draft"),
        ("RFC-12 was {} in February 2024.", "last updated", "published"),
        ("RFC-2 was {} in 2019.", "created", "closed"),
        ('RFC-2 is titled "QLP {}".', "Framing", "Keys"),
        ("There are {} RFCs.", "five", "six"),
        ("{} motions are still drafts.", "Three", "Two"),
        ("Two {} RFCs were created in 2021.", "draft", "final"),
        ("{} of the RFCs are drafts.", "60%", "40%"),
        ("Una Pryce has written four RFCs{}.", "", " a year"),
        ("Una Pryce has written {}four RFCs.", "", "a record "),
        ("RFC-2 is final{}.", "", " because of RFC-7"),
        ("RFC-7 requires {}RFC-12.", "", "only "),
        ("No RFC was created before {}.", "2019", "2020"),
        ("No RFC has the status {}.", "Withdrawn", "Draft"),
        ("{} is the oldest RFC.", "RFC-2", "RFC-7"),
        ("{} was the first RFC to be created.", "RFC-2", "RFC-7"),
        ("The RFC with the most authors is {}.", "RFC-40", "RFC-7"),
        ("{} has written the most RFCs.", "Una Pryce", "Emil Sato"),
        ("{} is the most common status.", "Draft", "Final"),
        ("RFC-7 was created {} RFC-12.", "before", "after"),
        ("RFC-40 has {} authors than RFC-7.", "more", "fewer"),
        ("There are {} drafts than final RFCs.", "more", "fewer"),
        ("RFC-2 and {} have the same status.", "RFC-7", "RFC-12"),
        ("The RFCs have {} different authors.", "three", "eight"),
    ],
    "tools": [
        ("{} is open source.", "Brisk", "Cobble"),
        ("Brisk is written in {}.", "Rust", "Ada"),
        ("Brisk {} resale.", "allows", "forbids"),
        ("Brisk {} liability.", "limits", "allows"),
        ("Every tool permits {}.", "private use", "resale"),
        ("{} has no limitations.", "Cobble", "Brisk"),
        ("CBL has {} seats.", "40", "12"),
        ("Dray has {} 10 seats.", "under", "over"),
        ("The support contact of {} is Ivo Lenk.", "Dray", "Eddy"),
        ("{} Rust tools have more than 15 seats.", "Two", "Three"),
        ("The tools have {} seats on average.", "20", "25"),
        ("The median number of seats is {}.", "20", "12"),
        ("{} tool is located in Cork.", "One", "Not a single"),
        ("{} has the fewest seats of any tool.", "Dray", "Brisk"),
        ("{} is the only tool that permits study.", "Dray", "Brisk"),
    ],
    "label": [
        ("Una Pryce works at {}.", "Marlpit", "Low Tide"),
        ("Una Pryce {} Low Tide.", "produced", "works at"),
        ("There are {} albums.", "two", "three"),
    ],
}


@pytest.mark.parametrize(
    ("vault", "wording", "true", "false"),
    [(vault, *twin) for vault, twins in TWINS.items() for twin in twins],
)
def test_the_true_statement_ships_and_its_twin_does_not(check, vault, wording, true, false):
    report = check(vault, wording.format(true))
    assert report.claims and report.decision == "ship", explained(report)
    report = check(vault, wording.format(false))
    assert report.decision == "block", explained(report)


@pytest.mark.parametrize("person", ["Una Pryce", "Emil Sato"])
@pytest.mark.parametrize("place", ["Low Tide", "High Water", "Harbour Talks"])
def test_nobody_works_at_an_album_or_a_meeting(check, person, place):
    report = check("label", f"{person} works at {place}.")
    assert report.decision == "block", explained(report)


@pytest.mark.parametrize("word", ["QLP", "Zorvat"])
def test_a_word_that_several_titles_hold_is_only_a_word(check, word):
    [claim] = check("rfcs", f"RFC-2 makes {word} cheaper to run.").claims
    assert claim.text == f"RFC-2 makes {word} cheaper to run"
    assert claim.reason != "ambiguous"


def test_an_exact_reading_refutes_with_a_quote_and_an_edit(check):
    text = "The status of RFC-2 is Draft."
    report = check("rfcs", text)
    assert levels(report) == [6], explained(report)
    assert "status: Final" in [receipt.quote for receipt in report.claims[0].receipts]
    assert apply_edits(text, [report.findings[0].edit]) == "The status of RFC-2 is Final."


def test_a_near_word_confirms_at_level_two_and_says_so(check):
    [claim] = check("tools", "Brisk allows resale.").claims
    assert (claim.level, claim.assumptions) == (2, ('"allows" means permissions.',))


@pytest.mark.parametrize(
    ("vault", "text"),
    [
        ("tools", "Cobble allows resale."),
        ("tools", "Flint is based in Ireland."),
        ("label", "Marlpit is based in Ireland."),
        ("rfcs", "Two motions are drafts."),
        ("rfcs", "RFC-2 was a draft."),
        ("label", "Emil Sato works at two of those companies."),
        ("rfcs", "Una Pryce is the author of RFC-7."),
    ],
)
def test_a_reading_that_is_not_exact_refutes_and_edits_nothing(check, vault, text):
    report = check(vault, text)
    assert levels(report) == [3], explained(report)
    assert not any(finding.edit for finding in report.findings)


@pytest.mark.parametrize(
    ("between", "passes"), [("", True), ("Low Tide is an album. High Water is an album. ", False)]
)
def test_only_the_sentence_before_fills_a_gap(check, between, passes):
    report = check("label", f"Marlpit is based in Cork. {between}The engineer is Una Pryce.")
    assert (levels(report)[-1] in PASSES) == passes, explained(report)
