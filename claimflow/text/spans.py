"""Spans of a text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import Protocol

Span = tuple[int, int]


class Spans:
    """A set of spans that answers in logarithmic time, so that one long line stays linear."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in sorted(spans):
            if self._ends and start < self._ends[-1]:
                self._ends[-1] = max(end, self._ends[-1])
            else:
                self._starts.append(start)
                self._ends.append(end)

    def __iter__(self) -> Iterator[Span]:
        return zip(self._starts, self._ends, strict=True)

    def overlaps(self, start: int, end: int) -> bool:
        index = bisect_left(self._starts, end) - 1
        return index >= 0 and self._ends[index] > start

    def around(self, offset: int) -> Span | None:
        index = bisect_right(self._starts, offset) - 1
        if index >= 0 and self._ends[index] > offset:
            return self._starts[index], self._ends[index]
        return None


def blanked(text: str, spans: Iterable[Span], fill: str = " ") -> str:
    """The text with `fill` in place of each character of the spans, so that offsets stay true."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = fill * (end - start)
    return "".join(characters)


class HasSpan(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def share_text(one: HasSpan, other: HasSpan) -> bool:
    return one.start < other.end and other.start < one.end


def between(separator: re.Pattern[str], text: str) -> Iterator[Span]:
    """The spans that the separators leave, the empty ones too."""
    start = 0
    for cut in separator.finditer(text):
        yield start, cut.start()
        start = cut.end()
    yield start, len(text)
