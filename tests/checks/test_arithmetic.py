import pytest

from tests.briefs.helpers import HERON, claims, statuses

# Each holds with the first figure, and fails with the second.
SENTENCES = [
    ("Throughput 1,200 → 2,100 tokens/s（+{}%）", 75, 85),
    ("1.2s → 0.5s（{}×）", 2.6, 3.4),
    ("Latency falls from 200 ms to 120 ms, a {}% reduction.", 40, 60),
    ("Latency falls from 200 ms to 120 ms on H100 (−{}%).", 40, 25),
    ("It cuts latency by {}%, from 200 ms to 120 ms.", 40, 55),
    ("TTFT is {}× lower (310 ms vs 930 ms).", 3.0, 4.5),
    ("Latency is {}% lower vs. the baseline (200 ms → 120 ms).", 40, 60),
    ("It serves 900 tok/s, up from 600 tok/s ({}x).", 1.5, 2.5),
    ("It serves 900 tok/s against 600 tok/s for the baseline, or {}% more.", 50, 70),
    ("Memory went from 80 GB to 20 GB. That is a {}% saving.", 75, 60),
    ("Latency dropped from 1.50 s to 600 ms, {}% lower.", 60, 70),
    ("Latency went from 200 ms to 120 ms, saving {} ms.", 80, 95),
    ("Accuracy rose from 71.2% to 75.0% (+{} points).", 3.8, 5.8),
    ("p99 went 420ms -> 300ms, i.e. {}% lower.", 29, 40),
    ("It solves 18 of 24 tasks ({}%).", 75, 85),
    ("延迟从 100 ms 到 60 ms，下滑 {}%。", 40, 50),
    ("显存从 80GB 降至 20GB，减少 {}%。", 75, 60),
    ("首字延迟由 420 毫秒缩短到 140 毫秒，快了 {} 倍。", 3, 5),
    ("准确率从 71.2% 提升到 75.0%，提高 {} 个百分点。", 3.8, 4.8),
    ("保持率从 45% 升到 65%，提高了 {} 个百分点。", 20, 30),
    ("基线 120 ms，优化后 80 ms，降幅 {}%。", 33, 50),
    ("吞吐提升 {}%（1200 → 2100 tok/s）。", 75, 57),
    ("成本从 $4.00 降到 $2.50（-{}%）", 37.5, 47.5),
    ("Latency 200 → 120 ms (−40%, {}× faster).", 1.67, 2.4),
    (
        "| Metric | Before | After | Change |\n"
        "|---|---|---|---|\n| TTFT | 200 ms | 120 ms | −{}% |",
        40,
        30,
    ),
    (
        "| 指标 | 基线 | 优化后 | 加速比 |\n|---|---|---|---|\n| 吞吐 (tok/s) | 600 | 900 | {}× |",
        1.5,
        1.9,
    ),
    ("| Metric | Value | Change |\n|---|---|---|\n| TTFT | 200 → 120 ms | −{}% |", 40, 30),
    (
        "| Engine | tok/s | Speedup |\n|---|---|---|\n| Base | 600 | 1.0× |\n"
        "| Batched | 720 | 1.2× |\n| Tuned | 900 | {}× |",
        1.5,
        1.9,
    ),
    ("| | TTFT |\n|---|---|\n| Before | 200 ms |\n| After | 120 ms |\n| Change | −{}% |", 40, 30),
]


@pytest.mark.parametrize(("text", "right", "wrong"), SENTENCES)
def test_the_stated_change_is_recomputed(text, right, wrong):
    assert set(statuses(text.format(right), "arithmetic")) == {"supported"}
    [failed] = [c for c in claims(text.format(wrong), "arithmetic") if c.status != "supported"]
    assert failed.status == "contradicted"
    assert str(wrong) in failed.mentions[0].text


@pytest.mark.parametrize(
    "text",
    [
        "Pike 取得 66.4%，高于 Heron（71.5/58.2）。",
        "超过 Otter（88.1%），比 Heron（81.7%）高 7.4pp。",
        "β=1 vs β=0 的 2.7 点差距从何而来？",
        "Masking the lowest 30% preserves most answers (96/410 correct).",
        "It gives a 2.5x (248%) improvement over Pike and a 61% improvement over Heron.",
    ],
)
def test_values_that_only_stand_near_a_figure_are_not_its_operands(text):
    assert statuses(text, "arithmetic") == []


