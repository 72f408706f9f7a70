import pytest

from claimflow.quantities import in_context
from claimflow.quantities.grammar import parse
from claimflow.text.folding import fold
from tests.numbers.judging import VOCABULARY


@pytest.mark.parametrize(
    ("text", "span", "value", "dimension"),
    [
        ("gains 12.5%", "12.5%", 12.5, "percent"),
        ("提升１２．５％", "１２．５％", 12.5, "percent"),
        ("吞吐３，２００ tokens/s", "３，２００ tokens/s", 3200, "token_rate"),
        ("takes 40\xa0ms", "40\xa0ms", 0.04, "time"),
        ("is **2.5×** faster", "2.5×", 2.5, "ratio"),
        (r"saves 31\% of it", r"31\%", 31, "percent"),
        (r"is \textbf{3.1}$\times$ faster", r"3.1}$\times", 3.1, "ratio"),
        (r"faster by $\times$1.7 here", r"\times$1.7", 1.7, "ratio"),
        (r"has $4{,}096$ slots", "4{,}096", 4096, "number"),
        (r"a $10^4\times$ gain", r"10^4\times", 1e4, "ratio"),
        (r"costs \$2.5M a year", r"\$2.5M", 2.5e6, "money"),
        ("a rate of 2.5E-04", "2.5E-04", 2.5e-4, "number"),
        ("needs 4.2·10^18 FLOPs", "4.2·10^18", 4.2e18, "number"),
        ("−17.5% FLOPs", "−17.5%", 17.5, "percent"),
        ("1,300万 tokens", "1,300万", 1.3e7, "number"),
        ("節省 45 萬美元", "45 萬美元", 4.5e5, "money"),
        ("三百二十个样本", "三百二十", 320, "number"),
        ("加速二点五倍", "二点五倍", 2.5, "ratio"),
        ("降低三成", "三成", 30, "percent"),
        ("降低七成五", "七成五", 75, "percent"),
        ("降低百分之十八", "百分之十八", 18, "percent"),
        ("只有原来的五分之一", "五分之一", 20, "percent"),
        ("显存减半", "减半", 50, "percent"),
        ("吞吐翻倍", "翻倍", 2, "ratio"),
        ("吞吐提升一倍", "一倍", 2, "ratio"),
        ("快两个数量级", "两个数量级", 100, "ratio"),
        ("高 3.2 个百分点", "3.2 个百分点", 3.2, "points"),
        ("每秒处理 900 个请求", "900 个请求", 900, "request_rate"),
        ("每秒 35 tok", "35 tok", 35, "token_rate"),
        ("35 次查询/秒", "35 次查询/秒", 35, "request_rate"),
        ("30 帧/分钟", "30 帧/分钟", 0.5, "frame_rate"),
        ("30 frames per minute", "30 frames per minute", 0.5, "frame_rate"),
        ("每秒 30 帧", "30 帧", 30, "frame_rate"),
        ("twenty-four layers", "twenty-four", 24, "number"),
        ("a sixfold gain", "sixfold", 6, "ratio"),
        ("by a factor of 7", "7", 7, "ratio"),
        ("three-quarters of the cache", "three-quarters", 75, "percent"),
        ("it triples throughput", "triples", 3, "ratio"),
        ("a 13-billion-parameter model", "13-billion", 1.3e10, "number"),
        ("3-bit weights", "3-bit", 3, "bits"),
        ("on 8×H100", "8×", 8, "number"),
        ("moves 1.5 GB/s", "1.5 GB/s", 1.5e9, "bandwidth"),
    ],
)
def test_an_amount_is_read(text, span, value, dimension):
    (quantity,) = parse(text, VOCABULARY)
    assert (quantity.text, quantity.dimension) == (span, dimension)
    assert quantity.value == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    [
        "Aster3.5-27B on an RTX 4090 and an H100",
        "Llama 3.2 with CUDA 12.4, v0.9.1 and 1.2.3",
        "arXiv 2612.90001v2 at https://example.org/a/12",
        "on 2026-03-04 at 09:30, or 2026年3月4日",
        "see Table 4, §3.2, 第3节 and [12]",
        "W4A16, top-5, P99, 3D, 2nd, 224x224",
        "double buffering in half-precision",
        "一个统一的方法，十分有效",
    ],
)
def test_digits_that_are_no_quantity_are_skipped(text):
    assert parse(text, VOCABULARY) == []


