"""The figures of a run, tallied an outcome at a time."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from secondsource.evals.suites.case import Outcome
from secondsource.evals.suites.marking import Stage, Statement, document, misses, statements
from secondsource.evals.suites.origins import Origin
from secondsource.evals.suites.statistics import Rate, balanced
from secondsource.schemas.errors import InputError
from secondsource.schemas.verdict import Level

MEANINGS = {
    "clean_shipped": "true documents shipped, as first worded",
    "faulty_shipped": "faulty documents shipped",
    "claims_verified": "claims found in true documents, as first worded, at level 1–2",
    "told_apart": "false statements caught, with their true twin verified",
    "caught": "false statements at level 3 or worse, and not shipped",
    "refuted": "false statements at level 5–6, and not shipped",
    "verified": "labelled true statements at level 1–2",
    "false_block": "labelled true statements that shut the gate",
    "false_alarm": "labelled true statements at level 5–6",
    "negatives_right": "faulty documents stopped",
    "positives_right": "true documents shipped, in any wording",
    "documents_false_block": "true documents stopped, or lost to an error",
    "reworded_shipped": "true documents shipped, once reworded",
}
LEADING = {
    "clean_shipped": "true reports ship",
    "faulty_shipped": "faulty reports ship",
    "claims_verified": "claims in true reports are verified",
    "told_apart": "faults are caught while their true wording passes",
}
"""The figures that open a result, each as it reads after "3 of 4"."""
LOWER_IS_BETTER = ("false_block", "false_alarm", "documents_false_block", "faulty_shipped")
HEADLINE = "headline"
STOPS_EVERYTHING = "No true report ships, so it proves little that the faulty ones are stopped."

_OF_EXTRACTION = {
    "negatives_right": "texts with no claim, in which none was found",
    "positives_right": "texts with a claim, in which one was found",
}
_BALANCED = "balanced_accuracy"
_FLOORED = (HEADLINE, _BALANCED, *(name for name in MEANINGS if name not in LOWER_IS_BETTER))
_Twin = tuple[str, int | str | None]


@dataclass
class Kind:
    """How often one kind of fault is caught."""

    by_claim: Rate = field(default_factory=Rate)
    by_document: Rate = field(default_factory=Rate)


class Tally:
    """The figures of some cases. It keeps only each one's time and tokens, and a flag for each twin."""

    def __init__(self) -> None:
        self.n = self.errors = 0
        self.failures = 0
        """The errors that were the checker's own fault."""
        self.kinds = defaultdict[str, Kind](Kind)
        self.levels = {level: Rate() for level in Level}
        """Levels 1 and 2 are right on a true statement, the others on a false one."""
        self.stages = Counter[Stage]()
        self.seconds, self.tokens = array("d"), array("d")
        self.meanings = MEANINGS
        self._rates = {name: Rate() for name in MEANINGS}
        self._verified: dict[_Twin, bool] = {}
        self._caught = defaultdict[_Twin, Rate](Rate)

    @property
    def rates(self) -> dict[str, Rate]:
        """Those that this suite measures."""
        return {name: rate for name, rate in self._rates.items() if rate.n}

    @property
    def leading(self) -> dict[str, Rate]:
        """The few to read first."""
        return {name: self._rates[name] for name in LEADING if self._rates[name].n}

    @property
    def stops_everything(self) -> bool:
        """Whether there are true and faulty documents, and none of either ships."""
        rates = self._rates["clean_shipped"], self._rates["faulty_shipped"]
        return all(rate.n and not rate.hits for rate in rates)

    @property
    def figures(self) -> dict[str, float | None]:
        """In percent. None is a figure that this suite does not measure."""
        both = balanced(self._rates["positives_right"], self._rates["negatives_right"]) or (None, None)
        percents = {name: rate.percent for name, rate in self._rates.items()}
        return percents | {_BALANCED: both[0], "plus_minus": both[1]}

    @property
    def headline(self) -> str:
        """A figure that neither passing everything nor blocking everything can earn."""
        return "told_apart" if self._rates["told_apart"].n else _BALANCED

    @property
    def false_blocks(self) -> tuple[Rate, Rate]:
        """By claim, and by document."""
        return self._rates["false_block"], self._rates["documents_false_block"]

    @property
    def costs(self) -> dict[str, dict[str, float]]:
        """For each document."""
        return {"seconds": _spread(self.seconds), "tokens": _spread(self.tokens)}

    def shortfalls(self, floors: Mapping[str, float]) -> list[str]:
        found = []
        for name, floor in checked_floors(floors).items():
            name = self.headline if name == HEADLINE else name
            if (figure := self.figures[name]) is None:
                found.append(f"This suite does not measure {name}, so it cannot reach {floor:g}.")
            elif figure < floor:
                found.append(f"{name} is {figure:g}, under {floor:g}.")
        return found

    def as_json(self) -> dict[str, Any]:
        kinds = sorted(self.kinds.items())
        return {
            "n": self.n,
            "errors": self.errors,
            "true_n": self._rates["verified"].n,
            "false_n": self._rates["caught"].n,
            HEADLINE: self.headline,
            **self.figures,
            "missed": {name: missed for name, kind in kinds if (missed := kind.by_claim.opposite.hits)},
            "rates": {name: rate.as_json() for name, rate in self.rates.items()},
            "kinds": {name: {by: rate.as_json() for by, rate in vars(kind).items()} for name, kind in kinds},
            "levels": {str(level.value): rate.as_json() for level, rate in self.levels.items()},
            "stages": dict(self.stages.most_common()),
            "per_document": self.costs,
        }

    def add(self, outcome: Outcome) -> None:
        whole, parts, report = document(outcome), statements(outcome), outcome.report
        self.n += 1
        self.errors += report is None
        self.failures += outcome.checker_failed
        self.seconds.append(outcome.seconds)
        self.tokens.append(report.usage.input_tokens + report.usage.output_tokens if report else 0)
        self.stages.update(miss.stage for miss in misses(outcome))
        self._rates["positives_right" if whole.is_true else "negatives_right"].add(whole.is_right)
        if outcome.case.checkworthy is not None:
            self.meanings = MEANINGS | _OF_EXTRACTION
            return
        if whole.is_true:
            self._rates["documents_false_block"].add(not whole.ships)
            self._rates["clean_shipped" if outcome.case.is_clean else "reworded_shipped"].add(whole.ships)
            for claim in whole.claims if outcome.case.is_clean else ():
                self._rates["claims_verified"].add(claim.level in (Level.VERIFIED, Level.LIKELY_ACCURATE))
        else:
            self._rates["faulty_shipped"].add(whole.ships)
        for kind in {part.span.kind for part in parts if not part.is_true}:
            self.kinds[kind].by_document.add(whole.is_right)
        for part in parts:
            self._add_statement(part)
        for part in parts or [whole]:
            if part.level:
                self.levels[Level(part.level)].add(part.is_true == (part.level <= Level.LIKELY_ACCURATE))

    def pair_twins(self) -> None:
        """Works out `told_apart`. That waits for the last outcome, since a twin may come after its fault."""
        twins = self._caught.keys() & self._verified.keys()
        hits = sum(self._caught[twin].hits for twin in twins if self._verified[twin])
        self._rates["told_apart"] = Rate(hits, sum(self._caught[twin].n for twin in twins))

    def _add_statement(self, part: Statement) -> None:
        case, is_refuted = part.outcome.case, part.level >= Level.LIKELY_INACCURATE
        twin, has_mark = (case.group, part.span.mark), part.span.mark is not None
        if part.is_true:
            self._rates["verified"].add(part.is_right)
            self._rates["false_block"].add(part.is_blocked)
            self._rates["false_alarm"].add(is_refuted)
            if has_mark and case.is_clean:
                self._verified[twin] = part.is_right
        else:
            self._rates["caught"].add(part.is_right)
            self._rates["refuted"].add(part.is_right and is_refuted)
            self.kinds[part.span.kind].by_claim.add(part.is_right)
            if has_mark:
                self._caught[twin].add(part.is_right)


