"""Claims that no assertion expresses, judged against the sentences and fields of the pages that they name."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from secondsource.agent.claims.directives import find_directives
from secondsource.agent.engines.local.brain.draft import cue_list
from secondsource.agent.engines.local.brain.judge import Case, Judgement, premises_for, with_figures_of
from secondsource.agent.engines.local.brain.omissions import is_key_said, stands_alone
from secondsource.agent.engines.local.brain.plain.near import NearWords
from secondsource.agent.engines.local.derive.derivation import Deriver
from secondsource.agent.engines.local.derive.facts import Origin, facts_of, leaving_key, note_on_ambiguity
from secondsource.agent.engines.local.derive.restate import as_sentence
from secondsource.agent.engines.local.derive.values import Values
from secondsource.agent.engines.local.extraction.pieces import render
from secondsource.graphstore.graph.brain.records import PagePassage
from secondsource.graphstore.graph.language.lexicon import general_relations, nouns, title_words
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Level, Reason, Stance, Verdict
from secondsource.tools.english.clauses import conjuncts, subject_of, who_does_what
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Word
from secondsource.tools.text.negation import Negation, is_negated, negators
from secondsource.tools.text.words import spells, words
from secondsource.tools.values.comparing import RECORD, compare
from secondsource.tools.values.dates import find_dates, find_figures
from secondsource.tools.values.quantities import find_quantities

_OF_THE_PAST = frozenset({"until", "former", "formerly", "previously"})
_PASSAGES_SHOWN = 8
_NEAR = 0.4


@dataclass(frozen=True)
class Entry:
    text: str
    origin: Origin
    named: frozenset[str]
    current: bool = True
    relations: frozenset[str] = frozenset()
    dated: bool = False
    key: str = ""
    """The key, if it is a bare field."""


def _entries_of(slug: str, deriver: Deriver, with_type: bool) -> list[Entry]:
    entity = deriver.pages.page(slug).entity
    if not entity.trusted:
        return []
    entries = [*_sentences(slug, deriver), *_edges(slug, deriver)]
    if with_type:
        origin = deriver.pages.origin_of(slug, "type", entity.type)
        entries.append(Entry(f"{entity.title} is a {entity.type}.", origin, frozenset({slug})))
    return [*entries, *_fields(slug, deriver)]


def _sentences(slug: str, deriver: Deriver) -> Iterator[Entry]:
    reader = deriver.reader
    overtaken = _overtaken(deriver.pages.page(slug).passages, reader)
    for passage, sentences in groupby(deriver.pages.sentences_on(slug), lambda said: said.passage):
        if find_directives(passage.text):
            continue
        has_range = any(found.precision == "range" for found in find_dates(passage.text, reader.today))
        is_past = passage.superseded or has_range or passage in overtaken
        is_dated = passage.kind == "timeline"
        for said in sentences:
            text = f"On {passage.date}, {said.text}" if is_dated and passage.date else said.text
            text = f"In the past, but no longer: {text}" if passage.superseded else text
            ended = any(fact.ended for fact in said.facts) or not _OF_THE_PAST.isdisjoint(words(said.text))
            stated = frozenset(fact.relation for fact in said.facts if not fact.denied)
            yield Entry(text, said.origin, said.named | {slug}, not (is_past or ended), stated, is_dated)


def _overtaken(passages: Sequence[PagePassage], reader: Reader) -> set[PagePassage]:
    """The timeline entries that give a figure for something that a later entry or fact gives one for."""
    counted = {
        passage: [root for root in reader.english.content(passage.text) if root.isalpha()]
        for passage in passages
        if passage.kind in ("timeline", "fact") and find_quantities(passage.text)
    }
    in_order = sorted(counted, key=lambda passage: passage.date)
    latest = {root: passage.date for passage in in_order for root in counted[passage]}
    return {
        passage
        for passage, roots in counted.items()
        if passage.kind == "timeline" and any(latest[root] > passage.date for root in roots)
    }


def _edges(slug: str, deriver: Deriver) -> Iterator[Entry]:
    reader = deriver.reader
    for fact in (fact for edge in deriver.pages.page(slug).edges for fact in facts_of(edge, reader)):
        # A key that general English lacks has no wording that a model would take the right way round.
        if not fact.doubt and (fact.role or fact.relation in general_relations(reader.english)):
            ends = frozenset({fact.source, fact.target})
            relations = frozenset(reader.catalogue.entailed(fact.relation, fact.role))
            yield Entry(as_sentence(fact, reader), fact.origin, ends, not fact.ended, relations)


def _fields(slug: str, deriver: Deriver) -> Iterator[Entry]:
    pages, reader = deriver.pages, deriver.reader
    entity = pages.page(slug).entity
    for key, values in entity.attributes.items():
        # A model takes "has the archived false" to say that it is archived.
        if {value.lower() for value in values} <= set(nouns("no")):
            continue
        shown = [value.shown for value in Values(pages, reader).of_page(slug, key)] or values
        text = f"{entity.title} has the {key.replace('_', ' ')} {', '.join(shown)}."
        current = not (key in nouns("job_keys") and _has_left_every_job(slug, deriver))
        yield Entry(text, pages.origin_of(slug, key, values[0]), frozenset({slug}), current, key=key)


def _has_left_every_job(slug: str, deriver: Deriver) -> bool:
    facts = deriver.pages.facts(slug) if deriver.reader.names.is_person(slug) else []
    jobs = [fact for fact in facts if fact.source == slug and fact.relation in ("works_at", "member_of")]
    is_over = bool(jobs) and all(fact.ended for fact in jobs)
    return is_over or bool(leaving_key(deriver.pages.entity(slug), deriver.reader))


class PageCheck:
    """One claim, with the sentences and fields of pages that may bear it out."""

    def __init__(self, claim: Claim, deriver: Deriver) -> None:
        self._deriver, self._reader = deriver, deriver.reader
        self._sentences = self._reader.sentences(claim.text, claim.context)
        self._words = [word for sentence in self._sentences for word in sentence.words]
        self._named = list(
            dict.fromkeys(word.name.slug for word in self._words if word.name and word.name.slug)
        )
        self._claim = claim
        self._wording = _timeless(self._words, self._reader).rstrip(".") + "."
        # "The annex has five rooms" names nobody, so it is about whatever was last in mind.
        subject = subject_of(self._sentences[0].root) if self._sentences else None
        is_named = subject is not None and any(word.name and word.name.slug for word in subject.subtree())
        pages = dict.fromkeys([*self._named, *(() if is_named else claim.context[:1])])
        # That a page is a contractor does not make it "the contractor".
        definite = any(
            word.dep == "attr" and kid.lower == "the" for word in self._words for kid in word.kids("det")[:1]
        )
        entries = [entry for slug in pages for entry in _entries_of(slug, deriver, with_type=not definite)]
        if len(self._named) > 1:
            # A model cannot tell which way a bare key joins two pages.
            entries = [entry for entry in entries if entry.origin.prose or entry.relations]
        self._entries = self._nearest(list(filter(self._names_the_key, entries)))

    @property
    def case(self) -> Case | None:
        texts = tuple(entry.text for entry in self._entries)
        return Case(self._wording, texts) if texts else None

    def keep_near_quotes(self) -> None:
        """Keep only the current sentences that hold nearly all of the claim's own words."""
        wanted = self._reader.english.content(self._wording)
        self._entries = [
            entry
            for entry in self._entries
            if entry.origin.prose
            and entry.current
            and len(wanted - self._reader.english.content(entry.text)) <= 1
            if not self._lacking([entry])
        ]

    def keep_joint_sentences(self, implied: Collection[str]) -> None:
        """Keep only the sentences that name everyone whom the claim names or implies."""
        wanted = {*self._named, *implied}
        self._entries = [entry for entry in self._entries if entry.origin.prose and entry.named >= wanted]
        self._entries = [entry for entry in self._entries if not self._lacking([entry])]

    def is_beyond_local_judge(self) -> bool:
        """Whether code would overrule the model whatever it said, so that it need not be loaded."""
        for indexes in premises_for(self.case, self._reader) if self.case else ():
            cited = [self._entries[index] for index in indexes]
            _, differs = with_figures_of(" ".join(entry.text for entry in cited), self._wording, self._reader)
            could_refute = differs and len(cited) == 1 and self._is_refuted_by(cited)
            if could_refute or not (differs or self._lacking(cited)):
                return False
        return True

    def verdict(self, judgement: Judgement) -> Verdict:
        """A judge only points at passages. Code checks that they hold what the claim does."""
        cited = [self._entries[index] for index in judgement.cited if 0 <= index < len(self._entries)]
        note = "The pages of those named do not say so."
        if judgement.stance == "supported" and cited:
            near = self._near_words(cited)
            lack = self._lacking(cited) or next((f'"{word}"' for word in near if not near[word]), "")
            if not lack:
                assumed = tuple(f'"{word}" says no more than "{theirs}".' for word, theirs in near.items())
                verdict = self._verdict(Level.LIKELY_ACCURATE, cited, "confirms")
                return verdict.model_copy(update={"assumptions": assumed})
            note = f"The nearest passages do not give {lack}."
        if judgement.stance == "contradicted" and cited and self._is_refuted_by(cited):
            note = f"The brain has: {' '.join(entry.text for entry in cited)}"
            return self._verdict(Level.LIKELY_INACCURATE, cited, "contradicts", note)
        nearest = cited or self._entries[:1]
        dated = [entry.text for entry in nearest if any(word.period for word in self._words)]
        unclear = note_on_ambiguity(" ".join(dated), self._reader.today)
        return self._verdict(Level.UNVERIFIED, nearest, "context", unclear or note)

    def _is_refuted_by(self, cited: Sequence[Entry]) -> bool:
        """It takes a current passage in the claim's own words, and none that gives the claim's figures."""
        figures = [word for word in self._words if word.quantity or word.period]
        is_attested = any(all(self._attests(word, entry.text) for word in figures) for entry in self._entries)
        # What a bare field contradicts is for the readers of keys to settle.
        is_told = all(entry.current and not entry.key for entry in cited)
        return is_told and not (is_attested or self._unsaid(cited))

    def _verdict(self, level: Level, shown: Sequence[Entry], stance: Stance, *notes: str) -> Verdict:
        return Verdict(
            question="Do the pages of those named say so?",
            level=level,
            reason=Reason.NOT_COVERED if level is Level.UNVERIFIED else None,
            notes=notes,
            receipts=tuple(self._deriver.quotes([entry.origin for entry in shown], stance)),
        )

    def _names_the_key(self, entry: Entry) -> bool:
        """Whether the claim says a field's key, which a model would overlook."""
        reader = self._reader
        roots = reader.english.content(" ".join(word.lower for word in self._words if not word.name))
        # Under `using`, either side may act.
        if entry.key.endswith("ing") and entry.key not in words(self._claim.text):
            return False
        return all(
            stands_alone(item, reader)
            or (is_key_said(item, roots, reader) and roots & (item.own | item.synonyms))
            for item in reader.catalogue.attributes.of([reader.names.type_of(entry.origin.page)])
            if item.key == entry.key
        )

    def _nearest(self, entries: Sequence[Entry]) -> list[Entry]:
        english, names = self._reader.english, self._reader.names
        titles = {root for slug in self._named for root in english.content(names.title(slug))}
        wanted = english.content(self._claim.text) - titles

        def closeness(entry: Entry) -> tuple[float, int]:
            shared = len(wanted & english.content(entry.text)) + 1.5 * len(entry.named & set(self._named))
            figures = sum(self._attests(word, entry.text) for word in self._words)
            return shared + figures, -len(entry.text)

        usable = [entry for entry in entries if entry.current] if self._is_about_today() else entries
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
                and not self._attests(word, text)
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
            sweeping |= word.lower in cue_list("telling")
            if sweeping and not word.mark and word.root not in roots:
                return f'"{word.text}"'
        negated = any(word.lower in negators() for word in self._words)
        if negated and not any(map(self._denies, cited)):
            return "a denial"
        if not negated and (denied := self._denied_in(text)):
            return f'"{denied}" without a denial'
        if (
            not any(word.is_noun or word.pos == "ADJ" for word in self._words)
            and sum(bool(w.mark) for w in self._words) < 2
        ):
            return "what it refers to"
        if not _joins_all(self._named, cited):
            return "a link between those named"
        return self._only_mentioned(cited) or self._misaligned(cited) or self._unstated_relation(cited, roots)

    def _denied_in(self, text: str) -> str:
        """A word of the claim that the passages put right after a denial, which a model may overlook."""
        english, denials = self._reader.english, negators(Negation.GRAMMATICAL | Negation.ABSENCE)
        denied = {english.root(word) for before, word in pairwise(words(text)) if before in denials}
        denied -= {english.root(b) for a, b in pairwise(words(self._claim.text)) if a in denials}
        return next((word for word in words(self._claim.text) if english.content(word) & denied), "")

    def _only_mentioned(self, cited: Sequence[Entry]) -> str:
        """A model lets a name that is merely mentioned ride along in a list, or in "The guide is Ann's"."""
        content = self._reader.english.content
        own = content(" ".join(word.lower for word in self._words if not word.name))
        telling = [entry.named for entry in cited if entry.relations or own & content(entry.text)]
        listed = [member for word in self._words if word.kids("conj") for member in conjuncts(word)]
        for word in listed if own else self._words:
            slug = word.name.slug if word.name else None
            if slug and len(self._named) > 1 and not any(slug in named for named in telling):
                return f'it of "{word.text}"'
        return ""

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
        own = {word.root for word in self._words}
        for had in (
            kid for word in self._words if word.lower in ("has", "have") for kid in word.kids("dobj")
        ):
            # "Loss of income" is no income.
            heads = [word.head for each in told for word in each.words if word.root == had.root]
            if heads and all(of and of.lower == "of" and of.head and of.head.root not in own for of in heads):
                return f'"{had.text}" by itself'
        claimed, stated = (
            {act for each in side for act in who_does_what(each)} for side in (self._sentences, told)
        )
        is_reversed = any(
            (patient, verb, agent) in stated - claimed for agent, verb, patient in claimed - stated
        )
        return "it that way round" if is_reversed else ""

    def _unsaid(self, cited: Sequence[Entry]) -> list[str]:
        """The claim's words that say something, and that the passages do not have in any form."""
        english = self._reader.english
        held = set(english.roots(" ".join(entry.text for entry in cited)))
        idle = grammar("empty") - grammar("sweeping") | grammar("plain_prepositions") | grammar("now")
        idle |= negators() | grammar("they") | grammar("it") | grammar("he_or_she") | grammar("we")
        return [
            word.lower
            for word in self._words
            if not (word.mark or word.is_punctuation or word.lower in idle)
            if word.root not in grammar("auxiliaries") and not set(english.roots(word.lower)) <= held
        ]

    def _near_words(self, cited: Sequence[Entry]) -> dict[str, str | None]:
        """For each unsaid word, the passages' word that it may stand for. A small word has none."""
        english, near = self._reader.english, NearWords(self._deriver.entailment)
        # What a near word says of a bare key is for the reader of keys to settle.
        text = " ".join(entry.text for entry in cited if entry.origin.prose or entry.relations)
        spare = sorted(
            {word for word in words(text) if english.content(word) - english.content(self._wording)}
        )
        return {
            word: None
            if english.is_function_word(word) or not spare
            else next(iter(near.nearest(word, spare, _NEAR)), None)
            for word in self._unsaid(cited)
        }

    def _denies(self, entry: Entry) -> bool:
        """Whether one undated sentence denies something of all those named."""
        refuses = bool(self._reader.english.content(entry.text) & grammar("refusals"))
        denies = refuses or is_negated(entry.text, Negation.GRAMMATICAL, "en")
        return denies and entry.named >= set(self._named) and not entry.dated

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

    def _attests(self, word: Word, text: str) -> bool:
        figure = word.quantity or word.period
        return figure is not None and any(
            compare(held, figure, RECORD) for held in find_figures(text, self._reader.today)
        )


def _timeless(words: Sequence[Word], reader: Reader) -> str:
    """A claim as a model is shown it: with full titles, and without "now", which code checks."""
    dropped = grammar("now") | {"also"}
    kept = [w for w in words if not (w.lower == "today" or (w.lower in dropped and w.pos == "ADV"))]
    return render([reader.names.title(w.name.slug) if w.name and w.name.slug else w for w in kept])


def _joins_all(named: Sequence[str], cited: Sequence[Entry]) -> bool:
    """Whether the passages join the pages. One about each of two says nothing about the pair."""
    reached = set(named[:1])
    for _ in cited:
        reached = reached.union(*(entry.named for entry in cited if entry.named & reached))
    return reached >= set(named)
