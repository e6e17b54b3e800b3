"""Questions that need the whole clause twice over: "all of X", "more X than Bo", "the most X"."""

from collections.abc import Mapping

from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable
from secondsource.schemas.assertion import Kind, Measure, is_link, is_variable
from secondsource.tools.english.syntax import Word


def finish_counting(draft: Draft, bound: Mapping[Word, Thing]) -> None:
    if draft.universal:
        word, thing, links, filters = draft.universal
        whole = _copy(draft, links, filters, thing.term, {})
        draft.ask(Kind.SHARE, measure=_count(thing.term), baseline=_count(whole), answer=word.text)
    if draft.counted:
        word, thing = draft.counted
        subjects = [bound[kid] for kid in draft.sentence.root.kids("nsubj") if kid in bound and kid.name]
        if len(subjects) != 1 or subjects[0].word.kids("conj"):
            raise Unreadable(f'who has "{word.text}"')
        draft.use([word])
        (_more_than if word.lower in ("more", "fewer") else _the_most)(draft, word, thing, subjects[0])


def _more_than(draft: Draft, word: Word, thing: Thing, subject: Thing) -> None:
    after = [w for w in draft.unused(draft.sentence.words) if w.start > word.start]
    rival = after[1].name.slug if len(after) == 2 and after[0].lower == "than" and after[1].name else None
    if rival is None:
        raise Unreadable('what "than" compares')
    draft.use(after)
    theirs = _copy(draft, len(draft.links), len(draft.filters), thing.term, {subject.term: rival})
    draft.ask(Kind.COMPARISON, measure=_count(thing.term), baseline=_count(theirs), answer=word.text)


def _the_most(draft: Draft, word: Word, thing: Thing, subject: Thing) -> None:
    if word.lower == "fewest":
        raise Unreadable("who else is counted, since those with none are in no record")
    anyone = draft.variable(word, subject.types).term
    draft.links = [
        link.model_copy(
            update={end: anyone for end in ("source", "target") if getattr(link, end) == subject.term}
        )
        for link in draft.links
    ]
    draft.ask(Kind.RANK, subject=anyone, measure=_count(thing.term), answer=subject.term)


def _copy(draft: Draft, links: int, filters: int, term: str, swapped: Mapping[str, str]) -> str:
    """Repeat the first links and filters on fresh variables, and return the twin of a term."""
    offset = len(draft.links)

    def twin(term: str) -> str:
        if is_link(term):
            return f"#{int(term[1:]) + offset}"
        return f"{term}b" if is_variable(term) else swapped.get(term, term)

    draft.links += [
        k.model_copy(update={"source": twin(k.source), "target": twin(k.target)}) for k in draft.links[:links]
    ]
    draft.filters += [item.model_copy(update={"of": twin(item.of)}) for item in draft.filters[:filters]]
    return twin(term)


def _count(term: str) -> Measure:
    return Measure(function="count", of=term)
