"""Remembers the assertions that a caller has tried, so that it cannot try others until one matches."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from secondsource.ledger import recorded
from secondsource.schemas.base import Value
from secondsource.schemas.claim import GivenClaim
from secondsource.tools.text.words import words

# The share of the shorter quote's words that two quotes of one claim have in common, at the least.
_SAME_CLAIM = 0.75


class _Attempt(Value):
    version: Literal[1]
    claim: GivenClaim


def with_earlier_attempts(claims: Sequence[GivenClaim], state: Path) -> list[GivenClaim]:
    """The claims, and beside each any other assertion that was once given for it. These are recorded."""
    fresh = [claim for claim in claims if claim.assertion]
    if not fresh:
        return list(claims)
    entries = [_Attempt(version=1, claim=claim) for claim in fresh]
    earlier = [each.claim for each in recorded(entries, state / "assertions.jsonl", _Attempt)]
    rivals = [
        GivenClaim(quote=claim.quote, assertion=other.assertion)
        for claim in fresh
        for other in earlier
        if _is_the_same_claim(claim, other) and _question(claim) != _question(other)
    ]
    return [*claims, *rivals]


def _question(claim: GivenClaim) -> object:
    return claim.assertion and claim.assertion.model_copy(update={"answer": ""})


def _is_the_same_claim(one: GivenClaim, other: GivenClaim) -> bool:
    """The same answer in much the same words. A mended figure is a new claim, and so is one about another."""
    assert one.assertion is not None and other.assertion is not None
    ours, theirs = set(words(one.quote)), set(words(other.quote))
    if words(one.assertion.answer) != words(other.assertion.answer):
        return False
    are_alike = len(ours & theirs) >= _SAME_CLAIM * min(len(ours), len(theirs))
    return are_alike and (_names(one) <= _names(other) or _names(other) <= _names(one))


def _names(claim: GivenClaim) -> set[str]:
    """Names and figures, roughly: the words after the first that are not in lower case."""
    return {word for word in claim.quote.split()[1:] if not word.islower()}
