"""The same verdicts however a brain's pages were saved, and no guess at a date that has two readings."""

import re
import textwrap
import unicodedata

import pytest
from sample_brain import PAGES, TODAY, explained, levels, local_checker, write_brain

pytestmark = pytest.mark.large_model

BRAIN = {path: text.replace("Łukasz Bjørn", "Lukasz Bjorn") for path, text in PAGES.items()} | {
    "companies/Café O'Dwyer.md": '---\nlocation: "Besançon"\nHead Count: 9\n---\nIt roasts "crème" beans.\n',
    "people/Zoë André.md": """---
company:
  - {name: "Café O'Dwyer", role: "buyer", since: 2021-03}
---
Zoë André founded [the café by the harbour](<../companies/Café O'Dwyer.md>). She didn't found [[Ostrey]].
""",
    "meetings/Spring Fête.md": "Attendees: [[Zoë André]], [[Nerys Halloway]] and [[Idris Venn]]\n",
}
CLAIMS = {
    "Zoë André founded Café O'Dwyer.": 2,
    "Zoë André is a buyer at Café O'Dwyer.": 1,
    "Café O'Dwyer is based in Besançon.": 1,
    "Café O'Dwyer is based in Tartu.": 6,
    'Café O\'Dwyer roasts "crème" beans.': 2,
    "Zoë André founded Ostrey.": 6,
    "Zoë André didn't found Café O'Dwyer.": 5,
    "Three people attended the Spring Fête.": 1,
    "Idris Venn did not attend the Spring Fête.": 6,
    "Petra Quillon works at Marrowgate.": 2,
    "Pellwick runs 8 warehouses.": 2,
}


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def curly(text):
    return re.sub('"([^"]*)"', r"“\1”", text).replace("'", "’")


def unbreakable(text):
    return text.replace(" ", "\xa0")


def wrapped(text):
    head, fence, body = text.rpartition("---\n")
    options = {"break_long_words": False, "break_on_hyphens": False}
    lines = (line if line[:1] in "|<" else textwrap.fill(line, 24, **options) for line in body.split("\n"))
    return head + fence + "\n".join(lines)


def judged(folder, rewrite=str):
    with local_checker(folder) as checker:
        report = checker.check("\n\n".join(map(rewrite, CLAIMS)), today=TODAY)
    return levels(report), explained(report)


@pytest.mark.parametrize(
    ("rewrite", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
        (lambda text: text.replace("\n", "\r\n"), "utf-16"),
        (curly, "cp1252"),
        (decomposed, "utf-8"),
        (unbreakable, "utf-8"),
        (wrapped, "utf-8"),
    ],
)
def test_pages_and_file_names_as_people_save_them(tmp_path, rewrite, encoding):
    for path, text in BRAIN.items():
        file = tmp_path / (path if rewrite is wrapped else rewrite(path))
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(rewrite(text).encode(encoding))
    found, why = judged(tmp_path)
    assert found == list(CLAIMS.values()), why


@pytest.mark.parametrize("rewrite", [str, lambda text: decomposed(curly(unbreakable(wrapped(text))))])
def test_claims_written_the_other_way(tmp_path, rewrite):
    found, why = judged(write_brain(tmp_path, BRAIN), rewrite)
    assert found == list(CLAIMS.values()), why


DATED = {
    "meetings/a.md": "---\ntitle: Kiln Review\ndate: 03/04/2024\n---\n",
    "meetings/b.md": "---\ntitle: Loom Review\ndate: 25/03/2024\n---\n",
    "people/Una Pryce.md": "---\ncompany: {name: Ostrey, since: 03/04/2024, until: 31/12/2030}\n---\n",
    "people/b.md": "---\ntitle: Emil Sato\ncompany: {name: Ostrey, until: 02/11/2026}\n---\n",
    "people/c.md": "# Win Oake\n\nWin Oake joined Ostrey on 03/04/2024.\n",
}


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    with local_checker(write_brain(tmp_path_factory.mktemp("dated"), DATED)) as checker:
        yield lambda text: checker.check(text, today=TODAY, lang="en")


@pytest.mark.parametrize(
    "text",
    [
        "The Kiln Review took place on 3 April 2024.",
        "The Kiln Review took place on 4 March 2024.",
        "Una Pryce joined Ostrey in April 2024.",
        "Win Oake joined Ostrey on 3 April 2024.",
        "Win Oake joined Ostrey in March 2024.",
        "Emil Sato works at Ostrey.",
        "Emil Sato no longer works at Ostrey.",
    ],
)
def test_day_or_month_first_is_never_guessed(dated, text):
    report = dated(text)
    assert levels(report) == [3], explained(report)
    assert "the day or the month first" in report.claims[0].notes[0]


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("The Kiln Review took place in 2024.", 1),
        ("The Kiln Review took place on 03/04/2024.", 1),
        ("The Kiln Review took place in June 2024.", 6),
        ("The Kiln Review took place before the Loom Review.", 3),
        ("The Loom Review took place on 25 March 2024.", 1),
        ("The Loom Review took place last year.", 6),
        ("The Harvest Summit took place last year.", 1),
        ("Una Pryce works at Ostrey.", 1),
        ("Una Pryce worked at Ostrey in February 2024.", 3),
    ],
)
def test_a_date_counts_as_far_as_it_is_certain(dated, text, level):
    report = dated(text)
    assert levels(report) == [level], explained(report)


def test_a_raw_transcript_and_a_broken_page_stop_nothing(tmp_path):
    pages = {
        "people/una.md": "# Una Pryce\n\n" + "so we fired the kiln and " * 80 + "Una Pryce founded Ostrey",
        "notes/broken.md": "---\ntags: [open\n---\nIt was sent to us.",
    }
    with local_checker(write_brain(tmp_path, pages)) as checker:
        report = checker.check("Nerys Halloway founded Pellwick. We invested in Pellwick.", lang="en")
        assert levels(report) == [1, 3], explained(report)
        assert levels(checker.check("Una Pryce did not found Ostrey.", lang="en"))[0] >= 3
