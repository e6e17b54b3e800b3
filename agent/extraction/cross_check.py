"""Hold a model's or a caller's claims to the text: nothing may be added, dropped or waved away."""

from collections.abc import Sequence

from secondsource.agent.engine import Extraction
from secondsource.agent.local.planner import plan_claims
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim, SetAside
from secondsource.tools.clauses import is_asserted, is_finite, subject_of
from secondsource.tools.english import grammar
from secondsource.tools.syntax import Word
from secondsource.tools.words import fold, quotations, spells, words

_LONGEST_ARTICLE = 3


def cross_check(
    text: str, proposed: Extraction, baseline: Extraction, reader: Reader, lang: str = "en"
) -> Extraction:
    """The proposed claims that are sound, and each claim of the baseline that they leave out."""
    known = _Known(text, baseline, reader)
    sound = [claim for claim in proposed.claims if known.holds(claim)]
    warnings = [
        f"A claim was dropped, as it does not follow the text: {claim.text}"
        for claim in proposed.claims
        if claim not in sound
    ]
    accounted_for = _accounted_for if lang == "en" else _accounted_for_unparsed
    unread = [part.stretch for part in proposed.unread]
    left_over = [
        claim
        for claim in baseline.claims
        if not any(map(claim.overlaps, unread))
        and not accounted_for(claim, text, sound, proposed.set_aside, reader)
    ]
    claims = [
        *(claim.model_copy(update={"context": _context(claim, baseline.claims)}) for claim in sound),
        *(claim.model_copy(update={"origin": "cross_check"}) for claim in left_over),
    ]
    asides = [aside for aside in proposed.set_aside if not any(map(aside.overlaps, left_over))]
    asides += [
        aside for aside in baseline.set_aside if not any(map(aside.overlaps, [*asides, *claims, *unread]))
    ]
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
        self._words = set(words(text))
        self._marks: set[object] = set()
        for wording in [*(claim.text for claim in baseline.claims), *text.splitlines()]:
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
            english = self._reader.english
            return english.content(word.text) <= english.content(self._text)
        own = {part for part in words(word.text) if len(part) > _LONGEST_ARTICLE}
        return word.name is not None and (spells(self._text, word.text) or (bool(own) and own <= self._words))


def _accounted_for(
    claim: Claim, text: str, proposed: Sequence[Claim], asides: Sequence[SetAside], reader: Reader
) -> bool:
    written = words_of(text[claim.start : claim.end], claim.context, reader)
    covering = " ".join(other.text.rstrip(".") + "." for other in proposed if other.overlaps(claim))
    waved = [aside for aside in asides if aside.overlaps(claim)]
    if not covering:
        return bool(waved) and not _is_plainly_a_fact(claim, written, reader)
    said = words_of(covering, claim.context, reader)
    inside = [
        word
        for word in written
        if word.quantity or word.period or not any(a.start <= claim.start + word.start < a.end for a in waved)
    ]
    same_polarity = _is_negative(inside) == _is_negative(said) or (_is_negative(said) and ". " in covering)
    return same_polarity and all(_is_kept(word, said, covering, reader) for word in inside)


def _accounted_for_unparsed(
    claim: Claim, text: str, proposed: Sequence[Claim], asides: Sequence[SetAside], reader: Reader
) -> bool:
    """With no parse, each figure must be kept, and each long word kept or set aside."""
    covering = " ".join(other.text for other in proposed if other.overlaps(claim))
    waved = " ".join(aside.text for aside in asides if aside.overlaps(claim))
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
    earlier = [other for other in baseline if other.start < claim.end]
    return earlier[-1].context if earlier else ()
