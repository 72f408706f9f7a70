import pytest

from tests.briefs.helpers import extraction

ITEM = "# Daily\n\n## 1. HeronKV\narXiv: 3001.00001\n\nThroughput rises 2.4×.\n\n"
ONE, TWO = "The cost figure has a single source.", "The new planner is untested in production."
一, 二 = "成本数字只有单一来源，尚无第三方核验。", "新调度器的生产验证程度未知。"


@pytest.mark.parametrize(
    ("section", "labels"),
    [
        (f"## Open questions\n- {ONE}\n- {TWO}", ["1", "2"]),
        (f"## Things we're not sure about\n\n{ONE}\n\n{TWO}", ["1", "2"]),
        (f"## Flags\nTwo today.\n\n1. {ONE}\n   Risk: low\n2. {TWO}\n\n— The desk", ["1", "2"]),
        (f"## Caveats\n### F-1 Cost\n{ONE}\n### F-2 Planner\n{TWO}", ["F-1", "F-2"]),
        (
            f"## Watch list\n- **Q1** (carried): {ONE}\n  - Next step: ask\n- **Q2**: {TWO}",
            ["Q1", "Q2"],
        ),
        (
            "## Doubts\n| # | Doubt | Risk |\n|---|---|---|\n"
            f"| D1 | {ONE} | low |\n| D2 | {TWO} | high |",
            ["D1", "D2"],
        ),
        (f"## Flags\n### New\n- {ONE}\n### Carried over\n- {TWO}", ["1", "2"]),
        (f"**Unverified:**\n- {ONE}\n- {TWO}", ["1", "2"]),
        (f"## To verify\n**Cost**\n{ONE}\n\n**Planner**\n{TWO}", ["1", "2"]),
        (f"Flag 1: {ONE}\n\nFlag 2: {TWO}", ["Flag 1", "Flag 2"]),
        (f"> ⚠️ {ONE}\n\nCaveat: {TWO}", ["1", "2"]),
        (
            f"## 三、待核实\n⚠️ W1（新增）：成本\n问题：{一}\n"
            f"⚠️ W2：调度器\n问题：{二}\n风险等级：中",
            ["W1", "W2"],
        ),
        (f"## 存疑\n疑点一：{一}\n建议：再查。\n疑点二：{二}", ["疑点一", "疑点二"]),
        (f"## 風險提示\n（1）{一}\n（2）{二}", ["1", "2"]),
        (f"## 待确认\n问题：{一}\n处置：再查。\n问题：{二}\n处置：等待。", ["1", "2"]),
        (f"三、待核实\n（一）成本\n{一}\n（二）调度器\n{二}", ["一", "二"]),
        (f"## 存疑\n【疑1】成本\n说明：{一 * 2} 级别：中\n【疑2】调度器\n{二}", ["疑1", "疑2"]),
        (f"[W1] {ONE} Severity: high\n[W2] {TWO} Severity: low", ["W1", "W2"]),
        (f"Things I'm unsure about: (1) {ONE} (2) {TWO}", ["1", "2"]),
        (f"待核实事项： - {一} - {二}", ["1", "2"]),
        (f"[Still to be checked] {ONE}\n\n【尚未确认】{二}", ["1", "2"]),
    ],
)
def test_doubts_are_found_in_any_style(section, labels):
    first, second = extraction(ITEM + section).doubts
    assert [first.label, second.label] == labels
    assert ONE in first.text or 一 in first.text
    assert TWO in second.text or 二 in second.text
    assert TWO not in first.text and 二 not in first.text


def test_a_sign_marks_a_doubt_under_a_heading_that_may_announce_one():
    entry = "Two teams give different figures for the cost."
    assert len(extraction(f"{ITEM}## Open questions\n❓ {entry}").doubts) == 1
    assert not extraction(f"{ITEM}## Open questions\n- {entry}").doubts


def test_lettered_sections_are_no_doubts_and_no_items():
    found = extraction(
        f"A. 正文\n第一则 HeronKV（3001.00001）\nB. 待核事项\n待核-1 {一}\nC. 下期预告\n继续跟进。"
    )
    assert ([doubt.label for doubt in found.doubts], len(found.items)) == (["待核-1"], 1)


def test_a_flattened_section_ends_at_the_next():
    text = (
        "一、今日条目\n条目 1：HeronKV（3001.00001）\n二、存疑\n"
        f"C1：{一}\n三、来源清单\n- notes/a.md 的全部内容都已读过"
    )
    [doubt] = extraction(text).doubts
    assert (doubt.line, doubt.last_line) == (4, 4)


