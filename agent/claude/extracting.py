"""Cut a document into requests, and tie the claims that come back to its characters."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence

from secondsource.agent.claude.forms import Extracted
from secondsource.agent.engine import Extraction, Unread
from secondsource.agent.given import find_quote
from secondsource.schemas.claim import Claim, SetAside, Stretch
from secondsource.schemas.errors import EngineError

_BATCH = 8_000
_SHORTEST_BATCH = _BATCH // 4
_LOOK_BACK = 1_500
_HEADINGS_SHOWN = 4
_HEADING = re.compile(r"^#{1,6}[ \t]+(.+?)[ \t#]*\r?$", re.MULTILINE)
_BREAKS = (r"\n(?=#{1,6}[ \t])", r"\n[ \t\r]*\n", r"\n", r"[.!?] ")


def batches(text: str) -> list[Stretch]:
    """Whole sections where they fit, else whole paragraphs, lines or sentences."""
    found, start = [], 0
    while start < len(text):
        end = min(start + _BATCH, len(text))
        for pattern in _BREAKS if end < len(text) else ():
            if cuts := [
                cut.end() for cut in re.compile(pattern).finditer(text, start + _SHORTEST_BATCH, end)
            ]:
                end = cuts[-1]
                break
        found.append(Stretch(start=start, end=end))
        start = end
    return [batch for batch in found if text[batch.start : batch.end].strip()]


def request_for(text: str, batch: Stretch, we: str) -> str:
    request = {
        "we": we,
        "headings": _HEADING.findall(text, 0, batch.start)[-_HEADINGS_SHOWN:],
        "before": text[max(batch.start - _LOOK_BACK, 0) : batch.start],
        "text": text[batch.start : batch.end],
    }
    return json.dumps({key: value for key, value in request.items() if value}, ensure_ascii=False)


def located(text: str, parts: Sequence[Stretch], replies: Sequence[Extracted | EngineError]) -> Extraction:
    claims, asides, unread, warnings = [], [], [], []
    headings = list(_HEADING.finditer(text))
    for batch, reply in zip(parts, replies, strict=True):
        if isinstance(reply, EngineError):
            unread.append(Unread(batch, str(reply)))
            continue
        places = _places(text, batch, [found.quote for found in reply.claims])
        for found, place in zip(reply.claims, places, strict=True):
            if place is None:
                warnings.append(f"A claim was dropped, as its quote is not in the text: {found.wording}")
                continue
            above = bisect_right(headings, place.start, key=lambda heading: heading.start())
            claim = Claim(
                start=place.start,
                end=place.end,
                text=_plain(found.wording),
                section=headings[above - 1][1] if above else "",
                answers=tuple(dict.fromkeys(filter(None, map(_plain, found.answers)))),
            )
            claims.append(claim)
        places = _places(text, batch, [aside.quote for aside in reply.set_aside])
        asides += [
            SetAside(
                start=place.start, end=place.end, text=text[place.start : place.end], reason=aside.reason
            )
            for aside, place in zip(reply.set_aside, places, strict=True)
            if place
        ]
    return Extraction(tuple(dict.fromkeys(claims)), tuple(asides), tuple(unread), tuple(warnings))


def _plain(wording: str) -> str:
    """With composed accents and ordinary spaces, as code's own claims have them."""
    return " ".join(unicodedata.normalize("NFC", wording).split())


def _places(text: str, batch: Stretch, quotes: Sequence[str]) -> list[Stretch | None]:
    """Quotes come in the order of the text, which tells repeated ones apart."""
    found: list[Stretch | None] = []
    last = Stretch(start=0, end=0)
    for quote in quotes:
        places = find_quote(quote, text[batch.start : batch.end])
        fresh = [place for place in places if place.start >= last.start and place != last]
        # A bare cell such as "12" must not land inside the claim before it.
        beyond = [place for place in fresh if place.start >= last.end]
        place = next(iter(beyond or fresh or places[::-1]), None)
        last = place or last
        found.append(place and Stretch(start=batch.start + place.start, end=batch.start + place.end))
    return found
