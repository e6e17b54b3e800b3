"""No test sees a real key, and none leaves anything but downloaded models in the user's cache.

`--tier fast` runs the tests that have none of the `_SLOW_MARKS`, and `--tier slow` the others. The fast
tier's cache holds no model but the parser, and the hub is off. A test that asks for another model fails.
"""

import os
from pathlib import Path

import pytest
from loopback import ClaudeServer
from maria import mariadb_server, mariadb_url  # noqa: F401
from postgres import postgres_server, postgres_url  # noqa: F401

from secondsource import destinations
from secondsource.schemas.settings import ModelSettings
from secondsource.tools.files import cache_folder
from secondsource.tools.models.pipeline import find_pipeline, load_pipeline

_HIDDEN = ("ANTHROPIC_", "OPENAI_", "AWS_", "GOOGLE_", "CLOUD_ML_", "CLOUDSDK_", "SECONDSOURCE_ALLOW")
_PARSER = ModelSettings().spacy
_SLOW_MARKS = {
    "large_model": "needs the entailment or the embedding model",
    "mariadb": "needs MariaDB; set in the same ways as postgres",
    "postgres": "needs PostgreSQL; set by its fixtures, and by a parameter called postgres",
    "slow": "takes long, as a test that starts processes or a browser does",
}


def pytest_addoption(parser):
    parser.addoption("--tier", choices=["fast", "slow"], help="Run one tier. By default both run.")


def pytest_configure(config):
    for name, meaning in _SLOW_MARKS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    if config.getoption("tier") == "fast":
        # The hub's client reads this on import.
        os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    tiers = {"fast": [], "slow": []}
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        for server in ("mariadb", "postgres"):
            is_named = any(isinstance(each, str) and each == server for each in parameters)
            if is_named or f"{server}_server" in item.fixturenames:
                item.add_marker(server)
        tiers["slow" if any(map(item.get_closest_marker, _SLOW_MARKS)) else "fast"].append(item)
    if chosen := config.getoption("tier"):
        items[:] = tiers.pop(chosen)
        config.hook.pytest_deselected(items=tiers.popitem()[1])


@pytest.fixture(scope="session")
def _models(pytestconfig, tmp_path_factory):
    """The folder of models that the tests see."""
    downloaded = cache_folder().absolute() / "models"
    downloaded.mkdir(parents=True, exist_ok=True)
    if pytestconfig.getoption("tier") != "fast":
        return downloaded
    load_pipeline()
    folder, parser = tmp_path_factory.mktemp("models"), Path(find_pipeline(_PARSER)).absolute()
    if parser.parent == downloaded:
        (folder / parser.name).symlink_to(parser, target_is_directory=True)
    return folder


@pytest.fixture(autouse=True)
def _no_large_model_in_the_fast_tier(pytestconfig, _models):
    """Whoever wants a model that is missing, in any process, leaves a lock beside its place."""
    yield
    if pytestconfig.getoption("tier") != "fast":
        return
    locks = [each for each in _models.glob("*.lock") if not each.name.startswith(_PARSER)]
    for lock in locks:
        lock.unlink()
    if locks:
        pytest.fail(f"This test asked for {locks[0].stem}. Mark it large_model.", pytrace=False)


def _use_empty_cache(patch, tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("cache")
    (folder / "models").symlink_to(models, target_is_directory=True)
    patch.setenv("SECONDSOURCE_CACHE", str(folder))


# For the session, so that it also covers the fixtures that a module shares.
@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory, _models):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_HIDDEN)]:
            patch.delenv(name)
        _use_empty_cache(patch, tmp_path_factory, _models)
        yield


@pytest.fixture
def claude_server(monkeypatch, tmp_path_factory, _models):
    """A scripted Messages API that the SDK is pointed at, with a dummy key and no cached replies."""
    _use_empty_cache(monkeypatch, tmp_path_factory, _models)
    with ClaudeServer() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        monkeypatch.setenv("no_proxy", ",".join(filter(None, [os.environ.get("no_proxy"), "127.0.0.1"])))
        yield server


@pytest.fixture(autouse=True)
def no_destination_named_yet():
    """A process names each once, and tests share a process and a database server."""
    destinations._warn_once.cache_clear()
