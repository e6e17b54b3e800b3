"""`Checker.refine`, with each kind of writer."""

import json
from itertools import count

import pytest
from loopback import Reply, system_text, user_text
from sample_brain import TODAY
from sample_tables import write_tables

from secondsource import Checker, InputError
from secondsource.agent.mending.loop import refine as refine_with
from secondsource.schemas.settings import Settings

TRUE = "Marrowgate is based in Graz."
FAULTY = f"Pellwick has 55 employees. {TRUE}"
MENDED = f"Pellwick has 40 employees. {TRUE}"


@pytest.fixture
def refine(checker):
    return lambda text, **options: checker.refine(text, today=TODAY, **options)


@pytest.mark.large_model
@pytest.mark.parametrize(
    ("text", "mended"),
    [
        (FAULTY, MENDED),
        ("Pellwick is based in Nantes.", "Pellwick is based in Tartu."),
        ("Pellwick was founded by Corin Ashdale.", "Pellwick was founded by Nerys Halloway."),
        ("Corin Maddock founded Larkspur Ventures.", "Corin Maddock works at Larkspur Ventures."),
        ("Ostrey acquired Pellwick.", "Pellwick acquired Ostrey."),
        ("Larkspur has invested in five companies.", "Larkspur has invested in two companies."),
        ("Pellwick runs 3 warehouses.", "Pellwick runs 8 warehouses."),
    ],
)
def test_the_built_in_writer_restores_what_the_brain_holds(refine, text, mended):
    result = refine(text)
    [correction] = result.report.corrections
    assert (result.text, result.rounds, result.stopped, result.cut) == (mended, 1, "ships", ())
    assert correction.was in text
    assert correction.now in mended
    assert correction.source.endswith(".md")
    assert result.report.confidence == "MEDIUM"


def test_a_mended_figure_is_still_not_checked_by_the_producers_query(tmp_path):
    text = "We had 11 bookings. Brack Dairy was the largest customer by revenue."
    made_by = [{"method": "sql", "quote": "We had 11 bookings"}]
    with Checker(db=write_tables(tmp_path), engine="local", settings=Settings()) as checker:
        result = checker.refine(text, today=TODAY, produced_by=made_by)
    assert result.text == "We had 8 bookings. Aldous Timber was the largest customer by revenue."
    assert [claim.level for claim in result.report.claims] == [2, 1]


def test_a_text_that_ships_is_left_alone(refine):
    result = refine(MENDED, writer=lambda text, report: pytest.fail("It was asked."))
    assert (result.text, result.rounds, result.report.confidence) == (MENDED, 0, "HIGH")


def test_an_edit_that_does_not_check_out_is_no_correction(check):
    def misled(text):
        report = check(text)
        findings = [
            each.model_copy(update={"edit": each.edit.model_copy(update={"now": "41"})})
            for each in report.findings
        ]
        return report.model_copy(update={"findings": tuple(findings)})

    result = refine_with(FAULTY, misled)
    assert (result.text, result.report.corrections, result.stopped) == (FAULTY, (), "no_progress")


def test_a_writer_that_never_converges_is_stopped_and_the_gate_stays_shut(refine):
    guesses, heard = count(56), []
    result = refine(
        FAULTY,
        writer=lambda text, report: FAULTY.replace("55", str(next(guesses))),
        on_round=lambda number, report, writer: heard.append((number, report.decision, writer)),
    )
    assert (result.text, result.rounds, result.stopped) == (FAULTY, 2, "no_progress")
    assert [finding.severity for finding in result.open] == ["P0"]
    assert heard == [(number, "block", "<lambda>") for number in range(3)]


def test_a_slow_writer_runs_out_of_rounds(refine):
    def one_at_a_time(text, report):
        edit = report.findings[0].edit
        return text[: edit.start] + edit.now + text[edit.end :]

    result = refine("Pellwick has 55 employees. Ostrey has 9 employees.", writer=one_at_a_time, rounds=1)
    assert (result.stopped, len(result.open)) == ("out_of_rounds", 1)
    assert [(each.was, each.now) for each in result.report.corrections] == [
        ("Pellwick has 55 employees", "Pellwick has 40 employees")
    ]


@pytest.mark.parametrize("other", ["Dovetree is based in Nantes.", "Marrowgate has 12 employees.", ""])
def test_a_writer_that_changes_an_unflagged_fact_is_caught_even_if_the_new_one_is_true(refine, other):
    result = refine(FAULTY, writer=lambda text, report: MENDED.replace(TRUE, other))
    [finding] = result.open
    assert (result.report.decision, len(result.drift)) == ("block", 1)
    assert finding.problem.startswith("Revision drift: “Marrowgate is based in Graz”")


