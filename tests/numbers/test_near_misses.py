"""The source's digits with other words, each beside a true sentence that is worded alike."""

import pytest

from claimflow.records import Paper, SourceContent
from tests.numbers.judging import judged, verdict

PEAK = "We present Tarn. Tarn reduces TTFT by up to 42% and adds up to 6% memory overhead."
FLOOR = "We present Tarn. It cuts TTFT by 42% on average and improves throughput by at least 2.4x."
RATES = "We present Tarn. It decodes 35 tokens/s and serves 12 requests per second."
CACHE = "We present Tarn-KV. It reduces GPU memory by 38%."
CUTOFFS = "Tarn gains +7.5% recall@5 and +4.1% recall@50 on retrieval."
OBJECTS = "Tarn is a paging layer with 12x granularity improvement and 8x storage reduction."
TUNED = "Tarn yields F1 gains of 21% for rare classes and 37% with distillation."
CLAUSES = (
    "We present Tarn. Tarn achieves over 5x acceleration across many tasks, "
    "delivering up to 1.8x higher speedup than Aster."
)


@pytest.mark.parametrize(
    ("claim", "abstract"),
    [
        ("Tarn 至少能把 TTFT 降低 ⟦42%⟧。", PEAK),
        ("平均来看，Tarn 的 TTFT 降低 ⟦42%⟧。", PEAK),
        ("最坏情况下 TTFT 也能降低 ⟦42%⟧。", PEAK),
        ("TTFT drops by ⟦42%⟧ at worst.", PEAK),
        ("Averaged over all workloads, Tarn cuts TTFT by ⟦42%⟧.", PEAK),
        ("At its best, Tarn cuts TTFT by ⟦42%⟧.", FLOOR),
        ("The throughput gain never exceeds ⟦2.4x⟧.", FLOOR),
        ("Tarn 最多只能把吞吐提升 ⟦2.4 倍⟧。", FLOOR),
    ],
)
def test_another_qualifier_is_read_in_many_wordings(claim, abstract):
    assert verdict(claim, abstract).rule == "other-qualifier"


@pytest.mark.parametrize(
    "claim",
    [
        "The first token arrives ⟦42%⟧ later.",
        "Tarn prolongs TTFT by ⟦42%⟧.",
        "TTFT regresses by ⟦42%⟧.",
        "首 token 晚了 ⟦42%⟧。",
    ],
)
def test_a_flipped_direction_is_read_in_many_wordings(claim):
    assert verdict(claim, PEAK).rule == "direction-flipped"


@pytest.mark.parametrize(
    "claim",
    ["每毫秒生成 ⟦35 个 token⟧。", "每小时处理 ⟦12 个请求⟧。", "It decodes ⟦35 tokens a minute⟧."],
)
def test_the_period_of_a_rate_counts(claim):
    assert verdict(claim, RATES).rule == "other-unit"


@pytest.mark.parametrize(
    ("claim", "rule"),
    [
        ("It shortens the time per step by ⟦38%⟧.", "digits-elsewhere"),
        ("Tarn-KV 的显存降低 ⟦38%⟧。", "value-matches"),
    ],
)
def test_a_figure_supports_its_own_measure_only(claim, rule):
    source = Paper(id="2612.90001", title="Tarn-KV: A Study", abstract=CACHE)
    reading = SourceContent(source="arxiv:2612.90001", paper=source)
    assert judged(claim, reading).rule == rule


@pytest.mark.parametrize(
    ("claim", "abstract", "rival"),
    [
        ("Tarn improves recall@50 by ⟦7.5%⟧.", CUTOFFS, "4.1%"),
        ("The paging layer needs ⟦12x⟧ less storage.", OBJECTS, "8x"),
        ("Tarn is over ⟦5x⟧ faster than Aster.", CLAUSES, "1.8x"),
    ],
)
def test_a_figure_that_fits_better_is_shown(claim, abstract, rival):
    found = verdict(claim, abstract)
    assert found.status in ("contradicted", "needs_review")
    assert rival in found.reason


