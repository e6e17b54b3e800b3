import pytest

from secondsource.schemas.settings import WebSettings
from secondsource.tools.web.links import find_links
from secondsource.tools.web.sites import Sites

SITES = Sites(
    WebSettings(
        ranks={"journalism": ("parish.test", "community.town.test"), "social": ("blogs.reuters.com",)},
        owners={"Tarn Works": ("tarn.test", "tarnshop.test")},
    )
)
ARCHIVE = "web.archive.org/web/20200101000000id_/https://"


@pytest.mark.parametrize(
    ("address", "rank"),
    [
        ("www.sec.gov/filing", "primary"),
        ("pubmed.ncbi.nlm.nih.gov/1", "research"),
        ("es.wikipedia.org/wiki/Faro", "wikipedia"),
        ("en.wikipedia.org/wiki/User_talk%3AAnn", "social"),
        ("wikipedia.org.other.test/wiki/Faro", "unranked"),
        ("notreuters.com/a", "unranked"),
        ("news.parish.test/a", "journalism"),
        ("parish.test/forum/1", "social"),
        ("forum.parish.test/1", "social"),
        ("community.town.test/a", "journalism"),
        ("blogs.reuters.com/a", "social"),
        (f"{ARCHIVE}reuters.com/a", "archive"),
        (f"{ARCHIVE}reddit.com/r/a", "social"),
        ("other.test/web/2020/https://sec.gov/", "unranked"),
    ],
)
def test_ranks(address, rank):
    assert SITES.rank(f"https://{address}") == rank


def test_an_owners_site_is_primary_only_about_its_owner():
    assert SITES.rank("https://tarn.test/", "Tarn Works makes boats.") == "primary"
    assert SITES.rank("https://tarn.test/", "Its rival sank.") == "unranked"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("a.paper.co.uk", "b.paper.co.uk", True),
        ("paper.co.uk", "rival.co.uk", False),
        ("tarn.test", "www.tarnshop.test", True),
        ("bbc.com", f"{ARCHIVE}bbc.co.uk/a", True),
        ("ann.github.io", "bob.github.io", True),
    ],
)
def test_owners(one, other, same):
    assert (SITES.owner(f"https://{one}") == SITES.owner(f"https://{other}")) is same


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See http://a.test/x.", ["http://a.test/x"]),
        (
            "[It](http://a.test/M_(planet)#top) is (http://b.test/?a=1&amp;b=2).",
            ["http://a.test/M_(planet)", "http://b.test/?a=1&b=2"],
        ),
        ("`http://a.test` <!-- http://b.test --> ![x](http://c.test/x.png)\n\n```\nhttp://d.test\n```", []),
    ],
)
def test_written_links(text, found):
    assert [link.url for link in find_links(text)] == found


@pytest.mark.parametrize(
    ("marker", "definition"), [("[^a]", "[^a]: Title,"), ("[2]", "2. Title,"), ("[ref]", "[ref]:")]
)
def test_a_marker_stands_for_its_link(marker, definition):
    text = f"It [opened]{marker}.\n\n{definition} http://a.test/x"
    places = [(link.url, text[link.start : link.end]) for link in find_links(text)]
    assert places == [("http://a.test/x", marker), ("http://a.test/x", "http://a.test/x")]
