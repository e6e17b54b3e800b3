"""Extract claims with no language model: the local engine's extraction, and every engine's cross-check."""

from collections.abc import Sequence
from dataclasses import replace

from secondsource.agent.engine import Extraction
from secondsource.agent.extraction.ambiguous_dates import date_warnings
from secondsource.agent.extraction.fields import field_as_sentence
from secondsource.agent.extraction.pieces import Piece, listed
from secondsource.agent.extraction.references import Discourse
from secondsource.agent.extraction.run_ons import unread_run_ons
from secondsource.agent.extraction.splitting import split
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import AsideReason, Claim, SetAside
from secondsource.tools.clauses import SUBJECTS, is_finite
from secondsource.tools.documents import Block, read_blocks
from secondsource.tools.english import grammar
from secondsource.tools.syntax import Name, Sentence
from secondsource.tools.words import words

_LONGEST_LABEL = 4
_LONGEST_TOPIC = 3
_NEAREST_PAGES = 6


def extract_by_code(text: str, reader: Reader) -> Extraction:
    extractor, blocks = _Extractor(text, reader), read_blocks(text)
    for block in blocks:
        if not block.runs_on:
            extractor.read(block)
    warnings = date_warnings(extractor.claims, reader.today)
    return Extraction(tuple(extractor.claims), tuple(extractor.set_aside), unread_run_ons(blocks), warnings)


