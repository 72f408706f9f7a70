"""Tables written with pipes, tabs or aligned spaces, whose rows may be broken across lines."""

import re
from collections.abc import Sequence

from claimflow.briefs import limits
from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.formats.inline import Stretch, read_inline
from claimflow.errors import InputError
from claimflow.quantities.numerals import FIRST_DIGIT, OPENING_DIGIT
from claimflow.text.spans import between

_PIPE = re.compile(r"(?<!\\)[|│┃]")
_TAB = re.compile("\t")
_SPACES = re.compile(r"(?<=[^\s.。]) {2,}+(?=\S)")
_DIVIDER = re.compile(r"(?=[^-=─━]*[-=─━])[\s|:+=\u2500-\u257f-]++$")
_LIST_MARK = re.compile(r"\s*(?:\W|\d+[.)])\s")
_MOST_BREAKS = 3

WrittenRow = list[list[Stretch]]


def read_table(lines: list[str], folded: list[str], first: int) -> tuple[list[Block], int] | None:
    """The rows of a table that starts at a line, and the index of the line after it."""
    separator = _separator(folded, first)
    if not separator:
        return None
    rows: list[WrittenRow] = []
    index, headed = first, False
    while index < len(lines):
        if _DIVIDER.match(folded[index]):
            index, headed = index + 1, headed or len(rows) == 1
            continue
        if rows and not _goes_on(folded, index, first, separator):
            break
        end = _row_end(folded, index)
        rows.append(_cells(lines, folded, range(index, end), separator))
        check_size(len(rows), len(rows[-1]), first + 1)
        index = end
    return _blocks(rows, headed), index


def is_label_and_value(cells: Sequence[str]) -> bool:
    """Whether the first row of an HTML or Word table is data, as `Memory saved | 37%` is."""
    return len(cells) == 2 and OPENING_DIGIT.match(cells[1]) is not None


def check_size(rows: int, columns: int, line: int) -> None:
    sizes = (rows, limits.TABLE_ROWS, "rows"), (columns, limits.TABLE_COLUMNS, "columns")
    for size, limit, what in sizes:
        if size > limit:
            raise InputError(f"the table at line {line} has over {limit:,} {what}, the limit")


def _separator(folded: list[str], index: int) -> re.Pattern[str] | None:
    line = folded[index]
    below = folded[index + 1 : index + 3]
    if _is_boxed(line) or (below and "|" in line and "|" in below[0] and _DIVIDER.match(below[0])):
        return _PIPE
    row = next((text for text in below if not _DIVIDER.match(text)), "")
    if _LIST_MARK.match(line) or len(line) > 300:
        return None
    # Without a box, it takes two lines with as many cells.
    for separator, fewest in ((_TAB, 1), (_SPACES, 2), (_PIPE, 2)):
        if len(separator.findall(line.strip())) == len(separator.findall(row.strip())) >= fewest:
            return separator
    return None


def _is_boxed(line: str) -> bool:
    return bool(_PIPE.match(line.lstrip(" >")))


def _goes_on(folded: list[str], index: int, first: int, separator: re.Pattern[str]) -> bool:
    """Whether a line is the table's next row. If the first row starts with a pipe, all must."""
    if _is_boxed(folded[first]):
        below = "".join(folded[index + 1 : index + 2])
        heads_another = _DIVIDER.match(below) and below.lstrip().startswith(
            ("|-", "|:", "| -", "| :")
        )
        return _is_boxed(folded[index]) and not heads_another
    return bool(separator.search(folded[index].strip()))


def _row_end(folded: list[str], index: int) -> int:
    last = min(index + _MOST_BREAKS, len(folded) - 1) if _is_boxed(folded[index]) else index
    for later in range(index + 1, last + 1):
        line = folded[later].strip()
        if not line or line.startswith("#") or _is_boxed(line):
            break
        if line.endswith("|"):
            return later + 1
    return index + 1


def _cells(
    lines: list[str], folded: list[str], indexes: range, separator: re.Pattern[str]
) -> WrittenRow:
    cells: WrittenRow = [[]]
    for index in indexes:
        for number, (start, end) in enumerate(between(separator, folded[index])):
            if number:
                cells.append([])
            cells[-1].append(Stretch(index + 1, start, lines[index][start:end]))
            check_size(0, len(cells) - 2, index + 1)
    blank = [not "".join(part.written for part in cell).strip(" >\t\xa0") for cell in cells]
    return cells[blank[0] : len(cells) - blank[-1]] or cells


def _blocks(rows: list[WrittenRow], headed: bool) -> list[Block]:
    blocks = [
        Block(Shape.ROW, list(map(read_inline, row)), row[0][0].line, row[-1][-1].line)
        for row in rows
    ]
    # Flattening may drop the divider; a first row without a figure is still a header.
    if len(blocks) < 2 or not (headed or not FIRST_DIGIT.search(blocks[0].folded)):
        return blocks
    for block in blocks[1:]:
        block.header = blocks[0].texts
    return blocks[1:]
