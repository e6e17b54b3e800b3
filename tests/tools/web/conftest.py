import pytest
from testweb import serving


@pytest.fixture
def web(monkeypatch, tmp_path):
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(tmp_path / "cache"))
    for variable in ("BRAVE_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(variable, "dummy")
    with serving() as served:
        yield served
