"""Levels, diagnoses, edits and receipts under the model engine."""

from dataclasses import replace

import pytest
from sample_bakery import (
    BY_MONTH,
    FANNED_OUT,
    MINUTES,
    PAGES,
    TABLES,
    WITH_VOID,
    change,
    employees,
    most,
    staff,
    stops,
    takings,
    write,
)
from sample_brain import FAILS, PASSES, explained, levels
from scripted_model import TODAY, Fact, direction, name, number, prose, scripted, supported

from secondsource import Settings
from secondsource.evidence import Named, OpenEvidence
from secondsource.replaying import replay
from secondsource.schemas.report import Report


def gap(shop, said, has_a_second=False):
    """A window function, which no typed assertion can say."""
    gaps = "SELECT shop, seats - lag(seats) OVER (ORDER BY seats) AS gap FROM shops"
    below = "SELECT max(seats) FROM shops WHERE seats < ours.seats"
    return Fact(
        f"{shop} has {said} more seats than the next shop.",
        [number(said)],
        f"SELECT gap FROM ({gaps}) WHERE shop = '{shop}'",
        second=f"SELECT seats - ({below}) FROM shops ours WHERE shop = '{shop}'" * has_a_second,
    )


def test_two_paths_earn_the_outer_levels_and_one_the_inner(tables):
    report = tables.check(takings(), gap("Tarn", "9", True), gap("Fenn", "13"), gap("Wick", "21"), staff(10))
    assert levels(report) == [1, 1, 2, 5, 6], explained(report)
    assert (report.decision, report.hard_fails) == ("block", 2)
    assert [receipt.path for receipt in report.claims[0].receipts] == ["sql", "fold"]


def test_two_queries_that_differ_settle_nothing(tables):
    report = tables.check(takings(second=WITH_VOID))
    assert (levels(report), report.claims[0].reason) == ([3], "ambiguous")


def test_independent_sources_earn_the_outer_levels_and_a_copy_does_not():
    log = {"name": "log", "text": "Each day our driver calls at 23 addresses."}
    copy = {"name": "copy", "text": "Copied from elsewhere.\n\nThe van makes 23 stops a day."}

    def level(fact, other):
        return levels(rig.check(replace(fact, reading=fact.reading | {"independent": [other]})))

    with scripted(sources=[MINUTES, log, copy]) as rig:
        assert level(stops(), "driver") == [1]
        assert level(stops(), "d3 The van") == [2]
        assert level(stops(24), "driver") == [6]
        assert level(stops(24), "d3 The van") == [5]


@pytest.mark.parametrize(("second", "level"), [(False, 3), (True, 2)])
def test_the_producers_own_query_does_not_count(tables, second, level):
    fact = gap("Tarn", "9", second)
    report = tables.check(fact, produced_by=[{"method": "sql", "query": fact.sql}])
    assert levels(report) == [level], explained(report)
    assert tables.model.items("plans")[0]["needs a second"]


@pytest.mark.parametrize(
    ("methods", "level", "paths"),
    [(["graph"], 2, {"pages"}), (["pages"], 2, {"graph"}), (["graph", "pages"], 3, set())],
)
def test_the_producers_own_path_does_not_count(brain, methods, level, paths):
    [claim] = brain.check(employees(), produced_by=[{"method": each} for each in methods]).claims
    assert (claim.level, {each.path for each in claim.receipts if each.stance == "confirms"}) == (
        level,
        paths,
    )


def test_a_callers_claim_earns_level_2_at_most_and_hides_no_other(tables):
    report = tables.check(takings(second=BY_MONTH), staff(10), claims=[{"quote": takings().sentence}])
    assert [(claim.origin, claim.level) for claim in report.claims] == [("caller", 2), ("engine", 6)]


@pytest.mark.parametrize(
    ("figure", "query", "kind"), [(4717, FANNED_OUT, "join_fanout"), (4417, WITH_VOID, "dropped_filter")]
)
def test_the_slip_is_diagnosed(tables, figure, query, kind):
    [claim] = tables.check(takings(figure), produced_by=[{"method": "sql", "query": query}]).claims
    assert (claim.level in FAILS, claim.diagnosis.kind) == (True, kind)


