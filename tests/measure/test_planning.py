import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import claimflow
from claimflow.briefs import extract
from claimflow.measure import plan_jobs
from claimflow.measure.forecast import why_not_by
from claimflow.measure.jobfile import with_settings
from claimflow.model import Claim, ClaimKind, Status
from claimflow.quantities import load_vocabulary
from claimflow.records import Brief
from claimflow.settings import load_settings
from tests.measure.samples import CONFLICT, STREAMS, stored_jobs, verified

pytestmark = pytest.mark.usefixtures("empty_warehouse")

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
    return plan_jobs(extraction, claims, [], load_settings()).jobs


def the_claim(text, *heading):
    ((claim,),) = [plan.expectations for plan in plans(text, *heading)]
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
        (FULL.replace("serves", "with a larger cache serves"), "larger cache"),
        (FULL.replace("serves", "with streaming off serves"), "streaming off"),
        (f"- 测试在共享显卡上进行。\n- {FULL}", "共享显卡"),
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


def test_two_figures_for_one_setup_get_no_job_that_could_decide_both():
    text = "With 4 slots llama.cpp decodes 4 streams at once, and it decodes 9 streams at once."
    assert plans(text) == []
    (plan,) = plans(f"{text} With 2 slots it decodes 2 streams at once.")
    assert [claim.decidable for claim in plan.expectations] == [False, False, True]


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
        (dtype, pool) for dtype in ("float32", "bfloat16") for pool in (None, 160)
    }
    assert plan.job.workload.concurrency == [8, 16, 32]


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


SETUP = "(Qwen3-8B, one L40S, concurrency 8, 512 input tokens, 64 output tokens, prefix cache off)"


def levels(plan, name):
    return [getattr(arm, name, None) for arm in plan.job.arms]


@pytest.mark.parametrize(
    ("text", "factor", "subject", "baseline"),
    [
        ("vLLM in FP8 has 1.5× the throughput of BF16.", "quantization", "fp8", False),
        ("SGLang 的 AWQ 量化相比 BF16 吞吐提高 50%。", "quantization", "awq", False),
        ("An FP8 KV cache raises vLLM's throughput by 50%.", "kv_dtype", "fp8", "auto"),
        ("Turning off chunked prefill raises SGLang's ITL by 50%.", "chunked_prefill", False, True),
        ("vLLM 开启 MTP 后吞吐提升 50%。", "speculative", "mtp", False),
        ("SGLang at TP8 has 1.5× the throughput of TP4.", "gpus", 8, 4),
        ("vLLM 从 0.8.0 升级到 0.9.1 后 TTFT 增加 50%。", "engine_version", "0.9.1", "0.8.0"),
        ("vLLM 的 max_num_seqs 从 32 提到 64，吞吐提升 50%。", "slots", 64, 32),
    ],
)
def test_a_gain_gets_two_arms_that_differ_in_its_cause(text, factor, subject, baseline):
    (plan,) = plans(text)
    (claim,) = plan.expectations
    assert (claim.varied, claim.value) == ({factor}, pytest.approx(1.5))
    assert (claim.conditions.known[factor], claim.baseline.known[factor]) == (subject, baseline)
    assert levels(plan, factor) == [subject, baseline]


@pytest.mark.parametrize(
    ("text", "factor", "expected"),
    [
        ("n-gram drafting cuts vLLM's TPOT from 9 ms to 6 ms.", "speculative", [False, "ngram"]),
        (
            "vLLM's TTFT is 45 ms with prefix caching, and 90 ms without.",
            "prefix_cache",
            [True, False],
        ),
        ("vLLM makes 900 tok/s at TP=2 and 1,500 tok/s at TP=4.", "gpus", [2, 4]),
        ("vLLM makes 900 tok/s with GPTQ, against 600 in FP16.", "quantization", ["gptq", False]),
        (
            "SGLang 的 chunked_prefill_size 从 4096 调到 512 后，ITL 由 90ms 降至 30ms。",
            "chunked_prefill",
            [4096, 512],
        ),
        (
            "vLLM:\n\n| KV cache | TTFT (ms) |\n|---|---|\n| BF16 | 90 |\n| FP8 | 70 |",
            "kv_dtype",
            ["auto", "fp8"],
        ),
    ],
)
def test_each_of_two_figures_gets_its_own_level(text, factor, expected):
    (plan,) = plans(text)
    assert [claim.conditions.known[factor] for claim in plan.expectations] == expected
    assert levels(plan, factor) == expected


