"""Signs that a claim joins the sources' own words in the wrong way, which entailment models overlook."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from secondsource.agent.lanes.source import figures
from secondsource.agent.lanes.source.evidence import Passage
from secondsource.agent.lanes.source.premises import held_terms
from secondsource.agent.lanes.source.question import Question
from secondsource.agent.lanes.source.wording import capitalised, cue, terms

_CLAUSE = re.compile(r"(?:(?![,;] | (?:and|but|while|whereas|y|pero|mientras) ).)+")
_LONGEST_SWAP = 3
_LEAST_CONTEXT = 2


def borrowed_name(question: Question, premise: Sequence[Passage]) -> float:
    """How much of the claim a passage says of another name, while the claim's own stands only elsewhere."""
    shares = [0.0]
    for name in _names(question, premise):
        about = max(premise, key=lambda passage: question.share(passage.terms - name))
        before = question.evidence.beside(about, -1)
        run = [about, before] if before and cue("leaning", about.text) else [about]
        others = (
            terms(other, each.source.lang)
            for each in run
            for other in capitalised(each.text, each.source.lang)
        )
        is_elsewhere = name.isdisjoint(held_terms(run, question)) and name & held_terms(premise, question)
        if is_elsewhere and not about.is_field and any(map(question.words.keys().isdisjoint, others)):
            shares.append(question.share(about.terms) / max(1 - question.share(name), 0.01))
    return max(shares)


def _names(question: Question, premise: Sequence[Passage]) -> list[frozenset[str]]:
    """A lone opening word is a name if the sources give it a capital too."""
    opening = question.text.split()[0]
    is_name = any(
        opening in name.split() for each in premise for name in capitalised(each.text, each.source.lang)
    )
    return [frozenset(terms(name, question.lang)) for name in [*question.names, *[opening] * is_name]]


def borrowed_figure(question: Question, premise: Sequence[Passage]) -> float:
    """By how much a clause with another figure fits the claim better than any clause with its own."""
    held, ours = figures.held(premise, question), figures.claimed(question)
    spare = [other for other in held if not any(figures.agree(other, figure) for figure in ours)]
    leads = [0.0]
    for figure in ours:
        wanted = _clause_terms(figure, question.lang).difference(terms(figure.wording, question.lang))
        twins = [other for other in held if figures.agree(other, figure)]
        rivals = [other for other in spare if figures.agree(other, figure) is False]
        if twins and rivals and wanted:
            own, other = (
                max(question.share(wanted & _clause_terms(each, question.lang)) for each in side)
                for side in (twins, rivals)
            )
            leads.append((other - own) / max(question.share(wanted), 0.01))
    return max(leads)


def _clause_terms(figure: figures.Figure, lang: str) -> set[str]:
    clauses = (each[0] for each in _CLAUSE.finditer(figure.within) if each.end() > figure.value.start)
    return set(terms(next(clauses, ""), lang))


def substitutes(question: Question, premise: Sequence[Passage]) -> Iterator[str]:
    """The claim's terms that stand where a passage, otherwise worded alike, has different ones."""
    ours = terms(question.text, question.lang)
    nearest = max(premise, key=lambda passage: question.share(passage.terms))
    theirs = terms(nearest.text, nearest.source.lang)
    held = held_terms([nearest], question)
    steps = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    for at, (step, start, end, first, last) in enumerate(steps):
        context = sum(b - a for kind, a, b, _, _ in steps[max(at - 1, 0) : at + 2] if kind == "equal")
        is_inner = 0 < at < len(steps) - 1
        fits = end - start <= _LONGEST_SWAP and (last - first <= _LONGEST_SWAP or not is_inner)
        if step == "replace" and fits and context >= _LEAST_CONTEXT:
            yield from (term for term in ours[start:end] if term not in held)
