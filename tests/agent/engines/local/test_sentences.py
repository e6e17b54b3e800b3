"""Runs the cases in sentences/*.toml on the local engine.

A table there may name its evidence (`sources` as texts, or `edges`), and set any of `FLAGS` to true.
Each other key is one of `EXPECTATIONS`, and lists its cases: a text, or an array of texts.
"""

import tomllib
from datetime import date
from functools import partial
from pathlib import Path

import pytest

from secondsource import Checker

TODAY = date(2026, 6, 1)
FLAGS = {"large_model": pytest.mark.large_model}


def extracted(checker, text):
    return checker.extract(text, today=TODAY, lang="en")


def checked(checker, text):
    return checker.check(text, today=TODAY, lang="en")


def claim(checker, text):
    assert extracted(checker, text).claims


def no_claim(checker, text):
    assert [each.text for each in extracted(checker, text).claims] == []


def set_aside(checker, text, *, reason):
    report = extracted(checker, text)
    assert (report.claims, {each.reason for each in report.set_aside}) == ((), {reason})


def worded(checker, text, last_claim):
    assert extracted(checker, text).claims[-1].text == last_claim


def placed(checker, text, written, wording):
    claims = extracted(checker, text).claims
    assert (written, wording) in [(text[each.start : each.end], each.text) for each in claims]


def hedged(checker, text, *, expected):
    assert {each.hedged for each in extracted(checker, text).claims} == {expected}


def ships(checker, text):
    report = checked(checker, text)
    assert report.decision == "ship"
    assert min(each.level for each in report.claims) <= 2


def blocks(checker, text):
    assert checked(checker, text).decision == "block"


def twins(checker, true, false):
    ships(checker, true)
    blocks(checker, false)


def at_worst(checker, text, *, level):
    assert max(each.level for each in checked(checker, text).claims) == level


def has_reason(checker, text, *, reason, expected=True):
    reasons = {each.reason for each in checked(checker, text).claims}
    assert reasons
    assert (reasons == {reason}) is expected


EXPECTATIONS = {
    "claim": claim,
    "no_claim": no_claim,
    "opinion": partial(set_aside, reason="opinion"),
    "forecast": partial(set_aside, reason="forecast"),
    "rhetoric": partial(set_aside, reason="rhetoric"),
    "worded": worded,
    "placed": placed,
    "hedged": partial(hedged, expected=True),
    "unhedged": partial(hedged, expected=False),
    "ships": ships,
    "blocks": blocks,
    "twins": twins,
    "unverified": partial(at_worst, level=3),
    "refuted": partial(at_worst, level=5),
    "ambiguous": partial(has_reason, reason="ambiguous"),
    "colour": partial(has_reason, reason="colour"),
    "not_colour": partial(has_reason, reason="colour", expected=False),
}


def named(sources):
    return [
        {"name": f"{at}.{'json' if text.startswith('{') else 'md'}", "text": text}
        for at, text in enumerate(sources)
    ]


def cases():
    for path in sorted(Path(__file__).with_name("sentences").glob("*.toml")):
        for name, table in tomllib.loads(path.read_text(encoding="utf-8")).items():
            marks = [mark for flag, mark in FLAGS.items() if table.pop(flag, False)]
            evidence = {"sources": named(table.pop("sources", [])), "edges": table.pop("edges", None)}
            for key, listed in table.items():
                for case in listed:
                    texts = [case] if isinstance(case, str) else case
                    label = f"{path.stem}: {name}: {key}: {texts[0]}"
                    yield pytest.param(evidence, EXPECTATIONS[key], texts, marks=marks, id=label)


@pytest.mark.parametrize(("evidence", "expect", "texts"), list(cases()))
def test_sentence(evidence, expect, texts):
    with Checker(**evidence, engine="local") as checker:
        expect(checker, *texts)
