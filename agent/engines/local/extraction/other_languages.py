"""Claims in a language that no parser here can read: a sentence each."""

from datetime import date

from secondsource.agent.claims.run_ons import unread_run_ons
from secondsource.agent.engines.local.extraction.fields import has_a_sign
from secondsource.agent.engines.local.extraction.results import Result, link_titles, results_in
from secondsource.agent.inputs import Extraction
from secondsource.schemas.claim import AsideReason, Claim, SetAside
from secondsource.tools.documents.blocks import Block, blocks_to_check
from secondsource.tools.documents.section_numbers import without_section_numbers
from secondsource.tools.text.names import capitalised_within
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.text.words import fold, quotations, word_lists, words
from secondsource.tools.values.dates import find_figures

_LONGEST_NAME = 2


def extract_sentences(text: str, lang: str, today: date) -> Extraction:
    claims: list[Claim] = []
    asides, blocks = [], without_section_numbers(blocks_to_check(text))
    for block in (block for block in blocks if not block.runs_on):
        if block.kind == "code" and (results := results_in(block, text)):
            claims += map(_as_a_claim, results)
            continue
        for start, end in sentence_spans(block.text) if block.kind != "cell" else [(0, len(block.text))]:
            first, last = block.locate(start, end)
            written = block.text[start:end]
            if reason := _reason(written, block, lang, today):
                asides.append(SetAside(start=first, end=last, text=written, reason=reason))
            else:
                wording = f"{block.row[0]}, {block.column}: {written}" if block.kind == "cell" else written
                section = block.headings[-1] if block.headings else ""
                claims.append(Claim(start=first, end=last, text=wording, section=section))
    titles = (title for title in link_titles(text, blocks) if len(words(title.value)) > _LONGEST_NAME)
    claims += map(_as_a_claim, titles)
    return Extraction(tuple(claims), tuple(asides), unread_run_ons(blocks))


def _as_a_claim(result: Result) -> Claim:
    label = ", ".join(filter(None, (result.subject, result.key)))
    return Claim(start=result.start, end=result.end, text=f"{label}: {result.value}".removeprefix(": "))


def _reason(sentence: str, block: Block, lang: str, today: date) -> AsideReason | None:
    """Without a parse, only what is plainly no statement is set aside."""
    if block.kind == "code":
        return AsideReason.CODE
    is_label = block.kind == "header" or (
        block.kind == "cell" and block.column_index == 0 and any(block.row[1:])
    )
    if is_label or not (words(sentence) or has_a_sign(sentence)):
        return AsideReason.RHETORIC
    if find_figures(sentence, today, "es") or quotations(sentence) or lang != "es":
        return None
    lists, said = word_lists(__package__, "spanish"), words(sentence)
    if set(said) & set(lists["asserting"]):
        return None
    if has_a_sign(sentence):
        return None
    if block.kind == "heading":
        return AsideReason.RHETORIC
    if capitalised_within(sentence):
        return None
    if sentence.rstrip().endswith("?"):
        return AsideReason.RHETORIC
    advises = said[0] in lists["imperatives"] or any(
        f" {cue} " in f" {' '.join(said)} " for cue in map(fold, lists["opinions"])
    )
    return AsideReason.OPINION if advises else None
