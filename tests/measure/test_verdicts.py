import pytest

from claimflow.measure.findings import effects, explain
from claimflow.measure.forecast import decision_rule
from claimflow.measure.given import with_given
from claimflow.measure.results import Conditions
from claimflow.measure.statistics import across_restarts
from claimflow.measure.verdicts import weigh
from claimflow.measure.wording import summary
from claimflow.model import Status
from tests.measure.samples import claim, job, series


@pytest.mark.parametrize(
    ("samples", "bound", "bearing"),
    [
        ([79, 80, 82], "about", "supports"),
        ([150, 152, 149], "about", "contradicts"),
        ([40, 41, 42], "about", "contradicts"),
        ([94, 95, 94], "about", "inconclusive"),
        ([50, 80, 110], "about", "inconclusive"),
        ([110, 150, 190], "about", "inconclusive"),
        ([40, 41, 42], "at_most", "supports"),
        ([40, 41, 42], "at_least", "contradicts"),
        ([40, 41, 42], "best_case", "inconclusive"),
    ],
)
def test_a_speed_is_decided_only_beyond_the_noise(samples, bound, bearing):
    assert weigh(claim(80, bound=bound), [series(samples)]).bearing == bearing


def test_a_verdict_says_that_a_measurement_decided_it():
    verdict = weigh(claim(80), [series([150, 152, 149])]).verdict("j1")
    assert (verdict.status, verdict.decided_by) == (Status.CONTRADICTED, "measurement:j1")
    assert "150 ms (95% interval 147–154)" in verdict.evidence[0].quote
    assert "NVIDIA H100 80GB HBM3" in verdict.evidence[0].quote


@pytest.mark.parametrize(
    ("claimed", "measured", "reason"),
    [
        ({}, {"device": "cpu", "gpu": None}, "a CPU run does not judge a claim about a GPU"),
        ({}, {"gpu": "NVIDIA H200"}, "differs in GPU"),
        ({}, {"engine": "endpoint"}, "differs in engine"),
        ({}, {"model": "example/Llama-3.1-8B-AWQ"}, "differs in weight quantization"),
        ({}, {"model": "example/Llama-3.1-70B"}, "differs in model"),
        ({"conditions": {"gpu_variant": "PCIe"}}, {}, "differs in GPU variant"),
        ({"conditions": {"engine_version": "0.3"}}, {}, "differs in engine version"),
        ({"conditions": {"prompt_tokens": 2048}}, {}, "differs in prompt tokens"),
        ({"unstated": ["prefix_cache"]}, {}, "does not state prefix cache"),
        ({}, {"quantization": "fp8"}, "differs in weight quantization"),
        ({"conditions": {"kv_dtype": "fp8"}}, {}, "differs in KV cache type"),
        ({}, {"arguments": "--dtype float32"}, "differs in arguments"),
        ({"beyond": ["adapters"]}, {}, "involves adapters"),
    ],
)
def test_under_other_conditions_it_is_only_evidence(claimed, measured, reason):
    result = weigh(claim(80, **claimed), [series([500, 501, 502], **measured)])
    assert (result.bearing, result.verdict("j1")) == ("other_conditions", None)
    assert reason in result.reason


def test_the_arm_with_the_claims_conditions_decides():
    arms = [series([20, 20, 20], arm="on", prefix_cache=True), series([80, 80, 80], arm="off")]
    stated = {"prefix_cache": False, "engine_version": "v0.35", "prompt_tokens": 1000}
    assert weigh(claim(80, conditions=stated), arms).arm == "off"
    assert weigh(claim(80), arms).bearing == "inconclusive"


@pytest.mark.parametrize(
    ("value", "samples", "clients", "bearing"),
    [
        (4, [4, 4, 4], 8, "supports"),
        (8, [4, 4, 4], 8, "contradicts"),
        (3, [4, 4, 4], 8, "contradicts"),
        (4, [4, 3, 4], 8, "inconclusive"),
        (4, [4, 4, 4], 4, "inconclusive"),
        (8, [4, 4, 4], 4, "inconclusive"),
        (2, [4, 4, 4], 4, "contradicts"),
    ],
)
def test_a_cap_on_streams_shows_only_under_more_clients(value, samples, clients, bearing):
    measured = series(samples, "streams", concurrency=clients)
    assert weigh(claim(value, "streams"), [measured]).bearing == bearing


@pytest.mark.parametrize(
    ("times", "sglang", "bearing"),
    [(1.3, 1310, "supports"), (1.3, 700, "contradicts"), (1.05, 1000, "inconclusive")],
)
def test_a_ratio_is_judged_between_two_arms(times, sglang, bearing):
    arms = [series([1000] * 3, "throughput"), series([sglang] * 3, "throughput", engine="sglang")]
    claimed = claim(
        times, "throughput", {"engine": "sglang"}, 0.01, baseline=Conditions(engine="vllm")
    )
    assert weigh(claimed, arms).bearing == bearing


