"""A claim as it is put to the sources: its wording, its terms, and the passages that may answer."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from secondsource.agent.engines.local.sources.evidence import Evidence, Passage
from secondsource.schemas.claim import Claim
from secondsource.tools.text.hedging import Hedge, find_hedge
from secondsource.tools.text.sentences import (
    sentence_around,
)
from secondsource.tools.text.terms import (
    capitalised,
    cue,
    exact,
    frame,
    spellings,
    terms,
    with_clock_times,
)
from secondsource.tools.text.words import quotations, spells
from secondsource.tools.values.dates import Period, find_dates
from secondsource.tools.values.spoken_years import with_years_in_digits

_MARKER = re.compile(r"(?:\r\n|\s)?\[\^?(\w{1,20}(?:\s?[,;–-]\s?\w{1,20}){0,20})\](?!\()")
# A line break before a small letter only wraps the sentence.
_NEW_LINE = re.compile(r"\n(?![ \t]*[a-z])")
_POINTERS = r"\((?:(?:see|from|<pointing>) )?<source>\)|,? ?\b<pointing> <source>(?:,|$)|^<source> <telling>"
_ELLIPSIS = re.compile(r"…|\.\.\.|\[[^\]]*\]")
# Fewer words between quotation marks are a title or a term, not someone's speech.
_SHORTEST_QUOTATION = 4
_QUOTATION_REACH = 4
_SEARCHED = 24
_LEANING_TRIED = 200
_IDENTIFIER = re.compile(
    r"(?<![\w$€£.,])(?:[A-Z]{2,}[ :#-]{1,2}|#|10\.\d{4,}/)[\w./-]*\d{3}[\w/-]*(?:\.\w+)*"
)


class Scope:
    """The passages that a claim may rest on, where it names a dated document or an identifier.

    What was said on 4 May is not borne out by the minutes of 18 May, nor one paper by another's number.
    """

    def __init__(self, text: str, lang: str, today: date, evidence: Evidence) -> None:
        self._evidence, self._today = evidence, today
        days = [found for found in find_dates(text, today, lang) if _is_a_day(found)]
        lines = evidence.datelines(today) if days else {}
        self.datelines = [line for line, day in lines.items() if any(_is_same(day, ours) for ours in days)]
        """The titles and headings that bear one of the claim's dates."""
        self._days = days if self.datelines and len(lines) > len(self.datelines) else []
        self._sources = {
            id(passage.source)
            for found in (_IDENTIFIER.findall(text) if len(evidence.sources) > 1 else ())
            for passage in _holders(re.split(r"[ :#]+", found)[-1], lang, evidence)
        }

    def __contains__(self, passage: Passage) -> bool:
        if self._sources and id(passage.source) not in self._sources:
            return False
        line = self._evidence.dateline(passage, self._today) if self._days else None
        return line is None or line in self.datelines or self._names_the_day(passage)

    def _names_the_day(self, passage: Passage) -> bool:
        around = (self._evidence.beside(passage, step) for step in (0, -1, 1))
        return any(
            _is_same(found, ours)
            for each in around
            if each and each.shares_group_with(passage)
            for found in find_dates(each.text, self._today, each.source.lang)
            for ours in self._days
        )


def _is_a_day(period: Period) -> bool:
    return period.precision == "day" and not period.relative


def _is_same(one: Period, other: Period) -> bool:
    parts = slice(0 if one.year_given and other.year_given else 1, 3)
    return _is_a_day(one) and one.first.timetuple()[parts] == other.first.timetuple()[parts]


def _holders(identifier: str, lang: str, evidence: Evidence) -> list[Passage]:
    rarest = max(terms(identifier, lang), key=evidence.index.rarity, default="")
    found = (evidence.passages[at] for at in evidence.index.holders(rarest))
    return [passage for passage in found if spells(passage.text, identifier)]


