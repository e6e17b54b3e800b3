"""Reads a passage of a page sentence by sentence, and gives each note the subject that it leaves out."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from secondsource.agent.engines.local.derive.facts import iso
from secondsource.agent.engines.local.derive.prose import PageSentence, SentenceReading
from secondsource.graphstore.graph.brain.records import PagePassage
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.clauses import SUBJECTS, is_asserted, is_finite, subject_of
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Name, Sentence, Word

_REMEMBERED = 20_000


_READ: "WeakKeyDictionary[Reader, dict[PagePassage, list[PageSentence]]]" = WeakKeyDictionary()


def read_passage(passage: PagePassage, reader: Reader) -> list[PageSentence]:
    """A passage's sentences and their facts. Parsing is slow, so an unchanged passage is parsed once."""
    known = _READ.setdefault(reader, {})
    if len(known) > _REMEMBERED:
        known.clear()
    if passage not in known:
        known[passage] = _read(passage, reader)
    return known[passage]


def _read(passage: PagePassage, reader: Reader) -> list[PageSentence]:
    links = [Name(start, end, (slug,)) for start, end, slug in passage.links if start < end]
    found: list[PageSentence] = []
    other: str | None = None
    stops = "" if passage.quote.lstrip().startswith("|") else ";"
    for fragment in reader.sentences(passage.text, [passage.page], links, stops):
        sentence = _with_subject(fragment, passage.page, reader)
        found.append(SentenceReading(sentence, passage, reader, other).said())
        found[-2:] = _with_leaving(found[-2:], sentence, reader)
        subject = subject_of(sentence.root)
        if subject and subject.name and subject.name.slug != passage.page:
            other = subject.name.slug or other
    return found


def _with_leaving(found: list[PageSentence], sentence: Sentence, reader: Reader) -> list[PageSentence]:
    """ "…; left in 2024" ends the job that was last spoken of."""
    matches = reader.catalogue.verb_matches(
        [word for word in sentence.words if word.is_verb or word.dep == "prt"]
    )
    verb = next((match.words[0] for match in matches if match.phrase.use == "ends"), None)
    if verb is None or not is_asserted(verb) or not all(kid.period for kid in verb.kids("neg", "dobj")):
        return found
    dates = [iso(word.period) for word in verb.subtree() if word.period]
    for at in reversed(range(len(found))):
        said = found[at]
        jobs = [fact for fact in said.facts if fact.source in found[-1].actors and not fact.until]
        jobs = [fact for fact in jobs if reader.catalogue.relations[fact.relation].lasting]
        if len({fact.target for fact in jobs}) == 1 and not (found[-1].named - said.named):
            ended = {fact: replace(fact, ended=True, until=dates[0] if dates else "") for fact in jobs}
            facts = tuple(ended.get(fact, fact) for fact in said.facts)
            return [*found[:at], replace(said, facts=facts), *found[at + 1 :]]
    return found


def _with_subject(sentence: Sentence, page: str, reader: Reader) -> Sentence:
    """The sentence parsed again with the page as its subject, if it has none."""
    helper = _helper(sentence, page, reader)
    if helper is None:
        return sentence
    title, first = reader.names.title(page), sentence.words[0]
    opening = f"{title} {helper}"
    text = (
        sentence.text if first.mark or first.text.isupper() else sentence.text[0].lower() + sentence.text[1:]
    )
    shift = len(opening) - first.start
    names = [word.name for word in sentence.words if word.name and word.name.slug]
    links = [
        Name(0, len(title), (page,)),
        *(replace(n, start=n.start + shift, end=n.end + shift) for n in names),
    ]
    return reader.sentences(opening + text, [page], links)[0]


def _helper(sentence: Sentence, page: str, reader: Reader) -> str | None:
    """What must come between the subject and the fragment; None if it is no fragment."""
    catalogue, page_type = reader.catalogue, reader.names.type_of(page)
    words = [word for word in sentence.words if not word.is_punctuation]
    if not words or catalogue.class_of(page_type) == "event":
        return None
    adverbs = next((at for at, word in enumerate(words) if word.pos != "ADV" and word.lower != "never"), 0)
    first, second = words[adverbs], next(iter(words[adverbs + 1 :]), None)
    own_verb = any(
        word is not first and is_finite(word) and word.kids(*SUBJECTS) and word.head is None for word in words
    )
    if _is_inflected_verb(first, reader) and not (own_verb and first.tag not in ("VBD", "VBZ")):
        if first.lower.endswith("ing") or first.lower in grammar("adjectival"):
            return "is "
        if first.lower.endswith("s"):
            return None if second and second.lower in ("of", "for") and first.is_noun else ""
        by_agent = any(word.lower == "by" for word in words)
        intransitive = second is not None and second.pos == "ADP" and not catalogue.is_person(page_type)
        return "was " if by_agent or (intransitive and second and second.lower in ("in", "at", "to")) else ""
    if catalogue.is_person(page_type) and sentence.root.is_noun and catalogue.is_job(sentence.root.lower):
        over = any(word.lower in grammar("ended") | {"until"} for word in words)
        return (
            "was "
            if over or any(word.period and word.period.precision == "range" for word in words)
            else "is "
        )
    return None


def _is_inflected_verb(word: Word, reader: Reader) -> bool:
    plain = word.lower.removeprefix("co-")
    lemma = reader.english.lemma(plain, "verb")
    return not word.mark and lemma is not None and (lemma != plain or plain in grammar("same_in_the_past"))
