"""The full stop of an abbreviation ends no sentence, whoever splits the text."""

from datetime import date

import pytest

from secondsource import Checker
from secondsource.agent.checks.consistency.excerpts import sentences
from secondsource.agent.lanes.web.wording import sentences_of
from secondsource.tools.documents.blocks import read_blocks
from secondsource.tools.text.sentences import sentence_spans

SENTENCES = [
    "Voss et al. (2019) counted 40 kilns.",
    "The study by Voss et al. Found Objects was printed in Kelby.",
    "The mill was built by J. R. Pons in Kelby.",
    "The mill was sold to Ada K. Voss in Kelby.",
    "The mill opened on Jan. 18 in Kelby.",
    "The mill opened on Sept. 3, 2019.",
    "The mill was searched by Det. Ada Voss.",
    "Insp. Pons met Supt. Voss at the mill.",
]
NEXT = "The kiln has 9 doors."


@pytest.mark.parametrize("sentence", SENTENCES)
def test_every_splitter(sentence):
    text = f"{sentence} {NEXT}"
    assert [text[start:end] for start, end in sentence_spans(text)] == [sentence, NEXT]
    assert [text[each.start : each.end].strip() for each in sentences_of(text)] == [sentence, NEXT]
    assert [each.text for each in sentences(read_blocks(text)[0], date(2025, 1, 1), "en")] == [sentence, NEXT]


@pytest.mark.parametrize("sentence", SENTENCES)
def test_a_claim_is_not_cut_at_one(sentence):
    with Checker(engine="local", state=None) as checker:
        claims = checker.extract(f"{sentence} {NEXT}").claims
    assert [claim.text.rstrip(".") for claim in claims] == [sentence[:-1], NEXT[:-1]]


def test_an_abbreviation_may_still_close_a_sentence():
    assert len(list(sentence_spans(f"It was counted by Voss et al. {NEXT}"))) == 2
    with Checker(engine="local", state=None) as checker:
        assert len(checker.extract("Tarn closed its Series A. Ada Voss sold 40 kilns.").claims) == 2
    assert len(sentences_of("It was sold to Tarn Ltd. [2] Voss left.")) == 2
