"""Citations, arithmetic, counts and repeats accuse on evidence, and spare what looks alike."""

import pytest

from claimflow.records import Paper
from tests.briefs.helpers import OTTER, PAPERS, claims, extraction, statuses

A, B = "3001.00001", "3001.00002"


@pytest.mark.parametrize(
    "text",
    [
        f"## HeronKV\n\n### Further Material\n- https://arxiv.org/abs/{A}",
        f"## HeronKV 🏆 BEST PAPER\narXiv:{A}",
        f"- Origin: [source](https://arxiv.org/abs/{A})",
        f"## 1. 用 HeronKV 给长对话省显存\narXiv:{A}\n\n解码时逐出过期的注意力头。",
    ],
    ids=["subheading", "badge", "link text", "chinese"],
)
def test_a_label_is_not_taken_for_another_papers_name(text):
    assert statuses(text, "citation") == ["supported"]


def test_another_papers_title_is_accused_wherever_it_stands():
    (claim,) = claims(f"## Sources\n- [{OTTER.title}](https://arxiv.org/abs/{A})", "citation")
    assert (claim.status, claim.rule) == ("contradicted", "id-of-another-paper")


def test_the_right_name_with_an_invented_title_is_noticed():
    text = f"## HeronKV: Photonic Interconnects for Planetary Federated Training\narXiv:{A}"
    assert [claim.rule for claim in claims(text, "citation")] == ["title-differs"]


def test_an_id_cut_by_a_line_break_is_not_accused():
    assert statuses("HeronKV (arXiv:2601.00\n001) evicts heads.", "citation") == ["needs_review"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Latency falls by 35% (from 212.5 ms to 71.3 ms).", ["contradicted"]),
        ("Latency falls from 210 ms to 96 ms, by about 50%.", ["supported"]),
        ("The score drops 41.6→38.2 (−3.4%).", ["supported"]),
        ("Accuracy is 80.5% vs 61.5%, with 60% fewer tokens (4k vs 10k).", ["supported"]),
        ("Tasks go 10→40 (a 30% threshold).", []),
    ],
    ids=["wrong", "about", "points", "second pair", "far off"],
)
def test_arithmetic_accuses_only_a_near_miss_that_nothing_explains(text, expected):
    assert statuses(text, "arithmetic") == expected


def test_lists_in_step_are_not_crossed():
    text = "TTFT and TPOT fall from 200 ms and 40 ms to 150 ms and 20 ms, by 25% and 50%."
    assert "contradicted" not in statuses(text, "arithmetic")


def test_a_faithful_quote_of_bad_arithmetic_blames_the_source():
    sentence = "It cuts latency from 90 ms to 20 ms, a 6x speedup."
    paper = Paper(id="3001.00009", title="Wren", abstract=sentence)
    (claim,) = claims(f"## Wren\narXiv:3001.00009\n\n{sentence}", "arithmetic", (*PAPERS, paper))
    assert (claim.status, claim.rule) == ("needs_review", "source-arithmetic")


def test_a_baseline_row_is_not_held_against_the_headline():
    table = "| System | Throughput |\n|---|---|\n| vLLM (baseline) | 1.0× |\n| HeronKV | 2.4× |"
    assert statuses(f"## HeronKV\narXiv:{A}\n\n{table}", "number") == ["not_found", "supported"]


def test_unlike_figures_are_no_conflict():
    text = f"## HeronKV\narXiv:{A}\n- The context is 65,536 tokens.\n- The window is 2,048 tokens."
    assert statuses(text, "consistency") == []


def test_a_flag_whose_title_and_body_disagree():
    text = "## To verify\n⚠️ C1: PikeLabs rack cost gain of 12.7× is unconfirmed\n"
    text += "Issue: PikeLabs reports a rack cost gain of 17.2×, with no second source."
    assert [claim.rule for claim in claims(text, "consistency")] == ["values-differ"]


def test_a_preview_list_does_not_upset_the_count_of_papers():
    text = f"# Daily\n\n今日 2 篇论文：\n- {OTTER.title}\n\n"
    text += f"## 1. HeronKV\narXiv:{A}\n\n## 2. OtterDraft\narXiv:{B}"
    assert statuses(text, "count") == ["supported"]


@pytest.mark.parametrize(
    "section",
    [
        "## Open questions\n- Will diffusion replace decoding?\n- What should a cache API be?",
        "## ❓ FAQ\n**Q: Can it run on a laptop?**\nYes.",
        "## Risk Scoring Pipeline Design\n- Score the input.\n- Score the output.",
        "## 落地建议\n- ⚠️ 需要定期更新索引\n- ⚠️ 多语言场景要另配分词器",
        "三篇论文共同揭示了规模与对齐之间的一个深刻矛盾：\n1. 规模放大风险\n2. 顺从不等于内化",
    ],
    ids=["research", "faq", "topic", "advice", "sentence"],
)
def test_what_doubts_no_claim_is_no_flag(section):
    assert extraction(f"# Daily\n\n## 1. HeronKV\narXiv:{A}\n\n{section}").doubts == []


