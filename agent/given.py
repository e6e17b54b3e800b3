"""What the document's producer hands in: its own claims, and how it made the text."""

import re
from collections import defaultdict
from collections.abc import Sequence

from secondsource.agent.engine import Extraction
from secondsource.schemas.assertion import Assertion
from secondsource.schemas.claim import Claim, GivenClaim, Production, Stretch
from secondsource.schemas.errors import InputError


def find_quote(quote: str, text: str) -> list[Stretch]:
    """Every place where a quote stands, however its lines are wrapped."""
    pattern = r"\s+".join(map(re.escape, quote.split()))
    return (
        [Stretch(start=found.start(), end=found.end()) for found in re.finditer(pattern, text)]
        if pattern
        else []
    )


def given_claims(
    given: Sequence[GivenClaim], text: str, extracted: Extraction
) -> tuple[Extraction, dict[tuple[int, int], set[Assertion]]]:
    """The caller's claims, worded by us, and the assertions that it gave for each span."""
    claims: dict[tuple[int, int], Claim] = {}
    assertions: dict[tuple[int, int], set[Assertion]] = defaultdict(set)
    for item in given:
        for place in _places(item.quote, text, "claims"):
            span = (place.start, place.end)
            ours = [claim for claim in extracted.claims if claim.overlaps(place)]
            same = len(ours) == 1 and text[ours[0].start : ours[0].end] in text[place.start : place.end]
            wording = ours[0].text if same else " ".join(item.quote.split())
            section = ours[0].section if ours else ""
            claims[span] = Claim(
                start=place.start, end=place.end, text=wording, section=section, origin="caller"
            )
            assertions[span] |= {item.assertion} if item.assertion else set()
    return Extraction(tuple(claims.values())), assertions


def excluded_paths(
    claims: Sequence[Claim], produced_by: Sequence[Production], text: str
) -> dict[Claim, set[str]]:
    whole = [Stretch(start=0, end=len(text))]
    made = [
        (entry.method, _places(entry.quote, text, "produced_by") if entry.quote else whole)
        for entry in produced_by
    ]
    return {
        claim: {method for method, places in made if any(map(claim.overlaps, places))} for claim in claims
    }


def _places(quote: str, text: str, option: str) -> list[Stretch]:
    places = find_quote(quote, text)
    if not places:
        raise InputError(
            f'The quote "{" ".join(quote.split())}" in {option} is not in the text. Copy it exactly.'
        )
    return places
