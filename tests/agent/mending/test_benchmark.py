from datetime import date

from sample_brain import local_checker, write_brain

from secondsource.evals.benchmarks.mending import measure, mended, strays

REPORT = """---
brain: brain
today: 2026-06-01
---
{{Pellwick has 40 employees || Pellwick has 55 employees || figure}}. {{Ostrey is based in Cork}}.
{{Pellwick acquired Ostrey || Pellwick did not acquire Ostrey || denial}}.
"""


def test_the_benchmark_scores_a_marked_up_report(tmp_path):
    (tmp_path / "note.md").write_text(REPORT, encoding="utf-8")
    with local_checker(write_brain(tmp_path / "brain")) as checker:
        results = mended(tmp_path / "note.md", lambda text, **_: checker.check(text, today=date(2026, 6, 1)))
    assert +measure(results) == {"faulty": 2, "restored": 1, "underived": 1, "changed": 2, "ships_after": 2}
    version, (report, result) = list(results.items())[1]
    assert strays(version.text, report, result.text.replace("Cork", "Graz"))
