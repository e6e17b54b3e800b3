"""Statements of one value of one named thing: a row's cell, a page's attribute or a record's field."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random

from secondsource.evals.seeding import amounts
from secondsource.evals.seeding.drafts import Statement
from secondsource.evals.seeding.english import (
    Sentence,
    data,
    listed,
    participle,
    place,
    plural,
    singular,
    with_article,
)
from secondsource.tools.text.words import words

_LONGEST_VALUE = 40


@dataclass(frozen=True)
class Attribute:
    subject: str
    subject_type: str
    label: str
    value: str | Decimal | date
    unit: str = ""
    rivals: Sequence[str] = ()
    """Values that others have, and that the evidence nowhere gives to this subject."""


def is_year(label: str, value: Decimal) -> bool:
    return (
        value == int(value) and 1800 <= value <= 2100 and ("year" in label.split() or bool(participle(label)))
    )


def is_sayable(value: str) -> bool:
    """Whether a stored text can stand in a sentence as a name or a category."""
    plain = value == value.strip() and not any(mark in value for mark in '\n|*_[]<>"`@{};#\\')
    placeholder = not set(words(value)).isdisjoint(listed("placeholders"))
    return plain and not placeholder and 1 < len(value) <= _LONGEST_VALUE and any(map(str.isalpha, value))


def typed(text: str) -> str | Decimal | date | None:
    """A stored text as the number, day or name that it is. None if it is none of them."""
    if re.fullmatch(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,6})?", text):
        return Decimal(text)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    return text if is_sayable(text) and "/" not in text else None


def state(attribute: Attribute, rng: Random) -> Statement:
    value = attribute.value
    slots = {"name": attribute.subject, "label": attribute.label, "a_label": with_article(attribute.label)}
    if isinstance(value, str):
        sentence = _text(attribute, value, slots, rng)
    elif isinstance(value, date):
        sentence = _time(attribute, "on", amounts.day(value), amounts.day(amounts.earlier(value, rng)), rng)
    elif is_year(attribute.label, value):
        sentence = _time(attribute, "in", str(int(value)), str(int(value) - rng.randint(1, 3)), rng)
    else:
        sentence = _figure(attribute, value, slots, rng)
    sentence.about(attribute.subject, attribute.subject_type)
    return sentence.statement


def ranked(
    leaders: Sequence[tuple[str, Decimal]], forms: str, rng: Random, unit: str = "", **slots: str
) -> Sentence | None:
    """Who is first or second, given the top three in order. Nothing is said of a tie."""
    if len({value for _, value in leaders}) < 3 or not all(is_sayable(name) for name, _ in leaders):
        return None
    (first, most), (second, fewer) = leaders[:2]
    why = f"{first} leads with {amounts.written(most, unit)}; {second} has {amounts.written(fewer, unit)}."
    if rng.random() < 0.7:
        sentence = Sentence(forms, rng, name=second, rank="second-", **slots)
        sentence.vary("superlative_upgrade", why, rank="")
    else:
        sentence = Sentence(forms, rng, name=first, rank="", **slots)
        sentence.vary("swapped_entity", why, name=second)
    return sentence


def _why(attribute: Attribute, value: str) -> str:
    return f"For {attribute.subject}, the evidence has {attribute.label}: {value}."


def _text(attribute: Attribute, value: str, slots: dict[str, str], rng: Random) -> Sentence:
    is_plural = singular(attribute.label) != attribute.label
    forms = "place" if attribute.label in listed("seats") and attribute.subject_type else "category"
    verb = "are" if is_plural else "is"
    spelt = place if forms == "place" else str
    sentence = Sentence(forms, rng, value=spelt(value), be=verb, **slots)
    why = _why(attribute, value)
    sentence.recast("negation", why, data("forms")["denied"][forms])
    rivals = [r for r in attribute.rivals if is_sayable(r) and not _overlap(r, value)]
    if rivals:
        sentence.vary("swapped_entity", why, value=spelt(rng.choice(rivals)))
    return sentence


def _overlap(first: str, second: str) -> bool:
    """One may be another name for the other, or a part of it."""
    return set(words(first)) <= set(words(second)) or set(words(second)) <= set(words(first))


def _time(attribute: Attribute, preposition: str, true: str, wrong: str, rng: Random) -> Sentence:
    label = attribute.label
    verb = participle(label)
    forms = "happened" if verb else "since" if label.endswith(" since") else "dated"
    role = with_article(label.removesuffix(" since"))
    sentence = Sentence(
        forms, rng, name=attribute.subject, label=label, verb=verb, role=role, on=preposition, value=true
    )
    sentence.vary("changed_date", _why(attribute, true), value=wrong)
    return sentence


def _figure(attribute: Attribute, value: Decimal, slots: dict[str, str], rng: Random) -> Sentence:
    head = attribute.label.split()[0]
    # A label such as "minutes" is its own unit.
    unit = "" if attribute.unit and attribute.label == plural(attribute.unit) else attribute.unit
    is_count = not unit and value == int(value) and value > 1 and plural(head) == head
    true = amounts.written(value, unit, exact=True)
    sentence = Sentence("has" if is_count else "figure", rng, value=true, **slots)
    why = _why(attribute, true)
    wrong = amounts.changed(value, rng, Decimal(100) if unit == "%" else None)
    if amounts.differs(wrong, value, unit):
        kind = "wrong_count" if is_count else "changed_number"
        sentence.vary(kind, why, value=amounts.written(wrong, unit, exact=True))
    if value and (swapped := amounts.other_unit(unit)):
        sentence.vary("changed_unit", why, value=amounts.written(value, swapped, exact=True))
    return sentence
