"""Find where a table gives two values and, in a third cell, how far apart they are."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, count

from claimflow.briefs.claims.changes import is_same_metric, states_a_change
from claimflow.briefs.claims.figures import FoundFigure, is_cell
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import BriefFigure, Change, Pair
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import are_comparable

_MOST_VALUES = 6


@dataclass(frozen=True)
class _FigureTable:
    """The cells that hold one figure, by row and column, and the words that head them."""

    cells: dict[tuple[int, int], BriefFigure]
    rows: dict[int, str]
    columns: dict[int, str]

    def transposed(self) -> "_FigureTable":
        cells = {(column, row): figure for (row, column), figure in self.cells.items()}
        return _FigureTable(cells, self.columns, self.rows)

    def by_row(self) -> dict[int, dict[int, BriefFigure]]:
        rows: defaultdict[int, dict[int, BriefFigure]] = defaultdict(dict)
        for (row, column), figure in sorted(self.cells.items()):
            rows[row][column] = figure
        return rows


def find_table_changes(found: list[FoundFigure], vocabulary: Vocabulary) -> Iterator[Change]:
    series = count()
    for table in _tables(found):
        for grid in (table, table.transposed()):
            rows = grid.by_row()
            derived = [c for c, words in grid.columns.items() if _heads_changes(words)][
                :_MOST_VALUES
            ]
            for column in derived:
                number = next(series)
                for change in _in_column(grid, rows, column, derived, vocabulary):
                    yield replace(change, series=number)


def _heads_changes(words: str) -> bool:
    return len(words) < 40 and CUES.says("changes.columns", words)


def _tables(found: list[FoundFigure]) -> Iterator[_FigureTable]:
    tables: defaultdict[int, defaultdict[tuple[int, int], list[FoundFigure]]]
    tables = defaultdict(lambda: defaultdict(list))
    for entry in found:
        if header := entry.sentence.node.block.header:
            tables[id(header)][entry.figure.block, entry.sentence.column].append(entry)
    for table in tables.values():
        blocks = {row: entries[0].sentence.node.block for (row, _), entries in table.items()}
        cells = {
            place: entries[0].figure
            for place, entries in table.items()
            if place[1] and _is_one_value(entries)
        }
        header = next(iter(blocks.values())).header
        rows = {row: block.texts[0].folded for row, block in blocks.items()}
        yield _FigureTable(
            cells, rows, {column: text.folded for column, text in enumerate(header) if column}
        )


def _is_one_value(entries: list[FoundFigure]) -> bool:
    return len(entries) == 1 and is_cell(entries[0].sentence)


def _in_column(
    grid: _FigureTable,
    rows: dict[int, dict[int, BriefFigure]],
    column: int,
    derived: list[int],
    vocabulary: Vocabulary,
) -> Iterator[Change]:
    base = _base_row(grid, rows, column)
    for row, cells in rows.items():
        if column not in cells or row == base:
            continue
        stated = cells[column]
        earlier = [c for c in cells if c not in derived and c < column]
        values = (earlier or [c for c in cells if c not in derived])[-_MOST_VALUES:]
        across = [
            _across(grid, cells, one, other)
            for one, other in combinations(values, 2)
            if _are_one_metric(grid, cells, one, other, vocabulary)
        ]
        down = [
            Pair(rows[base][c], cells[c], ordered=True)
            for c in values
            if base is not None
            and c in rows[base]
            and are_comparable(rows[base][c].quantity, cells[c].quantity)
        ]
        pairs = [pair for pair in across + down if _fits(stated, pair)]
        words = f"{stated.sentence.replace(stated.quantity.text, ' ')} {grid.columns[column]}"
        if pairs:
            on_topic = not pairs[0].after.quantity.metrics or is_same_metric(
                words, pairs[0], vocabulary
            )
            yield Change(stated, pairs, len(pairs) == 1 and on_topic and pairs[0] in across, words)


def _base_row(
    grid: _FigureTable, rows: dict[int, dict[int, BriefFigure]], column: int
) -> int | None:
    """The row that the others are measured against: its change is 1×, 0% or left blank."""
    bases = [
        row
        for row, cells in rows.items()
        if column not in cells
        or cells[column].quantity.value == (cells[column].quantity.dimension == "ratio")
    ]
    return bases[0] if len(bases) == 1 and not _heads_changes(grid.rows[bases[0]]) else None


def _are_one_metric(
    grid: _FigureTable, cells: dict[int, BriefFigure], one: int, other: int, vocabulary: Vocabulary
) -> bool:
    metrics = {vocabulary.metrics(grid.columns.get(column, "")) for column in (one, other)} - {()}
    settings = any(CUES.says("changes.settings", grid.columns.get(c, "")) for c in (one, other))
    return (
        len(metrics) < 2
        and not settings
        and are_comparable(cells[one].quantity, cells[other].quantity)
    )


def _across(grid: _FigureTable, cells: dict[int, BriefFigure], one: int, other: int) -> Pair:
    first, second = (CUES.says("changes.earlier", grid.columns.get(c, "")) for c in (one, other))
    if second and not first:
        return Pair(cells[other], cells[one], ordered=True)
    return Pair(cells[one], cells[other], ordered=first and not second)


def _fits(stated: BriefFigure, pair: Pair) -> bool:
    """Whether a cell may state a pair's change. A bare number may: its header gives the meaning."""
    return stated.quantity.dimension == "number" or states_a_change(stated.quantity, pair)
