"""The patterns of words.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files

REACH = 48
# `\b` sees no boundary between a Chinese character and a Latin one.
_EDGE = r"(?:(?<![A-Za-z])|(?![A-Za-z]))"
_END = r"(?:(?<![A-Za-z\d])|(?![A-Za-z])(?:(?<!\d)|(?!\d)))"


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))


def keys(table: str) -> list[str]:
    return list(_tables()[table])


def source(name: str) -> str:
    """The pattern's text for a list such as `engine.vllm`."""
    table, key = name.split(".", 1)
    return f"{_EDGE}(?:{'|'.join(_tables()[table][key])}){_END}"


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(source(name), re.IGNORECASE)


def says(name: str, text: str) -> bool:
    return pattern(name).search(text) is not None


def said(table: str, text: str) -> list[str]:
    """The keys of a table whose words occur."""
    return [key for key in keys(table) if says(f"{table}.{key}", text)]


@cache
def _ending(name: str, between: str | None) -> re.Pattern[str]:
    gap = f"(?:{source(between)} *)*" if between else ""
    return re.compile(f"{source(name)} *{gap}$", re.IGNORECASE)


def precedes(name: str, text: str, position: int, between: str | None = None) -> bool:
    """Whether the words end at this position, but for spaces and the words of `between`."""
    return _ending(name, between).search(text, max(position - REACH, 0), position) is not None


def follows(name: str, text: str, position: int) -> bool:
    while text[position : position + 1] in (" ", "-"):
        position += 1
    return pattern(name).match(text, position) is not None
