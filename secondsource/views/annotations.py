"""What a check found, as remarks on the lines of a file. SARIF and GitHub's commands both print these."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from secondsource.agent.gate import is_unread
from secondsource.document_files import DocumentFile
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level
from secondsource.views import wording

_LINES = re.compile(r"(?:^Lines?|, line) (\d+)(?: and \d+)?$")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")


class Rule(Enum):
    """A kind of remark: its title, and what to do about it."""

    FALSE_CLAIM = "False claim", "Correct it to match the evidence, or remove it."
    LIKELY_INACCURATE = "Likely inaccurate claim", "Correct it or remove it, or update the evidence."
    DISPUTED = "Disputed claim", "Settle the conflict in the evidence, or remove the claim."
    UNVERIFIED = "Unverified claim", "Add evidence for it, say it more exactly, or remove it."
    NOT_READ = "Claim that was not read", "Reword it as one plain statement, or have a model read it."
    UNCHECKED = "Unchecked claim", "Mend what kept it from being checked, and check again."
    CLAIM = "Claim that needs attention", "The evidence bears it out, but the message names another fault."
    DOCUMENT = "Fault in the document", "It concerns no single claim. The message says what to change."
    PROFILE = "Breach of the publishing profile", "Change the text to follow the profile's rule."
    NO_REPORT = "Document that was not checked", "Mend what the message names, and check again."

    @property
    def id(self) -> str:
        return self.name.lower().replace("_", "-")

    @property
    def title(self) -> str:
        return self.value[0]

    @property
    def advice(self) -> str:
        return self.value[1]


_RULE_OF_LEVEL: dict[Level | None, Rule] = {
    Level.FALSE: Rule.FALSE_CLAIM,
    Level.LIKELY_INACCURATE: Rule.LIKELY_INACCURATE,
    Level.DISPUTED: Rule.DISPUTED,
    Level.UNVERIFIED: Rule.UNVERIFIED,
}


class Position(NamedTuple):
    """Both count from 1: lines as git does, and columns in UTF-16 units, as editors do."""

    line: int
    column: int


class Region(NamedTuple):
    start: Position
    end: Position
    """Just after its last character."""


class Replacement(NamedTuple):
    region: Region
    text: str
    description: str


@dataclass(frozen=True)
class Annotation:
    rule: Rule
    level: Literal["error", "note"]
    """Whatever keeps the gate shut is an error."""
    message: Sequence[str]
    """Its lines."""
    subject: str
    """What it is about, in a form that edits elsewhere leave alone."""
    regions: Sequence[Region] = ()
    """Empty if it concerns the whole file, or the file has no such lines."""
    fix: Replacement | None = None


@dataclass(frozen=True)
class Annotated:
    """All that is to be said of one document."""

    path: Path | None
    """From the root of its repository. None for standard input."""
    annotations: Sequence[Annotation]
    warnings: Sequence[str] = ()

    @classmethod
    def of(cls, report: Report, file: DocumentFile) -> "Annotated":
        """One annotation for each finding, gravest first, then one for each unchecked claim."""
        notes = report.profile.notes if report.profile else ()
        return cls(_in_repository(file.path), list(_Annotator(report, file)), [*notes, *report.warnings])

    @classmethod
    def failed(cls, path: Path | None, error: str) -> "Annotated":
        return cls(_in_repository(path), [Annotation(Rule.NO_REPORT, "error", [error], "")])

    @property
    def name(self) -> str:
        return self.path.as_posix() if self.path else "Standard input"


def _in_repository(given: Path | None) -> Path | None:
    """Where there is no repository, from the working folder. Outside both, a path is absolute."""
    if given is None:
        return None
    path, here = Path(os.path.realpath(given)), Path.cwd().resolve()
    roots = [each for each in (here, *here.parents, *path.parents) if os.access(each / ".git", os.F_OK)]
    return next((path.relative_to(root) for root in (*roots, here) if path.is_relative_to(root)), path)


class _Annotator:
    def __init__(self, report: Report, file: DocumentFile) -> None:
        self._report, self._file = report, file
        self._claims: dict[int | None, CheckedClaim] = {claim.number: claim for claim in report.claims}
        self._cure_for_unread = wording.tasks(report).cure

    def __iter__(self) -> Iterator[Annotation]:
        yield from map(self._of_finding, self._report.findings)
        for cause, claims in wording.unchecked_by_cause(self._report).items():
            for claim in claims:
                message = [f"“{claim.text}” was not checked. {cause}"]
                yield Annotation(Rule.UNCHECKED, "error", message, claim.id, self._regions([claim]))

    def _of_finding(self, finding: Finding) -> Annotation:
        claim = self._claims.get(finding.claim)
        rule = _rule(finding, claim)
        places = finding.places or ([claim] if claim else self._line_named(finding))
        regions, edit = self._regions(places), finding.edit
        where = "" if regions else self._in_words(finding)
        message = [
            f"{finding.id} {finding.severity}{f' ({where})' if where else ''}: {finding.problem}",
            *([f"Asked: {claim.question}"] if claim and claim.question else []),
            f"Fix: {self._cure_for_unread if rule is Rule.NOT_READ else finding.fix}",
            *([f"Edit: {wording.proposal(edit)}"] if edit else []),
        ]
        # A finding's number, and the counts in its problem, change as others are mended.
        quoted = " ".join(self._file.text[each.start : each.end] for each in places)
        subject = claim.id if claim else " ".join((quoted or re.sub(r"\d+", "", finding.problem)).split())
        level: Literal["error", "note"] = "note" if finding.severity == "P2" else "error"
        return Annotation(rule, level, message, subject, regions, self._replacement(edit))

    def _line_named(self, finding: Finding) -> list[Stretch]:
        if not (named := _LINES.search(finding.location)):
            return []
        lines = islice(_LINE.finditer(self._file.text), int(named[1]) - 1, int(named[1]))
        return [Stretch(start=line.start(1), end=line.end(1)) for line in lines]

    def _in_words(self, finding: Finding) -> str:
        """The lines of Word and PDF are those of our Markdown, which their reader cannot find."""
        return _LINES.sub("", finding.location) if self._file.is_laid_out else finding.location

    def _replacement(self, edit: Edit | None) -> Replacement | None:
        if edit and (regions := self._regions([Stretch(start=edit.start, end=edit.end)])):
            return Replacement(regions[0], edit.now, wording.proposal(edit))
        return None

    def _regions(self, places: Sequence[Stretch]) -> list[Region]:
        if self._file.path is None or self._file.is_laid_out:
            return []
        return [Region(self._position(each.start), self._position(each.end)) for each in places]

    def _position(self, at: int) -> Position:
        text = self._file.text
        before = text[text.rfind("\n", 0, at) + 1 : at]
        return Position(text.count("\n", 0, at) + 1, len(before.encode("utf-16-le")) // 2 + 1)


def _rule(finding: Finding, claim: CheckedClaim | None) -> Rule:
    if claim is None:
        return Rule.DOCUMENT if re.fullmatch(r"FC\d+", finding.id) else Rule.PROFILE
    if is_unread(finding, claim):
        return Rule.NOT_READ
    return _RULE_OF_LEVEL.get(claim.level, Rule.CLAIM)
