"""Whose words or task a line gives: the name under a quotation, and the owner of an action item."""

import re
from typing import NamedTuple

from secondsource.agent.engines.local.extraction.aside_clause import pattern
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.documents.blocks import Block
from secondsource.tools.documents.sources.speakers import NAME

_WHO = rf"(?P<who>{NAME})(?P<role>, [^.!?\"”]{{1,80}})?"
_SIGNED = re.compile(rf"(?P<said>.*?[\"”.!?])?\s*(?P<credit>(?:[—–―~]|--?) ?{_WHO})\.?")
_BRACKETED = re.compile(rf"(?P<said>[\"“][^\"“”]+[\"”]) (?P<credit>\({_WHO}\))\.?")
_BARE = re.compile(rf"(?P<said>)(?P<credit>{_WHO})")
_LABELLED = re.compile(rf"(?P<credit>{_WHO}): (?P<said>[\"“][^\"“”]+[\"”])\.?")
_OWNER = rf"@?(?P<who>{NAME}|(?<=@)\w+)"
_TASKS = (
    re.compile(rf"\[?{_OWNER}(?::|\]| [—–→-]| to) (?P<task>[^\W\d].+?)\.?"),
    re.compile(
        rf"(?P<task>[^\W\d].+?)[.,]? (?:\(|\[|[—–→-] |(?=@|[Oo]wner))"
        rf"(?i:owner: )?{_OWNER}(?P<when>, [^()]+)?[)\]]?\.?"
    ),
)
_LONGEST_LINE = 600


class Credit(NamedTuple):
    start: int
    end: int
    """Within the block's text."""
    wording: str


def credit_in(block: Block, before: Block | None, text: str, reader: Reader) -> Credit | None:
    """Whom a line credits with its words or its task, if anyone.

    `before` is the block above, and `text` the document.
    """
    if len(block.text) > _LONGEST_LINE:
        return None
    return _of_a_quotation(block, before, text, reader) or _of_a_task(block, reader)


def _of_a_quotation(block: Block, before: Block | None, text: str, reader: Reader) -> Credit | None:
    # Markdown takes the hyphen of "- Ann Lee" for a bullet.
    may_be_bare = block.kind == "item" or _is_set_off(block, text)
    forms = (_LABELLED, _BRACKETED, _SIGNED, *([_BARE] if may_be_bare else ()))
    found = next(filter(None, (form.fullmatch(block.text) for form in forms)), None)
    holder = block if found and found["said"] else before
    if not (found and holder and _is_a_name(found["who"], reader)):
        return None
    said = found["said"] or holder.text
    if quoted := re.search(r"[\"“]([^\"“”]+)[\"”]\.?$", said):
        said = quoted[1]
    elif not _is_set_off(holder, text) or (holder.kind == "item" and holder is not block):
        return None
    role = f"{found['role']}," if found["role"] else ""
    return Credit(
        found.start("credit"), found.end("credit"), f'{found["who"].rstrip(".")}{role} said, "{said}"'
    )


def _is_set_off(block: Block, text: str) -> bool:
    """It stands in a block quotation."""
    start = block.extent[0]
    return ">" in text[text.rfind("\n", 0, start) + 1 : start]


def _of_a_task(block: Block, reader: Reader) -> Credit | None:
    under_tasks = bool(pattern("tasks").search(" ".join([*block.headings[-2:], block.lead_in])))
    # The owner may head a list of tasks.
    above = (block.lead_in or "".join(block.headings[-1:])).rstrip(":")
    is_owned = under_tasks and block.kind == "item" and _is_a_name(above, reader)
    lines = [block.text, *([f"{above}: {block.text}"] if is_owned else ())]
    for found in filter(None, (form.fullmatch(line) for line in lines for form in _TASKS)):
        verb = found["task"].split()[0].lower()
        is_a_task = reader.english.lemma(verb, "verb") == verb and " " in found["task"]
        if block.kind == "heading" or not is_a_task or re.search(r"[.!?] ", found["task"]):
            continue
        [sentence, *_] = reader.sentences(found["task"])
        opens_with_a_verb = sentence.words[0].tag in ("VB", "VBP") or sentence.words[1].pos in ("DET", "PRON")
        is_owner = _is_a_name(found["who"], reader) or (under_tasks and " " not in found["who"])
        if is_owner and (under_tasks or opens_with_a_verb):
            task = f"{verb}{found['task'][len(verb) :]}{found.groupdict().get('when') or ''}"
            return Credit(0, len(block.text), f"{found['who'].rstrip('.')} will {task}")
    return None


def _is_a_name(text: str, reader: Reader) -> bool:
    """As opposed to a label such as "Next Step"."""
    return bool(reader.names_known(text)) or not reader.english.is_common(text)
