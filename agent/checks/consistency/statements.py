"""Claims reduced to what can be compared: who, what verb, which figure, and in what scope."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.tools.documents.blocks import Block, block_at
from secondsource.tools.english.clauses import SUBJECTS, is_asserted, tense_of
from secondsource.tools.english.pipeline import English
from secondsource.tools.english.syntax import Sentence, Word
from secondsource.tools.text.negation import negators
from secondsource.tools.text.sentences import sentence_ends
from secondsource.tools.text.words import quotations, word_lists
from secondsource.tools.values.dates import Period, find_dates
from secondsource.tools.values.quantities import Quantity


@cache
def listed(english: English, name: str) -> frozenset[str]:
    return frozenset(english.roots(word_lists(__package__, "wording")["statements"][name]))


@dataclass(frozen=True)
class Statement:
    claim: Claim
    words: tuple[Word, ...]
    verb: Word
    headings: tuple[str, ...]
    """With the lead-in of its list, or the header of its table."""
    last_date: str
    """The date most lately mentioned before it in its section, which it may be taking for granted."""
    sentence: tuple[int, int]
    """Which block it is in, and where its sentence starts there."""

    @property
    def names(self) -> list[Word]:
        return [word for word in self.words if word.name]

    @property
    def periods(self) -> list[Period]:
        return [word.period for word in self.words if word.period]

    @property
    def figures(self) -> list[Quantity]:
        return [word.quantity for word in self.words if word.quantity and not word.quantity.ordinal]

    @property
    def subject(self) -> Word | None:
        return next(iter(self.verb.kids(*SUBJECTS)), None)

    @property
    def is_past(self) -> bool:
        return tense_of(self.verb) == "past"


def identity(name: Word) -> str:
    return (name.name.slug if name.name else None) or name.lower


def read_statements(claims: Sequence[Claim], blocks: Sequence[Block], reader: Reader) -> Iterator[Statement]:
    """The claims that are plainly asserted, in the author's own voice."""
    sections: dict[tuple[str, ...], int] = {}
    for block in blocks:
        sections.setdefault(block.headings, block.extent[0])
    dates = [
        (block.locate(each.start, each.end)[1], block.text[each.start : each.end])
        for block in blocks
        for each in find_dates(block.text, reader.today)
    ]
    for claim in claims:
        if (at := block_at(blocks, claim.start)) == len(blocks) or claim.end <= blocks[at].extent[0]:
            continue
        block = blocks[at]
        # The words around a clause may attribute it to someone, or place it in time.
        starts = [0, *sentence_ends(block.text, "goes_on")]
        opening = starts[bisect_right(starts, block.index_of(claim.start)) - 1]
        if sentence := _asserted(claim, block.text[opening : block.index_of(claim.end)], reader):
            earlier = bisect_right(dates, claim.start, key=lambda each: each[0])
            end, written = dates[earlier - 1] if earlier else (0, "")
            last_date = written if end > sections[block.headings] else ""
            path = (*block.headings, *filter(None, [block.lead_in, block.label, " ".join(block.header)]))
            yield Statement(claim, sentence.words, sentence.root, path, last_date, (at, opening))


def _asserted(claim: Claim, around: str, reader: Reader) -> Sentence | None:
    said = f"{around} {claim.text}"
    is_apart = not listed(reader.english, "apart").isdisjoint(reader.english.roots(said))
    if claim.hedged or is_apart or quotations(claim.text) or not _may_conflict(claim.text):
        return None
    # With its full stop, as it was parsed before.
    sentences = reader.sentences(f"{claim.text.rstrip('.')}.", claim.context if reader.brain else ())
    if len(sentences) != 1 or not (sentences[0].root.is_verb and is_asserted(sentences[0].root)):
        return None
    return None if any(word.lower in negators() for word in sentences[0].words) else sentences[0]


def _may_conflict(wording: str) -> bool:
    """Parsing is the cost, and a claim with no figure, date or capital has nothing to compare."""
    return any(character.isdigit() or character.isupper() for character in wording[1:]) or len(wording) < 80
