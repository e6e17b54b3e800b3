"""Gives each finding its edit, where one is safe."""

from collections.abc import Iterator, Sequence
from itertools import islice

from secondsource.agent.mending.applying import collide
from secondsource.agent.mending.cutting import cuts
from secondsource.agent.mending.places import Page, Place
from secondsource.agent.mending.quoted import quoted_value
from secondsource.agent.mending.replacing import replacements
from secondsource.agent.mending.revisions import PASSING
from secondsource.agent.mending.softening import OVERSTATED, both_sides, hedges, reported_speech
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import CheckedClaim, Level, Reason
from secondsource.tools.text.stretches import Stretches
from secondsource.tools.text.words import words
from secondsource.tools.values.quantities import find_quantities

_WRONG = (Level.LIKELY_INACCURATE, Level.FALSE)
_MOST_TRIES = 3


def with_edits(report: Report, text: str, lang: str, reader: Reader) -> Report:
    """The report with an edit on each finding that has a safe one.

    No two of the edits overlap, so any choice of them can be applied together.
    """
    blocking = {finding.claim for finding in report.findings if finding.severity != "P2"}
    flagged = [claim for claim in report.claims if claim.number in blocking and _is_at_fault(claim)]
    if not flagged or lang not in ("en", "es"):
        return report
    flagged = [_with_quoted_value(claim, reader, lang) for claim in flagged]
    report = report.model_copy(update={"claims": _merged(report.claims, flagged)})
    claims, faulty = Stretches(report.claims), {claim.number for claim in flagged}
    page, edits = Page(text, lang, reader, report.set_aside), dict[int, Edit]()
    places = {claim: place for claim in flagged if (place := page.place(claim))}
    # What can be put right comes first, so that no cut takes it along.
    rewordings = {
        claim: [
            edit
            for edit in _rewordings(claim, place)
            if not _disturbs(edit, claims) and not page.splicer.damage(edit)
        ]
        for claim, place in places.items()
    }
    for claim in sorted(places, key=lambda claim: not rewordings[claim]):
        made, options = list(edits.values()), rewordings[claim]
        if shared := next((edit for edit in made if _removes(edit, claim)), None):
            edits[claim.number] = shared
            continue
        if _may_be_cut(claim):
            why = "The evidence contradicts it." if claim.level in _WRONG else "No evidence covers it."
            place = places[claim]
            fair = (
                cut
                for cut in cuts(place, why, made, _is_rest_sound(place, claims))
                if _is_fair(cut, claims, faulty) and not page.splicer.damage(cut, made)
            )
            options = [*options[: _MOST_TRIES - 1], *islice(fair, 1)]
        free = [edit for edit in dict.fromkeys(options) if not any(collide(edit, other) for other in made)]
        if edit := _chained(free[:_MOST_TRIES]):
            edits[claim.number] = edit
    findings = (
        finding.model_copy(update={"edit": edits.pop(finding.claim, finding.edit)})
        if finding.claim is not None and finding.severity != "P2"
        else finding
        for finding in report.findings
    )
    return report.model_copy(update={"findings": tuple(findings)})


def _is_at_fault(claim: CheckedClaim) -> bool:
    """A claim that the checker failed to read or to confirm may well be true."""
    if claim.level is Level.UNVERIFIED:
        is_read = claim.reason not in (Reason.AMBIGUOUS, Reason.CANNOT_PLAN)
        return is_read and (_is_invented(claim) or claim.drift in OVERSTATED)
    return claim.level in (Level.DISPUTED, *_WRONG)


def _is_invented(claim: CheckedClaim) -> bool:
    """It has a name, date, figure or quotation that no evidence attests.

    A store holds no count or sum as such, so a figure that it was asked for in vain proves nothing.
    """
    was_asked = claim.assertions or any(receipt.query for receipt in claim.receipts)
    return any(not (was_asked and find_quantities(each)) for each in claim.unattested)


def _may_be_cut(claim: CheckedClaim) -> bool:
    """Where the truth is known, a cut would lose a fact that a person can word."""
    if claim.level in _WRONG:
        return not _has_an_answer(claim)
    return claim.level is Level.UNVERIFIED and _is_invented(claim)


def _with_quoted_value(claim: CheckedClaim, reader: Reader, lang: str) -> CheckedClaim:
    is_derived = claim.instead or any(receipt.query for receipt in claim.receipts)
    value = None if is_derived else quoted_value(claim, reader.today, lang)
    return claim.model_copy(update={"instead": ((value,),)}) if value else claim


def _merged(claims: Sequence[CheckedClaim], changed: Sequence[CheckedClaim]) -> tuple[CheckedClaim, ...]:
    return tuple({claim.number: claim for claim in (*claims, *changed)}.values())


def _has_an_answer(claim: CheckedClaim) -> bool:
    return any(
        value.is_whole and value.kind not in ("relation", "reversal")
        for values in claim.instead
        for value in values
    )


def _rewordings(claim: CheckedClaim, place: Place) -> Iterator[Edit]:
    if claim.level in _WRONG:
        yield from replacements(claim, place)
    elif claim.level is Level.DISPUTED:
        yield from both_sides(claim, place)
    else:
        yield from reported_speech(claim, place)
        yield from hedges(claim, place)


def _disturbs(edit: Edit, claims: Stretches[CheckedClaim]) -> bool:
    """The words also belong to a sound claim, as the name does in "Founder Ann Lee was there"."""
    place = Stretch(start=edit.start, end=edit.end)
    around = (claim for claim in claims.overlapping(place) if claim.level in PASSING)
    return any(set(words(edit.was)) <= set(words(claim.text)) for claim in around)


def _is_rest_sound(place: Place, claims: Stretches[CheckedClaim]) -> bool:
    """Passing claims hold every word of the sentence before this one, and were read without its words."""
    start, end = place.block.locate(place.sentence[0], place.claim[0])
    before = claims.overlapping(Stretch(start=start, end=end))
    if any(claim.level not in PASSING or claim.end > end for claim in before):
        return False
    quoted = {word for claim in before for word in words(place.page.text[claim.start : claim.end])}
    read = {word for claim in before for word in words(claim.text)}
    rest, own = words(place.text[place.sentence[0] : place.claim[0]]), words(place.text[slice(*place.claim)])
    borrowed = (read - quoted).intersection(own)
    return quoted.issuperset(rest) and not borrowed


def _removes(edit: Edit, claim: CheckedClaim) -> bool:
    return edit.kind == "cut" and edit.start <= claim.start and claim.end <= edit.end


def _is_fair(cut: Edit, claims: Stretches[CheckedClaim], faulty: set[int]) -> bool:
    """It takes no claim that is left open, and no more sound claims than faulty ones."""
    # A cut may rewrite the word after it, and take the full stop of the claim before it.
    taken = claims.overlapping(Stretch(start=cut.start + 1, end=cut.end - len(cut.now)))
    unsettled = (
        claim
        for claim in taken
        if claim.level not in (*PASSING, *_WRONG) and claim.reason is not Reason.COLOUR
    )
    is_open = not all(_is_at_fault(claim) and _may_be_cut(claim) for claim in unsettled)
    return not is_open and 2 * sum(claim.number in faulty for claim in taken) >= len(taken)


def _chained(edits: Sequence[Edit]) -> Edit | None:
    return edits[0].model_copy(update={"fallback": _chained(edits[1:])}) if edits else None
