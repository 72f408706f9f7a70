import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.model import Status
from claimflow.records import Document, SourceContent
from claimflow.sources.documents.web import read_markdown
from tests.numbers.judging import judged

TEXT = """
# Kestrel: Paged Queues for Tiny Servers

## Setup
We train the router for 4,500 steps on 16 A100 GPUs. The scheduler keeps a pool of 640 pages.
We report the mean absolute deviation (MAD) of the queue length.

## Results
Kestrel is 1.7× faster than Heron on ShareGPT and 1.3× on LongBench.
It lowers energy use by up to 37%.

Table 1: TTFT on ShareGPT, in milliseconds.

| Batch | Kestrel | Kestrel-XL | Heron |
|---|---|---|---|
| 8 | 41.2 | 38.9 | 103.0 |
| 32 | 66.4 | 61.7 | 158.3 |

Table 2: TTFT on LongBench, in milliseconds.

| Batch | Kestrel | Kestrel-XL | Heron |
|---|---|---|---|
| 8 | 412.5 | 377.1 | 530.8 |
| 32 | 688.2 | 640.9 | 901.6 |

## Quality
Table 3: Models.

| Model | Params (B) | MMLU | Recall | MAD | TPOT p50/p99 (ms) |
|---|---|---|---|---|---|
| Wren | 1.4 | 48.25 | 0.712 | 3.15 | 11.5/19.5 |
| Plover | 6.9 | 63.18 | 0.845 | 2.45 | 21.5/44.5 |

Table 4: Start-up.

| Step | With warm-up | Without warm-up |
|---|---|---|
| First request | 0.35 s | 2.95 s |
| Later requests | 0.31 s | 0.32 s |

Table 5: Against Heron.

| Set | Accuracy change | Latency change |
|---|---|---|
| Chat | +2.65% | +14.5% |
| Code | -1.85% | +21.5% |
"""


def document(text=TEXT):
    content = read_markdown(text)
    parts = {"title": content.title, "passages": content.passages, "tables": content.tables}
    return Document(source="https://blog.test/kestrel", digest="d1", **parts)


DOCUMENT = document()


def judge(marked, source=DOCUMENT, **around):
    """The number to judge stands in square brackets."""
    sentence = re.sub(r"\[(.*?)\]", r"⟦\1⟧", marked, count=1)
    return judged(sentence, SourceContent(source=source.source, document=source), **around)


@pytest.mark.parametrize(
    "claim",
    [
        "At batch 32 on ShareGPT, Kestrel has a TTFT of [66.4 ms].",
        "LongBench 上 batch 为 8 时，Heron 的首字延迟约 [0.53 秒]。",
        "At batch 8 on ShareGPT Kestrel needs 41.2 ms, against [103 ms] for Heron.",
        "Plover scores about [63%] on MMLU.",
        "Plover 的参数量为 [69 亿]。",
        "Plover scores about [63.2] on MMLU.",
        "Wren 的召回率是 [71.2%]。",
        "Wren has a mean absolute deviation of [3.15].",
        "Plover has a p99 TPOT of [44.5 ms].",
        "跳过预热时，首次请求要 [2.95 秒]。",
        "路由器训练了 [4500 步]。",
        "On LongBench Kestrel is [1.3×] faster than Heron.",
    ],
)
def test_supported(claim):
    assert judge(claim).status is Status.SUPPORTED


@pytest.mark.parametrize(
    ("claim", "rule", "right"),
    [
        ("At batch 8 on ShareGPT, Heron has a TTFT of [41.2 ms].", "other-column", "103.0"),
        ("Wren 在 MMLU 上得 [63.18] 分。", "other-row", "48.25"),
        ("Wren scores [52.7] on MMLU.", "other-value", "48.25"),
        ("Plover has a p50 TPOT of [44.5 ms].", "other-column", "21.5"),
        ("路由器训练了 [9000 步]。", "other-value", "4,500"),
        ("Kestrel raises energy use by [37%].", "direction-flipped", "37%"),
    ],
)
def test_contradicted(claim, rule, right):
    verdict = judge(claim)
    assert (verdict.status, verdict.rule) == (Status.CONTRADICTED, rule)
    assert right in verdict.evidence[0].quote


