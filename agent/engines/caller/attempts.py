"""One question for each claim: a claim that failed with its result shown cannot pass by another."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from secondsource.agent.engines.model.document import Document, Sentence
from secondsource.agent.holdings import Holdings
from secondsource.schemas.base import Value
from secondsource.schemas.verdict import Level, Verdict
from secondsource.tools.cache import digest
from secondsource.tools.text.names import capitalised_words
from secondsource.tools.text.words import spaced, spells, words

_ALIKE = 0.5
"""The share of the shorter sentence's words that two wordings of one claim have in common, at the least."""
_TELLING_FIGURE = re.compile(r"\d[\d.,]{2}")


class Attempt(Value):
    """A question whose result the producer was told."""

    version: Literal[1]
    said: str
    """Its sentence; for a cell, with the labels of its row and column."""
    failed: tuple[str, ...]
    """The words that did not hold. A text without them is mended."""
    sql: str
    beside: tuple[str, ...] = ()
    """Digests of the text's other sentences that had those words. They are other claims."""


Ledger = Callable[[Sequence[Attempt]], list[Attempt]]
"""Records attempts, and returns those that were recorded before."""


class Attempts:
    """Good for one text."""

    def __init__(self, document: Document, holdings: Holdings) -> None:
        self._document, self._holdings = document, holdings

    def made(self, sentence: Sentence, quote: str, verdict: Verdict) -> Attempt | None:
        """The attempt that a verdict gives away, if it does."""
        queried = [each for each in verdict.receipts if each.query and each.result not in ("", "nothing")]
        if not queried or verdict.level is None or verdict.level < Level.UNVERIFIED:
            return None
        said = self._said(sentence)
        wrong = tuple(values[0].was for values in verdict.instead if spells(said, values[0].was))
        failed = wrong or (quote,)
        others = (self._said(each) for each in self._document.sentences if each is not sentence)
        beside = tuple(digest(each) for each in others if each != said and _has(each, failed))
        return Attempt(version=1, said=said, failed=failed, sql=queried[0].query, beside=beside)

    def is_about(self, attempt: Attempt, sentence: Sentence) -> bool:
        """Whether a sentence claims what failed, of the same things, in whatever words."""
        said = self._said(sentence)
        if not _has(said, attempt.failed) or digest(said) in attempt.beside:
            return False
        ours, theirs = set(words(said)), set(words(attempt.said))
        are_alike = len(ours & theirs) >= _ALIKE * min(len(ours), len(theirs))
        ours, theirs = self._subjects(said), self._subjects(attempt.said)
        is_telling = any(map(_TELLING_FIGURE.search, attempt.failed))
        return (are_alike or is_telling) and (ours <= theirs or theirs <= ours)

    def _said(self, sentence: Sentence) -> str:
        labels = sentence.frame[-2:] if sentence.kind == "row" else ()
        return " | ".join(each.text for each in [*(self._document.sentences[at] for at in labels), sentence])

    def _subjects(self, said: str) -> set[str]:
        """The words of its names and figures. The first word counts if the evidence knows it."""
        first, *rest = said.split()
        is_a_name = "|" in rest or self._holdings.records(first) or any(self._holdings.pages_named(first))
        counted = [first, *rest] if is_a_name else rest
        names = (word.text for word in capitalised_words(" ".join(counted), "wide"))
        figures = (each for each in counted if any(map(str.isdigit, each)) and not each.islower())
        return {word for each in (*names, *figures) for word in words(each)}


def _has(said: str, failed: Sequence[str]) -> bool:
    return all(spaced(each) in spaced(said) for each in failed)
