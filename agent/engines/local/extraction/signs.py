"""Ticks, crosses and arrows as the words that they stand for."""

import re

from secondsource.agent.engines.local.extraction.pieces import listed
from secondsource.tools.text.negation import negators
from secondsource.tools.text.words import words

_SIGNS = {"up": "▲△↑⬆↗⇧🔺🔼📈", "down": "▼▽↓⬇↘⇩🔻🔽📉", "yes": "✅✓✔☑👍🟢", "no": "❌✗✘✖❎☒👎🔴🚫⛔"}
_ARROW = re.compile(f" ?(?:(?P<up>[{_SIGNS['up']}])|[{_SIGNS['down']}])\ufe0f? ?")
_TICK = re.compile(f"(?:(?P<yes>[{_SIGNS['yes']}])|[{_SIGNS['no']}])\ufe0f?")
_LONGEST_ANSWER = 3


def has_a_sign(text: str) -> bool:
    return bool(_ARROW.search(text) or _TICK.search(text))


def with_arrows_in_words(text: str) -> str:
    """ "(▼12%)" becomes "(down 12%)"."""
    if not _ARROW.search(text):
        return text
    spelled = _ARROW.sub(lambda arrow: " up " if arrow["up"] else " down ", text)
    return re.sub(r"(?<=\() | (?=[).,;])", "", spelled).strip()


def ticked(text: str) -> tuple[str, bool | None]:
    """The text without ticks and crosses, and whether they affirm it. None if it has neither."""
    found = [bool(tick["yes"]) for tick in _TICK.finditer(text)]
    return " ".join(_TICK.sub(" ", text).split()), all(found) if found else None


def yes_or_no(answer: str) -> bool | None:
    """What a value or a reply comes to, if it is no more than a yes or a no: "✓", "Not yet", "It did"."""
    rest, tick = ticked(answer)
    said = words(re.sub(r"n['’]t\b", " not", rest))
    denials = negators().union(listed("no"))
    empty = denials.union(listed("yes"), listed("in_a_reply"))
    if not said:
        return tick
    if len(said) > _LONGEST_ANSWER + 1 or not empty.issuperset(said):
        return None
    return denials.isdisjoint(said) and tick is not False
