"""A run of table rows as a grid. Most tables have no borders, so columns come from alignment."""

import re
from dataclasses import dataclass
from statistics import median_high

from claimflow.sources.documents.grid import (
    MAX_COLUMNS,
    CellGrid,
    Slot,
    SlotRow,
    header_depth,
    is_figure,
)
from claimflow.sources.documents.pdf.lines import CELL_GAP, Line, PdfWord, RuledLine, spelt

PHRASE_GAP = 0.48
SAME_ROW = 0.72
OFF_CENTRE = 1.0


@dataclass
class Extent:
    left: float
    right: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


class CellText(Extent):
    def __init__(self, words: list[PdfWord]) -> None:
        super().__init__(words[0].left, words[-1].right)
        self.words = words


@dataclass
class PrintedRow:
    """One row of print."""

    y: float
    size: float
    phrases: list[CellText]

    @property
    def has_figures(self) -> bool:
        return any(is_figure(phrase.words[0].text) for phrase in self.phrases[1:])


def to_grid(lines: list[Line], rules: list[RuledLine]) -> CellGrid:
    printed = _printed_rows([word for line in lines for word in line.words])
    columns = _columns(printed)
    if not 1 < len(columns) <= MAX_COLUMNS:
        return CellGrid([])
    near = [r for r in rules if r.left < columns[-1].right and r.right > columns[0].left]
    full = [r.y for r in near if r.left < columns[0].centre and r.right > columns[-1].centre]
    ruled = {
        index
        for index in range(1, len(printed))
        if any(printed[index - 1].y < y < printed[index].y for y in full)
    }
    grid = CellGrid([_slots(columns, _own_ranges(row, columns)) for row in printed], ruled)
    depth = header_depth(grid)
    for index, row in enumerate(printed[: max(depth - 1, 0)]):
        under = [rule for rule in near if row.y < rule.y < printed[index + 1].y]
        grid.rows[index] = _slots(columns, _group_ranges(row, columns, under))
    grid.marked_header = depth
    return grid


def _printed_rows(words: list[PdfWord]) -> list[PrintedRow]:
    size = median_high(word.size for word in words)
    rows: list[list[PdfWord]] = []
    for word in sorted(words, key=lambda word: word.y):
        if rows and word.y - rows[-1][0].y < SAME_ROW * size:
            rows[-1].append(word)
        else:
            rows.append([word])
    return [
        PrintedRow(
            row[len(row) // 2].y, size, _phrases(sorted(row, key=lambda word: word.left), size)
        )
        for row in rows
    ]


def _phrases(words: list[PdfWord], size: float) -> list[CellText]:
    groups: list[list[PdfWord]] = []
    for word in words:
        last = groups[-1][-1] if groups else None
        is_label = len(groups) == 1 and is_figure(words[-1].text) and not is_figure(word.text)
        gap = (CELL_GAP if is_label else PHRASE_GAP) * size
        if last and word.left - last.right < gap and not _are_two_figures(last, word):
            groups[-1].append(word)
        else:
            groups.append([word])
    return list(map(CellText, groups))


def _are_two_figures(before: PdfWord, after: PdfWord) -> bool:
    """Whether two words are two figures, and so two cells however close they stand."""
    ended = is_figure(before.text) and not before.text.endswith(",")
    return ended and bool(re.match(r"\d+\.\d", after.text))


def _overlapped(span: Extent, columns: list[Extent]) -> list[int]:
    return [i for i, c in enumerate(columns) if c.left < span.right and span.left < c.right]


def _columns(rows: list[PrintedRow]) -> list[Extent]:
    """The columns' extents. The fullest rows of figures set them; others widen or add one."""
    fullest = max(len(row.phrases) for row in rows)
    columns: list[Extent] = []
    for row in sorted(rows, key=lambda row: (not row.has_figures, -len(row.phrases))):
        for phrase in row.phrases[: MAX_COLUMNS + 1]:
            hit = _overlapped(phrase, columns)
            outside = not columns or phrase.right < columns[0].left
            if not hit and (outside or 2 * len(row.phrases) > fullest):
                columns = sorted(
                    [*columns, Extent(phrase.left, phrase.right)], key=lambda c: c.left
                )
            elif len(hit) == 1 and row.has_figures and 2 * len(row.phrases) > fullest:
                column = columns[hit[0]]
                column.left = min(column.left, phrase.left)
                column.right = max(column.right, phrase.right)
    return [column for column in columns if _is_used(column, rows)]


def _is_used(column: Extent, rows: list[PrintedRow]) -> bool:
    """Whether a column is real, and not a heading centred over the gap between two columns."""
    users = [row for row in rows if _overlapped(column, list(row.phrases))]
    return len(users) > 1 or len(rows) < 3 or users[0] not in rows[:3] or users[0] is rows[-1]


def _nearest(span: Extent, columns: list[Extent]) -> list[int]:
    def distance(index: int) -> float:
        return max(columns[index].left - span.right, span.left - columns[index].right)

    return _overlapped(span, columns) or [min(range(len(columns)), key=distance)]


def _own_ranges(row: PrintedRow, columns: list[Extent]) -> list[tuple[CellText, list[int]]]:
    """Each phrase of a row with the indexes of its columns."""
    # A phrase over several columns, in a row that is otherwise full, is several tight cells.
    placed: list[tuple[CellText, list[int]]] = []
    for phrase in row.phrases:
        hit = _nearest(phrase, columns)
        singles = [CellText([word]) for word in phrase.words]
        homes = [_nearest(single, columns) for single in singles]
        apart = len(hit) > 1 and all(len(home) == 1 for home in homes)
        if apart and (len(row.phrases) > 1 or len(hit) == len(singles) > 2):
            placed += zip(singles, homes, strict=True)
        else:
            placed.append((phrase, hit))
    return placed


def _group_ranges(
    row: PrintedRow, columns: list[Extent], under: list[RuledLine]
) -> list[tuple[CellText, list[int]]]:
    """Each heading with its columns: those that its rule underlines, else those it centres on."""
    placed = []
    free = 1
    for phrase, following in zip(row.phrases, [*row.phrases[1:], None], strict=True):
        hit = _nearest(phrase, columns)
        end = _nearest(following, columns)[0] if following else len(columns)
        own_rules = [
            Extent(rule.left, rule.right)
            for rule in under
            if rule.left < phrase.centre < rule.right and rule.left > columns[0].centre
        ]
        own_rules = [rule for rule in own_rules if len(_overlapped(rule, list(row.phrases))) == 1]
        if own_rules:
            hit = _nearest(own_rules[0], columns)
        elif hit[0] > 0:
            hit = _centred_over(phrase, hit, columns, range(free, end), row.size)
        placed.append((phrase, hit))
        free = hit[-1] + 1
    return placed


def _centred_over(
    phrase: CellText, hit: list[int], columns: list[Extent], free: range, size: float
) -> list[int]:
    for first in range(free.start, hit[0] + 1):
        for last in range(max(free.stop - 1, hit[-1]), hit[-1] - 1, -1):
            centre = (columns[first].left + columns[last].right) / 2
            if abs(centre - phrase.centre) < OFF_CENTRE * size:
                return list(range(first, last + 1))
    return hit


def _slots(columns: list[Extent], placed: list[tuple[CellText, list[int]]]) -> SlotRow:
    slots = [Slot() for _ in columns]
    for phrase, hit in placed:
        free = [index for index in hit if not slots[index].text]
        slot = slots[(free or hit)[0]]
        slot.text = f"{slot.text} {spelt(phrase.words)}".strip()
        for index in free:
            slots[index] = slot
    return slots
