"""Hold a model's or a caller's claims to the text: nothing may be added, dropped or waved away."""

from bisect import bisect_left
from collections.abc import Sequence

from secondsource.agent.engine import Extraction
from secondsource.agent.local.planner import plan_claims
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim, SetAside
from secondsource.tools.clauses import is_asserted, is_finite, subject_of
from secondsource.tools.documents import Block, block_at, read_blocks
from secondsource.tools.english import grammar
from secondsource.tools.stretches import Stretches
from secondsource.tools.syntax import Word
from secondsource.tools.words import fold, quotations, spells, words

_LONGEST_ARTICLE = 3


def cross_check(
    text: str, proposed: Extraction, baseline: Extraction, reader: Reader, lang: str = "en"
) -> Extraction:
    """The proposed claims that are sound, and each claim of the baseline that they leave out."""
    blocks = read_blocks(text)
    known = _Known(text, blocks, baseline, reader)
    sound, warnings = [], []
    for claim in proposed.claims:
        if known.holds(claim):
            sound.append(claim)
        else:
            warnings.append(f"A claim was dropped, as it does not follow the text: {claim.text}")
    unread = [part.stretch for part in proposed.unread]
    kept, waved = Stretches(sound), Stretches(proposed.set_aside)

    def is_left_over(claim: Claim) -> bool:
        if any(map(claim.overlaps, unread)):
            return False
        covering, asides = kept.overlapping(claim), waved.overlapping(claim)
        if lang != "en":
            return not _accounted_for_unparsed(claim, covering, asides)
        return not _accounted_for(claim, blocks[block_at(blocks, claim.start)], covering, asides, reader)

    left_over = list(filter(is_left_over, baseline.claims))
    in_order = sorted(baseline.claims, key=lambda claim: claim.start)
    claims = [
        *(claim.model_copy(update={"context": _context(claim, in_order)}) for claim in sound),
        *(claim.model_copy(update={"origin": "cross_check"}) for claim in left_over),
    ]
    asides = Stretches(left_over).clear_of(proposed.set_aside)
    asides += Stretches([*asides, *claims, *unread]).clear_of(baseline.set_aside)
    return Extraction(
        claims=tuple(sorted(claims, key=lambda claim: (claim.start, claim.end))),
        set_aside=tuple(sorted(asides, key=lambda aside: aside.start)),
        unread=(*baseline.unread, *proposed.unread),
        warnings=(*baseline.warnings, *proposed.warnings, *warnings),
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

    def __init__(self, text: str, blocks: Sequence[Block], baseline: Extraction, reader: Reader) -> None:
        self._text, self._reader = text, reader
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
        if not (
            0 <= claim.start < claim.end <= len(self._text) and self._text[claim.start : claim.end].strip()
        ):
            return False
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


def _accounted_for(
    claim: Claim, block: Block, proposed: Sequence[Claim], waved: Sequence[SetAside], reader: Reader
) -> bool:
    """`proposed` and `waved` are the claims and the asides that overlap it."""
    start = block.index_of(claim.start)
    written = words_of(block.text[start : block.index_of(claim.end)], claim.context, reader)
    covering = " ".join(other.text.rstrip(".") + "." for other in proposed)
    if not covering:
        return bool(waved) and not _is_plainly_a_fact(claim, written, reader)
    said = words_of(covering, claim.context, reader)
    excused = [range(block.index_of(each.start) - start, block.index_of(each.end) - start) for each in waved]
    inside = [
        word
        for word in written
        if word.quantity or word.period or not any(word.start in stretch for stretch in excused)
    ]
    same_polarity = _is_negative(inside) == _is_negative(said) or (_is_negative(said) and ". " in covering)
    return same_polarity and all(_is_kept(word, said, covering, reader) for word in inside)


def _accounted_for_unparsed(claim: Claim, proposed: Sequence[Claim], asides: Sequence[SetAside]) -> bool:
    """With no parse, each figure must be kept, and each long word kept or set aside."""
    covering = " ".join(other.text for other in proposed)
    waved = " ".join(aside.text for aside in asides)
    kept, excused = set(words(covering)), set(words(waved))
    lost = [
        word for word in words(claim.text) if word not in kept and (word.isdecimal() or word not in excused)
    ]
    return bool(covering or waved) and not any(
        word.isdecimal() or word == "no" or len(word) > _LONGEST_ARTICLE + 2 for word in lost
    )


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
    return any(word.lower in grammar("negators") for word in said)


def _is_plainly_a_fact(claim: Claim, written: Sequence[Word], reader: Reader) -> bool:
    """What no reason can set aside: a statement about someone named, or with a figure, date or quotation."""
    said = words_of(claim.text, claim.context, reader)
    verbs = [word for word in said if is_finite(word) and is_asserted(word) and word.dep == "ROOT"]
    subjects = [word for verb in verbs if (subject := subject_of(verb)) for word in subject.subtree()]
    measured = any(word.period or (word.quantity and word.quantity.unit) for word in said)
    concrete = measured or bool(quotations(claim.text)) or any(word.name for word in subjects)
    # What "it" or "which" stands for is too uncertain to overrule a reader, and an "if" asserts nothing.
    loose = written[0].lower in ("it", "which", "where", "how") or any(
        w.lower in grammar("conditions") for w in written
    )
    return (bool(verbs) and concrete and not loose) or bool(plan_claims([claim], reader)[0].readings)


def _context(claim: Claim, baseline: Sequence[Claim]) -> tuple[str, ...]:
    earlier = bisect_left(baseline, claim.end, key=lambda other: other.start)
    return baseline[earlier - 1].context if earlier else ()
