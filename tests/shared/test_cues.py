import pytest

from claimflow.cues import Cues

CUES = Cues("tests", "shared/cues.toml")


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
    assert CUES.says("advice.hold", text) is expected


def test_a_word_character_does_not_run_on_into_chinese():
    assert CUES.pattern("advice.move").search("upgraded之后")[0] == "upgraded"


def test_an_empty_list_matches_nothing():
    assert CUES.said("advice", "pin it, then upgrade") == ["hold", "move"]


def test_wordings_are_found_beside_a_position():
    text = "pin to the 7-upgrade"
    number = text.index("7")
    assert CUES.precedes("advice.hold", text, number, between=CUES.pattern("link.filler"))
    assert not CUES.precedes("advice.hold", text, number)
    assert CUES.follows("advice.move", text, number + 1)
    assert not CUES.follows("advice.move", text, number)
    assert CUES.last_end("link.filler", text) == number - 1
    assert CUES.last_end("advice.none", text) == -1