def test_a_tail_of_itl_gets_enough_requests_to_be_decided():
    (plan,) = plans(f"vLLM 0.9.1 has a p99 ITL of 45 ms {SETUP}.")
    (claim,) = plan.expectations
    assert (claim.metric, claim.statistic, claim.decidable) == ("itl", "p99", True)
    assert why_not_by(plan.job, claim) is None


@pytest.mark.parametrize(
    "text",
    [
        "At 8 req/s vLLM has a goodput of 7 req/s, with TTFT < 0.5 s and TPOT < 40 ms.",
        "在 TTFT≤500ms、TPOT≤40ms 的 SLO 下，请求速率 8 req/s 时 vLLM 有效吞吐为 7 req/s。",
    ],
)
def test_limits_and_an_arrival_rate_are_the_workload_and_no_claims(text):
    (plan,) = plans(text)
    assert [(claim.metric, claim.value) for claim in plan.expectations] == [("goodput", 7)]
    assert plan.job.workload.slo == {"slo_ttft_ms": 500, "slo_tpot_ms": 40}
    assert plan.job.workload.arrival_rate == [8]


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("AWQ raises vLLM's throughput by 50%.", "checkpoints.awq"),
        ("EAGLE-3 raises SGLang's throughput by 50%.", "checkpoints.eagle3"),
    ],
)
def test_a_person_names_the_checkpoint_that_a_level_needs(text, missing):
    (plan,) = plans(text)
    assert sorted(plan.job.missing_models) == [missing, "model"]
    job = with_settings(plan.job, ["model=org/m", f"{missing}=org/other"])
    changed, stock = ([job.model_of(arm), *command_words(job, arm)] for arm in job.arms)
    assert job.missing_models == []
    assert ("org/other" in changed, "org/other" in stock, stock[0]) == (True, False, "org/m")


def command_words(job, arm):
    return [
        word for flags in job.flags(arm.engine, arm.levels).values() for word in flags.arguments
    ]


def test_a_users_factor_is_planned_and_travels_with_the_job(home):
    (home / "factors.toml").write_text(
        """
        [graphs]
        title = "CUDA graphs"
        levels = [true, false]
        default = true
        wordings = ["CUDA graphs?"]
        engines.vllm = { on = {}, off = { arguments = ["--enforce-eager"] } }
        """
    )
    (plan,) = plans("CUDA graphs cut vLLM's TPOT by 30%.")
    assert [command_words(plan.job, arm) for arm in plan.job.arms] == [[], ["--enforce-eager"]]


def test_what_the_brief_says_of_all_its_runs_reaches_each_item():
    claim = the_claim(
        f"All runs were undervolted.\n\n## 1. Engines\n\n{FULL}\n\n## 2. More\n\nNo.", "Notes"
    )
    assert claim.unknown == ["undervolted"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("INT4 on vLLM scores 81% on MMLU at Northbench and 70% at Southlab.", "accuracy"),
        ("The Quill router in front of SGLang cuts TTFT by 60%. One source.", "a router"),
        ("LMDeploy 吞吐比 vLLM 高 1.8 倍，仅单一来源。", "LMDeploy"),
        ("vLLM has 2× the throughput on H200 compared with A100. One source.", "differ in GPU"),
        ("Water cooling raised vLLM from 500 to 600 tokens/s. One source.", "“cooling”"),
        ("An INT4 KV cache raises vLLM's throughput by 50%. One source.", "factors.toml"),
    ],
)
def test_a_doubt_that_no_job_can_test_says_why(tmp_path, text, reason):
    (flag,) = verified(tmp_path, f"⚠️ C1: {text}").flags
    assert stored_jobs() == []
    assert reason in flag.job_note


