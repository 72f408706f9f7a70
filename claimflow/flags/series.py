"""Which briefs follow one another."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import PurePath

from claimflow.briefs.cues import CUES
from claimflow.briefs.dates import dates_in_name
from claimflow.text.spans import blanked

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_YEAR = r"(?:19|20)\d\d"
_MMDD = r"(?:0[1-9]|1[0-2])(?:3[01]|[12]\d|0[1-9])"
_TIME = r"[T_ -](?:[01]\d|2[0-3])[-:.h]?[0-5]\d(?:[-:.]?[0-5]\d)?Z?(?!\d)"
_DATE_OR_WEEK = re.compile(rf"\0+(?:{_TIME})?|(?<!\d){_YEAR}[-_. ]?W\d\d(?!\d)", re.IGNORECASE)
# These are too vague to date a brief by, and still change from one brief to the next.
_SHORT_DATES = (
    rf"(?:[23]\d)?{_MMDD}",
    rf"(?:[23]\d[-_.])?(?:0[1-9]|1[0-2]|(?<![a-z])[1-9])[-_.]{_DAY}",
)
_SHORT_DATE = re.compile(
    rf"(?<![\d.])(?:{'|'.join(_SHORT_DATES)})(?![\d.])|{CUES.source('weekdays')}", re.IGNORECASE
)
_MONTH_FOLDER = re.compile(rf"/{_YEAR}(?:[-_/](?:0[1-9]|1[0-2]))?(?=/|$)")
_SEPARATORS = re.compile(r"[-_. ()（）]+")


def series_of(path: str, named: Mapping[str, str]) -> str:
    """A brief's series: the name of the first pattern that fits, else its path less the date."""
    file = PurePath(path)
    for pattern, name in named.items():
        if any(fnmatchcase(file.as_posix(), glob) for glob in (pattern, f"*/{pattern}")):
            return name
    folder = _MONTH_FOLDER.sub("", _undated(file.parent.as_posix()))
    stem = _SHORT_DATE.sub("", _undated(file.stem))
    return PurePath(folder, _SEPARATORS.sub("-", stem).strip("-") or "*").as_posix()


def _undated(name: str) -> str:
    dates = [(date.start, date.end) for date in dates_in_name(name)]
    return _DATE_OR_WEEK.sub("", blanked(name, dates, "\0"))
