"""Whose words, view or task a passage gives. A model takes any name near the words for their speaker."""

import re
from collections.abc import Sequence

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.documents.sources.speakers import NAME, TURN
from secondsource.tools.text.terms import capitalised, cue, exact, frame, terms
from secondsource.tools.text.words import quotations

_NAME = f"(?-i:{NAME})"
_TAG = (
    rf"\b(?:said|says|according to|warned|added|wrote) (?P<after>{_NAME})"
    rf"|(?P<before>{_NAME}|\b(?:he|she))(?:, [^,;]{{1,60}},)? (?:also |later |then |has |had )?<saying>\b"
)
_OWNER = rf"^(?:[^,]{{1,40}}, )?(?P<name>{_NAME}) (?:also |later |then |has |had )?<holding>\b"
_QUOTED = re.compile(r'["“«][^"“”«»]*["”»]')
_LONGEST_TURN = 40
"""In passages, where the turns are told only by their labels."""
_NEARLY = 0.8
_LEAST_SHARE = 0.4
_TAG_REACH = (0, -1, 1, -2)


def credited_to_another(question: Question, premise: Sequence[Passage] = ()) -> Passage | None:
    """The passage with the claim's words, if they are not those of the person whom it credits.

    A quotation is looked for in all the sources, and anything else in `premise`.
    """
    quoted = [exact(each) for each in quotations(question.text)]
    unquoted = _QUOTED.sub(";", question.text)
    tag, owner = frame(_TAG).search(unquoted), frame(_OWNER).search(unquoted)
    credit = (tag["after"] or tag["before"]) if tag else owner["name"] if owner else ""
    name = set(terms(credit, question.lang))
    holders = [each for each in question.found if any(words in exact(each.text) for words in quoted)]
    holders = holders or _stating(question, premise, name)
    if not name or not holders:
        return None
    evidence = question.evidence
    voices = (_voice(evidence.passages[at], question) for term in name for at in evidence.index.holders(term))
    # A bare label, such as "Source:", is trusted to be a speaker only for a quotation.
    takes_turns = any(name & voice for voice in (voices if quoted else evidence.speakers))
    is_anothers = (
        # A speaker may quote someone who is not there.
        (takes_turns and not _may_be_in_the_turn_of(name, holder, question))
        or (tag and not _may_be_tagged(name, holder, question, is_quoted=bool(quoted)))
        for holder in holders
    )
    return holders[0] if all(is_anothers) else None


def _stating(question: Question, premise: Sequence[Passage], name: set[str]) -> list[Passage]:
    """The passages that hold most of the claim, the name apart."""
    shares = {passage: question.share(passage.terms - name) for passage in premise}
    least = max(_NEARLY * max(shares.values(), default=0), _LEAST_SHARE * (1 - question.share(name)))
    return [passage for passage, share in shares.items() if share and share >= least]


def _may_be_in_the_turn_of(name: set[str], passage: Passage, question: Question) -> bool:
    """The turn is theirs or nobody's, or its speaker has just named them or is asking them."""
    evidence, lang = question.evidence, passage.source.lang
    earlier = list(filter(None, (evidence.beside(passage, -step) for step in range(_LONGEST_TURN))))
    if not passage.unit.speaker and any(each.unit.speaker for each in earlier):
        # Between the turns of minutes stand notes of nobody's, which are about whom they name.
        named = {term for each in capitalised(passage.text, lang) for term in terms(each, lang)}
        return bool(name & named) or all(map(named.isdisjoint, evidence.speakers))
    voice = next(filter(None, (_voice(each, question) for each in earlier)), None)
    if voice is None or name & voice:
        return True
    if cue("own", passage.text):
        # "I'll call Ann" is not Ann's promise, though "Ann said, 'I'll call'" is.
        return any(name.intersection(terms(tag[0], lang)) for tag in frame(_TAG).finditer(passage.text))
    is_named = any(name & each.terms for each in earlier[:2] if each.shares_group_with(passage))
    return is_named or bool(cue("addressing", passage.text))


def _may_be_tagged(name: set[str], passage: Passage, question: Question, is_quoted: bool) -> bool:
    """In prose, "said Ann" or "she said" tells whose words they are. A quotation's tag may stand apart."""
    if not is_quoted and name <= passage.terms:
        return True
    for step in _TAG_REACH[: None if is_quoted else 1]:
        near = question.evidence.beside(passage, step)
        if near is None or not near.shares_group_with(passage):
            continue
        if tags := list(frame(_TAG).finditer(_QUOTED.sub(";", near.text))):
            return any(_may_mean(name, tag, near, question) for tag in tags)
    return True


def _may_mean(name: set[str], tag: re.Match[str], passage: Passage, question: Question) -> bool:
    who, lang = tag["after"] or tag["before"], passage.source.lang
    if who.lower() not in ("he", "she"):
        # "Ann Lee of Acme said" is tagged with the firm, and "the Acme chief said" with a post.
        is_part = bool(re.search(r"\b(?:of|at|for|from|the|an?|and) $", tag.string[: tag.start()], re.I))
        return (
            not terms(who, lang)
            or not name.isdisjoint(terms(tag[0], lang))
            or ((is_part or who.isupper()) and bool(name & passage.terms))
        )
    for step in range(len(_TAG_REACH)):
        earlier = question.evidence.beside(passage, -step)
        told = _QUOTED.sub(";", earlier.text) if earlier else ""
        if name.intersection(terms(told, lang)):
            return True
        opener = re.match(NAME, told)
        if step and opener and terms(opener[0], lang) and _is_a_person(opener[0], passage, question):
            return False
    return True


def _is_a_person(opener: str, passage: Passage, question: Question) -> bool:
    """A word that opens a sentence is a name if it is part of a full one somewhere."""
    evidence, lang = question.evidence, passage.source.lang
    holders = (evidence.passages[at] for at in evidence.index.holders(terms(opener, lang)[-1]))
    return any(
        " " in run and run.endswith(opener) for each in holders for run in capitalised(each.text, lang)
    )


def _voice(passage: Passage, question: Question) -> frozenset[str]:
    """The terms of its speaker's names, or of the label that it opens with."""
    if passage.unit.speaker:
        return question.evidence.names_of_speaker(passage)
    label = TURN.match(passage.text)
    return frozenset(terms(label["name"], passage.source.lang) if label else ())
