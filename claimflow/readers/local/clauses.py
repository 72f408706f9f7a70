"""Brings a statement into the shape that the models read best, and splits a compound one."""

import re

from claimflow.identifiers import without_citations
from claimflow.text.folding import strip_markup
from claimflow.text.sentences import phrases

# In bytes, which measure Chinese and English more alike than characters do.
SHORTEST_PHRASE, SHORTEST_CLAUSE, LONGEST_PART = 15, 24, 600
MOST_PARTS = 4

CLAUSE_END = re.compile(
    r"""
      (?<=[;。]) | (?<=——)
    | (?<=,)(?=但|而且|并且|同时|所以|因此|从而)
    | (?<=,)(?=\ (?:but|and|so|yet|while|whereas)\ )
    """,
    re.VERBOSE,
)


def plain(text: str) -> str:
    """The text without Markdown, LaTeX and citations, which no source bears out."""
    folded = strip_markup(without_citations(text, fill=" ")).text.replace("，", ",")
    return " ".join(folded.split())


def long_phrases(text: str) -> list[str]:
    """The text's phrases that are long enough to find a passage by, though not to be judged."""
    return [piece for _, piece in phrases(text) if _size(piece) >= SHORTEST_PHRASE]


def clauses(text: str) -> list[str]:
    """The text's clauses, which each assert something. A short one stays with its neighbour."""
    found: list[str] = []
    for piece in CLAUSE_END.split(text):
        if found and min(_size(piece), _size(found[-1])) < SHORTEST_CLAUSE:
            found[-1] += piece
        else:
            found.append(piece)
    return [piece.strip() for piece in found]


def parts(text: str) -> list[str]:
    """The text whole if the model has room for it, or else in as few runs of clauses as fit."""
    if _size(text) <= LONGEST_PART:
        return [text]
    found: list[str] = []
    for clause in clauses(text):
        if found and _size(found[-1]) + _size(clause) < LONGEST_PART:
            found[-1] += f" {clause}"
        else:
            found.append(clause)
    return found


def is_readable(text: str) -> bool:
    """Whether the text splits into a few parts that each fit the model."""
    # The model would silently drop the end of a longer part, and so pass what it never saw.
    pieces = parts(text)
    return len(pieces) <= MOST_PARTS and all(0 < _size(piece) <= LONGEST_PART for piece in pieces)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