def test_a_doubt_gets_the_job_of_the_item_whose_gain_it_quotes(tmp_path):
    result = verified(
        tmp_path,
        "FP8 takes vLLM from 400 to 600 tokens/s.\n\n"
        "## 2. Other\n\nSGLang makes 700 tokens/s.\n\n"
        "## Open doubts\n\n⚠️ C1: That 50% gain looks too good.\n\n"
        "⚠️ C2: Wren's 9× saving in cost has one source.",
    )
    gain, other = result.flags
    (stored,) = [each for each in stored_jobs() if each.flag]
    assert (gain.jobs, other.jobs) == ([stored.id], [])
    assert [arm.quantization for arm in stored.job.arms] == [False, "fp8"]


def doubted(tmp_path, items, doubt):
    """The flag's job, or else its note."""
    path = tmp_path / "brief.md"
    path.write_text(f"# Brief\n\n## News\n\n{items}\n\n## Doubts\n\n- C1: {doubt}\n", "utf-8")
    (flag,) = claimflow.verify(path, offline=True).briefs[0].flags
    return next((each.job for each in stored_jobs() if each.flag), flag.job_note)


TWO_ITEMS = (
    "1. FP8 takes Qwen3-8B from 400 to 600 tokens/s on vLLM.\n"
    "2. SGLang's radix cache cuts the TTFT of Llama-3.1-8B from 90 ms to 30 ms."
)


@pytest.mark.parametrize(
    ("items", "doubt", "arms"),
    [
        (TWO_ITEMS, "Item 1 was run once.", ["vllm quantization=off", "vllm quantization=fp8"]),
        (TWO_ITEMS, "30 ms is low.", ["sglang prefix_cache=on", "sglang prefix_cache=off"]),
        (
            "- 据称 EAGLE-3 让 TPOT 从 12 ms 降到 6 ms。",
            "提速一倍，只有一个来源。",
            ["vllm speculative=off", "vllm speculative=eagle3"],
        ),
        (
            "vLLM:\n\n| TP | TPOT (ms) |\n|---|---|\n| 1 | 28 |\n| 4 | 6 |",
            "The last row is better than linear.",
            ["vllm gpus=1", "vllm gpus=4"],
        ),
        (
            "- vLLM makes 900 tok/s with AWQ and 600 in BF16.\n- Both runs had chunked prefill on.",
            "Nobody disputes the accuracy, but 4-bit weights are seldom that fast.",
            ["vllm quantization=off", "vllm quantization=awq"],
        ),
    ],
)
def test_a_doubt_varies_what_it_and_its_passage_turn_on(tmp_path, items, doubt, arms):
    assert [arm.label for arm in doubted(tmp_path, items, doubt).arms] == arms