class _Extractor:
    def __init__(self, text: str, reader: Reader) -> None:
        self.reader = reader
        self.discourse = Discourse(reader)
        self._has_pronouns = not (grammar("he_or_she") | grammar("it")).isdisjoint(words(text))
        self.claims: list[Claim] = []
        self.set_aside: list[SetAside] = []

    def read(self, block: Block) -> None:
        self.discourse.enter_section([*block.headings, block.lead_in, block.label])
        if block.kind != "cell":
            self.discourse.return_to_topic()
        if block.kind in ("code", "header"):
            self._put_aside(
                block, 0, len(block.text), AsideReason.CODE if block.kind == "code" else AsideReason.RHETORIC
            )
        elif block.kind == "cell":
            self._read_cell(block)
        elif _is_a_reference(block, sentences := self._sentences(block)) or _is_a_topic(block, sentences):
            self._put_aside(block, 0, len(block.text), AsideReason.RHETORIC)
        else:
            self._read_sentences(block, sentences)

    def _sentences(self, block: Block) -> list[Sentence]:
        sentences = self.reader.sentences(block.text, self.discourse.context, stops=";:—")
        if self._has_pronouns:
            self.discourse.meet_strangers(block.text, sentences)
        return sentences

    def _read_sentences(self, block: Block, sentences: Sequence[Sentence]) -> None:
        label = None
        for sentence, following in zip(sentences, [*sentences[1:], None], strict=False):
            opens = sentence.words[-1].text in ":—" and following is not None and not _is_clause(sentence)
            if label and not _is_clause(sentence) and self._read_labelled(block, label, sentence):
                label = None
                continue
            if label:
                self._read_sentence(block, label, is_label=True)
            label = sentence if opens else None
            if not opens:
                self._read_sentence(block, sentence)

    def _read_sentence(self, block: Block, sentence: Sentence, is_label: bool = False) -> None:
        in_list = block.kind in ("item", "cell") and not is_label
        for piece in split(sentence, in_list, self.reader.today):
            if (
                is_label
                and not any(word.quantity or word.period for word in piece.words)
                and piece.head is sentence.root
            ):
                piece = replace(piece, aside=piece.aside or AsideReason.RHETORIC)
            if piece.head is sentence.root and block.kind != "heading":
                piece = self._with_a_subject(piece, sentence)
            context = self.discourse.context
            wording = self.discourse.reword(piece)
            start, end = piece.words[0].start, piece.words[-1].end
            if piece.aside:
                self._put_aside(block, start, end, piece.aside)
            else:
                self._claim(block, *block.locate(start, end), wording, context)

    def _with_a_subject(self, piece: Piece, sentence: Sentence) -> Piece:
        """ "Founded in 2020", under a heading that names Acme."""
        first, topic = piece.words[0], self.discourse.topic
        inflected = self.reader.english.is_inflected_verb(first.lower)
        if first is not piece.head or not topic or not inflected or piece.head.kids(*SUBJECTS) or first.mark:
            return piece
        if not first.is_verb or first.tag == "VBG" or sentence.words[-1].text == "?":
            return piece
        is_active = first.kids("dobj") or first.tag == "VBZ"
        helper = [] if is_active else ["is" if first.lower in grammar("adjectival") else "was"]
        aside = None if any(word.mark for word in piece.words) else piece.aside
        return replace(piece, wording=[topic, *helper, first.text.lower(), *piece.wording[1:]], aside=aside)

    def _read_labelled(self, block: Block, label: Sentence, value: Sentence) -> bool:
        """ "Head office: Leeds" and "Acme: founded in 2020"."""
        key, rest = label.text.rstrip(":— "), value.text.rstrip(".;")
        if (
            not any(word.mark for word in value.words)
            or key.lower().rpartition(" ")[2] in listed("labels")
            or block.kind == "heading"
        ):
            return False
        if len(label.words) > _LONGEST_LABEL + 1 or (not self.discourse.topic and not label.words[0].name):
            return False
        context = self.discourse.context
        if len(label.words) == 2 and label.words[0].name:
            first = value.words[0]
            has_verb = first.is_verb and (first.tag == "VBZ" or first.kids("dobj"))
            helper = "" if has_verb else "was " if first.is_verb else "has " if first.quantity else "is "
            wording = f"{key} {helper}{rest if first.mark or rest.isupper() else rest[0].lower() + rest[1:]}"
        else:
            wording = field_as_sentence(self.discourse.topic, key, rest, self.reader)
        span = block.locate(label.words[0].start, value.words[0].start + len(rest))
        self._claim(block, *span, self.discourse.notice(wording), context)
        return True

    def _read_cell(self, block: Block) -> None:
        """The first cell names the row, and the header says what the others tell of it."""
        sentences = self._sentences(block)
        start, end = block.locate(0, len(block.text))
        if any(map(_is_clause, sentences)) or not any(block.row[1:]):
            self._read_sentences(block, sentences)
        elif block.column_index == 0:
            self.discourse.notice(block.text)
            self._put_aside(block, 0, len(block.text), AsideReason.RHETORIC)
        elif any(map(str.isalnum, block.text)) and block.text.lower() not in listed("blanks"):
            subject, key = block.row[0], block.column
            if not self._is_name(subject):
                # The row names a field of what the column names, or of what the section is about.
                if self._is_name(key):
                    subject, key = key, subject
                elif len(block.row) == 2 and self.discourse.topic:
                    subject, key = self.discourse.topic, subject
            context = self.discourse.context
            wording = self.discourse.notice(field_as_sentence(subject, key, block.text, self.reader))
            self._claim(block, start, end, wording, context)

    def _is_name(self, text: str) -> bool:
        marks = self.reader.names.marks(f"of {text}", self.reader.today)
        return any(
            isinstance(mark, Name) and (mark.slugs or (" " in text and text.istitle())) for mark in marks
        )

    def _claim(self, block: Block, start: int, end: int, wording: str, context: Sequence[str]) -> None:
        named = [slug for slug in self.discourse.context[:_NEAREST_PAGES] if slug not in context]
        section = block.text if block.kind == "heading" else block.headings[-1] if block.headings else ""
        self.claims.append(
            Claim(start=start, end=end, text=wording, section=section, context=(*context, *named))
        )

    def _put_aside(self, block: Block, start: int, end: int, reason: AsideReason) -> None:
        first, last = block.locate(start, end)
        self.set_aside.append(SetAside(start=first, end=last, text=block.text[start:end], reason=reason))


def _is_a_topic(block: Block, sentences: Sequence[Sentence]) -> bool:
    """The parser finds a verb in "Review notes". "Sales fell" and "Best value" do say something."""
    said = [word for each in sentences for word in each.words]
    is_telling = any(word.mark or word.tag in ("VBD", "JJS", "RBS") or word.root == "be" for word in said)
    has_an_object = any(word.dep == "dobj" and word.head and word.head.kids(*SUBJECTS) for word in said)
    return block.kind == "heading" and len(said) <= _LONGEST_TOPIC and not (is_telling or has_an_object)


def _is_a_reference(block: Block, sentences: Sequence[Sentence]) -> bool:
    """An entry of a bibliography names a work. One with a clause or an amount says something too."""
    titles = [*block.headings[-1:], block.lead_in]
    is_listed = block.kind == "item" and any(
        " ".join(words(title)) in listed("bibliographies") for title in titles
    )
    has_an_amount = any(word.quantity and word.quantity.unit for each in sentences for word in each.words)
    return is_listed and not has_an_amount and not any(map(_is_clause, sentences))


def _is_clause(sentence: Sentence) -> bool:
    return any(is_finite(word) and word.kids(*SUBJECTS) for word in sentence.words)
