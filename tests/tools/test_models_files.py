"""Fetching, converting and caching, with tiny models in a folder or on a loopback hub."""

import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import onnx
import onnx.parser
import pytest
from safetensors.numpy import load_file, save_file

from secondsource.schemas.errors import ModelUnavailable
from secondsource.tools.models import cache as model_cache
from secondsource.tools.models import conda, pipeline
from secondsource.tools.models.cache import CachedModel
from secondsource.tools.models.entailment import load_entailment
from secondsource.tools.models.entailment_files import fetch_entailment, find_entailment
from secondsource.tools.models.runtime import Tokeniser

pytestmark = pytest.mark.slow

VOCABULARY = ["[CLS]", "[SEP]", "[UNK]", "a", "b", "c", "yes", "no"]
CONFIG = {
    "model_type": "deberta-v2",
    "id2label": {"0": "CONTRADICTION", "1": "NEUTRAL", "2": "ENTAILMENT"},
    "vocab_size": len(VOCABULARY),
    "hidden_size": 8,
    "pooler_hidden_size": 8,
    "intermediate_size": 8,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": 32,
    "position_buckets": 8,
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": "p2c|c2p",
    "conv_kernel_size": 3,
    "conv_act": "gelu",
}
# Contradiction wherever "no" is among the tokens, entailment wherever "yes" is, and else neutral.
KEYWORD_GRAPH = """
<ir_version: 9, opset_import: ["": 17]>
keywords (int64[b, n] input_ids, int64[b, n] attention_mask) => (float[b, 3] logits)
<float[8, 3] votes = {0,10,0, 0,0,0, 0,0,0, 0,0,0, 0,0,0, 0,0,0, 0,0,20, 20,0,0}> {
    each = Gather(votes, input_ids)
    logits = ReduceMax<axes = [1], keepdims = 0>(each)
}
"""


def write_text_files(folder, **changes):
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(CONFIG | changes))
    flags = {"special": True, "single_word": False, "lstrip": False, "rstrip": False, "normalized": False}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": i, "content": word, **flags} for i, word in enumerate(VOCABULARY[:3])],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 0], "sep": ["[SEP]", 1]},
        "model": {
            "type": "WordLevel",
            "vocab": {w: i for i, w in enumerate(VOCABULARY)},
            "unk_token": "[UNK]",
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))


def write_deberta(folder, **changes):
    write_text_files(folder, **changes)
    shapes = {"embeddings.LayerNorm": (8,), "encoder.LayerNorm": (8,), "encoder.conv.LayerNorm": (8,)}
    shapes["encoder.conv.conv"] = (8, 8, 3)
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        shapes |= {f"{layer}.attention.self.{part}_proj": (8, 8) for part in ("query", "key", "value")}
        shapes |= {f"{layer}.{part}.dense": (8, 8) for part in ("attention.output", "intermediate", "output")}
        shapes |= {f"{layer}.{part}.LayerNorm": (8,) for part in ("attention.output", "output")}
    shapes = {f"deberta.{name}": shape for name, shape in shapes.items()}
    shapes |= {"pooler.dense": (8, 8), "classifier": (3, 8)}
    tensors = {f"{name}.bias": shape[:1] for name, shape in shapes.items()}
    tensors |= {f"{name}.weight": shape for name, shape in shapes.items()}
    tensors["deberta.embeddings.word_embeddings.weight"] = (len(VOCABULARY), 8)
    tensors["deberta.encoder.rel_embeddings.weight"] = (16, 8)
    random = np.random.RandomState(0)
    weights = {
        name: random.normal("LayerNorm.weight" in name, 0.4, shape).astype(np.float32)
        for name, shape in tensors.items()
    }
    save_file(weights, folder / "model.safetensors")
    return str(folder)


def write_keyword_model(folder, **changes):
    write_text_files(folder, model_type="bert", **changes)
    (folder / "onnx").mkdir()
    onnx.save(onnx.parser.parse_model(KEYWORD_GRAPH), folder / "onnx/model.onnx")
    return str(folder)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "models"


