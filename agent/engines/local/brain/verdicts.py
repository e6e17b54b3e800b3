"""Derives each claim's readings from a brain, consults its pages' sentences, and gives one verdict."""

from collections.abc import Collection, Mapping, Sequence

from secondsource.agent.engines.local.brain.judge import Judgement, judge_cases
from secondsource.agent.engines.local.brain.plain.reading import plain_readings
from secondsource.agent.engines.local.brain.planner import Plan
from secondsource.agent.engines.local.brain.statements import PageCheck
from secondsource.agent.engines.local.derive.absence import could_affect
from secondsource.agent.engines.local.derive.answers import NOTHING_FOUND
from secondsource.agent.engines.local.derive.derivation import Deriver, is_existential
from secondsource.agent.engines.local.extraction.asides import is_only_colour
from secondsource.agent.verdicts import ambiguous, joined, side_of, unchecked
from secondsource.graphstore.graph.brain.records import Problem
from secondsource.graphstore.graph.language.fields import NUMBER_OF
from secondsource.graphstore.graph.language.lexicon import general_relations
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Assertion, Kind, Reading, is_named
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import ModelUnavailable, SecondsourceError
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.cancelling import stop_if_cancelled
from secondsource.tools.english.syntax import Name
from secondsource.tools.text.words import quotations

_REWORD = "Correct it, or reword it in the pages' own terms so that it has one reading."


def verify(
    claims: Sequence[Claim],
    plans: Sequence[Plan],
    deriver: Deriver,
    excluded: Mapping[Claim, Collection[str]],
) -> list[Verdict]:
    """One verdict for each claim. `excluded` gives the paths that produced it."""
    verdicts: list[Verdict] = []
    statements: dict[int, PageCheck] = {}
    for index, (claim, plan) in enumerate(zip(claims, plans, strict=True)):
        try:
            verdict = _derive_claim(claim, plan, deriver, excluded[claim])
            if "pages" not in excluded[claim] and (statement := _page_check(claim, verdict, deriver)):
                statements[index] = statement
        except SecondsourceError as error:
            verdict = unchecked(error)
        verdicts.append(verdict)
    for index, judged in _judged(statements, deriver).items():
        settles = judged.level is not Level.UNVERIFIED or not verdicts[index].notes
        if settles if _is_open(verdicts[index]) else judged.level is Level.LIKELY_ACCURATE:
            verdicts[index] = judged
    edited = deriver.brain.edited()
    return [
        _with_unattested(_unless_edited(verdict, claim, edited, deriver.reader), claim, deriver)
        for claim, verdict in zip(claims, verdicts, strict=True)
    ]


def _derive_claim(claim: Claim, plan: Plan, deriver: Deriver, excluded: Collection[str]) -> Verdict:
    """By the pages' own keys where they account for every word, else by the plan, else by near words."""
    stop_if_cancelled()

    def by_plan() -> Verdict:
        return _doubtful_name(claim, deriver) or derive_plan(plan, deriver, excluded)

    if plan.is_given:
        return by_plan()
    readings = plain_readings(claim.text, deriver.reader)
    if readings and not _concerns_a_relation(readings, deriver.reader):
        ours = derive_plan(Plan(readings), deriver, excluded)
        if not _asks_what_is_recorded(plan, deriver):
            return ours
        # Only the plan knows what a page's sentences and its table of facts say against its keys.
        theirs = by_plan()
        if (side_of(ours), side_of(theirs)) == (5, 2):
            return ambiguous([ours, theirs], _REWORD)
        stands = theirs.level is Level.DISPUTED or (side_of(theirs) == 5 and ours.level is Level.UNVERIFIED)
        return theirs if stands else ours
    theirs = by_plan()
    if theirs.level is not Level.UNVERIFIED or (readings and theirs.receipts):
        return theirs
    readings = readings or plain_readings(claim.text, deriver.reader, deriver.entailment)
    if _concerns_a_relation(readings, deriver.reader):
        assumed = "Only the pages' keys are asked, and not their sentences."
        readings = tuple(
            each.model_copy(update={"loose": True, "assumptions": (*each.assumptions, assumed)})
            for each in readings
            if not plan.readings
        )
    return derive_plan(Plan(readings), deriver, excluded) if readings else theirs


