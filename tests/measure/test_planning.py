import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.briefs import extract
from claimflow.measure import plan_jobs
from claimflow.model import Claim, ClaimKind, Status
from claimflow.quantities import load_vocabulary
from claimflow.records import Brief
from claimflow.settings import Settings
from tests.measure.samples import CONFLICT, STREAMS, stored_jobs, verified

FULL = (
    "vLLM 0.9.1 serves Llama-3.1-8B on 2×H100 SXM at a p99 TTFT of 120 ms with 1,000-token "
    "prompts and concurrency 32, prefix caching off."
)


def plans(text, heading="1. Engines"):
    """Planned without the checks: each number stands in as a claim of its own."""
    brief = Brief(path="b.md", digest="", lines=f"# Brief\n\n## {heading}\n\n{text}".split("\n"))
    extraction = extract(brief, load_vocabulary())
    verdict = {"kind": ClaimKind.NUMBER, "status": Status.UNSOURCED, "rule": "", "reason": ""}
    claims = [
        Claim(id=str(n), text=number.mention.text, mentions=[number.mention], **verdict)
        for n, number in enumerate(extraction.numbers)
    ]
    return plan_jobs(extraction, claims, [], Settings()).jobs


def the_claim(text):
    ((claim,),) = [plan.expectations for plan in plans(text)]
    return claim


@pytest.mark.parametrize(
    "text",
    [
        "With four slots, llama.cpp decodes 3 streams at once on the CPU.",
        "llama.cpp decodes three streams at once with four slots, not more.",
        "With `-np 4`, llama-server handles at most 3 concurrent requests.",
        "llama.cpp (slots=4, CPU) caps concurrency at 3.",
        "With 4 slots, 3 streams decode at once in llama.cpp.",
        "llama.cpp 开 4 个 slot 时最多同时解码 3 路请求。",
        "llama.cpp 设置 4 个槽位时，同时解码的流为 3 条。",
        "- Setup: llama.cpp on the CPU, 4 slots.\n- Result: it decodes 3 streams at once.",
    ],
)
def test_a_count_of_streams_needs_no_gpu_and_no_weights(text):
    (plan,) = plans(text)
    (claim,) = plan.expectations
    assert (claim.metric, claim.value, claim.decidable) == ("streams", 3, True)
    assert [arm.label for arm in plan.job.arms] == ["llama.cpp slots=4"]
    assert (plan.job.model, plan.job.gpu_hours) == ("tiny-random", 0)
    assert plan.job.workload.concurrency == [8]


def test_every_stated_condition_reaches_the_job_and_the_model_is_left_to_a_person():
    (plan,) = plans(FULL)
    (claim,) = plan.expectations
    assert (claim.metric, claim.statistic, claim.value, claim.decidable) == (
        "ttft",
        "p99",
        120,
        True,
    )
    assert (claim.conditions.engine_version, claim.conditions.model) == ("0.9.1", "Llama-3.1-8B")
    assert str(plan.job.hardware) == "2 × H100 SXM"
    assert (plan.job.workload.prompt_tokens, plan.job.workload.concurrency) == (1000, [32])
    assert plan.job.model is None
    assert [a.name for a in plan.job.assumptions] == [
        "model",
        "shared_prefix_tokens",
        "output_tokens",
    ]


def test_conditions_are_read_in_chinese():
    claim = the_claim(
        "SGLang v1.0.1 在单卡 L40S 上跑 Qwen3-8B FP8，关闭前缀缓存，"
        "输入 2048 tokens、输出 128 tokens，"
        "并发 64，吞吐 3200 tokens/s。"
    )
    assert claim.decidable
    assert claim.conditions.known == {
        "engine": "sglang",
        "engine_version": "1.0.1",
        "model": "Qwen3-8B",
        "quantization": "fp8",
        "device": "gpu",
        "gpu": "L40S",
        "gpus": 1,
        "prefix_cache": False,
        "concurrency": 64,
        "prompt_tokens": 2048,
        "output_tokens": 128,
    }


@pytest.mark.parametrize(
    ("text", "obstacle"),
    [
        (FULL.replace(" SXM", ""), "gpu_variant"),
        (FULL.replace(", prefix caching off", ""), "prefix_cache"),
        (FULL.replace("caching off", "caching on"), "shared_prefix_tokens"),
        (
            FULL.replace("serves", "with MTP serves"),
            "how many drafts the source's own prompts accept",
        ),
        (FULL.replace("serves", "with --async-scheduling serves"), "--async-scheduling"),
        (FULL.replace("SXM", "SXM, underclocked,"), "underclocked"),
        (FULL.replace("serves", "serves a pruned"), "pruned"),
        (f"- All runs use fp32 activations.\n- {FULL}", "fp32 activations"),
        (f"### Eager mode\n\n{FULL}", "Eager mode"),
        (f"- 测试环境：显卡降频。\n- {FULL}", "降频"),
        (FULL.replace("serves", "might serve"), "a denial or a guess"),
        ("llama.cpp does not decode 8 streams at once with 4 slots.", "a denial or a guess"),
        ("llama.cpp decodes 4 streams at once.", "slots"),
        ("llama.cpp reaches 30 tokens/s on the CPU.", "the speed of an unnamed CPU"),
    ],
)
def test_what_keeps_a_claim_from_being_decided_is_named(text, obstacle):
    claim = the_claim(text)
    assert obstacle in claim.unstated + claim.beyond + claim.unknown


