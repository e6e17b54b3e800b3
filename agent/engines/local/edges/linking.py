"""Finds the names and figures in a text, and the nodes of an edge list that each name may mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from secondsource.agent.engines.local.edges.relations import Relation, listed, read_type
from secondsource.graphstore.graph.graph import EdgeRow, Graph, node
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.tools.english.clauses import doubts
from secondsource.tools.english.lexicon import function_words, is_ordinary_english
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.known_names import name_lists, name_words
from secondsource.tools.text.names import NameIndex, longest_first
from secondsource.tools.text.words import fold, split_identifier
from secondsource.tools.values.comparing import EDGE, compare
from secondsource.tools.values.dates import Figure, find_figures, parse_date
from secondsource.tools.values.quantities import parse_quantity

# Dotted initials are one word, so that "B.B.C." is "BBC".
_TOKEN = re.compile(r"[^\W\d_](?:\.[^\W\d_](?![^\W_])|\. [A-Z](?=\.))+|(?:[^\W_]|[\u0300-\u036f])+")
Key = tuple[str, ...]

_QUALIFIER = re.compile(r"\s*\(([^()]*)\)")
_NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?(?:[eE][-+]?\d+)?")
_LONGEST_NAME = 24
_MOST_NAMESAKES = 200
_FULL_STOP = r"(?<!\b[A-Z])(?<!\.[a-z])(?<!\b(?:Mr|Ms|Dr|St))(?<!Mrs)[.!?]"
_OPENS_SENTENCE = re.compile(rf"(?:^|{_FULL_STOP}|[:;\n|])[\s\"“‘'(*_#>-]*$")


class Token(NamedTuple):
    start: int
    end: int
    text: str
    lower: str

    @property
    def key(self) -> str:
        return _singular(self.lower)


def tokens(text: str) -> list[Token]:
    return [
        Token(*found.span(), found[0], re.sub("[. ]", "", fold(found[0]))) for found in _TOKEN.finditer(text)
    ]


@lru_cache(maxsize=10_000)
def keys(text: str) -> tuple[str, ...]:
    """The words that tell one name from another."""
    found = [token.key for token in tokens(text)]
    return tuple(key for key in found if key not in listed("connectors")) or tuple(found)


def _singular(word: str) -> str:
    if len(word) < 4 or word.endswith("ss"):
        return word
    return word[:-2] if word.endswith("oes") else word.removesuffix("s")


class EdgeIndex:
    """A graph without pages, by the words of its names. Each literal is parsed when it is first compared."""

    def __init__(self, graph: Graph, english: English, today: date) -> None:
        self.graph, self.english, self.today = graph, english, today
        self.named = NameIndex[str](key=keys)
        """The nodes that go by a name."""
        self.implied = NameIndex[str](key=keys)
        """The nodes that a name stands for more loosely: a country by its people, a town by its region."""
        self.words: set[str] = set()
        """The keys of the words of all those names."""
        self.holders: dict[str, list[str]] = defaultdict(list)
        for name in dict.fromkeys([*graph.outgoing, *graph.incoming]):
            if name in graph.outgoing or not _NUMBER.fullmatch(bare(name)):
                self._add(name)
        self.relation = cache(self._relation)
        self.figure = cache(self._figure)

    def conflicts(self, edge: EdgeRow) -> list[EdgeRow]:
        """Other figures for the same thing, where the edges as a rule hold just one."""
        ours = self.figure(edge)
        siblings = (
            [each for each in self.graph.outgoing[node(edge.source)] if each.type == edge.type]
            if ours
            else []
        )
        others = [each for each in siblings if self.figure(each) and agrees(self.figure(each), ours) is False]
        if not others:
            return []
        held = Counter(
            node(each.source) for each in self.graph.of_type[edge.type] if each.source != edge.source
        )
        return others if len(held) > 1 and max(held.values()) == 1 else []

    def _add(self, name: str) -> None:
        first, *regions = bare(name).split(", ")
        implied = [*regions, *_same_place().get(keys(bare(name)), ())]
        for names, spellings in ((self.named, _spellings(name, first)), (self.implied, implied)):
            for key, spelling in {keys(each): each for each in spellings}.items():
                names.add(spelling, name)
                self.words.update(key)
        for word in set(keys(bare(name))):
            self.holders[word].append(name)

    def _relation(self, name: str) -> Relation:
        return read_type(name, self.figure(self.graph.of_type[name][0]) is not None, self.english)

    def _figure(self, edge: EdgeRow) -> Figure | None:
        """A unit may follow the number, stand in brackets after it, or end the type's name."""
        value = bare(node(edge.target))
        if not any(map(str.isdigit, value)):
            return None
        if not _NUMBER.fullmatch(value):
            return parse_date(value, self.today) or parse_quantity(value)
        suffix = split_identifier(edge.type).rpartition(" ")[2]
        number = parse_quantity(value)
        for unit in (split_identifier(qualifier(edge.target)).lower(), suffix.lower(), suffix.upper()):
            measured = parse_quantity(f"{value} {unit}") if number else None
            if measured and measured.unit and not (measured.unit == "year" and re.fullmatch(r"\d{4}", value)):
                return replace(measured, start=0, end=0)
        return number


