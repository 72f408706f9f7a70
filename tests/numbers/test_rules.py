import re

import pytest

from claimflow.text.folding import strip_markup
from tests.numbers.judging import verdict

SERVING = (
    "We present Tarn, a scheduler for shared clusters. Across six workloads, Tarn reduces TTFT "
    r"and TPOT by up to 42.6\% and 18\%, respectively, and delivers $2.4\times$ higher throughput "
    r"than vLLM and $1.7\times$ higher than SGLang. Mean recovery latency falls from "
    "1.6 s to 0.4 s. It uses 35% less GPU memory on average."
)
QUALITY = (
    "We propose Tarn, a 3-bit format for Aster-70B. It reaches 81.4% accuracy on GSM8K and 66.2% "
    "on MMLU, versus 58.9% for rounding. It retains 104% of the original F1 while pruning 75% of "
    "the tokens, raises recall by 3.5 percentage points and lifts precision by 6%. Prefill is "
    "1.5-2.8x faster, and it needs 9x less traffic than the centralized baseline."
)

SPARSE = (
    "It gives a 1.6x speedup for prefill at 70% sparsity and a 1.4x speedup for decode at 60% "
    "sparsity. Fuel use falls by 12%. On Aster-7B and Aster-13B it saves 20% and 30% of memory."
)
SHARES = (
    "Tarn removes 62% of the visual tokens. It shrinks the KV cache down to 15% of the baseline. "
    "This comes to 28% higher throughput. Tarn reaches 70.5% accuracy, surpassing Aster (68.1%)."
)
CASES_APART = (
    "On two in-domain and two out-of-domain sets, F1 improves by 1.2% and 4.4% on in-domain and "
    "out-of-domain data, respectively. Accuracy nears cutting-edge models (61.5% on average and "
    "72.5% on GSM8K). It raises throughput by 40% to 70% and cuts latency by 45% to 65%."
)
STAGES = (
    "It attains speeds up to 4.4 times faster than conventional methods. "
    "Profiling on GPUs reveals that sampling takes 55% of the latency."
)
PARALLEL = "It gives a 1.9x improvement in prompt processing and a 1.3x improvement in decoding."
LOCAL = (
    "Local models give a 40x reduction in cost compared to a proprietary API. They are 12x more "
    "compute-efficient. Routing achieves 98.5% of the optimal utility and cuts traffic by 56%. "
    "Tuning recovers 4.2% of the gains. Perplexity is reduced to 8.4 (vs. 7.1 for BF16)."
)
TWO_RUNS = (
    "It raises capacity by 2.2x and 4.6x, and goodput by 1.8x and 3.5x, compared to vLLM and "
    "TGI, respectively."
)
COUNTS = (
    "Tarn completes 9 of 24 tasks. The suite has 90 easy and 30 hard cases. F1 rises from 0.612 "
    "to 0.745. It gets 71.5% accuracy, surpassing the previous best of 69.2%."
)
ASIDES = (
    "It averages speedups of 4.1x (up to 9.3x) in search time and 6.2x (up to 15x) in indexing "
    "time. It cuts runtime to <1% of the dense model. It outperforms Aster by 1.1% on MMLU with "
    "80% token reduction, and by 3.3% on GSM8K with 90% reduction."
)
APPOSITION = (
    "On sets such as GSM8K, MMLU, and MBPP, Tarn achieves gains of 7.1%, 4.2%, and 3.3%, "
    "respectively. It gives up to 2.5x and 1.6x on average lower kernel latency, and a 1.2x "
    "training speedup."
)
BUDGETS = (
    "It is 2x faster under a 50% token budget, and 3x faster under a 30% budget. It recovers 26% "
    "of the gap. It cuts API costs by 45-80%. It has 2.1x (up to 3.9x) better energy efficiency "
    "and a 3.2x (up to 4.6x) speedup on average."
)

