import ast
import subprocess
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
LINKED = ["schemas", "tools", "graphstore", "prompts", "agent", "evals"]
LAYERS = [*LINKED, "secondsource"]


def sources(layer):
    return [path for path in (ROOT / layer).rglob("*.py") if path.resolve() == path]


def imported_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names)


@pytest.mark.slow
@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_by_full_name(layer):
    """A relative or short name would load one module twice, or a user's own `tools`."""
    assert sources(layer)
    assert not [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in sources(layer)
        for name in imported_names(path.read_bytes())
        if name.partition(".")[0] in ("", *LINKED)
    ]


@pytest.mark.parametrize("layer", LINKED)
def test_each_layer_is_linked(layer):
    assert (ROOT / "secondsource" / layer).readlink() == Path("..", layer)


def test_every_folder_of_code_is_a_package_that_the_build_finds():
    folders = {path.parent for layer in LAYERS for path in sources(layer)}
    assert [folder for folder in folders if not (folder / "__init__.py").exists()] == []


@pytest.mark.parametrize(("system", "folder"), [("Windows_NT", "Scripts"), ("", "bin")])
def test_make_finds_the_environments_programs(system, folder):
    planned = subprocess.check_output(["make", "--dry-run", "demo", f"OS={system}"], cwd=ROOT, text=True)
    assert f".venv/{folder}/secondsource demo" in planned


@pytest.mark.parametrize(("machine", "is_old"), [("x86_64", True), ("arm64", False)])
def test_an_intel_mac_is_pinned_to_the_last_runtime_with_a_wheel_for_it(machine, is_old):
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if line.startswith("onnxruntime=")]
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    assert ["1.23.2" in pin.specifier for pin in pins if pin.marker.evaluate(mac)] == [is_old]
