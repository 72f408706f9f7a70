"""From a grid of texts to cells that know their row and column headers.

Neither LaTeXML nor a PDF marks headers reliably, so they are inferred from rules and content.
"""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median_low

from claimflow.quantities.units import read_unit
from claimflow.records import Cell

MAX_HEADER_ROWS = 5
MAX_KEY_COLUMNS = 4
MAX_COLUMNS = 100
MAX_ROWS = 5000
LONGEST_LABEL = 120

_FIGURE = re.compile(r"[^\w\s]{0,3}\s?\.?\d[\d.,]*(?:[eE][-+−]?\d+)?(?![\d.,]|-[^\W\d]{2})")
_WORD = re.compile(r"[^\W\d_]{4,}")
_MEASURED = re.compile(r"\d\.\d+(?![\d.]*\s?[BMKbk]\b)|\d\s?%")
_SLASHED = re.compile(r"[\w@-]+(?: ?/ ?[\w@-]+)+")
# `+ LoRA` and `w/o cache` vary the row above them.
_VARIANT = re.compile(r"[-+–−↪] ?[^\W\d]|w/|with(?:out)? ")
_BLANKS = frozenset({"", "-", "–", "—", "−", "--", "/", "n/a", "N/A"})


@dataclass(eq=False)
class Slot:
    """A cell as drawn. One that spans several places stands in each of them."""

    text: str = ""


SlotRow = list[Slot]


@dataclass
class CellGrid:
    rows: list[SlotRow]
    ruled: set[int] = field(default_factory=set)
    """The rows that have a rule of full width above them."""
    marked_header: int | None = None


def is_figure(text: str) -> bool:
    """Whether a cell is a number, perhaps with a unit or a spread, and not a name."""
    return bool(_FIGURE.match(text)) and len(_WORD.findall(text)) <= 2


def header_depth(grid: CellGrid) -> int:
    """How many rows at the top of the grid are headers."""
    if grid.marked_header is not None:
        return grid.marked_header
    rows = grid.rows
    rules = sorted(index for index in grid.ruled if 0 < index < min(MAX_HEADER_ROWS + 1, len(rows)))
    depth = _first_of_figures(rows)
    if depth is None:
        return min(rules[0] if rules and rules[0] <= 2 else 1, len(rows) - 1)
    rule = next((index for index in rules if index >= depth), depth)
    is_first_rule = rules[:1] == [rule] and rule <= depth + 2 and rule + 1 not in grid.ruled
    is_named = is_first_rule and not any(map(_is_results, rows[depth:rule]))
    if rule > depth and (is_named or _are_headers(rows[depth:rule], rows[rule : rule + 3])):
        return rule
    if depth == 0:
        return int(_are_headers(rows[:1], rows[-1:]))
    rule = max((index for index in rules if index <= depth), default=depth)
    if all(len(_filled(row)) <= 2 and len(row) > 2 for row in rows[rule:depth]):
        depth = rule
    while depth and _band(rows[depth - 1]) and rows[depth - 1][0].text:
        depth -= 1
    return depth


def _first_of_figures(rows: list[SlotRow]) -> int | None:
    """The index of the first row with the usual number of figures, if it is near the top."""
    # A header may hold a stray figure, as in `95% CI`.
    counts = [len(_figures(row)) for row in rows]
    usual = median_low([count for count in counts if count] or [0])
    for index, count in enumerate(counts[: MAX_HEADER_ROWS + 1]):
        if count and (2 * count >= usual or 2 * count >= len(_filled(rows[index]))):
            return index
    return None


def _is_results(row: SlotRow) -> bool:
    """Whether most of a row's cells lack letters, unlike a header's `500M model`."""
    bare = [slot for slot in _filled(row) if not re.search(r"[^\W\d]", slot.text)]
    return 2 * len(bare) > len(_filled(row))


def _are_headers(upper: list[SlotRow], lower: list[SlotRow]) -> bool:
    """Whether rows with figures are headers all the same: sizes and settings head columns too."""
    above = [text for row in upper for text in _figures(row)]
    below = [text for row in lower for text in _figures(row)]
    if not below or len(upper[0]) <= 2:
        return False
    if len(upper) == 1 and not upper[0][0].text:
        return True
    if any(map(_MEASURED.search, above)):
        return False
    named_last = len(_filled(upper[-1])) > 2 and not _figures(upper[-1])
    return named_last or any(map(_MEASURED.search, below))


def to_cells(grid: CellGrid) -> list[Cell]:
    if not grid.rows:
        return []
    depth = header_depth(grid)
    headers = grid.rows[:depth]
    body = grid.rows[depth:]
    data = [row for row in body if not _band(row)]
    stub = _stub_width(data)
    _fill_groups(body, stub, {index - depth for index in grid.ruled})
    keys = _key_columns(data, stub)
    cells: list[Cell] = []
    band: list[str] = []
    base: list[str] = []
    columns = _column_headers(headers, len(grid.rows[0]))
    for row in body:
        if text := _band(row):
            band, base = [text], []
        elif _repeats_header(row, headers):
            columns = _column_headers([*headers[:-1], row], len(row))
        else:
            base = base if _VARIANT.match(row[0].text) else [row[0].text]
            varied = [name[:LONGEST_LABEL] for name in base if name and name != row[0].text]
            cells += _row_cells(row, band + varied, keys, columns)
    return cells


