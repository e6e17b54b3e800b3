"""A sentence with words outside its claims goes to the audit, with any names and figures among them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING

from secondsource.agent.engines.model.document import Sentence
from secondsource.agent.engines.model.extraction import Reading
from secondsource.agent.engines.model.results import Span
from secondsource.agent.engines.model.statements import with_marks
from secondsource.tools.text.words import spells, words
from secondsource.tools.values.dates import find_figures

if TYPE_CHECKING:
    from spacy.language import Language

_NAME_LABELS = frozenset(
    ["PERSON", "ORG", "GPE", "LOC", "FAC", "NORP", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "LANGUAGE"]
)
_CAPITALISED = re.compile(r"\b[^\W\d_a-zà-ÿ][\w-]+")
_CONJUNCTIONS = frozenset(["and", "but", "y", "pero"])


def find_names(sentences: Sequence[str], nlp: "Language", lang: str) -> list[list[Span]]:
    """By spaCy's NER, which invents names in any language but English."""
    if lang != "en":
        return [[] for _ in sentences]
    docs = nlp.pipe(sentences, disable=[name for name in nlp.pipe_names if name != "ner"])
    return [[(e.start_char, e.end_char) for e in doc.ents if e.label_ in _NAME_LABELS] for doc in docs]


def leftovers(
    readings: Mapping[Sentence, Reading], names: Mapping[Sentence, Sequence[Span]], today: date, lang: str
) -> Iterator[tuple[Sentence, list[str]]]:
    """Those of `names` that their claims may not account for, each with the words that are left over."""
    for sentence in names:
        if (reading := readings[sentence]).error:
            continue
        text = sentence.text
        spans = [*names[sentence], *((each.start, each.end) for each in find_figures(text, today, lang))]
        rest = with_marks(text, {each.span: "\0" for each in reading.statements})
        claimed = " ".join(each.text for each in reading.statements)
        # NER misses names that it has not met, such as a store's own.
        found = [*(text[start:end] for start, end in spans), *_CAPITALISED.findall(rest)]
        left = [each for each in dict.fromkeys(found) if each in rest and not spells(claimed, each)]
        if not _CONJUNCTIONS.issuperset(words(rest)) or reading.is_misread or not reading.statements:
            yield sentence, left if reading.statements else []