SUPPORTED = [
    ("Tarn cuts energy by 6.2x over vLLM.", "Tarn 较 vLLM 有 ⟦6.2 倍⟧节能效果。", "value-matches"),
    ("We find that 64% of the steps are needless.", "可减少 ⟦64%⟧ 的步骤。", "value-matches"),
    ("Tarn increases throughput by 0.4x.", "吞吐提升 ⟦0.4 倍⟧", "value-matches"),
    ("Tarn closes 46% of the gap.", "Tarn 把差距缩小 ⟦46%⟧。", "value-matches"),
    ("Tarn omits 44% of the FLOPs.", "Tarn 的计算量少了 ⟦44%⟧。", "value-matches"),
    ("Tarn serves 4,310 images/s.", "Tarn 每秒处理 ⟦4,310⟧ 张。", "value-matches"),
    ("Tarn needs only 24 GB of memory.", "Tarn 的显存占用为 ⟦24G⟧。", "value-matches"),
    ("Tarn has a KV cache of 1.50 GiB.", "Tarn has a KV cache of ⟦1.61 GB⟧.", "unit-converted"),
    ("Tarn trains in 90 minutes.", "Tarn trains in ⟦1 hour 30 minutes⟧.", "value-matches"),
    ("Tarn trains in 1.5 hours.", "Tarn 训练耗时 ⟦1 小时 30 分钟⟧。", "unit-converted"),
    ("It has 2 trillion parameters.", "总参数⟦两万亿⟧", "value-matches"),
    (BUDGETS, "差距缩小了 ⟦26%⟧", "value-matches"),
    (SERVING, "恢复延迟降至 ⟦400 毫秒⟧", "unit-converted"),
    (BUDGETS, "API 费用最低可降到原来的⟦两成⟧", "restated"),
    (COUNTS, "It completes ⟦37.5%⟧ of the tasks.", "derived"),
    (COUNTS, "The suite has ⟦120⟧ cases.", "derived"),
    (COUNTS, "F1 提高了 ⟦13.3 个百分点⟧", "derived"),
    (COUNTS, "准确率比此前最好结果高 ⟦2.3 个百分点⟧", "derived"),
    (ASIDES, "Indexing is ⟦6.2x⟧ faster on average.", "value-matches"),
    ("It cuts runtime to <1% of the dense model.", "Its runtime is over ⟦100x⟧ lower.", "restated"),
    (ASIDES, "GSM8K 上比 Aster 高 ⟦3.3%⟧", "value-matches"),
    (APPOSITION, "Kernels are ⟦1.6x⟧ faster on average.", "value-matches"),
    ("It improves TTFT by 20.3x.", "TTFT 缩短到原来的约 ⟦1/20⟧", "restated"),
    (LOCAL, "闭源 API 比本地模型贵 ⟦40 倍⟧", "value-matches"),
    (LOCAL, "They use ⟦12x⟧ less compute.", "value-matches"),
    (LOCAL, "Routing gets within ⟦1.5%⟧ of the optimal utility.", "restated"),
    (LOCAL, "通信量少了⟦一半⟧多", "rounded"),
    (LOCAL, "微调只保住了 ⟦4.2%⟧ 的收益", "value-matches"),
    (SHARES, "It keeps ⟦38%⟧ of the visual tokens.", "restated"),
    (SHARES, "Throughput rises by ⟦28%⟧.", "value-matches"),
    (SHARES, "准确率比 Aster 高 ⟦2.4 个百分点⟧", "derived"),
    (CASES_APART, "F1 improves ⟦4.4%⟧ out of domain.", "value-matches"),
    (STAGES, "The NPU study finds sampling takes ⟦55%⟧ of latency.", "value-matches"),
    (PARALLEL, "Prefill gets ⟦1.9x⟧ faster.", "value-matches"),
    (PARALLEL, "It is ⟦1.3x⟧.", "value-matches"),
    (
        "Cutting 60% of tokens and accelerating prefill by 3x",
        "快了 ⟦3 倍⟧",
        "value-matches",
    ),
    (SERVING, "吞吐并非 SGLang 的 ⟦2.4 倍⟧", "denied"),
    (SERVING, "It not only saves ⟦35%⟧ of GPU memory.", "value-matches"),
    (SPARSE, "稀疏度 ⟦60%⟧ 时解码加速 1.4 倍", "value-matches"),
    (SERVING, "TTFT 最多降低 ⟦42.6%⟧", "value-matches"),
    (SERVING, "首字延遲最多縮短 ⟦４２．６％⟧", "value-matches"),
    (SERVING, "吞吐是 SGLang 的 ⟦1.7 倍⟧", "value-matches"),
    (SERVING, "Throughput is ⟦2.4x⟧ that of vLLM.", "value-matches"),
    (SERVING, "在⟦六⟧种负载上做了评测", "value-matches"),
    (SERVING, "| ⟦−35%⟧ GPU memory |", "value-matches"),
    (SERVING, "显存平均省下 ⟦35%⟧", "value-matches"),
    (SERVING, "It shaves ⟦35%⟧ off the memory footprint.", "value-matches"),
    (SERVING, "vLLM has ⟦2.4x⟧ lower throughput than Tarn.", "value-matches"),
    (SERVING, "TTFT drops by up to about ⟦43%⟧.", "rounded"),
    (SERVING, "TTFT 最多降低⟦四成⟧多", "rounded"),
    (SERVING, "Throughput more than ⟦doubles⟧ over vLLM.", "rounded"),
    (SERVING, "显存平均减少约⟦三分之一⟧", "rounded"),
    (SERVING, "吞吐比 SGLang 高 ⟦70%⟧", "restated"),
    (SERVING, "显存平均只有原来的 ⟦65%⟧", "restated"),
    (SERVING, "Recovery latency is cut by ⟦75%⟧.", "derived"),
    (SERVING, "恢复延迟缩短了 ⟦1.2 秒⟧", "derived"),
    (SERVING, "恢复快了 ⟦4 倍⟧", "derived"),
    (QUALITY, "MMLU 上比 rounding 高 ⟦7.3 个百分点⟧", "derived"),
    (QUALITY, "Accuracy spans ⟦66.2–81.4%⟧.", "derived"),
    (QUALITY, "只保留⟦四分之一⟧的 token", "restated"),
    (QUALITY, "GSM8K 得分 ⟦81.4 分⟧", "value-matches"),
    (QUALITY, "GSM8K accuracy is ⟦0.814⟧.", "unit-converted"),
    (QUALITY, "预填充最高加速 ⟦2.8 倍⟧", "range-end"),
    (QUALITY, "模型有 ⟦700 亿⟧参数", "in-a-name"),
]
CONTRADICTED = [
    ("Tarn reduces energy by 25%.", "Tarn ⟦halves⟧ energy.", "other-value"),
    ("Tarn shortens replies by 31-43%.", "Tarn shortens replies by ⟦31-48%⟧.", "other-value"),
    ("It improves TTFT by 22%.", "TTFT ⟦+22%⟧", "direction-flipped"),
    (BUDGETS, "The speedup averages ⟦4.6x⟧.", "other-qualifier"),
    (TWO_RUNS, "和 vLLM 比，容量提升 ⟦4.6 倍⟧", "other-baseline"),
    (SERVING, "Its throughput trails vLLM by ⟦2.4x⟧.", "direction-flipped"),
    (SHARES, "It keeps only ⟦62%⟧ of the visual tokens.", "change-as-share"),
    (SHARES, "KV cache 降低了 ⟦15%⟧", "share-as-change"),
    (CASES_APART, "GSM8K 上准确率 ⟦61.5%⟧", "other-subject"),
    (CASES_APART, "Throughput rises by ⟦45-65%⟧.", "other-metric"),
    (SERVING, "与 SGLang 相比，吞吐提升 ⟦2.4 倍⟧", "other-baseline"),
    (SERVING, "TTFT 最多降低 ⟦62.4%⟧", "other-value"),
    (SERVING, "显存平均⟦减半⟧", "other-value"),
    (QUALITY, "Tarn is a ⟦5-bit⟧ format.", "other-value"),
    (SERVING, "Throughput is ⟦2.4x⟧ higher than SGLang.", "other-baseline"),
    (SERVING, "吞吐达到 vLLM 的 ⟦1.7 倍⟧", "other-baseline"),
    (QUALITY, "It needs ⟦9x⟧ less traffic than a decentralized baseline.", "other-baseline"),
    (QUALITY, "MMLU 准确率 ⟦81.4%⟧", "other-subject"),
    (QUALITY, "Tarn scores ⟦58.9%⟧ on MMLU.", "other-subject"),
    (SERVING, "TTFT 最多增加 ⟦42.6%⟧", "direction-flipped"),
    (SERVING, "显存平均多占 ⟦35%⟧", "direction-flipped"),
    (SERVING, "GPU memory goes up by ⟦35%⟧.", "direction-flipped"),
    (SERVING, "Throughput is ⟦2.4x⟧ lower than vLLM.", "direction-flipped"),
    (SERVING, "vLLM delivers ⟦2.4x⟧ higher throughput than Tarn.", "direction-flipped"),
    (QUALITY, "Precision goes down by ⟦6%⟧.", "direction-flipped"),
    (QUALITY, "预填充慢了 ⟦1.5-2.8 倍⟧", "direction-flipped"),
    (SERVING, "TTFT 平均降低 ⟦42.6%⟧", "other-qualifier"),
    (SERVING, "TTFT falls by ⟦42.6%⟧ or more.", "other-qualifier"),
    (SERVING, "TTFT falls by ⟦42.6%⟧ at the very least.", "other-qualifier"),
    (SERVING, "It saves up to ⟦35%⟧ of GPU memory.", "other-qualifier"),
    (SERVING, "In the best case it uses ⟦35%⟧ less memory.", "other-qualifier"),
    (SERVING, "It uses ⟦35%⟧ less memory at best.", "other-qualifier"),
    (SERVING, "显存降幅的上限是 ⟦35%⟧", "other-qualifier"),
    (SERVING, "Throughput is ⟦2.4%⟧ higher than vLLM.", "other-unit"),
    (QUALITY, "召回率提升 ⟦3.5%⟧", "points-or-per-cent"),
    (QUALITY, "F1 提升了 ⟦104%⟧", "share-as-change"),
    (SERVING, "显存平均降到原来的 ⟦35%⟧", "change-as-share"),
    (SERVING, "It cuts GPU memory to ⟦35%⟧.", "change-as-share"),
]
# True, in words that resemble an error.
INNOCENT = [
    ("Tarn improves the word error rate by 14%.", "词错误率提高了 ⟦14%⟧"),
    ("A longer warm-up increase reduces recovery time by 37%.", "恢复时间减少 ⟦37%⟧"),
    ("No scheduler that we tried on this trace exceeds 64% utilization.", "利用率不超过 ⟦64%⟧"),
    ("Even large models struggle to exceed 31% accuracy.", "准确率低于 ⟦31%⟧"),
    ("About 72% of the expert calls can be skipped.", "可减少 ⟦72%⟧ 的专家调用"),
    ("It gains 3% in accuracy. On code, this improvement rises to 5.2%.", "代码上提升 ⟦5.2%⟧"),
    ("The throughput gain amounts to 8.4%.", "吞吐提升 ⟦8.4%⟧"),
    ("Tarn beats the best training-free method by 4.7 points.", "比最优训练无关方法高 ⟦4.7 个点⟧"),
]
# Wrong, but in words that leave the matcher or the grammar less than sure.
NOTICED = [
    (BUDGETS, "At a 50% token budget it is ⟦3x⟧ faster."),
    (APPOSITION, "MBPP 上提升 ⟦4.2%⟧"),
    (LOCAL, "Tarn has a perplexity of ⟦7.1⟧."),
    (CASES_APART, "F1 improves ⟦4.4%⟧ in domain."),
    (SERVING, "TPOT 最多降低 ⟦42.6%⟧"),
    (SERVING, "显存占用反而高出 ⟦35%⟧"),
    (SERVING, "It needs ⟦35%⟧ extra GPU memory."),
    (SERVING, "Recovery latency grows by ⟦1.2 s⟧."),
    (SERVING, "TTFT typically falls by ⟦42.6%⟧."),
    (SERVING, "TTFT sees a median reduction of ⟦42.6%⟧."),
]
NOT_FOUND = [
    ("Tarn reduces energy by 45%.", "Tarn roughly ⟦halves⟧ energy.", "not-stated"),
    ("Tarn shortens replies by 31-43%.", "Tarn shortens replies by ⟦30-45%⟧.", "not-stated"),
    ("Tarn improves throughput by 2.3x.", "吞吐量高出 ⟦1.3 倍⟧。", "not-stated"),
    ("Its token ratio is 35%.", "Its pruned token ratio is ⟦65%⟧.", "not-stated"),
    (STAGES, "It is up to ⟦4.4x⟧ faster than SGLang.", "digits-elsewhere"),
    (SERVING, "能耗降低 ⟦27%⟧", "not-stated"),
    (SERVING, "能耗降低 ⟦35%⟧", "digits-elsewhere"),
    (SERVING, "It runs on ⟦six⟧ GPUs.", "digits-elsewhere"),
    (SERVING, "Throughput is ⟦2.4x⟧ higher than TGI.", "digits-elsewhere"),
    (QUALITY, "HumanEval accuracy is ⟦47.1%⟧.", "not-stated"),
    (QUALITY, "Prefill is ⟦2.1x⟧ faster.", "not-stated"),
    (SERVING, "在 H200 上，TTFT 降低 ⟦31%⟧", "not-stated"),
    (SERVING, "TTFT falls by 29%, TPOT by 7% and energy by ⟦11%⟧.", "not-stated"),
]
NEEDS_REVIEW = [
    (
        "Tarn reduces latency by 2x over vLLM.",
        "Tarn has ⟦2x⟧ the latency of vLLM.",
        "direction-unclear",
    ),
    ("Tarn improves throughput by 37%.", "吞吐提升⟦–37%⟧。", "direction-unclear"),
    ("Tarn reduces memory usage by 37%.", "Tarn uses ⟦37%⟧ of the memory.", "change-as-share"),
    ("Tarn needs 28% of the energy.", "Tarn 把能耗降低 ⟦28%⟧。", "share-as-change"),
    ("Tarn does not reduce latency by 37%.", "Tarn reduces latency by ⟦37%⟧.", "denied"),
    ("It has a correlation of 0.85.", "Its correlation is ⟦-0.85⟧.", "direction-unclear"),
    ("It has a correlation of -0.85.", "Its correlation is ⟦0.85⟧.", "direction-unclear"),
    (SERVING, "TTFT falls by ⟦29%⟧, TPOT by 7% and energy by 11%.", "another-figure"),
    (LOCAL, "The proprietary API costs ⟦40x⟧ more.", "direction-unclear"),
    (SERVING, "It does not cut TTFT by ⟦42.6%⟧.", "denied"),
    (SERVING, "It doesn't cut TTFT by ⟦62.4%⟧.", "denied"),
    (QUALITY, "Precision rises by ⟦6 points⟧.", "points-or-per-cent"),
]
CASES = [
    (status, *case)
    for status, cases in {
        "supported": SUPPORTED,
        "contradicted": CONTRADICTED,
        "not_found": NOT_FOUND,
        "needs_review": NEEDS_REVIEW,
    }.items()
    for case in cases
]


