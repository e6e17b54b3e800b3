"""What each kind of claim asks of a passage, beyond what the source lane asks."""

import re
from datetime import date

from secondsource.agent.lanes.web.wording import cues, senses
from secondsource.tools.text.clauses import Break, split_clauses
from secondsource.tools.text.sentences import sentence_ends
from secondsource.tools.text.terms import cue, terms
from secondsource.tools.text.words import fold
from secondsource.tools.values.dates import Period, find_figures
from secondsource.tools.values.quantities import Quantity, is_currency

_ATTACHES = re.compile(r" (?:(?:in|of|en|de) (?:\w+ )?)?")


def off_the_point(claim: str, passage: str, today: date) -> str:
    """Why the passage can neither confirm nor contradict the claim, if it cannot."""
    ours, theirs = find_figures(claim, today), find_figures(passage, today)
    amounts = [each for each in ours if isinstance(each, Quantity)]
    held = [each for each in theirs if isinstance(each, Quantity)]
    years, their_years = _years(ours), _years(theirs)
    currencies, their_currencies = _currencies(amounts), _currencies(held)
    if amounts and (lacking := _names("metrics", claim) - _metrics_of(passage, amounts, held)):
        others = _names("metrics", passage) - lacking
        if others:
            return f"it gives {' and '.join(sorted(others))}, not {min(lacking)}"
    if their_currencies and not currencies <= their_currencies:
        return "its figure is in another currency"
    if amounts and years and their_years and years.isdisjoint(their_years):
        return "its figure is for another date"
    origins, their_origins = _names("origins", claim), _names("origins", passage)
    if their_origins and (lacking := origins - their_origins):
        return f"it speaks of {min(their_origins)}, not of {min(lacking)}"
    return ""


def falls_short(claim: str, passage: str, lang: str) -> str:
    """Why a passage that seems to bear the claim out does not, if it does not."""
    if lacking := _names("origins", claim) - _names("origins", passage):
        return f"it does not speak of {min(lacking)}"
    if cue("cause", claim) and (not cue("cause", passage) or _adds("correlation", passage, claim)):
        return "it does not state the cause"
    if cue("superlative", claim):
        return _narrower_superlative(claim, passage, lang)
    return ""


def _narrower_superlative(claim: str, passage: str, lang: str) -> str:
    superlative = cue("superlative", passage)
    if not superlative:
        return "it states no such superlative"
    before, _, after = fold(passage).partition(superlative)
    rest = after[: sentence_ends(after, "ends")[0]].rstrip(".")
    clause, claimed = split_clauses(rest, Break.PHRASE | Break.ASIDE)[0], set(terms(claim, lang))
    for limiter in cues("limiter", clause):
        if not claimed.issuperset(terms(clause[limiter.end() :], lang)[:1]):
            return f"its superlative holds only “{clause[limiter.start() :].strip()}”"
    return "its superlative is a past one" if _adds("former", before, claim) else ""


def _adds(name: str, passage: str, claim: str) -> bool:
    return bool(cues(name, passage)) and not cues(name, claim)


def _names(table: str, text: str) -> set[str]:
    return {name for name, _ in senses(table, text)}


def _currencies(amounts: list[Quantity]) -> set[str]:
    return {each.unit for each in amounts if is_currency(each.unit)}


def _years(figures: list[Quantity | Period]) -> set[int]:
    periods = (each for each in figures if isinstance(each, Period) and each.year_given and not each.relative)
    return {year for each in periods for year in range(each.first.year, each.last.year + 1)}


def _metrics_of(passage: str, claimed: list[Quantity], held: list[Quantity]) -> set[str]:
    """Where the passage has the claim's figure, only the metric that this figure measures."""
    found = senses("metrics", passage)
    twins = [each for each in held if any(each.value == ours.value for ours in claimed)]
    if not (found and twins):
        return {name for name, _ in found}
    measured = set()
    for twin in twins:
        attached = [name for name, at in found if _ATTACHES.fullmatch(passage, twin.end, at.start())]
        before = [name for name, at in reversed(found) if at.end() <= twin.start]
        measured.add([*attached, *before, found[0][0]][0])
    return measured
