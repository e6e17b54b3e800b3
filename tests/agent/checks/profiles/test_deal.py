"""Each rule of the deal profile, both ways and in both languages. No model is loaded."""

import json
import unicodedata
from datetime import date
from pathlib import Path

import pytest

from secondsource.agent.checks.profiles.applying import apply_profile
from secondsource.agent.checks.profiles.structured import blank_report
from secondsource.profile_files import load_profile
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sources.load import load_records
from secondsource.tools.documents.structured import Content

EXAMPLE = Path(__file__).resolve().parents[4] / "examples/profiles/deal"
RECORD = json.loads((EXAMPLE / "record.json").read_text(encoding="utf-8"))
PAGE = json.loads((EXAMPLE / "page.json").read_text(encoding="utf-8"))
DEAL = load_profile("deal")
TITLE = "20% off at Fonda Tres Garzas for Locals"
NOTICE = {"notes": ["Book 24 hours in advance", "One per person"]}
PERCENT = {}
AMOUNT = {"discount_type": "FIXED_AMOUNT", "discount_value": 150}
PAIR = {"discount_type": "TWO_FOR_ONE", "discount_value": None}
NONE = {"discount_type": None, "discount_value": None}
WEEK = {
    "valid_days": None,
    "valid_hours": None,
    "hours": {"monday": "9:00-17:00", "friday": "9:00-17:00", "saturday": "10:00-14:00", "sunday": "closed"},
}


def checked(page, record=RECORD):
    content = Content.of(page)
    records = load_records([{"name": "deal.json", "json": record}])
    return apply_profile(DEAL, content, blank_report(content), records, today=date(2027, 1, 10))


def found(check, lang, field, text, record=None):
    """What one check finds where one field of the example is changed."""
    report = checked(
        {lang: {"title": PAGE[lang]["title"], "slogan": TITLE, field: text}}, RECORD | (record or {})
    )
    assert not report.claims
    place = f"{field.replace('_', ' ')} ({lang})"
    return [each for each in report.findings if each.id.startswith(check) and each.location.startswith(place)]


def severities(*arguments):
    return [finding.severity for finding in found(*arguments)]


def test_the_example_is_clean():
    report = checked(PAGE)
    assert (report.decision, report.findings) == ("ship", ())
    assert [(row.id, row.status) for row in report.profile.checks] == [(f"D{n}", "PASS") for n in range(1, 6)]


@pytest.mark.parametrize(
    ("lang", "record", "right", "wrong"),
    [
        ("en", PERCENT, "20% Off Lunch", "25% Off Lunch"),
        ("en", PERCENT, "Save twenty percent", "Save $20"),
        ("en", PERCENT, "20% off 100% agave mezcal", "Up to 20% off mezcal"),
        ("en", PERCENT, "-20% on a $400 menu", "A $400 menu"),
        ("en", PERCENT, "20% off half a chicken", "20% off lunch and 2-for-1 drinks"),
        ("es", PERCENT, "20 % de descuento", "2x1 en comidas"),
        ("es", PERCENT, "Ahorra veinte por ciento", "Hasta 20% de descuento"),
        ("en", AMOUNT, "$150 Off Dinner", "$100 Off Dinner"),
        ("en", AMOUNT, "Save 150 pesos", "Save US$150"),
        ("en", AMOUNT, "MX$150 off a $600 menu", "Dinner for $150"),
        ("es", AMOUNT, "$150 MXN de descuento", "15% de descuento"),
        ("es", AMOUNT, "Descuento de 150 pesos", "Descuento de 150 dólares"),
        ("en", PAIR, "2-for-1 Tacos", "3-for-2 Tacos"),
        ("en", PAIR, "Two for One Tacos", "Half-Price Tacos"),
        ("en", PAIR, "Buy One, Get One Free", "Buy One, Get One 50% Off"),
        ("en", PAIR, "BOGO Tacos", "Tacos for 2"),
        ("es", PAIR, "2x1 en tacos", "3x2 en tacos"),
        ("es", PAIR, "Dos por uno en tacos", "Tacos a mitad de precio"),
        ("es", PAIR, "Compra 1 y llévate 2", "Compra 2 y llévate 3"),
        ("es", {"discount_value": 50}, "Tacos a mitad de precio", "2x1 en tacos"),
        ("en", {"discount_value": 0.2}, "20% off", "2% off"),
        ("en", NONE | {"discount": "15% off"}, "15% off", "20% off"),
        ("en", NONE | {"discount": {"type": "amount", "value": 80}}, "$80 off", "80% off"),
        ("en", {"discount_type": "BOGO", "discount_value": 50}, "2x1 tacos", "$50 off"),
    ],
)  # fmt: skip
def test_d1_the_discount(lang, record, right, wrong):
    assert severities("D1", lang, "title", right, record) == []
    assert severities("D1", lang, "title", wrong, record) == ["P0"]


