"""Checks the claims of a text against an edge list."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import partial

from secondsource.agent.engines.local.edges import verdicts
from secondsource.agent.engines.local.edges.judge import judge
from secondsource.agent.engines.local.edges.linking import EdgeIndex, Mention, link, tokens
from secondsource.agent.engines.local.edges.statement import Statement, pronouns
from secondsource.agent.engines.local.edges.support import SupportFinder
from secondsource.agent.verdicts import unchecked
from secondsource.graphstore.graph.building import graph_of_edges
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.schemas.edge import Edge
from secondsource.schemas.errors import EngineError, ModelUnavailable
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.text.hedging import unhedged
from secondsource.tools.text.sentences import sentence_ends
from secondsource.tools.text.terms import cue
from secondsource.tools.text.words import spells, split_identifier

_CELL_END = re.compile(r"\|")
_NOT_SPACE = re.compile(r"\S")
_PARAGRAPH = re.compile(r"(?:[^\r\n]+(?:\r\n|\r|\n)?)+\s*")
_SENTENCES_IN_MIND = 6
# A cue in a claim, and the cue that an edge must have for it.
_LIKES = {"cause": "linking", "rate": "recurring", "record": "foremost", "again": "again", "undone": "ending"}
_ENGLISH_ONLY = Verdict(
    level=Level.UNVERIFIED,
    reason=Reason.CANNOT_PLAN,
    notes=("The local engine checks only English against edges.",),
    cure="Use the Claude engine.",
)


class EdgeLane:
    """Judges claims against a fixed list of edges, which are indexed once.

    Args:
        entailment: The model for a language.
        reader: One with no brain.
    """

    def __init__(
        self, edges: Sequence[Edge], entailment: Callable[[str], Entailment], reader: Reader
    ) -> None:
        self.edges, self.reader = edges, reader
        self._index = EdgeIndex(graph_of_edges(edges, with_numbers=False), reader.english, reader.today)
        self._finder = SupportFinder(partial(entailment, "en"))

    def verify(self, claims: Sequence[Claim], text: str, lang: str) -> dict[Claim, Verdict]:
        if lang != "en":
            return dict.fromkeys(claims, _ENGLISH_ONLY)
        document = _Document(text, self._index)
        found = {}
        for claim in claims:
            try:
                found[claim] = self._verify(claim, document)
            except (ModelUnavailable, EngineError) as error:
                found[claim] = unchecked(error)
        return found

    def _verify(self, claim: Claim, document: "_Document") -> Verdict:
        verdict = self._judge(claim, document)
        if verdict.level is Level.LIKELY_ACCURATE and (unsaid := _unsaid(claim.text, verdict)):
            receipts = tuple(each.model_copy(update={"stance": "context"}) for each in verdict.receipts)
            return verdicts.uncovered([], f"No edge says “{unsaid}”.").model_copy(
                update={"receipts": receipts}
            )
        if claim.hedged and verdict.reason is Reason.NOT_COVERED:
            plain = document.claim(claim.model_copy(update={"text": unhedged(claim.text)}))
            if (denied := judge(plain, self._finder, plain)).level is Level.LIKELY_INACCURATE:
                notes = (*denied.notes, "A hedge does not cover what the edges seem to deny.")
                return denied.model_copy(
                    update={"level": Level.UNVERIFIED, "reason": Reason.AMBIGUOUS, "notes": notes}
                )
        return verdict

    def _judge(self, claim: Claim, document: "_Document") -> Verdict:
        """Judges the whole sentence first, since claims are cut out with no knowledge of the edges' names."""
        own, sentence = document.claim(claim), document.sentence(claim)
        whole = judge(sentence, self._finder)
        said = {name for mention in sentence.mentions for name in mention.nodes}
        cited = " ".join(receipt.result for receipt in whole.receipts).replace("_", " ")
        # A name that the claim takes from a heading or a pronoun must be among those that were checked.
        is_same = all(
            any(name in said or spells(cited, name) for name in mention.nodes)
            or spells(sentence.text, mention.text)
            for mention in own.names
        )
        if (whole.level is Level.LIKELY_ACCURATE and is_same) or whole.reason is Reason.AMBIGUOUS:
            return whole
        return judge(own, self._finder, sentence)


class _Document:
    """A text in sentences that never end inside one of the edges' names."""

    def __init__(self, text: str, index: EdgeIndex) -> None:
        self._text, self._index = text, index
        self._mentions = [
            mention.moved(paragraph.start())
            for paragraph in _PARAGRAPH.finditer(text)
            for mention in link(paragraph[0], index)
        ]
        within_names = {at for each in self._mentions for at in range(each.start + 1, each.end)}
        ends = {
            *sentence_ends(text, "goes_on", markdown=True),
            *(bar.end() for bar in _CELL_END.finditer(text)),
        }
        self._breaks = sorted({0, *(_next_word(text, end) for end in ends)} - within_names)

    def claim(self, claim: Claim) -> Statement:
        return self._statement(f"{claim.text.rstrip('.')}.", claim.start, claim.section)

    def sentence(self, claim: Claim) -> Statement:
        start = self._breaks[bisect_right(self._breaks, claim.start) - 1]
        end = self._breaks[min(bisect_left(self._breaks, claim.end), len(self._breaks) - 1)]
        return self._statement(
            " ".join(self._text[start:end].split()).removeprefix("- "), start, claim.section
        )

    def _statement(self, wording: str, start: int, section: str) -> Statement:
        """Under a heading that names a thing, "Based in Leeds" is about that thing."""
        found = Statement(wording, self._index, self._earlier(start))
        is_a_fragment = (
            len(found.names) == 1 and found.names[0].start > 0 and not (found.matches or found.pointers)
        )
        if is_a_fragment and self._index.named.find(section):
            return Statement(f"{section}: {wording[0].lower()}{wording[1:]}", self._index)
        return found

    def _earlier(self, position: int) -> list[Mention]:
        """The names since the last sentence that had a name as its topic."""
        at = bisect_right(self._breaks, position) - 1
        start = self._breaks[at]
        for start in reversed(self._breaks[max(at - _SENTENCES_IN_MIND, 0) : at]):
            first = next(
                (each for each in self._between(start, position) if not (each.plain or each.figure)), None
            )
            lead = {word.lower for word in tokens(self._text[start : first.start])} if first else set()
            if first and lead.isdisjoint(pronouns()) and len(lead) < 4:
                break
        return self._between(start, position)

    def _between(self, start: int, end: int) -> list[Mention]:
        first, last = (bisect_left(self._mentions, at, key=lambda each: each.start) for at in (start, end))
        return self._mentions[first:last]


def _next_word(text: str, at: int) -> int:
    """Where the white space at a position ends."""
    found = _NOT_SPACE.search(text, at)
    return found.start() if found else len(text)


def _unsaid(wording: str, passed: Verdict) -> str:
    """A word that changes the claim, which the model passes over and no cited edge has the like of."""
    cited = " ".join(split_identifier(receipt.result) for receipt in passed.receipts)
    own = " ".join(word for word in wording.split() if not spells(cited, word.strip(".,")))
    for name, like in _LIKES.items():
        said = cue(name, wording)
        if said and spells(own, said.split()[-1]) and not cue(like, cited):
            return said
    return ""