@pytest.mark.parametrize(("status", "abstract", "claim", "rule"), CASES, ids=[c[2] for c in CASES])
def test_rule(status, abstract, claim, rule):
    found = verdict(claim, abstract)
    assert (found.status, found.rule) == (status, rule)
    quotes = [evidence.quote for evidence in found.evidence if evidence.locator == "abstract"]
    assert all(quote in abstract for quote in quotes)
    assert quotes or status not in ("supported", "contradicted")


@pytest.mark.parametrize(("abstract", "claim"), NOTICED, ids=[case[1] for case in NOTICED])
def test_what_is_less_surely_wrong_reaches_a_person(abstract, claim):
    assert verdict(claim, abstract).status in ("contradicted", "needs_review")


@pytest.mark.parametrize(("abstract", "claim"), INNOCENT, ids=[case[1] for case in INNOCENT])
def test_what_only_resembles_an_error_is_supported(abstract, claim):
    assert verdict(claim, abstract).status == "supported"


def test_digits_that_the_source_runs_into_its_words_are_not_contradicted():
    abstract = "Tarn has a precision of 91.35%, a recall of 88.12%, andanF1of89.71%,on logs."
    assert verdict("Tarn 的 F1 为 ⟦89.71%⟧", abstract).status != "contradicted"


