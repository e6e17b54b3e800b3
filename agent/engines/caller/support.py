"""The entailment model's word on the lines that the producer cites for its own claim."""

from collections.abc import Iterator

from secondsource.agent.engines.model.citations import Citation
from secondsource.agent.engines.model.reading import Case
from secondsource.tools.documents.blocks import read_blocks
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.text.terms import spellings
from secondsource.tools.text.words import stem, words

_SURE = 0.5
_MOST_WORDS = 0.5
_KEPT_WORDS = 0.8
_SHORTEST_WORD = 4
_SINGLE_SENTENCES = 3


def is_entailed(case: Case, citation: Citation, model: Entailment) -> bool:
    """Whether the model finds that the lines say it; or leans that way, where they hold most of its words.

    A small model seldom finds a summary entailed outright, but it leans against one that is altered.
    A word counts as held if the reader has pointed to the words of the lines that it sums up.
    """
    said = _content(case.quote)
    # The standalone wording is the producer's too, and counts only if it keeps the author's words.
    is_faithful = _share(said, _content(case.claim)) >= _KEPT_WORDS
    wordings = [each for each in dict.fromkeys([case.claim] * is_faithful + [case.quote]) if model.fits(each)]
    # The model cannot count or add. Code has redone that, so it is told the outcome.
    sums = " ".join(f"That makes {each.words}." for each in citation.worked_out(case.wanted))
    reworded = _content(" ".join(citation.reworded))
    for premise in dict.fromkeys(_premises(citation, said)):
        has_the_words = _share(said - _content(sums), _content(premise) | reworded) >= _MOST_WORDS
        for wording in wordings if has_the_words or not sums else ():
            [scores] = model.score([(f"{premise} {sums}".strip(), wording)])
            if scores.entails >= _SURE or (has_the_words and scores.entails > scores.contradicts):
                return True
    return False


def unsaid_words(case: Case, citation: Citation) -> list[str]:
    """The author's words that are neither in the lines nor linked to them."""
    held = _content(" ".join([next(_premises(citation, set())), *citation.reworded]))
    figures = _content(" ".join(each.words for each in case.wanted if each.amount or each.period))
    telling = spellings(case.quote, "en").values()
    return [word for word in telling if _content(word) - held - figures]


def _premises(citation: Citation, said: set[str]) -> Iterator[str]:
    """The lines together, and then their likeliest sentences singly, each under its title and heading."""
    lines = [(text.names[0], line.heading, _plain(line.shown)) for text, line in citation.cited]
    singly = [
        (title, above, line[slice(*span)]) for title, above, line in lines for span in sentence_spans(line)
    ]
    singly.sort(key=lambda parts: -_share(said, _content(parts[-1])))
    for group in [lines, *([each] for each in singly[:_SINGLE_SENTENCES])]:
        parts = dict.fromkeys(part for each in group for part in each if part)
        yield " ".join(f"{part.rstrip('.:')}." for part in parts)


def _plain(line: str) -> str:
    return " ".join(block.text for block in read_blocks(line)) or line


def _content(text: str) -> set[str]:
    return {stem(word) for word in words(text) if len(word) >= _SHORTEST_WORD or word.isdigit()}


def _share(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / len(ours) if ours else 1
