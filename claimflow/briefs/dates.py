"""Dates as people write them."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from claimflow.briefs.structure.headings import ordinal
from claimflow.quantities.numerals import HAN_ORDINAL
from claimflow.text.folding import fold_text

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAMES = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_NAME = rf"(?<![a-z])(?!(?-i:may))(?P<m>{_MONTH_NAMES})(?![a-z])\.?"
_YEAR = r"(?P<y>(?:19|20)[0-9]{2})"
_DAY = r"(?P<d>[0-3]?[0-9])(?:st|nd|rd|th)?"
_END = r"(?![0-9%×]|[.:][0-9])"
_SPELLINGS = [
    re.compile(r"(?<![0-9])(?<![0-9][./])" + spelling, re.IGNORECASE)
    for spelling in (
        rf"{_YEAR}(?P<gap>[-/._])(?P<m>[01]?[0-9])(?P=gap)(?P<d>[0-3]?[0-9])(?![0-9])",
        rf"(?:(?P<y>[0-9]{{4}}|二[〇零○][〇零○一二三四五六七八九]{{2}})\s?年\s?)?(?P<m>[01]?[0-9]|{HAN_ORDINAL})\s?月\s?"
        rf"(?P<d>[0-3]?[0-9]|{HAN_ORDINAL})\s?[日号]",
        rf"{_DAY}(?: of |[ -]){_NAME},?[ -]{_YEAR}",
        rf"{_NAME} ?{_DAY}{_END}(?:,? {_YEAR}(?![0-9-]))?",
        rf"(?<![\w.-]){_DAY}(?: of | ){_NAME}",
        rf"(?P<either>[0-3]?[0-9])(?P<gap>[-/.])(?P<d>[0-3]?[0-9])(?P=gap){_YEAR}(?!\.?[0-9])",
        rf"{_YEAR}(?P<m>[01][0-9])(?P<d>[0-3][0-9])(?![0-9])",
    )
]
# A file's name may have any gap, or none, and a time straight after the day.
_GAP = r"[-_. ]?"
_MONTH = rf"(?<![a-z])(?P<m>{_MONTH_NAMES})(?![a-z])"
_IN_NAMES = [
    rf"(?<![0-9]){spelling}(?![0-9])"
    for spelling in (
        rf"{_YEAR}[-_. /年](?P<m>[01]?[0-9])[-_. /月](?P<d>[0-3]?[0-9])日?",
        rf"{_YEAR}[-_. /]?(?P<m>[01][0-9])(?P<d>[0-3][0-9])(?:[0-9]{{4}}|[0-9]{{6}})?",
        rf"(?<![a-z]){_DAY}{_GAP}{_MONTH},?{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY},?{_GAP}{_YEAR}",
        rf"(?<![a-z])(?P<either>[0-3]?[0-9])[-_.](?P<d>[0-3]?[0-9])[-_.]{_YEAR}",
        rf"(?:{_YEAR}{_GAP})?(?<![a-z]){_DAY}{_GAP}{_MONTH}",
        rf"(?:{_YEAR}{_GAP})?{_MONTH}{_GAP}{_DAY}",
        r"(?P<m>[01]?[0-9])月(?P<d>[0-3]?[0-9])[日号]?",
    )
]
_YEARLESS = re.compile(
    r"(?<![\w./-])(?P<m>[01]?[0-9])[/-](?P<d>[0-3][0-9]|(?<=/)[1-9])(?![\w./%×-])", re.ASCII
)
_MAY_HOLD_A_DATE = re.compile(r"[0-9](?:[._][0-9]+[._]|[-/]|[0-9]{6})[0-9]|月")
_MONTH_NAME = re.compile(rf"(?:{_MONTH_NAMES})(?![a-z])")
_LEAP_YEAR = 2000


class Day(NamedTuple):
    year: int | None
    month: int
    day: int

    def __str__(self) -> str:
        year = f", {self.year}" if self.year else ""
        return f"{_MONTHS[self.month - 1].title()} {self.day}{year}"

    def agrees_with(self, other: "Day") -> bool:
        return self[1:] == other[1:] and len({self.year, other.year} - {None}) < 2

    def as_date(self) -> dt.date | None:
        return dt.date(self.year, self.month, self.day) if self.year else None


class WrittenDate(NamedTuple):
    """A date's span in a text, and the days that it may mean. `01/02/2026` may mean two."""

    start: int
    end: int
    readings: list[Day]
    is_plain: bool = True
    """False for `9/30`, which is a date only where one is expected."""


def find_dates(folded: str) -> list[WrittenDate]:
    if not (_MAY_HOLD_A_DATE.search(folded) or _MONTH_NAME.search(folded.lower())):
        return []
    return _find(folded, [*_SPELLINGS, _YEARLESS])


def dates_in_name(path: str) -> list[WrittenDate]:
    """The dates in the name of a file or of its folders."""
    spellings = (re.compile(spelling, re.IGNORECASE) for spelling in _IN_NAMES)
    return _find(fold_text(path), [*spellings, *_SPELLINGS])


def _find(folded: str, spellings: list[re.Pattern[str]]) -> list[WrittenDate]:
    """The dates in order. Where two spellings overlap, the one that is listed first wins."""
    found: list[WrittenDate] = []
    taken: set[int] = set()
    for spelling in spellings:
        for match in spelling.finditer(folded):
            span = range(*match.span())
            if taken.isdisjoint(span) and (readings := list(dict.fromkeys(_readings(match)))):
                found.append(WrittenDate(*match.span(), readings, spelling is not _YEARLESS))
                taken.update(span)
    return sorted(found)


def _readings(match: re.Match[str]) -> Iterator[Day]:
    parts = match.groupdict()
    digits = (parts.get("y") or "").translate(
        str.maketrans("〇零○一二三四五六七八九", "000123456789")
    )
    year, day = int(digits) if digits.isdecimal() else None, ordinal(parts["d"])
    if either := parts.get("either"):
        pairs = [(int(either), day), (day, int(either))]
    else:
        name = parts["m"][:3].lower()
        pairs = [(_MONTHS.index(name) + 1 if name in _MONTHS else ordinal(parts["m"]), day)]
    for month, day in pairs:
        try:
            dt.date(_LEAP_YEAR if year is None else year, month, day)
        except ValueError:
            continue
        yield Day(year, month, day)
