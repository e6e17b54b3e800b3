"""The local engine's claims, with the calling agent's in place of those that it left open."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from secondsource.agent.engines.model.document import Document, Sentence
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.inputs import Extraction, Routed, Verified
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import Claim, LaneName, Stretch
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.text.stretches import Stretches


class Merged:
    """The text's sentences, each with its claims: at first the other engine's."""

    def __init__(self, document: Document, first: Verified) -> None:
        self._first, self.sentences = first, document.sentences
        claims = Stretches(first.routed)
        self.local = {each: claims.overlapping(each.place()) for each in self.sentences}
        self._touched: defaultdict[Claim, list[Sentence]] = defaultdict(list)
        for sentence, own in self.local.items():
            for claim in own:
                self._touched[claim].append(sentence)
        self.open = {each for each in self.sentences if self._is_open(self.local[each])}
        self.read: dict[Sentence, dict[Claim, Routed]] = {}
        """The claims that take the place of those that were left open."""
        self.asides: dict[Sentence, Extraction] = {}
        self.queries: defaultdict[Sentence, list[Query]] = defaultdict(list)

    def is_read(self, sentence: Sentence) -> bool:
        """A sentence that was set aside is read too, since it may say how the others are meant."""
        return sentence in self.open or not self.local[sentence] or self.is_only_likely(sentence)

    def is_only_likely(self, sentence: Sentence) -> bool:
        """Whether it passed on the entailment model's word. A reading can then only count against it."""
        claims = self.local[sentence]
        has_passed = all(side_of(self._first.routed[each][1]) == 2 for each in claims)
        return has_passed and not all(map(self.is_exact, claims))

    def is_exact(self, claim: Claim) -> bool:
        return any(receipt.query for receipt in self._first.routed[claim][1].receipts)

    def is_unsettled(self, claim: Claim) -> bool:
        return self._first.routed[claim][1].level is Level.UNVERIFIED

    def claims_of(self, sentence: Sentence) -> dict[Claim, Routed]:
        kept = (each for each in self.local[sentence] if not self._is_replaced(each))
        return {each: self._first.routed[each] for each in kept} | self.read.get(sentence, {})

    def verified(self) -> Verified:
        first = self._first
        routed = {each: found for each, found in first.routed.items() if not self._is_replaced(each)}
        routed |= {claim: found for each in self.read.values() for claim, found in each.items()}
        claims = tuple(sorted(routed, key=lambda claim: claim.start))
        asides = [*first.extraction.set_aside, *(a for each in self.asides.values() for a in each.set_aside)]
        extraction = replace(
            first.extraction,
            claims=claims,
            set_aside=tuple(Stretches(claims).clear_of(asides)),
            warnings=(*first.extraction.warnings, *self._marks()),
        )
        # The caller's own sources get no say on what the tables may hold.
        about = Stretches(first.about_tables)
        return Verified(
            extraction,
            {claim: routed[claim] for claim in claims},
            first.given,
            frozenset(claim for claim in claims if about.overlapping(claim)),
        )

    def _marks(self) -> list[str]:
        read, aside = sum(map(len, self.read.values())), len(self.asides)
        mark = (
            f"The text's own producer read what was left open. Claims that rest on that: {read}. "
            f"Sentences that it alone set aside: {aside}."
        )
        return [mark] if read or aside else []

    def _is_replaced(self, claim: Claim) -> bool:
        """Only once every sentence that it touches has been read. A pass gives way to an objection."""
        touched = self._touched[claim]
        if any(
            other.overlaps(claim)
            for each in touched
            if self.is_only_likely(each)
            for other in self.read.get(each, ())
        ):
            return True
        return self.is_unsettled(claim) and bool(touched) and all(each in self.read for each in touched)

    def _is_open(self, claims: Sequence[Claim]) -> bool:
        """Whether some claim is unsettled, and none was found wrong or was given two assertions."""
        verdicts = [self._first.routed[each][1] for each in claims]
        is_twice = any(len(self._first.given.get((each.start, each.end), ())) > 1 for each in claims)
        blocks = any(
            each.level is Level.UNVERIFIED and (each.reason is not Reason.COLOUR or each.unattested)
            for each in verdicts
        )
        return blocks and not is_twice and all(side_of(each) in (2, 3) for each in verdicts)


def to_a_person(sentence: Sentence, verdict: Verdict) -> dict[Claim, Routed]:
    place: Stretch = sentence.place()
    claim = Claim(
        start=place.start,
        end=place.end,
        text=sentence.text,
        section=sentence.section,
        origin="caller_reading",
    )
    return {claim: (LaneName.DATA, verdict)}
