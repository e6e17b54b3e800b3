"""A document as its decisions leave it, and the report on that text."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from secondsource.agent.approvals import fingerprint
from secondsource.agent.mending.applying import apply_edits
from secondsource.decisions import Decision
from secondsource.review.edits import placed, words_digest
from secondsource.review.questions import Question, questions
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import CheckedClaim
from secondsource.views.wording import counted

_DID = {"confirm": "confirmed", "dismiss": "found no claim in"}


@dataclass(frozen=True)
class Draft:
    """The working copy of a document."""

    original: str
    history: Sequence[Decision]

    @cached_property
    def digest(self) -> str:
        return words_digest(self.original)

    @property
    def last(self) -> int:
        """The id of its latest decision, or 0."""
        return self.history[-1].id if self.history else 0

    @property
    def standing(self) -> list[Decision]:
        return [each for each in self.history if each.action != "undo" and not each.undone]

    @property
    def changes(self) -> list[Decision]:
        """The edits and cuts that stand, and that were made to these very words."""
        return [each for each in self.standing if each.edits and each.original == self.digest]

    @property
    def sources(self) -> tuple[str, ...]:
        """Those that were added, and are still there."""
        return tuple(each.source for each in self.standing if each.source and Path(each.source).exists())

    @property
    def undoable(self) -> list[Decision]:
        """An edit rests on those before it, so only the last may go."""
        return [each for each in self.standing if not each.edits or each in self.changes[-1:]]

    @cached_property
    def text(self) -> str:
        text = self.original
        for change in self.changes:
            text = apply_edits(text, [placed(edit, text) for edit in change.edits])
        return text


@dataclass(frozen=True)
class Review:
    """A draft with its report."""

    draft: Draft
    report: Report
    borrowed: Sequence[Decision]
    """Decisions that it rests on, and that were made in other documents."""
    cautions: Sequence[str] = ()
    """What the operator should know of how it was checked."""

    @cached_property
    def questions(self) -> list[Question]:
        return questions(self.report, self.draft.text)

    @property
    def seen(self) -> str:
        """It changes with anything that would make an open form mean something else."""
        state = f"{self.draft.digest} {self.draft.last} {self.report.model_dump_json()}"
        return hashlib.sha256(state.encode()).hexdigest()

    @property
    def notices(self) -> list[str]:
        draft, current = self.draft, {fingerprint(claim) for claim in self.report.claims}
        wordings = {question.wording for question in self.questions if question.standing == "open"}
        notices = [
            f"{each.who} {_DID[each.action]} “{each.claim}”, but the claim or its evidence has changed since."
            for each in draft.standing
            if each.fingerprints and each.claim in wordings and current.isdisjoint(each.fingerprints)
        ]
        unasked = {
            claim.text.strip().removesuffix(".") for claim in self.report.claims if not claim.question_by
        }
        notices += (
            f"{each.who} gave the question for “{each.claim}”, but it no longer applies. Give it again."
            for each in draft.standing
            if each.question and each.claim in wordings & unasked
        )
        notices += self.cautions
        notices += (
            f"The added source {each.source} is gone, and no longer counts. "
            f"Restore it, or undo decision {each.id}."
            for each in draft.standing
            if each.source and each.source not in draft.sources
        )
        if stranded := sum(bool(each.edits) for each in draft.standing) - len(draft.changes):
            notices.append(
                f"Not applied, as the file has changed since: {counted(stranded, 'earlier edit')}."
            )
        if draft.changes:
            notices.append("This is a working copy with your edits. They are never written to the original.")
        return notices + [f"A later check needs --source {source}" for source in draft.sources]

    def claim(self, name: str) -> CheckedClaim:
        """The one that is named, of those that a question has."""
        claims = self.question(name).claims
        if not claims:
            raise InputError(f"{name} is about the text itself, and not about a claim. Change the text.")
        return next((each for each in claims if name in (str(each.number), each.id)), claims[0])

    def question(self, name: str) -> Question:
        """By a claim's number or id, or by a finding's id."""
        for question in self.questions:
            names = [each for claim in question.claims for each in (str(claim.number), claim.id)]
            if name in names or name in (finding.id for finding in question.findings):
                return question
        raise InputError(f'There is no claim or finding "{name}". `secondsource decide list` names them.')
