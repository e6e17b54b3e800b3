import pytest

from secondsource.agent.checks.profiles.applying import freshness_under
from secondsource.profile_files import load_profile, shipped_profiles
from secondsource.schemas.errors import InputError
from secondsource.schemas.freshness import FreshnessSettings

RULE = 'version = 1\n[rules.short]\nid = "L"\n'


def test_the_shipped_profiles():
    assert [load_profile(name).name for name in shipped_profiles()] == [
        "deal",
        "editorial",
        "guide",
        "refresh",
    ]


def test_a_profile_changes_adds_and_removes(tmp_path):
    (tmp_path / "base.toml").write_text('version = 1\nextends = "deal"\nrules.meta_title_length.max = 70')
    (tmp_path / "ours.toml").write_text(
        'version = 1\nextends = "base.toml"\nrules.locals = false\nchecks.D3 = false'
    )
    profile = load_profile(tmp_path / "ours.toml")
    assert (profile.name, profile.rules["meta_title_length"].max) == ("ours", 70)
    assert profile.rules.keys() == load_profile("deal").rules.keys() - {"locals"}


@pytest.mark.parametrize(
    ("name", "setting", "severity"),
    [("refresh", "P2", "P1"), ("refresh", "P0", "P0"), ("editorial", "P2", "P2")],
)
def test_a_profile_only_raises_the_severity_of_an_expired_figure(name, setting, severity):
    settings = FreshnessSettings(expired_severity=setting)
    assert freshness_under(load_profile(name), settings).expired_severity == severity


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = ", "not valid TOML"),
        ("version = 2", "version = 1"),
        ('version = 1\nextend = "deal"', "Did you mean extends?"),
        ('version = 1\nextends = "gide"', "Did you mean guide?"),
        ('version = 1\nextends = "ours.toml"', "extends itself"),
        ('version = 1\nrules.short = "yes"', "rules.short is not valid"),
        ('version = 1\nchecks.D9 = "Nothing"', "checks.D9 is the id of no rule"),
        (RULE + 'type = "lenght"', "Did you mean length?"),
        (RULE + 'type = "length"\nmaxx = 3', "rules.short.maxx is not a known key. Did you mean max?"),
        (RULE + 'type = "length"\nmin = 9\nmax = 3', "min no greater than max"),
        (RULE + 'type = "length"\nmax = 3\nfields = "title"', "rules.short.fields should be a list"),
        (RULE + 'type = "discount"', "rules.short.record is missing"),
        ('version = 1\nextends = "deal"\nrules.locals.iff.nonof = ["A"]', "Did you mean none_of?"),
        ('version = 1\nextends = "deal"\nrules.locals.fields = ["meta_titel"]', "Did you mean meta_title?"),
        ('version = 1\nextends = "guide"\nrules.embeds.id = "FC"', "standard findings"),
        (
            'version = 1\nextends = "guide"\nrules.embeds.url = "https://{id}/x"',
            "rules.embeds.url is not valid",
        ),
        ('version = 1\nextends = "guide"\nrules.embeds.id_pattern = "("', "id_pattern is not valid"),
        ('version = 1\nextends = "guide"\nrules.embeds.id_pattern = "(?=a)a"', "without look-around"),
        (RULE + 'type = "phrase"\nmust = "not_appear"\nphrases.en = ["!"]', "only letters and digits"),
        (RULE + 'type = "phrase"\nmust = "not_appear"\namounts = ["usd"]', "in capitals"),
        pytest.param("version = 1\n" + "#" * 1_000_000, "over the limit", id="large"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, text, message):
    (tmp_path / "ours.toml").write_text(text)
    with pytest.raises(InputError) as error:
        load_profile(str(tmp_path / "ours.toml"))
    assert message in str(error.value)
    assert "\n" not in str(error.value)
