"""Which reader a source needs, told from its content and then from its name."""

import re
from pathlib import PurePath

from secondsource.schemas.errors import InputError
from secondsource.tools.files import decode
from secondsource.tools.formats.detection import is_html, is_pdf, is_word
from secondsource.tools.sources.captions import TIMING, read_captions
from secondsource.tools.sources.fields import parse_json, read_json, require_json
from secondsource.tools.sources.layout import csv_lines, html_lines, pdf_lines, units_of_lines, word_lines
from secondsource.tools.sources.mail import is_mail, with_authors
from secondsource.tools.sources.passages import units_of
from secondsource.tools.sources.prose import read_prose
from secondsource.tools.sources.records import Unit
from secondsource.tools.sources.vocabulary import detect_language

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_OPENING = 2_000
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|div|p|article|table|h1)[\s>]", re.I
)


class NotText(InputError):
    """A picture, a recording or the like, which may lie in a folder beside the evidence."""


def read_bytes(data: bytes, name: str) -> list[Unit]:
    suffix = PurePath(name).suffix.lower()
    if is_pdf(data, name):
        return units_of_lines(pdf_lines(data, name))
    if is_word(data, name):
        return units_of_lines(word_lines(data, name))
    try:
        text = decode(data, name)
    except InputError as error:
        raise NotText(f"{name} is not in a format that can be read. Save it as text, PDF or DOCX.") from error
    if suffix in JSON_SUFFIXES and text.strip():
        return read_json(require_json(text, name), detect_language(text))
    if is_html(text, name):
        return units_of_lines(html_lines(text, name))
    if suffix in (".csv", ".tsv"):
        return units_of_lines(csv_lines(text, name))
    return read_string(text)


def read_string(text: str) -> list[Unit]:
    text = text.removeprefix("\ufeff")
    if (data := parse_json(text)) is not None:
        return read_json(data, detect_language(text))
    opening = text[:_OPENING].replace("\r", "\n")
    timing = TIMING.search(opening)
    if opening.startswith("WEBVTT") or (timing and len(opening[: timing.start()].split()) < 2):
        return list(units_of(read_captions(text)))
    if _HTML.match(opening) and not re.search(r"^#+ ", opening, re.M):
        return units_of_lines(html_lines(text))
    units = list(units_of(read_prose(text)))
    return with_authors(units, text) if is_mail(text[:_OPENING]) else units