def test_a_second_change_after_a_semicolon_is_of_something_else():
    text = "MMLU 81.5% vs 60.0%（+21.5pp）；token 减少 64.5%"
    assert statuses(text, "arithmetic") == ["supported"]


def test_the_working_shows_what_rounding_allows():
    [claim] = claims("1.2s → 0.5s（2.6×）", "arithmetic")
    assert "2.09–2.78" in claim.evidence[0].quote


@pytest.mark.parametrize(
    "text",
    [
        "Latency fell from 200 ms to 120 ms, and throughput rose 15%.",
        "显存从 80GB 降至 20GB，吞吐提升 2 倍。",
        "剪掉四分之一的层后，得分从 90.5% 变为 90.0%。",
        "计算量减少约三分之一，性能仅下降 0.5%。延迟降低 33.7%。",
        "7B 和 13B 分别保持 100.0% 和 100.6% 的性能。",
        "吞吐提升 2 倍，延迟从 100ms 降到 70ms。",
        "Latency fell from 200 ms to 120 ms, 3× lower than SGLang.",
        "合规率从 70%/80% 提升到 99%，效用从 61%/66% 提升到 75%。",
        "It scores 23 vs. 24 on one set and another (80.4% vs. 81.7%).",
        "Context grew from 8K to 32K tokens with 95% accuracy.",
        "| Model | TTFT | TPOT | Speedup |\n|---|---|---|---|\n| Small | 200 ms | 20 ms | 1.4× |",
    ],
)
def test_a_figure_about_something_else_is_not_accused(text):
    assert statuses(text, "arithmetic") == []


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Accuracy 70.0% → 75.0% (+5%)", "points"),
        ("耗时从 150 ms 降到 100 ms，提速 50%", "speed"),
        ("吞吐从 100 tok/s 升到 300 tok/s，增加了 2 倍", "increase"),
    ],
)
def test_a_looser_reading_passes_with_a_note(text, note):
    [claim] = claims(text, "arithmetic")
    assert claim.status == "supported" and note in claim.notes[0]


def test_a_change_worked_from_the_sources_values_is_supported():
    paper = HERON.model_copy(update={"abstract": "HeronKV cuts latency from 200 ms to 120 ms."})
    found = claims("HeronKV (3001.00001): latency 200 ms → 120 ms (−40%).", "number", [paper])
    assert [claim.status for claim in found] == ["supported"] * 3


def test_a_fall_in_throughput_is_no_gain():
    [claim] = claims("Throughput 2,000 → 1,500 tokens/s (+25%)", "arithmetic")
    assert (claim.status, claim.rule) == ("contradicted", "arithmetic-direction")


@pytest.mark.parametrize(
    "text",
    [
        "It goes from 200 fps to 100 fps, a 50% increase.",
        "Throughput went from 300 to 150 tok/s, 2x faster.",
        "Memory went from 20 GB to 80 GB, 4x smaller.",
    ],
)
def test_a_change_that_runs_the_wrong_way_is_not_supported(text):
    assert [claim.rule for claim in claims(text, "arithmetic")] == ["arithmetic-direction"]


def test_a_pair_that_has_its_change_accuses_no_second_figure():
    text = "上下文降低 60%（5,000→2,000 令牌），令牌消耗减少 71%。"
    assert statuses(text, "arithmetic") == ["supported"]


def test_the_other_rows_show_which_columns_a_change_is_worked_from():
    rows = [
        "| a | 100 | 150 | 300 | 3.0× |",
        "| b | 200 | 250 | 400 | 2.0× |",
        "| c | 100 | 120 | 150 | 4.5× |",
    ]
    table = "\n".join(["| Set | One | Two | Ours | Speedup |", "|---|---|---|---|---|", *rows])
    assert statuses(table, "arithmetic") == ["supported", "supported", "contradicted"]


def test_a_totals_change_is_not_that_of_a_part():
    assert statuses("Total latency falls 20% (prefill 200 ms → 100 ms).", "arithmetic") == []
    assert statuses("Total latency falls 20% (200 ms → 100 ms).", "arithmetic") == ["contradicted"]


@pytest.mark.parametrize(
    "text",
    [
        "Tern skips 40% of the layers (latency goes from 200 ms to 150 ms).",
        "延迟从 200 ms 降到 120 ms，最小延迟 90 ms。",
    ],
)
def test_a_figure_of_something_else_is_no_stated_change(text):
    assert statuses(text, "arithmetic") == []
