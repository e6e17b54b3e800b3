"""Only what changed is paid for, and nothing is served stale."""

from dataclasses import replace

import pytest
from sample_bakery import (
    MINUTES,
    PAGES,
    TABLES,
    WITH_VOID,
    employees,
    of_shop,
    staff,
    stops,
    takings,
    write,
)
from sample_brain import explained, levels
from scripted_model import Fact, contradicted, number, prose, scripted, supported

from secondsource.schemas.errors import EngineError

pytestmark = pytest.mark.slow


@pytest.fixture
def rig(table_folder):
    with scripted(db=table_folder, use_cache=True) as opened:
        yield opened


def test_a_second_check_asks_nothing_even_of_a_new_checker(table_folder, brain_folder):
    evidence = {"db": table_folder, "brain": brain_folder, "sources": MINUTES, "use_cache": True}
    facts = takings(), stops(), employees(), staff(10)
    with scripted(**evidence) as first:
        before = first.check(*facts)
    with scripted(model=first.model, **evidence) as second:
        after = second.check(*facts)
    assert (second.model.asked, after.claims) == ([], before.claims)


def test_without_the_cache_all_is_asked_again():
    with scripted(sources=MINUTES, use_cache=True) as first:
        requests = first.check(stops()).usage.requests
    with scripted(sources=MINUTES, use_cache=False, model=first.model) as second:
        assert [second.check(stops()).usage.requests for _ in range(2)] == [requests, requests] == [3, 3]


def test_one_models_answers_are_not_anothers():
    for _ in range(2):
        with scripted(sources=MINUTES, use_cache=True) as rig:
            assert rig.check(stops()).usage.requests == 3


def test_a_changed_figure_is_compared_without_a_request(rig):
    assert rig.check(takings(3715), staff()).decision == "block"
    assert (levels(rig.check(takings(), staff())), rig.model.asked) == ([1, 1], [])
    assert (levels(rig.check(takings(), staff(19))), rig.model.asked) == ([1, 6], [])


def test_only_an_edited_sentence_is_read_again(rig):
    rig.check(takings(), staff())
    report = rig.check(takings(), edited := staff(9, "Orla"))
    assert (levels(report), rig.model.extracted) == ([1, 6], [edited.sentence])
    assert [item["claim"] for item in rig.model.items("plans")] == [edited.masked]


def test_a_changed_condition_is_not_taken_for_a_corrected_figure(rig):
    def large(threshold):
        sql = f"SELECT count(*) FROM shops WHERE seats > {threshold}"
        return Fact(f"There are 3 shops with over {threshold} seats.", [number("3")], sql)

    assert [rig.check(large(each)).decision for each in (40, 60)] == ["ship", "block"]


@pytest.mark.parametrize(
    "frame", ["# {lead}\n\n{said}", "{lead} {said}", "{lead}\n\n{said}"], ids=["heading", "beside", "above"]
)
def test_a_changed_subject_is_not_served_stale(rig, frame):
    def check(shop):
        lead, said = f"Now to {shop}.", "It employs 9 people."
        uses = () if frame.startswith("#") else (lead,)
        fact = replace(staff(9, shop), sentence=said, wording=f"{shop} employs {{1}} people.", uses=uses)
        return rig.check(fact, text=frame.format(lead=lead, said=said))

    assert [levels(check(shop)) for shop in ("Wick", "Orla")] == [[1], [6]]


def test_a_nearer_antecedent_is_not_served_stale(rig):
    said, first = "It employs 9 people.", "Now to Wick."

    def check(shop, between, lead):
        fact = Fact(
            said, [number("9")], of_shop(shop, "staff"), wording=f"{shop} employs {{1}}.", uses=(lead,)
        )
        return rig.check(fact, text=f"{first}\n\n{between}\n\n{said}")

    assert levels(check("Wick", "What a place.", first)) == [1]
    report = check("Orla", "Or rather, to Orla.", "Or rather, to Orla.")
    assert report.decision == "block", explained(report)


def test_a_note_on_scope_is_not_served_stale(rig):
    said, note = "Tarn took $3,517.", "Figures include void orders."
    fact = replace(takings(), sentence=said)
    assert rig.check(fact).decision == "ship"
    noted = rig.check(replace(fact, sql=WITH_VOID), text=f"{said}\n\n{note}", kinds={note: "context"})
    assert (noted.decision, said in rig.model.extracted) == ("block", True)
    assert rig.check(fact).decision == "ship"


def test_changed_evidence_gives_a_new_verdict(tmp_path):
    folder, pages = write(tmp_path / "tables", TABLES), write(tmp_path / "brain", PAGES)
    source = write(tmp_path, {"minutes.md": MINUTES["text"]}) / "minutes.md"
    hives = Fact("Tarnbread keeps 17 beehives.", [number("17")], reading=supported("beehives"))
    with scripted(db=folder, brain=pages, sources=source, use_cache=True) as rig:
        assert rig.check(takings(), stops(), employees(), hives).decision == "ship"
        write(folder, {"orders.csv": TABLES["orders.csv"].replace("2317", "23170")})
        page = "companies/tarnbread.md"
        write(pages, {page: PAGES[page].replace("39", "390").replace("17", "170")})
        source.write_text(MINUTES["text"].replace("23 stops", "230 stops"))
        denied = [(stops(), "230 stops"), (employees(), "employees: 390"), (hives, "beehives")]
        report = rig.check(takings(), *(replace(fact, reading=contradicted(line)) for fact, line in denied))
    assert (levels(report), rig.model.extracted) == ([6, 5, 6, 5], []), explained(report)


def test_a_failure_is_not_remembered(rig):
    def fail(request):
        if "questions" in request.steps:
            raise EngineError("The line dropped.")

    assert rig.check(takings(), before=fail).decision == "incomplete"
    assert rig.check(takings()).decision == "ship"
    assert [list(each.steps) for each in rig.model.asked] == [["questions"]]


def test_a_reply_that_left_a_sentence_unread_is_not_remembered():
    misfit = {"claims": [replace(stops(), quote="words that are not there").form]}
    with scripted(sources=MINUTES, use_cache=True) as rig:
        text = f"Here is the round.\n\n{prose([stops()])}"
        assert rig.check(stops(), text=text, twists={"leftovers": misfit}).decision == "incomplete"
        assert rig.check(stops(), text=text).decision == "ship"
