"""Which briefs follow one another."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import PurePath

from claimflow.briefs.cues import CUES
from claimflow.briefs.dates import MONTH_NAMES

_NAME = rf"(?<![a-z])(?:{MONTH_NAMES})(?![a-z])"
_GAP = r"[-_. ]?"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_YEAR = r"(?:19|20)\d\d"
_MMDD = r"(?:0[1-9]|1[0-2])(?:3[01]|[12]\d|0[1-9])"
_TIME = r"(?:[T_ -](?:[01]\d|2[0-3])[-:.h]?[0-5]\d(?:[-:.]?[0-5]\d)?Z?)?"
_FULL_DATES = (
    rf"{_YEAR}[-_. /年]{_MONTH}[-_. /月]{_DAY}日?{_TIME}",
    rf"{_YEAR}[-_. /]?{_MMDD}(?:{_TIME}|\d{{4}}|\d{{6}})",
    rf"(?<![a-z]){_DAY}[-_.]{_DAY}[-_.]{_YEAR}",
    rf"(?:{_YEAR}{_GAP})?(?:{_NAME}{_GAP}{_DAY}|(?<![a-z]){_DAY}{_GAP}{_NAME})(?:,?{_GAP}{_YEAR})?",
    rf"{_MONTH}月{_DAY}[日号]?",
    rf"{_YEAR}{_GAP}W\d\d",
)
_FULL_DATE = re.compile(rf"(?<!\d)(?:{'|'.join(_FULL_DATES)})(?!\d)", re.IGNORECASE)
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
    folder = _MONTH_FOLDER.sub("", _FULL_DATE.sub("", file.parent.as_posix()))
    stem = _SHORT_DATE.sub("", _FULL_DATE.sub("", file.stem))
    return PurePath(folder, _SEPARATORS.sub("-", stem).strip("-") or "*").as_posix()
