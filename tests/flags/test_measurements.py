"""Conflicting measurements: the table, and what it allows to be said."""
# ruff: noqa: E501

import pytest

from tests.flags.desk import sighting

FOUR = [
    ("Norvik", "Quillon", "90"),
    ("Norvik", "Brindle", "180"),
    ("Pellam", "Quillon", "50"),
    ("Pellam", "Brindle", "55"),
]
SETUP = "Llama-3-8B, H100 SXM, prefix caching off, 512 input / 128 output tokens, concurrency 16"


def cells(found):
    return [
        (source.split()[0], subject, value.removesuffix("ms").strip())
        for source, subject, _, value, *_ in found.table.rows
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Norvik measured Quillon at 90 ms and Brindle at 180 ms; Pellam Labs reports Quillon at 50 ms and Brindle at 55 ms.",
        "Norvik 测得 Quillon TTFT 90ms，Brindle 180ms（vs Pellam Tech Quillon 50ms，Brindle 55ms）。",
        "Norvik's blog has 90 ms for Quillon and 180 ms for Brindle, while Pellam found 50 ms and 55 ms.",
        "Quillon 90 ms, Brindle 180 ms (Norvik); Quillon 50 ms, Brindle 55 ms (Pellam).",
        "- Norvik: Quillon 90 ms, Brindle 180 ms\n- Pellam: Quillon 50 ms, Brindle 55 ms",
        "据 Norvik，Quillon 为 90 ms，Brindle 为 180 ms；而 Pellam 的测试中 Quillon 50 ms、Brindle 55 ms，相差 3 倍多。",
        "\n| Source | Quillon (ms) | Brindle (ms) |\n|---|---|---|\n| Norvik | 90 | 180 |\n| Pellam | 50 | 55 |",
        "\n| 来源 | 引擎 | TTFT |\n|---|---|---|\n| Norvik | Quillon | 90 ms |\n| Norvik | Brindle | 180 ms |\n"
        "| Pellam | Quillon | 50 ms |\n| Pellam | Brindle | 55 ms |",
    ],
)
def test_the_table_is_read_from_any_layout(text):
    found = sighting(f"TTFT figures disagree\n{text}")
    assert (found.kind, found.outcome) == ("conflicting_measurements", "not comparable")
    assert cells(found) == FOUR
    assert "Brindle/Quillon is 2.00 at Norvik and 1.10 at Pellam" in found.finding
    assert found.comparison.metric == "ttft"
    assert len(found.comparison.missing) == 7


def test_chinese_names_of_sources():
    found = sighting(
        "vLLM 吞吐数据矛盾\n青禾实验室测得 vLLM 吞吐 2,400 tok/s，而远山科技报告 3,100 tok/s。"
    )
    assert [row[:2] for row in found.table.rows] == [["青禾实验室", "vLLM"], ["远山科技", "vLLM"]]


def test_a_condition_that_is_only_wondered_about_is_missing():
    found = sighting(
        "TTFT figures disagree\nNorvik measured vLLM at 90 ms on an H100; Pellam got 50 ms on an H100. "
        "The gap may come from prefix caching being on, or from SXM against PCIe."
    )
    assert [f.conditions for f in found.comparison.figures] == [{"gpu": "H100"}] * 2
    assert found.comparison.suspected == ["gpu_variant", "prefix_cache"]
    assert "GPU variant and prefix cache" in found.next_step


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (
            f"Norvik measured vLLM 0.9.1 at 90 ms ({SETUP}). Pellam measured vLLM 0.9.1 at 50 ms ({SETUP}).",
            "conflict",
        ),
        (
            f"Norvik measured vLLM at 90 ms and Pellam measured 50 ms. Both used vLLM 0.9.1, {SETUP}.",
            "conflict",
        ),
        (
            "两家均为 Qwen3-32B、A100 PCIe、vLLM v0.9.1、关闭前缀缓存、输入 1024 / 输出 256、并发 32。Norvik 测得 vLLM 90ms，Pellam 测得 vLLM 50ms。",
            "conflict",
        ),
        (
            "With an identical setup, Norvik measured vLLM at 90 ms and Pellam measured 50 ms.",
            "conflict",
        ),
        ("Norvik measured vLLM at 90 ms and Pellam measured 0.092 s.", "agree"),
        ("Norvik measured vLLM at 90 ms and Pellam measured 90 ms.", "agree"),
        ("Norvik measured vLLM at 90 ms.", "no figures to compare"),
    ],
)
def test_the_outcome(text, outcome):
    assert sighting(f"TTFT figures disagree\n{text}").outcome == outcome


def test_conditions_that_differ_are_named():
    other = SETUP.replace("SXM", "PCIe").replace("off", "on")
    found = sighting(
        f"TTFT figures disagree\nNorvik measured vLLM 0.9.1 at 90 ms ({SETUP}). "
        f"Pellam measured vLLM 0.9.1 at 50 ms ({other})."
    )
    assert (found.outcome, found.comparison.missing) == ("not comparable", [])
    assert "GPU variant (SXM vs PCIe) and prefix cache (off vs on)" in found.finding


def test_a_gpu_without_variants_needs_none():
    setup = SETUP.replace("H100 SXM", "RTX A6000")
    text = (
        f"Norvik measured vLLM at 90 ms and Pellam measured 50 ms. Both used vLLM 0.9.1, {setup}."
    )
    assert sighting(f"TTFT figures disagree\n{text}").outcome == "conflict"