@dataclass(frozen=True, eq=False)
class Question:
    """A claim as it is put to the sources."""

    text: str
    lang: str
    today: date
    hedged: bool
    cited: frozenset[str]
    """The labels in its citation markers."""
    evidence: Evidence
    before_a_colon: bool
    ships_unsupported: bool
    """Its hedge would let it through the gate with no support."""
    beside: str
    """The rest of its sentence."""

    @cached_property
    def words(self) -> dict[str, str]:
        return spellings(self.text, self.lang)

    @cached_property
    def weights(self) -> dict[str, float]:
        """Each term's share of the claim, by its rarity in the sources."""
        rarities = {term: self.evidence.index.rarity(term) for term in self.words}
        total = sum(rarities.values())
        return {term: rarity / total for term, rarity in rarities.items()}

    @cached_property
    def names(self) -> list[str]:
        return capitalised(self.text, self.lang)

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.text, self.lang, self.today, self.evidence)

    @cached_property
    def found(self) -> list[Passage]:
        """The passages of any standing that share most with the claim, best first."""
        passages = self.evidence.passages
        best = self.evidence.index.search(self.words, _SEARCHED, lambda at: self._is_cited(passages[at]))
        return [passages[at] for at in best if not passages[at].addresses_the_checker]

    def found_through_a_pronoun(self) -> list[Passage]:
        """Sentences like "It opened in May" that, with the name before them, hold most of the claim."""
        evidence, index = self.evidence, self.evidence.index
        named = {term for name in self.names for term in terms(name, self.lang)} | set(list(self.words)[:1])
        after_a_name = {at + 1 for term in named for at in index.holders(term)}

        def with_antecedent(at: int) -> float:
            passage, before = evidence.passages[at], evidence.passages[at - 1]
            leans = passage.shares_group_with(before) and cue("leaning", passage.text)
            return self.share(passage.terms | (before.terms & named)) if leans else 0

        shares = {
            at: with_antecedent(at)
            for at in index.search(self.words.keys() - named, _LEANING_TRIED, after_a_name.__contains__)
        }
        alone = max((self.share(passage.terms) for passage in self.found), default=0)
        best = sorted(shares, key=shares.__getitem__, reverse=True)[:2]
        return [evidence.passages[at] for at in best if shares[at] > alone]

    def share(self, held: frozenset[str] | set[str]) -> float:
        return sum(weight for term, weight in self.weights.items() if term in held)

    def may_read(self, passage: Passage) -> bool:
        return self._is_cited(passage) and not passage.addresses_the_checker

    def may_rest_on(self, passage: Passage) -> bool:
        trusted = passage.trust == "sound" or (passage.trust == "doubtful" and self.hedged)
        return trusted and self.may_read(passage)

    def altered_quotations(self) -> list[str]:
        return [
            quoted
            for quoted in quotations(self.text)
            if len(quoted.split()) >= _SHORTEST_QUOTATION
            and not _is_title(quoted, self.lang)
            and not all(self._is_said(part) for part in _ELLIPSIS.split(quoted) if exact(part).strip())
        ]

    def _is_said(self, wording: str) -> bool:
        passages = self.evidence.passages
        near = self.evidence.index.search(
            terms(wording, self.lang), _SEARCHED, lambda at: self._is_cited(passages[at])
        )
        for at in near or [passage.at for passage in self.found]:
            around = (
                self.evidence.beside(passages[at], step)
                for step in range(-_QUOTATION_REACH, _QUOTATION_REACH + 1)
            )
            # A sentence that was cut into stretches is read whole, and once.
            units = {id(each.unit): each.unit for each in around if each and self.may_read(each)}
            if exact(wording) in exact(" ".join(unit.text for unit in units.values())):
                return True
        return False

    def _is_cited(self, passage: Passage) -> bool:
        if passage not in self.scope:
            return False
        if not self.cited or passage.unit.label.casefold() in self.cited:
            return True
        return _label_in(passage.source.name) in self.cited


def ask(claim: Claim, text: str, lang: str, today: date, evidence: Evidence) -> Question:
    """The question for a claim of the text."""
    wording = " ".join(frame(_POINTERS).sub(" ", _MARKER.sub("", claim.text)).split()) or claim.text
    if not quotations(wording):
        wording = frame("<numbered>").sub(r"the \g<kind>", wording)
        wording = with_clock_times(with_years_in_digits(wording, lang, today))
    start, end = sentence_around(text, claim.start, claim.end)
    sentence = _NEW_LINE.split(text[start : claim.start])[-1] + text[claim.start : claim.end]
    hedged = claim.hedged or bool(find_hedge(f"{wording} {sentence}", Hedge.SECOND_HAND))
    return Question(
        wording,
        lang,
        today,
        hedged,
        _cited(claim, text, evidence),
        evidence,
        ":" in text[claim.end - 1 : claim.end + 1],
        claim.hedged,
        f"{text[start : claim.start]} … {text[claim.end : end]}",
    )


def _is_title(quoted: str, lang: str) -> bool:
    """A title is attested like any other name."""
    telling = [word for word in quoted.split() if len(word) > 2 and terms(word, lang)]
    return len(telling) > 2 and all(word.istitle() for word in telling)


def _label_in(name: str) -> str:
    """A source can be cited by its name, or by the number that ends it."""
    return name.casefold().rpartition(" ")[2]


def _cited(claim: Claim, text: str, evidence: Evidence) -> frozenset[str]:
    """Markers count from inside the claim, or else from the first place after it in its sentence."""
    markers = _MARKER.findall(text, claim.start, claim.end)
    _, end = sentence_around(text, claim.start, claim.end)
    first = _MARKER.search(text, claim.end, end)
    at = claim.end if markers else first.start() if first else end
    while marker := _MARKER.match(text, at):
        markers.append(marker[1])
        at = marker.end()
    labels: set[str] = set()
    for part in re.split(r"\s?[,;]\s?", ",".join(markers).casefold()) if markers else ():
        span = re.fullmatch(r"(\d{1,3})\s?[–-]\s?(\d{1,3})", part)
        labels |= set(map(str, range(int(span[1]), int(span[2]) + 1))) if span else {part}
    known = evidence.labels | {_label_in(source.name) for source in evidence.sources}
    # Where nothing is numbered, a marker points to a list of references that was not given.
    numbered = any(map(str.isdigit, known))
    return frozenset(label for label in labels if label in known or (numbered and label.isdigit()))
