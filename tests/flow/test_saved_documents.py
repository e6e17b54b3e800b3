"""A document gets the same verdicts however it was saved, and mending keeps it so."""

import re
import textwrap
import unicodedata
from datetime import date
from importlib.resources import files

import pytest

from secondsource import Checker
from secondsource.tools.text.words import words

TEXT = """# Portfolio briefing

Wrenfold Capital has invested in four companies. Brindlecask has 24 employees. Kelpwright's founder is \
Marit Solvane. "We never sell the café," said Tobias Renquist.

- Tobias Renquist founded Brindlecask, and Anselm Drayle founded Tinderloom.
- Yusra Belkadi is a partner at Wrenfold Capital.
"""


def wrapped(text, width=40):
    indents = ((line, "  " * line.startswith("- ")) for line in text.split("\n"))
    return "\n".join(textwrap.fill(line, width, subsequent_indent=indent) for line, indent in indents)


def typeset(text):
    text = re.sub(r'"(.*?)"', r"“\1”", text, flags=re.S).replace("'", "’")
    return (
        re.sub(r"(?<=\S) (?=[A-Z\d])", "\u00a0", text).replace("ind", "in\u00add").replace("old", "o\u200bld")
    )


def all_at_once(text):
    return "\ufeff" + unicodedata.normalize("NFD", typeset(wrapped(text))).replace("\n", "  \r\n")


@pytest.fixture(scope="module")
def checker():
    with Checker(str(files("secondsource") / "example" / "brain"), engine="local") as opened:
        yield opened


def outcome(checker, text):
    report = checker.check(text, today=date(2026, 6, 1))
    sliced = [words(text[claim.start : claim.end]) for claim in report.claims]
    return report.decision, [(claim.id, claim.level) for claim in report.claims], sliced


@pytest.mark.parametrize("save", [wrapped, typeset, all_at_once, lambda text: text.replace("\n", "\r")])
def test_the_same_claims_levels_and_decision(checker, save):
    assert outcome(checker, save(TEXT)) == outcome(checker, TEXT)


def test_mending_changes_only_the_wrong_words(checker):
    text = "\ufeffKelpwright is based in Bergen.\rAnselm\u00a0Dra\u00adyle founded Kelpwright.  \r"
    assert checker.refine(text).text == text.replace("Anselm\u00a0Dra\u00adyle", "Marit\u00a0Solvane")


def test_a_sentence_too_long_to_parse_is_unchecked(checker):
    report = checker.check("Kelpwright is based in Bergen and " * 100)
    assert (report.decision, {claim.level for claim in report.claims}) == ("incomplete", {None})
