"""Clauses that give a thing's own figures, dates and values, and name no relation."""

from collections.abc import Sequence

from secondsource.agent.local.cues import attributes_for
from secondsource.agent.local.details import settle
from secondsource.agent.local.draft import Draft, Unreadable
from secondsource.agent.local.noun_phrases import NounPhrases
from secondsource.agent.local.ordering import compare_scaled, rank, ranking_in
from secondsource.agent.local.relating import relate_loosely
from secondsource.graphstore.language.frames import Argument, Frame


class OwnValues:
    def __init__(self, draft: Draft, nouns: NounPhrases) -> None:
        self.draft, self.catalogue, self.nouns = draft, draft.catalogue, nouns

    def read(self, frame: Frame, known: Sequence[Argument], every: Sequence[Argument]) -> bool:
        """Clauses about one thing, or a list of them, and its own figures, dates and values."""
        draft = self.draft
        holders = [a for a in known if a.slot in ("subject", "owner", "modifier", "of")]
        across = [a for a in known if a.slot == "across"]
        if ranking_in(draft, frame):
            return self._ranked(frame, known)
        if not holders or len(holders) + len(across) < len(known):
            return False
        matches = self.catalogue.verb_matches(frame.words)
        strong = [m for m in matches if not m.phrase.loose and m.relation.name in self.catalogue.ends]
        things = [self.nouns.denote(a.word) for a in holders]
        types = frozenset(page_type for thing in things for page_type in thing.types)
        if matches and not frame.having("than"):
            words = [word for word in draft.unused(frame.words) if not draft.is_a(word, "only")]
            named = attributes_for(draft, types, None, words, "amounting")
            stated = [a for a in frame.arguments if a not in known and a.word.mark]
            if (
                not stated
                or (strong and not named)
                or (strong and len(every) > len(known) and named[0].kind != "text")
            ):
                return False
        if than := frame.having("than"):
            compare_scaled(draft, frame, things[0], self.nouns.denote(than[0].word))
            return True
        parts = [self.nouns.denote(a.word) for a in across]
        for part in parts:
            relate_loosely(draft, part, things[0])
        settle(draft, frame, parts or things)
        return True

    def _ranked(self, frame: Frame, known: Sequence[Argument]) -> bool:
        """ "Our highest fee was for X": X leads the pages of its kind by that figure."""
        draft, ranking = self.draft, ranking_in(self.draft, frame)
        owners = [a for a in known if a.slot == "owner"]
        fields = [a for a in known if a.slot in ("of", "among", "in") and self.nouns.is_common(a.word)]
        winners = [a for a in known if a not in (*owners, *fields)]
        if ranking is None or len(winners) != 1 or len(owners) > 1 or self.nouns.is_common(winners[0].word):
            return False
        winner = self.nouns.denote(winners[0].word)
        field = self.nouns.denote(fields[0].word) if fields else draft.variable(winner.word, winner.types)
        draft.universal = None
        for owner in owners:
            relate_loosely(draft, field, self.nouns.denote(owner.word))
        draft.take(frame, "amounting")
        words = [word for word in draft.unused(frame.words) if word not in ranking.words]
        if not words or not (owners or fields):
            raise Unreadable(f'what "{ranking.words[0].text}" is compared with')
        rank(draft, ranking, field, winner, words)
        return True