def test_a_doubt_among_other_remarks_is_found():
    remarks = "## 我的疑问\n- 思路很漂亮。\n- 37% 是作者自报的，没有第三方复现。\n- 下周读续作。"
    (doubt,) = extraction(f"# HeronKV\narXiv:{A}\n\n{remarks}").doubts
    assert "37%" in doubt.text


def test_each_doubt_keeps_its_own_body():
    entries = (
        f"- **Q{n}. Is the {what} right?**\n  A post (<https://blog.test/{n}>) says otherwise."
        for n, what in enumerate(("speed", "cost", "version"), 1)
    )
    doubts = extraction("# Notes\n\n## To check\n\n" + "\n".join(entries)).doubts
    assert [(d.label, d.last_line - d.line) for d in doubts] == [("Q1", 1), ("Q2", 1), ("Q3", 1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The score went from -2.0 to 6.0, a gain of 8.0 points.", ["supported"]),
        ("The margin went from -2% to 6%, up 8 percentage points.", ["supported"]),
        ("The score went from -2.0 to 6.0, a gain of 9.0 points.", ["contradicted"]),
        ("Latency fell by 50%, from 100 ms to 150 ms.", ["needs_review"]),
        ("Latency went from 100 ms to 150 ms, 50% faster.", ["needs_review"]),
        ("吞吐 1800 → 1200 tok/s，提升 33%", ["needs_review"]),
        ("延迟 100ms → 120ms，提升 20%。", ["supported"]),
        ("Throughput rose from 800 to 1.2k tok/s, up 50%.", ["supported"]),
        ("Throughput rose from 1.0 to 1.2k tok/s, up 20%.", ["supported"]),
        ("编译时间 3分20秒 → 40秒，缩短 80%。", ["supported"]),
        ("6 of 24 runs regressed (by 12%).", []),
        ("KV cache fell from 1.25 GiB to 960 MiB (-25%).", ["supported"]),
        ("Latency went from 100 ms to 150 ms, 50% worse.", ["supported"]),
    ],
)
def test_arithmetic_minds_signs_units_and_directions(text, expected):
    assert statuses(text, "arithmetic") == expected


def test_a_cost_that_is_called_faster_is_said_to_rise():
    (claim,) = claims("Latency went from 100 ms to 150 ms, 50% faster.", "arithmetic")
    assert "the value rises" in claim.reason


def test_a_year_and_a_month_are_no_id():
    assert statuses("HeronKV (arXiv 2025.10) is fast.", "citation") == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("a latency of 800 ms to 2 s", "a latency of 800 ms to 3 s"),
        ("a run of 1 hour 30 minutes", "a run of 1 hour 40 minutes"),
    ],
)
def test_no_fix_is_offered_where_the_digits_are_not_the_whole_value(ours, theirs):
    paper = Paper(id=A, title="Tarn: A Study", abstract=f"We present Tarn. Tarn has {theirs}.")
    (claim,) = claims(f"## Tarn\n\narXiv:{A}\n\nTarn has {ours}.", "number", [paper])
    assert (claim.status, claim.fix) == ("contradicted", None)


@pytest.mark.parametrize(
    ("ours", "theirs", "fix"),
    [
        ("an error of .5%", "an error of 0.8%", "0.8%"),
        ("a TTFT of 3,5 ms", "a TTFT of 3.8 ms", "3.8 ms"),
    ],
)
def test_a_fix_replaces_all_the_digits_that_the_grammar_read(ours, theirs, fix):
    paper = Paper(id=A, title="Tarn: A Study", abstract=f"We present Tarn. Tarn has {theirs}.")
    (claim,) = claims(f"## Tarn\n\narXiv:{A}\n\nTarn has {ours}.", "number", [paper])
    assert (claim.status, claim.fix.text) == ("contradicted", fix)


@pytest.mark.parametrize(
    ("lead", "expected"),
    [
        ("Two of the five papers stand out:", []),
        ("Yesterday we covered five papers. Today's:", []),
        ("A total of four papers today:", ["contradicted"]),
    ],
)
def test_a_count_of_more_than_the_list_is_not_accused(lead, expected):
    listed = "\n".join(f"- {paper.title} (arXiv:{paper.id})" for paper in PAPERS[:2])
    assert statuses(f"# Brief\n\n{lead}\n\n{listed}", "count") == expected


def test_a_figure_of_the_teams_own_test_gets_no_fix():
    (claim,) = claims(f"## HeronKV (arXiv:{A})\n\n内部压测显示显存降低 31%。", "number")
    assert (claim.status, claim.fix) == ("needs_review", None)