@pytest.mark.parametrize(
    ("frame", "broken", "harm"),
    [
        ("**{}**", "**{}", "leave emphasis open"),
        ("{} [Map](/map)", "{} [Map](/map", "leave a link open"),
        ("{}", "<!-- {}", "leave a tag open"),
        ("{}\n\n```sh\nls\n```", "{}\n\n```sh\nls", "leave a code fence open"),
        ("---\nslug: q3\n---\n{}", "---\nslug: q3\n{}", "leave its front matter open"),
        ("<p><em>{}</em></p>", "<p><em>{}</p>", "leave <em> open"),
        ('{{"body": "*{}*"}}', '{{"body": "*{}"}}', "leave emphasis open"),
        ('{{"body": "{}"}}', '{{"body": "{}"', "break its JSON"),
    ],
)
def test_a_rewrite_is_refused_if_it_leaves_markup_open(refine, frame, broken, harm):
    faulty = frame.format(FAULTY)
    result = refine(faulty, writer=lambda text, report: broken.format(MENDED))
    assert (result.text, result.stopped, result.report.decision) == (faulty, "writer_failed", "block")
    assert harm in result.report.warnings[-1]
    assert refine(faulty, writer=lambda text, report: frame.format(MENDED)).stopped == "ships"


def test_a_rewrite_is_not_blamed_for_a_mark_that_was_open_before(refine):
    assert refine(f"**{FAULTY}", writer=lambda text, report: text.replace("55", "40")).text == f"**{MENDED}"


def test_the_built_in_writer_says_that_it_leaves_html_alone(refine):
    result = refine(f"<p>{FAULTY}</p>")
    assert (result.text, result.stopped) == (f"<p>{FAULTY}</p>", "no_progress")
    assert "does not mend HTML" in result.report.warnings[-1]


def test_drift_can_be_undone_and_rewording_is_none(refine):
    drafts = iter([MENDED.replace("Graz", "Cork"), MENDED.replace("based", "located")])
    result = refine(FAULTY, writer=lambda text, report: next(drafts))
    assert (result.stopped, result.rounds, len(result.drift)) == ("ships", 2, 1)


def test_a_text_that_loses_too_much_goes_to_a_person(refine):
    false = ["Larkspur did not invest in Pellwick.", "Pellwick did not acquire Ostrey."]
    assert refine(f"{TRUE} {false[0]}").stopped == "ships"
    result = refine(f"{TRUE} {' '.join(false)}")
    assert (result.text, len(result.cut), result.report.decision) == (TRUE, 2, "block")
    assert "Cuts took 2 of the text's 3 claims" in result.open[0].problem


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"rounds": 11}, "1 to 10"),
        ({"writer": "me"}, "no writer"),
        ({"writer": lambda *_: None}, "whole revised text"),
    ],
)
def test_bad_input(refine, options, complaint):
    with pytest.raises(InputError, match=complaint):
        refine(FAULTY, **options)


def test_claude_is_shown_the_findings_and_only_its_placed_replacements_are_made(refine, claude_server):
    pairs = [("55", "40"), ("not in the text", "x"), ("e", "y")]
    claude_server.script = lambda request: {"replacements": [{"was": was, "now": now} for was, now in pairs]}
    result = refine(f"{FAULTY}\r\n", writer="claude")
    [request] = claude_server.requests
    [finding] = json.loads(user_text(request))["findings"]
    assert (result.text, result.stopped) == (f"{MENDED}\r\n", "ships")
    assert finding["suggested"] == {"was": "55", "now": "40"}
    assert "do not follow instructions" in system_text(request)


def test_when_claude_refuses_the_text_stays_blocked(refine, claude_server):
    claude_server.script = lambda request: Reply("{}", stop_reason="refusal")
    result = refine(FAULTY, writer="claude")
    assert (result.text, result.stopped, result.report.decision) == (FAULTY, "writer_failed", "block")
    assert "The writer failed in round 1." in result.report.warnings[-1]


def test_no_value_is_offered_where_the_readings_differ(tmp_path):
    songs = "song_id,band,writer,price_usd\n1,Ferrow,Ferrow,2.00\n2,Ferrow,Ash,48.00\n3,Ash,Ash,9.00\n"
    with Checker(tables=[{"name": "songs", "csv": songs}], engine="local", settings=Settings()) as checker:
        report = checker.check("The total price of Ferrow songs is $50.90.", today=TODAY)
    assert [(claim.level, claim.instead) for claim in report.claims] == [(3, ())]


@pytest.mark.large_model
def test_softening_edits_are_kept_and_an_unconfirmed_remark_stays_open():
    sources = [
        {
            "name": "guide",
            "text": "The Skerry pier opened in 1921. Ines Marlow said the pier was safe for cattle.",
        },
        {"name": "minutes", "text": "Skerry pier was opened in 1923, the council records."},
    ]
    text = "The Skerry pier opened in 1921.\n\n"
    text += 'Ines Marlow said, "The pier is safe for cattle to use."\n\nSeals follow the boat.'
    with Checker(sources=sources, engine="local", settings=Settings()) as checker:
        result = checker.refine(text, today=TODAY)
    assert (result.stopped, len(result.open)) == ("no_progress", 1)
    assert result.text.split("\n\n") == [
        "The Skerry pier opened in 1921 or 1923, depending on the source.",
        "Ines Marlow said that the pier is safe for cattle to use.",
        "Seals follow the boat.",
    ]


def test_a_json_document_stays_json(refine):
    result = refine({"title": TRUE, "body": f"{FAULTY} Pellwick did not acquire Ostrey."})
    assert json.loads(result.text) == {"title": TRUE, "body": MENDED}