def _asks_what_is_recorded(plan: Plan, deriver: Deriver) -> bool:
    """Whether there is a plan, and each of its links joins two named pages that an edge joins."""
    links = (link for reading in plan.readings for each in reading.assertions for link in each.links)
    return bool(plan.readings) and all(
        any(link.target in (edge.source, edge.target) for edge in deriver.brain.edges(link.source))
        for link in links
    )


def _concerns_a_relation(readings: Sequence[Reading], reader: Reader) -> bool:
    """Whether a key is one of general English that joins pages. Other keys and sentences may state it too."""
    assertions = [assertion for reading in readings for assertion in reading.assertions]
    parts = [part for each in assertions for part in (*each.filters, each.measure, each.baseline) if part]
    keys = {part.attribute.removeprefix(NUMBER_OF) for part in parts}
    catalogue = reader.catalogue
    return any(
        catalogue.sense(each.type, each.source_type, each.target_type).relation
        in general_relations(reader.english)
        for each in catalogue.vocabulary.relations
        if each.key in keys and each.source_type and each.target_type
        if any(column.key == each.key and column.names_pages for column in reader.fields.columns)
    )


def derive_plan(plan: Plan, deriver: Deriver, excluded: Collection[str] = ()) -> Verdict:
    if not plan.readings:
        note = f"The checker could not work out {plan.obstacle}."
        cure = "Reword it as one plain statement that names who and what, or use the Claude engine."
        return Verdict(level=Level.UNVERIFIED, reason=Reason.CANNOT_PLAN, notes=(note,), cure=cure)
    verdicts = [_derive_reading(reading, deriver, excluded) for reading in plan.readings]
    sides = {side_of(verdict) for verdict in verdicts}
    # Where a relation or a page had to be guessed, a mismatch may be the guess's fault.
    is_unsure = len(verdicts) > 1 and all(map(_rests_on_absence, verdicts))
    is_loose = any(reading.loose for reading in plan.readings)
    if len(sides) > 1 or is_unsure or (sides == {5} and is_loose):
        assumed = tuple(dict.fromkeys(each for verdict in verdicts for each in verdict.assumptions))
        asked = {"question": verdicts[0].question, "assumptions": assumed}
        return ambiguous(verdicts, _REWORD).model_copy(update=asked)
    verdict = min(verdicts, key=lambda verdict: abs((verdict.level or 0) - 3.5))
    if is_loose and verdict.level is Level.VERIFIED and verdict.assumptions:
        return verdict.model_copy(update={"level": Level.LIKELY_ACCURATE})
    return verdict


def _derive_reading(reading: Reading, deriver: Deriver, excluded: Collection[str]) -> Verdict:
    """The verdict on one reading, which is that of its worst assertion."""
    if not reading.assertions or any(assertion.kind is Kind.STATEMENT for assertion in reading.assertions):
        return Verdict(level=Level.UNVERIFIED, reason=Reason.NOT_COVERED)
    parts = [deriver.derive(assertion, excluded) for assertion in reading.assertions]
    return joined(parts, reading.assertions, reading.assumptions)


def _judged(statements: Mapping[int, PageCheck], deriver: Deriver) -> dict[int, Verdict]:
    cases = {index: case for index, statement in statements.items() if (case := statement.case)}
    asked = {index: case for index, case in cases.items() if not statements[index].is_beyond_local_judge()}
    judgements = dict.fromkeys(cases, Judgement("unsupported"))
    verdicts: dict[int, Verdict] = {}
    try:
        judged = judge_cases(list(asked.values()), deriver.reader, deriver.entailment)
        judgements.update(zip(asked, judged, strict=True))
    except ModelUnavailable as error:
        verdicts = dict.fromkeys(asked, unchecked(error))
    for index, judgement in judgements.items():
        try:
            verdicts[index] = verdicts.get(index) or statements[index].verdict(judgement)
        except SecondsourceError as error:
            verdicts[index] = unchecked(error)
    return verdicts


