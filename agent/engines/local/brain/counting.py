"""A comparison of two counts, which needs the whole clause twice over: "more X than Bo"."""

from collections.abc import Mapping

from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable
from secondsource.schemas.assertion import Kind, Measure, is_link, is_variable
from secondsource.tools.english.syntax import Word


def finish_counting(draft: Draft, bound: Mapping[Word, Thing]) -> None:
    if draft.counted:
        word, thing = draft.counted
        subjects = [bound[kid] for kid in draft.sentence.root.kids("nsubj") if kid in bound and kid.name]
        if word.lower not in ("more", "fewer") or len(subjects) != 1 or subjects[0].word.kids("conj"):
            raise Unreadable(f'who has "{word.text}"')
        draft.use([word])
        _more_than(draft, word, thing, subjects[0])


def _more_than(draft: Draft, word: Word, thing: Thing, subject: Thing) -> None:
    after = [w for w in draft.unused(draft.sentence.words) if w.start > word.start]
    rival = after[1].name.slug if len(after) == 2 and after[0].lower == "than" and after[1].name else None
    if rival is None:
        raise Unreadable('what "than" compares')
    draft.use(after)
    theirs = _copy(draft, len(draft.links), len(draft.filters), thing.term, {subject.term: rival})
    draft.ask(Kind.COMPARISON, measure=_count(thing.term), baseline=_count(theirs), answer=word.text)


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
