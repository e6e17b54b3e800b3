"""What leaves the machine when a document mixes private and public claims."""

import json

import pytest
from loopback import user_text
from sample_brain import explained, levels, write_brain
from scripted_model import UNSUPPORTED, Fact, ScriptedModel, number, supported

pytestmark = pytest.mark.large_model

PUBLIC = "The Skerrow Lighthouse is 41 metres tall."
NOTES = {
    "notes/walk.md": "The Vell Bridge opened in 1950.\n\nDara Quillfeather rang about Zedwick Ltd.\n",
}
SOURCE = {"name": "call", "text": "Ottoline Brack said that the kestrelbase project is late."}
TABLE = {"name": "clients", "csv": "client,fee\nSummit,400\nGorse Holdings,300\n"}


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    return write_brain(tmp_path_factory.mktemp("brain"), NOTES)


def assert_only_the_public_claim_left(web, report):
    assert report.claims[-1].level == 2, explained(report)
    assert [query.text for query in report.queries] == [
        "Skerrow Lighthouse 41 metres tall",
        "Skerrow Lighthouse tall",
    ]
    assert len(web.requests) == 3
    assert all("Skerrow" in request.path for request in web.requests)


@pytest.mark.parametrize(
    "private",
    [
        "Nerys Halloway founded Pellwick.",
        "Nerys visited the Quenby Zoo in 2024.",
        "Dara Quillfeather earns $90,000.",
        "Quillfeather earns $90,000.",
        "Zedwick Ltd is worth $4 million.",
        "Tarnwick is buying 'Zedwick' this year.",
        "Pellwick is buying Tarnwick, which has debts of $2 million.",
        "Pellwick has a new supplier. Tarnwick charges Pellwick $40. Tarnwick has debts of $2 million.",
        "Nerys Halloway founded Pellwick. She [met]({link}) Tarnwick in May. Tarnwick has debts.",
        "The Leeds office closed in March.",
        "Pellwick has 40 employees ([deck]({link})).",
        "Pellwick has 40 employees.[^1]\n\n[^1]: {link}",
    ],
)
def test_what_concerns_the_brain_stays(web, check, brain, private):
    text = private.format(link=web.url("post.test/gone/for-good"))
    assert_only_the_public_claim_left(web, check(f"{text}\n\n{PUBLIC}", brain=brain))


@pytest.mark.parametrize(
    ("private", "evidence"),
    [
        ("We sold 40 pumps to Tarnwick.", {}),
        ("Revenue fell 12% in Spain.", {}),
        ("Tarnwick pays us $40.", {}),
        ("I met Edda Mossbrook in 2024.", {}),
        ("Our supplier is Tarnwick. It has debts of $2 million. Margins fell 4%.", {}),
        ("## Our clients\n\nTarnwick pays $400.\n\n## Elsewhere", {}),
        ("Tarnwick signed Bluejay in May.", {"settings": {"private_names": ("bluejay",)}}),
        ("Ottoline Brack earns $90,000.", {"sources": SOURCE}),
        ("Tarnwick licensed kestrelbase in 2024.", {"sources": SOURCE}),
        ("Gorse Holdings was fined in 2024. Summit was sold in 2023.", {"tables": [TABLE]}),
        (
            "Ivo Tarrant was born in 1970.",
            {"edges": [{"source": "Ivo Tarrant", "type": "owns", "target": "Wick"}]},
        ),
    ],
)
def test_other_private_matters_stay(web, check, private, evidence):
    assert_only_the_public_claim_left(web, check(f"{private}\n\n{PUBLIC}", **evidence))


def test_the_web_wins_over_what_the_brain_merely_mentions(check, brain):
    report = check("The Vell Bridge opened in 1950.", brain=brain)
    assert (levels(report), report.claims[0].lane, report.hard_fails) == ([6], "web", 0), explained(report)
    assert "notes/walk.md" in report.findings[-1].problem


def test_a_name_can_be_declared_public(check):
    text, source = "Tarnwick makes folding kayaks.", {"name": "call", "text": "Tarnwick rang."}
    [withheld] = check(text, sources=source).claims
    assert (withheld.level, "not searched for" in withheld.notes[-1]) == (3, True)
    assert levels(check(text, {"public_names": ("Tarnwick",)}, sources=source)) == [2]


def test_a_private_claim_reaches_only_the_model(web, check, claude_server):
    private = "Ottoline Brack earns $90,000."

    def script(request):
        model, asked = ScriptedModel(), user_text(request)
        reading = supported(PUBLIC) if PUBLIC in str(json.loads(asked).get("evidence")) else UNSUPPORTED
        model.teach([Fact(private, [number("$90,000")]), Fact(PUBLIC, [number("41")], reading=reading)])
        return model.reply(asked, is_planning=False)

    claude_server.script = script
    assert_only_the_public_claim_left(web, check(f"{private}\n\n{PUBLIC}", engine="claude", sources=SOURCE))
    assert private in str(claude_server.requests)
    assert not any(
        word in str(request) for request in web.requests for word in ("Ottoline", "90,000", "dummy")
    )
