"""Levels, receipts and the name of the drift, once it is known how the passages bear on a claim."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from secondsource.agent.engines.local.sources.comparison import compare
from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.figures import claimed
from secondsource.agent.engines.local.sources.premises import held_terms
from secondsource.agent.engines.local.sources.question import Question
from secondsource.schemas.verdict import Level, Reason, Receipt, Stance, Verdict
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.terms import cue, terms
from secondsource.tools.values.quantities import is_currency

# Passages that share more of their terms than this were copied from one another.
_COPIED = 0.9
_SAME_SUBJECT = 0.4
_CONTEXT_SHOWN = 2


def confirmed(passages: Sequence[Passage], second: Passage | None = None) -> Verdict:
    """The verdict on a claim that the passages bear out. `second` bears the whole claim out on its own."""
    twice = second is not None and are_independent(passages, second)
    shown = [*passages, second] if second and twice else passages
    notes = ("The source has not verified this either, and the text says so.",)
    return Verdict(
        level=Level.VERIFIED if twice else Level.LIKELY_ACCURATE,
        receipts=_receipts(shown, "confirms"),
        notes=notes if any(passage.trust == "doubtful" for passage in passages) else (),
    )


def disputed(confirming: Sequence[Passage], contradicting: Sequence[Passage]) -> Verdict:
    return Verdict(
        level=Level.DISPUTED,
        receipts=_receipts(confirming, "confirms") + _receipts(contradicting, "contradicts"),
        notes=(f"One passage bears it out, but another says: “{contradicting[0].unit.text}”",),
    )


def contradicted(
    question: Question, passages: Sequence[Passage], unattested: Sequence[str], second: Passage | None = None
) -> Verdict:
    twice = second is not None and are_independent(passages, second)
    first = passages[0]
    lead = "The brief marks this as contradicted" if first.trust == "refuted" else "The source says"
    return Verdict(
        level=Level.FALSE if twice else Level.LIKELY_INACCURATE,
        receipts=_receipts([*passages, second] if second and twice else passages, "contradicts"),
        notes=(f"{lead}: “{first.unit.text}”",),
        drift=_drift(question, passages, against=True),
        unattested=tuple(unattested),
    )


def uncovered(
    question: Question, nearest: Sequence[Passage], unattested: Sequence[str], note: str = ""
) -> Verdict:
    if question.cited and not note:
        note = f"Only the passages that it cites were read: {', '.join(sorted(question.cited))}."
    return Verdict(
        level=Level.UNVERIFIED,
        reason=Reason.NOT_COVERED,
        receipts=_receipts(nearest[:_CONTEXT_SHOWN], "context"),
        notes=(note,) if note else (),
        drift="wrong_citation" if question.cited else _drift(question, nearest, against=False),
        unattested=tuple(unattested),
    )


def miscredited(question: Question, passage: Passage, unattested: Sequence[str]) -> Verdict:
    verdict = uncovered(question, [passage], unattested, "These words are another speaker's.")
    return blocked_despite_hedge(question, verdict.model_copy(update={"drift": "swapped_attribution"}))


def blocked_despite_hedge(question: Question, verdict: Verdict) -> Verdict:
    """The verdict, changed so that no hedge ships a claim which a source tells against."""
    if not question.ships_unsupported:
        return verdict
    notes = (*verdict.notes, "A hedge does not cover what a source seems to deny.")
    cure = "Compare it with the passage, and say what that says."
    return verdict.model_copy(update={"reason": Reason.AMBIGUOUS, "notes": notes, "cure": cure})


def denied_remark(denial: Passage) -> Verdict:
    """The verdict on a remark that was set aside, but that a passage goes against."""
    return Verdict(
        level=Level.UNVERIFIED,
        reason=Reason.AMBIGUOUS,
        receipts=(denial.receipt("context"),),
        notes=(f"It reads as a title or a remark, but seems to go against a source: “{denial.unit.text}”",),
        cure="State what it takes for granted in a sentence of its own, or leave that out.",
    )


def outdated(confirming: Sequence[Passage], later: Passage) -> Verdict:
    return Verdict(
        level=Level.UNVERIFIED,
        reason=Reason.AMBIGUOUS,
        receipts=_receipts([*confirming, later], "context"),
        notes=(f"It was so once, but a later source says: “{later.unit.text}”",),
        cure="Say when it was so, or give what holds now.",
    )


def stated_as_fact(question: Question, doubtful: Sequence[Passage]) -> Verdict:
    verdict = uncovered(question, doubtful, (), "The brief marks this as unverified.")
    cure = "Say that it is unconfirmed, or remove it."
    return verdict.model_copy(update={"drift": "unverified_as_fact", "cure": cure})


def are_independent(passages: Sequence[Passage], other: Passage) -> bool:
    site = urlsplit(other.source.url).hostname
    return other.trust == "sound" and not any(
        passage.trust != "sound"
        or passage.source is other.source
        or (site and site == urlsplit(passage.source.url).hostname)
        or (passage.unit.speaker and passage.unit.speaker == other.unit.speaker)
        or len(passage.terms & other.terms) > _COPIED * len(passage.terms | other.terms)
        for passage in passages
    )


def _receipts(passages: Iterable[Passage], stance: Stance) -> tuple[Receipt, ...]:
    return tuple(dict.fromkeys(passage.receipt(stance) for passage in passages))


def _drift(question: Question, passages: Sequence[Passage], against: bool) -> str:
    """The first way of straying that fits. It explains a verdict and never decides one."""
    text = question.text
    wording = " ".join(passage.text for passage in passages if passage.trust != "refuted")

    def added(name: str) -> bool:
        return bool(cue(name, text)) and not cue(name, wording)

    nearest = passages[0].text if passages else ""
    related = question.share(held_terms(passages, question)) >= _SAME_SUBJECT
    reordered = added("earlier") or added("later")
    signs = [
        ("altered_quote", question.altered_quotations()),
        (_figure_drift(question, passages), True),
        ("superlative_upgrade", added("superlative")),
        ("invented_cause", added("cause")),
        ("wrong_order", against and reordered),
        (_name_drift(question, passages), related),
        ("negation", against and is_negated(text) != is_negated(nearest)),
        ("dropped_qualifier", related and cue("qualifier", nearest) and not cue("qualifier", text)),
        ("wrong_order", related and reordered),
    ]
    default = "changed_detail" if against else "invented_detail"
    return next((name for name, seen in signs if name and seen), default)


def _figure_drift(question: Question, passages: Sequence[Passage]) -> str:
    comparison = compare(question, passages) if claimed(question) else None
    if not comparison or not (missing := [each for each in comparison.missing if each.is_definite]):
        return "dropped_qualifier" if comparison and comparison.unbounded else ""
    figure = missing[0]
    digits = {term for term in terms(figure.wording, question.lang) if term[0].isdigit()}
    if figure.unit == "date":
        return "wrong_date" if comparison.rival else "invented_date"
    other_currency = (
        comparison.rival
        and is_currency(figure.unit)
        and is_currency(comparison.rival.unit)
        and figure.unit != comparison.rival.unit
    )
    beside = [each for each in question.found if passages and each.shares_group_with(passages[0])]
    if digits and not other_currency and digits <= held_terms([*passages, *beside], question):
        return "metric_conflation"
    if comparison.rival:
        return "wrong_number"
    return "invented_price" if is_currency(figure.unit) else "invented_detail"


def _name_drift(question: Question, passages: Sequence[Passage]) -> str:
    for name in question.names:
        parts = terms(name, question.lang)
        about = max(passages, key=lambda each: question.share(each.terms.difference(parts)), default=None)
        if about and held_terms([about], question).isdisjoint(parts):
            if cue("place", " ".join(question.text.partition(name)[0].split()[-2:])):
                return "moved_location"
            return "swapped_attribution" if all(part in question.evidence.index for part in parts) else ""
    return ""
