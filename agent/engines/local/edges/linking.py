"""Finds the names and figures in a text, and the nodes that each name may mean."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from secondsource.agent.checks.preflight import lexicon
from secondsource.agent.engines.local.edges.store import Figure, Store, bare
from secondsource.agent.engines.local.edges.tokens import Token, keys, listed, tokens
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.tools.english.clauses import doubts
from secondsource.tools.english.lexicon import function_words
from secondsource.tools.text.known_names import name_words
from secondsource.tools.values.dates import find_figures

_LONGEST_NAME = 24
_MOST_NAMESAKES = 200
FULL_STOP = r"(?<!\b[A-Z])(?<!\.[a-z])(?<!\b(?:Mr|Ms|Dr|St))(?<!Mrs)[.!?]"
_OPENS_SENTENCE = re.compile(rf"(?:^|{FULL_STOP}|[:;\n|])[\s\"“‘'(*_#>-]*$")


@dataclass(frozen=True)
class Mention:
    """With neither nodes nor a figure, it is a name that the store lacks."""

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


def link(text: str, store: Store) -> list[Mention]:
    """In order, and without overlap."""
    said = tokens(text)
    figures = [
        Mention(each.start, each.end, text[each.start : each.end], figure=each)
        for each in find_figures(text, store.today)
    ]
    names = [
        name for at in range(len(said)) for name in _names_at(text, said[at : at + _LONGEST_NAME], store)
    ]
    whole = [name for name in names if not (name.partial or name.plain)]
    names = [name for name in names if not (name.partial and any(_cuts(name, other) for other in whole))]
    kept: list[Mention] = []
    for mention in sorted([*figures, *names], key=lambda each: (each.start - each.end, each.partial)):
        twin = next((each for each in kept if (each.start, each.end) == (mention.start, mention.end)), None)
        if twin and twin.figure and not mention.partial:
            kept[kept.index(twin)] = replace(twin, nodes=mention.nodes)
        elif not any(map(mention.overlaps, kept)):
            kept.append(mention)
    rest = [token for token in said if not any(each.overlaps(token) for each in kept)]
    kept += [Mention(*token[:3]) for token in rest if _is_name(token, text)]
    return _joined(sorted(kept, key=lambda mention: mention.start), text)


def _cuts(one: Mention, other: Mention) -> bool:
    return one.overlaps(other) and not (one.start <= other.start and other.end <= one.end)


def _names_at(text: str, run: Sequence[Token], store: Store) -> Iterator[Mention]:
    first = run[0]
    if first.lower in listed("connectors") and not (first.text[0].isupper() and len(first.text) > 1):
        return
    key: tuple[str, ...] = ()
    holders = store.holders.get(first.key, [])
    holders = holders if len(holders) <= _MOST_NAMESAKES else []
    for at, last in enumerate(run):
        if at and _ends_sentence(text, run[at - 1], last):
            return
        if last.lower in listed("connectors"):
            if not at:
                return
            continue
        key += (last.key,)
        holders = [name for name in holders if last.key in keys(name) and key.count(last.key) == 1]
        plain = not any(_is_name(token, text, titles=True) for token in run[: at + 1])
        if plain and all(_is_small(token.lower, store) for token in run[: at + 1]):
            continue
        whole = store.named.get(key, [])
        # A graph of services or files writes its names in lower case.
        plain = plain and not any(name.islower() and name in store.outgoing for name in whole)
        plain = plain and not (whole and not all(map(store.english.is_common, key)))
        short = [] if whole else [name for name in holders if _shortens(key, name, store)]
        short = [name for name in short if not first.text.islower() or keys(name)[0] in key]
        implied = [] if plain else store.implied.get(key, [])[:_MOST_NAMESAKES]
        if nodes := tuple(dict.fromkeys([*whole, *short, *implied])):
            written = text[first.start : last.end]
            yield Mention(first.start, last.end, written, nodes, plain=plain, partial=not (whole or implied))


def _is_small(word: str, store: Store) -> bool:
    return store.english.is_function_word(word) or word in doubts()


def _shortens(key: tuple[str, ...], name: str, store: Store) -> bool:
    """A name may lose its end or its first names, but "Virginia" is not "West Virginia"."""
    full = keys(bare(name))
    if all(word.isdigit() or len(word) < 2 for word in key):
        return False
    dropped = full[: next((at for at, word in enumerate(full) if word in key), len(full))]
    if set(dropped) & set(nouns("lesser")):
        return False
    return len(key) > 1 or all(
        len(word) < 3 or word.isdigit() or word in name_words("given") or not store.english.is_common(word)
        for word in dropped
    )


def _is_name(token: Token, text: str, titles: bool = False) -> bool:
    if any(map(str.isdigit, token.text)):
        return True
    if token.text.islower() or len(token.text) < 2 or token.lower in listed("connectors"):
        return False
    if not titles and token.lower in name_words("titles") | name_words("legal_forms"):
        return False
    opens = _OPENS_SENTENCE.search(text[max(token.start - 8, 0) : token.start])
    is_ordinary = token.lower in function_words("en") or (
        opens and lexicon.is_common(token.lower, "en") and token.lower not in name_words("given")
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
