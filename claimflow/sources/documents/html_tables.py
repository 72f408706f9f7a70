"""HTML tables as grids, also those that LaTeXML builds from spans."""

from collections.abc import Iterator

from claimflow.quantities.amounts import find_amounts
from claimflow.sources.documents.grid import (
    MAX_COLUMNS,
    MAX_ROWS,
    CellGrid,
    Slot,
    SlotRow,
    is_figure,
)
from claimflow.sources.documents.markup import Element, classes, is_unseen, text_of, tidy
from claimflow.text.grids import place

RULE_ABOVE = frozenset({"ltx_border_t", "ltx_border_tt", "ltx_border_T"})
RULE_BELOW = frozenset({"ltx_border_b", "ltx_border_bb", "ltx_border_B"})


def is_table(element: Element) -> bool:
    """Whether the element is a table of data, not an equation or a layout for tables or prose."""
    return _has_grid(element) and not any(map(_has_grid, element.iterdescendants("table")))


def _has_grid(element: Element) -> bool:
    names = classes(element)
    if "ltx_tabular" not in names and (element.tag != "table" or "ltx_eqn_table" in names):
        return False
    rows = [_cells(row) for row in _rows(element)]
    return len(rows) > 1 and max(map(len, rows)) > 1


def read_grid(table: Element) -> CellGrid:
    drawn = list(_rows(table))[:MAX_ROWS]
    placed: list[dict[int, Slot]] = [{} for _ in drawn]
    ruled = set()
    for index, row in enumerate(drawn):
        cells = _cells(row)
        for cell in cells[:MAX_COLUMNS]:
            slot, spanned = Slot(text_of(cell) or _cited(cell)), _span(cell, "rowspan")
            place(slot, slot, placed[index : index + spanned], _span(cell, "colspan"), MAX_COLUMNS)
        if cells and all(classes(cell) & RULE_ABOVE for cell in cells) and _starts(placed, index):
            ruled.add(index)
        if cells and all(classes(cell) & RULE_BELOW for cell in cells):
            ruled.add(index + 1)
    width = max((column + 1 for row in placed for column in row), default=0)
    rows = [[row.get(column) or Slot() for column in range(width)] for row in placed]
    marked = None if "ltx_tabular" in classes(table) else _marked_header(drawn)
    return _without_spacers(CellGrid(rows, ruled, marked and _as_meant(marked, rows)))


def _as_meant(marked: int, rows: list[SlotRow]) -> int | None:
    """The depth of a marked header. Markdown marks one row, whether the header has two or none."""
    if len(rows[0]) == 2 and is_figure(rows[0][1].text) and _has_unit(rows[0][1].text):
        return None
    for row in rows[marked:-1]:
        is_named = row[0].text and row[0] is not rows[0][0]
        if is_named or any(is_figure(slot.text) for slot in row):
            break
        marked += 1
    return marked


def _has_unit(text: str) -> bool:
    return any(one.unit and one.end == len(text) for one in find_amounts(text, frozenset()))


def beyond_limits(table: Element) -> Iterator[str]:
    """Where `read_grid` stops short of the table's end."""
    rows = list(_rows(table))
    if len(rows) > MAX_ROWS:
        yield f"after row {MAX_ROWS:,}"
    if any(len(_cells(row)) > MAX_COLUMNS for row in rows):
        yield f"after column {MAX_COLUMNS}"


def _starts(placed: list[dict[int, Slot]], index: int) -> bool:
    """Whether the row begins at the left edge, and not beside a cell from the row above."""
    return index == 0 or placed[index].get(0) is not placed[index - 1].get(0)


def _rows(element: Element) -> Iterator[Element]:
    for child in element:
        if child.tag == "tr" or "ltx_tr" in classes(child):
            if not is_unseen(child):
                yield child
        elif child.tag != "table" and "ltx_tabular" not in classes(child):
            yield from _rows(child)


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row if cell.tag in ("td", "th") or "ltx_td" in classes(cell)]


def _cited(cell: Element) -> str:
    """The text of a cell's citations, unless it is a number. A citation alone may name a row."""
    text = "".join(tidy("".join(map(str, cite.itertext()))) for cite in cell.iter("cite"))
    return "" if is_figure(text) else text


def _span(cell: Element, name: str) -> int:
    prefix = f"ltx_{name}_"
    spelt = (found.removeprefix(prefix) for found in classes(cell) if found.startswith(prefix))
    written = cell.get(name) or next(spelt, "")
    return max(1, int(written[:4])) if written.isdecimal() else 1


def _marked_header(rows: list[Element]) -> int | None:
    def heads(row: Element) -> bool:
        parent = row.getparent()
        in_head = parent is not None and parent.tag == "thead"
        return in_head or all(cell.tag == "th" or not text_of(cell) for cell in _cells(row))

    return next((index for index, row in enumerate(rows) if not heads(row)), None)


def _without_spacers(grid: CellGrid) -> CellGrid:
    def own_text(row: SlotRow, column: int) -> bool:
        return bool(row[column].text) and (column == 0 or row[column] is not row[column - 1])

    width = len(grid.rows[0]) if grid.rows else 0
    columns = [c for c in range(width) if any(own_text(row, c) for row in grid.rows)]
    rows: list[SlotRow] = []
    ruled, marked = set(), 0
    for index, row in enumerate(grid.rows):
        if index in grid.ruled:
            ruled.add(len(rows))
        if any(slot.text for slot in row):
            rows.append([row[column] for column in columns])
            marked += index < (grid.marked_header or 0)
    return CellGrid(rows, ruled, marked or None)