@pytest.mark.parametrize(("figure", "allowed"), [(3517, PASSES), (4417, (3,)), (5000, FAILS)])
def test_a_rival_reading_neither_passes_a_claim_nor_lets_it_be_edited(tables, figure, allowed):
    report = tables.check(takings(figure, rival=WITH_VOID))
    assert report.claims[0].level in allowed, explained(report)
    assert not any(finding.edit and finding.edit.kind == "replace" for finding in report.findings)


def test_a_rival_reading_that_cannot_be_run_still_stops_a_refutation(tables):
    report = tables.check(takings(4417, rival=WITH_VOID.replace("SELECT", "SELECT no_such(1) +", 1)))
    assert (report.claims[0].level, report.claims[0].reason) == (3, "ambiguous"), explained(report)
    assert not any(finding.edit and finding.edit.kind == "replace" for finding in report.findings)


def test_days_are_counted_in_the_users_time_zone():
    sales = "id,sold_at\n1,2025-03-01T02:00:00Z\n2,2025-03-01T03:30:00Z\n3,2025-03-01T15:00:00Z\n"
    local = "timezone('America/New_York', timezone('UTC', sold_at))::DATE"
    fact = Fact(
        "There were 2 sales on 28 February 2025.",
        [number("2")],
        f"SELECT count(*) FROM sales WHERE {local} = DATE '2025-02-28'",
    )
    settings = Settings(tables={"time_zone": "America/New_York"})
    with scripted(settings, tables=[{"name": "sales", "csv": sales}]) as rig:
        report = rig.check(fact)
    assert report.decision == "ship", explained(report)
    assert "America/New_York" in rig.model.requests("plans")[0].text


def test_refine_corrects_a_figure_a_name_and_a_direction(tables):
    def facts(figure, shop, moved, way):
        return [
            takings(figure),
            Fact(f"{shop} has the most seats.", [name(shop)], most("seats")),
            Fact(
                f"Orla's takings {moved} in February.", [direction(moved, way)], change("Orla", "feb - jan")
            ),
        ]

    false, true = facts(3715, "Wick", "fell", "down"), facts(3517, "Fenn", "rose", "up")
    tables.model.teach([*false, *true])
    refined = tables.checker.refine(prose(false), today=TODAY)
    assert (refined.text, refined.stopped) == (prose(true), "ships"), explained(refined.report)
    assert len(refined.report.corrections) == 3


def test_receipts_replay_and_show_a_change(tmp_path):
    folder, pages = write(tmp_path / "tables", TABLES), write(tmp_path / "brain", PAGES)
    source = write(tmp_path, {"minutes.md": MINUTES["text"]}) / "minutes.md"
    steady = Fact("Millrace grinds flour.", reading=supported("grinds"))
    with scripted(db=folder, brain=pages, sources=source) as rig:
        report = rig.check(takings(), employees(), stops(), steady)
    stored = Report.model_validate_json(report.model_dump_json())

    def replayed():
        named = Named(brains=[pages], databases=[folder], sources=[source])
        opened = OpenEvidence(named, Settings(), use_cache=False)
        try:
            return [(each.claim, each.path, each.status) for each in replay(stored, opened.as_of(TODAY), ())]
        finally:
            opened.close()

    paths = [(1, "sql"), (1, "fold"), (2, "graph"), (2, "pages"), (3, "source")]
    assert replayed() == [(*each, "holds") for each in [*paths, (4, "pages")]]
    for path, old, new in [
        (folder / "orders.csv", "2317", "23170"),
        (pages / "companies/tarnbread.md", "39", "390"),
        (source, "23 stops", "230 stops"),
    ]:
        path.write_text(path.read_text().replace(old, new))
    assert replayed() == [*((*each, "changed") for each in paths), (4, "pages", "holds")]
