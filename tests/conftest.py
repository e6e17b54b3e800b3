"""No test sees a real key, and none leaves anything but downloaded models in the user's cache."""

import os

import pytest
from loopback import ClaudeServer
from postgres import postgres_server, postgres_url  # noqa: F401

from secondsource import destinations
from secondsource.tools.files import cache_folder

_HIDDEN = ("ANTHROPIC_", "OPENAI_", "AWS_", "GOOGLE_", "CLOUD_ML_", "CLOUDSDK_", "SECONDSOURCE_ALLOW")
_DOWNLOADED_MODELS = cache_folder().absolute() / "models"


def _use_empty_cache(patch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    _DOWNLOADED_MODELS.mkdir(parents=True, exist_ok=True)
    (folder / "models").symlink_to(_DOWNLOADED_MODELS, target_is_directory=True)
    patch.setenv("SECONDSOURCE_CACHE", str(folder))


# For the session, so that it also covers the fixtures that a module shares.
@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_HIDDEN)]:
            patch.delenv(name)
        _use_empty_cache(patch, tmp_path_factory)
        yield


@pytest.fixture
def claude_server(monkeypatch, tmp_path_factory):
    """A scripted Messages API that the SDK is pointed at, with a dummy key and no cached replies."""
    _use_empty_cache(monkeypatch, tmp_path_factory)
    with ClaudeServer() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        monkeypatch.setenv("no_proxy", ",".join(filter(None, [os.environ.get("no_proxy"), "127.0.0.1"])))
        yield server


@pytest.fixture(autouse=True)
def no_destination_named_yet():
    """A process names each once, and tests share a process and a database server."""
    destinations._warn_once.cache_clear()