def bare(name: str) -> str:
    return _QUALIFIER.sub("", name).strip() or name


def qualifier(name: str) -> str:
    return " ".join(_QUALIFIER.findall(name))


def _spellings(name: str, first: str) -> Iterator[str]:
    """A name whole, and without its qualifier, its region or its legal form."""
    yield from (name, bare(name), first)
    if (short := keys(first)) and short[-1] in name_words("legal_forms"):
        yield first[: max(token.start for token in tokens(first) if token.key == short[-1])]


@cache
def _same_place() -> dict[Key, list[str]]:
    groups = [re.split("[,|]", group) for group in name_lists("places")]
    return {keys(name): group for group in groups for name in group if name.strip()}


def agrees(held: Figure | None, claimed: Figure | None) -> bool | None:
    """None where either is no figure, or the two cannot be compared."""
    return compare(held, claimed, EDGE) if held and claimed else None


@dataclass(frozen=True)
class Mention:
    """With neither nodes nor a figure, it is a name that the edges lack."""

    start: int
    end: int
    text: str
    nodes: tuple[str, ...] = ()
    figure: Figure | None = None
    plain: bool = False
    """It may be just an ordinary word."""
    partial: bool = False
    """It is part of a longer name."""

    def moved(self, by: int) -> "Mention":
        return replace(self, start=self.start + by, end=self.end + by)

    def overlaps(self, other: "Mention | Token") -> bool:
        return self.start < other.end and other.start < self.end


def link(text: str, index: EdgeIndex) -> list[Mention]:
    """In order, and without overlap."""
    said = tokens(text)
    figures = [
        Mention(each.start, each.end, text[each.start : each.end], figure=each)
        for each in find_figures(text, index.today)
    ]
    names = [
        name for at in range(len(said)) for name in _names_at(text, said[at : at + _LONGEST_NAME], index)
    ]
    whole = [name for name in names if not (name.partial or name.plain)]
    names = [name for name in names if not (name.partial and any(_cuts(name, other) for other in whole))]
    # A figure may be a node's name too, as a year is.
    nodes = {(name.start, name.end): name.nodes for name in names if not name.partial}
    figures = [replace(each, nodes=nodes.get((each.start, each.end), ())) for each in figures]
    kept = longest_first([*figures, *sorted(names, key=lambda name: name.partial)])
    rest = [token for token in said if not any(each.overlaps(token) for each in kept)]
    kept += [Mention(*token[:3]) for token in rest if _is_name(token, text, index.english)]
    return _joined(sorted(kept, key=lambda mention: mention.start), text)


