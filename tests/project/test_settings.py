import pytest

from claimflow.errors import InputError
from claimflow.settings import as_variables, load_settings


@pytest.fixture
def save(home):
    home.mkdir()
    return lambda text, encoding="utf-8": (home / "claimflow.toml").write_text(text, encoding)


def test_flags_then_variables_then_the_file(save, monkeypatch):
    save("http_retries = 1\nrecheck_days = 1\njob_attempts = 1")
    monkeypatch.setenv("CLAIMFLOW_HTTP_RETRIES", "2")
    monkeypatch.setenv("CLAIMFLOW_RECHECK_DAYS", "2")
    settings = load_settings(http_retries=3, recheck_days=None)
    assert (settings.http_retries, settings.recheck_days, settings.job_attempts) == (3, 2, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_the_file_as_people_save_it(save, home, encoding):
    save('# 本地论文库的位置\r\nsources = ["论文"]\r\n', encoding)
    assert load_settings().sources == [home / "论文"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ofline = true", "did you mean offline"),
        ("http_retries = -1", "http_retries: .* greater than or equal to 0"),
        ("llm_url = 'arxiv.org'", "starts with http"),
        ("sources = ['~nosuchuser/x']", "~nosuchuser/x: no such home folder"),
        ("offline = ", "not valid TOML"),
        ("home = 'elsewhere'", "set CLAIMFLOW_HOME"),
    ],
)
def test_a_bad_file_names_the_cause(save, text, message):
    save(text)
    with pytest.raises(InputError, match=message):
        load_settings()


@pytest.mark.parametrize("name", ["sources", "home"])
def test_a_path_in_the_home_of_an_unknown_user(name):
    with pytest.raises(InputError, match="~nosuchuser/x: no such home folder"):
        load_settings(**{name: "~nosuchuser/x"})


def test_a_misspelt_variable_suggests_the_right_one(monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_FETCH_PAGE", "false")
    with pytest.raises(InputError, match="did you mean CLAIMFLOW_FETCH_PAGES"):
        load_settings()


def test_settings_reach_another_process_whole(monkeypatch, tmp_path):
    given = load_settings(
        sources=["a, b", "c"], offline=True, llm_key="secret", series={"*/a/*": "a"}, inbox="in"
    )
    for name, value in as_variables(given).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    assert load_settings() == given
    assert "secret" not in repr(given)


def test_another_process_finds_files_that_were_named_from_here(tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLAIMFLOW_CUES", "cues.toml")
    variables = as_variables(load_settings(nli_model="model", embedding_model="hub/name"))
    assert variables["CLAIMFLOW_CUES"] == str(tmp_path / "cues.toml")
    assert variables["CLAIMFLOW_NLI_MODEL"] == str(tmp_path / "model")
    assert variables["CLAIMFLOW_EMBEDDING_MODEL"] == "hub/name"
