"""An operator's edits, kept so that they outlast a change to the document's line ends or wrapping."""

import re
from itertools import islice

from secondsource.decisions import KeptEdit
from secondsource.schemas.edit import Edit
from secondsource.schemas.report import sha256_of

_VISIBLE = re.compile(r"\S")


def words_digest(text: str) -> str:
    """The same for two texts that differ only in their white space."""
    return sha256_of(" ".join(text.split()))


def kept(edit: Edit, text: str) -> KeptEdit:
    fields = dict(edit) | {"fallback": None}
    return KeptEdit(**fields, text_sha256=sha256_of(text), visible_before=_visible(text[: edit.start]))


def placed(edit: KeptEdit, text: str) -> Edit:
    """The edit for a text that has the same words as the one it was made to."""
    if sha256_of(text) == edit.text_sha256:
        return edit
    start, end, now = _moved(edit, text)
    changes = {"start": start, "end": end, "was": text[start:end], "now": with_line_ends_of(text, now)}
    return edit.model_copy(update=changes)


def with_line_ends_of(text: str, wording: str) -> str:
    return re.sub(r"\r?\n", "\r\n" if "\r\n" in text else "\n", wording)


def _visible(text: str) -> int:
    return sum(map(len, text.split()))


def _gap(text: str, count: int) -> tuple[int, int]:
    """Where the white space that follows so many visible characters starts and ends."""
    last = next(islice(_VISIBLE.finditer(text), count - 1, None), None) if count else None
    start = last.end() if last else 0
    following = _VISIBLE.search(text, start)
    return start, following.start() if following else len(text)


def _moved(edit: KeptEdit, text: str) -> tuple[int, int, str]:
    """Where it now starts and ends, and what to put there. The text keeps its own white space."""
    was, now = edit.was, edit.now
    before, start = _gap(text, edit.visible_before)
    end, after = _gap(text, edit.visible_before + _visible(was))
    if not was.strip():
        # New words that end in a space go before the next word, and others after the last.
        at = start if now[-1:].isspace() else before
        return (before, start, now) if was else (at, at, now)
    if not now and was != was.strip() and 0 < before < start and end < after:
        # Of the spaces on either side of a cut the wider stays, so that no two paragraphs merge.
        is_wider_before = text.count("\n", before, start) > text.count("\n", end, after)
        return (start, after, now) if is_wider_before and after < len(text) else (before, end, now)
    if was[0].isspace():
        start, now = (start, now.lstrip()) if now[:1].isspace() else (before, now)
    if was[-1].isspace():
        end, now = (end, now.rstrip()) if now[-1:].isspace() else (after, now)
    return start, end, now