@pytest.mark.parametrize(
    ("claim", "abstract"),
    [
        ("Tarn 最多能把 TTFT 降低 ⟦42%⟧。", PEAK),
        ("最坏情况下显存开销增加 ⟦6%⟧。", PEAK),
        ("In the worst case, Tarn adds ⟦6%⟧ memory overhead.", PEAK),
        ("The first token arrives up to ⟦42%⟧ earlier.", PEAK),
        ("Tarn cuts TTFT by ⟦42%⟧ in later turns.", PEAK),
        ("On regression tasks, a ⟦42%⟧ cut in TTFT.", PEAK),
        ("Tarn gives ⟦2.4x⟧ throughput in regression tests.", FLOOR),
        ("Tarn gives ⟦2.4x⟧ throughput in prolonged runs.", FLOOR),
        ("Throughput improves by ⟦2.4x⟧ at worst.", FLOOR),
        ("每分钟生成 ⟦2100 个 token⟧。", RATES),
        ("Tarn improves recall@5 by ⟦7.5%⟧.", CUTOFFS),
        ("Tarn is over ⟦5x⟧ faster.", CLAUSES),
    ],
)
def test_true_sentences_in_the_same_words_are_supported(claim, abstract):
    assert verdict(claim, abstract).status == "supported"


def test_a_word_that_the_claim_denies_does_not_accuse_it():
    assert verdict("Without distillation, Tarn raises F1 by ⟦21%⟧.", TUNED).status != "contradicted"


@pytest.mark.parametrize(
    ("claim", "abstract"),
    [
        ("误判率降低 ⟦18.5%⟧。", "Tarn does well, reducing Jaccard loss by 18.5%."),
        ("It cuts cost by ⟦72.5%⟧.", "A third mode takes cost savings to 72.5%."),
        ("真机上保留 ⟦91.5%⟧ 的训练增益。", "On devices it retains 91.5% of the training gain."),
        ("市场规模为 ⟦36亿至54亿美元⟧。", "The market is worth $3.6-$5.4 billion."),
        ("It is ⟦64x⟧ faster.", "It gives speedups of at least one order of magnitude."),
    ],
)
def test_other_wordings_of_one_thing_accuse_nobody(claim, abstract):
    assert verdict(claim, abstract).status not in ("contradicted", "needs_review")


def test_a_level_above_the_whole_is_no_gain():
    found = verdict("达到了 ⟦108%⟧ 的性能提升。", "Tarn reaches 108% of full-cache performance.")
    assert (found.status, found.rule) == ("contradicted", "share-as-change")


def test_a_written_zero_is_a_digit():
    assert verdict("Accuracy is ⟦64.0%⟧.", "Tarn has an accuracy of 63.7%.").status != "supported"
    assert verdict("Accuracy is ⟦64%⟧.", "Tarn has an accuracy of 63.7%.").rule == "rounded"


@pytest.mark.parametrize(
    ("claim", "abstract"),
    [
        ("Tarn trails Aster by ⟦36.5%⟧.", "Tarn is fast, outperforming Aster up to 36.5%."),
        ("Tarn is ⟦8%⟧ faster than the baseline.", "Tarn has a 0.92x speedup over the baseline."),
        ("Its error rate is over ⟦4.5%⟧.", "Tarn achieves an error rate below 4.5%."),
        ("准确率上升了 ⟦0.75%⟧。", "It is fast while keeping an accuracy drop of only 0.75%."),
    ],
)
def test_the_opposite_of_the_source_raises_an_alarm(claim, abstract):
    assert verdict(claim, abstract).status in ("contradicted", "needs_review")


@pytest.mark.parametrize(
    ("claim", "abstract"),
    [
        ("Each step is ⟦21–34%⟧ cheaper.", "Tarn cuts the cost of a step by +21% to +34%."),
        ("Accuracy falls by at most ⟦0.75%⟧.", "Tarn recovers the accuracy to within 0.75%."),
        ("The score rises by ⟦6.4 points⟧.", "It lifts the score by 6.4% point."),
        (
            "The baseline's accuracy is ⟦79.25%⟧.",
            "Tarn has 82.75% accuracy, +3.5 pp over the baseline.",
        ),
    ],
)
def test_a_true_figure_in_another_form_is_supported(claim, abstract):
    assert verdict(claim, abstract).status == "supported"


def test_a_relative_gain_is_no_difference_of_points():
    abstract = "Tarn raises accuracy from 60.0% to 73.5%."
    assert verdict("准确率提升了 ⟦13.5%⟧。", abstract).status == "supported"
    assert verdict("准确率相对提升了 ⟦13.5%⟧。", abstract).status != "supported"