def test_a_distinctive_value_stands_unless_a_word_points_to_another_sentence():
    abstract = (
        "Tarn gives 13.7% higher accuracy with 26.5% less energy on Quillon. "
        "With tuning it improves results on Quillon by 44.2% while using 18% less energy."
    )
    assert verdict("能耗降低 ⟦26.5%⟧", abstract).status == "supported"
    assert verdict("With tuning it uses ⟦26.5%⟧ less energy.", abstract).status != "supported"


def test_a_swap_quotes_the_source_and_offers_no_replacement():
    assert verdict("MMLU 准确率 ⟦81.4%⟧", QUALITY).reason == (
        'The source has "It reaches 81.4% accuracy on GSM8K"; '
        'the brief\'s words fit "66.2% on MMLU".'
    )


@pytest.mark.parametrize(("status", "abstract", "claim", "rule"), CASES, ids=[c[2] for c in CASES])
def test_what_a_reason_quotes_is_one_stretch_of_the_source(status, abstract, claim, rule):
    found = verdict(claim, abstract)
    if rule != "other-qualifier":
        for quote in re.findall(r'"…?(.*?)…?"', found.reason):
            assert quote in strip_markup(abstract).text


def test_another_baseline_is_shown():
    assert "than conventional methods" in verdict("⟦4.4x⟧ faster than SGLang", STAGES).reason