def _cuts(one: Mention, other: Mention) -> bool:
    return one.overlaps(other) and not (one.start <= other.start and other.end <= one.end)


def _names_at(text: str, run: Sequence[Token], index: EdgeIndex) -> Iterator[Mention]:
    first = run[0]
    if first.lower in listed("connectors") and not (first.text[0].isupper() and len(first.text) > 1):
        return
    key: tuple[str, ...] = ()
    holders = index.holders.get(first.key, [])
    holders = holders if len(holders) <= _MOST_NAMESAKES else []
    for at, last in enumerate(run):
        if at and _ends_sentence(text, run[at - 1], last):
            return
        if last.lower in listed("connectors"):
            if not at:
                return
            continue
        if last.key not in index.words:
            return
        key += (last.key,)
        written = text[first.start : last.end]
        holders = [name for name in holders if last.key in keys(name) and key.count(last.key) == 1]
        plain = not any(_is_name(token, text, index.english, titles=True) for token in run[: at + 1])
        if plain and all(_is_small(token.lower, index) for token in run[: at + 1]):
            continue
        whole = index.named.find(written)
        # A graph of services or files writes its names in lower case.
        plain = plain and not any(name.islower() and name in index.graph.outgoing for name in whole)
        plain = plain and not (whole and not all(map(index.english.is_common, key)))
        short = [] if whole else [name for name in holders if _shortens(key, name, index)]
        short = [name for name in short if not first.text.islower() or keys(name)[0] in key]
        implied = [] if plain else index.implied.find(written)[:_MOST_NAMESAKES]
        if nodes := tuple(dict.fromkeys([*whole, *short, *implied])):
            yield Mention(first.start, last.end, written, nodes, plain=plain, partial=not (whole or implied))


def _is_small(word: str, index: EdgeIndex) -> bool:
    return index.english.is_function_word(word) or word in doubts()


def _shortens(key: tuple[str, ...], name: str, index: EdgeIndex) -> bool:
    """A name may lose its end or its first names, but "Virginia" is not "West Virginia"."""
    full = keys(bare(name))
    if all(word.isdigit() or len(word) < 2 for word in key):
        return False
    dropped = full[: next((at for at, word in enumerate(full) if word in key), len(full))]
    if set(dropped) & set(nouns("lesser")):
        return False
    return len(key) > 1 or all(
        len(word) < 3 or word.isdigit() or word in name_words("given") or not index.english.is_common(word)
        for word in dropped
    )


def _is_name(token: Token, text: str, english: English, titles: bool = False) -> bool:
    if any(map(str.isdigit, token.text)):
        return True
    if token.text.islower() or len(token.text) < 2 or token.lower in listed("connectors"):
        return False
    if not titles and token.lower in name_words("titles") | name_words("legal_forms"):
        return False
    opens = _OPENS_SENTENCE.search(text[max(token.start - 8, 0) : token.start])
    is_ordinary = token.lower in function_words("en") or (
        opens and is_ordinary_english(token.lower, english) and token.lower not in name_words("given")
    )
    return token.text.isupper() or not is_ordinary


def _ends_sentence(text: str, before: Token, after: Token) -> bool:
    gap = text[before.end : after.start]
    return "\n\n" in gap or "|" in gap or (". " in gap and len(before.lower) > 9) or ";" in gap


def _joined(mentions: Sequence[Mention], text: str) -> list[Mention]:
    """Unknown words in a row are one name. After a short form they make another: Ann Roe is not Ann Lee."""
    found: list[Mention] = []
    for mention in mentions:
        before = found[-1] if found and text[found[-1].end : mention.start] in (" ", "-") else None
        is_open = before and not (before.figure or before.plain) and (before.partial or not before.nodes)
        if before and is_open and not (mention.figure or mention.nodes):
            found[-1] = Mention(before.start, mention.end, text[before.start : mention.end])
        else:
            found.append(mention)
    return found