@pytest.mark.parametrize(
    ("lang", "field", "right", "wrong"),
    [
        ("en", "title", "20% Off at FONDA TRES GARZAS", "20% Off at Fonda Dos Garzas"),
        ("en", "title", "20% Off Lunch in Barrio Lirio", "20% Off Lunch at Casa Morena"),
        ("en", "title", "20% Off at Lunch at Fonda Tres Garzas", "20% Off at Morena's"),
        ("en", "description", "Try Fonda Tres Garzas' mole.", "Try the mole at Fonda Tres Garsas."),
        ("en", "business_name", "Fonda Tres Garzas", "Fonda Garzas"),
        ("es", "title", "20% en Fonda Tres Garzas para Locales", "20% en Fonda Tres Gansos para Locales"),
        ("es", "title", "20% en Barrio Lirio para Locales", "20% en El Farol para Locales"),
        ("es", "title", "20% de descuento en comidas", "20% de Descuento en Comidas en El Farol"),
        ("es", "meta_title", "Fonda Tres Garzas: 20%", "Fonda Tres Garza: 20%"),
    ],
)
def test_d2_the_name(lang, field, right, wrong):
    assert severities("D2", lang, field, right) == []
    assert severities("D2", lang, field, wrong) == ["P0"]


@pytest.mark.parametrize(("lang", "title"), [("en", "Casa Morena: 20% Off"), ("es", "20% en Morena")])
def test_d2_doubts_what_may_be_another_name(lang, title):
    assert severities("D2", lang, "title", title) == ["P1"]


def test_d2_wants_the_name_in_each_language():
    report = checked({"title_en": PAGE["en"]["title"], "title_es": "20% de descuento para Locales"})
    assert [(each.id, each.location) for each in report.findings] == [("D2", "title (es)")]


def test_a_name_is_no_offer_and_no_framing():
    record = RECORD | {"business_name": "2x1 Locals Bar", "access": "EVERYONE"}
    assert checked({"title": "20% Off at 2x1 Locals Bar"}, record).findings == ()


@pytest.mark.parametrize(
    ("lang", "title", "when_restricted", "when_open"),
    [
        ("en", "20% Off for Locals", [], ["P0"]),
        ("en", "20% Off Lunch", ["P0"], []),
        ("en", "20% Off Local Beer", ["P0"], []),
        ("en", "Locals' Lunch: 20% Off", ["P1"], ["P1"]),
        ("en", "20% Off, Not Just for Locals", ["P1"], ["P1"]),
        ("en", "20% Off para Locales", ["P0"], ["P0"]),
        ("es", "20% para Locales", [], ["P0"]),
        ("es", "20% en comidas", ["P0"], []),
        ("es", "20% en cervezas locales", ["P0"], []),
        ("es", "20% para residentes", ["P1"], ["P1"]),
        ("es", "20% para Locales y visitantes", ["P1"], ["P1"]),
    ],
)
def test_d3_the_framing(lang, title, when_restricted, when_open):
    assert severities("D3", lang, "title", title) == when_restricted
    assert severities("D3", lang, "title", title, {"access": "everyone"}) == when_open


