"""A true sentence as a statement: its rewording, and the edits to it that the evidence rules out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from secondsource.evals.seeding.corpus import Corpus, Line, stems
from secondsource.evals.seeding.drafts import Fault, Statement
from secondsource.evals.seeding.english import data
from secondsource.evals.seeding.prose_figures import figure_faults
from secondsource.tools.text.words import quotations, words

_QUOTED = re.compile(r'(["“][^"“”]*["”]|\[\[.*?\]\]|\[.*?\]\(.*?\))')
_LEAST_SHARED = 0.7


def statement_of(text: str, corpus: Corpus, rng: Random, context: str = "") -> Statement | None:
    """Nothing, unless the evidence pins down something in it. A table cell needs its row as context."""
    related = corpus.related(f"{context} {text}")
    names = _names_in(text, corpus)
    faults = [f for f in figure_faults(text, related, rng) if all(name in f.text for name in names)]
    # A figure inside quotation marks is part of what was said.
    quoted = quotations(text)
    faults = [f if quotations(f.text) == quoted else replace(f, kind="altered_quote") for f in faults]
    faults += altered_quotes(text, corpus)
    if related and not context:
        faults += _swapped(text, names, corpus, rng)
        faults += _negated(text, related)
        faults += _overstated(text, names, related, corpus)
        faults += _reversed(text, names, corpus)
    if not faults:
        return None
    statement = Statement(text, _reworded(text), faults)
    if names:
        statement.subject, statement.subject_type = names[0], corpus.names[names[0]]
    clash = next((f for f in faults if f.kind in ("changed_number", "wrong_count", "changed_date")), None)
    if clash and text.endswith(".") and not leans_on_context(text):
        statement.denial = replace(clash, text=f"To recap: {_reworded(clash.text)}")
    return statement


def leans_on_context(text: str) -> bool:
    return not text[:1].isupper() or not set(words(text)[:1]).isdisjoint(data("prose")["pointing"])


def altered_quotes(text: str, corpus: Corpus) -> Iterator[Fault]:
    pairs = data("prose")["opposites"]
    opposites = {old: new for pair in pairs for old, new in (pair, pair[::-1])}
    for quote in filter(corpus.holds, quotations(text)):
        for word in re.finditer(r"(?<![\w-])[a-z]+(?![\w-])", quote):
            if word[0] in opposites:
                altered = quote[: word.start()] + opposites[word[0]] + quote[word.end() :]
                if not corpus.holds(altered) and not re.search(r"\b(?:a [aeiou]|an [^aeiouh])", altered):
                    yield Fault("altered_quote", text.replace(quote, altered), f"The words are: “{quote}”")
                    break


def _reworded(text: str) -> str:
    """Quotations and links stay as they are."""
    pieces = _QUOTED.split(text)
    for old, new in data("prose")["rewordings"]:
        pieces[::2] = [re.sub(old, new, piece) for piece in pieces[::2]]
    return "".join(pieces)


def _names_in(text: str, corpus: Corpus) -> list[str]:
    """In order. A name that is part of a longer one, or of a link, does not count."""
    found = [
        name
        for name in corpus.names
        if text.count(name) == 1 and re.search(rf"(?<![\w/\[|]){re.escape(name)}(?![\w\]]| [A-Z])", text)
    ]
    return sorted((n for n in found if not any(n != other and n in other for other in found)), key=text.index)


def _swapped(text: str, names: Sequence[str], corpus: Corpus, rng: Random) -> Iterator[Fault]:
    # What is denied of one may as well be denied of another.
    if re.search(data("prose")["denies"], _QUOTED.sub("", text), re.IGNORECASE):
        return
    for name in names:
        rest = text.replace(name, "")
        related = corpus.related(rest)
        if not related or not related[0].holds(name) or quotations(rest) != quotations(text):
            continue
        sort = corpus.names[name]
        others = [other for other in names if other != name and corpus.names[other] != sort]
        near = [line for line in corpus.lines if any(map(line.holds, others))] if others else []
        taken = {word for line in (*related, *near) for word in line.padded.split()} | set(words(text))
        rivals = [n for n, s in corpus.names.items() if s == sort and words(n)[0] not in taken]
        # "She" would give a changed person away.
        if rivals and not (sort == "person" and re.search(r"\b(?:s?he|his|her)\b", _QUOTED.sub("", text))):
            is_speech = sort == "person" and not set(words(text)).isdisjoint(data("prose")["saying"])
            kind = "swapped_attribution" if is_speech else "swapped_entity"
            yield Fault(kind, text.replace(name, rng.choice(rivals)), related[0].cited)


def _negated(text: str, related: Sequence[Line]) -> Iterator[Fault]:
    """Only a plain sentence that the evidence affirms in much the same words."""
    wording, own = data("prose"), stems(text)
    if quotations(text) or len(own & stems(related[0].padded)) < _LEAST_SHARED * len(own):
        return
    if re.search(wording["not_plain"], f"{text} {related[0].text}", re.IGNORECASE):
        return
    verbs = wording["auxiliaries"] | {past: f"did not {base}" for past, base in wording["verbs"].items()}
    verb = re.search(rf"(?<= )(?:{'|'.join(verbs)})(?= )", text)
    if verb and not re.search(wording["not_main_verb"], text[: verb.start()]):
        rest = text[verb.end() :]
        denied = verbs[verb[0]]
        if verb[0] in ("has", "have") and re.match(r" (?:been|\w+ed)\b", rest):
            denied = f"{verb[0]} not"
        if not rest.startswith(" by "):
            yield Fault("negation", text[: verb.start()] + denied + rest, related[0].cited)


def _overstated(text: str, names: Sequence[str], related: Sequence[Line], corpus: Corpus) -> Iterator[Fault]:
    for old, new in data("prose")["upgrades"]:
        found = re.search(old, text)
        if found and (anchor := next((line for line in related if line.holds(found[0])), None)):
            false = text.replace(found[0], found.expand(new))
            if not any(line.holds(found.expand(new)) and not line.holds(found[0]) for line in related):
                yield Fault("superlative_upgrade", false, anchor.cited)
                break
    for name in names:
        found = re.search(rf"{re.escape(name)} ({'|'.join(data('prose')['affiliations'])}) (?=[A-Z])", text)
        about = [line for line in corpus.lines if line.holds(name.split()[-1])] if found else []
        if found and related[0].holds(name) and not any("found" in line.padded for line in about):
            false = f"{text[: found.start(1)]}founded{text[found.end(1) :]}"
            yield Fault("affiliation_as_authorship", false, related[0].cited)


def _reversed(text: str, names: Sequence[str], corpus: Corpus) -> Iterator[Fault]:
    for first, second in pairwise(names):
        verb = text[text.index(first) + len(first) : text.index(second)].strip()
        true, false = f"{first} {verb} {second}", f"{second} {verb} {first}"
        alike = (corpus.names[first] == "person") == (corpus.names[second] == "person")
        if alike and verb in data("prose")["one_way"] and corpus.holds(true) and not corpus.holds(false):
            yield Fault("reversed_edge", text.replace(true, false), f"The evidence says that {true}.")
