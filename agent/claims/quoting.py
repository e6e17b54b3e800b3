"""Whether a receipt's quote still stands in its evidence."""

import re
import unicodedata

from secondsource.agent.protocols import Replay
from secondsource.schemas.verdict import Receipt
from secondsource.tools.text.words import STRAIGHT_QUOTES


def still_quoted(receipt: Receipt, texts: list[str], ignoring_spaces: bool = False) -> Replay:
    """It holds as whole words and numbers, so "seats: 4" is not found in "seats: 45"."""

    def plain(text: str) -> str:
        gap = "" if ignoring_spaces else " "
        return gap.join(unicodedata.normalize("NFC", text).translate(STRAIGHT_QUOTES).split())

    quote = plain(receipt.quote)
    before = r"(?<!\w)(?<!\d[.,])" if quote[:1].isalnum() else ""
    after = r"(?!\w|[.,]\d)" if quote[-1:].isalnum() else ""
    if quote and any(re.search(before + re.escape(quote) + after, plain(text)) for text in texts):
        return Replay("holds")
    return Replay("changed", f"{receipt.source} no longer holds “{receipt.quote}”.")
