"""Small pieces of English that messages share."""

import difflib
from collections.abc import Callable, Iterable, Sequence


def listed(words: Iterable[str]) -> str:
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def first_few(words: Sequence[str], most: int = 1) -> str:
    more = f" and {len(words) - most} more" if words[most:] else ""
    return ", ".join(words[:most]) + more


def at_lines(lines: Iterable[int]) -> str:
    unique = [str(line) for line in sorted(set(lines))]
    return f"line{'s' if unique[1:] else ''} {first_few(unique, 8)}"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def did_you_mean(name: str, known: Iterable[str], spelt: Callable[[str], str] = str) -> str:
    """The end of a message about a misspelt name. Empty if none of the known ones is close."""
    close = difflib.get_close_matches(name.lower(), list(known), n=1)
    return f"; did you mean {spelt(close[0])}?" if close else ""


def choices(name: str, known: Sequence[str]) -> str:
    """The end of a message about an unknown name: the closest known name, else all of them."""
    return did_you_mean(name, known) or f"; choose from {', '.join(known)}"


def ratio_text(top: float, bottom: float) -> str:
    """A ratio to two places. A half that floating point puts just below is still rounded as one."""
    return f"{round(top / bottom, 9):.2f}"