@pytest.mark.parametrize(
    ("claim", "abstract"),
    [
        ("The AUC is ⟦0.612–0.797⟧.", "The probe's AUC is 0.61-0.80."),
        ("成本仅增加 ⟦4.6%⟧。", "The cost increase for its users was limited to 4.6%."),
        ("It ran on ⟦248⟧ GPUs.", "We test it on 124 A10 and 124 L40 GPUs."),
        ("语料涵盖 ⟦3.7K位⟧作者。", "The corpus has 2.2K papers and 3.7K authors."),
        ("⟦64%⟧ of answers keep no label.", "Only 36% of answers keep the label, while 64% drift."),
    ],
)
def test_a_figure_that_fits_the_source_is_not_accused(claim, abstract):
    assert verdict(claim, abstract).status != "contradicted"


@pytest.mark.parametrize(
    ("claim", "abstract"),
    [
        (
            "Tarn cuts latency by 60%, which is a ⟦2.5x⟧ speedup.",
            "Tarn improves throughput by 3.2x and cuts latency by 60%.",
        ),
        ("vLLM 的显存占用比它多 ⟦33%⟧。", "Tarn uses 25% less memory than vLLM."),
        ("准确率比 H2O 高 ⟦11.6%⟧。", "Tarn keeps its accuracy, whereas H2O loses 11.6% accuracy."),
    ],
)
def test_a_change_told_from_another_side_raises_no_alarm(claim, abstract):
    assert verdict(claim, abstract).status in ("supported", "not_found")


FROM_TO = "Tarn raises the hit rate from 57% to 83% and cuts latency from 46 ms to 29 ms."


@pytest.mark.parametrize(
    ("wrong", "right", "abstract", "rule"),
    [
        (
            "Tarn raises the hit rate by ⟦83%⟧.",
            "Tarn raises the hit rate to ⟦83%⟧.",
            FROM_TO,
            "share-as-change",
        ),
        ("延迟降低了 ⟦29 ms⟧。", "延迟降低到 ⟦29 ms⟧。", FROM_TO, "share-as-change"),
        ("命中率提升至 ⟦57%⟧。", "命中率从 ⟦57%⟧ 提升至 83%。", FROM_TO, "other-subject"),
        (
            "Mean TTFT falls to ⟦640 ms⟧.",
            "TTFT falls to ⟦640 ms⟧.",
            "Tarn cuts P99 TTFT to 640 ms.",
            "other-metric",
        ),
        (
            "Decode latency falls by ⟦53%⟧.",
            "Prefill latency falls by ⟦53%⟧.",
            "Tarn cuts prefill latency by 53%.",
            "other-metric",
        ),
    ],
)
def test_the_right_value_in_the_wrong_part_needs_review(wrong, right, abstract, rule):
    found = verdict(wrong, abstract)
    assert (found.status, found.rule) == ("needs_review", rule)
    assert verdict(right, abstract).status == "supported"


@pytest.mark.parametrize(
    ("claim", "abstract"),
    [
        ("Tarn's savings come with ⟦27.5%⟧ higher latency.", "Tarn has 27.5% lower latency."),
        (
            "Tarn's speedup trails Medusa's by ⟦17%⟧.",
            "Tarn improves the speedup by 17% over Medusa.",
        ),
    ],
)
def test_a_word_further_off_excuses_no_other_direction(claim, abstract):
    assert verdict(claim, abstract).status != "supported"


@pytest.mark.parametrize(
    "bound",
    [
        "no lower than",
        "not less than",
        "never below",
        "no lower than about",
        "从未低于",
        "并不低于",
    ],
)
def test_a_negated_bound_is_the_opposite_bound(bound):
    abstract = "Tarn achieves a 3.4x speedup."
    assert verdict(f"Tarn's speedup is {bound} ⟦3x⟧.", abstract).status == "supported"
    assert verdict(f"Tarn's speedup is {bound} ⟦4x⟧.", abstract).status != "supported"


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("Tarn costs ⟦$0.25⟧ per thousand tokens.", "needs_review"),
        ("Tarn 每千 token 成本 ⟦0.25 美元⟧。", "needs_review"),
        ("Tarn costs ⟦$0.25⟧ per hour.", "needs_review"),
        ("Tarn costs ⟦$0.25⟧/MTok.", "supported"),
        ("Tarn costs ⟦$0.25⟧ / 1M tokens.", "supported"),
        ("Tarn 每百万 token 成本 ⟦0.25 美元⟧。", "supported"),
        ("Tarn costs ⟦$0.25⟧ / $1.50 per million tokens.", "supported"),
    ],
)
def test_a_price_is_for_a_lot_or_a_period(claim, status):
    assert verdict(claim, "Tarn costs $0.25 per million tokens.").status == status


