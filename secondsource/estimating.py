"""What a check would cost, found by running it with a stand-in for the model, and without the web."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Self

from secondsource.agent.engines.model.asking import Asker, reply_cache
from secondsource.agent.engines.model.privacy import ask_if_public
from secondsource.agent.engines.model.providers.services import may_cut_prompts
from secondsource.agent.engines.model.stand_in import StandIn
from secondsource.checker import Checker
from secondsource.evidence import Named
from secondsource.schemas.base import Value
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.schemas.report import Usage
from secondsource.schemas.settings import ProviderSettings, Settings

_SEARCHES_A_CLAIM = 2


class Estimate(Value):
    """For a first check. The requests in which a model reads web pages are not counted."""

    model: str | None
    """None under the local engine."""
    requests: int
    input_tokens: int
    output_tokens: int
    budget: int | None
    within_budget: bool
    most_web_searches: int
    most_web_pages: int
    """That those searches lead to."""


class Estimator:
    """Reads the evidence as a checker does. It is given no web, profile or state, so it can send nothing.

    Args:
        model: None for the local engine.
        checks_claims: False where a profile runs only its own rules.
    """

    def __init__(
        self, named: Named, model: ProviderSettings | None, settings: Settings, checks_claims: bool = True
    ) -> None:
        self._named, self._model, self._web = named, model, settings.web
        self._checks_claims = checks_claims
        self._stand_in = StandIn()
        self._checker = Checker(
            named.brains,
            db=named.databases,
            sources=named.sources,
            records=named.records,
            engine=None if model else "local",
            model=self._stand_in if model else None,
            settings=settings,
            use_cache=False,
        )

    def check(
        self,
        text: str,
        today: date | None = None,
        lang: str | None = None,
        produced_by: Sequence[Production] = (),
        claims: Sequence[GivenClaim] = (),
    ) -> Estimate:
        named = self._named
        self._stand_in.checks.clear()
        if named and not (self._checks_claims and (self._model or named.web)):
            return self._estimate(0)
        if named.web and not (self._model and replace(named, web=False)):
            report = self._checker.extract(text, today=today, lang=lang)
        else:
            # With no evidence, this refuses as the check would.
            report = self._checker.check(text, today=today, lang=lang, produced_by=produced_by, claims=claims)
        if named.web and self._model:
            asker = Asker(self._stand_in, reply_cache(self._stand_in.identity, is_on=False))
            ask_if_public(report.claims, text, self._web.public_names, asker)
        return self._estimate(_SEARCHES_A_CLAIM * len(report.claims) if named.web else 0)

    def extract(self, text: str, today: date | None = None, lang: str | None = None) -> Estimate:
        self._stand_in.checks.clear()
        if self._model:
            self._checker.extract(text, today=today, lang=lang)
        return self._estimate(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._checker.close()

    def _estimate(self, searches: int) -> Estimate:
        # A document in several languages takes one check for each.
        checks, model = self._stand_in.checks, self._model
        if model and may_cut_prompts(model):
            # Each prompt is counted a second time, padded by the length of its reply.
            checks = [
                each + Usage(requests=each.requests, input_tokens=each.input_tokens + each.output_tokens)
                for each in checks
            ]
        total = sum(checks, Usage())
        dearest = max((each.input_tokens + each.output_tokens for each in checks), default=0)
        return Estimate(
            model=model.name if model else None,
            requests=total.requests,
            input_tokens=total.input_tokens,
            output_tokens=total.output_tokens,
            budget=model.budget if model else None,
            within_budget=model is None or dearest <= model.budget,
            most_web_searches=searches,
            most_web_pages=searches * self._web.results,
        )
