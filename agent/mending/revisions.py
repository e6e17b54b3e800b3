"""What a revision did to the original's claims: which it corrected, which it cut, and where it drifted."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from secondsource.agent.gate import decide
from secondsource.agent.mending.alignment import Alignment
from secondsource.schemas.claim import Stretch
from secondsource.schemas.report import Correction, Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level
from secondsource.tools.documents.blocks import line_number
from secondsource.tools.text.names import capitalised_within
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.sentences import block_ends, sentence_spans
from secondsource.tools.text.stretches import Stretches
from secondsource.tools.text.words import stem, words
from secondsource.tools.values.quantities import find_quantities

PASSING = (Level.VERIFIED, Level.LIKELY_ACCURATE)
_SAME_CLAIM = 0.5
_SHORTEST_CONTENT = 4
_MOST_LOST = 0.25


@dataclass(frozen=True)
class Revision:
    text: str
    report: Report
    """With a finding for each drift, and one if too much was cut."""
    cut: tuple[str, ...] = ()
    drift: tuple[Finding, ...] = ()
    lost_too_much: bool = False


def reviewed(original: Revision, text: str, report: Report, edited: Sequence[Correction] | None) -> Revision:
    """What a revised text did to the original's claims.

    `edited` holds the corrections, if the writer keeps them. Else they are read from the two texts.
    """
    alignment = Alignment(original.text, text)
    flagged = Stretches(_flagged(original.report))
    touched, kept = [], []
    for claim in original.report.claims:
        if not alignment.is_intact(claim):
            touched.append(claim)
        elif moved := alignment.moved(claim):
            kept.append(moved)
    intact = Stretches(kept)
    new = [
        claim
        for claim in report.claims
        if not any(_is_within(claim, each) for each in intact.overlapping(claim))
    ]
    cut, drift, corrections = [], [], list[Correction]()
    for claim in touched:
        heirs = _heirs(claim, new, alignment)
        is_beside_a_fault = flagged.overlapping(sentence_of(claim, original.text))
        if not heirs:
            cut.append(claim.text)
        if claim in flagged.overlapping(claim):
            corrections += _corrections(claim, heirs, alignment, report)
        elif not _says_the_same(claim, heirs) and (heirs or not is_beside_a_fault):
            drift.append(_drift(claim, heirs, text))
    corrections = list(corrections if edited is None else edited)
    loss = _too_much_cut(len(cut), len(original.report.claims))
    return Revision(text, _with(report, [*drift, *loss], corrections), tuple(cut), tuple(drift), bool(loss))


def _with(report: Report, findings: Sequence[Finding], corrections: Sequence[Correction]) -> Report:
    """The report's own findings keep their ids, which a profile may have given them."""
    taken = {finding.id for finding in report.findings}
    ids = (name for number in count(1) if (name := f"FC{number}") not in taken)
    every = [*report.findings, *(finding.model_copy(update={"id": next(ids)}) for finding in findings)]
    outcome = decide(report.claims, every, corrected=bool(corrections))
    changes = {
        "decision": "block" if findings else report.decision,
        "confidence": outcome.confidence,
        "findings": tuple(sorted(every, key=lambda finding: finding.severity)),
        "corrections": tuple(corrections),
    }
    return report.model_copy(update=changes)


def _flagged(report: Report) -> list[CheckedClaim]:
    numbers = {finding.claim for finding in report.findings}
    places = [place for finding in report.findings for place in finding.places]
    return [claim for claim in report.claims if claim.number in numbers or any(map(claim.overlaps, places))]


def _is_within(claim: Stretch, other: Stretch) -> bool:
    return other.start <= claim.start and claim.end <= other.end + 1


def sentence_of(claim: Stretch, text: str) -> Stretch:
    """The sentence that holds a claim. A table's row counts as one."""
    breaks = _breaks(text)
    start, end = breaks[bisect_right(breaks, claim.start) - 1], breaks[bisect_left(breaks, claim.end)]
    if text.startswith("|", start):
        return Stretch(start=start, end=end)
    spans = [(start + first, start + last) for first, last in sentence_spans(text[start:end])]
    around = [span for span in spans if span[0] < claim.end and claim.start < span[1]]
    return Stretch(start=around[0][0], end=around[-1][1]) if around else claim


