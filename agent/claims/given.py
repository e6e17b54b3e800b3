"""What the document's producer hands in: its own claims, and how it made the text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from secondsource.agent.inputs import Extraction, Given, Verified
from secondsource.schemas.assertion import Assertion
from secondsource.schemas.claim import Claim, GivenClaim, Production, Stretch
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import AssertionOutcome
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import Level, Reason, Verdict

_TWO_ASSERTIONS = "The caller gave more than one assertion for this claim, so a person must choose."
_WHOLE_CLAIMS = "Its quote is not one whole claim, so the checker's own claims were kept."
_QUOTATION_MARKS = ("'‘’", '"“”')


def find_quote(quote: str, text: str) -> list[Stretch]:
    """Every place where a quote stands, however its lines are wrapped and its accents and marks typed."""
    typed = unicodedata.normalize("NFC", quote).split()
    if not typed:
        return []
    pattern = r"\s+".join("".join(map(_however_typed, word)) for word in typed)
    return [Stretch(start=found.start(), end=found.end()) for found in re.finditer(pattern, text)]


def _however_typed(character: str) -> str:
    if marks := next((marks for marks in _QUOTATION_MARKS if character in marks), None):
        return f"[{marks}]"
    decomposed = unicodedata.normalize("NFD", character)
    return re.escape(character) if decomposed == character else f"(?:{character}|{re.escape(decomposed)})"


def given_claims(given: Sequence[GivenClaim], text: str, extracted: Extraction) -> tuple[Extraction, Given]:
    """The caller's claims, worded by us, and the assertions that it gave for each span."""
    claims: dict[tuple[int, int], Claim] = {}
    assertions: dict[tuple[int, int], set[Assertion | TableAssertion]] = defaultdict(set)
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


def within_the_callers_limits(verdict: Verdict, claim: Claim, given: Given) -> Verdict:
    assertions = given.get((claim.start, claim.end), set())
    if len(assertions) > 1 and verdict.level is not None and verdict.level < Level.DISPUTED:
        return Verdict(
            level=Level.UNVERIFIED,
            reason=Reason.AMBIGUOUS,
            notes=(_TWO_ASSERTIONS,),
            cure="Give one assertion, or none.",
        )
    if claim.origin == "caller" and verdict.level is Level.VERIFIED:
        return verdict.model_copy(update={"level": Level.LIKELY_ACCURATE})
    return verdict


def assertion_outcomes(given: Sequence[GivenClaim], verified: Verified, text: str) -> list[AssertionOutcome]:
    """One for each quote that came with an assertion."""
    asserted = {each.quote: each.assertion for each in reversed(given) if each.assertion}
    return [_outcome(quote, asserted[quote], verified, text) for quote in reversed(asserted)]


def _outcome(
    quote: str, assertion: Assertion | TableAssertion, verified: Verified, text: str
) -> AssertionOutcome:
    places = find_quote(quote, text)
    claims = [each for each in verified.routed if each.origin == "caller" and any(map(each.overlaps, places))]
    if any(len(verified.given.get((each.start, each.end), ())) > 1 for each in claims):
        return AssertionOutcome(quote=quote, outcome="refused", why=_TWO_ASSERTIONS)
    if not verified.takes_assertions:
        return AssertionOutcome(quote=quote, outcome="unused", why="The model writes its own question.")
    verdicts = [verified.routed[each][1] for each in claims]
    asked = [each for verdict in verdicts for each in verdict.assertions if type(each) is type(assertion)]
    if (isinstance(assertion, Assertion) and asked) or any(_is_alike(each, assertion) for each in asked):
        return AssertionOutcome(quote=quote, outcome="used")
    if asked:
        why = f"The checker's own reading of the words was asked: {verdicts[0].question}"
        return AssertionOutcome(quote=quote, outcome="replaced", why=why)
    if unread := [each for each in verdicts if each.reason is Reason.CANNOT_PLAN or each.level is None]:
        return AssertionOutcome(quote=quote, outcome="refused", why=" ".join(unread[0].notes))
    kind = "tables" if isinstance(assertion, TableAssertion) else "a brain"
    why = f"It is about {kind}, and its claim was not put to {kind}." if claims else _WHOLE_CLAIMS
    return AssertionOutcome(quote=quote, outcome="unused", why=why)


def _is_alike(one: Assertion | TableAssertion, other: Assertion | TableAssertion) -> bool:
    return one.model_dump(exclude={"answer", "queries"}) == other.model_dump(exclude={"answer", "queries"})


def productions_of(
    claims: Sequence[Claim], produced_by: Sequence[Production], text: str
) -> dict[Claim, list[Production]]:
    whole = [Stretch(start=0, end=len(text))]
    made = [
        (entry, _places(entry.quote, text, "produced_by") if entry.quote else whole) for entry in produced_by
    ]
    return {claim: [entry for entry, places in made if any(map(claim.overlaps, places))] for claim in claims}


def _places(quote: str, text: str, option: str) -> list[Stretch]:
    places = find_quote(quote, text)
    if not places:
        raise InputError(
            f'The quote "{" ".join(quote.split())}" in {option} is not in the text. Copy it exactly.'
        )
    return places
