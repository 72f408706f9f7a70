import pytest

from claimflow.briefs.dates import Day, find_dates
from tests.briefs.helpers import extraction


@pytest.mark.parametrize(
    "written",
    [
        "2030-01-17",
        "2030/1/17",
        "2030.01.17",
        "20300117",
        "2030年1月17日",
        "二〇三〇年一月十七日",
        "Jan 17, 2030",
        "17th January 2030",
        "17-Jan-2030",
        "17/01/2030",
        "1/17/2030",
    ],
)
def test_spellings(written):
    assert [date.readings for date in find_dates(f"({written})")] == [[Day(2030, 1, 17)]]


@pytest.mark.parametrize(
    "text", ["2030-02-30", "it may 12 times", "Jan 2030", "v1.2.2030.4", "March 15%"]
)
def test_what_is_no_date(text):
    assert find_dates(text) == []


@pytest.mark.parametrize(
    ("text", "path", "date"),
    [
        ("# Daily\nDate: 2030-01-07\nSince 2029-12-30 little is new.", "b.md", "2030-01-07"),
        ("# Daily\nNothing is new.", "daily_20300107.md", "2030-01-07"),
        ("# Daily 01/02/2030", "2030-02-01.md", "2030-02-01"),
        ("# Daily, Jan 7", "2030-01-07.md", "2030-01-07"),
        ("# Daily 01/02/2030", "b.md", "None"),
        ("# Daily\n## HeronKV (3001.00001)\nPosted 2030-01-03.", "b.md", "None"),
    ],
)
def test_the_date_of_a_brief(text, path, date):
    assert str(extraction(text, path).date) == date


def test_a_year_in_chinese_numerals():
    assert str(extraction("# 日报 二〇二六年三月五日\n\n今日无事。").date) == "2026-03-05"


@pytest.mark.parametrize(
    "name", ["17jan2030", "jan-17-2030", "2030 01 17", "203001170830", "2030_0117"]
)
def test_a_files_name_dates_its_brief(name):
    assert str(extraction("# Daily", f"brief-{name}.md").date) == "2030-01-17"