class HubHandler(BaseHTTPRequestHandler):
    """Serves the server's folder under any model's name."""

    def do_GET(self):
        hub, commit = self.server, "0" * 40
        hub.requests.append(self.path)
        files = {p.relative_to(hub.folder).as_posix(): p.read_bytes() for p in hub.folder.rglob("*.*")}
        siblings = [
            {
                "rfilename": name,
                "lfs": {"sha256": hashlib.sha256(data).hexdigest(), "size": 1, "pointerSize": 1},
            }
            for name, data in files.items()
        ]
        if self.path.startswith("/api/models/") and files:
            body = json.dumps({"id": "tiny/model", "sha": commit, "siblings": siblings}).encode()
        else:
            name = self.path.split("/", 5)[-1]
            body = files[name][::-1] if name == hub.garbled else files.get(name, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", commit)
        self.end_headers()
        if self.command == "GET" and hub.fatal and self.path.endswith(hub.fatal):
            self.wfile.write(body[: len(body) // 2])
            hub.client.kill()
        elif self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        """Keeps the access log out of the tests' standard error."""


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.folder, server.requests = tmp_path / "hub", []
        server.garbled = server.fatal = None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def load_from(hub, name="tiny/model", first="", port=None):
    """What a new process prints. The hub's client reads its address once, on import."""
    script = f"""{first}
from secondsource.schemas.errors import ModelUnavailable
from secondsource.tools.models.entailment import load_entailment
try:
    print(load_entailment({name!r}).score([("yes", "a")]))
except ModelUnavailable as error:
    print(error)
"""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HUGGING"))
    }
    environment |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{port or hub.server_port}",
        "HF_HOME": str(hub.folder.parent / "hub-cache"),
        "no_proxy": "127.0.0.1",
    }
    hub.client = subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE)
    return hub.client.communicate()[0].decode()


def stored(cache):
    return [
        path.name for path in cache.rglob("*") if path.is_file() and path.suffix not in (".lock", ".checked")
    ]


def test_a_hub_model_is_fetched_once_and_kept_once(hub, cache, tmp_path):
    write_deberta(hub.folder)
    first = load_from(hub)
    assert first.startswith("[Scores(")
    assert list(tmp_path.rglob("*.safetensors")) == [hub.folder / "model.safetensors"]
    hub.requests.clear()
    assert load_from(hub) == first
    assert hub.requests == []


def test_each_fault_ends_in_one_line_and_the_next_run_recovers(hub, cache):
    write_deberta(hub.folder)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        [line] = load_from(hub, port=unanswered.getsockname()[1]).splitlines()
    assert "your connection" in line

    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4_000, 4_000))"
    [line] = load_from(hub, first=full_disk).splitlines()
    assert "space" in line
    assert stored(cache) == []

    hub.fatal = "model.safetensors"
    assert (load_from(hub), hub.client.returncode) == ("", -signal.SIGKILL)
    assert find_entailment("tiny/model") is None

    hub.fatal = None
    assert load_from(hub).startswith("[Scores(")
    assert not list(cache.glob("*.part"))


def test_a_hub_model_that_ships_onnx_is_used_as_it_is(hub):
    write_keyword_model(hub.folder)
    assert "entails=0.99" in load_from(hub)


def test_a_garbled_download_is_discarded_and_the_next_run_recovers(hub, cache):
    write_deberta(hub.folder)
    hub.garbled = "model.safetensors"
    assert "model.safetensors of tiny/model has the checksum" in load_from(hub)
    assert stored(cache) == []
    hub.garbled = None
    assert load_from(hub).startswith("[Scores(")


def test_a_pinned_name_accepts_no_other_files(hub, cache):
    write_deberta(hub.folder)
    assert "not the expected" in load_from(hub, "cross-encoder/nli-deberta-v3-small")
    assert stored(cache) == []


def test_an_unknown_name_gets_one_line(hub):
    [line] = load_from(hub).splitlines()
    assert line.startswith("Cannot fetch tiny/model")


