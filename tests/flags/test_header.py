"""What a doubt says of itself, and which series a brief is in."""

import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.flags.header import carry_of, is_closed, label_key, risk_of, without_pointers
from claimflow.flags.series import series_of
from claimflow.records import FlagText
from claimflow.text.folding import fold_text

DATE_FORMATS = (
    "%Y-%m-%d,%Y%m%d,%Y_%m_%d,%Y.%m.%d,%d-%m-%Y,%m-%d,%m%d,%y%m%d,%y-%m-%d,%Y年%m月%d日,"
    "%b%d,%d %B %Y,%B-%d-%Y,%Y-%m-%dT0930,%Y%m%d-%a"
)
WEDNESDAY = dt.date(2031, 3, 5)


def doubt(text):
    return FlagText(label="C1", line=1, last_line=1, title="", text=fold_text(f"C1 {text}"))


@pytest.mark.parametrize(
    ("text", "day", "label"),
    [
        ("（沿用 Mar04 C3）：缓存", "2031-03-04", "C3"),
        ("（延续 3月3日 的 C2）", "2031-03-03", "C2"),
        ("(yesterday's C2)", "2031-03-04", "C2"),
        ("（即昨日 C1）", "2031-03-04", "C1"),
        ("(C4 on 2031-03-01)", "2031-03-01", "C4"),
        ("(carried from 3/4, C2)", "2031-03-04", "C2"),
        ("(Monday's #3)", "2031-03-03", "#3"),
        ("(from 30 Dec, C-2)", "2030-12-30", "C-2"),
        ("（上期 C5）", None, "C5"),
        ("续 3/3 第（二）条", "2031-03-03", "第(二)条"),
        ("(was C3)", None, "C3"),
        ("open since Feb 27", "2031-02-27", None),
        ("(carried) Yesterday H100 prices rose", None, None),
    ],
)
def test_where_a_doubt_is_carried_from(text, day, label):
    carry = carry_of(doubt(text), WEDNESDAY)
    assert (carry.date and str(carry.date), carry.label) == (day, label)


def test_a_doubt_that_points_nowhere_is_not_carried():
    assert carry_of(doubt("Released on Mar 3 for the A100; see C2."), WEDNESDAY) is None


@pytest.mark.parametrize(
    ("text", "risk"),
    [
        ("风险等级：中-高 处置建议：观察", "medium-high"),
        ("风险：低", "low"),
        ("**Risk:** High.", "high"),
        ("(medium risk)", "medium"),
        ("| Cache | medium-high | wait |", "medium-high"),
        ("[高] 缓存", "high"),
        ("High throughput at a risk of errors", None),
    ],
)
def test_risk(text, risk):
    assert risk_of(doubt(text)) == risk


@pytest.mark.parametrize(
    ("text", "closed"),
    [
        ("(resolved) Cache", True),
        ("（沿用昨日 C2，已解决）：缓存", True),
        ("Cache\nStatus: closed.", True),
        ("Cache — RESOLVED", True),
        ("(not resolved) Cache", False),
        ("（未解决）缓存", False),
        ("Closed weights limit the study", False),
        ("Cache\n测试时（关闭）前缀缓存", False),
    ],
)
def test_closing(text, closed):
    assert is_closed(doubt(text)) is closed


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["Feb 30", "13/45", "昨日", " C2", "0000-01-01", "风险", "(", "周一"])
        | st.text(max_size=4)
    ),
    st.dates(),
)
def test_any_text_points_only_back(parts, today):
    each = doubt("".join(parts))
    carry = carry_of(each, today)
    assert not (carry and carry.date) or carry.date <= today
    assert len(without_pointers(each.text, each)) == len(each.text)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/d/2031-03-01-serving.md", "/d/2031-03-02-serving.txt"),
        ("/d/serving_20310301.md", "/d/serving_20310302.md"),
        ("/d/2031-03-01T0900-serving.md", "/d/2031-03-02T1730-serving.md"),
        ("/d/简报2031年3月1日.md", "/d/简报2031年3月12日.md"),
        ("/d/serving-feb28.md", "/d/serving-mar01.md"),
        ("/d/serving-0228.md", "/d/serving-0301.md"),
        ("/d/monday.md", "/d/tuesday.md"),
        ("/d/2031/02/28/serving.md", "/d/2031/03/01/serving.md"),
        ("/d/2031-02/2031-02-28.md", "/d/2031-03/2031-03-01.md"),
    ],
)
def test_a_series_is_the_path_less_its_date(one, other):
    assert series_of(one, {}) == series_of(other, {})


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.dates(dt.date(2020, 1, 1), dt.date(2039, 12, 31)),
    st.sampled_from(DATE_FORMATS.split(",")),
    st.sampled_from(["e1-{}", "{}-e1", "e1_{}"]),
)
def test_no_date_is_left_in_a_series(day, spelling, name):
    assert series_of(f"/d/{name.format(day.strftime(spelling))}.md", {}) == "/d/e1"


def test_other_names_and_folders_are_other_series():
    paths = [
        "/d/2031-03-01-e1.md",
        "/d/2031-03-01-e2.md",
        "/e/2031-03-01-e1.md",
        "/d/2031-03-01.md",
    ]
    assert len({series_of(path, {}) for path in paths}) == 4
    assert {series_of(path, {"d/*": "desk"}) for path in paths} == {"desk", "/e/e1"}


def test_a_chinese_label_past_nine_is_its_number():
    assert [label_key(label) for label in ("疑点一", "疑点十一", "疑点二十")] == ["1", "11", "20"]


def test_dotted_labels_keep_apart():
    assert [label_key(label) for label in ("C1.1", "c-1.2", "C1.")] == ["C1.1", "C1.2", "C1"]
