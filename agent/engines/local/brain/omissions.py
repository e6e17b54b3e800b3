"""What a reading may not leave out, whichever reader made it: a word of the claim, or a word of a key."""

from collections.abc import Collection
from itertools import combinations

from secondsource.agent.engines.local.brain.tokens import tokens_of, word_list
from secondsource.graphstore.graph.language.attributes import Attribute
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Filter, Reading, is_named
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.values.quantities import parse_quantity


def is_key_said(item: Attribute, roots: Collection[str], reader: Reader) -> bool:
    """Whether these roots leave out no word that narrows a key, as "budget" does of `planned_budget`."""
    english, parts = reader.english, item.key.split("_")
    if len(item.own) == 1:
        return True
    free = [*word_list("generic"), *grammar("we"), *item.page_type.split("_")]
    free += [part for part in parts[1:][-1:] if item.kind == "number" and _is_a_unit(part)]
    left = item.own - {*roots, *map(english.root, free)}
    # `team_size` is no more than "staff", but the "open" of `issues_open` is no opening date.
    names = item.groups if item.kind == "date" else item.groups - {"start", "end", "birth", "date"}
    groups = [nouns("attributes")[name] for name in names]
    return not left or any(left <= set(map(english.root, (*g["keys"], *g["words"]))) for g in groups)


def _is_a_unit(word: str) -> bool:
    return any(map(parse_quantity, (f"1 {word}", f"1{word}", f"1 {word.upper()}")))


def stands_alone(item: Attribute, reader: Reader) -> bool:
    """Whether a value means the same without its key: a sort, a stage, a job or a place."""
    heads = {*word_list("classifiers"), *nouns("stage_keys"), *nouns("job_keys")}
    is_a_sort = reader.english.singular(item.key) in heads
    return is_a_sort or ("place" in item.groups and is_key_said(item, (), reader))


def obstacle_to(reading: Reading, text: str, reader: Reader) -> str:
    """What the claim says that its reading does not ask; empty if there is nothing."""
    said = {token.word for token in tokens_of(text)}
    parts = [
        part for each in reading.assertions for part in (*each.filters, each.measure, each.baseline) if part
    ]
    degrees = said & {*word_list("superlatives"), *word_list("comparatives"), "above", "below"} - {
        "before",
        "after",
    }
    for part in parts if degrees else ():
        if _is_inverted(part.attribute):
            return f"which end of {part.attribute} is the high one"
    texts = {item.key for item in reader.catalogue.attributes.all if item.kind == "text"}
    roots = {reader.english.root(word) for word in said if reader.english.lemma(word, "verb")}
    for key in sorted(texts & {part.attribute for part in parts} - said):
        if key.endswith("ing") and reader.english.root(key) in roots:
            return f"which side acts under {key}"
    dates = {item.key for item in reader.catalogue.attributes.all if item.kind == "date"}
    dated = [part for part in parts if part.attribute in dates and is_named(part.of)]
    is_denied = any(each.negated for each in reading.assertions)
    for part in dated:
        # A key dates one event. It does not say how long a state lasted, or that there was no other.
        spans = said & set(word_list("lasting")) - {part.attribute}
        if "since" in said and (
            is_denied or len(parts) > 1 or (isinstance(part, Filter) and part.op != "is")
        ):
            spans.add("since")
        if spans:
            return f'what "{min(spans)}" says of the date under {part.attribute}'
        if is_denied and _is_renewed(part.attribute, reader):
            return f"what came before the date under {part.attribute}"
    return ""


def is_partial(reading: Reading, text: str, reader: Reader) -> bool:
    """Whether the claim may be true though this reading of it is not.

    A key may have only the latest of several dates, and two lists may be meant pair by pair.
    """
    pairs = {(link.source, link.target) for each in reading.assertions for link in each.links}
    pairs |= {(each.measure.of, each.answer) for each in reading.assertions if each.measure}
    pairs |= {
        (item.of, value) for each in reading.assertions for item in each.filters for value in item.values
    }
    given = [{value for of, value in pairs if of == name} for name in {of for of, _ in pairs if is_named(of)}]
    if any(len(one & other) > 1 for one, other in combinations(given, 2)):
        return True
    said = {token.word for token in tokens_of(text)}
    measures = [each.measure for each in reading.assertions if each.measure and not each.baseline]
    return any(
        is_named(each.of)
        and ("since" in said or (_is_renewed(each.attribute, reader) and "last" not in said))
        for each in measures
    )


def _is_inverted(key: str) -> bool:
    return not set(word_list("inverted")).isdisjoint({key.rpartition("_")[2], key.removesuffix("_level")})


def _is_renewed(key: str, reader: Reader) -> bool:
    english, parts = reader.english, key.split("_")
    return any(
        part == "last"
        or (english.is_inflected_verb(part) and english.lemma(part, "verb") in word_list("renewing"))
        for part in parts
    )
