"""Where the cells of a table stand, when some span several rows or columns."""

import re
from collections.abc import Sequence
from itertools import count
from typing import TypeVar

T = TypeVar("T")
LABEL = re.compile(r"(?:Table|Tab\.|Figure|Fig\.|表|图)\s?[A-Z]?\.?[\dIVX]+(?:\.\d+)?(?![\da-z])")
"""The label of a table or a figure."""


def place(cell: T, repeat: T, rows: Sequence[dict[int, T]], width: int, columns: int) -> None:
    """Put a cell at the first free column of the first row, and `repeat` in the rest of its span.

    `rows` are the rows that the cell spans, each by column. Nothing is put beyond `columns`.
    """
    first = next(column for column in count() if column not in rows[0])
    if spanned := range(first, min(first + max(width, 1), columns)):
        for row in rows:
            row.update(dict.fromkeys(spanned, repeat))
        rows[0][first] = cell