def memo(tmp_path, text):
    """The job of a short note's one flag, or else its note."""
    path = tmp_path / "memo.md"
    path.write_text(f"# Memo\n{text}\n", "utf-8")
    (flag,) = claimflow.verify(path, offline=True).briefs[0].flags
    return next((each.job for each in stored_jobs() if each.flag), flag.job_note)


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (  # a list of settings is background to the one that is discussed
            "vLLM, Qwen3-8B, FP8 weights, prefix cache on, 16 clients: TPOT 20 ms.\n"
            "Note: Kim says chunked prefill costs us 3 ms. I doubt it.",
            "chunked_prefill",
            [True, False],
        ),
        (  # a type goes to its neighbours' factor, and not to one that is held
            "Fixed: SGLang, BF16 KV cache.\nTPOT is said to be 30 ms in BF16, 20 ms in FP8 and "
            "9 ms with AWQ.\nDisputed: I don't trust those.",
            "quantization",
            [False, "fp8", "awq"],
        ),
        (  # the present level, and one that is set against both others
            "SGLang with EAGLE-3 has a TPOT of 6 ms.\nDoubt: Kim says drafting 8 tokens a step "
            "is faster than the existing 2. I think that 4 beats both.",
            "draft_tokens",
            [8, 2, 4],
        ),
        (  # to ask which figure is right grants neither
            "llama.cpp 的 Q8_0 占 9 GB，Q4_0 占 5 GB。\n"
            "存疑：一说 Q8_0 的速度只有 Q4_0 的一半，一说差不多，哪个可信。",
            "quantization",
            ["q8_0", "q4_0"],
        ),
        (  # a switch that is said to change nothing is not held fixed
            "vLLM, FP8 weights, 16 clients: TTFT 300 ms.\nDisputed: Kim says the prefix cache is "
            "idle, and that disabling it would keep latency unchanged.",
            "prefix_cache",
            [True, False],
        ),
        (  # a count goes on without its noun
            "vLLM gives 900 tok/s on one GPU, 1,700 on two and 3,300 on four.\nDoubt: so?",
            "gpus",
            [1, 2, 4],
        ),
        (
            "SGLang 从 0.5.1 升级，TTFT 是 80 ms。\n注：据说 0.5.4 只要 50 ms，我不太信。",
            "engine_version",
            ["0.5.1", "0.5.4"],
        ),
        (
            "vLLM，每步猜 2 个 token，TPOT 9 ms。\n注：有人说改成 6 个就是 6 ms，我不太信。",
            "draft_tokens",
            [2, 6],
        ),
        (  # the present level and two proposed ones
            "vLLM，每步猜 3 个 token，TPOT 9 ms。\n争议：甲说每步猜 1 个更快；乙说该加到 7 个；",
            "draft_tokens",
            [3, 1, 7],
        ),
        (  # the second proposal does not take the unit of the result before it
            "SGLang，ITL 300 ms。\n分块预填充目前的块大小 4096。\n"
            "争议：甲说块大小减到 1024 就有 90 ms；乙说要减到 256，才够。",
            "chunked_prefill",
            [4096, 1024, 256],
        ),
        (  # two methods are compared, and neither with none
            "vLLM, 4 users.\nDisputed: a small draft model beats EAGLE, TPOT 8 ms vs 9 ms.",
            "speculative",
            ["draft_model", "eagle"],
        ),
        (
            "vLLM, 4 users.\nDisputed: an EAGLE draft model takes TPOT from 12 ms to 8 ms.",
            "speculative",
            [False, "eagle"],
        ),
    ],
)
def test_a_memo_varies_what_it_discusses(tmp_path, text, name, expected):
    assert [arm.levels[name] for arm in memo(tmp_path, text).arms] == expected


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("TPOT is 9, 10 and 11 ms with 4, 16 and 64 users.", "concurrency", [4, 16, 64]),
        ("TPOT is 9 ms with eight users. Sales promises the same at 96.", "concurrency", [8, 96]),
        ("TTFT is 90 ms at 30 requests a minute, and at 240 a minute.", "arrival_rate", [0.5, 4]),
        ("| req/s | TTFT (ms) |\n|---|---|\n| 3 | 90 |\n| 9 | 91 |\n", "arrival_rate", [3, 9]),
    ],
)
def test_loads_are_read_however_they_are_counted(tmp_path, text, name, expected):
    job = memo(tmp_path, f"We run vLLM.\n\n{text}\nDisputed: I doubt that.")
    assert (len(job.arms), getattr(job.workload, name)) == (1, expected)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            "MTP takes vLLM from 90 to 150 tok/s; that is solid.\nDoubt: accuracy held?",
            "accu",
        ),
        (
            "vLLM, FP8, 8 users, TTFT 300 ms.\nDisputed: a CDN would halve it.",
            "network",
        ),
        (
            "FP8 gives vLLM 900 tok/s.\nAl says the poems stay lovely.\nDisputed: I doubt it.",
            "no speed",
        ),
        ("FP8 比 BF16 训练快 30%，速度和吞吐都涨。\n存疑：训练真能快这么多？我不信。", "training"),
    ],
)
def test_a_memo_on_something_else_gets_no_job(tmp_path, text, reason):
    assert reason in memo(tmp_path, text)


def test_a_hit_rate_adds_no_level_to_a_disputed_load(tmp_path):
    job = memo(
        tmp_path,
        "SGLang makes 900 tok/s with 8 clients.\nThe prefix cache hit rate is 60%.\n\n"
        "Disputed: Al says throughput keeps rising with 16 clients and with 32 clients.",
    )
    assert job.workload.concurrency == [8, 16, 32]


def test_draft_tokens_reach_the_speculative_configuration(tmp_path):
    job = memo(tmp_path, "vLLM with MTP: TPOT 9 ms at 2 draft tokens, 6 ms at 7.\nDoubt: is it so?")
    settings = [json.loads(command_words(job, arm)[1]) for arm in job.arms]
    assert settings == [{"method": "mtp", "num_speculative_tokens": n} for n in (2, 7)]