def test_a_derived_value_shows_its_working():
    working = verdict("恢复快了 ⟦4 倍⟧", SERVING).evidence[-1]
    assert (working.locator, working.quote) == ("computation", "1.6 s / 0.4 s = 4")


def test_a_dropped_up_to_is_noted():
    assert verdict("TTFT 降低 ⟦42.6%⟧", SERVING).notes == ['the source says "up to" 42.6%']
    assert verdict("TTFT 最多降低 ⟦42.6%⟧", SERVING).notes == []
    assert verdict("It is up to ⟦4.4x⟧ faster.", STAGES).notes == []


def test_a_condition_of_another_figure_is_noted():
    abstract = "It uses 20% less energy. Caching cuts latency by 30% at equal accuracy."
    found = verdict("同等精度下能耗降低 ⟦20%⟧", abstract)
    assert found.status == "supported"
    assert found.notes == [
        "the source attaches this condition to 30%, not to 20%: "
        '"Caching cuts latency by 30% at equal accuracy"'
    ]


@pytest.mark.parametrize(
    ("claim", "rule"),
    [
        ("vLLM 的吞吐是 Tarn 的 ⟦2.4 倍⟧。", "direction-unclear"),
        ("vLLM has ⟦2.4x⟧ the throughput of Tarn.", "direction-unclear"),
        ("vLLM 的吞吐约为 Tarn 的 ⟦2.4 倍⟧。", "direction-unclear"),
        ("Tarn 的吞吐约为 vLLM 的 ⟦2.4 倍⟧。", "value-matches"),
        ("Tarn 的吞吐是 vLLM 的 ⟦2.4 倍⟧。", "value-matches"),
        ("vLLM 的延迟是 Tarn 的 ⟦2.4 倍⟧。", "value-matches"),
        ("速度提升–⟦2.4倍⟧", "value-matches"),
        ("On A100 it is ⟦2.4x⟧ faster.", "other-subject"),
        ("On H100 it is ⟦2.4x⟧ faster.", "value-matches"),
        ("On a 4090 it is ⟦2.4x⟧ faster.", "other-subject"),
        ("Tarn is ⟦2.4x⟧ as fast as vLLM.", "value-matches"),
        ("vLLM is ⟦2.4x⟧ as fast as Tarn.", "direction-flipped"),
        ("Tarn 的速度领先 vLLM ⟦2.4 倍⟧。", "value-matches"),
        ("vLLM 的速度领先 Tarn ⟦2.4 倍⟧。", "direction-flipped"),
        ("Accuracy is above ⟦75%⟧.", "other-qualifier"),
        ("Accuracy is above ⟦74%⟧.", "rounded"),
        ("Accuracy falls short of ⟦75%⟧.", "rounded"),
        ("A step takes ⟦3,5 ms⟧.", "value-matches"),
    ],
)
def test_the_right_digits_need_the_right_sides_card_and_bound(claim, rule):
    abstract = (
        "We present Tarn. On H100, Tarn is 2.4x faster than vLLM. It reaches 74.6% accuracy. "
        "A step takes 3.5 ms."
    )
    assert verdict(claim, abstract).rule == rule
