"""Hold a caller's claims to the text: nothing may be added or dropped."""

from bisect import bisect_left
from collections.abc import Sequence

from secondsource.agent.inputs import Extraction
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.tools.documents.blocks import Block, block_at, read_blocks
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Word
from secondsource.tools.text.negation import negators
from secondsource.tools.text.stretches import Stretches
from secondsource.tools.text.words import fold, spells, words

_LONGEST_ARTICLE = 3


def cross_check(
    text: str, proposed: Sequence[Claim], baseline: Extraction, reader: Reader, lang: str = "en"
) -> Extraction:
    """The proposed claims that are sound, and each claim of the baseline that they leave out."""
    blocks = read_blocks(text)
    known = _Known(blocks, baseline, reader)
    sound, warnings = [], []
    for claim in proposed:
        if known.holds(claim):
            sound.append(claim)
        else:
            warnings.append(f"A claim was dropped, as it does not follow the text: {claim.text}")
    kept = Stretches(sound)

    def is_left_over(claim: Claim) -> bool:
        covering = kept.overlapping(claim)
        if not covering:
            return True
        if lang != "en":
            return not _accounted_for_unparsed(claim, covering)
        block = next(iter(blocks[block_at(blocks, claim.start) :]), None)
        stretch = block.text[block.index_of(claim.start) : block.index_of(claim.end)] if block else ""
        # A link's title is in no block, and a tick has no words of its own.
        return not _accounted_for(claim, stretch if words(stretch) else claim.text, covering, reader)

    left_over = list(filter(is_left_over, baseline.claims))
    in_order = sorted(baseline.claims, key=lambda claim: claim.start)
    claims = [
        *(claim.model_copy(update={"context": _context(claim, in_order)}) for claim in sound),
        *(claim.model_copy(update={"origin": "cross_check"}) for claim in left_over),
    ]
    asides = Stretches(claims).clear_of(baseline.set_aside)
    return Extraction(
        claims=tuple(sorted(claims, key=lambda claim: (claim.start, claim.end))),
        set_aside=tuple(sorted(asides, key=lambda aside: aside.start)),
        unread=baseline.unread,
        warnings=(*baseline.warnings, *warnings),
    )


def words_of(text: str, context: Sequence[str], reader: Reader) -> list[Word]:
    return [word for sentence in reader.sentences(text, context) for word in sentence.words]


def identity(word: Word) -> object:
    """What makes two words the same name, figure or date."""
    if word.name:
        return word.name.slug or word.lower
    if word.quantity:
        return word.quantity.low, word.quantity.high, word.quantity.unit
    return (word.period.first, word.period.last) if word.period else word.root


class _Known:
    """The names, figures and dates that the document holds."""

    def __init__(self, blocks: Sequence[Block], baseline: Extraction, reader: Reader) -> None:
        self._reader = reader
        self._plain = "\n".join(block.text for block in blocks)
        self._pages = {slug for claim in baseline.claims for slug in claim.context} | {reader.we}
        self._words, self._content = set(words(self._plain)), reader.english.content(self._plain)
        self._marks: set[object] = set()
        for wording in {*(claim.text for claim in baseline.claims), *(block.text for block in blocks)}:
            marks = reader.names.marks(wording, reader.today)
            self._marks |= {
                identity(Word(wording[m.start : m.end], 0, 0, fold(wording[m.start : m.end]), m))
                for m in marks
            }

    def holds(self, claim: Claim) -> bool:
        marked = [word for word in words_of(claim.text, (), self._reader) if word.mark]
        return bool(claim.text.strip()) and all(map(self._has, marked))

    def _has(self, word: Word) -> bool:
        if identity(word) in self._marks or identity(word) in self._pages:
            return True
        if word.name and word.name.slug:
            # "Acme's kickoff" may be spelled out as the page's title, "Acme kickoff meeting".
            return self._reader.english.content(word.text) <= self._content
        own = {part for part in words(word.text) if len(part) > _LONGEST_ARTICLE}
        return word.name is not None and (
            (bool(own) and own <= self._words) or spells(self._plain, word.text)
        )


def _accounted_for(claim: Claim, stretch: str, proposed: Sequence[Claim], reader: Reader) -> bool:
    """`proposed` are the claims that overlap it."""
    written = words_of(stretch, claim.context, reader)
    covering = " ".join(other.text.rstrip(".") + "." for other in proposed)
    said = words_of(covering, claim.context, reader)
    same_polarity = _is_negative(written) == _is_negative(said) or (_is_negative(said) and ". " in covering)
    return same_polarity and all(_is_kept(word, said, covering, reader) for word in written)


def _accounted_for_unparsed(claim: Claim, proposed: Sequence[Claim]) -> bool:
    """With no parse, each figure and each long word must be kept."""
    kept = set(words(" ".join(other.text for other in proposed)))
    lost = [word for word in words(claim.text) if word not in kept]
    return not any(word.isdecimal() or word == "no" or len(word) > _LONGEST_ARTICLE + 2 for word in lost)


def _is_kept(word: Word, said: Sequence[Word], wording: str, reader: Reader) -> bool:
    """Whether a rewording still holds a word of the text. Only references may give way to names."""
    names = {identity(other) for other in said if other.name and identity(other) != reader.we}
    if word.quantity:
        # "The four labs" may be spelled out as their names.
        spelled_out = (
            word.head is not None and bool(word.head.kids("det")) and word.quantity.value == len(names)
        )
        return spelled_out or identity(word) in map(identity, said)
    if word.mark:
        return identity(word) in map(identity, said) or spells(wording, word.text)
    if word.tag in ("VBZ", "VBP") and word.dep == "ROOT" and not any(o.tag in ("VBZ", "VBP") for o in said):
        return spells(wording, word.text)
    telling = word.pos in ("NOUN", "VERB", "ADJ") or word.lower in grammar("sweeping")
    determiners = {kid.lower for kid in word.kids("det", "poss")}
    refers = word.is_noun and bool(names) and bool(determiners - {"a", "an"}) and _may_be_a_page(word, reader)
    return not telling or refers or reader.english.content(word.lower) <= reader.english.content(wording)


def _may_be_a_page(noun: Word, reader: Reader) -> bool:
    catalogue = reader.catalogue
    return reader.brain is None or any(
        catalogue.can_call(kind, noun.lower) for kind in catalogue.vocabulary.types
    )


def _is_negative(said: Sequence[Word]) -> bool:
    return any(word.lower in negators() for word in said)


def _context(claim: Claim, baseline: Sequence[Claim]) -> tuple[str, ...]:
    earlier = bisect_left(baseline, claim.end, key=lambda other: other.start)
    return baseline[earlier - 1].context if earlier else ()
