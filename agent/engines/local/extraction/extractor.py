"""Extracts a document's claims by rules and a parser, with no language model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from secondsource.agent.claims.ambiguous_dates import date_warnings
from secondsource.agent.claims.run_ons import RUN_ON, unread_run_ons
from secondsource.agent.engines.local.extraction.answers import answered, is_question, presumed
from secondsource.agent.engines.local.extraction.aside_clause import Clause, among
from secondsource.agent.engines.local.extraction.aside_forms import is_command
from secondsource.agent.engines.local.extraction.credits import credit_in
from secondsource.agent.engines.local.extraction.fields import (
    field_as_sentence,
    flag_as_sentence,
    has_a_sign,
    ticked,
    with_arrows_in_words,
    yes_or_no,
)
from secondsource.agent.engines.local.extraction.headlines import asserts, in_sentence_case
from secondsource.agent.engines.local.extraction.pieces import Piece, listed
from secondsource.agent.engines.local.extraction.references import Discourse
from secondsource.agent.engines.local.extraction.results import Result, link_titles, results_in
from secondsource.agent.engines.local.extraction.splitting import says_something, split
from secondsource.agent.inputs import Extraction, Unread
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import AsideReason, Claim, SetAside, Stretch
from secondsource.tools.documents.blocks import LONGEST_BLOCK, Block, blocks_to_check
from secondsource.tools.documents.section_numbers import without_section_numbers
from secondsource.tools.english.clauses import SUBJECTS, is_clause
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Name, Sentence, Word
from secondsource.tools.text.negation import Negation, is_negated
from secondsource.tools.text.words import words

_LONGEST_LABEL = 4
_NEAREST_PAGES = 6


def extract_by_code(text: str, reader: Reader) -> Extraction:
    extractor, blocks = _Extractor(text, reader), without_section_numbers(blocks_to_check(text))
    for before, block in zip([None, *blocks], blocks, strict=False):
        if not block.runs_on:
            extractor.read(block, before)
    for title in link_titles(text, blocks):
        if not extractor.names_a_work(title.value):
            extractor.read_result(title, "")
    claims = tuple(sorted(extractor.claims, key=lambda claim: claim.start))
    return Extraction(
        claims,
        tuple(extractor.set_aside),
        (*unread_run_ons(blocks), *extractor.unread),
        date_warnings(claims, reader.today),
    )


class _Extractor:
    def __init__(self, text: str, reader: Reader) -> None:
        self.text, self.reader = text, reader
        self.discourse = Discourse(reader)
        self._has_pronouns = not (grammar("he_or_she") | grammar("it")).isdisjoint(words(text))
        self._question: Sentence | None = None
        """The sentence just read, if it asks something."""
        self.claims: list[Claim] = []
        self.set_aside: list[SetAside] = []
        self.unread: list[Unread] = []

    def read(self, block: Block, before: Block | None) -> None:
        self.discourse.enter_section([*block.headings, block.lead_in, block.label])
        if block.kind == "heading":
            self.discourse.forget()
        if block.kind != "cell":
            self.discourse.return_to_topic()
        if block.kind not in ("paragraph", "item"):
            self._question = None
        works = self._cited_works(block)
        for start, end in works:
            self._put_aside(block, start, end, AsideReason.RHETORIC)
        if block.kind == "code":
            self._read_code(block)
        elif block.kind == "header":
            self._put_aside(block, 0, len(block.text), AsideReason.RHETORIC)
        elif block.kind == "cell":
            self._read_cell(block)
        elif _is_a_reference(block, sentences := self._sentences(block, works)):
            self._put_aside(block, 0, len(block.text), AsideReason.RHETORIC)
        elif credit := credit_in(block, before, self.text, self.reader):
            rest = [each for each in sentences if not credit.start <= each.words[0].start < credit.end]
            self._read_sentences(block, rest)
            self._claim_as(block, credit.start, credit.end, credit.wording)
        else:
            self._read_sentences(block, sentences)

    def _cited_works(self, block: Block) -> list[tuple[int, int]]:
        """Where the citations stand in a block's text that only name a work."""
        spans = []
        for first, last in block.citations:
            start, end = block.index_of(first), block.index_of(last)
            start += block.text.startswith(" ", start)
            titles = re.split("[:;] ", block.text[start:end].strip("()[]."))
            if start < end and all(map(self.names_a_work, titles)):
                spans.append((start, end))
        return spans

    def _read_code(self, block: Block) -> None:
        known = len(self.claims), len(self.unread)
        for result in results_in(block, self.text):
            self.read_result(result, block.headings[-1] if block.headings else "")
        if (len(self.claims), len(self.unread)) == known:
            self._put_aside(block, 0, len(block.text), AsideReason.CODE)

    def read_result(self, result: Result, section: str) -> None:
        """A field is a claim. So is a line with a figure, and any other line as far as it asserts."""
        wording = result.value
        if len(wording) > LONGEST_BLOCK:
            self.unread.append(Unread(Stretch(start=result.start, end=result.end), RUN_ON))
            return
        if result.key:
            subject = result.subject or self.discourse.topic
            wording = field_as_sentence(subject, result.key, result.value, self.reader)
        elif not any(map(str.isdigit, wording)) and not self._states(wording):
            return
        wording = self.discourse.notice(with_arrows_in_words(" ".join(wording.removesuffix(".").split())))
        context = self.discourse.context
        self.claims.append(
            Claim(start=result.start, end=result.end, text=wording, section=section, context=context)
        )

    def names_a_work(self, title: str) -> bool:
        """Whether a link's title only names what it leads to, as "Annual report 2025" does."""
        if len(title) > LONGEST_BLOCK:
            return False
        said = (word for sentence in self.reader.sentences(title, ()) for word in sentence.words)
        return not any(word.quantity for word in said) and not self._states(title)

    def _states(self, text: str) -> bool:
        """Whether a text that is no part of the document's prose holds a claim."""
        for sentence in self.reader.sentences(in_sentence_case(text, self.reader), self.discourse.context):
            telling = asserts(sentence, self.reader.english)
            pieces = split(sentence, False, self.reader.today)
            if telling or (telling is None and not all(piece.aside for piece in pieces)):
                return True
        return False

    def _only_opines(self, text: str) -> bool:
        sentences = self.reader.sentences(text, self.discourse.context)
        pieces = (piece for each in sentences for piece in split(each, False, self.reader.today))
        return all(piece.aside in (AsideReason.OPINION, AsideReason.FORECAST) for piece in pieces)

    def _sentences(self, block: Block, skipped: Sequence[tuple[int, int]] = ()) -> list[Sentence]:
        text = block.text
        for start, end in skipped:
            text = text[:start] + " " * (end - start) + text[end:]
        sentences = self.reader.sentences(text, self.discourse.context, stops=";:—")
        if self._has_pronouns:
            self.discourse.classify_unknown_names(block.text, sentences)
        return sentences

    def _read_sentences(self, block: Block, sentences: Sequence[Sentence]) -> None:
        label, stated = None, ""
        for sentence, following in zip(sentences, [*sentences[1:], None], strict=False):
            last, known = sentence.words[-1].text, len(self.claims)
            opens = last in ":—" and following is not None and not is_clause(sentence)
            is_fragment = not (is_clause(sentence) or is_question(sentence) or last == ",")
            if (
                opens
                and sentence.words[0].lower in ("q", "a", "question", "answer")
                and len(sentence.words) == 2
            ):
                continue
            is_label = following is not None and sentence is sentences[0] and sentence.text == block.label
            if not is_label and self._read_reply(block, sentence):
                opens = False
            elif label and is_fragment and self._read_labelled(block, label, sentence):
                label, opens = None, False
            elif stated and is_fragment and _is_a_value(sentence):
                # "…: Leeds and Cork" means nothing without the statement that it completes.
                self._claim_as(block, *_span(sentence), f"{stated}: {_bare(sentence)}")
                continue
            else:
                if label:
                    self._read_sentence(block, label, is_label=True)
                    known = len(self.claims)
                if not opens:
                    self._read_sentence(block, sentence, is_label)
            label = sentence if opens else None
            stated = self.claims[known].text if last in ":;—" and len(self.claims) > known else ""
            self._question = sentence if is_question(sentence) else None

    def _read_reply(self, block: Block, reply: Sentence) -> bool:
        """Whether it answers the question before it, and says no more."""
        found = answered(self._question, reply) if self._question else None
        if found is None or self._only_opines(found[0]):
            return False
        wording, said = found
        self._claim_as(block, said[0].start, said[-1].end, wording)
        return len(said) >= len(reply.words) - 1

    def _read_sentence(self, block: Block, sentence: Sentence, is_label: bool = False) -> None:
        if self._read_whole(block, sentence, is_title=is_label or block.kind == "heading"):
            return
        in_list = block.kind in ("item", "cell") and not is_label
        for piece in split(sentence, in_list, self.reader.today):
            if (
                is_label
                and not any(word.quantity or word.period for word in piece.words)
                and piece.head is sentence.root
                and sentence.words[-1].text != "."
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

    def _read_whole(self, block: Block, sentence: Sentence, is_title: bool) -> bool:
        """Whether its form settles it: a ticked line, a question that presumes, a headline or a topic."""
        english, wording = self.reader.english, _bare(sentence)
        rest, tick = ticked(wording)
        if is_question(sentence):
            wording = presumed(sentence)
            if not wording or not self._states(wording):
                return False
        elif tick is not None and words(rest):
            # A cross beside "no parking" repeats the denial. Beside "parking" it is the denial.
            is_said = is_clause(sentence) if tick else is_negated(rest, Negation.GRAMMATICAL, "en")
            wording = rest if is_said else flag_as_sentence(self.discourse.topic, rest, tick, self.reader)
        elif is_title or not (is_clause(sentence) or _is_a_command(sentence)):
            # A headline's capitals would get it set aside as one long name, wherever it stands.
            is_headline = is_title or all(
                piece.aside for piece in split(sentence, block.kind in ("item", "cell"), self.reader.today)
            )
            cased = in_sentence_case(wording, self.reader) if is_headline else wording
            title = sentence if cased == wording else self.reader.sentences(cased, self.discourse.context)[0]
            telling = asserts(title, english)
            pieces = split(title, block.kind == "item" and not is_title, self.reader.today)
            is_aside = all(piece.aside for piece in pieces)
            if telling is False and is_title:
                self.discourse.notice(wording)
                self._put_aside(block, *_span(sentence), AsideReason.RHETORIC)
                return True
            is_recased = cased != wording and is_clause(title) and not is_aside
            if not (is_recased or (telling and (is_title or is_aside))):
                return False
            wording = cased
        else:
            return False
        self._claim_as(block, *_span(sentence), wording)
        return True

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
        said = [word for word in label.words if not word.is_punctuation]
        is_flag = yes_or_no(rest) is not None
        if not said or said[-1].lower in listed("labels") or _is_a_command(value):
            return False
        has_a_subject = self.discourse.topic or label.words[0].name
        is_a_field = has_a_subject and len(label.words) <= _LONGEST_LABEL + 1 and block.kind != "heading"
        if not (is_a_field and any(word.mark for word in value.words)):
            only_titles = any(among(word.token, "envelope", "text", "stances") for word in said[-1:]) or (
                block.kind == "heading" and self._only_titles(said, value)
            )
            if only_titles or not _is_a_value(value):
                return False
            wording = (
                field_as_sentence(self.discourse.topic, key, rest, self.reader)
                if is_flag
                else f"{key}: {rest}"
            )
            self._claim_as(block, label.words[0].start, _span(value)[1], wording)
            return True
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

    def _only_titles(self, label: Sequence[Word], value: Sentence) -> bool:
        """A title and its subtitle, as in "Acme: annual review", unlike "Top customer: Acme"."""
        last = next(
            word for word in reversed(value.words) if not word.is_punctuation or word is value.words[0]
        )
        names_a_text = any(among(word.token, "text", "topics", "envelope") for word in [*label, last])
        asks = any(word.tag in ("WP", "WRB") for word in (label[0], value.words[0]))
        is_dated = (
            all(word.period or word.is_punctuation for word in value.words) and label[0].name is not None
        )
        return names_a_text or asks or is_dated

    def _read_cell(self, block: Block) -> None:
        """The first cell names the row, and the header says what the others tell of it."""
        sentences = self._sentences(block)
        start, end = block.locate(0, len(block.text))
        if any(map(is_clause, sentences)) or not any(block.row[1:]):
            self._read_sentences(block, sentences)
        elif block.column_index == 0:
            self.discourse.notice(block.text)
            self._put_aside(block, 0, len(block.text), AsideReason.RHETORIC)
        elif (words(block.text) or has_a_sign(block.text)) and block.text.lower() not in listed("blanks"):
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

    def _claim_as(self, block: Block, start: int, end: int, wording: str) -> None:
        """A claim at these places of the block's text, in words that are not simply its own."""
        context = self.discourse.context
        wording = self.discourse.notice(wording[:1].upper() + wording[1:])
        self._claim(block, *block.locate(start, end), wording, context)

    def _claim(self, block: Block, start: int, end: int, wording: str, context: Sequence[str]) -> None:
        named = [slug for slug in self.discourse.context[:_NEAREST_PAGES] if slug not in context]
        section = block.text if block.kind == "heading" else block.headings[-1] if block.headings else ""
        self.claims.append(
            Claim(
                start=start,
                end=end,
                text=with_arrows_in_words(wording),
                section=section,
                context=(*context, *named),
            )
        )

    def _put_aside(self, block: Block, start: int, end: int, reason: AsideReason) -> None:
        first, last = block.locate(start, end)
        self.set_aside.append(SetAside(start=first, end=last, text=block.text[start:end], reason=reason))


def _span(sentence: Sentence) -> tuple[int, int]:
    """Without the punctuation that closes it."""
    last = sentence.words[-1]
    is_stop = last.text in ".!:;—" and len(sentence.words) > 1
    return sentence.words[0].start, sentence.words[-2].end if is_stop else last.end


def _bare(sentence: Sentence) -> str:
    return sentence.source[slice(*_span(sentence))]


def _is_a_value(fragment: Sentence) -> bool:
    """It tells something, as opposed to judging or commanding."""
    is_flag = yes_or_no(fragment.text) is not None or has_a_sign(fragment.text)
    judges = any(among(word.token, "judging", "colour", "vague") for word in fragment.words)
    tells = says_something(fragment.words) or (bool(words(fragment.text)) and not judges)
    return is_flag or (tells and not _is_a_command(fragment))


def _is_a_command(sentence: Sentence) -> bool:
    clause = Clause([word.token for word in sentence.words])
    return len(clause.words) > 1 and is_command(clause)


def _is_a_reference(block: Block, sentences: Sequence[Sentence]) -> bool:
    """An entry of a bibliography names a work. One with a clause or an amount says something too."""
    titles = [*block.headings[-1:], block.lead_in]
    is_listed = block.kind == "item" and any(
        " ".join(words(title)) in listed("bibliographies") for title in titles
    )
    has_an_amount = any(word.quantity and word.quantity.unit for each in sentences for word in each.words)
    return is_listed and not has_an_amount and not any(map(is_clause, sentences))
