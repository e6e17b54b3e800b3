"""Everything that is wrong with a brain's files."""

from collections.abc import Iterator
from contextlib import suppress

from secondsource.graphstore.graph.brain.census import Census
from secondsource.graphstore.graph.brain.conventions import one_line
from secondsource.graphstore.graph.brain.importing import Importer
from secondsource.graphstore.graph.brain.index import FAULTY, SLUG
from secondsource.graphstore.graph.brain.parsing import parse, refused
from secondsource.graphstore.graph.brain.records import Problem
from secondsource.graphstore.graph.brain.resolving import Resolver

_MAX_LISTED = 5


def problems_of(importer: Importer, names: Resolver, census: Census) -> tuple[Problem, ...]:
    index = importer.index

    def problem(number: int, fault: str, text: str, loses_data: bool = True) -> Problem:
        record = index.record(number)
        slug = names.slug(number) if record.title else record.slug
        message = one_line(f"{record.path} {fault}")
        return Problem(record.path, message, slug, record.type, text, loses_data)

    def listed(numbers: list[int]) -> str:
        paths = sorted(index.paths[number] for number in numbers)
        return ", ".join(paths[:_MAX_LISTED]) + (" and more" if paths[_MAX_LISTED:] else "")

    found = list(importer.folder.problems)
    for number in index.having(FAULTY):
        found += (problem(number, fault, text) for fault, text in index.record(number).faults)
    for (path,), _ in census.entries("collision"):
        number, text = index.numbers[path], ""
        others = [other for other in index.having(SLUG + index.slugs[number]) if other != number]
        with suppress(OSError):
            text = parse(path, importer.read(path)[0]).text
        fault = f"shares a slug with {listed(others)}, and is kept as {names.slug(number)}. Rename one."
        found.append(problem(number, fault, text))
    for (path, link), _ in census.entries("link"):
        meanings = listed(names.by_link(link, path.rpartition("/")[0]))
        fault = f'links to "{link}", which could be any of {meanings}. Put the folder in the link.'
        found.append(problem(index.numbers[path], fault, link, loses_data=False))
    return tuple(sorted(found, key=lambda problem: (not problem.loses_data, problem.path, problem.message)))


def being_edited(importer: Importer) -> Iterator[Problem]:
    """The files that were touched since the last refresh, with what they hold now."""
    for path in importer.folder.touched():
        try:
            parsed = parse(path, importer.read(path)[0])
        except OSError:
            parsed = refused(path, "")
        message = one_line(f"{path} was edited during the check. Check again.")
        text = f"{path}\n{parsed.text}" if parsed.text and not parsed.broken else ""
        yield Problem(path, message, parsed.record.slug, parsed.record.type, text)
