"""Lists of wordings in a package's TOML data, and the user's additions to them, as patterns.

A wording is matched without regard to case, and never inside a Latin word. In a file of plain
words it may have a plural `s`. Elsewhere it is a regular expression, in which `\\w` is a Latin
letter, since Chinese has no spaces at which a word would end. Only Latin letters have a case here,
which halves the time to compile. `@file.table.key`, as an entry or as a group of one, includes
another list.
"""

import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from importlib.resources import files
from itertools import chain
from operator import getitem
from pathlib import Path
from typing import Any

from claimflow.decoding import read_toml
from claimflow.errors import InputError
from claimflow.text.folding import fold

VARIABLE = "CLAIMFLOW_CUES"
REACH = 48
"""How far back from a position a wording that ends there may start."""

# `\b` sees no boundary between a Chinese character and a Latin one.
WORD_START = r"(?<![A-Za-z](?=[A-Za-z]))"
_WORD_END = r"(?<![A-Za-z\d](?=[A-Za-z]))(?<!\d(?=\d))"
_PLURAL = r"(?:(?<=\w\w)s?|(?<!\w\w)(?![/.)]))"  # `I` is not in `is`, `I/O` or `(i)`
_PLAIN_START = re.compile(r"[A-Za-z](?![?*+{])(?:[^|(]|\([^()]*\))*$")
_INCLUDED = re.compile(r"@([a-z_]+)\.([a-z_.]+)")
_FILES = {
    "briefs": "briefs/cues.toml",
    "conditions": "conditions.toml",
    "flags": "flags/data/cues.toml",
    "flag_kinds": "flags/data/kinds.toml",
    "planning": "measure/planning/cues.toml",
    "reader": "readers/local/cues.toml",
    "risk": "briefs/structure/risk.toml",
    "speakers": "briefs/attribution/cues.toml",
}
FACTORS = "factors.toml"
_INCLUDED_FILES = {
    "factors": FACTORS,
    "grammar": "quantities/data/cues.toml",
    "names": "quantities/data/names.toml",
}
"""Lists may include the wordings of these, which are not cue files."""
_ONCE_OF_PLANNING = {"load", "cards", "clients"}
"""Tables of `conditions` that users' files may still extend under `planning`."""
_OF_PLAIN_WORDS = ("briefs", "reader")


@cache
def package_data(path: str) -> dict[str, Any]:
    return tomllib.loads(files("claimflow").joinpath(path).read_text(encoding="utf-8"))


def users_file() -> Path | None:
    """The path of the user's file of added wordings, if there is one.

    An environment variable names it, since patterns are compiled before there are settings.
    """
    named = os.environ.get(VARIABLE, "").strip()
    return Path(os.path.expanduser(named)) if named else None


@dataclass(frozen=True)
class Cues:
    """The lists of wordings in a data file, named `key` or `table.key`. They match folded text."""

    file: str

    def table(self, name: str) -> dict[str, Any]:
        return dict(_entry(self.file, name))

    def words(self, *names: str) -> frozenset[str]:
        """The wordings of these lists. A table stands for all of its lists."""
        return _words(self.file, names)

    def pattern(self, *names: str) -> re.Pattern[str]:
        return _pattern(self.file, names)

    def source(self, *names: str) -> str:
        """The pattern's text, to build into another."""
        return _source(self.file, names)

    def says(self, name: str, text: str) -> bool:
        return _says(self.file, name, text)

    def said(self, table: str, text: str) -> list[str]:
        """The keys of a table whose wordings occur."""
        return [key for key in self.table(table) if self.says(f"{table}.{key}", text)]

    def found(self, table: str, text: str, *span: int) -> Iterator[tuple[str, re.Match[str]]]:
        """Each match of each list of a table, with the list's key."""
        for key in self.table(table):
            yield from ((key, m) for m in self.pattern(f"{table}.{key}").finditer(text, *span))

    def last_end(self, name: str, text: str) -> int:
        """Where the last wording of the named list ends in the text, or -1."""
        return max((match.end() for match in self.pattern(name).finditer(text)), default=-1)

    def precedes(
        self,
        name: str,
        text: str,
        position: int | None = None,
        between: re.Pattern[str] | None = None,
    ) -> bool:
        """Whether a wording ends at `position` or the text's end, but for spaces and `between`."""
        position = len(text) if position is None else position
        ending = _ending(self.source(name), between.pattern if between else None)
        return ending.search(text, max(position - REACH, 0), position) is not None

    def follows(self, name: str, text: str, position: int) -> bool:
        while text[position : position + 1] in (" ", "-"):
            position += 1
        return self.pattern(name).match(text, position) is not None