class Scores(Tally):
    """The figures of a whole run, and in `by_origin` those of each origin apart, the most telling first."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        super().__init__()
        parts = defaultdict[Origin, Tally](Tally)
        for outcome in outcomes:
            self.add(outcome)
            parts[outcome.case.origin].add(outcome)
        self.by_origin = {origin: parts[origin] for origin in Origin if origin in parts}
        for tally in (self, *parts.values()):
            tally.pair_twins()

    def caution(self, origin: Origin) -> str | None:
        """What to say beside an origin's figures. Only the first of them says how to get better ones."""
        return origin.caution if origin is next(iter(self.by_origin)) else origin.weakness

    def lead(self) -> dict[str, Any]:
        """What opens the JSON: the share of true reports that ship, for the most telling origin."""
        origin, first = next(iter(self.by_origin.items()))
        shipped = first.rates.get("clean_shipped")
        return {
            "true_reports_shipped": shipped and shipped.as_json(),
            "origin": origin.value,
            "caution": origin.caution,
            "by_origin": {name.value: tally.as_json() for name, tally in self.by_origin.items()},
        }


def checked_floors(floors: Mapping[str, float]) -> Mapping[str, float]:
    for name, floor in floors.items():
        if name not in _FLOORED:
            raise InputError(f'"{name}" cannot have a floor. Choose from {", ".join(_FLOORED)}.')
        if not 0 <= floor <= 100:
            raise InputError(f"The floor for {name} is {floor:g}. Give a percentage from 0 to 100.")
    return floors


def _spread(values: Iterable[float]) -> dict[str, float]:
    ordered = sorted(values) or [0.0]
    count = len(ordered)
    figures = {
        "mean": sum(ordered) / count,
        "median": (ordered[count // 2] + ordered[(count - 1) // 2]) / 2,
        "p95": ordered[(95 * count - 1) // 100],
        "most": ordered[-1],
        "total": sum(ordered),
    }
    return {name: round(figure, 2) for name, figure in figures.items()}
