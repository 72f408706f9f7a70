import pytest

from claimflow.errors import InputError
from claimflow.quantities import load_vocabulary
from claimflow.quantities.grammar import parse
from tests.numbers.judging import VOCABULARY


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("prefill time-to-first-token", "预填充首字延迟"),
        ("quantized weights", "量化权重"),
        ("GPU throughput", "顯卡吞吐量"),
        ("Llama-3.1-8B", "Llama 3.1 8B"),
    ],
)
def test_terms_are_the_same_in_both_languages(english, chinese):
    assert VOCABULARY.terms(english) == VOCABULARY.terms(chinese) != frozenset()


def test_metrics_have_families_and_polarity():
    assert VOCABULARY.related("ttft", "speed")
    assert not VOCABULARY.related("ttft", "tpot")
    assert [VOCABULARY.polarity(m) for m in ("ttft", "throughput", "sparsity")] == [-1, 1, 0]


def test_every_listed_term_exists():
    known = {term for entry in VOCABULARY.entries.values() for term in entry.terms}
    assert VOCABULARY.contrasts.keys() | VOCABULARY.things | VOCABULARY.vague <= known


def test_a_user_file_adds_a_metric(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        '[metrics.wake]\nwithin = ["latency"]\nwords = ["wake lag", "唤醒滞后"]', "utf-8"
    )
    vocabulary = load_vocabulary([path])
    assert parse("唤醒滞后降低 30%", vocabulary)[0].metric == "wake"
    assert vocabulary.polarity("wake") == -1
    assert "wake" not in VOCABULARY.metric_table


def test_an_edited_file_is_read_again(tmp_path):
    path = tmp_path / "mine.toml"
    for word in ("鼹鼠", "獾"):
        path.write_text(f'[terms]\nmole = ["{word}"]', "utf-8")
        assert load_vocabulary([path]).terms(word) == {"mole"}


def test_metrics_within_each_other_load(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('[metrics.a]\nwithin = ["b"]\n[metrics.b]\nwithin = ["a"]')
    assert load_vocabulary([path]).related("a", "b")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("[terms", "not valid TOML"),
        ('[terms]\nmole = "x"', "terms.mole"),
        ('[cues]\nsideways = ["x"]', "cues.sideways"),
        ('[metrics.a]\nwithin = ["nothing"]', "no metric 'nothing'"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, content, cause):
    path = tmp_path / "mine.toml"
    if content:
        path.write_text(content)
    with pytest.raises(InputError, match=cause) as raised:
        load_vocabulary([path])
    assert str(path) in str(raised.value)
    assert "\n" not in str(raised.value)
