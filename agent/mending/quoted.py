"""The figure that a contradicting quotation gives in place of the claim's.

Only its value is kept, so a source's own words never find their way into the text.
"""

from datetime import date

from secondsource.schemas.edit import TrueValue
from secondsource.schemas.verdict import CheckedClaim, Receipt
from secondsource.tools.text.terms import terms
from secondsource.tools.values.cell_dates import ISO_LENGTHS
from secondsource.tools.values.comparing import PROSE, compare
from secondsource.tools.values.dates import Figure, Period, find_figures

_ISO_LENGTHS = ISO_LENGTHS | {"season": 4}
# A quotation that holds less of the claim's words than this may give the figure of something else.
_SAME_SUBJECT = 0.5


def quoted_value(claim: CheckedClaim, today: date, lang: str) -> TrueValue | None:
    """The value that a contradicting quotation gives in place of the claim's.

    Anyone can publish a page, so the web must give the value twice.
    """
    against = [each for each in claim.receipts if each.stance == "contradicts" and each.quote]
    found = [(each, value) for each in against if (value := _rival(claim.text, each, today, lang))]
    if len({(value.was, value.number, value.unit, value.texts) for _, value in found}) != 1:
        return None
    pages = {each.url for each, _ in found if each.path == "web" and each.url}
    return None if len(pages) == 1 else found[0][1]


def _rival(wording: str, receipt: Receipt, today: date, lang: str) -> TrueValue | None:
    ours = find_figures(wording, today, lang)
    subject = set(terms(wording, lang)).difference(
        *(terms(wording[each.start : each.end], lang) for each in ours)
    )
    # Of a table's row, only the cell that speaks of the claim.
    quote = max(receipt.quote.split("|"), key=lambda cell: len(subject & set(terms(cell, lang))))
    is_row = "|" in receipt.quote
    shared = subject & set(
        terms(f"{quote} {receipt.place} {receipt.source * is_row}".replace("_", " "), lang)
    )
    theirs = find_figures(quote, today, lang)

    def agree(held: Figure, stated: Figure) -> bool:
        is_copied = quote[held.start : held.end] == wording[stated.start : stated.end]
        return is_copied or compare(held, stated, PROSE) is True

    missing = [each for each in ours if not any(agree(other, each) for other in theirs)]
    spare = [other for other in theirs if not any(agree(other, each) for each in ours)]
    pairs = [(each, other) for each in missing for other in spare if compare(other, each, PROSE) is False]
    if len(pairs) != 1 or len(shared) < _SAME_SUBJECT * len(subject):
        return None
    [(wrong, right)] = pairs
    return _as_value(wording[wrong.start : wrong.end], wrong, right, receipt.url or receipt.source)


def _as_value(was: str, stated: Figure, true: Figure, source: str) -> TrueValue | None:
    if not isinstance(true, Period):
        if true.approximate or true.ordinal:
            return None
        return TrueValue(kind="amount", was=was, number=true.value, unit=true.unit, source=source)
    is_another_season = (
        true.precision == "season" and isinstance(stated, Period) and stated.first.month != true.first.month
    )
    if true.precision not in _ISO_LENGTHS or true.relative or true.ambiguous or is_another_season:
        return None
    day = true.first.isoformat()[: _ISO_LENGTHS[true.precision]]
    return TrueValue(kind="date", was=was, texts=(day if true.year_given else f"-{day[4:]}",), source=source)
