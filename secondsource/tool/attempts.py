"""Remembers the assertions that a caller has tried, so that it cannot try others until one matches."""

import json
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from secondsource.schemas.claim import GivenClaim
from secondsource.schemas.errors import InputError
from secondsource.tools.words import words

_VERSION = 1
# The share of the shorter quote's words that two quotes of one claim have in common, at the least.
_SAME_CLAIM = 0.75


def with_earlier_attempts(claims: Sequence[GivenClaim], state: Path) -> list[GivenClaim]:
    """The claims, and beside each any other assertion that was once given for it. These are recorded."""
    fresh = [claim for claim in claims if claim.assertion]
    if not fresh:
        return list(claims)
    path = state / "assertions.jsonl"
    try:
        state.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"), path.open("a+", encoding="utf-8") as file:
            file.seek(0)
            earlier = [claim for line in file if (claim := _read(line))]
            # A line end comes first, so that a line torn by a crash spoils no other.
            file.writelines(f"\n{_written(claim)}" for claim in fresh if claim not in earlier)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name a writable state folder.") from error
    rivals = [
        GivenClaim(quote=claim.quote, assertion=other.assertion)
        for claim in fresh
        for other in earlier
        if _is_the_same_claim(claim, other) and _question(claim) != _question(other)
    ]
    return [*claims, *rivals]


def _written(claim: GivenClaim) -> str:
    return json.dumps({"version": _VERSION, "claim": claim.model_dump(mode="json")})


def _read(line: str) -> GivenClaim | None:
    try:
        return GivenClaim.model_validate(json.loads(line)["claim"])
    except (ValueError, KeyError, TypeError, ValidationError):
        return None


def _question(claim: GivenClaim) -> object:
    return claim.assertion and claim.assertion.model_copy(update={"answer": ""})


def _is_the_same_claim(one: GivenClaim, other: GivenClaim) -> bool:
    """The same answer in much the same words. A mended figure is a new claim, and so is one about another."""
    assert one.assertion is not None and other.assertion is not None
    ours, theirs = set(words(one.quote)), set(words(other.quote))
    capitals = [{word for word in claim.quote.split()[1:] if not word.islower()} for claim in (one, other)]
    if words(one.assertion.answer) != words(other.assertion.answer):
        return False
    are_alike = len(ours & theirs) >= _SAME_CLAIM * min(len(ours), len(theirs))
    return are_alike and (capitals[0] <= capitals[1] or capitals[1] <= capitals[0])