@cache
def any_of(*wordings: str) -> re.Pattern[str]:
    return re.compile(_of_expressions(wordings), re.IGNORECASE)


@cache
def _lists(file: str) -> dict[str, Any]:
    if file in _INCLUDED_FILES:
        return package_data(_INCLUDED_FILES[file])
    path = users_file()
    added = read_toml(path) if path else {}
    if unknown := added.keys() - _FILES.keys():
        raise InputError(f"{path}: [{min(unknown)}] is none of {', '.join(_FILES)}")
    planning = added.get("planning")
    former = planning.keys() & _ONCE_OF_PLANNING if isinstance(planning, dict) else ()
    moved = {key: added["planning"].pop(key) for key in former}
    lists: dict[str, Any] = _extended(package_data(_FILES[file]), added.get(file, {}), file)
    if file == "conditions":
        lists = _extended(lists, moved, file)
    return lists


def _extended(ours: Any, added: Any, name: str) -> Any:
    if isinstance(ours, dict) and isinstance(added, dict):
        more = {key: _extended(ours.get(key), one, f"{name}.{key}") for key, one in added.items()}
        return ours | more
    if not isinstance(ours, list):
        raise InputError(f"{users_file()}: there is no list of wordings called {name}")
    if not isinstance(added, list) or not all(isinstance(w, str) and w.strip() for w in added):
        raise InputError(f"{users_file()}: {name} must be a list of words")
    words = [fold(word.strip()).lower() for word in added]
    return [*ours, *(words if name.startswith(_OF_PLAIN_WORDS) else map(re.escape, words))]


def _entry(file: str, name: str) -> Any:
    # A key may hold a dot, as `llama.cpp` does. Only the factors are three tables deep.
    return reduce(getitem, name.split(".", 1 + (file == "factors")), _lists(file))


def _wordings(file: str, *names: str) -> Iterator[str]:
    for entry in (_entry(file, name) for name in names):
        for word in chain.from_iterable(entry.values()) if isinstance(entry, dict) else entry:
            if "@" not in word:
                yield word
            elif included := _INCLUDED.fullmatch(word):
                words = _wordings(*included.groups())
                yield from map(str.lower, words) if file in _OF_PLAIN_WORDS else words
            else:
                yield _INCLUDED.sub(lambda part: "|".join(_wordings(*part.groups())), word)


@cache
def _words(file: str, names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(_wordings(file, *names))


@cache
def _source(file: str, names: tuple[str, ...]) -> str:
    if file not in _OF_PLAIN_WORDS:
        return _of_expressions(tuple(_wordings(file, *names)))
    longest_first = sorted(_words(file, names), key=lambda word: (-len(word), word))
    latin = [word for word in longest_first if word[0].isascii() and word[0].isalpha()]
    either = [re.escape(word) for word in longest_first if word not in latin]
    if latin:
        either.insert(0, f"(?<![a-z])(?:{_either(map(re.escape, latin))}){_PLURAL}(?![a-z])")
    # Most places are passed by this one test, and not by one for each word.
    initials = re.escape("".join(sorted({word[0] for word in longest_first})))
    return f"(?a:(?=[{initials}])(?:{'|'.join(either)}))"


def _of_expressions(wordings: tuple[str, ...]) -> str:
    either = _either(wordings) or "(?!)"
    bounded = either.replace(r"\w", "[A-Za-z]").replace(r"\S*", r"\S{0,40}")
    return f"(?a:{WORD_START}(?:{bounded}){_WORD_END})"


def _either(wordings: Iterable[str]) -> str:
    """A pattern for any of the wordings, grouped by first letter since `re` tries every branch."""
    by_letter = defaultdict(list)
    for wording in wordings:
        letter = wording[0].lower() if _PLAIN_START.match(wording) else ""
        by_letter[letter].append(wording[len(letter) :])
    return "|".join(
        f"(?-i:[{letter}{letter.upper()}])(?:{'|'.join(rests)})" if letter else "|".join(rests)
        for letter, rests in by_letter.items()
    )


@cache
def _pattern(file: str, names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(_source(file, names), re.IGNORECASE)


@lru_cache(maxsize=16384)
def _says(file: str, name: str, text: str) -> bool:
    return _pattern(file, (name,)).search(text) is not None


@cache
def _ending(wording: str, between: str | None) -> re.Pattern[str]:
    gap = f"(?:{between} *)*" if between else ""
    return re.compile(f"{wording} *{gap}\\Z", re.IGNORECASE)
