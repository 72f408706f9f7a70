"""Walks HTML in reading order, and files each paragraph and table under its section."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import dropwhile

from claimflow.records import Cell, Passage, Table
from claimflow.sources.documents.content import ABSTRACT
from claimflow.sources.documents.grid import to_cells
from claimflow.sources.documents.html_tables import beyond_limits, is_table, read_grid
from claimflow.sources.documents.markup import (
    Element,
    add_inline,
    classes,
    is_unseen,
    text_of,
    tidy,
)
from claimflow.text.grids import LABEL
from claimflow.text.html import BLOCK_TAGS

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
HEADINGS_SHOWN = 3
LONGEST_HEADING = 100
LONGEST_LEAD_IN = 400
LONGEST_CAPTION = 2000
MAX_CELLS = 50_000

_NUMBERED = re.compile(r"(?:Appendix )?(?:[A-Z]|\d+)(?:\.\d+)+ |\d+ ")


@dataclass
class _DrawnTable:
    cells: list[Cell]
    caption: str
    section: str
    passages_before: int
    unread: list[str]


class Outline:
    """The passages and tables under an element. `skip` picks what is not text, such as menus."""

    def __init__(self, root: Element, skip: Callable[[Element], bool]) -> None:
        self.passages: list[Passage] = []
        self._skip = skip
        self._headings: list[tuple[int, str]] = []
        self._drawn: list[_DrawnTable] = []
        self._room, self._is_titled = MAX_CELLS, False
        self._holders = _holders_of_blocks(root)
        self._walk(root, "")

    @property
    def tables(self) -> list[Table]:
        # A caption between two tables is of the one that the document's habit gives it to.
        labels = [[bool(LABEL.match(text)) for text in self._beside(one)] for one in self._drawn]
        are_below = sum(after - before for before, after in labels) > 0
        return [
            self._captioned(one, number, are_below) for number, one in enumerate(self._drawn, 1)
        ]

    @property
    def unread(self) -> list[str]:
        tables = list(zip(self.tables, self._drawn, strict=True))
        parts = [f"{table.locator} {where}" for table, drawn in tables for where in drawn.unread]
        if self._room < 0:
            parts.append(f"its tables after the first {MAX_CELLS:,} cells")
        return parts

    @property
    def _section(self) -> str:
        path = [text for _, text in self._headings[-HEADINGS_SHOWN:]]
        numbered = [index for index, text in enumerate(path) if _NUMBERED.match(text)]
        return "§" + " › ".join(path[min(numbered[-2:], default=0) :]) if path else "introduction"

    def _walk(self, element: Element, locator: str) -> None:
        pieces = [element.text or ""]
        for child in element:
            if self._skip(child) or is_unseen(child):
                pass
            elif _is_block(child) or child in self._holders:
                self._add("".join(pieces), locator)
                pieces.clear()
                self._block(child, locator)
            else:
                add_inline(child, pieces)
            pieces.append(child.tail or "")
        self._add("".join(pieces), locator)

    def _block(self, element: Element, locator: str) -> None:
        if "ltx_abstract" in classes(element):
            self._walk(element, ABSTRACT)
        elif element.tag in HEADINGS:
            if not locator:
                self._enter(int(element.tag[1]), text_of(element))
        elif element.tag in ("figcaption", "caption"):
            text = text_of(element)
            self._add(text, f"{label[0]} caption" if (label := LABEL.match(text)) else locator)
        elif element.tag == "pre":
            for line in "".join(map(str, element.itertext())).splitlines():
                self._add(line, f"{self._section}, code")
        elif is_table(element):
            self._add_table(element)
        else:
            outside = list(self._headings)
            self._walk(element, locator)
            if any(name.startswith("ltx_") for name in classes(element)):
                self._headings = outside

    def _enter(self, level: int, text: str) -> None:
        is_title = level == 1 and not (self._is_titled and self.passages)
        self._is_titled |= level == 1
        outer = [heading for heading in self._headings if heading[0] < level]
        self._headings = (
            outer if is_title or not text else [*outer, (level, text[:LONGEST_HEADING])]
        )
        if not is_title and any(map(str.isdigit, _NUMBERED.sub("", text, 1))):
            self._add(text, "")

    def _add(self, text: str, locator: str) -> None:
        if text := tidy(text):
            self.passages.append(Passage(locator=locator or self._section, text=text))

    def _add_table(self, table: Element) -> None:
        if self._room < 0:
            return
        found = to_cells(read_grid(table))
        cells, self._room = found[: self._room], self._room - len(found)
        unread = list(beyond_limits(table))
        caption = " ".join(map(text_of, _captions(table)))[:LONGEST_CAPTION]
        self._drawn.append(_DrawnTable(cells, caption, self._section, len(self.passages), unread))

    def _beside(self, drawn: _DrawnTable) -> tuple[str, str]:
        """The paragraphs of a table's section that stand before it and after it."""
        position = drawn.passages_before
        before, after = (
            next((p.text for p in beside if p.locator == drawn.section), "")
            for beside in (
                self.passages[max(position - 1, 0) : position],
                self.passages[position : position + 1],
            )
        )
        return before, after

    def _captioned(self, drawn: _DrawnTable, number: int, are_below: bool) -> Table:
        """The table with a locator and a caption: its own, else the paragraph beside it."""
        before, after = self._beside(drawn)
        labelled = list(filter(LABEL.match, (after, before) if are_below else (before, after)))
        caption = drawn.caption or next(iter(labelled), before[-LONGEST_LEAD_IN:])
        label = LABEL.match(caption)
        locator = label[0] if label else f"table {number}"
        if not (label and drawn.caption):
            locator += f" in {drawn.section}"
        return Table(locator=locator, caption=caption, cells=drawn.cells)


def _is_block(element: Element) -> bool:
    return element.tag in BLOCK_TAGS or "ltx_tabular" in classes(element)


def _holders_of_blocks(root: Element) -> set[Element]:
    """The elements that hold blocks, and so are walked like blocks even if inline or custom."""
    holders: set[Element] = set()
    for block in filter(_is_block, root.iter()):
        for ancestor in block.iterancestors():
            if ancestor in holders or ancestor.tag == "math":
                break
            holders.add(ancestor)
    return holders


def _captions(table: Element) -> list[Element]:
    """The captions of a table and of the figures around it, outermost first."""
    # Tables side by side can share a figure, each with a caption of its own.
    holders = [*table.iterancestors()][::-1]
    inside = dropwhile(lambda holder: holder.tag != "figure", holders)
    found = (
        next(holder.iterchildren("figcaption", "caption"), None) for holder in (*inside, table)
    )
    return [caption for caption in found if caption is not None]