@pytest.mark.parametrize(
    ("lang", "record", "right", "wrong"),
    [
        ("en", {}, "Spend $300 or more.", "Mains cost $180."),
        ("en", {}, "Take 20% off.", "Drinks are $20."),
        ("es", {}, "Gasta 300 pesos.", "Gasta 300 dólares."),
        ("es", {}, "Mezcal 100% de agave.", "Ahorra 30% en postres."),
        ("en", {}, "From 1 pm to 6 pm.", "From 1 pm to 8 pm."),
        ("en", {}, "Come before 6pm.", "It starts at 6pm."),
        ("en", {}, "Between 1 and 6 p.m.", "Between 1 and 6 a.m."),
        ("es", {}, "De 1 a 6 de la tarde.", "De 12:00 a 18:00."),
        ("es", {}, "Hasta las 6.", "Hasta las 7."),
        ("en", {}, "Valid Mon–Thu.", "Valid Monday to Friday."),
        ("en", {}, "Not valid on weekends.", "Not valid on Tuesdays."),
        ("en", {}, "Sit in the sun on Tuesdays.", "Come every day."),
        ("es", {}, "Válido martes y miércoles.", "Válido los sábados."),
        ("es", {}, "No aplica los domingos.", "Válido todos los días."),
        ("en", WEEK, "Open Saturday 10 am to 2 pm.", "Open Saturday 9 am to 5 pm."),
        ("en", WEEK, "Open 9am-5pm on Monday and 10am-2pm on Saturday.", "Open Sunday."),
        ("es", WEEK, "Cerrado los domingos.", "Abre el lunes de 10:00 a 14:00."),
        ("en", {}, "Find it at Calle Almendros 48.", "Find it at Calle Almendros 84."),
        ("en", {}, "It is on Almendros Street, in Puerto Sereno.", "Visit our Las Palmas branch."),
        ("en", {}, "Order a Margarita on WhatsApp.", "Eat on the rooftop."),
        ("es", {}, "Estamos en el Barrio Lirio.", "Estamos en Barrio Lirio y Loma Alta."),
        ("es", {"terrace": True}, "Come en la terraza.", "Válido en todas las sucursales."),
        ("en", {}, "You must book.", "No reservation needed."),
        ("en", {"reservation_required": False}, "No reservation needed.", "Reservation required."),
        ("es", {"reservation_required": False}, "No necesitas reservar.", "Con reservación previa."),
        ("es", {}, "Reserva tu mesa hoy.", "Solo pago en efectivo."),
        ("en", {}, "It cannot be combined with other offers.", "It can be combined with other offers."),
        ("es", {}, "Solo para consumo en el lugar.", "También para llevar."),
        ("en", {}, "Up to six people.", "Up to 8 people."),
        ("es", {}, "Hasta seis personas.", "Hasta 20 personas."),
        ("en", {}, "Show your INE.", "Show your passport."),
        ("en", {}, "A valid ID is required.", "Guests must wear a jacket."),
        ("es", {}, "Presenta tu identificación.", "Debes llevar saco."),
        ("en", NOTICE, "Book 24 hours ahead.", "Book 48 hours ahead."),
        ("es", NOTICE, "Reserva con 24 horas de anticipación.", "Para 24 personas."),
        ("en", NOTICE, "Limit one per person.", "Limit two per person."),
        ("en", NOTICE, "It is the only way to eat mole.", "Open 24 hours."),
        ("es", {}, "No solo es rico.", "No se permiten niños."),
        ("es", {}, "Solo muestra tu identificación al llegar.", "Ubicado en la marina."),
        ("en", {}, "It is located in Barrio Lirio.", "It is located at the marina."),
        ("en", {}, "Orders start at $300.", "Save $300."),
        ("en", {}, "Only for locals.", "Only for students."),
        ("en", {}, "It ends in March 2027.", "It ends on April 30."),
        ("es", {}, "Termina el 31 de marzo.", "Termina el 31 de marzo de 2028."),
        ("en", {}, "Feel free to try the gluten-free mole, a must-try.", "Dessert is free."),
        ("en", {"not_included": ["Gratuity"]}, "Gratuity is not included.", "Gratuity is included."),
    ],
)
def test_d4_the_details(lang, record, right, wrong):
    assert found("D4", lang, "description", right, record) == []
    assert severities("D4", lang, "booking_text", wrong, record) == ["P1"]


def test_d4_names_each_detail_and_marks_it():
    text = "Come **soon**.\n\nA *$90* menú, served until 11 pm in Loma Alta."
    document = json.dumps({"title": PAGE["en"]["title"], "description": text})
    report = checked(document)
    assert [(each.id, each.location) for each in report.findings] == [
        (name, "description, paragraph 2") for name in ("D4", "D4.2", "D4.3")
    ]
    assert [document[each.places[0].start : each.places[0].end] for each in report.findings] == [
        "$90",
        "11 pm",
        "Loma Alta",
    ]


def padded(text, length=140):
    return text.ljust(length, ".")


