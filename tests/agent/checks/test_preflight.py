from datetime import date

import pytest

from secondsource import InputError, pre_flight_check
from secondsource.tools.values.spoken_years import with_years_in_digits

TODAY = date(2026, 6, 1)


def check(script, source, **options):
    return pre_flight_check(script, {"name": "talk", "text": source}, today=TODAY, **options)


def missing(script, source):
    return [entity.text for entity in check(script, source).unattested]


@pytest.mark.parametrize(
    ("script", "source"),
    [
        ("She met Ines Munoz.", "we met inés muñoz there"),
        ("It was Voss's boat.", "Ada Voss had a boat."),
        ("The Vosses met Dr. A. Voss.", "Ada Voss had a boat."),
        ("He joined the NRB.", "He joined the National Rope Board."),
        ("He joined the National Rope Board.", "He joined the NRB."),
        ("Varn Inc. is on Mill St. in the U.S. now.", "Varn is on Mill Street, in the United States."),
        ("Kelby's Ada Voss rowed.", "Ada Voss rowed.\n\nShe is from Kelby."),
        ("The Kelbyites rowed.", "Kelby rowed."),
        ("Bob Voss rowed.", "Robert Voss rowed."),
        ("Ada Voss rowed.", "Ada Voss: I rowed.\nHost: Far?"),
        ("It is at 12 W Quay Road.", "Find us at 12 W Quay Road."),
        ("It has been out since 19 March.", "It came out on 19 March 2026."),
        ("Ada Voss said, To the boats!", "Ada Voss had a boat."),
        ("She left in 1968.", "I left in sixty-eight."),
        ("She left in the sixties.", "I left in sixty-eight."),
        ("She left in nineteen sixty-eight.", "I left in March 1968."),
        ("She left on 3 March 1968.", "It was in sixty-eight. I left on the third of March."),
        ("It ran from 1968 to 1971.", "It began in 1968. It ended in 1971."),
        ("It shut in 2023.", "From: Ada\nDate: 2 April 2024\n\nIt shut last year."),
        ("It ends on July 31.", '{"ends": "2026-07-31"}'),
        ("They danced at the wedding.", "We got married and danced."),
        ("Llegó a Londres el 3 de marzo de 1968.", "She reached London on March 3, 1968."),
        ("Visita el Mercado de Kelby.", "Kelby Market is big."),
        ("Se fue en 1968.", "Me fui en el sesenta y ocho."),
    ],
)
def test_attested(script, source):
    result = check(script, source)
    assert result.unattested == []
    assert result.attested


@pytest.mark.parametrize(
    "script",
    [
        "Summers were long. Nobody minded. Rowing helped. Mark the spot.",
        "# A Long Way From Home\n\n**Key Findings:** Boats float.\n\n- Fresh Bread Daily",
        "The French cook served North African food on Monday, said the CEO.",
        "Hmm. Didn't work. Smartphones help. Brown sugar melts.",
        "May cause drowsiness in the first half hour.",
        "Read_table is slow.",
        'She said, "Bring bread." THIS IS URGENT.',
        "The fire station is near.\n\n```\nclass Quorble\n```",
        "Caminamos por el pueblo. Recorre la plaza. Después llovió. Merece la pena.",
    ],
)
def test_no_false_alarm(script):
    assert missing(script, "We rowed.") == []


