"""The kind of a doubt, and whether two wordings are one doubt."""
# ruff: noqa: E501

from itertools import combinations

import pytest

from claimflow.flags.similarity import SAME, likeness
from tests.flags.desk import sighting

# Each entry is one doubt in several wordings. Many share a product, and stay apart.
DOUBTS = [
    (
        "version_advice",
        "Pin Quillon to v1.3.2\nv1.4.0 leaks GPU memory when LoRA adapters are swapped. Risk: high.",
        "Quillon 1.4.0 显存泄漏\n切换 LoRA 适配器时泄漏，生产建议回退到 1.3.2。",
        "Is it safe to leave Quillon 1.3.2 yet?\nThe adapter leak may be fixed in 1.4.1, but nobody has tested the upgrade.",
    ),
    (
        "version_advice",
        "Avoid Quillon v1.5.0 for tool calling\nStreaming tool calls come back truncated; stay on v1.4.1.",
        "Quillon v1.5.0 暂缓升级\n流式工具调用被截断，建议停留在 v1.4.1。",
    ),
    (
        "version_advice",
        "Brindle 0.8.0 deadlocks\nOperators advise going back to 0.7.4 with tensor parallelism.",
        "Brindle 张量并行死锁\n社区建议锁定 0.7.4，跳过 0.8.0。",
    ),
    (
        "conflicting_measurements",
        "Two TTFT numbers for Quillon\nNorvik measured 90 ms; Pellam got 41 ms.",
        "Quillon 首 token 延迟对不上\nNorvik 测得 90ms，Pellam 测得 41ms，条件未注明。",
        "Norvik and Pellam still disagree on Quillon's time to first token\nNeither has published a setup.",
    ),
    (
        "conflicting_measurements",
        "Quillon throughput gap\nNorvik reports 2,400 tok/s, whereas Ostrel Labs reports 5,100 tok/s.",
        "Quillon 吞吐两个来源相差一倍\nOstrel Labs 给出 5100 tok/s，Norvik 只有 2400 tok/s。",
    ),
    (
        "single_source",
        "Ember's 7.5× cost advantage\nThe figure appears only in Ember's launch post.",
        "Ember 成本优势 7.5 倍仅有厂商口径\n没有第三方复测。",
        "Nobody outside Ember has confirmed its cost saving\nThe launch post remains the sole source.",
    ),
    (
        "single_source",
        "Ember claims 60% less energy per token\nOne keynote slide; no independent test.",
        "Ember 能耗降低 60% 的说法\n只见于发布会，尚无独立验证。",
    ),
    (
        "maturity",
        "Quillon 1.5.0 adds warm standby replicas\nWe know of nobody who runs them in production.",
        "Quillon warm standby 生产验证不足\n1.5.0 新增，未见线上案例。",
        "Are warm standby replicas ready for real traffic?\nQuillon marks them experimental.",
    ),
    (
        "maturity",
        "Quillon's lattice routing is a preview\nIt is too new to rely on.",
        "Quillon lattice routing 成熟度未知\n仍为预览功能。",
    ),
    (
        "method_or_artifact",
        "Tidepool is evaluated only on synthetic traces\narXiv 3103.01234 may overstate its hit rate.",
        "Tidepool 命中率可能被高估\n论文 arXiv 3103.01234 只用合成 trace 评测。",
        "Real workloads may not match Tidepool's synthetic traces\nThe paper's evaluation is narrow.",
    ),
    (
        "method_or_artifact",
        "Where is Tidepool's code?\narXiv 3103.01234 links no repository.",
        "Tidepool 尚未开源\narXiv 3103.01234 没有给出代码。",
    ),
    (
        "maturity",
        "Quillon 1.5.0 adds expert offloading\nWe know of nobody who runs it in production.",
    ),
    (
        "method_or_artifact",
        "No code for Rockfall\narXiv 3103.04321 promises a repository, but none is public.",
        "Rockfall 代码仍未开源\n作者承诺的仓库至今未公开。",
    ),
    (
        "other",
        "Quillon may change its licence\nA maintainer hinted at terms that bar commercial hosting.",
        "Quillon 许可证变更传闻\n维护者暗示将限制商业托管。",
    ),
    (
        "other",
        "Is Ember being acquired?\nA newsletter says that a cloud provider is in talks to buy it.",
        "Ember 收购传闻\n据称某云厂商正在洽谈。",
    ),
]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setenv("CLAIMFLOW_OFFLINE", "true")


@pytest.mark.parametrize(("kind", "text"), [(k, text) for k, *texts in DOUBTS for text in texts])
def test_kind(kind, text):
    found = sighting(text)
    assert found.kind == kind
    assert found.finding and found.next_step


@pytest.mark.parametrize("wordings", [texts for _, *texts in DOUBTS])
def test_a_reworded_or_translated_doubt_is_recognised(wordings):
    traces = [sighting(text).trace for text in wordings]
    for index, trace in enumerate(traces[1:], 1):
        assert max(likeness(trace, earlier) for earlier in traces[:index]) >= SAME


def test_traditional_characters_and_wide_signs_read_alike():
    found = sighting(
        "（繼承 三月四日 Ｆ３）吞吐提升 3 倍\n某廠商聲稱如此，未經獨立驗證。風險等級：高"
    )
    assert (found.kind, found.risk, found.carried_from) == (
        "single_source",
        "high",
        "2031-03-04 F3",
    )
    assert "廠商" in found.doubt.text


def test_different_doubts_stay_apart():
    traces = [
        (n, text, sighting(text).trace) for n, (_, *texts) in enumerate(DOUBTS) for text in texts
    ]
    merged = [
        (a[1], b[1])
        for a, b in combinations(traces, 2)
        if a[0] != b[0] and likeness(a[2], b[2]) >= SAME
    ]
    assert merged == []
