"""The passages that a claim may rest on, where it names a dated document or an identifier."""

import re
from datetime import date

from secondsource.agent.engines.local.sources.evidence import Evidence, Passage
from secondsource.tools.text.terms import terms
from secondsource.tools.text.words import spells
from secondsource.tools.values.dates import Period, find_dates

_IDENTIFIER = re.compile(
    r"(?<![\w$€£.,])(?:[A-Z]{2,}[ :#-]{1,2}|#|10\.\d{4,}/)[\w./-]*\d{3}[\w/-]*(?:\.\w+)*"
)


class Scope:
    """What was said on 4 May is not borne out by the minutes of 18 May, nor one paper by another's number."""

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
