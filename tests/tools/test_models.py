"""The real models, as the engines use them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from secondsource.cli.doctor import doctor
from secondsource.schemas.errors import EngineError, ModelUnavailable
from secondsource.schemas.settings import ModelSettings
from secondsource.tools.models.embedding import load_embedding
from secondsource.tools.models.entailment import load_entailment
from secondsource.tools.models.pipeline import find_pipeline, load_pipeline
from secondsource.tools.models.runtime import Memory

pytestmark = pytest.mark.large_model

PREMISE = "Marta opened the bakery in 1987."
THREE_WAYS = [
    (PREMISE, "Marta started a bakery."),
    (PREMISE, "The bakery sells good rye bread."),
    (PREMISE, "Marta never opened a bakery."),
]
FILLER = "The river runs past the town and under two bridges. "


def winners(scores):
    return [int(np.argmax(score)) for score in scores]


def run_doctor(*arguments):
    app = typer.Typer()
    app.command()(doctor)
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return result, {line[:14].strip(): line[14:24].strip() for line in result.stdout.splitlines()}


def test_the_pipeline_parses_and_is_shared():
    pipeline = load_pipeline()
    assert "London" in [entity.text for entity in pipeline("She moved to London in May.").ents]
    assert load_pipeline("en_core_web_sm") is pipeline


def test_a_pipeline_can_be_a_folder(tmp_path):
    import spacy

    spacy.blank("es").to_disk(tmp_path)
    assert load_pipeline(str(tmp_path)).lang == "es"


def test_a_folder_without_a_pipeline_is_refused(tmp_path):
    with pytest.raises(ModelUnavailable, match="Cannot load the spaCy pipeline"):
        load_pipeline(str(tmp_path))
    with pytest.raises(ModelUnavailable, match="neither a folder nor"):
        load_pipeline(str(tmp_path / "absent"))


def test_an_installed_package_is_not_mistaken_for_a_pipeline():
    assert find_pipeline("numpy") is None


def test_entailment_tells_the_three_cases_apart():
    scores = load_entailment().score(THREE_WAYS)
    assert winners(scores) == [0, 1, 2]
    assert [sum(score) for score in scores] == pytest.approx([1, 1, 1])
    assert load_entailment().score([]) == []


def test_the_graph_gives_what_transformers_gives():
    # A close call, which any slip in the graph would move, and a pair that reaches the shared position rows.
    pairs = [("Ada worked at the mill.", "Ada founded the mill."), (FILLER * 15 + PREMISE, "Marta bakes.")]
    from_transformers = [(0.0039, 0.4644, 0.5317), (0.9976, 0.0018, 0.0006)]
    assert np.array(load_entailment().score(pairs)) == pytest.approx(np.array(from_transformers), abs=2e-4)


def test_the_multilingual_model_reads_spanish():
    premise = "Marta abrió la panadería en 1987."
    pairs = [(premise, "Marta abrió una panadería."), (premise, "Marta nunca abrió una panadería.")]
    assert winners(load_entailment(ModelSettings().multilingual_entailment).score(pairs)) == [0, 2]


def test_a_score_depends_on_neither_its_batch_nor_other_threads():
    model = load_entailment()
    pairs = [(PREMISE, f"Marta opened it in {year}.") for year in (1986, 1987, 1988)] + THREE_WAYS
    model.clear()
    together = model.score(pairs)
    model.clear()
    with ThreadPoolExecutor(3) as threads:
        alone = list(threads.map(lambda pair: model.score([pair])[0], pairs))
    assert np.array(alone) == pytest.approx(np.array(together), abs=1e-5)


def test_the_end_of_a_long_premise_is_read():
    [score] = load_entailment().score([(FILLER * 50 + PREMISE, PREMISE)])
    assert score.entails > 0.5


def test_a_hypothesis_is_never_cut_short():
    model = load_entailment()
    assert model.fits(FILLER)
    assert not model.fits(FILLER * 50)
    with pytest.raises(EngineError, match="too long"):
        model.score([(PREMISE, FILLER * 50)])


@pytest.mark.parametrize("text", ["", " \n", "\0", "\ud83d", "[SEP]", "中文 🙂"])
def test_odd_text_supports_nothing_and_embeds(text):
    assert load_entailment().score([(text, PREMISE)])[0].entails < 0.5
    assert np.linalg.norm(load_embedding().embed([text])) == pytest.approx(1)


def test_embeddings_are_unit_rows_that_follow_meaning():
    rows = load_embedding().embed(["started the company", "founded the firm", "ate a peach"])
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 1, 1])
    assert rows[0] @ rows[1] > 0.5 > rows[0] @ rows[2]
    assert load_embedding().embed([]).shape == (0, 384)


def test_the_end_of_a_long_text_is_embedded():
    bread = "She bakes bread and cakes. " * 30
    plain, ending, topic = load_embedding().embed([FILLER * 30, FILLER * 30 + bread, "baking"])
    assert ending @ topic > plain @ topic + 0.1


def test_changing_a_returned_embedding_does_not_change_the_remembered_one():
    load_embedding().embed(["a peach"])[:] = 0
    assert load_embedding().embed(["a peach"]).any()


def test_memory_computes_each_text_once_and_forgets_the_least_recent():
    computed = []
    memory = Memory(lambda texts: computed.extend(texts) or [text.upper() for text in texts], capacity=2)
    assert memory.recall(["a", "b", "a"]) == ["A", "B", "A"]
    for text in "acab":
        memory.recall([text])
    assert computed == ["a", "b", "c", "b"]
    assert memory.recall(list("vwxyz")) == list("VWXYZ")
    memory.clear()
    memory.recall(["z"])
    assert computed[-2:] == ["z", "z"]


def test_with_cached_models_a_check_reaches_nobody_and_leaves_no_trace(tmp_path):
    load_pipeline(), load_embedding(), load_entailment()
    script = """
