import pytest

from tests.briefs.helpers import extraction, sources

A, B = "3001.00001", "3001.00002"


@pytest.mark.parametrize(
    "text",
    [
        "HeronKV (arXiv:3001.00001) lifts throughput 2.4×.",
        "Throughput rises 2.4× (arXiv 3001.00001).",
        "见3001.00001号，吞吐提升2.4×。",
        "arXiv:3001.00001\n\nThroughput rises 2.4×.",
        "Throughput rises 2.4×.\n\nSource: https://arxiv.org/abs/3001.00001",
        "# Notes\n\nhttps://arxiv.org/abs/3001.00001\n\nThroughput rises 2.4×.",
        "| Paper | Result |\n|---|---|\n| [[3001.00001]] Eviction Plan | Gains 2.4× |",
        "---\narxiv: 3001.00001\n---\nThroughput rises 2.4×.",
        "---\npdf: 'https://arxiv.org/pdf/3001.00001'\n---\n## Results\n- Throughput rises 2.4×.",
        "## HeronKV (3001.00001)\nThroughput rises 2.4×.",
        "- [HeronKV](https://arxiv.org/abs/3001.00001)\n  > TL;DR: throughput rises 2.4×.",
        "| Paper | Result |\n|---|---|\n| [[3001.00001]] | 吞吐提升 2.4× |",
        "Throughput rises 2.4×.[^h]\n\n[^h]: HeronKV, arXiv:3001.00001",
        "Throughput rises 2.4× [1].\n\nReferences\n[1] HeronKV. arXiv:3001.00001",
        "Throughput rises 2.4× [1].\n\n## References\n1. HeronKV. arXiv:3001.00001",
        "[HeronKV][h] lifts throughput 2.4×.\n\n[h]: https://arxiv.org/abs/3001.00001",
        "We read HeronKV (arXiv 3001.00001).\n\nThroughput rises 2.4×.",
        "HeronKV (arXiv 3001.00001) evicts the heads that nobody reads any more, and\n"
        "lifts throughput 2.4×.",
        "论文 1：HeronKV\n链接：arxiv.org/abs/3001.00001\n要点： - 淘汰过期的头 - 吞吐提升 2.4×",
        "ITEM 1 -- HeronKV\n\n    arXiv 3001.00001\n\n    Throughput rises 2.4×.",
        "# A long day\n\n## Results\nThroughput rises 2.4×.\n\n## References\n- arXiv:3001.00001",
    ],
)
def test_one_sentence_finds_its_paper_in_any_layout(text):
    assert sources(text) == [("2.4×", A)]


@pytest.mark.parametrize(
    "text",
    [
        "HeronKV (3001.00001) gains 2.4×, while OtterDraft (3001.00002) gains 3.1×.",
        "One gains 2.4× (arXiv:3001.00001), the other 3.1× (arXiv:3001.00002).",
        "One gains 2.4× [1] and the other 3.1× [2].\n\n[1] arXiv:3001.00001\n[2] arXiv:3001.00002",
        "One gains 2.4×.[1] The other gains 3.1×.[2]\n\n[1] arXiv:3001.00001\n[2] arXiv:3001.00002",
        "1. HeronKV\narXiv: 3001.00001\nGains 2.4×.\n2. OtterDraft\narXiv: 3001.00002\nGains 3.1×.",
        "1. HeronKV\n\nGains 2.4×.\n\narXiv: 3001.00001\n\n"
        "2. OtterDraft\n\nGains 3.1×.\n\narXiv: 3001.00002",
        "【1】HeronKV\n加速 2.4×。\n来源：3001.00001\n"
        "【2】OtterDraft\n加速 3.1×。\n来源：3001.00002",
        "一、HeronKV\n来源：3001.00001\n加速 2.4×。\n二、OtterDraft\n来源：3001.00002\n加速 3.1×。",
        "It gains 2.4×.\nSource: arXiv 3001.00001\n\nThis gains 3.1×.\nSource: arXiv 3001.00002",
        "arXiv 3001.00001\nIt gains 2.4×.\n\narXiv 3001.00002\nThis gains 3.1×.",
        "**HeronKV** (3001.00001)\n- gains 2.4×\n\n**OtterDraft** (3001.00002)\n- gains 3.1×",
        "HeronKV\nhttps://arxiv.org/abs/3001.00001\nGains 2.4×.\n"
        "OtterDraft\nhttps://arxiv.org/abs/3001.00002\nGains 3.1×.",
        "### Caches\n- **HeronKV** (3001.00001). Gains 2.4×.\n"
        "- **OtterDraft** (3001.00002). Gains 3.1×.",
        "### 1. A smaller cache\nWe read arXiv:3001.00001.\n\n"
        "- Gains 2.4×.\n### 2. Drafts\nSee 3001.00002.\n\n- Gains 3.1×.",
        "| id | gain |\n|---|---|\n| 3001.00001 |\n2.4× |\n| 3001.00002 |\n3.1× |",
        "id           name      gain\n----------   -------   ----\n"
        "3001.00001   HeronKV   2.4×\n3001.00002   Otter     3.1×",
        "## Picks\n**No.1 [甲](https://arxiv.org/abs/3001.00001)**\n\n"
        "快 2.4×。\n\n**No.2 [乙：草稿](https://arxiv.org/abs/3001.00002)**\n\n快 3.1×。",
        "条目 A　甲法：淘汰\n链接：3001.00001\n快 2.4×。\n"
        "条目 B　乙法：草稿\n链接：3001.00002\n快 3.1×。",
        "id\tgain\n3001.00001\t2.4×\n3001.00002\t3.1×",
        "Item 1: HeronKV (3001.00001)\n1. Evicts heads.\n"
        "2. Gains 2.4×.\nItem 2: OtterDraft (3001.00002)\n1. Gains 3.1×.",
    ],
)
def test_two_papers_keep_their_own_numbers(text):
    assert sources(text) == [("2.4×", A), ("3.1×", B)]


