"""Days as a brief names them when it points back: `Sep 30`, `9月30日`, `yesterday`, `Monday`."""

import datetime as dt
from collections.abc import Iterator
from typing import NamedTuple

from claimflow.briefs import dates
from claimflow.briefs.cues import CUES as BRIEF_CUES
from claimflow.flags.cues import CUES


class NamedDay(NamedTuple):
    """A day that a text names. Without a date, the day of the brief before, whenever that was."""

    start: int
    end: int
    date: dt.date | None


def find_days(text: str, today: dt.date | None) -> list[NamedDay]:
    """The days before `today` that the text names, in order."""
    days: list[NamedDay] = []
    for day in sorted(_days(text, today), key=lambda day: (day.start, -day.end)):
        if not days or day.start >= days[-1].end:
            days.append(day)
    return days


def _days(text: str, today: dt.date | None) -> Iterator[NamedDay]:
    for name, back in (("previous", 0), ("yesterday", 1), ("before_yesterday", 2)):
        for match in CUES.pattern(f"day.{name}").finditer(text):
            yield NamedDay(*match.span(), _before(today, back) if today and back else None)
    if today is None:
        return
    for weekday, match in BRIEF_CUES.found("weekdays", text):
        yield NamedDay(*match.span(), _before(today, (today.weekday() - int(weekday)) % 7 or 7))
    for start, end, readings, _ in dates.find_dates(text):
        past = [date for day in readings if (date := _dated(day, today)) and date <= today]
        if past:
            yield NamedDay(start, end, max(past))


def _before(today: dt.date, days: int) -> dt.date:
    return dt.date.fromordinal(max(1, today.toordinal() - days))


def _dated(day: dates.Day, today: dt.date) -> dt.date | None:
    """The date of a day, if valid. With no year, over three months ahead means last year."""
    try:
        return day._replace(year=day.year or today.year - (day.month - today.month > 3)).as_date()
    except ValueError:
        return None