def _row_cells(
    row: SlotRow, band: list[str], keys: list[int], columns: list[list[str]]
) -> list[Cell]:
    labels = {
        row[index]: _label(row[index].text, columns[index])
        for index in keys
        if row[index].text not in _BLANKS and len(row[index].text) <= LONGEST_LABEL
    }
    cells = []
    for slot, places in groupby(range(len(row)), key=row.__getitem__):
        spanned = list(places)
        if slot.text in _BLANKS or (spanned[0] == 0 and slot in labels and len(row) > 1):
            continue
        column = dict.fromkeys(text for index in spanned for text in columns[index])
        names = [label for key, label in labels.items() if key is not slot]
        cells += _split(Cell(text=slot.text, row=[*band, *names], column=list(column)))
    return cells


def _split(cell: Cell) -> list[Cell]:
    """The cell split at its slashes: `1.5 / 2.5` under `Latency (p50/p99)` is two cells."""
    values = [value.strip() for value in cell.text.split("/")]
    header = cell.column[-1][:LONGEST_LABEL] if cell.column and len(values) > 1 else ""
    listed = next((found for found in _SLASHED.finditer(header) if not _is_rate(found[0])), None)
    if not listed or listed[0].count("/") + 1 != len(values) or not all(map(is_figure, values)):
        return [cell]
    unit = _FIGURE.sub("", values[-1], 1)
    values = [one + unit if read_unit(unit) and _FIGURE.fullmatch(one) else one for one in values]
    headers = (header.replace(listed[0], name.strip()) for name in listed[0].split("/"))
    return [
        Cell(text=value, row=cell.row, column=[*cell.column[:-1], name])
        for value, name in zip(values, headers, strict=True)
    ]


def _is_rate(text: str) -> bool:
    found = read_unit(text)
    return found is not None and found[1] == len(text)


def _label(text: str, column: list[str]) -> str:
    """A cell's text as a row's label. A number is given with the name of its column."""
    return f"{column[-1]} = {text}" if column and is_figure(text) else text


def _column_headers(headers: list[SlotRow], width: int) -> list[list[str]]:
    def texts(index: int) -> list[str]:
        slots = {row[index]: row for row in headers if row[index].text}
        return [_qualified(slot, row, index) for slot, row in slots.items()]

    return [texts(index) for index in range(width)]


def _qualified(slot: Slot, row: SlotRow, index: int) -> str:
    """A header cell's text. A bare number is given with the name at the left of its row."""
    name = row[0].text[:LONGEST_LABEL]
    named = index and name and is_figure(slot.text) and not re.search(r"[^\W\d]", slot.text)
    return f"{name} = {slot.text}" if named else slot.text[:LONGEST_LABEL]


def _figures(row: SlotRow) -> list[str]:
    return [slot.text for slot in dict.fromkeys(row[1:]) if is_figure(slot.text)]


def _filled(row: SlotRow) -> list[Slot]:
    return [slot for slot in dict.fromkeys(row) if slot.text]


def _band(row: SlotRow) -> str:
    """The text of a row that only names the group of rows below it."""
    filled = _filled(row)
    if len(filled) != 1 or len(row) < 2 or (_figures(row) and filled[0] is not row[0]):
        return ""
    return filled[0].text[:LONGEST_LABEL]


def _repeats_header(row: SlotRow, headers: list[SlotRow]) -> bool:
    if not headers or len(row) < 3 or _figures(row):
        return False
    return bool(row[0].text) and row[0].text == headers[-1][0].text


def _is_text_column(rows: list[SlotRow], index: int) -> bool:
    texts = [row[index].text for row in rows if row[index].text not in _BLANKS]
    return 2 * sum(map(is_figure, texts)) < len(texts)


def _stub_width(rows: list[SlotRow]) -> int:
    width = len(rows[0]) if rows else 0
    return next((i for i in range(1, width) if not _is_text_column(rows, i)), 1)


def _fill_groups(body: list[SlotRow], stub: int, ruled: set[int]) -> None:
    """Copies a label that is written once for a group of rows into each row of the group."""
    edges = sorted({0, len(body)} | {index for index in ruled if 0 < index < len(body)})
    for start, end in pairwise(edges):
        block = [row for row in body[start:end] if not _band(row)]
        for column in range(stub):
            filled = [index for index, row in enumerate(block) if row[column].text]
            if not filled or len(filled) == len(block):
                continue
            centred = filled[0] > 0 and filled[-1] - filled[0] < min(len(filled), 2)
            slots = dict.fromkeys(block[index][column] for index in filled)
            label = Slot(" ".join(slot.text for slot in slots) if centred else "")
            for row in block:
                if row[column].text and not centred:
                    label = row[column]
                elif centred or column == 0 or column < stub - 1:
                    row[column] = label


def _key_columns(rows: list[SlotRow], stub: int) -> list[int]:
    """The columns that name a row: the first, and the names and settings that tell rows apart."""
    width = len(rows[0]) if rows else 0

    def distinct(columns: list[int]) -> int:
        return len({tuple(row[index].text for index in columns) for row in rows})

    keys = [0][:width]
    for index in range(1, width):
        names = index < stub or not any(_FIGURE.match(row[index].text) for row in rows)
        short = index < stub and all(len(row[index].text.split()) <= 2 for row in rows)
        tells = short or (names and distinct([*keys, index]) > distinct(keys))
        if tells and len(keys) < MAX_KEY_COLUMNS:
            keys.append(index)
    for index in range(stub, min(width - 1, stub + MAX_KEY_COLUMNS)):
        if index in keys:
            continue
        texts = [row[index].text for row in rows if row[index].text not in _BLANKS]
        if sum(bool(_MEASURED.search(text)) for text in texts) * 2 > len(texts):
            break
        if distinct([*keys, index]) > distinct(keys):
            keys.append(index)
    return sorted(keys)
