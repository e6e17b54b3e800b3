"""From a name, a path or a link to the pages that it means. Valid until the index changes."""

import posixpath
from collections.abc import Iterable

from secondsource.graphstore.graph.brain.conventions import slugify
from secondsource.graphstore.graph.brain.index import NAME, SLUG, TITLE_END, Index, target_keys
from secondsource.graphstore.graph.brain.records import Resolution
from secondsource.tools.text.names import name_key

_NEAR_SCORE = 82
_NEAR_LIMIT = 5
# Only this many names on either side in sorted order are compared, so the cost does not grow with the brain.
_NEAR_REACH = 1500
_NOTHING = Resolution()


class Resolver:
    """Gives pages by their numbers in the index, or by their slugs."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._called: dict[str, list[int]] = {}
        self._sole: dict[str, list[int]] = {}
        self._resolved: dict[str, Resolution] = {}

    def slug(self, number: int) -> str:
        """Of files that give one slug, the first keeps it and the rest get ~2, ~3 and so on."""
        slug = self._index.slugs[number]
        if self._index.slug_counts[slug] == 1:
            return slug
        rank = self._sharing(slug).index(number)
        return f"{slug}~{rank + 1}" if rank else slug

    def slugs(self, numbers: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted(map(self.slug, numbers)))

    def number(self, slug: str) -> int | None:
        sharing = self._index.having(SLUG + slug.partition("~")[0])
        return next((number for number in sharing if self.slug(number) == slug), None)

    def called(self, key: str) -> list[int]:
        """The pages that have this name key."""
        found = self._called.get(key) or self._index.having(NAME + key)
        if found:
            self._called[key] = found
        return found

    def sole(self, name: str) -> list[int]:
        """The one page that a plain name means from anywhere, or none if that takes more thought."""
        found = self._sole.get(name)
        if found is None:
            found = [] if "[" in name or "/" in name else self.by_name(name)
            found = self._sole[name] = found if len(found) == 1 else []
        return found

    def by_name(self, name: str, folder: str = "", prefer: tuple[str, ...] = ()) -> list[int]:
        """The pages that plain text means. It may be a slug or a path."""
        name = name.removesuffix(".md")
        if "/" in name:
            return self._by_path(name, folder) or self.called(name_key(name))
        found = self.called(name_key(name))
        return self._preferred(found, prefer) if len(found) > 1 else found

    def by_link(self, target: str, folder: str, prefer: tuple[str, ...] = ()) -> list[int]:
        """The pages that a link means: a file in this folder or one above, any file, a title or an alias."""
        found = self.by_name(target, folder, prefer)
        if len(found) < 2 or "/" in target:
            return found
        slugs, stem = self._index.slugs, slugify(target)
        files = [number for number in found if slugs[number].rpartition("/")[2] == stem]
        folders = folder.split("/")
        for depth in range(len(folders), -1, -1):
            if nearby := self._at(posixpath.join(*folders[:depth], target), files):
                return nearby
        return files or found

    def exact(self, name: str) -> Resolution:
        if "~" in name and self.number(name) is not None:
            return Resolution((name,))
        if "/" in name or name.endswith(".md"):
            return Resolution(self.slugs(self.by_name(name)))
        key = name_key(name)
        if key not in self._resolved:
            whole = self.called(key)
            partial = [] if " " in key else self._index.having(TITLE_END + key)
            if not (whole or partial):
                return _NOTHING
            self._resolved[key] = Resolution(self.slugs(whole), self.slugs(set(partial) - set(whole)))
        return self._resolved[key]

    def near(self, name: str) -> tuple[str, ...]:
        from rapidfuzz import fuzz, process

        key = name_key(name)
        nearby = self._index.terms_around(NAME + key, NAME, _NEAR_REACH)
        choices = {term.removeprefix(NAME) for term in nearby}
        # A slip in the first letters sorts far away, so names that end alike are compared too.
        same_ending = self._index.having(TITLE_END + key.rpartition(" ")[2])
        choices.update(
            self._index.slugs[n].rpartition("/")[2].replace("-", " ") for n in same_ending[:_NEAR_REACH]
        )
        matches = process.extract(key, list(choices), scorer=fuzz.ratio, score_cutoff=_NEAR_SCORE, limit=None)
        ranked = sorted(
            (-score, self.slug(number)) for choice, score, _ in matches for number in self.called(choice)
        )
        return tuple(dict.fromkeys(slug for _, slug in ranked))[:_NEAR_LIMIT]

    def _sharing(self, slug: str) -> list[int]:
        paths = self._index.paths
        return sorted(self._index.having(SLUG + slug), key=lambda n: (paths[n] != f"{slug}.md", paths[n]))

    def _preferred(self, found: list[int], folders: tuple[str, ...]) -> list[int]:
        return [number for number in found if self._index.slugs[number].partition("/")[0] in folders] or found

    def _by_path(self, path: str, folder: str) -> list[int]:
        found = self.called(target_keys(path)[-1])
        if not found:
            return found
        if not path.startswith(".") and (from_root := self._at(path.lstrip("/"), found)):
            return from_root
        if from_here := self._at(posixpath.normpath(f"/{folder}/{path}").lstrip("/"), found):
            return from_here
        # Obsidian writes only as much of a path as makes it unique.
        ending = "/" + slugify(path)
        return [number for number in found if self._index.slugs[number].endswith(ending)]

    def _at(self, path: str, among: list[int]) -> list[int]:
        slug = slugify(path)
        found = [number for number in among if self._index.slugs[number] == slug]
        if len(found) > 1:
            return [number for number in found if self._index.paths[number] == f"{path}.md"] or found
        return found
