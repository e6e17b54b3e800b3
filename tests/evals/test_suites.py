"""Reading, scoring, resuming and comparing, with checkers whose answers are known."""

import json
import re
import tracemalloc
from html.parser import HTMLParser

import pytest
from browsing import chromium
from full_disk import files_limited_to
from rich.console import Console

from secondsource.evals.suites.case import Answer, Case, Outcome
from secondsource.evals.suites.comparing import Comparison
from secondsource.evals.suites.marking import misses
from secondsource.evals.suites.reading import Suite
from secondsource.evals.suites.results import Results, Run
from secondsource.evals.suites.statistics import Rate, mcnemar
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.views.evaluation import render_scores

REPORT = """---
db: shop  # beside this file
sources: [a.txt, "b.txt"]
today: 2026-03-01
---

{{Ada sold 4 kites || Ada sold 40 kites || number}}. {{Bo sold 2 sails || Cy sold 2 sails || swap}}.
{{It rained}}.
"""


def report(decision, *claims):
    known = {"confidence": "LOW", "hard_fails": 0, "text_sha256": "", "engine": "local"}
    return Report(decision=decision, claims=claims, **known)


def checker(level_of):
    """Each sentence is a claim, and the text ships if all are at level 1 or 2."""

    def check(questions):
        for question in questions:
            claims = [
                {"start": found.start(), "end": found.end(), "text": found[0], "level": level_of(found[0])}
                for found in re.finditer(r"\w[^.]*", question.case["text"])
            ]
            ships = all(claim["level"] <= 2 for claim in claims)
            yield Answer(report=report("ship" if ships else "block", *claims))

    return check


PASSES, BLOCKS = checker(lambda _: 1), checker(lambda _: 6)
KNOWS = checker(lambda text: 6 if "40" in text or "Cy" in text else 1)


def fails(questions):
    return (Answer(error="Broken.") for _ in questions)


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "reports").mkdir()
    for name in "abcd":
        (tmp_path / "reports" / f"{name}.md").write_text(REPORT)
    return Suite(tmp_path / "reports")


def lines(tmp_path, cases, limit=0):
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    return Suite(tmp_path, limit)


def scored(suite, check, folder, restart=False, **setup):
    return Results(folder).complete(suite, Run.of(suite, setup, folder), check, restart=restart)


def test_a_marked_report_gives_a_clean_case_and_one_for_each_fault(suite):
    clean, first, second = list(suite)[:3]
    assert [case.id for case in (clean, first, second)] == ["a#clean", "a#0", "a#1"]
    assert [clean.text[span.start : span.end] for span in clean.spans][1:] == ["Bo sold 2 sails", "It rained"]
    assert [(second.text[s.start : s.end], s.kind, s.mark) for s in second.spans] == [
        ("Cy sold 2 sails", "swap", 1)
    ]
    assert first.visible() == {
        "text": "Ada sold 40 kites. Bo sold 2 sails.\nIt rained.\n",
        "db": "shop",
        "sources": [{"path": "a.txt"}, {"path": "b.txt"}],
        "today": "2026-03-01",
    }


@pytest.mark.parametrize(
    ("check", "told_apart", "balanced", "caught", "false_block"),
    [(KNOWS, 100, 100, 100, 0), (PASSES, 0, 50, 0, 0), (BLOCKS, 0, 50, 100, 100), (fails, 0, 0, 0, 100)],
)
def test_only_a_checker_that_knows_scores_well(
    suite, tmp_path, check, told_apart, balanced, caught, false_block
):
    scores = scored(suite, check, tmp_path / "out")
    found = json.loads((tmp_path / "out" / "summary.json").read_text())
    figures = [found[name] for name in ("told_apart", "balanced_accuracy", "caught", "false_block")]
    assert figures == [told_apart, balanced, caught, false_block]
    assert (found["n"], found["true_n"], found["false_n"]) == (12, 12, 8)
    assert found["errors"] == (12 if check is fails else 0)
    assert bool(scores.shortfalls({"headline": 60})) == (check is not KNOWS)


def test_kinds_and_levels_are_scored_apart(suite, tmp_path):
    scores = scored(suite, checker(lambda text: 5 if "40" in text else 2), tmp_path / "out")
    assert {name: kind.by_claim.percent for name, kind in scores.kinds.items()} == {"number": 100, "swap": 0}
    assert (scores.levels[2], scores.levels[5], scores.levels[1]) == (Rate(12, 16), Rate(4, 4), Rate())


