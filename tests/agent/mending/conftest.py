import re
from datetime import date

import pytest
from sample_reports import report_of

from secondsource.agent.mending.applying import apply_edits
from secondsource.agent.mending.proposing import with_edits
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import SetAside
from secondsource.schemas.verdict import CheckedClaim
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline

MARK = re.compile(r"⟦(.*?)⟧|⟨(.*?)⟩", re.S)


@pytest.fixture(scope="session")
def mend():
    """Gives each ⟦claim⟧ the verdict, and each ⟨claim⟩ the one `beside` it. None if there is no edit."""
    reader = Reader(english_for(load_pipeline()), None, date(2026, 6, 1))

    def mend(marked, lang="en", beside=None, remark="", **verdict):
        text, claims = MARK.sub(r"\1\2", marked), []
        for number, mark in enumerate(MARK.finditer(marked)):
            start, said = mark.start() - 2 * number, mark[1] or mark[2]
            found = verdict if mark[1] else beside or {"level": 1}
            claims.append(
                CheckedClaim(start=start, end=start + len(said), text=said, number=number + 1, **found)
            )
        start = text.find(remark)
        asides = [SetAside(start=start, end=start + len(remark), text=remark, reason="opinion")] * bool(
            remark
        )
        report = report_of(text, claims, set_aside=asides)
        edits = [each.edit for each in with_edits(report, text, lang, reader).findings if each.edit]
        return apply_edits(text, edits) if edits else None

    return mend
