"""What code can settle, or forbid, with no model."""

from collections.abc import Sequence

from secondsource.agent.engines.local.sources import verdicts
from secondsource.agent.engines.local.sources.attribution import credited_to_another
from secondsource.agent.engines.local.sources.comparison import Comparison
from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.figures import claimed, unclear_date
from secondsource.agent.engines.local.sources.question import Question
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.text.clauses import Break, clause_spans
from secondsource.tools.text.hedging import Hedge, find_hedge
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.terms import cue, exact, frame, terms
from secondsource.tools.text.words import fold, words

_SILENT = (
    r"^(?:\w+, )?(?:<source> do(?:es)?(?: not|n't) (?:\w+ly )?|none of <source> )<silence>"
    r"|\b(?:not|no) (?:\w+ly )?<silence> (?:in|by) <source>$"
)
_ITSELF = r"^<presenting> (?:an?|the|my) (?:\w+ ){0,2}<writing>\b|\bthis <writing> is (?:\w+ly )?<pointing>"
_MENTIONED = 0.4


def verbatim(question: Question) -> Passage | None:
    """A passage that is the claim, or opens with it and goes on without limiting it."""
    wanted = exact(question.text)
    for passage in question.found:
        if not exact(passage.text).startswith(wanted) or not _stands_alone(passage, question):
            continue
        cuts = [end for _, end in reversed(clause_spans(passage.text, Break.COMMA))]
        rest = next((passage.text[cut:] for cut in cuts if exact(passage.text[:cut]) == wanted), None)
        if rest is not None and not _limits(rest):
            return passage
    return None


def _limits(rest: str) -> bool:
    """Whether the rest of a sentence may deny, hedge or narrow its opening."""
    is_narrowed = cue("condition", rest) or cue("qualifier", rest)
    return bool(is_negated(rest) or find_hedge(rest, Hedge.SECOND_HAND) or is_narrowed)


def _stands_alone(passage: Passage, question: Question) -> bool:
    whole = passage.text == passage.unit.text and not passage.text.endswith(("?", "？"))
    return whole and question.may_rest_on(passage) and not question.evidence.retraction(passage)


def in_another_language(question: Question) -> Verdict:
    """The verdict on a claim in a language that no model here reads."""
    if passage := verbatim(question):
        return verdicts.confirmed([passage])
    return Verdict(
        level=Level.UNVERIFIED,
        reason=Reason.CANNOT_PLAN,
        notes=("Beyond English and Spanish, the local engine accepts only a source's own words.",),
        cure="Use the source's sentence as it stands, or the Claude engine.",
    )


def about_the_text(question: Question) -> Verdict | None:
    """The verdict on a lead-in, a refusal or a remark on what the sources leave out. None for others."""
    silent = frame(_SILENT).search(question.text) and not any(
        question.share(passage.terms) >= _MENTIONED for passage in question.found
    )
    leads_in = question.before_a_colon and frame("^<presenting>|\\b<announcing>:?$").search(question.text)
    leads_in = leads_in or frame(_ITSELF).search(question.text)
    declines = frame("<declining>").search(question.text)
    has_figures = any(figure.is_definite and figure.unit for figure in claimed(question))
    names = {term for name in question.names for term in terms(name, question.lang)}
    if (silent or ((leads_in or declines) and not has_figures)) and all(
        term in question.evidence.index for term in names
    ):
        note = "It speaks of the text or its sources, and not of their subject."
        return Verdict(level=Level.UNVERIFIED, reason=Reason.COLOUR, notes=(note,))
    return None


def forbidden(question: Question, unattested: list[str]) -> Verdict | None:
    """The verdict on a claim that no judge may pass."""
    if quotations := question.altered_quotations():
        missing = [*unattested, *(f"“{quoted}”" for quoted in quotations)]
        return verdicts.uncovered(question, question.found[:1], missing, "No source has these words.")
    if turn := credited_to_another(question):
        return verdicts.miscredited(question, turn, unattested)
    if (date := unclear_date(question)) and date.passage:
        return Verdict(
            level=Level.UNVERIFIED,
            reason=Reason.AMBIGUOUS,
            receipts=(date.passage.receipt("context"),),
            notes=(f"The source's {date.wording} may have the day or the month first.",),
            cure="Write the date as the source does, or write the source's dates as YYYY-MM-DD.",
            unattested=tuple(unattested),
        )
    return None


def overstatement(question: Question, premise: Sequence[Passage], comparison: Comparison) -> str:
    """The drift, if the claim says more than its premise in a way that entailment models overlook."""
    text, nearest = question.text, premise[0].text
    widens = (
        cue("limit", nearest) and cue("sweep", text) and not (cue("limit", text) or cue("sweep", nearest))
    )
    if _leans_on_a_void_item(question, premise):
        return "dropped_qualifier"
    if comparison.unbounded or widens or _drops_a_doubt(question, premise[0]):
        return "dropped_qualifier"
    ranks = (cue("runner_up", passage.text) for passage in premise)
    outranked = cue("runner_up", nearest) or any(rank and rank.split()[-1] in words(text) for rank in ranks)
    if outranked and cue("superlative", text) and not cue("runner_up", text):
        return "superlative_upgrade"
    return ""


def _leans_on_a_void_item(question: Question, premise: Sequence[Passage]) -> bool:
    """It names an item that a flag rules out, and says more of it than the item's own fields do."""
    for flag in premise:
        if flag.unit.value is False and flag.unit.label and cue("in_force", flag.text):
            name = terms(flag.unit.heading, flag.source.lang)
            item = question.evidence.fields_with(flag)
            beyond = question.share(set(question.words).difference(*(each.terms for each in item)))
            if name and all(term in question.words for term in name) and beyond >= _MENTIONED / 2:
                return not is_negated(question.text)
    return False


def _drops_a_doubt(question: Question, passage: Passage) -> bool:
    """The passage doubts the very words that the claim asserts."""
    doubt = find_hedge(passage.text, Hedge.IN_A_SOURCE)
    if not doubt or question.hedged:
        return False
    if find_hedge(question.text, Hedge.IN_A_SOURCE) or cue("qualifier", question.text):
        return False
    doubted = terms(fold(passage.text).partition(doubt)[2], passage.source.lang)[:2]
    return bool(doubted) and all(term in question.words for term in doubted)
