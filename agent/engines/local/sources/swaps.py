"""Signs that a claim joins the sources' own words in the wrong way, which entailment models overlook."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import product

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.premises import held_terms
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline
from secondsource.tools.text.clauses import split_clauses
from secondsource.tools.text.terms import capitalised, cue, terms
from secondsource.tools.text.words import fold, word_lists

_LONGEST_SWAP = 3
_LEAST_CONTEXT = 2


def borrowed_name(question: Question, premise: Sequence[Passage]) -> float:
    """How much of the claim a passage says of another name, while the claim's own stands only elsewhere."""
    shares = [0.0]
    for name in names_in(question, premise):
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


def borrowed_in_a_sentence(question: Question, premise: Sequence[Passage]) -> float:
    """The same between the clauses of one sentence: by how much another name's clause fits better."""
    leads = [0.0]
    for name, passage in product(names_in(question, premise), premise):
        lang = passage.source.lang
        clauses = {each: frozenset(terms(each, lang)) for each in split_clauses(passage.text)}
        own = [held - name for held in clauses.values() if held & name]
        if not own or min(map(len, own)) < _LEAST_CONTEXT:
            continue
        for clause, held in clauses.items():
            others = (terms(other, lang) for other in capitalised(clause, lang))
            if name.isdisjoint(held) and any(map(question.words.keys().isdisjoint, others)):
                lead = question.share(held) - max(map(question.share, own))
                leads.append(lead / max(1 - question.share(name), 0.01))
    return max(leads)


def moves_a_place(question: Question, premise: Sequence[Passage]) -> bool:
    """The claim has "behind the school", and the premise has "behind" only with something else."""
    for side in ("opposite", "behind", "beside"):
        ours = _landmark(side, question.text, question.lang)
        alike = (each for each in premise if each.source.lang == question.lang)
        theirs = [found for each in alike if (found := _landmark(side, each.text, question.lang))]
        if ours and theirs and all(map(ours.isdisjoint, theirs)) and ours & held_terms(premise, question):
            return True
    return False


def _landmark(side: str, text: str, lang: str) -> set[str]:
    wording = cue(side, text)
    phrase = split_clauses(fold(text).partition(f"{wording} ")[2])[0] if wording else ""
    return set(terms(phrase, lang)[:_LONGEST_SWAP])


def contrasts(question: Question, premise: Sequence[Passage]) -> bool:
    """The claim says "net" or "north" where the nearest passage says "gross" or "south", and none agrees."""
    held = held_terms(premise, question)
    nearest = max(premise, key=lambda passage: question.share(passage.terms))
    for rivals in _contrasts(question.lang):
        ours = [word for word in rivals if not word.isdisjoint(question.words)]
        theirs = [word for word in rivals if word & nearest.terms and word not in ours]
        if theirs and any(word.isdisjoint(held) for word in ours):
            return True
    return False


@cache
def _contrasts(lang: str) -> list[list[frozenset[str]]]:
    lines = word_lists(__package__, "contrasts")["contrasts"].splitlines()
    return [[frozenset(terms(word, lang)) for word in line.split()] for line in lines]


def names_in(question: Question, premise: Sequence[Passage]) -> list[frozenset[str]]:
    """The terms of each name. A lone opening word is one if the sources or the dictionary say so."""
    opening = question.text.split()[0]
    is_name = any(
        opening in name.split() for each in premise for name in capitalised(each.text, each.source.lang)
    )
    is_name |= (
        question.lang == "en" and opening.isalpha() and not english_for(load_pipeline()).is_common(opening)
    )
    return [frozenset(terms(name, question.lang)) for name in [*question.names, *[opening] * is_name]]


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