def test_a_reworded_case_is_no_twin(tmp_path):
    def case(variant, text, kind):
        span = {"start": 0, "end": 2, "kind": kind, "mark": 0}
        label = "supported" if kind == "true" else "unsupported"
        return {
            "id": variant,
            "group": "g",
            "variant": variant,
            "label": label,
            "text": text,
            "spans": [span],
        }

    cases = [case("faulty", "40", "number"), case("clean", "Bo", "true"), case("reworded", "Cy", "true")]
    figures = scored(lines(tmp_path, cases), KNOWS, tmp_path / "out").figures
    assert [figures[name] for name in ("told_apart", "verified", "reworded_shipped")] == [100, 50, 0]
    assert [case.id for case in lines(tmp_path, cases[::-1], 1)] == ["clean"]


@pytest.mark.parametrize(
    ("kind", "decision", "claim", "stage"),
    [
        ("number", "ship", {"start": 5, "end": 9, "level": 1}, "not extracted"),
        ("true", "block", {"level": 3, "reason": "not_covered"}, "not retrieved"),
        ("true", "block", {"level": 3, "reason": "cannot_plan"}, "misplanned"),
        ("number", "ship", {"level": 2, "lane": "source"}, "misjudged"),
        ("true", "block", {"level": 3, "receipts": [{"path": "source", "stance": "context"}]}, "misjudged"),
        ("number", "ship", {"level": 3}, "gate"),
        ("true", "incomplete", {}, "unchecked"),
    ],
)
def test_the_stage_of_a_miss(kind, decision, claim, stage):
    label = "supported" if kind == "true" else "unsupported"
    case = Case(id="a", text="Ada sold.", label=label, spans=[{"start": 0, "end": 3, "kind": kind}])
    outcome = Outcome(case=case, report=report(decision, {"start": 0, "end": 3, "text": "Ada"} | claim))
    assert [miss.stage for miss in misses(outcome)] == [stage]


def test_labels_never_reach_the_checker(tmp_path):
    secrets = {
        "id": "faulty",
        "group": "g",
        "label": "unsupported",
        "variant": "faulty",
        "meta": 1,
        "spans": [],
    }
    cases = [secrets | {"text": "Ada", "db": "shop"}, {"id": "no", "text": "Hello", "checkworthy": False}]
    seen = []
    scored(lines(tmp_path, cases), lambda asked: PASSES(seen.append(q) or q for q in asked), tmp_path / "out")
    assert [(each.case, each.extract_only, each.origin) for each in seen] == [
        ({"id": 1, "text": "Ada", "db": "shop"}, False, "Case 1"),
        ({"id": 2, "text": "Hello"}, True, "Case 2"),
    ]


