"""Where a sentence ends, in the words of a doubt and in the prose of a source."""

import re
from collections.abc import Iterator

ABBREVIATIONS = ("al", "approx", "cf", "e.g", "eq", "fig", "figs", "i.e", "tab", "vs", "w.r.t")

_UNABBREVIATED = "".join(rf"(?<!(?<![A-Za-z])(?i:{re.escape(word)})\.)" for word in ABBREVIATIONS)
_GAP = re.compile(rf"(?<=[.!?]){_UNABBREVIATED}\s+(?=[A-Z(\[“\"])|(?<=[。！？])")

SENTENCE_END = re.compile(rf"[。！？；!?;\n]|\.(?=\s|$){_UNABBREVIATED}")
"""In notes, a semicolon or a new line ends a statement too, and no capital need follow."""


def sentences(prose: str) -> Iterator[str]:
    """Verbatim, each with its closing mark."""
    return filter(None, map(str.strip, _GAP.split(prose)))


def pieces(text: str, separator: re.Pattern[str] = SENTENCE_END) -> Iterator[tuple[int, str]]:
    """The stretches between separators that are not blank, each with its offset."""
    start = 0
    for match in separator.finditer(text):
        if text[start : match.start()].strip():
            yield start, text[start : match.start()]
        start = match.end()
    if text[start:].strip():
        yield start, text[start:]