@pytest.mark.parametrize(
    ("lang", "field", "right", "wrong", "severity"),
    [
        ("en", "meta_title", "Lunch for less", "30% off lunch", "P0"),
        ("es", "meta_title", "20% de descuento", "2x1 en comidas", "P0"),
        ("en", "meta_title", padded("Lunch", 60), padded("Lunch", 61), "P1"),
        ("es", "meta_title", padded("Menú", 60), padded("Menú", 61), "P1"),
        ("en", "meta_description", padded("Book now", 130), padded("Book now", 129), "P1"),
        ("es", "meta_description", padded("Reserva ya", 155), padded("Reserva ya", 156), "P1"),
        ("en", "meta_description", padded("Claim a lunch"), padded("A bookish lunch"), "P1"),
        ("es", "meta_description", padded("Obtén tu comida"), padded("Una comida con ventana"), "P1"),
        ("en", "meta_description", padded("Book a fine lunch"), padded("Book with your INE"), "P0"),
        ("en", "meta_title", "Lunch for locals", "Lunch with a driver’s license", "P0"),
        ("es", "meta_description", padded("Ven al cine"), padded("Ven con tu pasaporte"), "P0"),
        ("en", "meta_description", padded("Save 20%"), padded("Save on bills of $300"), "P0"),
        ("es", "meta_title", "Comida para 6", "Comida por 300 pesos", "P0"),
    ],
)
def test_d5_the_meta_fields(lang, field, right, wrong, severity):
    assert severities("D5", lang, field, right) == []
    assert severities("D5", lang, field, wrong) == [severity]


def test_d5_skips_empty_fields():
    report = checked({"title": PAGE["en"]["title"], "meta_title": "", "meta_description": None})
    assert report.decision == "ship"
    assert [row.status for row in report.profile.checks] == ["PASS", "PASS", "PASS", "SKIPPED", "SKIPPED"]


@pytest.mark.parametrize(
    "page",
    [
        {"titleEn": TITLE, "metaTitleEn": "30% off"},
        {"title": {"en": TITLE}, "seo": {"title": {"en": "30% off"}}},
        {"deal": {"title": TITLE, "meta": {"title": "30% off"}}},
        {"title": TITLE, "meta_title": "30% off", "photos": [{"title": "Mole"}]},
    ],
)  # fmt: skip
def test_fields_are_found_however_they_are_laid_out(page):
    assert [(each.id, each.severity) for each in checked(page).findings] == [("D5", "P0")]


@pytest.mark.parametrize("page", [TITLE, {"en": PAGE["en"], "es": PAGE["es"] | {"title": ""}}])
def test_a_missing_title_fails(page):
    assert [(each.id, each.severity) for each in checked(page).findings] == [("D1", "P0")]


@pytest.mark.parametrize(
    ("key", "check"), [("discount_value", "D1"), ("business_name", "D2"), ("access", "D3")]
)
def test_what_the_record_does_not_say_is_unchecked(key, check):
    report = checked({"title": PAGE["en"]["title"]}, RECORD | {key: None})
    assert report.decision == "incomplete"
    assert [row.id for row in report.profile.checks if row.status == "UNCHECKED"] == [check]


def test_another_language_is_unchecked():
    report = checked({"fr": {"title": "20% chez Fonda Tres Garzas", "description": "Ouvert le dimanche."}})
    assert [row.id for row in report.profile.checks if row.status == "UNCHECKED"] == ["D3", "D4"]


def test_it_takes_exactly_one_record():
    content = Content.of(PAGE)
    with pytest.raises(InputError, match="one record, and has none"):
        apply_profile(DEAL, content, blank_report(content))
    with pytest.raises(InputError, match="one record, and has several"):
        checked(PAGE, [RECORD, RECORD | {"access": "EVERYONE"}])


def resaved(document, change):
    if isinstance(document, dict):
        return {key: resaved(value, change) for key, value in document.items()}
    return change(document) if isinstance(document, str) else document


@pytest.mark.parametrize(
    "change",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" de ", " de\n").replace(" to ", "\nto "),
        lambda text: text.replace("'", "’"),
    ],
    ids=["decomposed", "no-break spaces", "crlf", "wrapped", "curly"],
)
def test_the_findings_are_the_same_however_the_text_was_typed(change):
    def findings(page, record=RECORD):
        return [(each.id, each.severity, each.location) for each in checked(page, record).findings]

    wrong = {
        "en": PAGE["en"] | {"meta_title": "Show your driver's licence"},
        "es": PAGE["es"] | {"meta_title": "Trae identificación oficial", "booking_text": "Válido el sábado."},
    }
    assert len(findings(wrong)) == 3
    for page in (PAGE, wrong):
        assert findings(resaved(page, change)) == findings(page, resaved(RECORD, change)) == findings(page)
