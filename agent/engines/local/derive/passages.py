"""Read a passage of a page sentence by sentence."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from secondsource.agent.engines.local.derive.dates import iso
from secondsource.agent.engines.local.derive.fragments import with_subject
from secondsource.agent.engines.local.derive.prose import Said, SentenceReading
from secondsource.graphstore.graph.brain.records import PagePassage
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.clauses import is_asserted, subject_of
from secondsource.tools.english.syntax import Name, Sentence

_REMEMBERED = 20_000


_READ: "WeakKeyDictionary[Reader, dict[PagePassage, list[Said]]]" = WeakKeyDictionary()


def read_passage(passage: PagePassage, reader: Reader) -> list[Said]:
    """Parsing is the cost of a check, so a passage whose words are unchanged is parsed once."""
    known = _READ.setdefault(reader, {})
    if len(known) > _REMEMBERED:
        known.clear()
    if passage not in known:
        known[passage] = _read(passage, reader)
    return known[passage]


def _read(passage: PagePassage, reader: Reader) -> list[Said]:
    links = [Name(start, end, (slug,)) for start, end, slug in passage.links if start < end]
    found: list[Said] = []
    other: str | None = None
    stops = "" if passage.quote.lstrip().startswith("|") else ";"
    for fragment in reader.sentences(passage.text, [passage.page], links, stops):
        sentence = with_subject(fragment, passage.page, reader)
        found.append(SentenceReading(sentence, passage, reader, other).said())
        found[-2:] = _with_leaving(found[-2:], sentence, reader)
        subject = subject_of(sentence.root)
        if subject and subject.name and subject.name.slug != passage.page:
            other = subject.name.slug or other
    return found


def _with_leaving(found: list[Said], sentence: Sentence, reader: Reader) -> list[Said]:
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
