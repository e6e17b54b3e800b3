"""Staying in step with the folder."""

import gc
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secondsource.evals.benchmarks.generated_brain import (
    EDGES_PER_PAGE,
    GeneratedBrain,
    company_name,
    person_name,
    person_path,
)
from secondsource.graphstore import Brain
from secondsource.graphstore.graph.brain import importing, snapshot, watcher
from secondsource.graphstore.graph.brain.parsing import parse
from secondsource.schemas.errors import InputError

pytestmark = pytest.mark.slow

PAGES = 400


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(tmp_path / "it's a cache"))
    GeneratedBrain(PAGES).write(tmp_path / "brain")
    return tmp_path / "brain"


@pytest.fixture(params=["watched", "scanned"])
def brain(request, folder, monkeypatch):
    if request.param == "scanned":
        monkeypatch.setattr(watcher, "_LOCAL_FILE_SYSTEMS", set())
    with Brain(folder) as opened:
        yield opened


def everything(brain):
    entities = [entity for kind in brain.vocabulary.types for entity in brain.entities(kind)]
    about = [(e, brain.edges(e.slug), brain.backlinks(e.slug), brain.mentions(e.slug)) for e in entities]
    return brain.version, brain.vocabulary, brain.problems, about


def test_a_generated_brain_has_ten_edges_a_page(folder):
    with Brain(folder) as brain:
        assert sum(signature.count for signature in brain.vocabulary.relations) == PAGES * EDGES_PER_PAGE
        (company,) = brain.resolve(company_name(7)).slugs
        founders = [edge.source for edge in brain.edges(company) if edge.type == "founded"]
        assert [brain.entity(slug).title for slug in founders] == [person_name(7)]
        assert brain.problems == ()


def test_an_edit_that_keeps_size_and_time_is_seen_at_once(brain, folder):
    file = folder / person_path(0)
    before = file.stat()
    assert not brain.refresh()
    for old, new in [("lives", "works"), ("works", "rests"), ("rests", "sings")]:
        version = brain.version
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert brain.refresh() and brain.version != version
        assert brain.search(f"{person_name(0)} {new}") == [person_path(0).removesuffix(".md")]
    file.touch()
    assert not brain.refresh()


def test_new_and_renamed_pages_mend_the_edges_of_others(brain, folder):
    def mentors():
        assert brain.refresh()
        return [edge.target for edge in brain.edges("a")]

    (folder / "a.md").write_text("---\nmentor: Una Pryce\n---\n")
    assert mentors() == []
    (folder / "staff/old").mkdir(parents=True)
    (folder / "staff/old/Una Pryce.md").touch()
    assert mentors() == ["staff/old/una-pryce"]
    (folder / "staff").rename(folder / "crew")
    assert mentors() == ["crew/old/una-pryce"]
    (folder / "crew/old/Una Pryce.md").unlink()
    with pytest.raises(InputError, match="Cannot read"):
        brain.read("crew/old/una-pryce")
    assert mentors() == []
    assert brain.entity("a").attributes == {"mentor": ("Una Pryce",)}


def test_a_folder_that_is_removed_and_replaced(brain, folder):
    shutil.rmtree(folder)
    with pytest.raises(InputError):
        brain.refresh()
    folder.mkdir()
    (folder / "a.md").touch()
    assert brain.refresh()
    assert brain.vocabulary.types == {"concept": 1}


def test_an_edit_through_a_hard_link(folder):
    outside = folder.parent / "outside.md"
    outside.hardlink_to(folder / person_path(0))
    with Brain(folder) as brain:
        outside.write_text("Rewritten.")
        assert brain.refresh()


def test_an_edit_after_more_events_than_the_kernel_queues(brain, folder):
    for number in range(20_000):
        os.utime(folder / person_path(number % 2))
    (folder / person_path(5)).write_text("Rewritten.")
    assert brain.refresh()


def test_reopening_parses_only_what_changed_and_writes_nothing_in_the_brain(folder):
    files = set(folder.rglob("*"))
    Brain(folder).close()
    (folder / person_path(3)).write_text("Rewritten.")
    with mock.patch.object(importing, "parse", wraps=parse) as parsing, Brain(folder) as brain:
        assert [call.args[0] for call in parsing.call_args_list] == [person_path(3)]
        assert len(brain.search("rewritten")) == 1
    assert set(folder.rglob("*")) == files


def test_read_does_not_use_the_index(brain, folder):
    (folder / person_path(0)).write_text(f"---\nfounded: {company_name(9)}\n---\n")
    (edge,) = brain.read(person_path(0).removesuffix(".md")).edges
    assert brain.entity(edge.target).title == company_name(9)


def test_edits_since_the_last_refresh_are_told_and_kept_for_the_next(brain, folder):
    assert brain.edited() == []
    (folder / person_path(0)).write_text("Rewritten.")
    (folder / person_path(1)).unlink()
    for _ in range(2):
        told = {problem.path: problem.text for problem in brain.edited()}
        assert told == {person_path(0): f"{person_path(0)}\nRewritten.", person_path(1): ""}
    assert brain.refresh() and brain.edited() == []
    assert len(brain.search("rewritten")) == 1
    assert brain.vocabulary.types["person"] == PAGES // 2 - 1


NAMES = st.sampled_from(["Una", "Emil Sato", "people/una", "[[Marlpit]]", "[[una]]", "Una, Marlpit", "Twin"])
PATHS = st.sampled_from(
    ["people/una.md", "people/Una.md", "people/Emil Sato.md", "companies/marlpit.md", "una.md"]
)
TEXTS = st.none() | st.builds(
    '---\n{}: "{}"\n{}: {{name: "{}", role: Buyer}}\n---\n{}'.format,
    st.sampled_from(["title", "aliases", "type", "mentor", "[broken"]),
    NAMES,
    st.sampled_from(["company", "investors", "knows"]),
    NAMES,
    NAMES,
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(PATHS, TEXTS, st.sampled_from([0, 1000, 1000, 1000])), min_size=3, max_size=10))
def test_any_series_of_edits_ends_as_a_fresh_import_would(edits):
    with tempfile.TemporaryDirectory() as scratch, mock.patch.object(snapshot, "save"):
        folder = Path(scratch)
        for name in ("people", "companies"):
            (folder / name).mkdir()
            (folder / name / "keeper.md").write_text('---\nknows: [Twin, Una, "[[Marlpit]]"]\n---\n[[Una]]')
        with Brain(folder) as brain:
            for path, text, stale_share in edits:
                (folder / path).unlink(missing_ok=True)
                if text is not None:
                    (folder / path).write_text(text)
                with mock.patch.object(importing, "_STALE_SHARE", stale_share):
                    brain.refresh()
            with Brain(folder) as fresh:
                assert everything(brain) == everything(fresh)


def test_an_import_leaves_the_host_programs_collector_as_it_was(folder):
    held = []
    gc.freeze()
    try:
        Brain(folder).close()
        assert gc.isenabled() and not any(each is held for each in gc.get_objects())
    finally:
        gc.unfreeze()
