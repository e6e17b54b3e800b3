"""A built wheel and a git URL, installed in a new environment. `make test-install` runs this."""

import os
import shutil
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from manual import README, ROOT, examples

PACKAGES = ("secondsource", "agent", "evals", "graphstore", "prompts", "schemas", "tools")


def output(*command, cwd, status=0):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the files as they are now, without the links, as Windows would check it out."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in PACKAGES:
        left_out = ("__pycache__", *(PACKAGES if name == "secondsource" else ()))
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(*left_out))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
        output("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    output(sys.executable, "-m", "pip", "wheel", "--no-deps", checkout, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    output(sys.executable, "-m", "venv", folder, cwd=folder)
    output(folder / "bin/pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", wheel, cwd=folder)
    return folder / "bin"


def test_the_wheel_holds_every_file_under_one_name(checkout, wheel):
    tracked = output("git", "ls-files", *PACKAGES, cwd=checkout).splitlines()
    expected = {f"secondsource/{name.removeprefix('secondsource/')}" for name in tracked}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


def test_pytorch_is_no_dependency(programs, tmp_path):
    installed = output(programs / "pip", "freeze", cwd=tmp_path)
    assert "onnxruntime" in installed
    assert "torch" not in installed.lower()


@pytest.mark.parametrize(
    ("scheme", "extra"), [("mariadb", "mariadb"), ("sc", "spark"), ("trino", "warehouses")]
)
def test_a_missing_extra_prints_its_install_command(scheme, extra, programs, tmp_path):
    installed = output(programs / "pip", "freeze", cwd=tmp_path).lower()
    assert not any(name in installed for name in ("sqlalchemy", "pymysql", "pyspark"))
    Path(tmp_path, "report.md").write_text("There were 3 orders.")
    # Our own socket, which takes no connection.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}/shop"
        command = (programs / "secondsource", "check", "report.md", "--engine", "local", "--db", url)
        said = output(*command, cwd=tmp_path, status=2)
    assert f'pip install "secondsource[{extra}]"' in " ".join(said.split())


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_and_the_python_example_work(origin, programs, checkout, tmp_path):
    if origin == "git":
        reinstall = ("install", "--force-reinstall", "--no-deps", f"git+{checkout.as_uri()}")
        output(programs / "pip", *reinstall, cwd=tmp_path)
    # Users have modules with the names of our folders.
    for name in ("agent.py", "tools.py"):
        Path(tmp_path, name).write_text("raise SystemExit('The wrong module was imported.')")
    assert " SHIP " in output(programs / "secondsource", "demo", cwd=tmp_path)
    example = examples(README, "python")[0].content
    assert output(programs / "python", "-c", example, cwd=tmp_path).startswith("block")
    assert "Wrote" in output(programs / "secondsource", "init", cwd=tmp_path)
