"""Version numbers, and telling them from amounts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from claimflow.quantities.units import read_unit

LARGEST_BARE_MAJOR = 9

_VERSION = re.compile(
    r"""(?=[rv\d])(?<![A-Za-z\d.§])(?P<marker>releases?/v?|v)?
    (?P<number>\d{1,4}(?:\.\d{1,4}){1,3}(?:[-.]?(?:rc|alpha|beta|post|dev|[ab](?=\d))\.?\d{0,4})?
      | (?<=v)\d{1,2})
    (?P<line>\.x)?(?![A-Za-z\d]|\.\d)""",
    re.VERBOSE,
)
# Apart from a unit, these show that `1.5` is an amount.
_OF_AN_AMOUNT = re.compile(r"\s?(?:[万亿分个条次→/~–-]|(?:[kKMB]|tok\w*|req\w*|vs)\b)")


class VersionNumber(NamedTuple):
    """A possible version in a text. `text[start:end]` is the number, with any `v` before it."""

    start: int
    end: int
    version: Version
    is_marked: bool
    """Whether a `v` or `release/` stands before the number."""
    is_certain: bool
    """Whether only a version is written this way. `1.5` may be any number."""


def parse_version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None


def stands_for_version(stated: Version, actual: Version) -> bool:
    """Whether a version is the stated one. 0.9 names every 0.9.x, and not 0.90."""
    if stated.is_postrelease or stated.is_prerelease or actual.is_prerelease:
        return stated.public == actual.public
    return stated == actual or actual.release[: len(stated.release)] == stated.release


def same_version(stated: str, running: str) -> bool:
    """Whether the running version is the stated one."""
    wanted, actual = parse_version(stated), parse_version(running)
    if not (wanted and actual):  # llama.cpp's builds are like b9222-3c585b3
        return running.lower().partition("-")[0] == stated.lower().partition("-")[0]
    return stands_for_version(wanted, actual)


def version_numbers(text: str) -> Iterator[VersionNumber]:
    """The possible versions in a text, such as `v2`, `0.9.1rc1`, and a `1.5` that has no unit."""
    for match in _VERSION.finditer(text):
        if (version := parse_version(match["number"])) is None:
            continue
        is_certain = not re.fullmatch(r"\d+\.\d+", match[0])
        is_amount = read_unit(text, match.end()) or _OF_AN_AMOUNT.match(text, match.end())
        if is_certain or (version.major <= LARGEST_BARE_MAJOR and not is_amount):
            yield VersionNumber(*match.span(), version, bool(match["marker"]), is_certain)
