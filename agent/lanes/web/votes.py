"""From what each page says to a level: which passages count, who may vote, and which votes are one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations

from secondsource.agent.lanes.web.pages import FetchedPage, shingles
from secondsource.agent.lanes.web.searching import spoken_words
from secondsource.agent.lanes.web.wording import cues, wordings
from secondsource.schemas.settings import Rank
from secondsource.schemas.verdict import Level, Reason, Receipt, Stance, Verdict
from secondsource.tools.text.clauses import Break, split_clauses
from secondsource.tools.text.sentences import sentence_ends
from secondsource.tools.text.terms import cue, terms
from secondsource.tools.text.words import fold
from secondsource.tools.values.dates import Period, find_figures
from secondsource.tools.values.quantities import Quantity, is_currency
from secondsource.tools.web.sites import RANKS

_RELIABLE = RANKS[: RANKS.index("community")]
# Pages that share this much of the shorter one, or passages that share so many words in a row, are copies.
_COPIED = 0.4
_SHARED_WORDS = 10
_CONTEXT_SHOWN = 3
_ATTACHES = re.compile(r" (?:(?:in|of|en|de) (?:\w+ )?)?")


@dataclass(frozen=True)
class Vote:
    fetched: FetchedPage
    rank: Rank
    owner: str
    is_cited: bool
    stance: Stance
    receipts: tuple[Receipt, ...]
    drift: str = ""
    objection: str = ""
    """Why it is only context, although it seemed to decide."""

    @property
    def quote(self) -> str:
        return " ".join(receipt.quote for receipt in self.receipts)

    def shown(self, stance: Stance) -> list[Receipt]:
        page = self.fetched.page
        about = {"path": "web", "stance": stance, "url": page.url, "sha256": page.sha256, "rank": self.rank}
        return [
            each.model_copy(update=about | {"fetched": page.fetched.isoformat()}) for each in self.receipts
        ]


def with_objection(vote: Vote, claim: str, lang: str, today: date) -> Vote:
    """The vote, or mere context where its passage does not meet what this kind of claim needs."""
    objection = off_the_point(claim, vote.quote, today)
    if vote.stance == "confirms" and vote.fetched.source.lang == lang:
        objection = objection or falls_short(claim, vote.quote, lang)
    around = vote.fetched.surroundings([receipt.quote for receipt in vote.receipts])
    if vote.stance == "confirms" and cues("debunking", around) and not cues("debunking", claim):
        objection = "it may repeat this only to deny it"
    return replace(vote, stance="context", objection=objection) if objection else vote


def tally(claim: str, votes: Sequence[Vote]) -> Verdict:
    is_quotation = bool(spoken_words(claim))
    votes = sorted(
        votes, key=lambda vote: (_dated(vote) if is_quotation else date.max, RANKS.index(vote.rank))
    )
    pro, con = ([vote for vote in votes if vote.stance == stance] for stance in ("confirms", "contradicts"))
    support, opposition = _weight(pro), _weight(con)
    # A lesser site does not dispute a reliable one.
    if _has_a_reliable(pro) != _has_a_reliable(con):
        support, opposition = (support, 0) if _has_a_reliable(pro) else (0, opposition)
    if support and opposition:
        return _verdict(Level.DISPUTED, pro, con, [f"{_says(pro)} {_says(con)}"])
    if opposition:
        level = Level.FALSE if opposition > 1 else Level.LIKELY_INACCURATE
        verdict = _verdict(level, [], con, [_says(con), *_copies(con)], pro)
        return verdict.model_copy(update={"drift": con[0].drift})
    if support and (earlier := _earlier_source(claim, pro, votes)):
        note = (
            f"The earliest source found with these words, {earlier.fetched.page.url}, does not bear it out."
        )
        return _verdict(Level.UNVERIFIED, [], [], [note], [earlier, *pro])
    if support:
        notes = [*_copies(pro), *([f"A lesser source disagrees. {_says(con)}"] if con else [])]
        return _verdict(Level.VERIFIED if support > 1 else Level.LIKELY_ACCURATE, pro, [], notes, con)
    rest = sorted((vote for vote in votes if vote.stance == "context"), key=lambda vote: not vote.objection)
    notes = [
        f"{vote.fetched.page.url} does not count: {_why_not(vote)}."
        for vote in (*pro, *con, *rest)
        if _why_not(vote)
    ]
    return _verdict(Level.UNVERIFIED, [], [], notes[:_CONTEXT_SHOWN], [*pro, *con, *rest])


def rests_on_one_study(claim: str, votes: Sequence[Vote]) -> bool:
    pro = [vote for vote in votes if vote.stance == "confirms" and vote.rank != "social"]
    is_study = all(vote.rank == "research" or cues("study", vote.quote) for vote in pro)
    is_review = any(cues("review", f"{vote.fetched.page.title} {vote.quote}") for vote in pro)
    # Two newspapers may well report the same study.
    studies = _independent_groups([vote for vote in pro if vote.rank == "research"])
    return bool(cue("cause", claim) and pro) and is_study and not is_review and len(studies) < 2


def _weight(votes: Sequence[Vote]) -> int:
    """2 for two reliable groups; 1 for one, a community site, a cited page, or two unranked groups."""
    counted = [vote for vote in votes if vote.rank != "social"]
    groups = _independent_groups(counted)
    if reliable := sum(map(_has_a_reliable, groups)):
        return min(reliable, 2)
    return int(len(groups) > 1 or any(vote.rank == "community" or vote.is_cited for vote in counted))


def _has_a_reliable(votes: Sequence[Vote]) -> bool:
    return any(vote.rank in _RELIABLE for vote in votes)


def _independent_groups(votes: Sequence[Vote]) -> list[list[Vote]]:
    """The votes in groups, each of which shares an owner or its wording."""
    groups: list[list[Vote]] = []
    for vote in votes:
        same = [group for group in groups if any(_are_one(vote, other) for other in group)]
        groups = [group for group in groups if group not in same]
        groups.append([*(other for group in same for other in group), vote])
    return groups


def _are_one(one: Vote, other: Vote) -> bool:
    ours, theirs = one.fetched.shingles, other.fetched.shingles
    return (
        one.owner == other.owner
        or len(ours & theirs) >= _COPIED * min(len(ours), len(theirs))
        or not shingles(one.quote, _SHARED_WORDS).isdisjoint(shingles(other.quote, _SHARED_WORDS))
    )


def _copies(votes: Sequence[Vote]) -> list[str]:
    shared = any(_are_one(*pair) for pair in combinations(votes, 2))
    return ["Pages that share an owner or their wording count once."] if shared else []


def _dated(vote: Vote) -> date:
    return vote.fetched.page.date or date.max


def _earlier_source(claim: str, pro: Sequence[Vote], votes: Sequence[Vote]) -> Vote | None:
    """A reliable page that had a quotation's words before any page that confirms who said them."""
    first = min(map(_dated, pro))
    earlier = (vote for vote in votes if vote.rank in _RELIABLE and _dated(vote) < first < date.max)
    return next((vote for vote in earlier if any(map(vote.fetched.says, spoken_words(claim)))), None)


