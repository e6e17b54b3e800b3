"""All the evidence as lines of text, in which a sentence's true value is found and a false one is not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from secondsource.evals.seeding.english import data, listed
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.text.words import stem, words

_NAME = r"[A-Z][\w'’-]+(?: [A-Z][\w'’-]+)"
_MOST_RELATED = 40


@dataclass(frozen=True)
class Line:
    text: str
    about: str = ""
    """Its speaker, or the title of its page."""
    needs: str = ""
    """Words that a sentence must have to be about this line. Among many totals, figures agree by chance."""

    @property
    def cited(self) -> str:
        return f"The evidence says: “{self.text}”" + (f" ({self.about})" if self.about else "")

    @cached_property
    def padded(self) -> str:
        """Its words with a space on either side of each, so that a search finds only whole ones."""
        return f" {' '.join(words(f'{self.about} {self.text}'))} "

    @cached_property
    def needed(self) -> set[str]:
        return stems(self.needs)

    def holds(self, phrase: str) -> bool:
        return f" {' '.join(words(phrase))} " in self.padded


def stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in data("prose")["empty"]}


class Corpus:
    def __init__(self, lines: Iterable[Line], names: dict[str, str]) -> None:
        self.lines = list(lines)
        self.names = names
        """The sort of thing that each name stands for."""
        self._holding: dict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(self.lines):
            for root in stems(line.padded):
                self._holding[root].append(number)
        self._text = "\n".join(line.padded for line in self.lines)

    def holds(self, phrase: str) -> bool:
        return f" {' '.join(words(phrase))} " in self._text

    def mentions(self, word: str) -> bool:
        """Whether any word starts so."""
        return f" {word}" in self._text

    def related(self, text: str) -> list[Line]:
        """The line that shares most words with a text, then those that share at least half as many."""
        own = stems(text)
        sharing = (number for root in own for number in self._holding.get(root, ()))
        shared = Counter(number for number in sharing if self.lines[number].needed <= own)
        least = max(2, max(shared.values(), default=0) / 2)
        ranked = sorted((-count, number) for number, count in shared.items() if count >= least)
        return [self.lines[number] for _, number in ranked[:_MOST_RELATED]]

    @cached_property
    def years(self) -> list[int]:
        return [int(year) for year in re.findall(r" (20[0-4]\d)(?= )", self._text)]

    def currencies(self) -> list[str]:
        signs = listed("currencies").items()
        return [code for code, sign in signs if any(sign in line.text for line in self.lines)]


def source_lines(sources: Iterable[Source]) -> Iterator[Line]:
    for source in sources:
        for unit in source.units:
            yield Line(unit.text, unit.speaker or unit.heading)


def source_names(sources: Iterable[Source]) -> dict[str, str]:
    """Only names whose sort the wording gives away."""
    saying, siting = ("|".join(data("prose")[name]) for name in ("saying", "siting"))
    patterns = {
        "place": rf"\b(?:{siting}) in ([A-Z][a-z]+)\b(?! [A-Z])",
        "person": rf"({_NAME}) (?:{saying})\b|\b(?:{saying}) ({_NAME})\b(?! [A-Z])",
        "company": rf"\b((?!The )[A-Z][\w-]+(?: [A-Z][\w-]+)? (?:{'|'.join(listed('company_endings'))}))\b",
    }
    units = [unit for source in sources for unit in source.units]
    names = {unit.speaker: "person" for unit in units if re.fullmatch(_NAME, unit.speaker)}
    for sort, pattern in patterns.items():
        for unit in units:
            found = (match[match.lastindex or 0] for match in re.finditer(pattern, unit.text))
            names |= {name: sort for name in found if name not in listed("months")}
    return names
