"""However a brief is laid out, a figure reaches its source, and what is no claim makes none."""

import pytest

from tests.briefs.helpers import claims, extraction, sources, statuses

A, B = "3001.00001", "3001.00002"
TITLE = "HeronKV: Evicting Stale Heads from the KV Cache"


@pytest.mark.parametrize(
    "text",
    [
        f"# Reading notes\n\n## Details\n- Paper: arXiv:{A}\n- Venue: none\n\n"
        "## What it finds\nMemory falls by 37%.",
        f"# {TITLE}\n\n- Main source: https://arxiv.org/abs/{A}\n\n## Method\nIt evicts heads.\n\n"
        "## Outcome\nMemory falls by 37%.",
        f"# Daily\n\n## HeronKV\n\n### Links\nhttps://arxiv.org/abs/{A}\n\n"
        "### Outcome\nMemory falls by 37%.",
        f'<div class="card">\n    <h3>{TITLE}</h3>\n    <p>Example Lab</p>\n'
        f"    <p>arXiv: {A}</p>\n    <p>Memory falls by 37%.</p>\n</div>",
        f"```markdown\n# Daily\n\n## 1. HeronKV (arXiv:{A})\nMemory falls by 37%.\n```",
        f"# Survey\n\nEviction lowers memory by 37% [1].\n\n## References\n[1] {TITLE}. arXiv:{A}",
    ],
    ids=["metadata", "one paper", "sibling heading", "card", "fence", "numbered citation"],
)
def test_a_figure_reaches_its_source(text):
    assert sources(text) == [("37%", A)]
    assert [claim.status for claim in claims(text, "number")] == ["supported"]


def test_an_overview_gives_each_figure_to_the_work_that_it_names():
    items = f"\n\n## 1. HeronKV\narXiv:{A}\n\n## 2. OtterDraft\narXiv:{B}"
    overview = "# Daily\n\nHeronKV lowers memory by 37%, and OtterDraft gives a 3.1x speedup."
    assert sources(overview + items) == [("37%", A), ("3.1x", B)]


def test_inside_an_item_a_figure_may_be_another_works():
    text = (
        f"## 1. HeronKV\narXiv:{A}\n- Last week OtterDraft reported a 3.1x speedup.\n"
        f"- Rack costs fall 9.4× (PikeLabs 2026).\n\n## 2. OtterDraft\narXiv:{B}"
    )
    assert sources(text) == [("3.1x", B), ("9.4×", "PikeLabs")]


@pytest.mark.parametrize(
    "line",
    [
        "Rating: 4/5",
        "Presented at SOSP 2024, and posted 3 days ago.",
        "%% draft: 58% %%",
        "![[plot.png|480]]",
        "![plot](data:image/png;base64,QUJD+7k/12K+9x==)",
    ],
)
def test_what_asserts_nothing_is_no_number(line):
    assert sources(f"## 1. HeronKV\narXiv:{A}\n\n{line}") == []


def test_an_ordinary_heading_is_not_looked_up():
    assert extraction("# Notes\n\n## Where The Latency Really Goes\nIt takes 80 ms.").titles == []


def test_a_short_bullet_is_a_statement():
    (statement,) = extraction(f"## 1. HeronKV\narXiv:{A}\n- 已合入 vLLM 主线").statements
    assert "vLLM" in statement.sentence


@pytest.mark.parametrize(
    ("line", "value"),
    [("Throughput rises 2,4×.", 2.4), ("It is two and a half times faster.", 2.5)],
)
def test_a_fraction_is_one_number(line, value):
    (number,) = extraction(f"arXiv:{A}\n\n{line}").numbers
    assert number.quantity.value == value


def test_a_condition_written_with_an_equals_sign_is_a_setting():
    numbers = extraction(f"arXiv:{A}\n\nWith N=24, memory falls by 37%.").numbers
    assert [number.quantity.setting for number in numbers] == [True, False]