@lru_cache(maxsize=1)
def _breaks(text: str) -> list[int]:
    """Where paragraphs, items, rows and headings start, and where the text ends."""
    return [0, *block_ends(text), len(text)]


def _heirs(claim: CheckedClaim, new: Sequence[CheckedClaim], alignment: Alignment) -> list[CheckedClaim]:
    """The claims that stand in its place, or say much the same elsewhere."""
    moved, ours = alignment.moved(claim), _content(claim.text)
    alike = [each for each in new if len(ours & _content(each.text)) > _SAME_CLAIM * len(ours)]
    in_place = [each for each in new if moved and each.overlaps(moved)]
    return [each for each in in_place if each in alike] or alike or in_place


@lru_cache(maxsize=10_000)
def _content(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in words(text) if len(word) >= _SHORTEST_CONTENT)


def _says_the_same(claim: CheckedClaim, heirs: Sequence[CheckedClaim]) -> bool:
    """A rewording keeps each figure, name and negation, and has the same question or the same evidence."""
    if not heirs:
        return False
    now = " ".join(heir.text for heir in heirs)
    names = {word for name in capitalised_within(claim.text) for word in words(name)}
    keeps_facts = _figures(claim.text) <= _figures(now) and names <= set(words(now))
    if not keeps_facts or is_negated(claim.text) != is_negated(now):
        return False
    if claim.question and all(heir.question for heir in heirs):
        return _asked(claim) <= {question for heir in heirs for question in _asked(heir)}
    quotes = {each.quote for heir in heirs if heir.level in PASSING for each in heir.receipts if each.quote}
    return any(each.quote in quotes for each in claim.receipts) or _content(claim.text) <= _content(now)


def _asked(claim: CheckedClaim) -> set[str]:
    """A model words one question in many ways, so its queries are told apart by what they give."""
    typed = [each for each in claim.assertions if not getattr(each, "queries", ())]
    if typed and len(typed) == len(claim.assertions):
        return {each.model_dump_json(exclude={"answer"}) for each in typed}
    return {each.result for each in claim.receipts if each.query and each.path != "fold"} or {claim.question}


def _figures(text: str) -> set[object]:
    return {(figure.value, figure.unit) for figure in find_quantities(text)}


def _corrections(
    claim: CheckedClaim, heirs: Sequence[CheckedClaim], alignment: Alignment, report: Report
) -> Iterator[Correction]:
    was = alignment.old[claim.start : claim.end]
    blocked = {finding.claim for finding in report.findings if finding.severity != "P2"}
    if not heirs:
        yield Correction(was=was, now="", source="The evidence does not bear it out.")
    elif not any(heir.level is None or heir.number in blocked for heir in heirs):
        receipts = (each for heir in heirs for each in heir.receipts if each.stance == "confirms")
        sources = dict.fromkeys(each.url or each.source for each in receipts)
        source = ", ".join(filter(None, sources)) or "No evidence covers it."
        yield Correction(was=was, now=alignment.new[heirs[0].start : heirs[-1].end], source=source)


def _drift(claim: CheckedClaim, heirs: Sequence[CheckedClaim], text: str) -> Finding:
    was = claim.text.removesuffix(".")
    fate = f"now reads “{' '.join(heir.text for heir in heirs).removesuffix('.')}”" if heirs else "is gone"
    line = line_number(text, heirs[0].start) if heirs else 0
    return Finding(
        id="",
        severity="P1",
        claim=heirs[0].number if heirs else None,
        location=f"Line {line}" if heirs else claim.section or "Whole document",
        problem=f"Revision drift: “{was}” had no finding, and {fate}.",
        fix="Put it back as it was, or have a person approve the change.",
    )


def _too_much_cut(lost: int, claims: int) -> list[Finding]:
    if lost <= max(1, _MOST_LOST * claims):
        return []
    return [
        Finding(
            id="",
            severity="P1",
            claim=None,
            location="Whole document",
            problem=f"Cuts took {lost} of the text's {claims} claims, so its sense may have changed.",
            fix="Have a person read it, or add evidence for what was cut.",
        )
    ]
