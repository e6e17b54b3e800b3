"""The verdict of one audited query, as one path gives it."""

from collections.abc import Sequence

from secondsource.agent.engines.model.comparing import Comparison, compare
from secondsource.agent.engines.model.names import Names
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.verdicts import unsettled
from secondsource.schemas.verdict import Level, PossibleReading, Reason, Receipt, Verdict

_SAY_WHICH = "Say exactly what is meant, in the text or as a definition in secondsource.toml."


def verdict_of(
    query: Query, found: Comparison, names: Names, receipts: Sequence[Receipt], gives: str
) -> Verdict:
    """`gives` opens the note on what the data holds."""
    notes = tuple(filter(None, [f"{gives} {found.shown.removesuffix('.')}." * bool(found.shown), found.note]))
    stance = "confirms" if found.state == "agrees" else "contradicts"
    verdict = Verdict(
        level=Level.LIKELY_ACCURATE,
        question=query.form.question,
        receipts=tuple(each.model_copy(update={"stance": stance}) for each in receipts),
        notes=notes,
    )
    if found.state == "agrees":
        return verdict
    if found.state == "unclear":
        return unsettled(verdict, Reason.AMBIGUOUS, "", _SAY_WHICH)
    if found.state == "missing":
        # An empty result may be the query's fault, so it is no ground for an edit.
        return unsettled(verdict, Reason.CANNOT_PLAN, "" if notes else "The query finds nothing.")
    if query.form.rival and not query.rival:
        note = "It can be read in another way, for which the query failed."
        return unsettled(verdict, Reason.AMBIGUOUS, note, _SAY_WHICH)
    rival = compare(query, query.rival, names) if query.rival and not query.rival.is_empty else found
    if rival.state != "differs":
        note = f"It can be read in another way, which gives {rival.shown or 'another result'}."
        readings = both_readings(query, found, query.form.rival, rival, gives)
        return unsettled(verdict, Reason.AMBIGUOUS, note, _SAY_WHICH).model_copy(
            update={"readings": readings}
        )
    return verdict.model_copy(
        update={
            "level": Level.LIKELY_INACCURATE,
            "cure": "Use what the data gives, or remove the claim.",
            "instead": tuple((value,) for value in found.instead) if rival.shown == found.shown else (),
        }
    )


def both_readings(
    query: Query, found: Comparison, other_sql: str, other: Comparison, gives: str
) -> tuple[PossibleReading, ...]:
    """The model gives no words for a rival or second query."""
    asked = (
        (query.form.question, query.form.sql, found),
        ("What does this other query give?", other_sql, other),
    )
    return tuple(
        PossibleReading(
            question=question,
            value=f"{gives} {each.shown.removesuffix('.') or 'nothing'}.",
            holds={"agrees": True, "differs": False}.get(each.state),
            query=sql,
        )
        for question, sql, each in asked
    )
