"""Edits that put what the evidence holds in the place of what it refutes."""

import re
from collections.abc import Iterator, Sequence

from secondsource.agent.mending.naming import downgraded, mentions, renamed, swapped
from secondsource.agent.mending.phrasing import cased_like, with_articles, with_number, wording
from secondsource.agent.mending.places import Change, Place, Span
from secondsource.agent.mending.restating import period_in, restated_amount, restated_date
from secondsource.graphstore.query.claimed import amount_in, share_in
from secondsource.schemas.edit import Edit, TrueValue
from secondsource.schemas.verdict import CheckedClaim
from secondsource.tools.text.phrases import any_of, word_after, word_before
from secondsource.tools.values.calendar_names import weekdays
from secondsource.tools.values.dates import Period, find_figures
from secondsource.tools.values.quantities import Quantity, find_quantities


def replacements(claim: CheckedClaim, place: Place) -> Iterator[Edit]:
    """The edits that would correct a claim.

    The likeliest first. Where several parts are wrong, one edit mends them all, or there is none.
    """
    parts = [list(_options(values, claim, place)) for values in claim.instead]
    if not parts or not all(parts) or len(parts) < _parts_refuted(claim):
        return
    for chosen in [[option] for option in parts[0]] if len(parts) == 1 else [[part[0] for part in parts]]:
        changes = list(dict.fromkeys(change for _, each in chosen for change in each))
        source = ", ".join(dict.fromkeys(value.source for value, _ in chosen))
        is_downgrade = any(value.kind == "relation" for value, _ in chosen)
        if edit := place.edit(
            with_articles(changes, place), "downgrade" if is_downgrade else "replace", source
        ):
            yield edit


def _parts_refuted(claim: CheckedClaim) -> int:
    against = (each for each in claim.receipts if each.stance == "contradicts")
    return len({each.query for each in against if each.query and each.path in ("graph", "pages")})


def _options(
    values: Sequence[TrueValue], claim: CheckedClaim, place: Place
) -> Iterator[tuple[TrueValue, list[Change]]]:
    def unlikelihood(value: TrueValue) -> tuple[int, int]:
        """A name that the rest of the document is about is hardly the wrong one."""
        if value.kind == "relation":
            return 1, 1
        if value.is_whole:
            return -1, 0
        span = next(iter(mentions(value.was, place)), (0, 0))
        return place.page.text.count(place.text[slice(*span)] or value.was), -span[0]

    for value in sorted(values, key=unlikelihood):
        if changes := changes_for(value, claim, place):
            yield value, changes


def changes_for(value: TrueValue, claim: CheckedClaim, place: Place) -> list[Change]:
    """The changes that put one true value into a claim."""
    if value.kind == "amount":
        return _amount(value, place)
    if value.kind == "relation":
        return downgraded(value, place)
    if value.kind == "reversal":
        return swapped(value, place)
    today, lang = place.page.reader.today, place.page.lang
    is_dated = (
        len(value.texts) == 1 and period_in(value.was, today, lang) and re.search(r"\d", value.texts[0])
    )
    if value.kind == "date" or is_dated:
        span = _figure_in(value.was, place, Period)
        now = span and restated_date(place.text[slice(*span)], value.texts[0], today, lang)
        # The day of the week would go on naming the old date.
        return [Change(*span, now)] if span and now and not _names_a_weekday(place) else []
    return renamed(value, claim, place)


def _names_a_weekday(place: Place) -> bool:
    names = (name for name, *_ in weekdays("es" if place.page.lang == "es" else "en"))
    return re.search(rf"\b{any_of(names)}", place.said, re.I) is not None


def _figure_in(was: str, place: Place, kind: type[Quantity | Period]) -> Span | None:
    """The claim's one figure that these words hold or are part of."""
    start, text = place.sentence[0], place.said
    lang, today = place.page.lang, place.page.reader.today
    figures = find_quantities(text, lang) if kind is Quantity else find_figures(text, today, lang)
    spans = [(start + each.start, start + each.end) for each in figures if isinstance(each, kind)]
    cores = [was[each.start : each.end] for each in find_quantities(was, lang)]
    found = next(filter(None, map(place.find, [was, *cores[:1]])), None)
    touched = [span for span in spans if found and span[0] < found[1] and found[0] < span[1]]
    if not touched and found and kind is Period:
        return found
    return touched[0] if len(touched) == 1 else None


def _amount(value: TrueValue, place: Place) -> list[Change]:
    turned = _turned(value, place) if value.direction else []
    if turned is None:
        return []
    if value.number is None:
        return [] if find_quantities(value.was, place.page.lang) else turned
    if turned and (size := amount_in(value.was)) and size.covers(value.number):
        return turned
    span = _figure_in(value.was, place, Quantity)
    if span is None:
        return _for_a_share_word(value, place)
    was, lang = place.text[slice(*span)], place.page.lang
    now = restated_amount(was, value.number, value.unit, lang)
    opens = span[0] == place.sentence[0] and place.block.kind != "cell"
    if now is None:
        return []
    change = Change(*span, now[0].upper() + now[1:] if opens and was[0].isupper() else now)
    agreeing = with_number(change, place)
    return [] if agreeing is None else [*turned, *agreeing, *_without_just(span, value, place)]


def _for_a_share_word(value: TrueValue, place: Place) -> list[Change]:
    """ "All of them" becomes "67% of them"."""
    span = place.find(value.was.removesuffix(" of"))
    if not span or value.number is None or not share_in(value.was) or word_after(place.text, span[1]) != "of":
        return []
    now = restated_amount("1%", value.number, "", place.page.lang)
    is_qualified = word_before(place.text, span[0]).lower() in ("not", "almost", "nearly", "virtually")
    return [Change(*span, now)] if now and not is_qualified else []


def _without_just(span: Span, value: TrueValue, place: Place) -> list[Change]:
    """ "Just" was the author's view of a smaller figure."""
    word, stated = word_before(place.text, span[0]), amount_in(place.text[slice(*span)])
    has_grown = stated and value.number is not None and value.number > stated.value
    return [Change(span[0] - len(word) - 1, span[0], "")] if has_grown and word in ("just", "only") else []


def _turned(value: TrueValue, place: Place) -> list[Change] | None:
    """Nothing if the direction is right; None if it is wrong and no one word gives it."""
    if value.direction == "same":
        return None
    pairs, true = wording(place.page.lang)["opposites"], ("up", "down").index(value.direction)
    wrong = re.compile(rf"\b{any_of({pair[1 - true] for pair in pairs})}", re.I)
    right = re.compile(rf"\b{any_of({pair[true] for pair in pairs})}", re.I)
    if right.search(value.was):
        return []
    found = list(wrong.finditer(place.text, *place.claim))
    if len(found) != 1:
        return None
    [match] = found
    opposite = next(pair[true] for pair in pairs if pair[1 - true] == " ".join(match[0].lower().split()))
    if opposite == "less" and _counts_things(match.end(), value, place):
        opposite = "fewer"
    return [Change(*match.span(), cased_like(match[0], opposite))]


def _counts_things(at: int, value: TrueValue, place: Place) -> bool:
    following = [token for token in place.parse if token.idx >= at - place.sentence[0]]
    noun = next(
        (token for token in following if token.pos_ not in ("ADJ", "VERB") and token.dep_ != "compound"), None
    )
    if noun is not None and noun.pos_ in ("NOUN", "PROPN"):
        return noun.tag_ in ("NNS", "NNPS")
    return any(not size.unit for size in find_quantities(value.was))