def test_a_factor_at_its_default_need_not_be_stated():
    assert weigh(claim(80), [series([80] * 3, speculative=False)]).bearing == "supports"


@pytest.mark.parametrize(("requests", "bearing"), [(32, "other_conditions"), (300, "supports")])
def test_a_tail_needs_enough_requests(requests, bearing):
    measured = series([80] * 3).model_copy(
        update={"figures": across_restarts([{("itl", "p99"): 80}] * 3), "requests": 3 * requests}
    )
    assert weigh(claim(80, "itl", statistic="p99"), [measured]).bearing == bearing


def test_goodput_is_decided_only_under_the_claims_limits():
    measured = [series([8] * 3, "goodput", slo_ttft_ms=200, slo_tpot_ms=20)]
    limits = {"slo_ttft_ms": 200}
    assert "differs in TPOT limit" in weigh(claim(8, "goodput", limits), measured).reason
    assert weigh(claim(8, "goodput", limits | {"slo_tpot_ms": 20}), measured).bearing == "supports"


def test_whole_blocks_do_not_contradict_a_hit_rate():
    measured = series([0.5] * 3, "cached_fraction", prompt_tokens=256, shared_prefix_tokens=192)
    in_blocks = measured.model_copy(update={"settings": {"block_tokens": 128}})
    true, false = (claim(value, "cached_fraction", step=0.01) for value in (0.75, 0.95))
    assert weigh(true, [measured]).bearing == "contradicts"
    assert [weigh(each, [in_blocks]).bearing for each in (true, false)] == [
        "inconclusive",
        "contradicts",
    ]


def gain(times, metric="throughput"):
    baseline = Conditions(engine="vllm", speculative=False)
    conditions = {"speculative": "ngram"}
    return claim(times, metric, conditions, 0.1, baseline=baseline, unstated=["concurrency"])


@pytest.mark.parametrize(
    ("claimed", "samples", "outcome"),
    [
        (1.6, [158, 160, 163], "replicated"),
        (1.6, [120, 122, 121], "smaller"),
        (1.6, [240, 242, 238], "larger"),
        (1.6, [80, 82, 81], "reversed"),
        (1.6, [110, 140, 170], "too noisy"),
        (0.5, [80, 82, 81], "smaller"),
        (0.5, [120, 122, 121], "reversed"),
    ],
)
def test_a_gain_gets_a_plain_outcome_that_changes_no_status(claimed, samples, outcome):
    arms = [
        series(samples, "throughput", "on", speculative="ngram"),
        series([100] * 3, "throughput", "off"),
    ]
    result = weigh(gain(claimed), arms)
    assert (result.outcome, result.verdict("j1"), result.baseline_arm) == (outcome, None, "off")
    assert outcome in result.reason and result.low < result.measured < result.high


