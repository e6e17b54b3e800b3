"""Picks the few passages that an entailment model reads for a claim, and words them for it."""

import re
from collections.abc import Iterable, Sequence

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.models.embedding import Embedding
from secondsource.tools.text.terms import capitalised, cue, terms
from secondsource.tools.text.words import words

Premise = tuple[Passage, ...]
"""The passage nearest to the claim comes first."""

_SHORT_WORDS = 70
_WIDE_WORDS = 105
# Sources no longer than this are compared with a claim by meaning in full. Embedding more costs too much.
_FEW_WORDS = 500
_FEW_PASSAGES = 60
_NEAREST = 10
_LEAST_GAIN = 0.08
_RELATED = 0.2
_EXCHANGE = (2, -2, 3, -3, 4, -4, 5, 6)
_SECTION = range(1, 7)
_SIBLINGS = (-2, -1, 1, 2)
_NEIGHBOURLY = 1.6
_FRAGMENT_WORDS = 7
_FIRST_PERSON = {"i": "{}", "me": "{}", "my": "{}'s", "i'll": "{} will"}
_FIRST_PERSON |= {"i'm": "{} is", "i am": "{} is", "i've": "{} has", "i have": "{} has"}
_SPEAKER = re.compile(r"[\"“][^\"“”]*[\"”]|\b(I(?:['’](?:m|ve|ll)| am| have)?|[Mm]y|me)\b")
_SAME_PERSON = {"He": {"he", "him", "his"}, "She": {"she", "her"}}
_HE_OR_SHE = re.compile(r"(?:He|She)\b")


def likeness(question: Question, embedding: Embedding) -> dict[Passage, float]:
    """The passages worth considering, each with the cosine between its meaning and the claim's."""
    evidence = question.evidence
    pool: Iterable[Passage | None] = evidence.passages
    if len(evidence.passages) > _FEW_PASSAGES or evidence.length > _FEW_WORDS:
        best = [passage for passage in question.found if question.may_rest_on(passage)][:_NEAREST]
        around = (evidence.beside(passage, step) for passage in best[:3] for step in (-1, 1))
        pool = [*best, *around, *question.found_through_a_pronoun(), *question.scope.datelines[:_NEAREST]]
    usable = [passage for passage in dict.fromkeys(pool) if passage and question.may_rest_on(passage)]
    rows = embedding.embed([question.text, *(passage.text for passage in usable)])
    return dict(zip(usable, map(float, rows[1:] @ rows[0]), strict=True))


def short_premise(question: Question, alike: dict[Passage, float]) -> Premise:
    """The nearest passage, then whichever adds most of the claim's rare words, while there is room."""
    evidence = question.evidence
    chosen = _with_context(_ranked(question, alike)[0], question)
    while True:
        held = held_terms(chosen, question)
        gains = {
            passage: question.share(passage.terms - held)
            * (0.5 + alike[passage])
            * (_NEIGHBOURLY if any(_are_neighbours(passage, other) for other in chosen) else 1)
            for passage in alike
            if passage not in chosen
            and _length([*chosen, passage]) <= _SHORT_WORDS
            and (alike[passage] >= _RELATED or any(_are_neighbours(passage, other) for other in chosen))
        }
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or gains[best] < _LEAST_GAIN:
            return tuple(chosen)
        leaning = best.unit.speaker == "" or evidence.retraction(best)
        chosen += [
            each for each in (_with_context(best, question) if leaning else [best]) if each not in chosen
        ]


def wide_premise(question: Question, alike: dict[Passage, float], short: Premise) -> Premise:
    """For a close call: the short premise with the runners-up and what surrounds the nearest passage."""
    ranked = [passage for passage in _ranked(question, alike) if passage not in short]
    by_meaning = sorted(ranked, key=lambda passage: -alike[passage])
    before, after = (question.evidence.beside(short[0], step) for step in (-1, 1))
    chosen = list(short)
    # Turns of a chat are short, and mean little apart.
    exchange = [question.evidence.beside(short[0], step) for step in _EXCHANGE if short[0].unit.speaker]
    turns = [turn for turn in exchange if turn and turn.unit.group != short[0].unit.group]
    # A heading says nothing by itself, and in another language only its name leads to what is under it.
    following = filter(None, (question.evidence.beside(short[0], step) for step in _SECTION))
    section = [each for each in following if each.unit.heading == short[0].text.rstrip(".")]
    for passage in [*section, *ranked[:1], *by_meaning[:1], before, after, *ranked[1:4], *turns]:
        if passage and passage not in chosen and question.may_rest_on(passage):
            more = [each for each in _with_context(passage, question) if each not in chosen]
            if _length([*chosen, *more]) <= _WIDE_WORDS:
                chosen += more
    return tuple(chosen)


