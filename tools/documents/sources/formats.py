"""Which reader a source needs, told from its content and then from its name."""

import re
from pathlib import Path, PurePath

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.formats.detection import is_html, is_pdf, is_word
from secondsource.tools.documents.sources.captions import TIMING, read_captions
from secondsource.tools.documents.sources.delimited import read_delimited
from secondsource.tools.documents.sources.fields import is_json, read_json
from secondsource.tools.documents.sources.layout import (
    html_lines,
    lines_of,
    pdf_lines,
    units_of_lines,
    word_lines,
)
from secondsource.tools.documents.sources.mail import is_mail, read_mail
from secondsource.tools.documents.sources.prose import read_prose
from secondsource.tools.documents.sources.records import JSON_SUFFIXES, SOURCE_TEXT, Unit
from secondsource.tools.files import NotText, decode
from secondsource.tools.limits import FILE

_OPENING = 2_000
_HTML_FRAGMENT = re.compile(r"\s*<(?:head|body|div|p|article|table|h1)[\s>]", re.I)


def is_readable(file: Path) -> bool:
    """False for a file over the size limit that is no text either, such as an interview's recording."""
    try:
        if file.stat().st_size <= FILE.most:
            return True
        with file.open("rb") as opened:
            opening = opened.read(_OPENING)
    except OSError:
        # Reading it will say what is wrong.
        return True
    try:
        return is_pdf(opening, file.name) or is_word(opening, file.name) or bool(decode(opening, file.name))
    except InputError as error:
        return not isinstance(error, NotText)


def read_bytes(data: bytes, name: str) -> list[Unit]:
    if is_pdf(data, name):
        return units_of_lines(pdf_lines(data, name))
    if is_word(data, name):
        return units_of_lines(word_lines(data, name))
    try:
        text = decode(data, name)
    except NotText as error:
        raise NotText(f"{name} is not in a format that can be read. Save it as text, PDF or DOCX.") from error
    suffix = PurePath(name).suffix.lower()
    if suffix in JSON_SUFFIXES:
        return read_json(text, name)
    if is_html(text, name):
        return units_of_lines(html_lines(text, name))
    if suffix in (".csv", ".tsv"):
        SOURCE_TEXT.enforce(len(text), name)
        return units_of_lines(lines_of(read_delimited(text, name), name))
    return read_string(text, name)


def read_string(text: str, name: str) -> list[Unit]:
    """By its content alone: the name of a source given inline is only a label."""
    SOURCE_TEXT.enforce(len(text), name)
    text = text.removeprefix("\ufeff")
    if is_json(text):
        return read_json(text, name)
    opening = text[:_OPENING].replace("\r", "\n")
    timing = TIMING.search(opening)
    if opening.startswith("WEBVTT") or (timing and len(opening[: timing.start()].split()) < 2):
        return read_captions(text, name)
    if (is_html(opening, "") or _HTML_FRAGMENT.match(opening)) and not re.search(r"^#+ ", opening, re.M):
        return units_of_lines(html_lines(text, name))
    return read_mail(text) if is_mail(text[:_OPENING]) else read_prose(text)
