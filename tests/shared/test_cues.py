import json

import pytest

from claimflow.cues import Cues, _lists, any_of
from tests.support import cli

BRIEF = """# Monday
## Gremlins
- The vendor's planner is a bit wobbly.
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was PINNED.", True),
        ("我们pin了版本", True),
        ("已锁定版本", True),
        ("spinning", False),
        ("pinion", False),
        ("level P1", True),
        ("level P10", False),
        ("a P1x", False),
    ],
)
def test_a_wording_matches_whole_latin_words_and_numbers(text, expected):
    assert bool(any_of("pin(ned)?", "锁定", "P1").search(text)) is expected


def test_a_word_character_does_not_run_on_into_chinese():
    assert any_of(r"upgrad\w+").search("upgraded之后")[0] == "upgraded"


def test_an_empty_list_matches_nothing():
    assert any_of().search("pin it, then upgrade") is None


def test_wordings_are_found_beside_a_position():
    cues, text = Cues("briefs"), "todo to the 7-summary"
    number = text.index("7")
    assert cues.precedes("plans", text, number, between=any_of("to", "the"))
    assert not cues.precedes("plans", text, number)
    assert cues.follows("findings", text, number + 1)
    assert not cues.follows("findings", text, number)
    assert (cues.last_end("plans", text), cues.last_end("opinions", text)) == (4, -1)
    assert Cues("risk").said("levels", "a low risk") == ["low"]


def verify(tmp_path, monkeypatch, cues):
    """A user's wordings are read when a process starts."""
    (tmp_path / "cues.toml").write_text(cues)
    (tmp_path / "brief.md").write_text(BRIEF)
    monkeypatch.setenv("CLAIMFLOW_CUES", str(tmp_path / "cues.toml"))
    return cli("verify", tmp_path / "brief.md", "--offline", "--format", "json")


@pytest.mark.slow
def test_wordings_extend_the_lists(tmp_path, monkeypatch):
    def kinds(cues):
        (brief,) = json.loads(verify(tmp_path, monkeypatch, cues).stdout)["briefs"]
        return [flag["kind"] for flag in brief["flags"]]

    assert kinds("") == []
    added = 'briefs.doubts.of_claims = ["Gremlin"]\nflag_kinds.maturity.strong = ["a bit wobbly"]'
    assert kinds(added) == ["maturity"]


@pytest.mark.parametrize(
    ("cues", "cause"),
    [
        ('briefs.plan = ["x"]', "no list of wordings called briefs.plan"),
        ('briefs.plans = "x"', "briefs.plans must be a list of words"),
        ('brief.plans = ["x"]', "[brief] is none of briefs"),
    ],
)
@pytest.mark.slow
def test_a_mistake_is_named(tmp_path, monkeypatch, cues, cause):
    done = verify(tmp_path, monkeypatch, cues)
    assert done.returncode == 2
    assert cause in done.stderr and "Traceback" not in done.stderr


def test_a_single_letter_has_no_plural():
    assert Cues("briefs").says("first_person", "so i ran it")
    assert not Cues("briefs").says("first_person", "it is fast at i/o")


def test_a_list_includes_the_words_of_the_grammar():
    assert Cues("briefs").precedes("baselines", "比起")
    assert Cues("conditions").says("name.gpu", "on MI325X")


def test_a_list_is_extended_under_its_former_name(tmp_path, monkeypatch):
    (tmp_path / "cues.toml").write_text('planning.load.before = ["barrage"]')
    monkeypatch.setenv("CLAIMFLOW_CUES", str(tmp_path / "cues.toml"))
    assert "barrage" in _lists.__wrapped__("conditions")["load"]["before"]
    assert "load" not in _lists.__wrapped__("planning")


def test_a_table_is_extended_under_both_of_its_names(tmp_path, monkeypatch):
    added = 'planning.load.before = ["barrage"]\nconditions.load.at = ["amid"]'
    (tmp_path / "cues.toml").write_text(added)
    monkeypatch.setenv("CLAIMFLOW_CUES", str(tmp_path / "cues.toml"))
    load = _lists.__wrapped__("conditions")["load"]
    assert (load["before"][-1], load["at"][-1]) == ("barrage", "amid")
