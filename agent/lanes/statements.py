"""Claims that no assertion expresses, judged against the sentences and fields of the pages that they name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from secondsource.agent.engine import Case, Judgement
from secondsource.agent.extraction.directives import find_directives
from secondsource.agent.extraction.wording import render
from secondsource.agent.local.judge import with_figures_of
from secondsource.graphstore.brain.records import Page, Passage
from secondsource.graphstore.derive.derivation import Deriver
from secondsource.graphstore.derive.facts import Origin, facts_of
from secondsource.graphstore.derive.restate import as_sentence
from secondsource.graphstore.derive.values import Values, compare_dates, compare_numbers, in_year
from secondsource.graphstore.language.lexicon import nouns
from secondsource.graphstore.language.roles import title_words
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.clauses import subject_of, who_does_what
from secondsource.tools.dates import Period, find_dates, find_figures
from secondsource.tools.english import grammar
from secondsource.tools.quantities import Quantity, find_quantities
from secondsource.tools.syntax import Name
from secondsource.tools.words import spells, words

_PASSAGES_SHOWN = 8
_PLAUSIBLE = 0.3


@dataclass(frozen=True)
class Entry:
    """A sentence or field of a page, worded to stand alone."""

    text: str
    origin: Origin
    named: frozenset[str]
    current: bool = True
    relations: frozenset[str] = frozenset()
    dated: bool = False


class Statement:
    def __init__(self, claim: Claim, deriver: Deriver) -> None:
        self._deriver, self._reader = deriver, deriver.reader
        self._sentences = self._reader.sentences(claim.text, claim.context)
        self._words = [word for sentence in self._sentences for word in sentence.words]
        self._named = list(
            dict.fromkeys(word.name.slug for word in self._words if word.name and word.name.slug)
        )
        self._claim = claim
        # "The annex has five rooms" names nobody, so it is about whatever was last in mind.
        subject = subject_of(self._sentences[0].root) if self._sentences else None
        is_named = subject is not None and any(word.name and word.name.slug for word in subject.subtree())
        pages = dict.fromkeys([*self._named, *(() if is_named else claim.context[:2])])
        self._entries = self._nearest([entry for slug in pages for entry in self._entries_of(slug)])

    @property
    def case(self) -> Case | None:
        texts = tuple(entry.text for entry in self._entries)
        return Case(self._wording(), texts) if texts else None

    def keep_near_quotes(self) -> None:
        """Keep only the current sentences that hold nearly all of the claim's own words."""
        wanted = self._reader.english.content(self._wording())
        self._entries = [
            entry
            for entry in self._entries
            if entry.origin.prose
            and entry.current
            and len(wanted - self._reader.english.content(entry.text)) <= 1
            if not self._lacking([entry])
        ]

    def keep_joint_sentences(self) -> None:
        """Keep only the sentences that name everyone whom the claim does."""
        self._entries = [
            entry for entry in self._entries if entry.origin.prose and entry.named >= set(self._named)
        ]
        self._entries = [entry for entry in self._entries if not self._lacking([entry])]

    def _wording(self) -> str:
        """With full titles, as in the entries, and without "now", which code checks."""
        title = self._reader.names.title
        kept = [
            word for word in self._words if word.lower not in ("now", "currently", "today", "still", "also")
        ]
        return (
            render([title(word.name.slug) if word.name and word.name.slug else word for word in kept]).rstrip(
                "."
            )
            + "."
        )

    def verdict(self, judgement: Judgement) -> Verdict:
        """A judge only points at passages. Code checks that they hold what the claim does."""
        cited = [self._entries[index] for index in judgement.cited if 0 <= index < len(self._entries)]
        asked = Verdict(question="Do the pages of those named say so?")
        origins = [entry.origin for entry in cited]
        lack = (
            (self._lacking(cited) or self._unsaid(cited)) if judgement.stance == "supported" and cited else ""
        )
        if judgement.stance == "supported" and cited and not lack:
            return asked.model_copy(
                update={
                    "level": Level.LIKELY_ACCURATE,
                    "receipts": tuple(self._deriver.quotes(origins, "confirms")),
                }
            )
        if judgement.stance == "contradicted" and cited and all(entry.current for entry in cited):
            receipts = tuple(self._deriver.quotes(origins, "contradicts"))
            notes = (f"The brain has: {' '.join(entry.text for entry in cited)}",)
            return asked.model_copy(
                update={"level": Level.LIKELY_INACCURATE, "receipts": receipts, "notes": notes}
            )
        supported = judgement.stance == "supported" and cited
        note = (
            f"The nearest passages do not give {lack}."
            if supported
            else "The pages of those named do not say so."
        )
        nearest = tuple(
            self._deriver.quotes(origins or [entry.origin for entry in self._entries[:1]], "context")
        )
        return asked.model_copy(
            update={
                "level": Level.UNVERIFIED,
                "reason": Reason.NOT_COVERED,
                "notes": (note,),
                "receipts": nearest,
            }
        )

    def _entries_of(self, slug: str) -> list[Entry]:
        pages, reader = self._deriver.pages, self._reader
        page = pages.page(slug)
        if not page.entity.trusted:
            return []
        entries = []
        for said in (said for said in pages.said_on(slug) if not find_directives(said.passage.text)):
            passage = said.passage
            text = f"On {passage.date}, {said.text}" if passage.kind == "timeline" else said.text
            text = f"In the past, but no longer: {text}" if passage.superseded else text
            stated = frozenset(fact.relation for fact in said.facts if not fact.denied)
            closed = any(found.precision == "range" for found in find_dates(passage.text, reader.today))
            closed |= not {"until", "former", "formerly", "previously"}.isdisjoint(words(said.text))
            current = not (
                passage.superseded
                or closed
                or any(fact.ended for fact in said.facts)
                or self._overtaken(passage, page)
            )
            entries.append(
                Entry(text, said.origin, said.named | {slug}, current, stated, passage.kind == "timeline")
            )
        for fact in (fact for edge in page.edges for fact in facts_of(edge, reader) if not fact.doubt):
            relations = frozenset(reader.catalogue.entailed(fact.relation, fact.role))
            entries.append(
                Entry(
                    as_sentence(fact, reader),
                    fact.origin,
                    frozenset({fact.source, fact.target}),
                    not fact.ended,
                    relations,
                )
            )
        title = page.entity.title
        jobs = (
            [
                fact
                for fact in pages.facts(slug)
                if fact.source == slug and fact.relation in ("works_at", "member_of")
            ]
            if reader.names.is_person(slug)
            else []
        )
        # That a page is a contractor does not make it "the contractor".
        definite = any(
            word.dep == "attr" and word.kids("det")[:1] and word.kids("det")[0].lower == "the"
            for word in self._words
        )
        kind = {} if definite else {"type": (page.entity.type,)}
        for key, values in {**kind, **page.entity.attributes}.items():
            current = key not in nouns("job_keys") or not jobs or not all(fact.ended for fact in jobs)
            stored = [value.shown for value in Values(pages, reader).of_page(slug, key)]
            told = (
                f"is a {values[0]}"
                if key == "type"
                else f"has the {key.replace('_', ' ')} {', '.join(stored or values)}"
            )
            entries.append(Entry(f"{title} {told}.", pages.origin_of(slug, key), frozenset({slug}), current))
        return entries

    def _overtaken(self, passage: Passage, page: Page) -> bool:
        """Whether a later dated entry gives another figure for the same thing."""
        english = self._reader.english

        def counted(text: str) -> set[str]:
            about = {root for root in english.content(text) if root.isalpha()}
            return about if find_quantities(text) else set()

        later = [
            other
            for other in page.passages
            if other.date > passage.date and other.kind in ("timeline", "fact")
        ]
        return passage.kind == "timeline" and any(
            counted(passage.text) & counted(other.text) for other in later
        )

    def _nearest(self, entries: Sequence[Entry]) -> list[Entry]:
        english, names = self._reader.english, self._reader.names
        titles = {root for slug in self._named for root in english.content(names.title(slug))}
        wanted = english.content(self._claim.text) - titles

        def closeness(entry: Entry) -> tuple[float, int]:
            shared = len(wanted & english.content(entry.text)) + 1.5 * len(entry.named & set(self._named))
            figures = sum(
                self._attests(word.mark, entry.text) for word in self._words if word.quantity or word.period
            )
            return shared + figures, -len(entry.text)

        usable = [entry for entry in entries if entry.current or not self._is_about_today()]
        return sorted(dict.fromkeys(usable), key=closeness, reverse=True)[:_PASSAGES_SHOWN]

    def _lacking(self, cited: Sequence[Entry]) -> str:
        text = " ".join(entry.text for entry in cited)
        named = {slug for entry in cited for slug in entry.named}
        roots = self._reader.english.roots(text)
        for word in self._words:
            if word.name and not (word.name.slug in named or spells(text, word.text)):
                return f'"{word.text}"'
            if (
                (word.quantity or word.period)
                and not self._attests(word.mark, text)
                and not spells(text, word.text)
            ):
                return f'"{word.text}"'
            if (
                word.is_noun
                and word.dep == "attr"
                and self._reader.catalogue.is_job(word.lower)
                and not title_words(word.lower, self._reader.english)
                <= title_words(text, self._reader.english)
            ):
                return f'"{word.text}"'
            sweeping = word.tag in ("JJS", "RBS", "JJR") or word.lower in grammar("sweeping")
            if sweeping and not word.mark and word.root not in roots:
                return f'"{word.text}"'
        negated = any(word.lower in grammar("negators") for word in self._words)
        if negated and not any(map(self._denies, cited)):
            return "a denial"
        if (
            not any(word.is_noun or word.pos == "ADJ" for word in self._words)
            and sum(bool(w.mark) for w in self._words) < 2
        ):
            return "what it refers to"
        if not _joins_all(self._named, cited):
            return "a link between those named"
        return self._misaligned(cited) or self._unstated_relation(cited, roots)

    def _misaligned(self, cited: Sequence[Entry]) -> str:
        """An entailment model is lax about tense, and about who did what to whom."""
        told = [sentence for entry in cited for sentence in self._reader.sentences(entry.text)]
        in_the_past = {(word.root, word.tag == "VBD") for sentence in told for word in sentence.words}
        for verb in (sentence.root for sentence in self._sentences if sentence.root.tag == "VBZ"):
            if (
                verb.root != "be"
                and (verb.root, True) in in_the_past
                and (verb.root, False) not in in_the_past
            ):
                return "it as true today"
        claimed, stated = (
            {act for each in side for act in who_does_what(each)} for side in (self._sentences, told)
        )
        is_reversed = any(
            (patient, verb, agent) in stated - claimed for agent, verb, patient in claimed - stated
        )
        return "it that way round" if is_reversed else ""

    def _unsaid(self, cited: Sequence[Entry]) -> str:
        """A judge's word is not enough for wording that the passages neither hold nor plausibly imply."""
        premise, english = " ".join(entry.text for entry in cited), self._reader.english
        plain = [word for word in self._words if word.pos in ("NOUN", "VERB", "ADJ") and not word.mark]
        missing = [word for word in plain if not english.content(word.lower) <= english.content(premise)]
        if not missing:
            return ""
        claim, _ = with_figures_of(premise, self._wording(), self._reader)
        implied = self._deriver.entailment().score([(premise, claim)])[0].entails >= _PLAUSIBLE
        return "" if implied else f'"{missing[0].text}"'

    def _denies(self, entry: Entry) -> bool:
        """Whether one undated sentence denies something of all those named."""
        denial = set(words(entry.text)) & (grammar("negators") | {"t"}) or self._reader.english.content(
            entry.text
        ) & grammar("refusals")
        return bool(denial) and entry.named >= set(self._named) and not entry.dated

    def _is_about_today(self) -> bool:
        verbs = [word for word in self._words if word.tag in ("VBZ", "VBP", "VBD")]
        return not verbs or (
            verbs[0].tag != "VBD" and not any(word.lower in grammar("ended") for word in self._words)
        )

    def _unstated_relation(self, cited: Sequence[Entry], roots: Sequence[str]) -> str:
        """Law 4: between two pages, a relation is never inferred from a different one."""
        catalogue = self._reader.catalogue
        stated = {relation for entry in cited for relation in entry.relations}
        for word in self._words if len(self._named) > 1 else ():
            verbs = catalogue.verb_matches([word, *word.kids("prt")]) if word.is_verb else []
            named = {m.relation.name for m in verbs if m.phrase.use == "verbs" and not m.phrase.loose}
            named |= catalogue.recorded_relations_named(word)
            phrases = [
                phrase for name in named for phrase in catalogue.relations[name].phrases if not phrase.loose
            ]
            if (
                named
                and not named & stated
                and not any(set(phrase.roots) <= set(roots) for phrase in phrases)
            ):
                return f'"{word.text}"'
        return ""

    def _attests(self, figure: Name | Quantity | Period | None, text: str) -> bool:
        for held in find_figures(text, self._reader.today):
            if (
                isinstance(figure, Quantity)
                and isinstance(held, Quantity)
                and compare_numbers(held, "is", figure)
            ):
                return True
            if isinstance(figure, Period) and isinstance(held, Period):
                claimed = figure if figure.year_given else in_year(figure, held.first.year)
                if compare_dates(replace(held, ambiguous=False), "is", claimed):
                    return True
        return False


def _joins_all(named: Sequence[str], cited: Sequence[Entry]) -> bool:
    """One passage about each of two pages says nothing about the pair."""
    reached = set(named[:1])
    for _ in cited:
        reached = reached.union(*(entry.named for entry in cited if entry.named & reached))
    return reached >= set(named)
