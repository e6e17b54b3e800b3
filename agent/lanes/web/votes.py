"""From what each page says to a level: who may vote, and which votes are really one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations

from secondsource.agent.lanes.web import kinds
from secondsource.agent.lanes.web.queries import spoken_words
from secondsource.agent.lanes.web.witnesses import Witness, shingles
from secondsource.agent.lanes.web.wording import cues
from secondsource.schemas.settings import Rank
from secondsource.schemas.verdict import Level, Reason, Receipt, Stance, Verdict
from secondsource.tools.text.terms import cue
from secondsource.tools.web.sites import RANKS

_RELIABLE = RANKS[: RANKS.index("community")]
# Pages that share this much of the shorter one, or passages that share so many words in a row, are copies.
_COPIED = 0.4
_SHARED_WORDS = 10
_CONTEXT_SHOWN = 3


@dataclass(frozen=True)
class Vote:
    witness: Witness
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
        page = self.witness.page
        about = {"path": "web", "stance": stance, "url": page.url, "sha256": page.sha256, "rank": self.rank}
        return [
            each.model_copy(update=about | {"fetched": page.fetched.isoformat()}) for each in self.receipts
        ]


def screened(vote: Vote, claim: str, lang: str, today: date) -> Vote:
    """The vote, or mere context where its passage does not meet what this kind of claim needs."""
    objection = kinds.off_the_point(claim, vote.quote, today)
    if vote.stance == "confirms" and vote.witness.source.lang == lang:
        objection = objection or kinds.falls_short(claim, vote.quote, lang)
    around = vote.witness.surroundings([receipt.quote for receipt in vote.receipts])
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
            f"The earliest source found with these words, {earlier.witness.page.url}, does not bear it out."
        )
        return _verdict(Level.UNVERIFIED, [], [], [note], [earlier, *pro])
    if support:
        notes = [*_copies(pro), *([f"A lesser source disagrees. {_says(con)}"] if con else [])]
        return _verdict(Level.VERIFIED if support > 1 else Level.LIKELY_ACCURATE, pro, [], notes, con)
    rest = sorted((vote for vote in votes if vote.stance == "context"), key=lambda vote: not vote.objection)
    notes = [
        f"{vote.witness.page.url} does not count: {_why_not(vote)}."
        for vote in (*pro, *con, *rest)
        if _why_not(vote)
    ]
    return _verdict(Level.UNVERIFIED, [], [], notes[:_CONTEXT_SHOWN], [*pro, *con, *rest])


def rests_on_one_study(claim: str, votes: Sequence[Vote]) -> bool:
    pro = [vote for vote in votes if vote.stance == "confirms" and vote.rank != "social"]
    is_study = all(vote.rank == "research" or cues("study", vote.quote) for vote in pro)
    is_review = any(cues("review", f"{vote.witness.page.title} {vote.quote}") for vote in pro)
    # Two newspapers may well report the same study.
    studies = _voices([vote for vote in pro if vote.rank == "research"])
    return bool(cue("cause", claim) and pro) and is_study and not is_review and len(studies) < 2


def _weight(votes: Sequence[Vote]) -> int:
    """2 for two reliable voices; 1 for one, a community site, a cited page, or two unranked voices."""
    counted = [vote for vote in votes if vote.rank != "social"]
    voices = _voices(counted)
    if reliable := sum(map(_has_a_reliable, voices)):
        return min(reliable, 2)
    return int(len(voices) > 1 or any(vote.rank == "community" or vote.is_cited for vote in counted))


def _has_a_reliable(votes: Sequence[Vote]) -> bool:
    return any(vote.rank in _RELIABLE for vote in votes)


def _voices(votes: Sequence[Vote]) -> list[list[Vote]]:
    """The votes in groups, each of which shares an owner or its wording."""
    voices: list[list[Vote]] = []
    for vote in votes:
        same = [voice for voice in voices if any(_are_one(vote, other) for other in voice)]
        voices = [voice for voice in voices if voice not in same]
        voices.append([*(other for voice in same for other in voice), vote])
    return voices


def _are_one(one: Vote, other: Vote) -> bool:
    ours, theirs = one.witness.shingles, other.witness.shingles
    return (
        one.owner == other.owner
        or len(ours & theirs) >= _COPIED * min(len(ours), len(theirs))
        or not shingles(one.quote, _SHARED_WORDS).isdisjoint(shingles(other.quote, _SHARED_WORDS))
    )


def _copies(votes: Sequence[Vote]) -> list[str]:
    shared = any(_are_one(*pair) for pair in combinations(votes, 2))
    return ["Pages that share an owner or their wording count once."] if shared else []


def _dated(vote: Vote) -> date:
    return vote.witness.page.date or date.max


def _earlier_source(claim: str, pro: Sequence[Vote], votes: Sequence[Vote]) -> Vote | None:
    """A reliable page that had a quotation's words before any page that confirms who said them."""
    first = min(map(_dated, pro))
    earlier = (vote for vote in votes if vote.rank in _RELIABLE and _dated(vote) < first < date.max)
    return next((vote for vote in earlier if any(map(vote.witness.says, spoken_words(claim)))), None)


def _why_not(vote: Vote) -> str:
    if vote.stance == "context":
        return vote.objection
    if vote.rank == "social":
        return "social media and forums never suffice"
    return "one unranked site is not enough (see web.ranks)"


def _says(votes: Sequence[Vote]) -> str:
    return f"{votes[0].witness.page.url} says: “{votes[0].receipts[0].quote}”"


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
