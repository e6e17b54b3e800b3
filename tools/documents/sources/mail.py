"""E-mail: its text, its attachments, and who wrote which part when."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from email import message_from_bytes, policy
from email.message import MIMEPart
from email.utils import parsedate_to_datetime

from secondsource.tools.documents.sources.layout import html_lines
from secondsource.tools.documents.sources.prose import read_prose
from secondsource.tools.documents.sources.records import Unit
from secondsource.tools.documents.sources.segments import composed, with_plain_spaces
from secondsource.tools.files import decode
from secondsource.tools.values.dates import find_dates

_HEADERS = re.compile(r"\s*(?:From \S.*\n)?(?:[A-Za-z][\w-]*:.*\n(?:[ \t]+\S.*\n)*){2,}")
_ENCODED = re.compile(r"^(?:MIME-Version|Content-Type|Content-Transfer-Encoding):", re.I | re.M)
_SENDER = re.compile(r"(?:From|De): +\"?([^<,\"]+)", re.I)
_SENT = re.compile(r"(?:Date|Sent|Fecha): +(.+)", re.I)


def _headers(text: str) -> list[str]:
    found = _HEADERS.match(re.sub(r"\r\n?", "\n", with_plain_spaces(text)))
    lines = found[0].strip().splitlines() if found else []
    return lines if any(map(_SENDER.match, lines)) else []


def is_mail(text: str) -> bool:
    return bool(_headers(text))


def is_encoded_mail(data: bytes) -> bool:
    opening = _without_mark(data[:100_000]).decode("latin-1")
    return bool(_ENCODED.search("\n".join(_headers(opening))))


def _without_mark(data: bytes) -> bytes:
    """A message that an editor saved again, with a byte-order mark, as the bytes that were sent."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16", "replace").encode() if is_wide else data.removeprefix(codecs.BOM_UTF8)


def open_mail(data: bytes) -> tuple[str, list[tuple[str, bytes]]]:
    """The message as a mail program shows it, and each attachment with its name."""
    message = message_from_bytes(_without_mark(data).lstrip(), policy=policy.default)
    attachments: list[tuple[str, bytes]] = []
    return "\n".join(_shown(message, attachments)), attachments


def _shown(part: MIMEPart, attachments: list[tuple[str, bytes]]) -> Iterator[str]:
    yield from (f"{key}: {part[key]}" for key in ("From", "To", "Cc", "Date", "Subject") if part[key])
    payload = part.get_payload(decode=True)
    if part.get_content_type() == "multipart/alternative" and (body := part.get_body(("plain", "html"))):
        yield from _shown(body, attachments)
    elif not isinstance(payload, bytes):
        for inner in part.get_payload():
            if isinstance(inner, MIMEPart):
                yield from _shown(inner, attachments)
    elif part.get_filename() or part.get_content_maintype() != "text":
        attachments.append((part.get_filename() or "attachment", payload))
    else:
        text = decode(payload, "The message", part.get_content_charset())
        is_html = part.get_content_subtype() == "html"
        yield from ("", *(line for line, _ in html_lines(text))) if is_html else ("", text, "")


def _day(written: str) -> str:
    try:
        return parsedate_to_datetime(written).date().isoformat()
    except (ValueError, OverflowError):
        days = [day for day in find_dates(written, date.today()) if day.precision == "day" and day.year_given]
        return days[0].first.isoformat() if days and not days[0].ambiguous else written.strip()


def read_mail(text: str) -> list[Unit]:
    """Each unit with the sender and day of its own message. Quoted lines are someone else's."""
    authors, sender, day = [], "", ""
    for line in re.split(r"\r\n|\r|\n", with_plain_spaces(composed(text))):
        if found := _SENDER.match(line):
            sender, day = found[1].strip(), day if not sender else ""
        elif found := _SENT.match(line):
            day = _day(found[1])
        authors.append(("", "") if line.startswith(">") else (sender, day))
    return [
        replace(unit, speaker=unit.speaker or sender, date=day)
        for unit in read_prose(text)
        for sender, day in [authors[(unit.line or 1) - 1]]
    ]