def held_terms(premise: Iterable[Passage], question: Question) -> set[str]:
    """The terms that a premise holds."""
    return {term for passage in premise for term in passage.terms | question.evidence.setting(passage)}


def worded(premise: Sequence[Passage], question: Question) -> str:
    """The premise as the model reads it.

    In the source's order, with the speaker named and any heading that the claim draws on.
    """
    parts = []
    wanted = set(question.words).difference(*(passage.terms for passage in premise))
    speaker = ""
    for passage in sorted(premise, key=lambda passage: passage.at):
        heading = wanted.intersection(terms(passage.unit.heading, passage.source.lang))
        if heading:
            parts.append(f"{passage.unit.heading}:")
            wanted -= heading
        version = question.evidence.version(passage)
        if number := wanted.intersection(terms(version, passage.source.lang)[-1:]):
            parts.append(f"{version}:")
            wanted -= number
        text = _resolved(passage, question)
        if passage.unit.speaker not in ("", speaker) and text == passage.text:
            parts.append(f"{_speaker(passage, question)}:")
        speaker = passage.unit.speaker
        parts.append(text if text[-1] in '.!?:"”»' else f"{text}.")
    return " ".join(parts)


def _ranked(question: Question, alike: dict[Passage, float]) -> list[Passage]:
    def nearness(passage: Passage) -> float:
        before = question.evidence.beside(passage, -1)
        around = question.evidence.setting(passage) | (before.terms if before else frozenset())
        if before and before.trust == "refuted" and before.unit.group == passage.unit.group:
            return question.share(passage.terms | around) + alike[passage]
        score = question.share(passage.terms) + question.share(around - passage.terms) / 3 + alike[passage]
        return score / 2 if passage.text.endswith("?") else score

    return sorted(alike, key=nearness, reverse=True)


def _with_context(passage: Passage, question: Question) -> list[Passage]:
    """A passage with the sentence that it leans on, and with the speaker's correction of it."""
    before = question.evidence.beside(passage, -1)
    found = [passage, question.evidence.retraction(passage)]
    if passage.text.endswith("?"):
        found.append(question.evidence.beside(passage, 1))
    if passage.is_field:
        # A flag that is false can undo all that its neighbours say of the same item.
        siblings = filter(None, (question.evidence.beside(passage, step) for step in _SIBLINGS))
        in_list = passage.unit.label
        found += [
            e for e in siblings if in_list and e.unit.value is False and e.unit.group == passage.unit.group
        ]
    elif before:
        same_group = before.unit.group == passage.unit.group
        answers = before.text.endswith("?") and question.share(before.terms - passage.terms) > 0
        is_fragment = _length([passage]) <= _FRAGMENT_WORDS
        if answers or (same_group and (is_fragment or cue("leaning", passage.text))):
            found.append(before)
    return [each for each in found if each and question.may_rest_on(each)]


def _are_neighbours(one: Passage, other: Passage) -> bool:
    return one.shares_group_with(other) and abs(one.at - other.at) <= 4


def _length(passages: Iterable[Passage]) -> int:
    return sum(passage.text.count(" ") + 1 for passage in passages)


def _speaker(passage: Passage, question: Question) -> str:
    """As the claim names the speaker, if it does."""
    known = question.evidence.names_of_speaker(passage)
    for name in [*question.names, re.split(r"\W", question.text)[0]]:
        if (held := terms(name, question.lang)) and known.issuperset(held):
            return name
    label = passage.unit.speaker
    return label.title() if label.isupper() or label.islower() else label


def _resolved(passage: Passage, question: Question) -> str:
    """With "I" as the speaker, and an opening "he" or "she" as the one full name just before it."""
    text, before = passage.text, question.evidence.beside(passage, -1)
    if passage.source.lang != "en":
        return text
    opening = _HE_OR_SHE.match(text)
    if before and opening and _SAME_PERSON[opening[0]].isdisjoint(words(before.text)):
        names = capitalised(before.text, "en")
        if len(names) == 1 and " " in names[0] and not cue("place", before.text.partition(names[0])[0][-6:]):
            text = _HE_OR_SHE.sub(names[0], text, count=1)
    if not passage.unit.speaker:
        return text
    name = _speaker(passage, question)
    return _SPEAKER.sub(
        lambda found: (
            _FIRST_PERSON[found[1].lower().replace("’", "'")].format(name) if found[1] else found[0]
        ),
        text,
    )
