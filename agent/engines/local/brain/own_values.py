"""Clauses that give a thing's own figures, dates and values, and name no relation."""

from collections.abc import Sequence

from secondsource.agent.engines.local.brain.details import attributes_for, read_details
from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable
from secondsource.agent.engines.local.brain.links import relate_loosely
from secondsource.agent.engines.local.brain.noun_phrases import NounPhrases
from secondsource.agent.engines.local.brain.ordering import (
    Ranking,
    compare_scaled,
    over_all_others,
    rank,
    ranking_in,
)
from secondsource.agent.engines.local.frames import Argument, Frame
from secondsource.tools.english.pipeline import grammar


class OwnValues:
    def __init__(self, draft: Draft, nouns: NounPhrases) -> None:
        self.draft, self.catalogue, self.nouns = draft, draft.catalogue, nouns

    def read(self, frame: Frame, known: Sequence[Argument], every: Sequence[Argument]) -> bool:
        """Clauses about one thing, or a list of them, and its own figures, dates and values."""
        draft = self.draft
        holders = [a for a in known if a.slot in ("subject", "owner", "modifier", "of")]
        across = [a for a in known if a.slot == "across"]
        if ranking := ranking_in(draft, frame) or over_all_others(draft, frame):
            return self._ranked(frame, known, ranking)
        if self._of_another_page(frame, known):
            return True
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
        read_details(draft, frame, parts or things)
        return True

    def _is_ours(self, argument: Argument) -> bool:
        word = argument.word
        return word.lower in grammar("we") or bool(word.name and word.name.slugs == (self.draft.reader.we,))

    def _of_another_page(self, frame: Frame, known: Sequence[Argument]) -> bool:
        """ "Our fee for X was $9k" and "The fee was $9k" give a figure of X, or of the page in mind."""
        draft = self.draft
        figures = [a for a in frame.arguments if a.word.quantity and a.word not in draft.used]
        others = [a for a in known if not self._is_ours(a)]
        words = [word for word in draft.unused(frame.words) if not draft.is_a(word, "amounting")]
        roots = {word.root for word in words}
        found = attributes_for(
            draft, frozenset(self.catalogue.vocabulary.types), "number", words, "amounting"
        )
        types = frozenset(item.page_type for item in found if item.own & roots)
        if len(figures) != 1 or not types or draft.reader.names.type_of(draft.reader.we) in types:
            return False
        if len(others) > 1 or any(a.slot not in ("for", "on", "from", "across") for a in others):
            return False
        is_total = any(draft.is_a(word, "summing") for word in draft.sentence.words)
        is_total |= any(word.is_plural for word in words)
        if others:
            holder = self.nouns.denote(others[0].word)
        elif is_total and known:
            holder = draft.variable(frame.head, types)
            relate_loosely(draft, holder, self.nouns.denote(known[0].word))
        else:
            near = {t for t in self.catalogue.vocabulary.types if self.catalogue.joining({t}, types, True)}
            bodies = {t for t in near if not self.catalogue.is_person(t)}
            in_mind = draft.from_context(frame.head, types | bodies, self._ourselves(frame))
            holder = draft.choose([in_mind] if in_mind else [], "whose figure it is")
        for argument in known:
            self.nouns.denote(argument.word)
        read_details(draft, frame, [holder])
        return True

    def _ourselves(self, frame: Frame) -> list[Thing]:
        return [Thing(self.draft.reader.we or "", frozenset(), frame.head)]

    def _ranked(self, frame: Frame, known: Sequence[Argument], ranking: Ranking) -> bool:
        """ "Our highest fee was for X", "X has the most beds": X leads the pages of its kind."""
        draft, nouns = self.draft, self.nouns
        owners = [a for a in known if a.slot == "owner"]
        fields = [a for a in known if a.slot in ("of", "among", "in") and nouns.is_common(a.word)]
        fields += frame.having("than")
        winners = [a for a in known if a not in (*owners, *fields)]
        if len(winners) != 1 or len(owners) > 1 or nouns.is_common(winners[0].word):
            return False
        winner = nouns.denote(winners[0].word)
        field = nouns.denote(fields[0].word) if fields else draft.variable(winner.word, winner.types)
        for owner in owners:
            relate_loosely(draft, field, nouns.denote(owner.word))
        draft.take(frame, "amounting")
        words = [word for word in draft.unused(frame.words) if word not in ranking.words]
        is_open = not (owners or fields)
        if not words or (is_open and ranking.position > 1):
            raise Unreadable(f'what "{ranking.words[0].text}" is compared with')
        # To lead all pages of its kind is to lead any few of them, but to trail one proves nothing.
        draft.loose |= is_open
        rank(draft, ranking, field, winner, words)
        return True
