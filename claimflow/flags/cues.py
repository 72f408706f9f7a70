"""Tables of wordings, compiled from the package's data."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

# `\b` sees no boundary between a Chinese character and a Latin one.
BOUNDARY = r"(?:(?<![A-Za-z])|(?![A-Za-z]))"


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
