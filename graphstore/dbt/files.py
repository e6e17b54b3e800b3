"""Where a dbt project's manifests lie."""

from pathlib import Path

_NAMES = ("manifest.json", "semantic_manifest.json")


def manifest_files(place: str | None) -> list[Path]:
    """The file itself, or the manifests of a project's folder or of its target folder, if they exist."""
    if not place:
        return []
    path = Path(place)
    offered = ([path], *([folder / name for name in _NAMES] for folder in (path / "target", path)))
    return next(filter(None, ([each for each in files if each.is_file()] for files in offered)), [])
