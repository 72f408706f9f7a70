"""True sentences that resemble errors are not contradicted, and the errors still are."""

import pytest

from claimflow.briefs import read_brief
from claimflow.checks.citations.check import check_citations
from claimflow.matching.matcher import shipped_model
from claimflow.quantities import load_vocabulary
from claimflow.records import Unavailable
from tests.briefs.helpers import TIDES, check_numbers, claims, extraction, statuses

ITEM = "# Notes\n\n## HeronKV (arXiv:3001.00001)\n"
PAPERS = (
    "\n\n## 1. HeronKV\narXiv:3001.00001\n\n## 2. OtterDraft\narXiv:3001.00002\n\n"
    "## 3. EbbServe\narXiv:3001.00003\n"
)


def rules(text, written):
    return [claim.rule for claim in claims(text, "number") if claim.text == written]


@pytest.mark.parametrize(
    "text",
    [
        "We saw throughput improve 1.7x over vLLM.",
        "If throughput improved 1.7x over vLLM, the port would pay.",
        "Another group improves throughput by 1.7x over vLLM.",
        "咱们的机器上吞吐比 vLLM 提升 1.7x。",
        "### What we saw\n- Throughput improves 1.7x over vLLM.",
        "| Run | Throughput gain over vLLM |\n|---|---|\n| Local | 1.7x |",
    ],
)
def test_a_figure_not_given_as_the_sources_is_only_sent_to_review(text):
    assert rules(ITEM + text, "1.7x") == ["another-figure"]


@pytest.mark.parametrize(
    "text",
    [
        "Throughput improves 1.7x over vLLM.",
        "Throughput improves 1.7x over vLLM, and we like it.",
        "We note that the paper improves throughput by 1.7x over vLLM.",
        "Throughput improves 2.4x over vLLM.\n\n## Summary\nHeronKV improves throughput 1.7x.",
    ],
)
def test_a_figure_given_as_the_sources_is_still_contradicted(text):
    assert rules(ITEM + text, "1.7x") == ["other-value"]


@pytest.mark.parametrize(
    "text",
    [
        "Memory went from 48 GB to 32 GB (40% of the card).",
        "TTFT fell from 500 ms to 400 ms for 95% of requests.",
        "Throughput went from 500 to 600 tokens/s, 8% short of the goal.",
        "命中率从 60% 升到 80%，未命中减少 50%。",
        "批大小 4→16，提升 2.2 倍。",
        "Traffic doubled: p99 went from 600 ms to 700 ms.",
        "Each step fell from 30 ms to 20 ms, saving 9 s.",
        "显存最多降至 1/5（如 Aster 从 36 GB 降至 18 GB）。",
        "召回率提升 41.5%（9/9 个数据集改善）。",
        "It has more wins (30 vs 12) and fewer losses (14 vs 25).",
        "深度从 D=6 降至 D=3 使命中率降至 71%。",
        "得分提升 +12.40，在另一套测试上超过 Aster（58.00 vs 51.00）。",
    ],
)
def test_a_figure_about_something_else_is_not_worked_from_the_pair(text):
    assert "contradicted" not in statuses(text, "arithmetic")


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("Throughput went 200 → 250 → 300 tokens/s (+{}%).", 50, 35),
        ("TTFT 400 → 200 ms and TPOT 500 → 400 ms (−{}% and −20%).", 50, 35),
        ("Memory went from 400 GB to 100 GB ({}% of the original).", 25, 35),
    ],
)
def test_a_change_is_worked_from_the_pair_that_it_belongs_to(text, right, wrong):
    assert set(statuses(text.format(right), "arithmetic")) == {"supported"}
    assert "contradicted" in statuses(text.format(wrong), "arithmetic")


@pytest.mark.parametrize(
    "count",
    [
        "今天先看 2 篇缓存论文。",
        "本期 2 篇论文附代码。",
        "Today: two caching papers.",
        "Today: two papers and a blog post.",
        "Five papers came out today, and here are the best three.",
        "Yesterday's issue had five items.",
    ],
)
def test_a_count_of_some_or_of_another_day_is_not_contradicted(count):
    assert "contradicted" not in statuses(f"# Notes\n{count}{PAPERS}", "count")


def test_a_count_of_the_whole_is_still_contradicted():
    assert statuses(f"# Notes\nToday: two new papers.{PAPERS}", "count") == ["contradicted"]


def test_a_list_of_names_is_followed_by_its_list_of_ids():
    text = "See HeronKV and OtterDraft (arXiv:3001.00001, arXiv:3001.00002)."
    assert statuses(text, "citation") == ["supported", "supported"]


def test_what_a_cut_leaves_is_no_second_value():
    text = ITEM + "- It prunes 37% of the tokens.\n- That keeps 63% of the tokens."
    assert statuses(text, "consistency") == []


def test_a_placeholders_numbers_wait_while_its_title_cannot_be_looked_up():
    found = extraction(
        f"## {TIDES.title}\nURL: https://arxiv.org/abs/3001.xxxxx\n\nTail latency falls 44%.\n\n"
        "## Sources\n- 3001.xxxxx"
    )
    down = dict.fromkeys(found.titles, Unavailable(reason="timed out"))
    citations, readings = check_citations(
        found, {}, down, load_vocabulary(), shipped_model().lexicon
    )
    (number,) = check_numbers(found, readings)
    assert citations[0].verdict.provisional
    assert number.verdict.status == "unavailable" and number.verdict.provisional


def test_colour_codes_of_a_terminal_do_not_hide_a_heading(tmp_path):
    path = tmp_path / "brief.md"
    path.write_text("\x1b[1;32m## 1. HeronKV\x1b[0m\n")
    assert read_brief(path).lines == ["## 1. HeronKV"]


@pytest.mark.parametrize(
    "text",
    [
        "## HeronKV\narXiv:3001.00001\n\n## OtterDraft\narXiv:3001.00002\n\n"
        "That beats HeronKV's 2.4x speedup.",
        "HeronKV（arXiv:3001.00001）和 OtterDraft（arXiv:3001.00002）分别加速 2.4 倍和 3.1 倍。",
        "本周的论文如下。\n\nhttps://arxiv.org/abs/3001.00001\n比 vLLM 加速 2.4 倍。\n\n"
        "https://arxiv.org/abs/3001.00002\n借用草稿，加速 3.1 倍。",
        "## A\n\nThroughput rises 2.4x [1].\n\n[1] https://arxiv.org/abs/3001.00001\n\n"
        "## B\n\nIt has a 3.1x speedup [1].\n\n[1] https://arxiv.org/abs/3001.00002",
        "## OtterDraft\nSource: ~~arXiv:3001.00009~~ arXiv:3001.00002\n\nIt has a 3.1x speedup.",
        "## OtterDraft\narXiv:3001.00002\n\n- 代码：已开源，加速 3.1 倍。",
    ],
)
def test_a_figure_finds_its_own_paper(text):
    found = claims(f"# Brief\n\n{text}")
    assert {claim.status for claim in found if claim.kind == "number"} == {"supported"}
    assert "contradicted" not in {claim.status for claim in found}
