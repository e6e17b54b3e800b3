"""The source lane's front door."""

from collections.abc import Callable, Sequence
from datetime import date

from secondsource.agent.checks.preflight.attestation import Attestation
from secondsource.agent.engines.local.sources import verdicts
from secondsource.agent.engines.local.sources.evidence import Evidence
from secondsource.agent.engines.local.sources.judge import Assessment, LocalJudge, decide
from secondsource.agent.engines.local.sources.question import Question, ask
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Verdict
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.text.terms import terms


class SourceLane:
    """Judges claims against a fixed set of sources, which are indexed once.

    Args:
        entailment: The model for a language: the English one for "en", and otherwise the multilingual one.
    """

    def __init__(self, sources: Sequence[Source], entailment: Callable[[str], Entailment]) -> None:
        self._evidence = Evidence(sources)
        self._attestation = Attestation(sources)
        self._local = LocalJudge(entailment)

    def verify(self, claims: Sequence[Claim], text: str, lang: str, today: date) -> list[Verdict]:
        """A verdict for each claim of `text`."""
        return [decide(assessment) for assessment in self.assess(claims, text, lang, today, in_full=False)]

    def denials(self, asides: Sequence[Claim], text: str, today: date) -> dict[Claim, Verdict]:
        """A verdict for each of these English remarks that a source goes against."""
        questions = [ask(aside, text, "en", today, self._evidence) for aside in asides]
        found = zip(asides, self._local.denials(questions), strict=True)
        return {aside: verdicts.denied_remark(passage) for aside, passage in found if passage}

    def assess(
        self, claims: Sequence[Claim], text: str, lang: str, today: date, in_full: bool = True
    ) -> list[Assessment]:
        """All that the local judge measures before it decides. Its weights are fitted to this."""
        questions = [ask(claim, text, lang, today, self._evidence) for claim in claims]
        assessments = [Assessment(question, self._unattested(question)) for question in questions]
        self._local.assess(assessments, in_full)
        return assessments

    def _unattested(self, question: Question) -> list[str]:
        """Names only: dates are compared with the passages, and an event can be put in other words."""
        names = self._attestation.unattested_names(question.text, question.lang, question.today)
        return [name for name in names if terms(name, question.lang)]
