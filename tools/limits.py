"""How large an input may be. Each limit is well above real use, and is tested before the costly work."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass

from secondsource.schemas.errors import InputError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    cure: str

    def enforce(self, amount: int, name: str) -> None:
        if amount > self.most:
            raise self.passed_by(name)

    def passed_by(self, name: str) -> InputError:
        return InputError(f"{name} is over the limit of {self}. {self.cure}")

    def __str__(self) -> str:
        if self.unit.startswith("bytes"):
            return f"{self.most / 10**6:,g} MB{self.unit.removeprefix('bytes')}"
        return f"{self.most:,} {self.unit}"


FILE = Limit(100_000_000, "bytes", "Split it, or give only the part that matters.")
DOCUMENT = Limit(1_000_000, "characters", "Check it in parts.")
TOOL_CALL = Limit(50_000_000, "bytes", "Name large files by path, or pass only the passages that matter.")
SETTINGS = Limit(1_000_000, "bytes", "Check that it is the right file.")
EXPANDED = Limit(500_000_000, "bytes once unpacked", "Save it in a format that is not compressed.")
NESTING = Limit(100, "levels of nesting", "Flatten it.")


def enforce_expansion(archive: zipfile.ZipFile, name: str, limit: Limit = EXPANDED) -> None:
    """The sizes can be trusted: `zipfile` yields no more of a member than the directory declares."""
    limit.enforce(sum(member.file_size for member in archive.infolist()), name)


def enforce_nesting(data: object, name: str) -> None:
    """For lists and dictionaries. One that holds itself is refused too."""
    level = [data]
    for _ in range(NESTING.most + 1):
        containers = {id(each): each for each in level if isinstance(each, Mapping | list | tuple)}.values()
        if not containers:
            return
        level = [
            inner for each in containers for inner in (each.values() if isinstance(each, Mapping) else each)
        ]
    raise NESTING.passed_by(name)