def test_a_sample_is_balanced_and_depends_on_ids_alone(tmp_path, suite):
    cases = [{"id": n, "text": "Ada", "label": "unsupported" if n % 5 else "supported"} for n in range(50)]
    forwards, backwards = (list(lines(tmp_path, each, 7)) for each in (cases, cases[::-1]))
    assert forwards == backwards[::-1] == sorted(forwards, key=lambda case: int(case.id))
    assert sorted(case.is_good for case in forwards) == [False] * 3 + [True] * 3
    assert [case.is_good for case in Suite(suite.folder, 8)] == [True, False] * 4


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '\n{"id": 1', "line 2: Invalid JSON"),
        ("a.jsonl", '{"id": 1, "text": "a"}', "needs a label"),
        ("a.jsonl", '{"id": 1, "text": "a", "label": "supported", "version": 2}', "version"),
        (
            "a.jsonl",
            '{"id": 1, "text": "a", "label": "supported", "spans": [{"start": 0, "end": 9, "kind": "true"}]}',
            "outside the text",
        ),
        ("a.jsonl", "\n", "yields no case"),
        ("a.md", "{{a}}", "no front matter"),
        ("a.md", "---\ndb: a\n---\n{{a || b}}", "write the mark"),
    ],
)
def test_a_bad_suite_is_refused_before_anything_is_checked(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        Run.of(Suite(tmp_path / name), {})


def test_a_run_resumes_after_a_torn_line(suite, tmp_path):
    def interrupted(questions):
        for number, answer in enumerate(KNOWS(questions)):
            if number == 5:
                raise KeyboardInterrupt
            yield answer

    out, seen = tmp_path / "out", []
    with pytest.raises(KeyboardInterrupt):
        scored(suite, interrupted, out)
    with (out / "outcomes.jsonl").open("a") as file:
        file.write('{"report": {"deci')
    scored(suite, KNOWS, tmp_path / "whole")
    with pytest.raises(InputError, match="unfinished"):
        Comparison(Results(out), Results(tmp_path / "whole"))
    scored(suite, lambda asked: KNOWS(seen.append(q.case["id"]) or q for q in asked), out)
    assert seen == list(range(6, 13))
    for name in ("outcomes.jsonl", "summary.json", "report.html"):
        assert (out / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_runs_are_never_mixed(suite, tmp_path):
    out = tmp_path / "out"
    scored(suite, PASSES, out, engine="local")
    with pytest.raises(InputError, match=r"differs in its engine\."):
        scored(suite, KNOWS, out, engine="claude")
    with pytest.raises(InputError, match=r"differs in its suite\."):
        scored(Suite(suite.folder, 8), KNOWS, out, engine="local")
    (suite.folder / "a.txt").write_text("New evidence.")
    with pytest.raises(InputError, match=r"differs in its evidence\."):
        scored(suite, KNOWS, out, engine="local")
    assert scored(suite, KNOWS, out, restart=True).figures["told_apart"] == 100


def test_two_runs_cannot_share_a_folder_nor_replace_a_strangers_file(suite, tmp_path):
    with pytest.raises(InputError, match="Another run"):
        scored(suite, lambda _: scored(suite, KNOWS, tmp_path / "out"), tmp_path / "out")
    (tmp_path / "report.html").write_text("Mine.")
    with pytest.raises(InputError, match="not from `eval run`"):
        scored(suite, KNOWS, tmp_path, restart=True)
    assert (tmp_path / "report.html").read_text() == "Mine."


def test_a_comparison_lists_the_flips_and_tests_them(suite, tmp_path):
    for name, check in {"a": KNOWS, "b": PASSES}.items():
        scored(suite, check, tmp_path / name, engine=name)
    found = Comparison(Results(tmp_path / "a"), Results(tmp_path / "b"))
    caught = found.changes["caught"]
    assert (caught.gained, caught.lost, caught.p, caught.verdict) == (0, 8, 2 / 2**8, "worse")
    assert (found.changes["verified"].verdict, found.differences) == ("not significant", ["engine"])
    assert {flip.wording for flip in found.flips if flip.figure == "caught"} == {
        "Ada sold 40 kites",
        "Cy sold 2 sails",
    }
    assert found.is_worse and not Comparison(Results(tmp_path / "b"), Results(tmp_path / "a")).is_worse
    scored(Suite(suite.folder, 8), KNOWS, tmp_path / "c")
    with pytest.raises(InputError, match="different cases"):
        Comparison(Results(tmp_path / "a"), Results(tmp_path / "c"))


def test_the_statistics_match_known_values():
    assert [Rate(*each).interval for each in [(81, 263), (0, 20), (20, 20)]] == [
        (25.5, 36.6),
        (0, 16.1),
        (83.9, 100),
    ]
    assert [mcnemar(*each) for each in [(0, 0), (3, 3), (1, 9), (9, 1)]] == [1, 1, 22 / 1024, 22 / 1024]
    assert mcnemar(1000, 1100) == pytest.approx(0.0307, abs=1e-4)


def test_the_page_keeps_text_as_text_and_shows_each_miss_with_its_evidence(tmp_path):
    markup = "<script>a()</script><img src=x>{{ 6*7 }}"
    span = {"start": 0, "end": len(markup), "kind": markup, "why": markup}
    evidence = {
        "sources": [{"name": "call", "text": f"Said {markup}"}],
        "db": "postgresql://ada:hush@host/db",
    }
    suite = lines(
        tmp_path, [{"id": markup, "text": markup, "label": "unsupported", "spans": [span]} | evidence]
    )
    receipt = {"path": "source", "stance": "confirms", "quote": f"Quoted {markup}"}
    said = report("ship", {"start": 0, "end": 9, "text": markup, "level": 2, "receipts": [receipt]})
    scored(suite, lambda asked: (Answer(report=said) for _ in asked), tmp_path / "out")
    page, tags, texts, parser = Results(tmp_path / "out").page.read_text(), {}, [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.setdefault(tag, set()).update(dict(attributes))
    parser.handle_data = texts.append
    parser.feed(page)
    assert {"svg", "details"} <= tags.keys()
    assert not {"script", "img", "link"} & tags.keys() and "src" not in set().union(*tags.values())
    assert all(re.fullmatch(r"#[a-z0-9-]+", link) for link in re.findall(r'href="([^"]*)"', page))
    assert f"Quoted {markup}" in texts and f"Said {markup}" in "".join(texts)
    assert "hush" not in page + (tmp_path / "out" / "outcomes.jsonl").read_text()


def labelled(name, text, kind="true", **keys):
    label = "supported" if kind == "true" else "unsupported"
    return {"id": name, "text": text, "label": label, "spans": [{"start": 0, "end": 2, "kind": kind}]} | keys


def shown(suite, folder):
    """The JSON, the terminal's words and the page of a run."""
    scores, results, console = scored(suite, KNOWS, folder), Results(folder), Console(width=400)
    with console.capture() as printed:
        console.print(render_scores(results.run, scores))
    return results.summary(scores), printed.get(), results.page.read_text()


def test_the_users_documents_come_first_and_apart_from_templates(tmp_path):
    cases = [labelled(n, "Bo sold 2.", origin="templates") for n in range(3)]
    cases += [labelled("mine", "Bo sold 2. Cy sold 3. Cy left."), labelled("also", "Bo sold 2.")]
    summary, *views = shown(lines(tmp_path, cases), tmp_path / "out")
    assert next(iter(summary.items())) == ("true_reports_shipped", Rate(1, 2).as_json())
    assert (summary["origin"], summary["caution"], summary["clean_shipped"]) == ("documents", None, 80)
    assert [
        (name, part["verified"], part["claims_verified"]) for name, part in summary["by_origin"].items()
    ] == [
        ("documents", 100, 50),
        ("templates", 100, 100),
    ]
    for view in views:
        assert view.index("1 of 2 true reports ship") < view.index("3 of 3 true reports ship")
        assert "says little" in view and "eval run report.md" not in view


@pytest.mark.parametrize(
    ("keys", "origin"),
    [
        ({"origin": "templates"}, "templates"),
        ({"variant": "clean"}, "unknown"),
        ({"variant": "clean", "origin": ["a wiki"]}, "unknown"),
        ({"variant": "clean", "labelled_by": "operator: Ada"}, "decisions"),
    ],
)
def test_without_documents_each_view_says_so_and_how_to_do_better(tmp_path, keys, origin):
    summary, *views = shown(lines(tmp_path, [labelled("a", "Bo sold 2.", **keys)]), tmp_path / "out")
    assert summary["origin"] == origin
    for view in (summary["caution"], *views):
        assert "says little about real reports" in view and "eval run report.md" in view


def test_a_gate_that_stops_everything_gets_no_credit(tmp_path):
    cases = [labelled("a", "Cy sold 2."), labelled("b", "Cy sold 40.", "number")]
    _, *views = shown(lines(tmp_path, cases), tmp_path / "out")
    assert all("No true report ships" in view for view in views)


def test_stating_the_origin_leaves_a_suite_comparable_with_its_old_runs(tmp_path):
    without, stated = (
        lines(tmp_path, [labelled("a", "Bo", **keys)]).survey for keys in ({}, {"origin": "templates"})
    )
    assert without.sha256 == stated.sha256


@pytest.mark.slow
def test_on_a_phone_the_page_fits_and_each_kind_leads_to_its_misses(tmp_path):
    cases = [labelled(n, "Bo sold 2.", "common") for n in range(205)]
    cases += [labelled("rare", "Di sold 2.", 'rare"><b'), labelled("x" * 300, f"Bo sold. Cy {'y' * 300}.")]
    *_, html = shown(lines(tmp_path, cases), tmp_path / "out")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 320, "height": 640})
        page.goto(Results(tmp_path / "out").page.as_uri())
        page.locator(".index").get_by_text('Rare"><b').click()
        assert page.locator(":target + details > summary").inner_text() == "Di"
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.locator(".miss").first.locator(".claim").count() == 2
    assert html.index("Faults that were missed") < html.index('id="documents-figures"')
    assert "These are the first 200." in html


def test_memory_does_not_grow_with_the_suite(tmp_path):
    def peak(size):
        cases = (
            {"id": n, "text": "Ada", "sources": [{"text": "Ada " * 4000}], "label": "supported"}
            for n in range(size)
        )
        suite = lines(tmp_path, cases)
        tracemalloc.start()
        try:
            scored(suite, PASSES, tmp_path / str(size))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(400) < 1.2 * peak(80)


def test_a_full_disk_is_an_error_and_the_run_then_resumes(suite, tmp_path):
    with pytest.raises(InputError, match="Cannot write to"), files_limited_to(5000):
        scored(suite, KNOWS, tmp_path / "out")
    assert 0 < len(Results(tmp_path / "out")) < 12
    scores = scored(suite, KNOWS, tmp_path / "out")
    assert (scores.n, scores.figures["told_apart"]) == (12, 100)


def test_a_run_from_a_later_release_is_refused(suite, tmp_path):
    scored(suite, KNOWS, tmp_path / "out")
    path = tmp_path / "out" / "run.json"
    path.write_text(path.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(InputError, match="later release"):
        scored(suite, KNOWS, tmp_path / "out")