def test_a_reversed_order_is_pointed_out():
    found = sighting(
        "Throughput results conflict\nNorvik reports vLLM 900 tok/s and SGLang 600 tok/s, "
        "but Pellam reports vLLM 500 tok/s and SGLang 1,000 tok/s."
    )
    assert "1.50 at Norvik and 0.50 at Pellam, so the order reverses" in found.finding


@pytest.mark.parametrize(
    ("text", "gpus"),
    [
        ("One blog has vLLM at 90 ms on an H100 and another at 50 ms.", ["H100", None]),
        ("One blog has 90 ms, on an H100; another has 50 ms on an A100.", ["H100", "A100"]),
        ("One blog has 90 ms vs an A100 run at 50 ms.", [None, "A100"]),
        ("H100 上的 vLLM，一处 90 ms、另一处 50 ms。", ["H100", "H100"]),
        ("vLLM on H100: 90 ms (Norvik), 50 ms (Pellam).", ["H100", "H100"]),
        ("On an H100, it is 90 ms; elsewhere 50 ms.", ["H100", None]),
    ],
)
def test_a_condition_goes_with_the_figure_that_it_is_said_of(text, gpus):
    found = sighting(f"TTFT figures disagree\n{text}")
    assert [figure.conditions.get("gpu") for figure in found.comparison.figures] == gpus


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("They used the same setup.", "conflict"),
        ("They did not use the same setup.", "not comparable"),
        ("两者并非相同配置。", "not comparable"),
    ],
)
def test_a_setup_that_is_denied_to_be_the_same_is_not(words, outcome):
    text = f"Norvik reports a TTFT of 80 ms, but Pellam reports a TTFT of 120 ms. {words}"
    assert sighting(f"TTFT figures disagree\n{text}").outcome == outcome


@pytest.mark.parametrize(
    ("one", "other", "differing"),
    [
        ("4K input tokens", "4096 input tokens", []),
        ("4K input tokens", "8K input tokens", ["lengths"]),
        ("Llama-3.1-8B", "Llama-3.1-8B-Instruct", []),
        ("concurrency 8", "request rate 8", ["concurrency"]),
        ("8 requests in flight", "64 requests in flight", ["concurrency"]),
    ],
)
def test_conditions_are_compared_by_value(one, other, differing):
    text = f"Norvik measured 90 ms with {one}; Pellam Labs measured 50 ms with {other}."
    assert sighting(f"TTFT figures disagree\n{text}").comparison.differing == differing


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("80–120 ms", "80–400 ms", False),
        ("80–120 ms", "118 ms", True),
        ("1 s", "1.5 s", False),
        ("under 200 ms", "150 ms", True),
    ],
)
def test_a_range_or_a_bound_agrees_with_what_it_holds(one, other, agree):
    found = sighting(f"TTFT figures disagree\nNorvik measured {one}; Pellam Labs measured {other}.")
    assert (found.outcome == "agree") is agree


@pytest.mark.parametrize(
    ("ours", "theirs", "outcome"),
    [
        (("0.1.10", "512"), ("0.11.0", "512"), "not comparable"),
        (("0.9", "512"), ("0.9.0", "512"), "conflict"),
        (("0.9.1", "1.6K"), ("0.9.1", "16K"), "not comparable"),
        (("0.9.1", "4K"), ("0.9.1", "4096"), "conflict"),
    ],
)
def test_conditions_are_compared_by_value_and_not_by_their_digits(ours, theirs, outcome):
    said = "{} measured vLLM {} at {} ms ({}).".format
    one = said("Norvik", ours[0], 90, SETUP.replace("512", ours[1]))
    other = said("Pellam", theirs[0], 50, SETUP.replace("512", theirs[1]))
    assert sighting(f"TTFT figures disagree\n{one} {other}").outcome == outcome


def test_an_offered_rate_is_a_condition_and_no_figure():
    found = sighting(
        "TTFT figures disagree\nNorvik measured vLLM at a TTFT of 80 ms at 8 req/s on OPT-13B. "
        "Pellam measured vLLM at 150 ms at 32 req/s on OPT-66B."
    )
    assert [(f.text, f.conditions) for f in found.comparison.figures] == [
        ("80 ms", {"model": "OPT-13B", "concurrency": "8/s"}),
        ("150 ms", {"model": "OPT-66B", "concurrency": "32/s"}),
    ]


def test_a_single_client_is_a_load():
    found = sighting(
        "TTFT figures disagree\nNorvik measured vLLM at 80 ms with a single client. "
        "Pellam measured vLLM at 82 ms at concurrency 64."
    )
    assert "concurrency (1 vs 64)" in found.finding


@pytest.mark.parametrize("more", ["", ", a 2.5x gap", " with a TTFT of 128 ms"])
def test_a_rate_that_was_reached_is_a_figure(more):
    found = sighting(
        "Throughput figures conflict\n"
        f"Norvik measured vLLM at 12 req/s, while Pellam measured vLLM at 30 req/s{more}."
    )
    figures = [(f.text, f.conditions) for f in found.comparison.figures]
    assert figures == [("12 req/s", {}), ("30 req/s", {})]
