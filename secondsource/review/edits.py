"""An operator's edits, kept so that they outlast a change to the document's line ends or wrapping."""

import hashlib
import re
from itertools import islice

from secondsource.decisions import KeptEdit
from secondsource.schemas.edit import Edit

_VISIBLE = re.compile(r"\S")


def words_digest(text: str) -> str:
    """The same for two texts that differ only in their white space."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()


def kept(edit: Edit, text: str) -> KeptEdit:
    return KeptEdit(**dict(edit) | {"fallback": None}, visible_before=_visible(text[: edit.start]))


def placed(edit: KeptEdit, text: str) -> Edit:
    """The edit for a text that has the same words as the one it was made to."""
    if text[edit.start : edit.end] == edit.was and _visible(text[: edit.start]) == edit.visible_before:
        return edit
    size = _visible(edit.was)
    previous, start = _gap(text, edit.visible_before)
    if size:
        end, _ = _gap(text, edit.visible_before + size)
        leading = edit.was.removesuffix(edit.was.lstrip())
        if leading:
            start = start - len(leading) if text.endswith(leading, 0, start) else previous
        end = _past(edit.was.removeprefix(edit.was.rstrip()), text, end)
    else:
        # Words that end in a space go before the next word, and others after the last.
        start = end = start if edit.now[-1:].isspace() else previous
    now = with_line_ends_of(text, edit.now)
    return edit.model_copy(update={"start": start, "end": end, "was": text[start:end], "now": now})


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


def _past(space: str, text: str, at: int) -> int:
    """The end of what stands here in place of some white space. A space and a line end may have swapped."""
    line_ends = max(space.count("\n"), 1)
    found = re.compile(rf"(?:[^\S\n]*\n){{1,{line_ends}}}|[^\S\n]+").match(text, at)
    return found.end() if space and found else at
