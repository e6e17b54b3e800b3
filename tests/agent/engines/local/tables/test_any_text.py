from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secondsource.agent.engines.local.tables.given import GivenTables
from secondsource.graphstore.tables.opening import open_store
from secondsource.schemas.settings import TableSettings
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline

pytestmark = pytest.mark.slow

WORDS = """the of in than from to and , . : ( ) - by per no not only most more fewer rose largest second was
bookings customers revenue wait paid overdue Norway Skerry they it their since before average rate
2025 Q1 March $50 12% three half twice excluding has is were all peaked never total with"""
PHRASES = ["Aldous Timber", "2024 to 2025", "over 2", "the year before", "same quarter", "all time"]
PIECES = [*WORDS.split(), *PHRASES, "\n\n# ", "\n- ", "\n\n| a | b |\n|-|-|\n| "]


def test_any_run_of_words_is_planned_or_declined(tables):
    store = open_store(tables, TableSettings())
    reader = GivenTables(store, english_for(load_pipeline()), TableSettings())

    @settings(max_examples=400, derandomize=True, deadline=None)
    @given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map(" ".join))
    def run(text):
        document = reader.read(text, date(2026, 1, 20))
        for claim in document.claims:
            plan = document.plan_for(claim)
            assert text[claim.start : claim.end].strip()
            assert plan.readings or plan.obstacle

    run()
    store.close()
