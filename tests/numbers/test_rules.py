import pytest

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

SUPPORTED = [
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
    (SERVING, "恢复延迟降至 ⟦400 毫秒⟧", "unit-converted"),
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
    (SERVING, "TTFT 最多降低 ⟦62.4%⟧", "other-value"),
    (SERVING, "It was tested on ⟦nine⟧ workloads.", "other-value"),
    (SERVING, "显存平均⟦减半⟧", "other-value"),
    (QUALITY, "Tarn is a ⟦5-bit⟧ format.", "other-value"),
    (SERVING, "TPOT 最多降低 ⟦42.6%⟧", "other-metric"),
    (SERVING, "Throughput is ⟦2.4x⟧ higher than SGLang.", "other-baseline"),
    (SERVING, "吞吐达到 vLLM 的 ⟦1.7 倍⟧", "other-baseline"),
    (QUALITY, "It needs ⟦9x⟧ less traffic than a decentralized baseline.", "other-baseline"),
    (QUALITY, "MMLU 准确率 ⟦81.4%⟧", "other-subject"),
    (QUALITY, "Tarn scores ⟦58.9%⟧ on MMLU.", "other-subject"),
    (SERVING, "Recovery latency falls from ⟦0.4 s⟧ to 1.6 s.", "other-subject"),
    (SERVING, "TTFT 最多增加 ⟦42.6%⟧", "direction-flipped"),
    (SERVING, "显存平均多占 ⟦35%⟧", "direction-flipped"),
    (SERVING, "显存占用反而高出 ⟦35%⟧", "direction-flipped"),
    (SERVING, "It needs ⟦35%⟧ extra GPU memory.", "direction-flipped"),
    (SERVING, "GPU memory goes up by ⟦35%⟧.", "direction-flipped"),
    (SERVING, "Throughput is ⟦2.4x⟧ lower than vLLM.", "direction-flipped"),
    (SERVING, "vLLM delivers ⟦2.4x⟧ higher throughput than Tarn.", "direction-flipped"),
    (SERVING, "Recovery latency grows by ⟦1.2 s⟧.", "direction-flipped"),
    (QUALITY, "Precision goes down by ⟦6%⟧.", "direction-flipped"),
    (QUALITY, "预填充慢了 ⟦1.5-2.8 倍⟧", "direction-flipped"),
    (SERVING, "TTFT 平均降低 ⟦42.6%⟧", "other-qualifier"),
    (SERVING, "TTFT typically falls by ⟦42.6%⟧.", "other-qualifier"),
    (SERVING, "TTFT falls by ⟦42.6%⟧ or more.", "other-qualifier"),
    (SERVING, "TTFT falls by ⟦42.6%⟧ at the very least.", "other-qualifier"),
    (SERVING, "TTFT 的平均降幅为 ⟦42.6%⟧", "other-qualifier"),
    (SERVING, "TTFT sees a median reduction of ⟦42.6%⟧.", "other-qualifier"),
    (SERVING, "It saves up to ⟦35%⟧ of GPU memory.", "other-qualifier"),
    (SERVING, "In the best case it uses ⟦35%⟧ less memory.", "other-qualifier"),
    (SERVING, "It uses ⟦35%⟧ less memory at best.", "other-qualifier"),
    (SERVING, "显存降幅的上限是 ⟦35%⟧", "other-qualifier"),
    (SERVING, "恢复延迟降至 ⟦0.4 毫秒⟧", "other-unit"),
    (SERVING, "Throughput is ⟦2.4%⟧ higher than vLLM.", "other-unit"),
    (QUALITY, "召回率提升 ⟦3.5%⟧", "points-or-per-cent"),
    (QUALITY, "F1 提升了 ⟦104%⟧", "share-as-change"),
    (SERVING, "显存平均降到原来的 ⟦35%⟧", "change-as-share"),
    (SERVING, "It cuts GPU memory to ⟦35%⟧.", "change-as-share"),
]
NOT_FOUND = [
    (SERVING, "能耗降低 ⟦27%⟧", "not-stated"),
    (SERVING, "能耗降低 ⟦35%⟧", "digits-elsewhere"),
    (SERVING, "It runs on ⟦six⟧ GPUs.", "digits-elsewhere"),
    (SERVING, "Throughput is ⟦2.4x⟧ higher than TGI.", "digits-elsewhere"),
    (QUALITY, "解码加速 ⟦1.5-2.8 倍⟧", "digits-elsewhere"),
    (QUALITY, "HumanEval accuracy is ⟦47.1%⟧.", "not-stated"),
    (QUALITY, "Prefill is ⟦2.1x⟧ faster.", "not-stated"),
    (SERVING, "TTFT 平均降低 ⟦21%⟧", "not-stated"),
    (SERVING, "在 H200 上，TTFT 降低 ⟦31%⟧", "not-stated"),
    (SERVING, "TTFT falls by ⟦29%⟧, TPOT by 7% and energy by 11%.", "not-stated"),
]
NEEDS_REVIEW = [
    (SPARSE, "On the flagship model it saves ⟦20%⟧ of memory.", "two-readings"),
    (SPARSE, "刹车磨损减少 ⟦12%⟧", "unknown-measure"),
    (QUALITY, "Precision rises by ⟦6 points⟧.", "points-or-per-cent"),
    ("It improves TTFT by 22%.", "TTFT ⟦+22%⟧", "direction-unclear"),
    (SERVING, "It is ⟦fast⟧.", "not-a-quantity"),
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


def test_a_swap_names_what_the_figure_is_for():
    reason = verdict("MMLU 准确率 ⟦81.4%⟧", QUALITY).reason
    assert "gives 66.2%" in reason
    assert "GSM8K" in reason


def test_a_derived_value_shows_its_working():
    working = verdict("恢复快了 ⟦4 倍⟧", SERVING).evidence[-1]
    assert (working.locator, working.quote) == ("computation", "1.6 s / 0.4 s = 4")


def test_a_dropped_up_to_is_noted():
    assert verdict("TTFT 降低 ⟦42.6%⟧", SERVING).notes == ['the source says "up to" 42.6%']
    assert verdict("TTFT 最多降低 ⟦42.6%⟧", SERVING).notes == []


def test_a_condition_of_another_figure_is_noted():
    abstract = "It uses 20% less energy. Caching cuts latency by 30% at equal accuracy."
    found = verdict("⟦−20%⟧", abstract, context=("数值", "能耗", "同等精度下"))
    assert found.status == "supported"
    assert found.notes == ['the source says "equal accuracy" of 30%, not of 20%']