def _why_not(vote: Vote) -> str:
    if vote.stance == "context":
        return vote.objection
    if vote.rank == "social":
        return "social media and forums never suffice"
    return "one unranked site is not enough (see web.ranks)"


def _says(votes: Sequence[Vote]) -> str:
    return f"{votes[0].fetched.page.url} says: “{votes[0].receipts[0].quote}”"


def _verdict(
    level: Level, pro: Sequence[Vote], con: Sequence[Vote], notes: Sequence[str], context: Sequence[Vote] = ()
) -> Verdict:
    sides: dict[Stance, Sequence[Vote]] = {
        "confirms": pro,
        "contradicts": con,
        "context": context[:_CONTEXT_SHOWN],
    }
    receipts = (
        receipt
        for stance, votes in sides.items()
        for vote in votes
        for receipt in vote.shown("context" if vote.rank == "social" else stance)
    )
    reason = Reason.NOT_COVERED if level is Level.UNVERIFIED else None
    return Verdict(level=level, reason=reason, receipts=tuple(receipts), notes=tuple(notes))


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
    return {name for name, _ in wordings(table, text)}


def _currencies(amounts: list[Quantity]) -> set[str]:
    return {each.unit for each in amounts if is_currency(each.unit)}


def _years(figures: list[Quantity | Period]) -> set[int]:
    periods = (each for each in figures if isinstance(each, Period) and each.year_given and not each.relative)
    return {year for each in periods for year in range(each.first.year, each.last.year + 1)}


def _metrics_of(passage: str, claimed: list[Quantity], held: list[Quantity]) -> set[str]:
    """Where the passage has the claim's figure, only the metric that this figure measures."""
    found = wordings("metrics", passage)
    twins = [each for each in held if any(each.value == ours.value for ours in claimed)]
    if not (found and twins):
        return {name for name, _ in found}
    measured = set()
    for twin in twins:
        attached = [name for name, at in found if _ATTACHES.fullmatch(passage, twin.end, at.start())]
        before = [name for name, at in reversed(found) if at.end() <= twin.start]
        measured.add([*attached, *before, found[0][0]][0])
    return measured
