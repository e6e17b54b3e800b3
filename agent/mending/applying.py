"""Edits applied to a text. Every other character stays."""

from collections.abc import Iterable

from secondsource.schemas.edit import Edit
from secondsource.schemas.errors import InputError


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The text with all the edits made, or an error. Findings may share an edit, which is then made once."""
    pieces: list[str] = []
    last: Edit | None = None
    distinct = {(edit.start, edit.end, edit.was, edit.now): edit for edit in edits}
    for _, edit in sorted(distinct.items()):
        if not 0 <= edit.start <= edit.end <= len(text) or text[edit.start : edit.end] != edit.was:
            raise InputError(
                f"The text no longer has {edit.was!r} at character {edit.start}. Check it again."
            )
        if last and collide(last, edit):
            raise InputError(
                f"The edits of {last.was!r} and {edit.was!r} overlap. Apply one, and check again."
            )
        pieces += [text[last.end if last else 0 : edit.start], edit.now]
        last = edit
    return "".join([*pieces, text[last.end if last else 0 :]])


def collide(one: Edit, other: Edit) -> bool:
    """Whether two edits overlap. Two insertions at one place collide too, as they have no order."""
    return (one.start < other.end and other.start < one.end) or one.start == other.start