@pytest.mark.parametrize(("engine", "fraction"), [("SGLang", 0.8), ("vLLM", None)])
def test_sglang_keeps_one_memory_fraction_across_chunk_sizes(engine, fraction):
    (plan,) = plans(f"Chunked prefill cuts {engine}'s ITL by 50%.")
    assert levels(plan, "memory_fraction") == [fraction, fraction]


def test_reports_on_different_numbers_of_cards_are_no_dispute_about_parallelism():
    (plan,) = plans(
        "- vLLM makes 900 tok/s on 2 GPUs.\n- Elsewhere vLLM makes 800 tok/s on 8 GPUs."
    )
    assert levels(plan, "gpus") == [None]


def test_a_doubt_about_load_has_one_arm(tmp_path):
    job = doubted(
        tmp_path,
        "- From 2 to 6 requests per second, vLLM's TTFT stays at 150 ms.",
        "I expect a queue long before that, if not at 0 req/s.",
    )
    assert (len(job.arms), job.workload.arrival_rate) == (1, [2, 6])


def test_beside_another_engine_llama_cpp_loads_a_checkpoint_of_its_own(tmp_path):
    job = doubted(tmp_path, "- llama.cpp makes 300 tok/s, vLLM 200 tok/s.", "Is it that fast?")
    job = with_settings(job, ["model=org/m", "checkpoints.gguf=m.gguf"])
    assert [job.model_of(arm) for arm in job.arms] == ["org/m", "m.gguf"]


@pytest.mark.parametrize(
    ("items", "doubt", "reason"),
    [
        (TWO_ITEMS, "The speed is fine, but item 1 ignores accuracy.", "accuracy"),
        ("- FP8 takes Ollama from 40 to 60 tok/s.", "That is too fast.", "Ollama"),
        ("- Wren (arXiv 2612.90005) is 3× faster with FP8.", "3× is a lot.", "No job"),
        ("- vLLM makes 500 tok/s on an H100 and 990 tok/s on a B200.", "Too fast.", "GPU"),
    ],
)
def test_a_factor_in_the_passage_is_not_enough_for_a_job(tmp_path, items, doubt, reason):
    assert reason in doubted(tmp_path, items, doubt)


def test_a_doubt_about_power_takes_no_job_from_a_speed_beside_it(tmp_path):
    text = (
        "FP8 weights make vLLM 25% faster.\nDoubt: Kim says FP8 cuts wall power too. Bo sees none."
    )
    assert "energy" in memo(tmp_path, text)


@pytest.mark.parametrize("draft", ["Qwen3-0.6B as the draft model", "the draft model Qwen3-0.6B"])
def test_a_draft_model_is_not_the_one_that_is_served(tmp_path, draft):
    text = f"vLLM serves Qwen3-32B at 12 ms TPOT.\nDoubt: {draft} is faster than EAGLE-3."
    assert "model Qwen3-32B" in memo(tmp_path, text).question


@pytest.mark.parametrize("setup", ["FP8 weights", "--enforce-eager"])
def test_a_line_outside_any_item_takes_the_setup_of_the_lines_beside_it(setup):
    claim = the_claim(f"- {FULL}\n- The runs used {setup}.", "News")
    assert claim.conditions.known.get("quantization") == "fp8" or setup in claim.unknown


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
    *"FP8 KV TP=2 TP0 EAGLE goodput 8 req/s < chunk 0 without from to vs v0.2.0 |".split(),  # noqa: SIM905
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


def test_a_size_in_k_is_given_to_an_engine_in_powers_of_two():
    (plan,) = plans("With chunked prefill size 8K, vLLM serves Llama-3.1-8B at 900 tok/s on H100.")
    assert [arm.label for arm in plan.job.arms] == ["vllm chunked_prefill=8192"]


@pytest.mark.parametrize(("verb", "is_decidable"), [("达到", True), ("没有达到", False)])
def test_a_speed_that_was_not_reached_is_not_decided(verb, is_decidable):
    set_up = "vLLM 0.9.1，Llama-3.1-8B，2×H100 SXM，输入 1000 tokens，输出 200 tokens，并发 32"
    claim = the_claim(f"{set_up}，前缀缓存关闭，吞吐{verb} 900 tok/s。")
    assert claim.decidable is is_decidable