@pytest.mark.parametrize("claim", ["Tarn has ⟦30B⟧ parameters in total.", "Tarn 总参数量 ⟦30B⟧。"])
def test_a_part_does_not_contradict_a_total(claim):
    assert verdict(claim, "Tarn has 3B active parameters.").status != "contradicted"
    assert verdict(claim, "Tarn has 13B parameters in total.").status == "contradicted"


@pytest.mark.parametrize(
    ("claim", "abstract"),
    [
        (
            "The scheduler improves accuracy by ⟦4.2 points⟧.",
            "Removing the scheduler reduces accuracy by 4.2 points.",
        ),
        ("关闭 Tarn 后吞吐下降 ⟦2.4 倍⟧。", "Tarn improves throughput by 2.4x."),
        ("Tarn won't lose more than ⟦1%⟧ accuracy.", "Tarn has less than 1% accuracy loss."),
        ("Tarn 不会带来超过 ⟦1%⟧ 的精度损失。", "Tarn has less than 1% accuracy loss."),
        ("Medusa achieves a ⟦2.2x⟧ speedup.", "Tarn achieves a 3.1x speedup."),
        ("TTFT fell ⟦360 ms⟧ to 120 ms.", "Tarn reduces TTFT from 480 ms to 120 ms."),
        ("吞吐提升没有达到 ⟦3 倍⟧。", "Tarn improves throughput by 2.4x."),
        ("Tarn 显存降幅最高到 ⟦37%⟧。", "Tarn reduces memory by 37%."),
        ("Tarn 吞吐提升 ⟦2 倍⟧。", "Tarn improves throughput by 3x."),
    ],
)
def test_a_true_sentence_from_another_side_is_not_contradicted(claim, abstract):
    assert verdict(claim, abstract).status != "contradicted"


@pytest.mark.parametrize(
    "words", ["fails to reduce", "can't reduce", "no longer reduces", "未能降低", "无法降低"]
)
def test_a_denied_gain_is_not_supported(words):
    found = verdict(f"Tarn {words} memory by ⟦37%⟧.", "Tarn reduces memory by 37%.")
    assert (found.status, found.rule) == ("needs_review", "denied")


def test_a_count_under_a_denial_is_not_denied():
    sentence = "Tarn fails to match it in {} tasks."
    assert verdict(sentence.format("⟦16⟧"), sentence.format(16)).status == "supported"


@pytest.mark.parametrize(
    ("cell", "status"),
    [("cuts latency by ⟦37%⟧", "supported"), ("increases latency by ⟦37%⟧", "contradicted")],
)
def test_a_cell_with_its_own_verb_is_read_as_prose(cell, status):
    found = verdict(
        cell, "Tarn reduces latency by 37%.", table="t", row=("Tarn",), column=("Result",)
    )
    assert found.status == status


def test_no_digits_are_offered_for_a_claim_that_runs_the_wrong_way():
    abstract = "Tarn improves throughput by 25% over vLLM."
    assert verdict("Tarn improves throughput by ⟦35%⟧.", abstract).replacement == "25%"
    assert not hasattr(verdict("Tarn reduces throughput by ⟦35%⟧.", abstract), "replacement")


@pytest.mark.parametrize("price", ["£0.40", "0.40 欧元", "0.40 EUR"])
def test_another_currency_is_not_supported(price):
    assert verdict(f"Tarn costs ⟦{price}⟧.", "Tarn costs $0.40.").status != "supported"


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("Accuracy rises from ⟦71.2%⟧ to 74.5%.", "supported"),
        ("Accuracy falls from ⟦74.5%⟧ to 71.2%.", "needs_review"),
        ("准确率比基线高 ⟦3.3 个百分点⟧。", "supported"),
        ("准确率比基线低 ⟦3.3 个百分点⟧。", "needs_review"),
    ],
)
def test_a_pair_has_its_order(claim, status):
    assert verdict(claim, "Tarn raises accuracy from 71.2% to 74.5%.").status == status
