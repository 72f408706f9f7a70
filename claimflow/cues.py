"""Lists of wordings in a package's TOML data, as patterns.

A wording is a regular expression, matched without regard to case and never inside a Latin word.
In it, `\\w` is a Latin letter, since Chinese has no spaces at which a word would end.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

REACH = 48
"""How far back from a position a wording that ends there may start."""

# `\b` sees no boundary between a Chinese character and a Latin one.
WORD_START = r"(?:(?<![A-Za-z])|(?![A-Za-z]))"
_WORD_END = r"(?:(?<![A-Za-z\d])|(?![A-Za-z])(?:(?<!\d)|(?!\d)))"


@cache
def package_data(package: str, file: str) -> dict[str, Any]:
    return tomllib.loads(files(package).joinpath(file).read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Cues:
    """The lists of one file, each named `table.key`. They are written for folded text."""

    package: str
    file: str

    def table(self, name: str) -> dict[str, Any]:
        return dict(package_data(self.package, self.file)[name])

    def pattern(self, name: str) -> re.Pattern[str]:
        return _pattern(self.package, self.file, name)

    def says(self, name: str, text: str) -> bool:
        return self.pattern(name).search(text) is not None

    def said(self, table: str, text: str) -> list[str]:
        """The keys of a table whose wordings occur."""
        return [key for key in self.table(table) if self.says(f"{table}.{key}", text)]

    def last_end(self, name: str, text: str) -> int:
        """Where the last such wording ends, or -1."""
        return max((match.end() for match in self.pattern(name).finditer(text)), default=-1)

    def precedes(
        self, name: str, text: str, position: int, between: re.Pattern[str] | None = None
    ) -> bool:
        """Whether a wording ends at this position, but for spaces and those of `between`."""
        ending = _ending(self.pattern(name).pattern, between.pattern if between else None)
        return ending.search(text, max(position - REACH, 0), position) is not None

    def follows(self, name: str, text: str, position: int) -> bool:
        while text[position : position + 1] in (" ", "-"):
            position += 1
        return self.pattern(name).match(text, position) is not None


@cache
def _pattern(package: str, file: str, name: str) -> re.Pattern[str]:
    table, key = name.split(".", 1)
    return any_of(*package_data(package, file)[table][key])


@cache
def any_of(*wordings: str) -> re.Pattern[str]:
    either = "|".join(wordings) or "(?!)"
    bounded = either.replace(r"\w", "[A-Za-z]").replace(r"\S*", r"\S{0,40}")
    return re.compile(f"{WORD_START}(?:{bounded}){_WORD_END}", re.IGNORECASE)


@cache
def _ending(wording: str, between: str | None) -> re.Pattern[str]:
    gap = f"(?:{between} *)*" if between else ""
    return re.compile(f"{wording} *{gap}$", re.IGNORECASE)