def test_the_restarts_that_a_noisy_result_asks_for_settle_it():
    def measured(samples):
        arms = [
            series(samples, "throughput", speculative="ngram"),
            series([100] * len(samples), "throughput"),
        ]
        return weigh(gain(1.6), arms)

    noisy = measured([110, 140, 170])
    assert f"about {noisy.more_restarts} more restarts" in noisy.reason
    assert measured([110, 140, 170] * (2 + noisy.more_restarts // 3)).outcome == "smaller"


def test_a_gain_is_not_taken_between_arms_that_differ_in_something_else():
    faster = series([160] * 3, "throughput", speculative="ngram")
    for other in ({"concurrency": 1}, {"kv_dtype": "fp8"}, {"speculative": "ngram", "slots": 3}):
        assert weigh(gain(1.6), [faster, series([100] * 3, "throughput", **other)]) is None


def test_a_gain_that_names_no_method_gets_the_outcome_of_any():
    vague = gain(1.6).model_copy(
        update={"conditions": Conditions(speculative=True), "unstated": []}
    )
    arms = [series([160] * 3, "throughput", speculative="ngram"), series([100] * 3, "throughput")]
    result = weigh(vague, arms)
    assert (result.outcome, result.bearing) == ("replicated", "other_conditions")


def test_arms_that_met_different_releases_show_no_effect_of_their_factor():
    planned = job(*({"engine": "vllm", "slots": slots} for slots in (1, 2)))
    measured = [
        series([value] * 3, arm=arm.label, engine_version=f"0.{value}")
        for arm, value in zip(planned.arms, (32, 35), strict=True)
    ]
    assert effects(planned, measured, "ttft", "median") == []


def test_a_given_condition_replaces_one_that_was_borrowed_from_another_source():
    borrowed = claim(80, conditions={"concurrency": 8}, unstated=["concurrency"])
    given = with_given(borrowed, {"concurrency": 64})
    assert (given.conditions.concurrency, given.decidable) == (64, True)


def test_a_given_condition_may_call_for_another():
    vague = claim(80, conditions={"gpu": None}, unstated=["gpu", "prefix_cache"])
    given = with_given(vague, {"gpu": "H100", "prefix_cache": True, "model": "another"})
    assert given.unstated == ["gpu_variant", "shared_prefix_tokens"]
    assert (given.conditions.gpus, given.conditions.model) == (1, "Llama 3.1 8B")


@pytest.mark.parametrize(
    ("claimed", "fields", "rule"),
    [
        ({}, {}, "supported by 71.5–88.6 ms; contradicted below 59.6 or above 101"),
        ({"unstated": ["model"]}, {}, "evidence only: the claim does not state model"),
        ({}, {"model": "org/Qwen3-8B"}, "evidence only: the job differs in model"),
        ({}, {"hardware": {"gpus": 1, "gpu": "L4"}}, "evidence only: the job differs in GPU"),
        (
            {"statistic": "p99"},
            {},
            "evidence only: a p99 needs 300 requests in each run, and there are 2",
        ),
    ],
)
def test_the_plan_says_which_outcome_would_decide(claimed, fields, rule):
    assert decision_rule(claim(80, **claimed), job(**{"model": None} | fields)) == rule


def test_noise_is_not_reported_as_the_absence_of_an_effect():
    planned = job(*({"engine": "vllm", "prefix_cache": cache} for cache in (True, False)))
    samples = [40, 90, 30], [130, 60, 150]
    measured = [
        series(each, arm=arm.label) for arm, each in zip(planned.arms, samples, strict=True)
    ]
    text, _ = explain("j1", planned, measured, [claim(50), claim(130)])
    assert "too noisy to tell" in text and "more restarts" in text


def test_a_finding_says_which_factor_explains_a_gap():
    speeds = {("vllm", True): 44, ("vllm", False): 160, ("sglang", True): 43, ("sglang", False): 45}
    planned = job(*({"engine": engine, "prefix_cache": cache} for engine, cache in speeds))
    noise = {"vllm": (0, 1, 2), "sglang": (2, 0, 1)}
    measured = [
        series([speed + n for n in noise[arm.engine]], arm=arm.label, engine=arm.engine)
        for arm, speed in zip(planned.arms, speeds.values(), strict=True)
    ]
    claims = [
        claim(value, conditions={"engine": engine}, unstated=["model"])
        for engine, value in [("vllm", 130), ("vllm", 50), ("sglang", 90), ("sglang", 45)]
    ]
    text, evidence = explain("j1", planned, measured, claims)

    assert "vLLM differ by 2.60×; the prefix cache could account for that" in text
    assert "SGLang differ by 2.00×; the prefix cache did not account for that here" in text
    assert "no source's verdict changes" in text
    assert [each.locator for each in evidence] == [arm.label for arm in planned.arms]


def test_a_quantized_checkpoint_is_its_model_at_that_level():
    stated = claim(80, conditions={"quantization": "awq"})
    runs = {"AWQ": "supports", "GPTQ": "other_conditions", "Instruct": "other_conditions"}
    for suffix, bearing in runs.items():
        run = series([80, 80, 80], model=f"example/Llama-3.1-8B-{suffix}")
        assert weigh(stated, [run]).bearing == bearing


@pytest.mark.parametrize(
    ("stated", "run", "bearing"),
    [
        ("Llama-3.1-8B-GPTQ-Int4", "example/Llama-3.1-8B-GPTQ-Int8", "other_conditions"),
        ("Llama-3.1-8B-GPTQ-Int8", "example/Llama-3.1-8B-GPTQ-Int8", "supports"),
        ("Llama-3.1-8B", "/models/fp8-vs-bf16/Llama-3.1-8B", "supports"),
    ],
)
def test_a_format_counts_in_a_models_name_and_not_in_its_folder(stated, run, bearing):
    measured = [series([80, 80, 80], model=run)]
    assert weigh(claim(80, conditions={"model": stated}), measured).bearing == bearing


@pytest.mark.parametrize(
    ("one", "other", "is_gap"),
    [
        ({"statistic": "median"}, {}, True),
        ({"statistic": "median"}, {"statistic": "p99"}, False),
        ({"conditions": {"concurrency": 1}}, {"conditions": {"concurrency": 64}}, False),
        ({"conditions": {"prefix_cache": True}}, {"conditions": {"prefix_cache": False}}, True),
    ],
)
def test_figures_that_the_brief_sets_apart_leave_no_gap_to_explain(one, other, is_gap):
    planned = job(*({"engine": "vllm", "prefix_cache": cache} for cache in (True, False)))
    measured = [series([44, 45, 46], arm=arm.label) for arm in planned.arms]
    text, _ = explain("j1", planned, measured, [claim(60, **one), claim(240, **other)])
    assert ("differ by 4.00×" in text) is is_gap


def test_a_claimed_metric_gets_a_column():
    measured = [series([800, 810, 820], metric="latency")]
    assert "latency ms" not in summary(measured)[0]
    assert summary(measured, {"latency"})[0]["latency ms"].startswith("810 ")