@pytest.mark.parametrize(
    "section",
    [
        "## Open questions\nNone today.",
        "## 待核实\n- 无",
        f"## Limitations\n- {TWO}",
        "## 2. Taming Tail Risk in Bursty Mixture Workloads at Scale\n"
        "It lowers latency a great deal.",
        "警示 2 条：成本 / 调度器",
    ],
)
def test_what_only_looks_like_doubts(section):
    assert extraction(ITEM + section).doubts == []


def test_a_doubt_lists_the_sources_that_it_names():
    text = "## Flags\n- Example Lab measured 80 ms for HeronKV, but SampleBench reports 42 ms."
    [doubt] = extraction(ITEM + text).doubts
    assert {ref.key for ref in doubt.refs} == {"Example Lab", "SampleBench", "3001.00001"}


LATER = "\n\n## 2. OtterDraft\narXiv: 3001.00002\n\nIt drafts four tokens.\n\n"


@pytest.mark.parametrize(
    "doubt",
    [
        "### Objection\nThe run took ten seconds.",
        "### 仍有分歧\n- 预热有没有算进去。",
        "### Contradictory numbers\nThe table and the chart are of two runs.",
        "**争议点**：预热算不算在内。",
        "**D4 (disputed).** The baseline was an old build.",
        "🚩 Yellow flag: the baseline was an old build.",
        "Pushback from the desk: the baseline was an old build.",
        "待核实：基线用的是旧版本。",
        "- 换卡之后快了三成 [待复测]",
        "- The cache halves the bill [citation needed]",
        "> [!WARNING]\n> Nobody has run it past ten users.",
        "Conflict: Ada says that it halves the wait, and Bo insists on a tie.",
        "Concern: the 40% was taken at night, but our peak is at noon.",
        "Ada says that it reaches 90 tok/s.\n\nOpen question: is that with a warm cache?",
        "Note: I don't buy the comparison.",
        "### Points on which the desk and the lab disagree\nAda expects a gain. Bo wants a rerun.",
        "Careful, never replicated: the baseline was an old build.",
        "FIXME(confirm): the baseline was an old build.",
        "The cache halves the bill (unvalidated).",
        "〔看法不一〕基线用的是旧版本。",
        "（提醒：该结论有争议）基线用的是旧版本。",
        "【上线前运维和算法还有分歧】老周说能快一倍，小林指出会更慢。",
        "运维组反对：认为至少慢 30%。",
        "Ada timed it at 90 tok/s.\n\nVerdict: still open",
        "| Build | Speed | Remark |\n|---|---|---|\n| new | 90 tok/s | unverified, from a slide |",
        "C7: 这个结论站不住。",
        "### Disagreement\n- Ada: it halves the wait.\n- Bo: a tie.\n- The logs are gone.",
        "分歧：\n- 老周认为能快一倍；\n- 小林认为反而更慢；\n- 都是估的。",
    ],
)
def test_an_announced_doubt_is_one_flag_wherever_it_stands(doubt):
    assert len(extraction(f"{ITEM}{doubt}{LATER}{doubt}").doubts) == 2


def test_disputes_about_different_things_are_not_sides():
    section = "## Disagreements\n- HeronKV: 2.4× here, 1.1× there.\n- OtterDraft: 9 ms or 30 ms."
    assert len(extraction(ITEM + section).doubts) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Note: the run took ten seconds.",
        "Open question: will drafting outlive diffusion?",
        "Q1: Does it run on a laptop? Yes, at 9 tok/s.",
        "Disputes: none.",
        "### No objections\nThe plan goes ahead on Monday.",
        "核心矛盾：要省 40% 的显存，但不能掉精度。",
        "需求确认：先问清楚用户要什么。",
        "机构：（待确认）",
        "Status: under review",
        "这不是矛盾，而是取舍：省了显存，但多了 5 ms。",
        "It splits at three places (clause, self-doubt, page).",
        "越权操作很危险（如未经验证就转账给对方）。",
    ],
)
def test_a_mark_that_nothing_bears_out_is_no_flag(text):
    assert extraction(ITEM + text).doubts == []


@pytest.mark.parametrize(
    "text",
    [
        "Nobody disputes the 2.4×.",
        "One run each, and memory was not measured.",
        "I would not migrate for 2.4×.",
        "I doubt that the canteen is open.",
        "The router resolves conflicting requests in 3 ms.",
    ],
)
def test_a_caveat_or_an_opinion_without_a_mark_is_no_flag(text):
    assert extraction(f"# Memo\nThe server makes 900 tok/s.\n{text}").doubts == []


@pytest.mark.parametrize("figure", ["$12", "¥12", "12 min", "1.2k tok/s"])
def test_a_disputed_status_makes_a_doubt_of_any_figure(figure):
    text = f"# Daily\n\n## HeronKV\n\n- Result: {figure}\n- Status: disputed"
    assert len(extraction(text).doubts) == 1
