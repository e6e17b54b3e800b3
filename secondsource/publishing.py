"""What surrounds the flow: structured content, operators' decisions, a profile's rules and the audit log."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from secondsource.agent.checks.profiles.structured import blank_report, check_content
from secondsource.agent.claims.given import find_quote
from secondsource.agent.flow import Flow
from secondsource.agent.inputs import Evidence, Request
from secondsource.decisions import Decisions, honoured
from secondsource.evidence import Place
from secondsource.html_documents import checked_as_markdown
from secondsource.schemas.claim import GivenClaim, Production
from secondsource.schemas.profile import Profile
from secondsource.schemas.report import Report
from secondsource.schemas.settings import Settings
from secondsource.tools.documents.structured import Content

_Quoting = TypeVar("_Quoting", GivenClaim, Production)


class Publishing:
    def __init__(self, settings: Settings, profile: Place | None, state: Place | None) -> None:
        self._settings = settings
        self.state = None if state is None else Path(state)
        self.profile: Profile | None = None
        if profile is not None:
            from secondsource.profile_files import load_profile

            self.profile = load_profile(profile)

    def check(self, request: Request, is_lang_given: bool, flow: Flow, evidence: Evidence) -> Report:
        def check_markdown(text: str) -> Report:
            content = Content.of(text, request.lang if is_lang_given else None)
            if self.profile is None:
                return self._claims_checked(content, request, flow, evidence)
            return self._under(self.profile, content, request, flow, evidence)

        report = checked_as_markdown(request.text, check_markdown)
        if request.caller.is_logged:
            self.log(report, request.text, request.caller.page, request.caller.writer)
        return report

    def log(self, report: Report, text: str, page: str, writer: str, round: int = 1) -> None:
        if self.state:
            from secondsource.audit import AuditLog

            log = AuditLog(self.state, self._settings.audit)
            log.record(report, text, page, self.profile.name if self.profile else "", round, writer)
            log.flush()

    def _under(
        self, profile: Profile, content: Content, request: Request, flow: Flow, evidence: Evidence
    ) -> Report:
        from secondsource.agent.checks.profiles.applying import apply_profile, freshness_under

        evidence = replace(evidence, freshness=freshness_under(profile, evidence.freshness))
        report = blank_report(content, flow.engine.name)
        if profile.check_claims:
            report = self._claims_checked(content, request, flow, evidence)
        held = evidence.holdings
        return apply_profile(profile, content, report, held.sources, held.stores, evidence.reader.today)

    def _claims_checked(self, content: Content, request: Request, flow: Flow, evidence: Evidence) -> Report:
        def check(prose: str, lang: str) -> Report:
            made, given = _about(prose, request.produced_by, content), _about(prose, request.claims, content)
            part = replace(request, text=prose, lang=lang, produced_by=made, claims=given)
            report = flow.check(part, evidence)
            if report.decision != "block":
                return report
            from secondsource.agent.mending.proposing import with_edits

            return with_edits(report, prose, lang, evidence.reader)

        report = check_content(content, check)
        return honoured(report, content.text, Decisions(self.state)) if self.state else report


def _about(prose: str, entries: Sequence[_Quoting], content: Content) -> list[_Quoting]:
    """Without those that quote another language's prose. One that quotes nothing is left to be refused."""

    def is_elsewhere(quote: str) -> bool:
        return not find_quote(quote, prose) and any(find_quote(quote, other.text) for other in content.prose)

    return [entry for entry in entries if not (entry.quote and is_elsewhere(entry.quote))]