def test_an_unsupported_architecture_is_refused_before_its_weights_are_fetched(hub):
    write_deberta(hub.folder, model_type="roberta")
    assert "model_type is roberta" in load_from(hub)
    assert not any("safetensors" in path for path in hub.requests)


def test_a_pipeline_with_a_wrong_checksum_is_discarded(monkeypatch, cache):
    async def download(name, release, scratch):
        (scratch / "package.conda").write_bytes(b"something else")
        return scratch / "package.conda", "0" * 64

    monkeypatch.setattr(conda, "_download", download)
    with pytest.raises(ModelUnavailable, match="checksum"):
        pipeline.load_pipeline("xx_tiny_pipeline")
    assert stored(cache) == []


def test_a_version_2_folder_gives_what_transformers_gives(tmp_path):
    [scores] = load_entailment(write_deberta(tmp_path / "model")).score([("a b c yes " * 5, "no b a")])
    assert scores == pytest.approx((0.31223, 0.03872, 0.64905), abs=1e-4)


def test_a_changed_folder_is_converted_again_in_the_same_place(tmp_path):
    name = write_deberta(tmp_path / "model")
    converted = fetch_entailment(name)
    write_deberta(tmp_path / "model", layer_norm_eps=0.5)
    assert find_entailment(name) is None
    assert fetch_entailment(name) == converted
    assert "layer_norm_eps" in (converted / "config.json").read_text()


def test_labels_come_from_the_config_and_a_local_graph_is_not_copied(tmp_path, cache):
    model = load_entailment(write_keyword_model(tmp_path / "model"))
    assert np.argmax(model.score([("yes", "a"), ("b", "a"), ("no", "a")]), axis=1).tolist() == [0, 1, 2]
    assert not cache.exists()


def test_a_two_way_model_never_contradicts(tmp_path):
    name = write_deberta(tmp_path / "model", id2label={"0": "not_entailment", "1": "entailment"})
    weights = load_file(f"{name}/model.safetensors")
    two_way = {key: value[:2] if "classifier" in key else value for key, value in weights.items()}
    save_file(two_way, f"{name}/model.safetensors")
    [scores] = load_entailment(name).score([("a", "b")])
    assert scores.contradicts == 0
    assert scores.entails + scores.neutral == pytest.approx(1)


def test_support_in_one_window_does_not_erase_a_contradiction_in_another(tmp_path):
    model = load_entailment(write_keyword_model(tmp_path / "model"))
    supported, conflicting = model.score([("a " * 100 + "yes", "b"), ("no " + "a " * 100 + "yes", "b")])
    assert supported == pytest.approx((1, 0, 0), abs=0.01)
    assert conflicting == pytest.approx((0.5, 0, 0.5), abs=0.01)


@pytest.mark.parametrize("length", [26, 27, 28, 29, 48, 100])
def test_windows_overlap_and_each_holds_the_whole_hypothesis(tmp_path, length):
    write_text_files(tmp_path)
    tokeniser = Tokeniser(tmp_path / "tokenizer.json")
    for place in range(length - 1):
        premise = "a " * place + "b c " + "a " * (length - 2 - place)
        windows = tokeniser.windows(premise, "yes no", 32)
        assert any({4, 5} <= set(window.ids) for window in windows)
        for ids, segments in windows:
            assert len(ids) == len(segments) <= 32
            assert (ids[0], ids[-4:], segments[-4:]) == (0, [1, 6, 7, 1], [0, 1, 1, 1])


