"""Checks claims against one brain or several."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence

from secondsource.agent.engines.local.brain import verdicts as data
from secondsource.agent.engines.local.brain.grounding import grounded
from secondsource.agent.engines.local.brain.planner import Plan, plan_claims
from secondsource.agent.engines.local.brain.verdicts import derive_plan
from secondsource.agent.engines.local.derive.derivation import Deriver
from secondsource.agent.inputs import Given
from secondsource.agent.verdicts import reconciled, unchecked
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Assertion
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import SecondsourceError
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.english.syntax import Name

_PASSES = (Level.VERIFIED, Level.LIKELY_ACCURATE)


def verify(
    excluded: Mapping[Claim, Collection[str]],
    by_code: Sequence[Claim],
    given: Given,
    derivers: Sequence[Deriver],
) -> dict[Claim, Verdict]:
    """A verdict for each claim in `excluded`, which gives the paths that produced it."""
    claims, (main, *others) = list(excluded), derivers
    near = _with_near_context(claims, by_code, main.reader)
    paths = {copy: excluded[claim] for copy, claim in zip(near, claims, strict=True)}
    verdicts = data.verify(near, _plans(near, given, main.reader), main, paths)
    second = _with_near_context(by_code, by_code, main.reader)
    ours = dict(zip(claims, _unless_code_disagrees(claims, verdicts, second, main), strict=True))
    found: dict[Claim, list[Verdict]] = {claim: [] for claim in claims}
    for deriver in others:
        # A brain that knows nobody in a claim has no say on it. Context is in the main brain's slugs.
        known = [claim for claim in claims if deriver.reader.names_known(claim.text)]
        bare = [claim.model_copy(update={"context": ()}) for claim in known]
        paths = {copy: excluded[claim] for copy, claim in zip(bare, known, strict=True)}
        theirs = data.verify(bare, _plans(bare, given, deriver.reader), deriver, paths)
        for claim, verdict in zip(known, theirs, strict=True):
            found[claim].append(verdict)
    for claim, each in found.items():
        if not each or main.reader.names_known(claim.text):
            each.insert(0, ours[claim])
    return {claim: reconciled(each) for claim, each in found.items()}


def _with_near_context(claims: Sequence[Claim], by_code: Sequence[Claim], reader: Reader) -> list[Claim]:
    """Each claim with only those pages in mind that it, its heading or the claim before it names."""
    in_order = sorted(by_code, key=lambda claim: claim.start)
    starts, found = [claim.start for claim in in_order], []
    for claim in claims:
        at = bisect_left(starts, claim.start)
        before = [each.text for each in in_order[max(at - 1, 0) : at] if each.section == claim.section]
        texts = (claim.text, claim.section, *before) if claim.context else ()
        marks = (mark for text in texts for mark in reader.names.marks(text, reader.today, claim.context))
        named = {mark.slug for mark in marks if isinstance(mark, Name)}
        named.update(*map(reader.events_dated, texts))
        found.append(claim.model_copy(update={"context": tuple(filter(named.__contains__, claim.context))}))
    return found


def _plans(claims: Sequence[Claim], given: Given, reader: Reader) -> list[Plan]:
    handed_in = {claim: given.get((claim.start, claim.end), set()) for claim in claims}
    about_pages = {claim: [a for a in each if isinstance(a, Assertion)] for claim, each in handed_in.items()}
    theirs = {claim: each for claim, each in about_pages.items() if each}
    ours = [claim for claim in claims if claim not in theirs]
    plans = dict(zip(ours, plan_claims(ours, reader), strict=True))
    for claim, assertions in theirs.items():
        plans[claim] = grounded(min(assertions, key=repr), claim, reader)
    return [plans[claim] for claim in claims]


def _unless_code_disagrees(
    claims: Sequence[Claim],
    verdicts: Sequence[Verdict],
    by_code: Sequence[Claim],
    deriver: Deriver,
) -> list[Verdict]:
    """Where every claim on a stretch passed but code finds the stretch wrong, none passes."""
    found = list(verdicts)
    if all(claim.origin != "caller" for claim in claims):
        return found
    for ours, plan in zip(by_code, plan_claims(by_code, deriver.reader), strict=True):
        covering = [index for index, claim in enumerate(claims) if claim.overlaps(ours)]
        if not (plan.readings and any(claims[index].origin == "caller" for index in covering)):
            continue
        if all(verdicts[index].level in _PASSES for index in covering):
            try:
                doubt = _doubt(ours, derive_plan(plan, deriver))
            except SecondsourceError as error:
                doubt = unchecked(error)
            for index in covering:
                found[index] = doubt or found[index]
    return found


def _doubt(claim: Claim, verdict: Verdict) -> Verdict | None:
    if verdict.level is None or verdict.level < Level.DISPUTED:
        return None
    notes = (f"It holds on one reading, but not if it means “{claim.text}”.", *verdict.notes)
    changes = {"level": Level.UNVERIFIED, "reason": Reason.AMBIGUOUS, "notes": notes}
    return verdict.model_copy(
        update=changes | {"cure": "Correct it, or reword it so that it has one reading."}
    )