@pytest.mark.parametrize(
    ("claim", "right"),
    [
        ("At batch 32 on ShareGPT, Kestrel has a TTFT of [41.2 ms].", "66.4"),
        ("On LongBench Kestrel is [1.7×] faster than Heron.", "1.3×"),
        ("At batch 8 on LongBench, Heron has a TTFT of [103 ms].", "530.8"),
        ("With warm-up the first request takes [2.95 s].", "0.35 s"),
    ],
)
def test_a_less_sure_swap_shows_the_figure_that_fits(claim, right):
    verdict = judge(claim)
    assert verdict.status in (Status.CONTRADICTED, Status.NEEDS_REVIEW)
    assert right in verdict.evidence[0].quote


@pytest.mark.parametrize(
    ("claim", "rule"),
    [
        ("Plover scores [63.18] on GSM8K.", "digits-elsewhere"),
        ("Plover scores [71.9] on HumanEval.", "not-stated"),
        ("Kestrel 把显存占用降低了 [37%]。", "digits-elsewhere"),
        ("Kestrel serves [2,300 tokens/s].", "not-stated"),
        ("Kestrel was trained for [3 days].", "not-stated"),
    ],
)
def test_not_found(claim, rule):
    verdict = judge(claim)
    assert (verdict.status, verdict.rule) == (Status.NOT_FOUND, rule)
    assert verdict.reason.startswith("The page")


def test_evidence_names_table_row_column_and_the_kept_bytes():
    (evidence,) = judge("Plover scores [63.18] on MMLU.").evidence
    assert evidence.locator == "Table 3 in §Quality, row Plover, column MMLU"
    assert (evidence.quote, evidence.digest) == ("63.18", "d1")


def test_a_derived_value_shows_its_working():
    verdict = judge("On MMLU, Plover beats Wren by [14.93 points].")
    assert verdict.rule == "derived"
    assert {"48.25", "63.18"} < {evidence.quote for evidence in verdict.evidence}


def test_a_dropped_up_to_is_noted():
    verdict = judge("Kestrel lowers energy use by [37%].")
    assert verdict.status is Status.SUPPORTED and "up to" in verdict.notes[0]


def test_the_headers_of_the_briefs_own_table_choose_the_cell():
    assert judge("[48.25]", column=["MMLU"], row=["Wren"]).status is Status.SUPPORTED
    assert judge("[48.25]", column=["MMLU"], row=["Plover"]).rule == "other-row"


def test_a_chinese_page():
    rows = "| 红隼 | 910.5 | 12.5 |\n| 苍鹭 | 455.5 | 19.5 |"
    page = document(f"| 引擎 | 吞吐 | 显存 (GB) |\n|-|-|-|\n{rows}")
    assert judge("红隼占用 [12.5 GB] 显存。", page).status is Status.SUPPORTED
    assert judge("苍鹭占用 [12.5 GB] 显存。", page).rule == "other-row"


def test_two_documents_of_one_digest_are_not_confused():
    revised = document(TEXT.replace("63.18", "59.02"))
    assert judge("Plover scores [63.18] on MMLU.").status is Status.SUPPORTED
    assert judge("Plover scores [63.18] on MMLU.", revised).status is Status.CONTRADICTED


NAMES = st.lists(
    st.sampled_from(["Wren", "Plover", "Dunlin", "Avocet", "Curlew"]), min_size=2, unique=True
)
TASKS = st.lists(st.sampled_from(["MMLU", "GSM8K", "PIQA", "BoolQ"]), min_size=2, unique=True)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(NAMES, TASKS, st.data())
def test_a_cell_is_supported_under_its_own_headers_and_under_no_others(names, tasks, data):
    def value(name, task):
        return f"{20 + 13 * names.index(name) + 3 * tasks.index(task)}.17"

    lines = [["Model", *tasks], ["-"] * (len(tasks) + 1)]
    lines += [[name, *(value(name, task) for task in tasks)] for name in names]
    page = document("\n".join(f"| {' | '.join(line)} |" for line in lines))
    cell = st.tuples(st.sampled_from(names), st.sampled_from(tasks))
    (name, task), quoted = data.draw(cell), data.draw(cell)
    verdict = judge(f"{name} scores [{value(*quoted)}] on {task}.", page)
    assert verdict.status is (Status.SUPPORTED if quoted == (name, task) else Status.CONTRADICTED)


