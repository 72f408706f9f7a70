import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.matching.excerpts import excerpts
from claimflow.model import Status
from claimflow.records import SourceContent
from claimflow.text.sentences import LONGEST, sentences
from tests.readers import fiction
from tests.readers.fiction import ABSTRACT, FULL_TEXT, quotes, said


@pytest.mark.parametrize(
    "expected",
    [
        ["It is 2.4x faster.", "We release it."],
        ["Engines (e.g. Alpha) differ, as Example et al. (2031) show in Fig. 2.", "Why?"],
        ['They call it "warm."', "(2) It is not."],
        ["It runs on one GPU.", "vLLM does not."],
        ["它更快。", "代价是显存！", "值得吗"],
    ],
)
def test_text_is_cut_into_sentences(expected):
    assert list(sentences(" ".join(expected))) == expected


@given(st.lists(st.sampled_from([*"aA .。!)\n", "e.g.", "x" * 400, "vLLM"])).map("".join))
@settings(derandomize=True, deadline=None)
def test_sentences_are_verbatim_bounded_and_lose_nothing(text):
    found = list(sentences(text))
    assert all(sentence in text and 0 < len(sentence) <= LONGEST for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())


def test_a_sentence_that_the_body_repeats_stays_the_abstracts():
    (found,) = [each for each in excerpts(FULL_TEXT) if each.text == fiction.PROBLEM]
    assert found.locator == "abstract"


@pytest.mark.parametrize(
    ("statement", "closest"),
    [
        ("A router guesses the blocks that decoding needs.", fiction.ROUTER),
        ("用一个路由器预测下一步解码要读的块。", fiction.ROUTER),
        ("吞吐提高了，精度没有损失。", fiction.RESULT),
    ],
)
def test_without_a_model_the_closest_passage_comes_first(reader_with, statement, closest):
    verdict = reader_with().read(said(statement), ABSTRACT)
    assert (verdict.status, verdict.rule, verdict.suggestion) == (
        Status.NEEDS_REVIEW,
        "unread",
        None,
    )
    assert quotes(verdict)[0] == closest
    assert not verdict.provisional


def test_the_full_text_is_searched_once_it_is_there(reader_with):
    reader, statement = reader_with(), said("路由器是离线训练的。")
    assert fiction.TRAINING not in quotes(reader.read(statement, ABSTRACT))
    first = reader.read(statement, FULL_TEXT).evidence[0]
    assert (first.quote, first.locator, first.digest) == (fiction.TRAINING, "§3 Design", "d1")


def test_with_no_term_in_common_the_opening_is_shown(reader_with):
    page = SourceContent(source="https://example.org/post", document=fiction.BODY)
    verdict = reader_with().read(said("今天下雨。"), page)
    assert quotes(verdict)[0] == fiction.PROBLEM
    assert "no passage" in verdict.reason
