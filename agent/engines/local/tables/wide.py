"""Opens the tables of a wide store that a text needs, and leaves open what an unopened one could change."""

import re
from collections.abc import Sequence

from secondsource.graphstore.tables.catalog import with_meanings
from secondsource.graphstore.tables.wide_store import WideStore
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Level, Reason, Verdict

_MOST_RIVALS = 12
_MOST_NAMED = 5
_PASSAGE_END = re.compile(r"(?<=[.!?])\s|\n")
_FIGURE = re.compile(r"\b[Ii]n (?P<year>\d{4})\b|\b\d[\d,.]*")
_CURE = "Name the table in the sentence, or in a definition under [tables] in secondsource.toml."


def open_for(store: WideStore, text: str, claims: Sequence[Claim]) -> None:
    """`claims` are those found in the text without the tables. Their results are hidden from the choice."""
    for claim in sorted(claims, key=lambda claim: -claim.start):
        text = text[: claim.start] + _masked(text[claim.start : claim.end], claim) + text[claim.end :]
    catalog = store.catalog
    passages = [with_meanings(each, store.settings, store.schema) for each in _PASSAGE_END.split(text)]
    store.open(catalog.with_joined(catalog.best_for(passages)))
    for passage in passages:
        best = catalog.with_joined(catalog.best_for([passage])[:1])
        store.open([*best, *catalog.rivals(best[:1], passage)[:_MOST_RIVALS]])
        store.open(catalog.rivals(best, "")[:_MOST_RIVALS])


def held_to_unopened(store: WideStore, claim: Claim, verdict: Verdict) -> Verdict:
    """The verdict, unless a table that was not opened could as well be meant."""
    if verdict.level in (None, Level.UNVERIFIED):
        return verdict
    used = {name for each in verdict.receipts if each.path == "sql" for name in store.tables_read(each.query)}
    passage = with_meanings(_masked(claim.text, claim), store.settings, store.schema)
    if not (rivals := [name for name in store.catalog.rivals(used, passage) if name not in store.opened]):
        return verdict
    note = (
        f"It could as well be about tables that were not opened, such as {', '.join(rivals[:_MOST_NAMED])}."
    )
    return verdict.model_copy(
        update={
            "level": Level.UNVERIFIED,
            "reason": Reason.AMBIGUOUS,
            "receipts": tuple(each.model_copy(update={"stance": "context"}) for each in verdict.receipts),
            "notes": (note,),
            "cure": _CURE,
            "instead": (),
            "diagnosis": None,
        }
    )


def _masked(text: str, claim: Claim) -> str:
    """Without the claim's results, and without any figure but the year of a period."""
    for answer in claim.answers:
        text = re.sub(rf"(?<!\w){re.escape(answer)}(?!\w)", " ", text)
    return _FIGURE.sub(lambda found: found["year"] or " ", text)
