"""Small pieces of English that messages share."""

import difflib
from collections.abc import Iterable


def listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def nearest(name: str, known: Iterable[str]) -> str | None:
    """What a misspelt name may have meant."""
    return next(iter(difflib.get_close_matches(name.lower(), list(known), n=1)), None)
