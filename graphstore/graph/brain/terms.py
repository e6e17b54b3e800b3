"""The terms under which a record is filed. The first two characters say what a term is about."""

import re
from functools import lru_cache

from secondsource.graphstore.graph.brain.conventions import slugify
from secondsource.graphstore.graph.brain.markup import prose_and_targets, with_labels
from secondsource.graphstore.graph.brain.parsing import Parsed, Record
from secondsource.graphstore.graph.brain.values import joined_names, list_items, may_be_a_list
from secondsource.tools.text.names import name_key, search_words

SLUG = "s:"
TYPE = "t:"
NAME = "n:"
TITLE_END = "e:"
"""The first or last word of a longer title."""
VALUE = "v:"
LINK = "l:"
WORD = "w:"
FAULTY = "f:"

_LONGEST_VALUE = 120
_PLAIN_NAME = re.compile(r"[\w '-]+")


def names_of(record: Record) -> set[str]:
    """The keys of everything that a page may be called."""
    if not record.title:
        return set()
    file_name = record.path.rpartition("/")[2].rpartition(".")[0]
    names = (record.title, file_name, record.slug.rpartition("/")[2], *record.aliases)
    return set(map(name_key, names)) - {""}


def value_term(key: str) -> str:
    return VALUE + key[:_LONGEST_VALUE]


def target_keys(target: str) -> tuple[str, ...]:
    """One of these is among the names of any page that a name or a path can mean."""
    if "/" not in target and not target.endswith(".md"):
        return (name_key(target),)
    path = target.removesuffix(".md")
    return name_key(target), name_key(path), name_key(slugify(path.rpartition("/")[2]))


def narrowed(record: Record, keys: set[str]) -> Record:
    """The record without the values that are plainly some other name than these."""
    values = [
        value
        for value in record.values
        if not _PLAIN_NAME.fullmatch(value.text) or name_key(value.text) in keys or may_be_a_list(value.text)
    ]
    return record._replace(values=values)


def searchable_text(parsed: Parsed) -> list[str]:
    """The parts of a page in which a phrase is looked for."""
    record = parsed.record
    parts = [parsed.prose, record.title, *record.aliases]
    for value in record.values:
        parts.append(with_labels(value.text))
        if value.fields:
            parts += map(with_labels, value.fields.values())
    return parts


def terms_of(parsed: Parsed) -> set[str]:
    record = parsed.record
    terms = {FAULTY} if record.faults else set()
    if not record.title:
        return terms
    terms.update(_word_terms(" ".join([parsed.prose, record.title, *record.aliases])))
    terms.update([SLUG + record.slug, TYPE + record.type], [NAME + name for name in names_of(record)])
    if len(title := name_key(record.title).split()) > 1:
        terms.update([TITLE_END + title[0], TITLE_END + title[-1]])
    terms.update([LINK + key for target in record.links for key in target_keys(target)])
    for value in record.values:
        terms.update(_value_terms(value.text))
        if value.fields:
            terms.update(*map(_value_terms, value.fields.values()))
    return terms


def _word_terms(text: str) -> list[str]:
    return [WORD + word for word in search_words(text)]


@lru_cache(maxsize=250_000)
def _value_terms(text: str) -> tuple[str, ...]:
    targets = [with_labels(text)]
    terms = _word_terms(targets[0])
    if "[" in text:
        targets += prose_and_targets(text)[1]
    elif may_be_a_list(text):
        targets += (name for item in list_items(text) for name in (item, *joined_names(item)))
    for target in targets:
        terms += map(value_term, target_keys(target))
    return tuple(terms)
