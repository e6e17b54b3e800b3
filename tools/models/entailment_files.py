"""From an entailment model's name to a folder that holds its config, its tokenizer and an ONNX graph."""

import json
import re
import shutil
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from secondsource.schemas.errors import ModelUnavailable
from secondsource.tools.models.cache import CachedModel, cause
from secondsource.tools.models.deberta import GRAPH_VERSION, Config, unsupported
from secondsource.tools.models.hub import open_release, pinned_revision

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
_CHECKPOINT = "model.safetensors"
_GRAPHS = ("model.onnx", "onnx/model.onnx")
# A two-way model's "not entailed" does not say that the claim is false, so it counts as neutral.
_MEANINGS = (r"entail|support", r"neutral|no[tn]|unsupport", r"contradict|refute")


def find_entailment(name: str) -> Path | None:
    """The folder from which this model can be loaded as it is, if there is one."""
    local = Path(name).expanduser()
    return local if graph_in(local) else _cached(name).find()


def fetch_entailment(name: str) -> Path:
    """The same folder, after any download and conversion that it takes."""
    local = Path(name).expanduser()
    if graph_in(local):
        _require(name, _files_in(local), CONFIG, TOKENIZER)
        return local
    if local.is_dir():
        return _cached(name).ensure(lambda draft, _: _convert(name, _files_in(local), local.joinpath, draft))
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise ModelUnavailable(
            f"{name} is neither a folder nor a name on the Hugging Face hub. "
            "Set models.entailment to a name such as owner/model, or to a folder that exists."
        )
    return _cached(name).ensure(partial(_download, name))


def graph_in(folder: Path) -> Path | None:
    return next((folder / graph for graph in _GRAPHS if (folder / graph).is_file()), None)


def read_config(path: Path, name: str) -> tuple[Config, list[int]]:
    """The config, and what each label means: 0 for entails, 1 for neutral, 2 for contradicts."""
    try:
        config = json.loads(path.read_bytes())
        numbered = config.get("id2label", {})
        labels = [numbered[str(number)] for number in range(len(numbered))]
        meanings = [
            meaning
            for label in labels
            for meaning, start in enumerate(_MEANINGS)
            if re.match(start, label, re.I)
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelUnavailable(f"Cannot read the {CONFIG} of {name}: {cause(error)}. Replace it.") from error
    if len(meanings) != len(labels) or sorted(meanings) not in ([0, 1], [0, 1, 2]):
        raise ModelUnavailable(
            f"{name} does not look like an entailment model: its labels are {labels[:5]}. "
            f"Name one whose {CONFIG} has entailment, neutral and contradiction under id2label."
        )
    return config, meanings


def _cached(name: str) -> CachedModel:
    local = Path(name).expanduser()
    if not local.is_dir():
        return CachedModel(name, f"graph {GRAPH_VERSION} of {pinned_revision(name)}")
    sources = [(local / file).stat() for file in (CONFIG, TOKENIZER, _CHECKPOINT) if (local / file).is_file()]
    stamps = [(status.st_size, status.st_mtime_ns) for status in sources]
    return CachedModel(str(local.resolve()), f"graph {GRAPH_VERSION} of {stamps}")


def _files_in(folder: Path) -> list[str]:
    return [path.name for path in folder.glob("*") if path.is_file()]


def _require(name: str, files: Collection[str], *needed: str) -> None:
    if missing := [file for file in needed if file not in files]:
        raise ModelUnavailable(
            f"{name} has no {' and no '.join(missing)}. "
            f"Name a model that has {CONFIG}, {TOKENIZER}, and either {_GRAPHS[0]} or {_CHECKPOINT}."
        )


def _download(name: str, draft: Path, scratch: Path) -> None:
    release = open_release(name)
    fetch = partial(release.fetch, folder=scratch)
    graph = next((graph for graph in _GRAPHS if graph in release.files), None)
    if graph is None:
        _convert(name, release.files, fetch, draft)
        return
    _require(name, release.files, CONFIG, TOKENIZER)
    read_config(fetch(CONFIG).replace(draft / CONFIG), name)
    # A large graph keeps its weights in files beside it, such as model.onnx_data.
    for file in (TOKENIZER, *(file for file in release.files if file.startswith(graph))):
        fetch(file).replace(draft / Path(file).name)


def _convert(name: str, files: Collection[str], fetch: Callable[[str], Path], draft: Path) -> None:
    from secondsource.tools.models.deberta_graph import convert

    # The config comes first, so that a model that cannot be used costs no large download.
    _require(name, files, CONFIG, TOKENIZER, _CHECKPOINT)
    config, _ = read_config(shutil.copyfile(fetch(CONFIG), draft / CONFIG), name)
    if obstacle := unsupported(config):
        raise ModelUnavailable(
            f"{name} ships no ONNX graph, and only DeBERTa-v2 and v3 can be converted (its {obstacle}). "
            "Export it with `optimum-cli export onnx`, and set models.entailment to that folder."
        )
    shutil.copyfile(fetch(TOKENIZER), draft / TOKENIZER)
    checkpoint = fetch(_CHECKPOINT)
    try:
        convert(checkpoint, config, draft / _GRAPHS[0])
    except OSError:
        raise
    except Exception as error:
        raise ModelUnavailable(
            f"Cannot convert the {_CHECKPOINT} of {name}: {cause(error)}. "
            "Replace it with the weights of a DeBERTa sequence classifier."
        ) from error
