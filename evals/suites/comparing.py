"""Two runs of one suite: what flipped, and whether chance would explain it."""

from dataclasses import dataclass, field
from typing import Any

from secondsource.evals.suites.marking import Statement, document, statements
from secondsource.evals.suites.results import Results
from secondsource.evals.suites.statistics import Rate, mcnemar
from secondsource.schemas.errors import InputError

SIGNIFICANT = 0.05
_FIGURES = {
    (True, True): "positives_right",
    (True, False): "negatives_right",
    (False, True): "verified",
    (False, False): "caught",
}
"""By whether a statement is a whole document, and whether it is true."""


@dataclass
class Change:
    before: Rate = field(default_factory=Rate)
    after: Rate = field(default_factory=Rate)
    gained: int = 0
    lost: int = 0

    @property
    def p(self) -> float:
        return mcnemar(self.gained, self.lost)

    @property
    def verdict(self) -> str:
        if self.p >= SIGNIFICANT:
            return "not significant"
        return "better" if self.gained > self.lost else "worse"


@dataclass(frozen=True)
class Flip:
    case: str
    figure: str
    kind: str
    wording: str
    is_gain: bool
    before: str
    after: str


class Comparison:
    def __init__(self, before: Results, after: Results) -> None:
        self.differences = before.run.differences(after.run)
        if "suite" in self.differences:
            raise InputError(
                f"{before.folder} and {after.folder} are runs of different cases. "
                "Run the same suite twice, with the same --limit."
            )
        for results in (before, after):
            if len(results) != results.run.cases:
                raise InputError(f"The run in {results.folder} is unfinished. Repeat its `eval run` first.")
        changes = {name: Change() for name in _FIGURES.values()}
        self.flips: list[Flip] = []
        for pair in zip(before, after, strict=True):
            for was, now in zip(*([document(each), *statements(each)] for each in pair), strict=True):
                self._add(changes, was, now)
        self.changes = {name: change for name, change in changes.items() if change.before.n}
        self.flips.sort(key=lambda flip: flip.is_gain)

    @property
    def is_worse(self) -> bool:
        return any(change.verdict == "worse" for change in self.changes.values())

    def as_json(self) -> dict[str, Any]:
        changes = {
            name: vars(change)
            | {"before": change.before.as_json(), "after": change.after.as_json()}
            | {"p": change.p, "verdict": change.verdict}
            for name, change in self.changes.items()
        }
        flips = list(map(vars, self.flips))
        return {"version": 1, "differences": self.differences, "changes": changes, "flips": flips}

    def _add(self, changes: dict[str, Change], was: Statement, now: Statement) -> None:
        name = _FIGURES[was.is_whole, was.is_true]
        change = changes[name]
        change.before.add(was.is_right)
        change.after.add(now.is_right)
        if was.is_right != now.is_right:
            change.gained += now.is_right
            change.lost += was.is_right
            case, kind = was.outcome.case.id, was.span.kind
            self.flips.append(Flip(case, name, kind, was.wording[:300], now.is_right, _said(was), _said(now)))


def _said(statement: Statement) -> str:
    report = statement.outcome.report
    if report is None:
        return "error"
    if statement.outcome.case.checkworthy is not None:
        return "a claim" if report.claims else "no claim"
    if statement.is_whole:
        return report.decision
    return f"level {statement.level}, {report.decision}" if statement.level else str(statement.stage)