ITEMS = """
## 1. HeronKV: a smaller cache
arXiv: 3001.00001

Throughput rises 2.4×.

## 2. OtterDraft
arXiv: 3001.00002

Decoding is 3.1× faster.
"""


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("OtterDraft gains 9.9×.", [("9.9×", B)]),
        ("The best throughput gain today is 2.4×.", [("2.4×", A)]),
        ("Item 2 reports 5.5×.", [("5.5×", B)]),
        ("| Work | Gain |\n|---|---|\n| HeronKV | 7.7× |", [("7.7×", A)]),
        (
            "| | HeronKV | OtterDraft |\n|---|---|---|\n| Gain | 7.7× | 8.8× |",
            [("7.7×", A), ("8.8×", B)],
        ),
        ("Prices fell 12% this month.", [("12%", None)]),
        ("According to Example Lab, prices fell 12%.", [("12%", "Example Lab")]),
    ],
)
def test_a_summary_takes_the_source_of_the_item_it_repeats(summary, expected):
    assert sources(f"# Daily\n{ITEMS}\n## Summary\n{summary}")[2:] == expected


def test_an_item_without_a_source_does_not_borrow_its_neighbours():
    assert sources(f"{ITEMS}\n## 3. Hallway talk\nLatency fell 15%.")[-1] == ("15%", None)
    assert (
        sources("# Daily\n- HeronKV (3001.00001) gains 2.4×.\n- A vendor gains 9×.")[1][1] is None
    )


def test_a_paper_cited_as_the_baseline_does_not_take_the_number():
    text = "## HeronKV\narXiv: 3001.00001\n\nCompared with OtterDraft (3001.00002), it gains 2.4×."
    assert sources(text) == [("2.4×", A)]


def test_the_authors_own_measurement_in_a_doubt_is_not_the_papers():
    text = f"{ITEMS}\n## Open questions\n- HeronKV claims 2.4×, but our rerun gave 1.3×."
    assert sources(text)[2:] == [("2.4×", A), ("1.3×", None)]


def test_the_teams_own_figures_do_not_rest_on_the_paper_above():
    item = "No.1 HeronKV\n链接：arxiv.org/abs/3001.00001\n"
    assert sources(item + "组内压测（自有集群）\n- 吞吐提升 1.3×") == [("1.3×", None)]
    assert sources(item + "In our own test, latency was 60 ms.") == [("60 ms", None)]
    assert sources(item + "Our rig: latency was 60 ms.") == [("60 ms", None)]
    assert sources(item + "本组复测：吞吐提升 1.3×") == [("1.3×", None)]


def test_a_bare_heading_after_the_last_item_ends_it():
    items = "条目 1：甲（3001.00001）\n条目 2：乙（3001.00002）\n"
    assert sources(items + "行业见闻\n- 云价格下降 12%") == [("12%", None)]
    assert sources(items + "实验结果\n- 延迟下降 12%") == [("12%", B)]


def test_a_title_alone_is_a_source_and_a_list_of_authors_is_not():
    found = extraction(
        "### 1. Tidal Batching for Bursty Mixture Workloads\n"
        "*Example Lab, Sample Institute, Model Group*\n\n尾延迟降低 44%。"
    )
    assert found.titles == ["Tidal Batching for Bursty Mixture Workloads"]
    assert found.numbers[0].refs[0].kind == "title"


def test_an_address_ends_before_chinese_punctuation():
    assert sources("详见 https://blog.example/a_(b)（已读），吞吐提升 2.4×") == [
        ("2.4×", "https://blog.example/a_(b)")
    ]


@pytest.mark.parametrize(
    ("sentence", "number"),
    [
        ("显存减少一半。", "一半"),
        ("It doubles throughput.", "doubles"),
        ("Tested on 256 pairs.", "256"),
    ],
)
def test_any_quantity_under_a_paper_is_a_number(sentence, number):
    assert sources(f"arXiv:3001.00001\n{sentence}") == [(number, A)]