def test_a_gpu_named_anywhere_in_the_item_makes_it_a_claim_about_a_gpu():
    claim = the_claim(
        "- We rented GPUs for this.\n- llama.cpp decodes 4 streams at once with 4 slots."
    )
    assert claim.conditions.device == "gpu"


def test_each_figure_keeps_the_conditions_of_its_own_clause():
    (plan,) = plans(
        "llama.cpp decodes 4 streams at once with 4 slots, and 6 streams at once with 8 slots."
    )
    assert [(c.conditions.slots, c.value) for c in plan.expectations] == [(4, 4), (8, 6)]
    assert len(plan.job.arms) == 2


def test_two_figures_for_one_setup_are_not_decided():
    (plan,) = plans(
        "With 4 slots llama.cpp decodes 4 streams at once, "
        "and in a trial mode it decodes 9 streams at once."
    )
    assert [claim.decidable for claim in plan.expectations] == [False, False]


@pytest.mark.parametrize(
    "text",
    [
        "TTFT is 90 ms for vLLM, 70 ms for SGLang and 300 ms for Ollama.",
        "vLLM and SGLang reach a TTFT of 90 ms and 70 ms respectively.",
        "TTFT：vLLM 90ms，SGLang 70ms。",
        "| engine | TTFT (ms) |\n|---|---|\n| vLLM | 90 |\n| SGLang | 70 |",
    ],
)
def test_a_figure_goes_to_its_own_engine(text):
    (plan,) = plans(text)
    assert [(c.conditions.engine, c.value) for c in plan.expectations] == [
        ("vllm", 90),
        ("sglang", 70),
    ]


@pytest.mark.parametrize(
    ("text", "ratio", "baseline"),
    [
        ("SGLang 吞吐是 vLLM 的 1.3 倍。", 1.3, {"engine": "vllm"}),
        ("SGLang's throughput is 29% higher than vLLM's.", 1.29, {"engine": "vllm"}),
        (
            "Prefix caching cuts SGLang's TTFT by 60%.",
            0.4,
            {"engine": "sglang", "prefix_cache": False},
        ),
    ],
)
def test_a_comparison_is_a_ratio_between_two_arms(text, ratio, baseline):
    (plan,) = plans(text)
    (claim,) = plan.expectations
    assert (claim.conditions.engine, claim.baseline.known) == ("sglang", baseline)
    assert (claim.value, len(plan.job.arms)) == (pytest.approx(ratio), 2)


def test_a_named_state_cache_becomes_the_factors():
    (plan,) = plans(
        "SGLang stalls at 10 concurrent requests on a hybrid. Its SSM state cache is to blame."
    )
    assert {(arm.state_dtype, arm.state_pool) for arm in plan.job.arms} == {
        (dtype, pool) for dtype in ("float32", "bfloat16") for pool in (None, 320)
    }
    assert plan.job.workload.concurrency == [8, 16, 32, 64]


@pytest.mark.parametrize(
    ("heading", "text"),
    [
        ("News", "vLLM's cold start takes 62 s, and it has 2,000 contributors."),
        ("News", "TTFT 300 ms for Ollama, vLLM 冷启动 62s。"),
        ("News", "TensorRT-LLM reaches 5,000 tokens/s, ahead of vLLM."),
        ("News", "Wren improves throughput by 2.1× over vLLM."),
        ("News", "The Quill router in front of SGLang has a TTFT of 80 ms and a hit rate of 90%."),
        ("News", "llama.cpp decodes 4 streams at once with 900,000 slots."),
        ("Wren (arXiv 2612.90005)", "Inside vLLM it reaches 5,000 tokens/s."),
    ],
)
def test_what_no_launcher_can_measure_gets_no_job(heading, text):
    assert plans(text, heading) == []


def test_the_question_and_not_the_answer_makes_the_job():
    first, other_answer = (plans(STREAMS.format(n))[0].id for n in (4, 7))
    assert first == other_answer != plans(STREAMS.format(4).replace("4 slots", "2 slots"))[0].id


WORDS = [
    *FULL.split(),
    *STREAMS.format(0).split(),
    "SGLang",
    "than",
    "→",
    "0%",
    "120%",
    "1e999",
    "并发",
    "\n",
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(WORDS), max_size=30))
def test_any_jumble_gives_jobs_that_survive_storage(words):
    for plan in plans(" ".join(words)):
        assert type(plan).model_validate_json(plan.model_dump_json()) == plan


def test_a_conflict_gets_engines_by_cache_and_other_flags_get_a_reason(tmp_path):
    other = "⚠️ C2: Pin vLLM to v0.9.2rc1 in production, to avoid a crash in v0.9.1."
    conflict, advice = verified(tmp_path, f"{CONFLICT.format(label='C1')}\n\n{other}").flags
    (stored,) = stored_jobs()

    assert (stored.flag, conflict.jobs, stored.job.risk) == (conflict.id, [stored.id], "high")
    assert [(arm.engine, arm.prefix_cache) for arm in stored.job.arms] == [
        (engine, cache) for engine in ("vllm", "sglang") for cache in (True, False)
    ]
    assert stored.job.workload.shared_prefix_tokens > 0
    assert advice.jobs == [] and "releases" in advice.job_note
