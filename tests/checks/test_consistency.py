import pytest

from tests.briefs.helpers import claims

ITEMS = """# Daily 2030-01-07

## 1. PikeServe 2.0
Source: https://blog.example/pike

Released on Jan 3. Throughput rises 2.43× over vLLM on H100. TTFT is 85 ms. Memory falls 37%.

## 2. OtterDraft
arXiv: 3001.00002, posted Jan 4

Decoding is 3.1× faster.

## Summary
"""


def doubted(text):
    return [claim for claim in claims(text, "consistency") if claim.status != "supported"]


@pytest.mark.parametrize(
    ("line", "same", "other"),
    [
        ("PikeServe lifts throughput {}×.", "2.43", "2.83"),
        ("PikeServe 首字延迟 {} ms。", "85", "58"),
        ("| Work | Memory saved |\n|---|---|\n| PikeServe | {}% |", "37", "47"),
        ("## Doubts\n- The pikeserve result, throughput up {}×, is from one card.", "2.43", "2.83"),
        ("OtterDraft: {}×.", "3.1", "1.3"),
        ("OtterDraft 于 1 月 {} 日发布。", "4", "2"),
        ("PikeServe 2.0 came out on January {}.", "3", "5"),
    ],
)
def test_a_fact_stated_twice(line, same, other):
    [agreed] = claims(ITEMS + line.format(same), "consistency")
    assert agreed.status == "supported"
    [claim] = doubted(ITEMS + line.format(other))
    assert len({mention.line for mention in claim.mentions}) == 2
    assert any(other in mention.text for mention in claim.mentions)


@pytest.mark.parametrize(
    "line",
    [
        "PikeServe lifts throughput 2.4×.",
        "PikeServe lifts throughput by more than 2×.",
        "PikeServe lifts throughput 1.6× over SGLang.",
        "PikeServe lifts throughput 1.9× on A100.",
        "PikeServe has a TPOT of 12 ms.",
        "PikeServe's TTFT is 0.085 s.",
        "OtterDraft was revised on Jan 6.",
        "OtterDraft's code was released on Jan 6.",
    ],
)
def test_another_fact_or_a_rounding_is_no_conflict(line):
    assert doubted(ITEMS + line) == []


@pytest.mark.parametrize(
    "text",
    [
        "## HeronKV (3001.00001)\nOn our reading list since Jan 3.\n"
        "## Notes\nHeronKV has been on the reading list since Jan {}.",
        "## HeronKV (3001.00001)\n复现排期：1月3日\n## 备忘\nHeronKV 的复现排期：1月{}日",
        "The cluster moved to the new driver on Jan 3.\n\n"
        "Timings shifted when the cluster moved to the new driver on Jan {}.",
        "## HeronKV (3001.00001)\nThe eviction trial began on Jan 3.\n"
        "## Doubts\n- The eviction trial began on Jan {} and is short.",
        "新索引于 2030-01-03 上线。\n\n新索引自 2030-01-0{} 上线以来没有回滚。",
    ],
)
def test_an_event_in_the_authors_own_words(text):
    assert doubted(text.format(3)) == []
    assert [claim.rule for claim in doubted(text.format(5))] == ["dates-differ"]


@pytest.mark.parametrize(
    "text",
    [
        "## 概览\n内部评测集现有 640 条样本。\n## 待核实\n- 内部评测集现有 {} 条样本，可能偏少。",
        "## 过期注意力头淘汰（3001.00001）\n共 640 条轨迹。\n"
        "## 待核实\n- 注意力头淘汰一文的 {} 条轨迹偏少。",
    ],
)
def test_a_count_restated(text):
    assert doubted(text.format(640)) == []
    assert [claim.rule for claim in doubted(text.format(460))] == ["values-differ"]


def test_the_rows_of_one_table_are_meant_to_differ():
    assert doubted("## Runs\n| | TTFT |\n|---|---|\n| Before | 200 ms |\n| After | 120 ms |") == []


def test_the_weekday_must_be_the_dates():
    assert doubted("# Daily, Monday 2030-01-07") == []
    assert [claim.rule for claim in doubted("# Daily, Friday 2030-01-07")] == ["weekday-differs"]


def test_a_date_with_two_readings_is_not_guessed():
    assert [claim.rule for claim in doubted("# Daily 01/02/2030")] == ["date-ambiguous"]


def test_a_file_with_two_names():
    [claim] = doubted("Read in/serving-cost-notes.md.\n\nSee serving_cost_notes_new.md.")
    assert claim.rule == "file-name-drifts"


def test_a_paper_with_two_tallies_of_votes():
    text = ITEMS.replace("faster.", "faster (41▲).") + "OtterDraft got 14▲."
    assert [claim.rule for claim in doubted(text)] == ["votes-differ"]


def test_upvotes_are_compared_and_stars_are_not():
    text = ITEMS.replace("faster.", "faster (41 {0}).") + "OtterDraft got 14 {0}."
    assert [claim.rule for claim in doubted(text.format("upvotes"))] == ["votes-differ"]
    assert doubted(text.format("stars")) == []


def test_two_spellings_of_an_address_are_one_work():
    again = "TTFT is 58 ms (http://www.blog.example/pike/?utm_source=x)."
    assert [claim.rule for claim in doubted(ITEMS + again)] == ["values-differ"]


def test_a_roll_call_that_names_a_work_without_an_item():
    items = "".join(
        f"## {n}. {name}\nhttps://blog.example/{n}\n"
        for n, name in enumerate(("AlphaKV", "BetaKV", "GammaKV"), 1)
    )
    text = (
        "# Daily\nThree items: AlphaKV, BetaKV and HeronKV.\n"
        f"{items}## References\n- HeronKV (3001.00001)"
    )
    [claim] = doubted(text)
    assert claim.rule == "items-misnamed" and "line 7" in claim.reason


@pytest.mark.parametrize(
    ("line", "one", "same", "other"),
    [
        ("PikeServe holds a context of {} tokens.", "128K", "131,072", "181,072"),
        ("PikeServe 的解码加速 {} 倍。", "2.4", "2.40", "3.4"),
        ("PikeServe's peak memory is {}.", "74.5 GiB", "80.0 GB", "90.0 GB"),
    ],
)
def test_a_value_in_another_unit_is_the_same_value(line, one, same, other):
    text = ITEMS.replace("Memory falls 37%.", line.format(one)) + line
    assert doubted(text.format(same)) == []
    assert len(doubted(text.format(other))) == 1
