"""Check, revise and check again, until the text ships or gets no better."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Literal

from secondsource.agent.mending.built_in import BuiltInWriter, Check
from secondsource.agent.mending.documents import require_whole_rewrite
from secondsource.agent.mending.revisions import Revision, reviewed
from secondsource.agent.mending.splicing import BrokenMarkupError
from secondsource.schemas.base import Value
from secondsource.schemas.errors import EngineError, InputError
from secondsource.schemas.report import Finding, Report

Writer = Callable[[str, Report], str]
"""From a text and its report, the whole revised text."""
OnRound = Callable[[int, Report, str], None]
"""Is told a round's number, its report and the writer's name. Round 0 is the text as given."""
Stop = Literal["ships", "no_progress", "out_of_rounds", "writer_failed"]

MOST_ROUNDS = 10
# One bad revision may be undone in the next round.
_PATIENCE = 2
_NO_EDITS_IN_HTML = (
    "The built-in writer does not mend HTML. Edit it with `secondsource review`, or give another writer."
)


class Refinement(Value):
    schema_version: Literal[1] = 1
    text: str
    """The best version, which need not be the last."""
    report: Report
    """Of that version, with the corrections that led to it."""
    rounds: int
    """How often the writer was asked."""
    stopped: Stop
    cut: tuple[str, ...] = ()
    """The original's claims that are gone."""
    lost_too_much: bool = False
    """They are more than one, and over a quarter of its claims. That keeps the gate shut."""
    drift: tuple[Finding, ...] = ()
    """From every round, whether or not its revision was kept."""

    @property
    def open(self) -> tuple[Finding, ...]:
        """What keeps the gate shut, for a person to settle."""
        return tuple(finding for finding in self.report.findings if finding.severity != "P2")


def refine(
    text: str,
    check: Check,
    writer: Writer | None = None,
    *,
    rounds: int = MOST_ROUNDS,
    on_round: OnRound | None = None,
    is_html: bool = False,
) -> Refinement:
    """Checks and revises a text until it ships or gets no better.

    With no writer, the findings' own edits are made. A writer's text is refused if it breaks the markup.
    """
    if not isinstance(rounds, int) or not 1 <= rounds <= MOST_ROUNDS:
        raise InputError(f"rounds is {rounds!r}. Give a number from 1 to {MOST_ROUNDS}.")
    check = cache(check)
    writer = writer or BuiltInWriter(check)
    name = str(getattr(writer, "name", None) or getattr(writer, "__name__", type(writer).__name__))
    tell = on_round or (lambda *_: None)
    original = best = latest = Revision(text, check(text))
    tell(0, original.report, name)
    seen, drift, used, stalled = {text}, list[Finding](), 0, 0
    stopped: Stop = "out_of_rounds"
    while used < rounds and best.report.decision != "ship":
        used += 1
        try:
            revised = _revised(writer, name, latest, is_html)
        except EngineError as error:
            best, stopped = _warned(best, f"The writer failed in round {used}. {error}"), "writer_failed"
            break
        if revised in seen:
            stopped = "no_progress"
            break
        seen.add(revised)
        edited = writer.corrections(revised) if isinstance(writer, BuiltInWriter) else None
        latest = reviewed(original, revised, check(revised), edited)
        drift += [finding for finding in latest.drift if finding not in drift]
        tell(used, latest.report, name)
        is_better = edited is not None or _faults(latest.report) < _faults(best.report)
        best, stalled = (latest, 0) if is_better else (best, stalled + 1)
        if stalled == _PATIENCE:
            stopped = "no_progress"
            break
    stopped = "ships" if best.report.decision == "ship" else stopped
    if is_html and isinstance(writer, BuiltInWriter) and stopped != "ships":
        best = _warned(best, _NO_EDITS_IN_HTML)
    return Refinement(
        text=best.text,
        report=best.report,
        rounds=used,
        stopped=stopped,
        cut=best.cut,
        lost_too_much=best.lost_too_much,
        drift=tuple(drift),
    )


def _revised(writer: Writer, name: str, latest: Revision, is_html: bool) -> str:
    revised = writer(latest.text, latest.report)
    if not isinstance(revised, str) or not revised.strip():
        raise InputError(
            f"The writer {name} returned {revised!r:.40}. It must return the whole revised text."
        )
    # The built-in writer's edits have each been tried already.
    if not isinstance(writer, BuiltInWriter):
        try:
            require_whole_rewrite(latest.text, revised, is_html)
        except BrokenMarkupError as error:
            raise EngineError(f"Its text was refused, since it would {error.harm}.") from error
    return revised


def _warned(revision: Revision, warning: str) -> Revision:
    warnings = (*revision.report.warnings, warning)
    return replace(revision, report=revision.report.model_copy(update={"warnings": warnings}))


def _faults(report: Report) -> tuple[int, int]:
    """Less is better, and a wrong claim outweighs all else."""
    severities = [finding.severity for finding in report.findings]
    unchecked = sum(claim.level is None for claim in report.claims)
    return severities.count("P0"), severities.count("P1") + unchecked
