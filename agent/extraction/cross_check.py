"""Hold a model's or a caller's claims to the text: nothing may be added, dropped or waved away."""

from collections.abc import Sequence

from secondsource.agent.engine import Extraction
from secondsource.agent.local.planner import plan_claims
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import AsideReason, Claim, SetAside
from secondsource.tools.clauses import is_finite
from secondsource.tools.english import grammar
from secondsource.tools.syntax import Word
from secondsource.tools.words import fold, quotations

# A faithful rewording keeps most of a clause's words.
_WORDS_KEPT = 0.6


def cross_check(text: str, proposed: Extraction, baseline: Extraction, reader: Reader) -> Extraction:
    """The proposed claims that are sound, and each claim of the baseline that they leave out."""
    known = _Known(text, baseline, reader)
    sound = [claim for claim in proposed.claims if known.holds(claim)]
    warnings = [
        f"A claim was dropped, as it does not follow the text: {claim.text}"
        for claim in proposed.claims
        if claim not in sound
    ]
    unread = [part.stretch for part in proposed.unread]
    left_over = [
        claim
        for claim in baseline.claims
        if not any(map(claim.overlaps, unread)) and not _accounted_for(claim, text, sound, proposed.set_aside, reader)
    ]
    origin = {"origin": "cross_check"} if proposed.set_aside or any(c.origin == "engine" for c in proposed.claims) else {}
    claims = [
        *(claim.model_copy(update={"context": _context(claim, baseline.claims)}) for claim in sound),
        *(claim.model_copy(update=origin) for claim in left_over),
    ]
    asides = [aside for aside in proposed.set_aside if not any(map(aside.overlaps, left_over))]
    asides += [aside for aside in baseline.set_aside if not any(map(aside.overlaps, [*asides, *claims, *unread]))]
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

    def __init__(self, text: str, baseline: Extraction, reader: Reader) -> None:
        self._text, self._reader = text, reader
        self._pages = {slug for claim in baseline.claims for slug in claim.context} | {reader.we}
        self._marks: set[object] = set()
        for wording in [*(claim.text for claim in baseline.claims), *text.splitlines()]:
            marks = reader.names.marks(wording, reader.today)
            self._marks |= {identity(Word(wording[m.start : m.end], 0, 0, fold(wording[m.start : m.end]), m)) for m in marks}

    def holds(self, claim: Claim) -> bool:
        if not (0 <= claim.start < claim.end <= len(self._text) and self._text[claim.start : claim.end].strip()):
            return False
        marked = [word for word in words_of(claim.text, (), self._reader) if word.mark]
        return bool(claim.text.strip()) and all(map(self._has, marked))

    def _has(self, word: Word) -> bool:
        if identity(word) in self._marks or identity(word) in self._pages:
            return True
        if word.name and word.name.slug:
            # "Acme's kickoff" may be spelled out as the page's title, "Acme kickoff meeting".
            english = self._reader.english
            return english.content(word.text) <= english.content(self._text)
        return word.name is not None and word.lower in fold(self._text)


def _accounted_for(claim: Claim, text: str, proposed: Sequence[Claim], asides: Sequence[SetAside], reader: Reader) -> bool:
    written = words_of(text[claim.start : claim.end], claim.context, reader)
    covering = [other for other in proposed if other.overlaps(claim)]
    waved = [aside for aside in asides if aside.overlaps(claim)]
    if not covering:
        return bool(waved) and not _is_plainly_a_fact(claim, written, waved, reader)
    said = [word for other in covering for word in words_of(other.text, claim.context, reader)]
    held = {identity(word) for word in said} | set(reader.english.roots(" ".join(other.text for other in covering)))
    lowered = fold(" ".join(other.text for other in covering))
    names = len({identity(word) for word in said if word.name and word.name.slug != reader.we})
    inside = [
        word
        for word in written
        if not any(a.start <= claim.start + word.start < a.end for a in waved) or word.quantity or word.period
    ]

    def is_kept(word: Word) -> bool:
        # "The three firms" may be spelled out as their names.
        spelled_out = word.quantity and word.head and word.head.kids("det") and word.quantity.value == names
        return identity(word) in held or bool(spelled_out) or (not word.quantity and word.lower in lowered)

    vital = [word for word in inside if word.mark or word.lower in grammar("sweeping") or _names_a_relation(word, reader)]
    vital = [word for word in vital if not (word.is_plural and word.kids("nummod") and word.kids("det"))]
    plain = [word for word in inside if word.pos in ("NOUN", "VERB", "ADJ") and reader.english.content(word.lower)]
    same_polarity = _is_negative(inside) == _is_negative(said) or (_is_negative(said) and len(covering) > 1)
    return all(map(is_kept, vital)) and same_polarity and sum(map(is_kept, plain)) >= int(_WORDS_KEPT * len(plain))


def _is_negative(words: Sequence[Word]) -> bool:
    return any(word.lower in grammar("negators") for word in words)


def _names_a_relation(word: Word, reader: Reader) -> bool:
    return bool(reader.catalogue.recorded_relations_named(word))


def _is_plainly_a_fact(claim: Claim, written: Sequence[Word], waved: Sequence[SetAside], reader: Reader) -> bool:
    """What no reason can set aside: a figure, date or quotation in a statement, or a question for the store."""
    measured = any(word.period or (word.quantity and word.quantity.unit) for word in written) or quotations(claim.text)
    stated = any(map(is_finite, written)) and all(aside.reason is not AsideReason.FORECAST for aside in waved)
    return bool(measured and stated) or bool(plan_claims([claim], reader)[0].readings)


def _context(claim: Claim, baseline: Sequence[Claim]) -> tuple[str, ...]:
    earlier = [other for other in baseline if other.start < claim.end]
    return earlier[-1].context if earlier else ()
