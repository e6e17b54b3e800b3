"""`secondsource brain …`: look at a brain as the checker sees it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.schemas.errors import InputError

if TYPE_CHECKING:
    from secondsource.graphstore import Brain
    from secondsource.graphstore.graph.brain.records import Edge

app = typer.Typer(help="Look at a brain as the checker sees it.", no_args_is_help=True)

Folder = Annotated[Path, typer.Option("--brain", metavar="DIR", help="A gbrain folder or an Obsidian vault.")]
Name = Annotated[str, typer.Argument(help="A slug, title or alias.")]

_MAX_SUGGESTIONS = 8


@app.command()
def search(
    text: Annotated[str, typer.Argument(help="A name or a phrase.")],
    folder: Folder,
    limit: Annotated[int, typer.Option(min=1, help="The most pages to list.")] = 20,
) -> None:
    """List the pages that have this name or hold this phrase."""
    with _opened(folder) as brain:
        named = brain.resolve(text)
        found = list(dict.fromkeys([*named.slugs, *named.partial, *brain.search(text, limit)]))[:limit]
        _list_pages(brain, found, f'No page holds "{text}".{_suggestion(named.near)}')


@app.command()
def get(name: Name, folder: Folder) -> None:
    """Show a page: its attributes, its edges both ways, and its text."""
    with _opened(folder) as brain:
        page = brain.read(_slug(brain, name))
        entity = page.entity
        _say(f"{entity.title} ({entity.type}{'' if entity.trusted else ', not trusted'})")
        fields = [("slug", (entity.slug,)), ("file", (entity.path,)), ("aliases", entity.aliases)]
        fields += entity.attributes.items()
        _say(*(f"  {key}: {', '.join(values)}" for key, values in fields if values))
        if edges := brain.edges(entity.slug):
            _say("", "Edges", *(f"  {_describe(edge)}" for edge in edges))
        if page.passages:
            _say("", "Text")
        for passage in page.passages:
            date = f"{passage.date}  " if passage.date else ""
            _say(f"  {passage.line:>3}  {date}{passage.text}{' (superseded)' if passage.superseded else ''}")


@app.command("graph-query")
def graph_query(
    name: Name,
    folder: Folder,
    relation: Annotated[str | None, typer.Option("--type", help="Follow only edges of this type.")] = None,
    depth: Annotated[int, typer.Option(min=1, help="How many hops to follow, either way.")] = 1,
) -> None:
    """List the typed edges around a page."""
    import networkx

    with _opened(folder) as brain:
        slug = _slug(brain, name)
        types = sorted({signature.type for signature in brain.vocabulary.relations})
        if relation is not None and relation not in types:
            raise InputError(
                f'The brain has no "{relation}" edges. Its types are: {", ".join(types) or "none"}.'
            )
        around: list[Edge] = [
            data["edge"] for _, _, data in brain.neighbourhood([slug], depth).edges(data=True)
        ]
        edges = [edge for edge in around if relation in (None, edge.type)]
        paths: networkx.Graph[str] = networkx.Graph()
        paths.add_node(slug)
        paths.add_edges_from((edge.source, edge.target) for edge in edges if not edge.dangling)
        hops = networkx.single_source_shortest_path_length(paths, slug, depth - 1)
        lines = sorted(
            (min(hops.get(edge.source, depth), hops.get(edge.target, depth)), _describe(edge))
            for edge in edges
            if edge.source in hops or edge.target in hops
        )
        _say(*("  " * hop + line for hop, line in lines))
        if not lines:
            _say(f"{slug} has no such edges.", err=True)


@app.command()
def backlinks(
    name: Name,
    folder: Folder,
    unlinked: Annotated[bool, typer.Option("--unlinked", help="Include pages that only name it.")] = False,
) -> None:
    """List the pages whose text links to a page."""
    with _opened(folder) as brain:
        slug = _slug(brain, name)
        _list_pages(
            brain, brain.mentions(slug) if unlinked else brain.backlinks(slug), f"Nothing links to {slug}."
        )


@app.command()
def stats(folder: Folder) -> None:
    """Count the pages, edges and attributes, and list the problems."""
    with _opened(folder) as brain:
        vocabulary = brain.vocabulary
        edges = [
            (f"{r.source_type or '(no page)'} -{r.type}-> {r.target_type or '(no page)'}  [{r.key}]", r.count)
            for r in vocabulary.relations
        ]
        attributes = [(f"{info.page_type}.{info.key}", info.count) for info in vocabulary.attributes]
        for title, rows in (
            ("Pages", list(vocabulary.types.items())),
            ("Edges", edges),
            ("Attributes", attributes),
        ):
            _say(f"{title}: {sum(count for _, count in rows):,}", *(f"{n:>9,}  {label}" for label, n in rows))
        _say(f"Problems: {len(brain.problems):,}", *(f"  {problem.message}" for problem in brain.problems))


@contextmanager
def _opened(folder: Path) -> Iterator["Brain"]:
    from secondsource.graphstore import Brain

    try:
        with Brain(folder) as brain:
            yield brain
    except InputError as error:
        _say(str(error), err=True)
        raise typer.Exit(2) from error


def _slug(brain: "Brain", name: str) -> str:
    if brain.entity(name):
        return name
    found = brain.resolve(name)
    if len(found.slugs) == 1:
        return found.slugs[0]
    if found.slugs:
        raise InputError(f'"{name}" names several pages. Use one of these slugs: {", ".join(found.slugs)}.')
    cure = _suggestion(found.partial + found.near) or " Look for it with `secondsource brain search`."
    raise InputError(f'No page is called "{name}".{cure}')


def _suggestion(slugs: tuple[str, ...]) -> str:
    return f" Did you mean {' or '.join(list(dict.fromkeys(slugs))[:_MAX_SUGGESTIONS])}?" if slugs else ""


def _list_pages(brain: "Brain", slugs: list[str], if_none: str) -> None:
    width = max(map(len, slugs), default=0)
    _say(*(f"{e.slug:<{width}}  {e.title} ({e.type})" for e in map(brain.entity, slugs) if e))
    if not slugs:
        _say(if_none, err=True)


def _describe(edge: "Edge") -> str:
    notes = [edge.role, edge.since and f"since {edge.since}", edge.until and f"until {edge.until}", edge.date]
    notes += (f"{key}: {value}" for key, value in edge.details.items())
    if edge.dangling:
        notes.append(f"could be {' or '.join(edge.candidates)}" if edge.candidates else "no such page")
    detail = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    return f"{edge.source} -{edge.type}-> {edge.target}{detail}  [{edge.page}, line {edge.line}]"


def _say(*lines: str, err: bool = False) -> None:
    """A page's control characters must not reach the terminal."""
    from secondsource.graphstore.graph.brain.conventions import one_line

    for line in lines:
        typer.echo(one_line(line), err=err)
