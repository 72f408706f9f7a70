import pytest

from tests.briefs.helpers import claims, statuses

BODY = """
## Papers
### 1. HeronKV
arXiv: 3001.00001
### 2. OtterDraft
arXiv: 3001.00002
### 3. An engine release
https://blog.example/release

## Open questions
- The cost figure has a single source.
- The new planner is untested in production.
"""


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("{} items today.", "Three", "Five"),
        ("Today we cover {} new arXiv papers.", "two", "four"),
        ("Three items and {} open questions.", "two", "three"),
        ("本期共 {} 条。", 3, 4),
        ("今日收录{}篇论文。", "两", "六"),
        ("条目数：{}", 3, 2),
        ("警示 {} 条。", 2, 3),
        ("Items: {} · Flags: 2", 3, 4),
    ],
)
def test_a_brief_counts_itself(text, right, wrong):
    assert set(statuses(f"# Daily\n{text.format(right)}\n{BODY}", "count")) == {"supported"}
    found = claims(f"# Daily\n{text.format(wrong)}\n{BODY}", "count")
    [failed] = [claim for claim in found if claim.status != "supported"]
    assert failed.status in ("contradicted", "needs_review") and str(wrong) in failed.text


@pytest.mark.parametrize(
    "line",
    [
        "We screened 40 papers this morning.",
        "One paper stands out.",
        "Yesterday's seven items are archived.",
        "其中 1 篇论文来自工业界。",
    ],
)
def test_a_count_of_something_else_is_not_accused(line):
    assert statuses(f"# Daily\n{line}\n{BODY}", "count") == []


@pytest.mark.parametrize(
    ("heading", "line"),
    [
        ("Quick hits", "We have {} quick hits."),
        ("Write-ups", "{} write-ups today."),
        ("简讯", "今日 {} 条简讯。"),
        ("精读", "本期精读 {} 篇。"),
    ],
)
def test_a_count_goes_by_the_section_that_it_names(heading, line):
    section = (
        f"## {heading}\n- PikeServe (3001.00003)\n- https://blog.example/b has news of a release"
    )
    for stated, status in ((2, "supported"), (5, "contradicted")):
        assert statuses(f"# Daily\n{line.format(stated)}\n{BODY}\n{section}", "count") == [status]


def test_a_journals_paper_counts_as_one():
    body = BODY.replace("https://blog.example/release", "https://doi.org/10.5555/12345")
    assert statuses(f"# Daily\nToday we cover three papers.\n{body}", "count") == ["supported"]


def test_a_papers_own_count_is_its_number():
    text = "## 1. HeronKV\narXiv: 3001.00001\n\nThe survey covers 50 papers."
    assert [claim.kind for claim in claims(text) if "50" in claim.text] == ["number"]


def test_a_heading_counts_what_stands_under_it():
    assert statuses(BODY.replace("## Open questions", "## Open questions (3)"), "count") == [
        "contradicted"
    ]


def test_a_line_counts_the_list_that_it_leads_into():
    text = "arXiv:3001.00001\n\nIt has {} components:\n- a scorer\n- an evictor"
    assert statuses(text.format("two"), "count") == ["supported"]
    assert statuses(text.format("three"), "count") == ["needs_review"]


@pytest.mark.parametrize("line", ["The table covers {} runs.", "下表 {} 项实验已完成。"])
def test_a_line_counts_the_table_below_it(line):
    text = line + "\n| Run | TTFT |\n|---|---|\n| a | 9 ms |\n| b | 8 ms |"
    assert statuses(text.format(2), "count") == ["supported"]
    assert statuses(text.format(3), "count") == ["needs_review"]


def test_ids_listed_after_a_count_are_counted():
    assert statuses("新增 3 个（3001.00001 / 3001.00002）", "count") == ["needs_review"]


@pytest.mark.parametrize(
    "doubt",
    [
        "- {} sources disagree on TTFT: Example Lab measured 80 ms and SampleBench reports 42 ms.",
        "- 首字延迟{}个来源不一致：Example Lab 测得 80ms，SampleBench 报告 42ms。",
    ],
)
def test_a_doubt_counts_its_sources(doubt):
    assert statuses("## Flags\n" + doubt.format(2), "count") == ["supported"]
    assert statuses("## Flags\n" + doubt.format(3), "count") == ["needs_review"]


def test_a_doubts_count_is_known_where_the_doubt_is_recalled():
    doubt = "- Three sources disagree on cold starts: Example Lab saw 8 s and SampleBench saw 4 s."
    [claim] = claims(
        f"## Flags\n{doubt}\n## Summary\nThree sources disagree on cold starts.", "count"
    )
    assert [mention.line for mention in claim.mentions] == [2, 4]


def test_only_a_count_of_the_whole_brief_is_contradicted():
    assert statuses(f"# Daily\nFive items today.\n{BODY}", "count") == ["contradicted"]
    assert statuses(f"# Daily\nFive items caught the eye.\n{BODY}", "count") == ["needs_review"]


def test_a_table_of_contents_counts_its_sections():
    text = "# Contents\n- [Papers](#papers) [Total: {}]\n" + BODY.replace("## Papers", "# Papers")
    assert statuses(text.format(3), "count") == ["supported"]
    assert statuses(text.format(4), "count") == ["contradicted"]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("本期共收录不少于 2 条。", "supported"),
        ("本期共收录不少于 4 条。", "contradicted"),
        ("No fewer than two items today.", "supported"),
        ("本期共收录不到 5 条。", "supported"),
        ("About four items today.", "supported"),
    ],
)
def test_a_count_may_be_a_bound_or_rough(text, status):
    assert statuses(f"# Daily\n\n{text}\n{BODY}", "count") == [status]


def test_what_was_read_is_no_count_of_what_was_kept():
    assert statuses(f"# Daily\n\nWe read five papers today.\n{BODY}", "count") == []
