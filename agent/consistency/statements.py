"""Claims reduced to what can be compared: who, what verb, which figure, and in what scope."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.tools.clauses import SUBJECTS, is_asserted, tense_of
from secondsource.tools.dates import Period, find_dates
from secondsource.tools.documents import Block
from secondsource.tools.english import English, grammar
from secondsource.tools.quantities import Quantity
from secondsource.tools.syntax import Word
from secondsource.tools.words import quotations, word_lists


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


def read_statements(
    claims: Sequence[Claim], blocks: Sequence[Block], text: str, reader: Reader
) -> Iterator[Statement]:
    """The claims that are plainly asserted, in the author's own voice."""
    spans = [(block.locate(0, len(block.text)), block) for block in blocks]
    apart = listed(reader.english, "apart")
    for claim in claims:
        at = next((n for n, ((_, end), _) in enumerate(spans) if claim.start < end), None)
        if at is None or claim.hedged or quotations(claim.text) or not _may_conflict(claim.text):
            continue
        (start, _), block = spans[at]
        sentence, *others = reader.sentences(claim.text, claim.context if reader.brain else ())
        # The words around a clause may attribute it to someone, or place it in time.
        around = text[max(text.rfind(". ", start, claim.start) + 1, start) : claim.end]
        if others or not sentence.root.is_verb or not is_asserted(sentence.root):
            continue
        if apart.isdisjoint(reader.english.roots(f"{around} {claim.text}")) and grammar(
            "negators"
        ).isdisjoint(word.lower for word in sentence.words):
            section = next(begin for (begin, _), other in spans if other.headings == block.headings)
            earlier = text[min(section, claim.start) : claim.start][-600:]
            dates = [earlier[each.start : each.end] for each in find_dates(earlier, reader.today)]
            path = (*block.headings, *filter(None, [block.lead_in, block.label, " ".join(block.header)]))
            yield Statement(claim, sentence.words, sentence.root, path, dates[-1] if dates else "")


def _may_conflict(wording: str) -> bool:
    """Parsing is the cost, and a claim with no figure, date or capital has nothing to compare."""
    return any(character.isdigit() or character.isupper() for character in wording[1:]) or len(wording) < 80
