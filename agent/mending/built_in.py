"""The built-in writer. It makes the findings' own edits, and keeps only those whose result checks out."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate

from secondsource.agent.mending.applying import apply_edits, collide
from secondsource.agent.mending.documents import DocumentSplicer
from secondsource.agent.mending.revisions import PASSING
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import Correction, Report
from secondsource.schemas.verdict import CheckedClaim
from secondsource.tools.text.stretches import Stretches

Check = Callable[[str], Report]


class BuiltInWriter:
    """Revises a text by its findings' own edits.

    Good for one text. `check` should remember its reports: the last text checked is the one returned.
    """

    name = "built-in"

    def __init__(self, check: Check) -> None:
        self._check = check
        self._made: dict[str, tuple[Correction, ...]] = {}

    def __call__(self, text: str, report: Report) -> str:
        edits = _apart([finding.edit for finding in report.findings if finding.edit])
        while edits:
            notes = _loose_notes(text, edits, report)
            mended = apply_edits(text, [*edits, *notes])
            if not mended.strip("\ufeff \t\r\n"):
                edits.pop()
                continue
            if not (failed := dict.fromkeys(_failures(edits, notes, report, self._check(mended)))):
                claims = Stretches(report.claims)
                made = (
                    _correction(edit, text, claims)
                    for edit in sorted([*edits, *notes], key=lambda edit: edit.start)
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
        if not any(collide(edit, other) for other in kept):
            kept.append(edit)
    return kept


def _loose_notes(text: str, edits: Sequence[Edit], report: Report) -> list[Edit]:
    """The cuts of the footnotes that lose their last mark. One that holds a sound claim stays."""
    sound = Stretches(claim for claim in report.claims if claim.level in PASSING)
    return [
        note.model_copy(update={"source": "Its mark was cut."})
        for note in DocumentSplicer(text).loose_notes(edits)
        if not sound.overlapping(Stretch(start=note.start, end=note.end))
    ]


def _failures(edits: Sequence[Edit], notes: Sequence[Edit], before: Report, after: Report) -> list[Edit]:
    """Edits whose own claim is still open, and the last edit ahead of each claim that has newly failed."""
    shift, edits = _Shift([*edits, *notes]), sorted(edits, key=lambda edit: edit.start)
    starts = [shift.moved(edit.start) for edit in edits]
    was_open = Stretches(
        Stretch(start=shift.moved(claim.start), end=shift.moved(claim.end)) for claim in _open(before)
    )
    claims, now_open = Stretches(after.claims), _open(after)
    numbers, failed = {claim.number for claim in now_open}, []
    for edit, start in zip(edits, starts, strict=True):
        ours = claims.overlapping(Stretch(start=start, end=start + len(edit.now)))
        must_pass = edit.kind in ("replace", "downgrade")
        is_mended = ours and not any(
            claim.number in numbers or (must_pass and claim.level not in PASSING) for claim in ours
        )
        if not is_mended and edit.kind != "cut":
            failed.append(edit)
    # Where no edit is ahead of the claim, the index is -1, and the last of all is blamed.
    return failed + [edits[bisect_left(starts, each.end) - 1] for each in was_open.clear_of(now_open)]


class _Shift:
    """Where characters go once some edits are made."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self.edits = sorted(edits, key=lambda edit: edit.start)
        self._growth = [0, *accumulate(len(edit.now) - len(edit.was) for edit in self.edits)]

    def moved(self, at: int) -> int:
        """One within an edit goes to the edit's end."""
        ahead = bisect_left(self.edits, at, key=lambda edit: edit.start)
        return (max(at, self.edits[ahead - 1].end) if ahead else at) + self._growth[ahead]


def _open(report: Report) -> list[CheckedClaim]:
    blocked = {finding.claim for finding in report.findings if finding.severity != "P2"}
    return [claim for claim in report.claims if claim.number in blocked or claim.level is None]


def _correction(edit: Edit, text: str, claims: Stretches[CheckedClaim]) -> Correction:
    """With the claim's words around it, since "24" to "31" says little."""
    place = Stretch(start=edit.start, end=edit.end)
    around = [place] if edit.kind == "cut" else [place, *claims.overlapping(place)]
    before = text[min(each.start for each in around) : edit.start]
    after = text[edit.end : max(each.end for each in around)]
    was, now = (f"{before}{middle}{after}".strip() for middle in (edit.was, edit.now))
    return Correction(was=was, now=now, source=edit.source)
