"""Cutting a doubt's text into clauses, with offsets kept."""

import re
from collections.abc import Iterable

from claimflow.quantities import fold
from claimflow.sentences import SENTENCE_END

CLAUSE_END = re.compile(rf"{SENTENCE_END.pattern}|[，()|]|,(?!\d)|——| [—-] ")


def folded(text: str) -> str:
    """Simplified characters and narrow signs, as the cues are written; the lines stay."""
    return "\n".join(map(fold, text.split("\n")))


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