WORDS = [
    "Kestrel",
    "0",
    "1.5",
    "7B",
    "1e999",
    "%",
    "×",
    "ms",
    "α",
    "倍",
    "(",
    ")",
    "/",
    "|",
    "\n",
    "-",
]
SOUP = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=14).map(" ".join)


@settings(derandomize=True, deadline=None)
@given(SOUP, SOUP, st.sampled_from(["1.5", "0%", "2×", "7B"]))
def test_any_text_gets_a_verdict_with_evidence_from_the_document(said, written, number):
    cell = re.sub(r"[|\r\n]", " ", written)
    page = document(f"It is 1.5 {written}\n\n| a | {cell} |\n|-|-|\n| {cell} | {cell} |\n| b | 2 |")
    verdict = judge(f"{re.sub(r'[][]', '', said)} [{number}] more.", page)
    texts = [p.text for p in page.passages] + [c.text for t in page.tables for c in t.cells]
    quotes = [e.quote for e in verdict.evidence if e.locator != "computation"]
    assert all(any(quote in text for text in texts) for quote in quotes)
    assert quotes or verdict.status not in (Status.SUPPORTED, Status.CONTRADICTED)


def test_a_header_is_found_by_its_long_form():
    rows = "| Wren | 61.25 | 47.75 |\n| Plover | 68.25 | 52.75 |"
    legend = "We give the task completion (TC) and the first attempt (FA)."
    page = document(f"{legend}\n\n| Agent | TC | FA |\n|-|-|-|\n{rows}")
    assert judge("Wren's task completion is [61.25].", page).status is Status.SUPPORTED
    assert judge("Wren's task completion is [47.75].", page).status is not Status.SUPPORTED


def test_a_value_under_the_heading_of_its_product_is_not_accused():
    page = document(
        "# Dunlin D2\n\nThe D2 has 128 GB of memory. Board power is 640 W.\n\n"
        "## D2 Mini\n\n48 GB, in a 320 W envelope."
    )
    for claim in ("The D2 Mini has [48 GB] of memory.", "D2 Mini 的功耗是 [320 W]。"):
        assert judge(claim, page).status is not Status.CONTRADICTED


def test_the_version_in_a_title_is_no_rival_of_an_earlier_one():
    page = document("# Dunlin 1.7 is out\n\nIt now serves 910 tokens/s on one card.")
    assert judge("Dunlin [1.6] was slower.", page).status is Status.NOT_FOUND


@pytest.mark.parametrize(
    ("claim", "rule"),
    [
        ("On Chat, accuracy falls by [2.65%] against Heron.", "direction-unclear"),
        ("On Code, accuracy rises by [1.85%] against Heron.", "direction-unclear"),
        ("On Chat, accuracy rises by [2.65%] against Heron.", "value-matches"),
        ("On Chat, latency falls by [14.5%] against Heron.", "value-matches"),
    ],
)
def test_the_sign_of_a_cell_counts_unless_it_is_of_a_cost(claim, rule):
    assert judge(claim).rule == rule


def test_a_cell_with_a_part_does_not_support_a_claim_without_it():
    assert judge("不带预热时，首个请求耗时 [0.35 s]。").status != Status.SUPPORTED
    assert judge("不带预热时，首个请求耗时 [2.95 s]。").status == Status.SUPPORTED


def test_a_cell_does_not_support_a_claim_that_names_the_setting_of_another_row():
    assert (
        judge("At batch 32 on LongBench, Kestrel-XL has a TTFT of [377.1 ms].").status
        != Status.SUPPORTED
    )
    assert (
        judge("At batch 8 on LongBench, Kestrel-XL has a TTFT of [377.1 ms].").status
        == Status.SUPPORTED
    )
