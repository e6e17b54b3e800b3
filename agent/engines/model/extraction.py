"""The model reads each sentence into claims. A reading is remembered by its masked wording and context."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from pydantic import BaseModel

from secondsource.agent.engines.model.asking import Asker, Question, Task, prompt_version
from secondsource.agent.engines.model.document import Document, Sentence
from secondsource.agent.engines.model.forms import ClaimForm, ResultForm, SentenceForm, SentenceKind
from secondsource.agent.engines.model.results import Misread
from secondsource.agent.engines.model.statements import Statement, statement_of, with_marks
from secondsource.schemas.errors import EngineError
from secondsource.tools.cache import digest
from secondsource.tools.values.numerals import find_numerals

SENTENCES = Task("sentences", SentenceForm, ("claims", "read_sentences"), size=2)

_KEPT_FOR_A_SHAPE = 20
_NEARER = 3
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass
class Reading:
    """What the model made of one sentence."""

    kind: SentenceKind = "claims"
    statements: list[Statement] = field(default_factory=list)
    uses: list[Sentence] = field(default_factory=list)
    is_misread: bool = False
    """It gave a claim that does not fit the sentence."""
    error: str = ""
    """Why the sentence is unread."""

    def add(self, forms: Sequence[ClaimForm], sentence: Sentence, today: date, lang: str) -> list[str]:
        """Takes the claims that fit the sentence, and returns what is wrong with the others."""
        faults = []
        for form in forms:
            try:
                statement = statement_of(form, sentence, today, lang)
            except Misread as error:
                faults.append(str(error))
                continue
            if all(statement.claim != other.claim for other in self.statements):
                self.statements.append(statement)
        return faults


class _Entry(BaseModel):
    text: str
    form: SentenceForm
    uses: list[int]
    """Counted from the sentence."""
    context: str
    notes: list[str]
    today: str
    """Empty unless the day bears on the reading."""


class _Entries(BaseModel):
    entries: list[_Entry]


class Extractor:
    def __init__(self, document: Document, asker: Asker, today: date, lang: str, we: str) -> None:
        self._document, self._asker, self._today, self._lang, self._we = document, asker, today, lang, we
        self._readings: dict[Sentence, Reading] = {}

    def read(self, wanted: Sequence[Sentence]) -> dict[Sentence, Reading]:
        """A reading of every sentence, which is empty for those that are not wanted."""
        recalled = self._recall(wanted)
        fresh = self._ask([each for each in wanted if each not in recalled])
        # A new note on scope may change what any sentence means.
        notes = set(self._notes())
        fresh |= self._ask([each for each, entry in recalled.items() if not notes <= set(entry.notes)])
        self._remember(fresh)
        return {each: self._readings.get(each) or Reading("rhetoric") for each in self._document.sentences}

    def forget(self, sentence: Sentence) -> None:
        self._asker.cache.delete(self._key(sentence))

    def _ask(self, sentences: Sequence[Sentence]) -> dict[Sentence, SentenceForm]:
        questions = [Question(SENTENCES, each.id, {}, about=each) for each in sentences]
        answers = self._asker.ask(
            questions,
            lambda batch: {
                "today": self._today.isoformat(),
                "we": self._we,
                "document": self._document.shown([question.about for question in batch]),
            },
        )
        forms = {}
        for sentence, question in zip(sentences, questions, strict=True):
            if isinstance(form := answers[question], EngineError):
                self._readings[sentence] = Reading(error=str(form))
                continue
            uses = [self._document.by_id[each] for each in form.uses if each in self._document.by_id]
            self._readings[sentence], forms[sentence] = self._reading(form, sentence, uses), form
        return forms

    def _reading(self, form: SentenceForm, sentence: Sentence, uses: list[Sentence]) -> Reading:
        reading = Reading(form.kind, uses=uses)
        reading.is_misread = bool(reading.add(form.claims, sentence, self._today, self._lang))
        return reading

    def _recall(self, wanted: Sequence[Sentence]) -> dict[Sentence, _Entry]:
        """Fills in the readings that still hold."""
        sentences, cache = self._document.sentences, self._asker.cache
        texts = {each.text for each in sentences}
        options: dict[Sentence, list[tuple[_Entry, Reading]]] = {}
        for sentence in wanted:
            known = cache.get(self._key(sentence), _Entries)
            options[sentence] = [
                (entry, reading)
                for entry in (known.entries if known else ())
                if texts >= set(entry.notes) and entry.today in ("", self._today.isoformat())
                if (reading := self._adapted(entry, sentence))
            ]
        # Which figures of a neighbour are results does not depend on the context.
        self._readings = {sentence: found[0][1] for sentence, found in options.items() if found}
        chosen = {
            sentence: (entry, reading)
            for sentence, found in options.items()
            for entry, reading in reversed(found)
            if entry.context == self._context(sentence, reading)
        }
        self._readings = {sentence: reading for sentence, (_, reading) in chosen.items()}
        return {sentence: entry for sentence, (entry, _) in chosen.items()}

    def _adapted(self, entry: _Entry, sentence: Sentence) -> Reading | None:
        """The entry's reading, if the sentence differs from it in nothing but claimed figures."""
        sentences = self._document.sentences
        if not all(0 <= sentence.index + step < len(sentences) for step in entry.uses):
            return None
        uses = [sentences[sentence.index + step] for step in entry.uses]
        if entry.text == sentence.text:
            return self._reading(entry.form, sentence, uses)
        earlier = Sentence(sentence.index, entry.text, sentence.kind, 0, (), None, 0)
        reading = self._reading(entry.form, earlier, uses)
        spans = sorted({span for each in reading.statements for span in _figure_spans(each)})
        pattern = re.escape(with_marks(entry.text, dict.fromkeys(spans, "\0"))).replace("\0", "(.+?)")
        found = re.fullmatch(pattern, sentence.text)
        if reading.is_misread or not found or len(found.groups()) != len(spans):
            return None
        now = dict(zip(spans, found.groups(), strict=True))
        claims = [_with_figures(each, now, self._lang) for each in reading.statements]
        adapted = self._reading(entry.form.model_copy(update={"claims": claims}), sentence, uses)
        masks = [[each.masks for each in one.statements] for one in (reading, adapted)]
        return adapted if masks[0] == masks[1] else None

    def _remember(self, forms: dict[Sentence, SentenceForm]) -> None:
        cache, notes = self._asker.cache, self._notes()
        for sentence, form in forms.items():
            reading = self._readings[sentence]
            said = " ".join(each.text for each in [*self._document.around(sentence), *reading.uses])
            years = {year for claim in form.claims for year in re.findall(r"\d{4}", claim.model_dump_json())}
            entry = _Entry(
                text=sentence.text,
                form=form,
                uses=[each.index - sentence.index for each in self._near(reading)],
                context=self._context(sentence, reading),
                notes=notes,
                # A year that the text does not give may have been counted from today.
                today="" if all(year in f"{said} {notes}" for year in years) else self._today.isoformat(),
            )
            known = cache.get(key := self._key(sentence), _Entries)
            kept = [entry, *(known.entries if known else ())][:_KEPT_FOR_A_SHAPE]
            cache.put(key, _Entries(entries=kept))

    def _notes(self) -> list[str]:
        return sorted(each.text for each, reading in self._readings.items() if reading.kind == "context")

    def _near(self, reading: Reading) -> list[Sentence]:
        """The sentences that it draws on, other than notes, which every reading depends on."""
        return [each for each in reading.uses if self._readings.get(each, Reading()).kind != "context"]

    def _key(self, sentence: Sentence) -> object:
        framed = [*(self._document.sentences[at] for at in sentence.frame), sentence]
        shapes = [
            with_marks(each.text, {(one.start, one.end): "#" for one in find_numerals(each.text, self._lang)})
            for each in framed
        ]
        return prompt_version(SENTENCES), self._we, sentence.kind, shapes

    def _context(self, sentence: Sentence, reading: Reading) -> str:
        """Of the sentences that a reading rests on, without the claimed figures that it did not borrow."""
        borrowed = {figure for each in reading.statements for figure in _DIGITS.findall(each.wording)}
        parts = []
        uses = {each.index for each in self._near(reading)} - set(sentence.frame)
        # What stands between a reference and the thing meant could come to be meant instead.
        between = range(max(min(uses), sentence.index - _NEARER), sentence.index) if uses else ()
        for other in (self._document.sentences[at] for at in sorted({*sentence.frame, *uses, *between})):
            statements = self._readings.get(other, Reading()).statements
            spans = (span for each in statements for span in _figure_spans(each))
            marks = {s: "#" for s in spans if borrowed.isdisjoint(_DIGITS.findall(other.text[slice(*s)]))}
            parts.append(with_marks(other.text, marks))
        return digest(parts)


def _figure_spans(statement: Statement) -> list[tuple[int, int]]:
    return [each.span for each in statement.results if each.amount and not each.taken_as]


def _with_figures(statement: Statement, now: dict[tuple[int, int], str], lang: str) -> ClaimForm:
    """The claim's form, with other words for its figures."""
    results = []
    for result in statement.results:
        form = result.form
        if result.span in now:
            words = now[result.span]
            values = [f"{each.value}{each.unit}" for each in find_numerals(words, lang)]
            form = ResultForm(words=words, type="number", qualifier=result.qualifier, value=" ".join(values))
        results.append(form)
    return ClaimForm(
        wording=statement.wording,
        results=results,
        quote=with_marks(statement.sentence.text, now, statement.span),
        hedged=statement.hedged,
        authorship=statement.authorship,
    )
