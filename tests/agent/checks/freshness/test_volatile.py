from datetime import date
from decimal import Decimal

import pytest

from secondsource.agent.checks.freshness.volatile import content_words, find_volatile

TODAY = date(2026, 6, 1)


@pytest.mark.parametrize(
    ("text", "metrics"),
    [
        ("Tarn has 4.2k GitHub stars", ["stars"]),
        ("Tarn has 2019 stars", ["stars"]),
        ("Tarn, released in 2019, has over 4,000 stars and 310 forks", ["stars", "forks"]),
        ("Tarn has reached 4,000 stars", ["stars"]),
        ("Tarn has 8 stars on GitHub", ["stars"]),
        ("Tarn has been starred 4,200 times", ["stars"]),
        ("Tarn is currently at v2.3.1", ["version"]),
        ("Tarn scored 81% on Gristmill", ["benchmark"]),
        ("Tarn has 2M downloads in the last 30 days", ["downloads a month"]),
        ("Tarn stars: 4,200", ["stars"]),
        ("Tarn's star count is 4,200", ["stars"]),
        ("Tarn has 90,000 weekly downloads", ["downloads a week"]),
        ("Tarn is downloaded 2 million times a month", ["downloads a month"]),
        ("Tarn has 1M downloads and 300 daily installs", ["downloads", "downloads a day"]),
        ("Ann has 12,000 Mastodon followers", ["followers"]),
        ("The latest stable version of Tarn is 2.3.1", ["version"]),
        ("v2.3 is the latest release of Tarn", ["version"]),
        ("Tarn's newest release, 2024.1.2, is small", ["version"]),
        ("Tarn scores 81.5% on Gristmill", ["benchmark"]),
        ("Tarn is used by Marlpit", ["used_by"]),
        ("Ann is affiliated with Ostrey College", ["affiliation"]),
        ("Ann has been Norvane's CEO since 2020", ["role"]),
        ("Norvane was co-founded by Ann", ["role"]),
        ("As of March 2025, Tarn had 4,200 stars", ["stars"]),
    ],
)
def test_what_drifts(text, metrics):
    assert [volatile.metric for volatile in find_volatile(text, TODAY, "en")] == metrics


@pytest.mark.parametrize(
    "text",
    [
        "Crumb has 4.5 stars",
        "Crumb is a five-star hotel",
        "The chef holds 14 Michelin stars",
        "The flag has 50 stars",
        "The 1999 comedy stars Ann Reeve",
        "Tarn had 4,200 stars",
        "In 2021, Tarn has 900 stars",
        "Tarn gained 300 stars last week",
        "Tarn does not have 5,000 stars",
        "Ann founded Norvane in 2019",
        "Ann is the former CEO of Norvane",
        "Tarn 2.3.1 fixes a leak",
        "The latest version of Tarn supports Python 3.12",
        "The latest version of Tarn is compatible with Python 3.12",
        "The latest version of the contract is 2.1",
        "The benchmark interest rate is 4%",
        "The current release is 3.5 GB",
        "Tarn has 900 downloads in Germany",
        "Revenue is $4.2M",
    ],
)
def test_what_does_not(text):
    assert find_volatile(text, TODAY, "en") == []


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("Tarn has 4,200 stars and 310 forks", ["Tarn", "Tarn"]),
        ("Tarn has 4,200 stars, against Welk's 90 stars", ["Tarn", "against Welk"]),
        ("Unlike Tarn, Welk has 90 stars", ["Welk"]),
        ("Welk, a rival of Tarn, has 90 stars", ["Welk"]),
        ("Tarn's rival Welk has 90 stars", ["rival Welk"]),
    ],
)
def test_whose_count_it_is(text, subjects):
    volatiles = find_volatile(text, TODAY, "en")
    assert [" ".join(content_words(volatile.subject_in(text))) for volatile in volatiles] == subjects


def test_spanish_figures_are_read_as_spanish():
    (volatile,) = find_volatile("Tarn tiene 4.200 estrellas", TODAY, "es")
    assert volatile.covers(Decimal(4200))


@pytest.mark.parametrize(
    ("stated", "current", "holds"),
    [
        ("2.3", "2.3.1", True),
        ("2.x", "2.9.0", True),
        ("2.3.0", "2.3", True),
        ("2.3", "2.30.0", False),
        ("2.3.1", "2.3.2", False),
        ("2.3.1rc1", "2.3.1", False),
    ],
)
def test_a_version_holds_at_its_stated_precision(stated, current, holds):
    (volatile,) = find_volatile(f"The latest version of Tarn is {stated}.", TODAY, "en")
    assert volatile.covers(current) is holds
