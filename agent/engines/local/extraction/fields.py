"""A table cell or a "key: value" line as a sentence, with its ticks, crosses and arrows in words."""

import re

from secondsource.agent.engines.local.extraction.pieces import listed
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Name
from secondsource.tools.text.negation import negators
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import Period
from secondsource.tools.values.quantities import Quantity

_UNIT = re.compile(r"\s*\((?P<currency>[$€£¥])?(?P<scale>[kKmM%]|bn)?\)$")
_PAID_BY = re.compile(r"(?:(?P<total>total) |\w+ )?(?P<verb>\w+ed|paid) by (?P<payer>.+)")
_SIGNS = {"up": "▲△↑⬆↗⇧🔺🔼📈", "down": "▼▽↓⬇↘⇩🔻🔽📉", "yes": "✅✓✔☑👍🟢", "no": "❌✗✘✖❎☒👎🔴🚫⛔"}
_ARROW = re.compile(f" ?(?:(?P<up>[{_SIGNS['up']}])|[{_SIGNS['down']}])\ufe0f? ?")
_TICK = re.compile(f"(?:(?P<yes>[{_SIGNS['yes']}])|[{_SIGNS['no']}])\ufe0f?")
_LONGEST_ANSWER = 3


def field_as_sentence(subject: str, key: str, value: str, reader: Reader) -> str:
    """A key and its value as a sentence about the subject."""
    key = _in_lower_case(key, reader).removeprefix("our ")
    if key and (is_yes := yes_or_no(value)) is not None:
        return flag_as_sentence(subject, key, is_yes, reader)
    if (unit := _UNIT.search(key)) and re.fullmatch(r"[\d.,]+", value):
        key, value = key[: unit.start()], f"{unit['currency'] or ''}{value}{unit['scale'] or ''}"
    if not key or not subject:
        return f"{subject or key} is {value}"
    kinds = {type(mark) for mark in reader.names.marks(value, reader.today)}
    if kinds == {Quantity} and (paid := _PAID_BY.fullmatch(key)):
        return f"{paid['payer']} {paid['verb']} {value} in {subject}{' in total' * bool(paid['total'])}"
    first, last = key.split()[0], key.split()[-1]
    is_participle = reader.english.is_inflected_verb(first) and not first.endswith(("s", "ing"))
    if is_participle and last in grammar("plain_prepositions"):
        return f"{subject} was {key} {value}"
    if is_participle and first == last and (kinds == {Period} or first in grammar("adjectival")):
        return f"{subject} was {key} in {value}"
    several = reader.english.singular(last) != last.lower() and Quantity not in kinds
    return f"{subject}'s {key} {'are' if several else 'is'} {value}"


def flag_as_sentence(subject: str, key: str, is_yes: bool, reader: Reader) -> str:
    """A yes or a no under a label. Only a quality has a sure verb: a thing may be had, passed or done."""
    english, first = reader.english, key.split()[0].lower()
    is_participle = english.is_inflected_verb(first) and not first.endswith(("s", "ing"))
    is_quality = english.lemma(first, "adj") and not english.lemma(first, "noun")
    stands_alone = " " not in key or key.split()[1] in grammar("plain_prepositions")
    if (is_participle or is_quality) and stands_alone:
        return f"{subject or 'It'} is {'' if is_yes else 'not '}{first}{key[len(first) :]}"
    return f"{f'{subject}, ' if subject else ''}{key}: {'yes' if is_yes else 'no'}"


def _in_lower_case(key: str, reader: Reader) -> str:
    """Headers are often in title case. Names and acronyms keep theirs."""
    names = [mark for mark in reader.names.marks(key, reader.today) if isinstance(mark, Name) and mark.slugs]

    def lowered(word: re.Match[str]) -> str:
        keeps = word.group().isupper() or any(name.start <= word.start() < name.end for name in names)
        return word.group() if keeps else word.group().lower()

    return re.sub(r"\w+", lowered, key).strip()


def has_a_sign(text: str) -> bool:
    return bool(_ARROW.search(text) or _TICK.search(text))


def with_arrows_in_words(text: str) -> str:
    """The text with "up" and "down" for arrows: "(▼12%)" becomes "(down 12%)"."""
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
