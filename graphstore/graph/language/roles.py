"""Job titles: which nouns name people, and when two titles are one job."""

import re

from secondsource.graphstore.graph.language.lexicon import noun_form, nouns
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.words import words

_SEVERAL_TITLES = re.compile(r"\s*(?:[/;]|&|\band\b)\s*")


def names_a_job(noun: str, english: English) -> bool:
    return noun_form(noun, english) in nouns("people")


def may_name_an_agent(noun: str, english: English) -> bool:
    return names_a_job(noun, english) or noun_form(noun, english).endswith(tuple(nouns("agent_endings")))


def verbs_for(noun: str, english: English) -> list[str]:
    """What an editor or a maintainer does."""
    noun = english.singular(noun)
    stems = [noun[:-2], noun[:-1], noun[:-3]] if noun.endswith(("er", "or")) else []
    return [stem for stem in stems if english.lemma(stem, "verb") == stem]


def title_words(title: str, english: English) -> frozenset[str]:
    spelled = " ".join(nouns("abbreviations").get(word, word) for word in words(title.replace(".", "")))
    found = english.content(spelled)
    return found - {english.root("officer")} if "chief" in found else found


def same_job(claimed: str, recorded: str, english: English) -> bool:
    """A claim may shorten a title ("partner" for "managing partner"), but not promote a deputy."""
    wanted = title_words(claimed, english)
    lesser = {english.root(word) for word in nouns("lesser")}
    for title in [recorded, *_SEVERAL_TITLES.split(recorded)]:
        held = title_words(title, english)
        if wanted and wanted <= held and not (held - wanted) & lesser:
            return True
    return False


def titles_in(role: str) -> list[str]:
    """The separate titles of "co-founder and chair"."""
    return [title for title in _SEVERAL_TITLES.split(role.replace(",", "/")) if title]
