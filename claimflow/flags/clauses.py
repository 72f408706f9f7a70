"""Cutting a doubt's text into clauses, with offsets kept."""

from collections.abc import Iterable

from claimflow.text.sentences import phrases

_HERE = "\ufffc"


def blanked(text: str, spans: Iterable[tuple[int, int]], fill: str = " ") -> str:
    """Spaces in place of the spans, so that offsets stay true."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = fill * (end - start)
    return "".join(characters)


def clause_before(text: str, position: int, reach: int = 60) -> str:
    """The part of a phrase that comes before a position."""
    return [*phrases(text[max(0, position - reach) : position] + _HERE)][-1][1][:-1]


def clause_after(text: str, position: int, reach: int = 60) -> str:
    return next(phrases(_HERE + text[position : position + reach]))[1][1:]
