import pytest

from claimflow.measure.findings import explain
from claimflow.measure.results import Conditions
from claimflow.measure.verdicts import decision_rule, weigh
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
        ({}, {"model": "example/Llama-3.1-8B-AWQ"}, "differs in model"),
        ({}, {"model": "example/Llama-3.1-70B"}, "differs in model"),
        ({"conditions": {"gpu_variant": "PCIe"}}, {}, "differs in GPU variant"),
        ({"conditions": {"engine_version": "0.3"}}, {}, "differs in engine version"),
        ({"conditions": {"prompt_tokens": 2048}}, {}, "differs in prompt tokens"),
        ({"unstated": ["prefix_cache"]}, {}, "does not state prefix cache"),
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


def test_the_plan_says_which_outcome_would_decide():
    assert (
        decision_rule(claim(80))
        == "supported by 71.5–88.6 ms; contradicted below 59.6 or above 101"
    )
    assert decision_rule(claim(80, unstated=["model"])).startswith("evidence only")


def test_noise_is_not_reported_as_the_absence_of_an_effect():
    planned = job(*({"engine": "vllm", "prefix_cache": cache} for cache in (True, False)))
    samples = [40, 90, 30], [130, 60, 150]
    measured = [
        series(each, arm=arm.label) for arm, each in zip(planned.arms, samples, strict=True)
    ]
    assert "too noisy to tell" in explain("j1", planned, measured, [claim(50), claim(130)])[0]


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
