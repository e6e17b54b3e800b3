"""The table lane as the local engine meets it: one store, and the text as read against it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from secondsource.agent.engines.local.tables.document import TableDocument, reaches_past
from secondsource.agent.engines.local.tables.lane import settle
from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.wide import held_to_unopened
from secondsource.agent.inputs import Extraction, Given
from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.graphstore.tables.store import Store
from secondsource.graphstore.tables.wide_store import WideStore
from secondsource.schemas.claim import AsideReason, Claim, Production, SetAside, Stretch
from secondsource.schemas.lessons import Definition
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import Reason, Verdict
from secondsource.tools.cancelling import stop_if_cancelled
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.stretches import Stretches


class GivenTables:
    """Good for one version of the store."""

    def __init__(
        self, store: Store, english: English, settings: TableSettings, definitions: Sequence[Definition] = ()
    ) -> None:
        self.schema, self.definitions = store.schema, definitions
        self._lexicon = Lexicon(store, english, settings, definitions)

    def speaks_of(self, text: str) -> bool:
        """Whether some word is the name of one of the store's tables, or of its takings."""
        return self._lexicon.speaks_of(text)

    def read(self, text: str, today: date) -> TableDocument:
        return TableDocument(text, self._lexicon, today)


def verify(
    made_by: Mapping[Claim, Sequence[Production]], given: Given, document: TableDocument
) -> dict[Claim, Verdict]:
    """A verdict for each claim in `made_by`. The planner is never shown how a claim was made."""
    deriver = TableDeriver(document.lexicon.store, document.today)
    verdicts = {}
    for claim, productions in made_by.items():
        stop_if_cancelled()
        theirs = (
            each for each in given.get((claim.start, claim.end), ()) if isinstance(each, TableAssertion)
        )
        plan = document.plan_for(claim, min(theirs, key=repr, default=None))
        verdict = settle(plan, deriver, [each.query for each in productions if each.method == "sql"])
        if verdict.reason is Reason.NOT_COVERED:
            # No hedge excuses a figure or name that the tables do not bear out.
            verdict = verdict.model_copy(update={"unattested": claim.answers})
        if isinstance(deriver.store, WideStore):
            verdict = held_to_unopened(deriver.store, claim, verdict)
        verdicts[claim] = verdict
    return verdicts


def with_table_claims(by_code: Extraction, document: TableDocument) -> Extraction:
    """Each sentence that was read in full is one claim, and notes on scope are set aside."""
    text, read, notes = document.text, document.claims, document.notes
    whole = Stretches([*read, *notes])

    def is_replaced(part: Stretch) -> bool:
        return any(not reaches_past(text, part, each) for each in whole.overlapping(part))

    claims = [*(each for each in by_code.claims if not is_replaced(each)), *read]
    # What sounds like an opinion or a title is none, if the tables could settle it.
    claims += Stretches(claims).clear_of(document.unread)
    asides = Stretches(claims).clear_of(each for each in by_code.set_aside if not is_replaced(each))
    asides += [
        SetAside(
            start=each.start, end=each.end, text=text[each.start : each.end], reason=AsideReason.RHETORIC
        )
        for each in notes
    ]
    return replace(
        by_code,
        claims=tuple(sorted(claims, key=lambda claim: claim.start)),
        set_aside=tuple(sorted(asides, key=lambda aside: aside.start)),
    )
