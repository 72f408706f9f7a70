import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.text.folding import fold_text
from claimflow.text.sentences import sentences, statements

ABBREVIATED = "As Fig. 3 of Example et al. (2024) shows, it gains 2.5x w.r.t. Brindle vs. Quillon"


def test_an_abbreviation_ends_no_sentence():
    assert list(sentences(f"{ABBREVIATED}. It is small.")) == [f"{ABBREVIATED}.", "It is small."]
    assert [piece for _, piece in statements(f"{ABBREVIATED}. ok")] == [ABBREVIATED, " ok"]


def test_after_a_number_only_a_unit_ends_a_sentence():
    assert sentences("Loss is 0.2 vs. 0.3 in 5 s. It holds.") == [
        "Loss is 0.2 vs. 0.3 in 5 s.",
        "It holds.",
    ]


def test_a_word_that_ends_like_an_abbreviation_does():
    assert list(sentences("It is optimal. Set the config. Run.")) == [
        "It is optimal.",
        "Set the config.",
        "Run.",
    ]


@pytest.mark.parametrize("mark", ["; ", "；", "\n", ". "])
def test_notes_are_cut_where_prose_is_not(mark):
    text = f"one is 90 ms{mark}another is 50 ms"
    assert [piece.strip() for _, piece in statements(fold_text(text))] == [
        "one is 90 ms",
        "another is 50 ms",
    ]
    assert list(sentences(text)) == [text]


@settings(derandomize=True, deadline=None)
@given(st.text(alphabet="aAl vs.!?;。？\n3中"))
def test_no_word_is_lost_and_offsets_are_true(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
    assert all(text.startswith(piece, start) for start, piece in statements(text))
    assert sum(piece.count("3") for _, piece in statements(text)) == text.count("3")
