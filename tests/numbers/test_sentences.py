import pytest

from claimflow.quantities.grammar import parse
from tests.numbers.judging import VOCABULARY


def results(text):
    return [quantity for quantity in parse(text, VOCABULARY) if not quantity.setting]


@pytest.mark.parametrize(
    ("text", "metrics"),
    [
        ("cuts TTFT by 30% and raises throughput by 12%", ["ttft", "throughput"]),
        ("30% less memory with 2% lower accuracy", ["memory", "accuracy"]),
        ("cuts TTFT and TPOT by 30% and 12%, respectively", ["ttft", "tpot"]),
        ("显存和延迟分别降低 30% 和 12%", ["memory", "latency"]),
        ("2× higher throughput than vLLM and 3× than TGI", ["throughput", "throughput"]),
        ("TTFT：vLLM 90ms，SGLang 70ms。", ["ttft", "ttft"]),
        ("gives 2× on memory-bound kernels", [None]),
        ("We define block sparsity (BS). It reaches 60% BS.", ["sparsity"]),
    ],
)
def test_each_amount_gets_its_metric(text, metrics):
    assert [quantity.metric for quantity in results(text)] == metrics


@pytest.mark.parametrize(
    ("text", "direction", "sense", "qualifier"),
    [
        ("reduces latency by up to 30%", "down", "change", "up_to"),
        ("延迟平均降低 30%", "down", "change", "average"),
        ("吞吐提升 30% 以上", "better", "change", "at_least"),
        ("throughput is about 30% higher than vLLM's", "up", "change", "about"),
        ("keeps 30% of the cache", None, "share", None),
        ("显存降到原来的 30%", "down", "share", None),
        ("an error of less than 30%", None, "level", "at_most"),
    ],
)
def test_the_words_beside_an_amount(text, direction, sense, qualifier):
    (quantity,) = results(text)
    assert (quantity.direction, quantity.sense, quantity.qualifier) == (direction, sense, qualifier)


@pytest.mark.parametrize(
    "text", ["On H100, decoding is 2× faster than vLLM.", "在 H100 上，解码比 vLLM 快 2 倍。"]
)
def test_both_languages_give_the_same_parts(text):
    (quantity,) = results(text)
    assert (quantity.metric, quantity.baseline, quantity.condition) == ("speed", {"vllm"}, {"h100"})
    assert "decode" in quantity.subject


def test_a_closing_baseline_holds_for_the_whole_list():
    first, second = results("It gives 2× throughput and 30% less memory compared to SGLang.")
    assert first.baseline == second.baseline == {"sglang"}


def test_concurrency_is_a_result_and_a_count_of_slots_a_setting():
    slots, streams = parse("With four slots, it decodes 4 streams at once.", VOCABULARY)
    assert (slots.setting, streams.setting, streams.metric) == (True, False, "concurrency")