@pytest.mark.parametrize(
    "line",
    [
        "See §3.2 and Table 4 of notes/2030-01-05T0930-run7.md at 10:45.",
        "Rating: 4.5",
        "It has 12k stars and 97▲, ranks Top 15, and runs Llama-3.1-8B on vLLM v0.9.2.",
        "```\nthroughput = 2.4x\n```",
        "~~Throughput rises 9×.~~",
        "<!-- Throughput rises 9×. -->",
        "## Log\n\n    speedup 9.5x",
    ],
)
def test_digits_that_claim_nothing_are_no_numbers(line):
    assert sources(f"arXiv:3001.00001\n{line}") == []


@pytest.mark.parametrize(
    "line",
    [
        "Correction: on Monday we said it gains 9×. The right figure is 2.4×.",
        "更正：昨天误写为 9×，应为 2.4×。",
        "Friday's digest put the gain at 9×. That was wrong: the paper has 2.4×.",
        "上周的简报说吞吐提升 9×，是错的，摘要写的是 2.4×。",
    ],
)
def test_a_figure_that_a_correction_withdraws_is_no_claim(line):
    assert sources(f"arXiv:3001.00001\n{line}") == [("2.4×", A)]


def test_a_figure_repeated_from_an_earlier_brief_is_a_claim():
    line = "Friday's digest put the gain at 9×, but we have not read the paper."
    assert sources(f"arXiv:3001.00001\n{line}") == [("9×", A)]


@pytest.mark.parametrize(
    "line",
    [
        "Correction: Monday's brief gave 9×; the paper says 2.4×.",
        "更正：周一简报称提升 9×，论文原文是 2.4×。",
        "In brief, throughput rises 2.4×. An earlier draft had a typo.",
    ],
)
def test_a_correction_nearby_does_not_hide_the_figure_that_stands(line):
    assert ("2.4×", A) in sources(f"arXiv:3001.00001\n{line}")


def test_an_unclosed_fence_hides_nothing():
    assert sources("arXiv:3001.00001\n```\nThroughput rises 2.4×.") == [("2.4×", A)]


def test_a_cell_carries_its_headers():
    [number] = extraction(
        "arXiv:3001.00001\n\n| Model | TTFT |\n|---|---|\n| Small | 40 ms |"
    ).numbers
    assert (number.column, number.row) == (("TTFT",), ("Small",))


@pytest.mark.parametrize(
    ("written", "value"),
    [("10<sup>4</sup> tokens", 1e4), ("91.2<sup>1</sup> points", 91.2), ("3.4x<sup>1</sup>", 3.4)],
)
def test_a_superscript_in_markdown_joins_no_digits(written, value):
    (number,) = extraction(f"HeronKV (arXiv:{A}) reaches {written}.").numbers
    assert number.quantity.value == value


@pytest.mark.parametrize("code", ["www.github.com/o/r", "gitee.com/o/r", "gitlab.com/o/r"])
def test_code_comes_after_an_items_other_sources(code):
    text = f"## Heron\n\nhttps://{code}\nhttps://blog.example/heron\n\nIt is 2.4× faster."
    assert sources(text) == [("2.4×", "https://blog.example/heron")]


def test_a_notes_name_holds_no_figure():
    assert sources("See notes/2.5x-speedup.markdown for more.") == []


def test_a_cell_like_a_year_is_a_figure_under_a_unit():
    text = "| System | Throughput (tok/s) | Year |\n|---|---|---|\n| Heron | 2013 | 2024 |"
    assert sources(text) == [("2013", None)]


def test_a_doubled_tilde_between_digits_strikes_nothing():
    text = f"HeronKV (arXiv:{A}) 长度 4~~8，加速 6.1 倍，batch 1~~16"
    assert ("6.1 倍", A) in sources(text)


def test_a_column_rests_on_the_paper_that_its_header_cites():
    links = [
        f"[{name}](https://arxiv.org/abs/{id})" for name, id in (("HeronKV", A), ("OtterDraft", B))
    ]
    text = f"| | {' | '.join(links)} |\n|---|---|---|\n| Speedup | 2.4x | 3.1x |"
    assert sources(text) == [("2.4x", A), ("3.1x", B)]
    assert [len(number.refs) for number in extraction(text).numbers] == [1, 1]
    assert extraction(text).arxiv_ids == [A, B]


def test_a_list_of_references_is_numbered_as_markdown_shows_it():
    text = f"One gains 2.4x [1]. One gains 3.1x [2].\n\n## References\n\n1. arXiv:{A}\n1. arXiv:{B}"
    assert sources(text) == [("2.4x", A), ("3.1x", B)]


def test_the_next_sentence_may_be_about_either_work_that_was_named():
    text = f"HeronKV（arXiv:{A}）可与 OtterDraft（arXiv:{B}）叠加。前者加速 2.4 倍。"
    assert [{ref.key for ref in n.refs} for n in extraction(text).numbers] == [{A, B}]


@pytest.mark.parametrize(
    "text", ["仅 21 ms 前向延迟。", "MT-Bench 得分 6.2/10。", "It gets 71.2 like ours."]
)
def test_a_result_is_no_date_rating_or_vote(text):
    assert sources(f"## HeronKV (arXiv:{A})\n\n{text}")
