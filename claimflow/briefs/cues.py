"""The cue words of cues.toml, as patterns to match against folded text."""

import re
import tomllib
from functools import cache, reduce
from importlib.resources import files
from operator import getitem
from typing import Any


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))


def _entry(name: str) -> Any:
    return reduce(getitem, name.split("."), _table())


def in_order(name: str) -> list[str]:
    """The words of a list as written, or the names of the lists in a table such as `events`."""
    return list(_entry(name))


@cache
def words(*names: str) -> frozenset[str]:
    """The words of these lists. A table stands for all of its lists."""
    entries = [_entry(name) for name in names]
    lists = [one for e in entries for one in (e.values() if isinstance(e, dict) else [e])]
    return frozenset(word for one in lists for word in one)


def source(*names: str) -> str:
    """A pattern's text for any word of the lists, the longest first."""
    listed = sorted(words(*names), key=lambda word: (-len(word), word))
    latin = "|".join(re.escape(word) for word in listed if _is_latin(word))
    other = [re.escape(word) for word in listed if not _is_latin(word)]
    return "(?:" + "|".join([f"(?<![a-z])(?:{latin})s?(?![a-z])"] * bool(latin) + other) + ")"


@cache
def pattern(*names: str) -> re.Pattern[str]:
    return re.compile(source(*names), re.IGNORECASE)


@cache
def ending(*names: str) -> re.Pattern[str]:
    """Matches a text that ends with a word of the lists."""
    return re.compile(source(*names) + r"[\s#]*$", re.IGNORECASE)


def occurs(name: str, text: str) -> bool:
    return pattern(name).search(text) is not None


def _is_latin(word: str) -> bool:
    return word[0].isascii() and word[0].isalpha()
