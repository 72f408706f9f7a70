"""Days as a brief names them when it points back: `Sep 30`, `9月30日`, `yesterday`, `Monday`."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from claimflow.flags.cues import cue

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_CHINESE_WEEKDAYS = "一二三四五六日"

MONTH = (
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
WEEKDAY = (
    r"(?<![a-z])(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun)(?![a-z])"
    rf"|(?:周|星期)[{_CHINESE_WEEKDAYS}]"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_CALENDAR_DAYS = [
    re.compile(rf"(?<![\d.]){pattern}(?!\d|\.\d)", re.IGNORECASE)
    for pattern in (
        rf"(?P<year>20\d\d) ?[-/.年] ?(?P<month>\d{{1,2}}) ?[-/.月] ?{_DAY}(?: ?[日号])?",
        rf"(?P<month>{MONTH})\.?[ -]?{_DAY}(?:,? (?P<year>20\d\d))?",
        rf"(?<![a-z]){_DAY} ?(?P<month>{MONTH})(?:,? (?P<year>20\d\d))?",
        rf"(?<![a-z/-])(?P<month>\d{{1,2}})(?:[-/]| ?月 ?){_DAY}(?: ?[日号]|(?![a-z%×/-]))",
    )
]
_WEEKDAY = re.compile(WEEKDAY, re.IGNORECASE)


class Day(NamedTuple):
    """Without a date, the day of the brief before, whenever that was."""

    start: int
    end: int
    date: dt.date | None


def find_days(text: str, today: dt.date | None) -> list[Day]:
    """The days before `today` that the text names, in order."""
    days: list[Day] = []
    for day in sorted(_days(text, today), key=lambda day: (day.start, -day.end)):
        if not days or day.start >= days[-1].end:
            days.append(day)
    return [day for day in days if not (day.date and today and day.date > today)]


def _days(text: str, today: dt.date | None) -> Iterator[Day]:
    for name, back in (("previous", 0), ("yesterday", 1), ("before_yesterday", 2)):
        for match in cue(f"day.{name}").finditer(text):
            yield Day(*match.span(), _before(today, back) if today and back else None)
    if today is None:
        return
    for match in _WEEKDAY.finditer(text):
        yield Day(*match.span(), _last_weekday(match[0], today))
    for pattern in _CALENDAR_DAYS:
        for match in pattern.finditer(text):
            if date := _calendar_day(match, today):
                yield Day(*match.span(), date)


def _last_weekday(name: str, today: dt.date) -> dt.date:
    english = name.isascii()
    weekday = _WEEKDAYS.index(name[:3].lower()) if english else _CHINESE_WEEKDAYS.index(name[-1])
    return _before(today, (today.weekday() - weekday) % 7 or 7)


def _before(today: dt.date, days: int) -> dt.date:
    return dt.date.fromordinal(max(1, today.toordinal() - days))


def _calendar_day(match: re.Match[str], today: dt.date) -> dt.date | None:
    name, day = match["month"], int(match["day"])
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1
    # In January, `Dec 30` is last year's; a day shortly ahead is not.
    year = match.groupdict().get("year") or today.year - (month - today.month > 3)
    try:
        return dt.date(int(year), month, day)
    except ValueError:
        return None
