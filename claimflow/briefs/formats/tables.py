"""Tables written with pipes or tabs, whose rows may be broken across lines."""

import re
from itertools import pairwise

from claimflow.briefs import limits
from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.formats.inline import Stretch, read_inline
from claimflow.errors import InputError

_PIPE = re.compile(r"(?<!\\)\|")
_TAB = re.compile("\t")
_DIVIDER = re.compile(r"(?=[^-]*-)(?=[^|]*\|)[\s|:+-]+$")
_MOST_BREAKS = 3

Cells = list[list[Stretch]]


def read_table(lines: list[str], folded: list[str], first: int) -> tuple[list[Block], int] | None:
    """The rows of a table that starts at a line, and the index of the line after it."""
    separator = _separator(folded, first)
    if not separator:
        return None
    rows: list[Cells] = []
    index, headed = first, separator is _TAB
    while index < len(lines) and separator.search(folded[index]):
        if _DIVIDER.match(folded[index]):
            if len(rows) > 1:
                break
            index, headed = index + 1, True
            continue
        if rows and not _is_row(folded, index, first):
            break
        end = _row_end(folded, index) if separator is _PIPE else index + 1
        rows.append(_cells(lines, folded, range(index, end), separator))
        check_size(len(rows), len(rows[-1]), first + 1)
        index = end
    return _blocks(rows, headed), max(index, first + 1)


def check_size(rows: int, columns: int, line: int) -> None:
    for size, limit, what in (
        (rows, limits.TABLE_ROWS, "rows"),
        (columns, limits.TABLE_COLUMNS, "columns"),
    ):
        if size > limit:
            raise InputError(f"the table at line {line} has over {limit:,} {what}, the limit")


def _separator(folded: list[str], index: int) -> re.Pattern[str] | None:
    line = folded[index].strip(" >")
    below = folded[index + 1].strip(" >") if index + 1 < len(folded) else ""
    if line.startswith("|") or ("|" in line and _DIVIDER.match(below)):
        return _PIPE
    tabs = line.strip().count("\t")
    if tabs and tabs == below.strip().count("\t") and not re.match(r"\s*(?:\W|\d+[.)])\t", line):
        return _TAB
    return None


def _is_row(folded: list[str], index: int, first: int) -> bool:
    """In a table whose rows start with a pipe, a line that merely holds one is prose."""
    return folded[index].lstrip(" >").startswith("|") or not folded[first].lstrip().startswith("|")


def _row_end(folded: list[str], index: int) -> int:
    if not folded[index].lstrip().startswith("|"):
        return index + 1
    for later in range(index + 1, min(index + 1 + _MOST_BREAKS, len(folded))):
        line = folded[later].strip()
        if not line or line.startswith(("|", "#")):
            break
        if line.endswith("|"):
            return later + 1
    return index + 1


def _cells(
    lines: list[str], folded: list[str], indexes: range, separator: re.Pattern[str]
) -> Cells:
    cells: Cells = [[]]
    for index in indexes:
        edges = [-1, *(cut.start() for cut in separator.finditer(folded[index])), len(lines[index])]
        check_size(0, len(edges) - 3, index + 1)
        for number, (before, end) in enumerate(pairwise(edges)):
            if number:
                cells.append([])
            cells[-1].append(Stretch(index + 1, before + 1, lines[index][before + 1 : end]))
    blank = [not "".join(stretch.written for stretch in cell).strip(" >\t\xa0") for cell in cells]
    return cells[blank[0] : len(cells) - blank[-1]] or cells


def _blocks(rows: list[Cells], headed: bool) -> list[Block]:
    blocks = [
        Block(Shape.ROW, list(map(read_inline, row)), row[0][0].line, row[-1][-1].line)
        for row in rows
    ]
    # Flattening may drop the divider; a first row without digits is still a header.
    if len(blocks) < 2 or not (headed or not re.search(r"\d", blocks[0].folded)):
        return blocks
    for block in blocks[1:]:
        block.header = blocks[0].texts
    return blocks[1:]