@pytest.mark.parametrize(
    "text",
    ["1.5–2.5×", "1.5x to 2.5x", r"$1.5\sim2.5\times$", "1.5--2.5 times", "1.5 至 2.5 倍"],
)
def test_a_range_is_one_quantity(text):
    (quantity,) = parse(text, VOCABULARY)
    assert (quantity.value, quantity.high, quantity.dimension) == (1.5, 2.5, "ratio")


@pytest.mark.parametrize(
    "text", ["from 20 to 35 ms", "20ms → 35ms", "从 20 毫秒升至 35 毫秒", "35 ms versus 20"]
)
def test_a_pair_links_its_ends(text):
    start, end = sorted(parse(text, VOCABULARY), key=lambda quantity: quantity.value)
    assert start.is_baseline
    assert end.baseline_value == start
    assert (start.value, end.value) == pytest.approx((0.02, 0.035))


def test_precision_gives_the_rounding_interval():
    (quantity,) = parse("1.20 s", VOCABULARY)
    assert quantity.interval == pytest.approx((1.195, 1.205))


def test_a_chinese_comma_does_not_join_two_numbers():
    assert [q.value for q in parse("批大小为 8，128 个请求", VOCABULARY)] == [8, 128]


def test_folding_keeps_the_length():
    assert fold("延遲　－３％。") == "延迟 -3%。"


def test_a_cell_takes_unit_and_metric_from_its_header():
    (cell,) = parse("42", VOCABULARY)
    placed = in_context(cell, ["TTFT (ms)", "vLLM"], VOCABULARY)
    assert (placed.value, placed.metric, placed.names) == (0.042, "ttft", {"vllm"})


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("400 Gb/s", "50 GB/s"),
        ("400 Gbps", "50 GBps"),
        ("50 gb/s", "50 GB/s"),
        ("2 MWh", "2000 kWh"),
    ],
)
def test_case_tells_bits_from_bytes_and_mega_from_milli(text, same):
    (one,), (other,) = parse(text, VOCABULARY), parse(same, VOCABULARY)
    assert one.key == other.key


def test_chinese_negations_are_read():
    (bound,) = parse("没有模型超过 70%", VOCABULARY)
    assert "at_least" not in bound.explicit
    (result,) = parse("无需微调即可达到 70% 的准确率", VOCABULARY)
    assert result.lacking


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("one hundred and twenty tasks", [120]),
        ("two hundred fifty-six requests", [256]),
        ("one hundred thousand requests", [100_000]),
        ("one hundred tasks and twenty models", [100, 20]),
        ("在一万五千个样本上评测", [15_000]),
        ("两万五个样本", [25_000]),
        ("一百五个任务", [150]),
        ("一百零五个任务", [105]),
        ("三万个样本", [30_000]),
        ("We use 2*8 GPUs and **4** nodes", [4]),
    ],
)
def test_a_numeral_of_several_parts_is_one_number(text, values):
    assert [quantity.value for quantity in parse(text, VOCABULARY)] == values


@pytest.mark.parametrize(
    ("text", "dimensions"),
    [
        ("batch 32, 150 ms TTFT", ["number", "time"]),
        ("并发 32 和 150 ms 延迟", ["number", "time"]),
        ("a latency of 32 and 150 ms", ["time", "time"]),
        ("on 8×h100", ["number"]),
        ("在 8×昇腾910B 上", ["number"]),
        ("2451.3378 tok/s", ["token_rate"]),
        ("2451.3378 shows it", []),
    ],
)
def test_what_stands_beside_digits_says_what_they_are(text, dimensions):
    assert [quantity.dimension for quantity in parse(text, VOCABULARY)] == dimensions
