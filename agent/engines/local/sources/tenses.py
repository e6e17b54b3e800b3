"""Whether a claim tells as done what its source only plans, or promises what the source reports as done."""

import re

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.figures import claimed
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline
from secondsource.tools.text.terms import cue, frame, term_of, terms
from secondsource.tools.text.words import words
from secondsource.tools.values.quantities import is_currency

_AHEAD = r"\b<ahead>\b"
_VERB_AHEAD = r"<ahead> (?:not |also |then |now |soon |\w+ly )?(?:be |have |get )?(?P<verb>\w+)"
_PLAIN_CLAIM = 7
_PERFECT = re.compile(r"\b(?:has|have|had) (?!an? |the |to )(?:\w+ly |already |now )?(\w+)")


def is_premature(question: Question, nearest: Passage, premise: str) -> bool:
    """Whether the claim tells as done what its source only plans.

    `nearest` is the passage that holds most of the claim, and `premise` all that was read for it.
    """
    if frame(_AHEAD).search(question.text):
        return False
    done, planned = _done(question.text), _planned(nearest.text)
    if (done & planned) - _done(premise):
        return True
    if not _is_only_hoped(question, nearest) or done & _done(nearest.text):
        return False
    is_plain = len(question.words) <= _PLAIN_CLAIM and not re.search(r"\b(?:is|are|to)\b", question.text)
    in_other_words = is_plain and done - _roots(words(premise))
    # The present tense may give a timetable, but not an amount that is yet to be earned or saved.
    is_an_amount = any(figure.unit == "%" or is_currency(figure.unit) for figure in claimed(question))
    present = _roots([word for word in words(question.text) if word.endswith("s")])
    return bool(in_other_words or (is_an_amount and planned & present))


def is_belated(question: Question, nearest: Passage, premise: str) -> bool:
    """Whether the claim promises what its source reports as done."""
    promised = _roots(re.findall(r"\bwill (?:be )?(\w+)", question.text))
    return bool(promised & _done(nearest.text)) and not frame(_AHEAD).search(premise)


def may_be_premature(question: Question, nearest: Passage) -> bool:
    """The claim says that something has happened, and the passage has its words among hopes and plans."""
    return bool(_PERFECT.search(question.text)) and _is_only_hoped(question, nearest)


def _is_only_hoped(question: Question, passage: Passage) -> bool:
    """Much of the claim follows a "will" or a "plans to" that the claim has nothing for."""
    hope = frame(_AHEAD).search(passage.text)
    if not hope or cue("intention", question.text) or frame(_AHEAD).search(question.text):
        return False
    lead = passage.text[: hope.start()]
    known = set(terms(lead, passage.source.lang))
    has_a_past = re.search(r"\b(?:was|were|had|\w+ed)\b", lead)
    return question.share(passage.terms - known) > (question.share(known) if has_a_past else 0)


def _roots(said: list[str]) -> set[str]:
    return set(map(english_for(load_pipeline()).root, said))


def _planned(text: str) -> set[str]:
    return _roots([found["verb"] for found in frame(_VERB_AHEAD).finditer(text)])


def _done(text: str) -> set[str]:
    """The roots of its verbs in a past or perfect form."""
    rest, english = frame(_VERB_AHEAD).sub("", text), english_for(load_pipeline())
    past = (
        word for word in words(rest) if not word.endswith(("s", "ing")) and english.is_inflected_verb(word)
    )
    return _roots([word for word in (*past, *_PERFECT.findall(rest)) if term_of(word, "en")])
