"""Where sentences and clauses end, in briefs and in sources alike."""

import re
from collections.abc import Iterator
from functools import lru_cache

from claimflow.text.folding import fold
from claimflow.text.spans import Span, Spans, between

QUOTATION = re.compile(r'"[^"]+"|“[^“”]+”|[「『][^」』]+[」』]')
LONGEST = 900
"""The most characters in a sentence. A longer one is cut, since its cost grows as its square."""

# After a number, as in `5 s.` and `3 sec.`, some are units.
_ABBREVIATIONS = (
    r"v\.?s|e\.g|i\.e|w\.r\.t|al|figs?|no|approx|cf|dr|eq[ns]?|resp|inc|tab|alg"
    r"|(?<!\d )(?:jan|feb|aug|sept?|oct|nov|dec|sec|avg|[a-z])"
)
_ABBREVIATED = re.compile(rf"(?<![^\s(\u4e00-\u9fff])(?:{_ABBREVIATIONS})$", re.IGNORECASE)
# `vLLM`, `llama.cpp` and `ii)` may open a sentence, and a plain lower-case word does not.
_LOWER_CASE_WORD = r"[a-z]++(?![A-Z)]|\.[a-z])"
_CLOSING = r"[\"”')」』]{0,2}"
_END = re.compile(
    rf"""(?=[。!?.\n●•▪,]|\s\|)
       (?:(?: 。 | [!?](?![a-z0-9=/])
           | (?P<stop>\.)(?={_CLOSING}(?:\s++(?!{_LOWER_CASE_WORD})|[\u4e00-\u9fff]))
           | (?<=[a-z%)])(?P<run_on>\.)(?=[A-Z][a-z]*[ ,])
         ) {_CLOSING}(?:\s?\[\^?[0-9]{{1,3}}\])*
       | (?P<gap>[\n●•▪] | (?<=['"]),\ (?=['"]) | \s\|\s))""",
    re.VERBOSE,
)
CLAUSE_END = re.compile(
    r"[;、→，]|,(?![0-9]{3})|(?:\s|(?<=\)))[+/·|]\s|——?|\s(?:while|whereas|but|and)\s|而|但"
)
ASIDE = re.compile(r"\([^()]*\)")
_SEMICOLON = re.compile(";")
_FULL_STOP = re.compile(r"\.(?=\s)")
PHRASE_END = re.compile(r"[，()|]|,(?!\d)|—+| - ")
_HERE = "\ufffc"
_NOTHING = Spans([])


def sentence_spans(folded: str, start: int = 0, protected: Spans = _NOTHING) -> Iterator[Span]:
    """The spans of the sentences from `start` on, with closing marks and without outer spaces.

    A line break ends a sentence. Within `protected` spans, such as addresses, only a full stop may.
    """
    for mark in _END.finditer(folded, start):
        at = mark.start()
        if (mark["stop"] or mark["run_on"]) and _is_abbreviated(folded, at):
            continue
        if mark["stop"] or not protected.overlaps(at, at + 1):
            yield from _bounded(folded, start, at if mark["gap"] else mark.end())
            start = mark.end()
    yield from _bounded(folded, start, len(folded))


def sentences(prose: str) -> list[str]:
    """The sentences of a paragraph, verbatim. A line break in it is only a space."""
    return [prose[start:end] for start, end in sentence_spans(fold(prose))]


def clause_span(folded: str, offset: int) -> Span:
    """The clause of a sentence that holds an offset."""
    start = 0
    for end, following in _clause_ends(folded):
        if end > offset:
            return start, end
        start = min(following, offset)
    return start, len(folded)


@lru_cache(maxsize=4096)
def _clause_ends(folded: str) -> list[Span]:
    return [mark.span() for mark in CLAUSE_END.finditer(folded)]


def statements(folded: str) -> Iterator[tuple[int, str]]:
    """The sentences of a note, each with its offset and no closing mark.

    In a note a semicolon ends a sentence too, and no capital need follow a full stop.
    """
    for start, end in sentence_spans(folded):
        sentence = stops_as_semicolons(folded[start:end].rstrip("。.!?"))
        for offset, part in pieces(sentence, _SEMICOLON):
            yield start + offset, part


def stops_as_semicolons(folded: str) -> str:
    """The text with `;` for each full stop before a space, but for that of an abbreviation."""
    return _FULL_STOP.sub(lambda at: "." if _is_abbreviated(folded, at.start()) else ";", folded)


def _is_abbreviated(folded: str, stop: int) -> bool:
    return bool(_ABBREVIATED.search(folded, max(0, stop - 8), stop))


def phrases(folded: str) -> Iterator[tuple[int, str]]:
    """The statements of a note, cut at commas, dashes and brackets too."""
    for start, statement in statements(folded):
        for offset, part in pieces(statement, PHRASE_END):
            yield start + offset, part


def phrase_before(text: str, position: int, reach: int = 60) -> str:
    """The part of a phrase that comes before a position."""
    return [*phrases(text[max(0, position - reach) : position] + _HERE)][-1][1][:-1]


def phrase_after(text: str, position: int, reach: int = 60) -> str:
    """The part of a phrase that comes after a position."""
    return next(phrases(_HERE + text[position : position + reach]))[1][1:]


def statement_starts(folded: str) -> list[int]:
    return [start for start, _ in statements(folded)]


def pieces(text: str, separator: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """The non-blank stretches of text between separators, each with its offset."""
    return ((at, text[at:end]) for at, end in between(separator, text) if text[at:end].strip())


def _bounded(folded: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        stop = end
        if end - start > LONGEST:
            window = folded[start : start + LONGEST]
            cuts = (window.rfind(mark, LONGEST // 2) for mark in (";", ", ", "、", " "))
            stop = start + next((cut + 1 for cut in cuts if cut > 0), LONGEST)
        piece = folded[start:stop]
        if piece.strip():
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
