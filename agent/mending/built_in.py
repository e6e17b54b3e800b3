"""The built-in writer. It makes the findings' own edits, and keeps only those whose result checks out."""

from collections.abc import Callable, Sequence

from secondsource.agent.mending.applying import apply_edits, collide
from secondsource.agent.mending.revisions import PASSING
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import Correction, Report
from secondsource.schemas.verdict import CheckedClaim

Check = Callable[[str], Report]


class BuiltInWriter:
    """Good for one text. `check` should remember its reports: the last text checked is the one returned."""

    name = "built-in"

    def __init__(self, check: Check) -> None:
        self._check = check
        self._made: dict[str, tuple[Correction, ...]] = {}

    def __call__(self, text: str, report: Report) -> str:
        edits = _apart([finding.edit for finding in report.findings if finding.edit])
        while edits:
            mended = apply_edits(text, edits)
            if not mended.strip("\ufeff \t\r\n"):
                edits.pop()
                continue
            if not (failed := _failures(edits, report, self._check(mended))):
                made = (
                    _correction(edit, text, report) for edit in sorted(edits, key=lambda edit: edit.start)
                )
                self._made[mended] = (*self.corrections(text), *made)
                return mended
            fallbacks = [edit.fallback for edit in failed if edit.fallback]
            edits = _apart([*(edit for edit in edits if edit not in failed), *fallbacks])
        return text

    def corrections(self, text: str) -> tuple[Correction, ...]:
        """All that led to a text that this writer wrote."""
        return self._made.get(text, ())


def _apart(edits: Sequence[Edit]) -> list[Edit]:
    kept: list[Edit] = []
    for edit in edits:
        kept += [] if any(collide(edit, other) for other in kept) else [edit]
    return kept


def _failures(edits: Sequence[Edit], before: Report, after: Report) -> list[Edit]:
    """Edits whose own claim is still open, and the last edit ahead of each claim that has newly failed."""
    placed = {
        edit: Stretch(start=_moved(edit.start, edits), end=_moved(edit.start, edits) + len(edit.now))
        for edit in edits
    }
    was_open = [_shifted(claim, edits) for claim in _open(before)]
    is_open, failed = _open(after), []
    for edit, place in placed.items():
        sound = {"replace": PASSING, "downgrade": PASSING}.get(edit.kind)
        ours = [claim for claim in after.claims if claim.overlaps(place)]
        is_mended = ours and not any(
            claim in is_open or (sound and claim.level not in sound) for claim in ours
        )
        failed += [] if is_mended or edit.kind == "cut" else [edit]
    for claim in is_open:
        if not any(map(claim.overlaps, was_open)):
            ahead = [edit for edit, place in placed.items() if place.start < claim.end] or edits
            failed.append(max(ahead, key=lambda edit: edit.start))
    return failed


def _open(report: Report) -> list[CheckedClaim]:
    blocked = {finding.claim for finding in report.findings if finding.severity != "P2"}
    return [claim for claim in report.claims if claim.number in blocked or claim.level is None]


def _moved(at: int, edits: Sequence[Edit]) -> int:
    """Where a character goes. One within an edit goes no further than the edit's end."""
    ahead = (edit for edit in edits if edit.start < at)
    return at + sum(len(edit.now) - min(len(edit.was), at - edit.start) for edit in ahead)


def _shifted(claim: Stretch, edits: Sequence[Edit]) -> Stretch:
    return Stretch(start=_moved(claim.start, edits), end=_moved(claim.end, edits))


def _correction(edit: Edit, text: str, report: Report) -> Correction:
    """With the claim's words around it, since "24" to "31" says little."""
    place = Stretch(start=edit.start, end=edit.end)
    around = [place, *(claim for claim in report.claims if claim.overlaps(place) and edit.kind != "cut")]
    before = text[min(each.start for each in around) : edit.start]
    after = text[edit.end : max(each.end for each in around)]
    was, now = (f"{before}{middle}{after}".strip() for middle in (edit.was, edit.now))
    return Correction(was=was, now=now, source=edit.source)