import sys

reached = []

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        reached.append(event)
        raise OSError("no network")

sys.addaudithook(refuse)
from secondsource import fact_check

sources = [{"text": "Marta opened the bakery in 1987."}]
print(fact_check("Marta started the bakery in 1987.", sources=sources, engine="local").decision)
print(reached, sorted({"huggingface_hub", "rattler", "onnx"} & set(sys.modules)))
"""
    home = tmp_path / "home"
    home.mkdir()
    # ONNX Runtime's telemetry is native code, which no audit hook sees. It starts by storing a device id.
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=environment, cwd=tmp_path, text=True
    )
    assert printed.splitlines() == ["ship", "[] []"]
    assert list(home.iterdir()) == []


def test_curly_quotes_do_not_move_a_score():
    curly, straight = "Marta’s bakery is “the best”.", 'Marta\'s bakery is "the best".'
    assert len(set(load_entailment().score([(curly, PREMISE), (straight, PREMISE)]))) == 1


def test_doctor_only_shows_when_told_not_to_fetch(tmp_path, monkeypatch):
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(tmp_path))
    result, states = run_doctor("--no-fetch")
    assert (result.exit_code, states["Entailment"], states["Multilingual"]) == (0, "missing", "optional")
    assert not list(tmp_path.iterdir())


def test_doctor_fetches_no_entailment_model_for_the_claude_engine(monkeypatch):
    monkeypatch.setattr("secondsource.tools.models.entailment.load_entailment", pytest.fail)
    monkeypatch.setattr("secondsource.tools.models.entailment_files.find_entailment", lambda name: None)
    result, states = run_doctor("--engine", "claude")
    assert (result.exit_code, states["Entailment"]) == (0, "optional")
    assert "--engine local" in result.stdout


def test_doctor_reports_a_bad_model_and_goes_on(tmp_path, monkeypatch):
    load_pipeline(), load_embedding(), load_entailment()
    (tmp_path / "secondsource.toml").write_text('[models]\nspacy = "./absent"\n')
    monkeypatch.chdir(tmp_path)
    result, states = run_doctor()
    assert (result.exit_code, states["spaCy"], states["Entailment"]) == (3, "failed", "present")
    assert "./absent is neither a folder" in result.stderr