@pytest.mark.parametrize(
    ("script", "source", "invented"),
    [
        ("She met Ann.", "It was the annual fair.", "Ann"),
        ("Rose came too.", "The river rose.", "Rose"),
        ("Baker agreed.", "The baker agreed.", "Baker"),
        ("Anacleto y Ada cantaron.", "Ada cantó.", "Anacleto"),
        ("Orsolya came too.", "We rowed.", "Orsolya"),
        ("She met Robert.", "She met Mr. Roberts.", "Robert"),
        ("She met Ada Quill.", "Ada Voss and Tam Quill rowed.", "Ada Quill"),
        ("She met Tam Voss.", "Ada Voss rowed.", "Tam Voss"),
        ("She met B. Voss.", "Ada Voss rowed.", "B. Voss"),
        ("She went to the University of Kelby.", "Kelby is small.", "University of Kelby"),
        ("He flew to the US.", "He left us.", "US"),
        ("# Summer With Orsolya", "We rowed.", "Orsolya"),
        ("She left in 1968.", "We kept 68 goats.", "1968"),
        ("She left in 1968.", "We kept 1968 goats.", "1968"),
        ("She left in 1968.", "I left in the sixties.", "1968"),
        ("She left in sixty-nine.", "I left in sixty-eight.", "sixty-nine"),
        ("She left in March 1968.", "I left in 1968.", "March 1968"),
        ("She left on 4 March.", "I left on 3 March.", "4 March"),
        ("It ran from 1968 to 1972.", "It ran from 1968 to 1971.", "1968 to 1972"),
        ("They met after the flood.", "We met.", "flood"),
        ("Eulogio llegó con el pan.", "Llegó el pan.", "Eulogio"),
        ("Se fue en abril de 1968.", "She left in March 1968.", "abril de 1968"),
    ],
)
def test_invented(script, source, invented):
    assert missing(script, source) == [invented]


def test_an_invented_scene_ranks_first():
    script = "In 1950 she met Orsolya. Later her cousin Tibor sang at the funeral."
    assert missing(script, "She sang.") == ["Tibor", "funeral", "Orsolya", "1950"]


def test_spans_and_receipts():
    script = "# Rowing\n\nShe met **Ada Voss** in [Kelby](http://a.example)."
    result = check(script, "We rowed.\n\nAda Voss came.")
    (ada,), (kelby,) = result.attested, result.unattested
    assert (script[ada.start : ada.end], ada.kind, ada.source, ada.place) == (
        "Ada Voss",
        "person",
        "talk",
        "line 3",
    )
    assert (script[kelby.start : kelby.end], kelby.kind) == ("Kelby", "place")
    assert result.verdict == "REFUSE-TO-RENDER"


@pytest.mark.parametrize(
    ("lang", "said", "written"),
    [
        ("en", "In sixty-eight I left.", "In 1968 I left."),
        ("en", "The autumn of fifty-three.", "The autumn of 1953."),
        ("en", "Back in '68, or in oh-four.", "Back in 1968, or in 2004."),
        ("en", "It was nineteen oh five.", "It was 1905."),
        ("en", "In two thousand and six we won.", "In 2006 we won."),
        ("en", "In twenty twenty-one it shut.", "In 2021 it shut."),
        ("en", "In seventy-one or seventy-two.", "In 1971 or 1972."),
        ("es", "En el verano del 68 nos fuimos.", "En el verano del 1968 nos fuimos."),
        ("es", "Nació en mil novecientos cuarenta y dos.", "Nació en 1942."),
    ],
)
def test_spoken_years(lang, said, written):
    assert with_years_in_digits(said, lang, TODAY) == written


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "We had 68 goats, in sixty-eight pens."),
        ("en", "Come in forty or fifty minutes."),
        ("en", "One in fifty is red, and it won in 68% of games."),
        ("en", "I was sixty-eight. Sales fell by twenty-five."),
        ("en", "It cost two thousand."),
        ("en", "The train left at nineteen thirty."),
        ("es", "Falla en el 68 por ciento de los casos."),
    ],
)
def test_other_numbers_stay(lang, text):
    assert with_years_in_digits(text, lang, TODAY) == text


@pytest.mark.parametrize(
    ("script", "sources"),
    [(" ", {"text": "We rowed."}), ("We rowed.", []), ("桥很长。", {"text": "We rowed."})],
)
def test_what_cannot_be_checked_does_not_pass(script, sources):
    with pytest.raises(InputError):
        pre_flight_check(script, sources)