def _unless_edited(verdict: Verdict, claim: Claim, edited: Sequence[Problem], reader: Reader) -> Verdict:
    """The verdict, or "unchecked" if a page that bears on it was saved during the check."""
    if not edited or verdict.level is None:
        return verdict
    marks = [
        mark for mark in reader.names.marks(claim.text, reader.today, claim.context) if isinstance(mark, Name)
    ]
    named = {name for mark in marks for name in mark.slugs or [claim.text[mark.start : mark.end]]}
    assertions = [assertion for assertion in verdict.assertions if isinstance(assertion, Assertion)]
    is_proved = side_of(verdict) == 2 and all(map(is_existential, assertions))
    quoted = {receipt.source for receipt in verdict.receipts}
    for page in edited:
        is_used = page.slug in named or page.path in quoted
        if is_used or (not is_proved and could_affect(page, assertions, named, reader)):
            return unchecked(page.message)
    return verdict


def _page_check(claim: Claim, verdict: Verdict, deriver: Deriver) -> PageCheck | None:
    """The page sentences that could still change a verdict, if any could."""
    if _is_open(verdict):
        return PageCheck(claim, deriver)
    misread = _may_be_misread(verdict, claim, deriver)
    if not (misread or _rests_on_absence(verdict)):
        return None
    statement = PageCheck(claim, deriver)
    if misread:
        statement.keep_near_quotes()
    else:
        links = [link for each in verdict.assertions if isinstance(each, Assertion) for link in each.links]
        ends = [end for link in links for end in (link.source, link.target)]
        statement.keep_joint_sentences(list(filter(deriver.brain.entity, ends)))
    return statement


def _is_open(verdict: Verdict) -> bool:
    """Whether a sentence on a page might still settle it. A doubt that the brain itself raised stands."""
    return verdict.reason in (Reason.NOT_COVERED, Reason.CANNOT_PLAN) and not verdict.receipts


def _rests_on_absence(verdict: Verdict) -> bool:
    """Whether it is refuted only because no edge was found. A sentence may still say it."""
    results = {receipt.result for receipt in verdict.receipts if receipt.query}
    return verdict.level is Level.LIKELY_INACCURATE and results == {NOTHING_FOUND}


def _may_be_misread(verdict: Verdict, claim: Claim, deriver: Deriver) -> bool:
    """Whether a refuted figure, as in "has 180 members", may be a sentence's and not a count or a field."""
    roots, english = deriver.reader.english.content(claim.text), deriver.reader.english
    return side_of(verdict) == 5 and all(
        assertion.kind is Kind.COUNT
        or (
            assertion.kind is Kind.ATTRIBUTE
            and assertion.measure
            and is_named(assertion.measure.of)
            and not english.content(assertion.measure.attribute) & roots
        )
        for assertion in verdict.assertions
        if isinstance(assertion, Assertion)
    )


def _doubtful_name(claim: Claim, deriver: Deriver) -> Verdict | None:
    """A question for the user about a shared or nearly right name, if the claim has one."""
    reader = deriver.reader
    for name in reader.names.marks(claim.text, reader.today, claim.context):
        if not isinstance(name, Name) or name.slug:
            continue
        written = claim.text[name.start : name.end]
        options = name.slugs or (
            () if deriver.brain.search(written, 1) else deriver.brain.resolve(written).near
        )
        if options:
            titles = " or ".join(f"{reader.names.title(slug)} ({slug})" for slug in options)
            return Verdict(
                level=Level.UNVERIFIED,
                reason=Reason.AMBIGUOUS,
                notes=(f'Does "{written}" mean {titles}?',),
                cure="Write the name in full, or add it to the aliases of the right page.",
            )
    return None


def _with_unattested(verdict: Verdict, claim: Claim, deriver: Deriver) -> Verdict:
    """The verdict with the names, figures, dates and quotations that nothing in the brain bears out."""
    if verdict.level is not Level.UNVERIFIED:
        return verdict
    marks = deriver.reader.names.marks(claim.text, deriver.reader.today, claim.context)
    unattested = [
        claim.text[mark.start : mark.end]
        for mark in marks
        if not isinstance(mark, Name)
        or not (mark.slugs or deriver.brain.search(claim.text[mark.start : mark.end], 1))
    ]
    quoted = [text for text in quotations(claim.text) if not deriver.brain.search(text, 1)]
    colour = not verdict.assertions and is_only_colour(claim, deriver.reader)
    reason = Reason.COLOUR if colour and verdict.reason is not Reason.AMBIGUOUS else verdict.reason
    return verdict.model_copy(update={"unattested": (*unattested, *quoted), "reason": reason})
