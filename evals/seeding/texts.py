"""Statements in a user's documents, and statements drawn from sources and records."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from pathlib import PurePath
from random import Random

from secondsource.evals.seeding.attributes import Attribute, is_sayable, typed
from secondsource.evals.seeding.corpus import Corpus
from secondsource.evals.seeding.drafts import Statement
from secondsource.evals.seeding.english import data, fill, listed, phrase
from secondsource.evals.seeding.prose import leans_on_context, statement_of
from secondsource.tools.documents.blocks import blocks_to_check
from secondsource.tools.documents.sources.records import Source, Unit
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.text.words import words

_SENTENCE_WORDS = range(5, 41)


def document_parts(text: str, corpus: Corpus, rng: Random) -> list[str | Statement]:
    """The whole text, character for character."""
    parts: list[str | Statement] = []
    done = 0
    for block in blocks_to_check(text):
        if block.kind not in ("paragraph", "item", "cell"):
            continue
        context = " ".join((*block.row, block.column))
        skipped = len(block.label)
        for first, last in sentence_spans(block.text[skipped:]):
            start, end = block.locate(first + skipped, last + skipped)
            if start >= done and (statement := statement_of(text[start:end], corpus, rng, context.strip())):
                parts += [text[done:start], statement]
                done = end
    return [*parts, text[done:]]


def extracts(sources: Sequence[Source], corpus: Corpus, rng: Random) -> Iterator[Statement]:
    """The sources' own sentences that can stand alone. What someone said is quoted."""
    seen = set()
    for unit in (unit for source in sources if source.lang == "en" for unit in source.units):
        text = unit.text
        if text in seen or not _can_be_lifted(unit):
            continue
        seen.add(text)
        if unit.speaker[:1].isupper():
            forms = rng.sample(data("forms")["said"], 2)
            said, reworded = (fill(form, name=unit.speaker, words=text[:-1]) for form in forms)
            if statement := statement_of(said, corpus, rng):
                statement.reworded, statement.denial = reworded, None
                yield statement
        elif not unit.speaker and _is_report_prose(text, corpus):
            yield from filter(None, [statement_of(text, corpus, rng)])


def fields(records: Sequence[Source]) -> list[Attribute]:
    """Each field that a name and a label single out."""
    found = [field for record in records for field in _fields(record)]
    times = Counter((name, label) for name, label, _ in found)
    texts: dict[str, list[str]] = {}
    for _, label, value in found:
        if isinstance(value, str):
            texts.setdefault(label, []).append(value)
    return [
        Attribute(name, "", label, value, rivals=texts.get(label, ()))
        for name, label, value in found
        if times[name, label] == 1
    ]


def _can_be_lifted(unit: Unit) -> bool:
    text = unit.text
    whole = text.endswith(".") and len(text.split()) in _SENTENCE_WORDS and not leans_on_context(text)
    quotes = len(re.findall('["“”]', text))
    balanced = not quotes if unit.speaker else quotes % 2 == 0
    return whole and balanced and not unit.key and unit.standing in ("plain", "verified")


def _is_report_prose(text: str, corpus: Corpus) -> bool:
    """Not a jotting: it opens with an article or a name, and has a verb."""
    wording, said = data("prose"), words(text)
    opens = said[0] in wording["openers"] or text.startswith(tuple(corpus.names))
    has_verb = any(w in wording["auxiliaries"] or w in wording["verbs"] or w.endswith("ed") for w in said)
    return opens and has_verb and ": " not in text and set(said).isdisjoint(wording["speaker_bound"])


def _fields(record: Source) -> Iterator[tuple[str, str, str | Decimal | date]]:
    names = {(): PurePath(record.name).stem.replace("_", " ")} | {
        unit.key[:-1]: unit.value
        for unit in record.units
        if unit.key[-1:] in (("name",), ("title",)) and isinstance(unit.value, str)
    }
    for unit in record.units:
        owner = max((key for key in names if unit.key[: len(key)] == key), key=len)
        path = unit.key[len(owner) :]
        label = " ".join(map(phrase, path))
        is_plain = isinstance(unit.value, str | int | float) and not isinstance(unit.value, bool)
        if not is_plain or unit.value == names[owner] or not re.fullmatch(r"[^\W\d][^\d]*", label):
            continue
        value = typed(str(unit.value))
        if (
            set(words(label)).isdisjoint(listed("identifiers"))
            and value is not None
            and is_sayable(names[owner])
        ):
            yield names[owner], label, value
