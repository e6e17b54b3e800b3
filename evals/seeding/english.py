"""Plain English from headers and values."""

import re
from random import Random
from typing import Any

from secondsource.evals.seeding.drafts import Fault, Statement
from secondsource.tools.text.words import word_lists

_BRACKETED = re.compile(r"\s*[(\[].*?[)\]]|[?:]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_SLOT = re.compile(r"\{(\w+)\}")


def data(name: str) -> dict[str, Any]:
    """The file data/NAME.toml."""
    return word_lists("secondsource.evals.seeding", name)


def listed(name: str) -> Any:
    """An entry of data/words.toml."""
    return data("words")[name]


def phrase(header: str) -> str:
    """A header as it would stand in a sentence: without its unit, and in capitals only if it is initials."""
    parts = re.split(r"[\s_]+", _HUMP.sub(" ", _BRACKETED.sub("", header)).strip())
    kept = [part for part in parts if part.upper() not in listed("currencies")] or parts

    def spelt(part: str) -> str:
        initials = not re.search("[aeiou]", part.lower()) and len(part) < 3
        if initials or (part.isupper() and len(part) < 5 and not header.isupper()):
            return part.upper()
        return str(listed("abbreviations").get(part.lower(), part.lower()))

    return " ".join(map(spelt, kept))


def singular(noun: str) -> str:
    for one, many in listed("irregular_plurals").items():
        if noun.endswith(many):
            return noun.removesuffix(many) + str(one)
    return re.sub(r"(?<=ss)es$|(?<=[cs]h)es$|(?<=x)es$|(?<![sui])s$", "", re.sub("ies$", "y", noun))


def plural(noun: str) -> str:
    if singular(noun) != noun:
        return noun
    if noun in listed("irregular_plurals"):
        return str(listed("irregular_plurals")[noun])
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


def with_article(noun: str) -> str:
    return f"an {noun}" if re.match("[aeio]|u(?!ni|s)", noun.lower()) else f"a {noun}"


def place(name: str) -> str:
    """With its article, if it takes one."""
    return f"the {name}" if re.match(listed("takes_the"), name) else name


def measure(label: str) -> str:
    """A label such as "beds" names what is counted, not the figure."""
    head = label.split()[0]
    return f"number of {label}" if singular(head) != head and head not in listed("summed") else label


def participle(label: str) -> str:
    """The verb of a label such as "date opened", or nothing."""
    rest = [word for word in label.split() if word not in listed("time_words")]
    return rest[0] if len(rest) == 1 and rest[0].endswith("ed") else ""


def fill(form: str, **slots: str) -> str:
    """A slot whose name has a capital gets one."""

    def filled(slot: re.Match[str]) -> str:
        value = slots[slot[1].lower()]
        return value[:1].upper() + value[1:] if slot[1][0].isupper() else value

    return re.sub(r"(?<!\.)\.\.$", ".", _SLOT.sub(filled, form))


class Sentence:
    """A true statement in two of its forms, to which false versions are added."""

    def __init__(self, forms: str | list[str], rng: Random, **slots: str) -> None:
        choices = data("forms")[forms] if isinstance(forms, str) else forms
        self._form, self._other = rng.sample(choices, 2)
        self._slots = slots
        self.statement = Statement(fill(self._form, **slots), fill(self._other, **slots))

    def about(self, subject: str, subject_type: str) -> None:
        self.statement.subject, self.statement.subject_type = subject, subject_type

    def vary(self, kind: str, why: str, query: str = "", **changed: str) -> None:
        """A fault in the same words, but for the slots given."""
        slots = self._slots | changed
        self.statement.faults.append(Fault(kind, fill(self._form, **slots), why, query))
        if kind in ("changed_number", "changed_date", "wrong_count"):
            self.statement.denial = Fault(kind, fill(self._other, **slots), why)

    def recast(self, kind: str, why: str, form: str, **changed: str) -> None:
        """A fault in other words."""
        self.statement.faults.append(Fault(kind, fill(form, **self._slots | changed), why))