@pytest.mark.parametrize("marker", ["[SEP]", "［SEP］"])
def test_a_separator_in_the_text_stays_text(tmp_path, marker):
    write_text_files(tmp_path)
    [window] = Tokeniser(tmp_path / "tokenizer.json").windows(f"a {marker} b", f"c {marker}", 32)
    assert window.ids.count(VOCABULARY.index("[SEP]")) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id2label": {"0": "LABEL_0", "1": "LABEL_1"}}, "does not look like an entailment model"),
        ({"id2label": {"0": "entailment", "1": "neutral"}}, "one finite score for each label"),
        ({"share_att_key": False}, "share_att_key is False"),
        ({"pos_att_type": ["c2p"]}, "pos_att_type"),
        ({"num_hidden_layers": 3}, "Cannot convert"),
    ],
)
def test_a_model_that_would_give_wrong_scores_is_refused(tmp_path, changes, message):
    with pytest.raises(ModelUnavailable, match=message):
        load_entailment(write_deberta(tmp_path / "model", **changes))


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("[1")])
def test_a_broken_folder_gets_one_line(tmp_path, file, damage):
    name = write_deberta(tmp_path / "model")
    damage(tmp_path / "model" / file)
    with pytest.raises(ModelUnavailable) as raised:
        load_entailment(name)
    assert "\n" not in str(raised.value)


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(ModelUnavailable, match="neither a folder nor"):
        load_entailment(str(tmp_path / "absent"))


def alter_unseen(folder):
    """With the same size and date, as a faulty backup may leave it."""
    was = (folder / "weights").stat()
    # The clock that dates files moves in steps.
    time.sleep(0.03)
    (folder / "weights").write_text("evil")
    os.utime(folder / "weights", ns=(was.st_atime_ns, was.st_mtime_ns))


def write_weights(draft, scratch):
    (draft / "weights").write_text("good")


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "weights").unlink(),
        lambda folder: (folder / "weights").write_text("go"),
        alter_unseen,
        lambda folder: (folder / "manifest.json").write_text("[]"),
        lambda folder: (folder / "manifest.json").write_text("{"),
        shutil.rmtree,
    ],
)
def test_a_damaged_cache_heals(damage):
    cached = CachedModel("model", "recipe")
    damage(cached.ensure(write_weights))
    assert cached.find() is None
    assert (cached.ensure(write_weights) / "weights").read_text() == "good"


def test_a_cache_restored_with_new_dates_is_kept():
    cached = CachedModel("model", "recipe")
    os.utime(cached.ensure(write_weights) / "weights", (1, 1))
    assert cached.find() == cached.folder


def test_a_run_that_dies_midway_leaves_nothing_in_the_way(cache):
    script = """
import os
from secondsource.tools.models.cache import CachedModel
CachedModel("model", "recipe").ensure(lambda draft, _: ((draft / "half").touch(), os.kill(os.getpid(), 9)))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert CachedModel("model", "recipe").find() is None
    CachedModel("model", "recipe").ensure(write_weights)
    assert sorted(stored(cache)) == ["manifest.json", "weights"]


def test_callers_that_start_together_build_once():
    builds, together = [], threading.Barrier(4)

    def ensure(_):
        together.wait()
        return CachedModel("model", "recipe").ensure(lambda *folders: builds.append(write_weights(*folders)))

    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(ensure, range(4)))) == len(builds) == 1


def test_processes_that_start_together_build_once(tmp_path):
    script = f"""
import os
from secondsource.tools.models.cache import CachedModel

def build(draft, scratch):
    with open({str(tmp_path / "builds")!r}, "a") as builds:
        builds.write("once")
    (draft / "weights").write_text("good")

for _ in range(3):
    os.fork()
os.write(1, (CachedModel("model", "recipe").ensure(build) / "weights").read_bytes())
"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"good" * 8
    assert (tmp_path / "builds").read_text() == "once"


def test_a_slow_failure_is_not_waited_for_again_at_once(monkeypatch):
    clock = [0]
    monkeypatch.setattr(model_cache, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    @model_cache.memoised
    def load(name):
        clock[0] += 30
        raise ModelUnavailable("No network.")

    for wait, expected in [(0, 30), (1, 31), (100, 161)]:
        clock[0] += wait
        with pytest.raises(ModelUnavailable, match="No network"):
            load("model")
        assert clock == [expected]


def test_a_cache_that_cannot_be_written_names_the_cure(cache):
    cache.parent.write_text("a file, not a folder")
    with pytest.raises(ModelUnavailable, match="SECONDSOURCE_CACHE"):
        CachedModel("model", "recipe").ensure(write_weights)