def test_a_post_is_a_source_where_nothing_better_is_cited():
    post, page = "https://x.com/pike/status/1", "https://blog.example/pike"
    for links, first in ((post, post), (f"{post} {page}", page)):
        (number,) = extraction(f"## 1. PikeServe\nSource: {links}\n- TTFT falls by 40%.").numbers
        assert number.refs[0].key == first


@pytest.mark.parametrize(
    "text",
    [
        "### 1. HeronKV: Evicting Stale Heads from the KV Cache\n**daily_feed** · `3001.00001`\n"
        "Tags: cache\n#### Why\n- Memory falls by 37%.",
        "## Morning\nHeronKV 把显存降低了 37%。\n## 来源\n- HeronKV 论文：<https://arxiv.org/abs/3001.00001>",
        "## Morning\n给我们的启发是：先量再调。显存降低了 37%。[全文](https://arxiv.org/abs/3001.00001)",
        f"## {TITLE}\n- arXiv: 3001.00001\n## 论文解读\n### 一、贡献\n- 显存降低了 37%。",
    ],
    ids=["line under the title", "link at the end", "a clause that is no label", "next section"],
)
def test_a_figure_reaches_a_source_that_stands_apart(text):
    assert statuses(f"# Notes\n{text}", "number") == ["supported"]


def test_a_note_rests_on_the_reference_that_its_title_names():
    text = (
        "# Day 4: HeronKV in detail\n## Results\nMemory falls by 52%.\n## Further reading\n"
        f"- HeronKV paper: arXiv:{A}\n- OtterDraft: arXiv:{B}"
    )
    assert [number.refs[0].key for number in extraction(text).numbers] == [A]
    assert not extraction(text.replace("Day 4: HeronKV", "Day 4: caches")).numbers[0].refs


def test_a_footnote_mark_is_no_number():
    assert statuses("## 1. HeronKV\narXiv:3001.00001\nIt evicts heads[^4].", "number") == []


def test_circled_numbers_past_nine():
    entries = (f"{chr(ord('①') + n)} Paper (arXiv 3001.{n + 1:05})" for n in range(12))
    assert len(extraction("\n".join(["# Brief", "", *entries])).items) == 12


def test_a_count_in_two_words():
    entries = (f"## Paper (arXiv 3001.{n + 1:05})\n" for n in range(21))
    (count,) = extraction("\n".join(["# Brief\n", "Twenty-one papers today.\n", *entries])).counts
    assert count.stated == 21


@pytest.mark.parametrize(
    "text",
    [
        "Throughput rises <del>9x</del> 2.4x.",
        "Throughput rises <s>9x</s> 2.4x.",
        "With `<s>` as a sink, throughput rises 2.4x up to `</s>`.",
        "With <s> as a sink, throughput rises 2.4x, and <s> is never evicted.",
        "<!-- it rises 9x\nend --> Throughput rises 2.4x.",
        "Throughput rises 2.4x. <!-- draft\n\nThroughput rises 9x.\n-->",
        "%%\nThroughput rises 9x. %%\n\nThroughput rises 2.4x.",
        "Write `<!--` to hide it.\n\nThroughput rises 2.4x.\n\nPrefill --> decode.",
        "<!-- never closed\n\nThroughput rises 2.4x.",
    ],
)
def test_only_what_a_reader_sees_is_claimed(text):
    (number,) = extraction(f"# Brief\n\n## HeronKV (arXiv 3001.00001)\n\n{text}").numbers
    assert number.mention.text == "2.4x"


def test_an_address_is_unescaped():
    link = '<a href="https://blog.example/p?a=1&amp;id=2">A post</a>'
    (number,) = extraction(f"<html><body><p>{link} says 2.4x.</p></body></html>", "b.html").numbers
    assert number.refs[0].key == "https://blog.example/p?a=1&id=2"


@pytest.mark.parametrize(
    ("text", "count"),
    [("None of the 3x runs reproduce.", 1), ("无法复现3倍加速", 1), ("None today.", 0)],
)
def test_a_doubt_may_open_with_a_denial(text, count):
    assert len(extraction(f"# Brief\n\n## To verify\n\n- {text}").doubts) == count
