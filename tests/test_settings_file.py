import pytest

from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import Settings
from secondsource.settings_file import load_settings


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "drafts" / "june").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "drafts" / "june")
    return tmp_path


def test_no_file_means_the_defaults(project):
    assert load_settings() == Settings()


def test_the_nearest_file_above_counts(project):
    (project / "secondsource.toml").write_text('engine = "claude"')
    (project / "drafts" / "secondsource.toml").write_text('we = "Marlpit"\n[claude]\nbudget = 9')
    assert load_settings() == Settings(we="Marlpit", claude={"budget": 9})


def test_a_model_folder_is_relative_to_the_file(project):
    (project / "pipeline").mkdir()
    (project / "secondsource.toml").write_text('[models]\nspacy = "pipeline"\nentailment = "maker/model"')
    models = load_settings().models
    assert (models.spacy, models.entailment) == (str(project / "pipeline"), "maker/model")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('engin = "local"', "engin is not a known key. Did you mean engine?"),
        ("[claude]\nbugdet = 1", "claude.bugdet is not a known key. Did you mean claude.budget?"),
        ('model = "some-model"', "model should"),
        ("concurency = 2", "Did you mean model.concurrency?"),
        ('[claude]\nwe = "Marlpit"', "Did you mean we?"),
        ("[claude]\nxyz = 1", "The keys here are effort, budget"),
        ('engine = "other"', "engine is not valid. Input should be 'auto', 'local' or 'claude'."),
        ("[claude]\nbudget = 0", "claude.budget is not valid. Input should be greater than 0."),
        ('partial_relations = "advises"', "partial_relations should be a list."),
        ("engine = local", "is not valid TOML: Invalid value (at line 1"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file(project, content, message):
    (project / "secondsource.toml").write_text(content)
    with pytest.raises(InputError) as raised:
        load_settings()
    [line] = str(raised.value).splitlines()
    assert line.startswith(str(project / "secondsource.toml"))
    assert message in line


TYPED = 'we = "Café Marlpit"\n[tables.synonyms]\n"the “big” ones" = \'orders\'\n'


@pytest.mark.parametrize(
    "saved",
    [
        TYPED.encode("utf-8-sig"),
        TYPED.encode("utf-16"),
        TYPED.encode("cp1252"),
        TYPED.replace("\n", "\r\n").encode(),
        TYPED.replace("\n", "\r").encode(),
        TYPED.replace("é", "e\u0301").encode(),
        TYPED.replace(" ", "\u00a0").encode(),
        TYPED.replace('"Café Marlpit"', "“Café Marlpit”").replace("'orders'", "‘orders’").encode(),
    ],
)
def test_it_reads_the_same_however_it_was_saved(project, saved):
    (project / "secondsource.toml").write_bytes(saved)
    assert load_settings() == Settings(we="Café Marlpit", tables={"synonyms": {"the “big” ones": "orders"}})


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ("a = " + "[" * 5000 + "]" * 5000, "100 levels"),
        ("a = " + "[" * 150 + "]" * 150, "100 levels"),
        ("a." * 200_000 + "a = 1", "100 levels"),
        ("# remark\n" * 200_000, "1 MB"),
    ],
    ids=["very deep", "deep", "dotted", "large"],
)
def test_a_file_beyond_the_limits_is_refused(project, content, limit):
    (project / "secondsource.toml").write_text(content)
    with pytest.raises(InputError, match=f"secondsource.toml is over the limit of {limit}"):
        load_settings()
