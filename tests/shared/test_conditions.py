import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.conditions import has_variants, settings_in
from claimflow.quantities import load_vocabulary
from claimflow.quantities.grammar import parse
from claimflow.text.folding import fold


def found_in(text):
    plain = fold(text)
    return settings_in(plain, parse(plain, load_vocabulary()))


def exact(text):
    return {each.name: each.values[0] for each in found_in(text) if each.exact}


@pytest.mark.parametrize(
    "text",
    [
        "input/output 1024/256",
        "ISL/OSL = 1,024 / 256",
        "1024 input 256 output",
        "1024 in / 256 out",
        "input 1024 output 256",
        "1024-token prompts and 256 output tokens",
        "輸入 1024、輸出 256",
        "1024 进 256 出",
    ],
)
def test_a_pair_of_lengths_is_read_in_any_spelling(text):
    assert exact(text) == {"prompt_tokens": 1024, "output_tokens": 256}


def test_a_count_before_labelled_lengths_is_not_one_of_them():
    assert exact("concurrency 16 input 1024 output 256") == {
        "concurrency": 16,
        "prompt_tokens": 1024,
        "output_tokens": 256,
    }


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("10 calls a second", "arrival_rate"),
        ("context 128K", "prompt_tokens"),
        ("a warm cache", "prefix_cache"),
    ],
)
def test_a_vague_wording_sets_no_engine_up(text, name):
    assert [(each.name, each.exact) for each in found_in(text)] == [(name, False)]


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("prefix caching: on", True),
        ("前缀缓存已开启", True),
        ("with prefix caching off", False),
        ("prefix caching was not enabled", False),
        ("未开前缀缓存", False),
        ("prefix caching matters", None),
    ],
)
def test_the_state_of_the_prefix_cache(text, state):
    assert exact(text).get("prefix_cache") is state


@pytest.mark.parametrize(
    ("text", "gpu", "varies"),
    [
        ("on an h100", "H100", True),
        ("单卡V100", "V100", True),
        ("one A10G", "A10G", False),
        ("rtx4090", "RTX 4090", False),
        ("an RTX 4070 Ti Super", "RTX 4070 TI SUPER", False),
        ("an RTX 4090 Laptop GPU", "RTX 4090 LAPTOP", False),
        ("an RTX 4090 doubles it", "RTX 4090", False),
        ("an A6000", "A6000", False),
        ("GH200", "GH200", False),
    ],
)
def test_gpus_have_one_spelling(text, gpu, varies):
    assert exact(text)["gpu"] == gpu
    assert has_variants(gpu) is varies


WORDS = ["input", "output", "/", "512", "2k", "H100", "prefix cache", "off", "并发", "tokens", ","]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join))
def test_settings_are_in_order_and_within_the_text(text):
    found = found_in(text)
    assert [each.start for each in found] == sorted({each.start for each in found})
    assert all(0 <= each.start < each.end <= len(text) and each.values for each in found)


@pytest.mark.parametrize(
    ("text", "card"),
    [
        ("on a 4070", "RTX 4070"),
        ("two 4090 cards", "RTX 4090"),
        ("在 4090 上", "RTX 4090"),
        ("it gives 4090 tok/s", None),
    ],
)
def test_a_number_is_a_card_unless_it_is_a_figure(text, card):
    assert exact(text).get("gpu") == card


@pytest.mark.parametrize(
    ("text", "offered"),
    [("QPS 10", 10), ("TTFT is 80 ms at 8 req/s", 8), ("It serves 8 req/s within 80 ms", None)],
)
def test_an_offered_rate_is_told_from_one_that_is_reached(text, offered):
    assert exact(text).get("arrival_rate") == offered


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("on H100 with W4A16", {"gpu": "H100", "quantization": "W4A16"}),
        ("TP4 with IQ4_XS", {"gpus": 4, "quantization": "IQ4_XS"}),
        ("a single GPU with a single client", {"gpus": 1, "concurrency": 1}),
        ("80 ms at 120 QPM", {"arrival_rate": 2}),
    ],
)
def test_a_set_up_in_shorthand_or_in_words(text, settings):
    assert exact(text) == settings
