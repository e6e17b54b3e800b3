"""What a report does not hold: the words around a quote, the edges around a name, and tables of rows.

Only the evidence that the operator or the run named is read, never a path that a receipt gives.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from secondsource.evidence import Place
from secondsource.graphstore import Brain
from secondsource.graphstore.graph.brain.records import Edge
from secondsource.graphstore.tables.store import Store
from secondsource.review.picture import NamedEdge
from secondsource.schemas.assertion import ANY_RELATION, Assertion, Link, is_named
from secondsource.schemas.errors import InputError
from secondsource.schemas.verdict import CheckedClaim, Level, Receipt
from secondsource.tools.documents.sources.load import load_records, load_sources
from secondsource.tools.documents.sources.records import Source, Unit
from secondsource.tools.files import read_text

_LINES, _CHARACTERS = 2, 200


class Surroundings:
    """Evidence that can no longer be read gives no context. The receipts are still shown."""

    def __init__(
        self,
        brains: Sequence[Place] = (),
        sources: Sequence[Place] = (),
        records: Sequence[Place] = (),
        stores: Callable[[], Sequence[Store]] = tuple,
    ) -> None:
        """`stores` gives the open tables, which stay its owner's to close."""
        self.stores = stores
        self._brains, self._sources, self._records = brains, sources, records

    def around(self, receipt: Receipt) -> tuple[str, str]:
        """What comes before the quote, and what after."""
        if not receipt.quote or receipt.from_caller:
            return "", ""
        found = self._in_pages(receipt) if receipt.path == "pages" else self._in_sources(receipt)
        before, after = next(found, ("", ""))
        return (
            before if len(before) <= _CHARACTERS else f"…{before[-_CHARACTERS:]}",
            after if len(after) <= _CHARACTERS else f"{after[:_CHARACTERS]}…",
        )

    def edges(self, claims: Sequence[CheckedClaim]) -> dict[int, list[NamedEdge]]:
        """By claim number: the edges between its names, then those of its kind at either end."""
        linked = [claim for claim in claims if _links(claim)]
        found: dict[int, list[NamedEdge]] = {}
        for folder in self._brains if linked else ():
            with suppress(InputError), Brain(Path(folder)) as brain:
                for claim in linked:
                    found.setdefault(claim.number, []).extend(_edges(claim, brain))
        return found

    def _in_pages(self, receipt: Receipt) -> Iterator[tuple[str, str]]:
        for folder in self._brains:
            root = Path(folder).expanduser().resolve()
            with suppress(InputError, ValueError):
                page = (root / receipt.source).resolve()
                text = read_text(page).replace("\r\n", "\n") if page.is_relative_to(root) else ""
                skipped = sum(len(line) + 1 for line in text.split("\n")[: (receipt.line or 1) - 1])
                at = text.index(receipt.quote, skipped)
                before = text[:at].split("\n")[-_LINES - 1 :]
                after = text[at + len(receipt.quote) :].split("\n")[: _LINES + 1]
                yield "\n".join(before).lstrip(), "\n".join(after).rstrip()

    def _in_sources(self, receipt: Receipt) -> Iterator[tuple[str, str]]:
        source = self._loaded.get(receipt.source) if receipt.path == "source" else None
        units = source.units if source else ()
        for index, unit in enumerate(units):
            if (unit.quote, unit.place) == (receipt.quote, receipt.place):
                before = "".join(f"{_said(each, unit)}{_gap(each, unit)}" for each in units[:index][-1:])
                after = "".join(f"{_gap(each, unit)}{_said(each, unit)}" for each in units[index + 1 :][:1])
                yield before, after

    @cached_property
    def _loaded(self) -> dict[str, Source]:
        found = []
        with suppress(InputError):
            found += load_sources(self._sources) if self._sources else []
            found += load_records(self._records) if self._records else []
        return {source.name: source for source in found}


def _said(unit: Unit, quoted: Unit) -> str:
    return f"{unit.speaker}: {unit.quote}" if unit.speaker not in ("", quoted.speaker) else unit.quote


def _gap(unit: Unit, quoted: Unit) -> str:
    return " " if unit.group == quoted.group and not unit.key else "\n"


def _links(claim: CheckedClaim) -> list[Link]:
    return [link for each in claim.assertions if isinstance(each, Assertion) for link in each.links]


def _edges(claim: CheckedClaim, brain: Brain) -> Iterator[NamedEdge]:
    def title(slug: str) -> str:
        entity = brain.entity(slug)
        return entity.title if entity else slug

    # With several links, the one that lacks an edge may be stated in prose, and another be at fault.
    is_wrong = claim.level in (Level.LIKELY_INACCURATE, Level.FALSE) and len(_links(claim)) == 1
    for link in _links(claim):
        ends = {end for end in (link.source, link.target) if is_named(end) and brain.entity(end)}
        near = [edge for end in sorted(ends) for edge in brain.edges(end)]
        between = [edge for edge in near if {edge.source, edge.target} == ends]
        alike = [edge for edge in near if edge.type == link.relation]
        is_recorded = any(edge.source == link.source and edge in alike for edge in between)
        if is_wrong and len(ends) == 2 and not (is_recorded or link.negated or link.relation == ANY_RELATION):
            yield NamedEdge(
                title(link.source), link.relation.replace("_", " "), title(link.target), exists=False
            )
        for edge in [*between, *alike]:
            yield NamedEdge(
                title(edge.source), edge.type.replace("_", " "), title(edge.target), _detail(edge)
            )


def _detail(edge: Edge) -> str:
    role, until = edge.role and f"as {edge.role}", edge.until and f"until {edge.until}"
    return " ".join(filter(None, [until, role]))
