"""Finds the packages. The folders stay at the top level but install under one name.

Users have their own `agent` and `tools`, and pyproject.toml alone cannot find packages under another name.
"""

from pathlib import Path

from setuptools import setup

LINKED = ("agent", "evals", "graphstore", "prompts", "schemas", "tools")


def packages_in(folder: str) -> list[str]:
    # A link is not followed, so that no package is found twice.
    found = (path.parent for path in Path(folder).rglob("__init__.py") if path.resolve() == path.absolute())
    return [".".join(path.parts) for path in found]


setup(
    packages=[
        *packages_in("secondsource"),
        *(f"secondsource.{name}" for each in LINKED for name in packages_in(each)),
    ],
    package_dir={"secondsource": "secondsource"} | {f"secondsource.{each}": each for each in LINKED},
)
