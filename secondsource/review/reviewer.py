"""One document under review: its working copy, its latest report, and the operator's actions.

Nothing is held here that the store lacks, so a restart, a command and a page all see the same review.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from secondsource.agent.approvals import fingerprint
from secondsource.agent.mending.applying import apply_edits
from secondsource.decisions import Decision, Decisions, honoured
from secondsource.lessons.lane import Trial
from secondsource.lessons.reach import used_by
from secondsource.origins import Origin
from secondsource.review.drafts import Draft, Review
from secondsource.review.edits import kept
from secondsource.review.passages import Passages
from secondsource.review.questions import Question
from secondsource.review.surroundings import Surroundings
from secondsource.schemas.edit import Edit
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import PossibleReading
from secondsource.tools.documents.sources.load import load_sources
from secondsource.tools.files import write_atomically
from secondsource.tools.text.words import words
from secondsource.views.wording import counted


class Subject(Protocol):
    """A document and its evidence. `added` are the sources that were added in review."""

    name: str
    """What its decisions are kept under."""
    title: str
    checked_at: str = ""
    """When its latest report was made, in ISO 8601."""

    @property
    def remembered(self) -> Origin | None:
        """The evidence that a run remembers, if that is what it is checked against."""
        return None

    def read(self) -> str: ...

    def check(self, text: str, added: Sequence[str]) -> Report: ...

    def surroundings(self, added: Sequence[str]) -> Surroundings: ...

    def try_question(self, text: str, added: Sequence[str], trial: Trial) -> None:
        """Checks the text once more, with a question on trial. That check is not kept."""
        raise InputError("This review cannot check again, so it cannot put another question.")

    def is_outdated(self, added: Sequence[str]) -> bool:
        """Whether the evidence has changed since its latest report."""
        return False

    def expire(self) -> None:
        """The next `check` may not give a stored report."""
        return

    def notices(self) -> list[str]:
        return []

    def keep(self, review: Review) -> None:
        """Records where the review stands, for the inbox and for the agent that waits."""
        return


class Reviewer:
    """For one thread at a time. An action that takes a `Review` is refused if another has overtaken it."""

    def __init__(self, subject: Subject, state: Path, who: str) -> None:
        self.subject, self.document, self.who = subject, subject.name, who
        self._state = state
        self._decisions = Decisions(state)
        self._reports: dict[tuple[str, tuple[str, ...]], Report] = {}
        """By the text and the added sources."""

    def draft(self) -> Draft:
        return Draft(self.subject.read(), self._decisions.history(self.document))

    def review(self, *, afresh: bool = False) -> Review:
        """It is checked again only where the text or its evidence has changed, or `afresh`."""
        draft = self.draft()
        if afresh or self.subject.is_outdated(draft.sources):
            self._expire()
        report = self._honoured(draft)
        made = self._decisions.confirming(fingerprint(each) for each in report.claims if each.approval)
        made += used_by(report, self._decisions.lessons())
        borrowed = [each for each in made if each.document != self.document]
        review = Review(draft, report, borrowed, self.subject.notices())
        self.subject.keep(review)
        return review

    def confirm(self, review: Review, name: str, why: str) -> Decision:
        question = review.question(name)
        if question.refusal:
            raise InputError(f"“{question.wording}” cannot be confirmed. {question.refusal}")
        fingerprints = tuple(dict.fromkeys(map(fingerprint, question.claims)))
        return self._record(review.draft, "confirm", why, claim=question.wording, fingerprints=fingerprints)

    def dismiss(self, review: Review, name: str, why: str) -> Decision:
        """Records that what was taken for a claim is none. It holds as a confirmation does."""
        question = review.question(name)
        if question.refusal:
            raise InputError(f"“{question.wording}” cannot be set aside. {question.refusal}")
        fingerprints = tuple(dict.fromkeys(map(fingerprint, question.claims)))
        reason = why.strip() or "Not a claim."
        return self._record(
            review.draft, "dismiss", reason, claim=question.wording, fingerprints=fingerprints
        )

    def ask(self, review: Review, name: str, sql: str, why: str) -> Decision:
        """Puts the operator's SQL in place of the engine's question."""
        if not sql.strip():
            raise InputError("The query is empty. Write one SELECT that works out what the claim states.")
        trial = Trial(review.claim(name), PossibleReading(question="", value="", query=sql.strip()))
        return self._teach(review, "ask", trial, why.strip() or "Corrected in review.")

    def choose(self, review: Review, name: str, number: int, why: str, term: str | None = None) -> Decision:
        """Says which of a claim's readings is meant. With a `term`, later checks take it to mean that."""
        claim = review.claim(name)
        if not 0 < number <= len(claim.readings):
            has = counted(len(claim.readings), "reading")
            raise InputError(f"Say which reading is meant, by its number: claim {claim.number} has {has}.")
        trial = Trial(claim, claim.readings[number - 1], term)
        action = "choose" if term is None else "define"
        return self._teach(review, action, trial, why.strip() or "Chosen in review.")

    def edit(self, review: Review, name: str, wording: str, why: str, place: int = 1) -> Decision:
        """Rewords the sentence that holds a claim, wherever that same sentence stands."""
        question = review.question(name)
        if not 0 < place <= len(question.wordings):
            has = counted(len(question.wordings), "sentence")
            raise InputError(f"There is no place {place} to edit: {name} has {has}.")
        was = question.wordings[place - 1].text
        if not wording.strip() or wording.split() == was.split():
            raise InputError("The new wording is empty or unchanged. Reword the sentence, or cut it.")
        passages = Passages(review.draft.text)
        edits = [passages.reworded(each, wording.strip()) for each in question.passages if each.text == was]
        return self._change(review, question, "edit", edits, why.strip() or "Reworded in review.")

    def accept(self, review: Review, name: str, why: str) -> Decision:
        """Makes the edit that the report suggests."""
        question = review.question(name)
        if not question.suggestions:
            raise InputError(f"The report suggests no edit for {name}. Give the new wording.")
        reason = why.strip() or f"As suggested: {question.suggestions[0].source}"
        return self._change(review, question, "edit", question.suggestions, reason)

    def cut(self, review: Review, name: str, why: str) -> Decision:
        question = review.question(name)
        if not question.cuts.edits:
            harm = question.cuts.harm or "harm the words around it"
            raise InputError(f"{name} cannot be cut, as that would {harm}. Edit it instead.")
        return self._change(review, question, "cut", question.cuts.edits, why.strip() or "Cut in review.")

    def add_source(self, review: Review, path: Path, why: str) -> Decision:
        try:
            source = str(path.expanduser().resolve(strict=True))
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"Cannot find {path}. Give a file or a folder on this machine.") from error
        if source in review.draft.sources:
            raise InputError(f"{source} has been added already. If it has changed, check again.")
        # Read and checked first: a source that cannot be used must not be recorded.
        load_sources([source])
        self._report(review.draft.text, (*review.draft.sources, source))
        return self._record(review.draft, "source", why.strip() or "Added in review.", source=source)

    def paste_source(self, review: Review, text: str, why: str) -> Decision:
        """The text is kept as a file whose name says who brought it, since receipts show that name."""
        if not text.strip():
            raise InputError("The source is empty. Give a file, or paste its text.")
        name = "-".join(["pasted-by", *words(self.who)[:4], hashlib.sha256(text.encode()).hexdigest()[:12]])
        path = self._state / "sources" / f"{name}.txt"
        try:
            write_atomically(path, text)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Name another --state.") from error
        return self.add_source(review, path, why)

    def undo(self, draft: Draft, number: int | None, why: str) -> Decision:
        """By default, the latest decision that stands. It needs no check, so it works where one fails."""
        wanted = [each for each in draft.undoable if number in (None, each.id)]
        if number and not wanted:
            # An approval or a lesson holds in every document, so any may withdraw it.
            shared = (each for each in self._decisions.history() if each.fingerprints or each.question)
            wanted = [each for each in shared if each.id == number]
        if not wanted:
            choice = ", ".join(str(each.id) for each in draft.undoable)
            cure = f"Edits are undone last first. Choose from {choice}." if choice else "None stands."
            raise InputError(f"There is no such decision to undo. {cure}")
        reason = why.strip() or "Undone in review."
        return self._record(draft, "undo", reason, undoes=wanted[-1].id, claim=wanted[-1].claim)

    def _honoured(self, draft: Draft) -> Report:
        """The draft's report, with the approvals that stand now."""
        for _ in range(2):
            checked = self._report(draft.text, draft.sources)
            report = honoured(checked, draft.text, self._decisions)
            if report is checked or not checked.profile:
                return report
            # A profile's rules see the approvals, so a change to those takes one more check.
            self._expire()
        raise InputError(
            "Approvals have changed since this run. Name its profile and evidence to check again."
        )

    def _expire(self) -> None:
        self._reports.clear()
        self.subject.expire()

    def _change(
        self, review: Review, question: Question, action: str, edits: Sequence[Edit], why: str
    ) -> Decision:
        edits = Passages(review.draft.text).whole(edits)
        text = apply_edits(review.draft.text, edits)
        if not text.strip():
            raise InputError("That would leave the document empty. Edit the sentence instead.")
        # Checked first: a text that cannot be checked must not become the working copy.
        self._report(text, review.draft.sources)
        made = tuple(kept(edit, review.draft.text) for edit in edits)
        return self._record(review.draft, action, why, claim=question.wording, edits=made)

    def _teach(self, review: Review, action: str, trial: Trial, why: str) -> Decision:
        # Tried first: a question that is refused, or that settles nothing, must not be recorded.
        self.subject.try_question(review.draft.text, review.draft.sources, trial)
        if trial.question is None:
            raise InputError("A new check no longer finds that claim. Check again, then repeat it.")
        wording = trial.claim.text.strip().removesuffix(".")
        return self._record(
            review.draft, action, why, claim=wording, question=trial.question, definition=trial.definition
        )

    def _record(self, draft: Draft, action: str, why: str, **details: object) -> Decision:
        known = {"action": action, "who": self.who, "document": self.document, "original": draft.digest}
        decision = Decision.model_validate({**known, "why": why.strip(), **details})
        return self._decisions.record(decision, after=draft.last)

    def _report(self, text: str, sources: tuple[str, ...]) -> Report:
        if (text, sources) not in self._reports:
            # Only the latest is kept: the evidence may have moved on since an older one.
            self._reports = {(text, sources): self.subject.check(text, sources)}
        return self._reports[text, sources]
