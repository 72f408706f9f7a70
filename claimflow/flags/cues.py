"""Tables of wordings, compiled from the package's data."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

# `\b` sees no boundary between a Chinese character and a Latin one.
BOUNDARY = r"(?:(?<![A-Za-z])|(?![A-Za-z]))"

SENTENCE_END = re.compile(r"[。！？；;\n]|[.!?](?=\s|$)(?<!\bvs\.)(?<!e\.g\.)(?<!i\.e\.)")
CLAUSE_END = re.compile(rf"{SENTENCE_END.pattern}|[，（）()|]|,(?!\d)|——| [—–] ")


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("data", f"{name}.toml").read_text("utf-8"))


@cache
def cue(name: str, file: str = "cues") -> re.Pattern[str]:
    """The pattern for a list such as `doubt.carried`."""
    table, key = name.split(".")
    wordings = "|".join(data(file)[table][key]) or "(?!)"
    bounded = wordings.replace(r"\w", "[A-Za-z]").replace(r"\S*", r"\S{0,40}")
    return re.compile(f"{BOUNDARY}(?:{bounded}){BOUNDARY}", re.IGNORECASE)


def says(name: str, text: str) -> bool:
    return cue(name).search(text) is not None


def last_end(name: str, text: str) -> int:
    """Where the last such wording ends, or -1."""
    return max((match.end() for match in cue(name).finditer(text)), default=-1)


def pieces(text: str, separator: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """The stretches between separators that are not blank, each with its offset."""
    start = 0
    for match in separator.finditer(text):
        if text[start : match.start()].strip():
            yield start, text[start : match.start()]
        start = match.end()
    if text[start:].strip():
        yield start, text[start:]


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Spaces in place of the spans, so that offsets stay true."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def clause_before(text: str, position: int, reach: int = 60) -> str:
    return CLAUSE_END.split(text[max(0, position - reach) : position])[-1]


def clause_after(text: str, position: int, reach: int = 60) -> str:
    return CLAUSE_END.split(text[position : position + reach])[0]
